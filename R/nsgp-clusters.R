# Descriptions of formulas whose rows come in clusters. `dependence` is from best_dependence().

# A search that takes rows as independent spends its terms on the clusters' levels, and misses small
# effects within them. This one knows the clusters. Returns its `candidates`, and whether it was
# `interrupted`, or NULL.
clustered_sums <- function(result, dependence, setup, rows, run) {
  if (!isTRUE(dependence$has_intercepts) || !has_sums(setup) || is_final(result, setup)) {
    return(NULL)
  }
  part <- dependence$rows$part
  tables <- lapply(list(training = part, validation = rows$validation), engine_table, setup)
  tables$training$clusters <- replace(integer(length(part$y)), part$rows, dependence$unit)
  settings <- engine_settings(setup, run, rows)
  sums <- timed_searches(NULL, tables, setup, settings, NULL)$sums(NULL, 1)
  found <- c(sums$candidates, sums[c("variables", "shrunk")])
  list(
    candidates = if (any(found$admitted)) new_candidates(found, setup, rows),
    interrupted = sums$interrupted
  )
}

# Formulas challenge the best so far, cheapest first.
clustered_descriptions <- function(candidates, rows_at, dependence, family) {
  lengths <- candidates$description
  best <- NULL
  for (k in order(candidates$price)) {
    own <- as.list(candidates[k, c("description", "price", "n_constants")])
    own$rows <- rows_at(k)
    own$shared <- if (dependence$has_intercepts) shared_misses(own$rows, dependence$unit, family)
    own$length <- lengths[k] <- if (is.null(best)) {
      own$description
    } else {
      best$length + clustered_excess(best, own, dependence$unit, family)
    }
    if (is.null(best) || own$length < best$length) best <- own
  }
  lengths
}

# How much longer the description of `own` is. Its gain counts as much less as it varies more
# between clusters than the model of the misses would make it: a random intercept, or else
# independent rows.
clustered_excess <- function(best, own, cluster, family) {
  effect <- cluster_effect(best$rows, own$rows, cluster, family, best$shared$whiten %||% identity)
  nats <- function(one) sum(one$description - one$price, one$shared$nats)
  # Fewer rows need less precise constants. Shrunk effects are cheap enough already.
  added <- if (own$rows$part$is_count) 0 else max(own$n_constants - best$n_constants, 0)
  max(own$price - best$price - added * log(effect) / 2, 0) + (nats(own) - nats(best)) / effect
}

# How many times as much the gain of `rows` over `before` varies as it would if the whitened misses
# were independent.
cluster_effect <- function(before, rows, cluster, family, whiten = identity) {
  if (is.matrix(rows$eta)) {
    return(mean_over_classes(cluster_effect, list(before, rows), cluster, family))
  }
  change <- sqrt(rows$weights) * (rows$predicted - before$predicted) / training_spread(rows, family)
  change <- whiten(change)
  change <- change / root_mean_square(change, 1)
  scores <- rows_scores(rows, family)
  basis <- rows_basis(rows, family)
  totals <- sum_by(change * whiten(inflate_by_unit(cluster, basis, scores, 0.5)), cluster)
  # A formula that has learnt each cluster's level hides how much they differ. The one before shows.
  misses <- whiten(rows_scores(before, family))
  sizes <- tabulate(cluster)
  correlation <- (sum(sum_by(misses, cluster)^2) - sum(misses^2)) /
    (mean(misses^2) * sum(sizes * (sizes - 1)))
  effects <- c(
    length(totals) * stats::var(totals) / mean(whiten(scores)^2),
    1 + correlation * (sum(sum_by(change, cluster)^2) - 1)
  )
  max(effects[is.finite(effects)], 1)
}
