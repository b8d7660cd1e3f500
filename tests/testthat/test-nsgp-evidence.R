tuning_only <- nsgp_control(4, 0)

fit_line <- function(model, data, ..., validation = NULL) {
  template <- ~ a + b * x
  quick_nsgp(model, data, ..., validation = validation, template = template, control = tuning_only)
}

errors_of <- function(covariance) unname(sqrt(diag(covariance)))

printed <- function(fit) gsub("\\s+", " ", paste(utils::capture.output(print(fit)), collapse = " "))

test_that("a table of counts has the errors of glm(), and the baseline of its rows", {
  withr::local_seed(1)
  rows <- data.frame(x = sample(5, 2000, TRUE), n = 1)
  rows$y <- stats::rpois(2000, exp(0.3 * rows$x))
  table <- stats::aggregate(n ~ x + y, rows, sum)
  fit <- fit_line(y ~ x, table, weights = n, family = poisson())
  reference <- stats::glm(y ~ x, poisson(), table, n)
  expect_equal(errors_of(vcov(fit)), errors_of(vcov(reference)), tolerance = 1e-4)
  expect_equal(c(AIC(fit), df.residual(fit)), c(AIC(reference), df.residual(reference)))
  expect_equal(fit$baseline, fit_line(y ~ x, rows, family = poisson())$baseline, tolerance = 1e-4)
  fit <- fit_line(y ~ x, table, weights = as_weights(n, TRUE), validation = 0.25)
  expect_equal(fit$n_rows, c(training = 1500, validation = 500))
})

test_that("dispersion is that of the quasi families, and theta that of glm.nb()", {
  skip_if_not_installed("MASS")
  quine <- transform(MASS::quine, x = as.numeric(Eth == "A"))
  reference <- exact_glm(Days ~ x, quasipoisson(), quine)
  for (family in list(poisson(), quasipoisson())) {
    fit <- fit_line(Days ~ x, quine, family = family)
    expect_equal(errors_of(vcov(fit)), errors_of(vcov(reference)), tolerance = 1e-6)
    expect_match(printed(fit), "variance is 15 times")
  }
  reference <- MASS::glm.nb(Days ~ x, quine)
  fit <- fit_line(Days ~ x, quine, family = "negbin")
  expect_equal(c(fit$family$theta, AIC(fit)), c(reference$theta, AIC(reference)), tolerance = 1e-5)
  expect_equal(errors_of(vcov(fit)), errors_of(vcov(reference)), tolerance = 1e-5)
  expect_equal(fit_line(Days ~ x, quine, family = MASS::negative.binomial(3))$family$theta, 3)

  withr::local_seed(1)
  shares <- data.frame(x = stats::runif(40))
  shares$y <- stats::plogis(-1.5 + 3 * shares$x + stats::rnorm(40, 0, 0.1))
  expect_equal(
    errors_of(vcov(fit_line(y ~ x, shares, family = binomial()))),
    errors_of(vcov(stats::glm(y ~ x, quasibinomial(), shares, epsilon = 1e-11))),
    tolerance = 1e-5
  )
})

test_that("errors for clusters and for survey weights are sandwiches", {
  skip_if_not_installed("sandwich")
  chicks <- transform(as.data.frame(ChickWeight), x = Time)
  fit <- fit_line(weight ~ x, chicks, cluster = "Chick")
  reference <- sandwich::vcovCL(stats::lm(weight ~ x, chicks), ~Chick, "HC2")
  expect_equal(errors_of(vcov(fit)), errors_of(reference), tolerance = 0.015)
  left_out <- lapply(split(chicks, chicks$Chick), function(own) {
    own$weight - predict(stats::lm(weight ~ x, chicks[chicks$Chick != own$Chick[1], ]), own)
  })
  expect_equal(chosen_member(fit)$validation_mse, mean(unlist(left_out)^2), tolerance = 0.005)
  expect_match(printed(fit), "on new clusters")
  expect_equal(vcov(update(fit)), vcov(fit), tolerance = 1e-5)

  withr::local_seed(1)
  survey <- data.frame(x = stats::runif(300), w = stats::rlnorm(300))
  survey$y <- survey$x + stats::rnorm(300)
  reference <- sandwich::vcovHC(stats::lm(y ~ x, survey, weights = w), "HC2")
  fit <- fit_line(y ~ x, survey, weights = w)
  expect_equal(errors_of(vcov(fit)), errors_of(reference), tolerance = 1e-4)
})

test_that("clusters are held out and resampled whole", {
  chicks <- as.data.frame(ChickWeight)
  fit <- quick_nsgp(weight ~ Time, chicks, cluster = "Chick", validation = 0.2)
  held_out <- seq_len(578) %in% unpack_rows(fit$split$held_out)
  expect_equal(sort(as.vector(tapply(held_out, chicks$Chick, mean))), rep(0:1, c(40, 10)))
  job <- list(setup = nsgp_setup(fit), rows = reread_rows(fit, NULL, NULL), share = 0.5)
  drawn <- table(chicks$Chick[draw_subsample(job)$rows])
  expect_equal(sum(drawn == table(chicks$Chick)), 20)
  expect_equal(sum(drawn > 0), 20)
})

test_that("a grouped fit gives its error for a new group", {
  data <- data.frame(g = gl(5, 8), x = 1:8)
  data$y <- c(1, 2, 4, 8, 9)[data$g] + data$x + 0.01 * cos(1:40)
  fit <- fit_line(y ~ x, data, group = "g")
  misses <- c(1, 2, 4, 8, 9) - c(6, 6, 5, 3, 3)
  expect_equal(fit$evidence$new_group_loss, mean(misses^2), tolerance = 0.01)
})

