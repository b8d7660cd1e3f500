# Reading a rule's text back. Any cut or level will do, not only the fit's own.

# Which rows of `data` meet a rule.
meets_rule <- function(fit, rule, data, call = caller_env()) {
  terms <- fit$blueprint$predictors
  predictors <- read_predictors(terms, data, "missing", "data", call)
  ratios <- matrix(fit$features[fit$ratios], nrow = 2)
  columns <- with_ratios(as.list(predictors), ratios)
  names <- term_labels(terms)
  names <- c(names, ratio_labels(names, ratios))
  terms <- c(terms, vector("list", ncol(ratios)))
  meets <- rep(TRUE, nrow(predictors))
  rest <- if (rule == baseline_label) "" else paste0(enc2utf8(rule), " & ")
  while (nzchar(rest)) {
    found <- read_condition(rest, names, terms, columns)
    if (is.null(found)) {
      fail(c(
        "{.val {sub(' & $', '', rest)}} does not start with a condition on this fit's features.",
        i = "Write it as {.fn explain} does, as in {.code 1 < x <= 2 & g = a & is.na(z)}."
      ), "argument", call)
    }
    meets <- meets & found$meets %in% TRUE
    rest <- substring(rest, found$length + 1)
  }
  meets
}

# The first condition of `text`: its `length`, and whether each row `meets` it. Names are matched
# whole and longest first, since a name may itself hold an ampersand or a sign.
read_condition <- function(text, names, terms, columns) {
  named <- which(vapply(names, grepl, NA, text, fixed = TRUE))
  quoted <- "\"(?:[^\"\\\\]|\\\\.)*+\""
  value <- sprintf("(%s|(?:(?! [&<>=])[^\"])++)", quoted)
  for (j in named[order(-nchar(names[named]))]) {
    name <- gsub("([^[:alnum:]])", "\\\\\\1", names[j], perl = TRUE)
    forms <- c(
      missing = sprintf("(!?)is[.]na[(]%s[)]", name),
      present = sprintf("%s is not missing", name),
      among = sprintf("%s in [{]((?:%s|[^\"{}]++)*+)[}]", name, quoted),
      compared = sprintf("(?:%s (<=?) )?%s (<=?|>=?|==?) %s", value, name, value)
    )
    for (form in names(forms)) {
      parts <- regmatches(text, regexec(sprintf("^%s & ", forms[[form]]), text, perl = TRUE))[[1]]
      if (length(parts) == 0) next
      meets <- meets_condition(form, parts[-1], terms[[j]], columns[[j]], quoted)
      if (!is.null(meets)) {
        return(list(length = nchar(parts[1]), meets = meets))
      }
    }
  }
}

# NULL if the text makes no sense for this feature.
meets_condition <- function(form, parts, term, column, quoted) {
  switch(form,
    missing = is.na(column) != (parts[1] == "!"),
    present = !is.na(column),
    among = {
      items <- gregexpr(sprintf("%s|[^, ][^,]*", quoted), parts[1], perl = TRUE)
      values <- read_values(regmatches(parts[1], items)[[1]], term)
      if (!anyNA(values)) comparable_values(column, term) %in% values
    },
    compared = {
      upper <- compare_values(column, parts[3], parts[4], term)
      sign <- chartr("<", ">", parts[2])
      lower <- if (nzchar(sign)) compare_values(column, sign, parts[1], term) else TRUE
      if (!is.null(lower) && !is.null(upper)) lower & upper
    }
  )
}

compare_values <- function(column, sign, text, term) {
  value <- read_values(text, term)
  is_equality <- sign %in% c("=", "==")
  if (!is.na(value) && (is_equality || is.null(term$levels) || isTRUE(term$ordered))) {
    match.fun(if (is_equality) "==" else sign)(comparable_values(column, term), value)
  }
}

level_order <- function(term) union(term$order, term$levels)

comparable_values <- function(column, term) {
  if (is.factor(column)) match(levels(column), level_order(term))[as.integer(column)] else column
}

read_values <- function(text, term) {
  if (!is.null(term$levels)) {
    levels <- level_order(term)
    return(pmin(match(text, encodeString(levels, quote = "\"")), match(text, levels), na.rm = TRUE))
  }
  if (isTRUE(term$time$kind %in% c("date", "time"))) {
    number <- tryCatch(term_numbers(term, text), error = function(cause) NA)
    # A cut between times is stored to 15 digits.
    return(as.numeric(sprintf("%.15g", number[!is.na(number)]))[seq_along(text)])
  }
  if (!is.null(term$time)) text <- sub(paste0(" ", term$time$unit, "$"), "", text)
  suppressWarnings(as.numeric(text))
}
