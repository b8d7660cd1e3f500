# Generating questions is the slow step, so the tests share one seeded set of 1000.
thousand_questions <- local({
  questions <- NULL
  function() {
    if (is.null(questions)) questions <<- withr::with_seed(2020, survey_generate(500))
    questions
  }
})

saved_questions <- function() readRDS(test_path("fixtures", "survey-questions-v1.rds"))

saved_phi_model <- function() readRDS(test_path("fixtures", "survey-phi-v1.rds"))

saved_answer_file <- function(number = 1) {
  test_path("fixtures", sprintf("survey-answers-v1-%d.csv", number))
}

saved_answer_lines <- function(number = 1) {
  sub("^\ufeff", "", readLines(saved_answer_file(number), encoding = "UTF-8"))
}

# `content` is lines of text, or bytes.
local_answer_file <- function(content, eol = "\n", env = parent.frame()) {
  path <- withr::local_tempfile(fileext = ".csv", .local_envir = env)
  if (!is.raw(content)) content <- charToRaw(paste0(enc2utf8(content), eol, collapse = ""))
  writeBin(content, path)
  path
}

phi_terms <- function(...) {
  stats::setNames(c(...), c("(Intercept)", "size", "n_ops", "n_nonarith", "n_nested"))
}
