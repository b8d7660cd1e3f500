seeded_stability <- function(..., seed = 1) withr::with_seed(seed, stability(..., threads = 1))

test_that("a clear law returns every time, and a useless variable never", {
  skip_on_cran()
  fit <- quick_nsgp(y ~ ., law_data(3 * a / b, noise = 0.1))
  repeats <- seeded_stability(fit, times = 5)
  expect_equal(repeats$shapes[c("count", "chosen")], data.frame(count = 5, chosen = TRUE))
  expect_equal(repeats$variables$variable, c("a", "b", "c"))
  expect_equal(repeats$variables$share, c(1, 1, 0))
  # Each search had rows of its own.
  expect_length(unique(repeats$runs$formula), 5)
})

test_that("twin variables share the searches, and the counts are those of the runs", {
  skip_on_cran()
  data <- law_data(a, n = 80, noise = 0.5)
  data$b <- data$a + withr::with_seed(5, stats::rnorm(80, sd = 0.01))
  repeats <- seeded_stability(quick_nsgp(y ~ a + b, data), times = 12, share = 0.5)
  used <- table(unlist(lapply(repeats$runs$formula, function(text) all.vars(str2lang(text)))))
  expect_equal(repeats$variables$count, as.vector(used[repeats$variables$variable]))
  expect_between(repeats$variables$share, 0.05, 0.95)
  expect_equal(repeats$shapes$count, as.vector(table(repeats$runs$shape)[repeats$shapes$shape]))
})

test_that("formulas have one shape if their constants can make them equal", {
  fit <- fit_with_front(c(
    "12 * wt / (2 + wt)", "1 / (0.08 + 0.17 / wt)", "2 + 3 * wt", "3.1 * (wt + 0.7)",
    "2 + 3 * wt + 0.001 * wt^2", "2 * exp(0.3 * wt)", "exp(0.7 + 0.31 * wt)", "2 + 3 * hp"
  ))
  members <- lapply(1:8, select_member, fit = fit)
  shapes <- match_shapes(
    lapply(members, member_model, fit = fit), terms_used(fit, front(fit)$formula),
    shape_probes(fit, training_part(fit, NULL, NULL))
  )
  expect_equal(shapes, c(1, 1, 3, 3, 5, 6, 6, 8))
})

test_that("a rare class is in every search, and a fit without its rows takes them as `data`", {
  skip_on_cran()
  data <- data.frame(x = 1:40, y = 1:40 %in% c(30, 38))
  fits <- lapply(c(TRUE, FALSE), function(keep) {
    without_input_notes(quick_nsgp(y ~ x, data, keep_data = keep))
  })
  repeats <- expect_silent(seeded_stability(fits[[1]], times = 4, share = 0.25))
  expect_equal(repeats$n_rows, c(each = 10, all = 40))
  expect_identical(seeded_stability(fits[[2]], times = 4, share = 0.25, data = data), repeats)
})

test_that("a seed fixes the result for any plan, even if a worker is lost", {
  fit <- quick_nsgp(mpg ~ wt + hp, mtcars)
  expected <- seeded_stability(fit, times = 5)
  cluster <- local_loopback_cluster()
  expect_identical(seeded_stability(fit, times = 5), expected)
  trace_on_workers(cluster[2], "cpp_nsgp", tools::pskill(Sys.getpid(), tools::SIGKILL))
  expect_warning(repeats <- seeded_stability(fit, times = 5), class = "legible_warning_lost_worker")
  expect_identical(repeats, expected)
})

test_that("Ctrl-C keeps the searches that have finished", {
  repeats <- after_ctrl_c(
    fit <- legible::nsgp(dist ~ speed, cars, control = legible::nsgp_control(50, 10)),
    legible::stability(fit, times = 10000)
  )
  expect_between(nrow(repeats$runs), 1, 9999)
  expect_equal(sum(repeats$shapes$share), 1)
})

test_that("the result prints and plots the fit's own shape, even if it never returned", {
  fit <- fit_with_front("10 + 40 / wt + 0.01 * hp", y ~ wt + hp, transform(mtcars, y = 2 + 3 * wt))
  fit$candidates$train_mse <- mean((predict(fit) - fit$data$y)^2)
  repeats <- seeded_stability(fit, times = 3)
  expect_snapshot(repeats)
  expect_equal(ggplot2::layer_data(autoplot(repeats))$x, c(1, 0, 1, 0))
})

test_that("bad arguments are named", {
  fit <- quick_nsgp(mpg ~ wt, mtcars)
  expect_snapshot(error = TRUE, {
    stability(mtcars)
    stability(fit, times = 1)
    stability(fit, share = 1)
    stability(fit, share = 0.01)
    stability(fit, control = nsgp_paper())
    stability(fit, validation = mtcars)
    stability(quick_nsgp(mpg ~ wt, mtcars, keep_data = FALSE))
  })
})
