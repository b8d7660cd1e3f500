# Counts of a batch of rows on a fit's rules, and their addition to that fit. Counts carry their
# own levels and classes, because separate workers can meet different new ones.

# Format 2 added `level_weights`, and a pool's `stats` and `late` rules in place of `graphs`.
aweml_counts_version <- 2L

count_batch <- function(fit, batch, run, call = caller_env()) {
  rows <- counted_rows(fit, batch$x, batch$y, batch$weights, call)
  counts <- list(
    format_version = aweml_counts_version, n_rows = rows$n, origin = fit$origin,
    levels = lapply(batch$x, levels), classes = levels(batch$y),
    level_weights = Map(
      stats::setNames, weigh_levels(batch$predictors, batch$weights),
      lapply(batch$predictors, function(values) as.character(levels(values)))
    )
  )
  in_aweml_core(awe_validate(aweml_model(fit), aweml_empty_rows(fit)), call)
  fit <- with_levels(fit, counts$levels, call)
  # A level that returns has its old code.
  factors <- which(lengths(counts$levels) > 0)
  counts$levels[factors] <- aweml_levels(fit)[factors]
  rows$columns[factors] <- Map(as_levels, rows$columns[factors], counts$levels[factors])
  if (fit$engine == "graph") {
    model <- list(classes = length(aweml_classes(fit)), graphs = fit$graphs)
    counts$graphs <- in_aweml_core(awe_count(model, rows, run), call)
  } else {
    counts$stats <- in_aweml_core(awe_count_pool(fit$pool, rows, run), call)
    counts$late <- late_rule_keys(fit)
  }
  structure(counts, class = "aweml_counts")
}

#' @export
print.aweml_counts <- function(x, ...) {
  cat("AWE-ML counts of", format_count(x$n_rows), "rows, to pass to learn() or unlearn()\n")
  invisible(x)
}

apply_counts <- function(fit, counts, remove, call) {
  check_aweml_counts(counts, fit, call)
  fit <- with_aweml_classes(fit, all_classes(fit, counts$classes), call)
  fit <- with_levels(fit, counts$levels, call)
  rows <- aweml_empty_rows(fit)
  what <- "fit or its counts"
  if (fit$engine == "graph") {
    fit$graphs <- Map(function(graph, counted) {
      counted <- recode_counts(counted, counts, graph, fit)
      in_aweml_core(awe_apply_counts(graph, counted, rows, remove), call, what = what)
    }, fit$graphs, counts$graphs)
  } else {
    counted <- pool_counts(counts, fit, call)
    stats <- fit$pool$stats
    stats <- in_aweml_core(awe_change_stats(stats, counted, rows, remove), call, what = what)
    fit <- with_pool_stats(fit, stats, call)
  }
  fit["level_weights"] <- list(change_level_weights(fit, counts[["level_weights"]], remove))
  fit$n_rows <- max(1L, fit$n_rows + if (remove) -counts$n_rows else counts$n_rows)
  if (remove) without_unlearnt_classes(fit, call) else fit
}

check_aweml_counts <- function(counts, fit, call) {
  check_class(counts, "aweml_counts", "made by `aweml_count()`", "counts", call)
  check_format_version(counts[["format_version"]], aweml_counts_version, "set of counts", call)
  if (!identical(counts$origin, fit$origin)) {
    fail(c(
      "These counts were made on another model's rules.",
      i = "Count the rows again with {.fn aweml_count} on this fit."
    ), "argument", call)
  }
  if (!has_count_parts(counts, fit)) {
    fail_damaged_aweml("its parts do not match", call, "set of counts")
  }
}

has_count_parts <- function(counts, fit) {
  levels_match <- function(own, fitted) {
    if (is.null(fitted)) is.null(own) else is.character(own) && !anyDuplicated(own) && !anyNA(own)
  }
  width <- if (is.null(counts$classes)) 3 else length(counts$classes)
  is_counted <- function(part) {
    is.list(part) && all(
      is.integer(part$split), is.integer(part$bin), is.double(part$stats),
      lengths(part[c("bin", "stats")]) == c(1, width) * length(part$split)
    )
  }
  fitted_levels <- aweml_levels(fit)
  outline_matches <- all(
    is_number(counts$n_rows), is.list(counts$levels), is.list(counts$graphs %||% list()),
    fit$engine == "graph" || has_pool_counts(counts, fit$pool, width),
    has_level_weights(counts[["level_weights"]], fit),
    lengths(counts[c("levels", "graphs")]) == c(length(fitted_levels), length(fit$graphs)),
    levels_match(counts$classes, aweml_classes(fit))
  )
  outline_matches && all(vapply(counts$graphs, is_counted, NA)) &&
    all(unlist(Map(levels_match, counts$levels, fitted_levels)))
}

