#' Prepare a formula for nls()
#'
#' Replaces a formula's constants by parameters, so that [stats::nls()] can refit them, on other
#' rows or with other methods. Pass the whole result, as in `do.call(nls, nls_formula(fit))`, or
#' the weights are lost. [confint.nsgp()] gives standard errors without refitting.
#'
#' The parameters have the names that [summary.nsgp()] shows. These numbers stay fixed: those of the
#' formula's structure, such as the 2 of a square or the 1 of `1 / x`, numbers in a predictor such
#' as `log(wt + 1)`, the means and standard deviations of z-scores, and any constant that the rows
#' cannot tell apart from earlier ones.
#'
#' A constant that differs by group is a vector, indexed by the group. A template's constants keep
#' their names, and their bounds become `lower` and `upper` under the `"port"` algorithm.
#'
#' The formula includes its offsets and the inverse of its link, and classes become 0 and 1. Under
#' a family other than [gaussian()], the weights are those for which least squares has the family's
#' own optimum. No weights do that for a quantile, so pass its arguments to `quantreg::nlrq()`.
#'
#' The standard errors of `nls()` take the formula's shape as given. If it does not converge, as can
#' happen with the untuned constants of [nsgp_paper()], use `inner = FALSE`. For an exact fit, add
#' `control = nls.control(scaleOffset = 1)`.
#'
#' @param fit A fit from [nsgp()].
#' @param which One row number of `front(fit)`. By default, the chosen formula.
#' @param data The rows to refit on. By default, the training rows without the validation share.
#' @param inner `FALSE` to fix the constants inside the terms too.
#' @return A list of arguments for `nls()`: `formula`, `data` (the usable rows), `start` and, if the
#'   rows differ in weight, `weights`. `nls()` cannot read a column name with a backtick or a
#'   backslash, so these become underscores in both `formula` and `data`.
#' @examples
#' set.seed(1)
#' fit <- nsgp(Volume ~ Girth + Height, trees, control = nsgp_control(generations = 30))
#' model <- nls_formula(fit, which = 3)
#' model$formula
#' summary(do.call(nls, model))
#' @export
nls_formula <- function(fit, which = NULL, data = NULL, inner = TRUE) {
  fit <- open_nsgp(fit)
  check_has_mean(fit$family, "nls()")
  member <- select_member(fit, which)
  inner <- check_flag(inner)
  rows <- nls_rows(fit, member$formula, data)
  model <- member_model(fit, member)
  if (!is.null(model$group)) model <- with_groups_of(model, rows$data)
  if (!inner) {
    model <- hold_constants(model, model$constants$kind == "inner" & !is_by_group(model$constants))
  }
  model <- without_redundant_constants(model, rows)
  if (nrow(model$constants) == 0) fail("Formula {member$row} has no constant to refit.", "argument")
  if (!is.null(family_spec(fit$family)$densities)) {
    notify("{.fn nls} fits the mean. For the quantile, use {.fn quantreg::nlrq}.", "quantile")
  }
  expr <- call("~", outcome_as_number(fit$blueprint$outcome), nls_side(model, fit, rows$data))
  renamed <- nls_column_names(names(rows$data))
  arguments <- list(
    formula = stats::as.formula(cast_symbols(expr, lapply(renamed, as.name)), caller_env()),
    data = stats::setNames(rows$data, unname(renamed)), start = nls_start(model, rows)
  )
  c(arguments, if (any(rows$weight != 1)) list(weights = rows$weight), nls_bounds(fit, model))
}

# A model for just the groups of `data`, where new ones start from the typical constants.
with_groups_of <- function(model, data) {
  levels <- unique(group_labels(model$group, data))
  levels <- levels[order(match(levels, model$group$levels))]
  listed <- model
  listed$group$code <- levels
  values <- row_constants(listed, list())[names(group_values(model))]
  model$constants$groups[is_by_group(model$constants)] <- unname(values)
  model$group$levels <- levels
  model
}

nls_bounds <- function(fit, model) {
  bounds <- constant_bounds(fit, model_parameters(model)$name)
  if (any(is.finite(unlist(bounds)))) c(list(algorithm = "port"), bounds)
}

