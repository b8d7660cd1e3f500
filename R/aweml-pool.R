# A pool of rules, as src/awe/pool/pool.h describes it. Rule i has a `parent`, a `condition`,
# `stats` and a `weight`. Condition j has a `feature`, a `test`, a `lower` and an `upper` end, and
# `size` of the `values`. All of these count from 0. The last `late` rules, and conditions, are each
# for one level that arrived after fitting.

pool_tests <- c(range = 0L, among = 1L, missing = 2L)

train_pool <- function(fit, rows, search, run, call) {
  search <- bin_for_pool(fit, search, run, call)
  trained <- in_aweml_core(
    awe_train_pool(search, search$cuts, fit$settings, run), call, fit$settings
  )
  fit$weighting <- trained$weighting
  fit["partitions"] <- list(new_partitions(trained$partitions, search, fit$settings$min_rows))
  fit <- with_counted_pool(fit, trained$pool, search, rows, run, call)
  held <- trained$assessment
  held[c("errors", "spreads")] <- lapply(held[c("errors", "spreads")], `*`, held$scale)
  held[c("squares", "importance")] <- lapply(held[c("squares", "importance")], `*`, held$scale^2)
  held$weights <- held$weights / fit$counting[["worth"]]
  fit["assessment"] <- list(new_assessment(fit, held, rows$y))
  fit
}

# Adds the `cuts` and `directions` of the search. Ordered levels are searched as numbers.
bin_for_pool <- function(fit, search, run, call) {
  search$cuts <- find_round_cuts(fit, search, run, call)
  for (j in which(has_order(fit))) {
    search$cuts[[j]] <- seq_len(nlevels(search$columns[[j]]) - 1) + 0.5
    search$columns[[j]] <- as.double(search$columns[[j]])
  }
  search$directions <- search_directions(fit, search)
  search
}

with_counted_pool <- function(fit, pool, search, rows, run, call) {
  pool <- conditions_on_values(pool, search, rows$columns)
  pool$late <- 0L
  fit$pool <- pool
  fit <- with_pool_stats(fit, in_aweml_core(awe_count_pool(pool, rows, run), call), call)
  fit$origin <- fit$pool$checksum
  fit
}

with_pool_stats <- function(fit, stats, call = caller_env()) {
  fit$pool$stats <- stats
  fit$pool$weight <- in_aweml_core(rule_weights(fit), call)
  fit$pool$checksum <- in_aweml_core(awe_pool_checksum(fit$pool), call)
  fit
}

# A rulebook's weights are fixed, and a pool's follow from its votes and counts.
rule_weights <- function(fit) {
  pool <- fit$pool
  pool$stats <- scaled_stats(pool$stats, fit$counting[["worth"]], fit)
  rows <- aweml_empty_rows(fit)
  partitions <- fit$partitions
  if (fit$engine == "rulebook") {
    at <- fit$book$size + 1
    weights <- replace(numeric(length(pool$parent)), fit$book$rules[[at]], fit$book$weights[[at]])
  } else {
    weights <- awe_weigh_pool(pool, fit$weighting, rows)
    if (!is.null(partitions)) {
      one_vote <- replace(fit$weighting, "votes", list(rep(1, length(weights))))
      per_vote <- awe_weigh_pool(pool, one_vote, rows)
      partitions$weight <- partitions$weight * per_vote[partitions$rule + 1L]
    }
  }
  if (is.null(partitions)) weights else weights + awe_share_weights(pool, partitions, rows)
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

# Turns ranges of bins into ranges of numbers, single whole numbers, or sets of the user's levels.
conditions_on_values <- function(pool, search, columns) {
  values <- pool_values(pool)
  ranges <- which(pool$test == pool_tests[["range"]] & is.finite(pmin(-pool$lower, pool$upper)))
  for (own in split(ranges, pool$feature[ranges])) {
    feature <- pool$feature[own[1]] + 1L
    ends <- c(-Inf, search$cuts[[feature]], Inf)
    lower <- ends[pmax(pool$lower[own], 0) + 1]
    upper <- ends[pmin(pool$upper[own] + 1, length(ends))]
    # A direction must also hold between whole numbers.
    if (is.factor(columns[[feature]]) || search$directions[feature] == 0) {
      values[own] <- values_in_ranges(columns[[feature]], lower, upper)
    }
    listed <- lengths(values[own]) > 0
    pool$test[own[listed]] <- pool_tests[["among"]]
    pool$lower[own] <- replace(lower, listed, -Inf)
    pool$upper[own] <- replace(upper, listed, Inf)
  }
  for (feature in which(lengths(search$level_orders) > 0)) {
    own <- which(pool$feature == feature - 1L & pool$test == pool_tests[["among"]])
    values[own] <- user_codes(values[own], search$level_orders[[feature]])
  }
  with_pool_values(pool, values)
}

# Recodes each of the `sets` of levels, and sorts it.
user_codes <- function(sets, codes) {
  owner <- rep(seq_along(sets), lengths(sets))
  recoded <- codes[unlist(sets)]
  unname(split(recoded[order(owner, recoded)], owner))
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

# A new level gets a rule of its own, with the votes that training set aside for that.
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
  fit$weighting$votes <- c(fit$weighting$votes, rep(fit$weighting$late_votes, count))
  fit
}

# Each late rule's feature and level, as one string.
late_rule_keys <- function(fit) {
  features <- utils::tail(fit$pool$feature, fit$pool$late) + 1L
  codes <- utils::tail(fit$pool$values, fit$pool$late)
  paste(features, as.character(unlist(Map(`[`, aweml_levels(fit)[features], codes))))
}
