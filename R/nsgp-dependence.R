# Where a formula's rows are not independent and equally informative, and what that does to its
# errors. `rows` is from model_rows(), and `root` from unit_root().

# The slopes in the coordinates of `root`, weighted so that the columns are orthonormal. Constants
# that differ by group are left out.
rows_basis <- function(rows, family, root = unit_root(rows, family)) {
  if (has_own_likelihood(family)) {
    return(working_basis(rows, likelihood_slopes(rows), family))
  }
  model <- rows$model
  blocks <- map_slopes(model, rows$columns, length(rows$y), function(slopes, block) {
    root_moves(model, lapply(rows$columns, `[`, block), slopes, root)
  })
  scales <- information_scales(rows, family) *
    sign(link_slope(rows$eta, family) * training_spread(rows, family))
  basis <- do.call(rbind, blocks)[, !own_columns(model, root), drop = FALSE] * scales
  replace(basis, !is.finite(basis), 0)
}

# Each row's part in the slope of the loss, weighted like the basis.
rows_scores <- function(rows, family) {
  scores <- sqrt(rows$weights) * family_spec(family)$scores(rows)
  scores / largest(scores)
}

largest <- function(x) max(abs(min(x)), abs(max(x)))

# Its `kind` is "clusters", "weights" for those that stand for a population, "subjects" or "runs"
# for clusters that the user did not name, "series", or "none". Any clusters have each row's `unit`,
# and a series has the parts of series_order(). `basis` is evaluated only for uneven weights.
find_dependence <- function(fit, rows, basis = rows_basis(rows, fit$family)) {
  evidence <- rows$part$evidence
  if (has_own_likelihood(fit$family)) {
    return(likelihood_dependence(rows))
  }
  scores <- rows_scores(rows, fit$family)
  is_exact <- largest(rows$y - rows$predicted) <= 1e-10 * largest(rows$y)
  if (anyNA(scores) || is_exact) {
    return(list(kind = "none"))
  }
  if (!is.null(evidence$cluster)) {
    return(list(kind = "clusters", unit = evidence$cluster))
  }
  is_sample <- switch(evidence$kind,
    counts = FALSE,
    sample = unevenness(evidence$weights) > 1.1,
    relative = are_sampling_weights(evidence$weights, basis, scores)
  )
  if (is_sample) {
    return(list(kind = "weights"))
  }
  unnamed_dependence(fit, rows$part, scores)
}

unnamed_dependence <- function(fit, part, scores) {
  series <- part_series(fit, part, scores)
  has_clock <- isTRUE(series$is_single) && !is.null(series$clock)
  if (has_row_order(fit, part) && !has_clock) {
    x <- take_rows(part$x, part$rows)
    subjects <- tied_subjects(x, scores)
    unit <- subjects %||% repeated_runs(x, scores)
    if (!is.null(unit)) {
      return(list(kind = if (is.null(subjects)) "runs" else "subjects", unit = unit))
    }
  }
  if (is.null(series) || looks_sorted(scores[series$order])) {
    return(list(kind = "none"))
  }
  c(list(kind = "series"), series)
}

# The rows of a table of counts, or of several groups, are no series.
has_row_order <- function(fit, part) {
  is.null(fit[["group"]]) && !has_own_likelihood(fit$family) &&
    (part$evidence$kind != "counts" || all(part$evidence$weights == 1))
}

part_series <- function(fit, part, values = part$y[part$rows]) {
  if (has_row_order(fit, part)) {
    is_time <- !vapply(fit$blueprint$predictors, function(term) is.null(term$time), NA)
    series_order(take_rows(part$x, part$rows), part$y[part$rows], is_time, values)
  }
}

with_dependence <- function(found, fit, rows, root, df) {
  delayedAssign("basis", rows_basis(rows, fit$family, root))
  dependence <- find_dependence(fit, rows, basis)
  found$dependence <- dependence$kind
  found$series <- if (dependence$kind == "series") dependence
  shared <- !own_columns(rows$model, root)
  # A sandwich for a kinked loss has already allowed for the weights.
  is_done <- dependence$kind == "weights" && !is.null(family_spec(fit$family)$densities)
  if (any(dependence$kind == "none", is_done, !any(shared), df < 1)) {
    return(found)
  }
  scores <- rows_scores(rows, fit$family)
  errors <- if (dependence$kind == "series") {
    series_errors(dependence$order, basis, scores, df)
  } else {
    # A term may single out a subject, whose misses then hide its error.
    is_unnamed <- dependence$kind %in% c("subjects", "runs")
    sandwich_errors(dependence$unit, basis, scores, df, least = is_unnamed)
  }
  # The sandwich is relative to the scatter that the rows show, and not that of the family.
  if (is.infinite(found$t_df)) errors$root <- errors$root * found$pearson
  found$root[, shared] <- found$root[, shared, drop = FALSE] %*% errors$root
  found[c("t_df", "design")] <- errors[c("df", "root")]
  found
}

