# The wording of what the formula search and its verbs refuse, warn of and note.

test_that("bad settings are refused", {
  expect_snapshot(error = TRUE, {
    nsgp_control(population = 2)
    nsgp_control(generations = Inf)
    nsgp_control(max_time = 0)
    nsgp_control(operators = 1)
    nsgp_control(operators = c("+", "gamma"))
    nsgp_paper(cache = NA)
    quantile_loss(90)
    nsgp(mpg ~ wt, mtcars, control = list())
    nsgp(mpg ~ wt, mtcars, threads = 0)
    nsgp(mpg ~ wt, mtcars, objective = "length")
    nsgp(mpg ~ wt, mtcars, objective = c(size = 1, n_ops = -1))
    nsgp(mpg ~ wt, mtcars, validation = 20)
    nsgp(mpg ~ wt, mtcars, validation = data.frame(mpg = 20, wt = NA_real_))
  })
})

test_that("outcomes that cannot be fitted are refused", {
  data <- data.frame(x = 1:6, y = c(-1, 0, 2, 3, 5, 8))
  expect_snapshot(error = TRUE, {
    nsgp(y ~ x, data, family = "robust", control = nsgp_paper())
    nsgp(y > 2 ~ x, data, family = poisson())
    nsgp(ifelse(y > 9, "high", "low") ~ x, data)
    nsgp(-y ~ x, data, family = gaussian("log"))
    quick_nsgp(y * 1e300 ~ x, data)
  })
})

test_that("a start that is refused shows the reason", {
  from <- function(start, ...) {
    quick_nsgp(y ~ a + b, law_data(a), start = start, control = quick_control(0, ...))
  }
  expect_snapshot(error = TRUE, {
    from("a * c")
    from("tan(a)")
    from("1 / (a - 3)")
    from("log(a - 3)", avoid_poles = FALSE)
    from("a - a")
    from("sin(400 * a)")
    from("a * b + a / b", max_size = 3)
    from(paste(rep("a", 400), collapse = " + "))
    from(paste(rep("a", 40000), collapse = " + "))
  })
})

test_that("the verbs refuse what they cannot do", {
  fit <- fit_with_front(verbs_formulas)
  expect_snapshot(error = TRUE, {
    front(fit, on = "validation")
    predict(fit, which = 9)
    predict(fit, which = 1, tau = 50)
    predict(fit, tau = 0)
    evolve(fit, validation = mtcars)
    evolve(fit, data = verbs_cars()[1:9, ])
    tidy(fit, "training", constants = TRUE)
    tidy(fit, level = 0.9)
    nls_formula(fit, which = 1:2)
    nls_formula(fit, data = verbs_cars()[0, ])
    nls_formula(fit, data = transform(verbs_cars(), wt = NA_real_))
    nls_formula(quick_nsgp(y ~ 0 + a + offset(b), law_data(b)))
    plot(fit, type = "pie")
    plot(fit, type = "effects", data = transform(verbs_cars(), wt = NA_real_))
    predict(replace(fit, "choice", list(NULL)))
    predict(replace(fit, "format_version", 99))
  })
})

test_that("text that is not a formula is refused", {
  skip_on_cran()
  expect_snapshot(error = TRUE, {
    formula_features(mtcars)
    formula_features("x <- 1")
    formula_latex("a", which = 1)
    formula_latex(paste(rep("x", 200), collapse = "^"))
    formula_latex(paste(rep("x", 6000), collapse = "+"))
    phi_score("a", model = c(length = 1))
    protected_div("a", 2)
  })
  # R's own account of a syntax error follows, and varies with its version.
  expect_snapshot(writeLines(rlang::catch_cnd(formula_features("a +"))$message))
})

test_that("doubtful results come with a warning or a note", {
  gaps <- transform(mtcars[1:9, ], wt = replace(wt, 1:2, NA))
  upper <- quick_nsgp(mpg ~ wt, mtcars, family = quantile_loss(0.9))
  shares <- fit_of_shape("a", cbind(wins, losses) ~ a, family_data(), family = binomial())
  expect_snapshot({
    fit <- quick_nsgp(mpg ~ wt, mtcars, validation = gaps)
    fit <- quick_nsgp(wt > 3 ~ wt, mtcars)
    fit <- quick_nsgp(wt > 9 ~ wt, mtcars)
    predict(fit_with_front("30 - 9 * log(wt)"), data.frame(wt = -0.1))
    model <- nls_formula(upper)
  })
  expect_snapshot(predict(shares, data.frame(a = 2), interval = "prediction"), error = TRUE)
})
