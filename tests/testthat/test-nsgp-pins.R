# Seeded results of the default search. A change that is meant to move them records them again; one
# that only moves code must not.

test_that("the default search gives its pinned results", {
  # Other processors and maths libraries round differently, and so take other paths.
  skip_if_not(R.version$arch == "x86_64" && Sys.info()[["sysname"]] == "Linux")
  skip_on_cran()
  withr::local_options(legible.kernels = "baseline")
  pin <- function(...) {
    fit <- suppressMessages(quick_nsgp(..., validation = NULL, control = quick_control(20)))
    star <- select_member(fit, NULL)
    cat(star$label, sprintf(
      "%.3f nats, %d formulas tried, %d on the front\n",
      star$description, as.integer(max(fit$history$evaluations)), nrow(front(fit))
    ), sep = "\n")
  }
  expect_snapshot({
    pin(y ~ ., law_data(a * exp(-b / 3) / c, n = 60))
    pin(Volume ~ ., trees, family = gaussian())
    pin(Volume ~ ., trees, family = "relative")
    pin(Volume ~ ., trees, family = Gamma("log"))
    pin(dist ~ speed, cars, family = "robust")
    pin(dist ~ speed, cars, family = quantile_loss(0.8))
    pin(am ~ wt + hp, mtcars, family = binomial())
    pin(stations ~ mag, quakes[1:100, ], family = poisson())
    pin(stations ~ mag, quakes[1:100, ], family = "negbin")
    pin(rate ~ conc, Puromycin, template = ~ top * conc / (k + conc))
    pin(Volume ~ ., trees, template = ~ Height * hole(Girth))
    pin(circumference ~ age, Orange, group = "Tree")
  })
})
