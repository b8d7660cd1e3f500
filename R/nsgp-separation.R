# Perfect separation: some direction of the constants improves the likelihood without end.

# Tries each coefficient alone, and all of them in their fitted proportions.
separates_classes <- function(model, columns, y) {
  if (has_one_class(y) || has_group_of_one_class(model, columns, y)) {
    return(TRUE)
  }
  constants <- model$constants[model$constants$role != "fixed", ]
  is_linear <- constants$kind == "coefficient"
  if (!any(is_linear)) {
    return(FALSE)
  }
  directions <- cbind(diag(nrow(constants))[, is_linear], constants$value * is_linear)
  directions <- directions[is_linear, , drop = FALSE]
  blocks <- map_slopes(model, columns, length(y), function(slopes, rows) {
    moves <- slopes[, is_linear, drop = FALSE] %*% directions
    ends <- function(move, among) c(min(move[among], Inf), max(move[among], -Inf))
    apply(moves, 2, function(move) c(ends(move, y[rows] < 1), ends(move, y[rows] > 0)))
  })
  extreme <- function(f, row) Reduce(f, lapply(blocks, function(block) block[row, ]))
  failures <- list(low = extreme(pmin, 1), high = extreme(pmax, 2))
  successes <- list(low = extreme(pmin, 3), high = extreme(pmax, 4))
  # Without an intercept, the classes must part at zero.
  has_intercept <- "intercept" %in% constants$kind
  is_below <- function(lower, upper) {
    lower$high <= upper$low & lower$low < upper$high &
      (has_intercept | (lower$high <= 0 & upper$low >= 0))
  }
  any(is_below(failures, successes) | is_below(successes, failures), na.rm = TRUE)
}

has_one_class <- function(y) all(y == 0) || all(y == 1)

has_group_of_one_class <- function(model, columns, y) {
  any(is_by_group(model$constants) & model$constants$kind == "intercept") &&
    any(tapply(y, group_labels(model$group, columns), has_one_class))
}

warn_separation <- function(y) {
  caution(c(
    if (has_one_class(y)) {
      "All the training rows have the same class, so the formula is a constant."
    } else {
      "The chosen formula separates the classes perfectly, on all or some of the training rows."
    },
    i = "The rows then set no limit to its constants. Do not trust its extreme probabilities."
  ), "separation")
}
