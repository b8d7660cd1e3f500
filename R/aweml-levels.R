# The levels that a fit knows, as streaming brings them and takes them away.

# For each predictor, the weight of each level.
weigh_levels <- function(predictors, weights) {
  lapply(unname(as.list(predictors)), function(values) {
    if (!is.factor(values)) {
      numeric()
    } else if (is.null(weights)) {
      as.double(tabulate(values, nlevels(values)))
    } else {
      vapply(split(weights, values), sum, 0, USE.NAMES = FALSE)
    }
  })
}

has_level_weights <- function(weights, fit) {
  is_named <- function(x) is.double(x) && !anyNA(x) && length(names(x)) == length(x)
  is.null(weights) || is.list(weights) && length(weights) == length(fit$blueprint$predictors) &&
    all(vapply(weights, is_named, NA))
}

# Adds to each feature those of `levels` that are new.
with_levels <- function(fit, levels, call) {
  for (j in which(lengths(levels) > 0)) {
    predictor <- fit$features[j]
    known <- fit$blueprint$predictors[[predictor]]$levels
    if (identical(levels[[j]], known)) next
    codes <- length(known) + seq_along(setdiff(levels[[j]], known))
    fit$blueprint$predictors[[predictor]]$levels <- union(known, levels[[j]])
    if (!is.null(fit$level_weights)) fit$level_weights[[predictor]][codes] <- 0
    if (fit$engine == "pool") fit <- with_late_rules(fit, j, codes)
  }
  fit
}

# `counted` names its levels. Counts of format 1 have none, and then the weights are unknown.
change_level_weights <- function(fit, counted, remove) {
  weights <- if (!is.null(counted)) fit$level_weights
  for (j in which(lengths(weights) > 0)) {
    by <- unname(counted[[j]][match(fit$blueprint$predictors[[j]]$levels, names(counted[[j]]))])
    by[is.na(by)] <- 0
    left <- if (remove) weights[[j]] - by else weights[[j]] + by
    weights[[j]] <- left * (left > 1e-9 * weights[[j]])
  }
  weights
}

# Removes every trace of the levels that no learnt row has.
without_unlearnt_levels <- function(fit, call) {
  for (j in which(vapply(fit$level_weights, function(weights) any(weights == 0), NA))) {
    term <- fit$blueprint$predictors[[j]]
    gone <- fit$level_weights[[j]] == 0 & !is_placeholder(term$levels)
    if (term$type == "factor" && any(gone)) fit <- without_levels(fit, j, gone, call)
  }
  fit
}

# Where a level's place still matters, this stands in for its name.
placeholder_levels <- function(places) sprintf("(unlearnt level %d)", places)

is_placeholder <- function(levels) startsWith(levels, "(unlearnt level ")

without_levels <- function(fit, predictor, gone, call) {
  term <- fit$blueprint$predictors[[predictor]]
  names <- term$levels[gone]
  feature <- match(predictor, fit$features)
  in_use <- seq_along(gone) %in% fitted_codes(fit, feature)
  # Counts that were made earlier would put such a level's rows into rules that no longer name it.
  if (any(gone & in_use)) fit$origin <- c(fit$origin, 0)
  if (fit$engine == "graph") {
    renamed <- gone & in_use
    earlier <- sum(is_placeholder(term$levels))
    term$levels[renamed] <- placeholder_levels(earlier + seq_len(sum(renamed)))
    gone <- gone & !in_use
  }
  codes <- replace(cumsum(!gone), gone, NA)
  term$levels <- term$levels[!gone]
  term$order <- if (!is.null(term$order)) setdiff(term$order, names)
  fit$blueprint$predictors[[predictor]] <- term
  fit$blueprint$predictors <- lapply(
    fit$blueprint$predictors, without_form_levels, term$columns, names
  )
  fit$level_weights[[predictor]] <- fit$level_weights[[predictor]][!gone]
  for (column in intersect(term$columns, names(Filter(is.factor, fit$data)))) {
    values <- fit$data[[column]]
    kept <- setdiff(levels(values), setdiff(names, observed_levels(values)))
    fit$data[[column]] <- structure(as_levels(values, kept), class = class(values))
  }
  if (is.na(feature)) {
    return(fit)
  }
  recode <- if (fit$engine == "graph") recode_graphs else recode_pool
  with_changed_stats(recode(fit, feature, codes), identity, call)
}

# The codes of a feature's levels that the fitted rules mention.
fitted_codes <- function(fit, feature) {
  pool <- fit$pool
  if (fit$engine == "graph") {
    return(unlist(lapply(fit$graphs, function(graph) graph$cell_bin[graph_cells(graph, feature)])))
  }
  own <- which(rep(pool$feature, pool$size) == feature - 1L)
  pool$values[own[own <= length(pool$values) - pool$late]]
}

graph_cells <- function(graph, feature) {
  which(rep(graph$split_feature, diff(graph$split_cells)) == feature - 1L) + 1L
}

recode_graphs <- function(fit, feature, codes) {
  fit$graphs <- lapply(fit$graphs, function(graph) {
    cells <- graph_cells(graph, feature)
    graph$cell_bin[cells] <- codes[graph$cell_bin[cells]]
    graph
  })
  fit
}

without_form_levels <- function(term, columns, names) {
  for (column in intersect(names(term$forms), columns)) {
    form <- term$forms[[column]]
    for (part in intersect(c("levels", "labels"), names(form))) {
      gone <- which(form[[part]] %in% names)
      form[[part]][gone] <- placeholder_levels(gone)
    }
    term$forms[[column]] <- form
  }
  term
}
