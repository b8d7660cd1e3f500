#' Prepare a formula for nls()
#'
#' Replaces a formula's constants by parameters, so that [stats::nls()] can refit them and give
#' their standard errors.
#'
#' `b0` is the intercept. Then come the signed coefficients of the terms, as in [coef.nsgp()], and
#' then the constants inside them. If a column has such a name, the parameters become `b_0`, `b_1`
#' and so on. These stay fixed: the 2 of a square, numbers in a predictor such as `log(wt + 1)`,
#' the means and standard deviations of z-scores, and any constant that the rows cannot tell apart
#' from earlier ones.
#'
#' The standard errors take the formula's shape as given. On the rows that the search used to find
#' that shape they are too small, so prefer fresh `data`. If `nls()` does not converge, as can
#' happen with long formulas and the untuned constants of [nsgp_paper()], use `inner = FALSE`. For
#' an exact fit, pass `control = nls.control(scaleOffset = 1)` to `nls()`.
#'
#' @inheritParams front
#' @param which One row number of `front(fit)`. By default, the chosen formula.
#' @param data The rows to refit on. By default, the training rows without the validation share.
#' @param inner `FALSE` to fix the constants inside the terms too, which makes the model linear.
#' @return A list of arguments for `nls()`: `formula`, `data` (the usable rows), `start` and, if the
#'   fit weighted those rows, `weights`. `nls()` cannot read a column name with a backtick or a
#'   backslash, so these become underscores in both `formula` and `data`.
#' @examples
#' set.seed(1)
#' fit <- nsgp(Volume ~ Girth + Height, trees, control = nsgp_control(generations = 30))
#' model <- nls_formula(fit, which = 3)
#' model$formula
#' summary(nls(model$formula, model$data, model$start))
#' @export
nls_formula <- function(fit, which = NULL, data = NULL, inner = TRUE) {
  fit <- open_nsgp(fit)
  member <- select_member(fit, which)
  inner <- check_flag(inner)
  rows <- nls_rows(fit, member$formula, data)
  model <- member_model(fit, member)
  start <- fitted_values_of(model$constants)
  held <- !inner & names(start) %in% model$constants$name[model$constants$kind == "inner"]
  model <- list(expr = cast_symbols(model$expr, as.list(start[held])), start = start[!held])
  model <- without_redundant_parameters(model, rows$data, parameter_prefix(names(rows$data)))
  outcome <- str2lang(fit$blueprint$outcome$code)
  # nls() needs a value for each row.
  if (is.name(model$expr)) model$expr <- call("rep", model$expr, call("length", outcome))
  expr <- qualify_calls(model$expr, c("protected_div", "protected_log"), "legible")
  renamed <- nls_column_names(names(rows$data))
  expr <- cast_symbols(call("~", outcome, expr), lapply(renamed, as.name))
  arguments <- list(
    formula = stats::as.formula(expr, caller_env()),
    data = stats::setNames(rows$data, unname(renamed)), start = model$start
  )
  c(arguments, if (any(rows$weight != 1)) list(weights = rows$weight))
}

nls_rows <- function(fit, formula, data, call = caller_env()) {
  given <- rows_with_sets(fit, data, call)
  observed <- read_outcome(fit$blueprint$outcome, given$data, arg = "data", call = call)
  usable <- !is.na(observed - predict_formulas(fit, formula, given$data, "data", call))
  usable <- which(usable & (!is.null(data) | given$set == "Training"))
  if (length(usable) == 0) fail_without_usable_rows(call)
  columns <- term_columns(c(list(fit$blueprint$outcome), fit$blueprint$predictors))
  data <- take_rows(given$data[intersect(columns, names(given$data))], usable)
  list(data = new_table(as_doubles(data), length(usable)), weight = given$weight[usable])
}

nls_column_names <- function(columns) {
  renamed <- gsub("[`\\\\]", "_", columns)
  untouched_first <- order(renamed != columns)
  renamed[untouched_first] <- make.unique(renamed[untouched_first])
  stats::setNames(renamed, columns)
}

# nls() stops at a singular gradient, so parameters that add no direction of their own are fixed.
without_redundant_parameters <- function(model, data, prefix) {
  text <- exact_code(model$expr)
  predicted <- function(values) rep_len(evaluate_text(text, c(data, as.list(values))), nrow(data))
  start <- model$start
  size <- max(abs(predicted(start)))
  # nls() steps in proportion to a value, so it could never move an intercept that is only rounding.
  start[names(start) == paste0(prefix, 0) & abs(start) < 1e-9 * size] <- 0
  changes <- matrix(nrow = nrow(data), vapply(seq_along(start), function(k) {
    step <- replace(0 * start, k, 1e-6 * if (start[k] == 0) max(size, 1) else start[k])
    change <- predicted(start + step) - predicted(start - step)
    if (all(is.finite(change)) && max(abs(change)) > 1e-14 * size) change else 0 * seq_along(change)
  }, numeric(nrow(data))))
  decomposition <- qr(changes, tol = 1e-6)
  free <- sort(decomposition$pivot[seq_len(max(1, decomposition$rank))])
  list(expr = cast_symbols(model$expr, as.list(start[-free])), start = start[free])
}
