test_that("a known system has the estimates, errors and likelihood of its solution by nls()", {
  set.seed(1)
  data <- logistic_growth()
  data$x <- data$x + stats::rnorm(25)
  fit <- nsgp_ode(x ~ 1, data, time = "t", template = logistic_template, noise = "constant")
  solved <- stats::nls(
    x ~ K / (1 + (K / first - 1) * exp(-r * t)), data, list(r = 0.4, K = 50, first = 2)
  )
  expect_equal(coef(fit), coef(solved)[1:2], tolerance = 1e-5)
  expect_equal(vcov(fit), vcov(solved)[1:2, 1:2], tolerance = 1e-4)
  expect_equal(summary(fit)$initial$std.error, sqrt(vcov(solved)[3, 3]), tolerance = 1e-4)
  expect_equal(sigma(fit), c(x = sigma(solved)), tolerance = 1e-5)
  expect_equal(df.residual(fit), df.residual(solved))
  expect_equal(stats::AIC(fit), stats::AIC(solved), tolerance = 1e-6)
  half <- stats::qt(0.95, 22) * sqrt(vcov(solved)[2, 2])
  expect_equal(confint(fit, "K", 0.9)[1, ], coef(solved)[["K"]] + c(-half, half),
    tolerance = 1e-5, ignore_attr = TRUE
  )

  curve <- stats::deriv(stats::formula(solved)[-2], names(coef(solved)))
  ahead <- eval(curve, c(as.list(coef(solved)), list(t = c(5, 40))))
  slopes <- attr(ahead, "gradient")
  variance <- rowSums(slopes %*% vcov(solved) * slopes)
  for (interval in c("confidence", "prediction")) {
    band <- predict(fit, times = c(5, 40), interval = interval)
    noise <- if (interval == "prediction") stats::sigma(solved)^2 else 0
    expect_equal(band$x, as.vector(ahead), tolerance = 1e-5)
    half <- stats::qt(0.975, 22) * sqrt(variance + noise)
    expect_equal(band$x_upper - band$x, half, tolerance = 1e-3)
  }

  early <- stats::update(solved, data = data[1:20, ])
  misses <- cbind(stats::predict(early, data[21:25, ]), data$x[20]) - data$x[21:25]
  expect_equal(fit$systems[[1]]$forecast[, 1], sqrt(colMeans(misses^2)),
    tolerance = 1e-2, ignore_attr = TRUE
  )
})

test_that("constants by series have the covariance that nls() gives them", {
  set.seed(2)
  data <- expand.grid(t = 0:7, id = factor(1:3))
  decays <- c(5, 8, 6)[data$id] * exp(-c(0.3, 0.5, 0.8)[data$id] * data$t)
  data$x <- 2 + decays + stats::rnorm(24, sd = 0.1)
  fit <- nsgp_ode(x ~ 1, data, time = "t", template = ~ k[id] * (low - x), noise = "constant")
  solved <- stats::nls(
    x ~ low + (first[id] - low) * exp(-k[id] * t), data,
    list(k = rep(0.5, 3), low = 2, first = rep(8, 3))
  )
  expect_named(coef(fit), c("k[1]", "k[2]", "k[3]", "low"))
  expect_equal(vcov(fit), vcov(solved)[1:4, 1:4], tolerance = 1e-3, ignore_attr = TRUE)
  expect_equal(tidy(fit)$std.error, sqrt(diag(vcov(fit))), ignore_attr = TRUE)
  expect_equal(predict(fit)$x, as.vector(stats::fitted(solved)), tolerance = 1e-5)
})

