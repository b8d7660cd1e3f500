# The rows of each part in run `k` of a single data set.
split_of_run <- function(experiment, data, k) {
  seed <- plan_seeds(experiment$settings)[experiment$runs$run == k][1]
  with_private_seed(seed, split_80_10_10(data))
}

expect_errors_match_text <- function(experiment, data) {
  for (k in seq_len(experiment$settings$runs)) {
    parts <- split_of_run(experiment, data, k)
    formulas <- experiment$fronts[experiment$fronts$run == k, ]
    mse_on <- function(rows) {
      mse <- function(text) mean((eval(str2lang(text), rows) - rows[[ncol(rows)]])^2)
      vapply(formulas$formula, mse, 0, USE.NAMES = FALSE)
    }
    expect_setequal(formulas$objective, c("phi", "size"))
    expect_equal(formulas$train_mse, mse_on(parts$training))
    expect_equal(formulas$validation_mse, mse_on(parts$validation))
    expect_equal(formulas$test_mse, mse_on(parts$test))
  }
}

test_that("a split is 80/10/10 and uses each row once", {
  withr::local_seed(1)
  for (n in c(10, 20, 121, 1503)) {
    parts <- split_80_10_10(data.frame(row = seq_len(n)))
    expect_equal(sort(unlist(parts, use.names = FALSE)), seq_len(n))
    sizes <- vapply(parts[c("training", "validation", "test")], nrow, 0)
    expect_lte(max(abs(sizes - n * c(0.8, 0.1, 0.1))), 1)
  }
})

test_that("the default search minimises squared error, whatever the noise", {
  withr::local_seed(1)
  data <- data.frame(x = runif(100, 1, 30))
  data$y <- 3 * data$x * rgamma(100, 10, 10)
  control <- nsgp_control(population = 50, generations = 5, standardize = FALSE)
  experiment <- run_experiment(data, runs = 2, control = control, seed = 1)
  training <- split_of_run(experiment, data, 1)$training
  constants <- subset(experiment$fronts, run == 1 & core == "0")
  expect_equal(constants$train_mse, rep(mean((training$y - mean(training$y))^2), 2))
  lines <- subset(experiment$fronts, run == 1 & core == "x")
  fits <- list(lm(y ~ x, training), lm(y ~ 0 + x, training))
  gaps <- outer(lines$train_mse, vapply(fits, function(fit) mean(resid(fit)^2), 0), "/") - 1
  expect_setequal(as.character(lines$objective), c("phi", "size"))
  expect_lt(max(apply(abs(gaps), 1, min)), 1e-6)
})

test_that("objectives share a split, and errors are those of the text on whole-data z-scores", {
  data <- mtcars[c("wt", "hp", "mpg")]
  scaled <- as.data.frame(scale(data) * sqrt(nrow(data) / (nrow(data) - 1)))
  experiment <- small_experiment(data)
  expect_errors_match_text(experiment, scaled)
  expect_false(identical(split_of_run(experiment, data, 1), split_of_run(experiment, data, 2)))
  expect_equal(experiment$fronts$phi, phi_score(experiment$fronts$core))
})

test_that("without standardising, a user's columns keep their names and units", {
  data <- data.frame(
    `miles {per} gallon` = mtcars$mpg, `if` = mtcars$wt, manual = mtcars$am == 1,
    gears = letters[mtcars$gear], constant = 1, check.names = FALSE
  )
  experiment <- small_experiment(
    data,
    outcome = "miles {per} gallon", control = small_control(standardize = FALSE)
  )
  expect_errors_match_text(experiment, data[c(2:5, 1)])
  expect_equal(experiment$settings$datasets$mean, mean(mtcars$mpg))
})

test_that("the outcome is y, or else the last column, unless it is named", {
  datasets <- list(a = cars, b = data.frame(y = cars$dist, x = cars$speed), c = as.matrix(cars))
  experiment <- small_experiment(datasets, runs = 1, outcome = c(c = "speed"))
  expect_equal(experiment$settings$datasets$outcome, c("dist", "y", "speed"))
  expect_equal(run_experiment(cars, "size", 1, small_control())$runs$dataset, "cars")
})

