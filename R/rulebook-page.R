# A rulebook as one table: as data, in the console and in knitted documents.

# The rules in use, in the order of the page. Each has its `members` (a column
# of conditions, padded with NA), its `weight`, its `n` rows and a row of
# `values`: its mean, or its share of each class.
rulebook_entries <- function(fit) {
  pool <- fit$pool
  stats <- t(matrix(pool$stats, ncol = length(pool$parent)))
  classes <- aweml_classes(fit)
  n <- if (is.null(classes)) stats[, 1] else rowSums(stats)
  values <- if (is.null(classes)) stats[, 2, drop = FALSE] else stats / n
  rules <- which(pool$weight > 0 & n > 0)[-1]
  rules <- c(1L, rules[page_order(values[rules, , drop = FALSE], n[rules])])
  members <- lapply(rules, conditions_of_rule, pool)
  depth <- max(lengths(members))
  list(
    members = matrix(
      unlist(lapply(members, `[`, seq_len(depth))), depth, length(rules)
    ),
    number = rules, weight = pool$weight[rules], n = n[rules],
    values = values[rules, , drop = FALSE]
  )
}

# From the highest value to the lowest. With several classes, rules are grouped
# by the class that they speak for, the surest first.
page_order <- function(values, n) {
  if (ncol(values) <= 2) {
    return(order(-values[, ncol(values)], -n))
  }
  class <- max.col(values, "first")
  order(class, -values[cbind(seq_along(class), class)], -n)
}

conditions_of_rule <- function(rule, pool) {
  conditions <- integer()
  while (rule > 1) {
    conditions <- c(pool$condition[rule] + 1L, conditions)
    rule <- pool$parent[rule] + 1L
  }
  # A later condition replaces any on the same feature.
  conditions[!duplicated(pool$feature[conditions], fromLast = TRUE)]
}

#' @rdname resize_rulebook
#' @export
as.data.frame.aweml <- function(x,
                                row.names = NULL, # nolint: object_name_linter.
                                optional = FALSE, ...) {
  table <- rulebook_table(open_rulebook(x, "be one table"))
  as.data.frame(table, row.names = row.names, optional = optional, ...)
}

rulebook_table <- function(fit) {
  entries <- rulebook_entries(fit)
  labels <- condition_labels(fit, aweml_conditions(fit), entries$members)
  classes <- aweml_classes(fit)
  values <- lapply(seq_len(ncol(entries$values)), function(k) {
    entries$values[, k]
  })
  names(values) <- if (is.null(classes)) "value" else paste0("prob_", classes)
  rule <- rule_labels(entries$members, labels)
  column <- if (length(values) > 2) max.col(entries$values, "first") else length(values)
  expected <- expected_values(fit, entries$number, column)
  new_table(c(list(rule = rule), entries[c("weight", "n")], values, expected), length(rule))
}

# The table as text under its headings, with the rules last.
rulebook_cells <- function(fit) {
  table <- rulebook_table(fit)
  classes <- aweml_classes(fit)
  values <- as.list(table)[3 + seq_len(max(length(classes), 1))]
  if (is.null(classes)) {
    values <- list(mean = format_means(table$value))
  } else {
    values <- lapply(values, sprintf, fmt = "%.3f")
    names(values) <- sprintf("P(%s)", quote_level(classes))
    if (length(classes) == 2) values <- values[2]
  }
  format <- if (is.null(classes)) function(x) format_means(x, 3) else format_probability
  c(
    list(weight = format_tick(signif(table$weight, 3))), values, expected_column(table, format),
    list(rows = format_rows(table$n), rule = table$rule)
  )
}

# Some digits of the range of the means, however far that lies from zero.
format_means <- function(means, digits = 4) {
  spread <- diff(range(means))
  size <- max(abs(means))
  if (spread <= 1e-12 * size) {
    return(format_value(means))
  }
  decimals <- digits - 1 - floor(log10(spread))
  if (decimals > 8 || size >= 1e12) {
    sprintf("%.*e", as.integer(decimals + floor(log10(size))), means)
  } else {
    sprintf("%.*f", as.integer(max(decimals, 0)), means)
  }
}

rulebook_note <- function(fit) {
  value <- if (length(aweml_classes(fit)) > 2) "share of its commonest class" else "value"
  paste(
    "A prediction is the weighted average of the baseline and of the rules that",
    "a row meets. A missing value meets no condition but is.na(). A rule was chosen because its",
    "rows stand out, so \"new rows\" gives the", value, "to expect in future."
  )
}

cat_rulebook <- function(fit) {
  cat("\n")
  cat_aweml_columns(rulebook_cells(fit))
  cat("", strwrap(rulebook_note(fit), getOption("width")), sep = "\n")
}

#' @exportS3Method knitr::knit_print
knit_print.aweml <- function(x, ...) { # nolint: object_name_linter.
  fit <- open_aweml_fully(x)
  if (fit$engine != "rulebook") {
    return(knitr::normal_print(x))
  }
  cells <- rulebook_cells(fit)
  note <- sprintf(
    "A rulebook for %s. %s", fit$blueprint$outcome$name, rulebook_note(fit)
  )
  lines <- if (knitr::is_latex_output()) {
    raw_latex(c(latex_rulebook(cells), "", escape_latex(note)))
  } else {
    cells <- lapply(cells, escape_markup)
    names(cells) <- escape_markup(names(cells))
    if (identical(knitr::opts_knit$get("out.format"), "html")) {
      c(html_table(cells), sprintf("<p>%s</p>", escape_markup(note)))
    } else {
      c(markdown_rulebook(cells), "", escape_markup(note))
    }
  }
  knitr::asis_output(paste(c("", "", lines, "", ""), collapse = "\n"))
}

# Pandoc shares out the width by the lengths of the dashes.
markdown_rulebook <- function(cells) {
  dashes <- c(rep("-------:", length(cells) - 1), paste0(":", strrep("-", 60)))
  columns <- unname(Map(c, names(cells), dashes, cells))
  paste("|", do.call(paste, c(columns, sep = " | ")), "|")
}

latex_rulebook <- function(cells) {
  columns <- lapply(Map(c, names(cells), cells), vapply, escape_latex, "")
  last <- length(columns)
  taken <- sum(0.55 * vapply(Map(c, names(cells), cells)[-last], function(text) {
    max(nchar(text))
  }, 0) + 1.3)
  columns[[last]] <- paste("\\raggedright", columns[[last]])
  rows <- do.call(paste, c(unname(columns), sep = " & "))
  rows <- paste(rows, "\\tabularnewline")
  c(
    sprintf(
      "{\\footnotesize\\noindent\\begin{tabular}{%sp{%s-%.1fem\\relax}}",
      strrep("r", last - 1), "\\dimexpr\\linewidth", min(taken + 1.3, 30)
    ),
    "\\hline", rows[1], "\\hline", rows[-1], "\\hline", "\\end{tabular}}"
  )
}
