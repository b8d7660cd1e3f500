clear_comparison <- function(dataset = "d", scale = 0.01) {
  runs <- one_formula_runs(phi = scale * 1:21, size = 2 * scale * 1:21, dataset = dataset)
  compare_objectives(runs, tau = 5)
}

test_that("only the significant winner is bold, in every style", {
  comparison <- clear_comparison()
  expect_match(format(comparison)[3], "0.110\\* 0.110\\* .* 0.220  0.220 ")
  expect_identical(
    format(comparison, style = "markdown")[3],
    paste(
      "| d | 5 | **0.110** | **0.110** | 70.0 | 1 | 1 |",
      "0.220 | 0.220 | 70.0 | 1 | 1 | 0.000 | 0.000 |"
    )
  )
  expect_match(format(comparison, style = "latex")[6], "\\textbf{0.110} & 70.0", fixed = TRUE)
  withr::local_options(cli.num_colors = 8)
  expect_match(format(comparison)[3], "\033[1m0.110", fixed = TRUE)
})

test_that("errors keep their digits in any units", {
  expect_match(format(clear_comparison(scale = 1e-9))[3], "1.1e-08", fixed = TRUE)
  expect_match(format(clear_comparison(scale = 1234))[3], "13600", fixed = TRUE)
})

test_that("names stay text in Markdown and LaTeX", {
  comparison <- clear_comparison("<b>a|b_{1}\n50% \\x")
  expect_match(
    format(comparison, style = "markdown")[3], "| \\<b\\>a\\|b\\_\\{1\\} 50\\% \\\\x |",
    fixed = TRUE
  )
  expect_match(
    format(clear_comparison("[a_b] & 5%"), style = "latex")[6], "{}[a\\_b] \\& 5\\% & 5 &",
    fixed = TRUE
  )
})

test_that("a comparison prints and knits as a table, and some of its columns as a data frame", {
  comparison <- clear_comparison()
  expect_output(print(comparison), "Medians of 21 runs")
  expect_output(print(comparison, p_values = "raw"), "raw p")
  expect_output(print(comparison[c("dataset", "train_mse")]), "dataset train_mse")
  expect_output(print(comparison[0, ]), "0 rows")
  skip_if_not_installed("knitr")
  expect_match(knitr::knit_print(comparison), "**0.110**", fixed = TRUE)
})

test_that("the plot of fronts shows each validation front against phi and size", {
  experiment <- small_experiment()
  on_front <- subset(experiment$fronts, on_validation & dataset == "cars")
  layers <- ggplot2::ggplot_build(autoplot(experiment, datasets = "cars"))$data
  expect_equal(sort(c(layers[[1]]$x, layers[[2]]$x)), sort(c(on_front$phi, on_front$size)))
  first <- subset(on_front, run == 1 & objective == "phi")
  simplest <- round_formula(first$core[first$complexity == min(first$complexity)], 3)
  expect_true(layers[[6]]$label[1] %in% simplest)
  expect_error(autoplot(experiment, datasets = "yacht"), "datasets")
  expect_error(autoplot(experiment, run = 4), "run")
})

test_that("the plot of fronts draws undefined errors, and a missing example run", {
  skip_on_cran()
  withr::local_pdf(NULL)
  experiment <- small_experiment()
  experiment$fronts$test_mse[experiment$fronts$dataset == "cars"] <- Inf
  expect_silent(plot(experiment))
  experiment$fronts <- subset(experiment$fronts, run != 1)
  expect_silent(plot(experiment))
})

test_that("the plot of medians can add the published values", {
  withr::local_pdf(NULL)
  comparison <- clear_comparison("airfoil")
  picture <- expect_silent(plot(comparison, on = "test", published = TRUE))
  expect_equal(picture$data$error, c(0.11, 0.22, 0.519, 0.586))
  expect_error(autoplot(clear_comparison(), published = TRUE), "published")
})