test_that("serial errors are those of the noise's own correlation, and sorting makes no series", {
  withr::local_seed(1)
  data <- data.frame(x = 1:1000, day = as.Date("2020-01-01") + 1:1000)
  data$y <- data$x / 100 + as.vector(stats::arima.sim(list(ar = 0.7), 1000))
  design <- cbind(1, data$x)
  moves <- solve(crossprod(design), t(design))
  truth <- moves %*% (stats::toeplitz(0.7^(0:999)) / 0.51) %*% t(moves)
  fit <- fit_line(y ~ x, data)
  expect_equal(errors_of(vcov(fit)) / errors_of(truth), c(1, 1), tolerance = 0.15)
  expect_match(printed(fit), "serially correlated")
  expect_equal(vcov(fit_line(y ~ x + day, data[sample(1000), ])), vcov(fit), tolerance = 1e-5)

  data <- data.frame(x = stats::runif(200))
  data$y <- data$x + stats::rnorm(200)
  sorted <- fit_line(y ~ x, data[order(data$y), ])
  expect_equal(errors_of(vcov(sorted)), errors_of(vcov(stats::lm(y ~ x, data))), tolerance = 1e-6)
})

test_that("the choice counts the evidence", {
  skip_on_cran()
  withr::local_seed(1)
  star <- function(...) chosen_member(quick_nsgp(..., control = nsgp_control(generations = 25)))
  dose <- c(0, 200, 400, 900, 1800, 2700, 4500, 6000)
  mean <- 24 * (1 - exp(-dose / 3000))
  bars <- data.frame(dose, se = 0.03 + 0.08 * mean)
  bars$y <- stats::rnorm(8, mean, bars$se)
  expect_lt(max(abs(eval_on(star(y ~ dose, bars, weights = 1 / se^2)$formula, bars) - mean)), 3)
  kills <- data.frame(conc = c(0, 2, 4, 8, 16), n = c(150, rep(75, 4)), dead = c(3, 1, 5, 7, 75))
  expect_gt(eval_on(star(cbind(dead, n - dead) ~ conc, kills)$formula, kills)[5], 0.9)
  expect_lte(star(y ~ t, data.frame(t = 1:100, y = cumsum(stats::rnorm(100))))$size, 3)
  sites <- data.frame(site = gl(12, 25), x = stats::runif(300))
  sites$z <- stats::runif(12)[sites$site]
  sites$y <- 3 * sites$x + stats::rnorm(12)[sites$site] + stats::rnorm(300, sd = 0.3)
  expect_identical(star(y ~ ., sites, cluster = "site")$core, "x")
})

test_that("a seasonal series gets a trend and its harmonics", {
  skip_on_cran()
  data <- data.frame(co2 = c(co2), t = c(stats::time(co2)))[1:372, ]
  core <- chosen_member(quick_nsgp(co2 ~ t, data, control = nsgp_control(generations = 2)))$core
  waves <- regmatches(core, gregexpr("(?<=(sin|cos)[(])[0-9.]+", core, perl = TRUE))[[1]]
  expect_equal(sort(as.double(waves)), c(2, 4) * pi, tolerance = 0.002)
})

test_that("a fit without its rows keeps no weights, and computes them again", {
  kept <- quick_nsgp(mpg ~ wt, mtcars, weights = 1 / hp)
  bare <- quick_nsgp(mpg ~ wt, mtcars, weights = 1 / hp, keep_data = FALSE)
  expect_null(bare$split$weights)
  expect_equal(vcov(bare, which = 2, data = mtcars), vcov(kept, which = 2))
  expect_error(vcov(bare, which = 2, data = mtcars[c("mpg", "wt")]), "did not keep its weights")
})

test_that("prediction intervals take the new rows' weights, as predict.lm() does", {
  withr::local_seed(1)
  data <- data.frame(x = stats::runif(2000, 1, 200))
  data$y <- 5 + 2 * data$x + stats::rnorm(2000, sd = 0.1 * data$x)
  new <- data.frame(x = c(2, NA, 200))
  reference <- stats::lm(y ~ x, data, weights = 1 / x^2)
  reference <- unname(predict(reference, new, interval = "prediction", weights = ~ 1 / x^2))
  fit <- fit_line(y ~ x, data, weights = 1 / x^2)
  ends <- function(...) unname(predict(fit, new, interval = "prediction", ...))
  expect_equal(ends(weights = ~ 1 / x^2) / reference, reference / reference, tolerance = 0.01)
  new$x[2] <- 50
  expect_equal(ends(weights = 1 / x^2), ends())
  expect_gt(diff(ends(weights = 1e-6)[1, -1]), 100 * diff(ends()[1, -1]))
  expect_error(predict(fit, new, weights = 1), "needs")
  expect_error(ends(weights = 1:2), "3 numbers")
})

test_that("a short table in rough order keeps its law, though its misses are correlated", {
  withr::local_seed(1)
  data <- data.frame(x = 1:32 + stats::rnorm(32))
  data$y <- data$x + 2 * as.vector(stats::arima.sim(list(ar = 0.8), 32))
  expect_identical(all.vars(str2lang(chosen_member(quick_nsgp(y ~ x, data))$formula)), "x")
})
