# One predictor `eta` behind a censored time, a measurement with a detection limit, and classes.
outcome_data <- function(n = 150, seed = 1) {
  withr::local_seed(seed)
  data <- data.frame(
    a = stats::runif(n, 1, 3), b = stats::runif(n, 1, 3), g = gl(3, 1, n, c("p", "q", "r")),
    site = gl(2, n / 2, labels = c("north", "south")), id = rep(seq_len(n / 3), each = 3),
    w = sample(3, n, TRUE)
  )
  eta <- 1.5 * data$a + 1.5 * (data$g == "q") - 3.5
  event <- ceiling(20 * stats::rexp(n, exp(eta)))
  end <- sample(10:60, n, TRUE)
  amount <- exp(eta / 2 + stats::rnorm(n, sd = 0.3))
  scores <- cbind(0, 2 * eta, 4 - 2 * data$a) - log(stats::rexp(3 * n))
  cbind(data,
    entry = floor(pmin(event, end) * stats::runif(n) / 2), time = pmin(event, end),
    status = as.integer(event <= end), amount = pmax(amount, 0.7), seen = amount > 0.7,
    low = ifelse(amount < 0.7, NA, floor(4 * amount) / 4), high = ceiling(4 * amount) / 4,
    grade = cut(1.5 * eta + stats::rlogis(n), c(-Inf, -1, 0.5, 2, Inf), 1:4, ordered_result = TRUE),
    kind = factor(c("one", "two b", "three")[max.col(scores)], c("one", "two b", "three"))
  )
}

given_formula <- function(...) quick_nsgp(..., control = nsgp_control(4, 0), validation = NULL)

# The constants, their errors and the log-likelihood, to the four digits of the other program.
expect_same_optimum <- function(fit, values, covariance, log_lik) {
  own <- seq_along(values)
  testthat::expect_equal(unname(coef(fit)), unname(values), tolerance = 1e-4)
  testthat::expect_equal(unname(diag(vcov(fit))), unname(diag(covariance))[own], tolerance = 1e-4)
  testthat::expect_equal(c(logLik(fit)), c(log_lik), tolerance = 1e-7)
  testthat::expect_equal(attr(logLik(fit), "df"), attr(log_lik, "df"))
}
