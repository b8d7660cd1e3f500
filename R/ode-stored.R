# A fitted system is plain data that users store and can edit, so it is checked at every use.

ode_format_version <- 1L

# The `systems` are in order of description. A path restarts at each of the `first_rows`. Relative
# noise is proportional to sqrt(state^2 + floor^2), and the floor of constant noise is infinite.
new_nsgp_ode <- function(setup, form, result) {
  setup$states$floor <- result$floors
  findings <- list(
    systems = lapply(result$systems, new_system, setup, form), first_rows = result$first_rows,
    ambiguous = setup$limits$name[result$ambiguous], ending = result$ending
  )
  structure(c(list(format_version = ode_format_version), setup, findings), class = "nsgp_ode")
}

open_ode <- function(fit, arg = caller_arg(fit), call = caller_env()) {
  check_class(fit, "nsgp_ode", "a fit from nsgp_ode()", arg, call)
  check_format_version(fit[["format_version"]], ode_format_version, "fit", call)
  check_parts(fit, ode_part_checks, call)
  fit
}

ode_part_checks <- list(
  time = function(x, fit) is_blueprint(list(outcome = x, predictors = list())),
  inputs = function(x, fit) is_blueprint(list(outcome = fit$time, predictors = x)),
  states = function(x, fit) {
    all(
      has_columns(x, c("name", "positivity"), is.character), has_columns(x, "floor", is.numeric),
      has_columns(x, "is_measured", is.logical)
    )
  },
  rows = function(x, fit) {
    all(
      is.finite(x$time), !is.unsorted(x$series), lengths(x[c("series", "row")]) == length(x$time),
      identical(dim(x$measured), c(length(x$time), nrow(fit$states))),
      identical(dim(x$inputs), c(length(x$time), length(fit$inputs)))
    )
  },
  group = function(x, fit) max(fit$rows$series) == max(length(x$levels), 1),
  first_rows = function(x, fit) x[1] == 1 && all(x %in% seq_along(fit$rows$time)),
  systems = function(x, fit) length(x) > 0 && all(vapply(x, is_system, NA, fit))
)

# Its formulas are evaluated, so they may hold only arithmetic.
is_system <- function(system, fit) {
  exprs <- lapply(c(system$rates, system$initial), parse_code)
  side <- nrow(fit$states) + ncol(system$constants)
  names <- c(fit$states$name, term_names(fit$inputs), colnames(system$constants))
  all(
    identical(names(system$rates), fit$states$name), unlist(lapply(exprs, all.vars)) %in% names,
    unlist(lapply(exprs, called_functions)) %in% c("(", operator_table()$r, written_back),
    is.finite(system$constants), nrow(system$constants) == max(fit$rows$series),
    lengths(system[c("differs", "is_named")]) == ncol(system$constants),
    identical(dim(system$path), dim(fit$rows$measured)), is_number(system$description),
    is_number(system$correlation), system$correlation >= 0, system$correlation < 1,
    identical(dim(system$information), c(side, side, length(fit$first_rows))),
    lengths(system[c("variances", "stays_positive")]) == nrow(fit$states)
  )
}

select_system <- function(fit, which, call = caller_env()) {
  fit$systems[[check_count(which %||% 1, 1, length(fit$systems), "which", call)]]
}

series_position <- function(label, fit, call) {
  if (!is_string(label) || !label %in% fit$group$levels) {
    fail_argument(label, "the label of a series in the fit's group", "series", call)
  }
  match(label, fit$group$levels)
}

# The states that should not be negative.
are_amounts <- function(fit, system) fit$states$positivity != "none" | system$stays_positive

# What a new series gets: the median of a constant that differs.
typical_constants <- function(system) {
  vapply(asplit(system$constants, 2), stats::median, 0)
}

# A series' constants, with their names even if there is one.
series_constants <- function(system, series) {
  stats::setNames(system$constants[series, ], colnames(system$constants))
}
