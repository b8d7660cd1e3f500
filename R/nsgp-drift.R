# How far a series wanders from its formula beyond the training period. First-order autoregression
# forgets too soon to say, so the formula is refitted on the earlier rows and tried on the later
# ones. What it misses beyond that model's allowance is taken for a random walk.

drift_origins <- seq(0.5, 0.9, 0.1)
# The trials overlap, and so are worth only this many.
drift_freedom <- 3

# The `code` of the clock, its `range`, and the `rate` at which the variance of the linear predictor
# grows with the distance from that. NULL without a clock or a drift.
learn_drift <- function(fit, rows, series, root) {
  code <- fit$variables$code[match(series$clock, fit$variables$term)]
  if (!isTRUE(series$is_single & !is.na(code))) {
    return(NULL)
  }
  order <- series$order[evenly_spaced(seq_along(series$order), 20000)]
  columns <- model_inputs(list(expr = parse_code(code)), rows$part$data, rows$part$rows[order])
  times <- evaluate_text(code, columns)
  basis <- rows_basis(rows, fit$family, root)[order, , drop = FALSE]
  misses <- pearson_residuals(rows, fit$family)[order]
  scales <- information_scales(rows, fit$family)[order]
  correlation <- max(lag_correlation(misses), 0)
  totals <- vapply(round(drift_origins * length(order)), function(last) {
    earlier <- seq_len(last)
    inverse <- inverse_root(basis[earlier, , drop = FALSE])
    moves <- basis[-earlier, , drop = FALSE] %*% inverse
    step <- crossprod(basis[earlier, , drop = FALSE] %*% inverse, misses[earlier])
    allowed <- mean(misses^2) * (1 + rowSums(moves^2) * (1 + correlation) / (1 - correlation))
    excess <- ((misses[-earlier] - moves %*% step)^2 - allowed) / scales[-earlier]^2
    c(sum(excess), sum(abs(times[-earlier] - times[last])))
  }, double(2))
  rate <- sum(totals[1, ]) / sum(totals[2, ])
  if (is.finite(rate) && rate > 0) list(code = code, range = range(times), rate = rate)
}

# Widens the `ends` of the band about `eta` on the rows of `columns` that lie beyond the period.
with_drift <- function(ends, eta, drift, columns, level) {
  if (is.null(drift) || !all(all.vars(parse_code(drift$code)) %in% names(columns))) {
    return(ends)
  }
  times <- evaluate_text(drift$code, columns)
  beyond <- pmax(abs(times - clamp(times, drift$range)), 0, na.rm = TRUE)
  reach <- sqrt(drift$rate * beyond) * stats::qt((1 + level) / 2, drift_freedom)
  eta + widened(reach, ends - eta) * rep(c(-1, 1), each = length(eta))
}
