# Conditions, such as `2.45 < Petal.Length <= 4.75`: their numbers, their text, and their rows.

# The distinct conditions of all graphs, ordered by feature and then by bin. One on a numeric
# feature has `lower` and `upper`; for one on a factor, both are the level's code. `numbers` holds,
# for each graph, the condition (from 0) of each bin of each feature in turn.
aweml_conditions <- function(fit) {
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
  list(
    feature = as.integer(sorted[first, 1]), lower = unname(sorted[first, 2]),
    upper = unname(sorted[first, 3]), numbers = unname(split(numbers, graph))
  )
}

condition_labels <- function(fit, conditions) {
  names <- vapply(aweml_terms(fit), function(term) {
    if (is_computed(term)) bracket_operation(term$name) else quote_name(term$name)
  }, "")
  names <- c(names, ratio_labels(names, fit$ratios))
  labels <- Map(function(name, levels, feature) {
    own <- conditions$feature == feature
    if (is.null(levels)) {
      interval_labels(name, conditions$lower[own], conditions$upper[own])
    } else {
      sprintf("%s = %s", name, quote_level(levels))
    }
  }, names, aweml_levels(fit), seq_along(names))
  as.character(unlist(labels))
}

# A term such as `a > b` would otherwise run into its condition.
bracket_operation <- function(name) {
  if (grepl("^[[:alnum:]._:]+[(].*[)]$", name)) name else paste0("(", name, ")")
}

interval_labels <- function(name, lower, upper) {
  from <- format_cut(lower)
  to <- format_cut(upper)
  labels <- paste(from, "<", name, "<=", to)
  labels[lower == -Inf] <- paste(name, "<=", to[lower == -Inf])
  labels[upper == Inf] <- paste(name, ">", from[upper == Inf])
  replace(labels, lower == -Inf & upper == Inf, paste(name, "is not missing"))
}

format_cut <- function(cuts) {
  text <- sprintf("%.15g", cuts)
  ifelse(as.numeric(text) == cuts, text, sprintf("%.17g", cuts))
}

# A level is quoted only where it could be misread.
quote_level <- function(levels) {
  escaped <- encodeString(levels, quote = "\"")
  odd <- grepl("^$|^ | $|&|^NA$|^[<>=]", levels) | grepl("\\", escaped, fixed = TRUE)
  ifelse(odd, escaped, levels)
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

# The numbers of the conditions in a rule's text. Labels are matched whole, since a name or a level
# may itself hold an ampersand.
parse_rule <- function(rule, labels, call = caller_env()) {
  rest <- if (rule == baseline_label) "" else paste0(enc2utf8(rule), " & ")
  labels <- sprintf("%s & ", labels)
  members <- integer()
  while (nzchar(rest)) {
    found <- which(startsWith(rest, labels))
    if (length(found) == 0) {
      fail(c(
        "{.val {sub(' & $', '', rest)}} does not start with a condition of this fit.",
        i = "Take {.arg rule} from the {.field rule} column of {.fn explain} or {.fn rule_table}."
      ), "argument", call)
    }
    members <- c(members, found[which.max(nchar(labels[found]))])
    rest <- substr(rest, max(nchar(labels[found])) + 1, nchar(rest))
  }
  members
}

meets_conditions <- function(x, conditions, members) {
  meets <- rep(TRUE, nrow(x))
  for (member in members) {
    values <- x[[conditions$feature[member]]]
    above <- if (is.factor(values)) `>=` else `>`
    values <- unclass(values)
    meets <- meets & above(values, conditions$lower[member]) & values <= conditions$upper[member]
  }
  !is.na(meets) & meets
}
