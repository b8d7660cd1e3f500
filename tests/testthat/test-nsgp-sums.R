# The sums alone, as the evolution has no generations.
sum_fit <- function(formula, data, family = "gaussian", ..., settings = list()) {
  control <- do.call(quick_control, c(list(generations = 0), settings))
  quick_nsgp(formula, data, family = family, validation = NULL, control = control, ...)
}

# A table without a law: a hinge, a step, a set of levels and a special value.
kinked_table <- function(n = 300) {
  data <- law_data(0, n)
  withr::local_seed(2)
  data$g <- factor(sample(c("p", "q", "r", "s", "t"), n, TRUE))
  data$code <- sample(c(-9, -1, 0, 4), n, TRUE)
  data$y <- 1 + 3 * pmax(data$a - 3, 0) + 2 * (data$b > 2) + 1.5 * (data$g %in% c("q", "t")) +
    2.5 * (data$code == -1) + stats::rnorm(n, sd = 0.1)
  data
}

test_that("a sum finds a hinge, a step, merged levels and a special value, as lm() fits them", {
  data <- kinked_table()
  fit <- sum_fit(y ~ ., data)
  terms <- label_terms(select_member(fit, NULL)$label, fit)
  expect_match(terms[1], "^pmax[(]a - (2.99|3|3.01), 0[)]$")
  expect_setequal(terms[-1], c("(b > 2)", '(g %in% c("q", "t"))', "(code == -1)"))
  line <- stats::lm(stats::reformulate(paste0("I", sprintf("(%s)", terms)), "y"), data)
  expect_equal(predict(fit), unname(stats::fitted(line)))
  expect_equal(sort(unname(diag(vcov(fit)))), sort(unname(diag(vcov(line)))))
  expect_equal(as.function(fit)(data$a, data$b, data$g, data$code), predict(fit))
  expect_equal(predict(fit, data[c("a", "b", "g", "code")]), predict(fit))
  members <- front(fit)
  for (row in seq_len(nrow(members))) {
    expect_equal(mean((eval_on(members$formula[row], data) - data$y)^2), members$train_mse[row])
  }
  expect_equal(members[c("size", "n_ops")], formula_features(members$core)[c("size", "n_ops")])
})

test_that("the order of rows and the number of threads do not change a sum", {
  data <- kinked_table()
  star <- function(...) select_member(sum_fit(y ~ ., ...), NULL)$label
  expect_identical(star(data[rev(seq_len(nrow(data))), ], threads = 2), star(data))
})

test_that("a sum may pass 30 nodes, unless the user limits its size or operators", {
  withr::local_seed(1)
  data <- as.data.frame(matrix(stats::rnorm(200 * 12), 200))
  data$y <- drop(as.matrix(data) %*% (12:1)) + stats::rnorm(200)
  expect_equal(predict(sum_fit(y ~ ., data)), unname(stats::fitted(stats::lm(y ~ ., data))))
  expect_lte(max(front(sum_fit(y ~ ., data, settings = list(max_size = 30)))$size), 30)
  bound <- sum_fit(y ~ ., kinked_table(), settings = list(operators = c("+", "-", "*")))
  expect_no_match(front(bound)$formula, "pmax|pmin|[<>^/]|exp|log|code ==")
})

test_that("a constant by level shares its exponent, and is printed as one term", {
  data <- law_data(0, 240)
  data$g <- factor(rep(c("u", "v", "w"), 80))
  data$y <- withr::with_seed(1, 5 + c(2, 2, 4)[data$g] * data$a^1.7 + stats::rnorm(240, sd = 0.3))
  fit <- sum_fit(y ~ a + g, data)
  start <- list(b0 = 5, b1 = 2, b2 = 2, p = 1.7)
  model <- stats::nls(y ~ b0 + (b1 + b2 * (g == "w")) * a^p, data, start)
  expect_equal(ncol(vcov(fit)), 4)
  expect_equal(predict(fit), as.vector(stats::fitted(model)), tolerance = 2e-3)
  lines <- utils::capture.output(print(fit))
  expect_match(lines[1], "^y = [0-9.]+ [+] b\\[g\\] [*] a\\^1[.][67][0-9]*$")
  expect_match(lines[2], "b is (1[.]9|2)[0-9.]* for u, v; (3[.]9|4)[0-9.]* for w$")
})

