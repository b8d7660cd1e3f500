# An AWE-ML model's reasons against a row.

#' @rdname reasons
#' @inheritParams aweml
#' @export
reasons.aweml <- function(fit, newdata = NULL, top = 3, # nolint: object_name_linter.
                          adverse = NULL, threads = NULL, ...) {
  rlang::check_dots_empty()
  fit <- open_aweml_fully(fit)
  top <- check_count(top, max = 100)
  run <- aweml_run(threads, "Explaining")
  x <- read_aweml_features(fit, data_or_kept(newdata, fit[["data"]], "newdata"))
  found <- if (fit$engine == "rulebook") {
    met_reasons(fit, x, adverse)
  } else {
    feature_reasons(fit, x, adverse, run)
  }
  top_reasons(found$row, found$words, found$push, nrow(x), top)
}

feature_reasons <- function(fit, x, adverse, run, call = caller_env()) {
  adverse <- check_adverse(adverse, aweml_classes(fit), call)
  shares <- shares_with_ratios(fit, x, rep(adverse$column - 1L, nrow(x)), run, call)
  shares <- shares[, shares[2, ] > 0 & adverse$sign * shares[6, ] > 0, drop = FALSE]
  strongest <- shares[if (adverse$sign > 0) 8 else 9, ]
  conditions <- adverse_conditions(fit, adverse)
  wanted <- unique(strongest)
  words <- condition_words(fit, conditions, wanted)[match(strongest, wanted)]
  list(row = shares[1, ], words = words, push = abs(shares[6, ]) * conditions$adverse[strongest])
}

# The fit's conditions, without the bounds that a direction says are in a row's favour. One that
# has no other bound is not `adverse`.
adverse_conditions <- function(fit, adverse) {
  conditions <- aweml_conditions(fit)
  terms <- feature_terms(fit)
  towards <- if (is.null(aweml_classes(fit))) adverse$sign else 2 * adverse$column - 3
  side <- towards * term_directions(terms, fit$directions)[conditions$feature]
  conditions$lower[side < 0] <- -Inf
  conditions$upper[side > 0] <- Inf
  conditions$adverse <- side == 0 | conditions$test == pool_tests[["missing"]] |
    is.finite(conditions$lower) | is.finite(conditions$upper)
  for (j in which(side != 0 & conditions$test == pool_tests[["among"]])) {
    best <- if (side[j] > 0) 1 else length(terms[[conditions$feature[j]]]$levels)
    conditions$adverse[j] <- !best %in% conditions$values[[j]]
  }
  conditions
}

met_reasons <- function(fit, x, adverse, call = caller_env()) {
  listed <- rulebook_reasons(fit, adverse, call)
  members <- rulebook_entries(fit)$members[, listed$entry, drop = FALSE]
  met <- which(rule_cover(members, aweml_conditions(fit), x), arr.ind = TRUE)
  met <- met[!duplicated(met[, 1] + nrow(x) * listed$group[met[, 2]]), , drop = FALSE]
  list(row = met[, 1], words = listed$words[met[, 2]], push = 1 / met[, 2])
}

# The rules that count against a row, strongest first: the `entry` of each in rulebook_entries(),
# its `words`, and a `group` that it shares with the rules on the same features.
rulebook_reasons <- function(fit, adverse = NULL, call = caller_env()) {
  adverse <- check_adverse(adverse, aweml_classes(fit), call)
  entries <- rulebook_entries(fit)
  values <- entries$values[, adverse$column]
  push <- adverse$sign * entries$weight * (values - values[1])
  conditions <- adverse_conditions(fit, adverse)
  members <- lapply(seq_along(push), function(r) {
    intersect(entries$members[, r], which(conditions$adverse))
  })
  push[lengths(members) == 0] <- 0
  entry <- utils::head(order(-push), sum(push > 0))
  members <- members[entry]
  words <- vapply(members, function(own) {
    paste(condition_words(fit, conditions, own), collapse = " and ")
  }, "")
  features <- vapply(members, function(own) toString(sort(conditions$feature[own])), "")
  data.frame(entry = entry, words = words, group = match(features, features))
}

condition_words <- function(fit, conditions, wanted) {
  names <- unname(term_names(aweml_terms(fit)))
  names <- c(names, ratio_labels(names, fit$ratios))
  terms <- feature_terms(fit)
  vapply(wanted, function(j) {
    term <- terms[[conditions$feature[j]]]
    state <- switch(names(pool_tests)[conditions$test[j] + 1L],
      range = range_words(conditions$lower[j], conditions$upper[j], term),
      among = set_words(conditions$values[[j]], term),
      missing = "missing"
    )
    paste(names[conditions$feature[j]], "is", state)
  }, "")
}

range_words <- function(lower, upper, term) {
  is_date <- isTRUE(term$time$kind %in% c("date", "time"))
  parts <- c(
    if (lower > -Inf) paste(if (is_date) "after" else "above", format_cut(lower, term)),
    if (upper < Inf) paste(if (is_date) "no later than" else "at most", format_cut(upper, term))
  )
  if (is.null(parts)) "known" else paste(parts, collapse = " but ")
}

set_words <- function(values, term) {
  if (is.null(term$levels)) {
    return(format_cut(values, term))
  }
  with_or(term$levels[present_codes(values, term)])
}

with_or <- function(words) {
  last <- length(words)
  if (last == 1) words else paste(toString(words[-last]), "or", words[last])
}

# Whether each row of the features `x` meets each rule. `members` is as for rule_labels().
rule_cover <- function(members, conditions, x) {
  meets <- function(j) {
    values <- unclass(x[[conditions$feature[j]]])
    switch(names(pool_tests)[conditions$test[j] + 1L],
      range = !is.na(values) & values > conditions$lower[j] & values <= conditions$upper[j],
      among = values %in% conditions$values[[j]],
      missing = is.na(values)
    )
  }
  cover <- vapply(seq_len(ncol(members)), function(r) {
    Reduce(`&`, lapply(stats::na.omit(members[, r]), meets), rep(TRUE, nrow(x)))
  }, logical(nrow(x)))
  matrix(cover, nrow(x), ncol(members))
}
