read_input <- function(x = NULL, y = NULL, weights = NULL, formula = NULL, data = NULL, ...) {
  weights <- rlang::enquo(weights)
  read_training(x, y, formula, data, weights, classes = FALSE, drop_incomplete = TRUE, ...)
}

read_again <- function(input, data) read_predictors(input$blueprint$predictors, data)

skip_without_column_packages <- function() {
  lapply(c("bit64", "haven", "units"), testthat::skip_if_not_installed)
}

# A column of every accepted kind, each made from whole numbers `k` from 1 to 20.
column_makers <- list(
  double = function(k) k / 7,
  integer = function(k) k * 100000L,
  logical = function(k) k > 10,
  text = function(k) c("\u00e9t\u00e9", "\u00fcber", "a \"b\"")[k %/% 7 + 1],
  factor = function(k) factor(k %/% 7, 2:0, c("\u4e2d", "y", "z")),
  ordered = function(k) ordered(k %/% 7, 0:2, c("low", "mid", "high")),
  date = function(k) as.Date("2021-03-05") + 30 * k,
  time = function(k) as.POSIXct("2021-03-27 12:00", "Europe/Paris") + 5000 * k,
  duration = function(k) as.difftime(k, units = "mins"),
  integer64 = function(k) bit64::as.integer64(k) * 1000000000L,
  units = function(k) units::set_units(k / 3, "m/s", mode = "standard"),
  labelled = function(k) haven::labelled(k %/% 7, c(never = 0, "parfois \u00e9" = 1, often = 2)),
  spss = function(k) haven::labelled_spss(replace(k + 0, k == 20, 999), c(none = 999), 999)
)

# Columns of these kinds, and an outcome `y` that needs them all.
typed_table <- function(kinds, n = 120, seed = 1) {
  withr::local_seed(seed)
  numbers <- lapply(column_makers[kinds], function(make) sample.int(20, n, replace = TRUE))
  columns <- Map(function(make, k) make(k), column_makers[kinds], numbers)
  names(columns) <- paste0("a_", kinds)
  new_table(c(columns, list(y = Reduce(`+`, numbers) + stats::rnorm(n, sd = 0.1))), n)
}
