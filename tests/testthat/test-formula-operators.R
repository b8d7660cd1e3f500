# Each entry of the operator table, against plain R.

as_single <- function(x) readBin(writeBin(x, raw(), size = 4), "double", length(x), size = 4)

awkward_values <- function(single) {
  exponents <- if (single) stats::runif(600, -45, 38.5) else stats::runif(600, -323, 308)
  values <- c(
    0, 1, -1, 2, 3, NaN, Inf, -Inf, 5e-324, 1e-310, 1e-42, 88.7, 88.8, -103, 709.7, 709.8, -745,
    pi * (-8:8) / 2, 32767, 32769, 3.9e6, 4.1e6, 1e22, 1 + 10^-(1:7), stats::runif(600, -10, 10),
    stats::runif(300, -750, 750), stats::runif(300, -4e4, 4e4),
    sample(c(-1, 1), 600, TRUE) * 10^exponents
  )
  if (single) as_single(values) else values
}

operators <- as.data.frame(operator_table())
operators$text <- ifelse(
  operators$example != "", operators$example,
  sprintf(c("%s(a)", "%s(a, b)")[operators$arity], operators$r)
)
operators$text[operators$name == "negate"] <- "-a"

with_operands <- function(text, a, b) gsub("\\bb\\b", b, gsub("\\ba\\b", a, text))

evaluate_in_cpp <- function(text, x, single = FALSE, kernels = "avx512") {
  cpp_evaluate(xyz_tokens(list(str2lang(text))), x, single, kernels)
}

# A kernel may be off by a few units in the last place of its result, or of its operands.
expect_like_r <- function(name, text, single, kernels) {
  values <- awkward_values(single)
  if (name == "tan") values <- values[!is.finite(values) | abs(suppressWarnings(cos(values))) > 0.3]
  x <- cbind(x1 = values, x2 = sample(values))
  expected <- if (single) as_single(eval_on(text, x)) else eval_on(text, x)
  # Near their zeros, waves and the guarded logarithm are accurate absolutely.
  is_absolute <- name %in% c("sin", "cos", "tan", "protected_log")
  floor <- if (is_absolute) 1 else if (single) 2^-126 else 2^-1022
  if (name %in% c("plogis", "pnorm")) floor <- 1e-2
  units <- if (name %in% c("tan", "pnorm")) 12 else 4
  actual <- evaluate_in_cpp(text, x, single, kernels)[, 1]
  expect_close(actual, expected, units * if (single) 2^-23 else 2^-52, floor, text)
}

for (row in seq_len(nrow(operators))) {
  name <- operators$name[row]
  template <- operators$text[row]
  text <- with_operands(template, "x1", "x2")

  test_that(paste(name, "is read, printed, typeset and counted as its entry says"), {
    tokens <- xyz_tokens(list(str2lang(text)))
    expect_equal(utils::tail(tokens$symbol, 1), name)
    expect_equal(print_tokens(tokens, c("x1", "x2")), text)
    if (name != "/") expect_match(formula_latex(text), operators$latex[row], fixed = TRUE)
    expect_equal(unlist(formula_features(text)), plain_features(str2lang(text)))
  })

  test_that(paste("the slopes of", name, "agree with finite differences"), {
    withr::local_seed(3)
    x <- xyz_matrix(20, 0.2, 0.75)
    for (operand in seq_len(operators$arity[row])) {
      with_constant <- function(k) {
        operands <- c("x1", "x2")
        operands[operand] <- sprintf("(%.9f * %s)", k, operands[operand])
        sprintf("x3 * (%s)", with_operands(template, operands[1], operands[2]))
      }
      change <- eval_on(with_constant(1.300001), x) - eval_on(with_constant(1.299999), x)
      slope <- evaluate_in_cpp(with_constant(1.3), x)[, 2]
      expect_close(slope, change / 2e-6, if (grepl("protected", name)) 1e-4 else 1e-6, 1e-2, text)
    }
  })

  # The protected operators are never bounded, as the paper's algorithm allows poles.
  if (startsWith(name, "protected")) next
  test_that(paste("the bounds of", name, "hold its values, and are tight"), {
    withr::local_seed(4)
    slack <- unlist(replicate(80, simplify = FALSE, {
      lows <- stats::runif(2, -2, 3)
      highs <- lows + stats::rexp(2)
      x <- as.matrix(expand.grid(
        x1 = seq(lows[1], highs[1], length.out = 201), x2 = seq(lows[2], highs[2], length.out = 3)
      ))
      bounds <- sort(cpp_bounds(xyz_tokens(list(str2lang(text))), lows, highs))
      if (length(bounds) > 0) (range(eval_on(text, x)) - bounds) * c(1, -1) / (1 + abs(bounds))
    }))
    expect_gt(length(slack), 20)
    expect_gt(min(slack), -1e-12)
    expect_lt(max(slack), 0.02)
  })
}

for (kernels in available_kernels()) {
  test_that(paste("the", kernels, "kernels agree with R"), {
    withr::local_seed(1)
    for (row in which(operators$name != "^")) {
      text <- with_operands(operators$text[row], "x1", "x2")
      expect_like_r(operators$name[row], text, single = TRUE, kernels)
      expect_like_r(operators$name[row], text, single = FALSE, kernels)
    }
  })

  test_that(paste("the", kernels, "power kernel agrees with libm"), {
    x <- as.matrix(expand.grid(
      x1 = c(-3.5, -1, 0, 0.25, 1, 7, 1e5, Inf, NaN), x2 = c(-3, -0.5, 0, 1, 2, 2.5, 3, NaN)
    ))
    for (single in c(TRUE, FALSE)) {
      actual <- cpp_evaluate(xyz_tokens(list(quote(x1^x2))), x, single, kernels)[, 1]
      expect_close(actual, x[, 1]^x[, 2], if (single) 1e-5 else 1e-13, label = "power")
    }
  })
}

test_that("the search finds laws that need the optional operators", {
  skip_on_cran()
  # Which equivalent form a short search meets first depends on rounding.
  withr::local_options(legible.kernels = "baseline")
  found <- function(data, operator) {
    control <- quick_control(150, operators = c("+", "-", "*", "/", operator))
    fit <- quick_nsgp(y ~ a + b, data, objective = "size", control = control)
    expect_true_text(fit, data, data$y)
    chosen_member(fit)$formula
  }
  expect_equal(found(law_data(3 * atan(a / b)), "atan"), "3 * atan(a / b)")
  expect_equal(found(law_data(b * asin(a), low = -0.9, high = 0.9), "asin"), "b * asin(a)")
  expect_equal(found(law_data(acos(a * b), low = -0.9, high = 0.9), "acos"), "acos(a * b)")
  expect_equal(found(law_data(b * tan(a), low = -1, high = 1), "tan"), "b * tan(a)")
  expect_equal(found(law_data(pmin(a, b)), "pmin"), "pmin(a, b)")
  expect_equal(found(law_data(pmax(a, 3)), "pmax"), "pmax(a, 3)")
  expect_equal(found(law_data(2 * plogis(a - b)), "plogis"), "2 * plogis(a - b)")
  expect_match(found(law_data(b * (a > 3.5)), ">"), "^b \\* \\(a > 3.[45][0-9]*\\)$")
})