test_that("a positive outcome may get a log link, with glm()'s coefficients", {
  data <- law_data(exp(0.3 * a - 0.5 * b + 0.2 * c), noise = 0.01)
  fit <- sum_fit(y ~ ., data)
  model <- stats::glm(y ~ ., stats::gaussian("log"), data)
  expect_equal(predict(fit), unname(stats::fitted(model)), tolerance = 1e-6)
})

test_that("logarithms under a log link are printed as powers", {
  data <- law_data(exp(3 + 2.7 * log(a) - 0.5 * b))
  data$y <- withr::with_seed(1, stats::rpois(200, data$y))
  fit <- sum_fit(y ~ a + b, data, "poisson")
  expect_match(chosen_member(fit)$formula, "log(a)", fixed = TRUE)
  line <- utils::capture.output(print(fit))[1]
  expect_match(line, "^y = a\\^2[.][67][0-9]* [*] exp[(][0-9.]+ - 0[.][0-9]+ [*] b[)]$")
  expect_equal(eval_on(sub("y = ", "", line), data), predict(fit), tolerance = 0.01)
})

test_that("levels under a log link are printed as the factors that they give", {
  data <- law_data(0)
  data[c("g", "h")] <- list(gl(2, 1, 200, c("u", "v")), gl(2, 2, 200, c("s", "t")))
  top <- ifelse(data$g == "u", 40, ifelse(data$h == "s", 30, 15))
  data$y <- top * exp(-2 / data$a - data$b / 4) + withr::with_seed(1, stats::rnorm(200, sd = 0.05))
  lines <- utils::capture.output(print(sum_fit(y ~ ., data)))
  expect_match(lines[1], "^y = A\\[g, h\\] [*] exp[(][^gh]*[)]$")
  expect_match(lines[2], "A is (40|39.9|40.1) for u s, u t; (30|29.9|30.1) for v s; 15 for v t")
})

test_that("every family finds the terms", {
  data <- law_data(0, 600)
  mean <- 0.8 * pmax(data$a - 3, 0) + 1.2 * (data$b > 3)
  withr::local_seed(1)
  cases <- list(
    list("poisson", stats::rpois(600, exp(2 + mean))),
    list("robust", mean + stats::rt(600, 2) / 20),
    list(quantile_loss(0.7), mean + stats::rnorm(600, sd = 0.05)),
    list("relative", (1 + mean) * stats::rgamma(600, 400, 400))
  )
  for (case in cases) {
    label <- select_member(sum_fit(y ~ ., replace(data, "y", case[2]), case[[1]]), NULL)$label
    expect_match(label, "[(]b [<>] 3[)]")
    expect_match(label, "pmax(a - ", fixed = TRUE)
  }
})

test_that("a sum obeys constraints", {
  data <- kinked_table()
  data$y <- data$y - 4 * pmax(data$a - 4.3, 0)
  fit <- sum_fit(y ~ ., data, constraints = nsgp_constraints(increasing = "a"))
  grid <- cbind(a = seq(1.05, 4.95, 0.01), data[1, c("b", "c", "g", "code")], row.names = NULL)
  expect_true(all(diff(predict(fit, grid)) >= -1e-12))
  expect_lt(chosen_member(fit)$train_mse, 0.2)
})

test_that("coefficients are the likeliest unless a term separates the classes", {
  withr::local_seed(1)
  data <- data.frame(x = stats::rnorm(400), g = rep(c("rare", "usual"), c(20, 380)))
  data$y <- stats::rbinom(400, 1, stats::plogis(1.5 * data$x))
  model <- stats::glm(y ~ x, stats::binomial(), data)
  fit <- sum_fit(y ~ x, data, "binomial")
  expect_equal(predict(fit), unname(model$fitted.values), tolerance = 1e-6)
  data$y[1:20] <- 1
  fit <- suppressWarnings(sum_fit(y ~ ., data, "binomial"))
  expect_match(chosen_member(fit)$formula, "g == ")
  expect_lt(max(abs(coef(fit))), 8)
  for (label in fit$candidates$label) expect_false(anyDuplicated(label_terms(label, fit)) > 0)
  expect_output(print(fit), "shrunk")
})

