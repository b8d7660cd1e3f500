# Saves small fits and counts in the current format, for the test that old files still open.
# Run it from the package's root when the format version rises, and keep the older fixtures.
library(legible)

saved_case <- function(formula, data, type, ...) {
  first <- seq(1, nrow(data), 2)
  fit <- aweml(formula, data[first, ], ...)
  counts <- aweml_count(fit, data[-first, ])
  data <- data[seq(2, nrow(data), length.out = 6), ]
  list(
    fit = fit, counts = counts, data = data, predicted = predict(fit, data, type),
    after_counts = predict(learn(fit, counts), data, type)
  )
}

short <- aweml_control(depth = 2)
cases <- list(
  saved_case(Species ~ ., iris, "prob", control = aweml_control(graphs = 1, depth = 2)),
  saved_case(Species ~ ., iris, "prob", control = short),
  saved_case(mpg ~ log(wt) + factor(am) + hp, mtcars, "numeric", control = short),
  saved_case(Temp ~ Ozone + Wind + ordered(Month), airquality, "numeric", method = "rulebook"),
  saved_case(sex ~ FL + RW + CL, MASS::crabs, "prob", method = "rulebook")
)
name <- sprintf("aweml-format-%d.rds", cases[[1]]$fit$format_version)
saveRDS(cases, file.path("tests", "testthat", "fixtures", name), compress = "xz")
