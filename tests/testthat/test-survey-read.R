saved_answer_table <- function() {
  read.csv(text = saved_answer_lines(), colClasses = "character", encoding = "UTF-8")
}

table_lines <- function(table, sep = ",") {
  quoted <- lapply(table, function(column) paste0("\"", gsub("\"", "\"\"", column), "\""))
  c(paste(names(table), collapse = sep), do.call(paste, c(unname(quoted), sep = sep)))
}

with_cell <- function(column, value, env = parent.frame()) {
  table <- saved_answer_table()
  table[3, column] <- value
  local_answer_file(table_lines(table), env = env)
}

expect_bad_file <- function(path, reason) {
  error <- expect_error(survey_read(c(saved_answer_file(2), path)), class = "legible_error")
  expect_equal(error$files, path)
  message <- gsub("\\s+", " ", conditionMessage(error))
  expect_match(message, basename(path), fixed = TRUE)
  expect_match(message, reason)
}

test_that("a file saved in format 1 is marked as its questions say", {
  answers <- survey_read(saved_answer_file())
  questions <- saved_questions()
  asked <- questions[match(paste(answers$id, answers$kind), paste(questions$id, questions$kind)), ]
  expect_equal(answers$formula, asked$formula)
  expect_equal(answers$correct, answers$answer == asked$solution)
  expect_equal(answers$correct, rep(c(TRUE, TRUE, TRUE, FALSE), 2))
  expect_equal(answers$confidence, rep(4:1, 2))
  expect_equal(answers$name[1], "Caf\u00e9; \"test\", 1")
  expect_equal(names(answers)[1:11], names(survey_simulate(questions, 1)))
})

test_that("a spreadsheet's changes make no difference", {
  expected <- survey_read(saved_answer_file())
  lines <- saved_answer_lines()
  table <- saved_answer_table()
  text <- paste0(lines, "\r\n", collapse = "")
  encoded <- function(text, encoding) iconv(text, "UTF-8", encoding, toRaw = TRUE)[[1]]
  variants <- list(
    semicolons = c("sep=;", table_lines(table, ";")),
    tabs = table_lines(table, "\t"),
    blank_rows = c("", lines[1:3], "", ",,,,,,", " ", lines[-(1:3)], ",,,"),
    title = c("Answers, one respondent", lines),
    reordered = table_lines(table[8:1, rev(names(table))]),
    extra_column = table_lines(cbind(note = "seen", table)),
    decimals = table_lines(transform(table, confidence = paste0(confidence, ",00")), ";"),
    exponents = table_lines(transform(table, id = sprintf("%.2E", as.numeric(id)))),
    hard_spaces = table_lines(transform(table, formula = gsub(" ", "\u00a0", formula))),
    padded = table_lines(data.frame(lapply(table, function(column) paste0(" ", column, " ")))),
    carriage_returns = charToRaw(paste(lines, collapse = "\r")),
    windows = encoded(text, "CP1252"),
    utf16 = encoded(paste0("\ufeff", text), "UTF-16LE"),
    pasted_twice = c(lines, lines)
  )
  for (variant in names(variants)) {
    expect_equal(survey_read(local_answer_file(variants[[variant]])), expected, label = variant)
  }
  shouted <- local_answer_file(c("\ufeff", toupper(table_lines(table, ";"))), eol = "\r\n")
  unnamed <- names(expected) != "name"
  expect_equal(survey_read(shouted)[unnamed], expected[unnamed])
  expect_equal(survey_read(c(saved_answer_file(), shouted)), expected)
})

test_that("files and folders combine, and a respondent counts once", {
  both <- survey_read(saved_answer_file(1:2))
  expect_equal(as.vector(table(both$respondent)), c(8, 8))
  folder <- withr::local_tempdir()
  file.copy(saved_answer_file(c(1, 2, 1)), file.path(folder, c("a.csv", "b.CSV", "c (copy).txt")))
  writeLines("not read", file.path(folder, "notes.md"))
  expect_equal(survey_read(c(folder, saved_answer_file(2))), both)
  expect_equal(survey_read(local_answer_file(c(saved_answer_lines(), saved_answer_lines(2)))), both)
})

