skip_if_not_installed("units")

# Whether a member predicts the same physical quantities after every base unit changes its size,
# which is what dimensional soundness means. A value's factor comes from the units package.
survives_new_units <- function(fit, row, data, units) {
  sizes <- c(m = 2.7, s = 0.6, kg = 1.9)
  factor_of <- function(text) {
    symbols <- as.list(c(sizes, cm = 0.01 * sizes[["m"]]))
    eval(str2lang(text), symbols) / eval(str2lang(text), list(m = 1, s = 1, kg = 1, cm = 0.01))
  }
  member <- front_table(fit)[row, ]
  constants <- member_model(fit, member)$constants
  fitted <- constants[constants$role == "fitted", ]
  values <- stats::setNames(fitted$value * vapply(fitted$unit, factor_of, 0), fitted$name)
  columns <- Map(`*`, data[names(units)], vapply(units, factor_of, 0))
  after <- eval(str2lang(member$model), c(columns, values)) / factor_of(units[["y"]])
  # A logarithm moves the intercept, and the printed exponent of a unit has three digits.
  before <- evaluate_text(member$formula, data)
  shift <- if (grepl("log", member$model)) mean(after - before) else 0
  max(abs(after - shift - before)) <= 0.02 * max(abs(before))
}

units_of <- function(fit) {
  constants <- tidy(fit, constants = TRUE)
  stats::setNames(constants$unit, constants$term)
}

test_that("named units reduce to their dimensions and sizes", {
  vectors <- symbol_vectors(c("N", "kg", "m", "s", "km", "Hz", "%", "degree", "V", "A"), NULL)
  expect_equal(vectors[, "N"], drop(vectors[, c("kg", "m", "s")] %*% c(1, 1, -2)))
  expect_equal(vectors[, "V"], drop(vectors[, c("N", "m", "s", "A")] %*% c(1, 1, -1, -1)))
  expect_equal(vectors[, "Hz"], -vectors[, "s"])
  expect_equal(vectors[, "km"] - vectors[, "m"], c(double(7), log(1000)))
  expect_equal(vectors[, "%"], c(double(7), log(0.01)))
  expect_equal(vectors[, "degree"], c(double(7), log(pi / 180)))
  expect_equal(qr(symbol_vectors(c("K", "degC"), NULL)[1:7, ])$rank, 2)
})

test_that("every member is unchanged by a change of base units", {
  skip_on_cran()
  data <- law_data(a * exp(-b / 3) + c * b / 100, noise = 0.05)
  units <- c(y = "m", a = "m", b = "s", c = "cm/s")
  control <- quick_control(25, operators = c("+", "-", "*", "/", "sqrt", "exp", "sin", "square"))
  fit <- quick_nsgp(y ~ ., data, constraints = nsgp_constraints(units = units), control = control)
  rows <- seq_len(nrow(front(fit)))
  expect_gt(length(rows), 8)
  sound <- vapply(rows, survives_new_units, NA, fit = fit, data = data, units = units)
  expect_equal(front(fit)$formula[!sound], character())
  expect_false(all(vapply(rows, survives_new_units, NA, fit = fit, data, replace(units, "b", "m"))))
  expect_true_text(fit, data, data$y)
})

test_that("units take a short search much closer to a law, with pure numbers alone", {
  # Which equivalent form a short search meets first depends on rounding.
  withr::local_options(legible.kernels = "baseline")
  data <- law_data(a^3 * b^2 / c^2 * exp(-a * b / c), n = 100)
  fit <- fit_under(y ~ ., data, units = c(y = "m/s", a = "m/s", b = "s", c = "m"))
  # A sum under a log link writes this law too, in more nodes.
  free <- quick_nsgp(y ~ ., data, family = "gaussian", control = quick_control(max_size = 20))
  expect_lt(chosen_member(fit)$train_mse, chosen_member(free)$train_mse / 50)
  expect_output(print(fit), "none of its numbers needs a unit")
})

