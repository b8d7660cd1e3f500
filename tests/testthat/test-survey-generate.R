facts_of <- function(formula, ...) unname(established_facts(str2lang(formula), list(...)))

test_that("an independent check finds exactly the stated answer to 1000 questions", {
  skip_on_cran()
  questions <- thousand_questions()
  expect_equal(as.vector(table(questions$kind)), c(graph = 125, property = 500, value = 375),
    ignore_attr = TRUE
  )
  right <- vapply(seq_len(1000), function(row) {
    toString(letters[which(oracle_verdicts(questions[row, ]))])
  }, "")
  expect_equal(right, questions$solution)
  expect_gt(chisq.test(table(questions$solution))$p.value, 0.001)
  expect_true(all(apply(questions[option_letters], 1, anyDuplicated) == 0))
})

test_that("formulas follow the survey's rules", {
  skip_on_cran()
  formulas <- unique(thousand_questions()$formula)
  calls <- lapply(formulas, str2lang)
  expect_equal(tabulate(lengths(lapply(calls, all.vars))), rep(125, 4))
  operators <- setdiff(unlist(lapply(calls, all.names)), c("x", paste0("x", 1:4), "("))
  expect_setequal(operators, c("+", "-", "*", "/", "^", "sqrt", "sin", "cos"))
  expect_lte(max(lengths(regmatches(formulas, gregexpr("\\^|sqrt", formulas)))), 2)
  expect_no_match(formulas, "[0-9]\\.[0-9]{3}")
  waves <- unlist(regmatches(formulas, gregexpr("(sin|cos)\\([^)]*\\)", formulas)))
  expect_match(gsub("1.57|3.14|6.28", "c", waves), "\\((x[1-4]? \\+ c|c \\* x[1-4]?)\\)")
  expect_false(has_fair_powers(quote(x1^(x2 + 1))))
  expect_true(has_fair_powers(quote((x1 + 1)^x2 + 2^(x1 + 1))))
})

test_that("a seed fixes the questions, whatever the options for printing numbers", {
  questions <- withr::with_seed(3, survey_generate(8))
  expect_error(survey_generate(0), "`n`")
  withr::local_options(OutDec = ",", scipen = -9, digits = 2)
  expect_identical(withr::with_seed(3, survey_generate(8)), questions)
})

test_that("facts match those worked out by hand", {
  # In order: defined, bounded, zero somewhere, negative somewhere.
  expect_equal(facts_of("x^2", x = 0), c(TRUE, TRUE, TRUE, FALSE))
  expect_equal(facts_of("x - 7/3", x = 2), c(TRUE, TRUE, TRUE, TRUE))
  expect_equal(facts_of("sqrt(x) + 1", x = 0), c(FALSE, TRUE, FALSE, FALSE))
  expect_equal(facts_of("sqrt(x)", x = 1), c(TRUE, TRUE, TRUE, FALSE))
  expect_equal(facts_of("sqrt(x1 - 3 * x2)", x1 = 1.3, x2 = 0.1), c(TRUE, TRUE, TRUE, FALSE))
  for (pole in c("1/x", "1/(3 * x - 1)", "x^-2", "1/sqrt(x)", "1/(x + 1)", "1/cos(3.14 * x)")) {
    expect_equal(facts_of(pole, x = 0)[1:2], c(FALSE, FALSE), label = pole)
  }
})

test_that("what cannot be established is left open", {
  expect_equal(facts_of("sin(3.14 * x)/x", x = 0)[1:2], c(FALSE, NA))
  expect_equal(facts_of("1/(1/x)", x = 0)[1:2], c(FALSE, NA))
  expect_equal(facts_of("1/(3 * x - 1)^2", x = 0)[1:2], c(NA, NA))
  # The divisor is 0.0016 to the letter, and 0 to someone who reads 3.14 as pi.
  expect_null(unless_unclear(facts_of("x1/sin(x2 + 3.14)", x1 = 1, x2 = 0)))
  expect_null(unless_unclear(facts_of("x^x", x = 1)))
  expect_null(unless_unclear(facts_of("9^(9^x)", x = 9)))
})

test_that("an enclosure contains every value of its cell", {
  withr::local_seed(1)
  grid <- seq(-3, 3, 0.25)
  cell <- rep(seq_len(24), 20)
  escapes <- vapply(unique(thousand_questions()$formula), function(formula) {
    expr <- str2lang(formula)
    inputs <- sapply(all.vars(expr), function(name) sample(c(-2, 0.5, 2, 3), 1), simplify = FALSE)
    bounds <- unless_unclear(enclose_cells(expr, inputs, names(inputs)[1], grid))
    values <- oracle_values(expr, replace(inputs, 1, list(grid[cell] + runif(cell, 0, 0.25))))
    slack <- 1e-9 * (1 + abs(values))
    outside <- values < bounds$low[cell] - slack | values > bounds$high[cell] + slack
    any(outside, bounds$safe[cell] & !is.finite(values), na.rm = TRUE)
  }, NA)
  expect_equal(names(which(escapes)), character())
})

test_that("graphs that look alike are not offered together", {
  differ <- function(a, b) graphs_differ(survey_graph(a), survey_graph(b))
  expect_false(differ(quote(sin(x + 1.57)), quote(cos(x + 6.28))))
  expect_false(differ(quote(x^3), quote(x^3 + 1)))
  expect_true(differ(quote(sqrt(x)), quote(sqrt(sqrt(x^2)))))
  expect_true(differ(quote(1 / x), quote(-1 / x)))
})

test_that("a question set saved in format 1 still works, also as CSV", {
  questions <- saved_questions()
  path <- withr::local_tempfile(fileext = ".csv")
  write.csv(questions[rev(seq_len(nrow(questions))), ], path)
  reread <- read.csv(path, stringsAsFactors = TRUE)
  expect_equal(survey_read(saved_answer_file(), reread), survey_read(saved_answer_file()))
})

test_that("an edited or newer question set is refused", {
  questions <- saved_questions()
  path <- withr::local_tempfile(fileext = ".html")
  for (column in c("formula", "solution", "checksum")) {
    for (value in list(NA, toupper(questions[[column]][3]))) {
      edited <- questions
      edited[[column]][3] <- value
      expect_error(survey_page(edited, path), "row 3 has", class = "legible_error_damaged")
    }
  }
  expect_error(survey_page(questions[-2], path), "formula")
  newer <- transform(questions, version = 2)
  expect_error(survey_page(newer, path), class = "legible_error_newer_format")
  expect_false(file.exists(path))
})
