#' Intervals for a model of interpretability
#'
#' Percentile intervals from resampling respondents, whose answers are not independent of one
#' another. Each resample keeps the model's groups of formulas, computes their labels and weights
#' afresh, and tunes and fits the elastic net again. The intervals show how the fit would vary
#' with other people; they do not undo the penalty's pull towards zero.
#'
#' @param object A model from [fit_phi()], fitted to raw answers or to [survey_samples()] of them.
#' @param parm Names or positions of coefficients. The default is all five.
#' @param level A number between 0 and 1.
#' @param resamples A whole number, at least 20.
#' @param ... Must be empty.
#' @return A matrix with a row for each coefficient, and columns for the lower and upper limits.
#' @examples
#' set.seed(1)
#' answers <- survey_simulate(survey_generate(40), respondents = 200)
#' confint(fit_phi(answers, solver = "sgd"), resamples = 50)
#' @importFrom stats confint
#' @export
confint.legible_phi <- function(object, parm = NULL, level = 0.95, resamples = 200, ...) {
  rlang::check_dots_empty()
  terms <- names(coef(object))
  chosen <- if (is.numeric(parm)) terms[parm] else parm %||% terms
  if (!is.character(chosen) || !all(chosen %in% terms)) {
    fail_argument(parm, "names or positions of coefficients", "parm", rlang::current_env())
  }
  level <- check_number(level, min = 0, max = 1, above = TRUE)
  resamples <- check_count(resamples, min = 20)
  if (length(unique(object$scores$respondent)) < 2) {
    fail(c(
      "Intervals need the raw answers of several respondents, which this model lacks.",
      i = "Fit it to answers, as in {.code fit_phi(survey_answers())}."
    ))
  }
  tails <- c(1 - level, 1 + level) / 2
  limits <- t(apply(resampled_phi_fits(object, resamples), 1, stats::quantile, tails, na.rm = TRUE))
  colnames(limits) <- paste(format(100 * tails, trim = TRUE, digits = 3), "%")
  limits[chosen, , drop = FALSE]
}

# Coefficients by resamples. A resample that reaches too few samples to tune on gives NA.
resampled_phi_fits <- function(model, resamples) {
  report <- progress_reporter("Resampling respondents")
  people <- split(seq_len(nrow(model$scores)), model$scores$respondent)
  vapply(seq_len(resamples), function(resample) {
    if (!is.null(report)) report(resample / resamples)
    drawn <- unlist(sample(people, replace = TRUE), use.names = FALSE)
    labels <- tapply(model$scores$score[drawn], model$scores$sample[drawn], mean)
    if (length(labels) < phi_tuning_folds) {
      return(model$coefficients * NA)
    }
    samples <- model$samples[as.integer(names(labels)), ]
    samples$phi <- as.vector(labels)
    samples$weight <- sample_weightings[[model$weighting]]$from_labels(samples$phi)
    problem <- scaled_phi_problem(samples)
    unscale_phi_slopes(tune_elastic_net(problem, model$solver)$slopes, problem)
  }, model$coefficients)
}
