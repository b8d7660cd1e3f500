# A fit as plain data: the one place that builds it, and the one that opens it.

aweml_format_version <- 3L

# The `engine` is one of `aweml_engines`. A graph is in `graphs`, which holds several only in fits
# from earlier releases. The other engines' rules are in `pool`. Of the rest:
#   weighting      how the pool's weights follow from its counts, or NULL if they are fixed
#   book           a rulebook's other sizes
#   assessment     errors on held-out rows, or NULL if they are found when needed
#   level_weights  for each predictor, the weight learnt for each level, or NULL if unknown
#   freshness      the weight of the rows that were `fitted`, and how much of it is `left`
#   frequency      whether the kept rows' `weights` count rows
#   cluster        the label of each kept row's cluster, from the column `cluster_name` if any
# aweml-evidence.R describes `counting`, and aweml-directions.R `directions` and `partitions`.
# Streaming leaves `first_classes` and `origin` alone. Counts are valid for the fits that share an
# origin.
aweml_fields <- c(
  "format_version", "control", "settings", "blueprint", "features", "ratios", "graphs", "pool",
  "weighting", "book", "assessment", "first_classes", "origin", "level_weights", "freshness",
  "n_rows", "keep_data", "data", "weights", "tuning", "engine", "counting", "frequency", "cluster",
  "cluster_name", "directions", "partitions"
)

new_aweml <- function(parts) {
  parts$format_version <- aweml_format_version
  structure(stats::setNames(unclass(parts)[aweml_fields], aweml_fields), class = "aweml")
}

# Upgrades a fit, and checks what R relies on. The core checks the rules whenever it reads them.
open_aweml <- function(fit, arg = caller_arg(fit), call = caller_env()) {
  check_class(fit, "aweml", "a fit from `aweml()`", arg, call)
  version <- check_format_version(fit[["format_version"]], aweml_format_version, "fit", call)
  if (version < aweml_format_version) {
    return(upgrade_aweml(fit, version, call))
  }
  check_aweml_parts(if (identical(names(fit), aweml_fields)) fit else new_aweml(fit), call)
}

check_aweml_parts <- function(fit, call) {
  parts <- list(
    `record of the columns` = has_aweml_columns, `list of ratios` = has_aweml_ratios,
    `list of settings` = has_aweml_settings, `list of rules` = has_aweml_rules,
    `record of the training rows` = has_aweml_rows, `record of its errors` = has_aweml_assessment,
    `record of learning` = has_aweml_history, `record of the weights` = has_aweml_counting,
    `list of directions` = has_aweml_directions
  )
  for (part in names(parts)) {
    if (!isTRUE(parts[[part]](fit))) fail_damaged_aweml(paste("its", part, "is invalid"), call)
  }
  fit
}

# For verbs that read the rules' arrays in R.
open_aweml_fully <- function(fit, arg = caller_arg(fit), call = caller_env()) {
  fit <- open_aweml(fit, arg, call)
  in_aweml_core(awe_validate(aweml_model(fit), aweml_empty_rows(fit)), call)
  fit
}

# Format 2 added pools and the record of learning, and format 3 the name of the engine,
# clusters and directions. Before that, all weights counted rows.
upgrade_aweml <- function(fit, version, call) {
  fit <- new_aweml(fit)
  fit$engine <- if (is.null(fit$pool)) "graph" else if (is.null(fit$book)) "pool" else "rulebook"
  fit[c("counting", "frequency")] <- list(plain_counting, TRUE)
  if (is.list(fit$weighting)) fit$weighting$late_votes <- 2.5 * fit$weighting$votes[1]
  if (is.list(fit$book)) fit$book$validation_loss <- fit$book$validation_mse
  if (is.list(fit$control)) {
    fit$control[c("root_features", "bin_penalty")] <- NULL
    if (!is.null(fit$control$graphs)) fit$control$graphs <- 1L
  }
  if (version > 1) {
    return(check_aweml_parts(fit, call))
  }
  fit$freshness <- c(fitted = 1, left = 1)
  fit <- open_aweml_fully(fit, "fit", call)
  fit$freshness <- fit$freshness * aweml_total(fit)
  if (!is.null(fit$data)) {
    predictors <- read_predictors(fit$blueprint$predictors, fit$data, "missing", "fit", call)
    fit$level_weights <- weigh_levels(predictors, fit$weights)
  }
  fit
}

