test_that("laws come out as they are written", {
  skip_on_cran()
  found <- function(data) {
    chosen_member(quick_nsgp(y ~ ., data, objective = "size", control = quick_control(300)))$formula
  }
  expect_equal(found(law_data(0.5 * a * b / c)), "0.5 * a * b / c")
  expect_equal(found(law_data(3 + a - 2 * b)), "3 + a - 2 * b")
  expect_equal(found(law_data(2 * pi * sqrt(a / b))), "6.283185307179586 * sqrt(a / b)")
  expect_equal(found(law_data(25 * a / (a + 2))), "25 * a / (2 + a)")
  expect_equal(found(law_data(a * exp(-0.7 * b))), "a * exp(-0.7 * b)")
  expect_equal(found(law_data(1 / (1 + a^2), low = -3, high = 3)), "1 / (1 + a^2)")
})

test_that("a long formula that mimics a law does not end the search for it", {
  skip_on_cran()
  data <- law_data(1 / (1 + a^2), low = -3, high = 3)
  for (seed in c(3, 11, 14)) {
    fit <- quick_nsgp(y ~ ., data, objective = "size", control = quick_control(1000), seed = seed)
    expect_equal(chosen_member(fit)$formula, "1 / (1 + a^2)")
  }
})

test_that("a sum under a root is found once the plain factors are divided out", {
  skip_on_cran()
  withr::local_seed(1)
  data <- as.data.frame(replicate(5, runif(200, 1, 3)))
  law <- quote(V1 / (V2 * sqrt(V3^2 + V4 * V5^2 - V5)))
  data$V3 <- data$V3 + 1
  data$y <- eval(law, data)
  fit <- nsgp(y ~ ., data, threads = 1)
  expect_equal(unname(predict(fit, 2 * data)), eval(law, 2 * data))
})

test_that("an exact fit ends the search early, and so does a stall", {
  exact <- summary(quick_nsgp(y ~ ., law_data(a * b), control = quick_control(5000)))
  expect_equal(exact$ending, "exact fit")
  expect_lt(exact$generations, 200)
  control <- quick_control(5000, patience = 5, settle = FALSE)
  stalled <- quick_nsgp(y ~ a, law_data(a, noise = 1), control = control)
  expect_equal(summary(stalled)$ending, "stall")
})

test_that("tiny, huge and offset columns work as tidy ones do", {
  skip_on_cran()
  tidy <- law_data(a * sin(b) + c^2)
  recodings <- list(
    function(x) x * 1e-12, function(x) x * 1e12, function(x) 2000 + 5 * x,
    function(x) 1.7e9 + 86400 * x
  )
  for (recode in recodings) {
    data <- transform(tidy, b = recode(b), y = recode(y))
    fit <- quick_nsgp(y ~ ., data, control = quick_control(400))
    expect_lt(best_member(fit)$train_mse, 1e-12 * stats::var(data$y))
    expect_true_text(fit, data, data$y)
  }
  gravity <- transform(tidy, a = a * 1e24, b = b * 1e22, c = c * 1e8)
  gravity$y <- with(gravity, 6.674e-11 * a * b / c^2)
  fit <- quick_nsgp(y ~ ., gravity, control = quick_control(200))
  expect_equal(chosen_member(fit)$formula, "6.674e-11 * a * b / c^2")
})

test_that("coefficients are those of least squares, and inner constants those of nls()", {
  data <- law_data(2 + 3 * exp(-0.8 * a) + 0.5 * b, noise = 0.05)
  weights <- rep(1:4, 50)
  fit <- quick_nsgp(
    y ~ ., data, weights = weights, start = "exp(-0.3 * a) + b", control = quick_control(0)
  )
  reference <- stats::nls(y ~ k + m * exp(r * a) + n * b, data,
    start = list(k = 2, m = 3, r = -0.8, n = 0.5), weights = weights
  )
  expect_equal(
    chosen_member(fit)$train_mse, stats::deviance(reference) / sum(weights), tolerance = 1e-5
  )

  paper <- best_member(
    quick_nsgp(y ~ ., data, weights = weights, control = quick_paper(standardize = FALSE))
  )
  line <- stats::lm(data$y ~ eval_on(paper$core, data), weights = weights)
  expect_equal(eval_on(paper$formula, data), unname(stats::fitted(line)), tolerance = 1e-9)
})

test_that("no redundancy reaches a front", {
  skip_on_cran()
  for (seed in 1:3) {
    data <- law_data(a * sin(b) + log(c), noise = 0.3, seed = seed)
    members <- front(
      quick_nsgp(y ~ ., data, objective = "size", control = quick_control(40), seed = seed)
    )
    expect_no_match(members$formula, "(^|[ (])1 \\* |\\* 1($|[ )])|[-+] 0($|[ )])|- -|\\+ -")
    expect_true(all(formula_features(simplify_formula(members$core))$size >= members$size - 1))
  }
})