test_that("an unmeasured gut gives the constants of SSfol()", {
  for (subject in c(1, 6, 9)) {
    data <- Theoph[Theoph$Subject == subject, ]
    set.seed(subject)
    fit <- nsgp_ode(conc ~ 1, data,
      time = "Time", template = oral_template, initial = list(gut = ~Dose, conc = 0),
      noise = "constant"
    )
    known <- exp(coef(stats::nls(conc ~ SSfol(Dose, Time, lKe, lKa, lCl), data)))
    found <- with(as.list(coef(fit)), c(ke, ka, ke * V))
    expect_equal(found / known, rep(1, 3), tolerance = 1e-3, ignore_attr = TRUE)
    expect_match(printed_text(fit), "Other values of ka, V, and ke fit equally well")
  }
})

test_that("a given zero adds nothing to an estimate of relative noise", {
  data <- Theoph[Theoph$Subject == 2, ]
  errors <- lapply(list(data, data[-1, ]), function(rows) {
    set.seed(3)
    initial <- list(gut = ~Dose, conc = 0, Time = 0)
    vcov(nsgp_ode(conc ~ 1, rows, "Time",
      template = oral_template, initial = initial, noise = "relative"
    ))
  })
  expect_equal(errors[[1]], errors[[2]], tolerance = 1e-2)
})

test_that("a series can start before its first row", {
  data <- Theoph[Theoph$Subject == 2, ]
  fit_to <- function(rows, ...) {
    set.seed(3)
    initial <- list(gut = ~Dose, conc = 0, ...)
    nsgp_ode(conc ~ 1, rows, time = "Time", template = oral_template, initial = initial)
  }
  late <- fit_to(data[-1, ], Time = 0)
  expect_equal(coef(late), coef(fit_to(data)), tolerance = 1e-4)
  doubled <- predict(late, data.frame(Time = 3, Dose = 2 * data$Dose[1]), initial = c(conc = 0))
  expect_equal(doubled$conc, 2 * predict(late, times = 3)$conc)
})

test_that("a constant that the data cannot determine has no error", {
  set.seed(4)
  fit <- nsgp_ode(conc ~ 1, Theoph[Theoph$Subject == 1, ], time = "Time", template = oral_template)
  expect_identical(is.na(tidy(fit)$std.error), c(FALSE, TRUE, FALSE))
  expect_match(printed_text(fit), "cannot determine V")
})

test_that("an epidemic is fitted from its infected alone", {
  set.seed(5)
  known <- list(s = ~ -beta * s * i, i = ~ beta * s * i - gamma * i)
  fit <- nsgp_ode(i ~ 1, epidemic(0.02)[c("t", "i")], time = "t", template = known)
  expect_equal(coef(fit), c(beta = 0.6, gamma = 0.2), tolerance = 0.03)
  expect_equal(fitted(fit)[[1, "s"]], 0.97, tolerance = 0.05)
  rough <- nsgp_ode(i ~ 1, epidemic(0.4, seq(0, 18, by = 2))[c("t", "i")], "t", template = known)
  band <- predict(rough, times = 40, interval = "confidence", level = 0.999)
  expect_gt(band$s_upper, 2 * band$s)
  expect_identical(band$s_lower, 0)
})

test_that("limits, fixed constants and the time are read from a template", {
  set.seed(6)
  data <- logistic_growth(0.02)
  limited <- ~ constant(r, fixed = 0.4) * x * (1 - x / constant(K, upper = 45))
  expect_identical(coef(nsgp_ode(x ~ 1, data, time = "t", template = limited)), c(K = 45))
  data <- data.frame(t = 0:20, x = 3 + 0.25 * (0:20)^2)
  fit <- nsgp_ode(x ~ 1, data, time = "t", template = ~ a * t)
  expect_equal(predict(fit, times = 100)$x, 2503, tolerance = 1e-6)
})

test_that("a path that blows up is missing, with a warning", {
  data <- data.frame(t = 0:9, x = 1 / (20 - 0:9))
  fit <- nsgp_ode(x ~ 1, data, time = "t", template = ~ k * x^2)
  expect_warning(ahead <- predict(fit, times = c(15, 25)), class = "legible_warning_undefined")
  expect_equal(ahead$x, c(0.2, NA), tolerance = 1e-5)
})