# What a fit remembers for its print: numbers, each present only if it is worth a sentence.
summarise_evidence <- function(fit, part, rows) {
  delayedAssign("basis", rows_basis(rows, fit$family))
  dependence <- find_dependence(fit, rows, basis)
  evidence <- part$evidence
  has_copies <- has_copied_rows(fit$split, evidence)
  Filter(Negate(is.null), list(
    distinct = if (has_copies) evidence$observations,
    effective = if (dependence$kind == "weights" && !has_copies) evidence$effective,
    precisions = one_if(all(dependence$kind != "weights", has_precision_weights(part))),
    clusters = if (!is.null(evidence$cluster)) max(evidence$cluster),
    subjects = if (dependence$kind == "subjects") max(dependence$unit),
    runs = if (dependence$kind == "runs") max(dependence$unit),
    correlation = if (dependence$kind == "series") {
      lag_correlation(rows_scores(rows, fit$family)[dependence$order])
    },
    blocks = one_if(dependence$in_blocks),
    lone_row = lone_row(fit, rows, basis),
    dispersion = if (dependence$kind == "none") excess_dispersion(fit, rows),
    new_group_loss = if (!is.null(rows$model$group)) new_group_loss(rows, fit$family)
  ))
}

one_if <- function(holds) if (isTRUE(holds)) 1

# The number in the data of a row that alone decides a constant, as a mistyped one often does. Among
# few rows, or in an exact law, that is no cause for doubt.
lone_row <- function(fit, rows, basis) {
  n <- length(rows$y)
  is_exact <- largest(rows$y - rows$predicted) <= 1e-6 * largest(rows$y)
  if (!has_row_order(fit, rows$part) || n < 50 || n > 5000 || !isFALSE(is_exact)) {
    return(NULL)
  }
  leverages <- rowSums(basis^2)
  if (max(leverages) > 0.9) unpack_rows(fit$split$used)[rows$part$rows[which.max(leverages)]]
}

# Whether enough rows are copies to be worth a sentence. Plain weights are not rows.
has_copied_rows <- function(split, evidence) {
  evidence$kind == "sample" && evidence$observations < 0.95 * sum(evidence$weights) &&
    (is.null(split$weights) || split$frequency)
}

excess_dispersion <- function(fit, rows) {
  df <- sum(rows$counts) - nrow(model_parameters(rows$model))
  if (rows$part$is_count && df >= 1 && !has_own_likelihood(fit$family) &&
    !has_fixed_dispersion(fit, rows, df)) {
    pearson_dispersion(rows, fit$family, df)
  }
}

# Each group is predicted with the typical constants of the others.
new_group_loss <- function(rows, family) {
  model <- rows$model
  others <- lapply(group_values(model), function(values) {
    sorted <- sort(values)
    ranks <- rank(values, ties.method = "first")
    middle <- length(values) / 2
    at <- function(place) sorted[place + (place >= ranks)]
    (at(floor(middle)) + at(ceiling(middle))) / 2
  })
  model$constants$groups[is_by_group(model$constants)] <- unname(others)
  predicted <- inverse_link(model_values(model, rows$columns, length(rows$y)), family)
  loss <- mean_loss(family, rows$y, predicted, rows$weights)
  if (is.finite(loss)) loss
}

unseen_name <- function(fit) {
  is_by_cluster <- !is.null(fit$evidence$clusters) && is.null(fit$evidence$new_group_loss)
  if (is_by_cluster) "new clusters" else "unseen rows"
}

# Sentences for print() and summary().
describe_evidence <- function(fit) {
  found <- fit$evidence
  say <- function(text, value, write = format_count) {
    if (!is.null(value)) sprintf(text, write(value))
  }
  digits <- function(value) format(signif(value, 2))
  c(
    say("On a new group its error is about %s.", found$new_group_loss, function(loss) {
      format_error(loss, fit$family)
    }),
    say("Some rows are copies, so only the %s distinct ones count as evidence.", found$distinct),
    say(
      "The weights are read as a sample's, and make the rows worth about %s equal ones.",
      found$effective, function(count) format_count(round(count))
    ),
    say("The errors and intervals allow for the %s clusters.", found$clusters),
    say(paste(
      "The rows come in %s sets that tie in a fine measure and have alike misses, as those of",
      "subjects or sites do. The choice and the intervals allow for that."
    ), found$subjects),
    say(paste(
      "The rows come in %s runs whose misses are alike, as those of repeated subjects are.",
      "The intervals allow for that. For the choice to do so too, name them as `cluster`."
    ), found$runs),
    say(paste(
      "Its misses are serially correlated, at %s from one row to the next.",
      "The errors and intervals allow for that."
    ), found$correlation, digits),
    if (!is.null(found$blocks)) "If the rows belong to subjects or sites, name those as `cluster`.",
    say("Row %s lies far from the others, and alone decides part of the formula.", found$lone_row),
    say(
      "The outcome's variance is %s times its family's. The errors and intervals allow for that.",
      found$dispersion, digits
    )
  )
}