test_that("incomplete rows are dropped once, before splitting", {
  messages <- capture_messages(experiment <- small_experiment(airquality, outcome = "Ozone"))
  expect_length(messages, 1)
  expect_equal(experiment$settings$datasets$rows, sum(complete.cases(airquality)))
})

test_that("the default search and another model of phi can be used", {
  objectives <- list("size", mine = c(size = -1, n_nonarith = -10))
  control <- nsgp_control(population = 40, generations = 3)
  experiment <- small_experiment(cars, objectives = objectives, control = control, runs = 2)
  expect_true(all(experiment$runs$finished))
  expect_equal(compare_objectives(experiment, tau = 5)$objective, c("size", "mine"))
  mine <- subset(experiment$fronts, objective == "mine" & core != "0")
  expect_equal(mine$complexity, mine$size + 10 * mine$n_nonarith)
  expect_equal(mine$phi, phi_score(mine$core))
})

test_that("set.seed() fixes an experiment, and a given seed leaves the generator alone", {
  skip_on_cran()
  seeded <- function(seed) withr::with_seed(seed, small_experiment(seed = NULL))
  expect_identical(seeded(1), seeded(1))
  expect_false(identical(seeded(1)$fronts, seeded(2)$fronts))
  usual <- small_experiment()
  local_other_generator()
  before <- .Random.seed
  expect_identical(small_experiment(), usual)
  expect_identical(.Random.seed, before)
})

test_that("a run does not depend on which other runs there are", {
  part <- small_experiment("keijzer6", objectives = "size", runs = 2)$fronts
  whole <- small_experiment(c("pagie1", "keijzer6"))$fronts
  whole <- subset(whole, dataset == "keijzer6" & objective == "size" & run <= 2)
  expect_identical(as.list(part), as.list(whole))
})

test_that("a failed run is reported, loses no others, and is tried again on resuming", {
  skip_on_cran()
  expected <- small_experiment()
  folder <- withr::local_tempdir()
  started <- local_run_watcher(function(n) if (n == 3) stop("out of {memory}"))
  expect_warning(
    experiment <- small_experiment(folder = folder), "out of {memory}",
    fixed = TRUE, class = "legible_warning_failed_runs"
  )
  expect_equal(which(!experiment$runs$finished), 3)
  expect_equal(experiment$runs$error[3], "out of {memory}")
  expect_output(print(experiment), "11 of 12 runs finished, 1 failed")
  expect_identical(small_experiment(folder = folder), expected)
  expect_equal(started(), 13)
})

test_that("an interrupt returns the runs finished so far", {
  local_run_watcher(function(n) if (n == 5) rlang::interrupt())
  expect_warning(experiment <- small_experiment(), class = "legible_warning_interrupted")
  expect_equal(which(experiment$runs$finished), 1:4)
})

test_that("one progress bar advances with each run", {
  withr::local_options(legible.progress = TRUE)
  positions <- numeric()
  local_tracer("cli_progress_update", "cli", function() {
    positions <<- c(positions, parent.frame()$set)
  })
  suppressMessages(small_experiment(runs = 1))
  expect_equal(positions, c(250, 500, 750, 1000))
})

test_that("bad input to run_experiment() is refused at once, by name", {
  skip_on_cran()
  started <- local_run_watcher()
  refuses <- function(pattern, ...) {
    expect_error(small_experiment(...), pattern, class = "legible_error")
  }
  refuses("airfoyl", c("keijzer6", "airfoyl"))
  refuses("twice", c("keijzer6", "keijzer6"))
  refuses("needs a name", list(cars))
  refuses("datasets", character())
  refuses("datasets", list(a = 1:10))
  refuses("needs 10", cars[1:9, ])
  refuses("predictor", cars[1])
  refuses("Species", iris)
  refuses("speed", transform(cars, speed = Inf))
  refuses("mileage", cars, outcome = "mileage")
  refuses("outcome", "keijzer6", outcome = "y")
  refuses("objective", objectives = "depth")
  refuses("runs", runs = 0)
  refuses("runs", runs = 1e6)
  refuses("control", control = list(population = 10))
  refuses("seed", seed = 0.5)
  refuses("folder", folder = "")
  refuses("batch_size", batch_size = 0)
  expect_error(small_experiment(threads = 2), class = "rlib_error_dots_nonempty")
  expect_equal(started(), 0)
})
