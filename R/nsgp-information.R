# The information that rows give about a model's constants, as triangular roots.

# A triangular R for which R'R is the sum over rows of `scales`^2 times the slopes' outer product.
# A constant with a slope that is not finite counts as having none.
slope_triangle <- function(model, columns, scales) {
  triangle <- function(rows) qr.R(qr(rows, tol = 0))
  unusable <- FALSE
  blocks <- map_slopes(model, columns, length(scales), function(slopes, rows) {
    slopes <- slopes * scales[rows]
    broken <- !is.finite(colSums(slopes))
    unusable <<- unusable | broken
    slopes[, broken] <- 0
    triangle(slopes)
  })
  stacked <- do.call(rbind, blocks)
  stacked[, unusable] <- 0
  triangle(stacked)
}

# The root of the inverse information, with a row for each of model_parameters().
information_root <- function(model, columns, scales, tolerance = 1e-9) {
  if (all(model$constants$role == "fixed")) {
    diag(0)
  } else if (is.null(model$group)) {
    inverse_root(slope_triangle(model, columns, scales), tolerance)
  } else {
    grouped_root(model, columns, scales, tolerance)
  }
}

# The number of constants that are not held.
root_rank <- function(root) sum(rowSums(root != 0) > 0)

# A matrix M for which MM' inverts R'R. As in lm(), a constant that adds no direction to the earlier
# ones is held, and has a row of zeros.
inverse_root <- function(triangle, tolerance = 1e-9) {
  decomposition <- qr(triangle, tol = tolerance)
  kept <- seq_len(decomposition$rank)
  root <- matrix(0, ncol(triangle), length(kept))
  if (length(kept) > 0) {
    upper <- qr.R(decomposition)[kept, kept, drop = FALSE]
    root[decomposition$pivot[kept], ] <- backsolve(upper, diag(length(kept)))
  }
  root
}

# The length of each row, without the overflow of squaring it first.
row_norms <- function(x) {
  sizes <- rowSums(abs(x))
  sizes * sqrt(rowSums((x / replace(sizes, sizes %in% 0, 1))^2))
}

root_mean_square <- function(x, n = length(x)) row_norms(t(x)) / sqrt(n)
