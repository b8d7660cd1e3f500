# The training rows that a fit keeps, as streaming changes them.

#' Remove the training rows from an AWE-ML fit
#'
#' A fit holds its training rows unless it was made with `keep_data = FALSE`, and [saveRDS()] writes
#' them out with it. Remove them before you hand a model over. It still predicts, explains and
#' learns. What stays is the rules, with their counts and means, and the names of the levels.
#'
#' @param fit A fit from [aweml()].
#' @return The fit without its rows.
#' @examples
#' without_data(aweml(Species ~ ., iris))
#' @export
without_data <- function(fit) {
  fit <- with_kept_rows(open_aweml(fit), no_kept_rows)
  fit$keep_data <- FALSE
  fit
}

no_kept_rows <- list(data = NULL, weights = NULL, cluster = NULL)

some_kept_rows <- function(fit, rows, weights = fit[["weights"]]) {
  list(data = take_rows(fit$data, rows), weights = weights[rows], cluster = fit[["cluster"]][rows])
}

with_kept_rows <- function(fit, kept) {
  outcome <- fit$blueprint$outcome
  if (!is.null(kept$data)) {
    fit$n_rows <- nrow(kept$data)
    # Classes come and go, and a refit should have those that the fit has.
    values <- if (!is_computed(outcome)) kept$data[[outcome$columns]]
    if (is.factor(values) && !identical(levels(values), outcome$levels)) {
      kept$data[[outcome$columns]] <- as_levels(values, outcome$levels)
    }
  }
  fit[names(no_kept_rows)] <- kept
  fit
}

append_kept_rows <- function(fit, batch) {
  kept <- fit[["data"]]
  if (is.null(kept)) {
    return(no_kept_rows)
  }
  columns <- Map(append_values, kept, batch$data[names(kept)])
  weights <- if (!is.null(c(fit[["weights"]], batch$weights))) {
    c(fit[["weights"]] %||% rep(1, nrow(kept)), batch$weights %||% rep(1, nrow(batch$data)))
  }
  list(
    data = new_table(columns, nrow(kept) + nrow(batch$data)), weights = weights,
    cluster = if (!is.null(fit[["cluster"]])) append_clusters(fit$cluster, batch)
  )
}

# A row without a label is a cluster of its own.
append_clusters <- function(old, batch) {
  new <- as_cluster_labels(batch$cluster %||% rep(NA, nrow(batch$data)))
  unknown <- if (is.null(batch$cluster)) seq_along(new) else which(is.na(batch$cluster))
  fresh <- make.unique(c(unique(old), rep("(row)", length(unknown))))
  c(old, replace(new, unknown, utils::tail(fresh, length(unknown))))
}

# The result has the type of `old`, as far as `new` allows.
append_values <- function(old, new) {
  if (is.factor(old)) {
    levels <- union(levels(old), observed_levels(new))
    codes <- c(unclass(old), as.integer(as_levels(new, levels)))
    attributes(codes) <- list(levels = levels, class = class(old))
    codes
  } else if (all(is.na(new))) {
    old[c(seq_along(old), rep(NA_integer_, length(new)))]
  } else {
    c(old, if (is.factor(new)) as.character(new) else new)
  }
}

# Equal rows are interchangeable, so weight is taken from the latest of them first.
remove_kept_rows <- function(fit, batch, call) {
  kept <- fit[["data"]]
  if (is.null(kept)) {
    return(no_kept_rows)
  }
  ids <- shared_row_ids(kept, batch$data[names(kept)])
  weights <- fit[["weights"]] %||% rep(1, nrow(kept))
  by_id <- function(values, id) split(values, factor(id, seq_len(max(ids$removed, 0L))))
  wanted <- vapply(by_id(batch$weights %||% rep(1, nrow(batch$data)), ids$removed), sum, 0)
  matches <- by_id(rev(seq_len(nrow(kept))), rev(ids$kept))
  for (id in seq_along(wanted)) {
    rows <- matches[[id]]
    if (wanted[id] > sum(weights[rows]) * (1 + 1e-9)) fail_never_learnt(call)
    left <- pmin(weights[rows], cumsum(weights[rows]) - wanted[id])
    weights[rows] <- ifelse(left > 1e-9 * weights[rows], left, 0)
  }
  rows <- which(weights > 0)
  some_kept_rows(fit, rows, if (any(weights[rows] != 1)) weights)
}

# Numbers the distinct rows of `removed`. A row of `kept` gets the number of its equal, or NA.
shared_row_ids <- function(kept, removed) {
  comparable <- function(values) {
    if (is.factor(values)) as.character(values) else replace(values, is.na(values), NA)
  }
  ids <- list(kept = rep(1, nrow(kept)), removed = rep(1, nrow(removed)))
  for (name in names(kept)) {
    values <- list(kept = comparable(kept[[name]]), removed = comparable(removed[[name]]))
    distinct <- unique(values$removed)
    keys <- Map(function(id, own) id * length(distinct) + match(own, distinct) + 0, ids, values)
    ids <- lapply(keys, function(key) as.double(match(key, unique(keys$removed))))
  }
  lapply(ids, as.integer)
}
