# A pool of rules, as src/awe/pool/pool.h describes it. Rule i has a `parent`, a `condition`,
# `stats` and a `weight`. Condition j has a `feature`, a `test`, a `lower` and an `upper` end, and
# `size` of the `values`. All of these count from 0. The last `late` rules, and conditions, are each
# for one level that arrived after fitting.

pool_tests <- c(range = 0L, among = 1L, missing = 2L)

train_pool <- function(fit, rows, run, call) {
  binning <- bin_for_pool(fit, rows, run, call)
  trained <- in_aweml_core(
    awe_train_pool(binning$rows, binning$cuts, fit$settings, run), call, fit$settings
  )
  fit$weighting <- trained$weighting
  fit <- with_counted_pool(fit, trained$pool, binning, rows, run, call)
  held <- trained$assessment
  fit$assessment <- new_assessment(
    fit, held$weights, held$squares * held$scale^2, held$errors * held$scale,
    held$spreads * held$scale, held$importance * held$scale^2, rows$y
  )
  fit
}

# The `rows` that the core searches, and their `cuts`. Ordered levels are searched as numbers.
bin_for_pool <- function(fit, rows, run, call) {
  cuts <- find_round_cuts(fit, rows, run, call)
  ordered <- vapply(feature_terms(fit), function(term) isTRUE(term$ordered), NA)
  cuts[ordered] <- lapply(rows$columns[ordered], function(x) seq_len(nlevels(x) - 1) + 0.5)
  rows$columns[ordered] <- lapply(rows$columns[ordered], as.double)
  list(rows = rows, cuts = cuts)
}

with_counted_pool <- function(fit, pool, binning, rows, run, call) {
  pool <- conditions_on_values(pool, binning$cuts, rows$columns)
  pool$late <- 0L
  fit$pool <- pool
  fit <- with_pool_stats(fit, in_aweml_core(awe_count_pool(pool, rows, run), call), call)
  fit$origin <- fit$pool$checksum
  fit
}

with_pool_stats <- function(fit, stats, call = caller_env()) {
  fit$pool$stats <- stats
  if (fit$engine == "pool") {
    fit$pool$weight <- in_aweml_core(
      awe_weigh_pool(fit$pool, fit$weighting, aweml_empty_rows(fit)), call
    )
  }
  fit$pool$checksum <- in_aweml_core(awe_pool_checksum(fit$pool), call)
  fit
}

pool_values <- function(pool) {
  owner <- rep(seq_along(pool$size), pool$size)
  values <- vector("list", length(pool$size))
  values[pool$size > 0] <- split(pool$values, owner)
  values
}

with_pool_values <- function(pool, values) {
  pool$size <- lengths(values)
  pool$values <- as.double(unlist(values))
  pool
}

# Turns ranges of bins into ranges of numbers, single whole numbers, or sets of ordered levels.
conditions_on_values <- function(pool, cuts, columns) {
  values <- pool_values(pool)
  ranges <- which(pool$test == pool_tests[["range"]] & is.finite(pmin(-pool$lower, pool$upper)))
  for (own in split(ranges, pool$feature[ranges])) {
    feature <- pool$feature[own[1]] + 1L
    ends <- c(-Inf, cuts[[feature]], Inf)
    lower <- ends[pmax(pool$lower[own], 0) + 1]
    upper <- ends[pmin(pool$upper[own] + 1, length(ends))]
    values[own] <- values_in_ranges(columns[[feature]], lower, upper)
    listed <- lengths(values[own]) > 0
    pool$test[own[listed]] <- pool_tests[["among"]]
    pool$lower[own] <- replace(lower, listed, -Inf)
    pool$upper[own] <- replace(upper, listed, Inf)
  }
  with_pool_values(pool, values)
}

# NULL where a range is best left as one.
values_in_ranges <- function(column, lower, upper) {
  if (is.factor(column)) {
    return(Map(seq, ceiling(pmax(lower, 1)), floor(pmin(upper, nlevels(column)))))
  }
  values <- vector("list", length(lower))
  if (all(column == round(column), na.rm = TRUE)) {
    if (identical(range(column, na.rm = TRUE), c(0, 1))) {
      lower <- pmax(lower, -1)
      upper <- pmin(upper, 1)
    }
    single <- which(floor(upper) - floor(lower) == 1 & abs(upper) < 1e15)
    values[single] <- floor(upper[single])
  }
  values
}

# A new level gets a rule of its own, as if a quarter of the trees had found it.
with_late_rules <- function(fit, feature, codes) {
  count <- length(codes)
  pool <- fit$pool
  added <- list(
    parent = 0L, condition = length(pool$feature) + seq_len(count) - 1L, weight = 0,
    feature = feature - 1L, test = pool_tests[["among"]], lower = -Inf, upper = Inf, size = 1L,
    values = codes
  )
  for (name in names(added)) pool[[name]] <- c(pool[[name]], rep_len(added[[name]], count))
  pool$stats <- c(pool$stats, numeric(count * length(aweml_root(fit))))
  pool$late <- pool$late + count
  fit$pool <- pool
  fit$weighting$votes <- c(fit$weighting$votes, rep(2.5 * fit$weighting$votes[1], count))
  fit
}

# Each late rule's feature and level, as one string.
late_rule_keys <- function(fit) {
  features <- utils::tail(fit$pool$feature, fit$pool$late) + 1L
  codes <- utils::tail(fit$pool$values, fit$pool$late)
  paste(features, as.character(unlist(Map(`[`, aweml_levels(fit)[features], codes))))
}

# Renumbers a feature's levels. `codes` has the new code of each, or NA if it has gone.
recode_pool <- function(fit, feature, codes) {
  pool <- fit$pool
  values <- pool_values(pool)
  own <- which(pool$feature == feature - 1L)
  values[own] <- lapply(values[own], function(old) sort(codes[old]))
  gone <- own[lengths(values[own]) == 0 & own > length(values) - pool$late]
  pool <- with_pool_values(pool, values)
  if (length(gone) > 0) {
    rules <- gone + length(pool$parent) - length(values)
    by_condition <- c("feature", "test", "lower", "upper", "size")
    pool[by_condition] <- lapply(pool[by_condition], `[`, -gone)
    pool$stats <- as.vector(matrix(pool$stats, ncol = length(pool$parent))[, -rules])
    pool[c("parent", "weight")] <- lapply(pool[c("parent", "weight")], `[`, -rules)
    pool$condition <- utils::head(pool$condition, -length(gone))
    pool$late <- pool$late - length(gone)
    fit$weighting$votes <- fit$weighting$votes[-rules]
  }
  fit$pool <- pool
  fit
}
