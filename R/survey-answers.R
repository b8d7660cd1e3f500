#' The published answers to the survey
#'
#' Loads the 2672 answers that 334 people gave to the survey of Virgolin, De Lorenzo, Medvet and
#' Randone (2020). One more respondent, whose expertise was not recorded, is left out, as in the
#' paper.
#'
#' The files are not part of the package. They are taken from the folder named by the environment
#' variable `LEGIBLE_DATA_DIR`, or else downloaded once from the authors' repository and cached.
#' [survey_samples()] has the grouped answers, which need no download.
#'
#' @return A data frame with one row for each answer:
#'
#' * `respondent`: text that identifies the person.
#' * `frequency` (1 to 3), `experience` (1 to 4), `complexity` (1 to 3) and `fluency` (1 to 3):
#'   how often they use formulas, how long they have been in a mathematical field, how complex
#'   their usual formulas are, and how well they cope. Higher is more expert.
#' * `id` and `formula`: the formula's number and text.
#' * `kind`: `"graph"`, `"value"` or `"property"`; see [survey_generate()].
#' * `answer`: the option chosen, `"a"` to `"d"`, and `correct`: whether it was the right one.
#' * `confidence`: from 1 to 4.
#' @references Virgolin, M., De Lorenzo, A., Medvet, E. and Randone, F. (2020). Learning a formula
#'   of interpretability to learn interpretable formulas. \doi{10.1007/978-3-030-58115-2_6}
#' @family survey functions
#' @examplesIf file.exists(file.path(Sys.getenv("LEGIBLE_DATA_DIR"), "results_335.csv"))
#' answers <- survey_answers()
#' tapply(answers$correct, answers$kind, mean)
#' @export
survey_answers <- function() {
  call <- rlang::current_env()
  results <- read_published_table("results_335.csv", call)
  questions <- read_published_table("sim1000-copy", call)
  results <- results[results$info_freq != "undefined", ]
  asked <- questions[match(results$id, questions$id), ]
  simulatability_kind <- ifelse(asked$graphical == "1", "graph", "value")
  data.frame(
    respondent = results$hash,
    frequency = as.integer(results$info_freq),
    experience = as.integer(results$info_long),
    complexity = as.integer(results$info_complex),
    fluency = as.integer(results$info_deal_complex),
    id = as.integer(results$id),
    formula = asked$expr,
    kind = ifelse(results$part == "sim", simulatability_kind, "property"),
    answer = results$answer,
    correct = results$answer == results$correct,
    confidence = as.integer(results$confidence)
  )
}

# Fields hold HTML, whose quotes are not those of a delimited file.
read_published_table <- function(path, call) {
  utils::read.delim(
    outside_file(path, call),
    quote = "", colClasses = "character", encoding = "UTF-8"
  )
}

check_answers <- function(answers, arg, call) {
  wanted <- "a data frame of answers, as from survey_answers() or survey_read()"
  columns <- c("respondent", "formula", "correct", "confidence")
  answers <- check_survey_table(answers, columns, wanted, arg, call)
  check <- function(column, is_valid, wanted) {
    check_survey_column(answers, column, is_valid, wanted, arg, call)
  }
  check("respondent", is.atomic, "names or numbers")
  check("formula", function(x) is.character(x) || is.factor(x), "text")
  check("correct", function(x) is.logical(x) | (is.numeric(x) & x %in% 0:1), "TRUE or FALSE")
  check("confidence", numbers_within(1, 4), "numbers from 1 to 4")
  answers$formula <- as.character(answers$formula)
  answers
}
