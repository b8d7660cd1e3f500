# What each row counts for in an AWE-ML fit. A fit's `counting` is fixed when it is trained, so that
# streaming stays exact:
#   unit           the user's weight that counts as one row in a rule's statistics
#   worth          the evidence in one such row; copies and unequal weights make it less than 1
#   design_effect  how many times clusters enlarge the variance of a mean

plain_counting <- c(unit = 1, worth = 1, design_effect = 1)

aweml_counting <- function(evidence, training) {
  are_rows <- evidence$kind == "counts" || isTRUE(training$frequency)
  unit <- if (are_rows) 1 else mean(evidence$weights)
  weights <- evidence$weights / unit
  worth <- if (are_rows || !is.null(evidence$copy)) {
    # Kish's formula would let one much repeated row discount all the others.
    evidence$observations / sum(if (are_rows) weights else weights^2)
  } else {
    evidence$effective / sum(weights)
  }
  c(unit = unit, worth = worth, design_effect = mean_design_effect(evidence, training$y))
}

mean_design_effect <- function(evidence, y) {
  if (is.null(evidence$cluster)) {
    return(1)
  }
  if (is.factor(y)) y <- as.integer(y) == which.max(tabulate(y))
  unclustered <- replace(evidence, "unit", list(evidence$copy))
  ratio <- mean_standard_error(evidence, y) / mean_standard_error(unclustered, y)
  if (is.finite(ratio)) max(ratio^2, 1) else 1
}

# The rows as the core's search weighs them and holds them out.
with_search_weights <- function(rows, evidence, counting) {
  rows$weights <- rows$weights * counting[["worth"]]
  c(rows, list(observations = row_observations(evidence), clusters = as.integer(evidence$cluster)))
}

# The number of separate observations in each row. Copies share one. A tied set that is far larger
# than usual has more: leaving all of it out would leave only the other outcomes in its place.
row_observations <- function(evidence) {
  if (evidence$kind == "counts") {
    evidence$weights
  } else if (is.null(evidence$copy)) {
    rep(1, length(evidence$weights))
  } else {
    sizes <- tabulate(evidence$copy)
    own <- sizes[evidence$copy]
    pmax(evidence$is_tied * own %/% (3 * stats::median(sizes)), 1) / own
  }
}

# The statistics of rules whose rows each count `factor` times as much.
scaled_stats <- function(stats, factor, fit) {
  stats * if (is.null(aweml_classes(fit))) c(factor, 1, factor) else factor
}

# Rows with the user's `weights`, as the fit counts them.
counted_rows <- function(fit, x, y, weights, call) {
  aweml_rows(x, y, (weights %||% rep(1, nrow(x))) / fit$counting[["unit"]], call)
}

# Adds to `training` the name of the `cluster` column and its labels, which later rows may share.
# `tables` holds the arguments that may be the data.
with_cluster_labels <- function(training, cluster, tables) {
  if (is_string(cluster)) {
    training$cluster_name <- cluster
    table <- Find(function(one) cluster %in% colnames(one), tables)
    cluster <- if (is.data.frame(table)) table[[cluster]] else table[, cluster]
  }
  if (!is.null(training[["cluster"]])) {
    training$cluster_labels <- as_cluster_labels(cluster[training$rows] %||% training$cluster)
  }
  training
}

as_cluster_labels <- function(values) {
  if (is.numeric(values)) sprintf("%.15g", as.double(values)) else as.character(values)
}

# The kept rows as a fit read them.
kept_training <- function(fit, call) {
  training <- read_training_again(
    fit$blueprint, fit$data, rlang::quo(!!fit$weights), TRUE, FALSE, call,
    cluster = if (length(unique(fit[["cluster"]])) > 1) fit[["cluster"]]
  )
  training$frequency <- has_frequencies(fit)
  training$cluster_name <- fit$cluster_name
  training$cluster_labels <- fit[["cluster"]][training$rows]
  training$directions <- fit$directions
  training
}

has_frequencies <- function(fit) fit$frequency && !is.null(fit$weights) && is_whole(fit$weights)

# The rows to which `weights` gives any. `evidence` is that of all.
aweml_training_part <- function(training, evidence, weights) {
  rows <- which(weights > 0)
  list(
    x = take_rows(training$x, rows), y = training$y[rows], weights = weights[rows],
    frequency = training$frequency, evidence = evidence_part(evidence, weights),
    blueprint = training$blueprint, directions = training$directions
  )
}
