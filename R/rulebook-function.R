#' A rulebook as a plain R function
#'
#' The function holds one line for each rule, and needs no package. Its code,
#' from [dput()] or [print()], can be pasted into any script.
#'
#' @param x A fit from `aweml(method = "rulebook")`. The other methods have too
#'   many rules to write out.
#' @param type For a classifier, `"class"` (the default) or `"prob"`. For regression, `"numeric"`.
#'   `"reasons"` gives those of [reasons()].
#' @inheritParams reasons
#' @param ... Must be empty.
#' @return A function that gives what [predict.aweml()] gives, and refuses columns of the wrong
#'   type. It takes one data frame, or each column that the rules use as an argument of that name.
#' @seealso [rulebook], [to_sql()]
#' @examples
#' book <- aweml(mpg ~ wt + hp, mtcars, method = "rulebook")
#' mileage <- as.function(book)
#' mileage
#' mileage(wt = 3, hp = 110)
#' all.equal(mileage(mtcars), predict(book, mtcars))
#' @export
as.function.aweml <- function(x, type = NULL, top = 3, adverse = NULL, ...) {
  rlang::check_dots_empty()
  x <- open_rulebook(x, "become a function")
  type <- check_exported_type(type, x)
  reasons <- reason_request(type, top, !missing(top), adverse)
  entries <- rulebook_entries(x)
  terms <- rulebook_terms(x, entries)
  own <- own_names(c("rule", "sums", "finite", "prob"), terms)
  lines <- if (type == "reasons") {
    listed <- listed_rules(x, entries, adverse, own$finite, rlang::current_env())
    rulebook_reason_lines(listed, reasons$top, terms)
  } else {
    c(summing_lines(x, entries, terms, own), result_lines(x, type, own))
  }
  if (as.character(own$finite) %in% unlist(lapply(lines, all.names))) {
    lines <- c(call("<-", own$finite, str2lang("function(x) replace(x, !is.finite(x), NA)")), lines)
  }
  standalone_function(terms, lines)
}

check_exported_type <- function(type, fit, call = caller_env()) {
  types <- if (is.null(aweml_classes(fit))) "numeric" else c("class", "prob")
  check_choice(type %||% types[1], c(types, "reasons"), "type", call)
}

# The terms that the rules read, directly or in a ratio.
rulebook_terms <- function(fit, entries) {
  conditions <- entries$members[!is.na(entries$members)]
  used <- split_ratios(fit$pool$feature[conditions] + 1L, fit)$feature
  aweml_terms(fit)[sort(unique(used))]
}

# `sums` gathers, for each row, the weights and the weighted values.
summing_lines <- function(fit, entries, terms, own) {
  tests <- rule_calls(fit, entries, own$finite)
  tests[[1]] <- call("rep", TRUE, row_count_call(terms))
  lines <- lapply(seq_along(tests), function(r) {
    value <- entries$values[r, ]
    if (length(value) > 1) value <- as.call(c(quote(c), as.list(value)))
    added <- as.call(list(own$rule, entries$weight[r], value, tests[[r]]))
    call("<-", own$sums, if (r == 1) added else call("+", own$sums, added))
  })
  rule <- str2lang("function(weight, value, met) outer(met %in% TRUE, weight * c(1, value))")
  c(call("<-", own$rule, rule), lines)
}

# For each entry, the call that tells which rows meet it. `finite` names the function that makes an
# infinite number missing.
rule_calls <- function(fit, entries, finite = quote(finite)) {
  conditions <- aweml_conditions(fit)
  lapply(seq_along(entries$weight), function(r) {
    members <- entries$members[!is.na(entries$members[, r]), r]
    join_calls(unlist(lapply(members, condition_call, conditions, fit, finite)), "&")
  })
}

# A list of the calls that must all be TRUE.
condition_call <- function(condition, conditions, fit, finite) {
  feature <- conditions$feature[condition]
  x <- feature_call(feature, fit, finite)
  levels <- aweml_levels(fit)[[feature]]
  values <- conditions$values[[condition]]
  ends <- c(conditions$lower[condition], conditions$upper[condition])
  test <- names(pool_tests)[conditions$test[condition] + 1L]
  is_among <- function(set) {
    call("%in%", x, if (length(set) == 1) set else as.call(c(quote(c), set)))
  }
  if (test == "among") {
    if (is.null(levels)) {
      list(call("==", x, exact_number(values)))
    } else {
      list(is_among(levels[values]))
    }
  } else if (test == "missing") {
    # An unseen level counts as missing.
    if (is.null(levels)) {
      list(call("is.na", x))
    } else {
      list(call("(", call("!", is_among(levels))))
    }
  } else if (any(is.finite(ends))) {
    Map(function(sign, end) {
      call(sign, x, exact_number(end))
    }, c(">", "<="), ends, USE.NAMES = FALSE)[is.finite(ends)]
  } else {
    list(if (is.null(levels)) call("is.finite", x) else is_among(levels))
  }
}

# A computed number is missing where it is infinite.
feature_call <- function(feature, fit, finite) {
  ratio <- feature - length(fit$features)
  if (ratio > 0) {
    parts <- lapply(fit$ratios[, ratio], feature_call, fit, finite)
    return(as.call(list(finite, call("/", parts[[1]], parts[[2]]))))
  }
  term <- aweml_terms(fit)[[feature]]
  if (!is_computed(term)) {
    return(as.name(term$columns))
  }
  code <- parse_code(term$code)
  if (term$type == "numeric") as.call(list(finite, code)) else call("(", code)
}

# Printed code has 15 digits, so a cut that needs more is written as text.
exact_number <- function(number) {
  text <- format_cut(number)
  if (text == sprintf("%.15g", number)) number else call("as.numeric", text)
}

result_lines <- function(fit, type, own) {
  sums <- own$sums
  if (type == "numeric") {
    return(list(bquote(.(sums)[, 2] / .(sums)[, 1])))
  }
  prob <- own$prob
  classes <- as.call(c(quote(c), aweml_classes(fit)))
  shares <- bquote(.(prob) <- .(sums)[, -1, drop = FALSE] / .(sums)[, 1])
  if (type == "prob") {
    return(list(shares, bquote(colnames(.(prob)) <- .(classes)), prob))
  }
  list(shares, bquote(factor(
    max.col(round(.(prob), 12), "first"), seq_len(ncol(.(prob))), .(classes),
    ordered = .(isTRUE(fit$blueprint$outcome$ordered))
  )))
}