test_that("a long sum is a table with lm()'s intervals, largest first", {
  withr::local_seed(1)
  data <- as.data.frame(matrix(stats::rnorm(200 * 5), 200))
  data$y <- 3 + drop(as.matrix(data) %*% c(1, -5, 3, 2, -4)) + stats::rnorm(200)
  lines <- utils::capture.output(print(sum_fit(y ~ ., data)))
  table <- utils::read.table(text = lines[4:8])
  line <- stats::lm(y ~ ., data)
  variances <- sort(stats::coef(line)[-1]^2 * vapply(data[1:5], stats::var, 0), decreasing = TRUE)
  expect_identical(table[[6]], names(variances))
  expect_equal(table[[5]], sprintf("%.0f%%", 100 * variances / sum(variances)))
  ends <- signif(confint(line)[table[[6]], ], 3)
  expect_equal(as.matrix(table[c(2, 4)]), ends, ignore_attr = TRUE)
})

test_that("a formula reads as plain only if each term does", {
  variables <- data.frame(term = c(1:4, 5L), level = c(0L, 0L, 0L, 0L, 1L))
  variables$code <- variables$core_code <- c("a", "b", "c", "d", '(g == "u")')
  readings <- c(
    "2 + a * b / (c + 1) - log(d)" = "plain", "a * b^2 * sqrt(c) / d" = "plain",
    '3 * exp(2 * log(a) + b * (g == "u"))' = "plain", "1 + exp(2 * log(a))" = "nested",
    "1 + c / (a + b)" = "plain", "1 + c / (a * b + 2)" = "nested", "(a + 1 / a)^2" = "nested",
    "a * b * c / (d + 1)" = "nested", "sin(a)" = "nested", "a^0.01" = "nested", "a^b" = "nested",
    'a * (2 + (g == "u"))' = "tangled"
  )
  tokens <- variable_tokens(as_expressions(names(readings)), variables, "x", NULL)
  expect_identical(cpp_readings(tokens, variables), unname(readings))
})

test_that("a law that is not plain is chosen, unless the form is additive", {
  skip_on_cran()
  data <- law_data(sin(2 * a) * b, noise = 0.02)
  start <- "sin(2.1 * a) * b"
  star <- function(form) {
    control <- quick_control(form = form)
    fit <- quick_nsgp(y ~ a + b, data, family = "gaussian", control = control, start = start)
    chosen_member(fit)$formula
  }
  expect_match(star("auto"), "sin")
  expect_no_match(star("additive"), "sin|cos")
})

test_that("a user's phi moves the star", {
  data <- law_data(log(a), n = 60, noise = 0.12)
  expect_gt(chosen_member(sum_fit(y ~ a, data))$size, 1)
  expect_identical(chosen_member(sum_fit(y ~ a, data, objective = c(size = -1000)))$core, "a")
})

test_that("no constant stands in for a missing intercept, and a constant has rivals", {
  fit <- quick_nsgp(y ~ 0 + x, data.frame(x = 1:20, y = 101:120), control = quick_control(40))
  expect_gt(min(front(fit)$train_mse), 1e-5)
  expect_no_match(chosen_member(sum_fit(y ~ 0 + x, fit$data))$formula, "pmin[(]x, 2[)]")
  fit <- sum_fit(y ~ ., law_data(0, n = 40, noise = 1, seed = 2))
  expect_identical(chosen_member(fit)$core, "0")
  expect_gte(nrow(listed_formulas(fit, front_table(fit), NULL)), 3)
})

test_that("the score of a line is its likelihood and its prices", {
  data <- law_data(5 + a, n = 50, noise = 1)
  fit <- sum_fit(y ~ a + b, data)
  star <- select_member(fit, NULL)
  line <- stats::lm(y ~ a, data)
  error <- 1 - summary(line)$r.squared
  optimism <- sum(stats::rstandard(line, type = "predictive")^2) / stats::deviance(line)
  number <- function(importance) log1p(0.6 * 25 / error * (importance + 0.2)) / 2
  price <- 3 + log(2) - 0.7 + number(1) + number(1 - error)
  expect_identical(star$core, "a")
  expect_equal(star$price, price)
  expect_equal(star$description, price + 25 * log(error * optimism^0.35))
})

