latex_of <- function(...) unclass(formula_latex(...))

test_that("brackets appear exactly where the meaning needs them", {
  expected <- c(
    "a - (b - c)" = "a - (b - c)",
    "(a * b) + (c)" = "a \\cdot b + c",
    "(a + b) / (c * d)" = "\\frac{a + b}{c \\cdot d}",
    "a * (b + c)" = "a \\cdot (b + c)",
    "-(a + b)" = "-(a + b)",
    "a - -3 * b" = "a - (-3 \\cdot b)",
    "-a^2" = "-a^{2}",
    "(-a)^2" = "(-a)^{2}",
    "(a^b)^c" = "(a^{b})^{c}",
    "(a / b)^2" = "\\left(\\frac{a}{b}\\right)^{2}",
    "sqrt(abs(a)) * exp(b)" = "\\sqrt{|a|} \\cdot \\exp(b)",
    "2 * (k == \"a b\")" = "2 \\cdot [k = \\textrm{a b}]",
    "f(a, n = 2)" = "\\mathrm{f}(a, \\mathrm{n} = 2)"
  )
  expect_identical(latex_of(names(expected)), unname(expected))
})

test_that("numbers and names are typeset", {
  expect_identical(
    latex_of(c("2.5e-7", "1e-6^a", "1234.5678", "x12", "alpha", "wt", "`a_b%`")),
    c(
      "2.5 \\times 10^{-7}", "(10^{-6})^{a}", "1234.5678", "x_{12}", "\\alpha", "\\mathit{wt}",
      "\\textit{a}\\_\\textit{b}\\%"
    )
  )
  withr::local_options(OutDec = ",", scipen = -5)
  expect_identical(latex_of(c("1234.5678", "0.12345"), digits = 2), c("1200", "0.12"))
})

test_that("calls, model formulas and fits are accepted", {
  skip_on_cran()
  expect_identical(latex_of(quote(a / b)), "\\frac{a}{b}")
  expect_identical(latex_of(y ~ 2 * pi), "y = 2 \\cdot \\pi")
  expect_identical(latex_of("y ~ a + b"), "y = a + b")
  expect_identical(
    latex_of(fit_with_front(verbs_formulas), which = 1:2),
    c("\\mathit{mpg} = 20", "\\mathit{mpg} = 37.3 - 5.3 \\cdot \\mathit{wt}")
  )
  expect_match(latex_of(odd_names_fit()$fit), "\\mathit{pi}", fixed = TRUE)
})

test_that("a long sum is fine, and bad input is a clear error", {
  long <- paste(rep("x", 900), collapse = " + ")
  expect_identical(latex_of(long), long)
  expect_error(formula_latex(paste(rep("x", 900), collapse = "^")), class = "legible_error")
  expect_error(formula_latex("a +"), "not one R expression")
  expect_error(formula_latex("a", digits = 0), "`digits` must be")
  expect_error(formula_latex("a", which = 1), "only to a fit")
})

test_that("a formula beyond the stated limit is refused, whatever its shape", {
  skip_on_cran()
  balanced <- Reduce(function(half, level) call("+", half, half), 1:18, quote(x))
  for (formula in list(paste(rep("x", 200000), collapse = " + "), balanced)) {
    expect_error(formula_latex(formula), "over 10,000 nodes", class = "legible_error_limit")
  }
  expect_length(formula_latex(rep(paste(rep("x", 900), collapse = " + "), 6)), 6)
})

test_that("`names` writes a fit's constants as the summary does", {
  fit <- fit_with_front(verbs_formulas)
  expect_identical(
    latex_of(fit, which = 2, names = TRUE), "\\mathit{mpg} = b_{0} + b_{1} \\cdot \\mathit{wt}"
  )
  expect_error(formula_latex("a", names = TRUE), "only to a fit")
})

test_that("sets, steps, hinges and filled gaps read as mathematics", {
  expected <- c(
    "2 * (g %in% c('a', 'b'))" = "2 \\cdot [g \\in \\{\\mathrm{a}, \\mathrm{b}\\}]",
    "g %in% 'a'" = "g \\in \\{\\mathrm{a}\\}",
    "(x >= 3) * pmax(x - 3, 0)" = "[x \\ge 3] \\cdot \\max(x - 3, 0)",
    "2 * is.na(x)" = "2 \\cdot [x\\ \\mathrm{missing}]",
    "ifelse(x < 1, 2, x)^2" = "(2\\ \\mathrm{if}\\ x < 1,\\ \\mathrm{else}\\ x)^{2}",
    "log1p(x) * expm1(x)" = "\\log(1 + x) \\cdot (\\exp(x) - 1)",
    "t[s] * log10(x)" = "t_{s} \\cdot \\log_{10}(x)"
  )
  expect_equal(unclass(formula_latex(names(expected))), unname(expected))
})
