#' Predict with formulas
#'
#' Evaluates the text of the chosen formula, or of other members of the front.
#'
#' New data is matched by name, and needs only the columns that the formulas use. A row gives `NA`
#' if a value that its formula uses is missing or is a level not seen in training, or if the formula
#' is undefined there. Unseen levels and undefined rows each give one warning.
#'
#' @param object A fit from [nsgp()].
#' @param newdata A data frame or matrix. By default, the rows that the fit kept.
#' @param which Row numbers of `front(object)`. By default, the chosen formula.
#' @param tau Instead of `which`: percentiles, above 0 and up to 100, of the validation front,
#'   counted from its most accurate member. Without validation rows the training front is used.
#' @param data The data of the fit, if it was made with `keep_data = FALSE`.
#' @param ... Must be empty.
#' @return `predict()`, `fitted()` and `residuals()` give a numeric vector, or a matrix with a
#'   column for each of several formulas. The last two cover the training and the validation share
#'   in their original order, without the rows that were dropped. `nobs()` counts those rows.
#' @examples
#' set.seed(1)
#' fit <- nsgp(dist ~ speed, cars, control = nsgp_control(generations = 30))
#' predict(fit, data.frame(speed = c(10, 20)))
#' predict(fit, data.frame(speed = c(10, 20)), which = 1:2)
#' summary(residuals(fit))
#' @export
predict.nsgp <- function(object, newdata = NULL, which = NULL, tau = NULL, ...) {
  rlang::check_dots_empty()
  object <- open_nsgp(object)
  formulas <- select_formulas(object, which, tau)
  newdata <- data_or_kept(newdata, object$data, "newdata")
  predict_formulas(object, formulas, newdata)
}

#' @rdname predict.nsgp
#' @export
fitted.nsgp <- function(object, which = NULL, data = NULL, ...) {
  rlang::check_dots_empty()
  object <- open_nsgp(object)
  formulas <- select_formulas(object, which)
  predict_formulas(object, formulas, fitted_rows(object, data), "data")
}

#' @rdname predict.nsgp
#' @export
residuals.nsgp <- function(object, which = NULL, data = NULL, ...) {
  rlang::check_dots_empty()
  object <- open_nsgp(object)
  formulas <- select_formulas(object, which)
  data <- fitted_rows(object, data)
  observed <- observed_outcome(object$blueprint, data)
  observed - predict_formulas(object, formulas, data, "data")
}

#' @rdname predict.nsgp
#' @export
nobs.nsgp <- function(object, ...) {
  n_used_rows(open_nsgp(object))
}

# The texts that `which` or `tau` pick, named by their rows of the front.
select_formulas <- function(fit, which = NULL, tau = NULL, call = caller_env()) {
  members <- front_table(fit)
  if (!is.null(tau)) {
    if (!is.null(which)) fail("Give {.arg which} or {.arg tau}, not both.", "argument", call)
    which <- rows_at_tau(fit, members, tau, call)
  }
  which <- which %||% fit$choice$row
  if (is.logical(which) && length(which) == nrow(members)) which <- seq_along(which)[which]
  if (!is.numeric(which) || length(which) == 0 || !all(which %in% seq_len(nrow(members)))) {
    fail_argument(which, sprintf("row numbers of the front, 1 to %d", nrow(members)), "which", call)
  }
  stats::setNames(members$formula[which], which)
}

rows_at_tau <- function(fit, members, tau, call) {
  if (!is.numeric(tau) || length(tau) == 0 || !isTRUE(all(tau > 0 & tau <= 100))) {
    fail_argument(tau, "numbers above 0 and up to 100", "tau", call)
  }
  error <- if (has_validation(fit)) members$validation_loss else members$error
  rows <- rev(strict_front(error, members$complexity))
  rows[tau_position(length(rows), tau)]
}

predict_formulas <- function(fit, formulas, data, arg = "newdata", call = caller_env()) {
  predictions <- formula_predictions(fit, formulas, data, arg, call)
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
  used <- terms_used(fit, formulas, call)
  needed <- sort(unique(unlist(used)))
  terms <- formula_terms(fit)[needed]
  data <- read_columns(terms, newdata, arg, call)
  gaps <- Map(missing_rows, terms, read_predictors(terms, data, arg = arg, call = call), list(data))
  columns <- as_doubles(as.list(data)[term_columns(terms)])

  predictions <- matrix(NA_real_, nrow(data), length(formulas))
  colnames(predictions) <- names(formulas)
  undefined <- integer()
  for (k in seq_along(formulas)) {
    absent <- unique(unlist(gaps[match(used[[k]], needed)]))
    if (length(absent) == nrow(data)) next
    values <- rep_len(evaluate_text(formulas[[k]], columns), nrow(data))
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
  protected <- list(protected_div = protected_div, protected_log = protected_log)
  scope <- list2env(protected, parent = asNamespace("stats"))
  as.double(suppressWarnings(eval(parse_code(text), columns, scope)))
}