test_that("gaps cost only the formulas that use them", {
  skip_on_cran()
  data <- law_data(5 + 2 * a + 0.5 * b, noise = 1)
  data$c[1:90] <- NA
  data$a[191:200] <- NA
  expect_message(fit <- sum_fit(y ~ ., data), "Dropped 10 rows")
  expect_equal(predict(fit), unname(stats::fitted(stats::lm(y ~ a + b, data))))

  data <- law_data(5 + 2 * a + b, noise = 1)
  data$g <- rep(c("u", "v", NA, "v"), 50)
  data$y <- data$y + 3 * is.na(data$g) + 4 * (seq_len(200) <= 60)
  data$b[1:60] <- NA
  expect_no_message(fit <- sum_fit(y ~ ., data))
  line <- stats::lm(y ~ a + ifelse(is.na(b), 0, b) + is.na(b) + is.na(g), data)
  expect_equal(predict(fit, data), unname(stats::fitted(line)))
  expect_equal(eval_on(chosen_member(fit)$formula, data), predict(fit))
  expect_equal(nobs(evolve(fit, generations = 1)), 200)

  law <- law_data(a * b)
  law$b[1:60] <- NA
  expect_message(fit <- sum_fit(y ~ ., law), "Dropped 60 rows")
  expect_lt(chosen_member(fit)$train_mse, 1e-20)
})

test_that("the simple model is the best for the fit's own loss, and its error holds", {
  data <- law_data(exp(a - b / 2), n = 80)
  data$y <- data$y * withr::with_seed(1, stats::rgamma(80, 20, 20))
  baseline <- sum_fit(y ~ a + b, data, "relative")$baseline
  left_out <- vapply(1:80, function(row) {
    model <- stats::glm(y ~ a + b, stats::Gamma("log"), data[-row, ])
    stats::predict(model, data[row, ], type = "response")
  }, 0)
  expect_identical(baseline$name, "a log-linear glm()")
  losses <- stats::Gamma()$dev.resids(data$y, left_out, 1)
  expect_equal(baseline$loss, mean(losses), tolerance = 0.01)

  wide <- withr::with_seed(1, as.data.frame(matrix(stats::rnorm(2100 * 41), 2100)))
  wide$V1 <- factor(wide$V1 + 2 * wide$V2 > 0)
  claimed <- sum_fit(V1 ~ ., wide[1:100, ], "binomial")$baseline
  control <- quick_control(0)
  tested <- quick_nsgp(V1 ~ ., wide[1:100, ], validation = wide[-(1:100), ], control = control)
  expect_identical(claimed$name, "the lasso")
  expect_equal(claimed$loss, tested$baseline$loss, tolerance = 0.25)
})

test_that("the lasso meets its conditions of optimality", {
  x <- withr::with_seed(1, matrix(stats::rnorm(300), 50))
  gram <- crossprod(x)
  products <- drop(crossprod(x, x[, 1] - 2 * x[, 2]))
  beta <- cpp_lasso(gram, products, rep(15, 6), double(6))
  slopes <- products - drop(gram %*% beta)
  expect_equal(slopes[1:2], c(15, -15), tolerance = 1e-3)
  expect_true(all(beta[3:6] == 0 & abs(slopes[3:6]) < 15))
})

test_that("no curve is a step in disguise", {
  data <- data.frame(x = rep(0:3, 25))
  data$y <- 2 * (data$x == 0) + withr::with_seed(1, stats::rnorm(100, sd = 0.3)) + 0.05 * data$x
  fit <- quick_nsgp(y ~ x, data, family = "gaussian", validation = NULL)
  expect_match(chosen_member(fit)$core, "x (>|==) 0")
  rates <- unlist(lapply(fit$candidates$constants, function(own) own$value[own$kind == "inner"]))
  expect_lt(max(abs(rates), 0), 1e4)
})

test_that("a line in a year is centred, and one row gets no term of its own", {
  skip_on_cran()
  data <- law_data(a + 0.5 * b, n = 60, noise = 0.5)
  data$g <- rep(c("odd", "usual"), c(1, 59))
  data$y[1] <- data$y[1] + 5
  expect_no_match(chosen_member(sum_fit(y ~ ., data))$core, "g ==")
  data <- kinked_table()
  data$year <- 1990 + data$c
  data$y <- data$y + data$c
  expect_match(chosen_member(sum_fit(y ~ . - c, data))$core, "(year - 1991)", fixed = TRUE)
})

