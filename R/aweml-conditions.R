# Conditions, such as `2.45 < Petal.Length <= 4.75`: their numbers and their text.

# A model's conditions: the `feature` (from 1) and the `test` of each, the `lower` and `upper` ends
# of a range, and the list of `values` of a set, which are codes for a factor.
aweml_conditions <- function(fit) {
  pool <- fit$pool
  if (fit$engine == "graph") {
    return(graph_conditions(fit))
  }
  list(
    feature = pool$feature + 1L, test = pool$test, lower = pool$lower, upper = pool$upper,
    values = pool_values(pool)
  )
}

# The distinct conditions of all graphs, ordered by feature and then by bin. `numbers` holds, for
# each graph, the condition (from 0) of each bin of each feature in turn.
graph_conditions <- function(fit) {
  n_levels <- lengths(aweml_levels(fit))
  numeric <- vapply(aweml_levels(fit), is.null, NA)
  bins <- lapply(fit$graphs, function(graph) {
    cuts <- graph$cuts[numeric]
    counts <- replace(n_levels, numeric, lengths(cuts) + 1L)
    feature <- rep(seq_along(counts), counts)
    lower <- upper <- as.double(sequence(counts))
    lower[numeric[feature]] <- as.double(unlist(lapply(cuts, function(at) c(-Inf, at))))
    upper[numeric[feature]] <- as.double(unlist(lapply(cuts, c, Inf)))
    cbind(feature, lower, upper)
  })
  graph <- factor(rep(seq_along(bins), vapply(bins, nrow, 0L)), seq_along(bins))
  bins <- do.call(rbind, bins)
  ranks <- order(bins[, 1], bins[, 2], bins[, 3])
  sorted <- bins[ranks, , drop = FALSE]
  changed <- sorted[-1, , drop = FALSE] != sorted[-nrow(sorted), , drop = FALSE]
  first <- c(TRUE, rowSums(changed, na.rm = TRUE) > 0)[seq_along(ranks)]
  numbers <- replace(ranks, ranks, cumsum(first) - 1L)
  distinct <- unname(sorted[first, , drop = FALSE])
  is_level <- !numeric[distinct[, 1]]
  values <- vector("list", nrow(distinct))
  values[is_level] <- distinct[is_level, 2]
  list(
    feature = as.integer(distinct[, 1]), test = unname(pool_tests[1 + is_level]),
    lower = distinct[, 2], upper = distinct[, 3], values = values,
    numbers = unname(split(numbers, graph))
  )
}

term_labels <- function(terms) {
  vapply(terms, function(term) {
    if (is_column_term(term)) quote_name(term$name) else bracket_operation(term$name)
  }, "", USE.NAMES = FALSE)
}

feature_labels <- function(fit) {
  names <- term_labels(aweml_terms(fit))
  c(names, ratio_labels(names, fit$ratios))
}

# The text of each condition that is `wanted`, and NA for the others.
condition_labels <- function(fit, conditions, wanted) {
  names <- feature_labels(fit)
  terms <- feature_terms(fit)
  labels <- rep(NA_character_, length(conditions$feature))
  wanted <- which(tabulate(wanted, length(labels)) > 0)
  for (own in split(wanted, conditions$feature[wanted] * 3L + conditions$test[wanted])) {
    name <- names[conditions$feature[own[1]]]
    term <- terms[[conditions$feature[own[1]]]]
    labels[own] <- switch(names(pool_tests)[conditions$test[own[1]] + 1L],
      range = range_labels(name, term, conditions$lower[own], conditions$upper[own]),
      among = set_labels(name, term, conditions$values[own]),
      missing = sprintf("is.na(%s)", name)
    )
  }
  labels
}

# A term such as `a > b` would otherwise run into its condition.
bracket_operation <- function(name) {
  if (grepl("^[[:alnum:]._:]+[(].*[)]$", name)) name else paste0("(", name, ")")
}

range_labels <- function(name, term, lower, upper) {
  from <- format_cut(lower, term)
  to <- format_cut(upper, term)
  labels <- paste(from, "<", name, "<=", to)
  labels[lower == -Inf] <- paste(name, "<=", to[lower == -Inf])
  labels[upper == Inf] <- paste(name, ">", from[upper == Inf])
  replace(labels, lower == -Inf & upper == Inf, sprintf("!is.na(%s)", name))
}

set_labels <- function(name, term, values) {
  if (is.null(term$levels)) {
    return(paste(name, "==", format_cut(unlist(values), term)))
  }
  alone <- quote_level(term$levels)
  listed <- quote_level(term$levels, "|[,{}]")
  ranks <- if (isTRUE(term$ordered)) rank(match(term$levels, term$order), ties.method = "first")
  vapply(values, function(codes) {
    named <- present_codes(codes, term)
    if (length(named) == 1) {
      paste(name, "=", alone[named])
    } else if (!is.null(ranks) && diff(range(ranks[named])) == length(named) - 1) {
      level_range_label(name, alone[order(ranks)], range(ranks[named]))
    } else {
      sprintf("%s in {%s}", name, paste(listed[named], collapse = ", "))
    }
  }, "")
}

# Unlearnt levels hold no rows, so they are not named.
present_codes <- function(codes, term) codes[!is_placeholder(term$levels[codes])]

level_range_label <- function(name, levels, ends) {
  if (ends[1] == 1) {
    paste(name, "<=", levels[ends[2]])
  } else if (ends[2] == length(levels)) {
    paste(name, ">=", levels[ends[1]])
  } else {
    paste(levels[ends[1]], "<=", name, "<=", levels[ends[2]])
  }
}

format_cut <- function(cuts, term = NULL) {
  if (!is.null(term$time)) {
    return(format_term_values(term, cuts))
  }
  text <- sprintf("%.15g", cuts)
  ifelse(as.numeric(text) == cuts, text, sprintf("%.17g", cuts))
}

# A level is quoted only where it could be misread, or matches the pattern `also`.
quote_level <- function(levels, also = "") {
  escaped <- encodeString(levels, quote = "\"")
  odd <- grepl(paste0("^$|^ | $|&|^NA$|^[<>=]| [<>=]", also), levels)
  ifelse(odd | grepl("\\", escaped, fixed = TRUE), escaped, levels)
}

baseline_label <- "(baseline)"

remainder_label <- function(count) sprintf("(%s other rules)", format_count(count))

# `members` has a column of condition numbers for each rule, padded with NA.
rule_labels <- function(members, labels) {
  text <- rep(baseline_label, ncol(members))
  for (depth in seq_len(nrow(members))) {
    longer <- which(!is.na(members[depth, ]))
    added <- labels[members[depth, longer]]
    text[longer] <- if (depth == 1) added else paste(text[longer], "&", added)
  }
  text
}