nls_rows <- function(fit, formula, data, call = caller_env()) {
  given <- rows_with_sets(fit, data, call)
  outcome <- fit$blueprint$outcome
  rows <- list(
    y = observed_outcome(fit$blueprint, given$data, "data", call),
    predicted = predict_formulas(fit, formula, given$data, "data", call),
    weights = given$weight * (read_trials(outcome, given$data, arg = "data", call = call) %||% 1)
  )
  usable <- which(!is.na(rows$y - rows$predicted) & (!is.null(data) | given$set == "Training"))
  if (length(usable) == 0) fail_without_usable_rows(call)
  is_present <- function(term) all(term$columns %in% names(given$data))
  terms <- Filter(is_present, model_terms(fit$blueprint))
  data <- take_rows(read_columns(terms, given$data, "data", call), usable)
  rows <- lapply(rows, `[`, usable)
  spec <- family_spec(fit$family)
  list(
    data = new_table(as_doubles(data), length(usable)),
    weight = rows$weights * if (is.null(spec$densities)) spec$step_weights(rows) else 1
  )
}

outcome_as_number <- function(outcome) {
  expr <- parse_code(outcome$code)
  if (isTRUE(outcome$trials)) {
    bquote(.(expr)[, 1] / rowSums(.(expr)))
  } else if (!is.null(outcome$levels)) {
    bquote(as.numeric(.(expr) == .(outcome$levels[2])))
  } else if (!is.null(outcome$time)) {
    bquote(as.numeric(.(expr), units = .(outcome$time$unit)))
  } else {
    expr
  }
}

nls_side <- function(model, fit, data) {
  expr <- cast_symbols(parse_code(with_inverse_link("x", fit$family)), list(x = model$expr))
  if (!is.null(model$group)) {
    position <- call("match", model$group$code, vector_call(model$group$levels))
    names <- stats::setNames(nm = names(group_values(model)))
    expr <- cast_symbols(expr, lapply(names, function(name) call("[", as.name(name), position)))
  }
  if (!any(all.vars(expr) %in% names(data))) {
    # A constant needs a value for each row, and new rows have predictors but no outcome.
    counted <- c(intersect(term_columns(fit$blueprint$predictors), names(data)), names(data))[1]
    expr <- bquote(rep(.(expr), length(.(as.name(counted)))))
  }
  expr <- with_levels_by_value(expr, formula_terms(fit))
  qualify_calls(expr, c("protected_div", "protected_log"), "legible")
}

# Writes the constants that are `held` into the model as numbers.
hold_constants <- function(model, held) {
  values <- fitted_values_of(model$constants[held, ])
  model$expr <- cast_symbols(model$expr, as.list(values))
  model$constants <- model$constants[!held & model$constants$role != "fixed", ]
  model
}

# nls() stops at a singular gradient, and its own slopes are good to about seven digits.
without_redundant_constants <- function(model, rows) {
  model <- hold_constants(model, logical(nrow(model$constants)))
  if (nrow(model$constants) == 0) {
    return(model)
  }
  root <- information_root(model, as.list(rows$data), sqrt(rows$weight), 1e-6)
  held <- model_parameters(model)$name[rowSums(root != 0) == 0]
  hold_constants(model, model$constants$name %in% held & !is_by_group(model$constants))
}

# nls() steps in proportion to a value, so it could never move an intercept that is only rounding.
nls_start <- function(model, rows) {
  size <- max(abs(model_values(model, as.list(rows$data), nrow(rows$data))))
  start <- fitted_values_of(model$constants)
  start[model$constants$kind == "intercept" & abs(start) < 1e-9 * size] <- 0
  own <- group_values(model)
  if (is.null(model$group)) start else replace(as.list(start), names(own), own)
}

nls_column_names <- function(columns) {
  renamed <- gsub("[`\\\\]", "_", columns)
  untouched_first <- order(renamed != columns)
  renamed[untouched_first] <- make.unique(renamed[untouched_first])
  stats::setNames(renamed, columns)
}
