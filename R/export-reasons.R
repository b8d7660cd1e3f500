# The reasons against a row, as R code and as SQL. Both give what reasons() gives.

# `top` and `adverse`, which are only for reasons.
reason_request <- function(type, top, has_top, adverse, call = caller_env()) {
  if (type != "reasons" && (has_top || !is.null(adverse))) {
    fail("{.arg top} and {.arg adverse} need {.code type = \"reasons\"}.", "argument", call)
  }
  list(top = check_count(top, max = 100, call = call), adverse = adverse)
}

reason_names <- function(top) paste0("reason_", seq_len(top))

# The result of contribution_exprs(), with the `pushes` towards the adverse outcome, and the tests
# of whether a row has a prediction.
formula_reasons <- function(fit, member, terms, adverse, call) {
  member <- adverse_contrast(fit, member, adverse, call)
  parts <- contribution_exprs(fit, member, call = call)
  sign <- adverse_sign(fit, adverse, call)
  c(parts, list(
    pushes = lapply(unname(parts$features), function(x) if (sign > 0) x else call("-", x)),
    present = c(presence_calls(terms, fit), call("is.finite", parse_code(member$predictor)))
  ))
}

# The result of rulebook_reasons(), with each rule's `test` and the `earlier` rules of its group.
listed_rules <- function(fit, entries, adverse, finite, call) {
  listed <- as.list(rulebook_reasons(fit, adverse, call))
  c(listed, list(
    tests = rule_calls(fit, entries, finite)[listed$entry],
    earlier = lapply(seq_along(listed$entry), function(j) {
      which(listed$group[seq_len(j - 1)] == listed$group[j])
    })
  ))
}

# Exported functions copy this. `pushes` and `words` are lists with an element for each reason.
strongest_reasons <- function(pushes, words, least, top, n_rows) {
  pushes <- matrix(c(unlist(lapply(pushes, rep_len, n_rows)), double(n_rows)), n_rows)
  words <- matrix(c(unlist(lapply(words, rep_len, n_rows)), character(n_rows)), n_rows)
  pushes[is.na(pushes) | pushes <= least] <- 0
  reasons <- list()
  for (k in seq_len(top)) {
    best <- cbind(seq_len(n_rows), max.col(pushes, "first"))
    reasons[[paste0("reason_", k)]] <- replace(words[best], pushes[best] == 0, NA)
    pushes[best] <- 0
  }
  data.frame(reasons)
}

ranking_call <- function(pushes, words, least, top, terms) {
  listed <- function(calls) as.call(c(quote(list), unname(calls)))
  call("strongest_reasons", listed(pushes), listed(words), least, top, row_count_call(terms))
}

formula_reason_lines <- function(found, top, terms) {
  usable <- own_names("usable", terms)$usable
  words <- Map(function(name, typical) {
    typical <- c(typical["is_category"], if (!typical$is_category) typical["values"])
    call("feature_words", name, as.name(name), as.call(c(quote(list), typical)))
  }, names(found$features), found$typical)
  pushes <- lapply(found$pushes, function(push) call("*", usable, call("(", push)))
  list(
    call("<-", usable, join_calls(found$present, "&")),
    ranking_call(pushes, words, found$negligible, top, terms)
  )
}

rulebook_reason_lines <- function(listed, top, terms) {
  met <- own_names("met", terms)$met
  tests <- lapply(listed$tests, function(test) bquote((.(test)) %in% TRUE))
  pushes <- Map(function(j, earlier) {
    hidden <- lapply(as.double(earlier), function(k) bquote(!.(met)[[.(k)]]))
    bquote((.(join_calls(c(bquote(.(met)[[.(j)]]), hidden), "&"))) / .(j))
  }, as.double(seq_along(tests)), listed$earlier)
  list(
    call("<-", met, as.call(c(quote(list), tests))),
    ranking_call(pushes, as.list(listed$words), 0, top, terms)
  )
}

no_text_sql <- function(context) sprintf("NULLIF(%1$s, %1$s)", sql_text("none", context))

# The kth reason is the rule at which the count of reasons reaches k.
rulebook_reasons_sql <- function(listed, top, context) {
  tests <- vapply(listed$tests, sql_condition, "", context)
  counts <- unlist(Map(function(test, earlier) {
    count <- case_sql(list(tests[earlier], "0"), list(test, "1"), otherwise = "0")
    as_step(number_piece(count), context, 0)$text
  }, tests, listed$earlier))
  totals <- Reduce(function(total, count) paste(total, "+", count), counts, accumulate = TRUE)
  words <- sql_text(listed$words, context)
  lapply(seq_len(top), function(k) {
    arms <- Map(list, if (k == 1) tests else sprintf("%s = %d", totals, k), words)
    rlang::inject(case_sql(!!!arms[seq_along(arms) >= k], otherwise = no_text_sql(context)))
  })
}

# The kth reason is the feature that k - 1 others come before.
formula_reasons_sql <- function(found, top, context) {
  pushes <- vapply(found$pushes, function(push) {
    as_step(sql_finite(push, context), context, 0)$text
  }, "")
  ranks <- vapply(seq_along(pushes), function(j) {
    sides <- ifelse(seq_along(pushes) < j, ">=", ">")
    before <- sprintf("CASE WHEN %s %s %s THEN 1 ELSE 0 END", pushes, sides, pushes[j])[-j]
    as_step(number_piece(paste(c("1", before), collapse = " + ")), context, 0)$text
  }, "")
  words <- Map(feature_words_sql, names(found$features), found$typical, list(context))
  least <- sql_literal(found$negligible, context)
  lapply(seq_len(top), function(k) {
    arms <- Map(list, sprintf("%s > %s AND %s = %d", pushes, least, ranks, k), words)
    text <- rlang::inject(case_sql(!!!unname(arms), otherwise = no_text_sql(context)))
    where_present(text, found$present, context)
  })
}

feature_words_sql <- function(name, typical, context) {
  column <- as.name(name)
  arm <- function(test, value) {
    list(sql_condition(test, context), sql_text(feature_words(name, value, typical), context))
  }
  values <- typical$values[!is.na(typical$values)]
  gap <- arm(call("is.na", column), values[NA_integer_])
  if (!typical$is_category) {
    high <- arm(call(">", column, values), values + abs(as.double(values)) + 1)
    return(case_sql(gap, high, otherwise = arm(TRUE, values)[[2]]))
  }
  arms <- lapply(seq_along(values), function(k) {
    value <- if (is.factor(values)) as.character(values[k]) else values[k]
    arm(call("==", column, value), values[k])
  })
  # Any other value is written as the database writes it, but for the ".0" of a whole number.
  text <- sprintf(context$dialect$as_text, sql_name(name, context))
  if (is.numeric(values)) {
    ended <- sprintf(context$dialect$join, text, "';'")
    text <- sprintf("REPLACE(REPLACE(%s, '.0;', ';'), ';', '')", ended)
  }
  other <- sprintf(context$dialect$join, sql_text(paste(name, "is "), context), text)
  rlang::inject(case_sql(gap, !!!arms, otherwise = other))
}
