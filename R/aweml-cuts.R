# Where numeric features are cut.

find_gaps <- function(rows, settings, run, call) {
  in_aweml_core(awe_find_gaps(rows, settings, run), call)
}

# `pairs` alternates the training values below and above each cut. A cut is their midpoint,
# shortened to what its label shows, so that a rule as printed is the rule as applied.
cuts_in_gaps <- function(pairs) {
  if (length(pairs) == 0) {
    return(numeric())
  }
  below <- pairs[c(TRUE, FALSE)]
  above <- pairs[c(FALSE, TRUE)]
  middle <- below / 2 + above / 2
  cuts <- below
  open <- seq_along(cuts)
  for (digits in 5:17) {
    short <- as.numeric(sprintf("%.*g", digits, middle[open]))
    fits <- abs(short - middle[open]) <= above[open] / 4 - below[open] / 4 &
      short >= below[open] & short < above[open]
    cuts[open[fits]] <- short[fits]
    open <- open[!fits]
    if (length(open) == 0) break
  }
  cuts
}

# A fine grid for each feature, from which rules pick: round numbers near its quantiles, and the
# few places where the outcome changes most.
find_round_cuts <- function(fit, rows, run, call) {
  find <- function(nbins, binning) {
    find_gaps(rows, list(nbins = nbins, binning = binning), run, call)
  }
  nbins <- fit$settings$nbins
  best <- find(if (nbins < 8) nbins else 4L, "supervised")
  even <- if (nbins < 8) list(numeric()) else find(nbins - 3L, "quantile")
  Map(function(best, even, term) {
    sort(unique(c(round_cuts(best, 0, term), round_cuts(even, 0.4, term))))
  }, unname(best), even[seq_len(min(length(even), length(best)))], feature_terms(fit))
}

# The roundest number near each gap of `pairs`. It may stray past the gap's ends, by the share
# `slack` of the values between this gap and its nearer neighbour.
round_cuts <- function(pairs, slack, term) {
  cuts <- cuts_in_gaps(pairs)
  if (length(cuts) == 0) {
    return(cuts)
  }
  below <- pairs[c(TRUE, FALSE)]
  above <- pairs[c(FALSE, TRUE)]
  between <- below[-1] - above[-length(above)]
  room <- if (length(cuts) > 1) slack * pmin(c(Inf, between), c(between, Inf)) else 0
  middle <- below / 2 + above / 2
  reach <- 0.3 * (above - below) + room
  open <- seq_along(cuts)
  for (step in round_steps(max(abs(pairs)), term)) {
    near <- as.numeric(sprintf("%.15g", step * ceiling(middle[open] / step - 0.5 - 1e-9)))
    # Where values go up in whole steps, the lower one is the natural cut.
    is_natural <- near == below[open] & above[open] - below[open] < 1.001 * step
    found <- which(abs(near - middle[open]) < reach[open] | is_natural)
    cuts[open[found]] <- near[found] + 0
    open <- setdiff(open, open[found])
    if (length(open) == 0) break
  }
  cuts
}

round_steps <- function(size, term) {
  steps <- as.vector(outer(c(1, 0.5), 10^(ceiling(log10(size)) - 0:9)))
  steps <- steps[is.finite(steps) & steps > 1e-300]
  switch(term$time$kind %||% "number",
    date = 1,
    time = c(86400, 3600, 60, 1) / seconds_in[[term$time$unit]],
    steps
  )
}
