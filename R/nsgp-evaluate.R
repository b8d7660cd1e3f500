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
  if (any(grepl("^(proportions|cbind)[(]", formulas))) {
    return(evaluate_classes(formulas, inputs))
  }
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

# The same as code for the exports: a call for each of `terms`, which is TRUE on the rows where
# predict() has a value for it.
presence_calls <- function(terms, fit) {
  calls <- lapply(terms, function(term) {
    code <- parse_code(term$code)
    is_missing <- call("is.na", code)
    fill <- term[["fill"]]
    if (term$type == "factor" && length(without_group_term(list(term), fit)) == 1) {
      known <- call("%in%", code, vector_call(setdiff(term$levels, fill)))
      return(if (is.null(fill)) known else call("|", is_missing, known))
    }
    if (term$type == "numeric" && !is_computed(term)) {
      return(if (is.null(fill)) call("is.finite", code))
    }
    if (term$type == "numeric") {
      gaps <- lapply(term$columns, function(column) call("is.na", as.name(column)))
      is_missing <- call("(", call("&", join_calls(gaps, "|"), is_missing))
    }
    if (is.null(fill)) call("!", is_missing)
  })
  unname(Filter(Negate(is.null), calls))
}

as_doubles <- function(columns) {
  lapply(columns, function(column) {
    keeps_labels <- inherits(column, "haven_labelled")
    if (is.numeric(column) && !keeps_labels) as_plain_double(column) else column
  })
}

evaluate_text <- function(text, columns) {
  as.double(suppressWarnings(eval(parse_code(text), columns, formula_scope())))
}

# Where a formula finds its functions. Levels are spelt there as they were in training.
formula_scope <- local({
  scope <- NULL
  function() {
    if (is.null(scope)) {
      spelling <- lapply(mget(spelling_functions, baseenv()), with_default_numbers)
      protected <- list(protected_div = protected_div, protected_log = protected_log)
      scope <<- list2env(c(protected, spelling), parent = asNamespace("stats"))
    }
    scope
  }
})

with_default_numbers <- function(f) {
  force(f)
  function(...) {
    local_default_numbers()
    f(...)
  }
}
