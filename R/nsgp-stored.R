# A fit is plain data that users store and can edit, so it is checked at every use.

nsgp_format_version <- 3L

# `setup` is what the user asked for, and `findings` what the search made of it.
new_nsgp <- function(setup, findings) {
  parts <- c(list(format_version = nsgp_format_version), setup[nsgp_setup_parts], findings)
  parts$checks_levels <- search_method(setup$control)$checks_levels
  structure(parts, class = "nsgp")
}

nsgp_setup_parts <- c(
  "blueprint", "variables", "objective", "control", "family", "split", "data", "validation_data",
  "template", "group", "constraints"
)

nsgp_setup <- function(parts) {
  lapply(stats::setNames(nm = nsgp_setup_parts), function(name) parts[[name]])
}

# The one way in: upgrades a fit, fills in the settings that are newer than it, and checks it.
open_nsgp <- function(fit, arg = caller_arg(fit), call = caller_env()) {
  check_class(fit, "nsgp", "a fit from nsgp()", arg, call)
  check_format_version(fit[["format_version"]], nsgp_format_version, "fit", call)
  # What an upgrade reads must be sound, and the other checks come after it.
  if (fit$format_version < nsgp_format_version) check_parts(fit, format_1_checks, call)
  if (fit$format_version == 1) fit <- upgrade_format_1(fit)
  if (fit$format_version == 2) {
    check_parts(fit, format_2_checks, call)
    fit <- upgrade_format_2(fit)
  }
  check_parts(fit, nsgp_part_checks, call)
  fit$control <- check_control(fit$control)
  fit
}

check_parts <- function(fit, checks, call) {
  for (part in names(checks)) {
    sound <- tryCatch(isTRUE(checks[[part]](fit[[part]], fit)), error = function(e) FALSE)
    if (!sound) fail_damaged_part(part, call)
  }
}

fail_damaged_part <- function(part, call, parent = NULL) {
  fail("This fit is damaged: its {.field {part}} is missing or altered.", "damaged", call,
    parent = parent
  )
}

# Whether `table` is a data frame with these columns, complete and of the type that `test` accepts.
has_columns <- function(table, names, test) {
  is_sound <- function(column) all(test(column), length(column) == nrow(table), !anyNA(column))
  is.data.frame(table) && all(vapply(unclass(table)[names], is_sound, NA))
}

# Checking takes time in all the columns, and a prediction should take it only in those it uses.
# identical() knows the blueprint that passed last by its address.
last_checked <- new.env(parent = emptyenv())

is_sound_blueprint <- function(x) {
  is_sound <- identical(x, last_checked$blueprint) || is_blueprint(x)
  if (is_sound) last_checked$blueprint <- x
  is_sound && rlang::is_bool(x$intercept)
}

# A check that fails with an error has found damage too.
nsgp_part_checks <- list(
  blueprint = function(x, fit) is_sound_blueprint(x),
  control = function(x, fit) is.list(check_control(x)),
  objective = function(x, fit) {
    all(
      is_string(x$name), identical(names(x$phi), names(published_phi)), is.finite(x$phi),
      identical(names(x$penalty), names(published_phi)[-1]), x$penalty >= 0, x$penalty < 1e50
    )
  },
  variables = function(x, fit) {
    all(
      has_columns(x, c("term", "level"), is.integer),
      has_columns(x, c("code", "core_code"), is.character),
      x$term %in% seq_along(fit$blueprint$predictors)
    )
  },
  split = function(x, fit) {
    all(
      is_number(x$n_input), is.raw(x$used), is.raw(x$held_out),
      length(x$used) == ceiling(x$n_input / 8), rlang::is_bool(x$frequency),
      rlang::is_bool(x$counted), is.null(x[["weights"]]) | is.double(x[["weights"]])
    )
  },
  n_rows = function(x, fit) all(identical(names(x), c("training", "validation")), x >= c(1, 0)),
  family = function(x, fit) inherits(x, "legible_family") && is.list(check_family(x)),
  candidates = function(x, fit) {
    all(
      format_1_checks$candidates(x), has_columns(x, "predictor", is.character),
      has_columns(x, c("train_loss", "error"), is.numeric), has_columns(x, "on_front", is.logical),
      is.character(x$model), is.list(x$constants), is.numeric(x$validation_loss),
      is.numeric(x$price), !anyNA(x$train_mse) || has_own_likelihood(fit$family)
    )
  },
  choice = function(x, fit) {
    all(is_number(x$row), x$row %in% seq_len(sum(fit$candidates$on_front)), is_string(x$rule))
  },
  history = function(x, fit) {
    has_columns(x, c("generation", "evaluations", "train_loss", "front_size"), is.numeric)
  },
  baseline = function(x, fit) is.null(x) || (is_string(x$name) && is_number(x$loss)),
  constraints = function(x, fit) is.null(x) || is.list(check_constraints(x)),
  template = function(x, fit) is.null(x) || is_template(x),
  group = function(x, fit) is.null(x) || is_group(x, fit),
  rivals = function(x, fit) is.null(x) || is_rivals(x),
  evidence = function(x, fit) is.list(x) && all(vapply(x, is_number, NA)),
  uncertainty = function(x, fit) is.list(x) || !has_own_likelihood(fit$family),
  null_loss = function(x, fit) is_number(x),
  explorations = function(x, fit) is_number(x) && x >= 0 && x < 1e9,
  ending = function(x, fit) is_string(x),
  outcome_variance = function(x, fit) is_number(x),
  nodes_evaluated = function(x, fit) is_number(x),
  data = function(x, fit) is.null(x) || all(is.data.frame(x), vapply(x, NROW, 0) == nrow(x))
)

format_1_checks <- list(
  blueprint = function(x, fit) is.list(x),
  candidates = function(x, fit) {
    numbers <- c(names(published_phi)[-1], "phi", "complexity", "n_constants")
    all(
      has_columns(x, c("formula", "core", "label"), is.character),
      has_columns(x, numbers, is.numeric), nrow(x) > 0,
      is.numeric(x$train_mse), is.numeric(x$validation_mse), length(x$validation_mse) == nrow(x)
    )
  },
  history = function(x, fit) is.data.frame(x),
  outcome_variance = nsgp_part_checks$outcome_variance
)

format_2_checks <- list(split = function(x, fit) is.list(x), family = function(x, fit) is.list(x))

# The parts that only evolve() reads.
check_survivors <- function(fit, call = caller_env()) {
  tryCatch(
    cpp_print_formulas(fit$survivors, fit$variables$code, 1),
    error = function(cause) fail_damaged_part("survivors", call, cause)
  )
}

# The parts of the split that have a value for each row, once those are needed.
check_split <- function(split, call = caller_env()) {
  count <- length(unpack_rows(split$used))
  fits <- function(values, test) {
    is.null(values) || (is.numeric(values) && length(values) == count && isTRUE(all(test(values))))
  }
  sound <- all(unpack_rows(split$held_out) <= count) &&
    fits(split[["weights"]], function(x) is.finite(x) & x > 0) &&
    fits(split[["held_weights"]], function(x) x >= 0 & x <= split[["weights"]]) &&
    fits(split[["cluster"]], function(x) x == row_numbers(list(x), count))
  if (!sound) fail_damaged_part("split", call)
}
