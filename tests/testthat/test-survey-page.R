page_text <- function(...) paste(readLines(local_page(...), encoding = "UTF-8"), collapse = "\n")

# Reads MathML back into R as a person would read it: by its layout and visible brackets alone.
read_mathml <- function(mathml) {
  layouts <- c(
    mfrac = "((\\1)/(\\2))", msup = "\\1^(\\2)", msub = "\\1\\2", msqrt = "sqrt(\\1)"
  )
  text <- gsub("&#183;|<mspace[^>]*>", "[*]", gsub("&#8722;", "-", mathml))
  text <- gsub(" [a-z]+=\"[a-z]+\"", "", text)
  # Working outwards, each element becomes its R text in square brackets.
  while (grepl("<", text)) {
    innermost <- regexec("<([a-z]+)>([^<]*)</\\1>", text, perl = TRUE)
    element <- regmatches(text, innermost)[[1]]
    content <- element[3]
    if (element[2] %in% names(layouts)) {
      content <- sub("^\\[([^]]*)\\](.*)$", layouts[[element[2]]], content)
    }
    text <- sub(element[1], paste0("[", gsub("[][]", "", content), "]"), text, fixed = TRUE)
  }
  str2lang(gsub("[][]", "", text))
}

test_that("a typeset formula means what its text means", {
  skip_on_cran()
  tricky <- c(
    "-(x1 + x2) * x3", "x1 - (x2 - x3)", "x1 * -x2", "(-x1)^2", "-x1^2", "(x1^x2)^x3",
    "2 * 3^x1", "x1 - -x2 * x3", "(x1/x2)^2", "x1/(x2/x3)", "x1^-2", "(x1 * x2)^2"
  )
  inputs <- list(x = 0.7, x1 = 1.3, x2 = 0.4, x3 = 2.1, x4 = 0.9)
  formulas <- c(tricky, unique(thousand_questions()$formula))
  expect_equal(
    sapply(formulas, function(text) oracle_values(read_mathml(formula_mathml(text)), inputs)),
    sapply(formulas, function(text) oracle_values(str2lang(text), inputs))
  )
})

test_that("a graph's curve follows the formula, and breaks at a pole", {
  path_of <- function(formula) graph_path(str2lang(formula), survey_graph(str2lang(formula)))
  steps <- matrix(scan(text = gsub("[Ml]", " ", path_of("x^2")), quiet = TRUE), nrow = 2)
  x <- cumsum(steps[1, ]) / 399 * 20 - 10
  expect_equal(cumsum(steps[2, ]), round(1000 - 10 * x^2))
  expect_equal(nchar(gsub("[^M]", "", path_of("1/(x - 2)"))), 2)
  expect_match(path_of("sqrt(x)"), "^M200 ")
})

test_that("the page refers to nothing outside itself", {
  expect_no_match(page_text(saved_questions()), "https?:|src=|href=|url\\(|@import")
})

test_that("only opaque codes depend on which answers are right", {
  questions <- saved_questions()
  other <- transform(questions, solution = chartr("abcd", "bcda", solution))
  other$checksum <- question_checksums(other)
  without_codes <- function(questions) gsub("k[0-9a-f]{12}", "", page_text(questions))
  expect_identical(without_codes(other), without_codes(questions))
  page <- page_text(questions)
  expect_equal(anyDuplicated(regmatches(page, gregexpr("k[0-9a-f]{12}", page))[[1]]), 0)
})

test_that("the user's text stays text", {
  text <- "</title><script>{{script}} & \\1 \u00e9"
  page <- page_text(saved_questions(), title = text, contact = text, introduction = c(text, text))
  escaped <- "&lt;/title&gt;&lt;script&gt;{{script}} &amp; \\1 \u00e9"
  expect_length(gregexpr(escaped, page, fixed = TRUE)[[1]], 5)
  expect_length(gregexpr("<script>", page, fixed = TRUE)[[1]], 1)
})

