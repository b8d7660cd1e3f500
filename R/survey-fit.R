#' Learn a model of interpretability
#'
#' Fits phi, a linear function of a formula's four features, to survey samples. The result can be
#' given to [phi_score()] and, as the `objective`, to [nsgp()].
#'
#' The model is an elastic net on z-scores, with labels rounded to hundredths. Each sample is held
#' out in turn. On the others, five-fold cross-validation picks the penalty and the L1 ratio, each
#' from 0.01, 0.25, 0.5, 0.75 and 1. The final coefficients are the mean of these fits.
#'
#' `"glmnet"` solves each fit exactly and keeps the slopes at or below zero, so that the model
#' never rewards a formula for growing. It draws no random numbers. `"sgd"` is the paper's
#' stochastic gradient descent. Its early stop shrinks the slopes but does not fix their signs,
#' and its result varies a little with the seed.
#'
#' @param samples A data frame from [survey_samples()], or any with the columns `size`, `n_ops`,
#'   `n_nonarith`, `n_nested` and `phi` (from 0 to 1) and at least 6 rows. Raw answers are
#'   accepted too, and are grouped first.
#' @param solver `"glmnet"` or `"sgd"`.
#' @param weighting `"published"` uses the column `weight`, `"inverse"` uses `inverse_weight`, and
#'   `"equal"` uses none. An absent column is computed from the labels.
#' @param ... With raw answers, `features`, `expertise` and `min_answers` for [survey_samples()].
#' @return A model of class `legible_phi`, on the paper's scale of 0 to 100. It is plain data, so
#'   [saveRDS()] keeps it. See [its methods][legible_phi], [its plots][autoplot.legible_phi] and
#'   [its intervals][confint.legible_phi].
#' @inherit survey_answers references
#' @family survey functions
#' @examples
#' set.seed(1)
#' model <- fit_phi(survey_samples(features = "paper"), solver = "sgd")
#' summary(model)
#' predict(model, c("a + b * c", "sin(exp(a))"))
#' @export
fit_phi <- function(samples, solver = c("glmnet", "sgd"),
                    weighting = c("published", "inverse", "equal"), ...) {
  call <- rlang::current_env()
  rlang::check_required(samples)
  solver <- check_choice(solver, names(phi_solvers))
  weighting <- check_choice(weighting, names(sample_weightings))
  if (is.data.frame(samples) && "respondent" %in% names(samples)) {
    samples <- survey_samples(check_answers(samples, "samples", call), ...)
  } else {
    check_no_grouping(..., call = call)
  }
  training <- phi_training_samples(samples, weighting, call)
  folds <- leave_one_out(scaled_phi_problem(training), solver)
  structure(list(
    format_version = phi_format_version,
    coefficients = colMeans(folds[names(published_phi)]),
    solver = solver,
    weighting = weighting,
    samples = training,
    folds = folds,
    expertise = attr(samples, "expertise"),
    scores = sample_scores(attr(samples, "scores"), training)
  ), class = "legible_phi")
}

check_no_grouping <- function(..., call) {
  grouping <- intersect(...names(), names(formals(survey_samples)))
  if (length(grouping) > 0) {
    fail("{.arg {grouping}} need{?s/} raw answers, but {.arg samples} are already grouped.",
      "argument", call
    )
  }
  rlang::check_dots_empty(call = call)
}

phi_training_samples <- function(samples, weighting, call) {
  wanted <- "a data frame of samples, as from survey_samples(), or of raw answers"
  samples <- check_survey_table(samples, c(survey_features, "phi"), wanted, "samples", call)
  check_feature_columns(samples, "samples", call)
  check_survey_column(samples, "phi", numbers_within(0, 1), "shares from 0 to 1", "samples", call)
  if (nrow(samples) <= phi_tuning_folds) {
    fail(c(
      "Validation needs at least {phi_tuning_folds + 1} samples, not {nrow(samples)}.",
      i = "Gather more answers, or lower {.arg min_answers} in {.fn survey_samples}."
    ), call = call)
  }
  if (length(unique(round_label(samples$phi))) == 1) {
    fail("Every sample has the same {.field phi}, so there is nothing to learn.", call = call)
  }
  weight <- chosen_weights(samples, sample_weightings[[weighting]], call)
  without_row_names(cbind(samples[c(survey_features, "phi")], weight))
}

chosen_weights <- function(samples, weighting, call) {
  if (!any(names(samples) == weighting$column)) {
    return(weighting$from_labels(samples$phi))
  }
  positive <- numbers_within(.Machine$double.xmin)
  check_survey_column(samples, weighting$column, positive, "positive numbers", "samples", call)
  samples[[weighting$column]]
}

# One row for each held-out sample: the coefficients fitted without it, and their tuning.
leave_one_out <- function(problem, solver) {
  count <- length(problem$y)
  report <- progress_reporter("Fitting phi")
  folds <- lapply(seq_len(count), function(held_out) {
    if (!is.null(report)) report(held_out / count)
    fit <- tune_elastic_net(phi_problem_rows(problem, -held_out), solver)
    c(unscale_phi_slopes(fit$slopes, problem), penalty = fit$penalty, l1_ratio = fit$l1_ratio)
  })
  as.data.frame(do.call(rbind, folds))
}

# The score of each answer and its row of `samples`, which is NA if its group was dropped. NULL
# if the labels have been edited since, as the answers then no longer account for them.
sample_scores <- function(scores, samples) {
  if (!is.data.frame(scores)) {
    return(NULL)
  }
  sample <- match(scores$key, feature_key(samples))
  labels <- tapply(scores$score, factor(sample, seq_len(nrow(samples))), mean)
  if (isTRUE(all.equal(as.vector(labels), samples$phi))) {
    data.frame(respondent = scores$respondent, sample, score = scores$score)
  }
}