test_that("a short sum with strong effects is not shrunk to a fit worse than that of glm()", {
  fit <- quick_nsgp(am ~ wt + hp, mtcars, family = binomial(), validation = NULL)
  reference <- stats::glm(am ~ wt + hp, binomial(), mtcars)
  expect_lt(deviance(fit), 1.001 * deviance(reference))
})

test_that("the print says once what a gap counts as, and no rival has a term for a few gaps", {
  data <- law_data(5 + 2 * a + b, noise = 1)
  data$b[1:60] <- NA
  data$c[198:200] <- NA
  data$y[198:200] <- data$y[198:200] + 2
  fit <- suppressMessages(sum_fit(y ~ ., data))
  fill <- fit$blueprint$predictors[[2]]$fill
  lines <- utils::capture.output(fit)
  expect_identical(lines[2], sprintf("  A missing b counts as %s.", fill))
  expect_no_match(lines, "ifelse|is.na[(]c[)]")
  expect_match(chosen_member(fit)$formula, sprintf("ifelse(is.na(b), %s, b)", fill), fixed = TRUE)
})

test_that("a threshold is a short number, though the column was stored in single precision", {
  data <- law_data(3 * (a > 2.5) + 2 * (b > 4), n = 600, noise = 1)
  data[1:3] <- lapply(data[1:3], function(x) round(x * 2^20) / 2^20)
  expect_no_match(front(sum_fit(y ~ ., data))$formula, "[<>] [0-9.]{7}")
})

test_that("an ordered factor with a steady trend keeps its levels apart", {
  skip_if_not_installed("MASS")
  claims <- Claims ~ District + Group + Age + offset(log(Holders))
  fit <- sum_fit(claims, MASS::Insurance, poisson())
  risks <- predict(fit, transform(MASS::Insurance[c(1, 5, 9, 13), ], Holders = 1))
  expect_true(all(diff(risks) > 0))
})

test_that("a term that separates the classes in a large table keeps its prior", {
  data <- law_data(0, 3000)
  data$g <- rep(c("u", "v", "v", "v"), 750)
  data$y <- withr::with_seed(2, stats::runif(3000) < stats::plogis(data$a - 5)) | data$g == "u"
  fit <- suppressWarnings(sum_fit(y ~ a + g, data, stats::binomial()))
  expect_true(select_member(fit, NULL)$shrunk)
  expect_lt(max(abs(confint(fit))), 100)
})

test_that("no product inside exp() is wild within the ranges of its variables", {
  data <- law_data(0, 400, low = 0, high = 1)
  data$a <- data$a / ifelse(data$b > 0.5, 50, 1)
  noise <- withr::with_seed(2, stats::runif(400))
  data$y <- exp(2 * data$c + 60 * data$a * (data$b > 0.5)) + noise
  corner <- data.frame(a = 0.9, b = 0.9, c = 0.5)
  expect_lt(predict(sum_fit(y ~ ., data), corner), 100 * max(data$y))
})

test_that("a part of a curve is not added only to make the curve's product cheaper", {
  skip_on_cran()
  skip_if_not_installed("carData")
  rows <- stats::na.omit(carData::Leinhardt)
  fit <- quick_nsgp(infant ~ ., rows, control = nsgp_control(), validation = NULL)
  constants <- tidy(fit, constants = TRUE)
  ratios <- constants$estimate / constants$std.error
  expect_gte(length(ratios), 3)
  expect_gt(min(abs(ratios)), 1)
})

test_that("a formula that both searches find has one score, whatever the kernels", {
  scores <- vapply(c("baseline", "avx2", "avx512"), function(kernels) {
    withr::local_options(legible.kernels = kernels)
    fit <- sum_fit(am ~ wt, mtcars, stats::binomial(), settings = list(operators = "+"))
    select_member(fit, NULL)$description
  }, 0)
  expect_lt(diff(range(scores)), 1e-4)
})

