# Features in which a prediction may only rise, or only fall. A fit's `directions` holds 1 or -1 for
# each, by name. Such a feature enters only through the fit's `partitions`, which
# src/awe/pool/partition.h describes.

read_directions <- function(increasing, decreasing, training, call = caller_env()) {
  given <- list(increasing = increasing, decreasing = decreasing)
  terms <- training$blueprint$predictors
  for (arg in names(Filter(Negate(is.null), given))) {
    if (!is.character(given[[arg]]) || anyNA(given[[arg]])) {
      fail_argument(given[[arg]], "names of predictors", arg, call)
    }
    for (name in given[[arg]]) check_directed_term(name, terms, arg, call)
  }
  both <- intersect(increasing, decreasing)
  if (length(both) > 0) {
    fail("{.val {both}} cannot be both {.arg increasing} and {.arg decreasing}.", "argument", call)
  }
  given <- lapply(given, unique)
  if (sum(lengths(given)) > 0) {
    stats::setNames(rep(c(1L, -1L), lengths(given)), unlist(given, use.names = FALSE))
  }
}

check_directed_term <- function(name, terms, arg, call) {
  names <- unname(term_names(terms))
  if (!name %in% names) {
    fail(c(
      "{.arg {arg}} names {.val {name}}, which is not a predictor.",
      i = "The predictors are {.val {names}}."
    ), "argument", call)
  }
  term <- terms[[match(name, names)]]
  if (length(term$levels) > 2 && !isTRUE(term$ordered)) {
    fail(c(
      "{.arg {arg}} names {.val {name}}, whose levels have no order.",
      i = "Give them one with {.fn ordered}."
    ), "argument", call)
  }
  shares_column <- vapply(terms, function(one) any(one$columns %in% term$columns), NA)
  sharing <- setdiff(names[shares_column], name)
  if (length(sharing) > 0) {
    fail(
      "{.val {name}} cannot have a direction while {.val {sharing}} also reads its column.",
      "argument", call
    )
  }
}

check_directions_apply <- function(engine, settings, classes, call) {
  problem <- if (engine == "graph") {
    "the slides' graph"
  } else if (classes > 2) {
    "more than two classes"
  } else if (engine == "pool" && is.finite(settings$max_rules)) {
    "`max_rules`, except in a rulebook"
  }
  if (!is.null(problem)) {
    fail("{.arg increasing} and {.arg decreasing} do not go with {problem}.", "argument", call)
  }
}

# A direction must also hold for the levels that no training row has.
with_declared_levels <- function(training) {
  for (j in match(names(training$directions), term_names(training$blueprint$predictors))) {
    order <- training$blueprint$predictors[[j]]$order
    if (is.null(order)) next
    training$blueprint$predictors[[j]]$levels <- order
    training$x[[j]] <- as_levels(training$x[[j]], order)
  }
  training
}

# For each term, 1, -1 or 0. A ratio's term is NULL.
term_directions <- function(terms, directions) {
  vapply(terms, function(term) sum(directions[names(directions) %in% term$name]), 0L)
}

# The core's directions are those of its own first class, along its own order of levels.
search_directions <- function(fit, search) {
  directions <- unname(term_directions(feature_terms(fit), fit$directions))
  reversed <- which(vapply(search$level_orders, is.unsorted, NA))
  directions[reversed] <- -directions[reversed]
  if (identical(search$class_order[1], 1L)) -directions else directions
}

# NULL if there are none. `dimension` is the class, from 0, whose share their divisions order,
# and `range` that of the outcome.
new_partitions <- function(partitions, search, min_rows) {
  if (length(partitions$rule) > 0) {
    c(partitions, list(
      dimension = (search$class_order[1] %||% 1L) - 1L, min_rows = min_rows,
      range = if (is.factor(search$y)) c(0, 1) else range(search$y)
    ))
  }
}

# A new class or level has no place in the order that was promised.
refuse_if_directed <- function(fit, name, new, call) {
  if (length(new) > 0 && !is.null(fit$directions)) {
    fail(c(
      "{.val {name}} has the new value{?s} {.val {new}}, for which no direction can be guaranteed.",
      i = "Fit the model again, with all the rows."
    ), "argument", call)
  }
}

describe_directions <- function(fit) {
  signs <- fit$directions
  parts <- c(
    if (any(signs > 0)) paste("never falls as", with_or(names(signs)[signs > 0]), "rises"),
    if (any(signs < 0)) paste("never rises as", with_or(names(signs)[signs < 0]), "rises")
  )
  classes <- aweml_classes(fit)
  subject <- if (is.null(classes)) "the prediction" else sprintf("P(%s)", quote_level(classes[2]))
  rules <- which(fit$pool$weight > 0)[-1]
  used <- term_names(aweml_terms(fit))[fit$pool$feature[conditions_of_rules(rules, fit$pool)] + 1L]
  unused <- setdiff(names(signs), used)
  paste0(
    subject, " ", paste(parts, collapse = ", and "),
    if (length(unused) > 0) paste("; no rule uses", with_or(unused))
  )
}

# The conditions (from 1) on the way to any of these `rules`.
conditions_of_rules <- function(rules, pool) {
  found <- integer()
  while (length(rules) > 0) {
    found <- union(found, pool$condition[rules] + 1L)
    rules <- setdiff(pool$parent[rules] + 1L, 1L)
  }
  found
}

has_aweml_directions <- function(fit) {
  directions <- fit$directions
  is.null(directions) && is.null(fit$partitions) || is.integer(directions) &&
    all(directions %in% c(-1, 1), !is.null(names(directions)), is.list(fit$partitions %||% list()))
}
