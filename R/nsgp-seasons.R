# A trend with a season, for a series. The search scores rows as independent, and so prefers
# formulas that follow the slow drift of the noise. These candidates wait for weigh_candidates().

most_harmonics <- 2

# Candidates as from new_candidates(), or NULL unless the rows are one series with a clear period.
seasonal_candidates <- function(setup, rows, run) {
  part <- without_copies(rows$training)
  series <- if (may_have_seasons(setup, run$control)) part_series(setup, part)
  variable <- match(series$clock, setup$variables$term)
  if (!isTRUE(series$is_single & !is.na(variable))) {
    return(NULL)
  }
  kept <- part$rows[series$order]
  starts <- seasonal_starts(part$x[[series$clock]][kept], part$y[kept])
  if (length(starts) == 0) {
    return(NULL)
  }
  clock <- list(time = parse_code(setup$variables$code[variable]))
  starts <- lapply(starts, cast_symbols, clock)
  tables <- lapply(rows[c("training", "validation")], engine_table, setup)
  settings <- engine_settings(setup, without_budget(run), rows)
  settings$max_size <- min(sum_limits(setup$control)$max_size, 200)
  polish <- function(starts) {
    tokens <- variable_tokens(starts, setup$variables, "start", run$call)
    given <- list(starts = tokens, survivors = no_tokens, explorations = 0)
    cpp_nsgp(tables, setup$variables, settings, given, NULL)
  }
  result <- polish(starts)
  # The engine stops at any start that breaks the user's rules.
  is_allowed <- result$objections == ""
  if (!any(is_allowed)) {
    return(NULL)
  }
  if (!all(is_allowed)) result <- polish(starts[is_allowed])
  candidates <- new_candidates(result$candidates, setup, rows)
  candidates <- candidates[candidates$start > 0, ]
  start <- which(is_allowed)[candidates$start]
  further <- (start - 1) %% most_harmonics
  # A further harmonic is no free choice of a wave: it needs only its size and its phase.
  price <- candidates$price[match(start - further, start)] + further * (log(length(kept)) + 2)
  saved <- pmax(candidates$price - price, 0, na.rm = TRUE)
  candidates[c("price", "description")] <- candidates[c("price", "description")] - saved
  candidates$start <- 0L * candidates$start
  candidates
}

may_have_seasons <- function(setup, control) {
  has_sums(setup) && control$generations > 0 && control$form != "additive"
}

# Calls in `time`: a straight or bent trend, plus one harmonic or more. `times` are in order.
seasonal_starts <- function(times, y) {
  centre <- mean(times)
  trend <- outer((times - centre) / diff(range(times)), 0:2, `^`)
  parabola <- stats::.lm.fit(trend, y)
  misses <- parabola$residuals
  vertex <- centre - diff(range(times)) * parabola$coefficients[2] / parabola$coefficients[3] / 2
  frequency <- clear_frequency(times, misses / max(abs(misses)))
  if (is.null(frequency)) {
    return(list())
  }
  waves <- lapply(frequency * seq_len(most_harmonics), function(own) {
    phase <- atan2(sum(misses * cos(own * times)), sum(misses * sin(own * times)))
    bquote(sin(.(own) * time + .(phase)))
  })
  seasons <- Reduce(function(left, right) call("+", left, right), waves, accumulate = TRUE)
  trends <- c(quote(time), if (is.finite(vertex)) bquote((time - .(vertex))^2))
  do.call(c, lapply(trends, function(trend) lapply(seasons, function(one) call("+", trend, one))))
}

# The angular frequency of the strongest peak that stands far above its neighbours in the
# periodogram, or NULL. The times must be about evenly spaced.
clear_frequency <- function(times, misses) {
  n <- length(times)
  steps <- abs(diff(times))
  if (n < 40 || max(steps) > 1.5 * min(steps) || !all(is.finite(misses))) {
    return(NULL)
  }
  cycles <- seq_len(n %/% 2 - 1)
  power <- Mod(stats::fft(c(misses, double(stats::nextn(n) - n))))[1 + cycles]^2
  is_clear <- cycles >= 4 & power > 30 * stats::runmed(power, 11, "constant")
  if (!any(is_clear)) {
    return(NULL)
  }
  strength <- function(frequency) Mod(sum(misses * exp(1i * frequency * times)))
  around <- which.max(power * is_clear) + c(-0.6, 0.6)
  unit <- 2 * pi / (stats::nextn(n) * mean(steps))
  stats::optimize(strength, around * unit, maximum = TRUE, tol = 1e-4 * unit)$maximum
}
