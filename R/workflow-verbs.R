#' Read a model that tidymodels fitted
#'
#' [explain()], [reasons()], [rule_table()], [rule_rows()], [front()], [learn()] and
#' [unlearn()] take a fitted workflow, or a parsnip fit, in place of the model
#' itself. Give them raw rows, as you would give `predict()`: the workflow's
#' recipe or formula is applied first. Rules and formulas speak of the columns
#' that the recipe makes.
#'
#' The model from `extract_fit_engine()` knows nothing of the recipe, and needs
#' rows that have been preprocessed.
#'
#' @param x,fit A fitted workflow or a parsnip fit. For `learn()`, of [averaged_rules()].
#' @param newdata Raw rows. For `learn()` they include the outcome, which is transformed as it was
#'   in training, even by a step with `skip = TRUE`.
#' @param y,weights,... As in [explain.aweml()] and [learn.aweml()]. `y` is not transformed.
#' @param top,adverse As in [reasons()].
#' @return What the function returns for the model itself, except that `learn()`
#'   and `unlearn()` return the workflow or the parsnip fit, and `rule_rows()`
#'   returns raw rows if it is given them. A recipe is never trained again.
#' @examplesIf rlang::is_installed(c("parsnip", "recipes", "workflows"))
#' recipe <- recipes::recipe(mpg ~ wt + hp, mtcars) |> recipes::step_log(hp)
#' flow <- workflows::workflow(recipe, averaged_rules("regression"))
#' flow <- parsnip::fit(flow, mtcars)
#' explain(flow, mtcars[1, ], by = "feature")
#' rule_table(flow, top = 3)
#' @name legible_workflows
NULL

#' @rdname legible_workflows
#' @rawNamespace S3method(dplyr::explain, workflow)
#' @export
explain.workflow <- function(x, newdata = NULL, ...) {
  explain(own_engine(x), engine_rows(x, newdata), ...)
}

#' @rdname legible_workflows
#' @rawNamespace S3method(dplyr::explain, model_fit)
#' @export
explain.model_fit <- explain.workflow

#' @rdname legible_workflows
#' @export
reasons.workflow <- function(fit, newdata = NULL, top = 3, # nolint: object_name_linter.
                             adverse = NULL, ...) {
  reasons(own_engine(fit), engine_rows(fit, newdata), top, adverse, ...)
}

#' @rdname legible_workflows
#' @export
reasons.model_fit <- reasons.workflow # nolint: object_name_linter.

#' @rdname legible_workflows
#' @export
learn.workflow <- function(x, newdata, y = NULL, weights = NULL, ...) {
  stream_wrapped(x, learn, newdata, y, rlang::enquo(weights), ...)
}

#' @rdname legible_workflows
#' @export
learn.model_fit <- learn.workflow

is_wrapped <- function(fit) inherits(fit, c("workflow", "model_fit"))

# The model inside a workflow or a parsnip fit. Anything else is left as it is.
engine_of <- function(fit, call = caller_env()) {
  if (inherits(fit, "workflow")) {
    rlang::check_installed("workflows", "to read a workflow.", call = call)
    if (!workflows::is_trained_workflow(fit)) {
      fail("This workflow has not been fitted. Use {.fn fit}.", "argument", call)
    }
    fit <- workflows::extract_fit_parsnip(fit)
  }
  if (inherits(fit, "model_fit")) fit$fit else fit
}

own_engine <- function(fit, call = caller_env()) {
  wanted <- "fitted with `averaged_rules()` or `symbolic_reg()`"
  check_class(engine_of(fit, call), c("aweml", "nsgp"), wanted, "x", call)
}

aweml_engine <- function(fit, call = caller_env()) {
  wanted <- "fitted with `averaged_rules()`"
  check_class(engine_of(fit, call), "aweml", wanted, "x", call)
}

# Raw rows as the model inside a workflow reads them. With `outcome`, that is
# added under the name that the model has for it.
engine_rows <- function(fit, rows, outcome = FALSE, call = caller_env()) {
  if (!inherits(fit, "workflow") || !(is.data.frame(rows) || is.matrix(rows))) {
    return(rows)
  }
  columns <- engine_of(fit, call)$blueprint$outcome$columns
  blueprint <- workflows::extract_mold(fit)$blueprint
  forged <- if (outcome) {
    forge_as_training(rows, blueprint, call)
  } else {
    hardhat::forge(rows, blueprint)
  }
  if (nrow(forged$predictors) != nrow(rows)) {
    fail(c(
      "The recipe changes the number of rows, so they cannot be traced.",
      i = "Give {.code skip = TRUE} to the step that adds or removes them."
    ), "argument", call)
  }
  outcomes <- as.list(forged$outcomes)
  if (outcome && length(columns) == 1) names(outcomes) <- columns
  new_table(c(as.list(forged$predictors), outcomes), nrow(rows))
}

# Rows with outcomes, on the scale of the training rows. A recipe skips some steps on new rows.
# Those that change only the outcome are applied here, and those that add or remove rows are not.
forge_as_training <- function(rows, blueprint, call) {
  forged <- hardhat::forge(rows, blueprint, outcomes = TRUE)
  steps <- blueprint$recipe$steps
  for (k in which(vapply(steps, function(step) isTRUE(step$skip), NA))) {
    applied <- blueprint
    applied$recipe$steps[[k]]$skip <- FALSE
    changed <- hardhat::forge(rows, applied, outcomes = TRUE)
    if (nrow(changed$predictors) != nrow(forged$predictors)) next
    if (!identical(changed$predictors, forged$predictors)) {
      fail(c(
        "{.fn {class(steps[[k]])[1]}} changes predictors in training, but not on new rows.",
        i = "Remove its {.code skip = TRUE}, or give the outcome a step of its own."
      ), "argument", call)
    }
    blueprint <- applied
    forged <- changed
  }
  forged
}

# `verb` is learn() or unlearn(). `weights` may name a column of the raw rows.
stream_wrapped <- function(fit, verb, rows, y, weights, ...,
                           call = caller_env()) {
  engine <- aweml_engine(fit, call)
  weights <- evaluate_weights(weights, if (is.data.frame(rows)) rows)
  rows <- engine_rows(fit, rows, outcome = is.null(y), call)
  if (is.null(y) && is.null(as_count_list(rows)) && engine$blueprint$outcome$name == "..y") {
    rows <- with_parsnip_outcome(rows, term_columns(engine$blueprint$predictors), "newdata", call)
  }
  engine <- rlang::inject(verb(engine, rows, y, weights = !!weights, ...))
  if (inherits(fit, "workflow")) {
    fit$fit$fit <- with_engine(fit$fit$fit, engine)
    fit
  } else {
    with_engine(fit, engine)
  }
}

# Classes can come and go, and parsnip keeps its own list of them.
with_engine <- function(fit, engine) {
  fit$fit <- engine
  if (!is.null(fit$lvl)) fit$lvl <- aweml_classes(engine)
  fit
}
