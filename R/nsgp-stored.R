# A fit is plain data that users store and can edit, so it is checked at every use.

nsgp_format_version <- 1L

check_nsgp <- function(fit, arg = caller_arg(fit), call = caller_env()) {
  check_class(fit, "nsgp", "a fit from nsgp()", arg, call)
  check_format_version(fit[["format_version"]], nsgp_format_version, "fit", call)
  for (part in names(nsgp_part_checks)) {
    sound <- tryCatch(isTRUE(nsgp_part_checks[[part]](fit[[part]], fit)), error = function(e) FALSE)
    if (!sound) fail_damaged_part(part, call)
  }
  invisible(fit)
}

fail_damaged_part <- function(part, call, parent = NULL) {
  fail("This fit is damaged: its {.field {part}} is missing or altered.", "damaged", call,
    parent = parent
  )
}

# Whether `table` is a data frame with these columns, each passing its test and without gaps.
has_columns <- function(table, tests, gaps = character()) {
  is.data.frame(table) && all(vapply(names(tests), function(name) {
    column <- table[[name]]
    tests[[name]](column) && length(column) == nrow(table) && (name %in% gaps || !anyNA(column))
  }, NA))
}

nsgp_part_checks <- list(
  blueprint = function(x, fit) is_blueprint(x),
  control = function(x, fit) is.list(check_control(x)),
  objective = function(x, fit) {
    is_string(x$name) && identical(names(x$phi), names(published_phi)) && all(is.finite(x$phi)) &&
      identical(names(x$penalty), names(published_phi)[-1]) && all(x$penalty >= 0 & x$penalty < 1e50)
  },
  variables = function(x, fit) {
    tests <- list(term = is.integer, level = is.integer, code = is.character, core_code = is.character)
    has_columns(x, tests) && all(x$term %in% seq_along(fit$blueprint$predictors))
  },
  split = function(x, fit) {
    is_number(x$n_input) && is.raw(x$used) && is.raw(x$held_out) &&
      length(x$used) == ceiling(x$n_input / 8) && (is.null(x$weights) || is.double(x$weights))
  },
  n_rows = function(x, fit) identical(names(x), c("training", "validation")) && all(x >= c(1, 0)),
  candidates = function(x, fit) {
    text <- c("formula", "core", "label")
    numbers <- c(names(published_phi)[-1], "phi", "complexity", "train_mse", "validation_mse", "n_constants")
    tests <- c(lapply(stats::setNames(nm = text), function(name) is.character),
      lapply(stats::setNames(nm = numbers), function(name) is.numeric))
    has_columns(x, tests, gaps = "validation_mse") && nrow(x) > 0
  },
  choice = function(x, fit) {
    is_number(x$row) && x$row %in% seq_along(training_front(fit$candidates)) && is_string(x$rule)
  },
  history = function(x, fit) {
    has_columns(x, list(generation = is.numeric, evaluations = is.numeric, train_mse = is.numeric))
  },
  ending = function(x, fit) is_string(x),
  outcome_variance = function(x, fit) is_number(x),
  nodes_evaluated = function(x, fit) is_number(x),
  data = function(x, fit) is.null(x) || (is.data.frame(x) && all(vapply(x, NROW, 0) == nrow(x)))
)

# The parts that only evolve() reads.
check_survivors <- function(fit, call = caller_env()) {
  tryCatch(
    cpp_print_formulas(fit$survivors, fit$variables$code, 1),
    error = function(cause) fail_damaged_part("survivors", call, cause)
  )
  weights <- fit$split$weights
  sound <- all(unpack_rows(fit$split$held_out) <= nobs(fit)) &&
    (is.null(weights) || (length(weights) == nobs(fit) && all(is.finite(weights) & weights > 0)))
  if (!sound) fail_damaged_part("split", call)
}