test_that("amid much noise, a short law beats the long sum that imitates it", {
  skip_on_cran()
  data <- law_data(a * b * sin(c), n = 2000, noise = 4)
  fit <- quick_nsgp(y ~ ., data, control = nsgp_control(), validation = NULL)
  star <- select_member(fit, NULL)
  expect_gt(star$error, most_error_of_law)
  expect_lte(star$size, 8)
  expect_equal(predict(fit, data), with(data, a * b * sin(c)), tolerance = 0.05)
})

test_that("a short law that explains a third of the outcome beats a constant", {
  skip_on_cran()
  data <- law_data(sin(2 * a * b), n = 2000, noise = 1, high = 3)
  fit <- quick_nsgp(y ~ ., data, control = nsgp_control(), validation = NULL)
  expect_gt(stats::cor(predict(fit, data), with(data, sin(2 * a * b))), 0.99)
})

test_that("an exp() with no rate is an artefact only where it spans tens of units", {
  is_bare <- function(expr, x) {
    has_bare_exp(list(
      expr = expr, constants = data.frame(name = "b1", value = 1), columns = list(x = x),
      n = length(x)
    ))
  }
  expect_true(is_bare(quote(1 / (exp(x) + b1)), 1:100 + 0))
  expect_false(is_bare(quote(1 / (exp(x) + b1)), 1:10 + 0))
  expect_false(is_bare(quote(exp(b1 * x)), 1:100 + 0))
})

test_that("a sudden change is a step, although a hinge fits better than any step on offer", {
  data <- data.frame(year = 1871:1970, y = as.vector(Nile))
  fit <- sum_fit(y ~ year, data)
  expect_equal(predict(fit), stats::ave(data$y, data$year > 1898))
})

test_that("separate effects amid noise keep an intercept that is about zero", {
  for (seed in 1:3) {
    data <- law_data(2 * a - 3 * b, noise = 2, seed = seed)
    fit <- quick_nsgp(y ~ a + b, data, family = gaussian(), validation = NULL)
    line <- stats::lm(y ~ a + b, data)
    expect_equal(confint(fit)[rownames(confint(line)), ], confint(line), tolerance = 1e-6)
  }
})

test_that("a gain in accuracy counts only if it is not all on a few wild rows", {
  data <- law_data(a + 0.2 * sin(3 * b), n = 50, noise = 0.02)
  gains <- function(text, data, size = 20) {
    part <- whole_part(list(), list(x = data[1:3], y = data$y, data = data))
    gains_on_many_rows(data.frame(formula = c("a", text), size), part, new_family("gaussian"))
  }
  expect_true(gains("a + 0.2 * sin(3 * b)", data))
  data$y[7] <- data$y[7] + 9
  spike <- sprintf("a + 9 * exp(-1e9 * (c - %.15g)^2)", data$c[7])
  expect_false(gains(spike, data))
  expect_false(gains(spike, data[rep(1:50, 8), ]))
  expect_false(gains(paste("1.01 *", spike), data, size = 10))
  expect_true(gains("a + 0.2 * sin(3 * b)", data, size = 10))
})

test_that("a robust fit stars a nested law amid wild outcomes", {
  law <- "sqrt((a - b)^2 + (c - 3)^2)"
  for (seed in 1:3) {
    data <- law_data(sqrt((a - b)^2 + (c - 3)^2), n = 60, noise = 0.04, seed = seed)
    clean <- eval_on(law, data)
    data$y[1:6] <- c(9, -6, 7, -4, 11, -8)
    fit <- sum_fit(y ~ ., data, "robust", start = law)
    expect_equal(unname(fitted(fit)), clean, tolerance = 0.03)
  }
})

test_that("no term is bent through a wild outcome, but a long-tailed predictor keeps its own", {
  for (seed in c(4, 7, 12, 14)) {
    withr::local_seed(seed)
    data <- as.data.frame(matrix(stats::runif(4800), 600))
    data$g <- sample(letters[1:4], 600, TRUE)
    data$y <- stats::rt(600, 2.5)
    fit <- quick_nsgp(y ~ ., data, validation = NULL)
    expect_equal(unname(fitted(fit)), rep(mean(data$y), 600), tolerance = 1e-3)
  }
  data$V1 <- c(3000, 2000, stats::rlnorm(598, 0, 1.5))
  data$y <- 50 - 0.2 * data$V1 + stats::rnorm(600)
  fit <- sum_fit(y ~ ., data)
  expect_equal(fitted(fit), stats::fitted(stats::lm(y ~ V1, data)), tolerance = 0.01,
    ignore_attr = TRUE
  )
})