test_that("poles are avoided unless the user allows them", {
  data <- law_data(1 / (a - 3), n = 60)
  grid <- data.frame(a = seq(min(data$a), max(data$a), length.out = 20001))
  careful <- quick_nsgp(y ~ a, data)
  expect_true(all(is.finite(predict(careful, grid, which = seq_len(nrow(front(careful)))))))
  expect_gt(best_member(careful)$train_mse, 1e-8)
  bold <- quick_nsgp(
    y ~ a, data, start = "1 / (a - 3)", control = quick_control(avoid_poles = FALSE)
  )
  expect_equal(best_member(bold)$formula, "1 / (a - 3)")
})

test_that("only the operators asked for appear", {
  skip_on_cran()
  data <- law_data(a * sin(b) - c^2, noise = 0.1)
  sets <- list("+", c("*", "/"), c("+", "*"), c("-", "*", "cos"), "sin", c("+", "*", "square"))
  for (operators in sets) {
    for (control in list(quick_control, quick_paper)) {
      cores <- front(quick_nsgp(y ~ ., data, control = control(operators = operators)))$core
      used <- unlist(lapply(lapply(cores, str2lang), called_functions))
      sign <- if (any(grepl("-[0-9]", cores))) "-"
      allowed <- c(sub("square", "^", operators), "(", "protected_div", sign)
      expect_equal(setdiff(used, allowed), character())
    }
  }
})

test_that("an objective steers the front, and one that rewards growth is refused", {
  skip_on_cran()
  data <- law_data(sin(a) + cos(b), noise = 0.05)
  model <- c(size = -1, n_nonarith = -1000)
  members <- front(quick_nsgp(y ~ ., data, objective = model))
  expect_false(is.unsorted(members$n_nonarith))
  expect_equal(members$phi, phi_score(members$core, model))
  expect_error(nsgp(y ~ ., data, objective = c(size = 1, n_ops = -1)), "reward growth")
  expect_error(nsgp(y ~ ., data, objective = c(size = 0)), "reward growth")
})

test_that("a bad start is refused with its reason", {
  data <- law_data(a)
  refuse <- function(start, reason) expect_error(quick_nsgp(y ~ ., data, start = start), reason)
  refuse("a * weight", "weight")
  refuse("sinh(a)", "sinh")
  refuse("tanh(a)", "tanh.*operators")
  refuse(paste(rep("a", 400), collapse = " + "), "max_size")
  refuse("1 / (a - 3)", "avoid_poles")
  refuse("a - a", "constant")
  refuse(paste0("sin(", 2:12, " * a)", collapse = " + "), "max_size")
  refuse("a +", "not one R expression")
})

test_that("the cache changes nothing in the paper's algorithm but its work", {
  fits <- lapply(c(TRUE, FALSE), function(cache) {
    quick_nsgp(mpg ~ ., mtcars, control = quick_paper(30, cache = cache))
  })
  expect_identical(front(fits[[1]]), front(fits[[2]]))
  expect_equal(summary(fits[[2]])$evaluations, 3100)
  expect_lt(summary(fits[[1]])$evaluations, 2500)
})

test_that("nsgp_paper() has the published settings", {
  published <- list(
    population = 1000, generations = 100, max_size = 100, standardize = TRUE,
    demote_duplicates = FALSE
  )
  expect_equal(unclass(nsgp_paper())[names(published)], published)
  expect_setequal(nsgp_paper()$operators, c("+", "-", "*", "/", "sin", "cos", "exp", "log"))
  expect_equal(protected_div(3, c(-2, 0)), c(-3 / 2.000001, 3e6))
  expect_equal(protected_log(c(-2, 0)), log(c(2.000001, 1e-6)))
})

test_that("settings beyond the limits are refused at once", {
  expect_error(nsgp_control(population = 1e9), "`population`.*100,000")
  expect_error(nsgp_control(max_size = 1e4), "`max_size`.*200")
  expect_error(nsgp_paper(generations = -1), "`generations`")
  expect_error(nsgp_control(max_time = 0), "`max_time`")
  expect_error(nsgp_control(operators = "sinh"), "sinh")
  expect_error(nsgp(mpg ~ wt, mtcars, control = list()), "`control`")
  expect_error(nsgp(mpg ~ wt, mtcars, validation = 1), "`validation`")
  expect_error(nsgp(mpg ~ wt, mtcars, threads = 0), "`threads`")
  expect_error(nsgp(mpg ~ wt, mtcars, generations = 5), "unused argument")
})

test_that("each instruction set finds a law", {
  for (kernels in available_kernels()) {
    withr::local_options(legible.kernels = kernels)
    fit <- quick_nsgp(y ~ ., law_data(a * cos(1.5 * b)), control = quick_control(200))
    expect_equal(best_member(fit)$formula, "a * cos(1.5 * b)")
  }
})

test_that("data beyond the search's sample is solved and scored on every row", {
  skip_on_cran()
  data <- law_data(a * b + 2 * c, n = 30000, noise = 1)
  fit <- quick_nsgp(y ~ ., data, start = "a * b + c", control = quick_control(2))
  expect_true_text(fit, data, data$y)
  line <- stats::lm(y ~ I(a * b) + c, data)
  expect_lte(best_member(fit)$train_mse, mean(stats::residuals(line)^2) * (1 + 1e-5))
})
