# The two things that a survey stores: its questions, and each respondent's answer file.

question_format_version <- 1L
answer_format_version <- 1L

option_letters <- c("a", "b", "c", "d")
question_columns <- c("id", "formula", "kind", "inputs", option_letters, "solution")

# Each respondent gets this many questions on simulatability, and as many on decomposability.
questions_per_part <- 4L

# The leading letter stops a spreadsheet from seeing a number.
survey_digest <- function(...) paste0("k", substr(cli::hash_md5(paste(..., sep = "|")), 1, 12))

question_checksums <- function(questions) do.call(survey_digest, questions[question_columns])

survey_identifier <- function(questions) {
  survey_digest(paste(sort(questions$checksum, method = "radix"), collapse = ""))
}

# The page carries one such code for each option, and the answer file carries the code of the
# option chosen. Codes all look alike, but the reader can tell which of the two it has been given,
# so a file can be marked without its questions. A row that matches neither has been altered.
answer_code <- function(survey, id, kind, formula, answer, correct) {
  survey_digest(survey, id, kind, gsub(" ", "", formula, fixed = TRUE), answer, correct)
}

check_questions <- function(questions, call = caller_env()) {
  wanted <- "a data frame from survey_generate()"
  check_survey_table(questions, "version", wanted, "questions", call)
  for (version in unique(questions$version)) {
    check_format_version(version, question_format_version, "question set", call)
  }
  columns <- c(question_columns, "checksum")
  questions <- check_survey_table(questions, columns, wanted, "questions", call)[columns]
  questions[] <- lapply(questions, function(column) {
    text <- if (is.numeric(column)) survey_number(column) else as.character(column)
    iconv(replace(text, is.na(text), ""), "latin1", "ASCII", sub = "?")
  })
  altered <- which(questions$checksum != question_checksums(questions))
  if (length(altered) > 0) {
    fail(
      "This question set is damaged: row{?s} {as.character(altered)} {?has/have} been changed.",
      "damaged", call
    )
  }
  questions[!duplicated(questions$checksum), ]
}

# The rows of each part, which must be enough for one respondent.
question_parts <- function(questions, call = caller_env()) {
  is_property <- questions$kind == "property"
  parts <- list(which(!is_property), which(is_property))
  if (min(lengths(parts)) < questions_per_part) {
    fail(c(
      "{.arg questions} must have at least {questions_per_part} on properties and
       {questions_per_part} on graphs or values.",
      x = "It has {length(parts[[2]])} and {length(parts[[1]])}."
    ), call = call)
  }
  parts
}

# Adding zero turns -0 into 0.
survey_number <- function(x) sprintf("%.10g", x + 0)

# Formulas and labels must read the same however the user likes numbers printed.
local_plain_numbers <- function(env = caller_env()) {
  rlang::local_options(OutDec = ".", scipen = 100, .frame = env)
}
