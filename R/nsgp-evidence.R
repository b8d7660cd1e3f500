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

# That of the misses of the shortest description, with its `rows` and whether it
# `has_intercepts` by cluster. NULL if no candidate is scored.
best_dependence <- function(candidates, setup, rows) {
  if (any(is.finite(candidates$description))) {
    model <- member_model(setup, candidates[which.min(candidates$description), ])
    best <- model_rows(setup, model, without_copies(rows$training))
    found <- find_dependence(setup, best)
    is_clustered <- found$kind %in% c("clusters", "subjects")
    has_intercepts <- is_clustered && suits_random_intercept(best, found$unit, setup)
    c(found, list(rows = best, has_intercepts = has_intercepts))
  }
}

# The engine scores rows as independent. Where they are not, this corrects each candidate's
# `description`, and its estimated error on unseen rows.
weigh_candidates <- function(candidates, dependence, setup, rows) {
  if (is.null(dependence)) {
    return(candidates)
  }
  scored <- which(is.finite(candidates$description))
  part <- dependence$rows$part
  own <- candidates[scored, ]
  rows_at <- function(k) model_rows(setup, member_model(setup, own[k, ]), part)
  if (dependence$kind %in% c("clusters", "subjects")) {
    own$description <- clustered_descriptions(own, rows_at, dependence, setup$family)
  } else if (dependence$kind == "weights") {
    share <- rows$training$evidence$effective / rows$training$observations
    own$description <- own$price + (own$description - own$price) * share
  } else {
    serial <- serial_descriptions(own, rows_at, setup, dependence)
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

# As in the engine, rows beyond 4000 count less.
counted_share <- function(n) min(1, sqrt(4000 / n))

# The nats by which describing each miss by the one before must win, if the best formula's misses
# do not show a correlation. Without this, a wrong shape's smooth misses could hide a real law.
serial_hurdle <- 8

# Descriptions in which each miss is described by the one before, or NULL if the rows are no series.
serial_descriptions <- function(candidates, rows_at, setup, dependence) {
  is_evident <- dependence$kind == "series"
  series <- if (is_evident) dependence else part_series(setup, dependence$rows$part)
  if (!isTRUE(series$is_single)) {
    return(NULL)
  }
  n <- length(series$order)
  shares_of <- function(positions) {
    vapply(positions, function(k) {
      innovation_share(rows_scores(rows_at(k), setup$family)[series$order])
    }, 0)
  }
  lengths_of <- function(positions) {
    logs <- log(pmin(shares_of(positions), 1, na.rm = TRUE))
    candidates$description[positions] + n * counted_share(n) / 2 * logs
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
