terms_of_star <- function(data) {
  control <- quick_control(generations = 0)
  fit <- quick_nsgp(y ~ ., data, family = "gaussian", validation = NULL, control = control)
  label_terms(select_member(fit, NULL)$label, fit)
}

test_that("only neighbours among ordered levels are put in one set", {
  withr::local_seed(1)
  data <- data.frame(g = factor(rep(letters[1:8], 40)), x = stats::runif(320))
  data$y <- (data$g %in% c("b", "c", "f")) + 2 * (data$x > 0.5) + stats::rnorm(320, sd = 0.1)
  expect_setequal(terms_of_star(data), c("(x > 0.5)", '(g %in% c("b", "c", "f"))'))
  data$g <- as.ordered(data$g)
  expect_setequal(terms_of_star(data), c("(x > 0.5)", '(g %in% c("b", "c"))', '(g == "f")'))
})

test_that("a set of ordered levels is a run, whichever levels a product leaves without rows", {
  for (seed in 1:5) {
    withr::local_seed(seed)
    data <- data.frame(g = ordered(sample(letters[1:7], 400, TRUE)), x = stats::rnorm(400))
    data$k <- stats::runif(400) < 0.5 & data$g != "d"
    effects <- stats::rnorm(7)
    data$y <- data$x * effects[data$g] + 2 * data$k * (data$g > "b") + stats::rnorm(400, sd = 0.3)
    terms <- terms_of_star(data)
    sets <- regmatches(terms, gregexpr('"[a-g]"', terms))
    expect_gt(max(lengths(sets)), 1)
    for (set in sets) expect_true(all(diff(match(gsub('"', "", set), letters)) == 1))
  }
})

test_that("a nearly constant number multiplies a set of levels only beside that set", {
  withr::local_seed(2)
  n <- 3000
  data <- data.frame(
    x = stats::rnorm(n, 60, 2), g = factor(sample(letters[1:4], n, TRUE)), v = stats::runif(n)
  )
  data$y <- 3 * pmax(data$v - 0.5, 0) + data$x / 30 * (data$g %in% c("a", "c")) +
    stats::rnorm(n, sd = 0.1)
  terms <- terms_of_star(data)
  slopes <- grep("^x [*] [(]g", terms, value = TRUE)
  expect_length(slopes, 1)
  expect_true(sub("x * ", "", slopes, fixed = TRUE) %in% terms)
})

test_that("the levels of two factors scale one curve, and not several that are nearly equal", {
  skip_on_cran()
  curves <- vapply(1:20, function(seed) {
    withr::local_seed(seed)
    n <- 1000
    data <- data.frame(
      x = stats::rexp(n) + 0.2, g = factor(sample(letters[1:5], n, TRUE)),
      h = factor(sample(LETTERS[1:4], n, TRUE)), z = stats::runif(n)
    )
    scale <- c(1, 2, 3, 3, -1)[data$g] + c(0, 1, 0, -1)[data$h]
    data$y <- -2 + scale * data$x^1.4 + 2 * data$z + stats::rnorm(n)
    terms <- terms_of_star(data)
    length(unique(unlist(regmatches(terms, gregexpr("x\\^[0-9.]+", terms)))))
  }, 0)
  expect_gte(sum(curves == 1), 16)
})
