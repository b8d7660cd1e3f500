skip_if_not_installed("MASS")
rows <- outcome_data()

test_that("a linear score is polr(), with its cuts and chances", {
  reference <- MASS::polr(
    grade ~ a + I(g == "q"), rows, w, Hess = TRUE, control = list(reltol = 1e-14)
  )
  fit <- given_formula(grade ~ a + g, rows, template = ~ m * a + d * (g == "q"), weights = w)
  expect_same_optimum(fit, coef(reference), vcov(reference), logLik(reference))
  expect_equal(fit$uncertainty$own, reference$zeta, tolerance = 1e-5)
  expect_equal(
    tcrossprod(fit$uncertainty$own_root), vcov(reference)[3:5, 3:5], tolerance = 1e-4,
    ignore_attr = TRUE
  )
  expect_equal(
    predict(fit, rows, type = "prob"), fitted(reference), tolerance = 1e-5, ignore_attr = TRUE
  )
  expect_identical(predict(fit, rows, type = "class"), as.ordered(predict(reference, rows)))
  searched <- given_formula(grade ~ a + g, rows, weights = w)
  line <- grep("^[0-9.]+ [*] a [+] [0-9.]+ [*] [(]g == \"q\"[)]$", front_table(searched)$formula)
  expect_equal(logLik(searched, which = line), logLik(fit))
})

test_that("a chance's interval follows from the covariance of constants and cuts", {
  reference <- MASS::polr(grade ~ a, rows, Hess = TRUE, control = list(reltol = 1e-14))
  fit <- given_formula(grade ~ a, rows, template = ~ m * a)
  ends <- predict(fit, data.frame(a = 2), type = "prob", interval = "confidence")
  slopes <- c(-2, 1, 0, 0)
  error <- sqrt(drop(slopes %*% vcov(reference) %*% slopes))
  lowest <- reference$zeta[[1]] - 2 * coef(reference)[[1]]
  expect_equal(
    unname(ends[1, "1", ]), plogis(lowest + c(0, -1, 1) * qnorm(0.975) * error), tolerance = 1e-4
  )
})

test_that("a class that only the held-out rows have gets no chance", {
  part <- list(rows = 1:6, y = c(0, 0, 2, 2, 3, 3), weights = rep(1, 6), evidence = list(kind = ""))
  fit <- list(
    family = new_family("ordinal"), blueprint = list(outcome = list(levels = letters[1:4]))
  )
  given <- with_predictor(part_rows(part, fit), rep(0, 6), fit$family)
  found <- summarise_ordinal(fit, given, list(own = given$own, own_root = diag(2)))
  expect_equal(c(ordinal_chances(0, found)$values), c(1, 0, 1, 1) / 3)
})