test_that("a damaged file is named, with the reason", {
  skip_on_cran()
  lines <- saved_answer_lines()
  expect_bad_file(local_answer_file(raw()), "not an answer file")
  expect_bad_file(local_answer_file(c("a,b", "1,2")), "not an answer file")
  expect_bad_file(local_answer_file(as.raw(c(0x50, 0x4b, 3, 4, 0, 0))), "saved as CSV")
  expect_bad_file(local_answer_file(lines[1]), "no answers")
  expect_bad_file(local_answer_file(lines[-9]), "lacks the answer to question 8")
  expect_bad_file(local_answer_file(c(lines[-9], substr(lines[9], 1, 40))), "fields on line 9")
  expect_bad_file(local_answer_file(table_lines(saved_answer_table()[-12])), "column formula")
  expect_bad_file(with_cell("confidence", "{7}"), "impossible confidence, \"\\{7\\}\", on line 4")
  expect_bad_file(with_cell("formula", "y = x"), "changed or cut short on line 4")
  other_answer <- chartr("abcd", "bcda", saved_answer_table()$answer[3])
  expect_bad_file(with_cell("answer", other_answer), "changed or cut short on line 4")
  expect_bad_file(with_cell("fluency", "1"), "disagree")
  expect_bad_file(with_cell("version", "2"), "format version 2")
  expect_bad_file(file.path(tempdir(), "{absent}.csv"), "does not exist")
})

test_that("two files that disagree about one respondent are both named", {
  changed <- with_cell("confidence", "4")
  expect_error(survey_read(c(saved_answer_file(), changed)), "contradicts.*v1-1.csv")
})

test_that("a file from another survey is named", {
  other <- system.file("extdata", "survey-answer-file.csv", package = "legible")
  expect_bad_file(other, "another survey")
  expect_equal(expect_error(survey_read(c(other, saved_answer_file(1:2))))$files, other)
  expect_error(survey_read(other, saved_questions()), "another survey")
})

test_that("every bad file is named at once, and can be skipped", {
  bad <- c(local_answer_file("x"), with_cell("id", ""))
  expect_equal(expect_error(survey_read(c(bad, saved_answer_file(2))))$files, bad)
  expect_warning(
    answers <- survey_read(c(bad, saved_answer_file(2)), skip_bad = TRUE), basename(bad[2]),
    class = "legible_warning_bad_files"
  )
  expect_equal(answers, survey_read(saved_answer_file(2)))
  expect_error(survey_read(bad, skip_bad = TRUE), class = "legible_error_damaged")
  expect_error(survey_read(character()), "files")
  expect_error(survey_read(withr::local_tempdir()), "no answer files")
})

test_that("random damage gives a named error or the same marks, and nothing else", {
  skip_on_cran()
  withr::local_seed(1)
  withr::local_options(warn = 2)
  bytes <- readBin(saved_answer_file(), "raw", 1e5)
  marks <- c("id", "kind", "answer", "correct", "survey")
  expected <- survey_read(saved_answer_file())[marks]
  path <- withr::local_tempfile(fileext = ".csv")
  outcomes <- replicate(150, {
    at <- sample(length(bytes), 1)
    noise <- sample(c(as.raw(0:255), rep(charToRaw(",;\"\n\r{}\\"), 20)), sample(3, 1))
    writeBin(con = path, switch(sample(5, 1),
      replace(bytes, at, noise[1]),
      append(bytes, noise, at),
      bytes[-(at + 0:sample(0:30, 1))],
      bytes[seq_len(at)],
      c(as.raw(c(0xff, 0xfe)), bytes[seq_len(at)])
    ))
    tryCatch(
      if (identical(survey_read(path)[marks], expected)) "same" else "misread",
      legible_error = function(error) if (identical(error$files, path)) "named" else "unnamed"
    )
  })
  expect_setequal(outcomes, c("same", "named"))
})