test_that("amid noise, a wave over a few codes or a variable's power of another is no law", {
  withr::local_seed(1)
  star <- function(data, start, ...) {
    select_member(sum_fit(y ~ ., data, start = start, ...), NULL)$label
  }
  free <- list(form = "free")
  codes <- data.frame(a = sample(1:3, 900, TRUE), b = sample(1:4, 900, TRUE))
  codes$y <- cos(codes$a * codes$b) + stats::rnorm(900)
  expect_match(star(codes, "cos(a * b)", settings = free), "cos(", fixed = TRUE)
  expect_no_match(star(codes, "cos(a * b)"), "cos|sin")
  data <- data.frame(
    a = stats::runif(200, 0.3, 2), b = stats::runif(200, -1, 2), c = stats::runif(200, 0, 2)
  )
  law <- "a^b + c"
  data$y <- eval_on(law, data) + stats::rnorm(200, sd = 0.3)
  expect_match(star(data, law, settings = free), "a^b", fixed = TRUE)
  expect_no_match(star(data, law), "a^b", fixed = TRUE)
  data$y <- eval_on(law, data) + stats::rnorm(200, sd = 0.01)
  expect_match(star(data, law), "a^b", fixed = TRUE)
})

test_that("a long formula with a level inside its arithmetic is starred only if it is exact", {
  withr::local_seed(1)
  data <- transform(law_data(a, n = 300), g = c("p", "q"))
  law <- 'sin(a * b / (1 + (g == "p"))) * c + cos(a + b * c)'
  star <- function(noise, ...) {
    data$y <- eval_on(law, data) + stats::rnorm(300, sd = noise)
    select_member(sum_fit(y ~ ., data, start = law, ...), NULL)$reading
  }
  expect_equal(star(0), "tangled")
  expect_equal(star(0.3, settings = list(form = "free")), "tangled")
  expect_equal(star(0.3), "plain")
})

# The description of a formula whose constants are fitted to the data.
described <- function(texts, data, ...) sum_fit(y ~ ., data, start = texts, ...)$rivals$description

test_that("a slope in one level costs the same, whichever level spells the shift", {
  withr::local_seed(1)
  data <- data.frame(a = stats::runif(200, 1, 5), g = c("p", "q"))
  data$y <- (data$g == "p") * (data$a + 1) + stats::rnorm(200)
  lengths <- described(paste0('2 * (g == "', c("p", "q"), '") + 3 * a * (g == "p")'), data)
  expect_equal(lengths[1], lengths[2], tolerance = 1e-3)
})

test_that("a function that a variable has only in a product costs extra, and its own curve not", {
  withr::local_seed(1)
  data <- data.frame(a = stats::runif(400, 1, 9), b = stats::rnorm(400), c = stats::rnorm(400))
  data$y <- data$a + 3 * log(data$a) * (1 + data$b) + data$b + data$c + stats::rnorm(400, sd = 6)
  texts <- paste("2 * a + 3 * b + 4 * c +", c("5 * log(a)", "5 * a * b", "5 * log(a) * b"))
  at <- function(price) {
    control <- quick_control(0)
    control$tuning <- list(prices = list(spare_shape = price))
    quick_nsgp(y ~ ., data, family = "gaussian", start = texts, validation = NULL,
      control = control
    )$rivals$description
  }
  # With 400 rows, reading costs twice what it does with 100.
  expect_equal(at(0.25) - at(0), c(0, 0, 0.5), tolerance = 1e-6)
})

test_that("a year is centred in a product too, so that no two terms cancel", {
  for (seed in 1:3) {
    withr::local_seed(seed)
    data <- data.frame(year = sample(1990:2020, 600, TRUE), g = c("p", "q"))
    data$y <- (data$g == "p") * (2 + (data$year - 1990) / 10) + data$year / 10 + stats::rnorm(600)
    fit <- sum_fit(y ~ ., data)
    expect_no_match(select_member(fit, NULL)$label, "[^(]year")
    expect_equal(predict(fit), unname(stats::fitted(lm(y ~ g * year, data))), tolerance = 1e-4)
  }
})