has_aweml_columns <- function(fit) {
  is_blueprint(fit$blueprint) && is.integer(fit$features) &&
    all(fit$features %in% seq_along(fit$blueprint$predictors)) &&
    is_number(fit$first_classes) && fit$first_classes %in% 0:length(aweml_classes(fit))
}

has_aweml_rules <- function(fit) {
  if (fit$engine == "graph") has_aweml_graphs(fit) else has_aweml_pool(fit)
}

has_aweml_graphs <- function(fit) {
  n_features <- length(aweml_levels(fit))
  has_cuts <- function(graph) {
    is.list(graph) && is.list(graph$cuts) && length(graph$cuts) == n_features &&
      all(vapply(graph$cuts, is.double, NA))
  }
  is.list(fit$graphs) && length(fit$graphs) > 0 && all(vapply(fit$graphs, has_cuts, NA))
}

has_aweml_pool <- function(fit) {
  pool <- fit$pool
  is_book <- fit$engine == "rulebook"
  is.list(pool) && is_number(pool$late) && pool$late %in% (seq_along(pool$parent) - 1) &&
    is.integer(pool$feature) && if (is_book) has_rulebook_sizes(fit) else has_weighting(fit)
}

has_aweml_settings <- function(fit) {
  settings <- fit$settings
  is_among <- function(x, choices) is_string(x) && x %in% choices
  if (!is.list(settings) || !is_among(settings$method, aweml_methods) ||
    !is_among(fit$engine, aweml_engines)) {
    return(FALSE)
  }
  # A pool's other settings mattered only while it was fitted.
  needed <- c("max_rules", "depth", if (fit$engine == "graph") c(weighting_settings, "min_rows"))
  checked <- tryCatch(
    check_aweml_settings(settings, names = needed),
    legible_error = function(cause) list(NULL)
  )
  all(lengths(checked) == 1)
}

has_aweml_rows <- function(fit) {
  data <- fit[["data"]]
  weights <- fit[["weights"]]
  columns <- term_columns(c(list(fit$blueprint$outcome), fit$blueprint$predictors))
  data_valid <- is.data.frame(data) && setequal(names(data), columns) &&
    all(lengths(data) >= nrow(data))
  weights_valid <- is.double(weights) && identical(length(weights), nrow(data)) && all(weights > 0)
  all(
    is_number(fit$n_rows), rlang::is_bool(fit$keep_data), is.null(data) || data_valid,
    is.null(weights) || weights_valid
  )
}

has_aweml_assessment <- function(fit) {
  found <- fit$assessment
  is_finite <- function(x) is.double(x) && all(is.finite(x))
  is.null(found) || is.list(found) && all(
    vapply(found, is_finite, NA), lengths(found[c("error", "floor", "least")]) == 1,
    length(found$importance) == length(fit$features), length(found$scores) == length(found$places),
    length(found$weighted_scores) %in% c(0, length(found$places))
  )
}

has_aweml_history <- function(fit) {
  levels <- lapply(fit$blueprint$predictors, `[[`, "levels")
  weights <- fit$level_weights
  weights_valid <- is.list(weights) &&
    identical(unname(lengths(weights)), unname(lengths(levels))) &&
    is.double(unlist(c(0, weights))) && !anyNA(weights, recursive = TRUE)
  is.double(fit$freshness) && identical(names(fit$freshness), c("fitted", "left")) &&
    !anyNA(fit$freshness) && (is.null(weights) || weights_valid)
}

has_weighting <- function(fit) is.list(fit$weighting) && is_number(fit$weighting$late_votes)

has_aweml_counting <- function(fit) {
  counting <- fit$counting
  cluster <- fit[["cluster"]]
  is.double(counting) && all(
    identical(names(counting), names(plain_counting)), is.finite(counting), counting > 0,
    rlang::is_bool(fit$frequency), is_string(fit$cluster_name %||% "none"),
    is.null(cluster) || is.character(cluster) && length(cluster) == NROW(fit$data)
  )
}
