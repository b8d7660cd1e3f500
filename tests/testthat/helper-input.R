read_input <- function(x = NULL, y = NULL, weights = NULL, formula = NULL, data = NULL, ...) {
  weights <- rlang::enquo(weights)
  read_training(x, y, formula, data, weights, classes = FALSE, drop_incomplete = TRUE, ...)
}
