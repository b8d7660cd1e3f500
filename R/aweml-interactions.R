# Which pairs of features act together, by Friedman and Popescu's partial dependence.

feature_interactions <- function(fit, data, run, call = caller_env()) {
  data <- as_table(data_or_kept(data, fit$data, call = call), "data", call)
  if (nrow(data) == 0) fail("{.arg data} has no rows.", call = call)
  data <- take_rows(data, evenly(seq_len(nrow(data)), 2000))
  x <- as.list(read_aweml_features(fit, data, arg = "data", call = call))[seq_along(fit$features)]
  strongest <- utils::head(features_by_importance(fit, data, run, call), 8)
  pairs <- if (length(strongest) > 1) utils::combn(strongest, 2) else matrix(0L, 2, 0)
  background <- lapply(x, `[`, evenly(seq_len(nrow(data)), 40))
  strength <- vapply(seq_len(ncol(pairs)), function(p) {
    pair_strength(fit, background, pairs[, p], lapply(x[pairs[, p]], grid_values), run, call)
  }, 0)
  ranks <- order(-strength)
  names <- unname(term_names(aweml_terms(fit)))
  data.frame(
    feature = names[pairs[1, ranks]], partner = names[pairs[2, ranks]], strength = strength[ranks]
  )
}

# The places among the fit's features of those that rules use.
features_by_importance <- function(fit, data, run, call) {
  table <- feature_importance(fit, data, run, call)
  places <- match(table$feature[table$weight > 0], term_names(aweml_terms(fit)))
  places[!is.na(places)]
}

# Up to six `values` that stand for a column, and the `share` of the rows that each stands for.
grid_values <- function(column, most = 6) {
  if (!is.factor(column) && length(unique(column)) > most) {
    column <- sort(column, na.last = TRUE)[ceiling((seq_len(most) - 0.5) / most * length(column))]
  }
  values <- unique(column)
  counts <- tabulate(match(column, values))
  kept <- utils::head(order(-counts), most)
  list(values = values[kept], share = counts[kept] / sum(counts[kept]))
}

pair_strength <- function(fit, background, pair, grids, run, call) {
  shares <- lapply(grids, `[[`, "share")
  cells <- expand.grid(lapply(shares, seq_along))
  rows <- length(background[[1]])
  x <- lapply(background, rep, nrow(cells))
  x[pair] <- Map(function(grid, at) rep(grid$values[at], each = rows), grids, cells)
  x <- new_table(with_ratios(x, fit$ratios), rows * nrow(cells))
  predicted <- aweml_predictions(fit, x, run, call)
  predicted <- cbind(predicted$prob %||% predicted$numeric)
  if (ncol(predicted) == 2) predicted <- predicted[, 2, drop = FALSE]
  squares <- apply(predicted, 2, function(values) {
    means <- matrix(colMeans(matrix(values, rows)), length(shares[[1]]))
    means <- means - as.vector(means %*% shares[[2]])
    means <- t(means) - as.vector(shares[[1]] %*% means)
    sum(means^2 * outer(shares[[2]], shares[[1]]))
  })
  sqrt(sum(squares))
}
