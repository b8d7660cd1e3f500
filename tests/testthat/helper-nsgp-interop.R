# Pairs of a formula and the same model from nls() or glm().

template_fit <- function(...) suppressMessages(quick_nsgp(..., validation = NULL))

exact_nls <- function(...) stats::nls(..., control = list(tol = 1e-7, maxiter = 200))

# Sorted by state, as they come, the rows are not independent without it.
enzyme_rows <- function() Puromycin[order(Puromycin$conc, Puromycin$rate %% 3), ]

enzyme_pair <- function() {
  list(
    fit = template_fit(rate ~ conc, enzyme_rows(), template = ~ top * conc / (k + conc)),
    peer = exact_nls(rate ~ top * conc / (k + conc), enzyme_rows(), list(top = 190, k = 0.06))
  )
}

grouped_pair <- function() {
  list(
    fit = template_fit(
      rate ~ conc, enzyme_rows(),
      template = ~ top * conc / (k + conc), group = "state"
    ),
    peer = exact_nls(
      rate ~ top[state] * conc / (k + conc), enzyme_rows(), list(top = c(200, 160), k = 0.06)
    )
  )
}

# With weights, trials, an offset, a dispersion and an inverse link among them.
glm_pairs <- function() {
  data <- family_data(60)
  line <- ~ p + q * a + r * b
  list(
    gaussian = list(
      fit = template_fit(gaussian ~ a + b, data, weights = c, template = line),
      peer = stats::glm(gaussian ~ a + b, gaussian(), data, weights = c)
    ),
    binomial = list(
      fit = template_fit(cbind(wins, losses) ~ a + b, data, template = line),
      peer = stats::glm(cbind(wins, losses) ~ a + b, binomial(), data, epsilon = 1e-14)
    ),
    poisson = list(
      fit = template_fit(poisson ~ a + b + offset(shift), data, family = poisson, template = line),
      peer = stats::glm(poisson ~ a + b + offset(shift), poisson(), data, epsilon = 1e-14)
    ),
    Gamma = list(
      fit = template_fit(Gamma ~ a + b, data, family = Gamma(), template = line),
      peer = stats::glm(Gamma ~ a + b, Gamma(), data, epsilon = 1e-14)
    )
  )
}

expect_same <- function(object, expected, tolerance = 1e-5) {
  testthat::expect_equal(
    as.vector(as.matrix(object)), as.vector(as.matrix(expected)),
    tolerance = tolerance, label = deparse1(substitute(object))
  )
}
