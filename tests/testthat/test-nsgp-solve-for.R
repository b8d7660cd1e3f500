test_that("a line's solution has Fieller's interval, and a curve's has the inverse's value", {
  skip_on_cran()
  peer <- lm(dist ~ speed, cars)
  b <- coef(peer) - c(40, 0)
  v <- vcov(peer) * qt(0.95, 48)^2
  fieller <- Re(polyroot(c(b[1]^2 - v[1, 1], 2 * (prod(b) - v[1, 2]), b[2]^2 - v[2, 2])))
  line <- template_fit(dist ~ speed, cars, template = ~ p + q * speed)
  found <- solve_for(line, "speed", 40, level = 0.9)
  expect_named(found, c("outcome", "estimate", "lower", "upper"))
  expect_same(found[-1], c(-b[1] / b[2], sort(fieller)), 1e-6)
  reading <- solve_for(line, "speed", 40, interval = "prediction")
  ends <- predict(line, data.frame(speed = unlist(reading[3:4])), interval = "prediction")
  expect_same(c(ends[1, "upr"], ends[2, "lwr"]), c(40, 40))

  fit <- enzyme_pair()$fit
  rates <- c(80, NA, 150)
  expected <- coef(fit)[["k"]] * rates / (coef(fit)[["top"]] - rates)
  expect_equal(solve_for(fit, "conc", rates)$estimate, expected, tolerance = 1e-7)
})

test_that("the median dose is that of dose.p()", {
  skip_if_not_installed("MASS")
  data <- data.frame(dose = 10^(-9:-4), dead = c(10, 40, 90, 130, 180, 195))
  fit <- template_fit(cbind(dead, 200 - dead) ~ dose, data, template = ~ p + q * log(dose))
  peer <- MASS::dose.p(glm(cbind(dead, 200 - dead) ~ log(dose), binomial(), data))
  found <- log(unlist(solve_for(fit, "dose", 0.5)[-1]))
  expect_same(found - peer[[1]], c(0, -1.96, 1.96) * c(attr(peer, "SE")), 0.02)
})

test_that("every solution is found, and none beyond a pole", {
  skip_on_cran()
  data <- law_data((a - 3)^2, n = 40, noise = 0.01)
  bowl <- template_fit(y ~ a, data, template = ~ p * (a - q)^2)
  expect_equal(solve_for(bowl, "a", 1)$estimate, c(2, 4), tolerance = 0.01)
  fit <- enzyme_pair()$fit
  expect_warning(found <- solve_for(fit, "conc", c(100, 300)), "gives the outcome 300")
  expect_equal(is.na(found$estimate), c(FALSE, TRUE))
  expect_message(near_top <- solve_for(fit, "conc", 188), "outside the training data")
  expect_gt(near_top$estimate, max(Puromycin$conc))
  expect_equal(near_top$upper, Inf)
})

test_that("other columns come from newdata, and a date is solved as a date", {
  skip_on_cran()
  fit <- grouped_pair()$fit
  found <- solve_for(fit, "conc", 120, data.frame(state = c("treated", "untreated")))
  expect_equal(predict(fit, transform(found, conc = estimate)), c(120, 120))
  data <- data.frame(day = as.Date("2020-01-01") + 0:29, y = 0:29 + c(-0.1, 0.1))
  found <- solve_for(quick_nsgp(y ~ day, data), "day", 10.5)
  expect_equal(format(c(found$lower, found$upper)), rep("2020-01-11", 2))
  bare <- template_fit(dist ~ speed, cars, template = ~ p * speed, keep_data = FALSE)
  expect_equal(solve_for(bare, "speed", 40)$estimate, 40 / coef(bare)[[1]])

  expect_error(solve_for(fit, "conc", 120), "state")
  expect_error(solve_for(fit, "state", 120), "category")
  expect_error(solve_for(fit, "dose", 120), "conc")
  expect_error(solve_for(fit, "conc", 1:3, Puromycin[1:2, ]), "one for each")
  expect_error(solve_for(fit, "conc", "120"), "outcome")
})

test_that("a reading's weight sets its interval", {
  data <- transform(law_data(a, 40, noise = 0.05), y = a * (1 + y - a))
  fit <- template_fit(y ~ a, data, weights = 1 / data$a^2, template = ~ p * a)
  found <- solve_for(fit, "a", c(1.5, 4.5), interval = "prediction", weights = ~ 1 / a^2)
  widths <- found$upper - found$lower
  expect_equal(widths[2] / widths[1], 3, tolerance = 0.1)
})
