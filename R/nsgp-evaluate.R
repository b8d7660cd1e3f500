# Evaluating the text of formulas on rows.

predict_formulas <- function(fit, formulas, data, arg = "newdata", call = caller_env()) {
  report_undefined(formula_predictions(fit, formulas, data, arg, call))
}

report_undefined <- function(predictions) {
  undefined <- attr(predictions, "undefined")
  if (undefined > 0) {
    caution("The formula is undefined on {undefined} row{?s}, predicted as NA.", "undefined")
  }
  attr(predictions, "undefined") <- NULL
  if (ncol(predictions) == 1) as.vector(predictions) else predictions
}

# A matrix with a column for each formula. Its attribute `undefined` counts the rows on which a
# formula failed although no value was missing.
formula_predictions <- function(fit, formulas, newdata, arg = "newdata", call = caller_env()) {
  evaluate_formulas(formulas, formula_inputs(fit, formulas, newdata, arg, call))
}

# What formulas read from `n` new rows: the `columns`, and the `values` of the terms at `positions`
# of formula_terms(). For each formula, `absent` has the rows that lack a value. `groups` has each
# row's group, if that is read.
formula_inputs <- function(fit, formulas, newdata, arg = "newdata", call = caller_env()) {
  used <- terms_used(fit, formulas, call)
  needed <- sort(unique(unlist(used)))
  terms <- formula_terms(fit)[needed]
  data <- read_columns(terms, newdata, arg, call)
  is_group <- needed %in% fit[["group"]]$term
  values <- vector("list", length(terms))
  values[!is_group] <- read_predictors(terms[!is_group], data, arg = arg, call = call)
  values[is_group] <- read_predictors(terms[is_group], data, "add", arg, call)
  gaps <- Map(missing_rows, terms, values, list(data))
  list(
    n = nrow(data), columns = as_doubles(as.list(data)[term_columns(terms)]), values = values,
    groups = unlist(lapply(values[is_group], as.character)), positions = needed,
    absent = lapply(used, function(own) unique(unlist(gaps[match(own, needed)])))
  )
}

evaluate_formulas <- function(formulas, inputs) {
  predictions <- matrix(NA_real_, inputs$n, length(formulas))
  colnames(predictions) <- names(formulas)
  undefined <- integer()
  for (k in seq_along(formulas)) {
    absent <- inputs$absent[[k]]
    if (length(absent) == inputs$n) next
    values <- rep_len(evaluate_text(formulas[[k]], inputs$columns), inputs$n)
    failed <- which(!is.finite(values))
    predictions[, k] <- replace(values, c(absent, failed), NA)
    undefined <- union(undefined, setdiff(failed, absent))
  }
  structure(predictions, undefined = length(undefined))
}

# A computed term can also be NA because it is undefined, which is not a missing value.
missing_rows <- function(term, values, data) {
  rows <- which(is.na(values))
  has_inputs <- stats::complete.cases(data[rows, term$columns, drop = FALSE])
  rows[is.factor(values) | !has_inputs]
}

as_doubles <- function(columns) {
  lapply(columns, function(column) if (is.numeric(column)) as_plain_double(column) else column)
}

evaluate_text <- function(text, columns) {
  as.double(suppressWarnings(eval(parse_code(text), columns, formula_scope())))
}

formula_scope <- function() {
  protected <- list(protected_div = protected_div, protected_log = protected_log)
  list2env(protected, parent = asNamespace("stats"))
}
