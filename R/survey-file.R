# Reads one answer file, as the page wrote it or as a spreadsheet saved it again. What is wrong
# with a file is raised as a short phrase, which survey_read() puts beside its name.

answer_file_columns <- function() {
  c(
    "version", "survey", "respondent", "name", names(expertise_questions),
    "question", "id", "kind", "formula", "answer", "confidence", "code"
  )
}

reject_answer_file <- function(..., class = "damaged") {
  stop(errorCondition(paste0(...), class = "legible_bad_file", kind = class))
}

read_answer_file <- function(path) {
  fields <- answer_file_fields(answer_file_lines(path))
  check_answer_version(fields$version)
  answers <- mark_answers(parse_answer_fields(fields))
  for (rows in split(answers, answers$respondent)) check_respondent_rows(unique(rows))
  unique(answers[order(match(answers$respondent, answers$respondent), answers$question), ])
}

answer_file_lines <- function(path) {
  if (!file.exists(path)) reject_answer_file("does not exist", class = "input")
  if (file.access(path, 4) != 0) reject_answer_file("cannot be read", class = "input")
  if (file.size(path) > 1e8) reject_answer_file("is too large to be an answer file")
  bytes <- readBin(path, "raw", file.size(path))
  is_utf16 <- paste(bytes[1:2], collapse = "") %in% c("fffe", "feff")
  if (is_utf16) bytes <- iconv(list(bytes), "UTF-16", "UTF-8", toRaw = TRUE)[[1]] %||% raw(1)
  if (any(bytes == 0)) reject_answer_file("is not text; a spreadsheet must be saved as CSV")
  text <- rawToChar(bytes)
  text <- iconv(text, if (validUTF8(text)) "UTF-8" else "CP1252", "UTF-8", sub = "?")
  strsplit(sub("^\ufeff", "", text), "\r\n?|\n")[[1]]
}

# The columns as text, with the `line` of each row.
answer_file_fields <- function(lines) {
  columns <- answer_file_columns()
  has_code <- grepl("k[0-9a-f]{12}", lines, ignore.case = TRUE)
  is_header <- !has_code &
    grepl("respondent.*confidence|confidence.*respondent", lines, ignore.case = TRUE)
  if (!any(is_header)) reject_answer_file("is not an answer file: it has no row of column names")
  first <- which(is_header)[1]
  separators <- c(",", ";", "\t", "|")
  separator <- separators[which.max(lengths(lapply(separators, split_fields, line = lines[first])))]
  header <- tolower(split_fields(lines[first], separator))
  absent <- setdiff(columns, header)
  if (length(absent) > 0) reject_answer_file("lacks the column ", toString(absent))
  if (anyDuplicated(header[header %in% columns])) reject_answer_file("has a column twice")
  # A line with no code in it is blank, or part of the message that the answers were pasted into.
  line <- which(seq_along(lines) > first & has_code)
  if (length(line) == 0) reject_answer_file("has no answers")
  cells <- vapply(lines[line], function(text) {
    split_fields(text, separator)[match(columns, header)]
  }, columns, USE.NAMES = FALSE)
  cut_short <- line[colSums(is.na(cells)) > 0]
  if (length(cut_short) > 0) reject_answer_file("has too few fields on line ", cut_short[1])
  data.frame(line, stats::setNames(as.data.frame(t(cells)), columns))
}

# An unclosed quote takes the rest of the line, which then has too few fields.
split_fields <- function(line, separator) {
  fields <- suppressWarnings(scan(
    text = line, what = "", sep = separator, quote = "\"", na.strings = character(), quiet = TRUE
  ))
  trimws(fields, whitespace = "[\\h\\v]")
}

# A spreadsheet may write 3 as 3.0, 3,00 or 3E+00.
whole_numbers <- function(text) {
  number <- suppressWarnings(as.numeric(chartr(",", ".", text)))
  as.integer(ifelse(number == round(number) & abs(number) < 1e9, number, NA))
}

check_answer_version <- function(text) {
  newest <- max(0, whole_numbers(text), na.rm = TRUE)
  if (newest > answer_format_version) {
    reject_answer_file(
      "has format version ", newest, "; update legible to read it",
      class = "newer_format"
    )
  }
}

parse_answer_fields <- function(fields) {
  allowed <- c(
    list(version = answer_format_version),
    sapply(names(expertise_questions), expertise_levels, simplify = FALSE),
    list(question = seq_len(2 * questions_per_part), confidence = 1:4)
  )
  answers <- fields
  for (column in names(allowed)) {
    answers[[column]] <- whole_numbers(fields[[column]])
    check_answer_column(fields, column, answers[[column]] %in% allowed[[column]])
  }
  caseless <- c("survey", "respondent", "kind", "formula", "answer", "code")
  answers[caseless] <- lapply(fields[caseless], tolower)
  check_answer_column(fields, "respondent", grepl("^r[0-9a-f]{16}$", answers$respondent))
  answers$id <- whole_numbers(fields$id)
  answers$formula <- sub("^y ?= ?", "", gsub("\\h+", " ", answers$formula, perl = TRUE))
  answers$name <- sub("^'([-=+@'])", "\\1", fields$name)
  answers
}

check_answer_column <- function(fields, column, valid) {
  if (!all(valid)) {
    row <- fields[which(!valid)[1], ]
    value <- encodeString(substr(row[[column]], 1, 40), quote = "\"")
    reject_answer_file("has an impossible ", column, ", ", value, ", on line ", row$line)
  }
}

mark_answers <- function(answers) {
  has_code <- function(correct) {
    about <- answers[c("survey", "id", "kind", "formula", "answer")]
    answers$code == do.call(answer_code, c(about, correct = correct))
  }
  answers$correct <- has_code(TRUE)
  altered <- answers$line[!answers$correct & !has_code(FALSE)]
  if (length(altered) > 0) reject_answer_file("has been changed or cut short on line ", altered[1])
  answers[c(
    "respondent", names(expertise_questions), "id", "formula", "kind", "answer", "correct",
    "confidence", "question", "name", "survey"
  )]
}

check_respondent_rows <- function(rows) {
  absent <- setdiff(seq_len(2 * questions_per_part), rows$question)
  if (length(absent) > 0) reject_answer_file("lacks the answer to question ", toString(absent))
  if (anyDuplicated(rows$question)) reject_answer_file("answers one question in two ways")
  if (nrow(unique(rows[c(names(expertise_questions), "survey")])) > 1) {
    reject_answer_file("has rows that disagree about their respondent")
  }
}
