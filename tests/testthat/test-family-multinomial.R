skip_if_not_installed("nnet")
rows <- outcome_data()

multinom <- function(formula, weights = NULL) {
  rlang::inject(
    nnet::multinom(formula, rows, !!weights, Hess = TRUE, trace = FALSE, reltol = 1e-15)
  )
}

test_that("a linear template is multinom(), with weights", {
  reference <- multinom(kind ~ a + I(g == "q"), weights = rows$w)
  fit <- given_formula(kind ~ a + g, rows, template = ~ k + m * a + d * (g == "q"), weights = w)
  expect_same_optimum(fit, c(t(coef(reference))), vcov(reference), logLik(reference))
  expect_named(coef(fit), paste(rep(c("two b", "three"), each = 3), c("k", "m", "d"), sep = ":"))
  expect_equal(predict(fit, rows), fitted(reference), tolerance = 1e-5, ignore_attr = TRUE)
  expect_identical(predict(fit, rows, type = "class"), predict(reference, rows))
})

test_that("a term that every class needs is multinom()'s, against the first class", {
  reference <- multinom(kind ~ a)
  fit <- given_formula(kind ~ a, rows)
  expect_same_optimum(fit, c(t(coef(reference))), vcov(reference), logLik(reference))
  expect_named(coef(fit), colnames(vcov(reference)))
  ends <- predict(fit, data.frame(a = 2), type = "prob", interval = "confidence")
  chance <- ends[1, "one", "fit"]
  slopes <- -rep(ends[1, -1, "fit"], each = 2) * c(1, 2) / (1 - chance)
  reach <- qnorm(0.975) * sqrt(drop(slopes %*% vcov(reference) %*% slopes))
  expect_equal(
    unname(ends[1, "one", -1]), plogis(qlogis(chance) + c(-reach, reach)), tolerance = 1e-4
  )
})

test_that("classes share the terms that they need, and have no others", {
  skip_on_cran()
  data <- withr::with_seed(1, {
    data <- data.frame(a = rlnorm(4000), b = rnorm(4000), c = rnorm(4000), d = rnorm(4000))
    scores <- with(data, cbind(0, log(a), 2 * log(a), -log(a) + 1.5 * b * c, log(a) / 2))
    cbind(data, y = factor(letters[max.col(scores - log(rexp(20000)))]))
  })
  fit <- quick_nsgp(y ~ ., data, validation = NULL)
  constants <- coef(fit)[!grepl("Intercept", names(coef(fit)))]
  truth <- c("b:log(a)" = 1, "c:log(a)" = 2, "d:log(a)" = -1, "d:b * c" = 1.5, "e:log(a)" = 0.5)
  expect_mapequal(round(2 * constants) / 2, truth)
  expect_output(print(fit), "\n +[.] +[.] +[.] +1[.][0-9]+ +[.]  b [*] c\n")
})

test_that("separated classes get finite constants, and noise a constant", {
  fit <- quick_nsgp(Species ~ ., iris, validation = NULL)
  expect_gt(mean(predict(fit, type = "class") == iris$Species), 0.95)
  expect_gt(min(predict(fit)[iris$Species == "versicolor", ]), 1e-15)
  expect_no_match(paste(capture.output(fit), collapse = ""), "multinom")
  noise <- quick_nsgp(gl(3, 1, 150) ~ a + b + site, rows, validation = NULL)
  expect_equal(predict(noise, rows[1, ]), matrix(1 / 3, 1, 3, dimnames = list(NULL, 1:3)))
})

test_that("the simple model of the print and of assess() is multinom()", {
  fit <- given_formula(kind ~ a + b, rows)
  loss <- function(training, test) {
    chances <- predict(nnet::multinom(kind ~ a + b, training, trace = FALSE), test, "probs")
    -log(rbind(chances)[cbind(seq_len(nrow(test)), test$kind)])
  }
  new <- outcome_data(seed = 2)
  expect_equal(tidy(assess(fit, new))$linear[1], mean(loss(rows, new)), tolerance = 1e-3)
  skip_on_cran()
  left_out <- vapply(seq_len(nrow(rows)), function(row) loss(rows[-row, ], rows[row, ]), 0)
  expect_equal(fit$baseline$loss, 2 * mean(left_out), tolerance = 0.01)
})

test_that("the exports give predict()'s chances at any score", {
  fit <- given_formula(kind ~ a, rows, template = ~ k + m * a + d * log(a))
  far <- data.frame(a = c(1e4, 1e-300, 0, NA, 2))
  chances <- suppressMessages(suppressWarnings(predict(fit, far)))
  expect_equal(rowSums(chances), c(1, 1, NA, NA, 1))
  expect_equal(as.function(fit)(far), chances)
  skip_if_not_installed("RSQLite")
  skip_if_not_installed("dbplyr")
  con <- withr::local_db_connection(DBI::dbConnect(RSQLite::SQLite()))
  RSQLite::initExtension(con)
  DBI::dbWriteTable(con, "far", far)
  query <- paste("SELECT", toString(unlist(to_sql(fit, con))), "FROM far")
  expect_equal(as.matrix(DBI::dbGetQuery(con, query)), chances, ignore_attr = TRUE)
})

test_that("classes without a predictor get their shares", {
  fit <- expect_silent(given_formula(kind ~ 1, rows))
  expect_equal(predict(fit, rows[1, ])[1, ], c(proportions(table(rows$kind))), tolerance = 1e-6)
  expect_error(given_formula(kind ~ 0 + a, rows), "`0 +` cannot", fixed = TRUE)
})

test_that("classes may have any names, in any order", {
  fit <- given_formula(kind ~ a + g, rows)
  odd <- c("deparse.level", "\"); stop(\"", "")
  other <- given_formula(factor(kind, rev(levels(kind)), odd) ~ a + g, rows)
  expect_equal(predict(other)[, 3:1], predict(fit), tolerance = 1e-3, ignore_attr = TRUE)
  expect_identical(colnames(predict(other)), odd)
})

test_that("parsnip takes many classes, in order or not", {
  skip_on_cran()
  skip_if_not_installed("parsnip")
  spec <- symbolic_reg("classification", generations = 3, population = 20)
  for (formula in c(kind ~ a + g, grade ~ a + g)) {
    model <- withr::with_seed(1, parsnip::fit(spec, formula, rows))
    own <- predict(model$fit, rows, type = "prob", interval = "confidence")
    expect_equal(as.matrix(predict(model, rows, type = "prob")), own[, , 1], ignore_attr = TRUE)
    expect_equal(predict(model, rows, type = "conf_int")[[4]], own[, 2, "upr"])
    expect_equal(predict(model, rows)[[1]], predict(model$fit, rows, type = "class"))
  }
})

test_that("classes that cannot be fitted are refused with the cause", {
  expect_snapshot(error = TRUE, {
    nsgp(Species ~ ., iris[1:101, ])
    nsgp(factor(id) ~ a, rows)
    nsgp(a ~ b, rows, family = "ordinal")
    nsgp(kind ~ a + offset(b), rows, start = "log(a)")
  })
})
