# The two calling conventions, and case weights. A source holds the `data`, its `weights`, and terms
# that have not yet met their values.

# `also` names columns to keep, if the data has them, though a model formula does not list them.
resolve_source <- function(x, y, formula, data, weights, call, also = NULL) {
  if (is_string(x) && grepl("~", x, fixed = TRUE)) {
    fail("{.arg x} is text. Turn it into a formula with {.fn as.formula}.", "argument", call)
  }
  given <- Filter(Negate(is.null), list(x, y, formula, data))
  is_formula <- vapply(given, inherits, NA, "formula")
  if (sum(is_formula) == 1 && length(given) <= 2) {
    data <- c(given[!is_formula], list(NULL))[[1]]
    formula_source(given[is_formula][[1]], data, weights, call, also)
  } else if (!is.null(x) && !is.null(y) && length(given) == 2) {
    xy_source(x, y, weights, call)
  } else {
    fail("Give either {.arg formula} and {.arg data}, or {.arg x} and {.arg y}.", "argument", call)
  }
}

# The terms of an earlier fit, as they were before they met their values.
blueprint_source <- function(blueprint, data, weights, call) {
  unlearnt <- function(term) {
    term$code <- term$time$code %||% term$code
    term[intersect(names(term), c("name", "code", "columns", "forms"))]
  }
  data <- as_table(data, "data", call)
  list(
    outcome = unlearnt(blueprint$outcome), predictors = lapply(blueprint$predictors, unlearnt),
    offsets = lapply(blueprint$offsets, unlearnt), intercept = blueprint$intercept %||% TRUE,
    strata = lapply(blueprint$strata, unlearnt), data = data,
    weights = evaluate_weights(weights, data, call)
  )
}

formula_source <- function(formula, data, weights, call, also = NULL) {
  if (length(formula) != 3) {
    fail("{.arg formula} needs an outcome on its left, as in {.code y ~ .}.", call = call)
  }
  env <- environment(formula) %||% baseenv()
  outcome <- formula[[2]]
  named <- c(all.vars(formula), all.vars(rlang::quo_get_expr(weights)))
  data <- data %||% blank_table(outcome, env, call)
  data <- as_table(data, "data", call, if (!"." %in% named) c(named, also))
  dot <- if ("." %in% named) setdiff(names(data), c(all.vars(outcome), weight_column(weights)))
  check_column_names(as.character(dot), call)
  side <- expand_formula(formula[[3]], dot, call)
  for (expr in Filter(function(expr) rlang::is_call(expr, "|"), side$mentioned)) {
    fail("{.arg formula} lists predictors only, so not {.code {deparse1(expr)}}.", call = call)
  }
  outside <- outside_values(data, c(outcome, side$mentioned), env, call)
  # As in lm(), a variable of the caller's with a value for each row serves as a column.
  is_column <- vapply(outside, NROW, 0L) == nrow(data) & nrow(data) > 1
  data <- new_table(c(data, outside[is_column]), nrow(data))
  as_terms <- function(exprs) lapply(exprs, expression_term, outside[!is_column], call)
  variables <- split_strata(Filter(function(expr) !identical(expr, outcome), side$variables), call)
  list(
    outcome = as_terms(list(outcome))[[1]], predictors = as_terms(variables$predictors),
    strata = as_terms(variables$strata),
    offsets = as_terms(side$offsets), intercept = side$intercept,
    data = data, weights = evaluate_weights(weights, data, call)
  )
}

# No columns, and as many rows as the caller's outcome has.
blank_table <- function(outcome, env, call) {
  found <- Filter(is_plain_value, caller_values(all.vars(outcome), env))
  n_rows <- max(vapply(found, NROW, 0L), 0L)
  if (n_rows < 2) {
    fail("{.arg data} is missing. Name columns and pass their data frame.", "argument", call)
  }
  new_table(list(), n_rows)
}

# The caller's values for the names that are not columns.
outside_values <- function(data, exprs, env, call) {
  absent <- setdiff(as.character(unlist(lapply(exprs, all.vars))), names(data))
  found <- Filter(is_plain_value, caller_values(absent, env))
  # A misspelt name after a minus sign would otherwise leave its column in the model.
  require_columns(data, setdiff(absent, names(found)), "data", call)
  found
}

xy_source <- function(x, y, weights, call) {
  if (is.atomic(x) && is.null(dim(x))) x <- new_table(list(x = x), length(x))
  data <- as_table(x, "x", call)
  check_column_names(names(data), call)
  require_columns(data, names(data), "x", call)
  refuse_classed_matrix(y, "y", call)
  if (!(NCOL(y) %in% 1:2 || inherits(y, "Surv")) || NROW(y) != nrow(data)) {
    fail("{.arg y} must have one value for each of the {nrow(data)} rows of {.arg x}.", call = call)
  }
  predictors <- lapply(setdiff(names(data), weight_column(weights)), column_term)
  weights <- evaluate_weights(weights, data, call)
  name <- (if (NCOL(y) == 1) colnames(y)) %||% "y"
  name <- make.unique(c(names(data), name))[ncol(data) + 1]
  if (is.data.frame(y)) y <- if (ncol(y) == 1) y[[1]] else as.matrix(y)
  outcome <- stats::setNames(list(y), name)
  list(
    outcome = column_term(name), predictors = predictors, offsets = list(), intercept = TRUE,
    data = new_table(c(data, outcome), nrow(data)), weights = weights
  )
}

weight_column <- function(weights) {
  if (rlang::quo_is_symbol(weights)) rlang::as_name(weights)
}

evaluate_weights <- function(weights, data, call = caller_env()) {
  used <- intersect(all.vars(rlang::quo_get_expr(weights)), names(data))
  tryCatch(rlang::eval_tidy(weights, as.list(data)[used]), error = function(cause) {
    fail("{.arg weights} cannot be found or computed.", "argument", call, parent = cause)
  })
}

check_weights <- function(weights, n_rows, call = caller_env()) {
  if (is.null(weights)) {
    return(NULL)
  }
  if (!is.numeric(unclass(weights)) || is.factor(weights) || length(weights) != n_rows) {
    fail_argument(weights, sprintf("%d numbers, one for each row", n_rows), "weights", call)
  }
  weights <- as_plain_double(without_number_class(weights))
  if (!all(is.finite(sum(weights)), weights >= 0, n_rows == 0 | any(weights > 0))) {
    fail("{.arg weights} must be finite, not negative, and not all zero.", "argument", call)
  }
  weights
}
