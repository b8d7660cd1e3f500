test_that("the usual curves are proved, even from zero and far into saturation", {
  box <- list(c(0, 1e4), c(1, 5))
  rising <- c(
    "a / (0.01 + a)", "3 * a^4.3 / (0.2 + a^4.3)", "b * a^2 / (b + a^2) + 0.1 * a", "sqrt(a)",
    "1 - exp(-a * b)", "a / sqrt(1 + a^2)", "log(a + b)", "tanh(a / b)", "pmax(a - 3, 0)",
    "(a > 2) * b", "(a - 7)^3", "a + sin(a)", "b"
  )
  expect_equal(rising[!is_proved(rising, box, "increasing")], character())
  concave <- c("a / (0.01 + a)", "a^0.3", "log(a + b)", "pmin(a, b)", "-abs(a - b)", "a * b")
  expect_equal(concave[!is_proved(concave, box, "concave")], character())
  convex <- c("sqrt(a^2 + b^2)", "(a - b)^2", "1 / (a + b)", "pmax(a - 3, 0)")
  expect_equal(convex[!is_proved(convex, box, "convex")], character())
  expect_true(is_proved("a^2 / (b + a^2)", box, bounds = c(0, 1)))
})

test_that("a breach that sample points would miss is found", {
  box <- list(c(0, 100))
  dip <- "a - 0.001 * exp(-1e10 * (a - 31.4159)^2)"
  expect_true(has_shape(along_lines(dip, list(a = box[[1]]), "a", steps = 1e4), "increasing"))
  expect_false(any(is_proved(c(dip, "a - 1e-9 * (a > 50)"), box, "increasing")))
  expect_false(is_proved("(a - 31.4159)^2 - 1e-12", box, bounds = c(0, Inf)))
  kinked <- c("abs(a - 5)", "sqrt((a - 5)^2)", "((a - 5)^2)^0.3", "(a > 5)", "pmax(a, 5)")
  expect_false(any(is_proved(kinked, box, "concave")))
})

test_that("curvature is that of the response", {
  box <- list(c(1, 5))
  expect_true(is_proved("2 * log(a)", box, "concave"))
  expect_false(is_proved("2 * log(a)", box, "concave", response = "exp(a)"))
  expect_true(is_proved("a", box, "concave", response = "plogis(a)"))
  expect_false(is_proved("a - 3", box, "concave", response = "plogis(a)"))
})

test_that("whatever is proved of random formulas is true, and most that is true is proved", {
  skip_on_cran()
  withr::local_seed(1)
  unary <- c("exp(%s)", "log(%s)", "sqrt(%s)", "sin(%s)", "cos(%s)", "abs(%s)", "tanh(%s)")
  unary <- c(unary, "asin(%s)", "acos(%s)")
  unary <- c(unary, "atan(%s)", "plogis(%s)", "pnorm(%s)", "(%s)^2", "(%s)^3", "(%s)^0.7", "-(%s)")
  binary <- c(rep(sprintf("(%%s %s %%s)", c("+", "-", "*", "/")), 3), "pmin(%s, %s)")
  binary <- c(binary, "pmax(%s, %s)", "(%s > %s)", "(%s)^(%s)")
  draw <- function(depth) {
    if (depth == 0) {
      sample(c("a", "a", "b", format(round(stats::runif(1, 0.1, 3), 2))), 1)
    } else if (stats::runif(1) < 0.35) {
      sprintf(sample(unary, 1), draw(depth - 1))
    } else {
      sprintf(sample(binary, 1), draw(depth - 1), draw(sample.int(depth, 1) - 1))
    }
  }
  outcomes <- NULL
  for (trial in 1:500) {
    text <- draw(sample(2:4, 1))
    box <- list(a = sample(c(-1, 0, 0.5), 1) + c(0, 2), b = c(0.5, 2))
    values <- along_lines(text, box, "a")
    position <- function(node) match(as.character(node), names(box))
    tokens <- expression_tokens(list(str2lang(text)), isTRUE, position, "text", NULL)
    has_pole <- length(cpp_bounds(tokens, vapply(box, min, 0), vapply(box, max, 0))) == 0
    if (has_pole || !all(is.finite(values))) next
    floor <- min(values) + sample(c(-0.05, 0.05), 1) * (1 + diff(range(values)))
    proved <- vapply(names(bend_kinds), function(kind) is_proved(text, box, kind), NA)
    outcomes <- rbind(outcomes, data.frame(
      text,
      proved = c(proved, is_proved(text, box, bounds = c(floor, Inf))),
      true = c(vapply(names(bend_kinds), has_shape, NA, values = values), min(values) >= floor)
    ))
  }
  expect_gt(sum(!outcomes$true), 300)
  expect_equal(outcomes$text[outcomes$proved & !outcomes$true], character())
  expect_gt(mean(outcomes$proved[outcomes$true]), 0.85)
})