test_that("bad arguments are named", {
  questions <- saved_questions()
  expect_error(local_page(questions[1:6, ]), "at least 4")
  expect_error(local_page(mtcars), "survey_generate")
  expect_error(local_page(questions, title = NA), "title")
  expect_error(local_page(questions, contact = 1), "contact")
  expect_error(local_page(questions, introduction = 1), "introduction")
  expect_error(local_page(questions, ask_name = "no"), "ask_name")
  expect_error(survey_page(questions, ""), "path")
  expect_error(survey_page(questions, file.path(tempfile(), "page.html")), "Cannot write")
})

test_that("the page can be completed by keyboard on a phone, and its file read back", {
  skip_without_browser()
  questions <- saved_questions()
  title <- "</title><img src=x onerror=\"document.title=1\"> & \u00e9"
  name <- "=<b>Zo\u00eb</b>; \"Z\", {x}"
  browser <- local_browser()
  browser_resize(browser, 360, 640)
  browser_open(browser, local_page(questions, title = title, contact = title))
  heading <- function() browser_value(browser, "document.activeElement.textContent")
  text_of <- function(selector) {
    browser_value(browser, sprintf("document.querySelector('%s').textContent", selector))
  }
  expect_equal(c(text_of("title"), text_of("h1"), text_of("#contact")), rep(title, 3))

  browser_keys(browser, "tab", name, unlist(lapply(c(1, 4, 2, 3), radio_keys)), "enter")
  asked <- NULL
  choices <- rep(1:4, 2)
  for (step in 1:8) {
    expect_equal(heading(), sprintf("Question %d of 8", step))
    expect_lte(browser_value(browser, "document.documentElement.scrollWidth"), 360)
    asked <- rbind(asked, shown_question(browser, questions))
    browser_keys(browser, radio_keys(choices[step]))
    if (step == 2) {
      # Without a confidence the page stays put, and a reload keeps the half-given answer.
      browser_keys(browser, "enter")
      browser$send("refresh")
      expect_equal(shown_question(browser, questions), asked[2, ])
      browser_keys(browser, "tab")
    }
    browser_keys(browser, radio_keys(5 - choices[step]), "enter")
  }
  browser$send("refresh")
  answers <- survey_read(browser_save(browser), questions)

  expect_equal(answers[c("id", "formula", "kind")], asked[names(asked)[1:3]], ignore_attr = TRUE)
  expect_equal(answers$kind == "property", rep(c(FALSE, TRUE), each = 4))
  expect_equal(anyDuplicated(answers$formula), 0)
  expect_equal(answers$answer, letters[choices])
  expect_equal(answers$correct, letters[choices] == asked$solution)
  expect_equal(answers$confidence, 5 - choices)
  expect_equal(unlist(answers[8, names(expertise_questions)], use.names = FALSE), c(1, 4, 2, 3))
  expect_equal(unique(answers$name), name)
  expect_equal(browser_value(browser, "document.querySelectorAll('img').length"), 0)

  browser_keys(browser, "tab", "tab", "enter")
  expect_equal(heading(), "Welcome")
  expect_equal(browser_value(browser, "document.querySelectorAll(':checked').length"), 0)
  expect_false(browser_value(browser, "record.respondent") == answers$respondent[1])
})

test_that("answers survive a reload where the browser denies storage", {
  skip_without_browser()
  browser <- local_browser()
  browser_devtools(
    browser, "Page.addScriptToEvaluateOnNewDocument",
    source = "Object.defineProperty(window, 'localStorage', { get() { throw Error('denied'); } });"
  )
  browser_open(browser, local_page(saved_questions(), ask_name = FALSE))
  browser_keys(browser, rep(radio_keys(2), 4), "enter")
  browser$send("refresh")
  browser_keys(browser, "tab", "tab", "tab", "tab", "enter")
  wait_for("the welcome", function() if (shown_heading(browser) == "Welcome") TRUE)
  checked <- "[...document.querySelectorAll('#welcome :checked')].map((input) => input.value)"
  expect_equal(browser_value(browser, checked), rep("2", 4))
})
