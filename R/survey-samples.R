#' Group survey answers into samples
#'
#' Pools the answers about formulas that have the same four features, and gives each group a label
#' and a weight, ready for [fit_phi()].
#'
#' An answer scores 0 if it is wrong, and otherwise 0, 1/3, 2/3 or 1 for a confidence of 1 to 4. A
#' sample's label, `phi`, is the mean score of its answers.
#'
#' Labels are unevenly spread, so samples are weighted by bins of width 0.1. `weight` is the rule
#' behind the published model: one minus the share of the bin, among those from 0.25 to 0.95,
#' whose left edge is nearest the label. (If only one of those bins is filled, all weights are 1.)
#' `inverse_weight` is the rule in the paper's text: the inverse of the bin's frequency, scaled to
#' a mean of 1.
#'
#' @param answers A data frame from [survey_answers()], [survey_read()] or [survey_simulate()], or
#'   any with the columns `respondent`, `formula`, `correct` and `confidence`. Leave it out for the
#'   samples of the published survey, which come with the package.
#' @param features `NULL` counts features on each formula's tree, with [formula_features()], as
#'   the search does. A data frame supplies other counts: it has the columns `size`, `n_ops`,
#'   `n_nonarith` and `n_nested`, and is matched to the answers by its column `formula` (or `expr`)
#'   or, if it has neither, by `id`. Without `answers`, `"paper"` gives the paper's 73 samples,
#'   whose `size` leaves out most whole numbers and division signs; tree counts give 75.
#' @param expertise `NULL`, or a named list of the levels to keep, such as `list(fluency = 3)` or
#'   `list(frequency = 1:2, experience = 4)`. [survey_answers()] describes the names and levels.
#' @param min_answers A whole number. Groups with fewer answers are dropped.
#' @return A data frame with one row for each sample: the four features, the number of `answers`,
#'   the share `correct`, the mean `confidence`, the label `phi` (from 0 to 1), `weight` and
#'   `inverse_weight`. Its attributes keep the counts of expertise and, if `answers` were given,
#'   each answer's score, for the model's [plot()][autoplot.legible_phi] and
#'   [confint()][confint.legible_phi].
#' @inherit survey_answers references
#' @family survey functions
#' @examples
#' samples <- survey_samples(features = "paper")
#' head(samples)
#'
#' set.seed(1)
#' answers <- survey_simulate(survey_generate(20), respondents = 100)
#' survey_samples(answers, expertise = list(fluency = 2:3))
#' @export
survey_samples <- function(answers, features = NULL, expertise = NULL, min_answers = 10) {
  local_default_numbers()
  call <- rlang::current_env()
  min_answers <- check_count(min_answers)
  if (missing(answers)) {
    return(stored_samples(features, expertise, min_answers, call))
  }
  answers <- select_expertise(check_answers(answers, "answers", call), expertise, call)
  group_answers(answers, answer_features(answers, features, call), min_answers, call)
}

group_answers <- function(answers, features, min_answers, call) {
  key <- feature_key(features)
  groups <- features[!duplicated(key), , drop = FALSE]
  groups <- groups[feature_order(groups), , drop = FALSE]
  group <- match(key, feature_key(groups))
  score <- answers$correct * (answers$confidence - 1) / 3
  group_mean <- function(x) as.vector(tapply(x, group, mean))
  groups$answers <- tabulate(group)
  groups$correct <- group_mean(answers$correct)
  groups$confidence <- group_mean(answers$confidence)
  groups$phi <- group_mean(score)
  respondent <- match(answers$respondent, unique(answers$respondent))
  structure(
    weigh_samples(groups, min_answers, call),
    expertise = count_expertise(answers),
    scores = data.frame(respondent, key, score)
  )
}

weigh_samples <- function(groups, min_answers, call) {
  samples <- groups[groups$answers >= min_answers, , drop = FALSE]
  if (nrow(samples) == 0) {
    fail(c(
      "No group has {min_answers} answers; the largest has {max(groups$answers)}.",
      i = "Gather more answers, or lower {.arg min_answers}."
    ), call = call)
  }
  samples$weight <- published_weights(samples$phi)
  samples$inverse_weight <- inverse_weights(samples$phi)
  without_row_names(samples)
}

answer_features <- function(answers, features, call) {
  if (is.null(features)) {
    formulas <- unique(answers$formula)
    return(formula_features(formulas)[match(answers$formula, formulas), survey_features])
  }
  wanted <- "NULL or a data frame of feature counts when `answers` are given"
  features <- check_survey_table(features, survey_features, wanted, "features", call)
  check_feature_columns(features, "features", call)
  features[match_feature_rows(answers, features, call), survey_features]
}

# Text comes before `id`, as two surveys use the same numbers for different formulas.
match_feature_rows <- function(answers, features, call) {
  column <- intersect(c("formula", "expr", intersect("id", names(answers))), names(features))[1]
  if (is.na(column)) {
    fail("{.arg features} and {.arg answers} must share a column {.field formula} or {.field id}.",
      call = call
    )
  }
  offered <- features[[column]]
  distinct <- offered[!duplicated(paste(offered, feature_key(features)))]
  if (anyDuplicated(distinct)) {
    fail("{.arg features} has conflicting rows for {.val {distinct[anyDuplicated(distinct)]}}.",
      call = call
    )
  }
  asked <- answers[[if (column == "id") "id" else "formula"]]
  rows <- match(asked, offered)
  if (anyNA(rows)) {
    fail("{.arg features} has no row whose {.field {column}} is {.val {asked[is.na(rows)][1]}}.",
      call = call
    )
  }
  rows
}

stored_samples <- function(features, expertise, min_answers, call) {
  if (!is.null(expertise) || min_answers < 10 || is.data.frame(features)) {
    fail(c(
      "The stored samples cannot be regrouped.",
      i = "Give {.code answers = survey_answers()} to choose {.arg expertise}, a table of
           {.arg features} or {.arg min_answers} below 10."
    ), "argument", call)
  }
  if (!is.null(features) && !identical(features, "paper")) {
    fail_argument(features, "NULL or \"paper\" when there are no `answers`", "features", call)
  }
  read_stored <- function(name) utils::read.csv(system.file("extdata", name, package = "legible"))
  groups <- read_stored(if (is.null(features)) "survey-samples.csv" else "survey-samples-paper.csv")
  structure(
    weigh_samples(groups, min_answers, call),
    expertise = read_stored("survey-expertise.csv")
  )
}
