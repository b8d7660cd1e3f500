test_that("the authors' runs give their published Table 2", {
  skip_on_cran()
  runs <- read.csv(skip_without_outside_data("reference/published_runs.csv"))
  comparison <- compare_objectives(with(runs, data.frame(
    dataset, objective, run,
    train_mse = mse_train, validation_mse = mse_validation, test_mse = mse_test, size = n_nodes,
    complexity = ifelse(objective == "phi", phi, n_nodes)
  )))
  both <- merge(comparison, paper_results(), by = c("dataset", "objective", "tau"))
  gap <- function(name) abs(both[[paste0(name, ".x")]] - both[[paste0(name, ".y")]])
  expect_equal(nrow(both), 78)
  expect_gte(sum(gap("train_mse") <= 0.0011), 77)
  expect_gte(sum(gap("test_mse") <= 0.0011), 74)
  expect_lte(max(gap("size"), gap("front_size")), 0.5)
  expect_gte(sum(c(gap("train_p"), gap("test_p"))[both$objective == "phi"] <= 0.005), 77)

  phi <- comparison[comparison$objective == "phi", ]
  expect_equal(sum(phi$train_winner[phi$tau == 5]), 12)
  expect_equal(as.vector(tapply(phi$test_winner, phi$tau, sum))[1:2], c(9, 7))
})

test_that("training and test errors come from different fronts, in which ties stay", {
  formulas <- data.frame(
    dataset = "d", objective = "size", run = 1, complexity = c(1, 3, 3, 5, 7),
    size = c(1, 3, 3, 5, 7), train_mse = c(9, 6, 6, 4, 1), validation_mse = c(9, 5, 5, 2, NA),
    test_mse = c(10, 30, 30, 50, 70)
  )
  comparison <- compare_objectives(formulas, tau = c(5, 26, 75, 100))
  expect_equal(comparison$train_mse, c(1, 4, 6, 9))
  expect_equal(comparison$test_mse, c(50, 30, 30, 10))
  expect_equal(comparison$size, c(5, 3, 3, 1))
  expect_equal(comparison$front_size, rep(4, 4))
  expect_equal(comparison$train_p, rep(NA_real_, 4))
})

test_that("the signed-rank test matches a hand calculation with ties and zeros", {
  # The differences 1, 1, -2, 3 and 4 have ranks 1.5, 1.5, 3, 4 and 5, of which 12 are positive.
  z <- (12 - 5 * 6 / 4) / sqrt(5 * 6 * 11 / 24 - (2^3 - 2) / 48)
  runs <- one_formula_runs(a = c(6, 6, 3, 8, 9, 5), b = rep(5, 6))
  comparison <- compare_objectives(runs, tau = 5, alpha = 0.5)
  expect_equal(comparison$test_p, rep(2 * pnorm(-z), 2))
  expect_equal(comparison$test_winner, c(FALSE, TRUE))
})

test_that("runs are paired by number, whatever the order of the rows", {
  withr::local_seed(1)
  runs <- one_formula_runs(a = 1:12, b = 1:12 + runif(12) - 0.2)
  expected <- wilcox.test(1:12, runs$test_mse[13:24], paired = TRUE, exact = FALSE, correct = FALSE)
  expect_equal(compare_objectives(runs[sample(24), ], tau = 5)$test_p, rep(expected$p.value, 2))
})

test_that("equal errors give p = 1, and undefined ones count as the worst", {
  equal <- expect_silent(compare_objectives(one_formula_runs(a = c(1:9, Inf), b = c(1:9, Inf))))
  expect_equal(equal$test_p, rep(1, 6))
  expect_false(any(equal$train_winner, equal$test_winner))

  runs <- one_formula_runs(a = 1:10, b = 1:10)
  runs$test_mse[1:10] <- NA
  expect_equal(compare_objectives(runs, tau = 5)$test_winner, c(FALSE, TRUE))
})

test_that("Holm's correction covers every data set and tau, and decides the winner", {
  runs <- rbind(
    one_formula_runs(a = 1:20, b = 2 * 1:20, dataset = "clear"),
    one_formula_runs(a = 1:5, b = 2 * 1:5, dataset = "marginal")
  )
  a <- subset(compare_objectives(runs, tau = c(5, 50)), objective == "a")
  expect_lt(max(a$train_p), 0.05)
  expect_equal(a$train_p_holm, a$train_p * c(4, 4, 2, 2))
  expect_equal(a$train_winner, c(TRUE, TRUE, FALSE, FALSE))
})

test_that("among three objectives a winner must beat both others", {
  runs <- one_formula_runs(a = 1:20, b = 2 * 1:20, c = 3 * 1:20)
  expect_equal(compare_objectives(runs, tau = 5)$test_winner, c(TRUE, FALSE, FALSE))
  pair <- compare_objectives(runs, tau = 5, objectives = c("c", "b"))
  expect_equal(pair$objective[pair$test_winner], "b")
  tied <- one_formula_runs(a = 1:20, b = 1:20, c = 3 * 1:20)
  expect_false(any(compare_objectives(tied, tau = 5)$test_winner))
})

test_that("a run that one objective lacks is left out for all", {
  runs <- one_formula_runs(a = c(1, 2, 3, 100), b = 1:3)
  expect_message(comparison <- compare_objectives(runs, 5), class = "legible_message_unpaired")
  expect_equal(comparison$test_mse, c(2, 2))
  expect_equal(comparison$runs, c(3, 3))
})

test_that("bad input to compare_objectives() is named", {
  runs <- one_formula_runs(a = 1:3, b = 1:3)
  for (tau in list(0, 101, NA, "5", numeric())) {
    expect_error(compare_objectives(runs, tau), "tau", class = "legible_error_argument")
  }
  expect_error(compare_objectives(runs, objectives = "c"), "objectives")
  expect_error(compare_objectives(runs, taus = 5), class = "rlib_error_dots_nonempty")
  expect_error(compare_objectives(runs[-3]), "run", class = "legible_error")
  expect_error(compare_objectives(runs[0, ]), "no rows")
  expect_error(compare_objectives(transform(runs, test_mse = "a")), "test_mse")
  expect_error(compare_objectives(transform(runs, run = 1:6)), "No run")
  expect_error(compare_objectives(1), "run_experiment", class = "legible_error_argument")
})

test_that("the stored runs are faithful to the paper", {
  comparison <- compare_objectives(stored_experiment())
  both <- merge(comparison, paper_results(), by = c("dataset", "objective", "tau"))
  both <- both[both$tau == 5, ]
  expect_equal(both$runs, rep(50, 26))
  expect_gte(sum(abs(both$train_mse.x - both$train_mse.y) <= 0.025), 24)
  expect_gte(sum(both$train_winner[both$objective == "phi"]), 10)
})
