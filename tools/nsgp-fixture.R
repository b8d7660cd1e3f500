# Stores fits in the current format, with what they should give when a later release opens them.
# Run it once for each new format version; the fixtures of released versions never change.
library(legible)

set.seed(1)
controls <- list(
  nsgp_control(population = 30, generations = 10), nsgp_paper(population = 30, generations = 5)
)
cases <- lapply(controls, function(control) {
  fit <- nsgp(mpg ~ log(wt) + factor(cyl) + hp, mtcars, weights = mtcars$gear, control = control)
  list(fit = fit, front = front(fit), predictions = predict(fit, mtcars))
})
path <- sprintf("tests/testthat/fixtures/nsgp-format-%d.rds", cases[[1]]$fit$format_version)
stopifnot("this format already has its fixture" = !file.exists(path))
saveRDS(cases, path, compress = "xz")
