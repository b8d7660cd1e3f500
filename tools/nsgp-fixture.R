# Stores fits in the current format, with what they should give when a later release opens them.
# Run it once for each new format version; the fixtures of released versions never change.
library(legible)

data <- transform(mtcars, cyl = factor(cyl), manual = am == 1, day = as.Date("1974-03-01") + 1:32)
data$gappy <- replace(data$wt, c(3, 9, 14, 20, 27), NA)
quick <- function(...) nsgp_control(population = 30, generations = 10, ...)
shapes <- nsgp_constraints(decreasing = "wt", bounds = c(0, Inf))
settings <- list(
  default = list(mpg ~ log(wt) + cyl + hp + day, weights = data$gear),
  paper = list(mpg ~ wt + hp, control = nsgp_paper(population = 30, generations = 5)),
  held_out = list(mpg ~ 0 + wt + hp, validation = 0.25, family = "relative"),
  classes = list(manual ~ wt),
  counts = list(carb ~ hp + offset(log(gear)), family = poisson()),
  robust = list(mpg ~ wt, family = "robust", start = "1 / wt"),
  quantile = list(mpg ~ wt, family = quantile_loss(0.75)),
  template = list(mpg ~ wt + hp, template = ~ top * hole(hp) / (k + wt)),
  groups = list(mpg ~ wt, group = "cyl"),
  shapes = list(mpg ~ wt + hp, constraints = shapes),
  units = list(qsec ~ wt, constraints = nsgp_constraints(units = c(qsec = "s", wt = "kg"))),
  clusters = list(mpg ~ wt + hp, cluster = "carb"),
  frequencies = list(mpg ~ wt, weights = hardhat::frequency_weights(data$gear), validation = 0.25),
  negbin = list(hp ~ wt, family = "negbin"),
  quasi = list(carb ~ hp, family = quasipoisson()),
  bare = list(mpg ~ wt + hp, weights = quote(1 / disp), keep_data = FALSE),
  gaps = list(mpg ~ gappy + hp + cyl, control = quick(form = "additive")),
  islands = list(mpg ~ wt + hp, control = quick(islands = 2))
)

set.seed(1)
cases <- lapply(settings, function(own) {
  if (is.null(own$control)) own$control <- quick()
  fit <- do.call(nsgp, c(own, list(data = data)))
  list(fit = fit, front = front(fit), predictions = predict(fit, data), coef = coef(fit))
})
path <- sprintf("tests/testthat/fixtures/nsgp-format-%d.rds", cases[[1]]$fit$format_version)
stopifnot("this format already has its fixture" = !file.exists(path))
saveRDS(list(data = data, cases = cases), path, compress = "xz")
