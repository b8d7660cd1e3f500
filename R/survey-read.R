#' Read the answers to your survey
#'
#' Reads and marks the files that respondents saved from a [survey_page()].
#'
#' A file may have been saved again by a spreadsheet: semicolons or tabs, a byte order mark, other
#' line ends, changed case, blank rows, and rows or columns in another order make no difference.
#' Several respondents may be pasted into one file, with the messages around their answers. A
#' respondent who appears twice counts once.
#'
#' A file is bad if it is cut short, has an impossible value or a changed formula or answer,
#' contradicts an earlier file from the same respondent, or comes from another survey. Every bad
#' file is named, with the reason.
#'
#' @param files A character vector of files, or of folders, whose `.csv`, `.tsv` and `.txt` files
#'   are all read.
#' @param questions `NULL`, or the data frame that was given to [survey_page()], to say which survey
#'   is meant. By default it is the one with most respondents. To pool surveys, read each and
#'   [rbind()] the results.
#' @param skip_bad `FALSE` makes bad files an error. `TRUE` leaves them out, with a warning.
#' @return A data frame with one row for each answer. It has the columns of [survey_answers()], and
#'   also `question` (1 to 8), the `name` that the respondent gave, and the `survey`'s code.
#' @family survey functions
#' @examples
#' # A file from a page that was filled in by a script
#' answers <- survey_read(system.file("extdata", "survey-answer-file.csv", package = "legible"))
#' answers[c("formula", "kind", "correct", "confidence")]
#' @export
survey_read <- function(files, questions = NULL, skip_bad = FALSE) {
  call <- rlang::current_env()
  paths <- answer_file_paths(files, call)
  survey <- if (!is.null(questions)) survey_identifier(check_questions(questions))
  skip_bad <- check_flag(skip_bad)
  # Each result is the file's answers, or the condition that says what is wrong with it.
  results <- lapply(paths, function(path) catch_bad_file(read_answer_file(path)))
  names(results) <- paths
  results <- reject_contradictions(reject_other_surveys(results, survey))
  is_bad <- !vapply(results, is.data.frame, NA)
  if (any(is_bad)) report_bad_files(results[is_bad], skip_bad && !all(is_bad), call)
  answers <- do.call(rbind, unname(results[!is_bad]))
  without_row_names(answers[!duplicated(paste(answers$respondent, answers$question)), ])
}

catch_bad_file <- function(code) tryCatch(code, legible_bad_file = identity)

answer_file_paths <- function(files, call) {
  if (!is.character(files) || length(files) == 0 || anyNA(files)) {
    fail_argument(files, "the names of one or more files or folders", "files", call)
  }
  paths <- lapply(files, function(file) {
    if (!dir.exists(file)) {
      return(file)
    }
    found <- list.files(file, "\\.(csv|tsv|txt)$", full.names = TRUE, ignore.case = TRUE)
    found <- found[!dir.exists(found)]
    if (length(found) == 0) fail("The folder {.file {file}} has no answer files.", call = call)
    found
  })
  unique(unlist(paths))
}

# Runs `check(answers, path)` on each file that is still good.
recheck_answer_files <- function(results, check) {
  Map(function(result, path) {
    if (is.data.frame(result)) catch_bad_file(check(result, path)) %||% result else result
  }, results, names(results))
}

reject_other_surveys <- function(results, survey) {
  if (is.null(survey)) {
    people <- lapply(Filter(is.data.frame, results), function(answers) {
      paste(answers$survey, answers$respondent)
    })
    surveys <- sub(" .*", "", unique(unlist(people)))
    survey <- surveys[which.max(tabulate(match(surveys, surveys)))]
  }
  recheck_answer_files(results, function(answers, path) {
    if (any(answers$survey != survey)) reject_answer_file("is from another survey", class = "input")
  })
}

reject_contradictions <- function(results) {
  seen <- new.env(parent = emptyenv())
  recheck_answer_files(results, function(answers, path) {
    # A spreadsheet may have changed the case or the encoding of a name.
    content <- do.call(paste, answers[names(answers) != "name"])
    people <- split(gsub(" ", "", content, fixed = TRUE), answers$respondent)
    for (person in names(people)) {
      earlier <- seen[[person]]
      if (!is.null(earlier) && !identical(earlier$rows, people[[person]])) {
        reject_answer_file("contradicts ", earlier$path, ", from the same respondent")
      }
    }
    list2env(lapply(people, function(rows) list(rows = rows, path = path)), seen)
    NULL
  })
}

report_bad_files <- function(problems, skip, call) {
  paths <- names(problems)
  index <- seq_along(paths)
  bullets <- sprintf("{.file {paths[%d]}} {conditionMessage(problems[[%d]])}.", index, index)
  names(bullets) <- rep("x", length(bullets))
  if (skip) {
    caution(c("Left out {length(paths)} file{?s}:", bullets), "bad_files")
  } else {
    fail(c(
      "Cannot use {length(paths)} file{?s}:", bullets,
      i = "{.code skip_bad = TRUE} reads the others, if there are any."
    ), problems[[1]]$kind, call, files = paths)
  }
}
