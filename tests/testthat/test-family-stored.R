test_that("stored fits of censored outcomes and many classes predict as they did", {
  skip_if_not_installed("survival")
  stored <- readRDS(test_path("fixtures", "nsgp-outcomes-format-3.rds"))
  expect_setequal(
    vapply(stored$cases, function(case) case$fit$family$name, ""),
    Filter(function(name) has_own_likelihood(new_family(name)), names(family_specs()))
  )
  for (case in stored$cases) {
    predict_with <- function(more) do.call(predict, c(list(case$fit, stored$data), more))
    expect_equal(lapply(case$requests, predict_with), case$predictions)
    expect_equal(coef(case$fit), case$coef)
    expect_output(print(case$fit), "Fitted to 60 rows")
  }
})