test_that("constants get the units that the law gives them", {
  skip_on_cran()
  data <- law_data(7 * a / (2.5 + a), noise = 0.01)[c("a", "y")]
  fit <- fit_under(y ~ a, data, units = c(y = "mol/s", a = "mg/L"))
  expect_equal(unname(units_of(fit)), c("mol/s", "mg/L"))
  expect_output(print(fit), "7 in mol/s and 2.5 in mg/L", fixed = TRUE)
  expect_output(print(summary(fit)), "Unit.*mol/s")
  data$y <- 3 * data$a^2
  expect_equal(units_of(fit_under(y ~ a, data, units = c(y = "J", a = "m"))), c(`a^2` = "J/m^2"))
  expect_equal(unname(units_of(fit_under(y ~ a, data, units = c(y = "1", a = "1")))), "1")
  thermal <- fit_under(y ~ a, data, units = c(y = "um", a = "degC"))
  expect_match(units_of(thermal), "^.m/.+C\\^2$")
  inverse <- fit_under(y ~ a, data, units = c(y = "J", a = "m"), family = Gamma())
  expect_equal(unname(units_of(inverse)), "m^2/J")
})

test_that("unsound starts are refused, and kilometres do not add to metres without a factor", {
  skip_on_cran()
  data <- law_data(sqrt(a + 1000 * b))
  fit <- fit_under(y ~ a + b + c, data, units = c(y = "1", a = "m", b = "km", c = "s"))
  for (start in c("exp(c)", "sqrt(a + c)", "sqrt(a + b)", "sin(a / b)", "a * log(c)", "a^c")) {
    expect_error(evolve(fit, 0, start = start), "not dimensionally sound", info = start)
  }
  for (start in c("exp(0.3 * c)", "sqrt(a + 900 * b)", "log(c)", "a^0.7")) {
    expect_no_error(evolve(fit, 0, start = start, threads = 1))
  }
})

test_that("columns bring their own units, also beside shapes, unless they are turned off", {
  data <- law_data(4.9 * a^2, noise = 0.01)[c("a", "y")]
  data$a <- as.difftime(data$a, units = "secs")
  data$y <- units::set_units(data$y, "m", mode = "standard")
  fit <- quick_nsgp(y ~ a, data, family = "gaussian")
  expect_equal(unname(units_of(fit)), "m/s^2")
  expect_equal(unname(units_of(evolve(fit, 1, threads = 1))), "m/s^2")
  expect_equal(unname(units_of(fit_under(y ~ a, data, increasing = "a", uses = "a"))), "m/s^2")
  expect_null(tidy(fit_under(y ~ a, data, units = FALSE), constants = TRUE)$unit)
})

test_that("bad units are refused by name, and never run as code", {
  data <- law_data(a)[c("a", "y")]
  refused <- function(units, control = quick_control()) {
    nsgp(y ~ a, data, constraints = nsgp_constraints(units = units), control = control)
  }
  expect_snapshot(error = TRUE, {
    refused("m")
    refused(c(y = "m"))
    refused(TRUE)
    refused(c(y = "m", a = "s", b = "s"))
    refused(c(y = "m", a = "furlongs per fortnite"))
    refused(c(y = "m", a = "s"), quick_control(standardize = TRUE))
    data$a <- units::set_units(data$a, "cm", mode = "standard")
    refused(c(y = "m", a = "m"))
  })
  code <- c("stop(m)", "(stop)(m)", "m; q()", "`m`", "{m}")
  for (text in c(code, "10 m", "2*m", "m^99999999", "m^0.5", "m/", "/m", "m//s")) {
    expect_error(refused(c(y = text)), "not one that the units package knows", info = text)
  }
})

test_that("every usual spelling of a unit gives the same exponents", {
  spellings <- c(
    "kg*m/s^2", "kg m s-2", "kg.m.s-2", "kg\u00b7m\u00b7s-2", "kg*m/s**2", "kg m s^-2", "kg.m/s^2",
    "(kg m)/(s s)", "kg * m / s^2"
  )
  for (text in spellings) {
    expect_equal(parse_unit(text, "y", NULL), c(kg = 1, m = 1, s = -2), info = text)
  }
})

test_that("logarithmic units, and units with a number in them, are accepted", {
  data <- law_data(2 * a, n = 40)[c("a", "y")]
  data$y <- units::set_units(data$y, "m", mode = "standard")
  for (unit in c("dB", "L/(100km)")) {
    data$a <- units::set_units(as.double(data$a), unit, mode = "standard")
    fit <- quick_nsgp(y ~ a, data, control = quick_control(2))
    expect_equal(predict(fit, data), as.double(data$y))
  }
  powers <- parse_unit("L/(100km)", "a", NULL)
  vector <- drop(symbol_vectors(names(powers), NULL) %*% powers)
  expect_equal(c(sum(vector[1:7]), exp(vector[8]) * 1e8), c(2, 1))
})
