# The stored runs cannot notice a change to the search, so one cheap cell of Table 2 is run afresh.
test_that("nsgp_paper() gives the published training errors on the Boston data", {
  skip_on_cran()
  skip_if_not_installed("MASS")
  experiment <- run_experiment("boston", "size", runs = 30, seed = 1)
  published <- subset(paper_results(), dataset == "boston" & objective == "size")
  expect_lt(max(abs(compare_objectives(experiment)$train_mse - published$train_mse)), 0.025)
})
