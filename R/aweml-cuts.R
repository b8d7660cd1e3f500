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

# A fine grid for each feature, from which rules pick: its quantiles, the edges of its frequent
# values, and the few places where the outcome changes most.
find_round_cuts <- function(fit, rows, run, call) {
  # Equal ratios can differ in their last digits, depending on the units.
  ratios <- length(fit$features) + seq_len(ncol(fit$ratios))
  rows$columns[ratios] <- lapply(rows$columns[ratios], signif, 10)
  find <- function(nbins, binning) {
    find_gaps(rows, list(nbins = nbins, binning = binning), run, call)
  }
  nbins <- fit$settings$nbins
  gaps <- find(if (nbins < 8) nbins else 4L, "supervised")
  if (nbins >= 8) gaps <- Map(c, gaps, find(nbins - 3L, "isolating"))
  Map(function(pairs, term) sort(unique(round_cuts(pairs, term))), gaps, feature_terms(fit))
}

# The roundest number within each gap of `pairs`. `term` is NULL for a ratio.
round_cuts <- function(pairs, term) {
  cuts <- cuts_in_gaps(pairs)
  if (length(cuts) == 0) {
    return(cuts)
  }
  below <- pairs[c(TRUE, FALSE)]
  above <- pairs[c(FALSE, TRUE)]
  middle <- below / 2 + above / 2
  reach <- 0.9 * (above / 2 - below / 2)
  open <- seq_along(cuts)
  for (step in round_steps(max(abs(pairs)), term)) {
    near <- as.numeric(sprintf("%.15g", step * ceiling(middle[open] / step - 0.5 - 1e-9)))
    # Where values go up in whole steps, the lower one is the natural cut.
    is_natural <- !is.null(term) & near == below[open] & above[open] - below[open] < 1.001 * step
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
