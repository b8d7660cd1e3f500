test_that("settings and families print", {
  expect_snapshot({
    nsgp_control()
    nsgp_paper()
    quantile_loss(0.9)
  })
})

# With so little to choose from, a better search leaves these texts alone.
test_that("a fit and its summary print", {
  control <- nsgp_control(4, 0, operators = "+", max_size = 3)
  line <- function(...) quick_nsgp(..., control = control, validation = NULL)
  without_counts <- function(lines) sub("evaluated [0-9,]+", "evaluated N", lines)
  expect_snapshot(transform = without_counts, {
    line(weight ~ height, women)
    line(am == 1 ~ wt, mtcars)
    line(breaks ~ tension == "L", warpbreaks, family = poisson())
    line(weight ~ 1, women)
    summary(line(weight ~ height, women))
  })
})

test_that("a fit with validation rows prints, and `n` limits its rivals", {
  fit <- fit_with_front(verbs_formulas, validation = 0.25, family = gaussian())
  expect_snapshot({
    fit
    print(fit, n = 1)
  })
  expect_snapshot(print(fit, n = 0), error = TRUE)
})

test_that("the summary writes constants in the thousands without an exponent", {
  fit <- quick_nsgp(weight ~ height, women * 1000, template = ~ a + b * height)
  expect_output(print(summary(fit)), "a +-87520 +5940 ")
})
