# What the search is told about the worth of its rows, and the corrections to its scores that need
# the finished formulas' misses.

# The family as src/bind/r_problem.cpp reads it.
engine_family <- function(setup, part) {
  family <- setup$family
  evidence <- part$evidence
  dispersion <- if (!part$is_count) {
    "free"
  } else if (is_two_class(family, part)) {
    "fixed"
  } else {
    "at least 1"
  }
  settings <- c(unclass(family), list(
    intercept = setup$blueprint$intercept, dispersion = dispersion,
    trials = sum(part$weights) / sum(evidence$weights),
    counted_rows = if (evidence$kind == "counts" && is.null(part$trials)) part$observations else 0
  ))
  utils::modifyList(settings, family_spec(family)$engine)
}

# The engine's result, with its `family`. A parameter of the family takes turns with the formula:
# a short search gives its first value, and after the full one the constants are refitted to it.
search_with_family <- function(setup, rows, run, earlier) {
  search <- function(generations, state) {
    run$control$generations <- min(run$control$generations, generations)
    engine <- family_spec(setup$family)$search %||% call_engine
    result <- engine(setup, rows, run, state)
    replace(result, "family", list(result[["family"]] %||% setup$family))
  }
  if (is.null(family_spec(setup$family)$estimate) || !is.null(earlier)) {
    return(search(Inf, earlier))
  }
  part <- without_copies(rows$training)
  estimate <- function(result) {
    found <- new_candidates(result$candidates, setup, rows)
    model <- member_model(setup, found[which.min(found$description), ])
    family_spec(setup$family)$estimate(model_rows(setup, model, part))
  }
  result <- search(pilot_generations, NULL)
  setup$family <- estimate(result)
  if (result$ending == "interrupt") {
    return(result)
  }
  result <- search(Inf, result)
  for (turn in 1:3) {
    setup$family <- estimate(result)
    if (isTRUE(all.equal(setup$family, result$family, tolerance = 1e-5))) break
    refitted <- c("candidates", "family", "null_loss")
    result[refitted] <- search(0, result)[refitted]
  }
  result
}

# The engine scores rows as independent. Where they are not, this corrects each candidate's
# `description`, and its estimated error on unseen rows.
weigh_candidates <- function(candidates, setup, rows) {
  scored <- which(is.finite(candidates$description))
  if (length(scored) == 0) {
    return(candidates)
  }
  part <- without_copies(rows$training)
  rows_of <- function(k) model_rows(setup, member_model(setup, candidates[k, ]), part)
  best <- rows_of(which.min(candidates$description))
  dependence <- find_dependence(setup, best)
  own <- candidates[scored, ]
  rows_at <- function(k) rows_of(scored[k])
  if (dependence$kind %in% c("clusters", "subjects")) {
    own$description <- clustered_descriptions(own, rows_at, dependence$unit, setup$family)
  } else if (dependence$kind == "weights") {
    share <- rows$training$evidence$effective / rows$training$observations
    own$description <- own$price + (own$description - own$price) * share
  } else {
    serial <- serial_descriptions(own, rows_at, setup, best, dependence)
    own$description <- serial %||% own$description
  }
  if (dependence$kind %in% c("clusters", "series") && isTRUE(setup$split$estimated)) {
    unit <- part$evidence$cluster %||% series_blocks(dependence$order)
    rises <- vapply(seq_along(scored), function(k) left_out_rise(rows_at(k), unit, setup$family), 0)
    errors <- c("validation_mse", "validation_loss")
    own[errors] <- lapply(own[errors], `*`, rises)
  }
  candidates[scored, ] <- own
  candidates
}