has_pool_counts <- function(counts, pool, width) {
  rules <- length(pool$parent) - pool$late + length(counts$late)
  is.double(counts$stats) && is.character(counts$late) && length(counts$stats) == width * rules
}

# Classes that came after fitting are sorted, so that the order of their arrival leaves no trace.
all_classes <- function(fit, arriving) {
  first <- aweml_classes(fit)[seq_len(fit$first_classes)]
  later <- setdiff(c(aweml_classes(fit), arriving), first)
  if (length(later) == 0) first else c(first, sort(later, method = "radix"))
}

# Class counts, given for the classes `from`, laid out for the classes `to`.
move_class_counts <- function(stats, from, to) {
  if (identical(from, to)) {
    return(stats)
  }
  moved <- matrix(stats, nrow = length(from))[match(to, from), , drop = FALSE]
  moved[!to %in% from, ] <- 0
  as.vector(moved)
}

with_aweml_classes <- function(fit, classes, call) {
  if (identical(classes, aweml_classes(fit))) {
    return(fit)
  }
  open_aweml_fully(fit, "fit", call)
  old <- aweml_classes(fit)
  refuse_if_directed(fit, fit$blueprint$outcome$name, setdiff(classes, old), call)
  fit$blueprint$outcome$levels <- classes
  if (fit$engine == "pool") {
    fit$weighting$tilts <- move_class_counts(fit$weighting$tilts, old, classes)
  }
  with_changed_stats(fit, function(stats) move_class_counts(stats, old, classes), call)
}

without_any_counts <- function(fit) {
  fit$n_rows <- 0L
  fit$level_weights <- lapply(fit$blueprint$predictors, function(term) numeric(length(term$levels)))
  with_changed_stats(fit, function(stats) numeric(length(stats)))
}

with_changed_stats <- function(fit, change, call = caller_env()) {
  if (fit$engine != "graph") {
    return(with_pool_stats(fit, change(fit$pool$stats), call))
  }
  fit$graphs <- lapply(fit$graphs, function(graph) {
    graph$cell_stats <- change(graph$cell_stats)
    graph$checksum <- awe_checksum(graph)
    graph
  })
  fit
}

# The counts of a pool in the fit's own order of classes and of late rules.
pool_counts <- function(counts, fit, call) {
  stats <- move_class_counts(counts$stats, counts$classes, aweml_classes(fit))
  late <- late_rule_keys(fit)
  if (identical(late, counts$late)) {
    return(stats)
  }
  stats <- cbind(matrix(stats, nrow = length(aweml_root(fit))), 0)
  early <- length(fit$pool$parent) - length(late)
  as.vector(stats[, c(seq_len(early), early + match(late, counts$late, ncol(stats) - early))])
}

# The counts of one graph in the fit's own codes for levels and classes.
recode_counts <- function(counted, counts, graph, fit) {
  counted$stats <- move_class_counts(counted$stats, counts$classes, aweml_classes(fit))
  codes <- Map(match, counts$levels, aweml_levels(fit))
  moved <- which(!vapply(codes, function(code) identical(code, seq_along(code)), NA))
  if (length(moved) == 0 || !is.integer(graph$split_feature)) {
    return(counted)
  }
  feature <- graph$split_feature[pmax(counted$split, 0L) + 1L] + 1L
  for (j in moved) {
    cells <- which(feature == j & counted$split >= 0 & counted$bin > 0)
    counted$bin[cells] <- codes[[j]][counted$bin[cells]]
  }
  ranks <- order(counted$split, counted$bin)
  stats <- matrix(counted$stats, ncol = length(ranks))[, ranks]
  list(split = counted$split[ranks], bin = counted$bin[ranks], stats = as.vector(stats))
}

without_unlearnt_classes <- function(fit, call) {
  root <- aweml_root(fit)
  if (all(root == 0)) fail("Unlearning these rows would leave the model with none.", call = call)
  stays <- root > 0 | seq_along(root) <= fit$first_classes
  with_aweml_classes(fit, aweml_classes(fit)[stays], call)
}