# Formulas challenge the best so far, cheapest first. A gain counts as much less as it varies more
# between clusters than independent rows would make it, so that a column which is constant within
# clusters needs more proof than one that varies within them.
clustered_descriptions <- function(candidates, rows_at, cluster, family) {
  data_nats <- candidates$description - candidates$price
  lengths <- candidates$description
  ranked <- order(candidates$price)
  best <- ranked[1]
  best_rows <- rows_at(best)
  for (k in ranked[-1]) {
    rows <- rows_at(k)
    effect <- cluster_effect(best_rows, rows, cluster, family)
    # Fewer rows also need less precise constants.
    saved <- max(candidates$n_constants[k] - candidates$n_constants[best], 0) * log(effect) / 2
    lengths[k] <- lengths[best] + max(candidates$price[k] - candidates$price[best] - saved, 0) +
      (data_nats[k] - data_nats[best]) / effect
    if (lengths[k] < lengths[best]) {
      best <- k
      best_rows <- rows
    }
  }
  lengths
}

# How many times as much the gain of `rows` over `before` varies as it would on independent rows.
cluster_effect <- function(before, rows, cluster, family) {
  if (is.matrix(rows$eta)) {
    return(mean_over_classes(cluster_effect, list(before, rows), cluster, family))
  }
  change <- sqrt(rows$weights) * (rows$predicted - before$predicted) / training_spread(rows, family)
  change <- change / root_mean_square(change, 1)
  scores <- rows_scores(rows, family)
  basis <- rows_basis(rows, family)
  totals <- sum_by(change * inflate_by_unit(cluster, basis, scores, 0.5), cluster)
  # A formula that has learnt each cluster's level hides how much they differ. The one before shows.
  misses <- rows_scores(before, family)
  sizes <- tabulate(cluster)
  correlation <- (sum(sum_by(misses, cluster)^2) - sum(misses^2)) /
    (mean(misses^2) * sum(sizes * (sizes - 1)))
  effects <- c(
    length(totals) * stats::var(totals) / mean(scores^2),
    1 + correlation * (sum(sum_by(change, cluster)^2) - 1)
  )
  max(effects[is.finite(effects)], 1)
}

# The nats by which describing each miss by the one before must win, if the best formula's misses
# do not show a correlation. Without this, a wrong shape's smooth misses could hide a real law.
serial_hurdle <- 8

# Descriptions in which each miss is described by the one before, or NULL if the rows are no series.
serial_descriptions <- function(candidates, rows_at, setup, best, dependence) {
  series <- if (dependence$kind == "series") dependence else part_series(setup, best$part)
  is_evident <- dependence$kind == "series"
  if (!isTRUE(series$is_single)) {
    return(NULL)
  }
  n <- length(series$order)
  shares_of <- function(positions) {
    vapply(positions, function(k) {
      innovation_share(rows_scores(rows_at(k), setup$family)[series$order])
    }, 0)
  }
  # As in the engine, rows beyond 4000 count less.
  lengths_of <- function(positions) {
    logs <- log(pmin(shares_of(positions), 1, na.rm = TRUE))
    candidates$description[positions] + min(n, sqrt(4000 * n)) / 2 * logs
  }
  shortest <- which.min(candidates$description)
  cheaper <- which(candidates$price < candidates$price[shortest] - serial_hurdle)
  if (is_evident || any(lengths_of(cheaper) + serial_hurdle < candidates$description[shortest])) {
    lengths_of(seq_len(nrow(candidates)))
  }
}

# A series is left out a tenth at a time.
series_blocks <- function(order) {
  replace(order, order, ceiling(10 * seq_along(order) / length(order)))
}

# How many times larger the loss is when whole units are left out than when single rows are.
left_out_rise <- function(rows, unit, family) {
  if (is.matrix(rows$eta)) {
    return(mean_over_classes(left_out_rise, list(rows), unit, family))
  }
  basis <- rows_basis(rows, family)
  scores <- rows_scores(rows, family)
  single <- scores / pmax(1 - unit_leverages(rows$part$evidence, rowSums(basis^2)), 1e-3)
  rise <- sum(inflate_by_unit(unit, basis, scores, 1)^2) / sum(single^2)
  if (is.finite(rise)) rise else 1
}
