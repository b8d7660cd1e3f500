#' Summarise an AWE-ML model
#'
#' @param object A fit from [aweml()].
#' @param data The rows to summarise the model on. The default is the training rows, or 2,000 of
#'   them at even steps if there are more. A fit that kept no rows shows only its outline.
#' @inheritParams predict.aweml
#'
#' @return A list of class `summary.aweml`, with the `outline` as text, the `features` as
#'   from [tidy.aweml()], and the ten heaviest `rules` as from [rule_table()].
#' @examples
#' summary(aweml(Species ~ ., iris))
#' @export
summary.aweml <- function(object, data = NULL, threads = NULL, ...) {
  rlang::check_dots_empty()
  object <- open_aweml(object)
  summary <- list(outline = aweml_outline(object))
  if (!is.null(data %||% object[["data"]])) {
    if (is.null(data)) object <- as_overview(object, threads)
    summary$features <- tidy(object, data, by = "feature", threads = threads)
    summary$rules <- rule_table(object, data, top = 10, threads = threads)
  }
  structure(summary, class = "summary.aweml")
}

# An overview need not wait for every row to be explained.
as_overview <- function(fit, threads = NULL, call = caller_env()) {
  fit["assessment"] <- list(aweml_assessment(fit, aweml_run(threads, "Assessing", call), call))
  with_thinned_rows(fit, 2000)
}

with_thinned_rows <- function(fit, most) {
  if (NROW(fit$data) > most) {
    rows <- evenly(seq_len(nrow(fit$data)), most)
    fit[names(no_kept_rows)] <- some_kept_rows(fit, rows)
  }
  fit
}

aweml_outline <- function(fit) {
  about <- glance(fit)
  root <- aweml_root(fit)
  titles <- c(bayes = "Bayesian", literal = "literal Bayesian", heuristic = "heuristic")
  method <- switch(fit$engine,
    pool = "pool of rules",
    rulebook = "rulebook",
    graph = paste(titles[[about$method]], "graph")
  )
  outcome <- if (about$task == "regression") {
    sprintf("mean %.4g, sd %.4g", root[["mean"]], sqrt(root[["squares"]] / root[["count"]]))
  } else {
    toString(paste0(quote_level(names(root)), " (", format_rows(root), ")"), width = 68)
  }
  c(
    sprintf("AWE-ML %s of %s (%s)", about$task, fit$blueprint$outcome$name, method),
    paste("  Data:   ", counted(about$nobs, "row"), "and", counted(about$features, "feature")),
    paste("  Outcome:", outcome),
    paste0(
      "  Rules:   ", format_count(about$rules), " of up to ",
      counted(fit$settings$depth, "condition"),
      if (about$graphs > 1) paste(" in", counted(about$graphs, "graph"))
    ),
    if (ncol(fit$ratios) > 0) {
      ratios <- ratio_labels(term_names(aweml_terms(fit)), fit$ratios)
      paste("  Ratios: ", toString(ratios, width = 68))
    },
    if (has_row_limit(fit)) {
      paste("  Limit:  ", counted(fit$settings$max_rules, "rule"), "for each prediction")
    },
    if (is.data.frame(fit[["tuning"]])) {
      paste("  Tuned:   best of", counted(nrow(fit$tuning), "setting"), "(see $tuning)")
    },
    if (!is.null(fit$directions)) wrap_outline("  Shape:   ", describe_directions(fit)),
    if (!is.null(fit$data)) "  Holds:   its training rows; to hand it over, use without_data()",
    if (about$refit_due) paste("  Refit:   due, as", refit_reason(fit))
  )
}

wrap_outline <- function(label, text) {
  strwrap(text, 68, initial = label, prefix = strrep(" ", nchar(label)))
}

counted <- function(count, noun) paste0(format_count(count), " ", noun, if (count != 1) "s")

#' @export
print.aweml <- function(x, ...) {
  fit <- open_aweml(x)
  cat(aweml_outline(fit), sep = "\n")
  if (fit$engine == "rulebook") cat_rulebook(fit)
  invisible(x)
}

#' @export
print.summary.aweml <- function(x, ...) {
  cat(x$outline, sep = "\n")
  if (!is.null(x$features)) {
    features <- utils::head(x$features[x$features$feature != baseline_label, ], 10)
    cat("\nFeatures by importance\n")
    cat_aweml_columns(list(
      importance = format_percentage(features$importance), feature = features$feature
    ))
    cat("\n")
    print(x$rules)
  }
  invisible(x)
}

#' @export
print.aweml_explanation <- function(x, rows = 3, ...) {
  if (!is_explanation(x)) {
    return(NextMethod())
  }
  positions <- unique(x$row)
  shown <- utils::head(positions, check_limit(rows))
  for (position in shown) {
    part <- x[x$row == position, , drop = FALSE]
    cat(if (position != shown[1]) "\n", explanation_heading(part), "\n", sep = "")
    if (is.null(part[["contribution"]])) cat_rule_weights(part) else cat_contributions(part)
  }
  hidden <- length(positions) - length(shown)
  if (hidden > 0) cat("\n... and", counted(hidden, "more row"), "(see print(rows = Inf))\n")
  invisible(x)
}

cat_rule_weights <- function(part) {
  cat_aweml_columns(c(
    list(weight = format_percentage(part$weight), cumul. = format_percentage(part$cumulative)),
    value_columns(part), stats::setNames(list(explanation_labels(part)), names(part)[2])
  ))
  own <- sum(part[["own_weight"]] %||% 1, na.rm = TRUE)
  if (own < 0.9995 && !anyNA(part$n)) {
    cat(
      " These rules hold", format_percentage(own),
      "of the weight themselves, and stand in for the rest.\n"
    )
  }
}

cat_contributions <- function(part) {
  steps <- contribution_steps(part, Inf)
  cat_aweml_columns(list(
    contribution = steps$note, total = format_like(steps$to, part), feature = steps$label
  ))
}

# From the baseline to the prediction, largest step first. Steps past `top` are taken as one.
contribution_steps <- function(part, top) {
  part <- part[order(part$feature != baseline_label, -abs(part$contribution)), ]
  label <- explanation_labels(part)
  moved <- part$contribution
  if (length(moved) > top + 2) {
    shown <- seq_len(top + 1)
    label <- c(label[shown], sprintf("(%d other features)", length(moved) - length(shown)))
    moved <- c(moved[shown], sum(moved[-shown]))
  }
  sign <- ifelse(label == baseline_label, ifelse(moved < 0, "-", ""), ifelse(moved < 0, "-", "+"))
  data.frame(
    label = label, from = cumsum(moved) - moved, to = cumsum(moved),
    note = paste0(sign, format_like(abs(moved), part))
  )
}

# With the decimals of an explanation's values.
format_like <- function(x, part) {
  if (!is.null(part[["class"]])) {
    return(sprintf("%.3f", x))
  }
  format_value(c(max(abs(c(part$contribution, part$prediction))), x))[-1]
}

#' @export
print.aweml_rule_table <- function(x, ...) {
  if (!is_rule_table(x)) {
    return(NextMethod())
  }
  cat("Rules by their weight over all rows, and over the rows that they apply to\n")
  cat_aweml_columns(c(
    list(weight = format_percentage(x$weight), mean_weight = format_percentage(x$mean_weight)),
    if (!is.null(x[["class"]])) {
      list(class = ifelse(is.na(x$class), "", quote_level(as.character(x$class))))
    },
    value_columns(x), list(rule = abridge_sets(x$rule))
  ))
  invisible(x)
}

# A table keeps its class when columns are taken out of it, and is then just a data frame.
is_explanation <- function(x) {
  nrow(x) > 0 && names(x)[2] %in% c("rule", "feature") && !anyNA(x[["row"]]) &&
    all(c("row", "n", "value", "weight", "cumulative", "prediction") %in% names(x))
}

is_rule_table <- function(x) {
  nrow(x) > 0 && all(c("rule", "n", "value", "weight", "mean_weight") %in% names(x))
}

explanation_heading <- function(part) {
  prediction <- part$prediction[1]
  claim <- if (is.null(part[["class"]])) {
    paste(attr(part, "outcome") %||% "prediction", "=", format_value(prediction))
  } else {
    sprintf("P(%s) = %.3f", quote_level(as.character(part$class[1])), prediction)
  }
  divisor <- if (!is.null(part[["divisor"]])) sprintf(", after dividing by %.4g", part$divisor[1])
  paste0("Row ", part$row[1], ": ", claim, divisor)
}

explanation_labels <- function(x) {
  observed <- x[["observed"]] %||% rep(NA, nrow(x))
  is_value <- names(x)[2] == "feature" & x[[2]] != baseline_label
  ifelse(is_value, paste(x[[2]], "=", observed), abridge_sets(x[[2]]))
}

# A set of hundreds of levels would bury the table. The `rule` column has them all.
abridge_sets <- function(rules) {
  found <- gregexpr(" in [{](?:[^{},\"]+, ){8,}+[^{},\"]+[}]", rules, perl = TRUE)
  regmatches(rules, found) <- lapply(regmatches(rules, found), function(sets) {
    vapply(strsplit(sets, ", ", fixed = TRUE), function(items) {
      sprintf("%s and %d more}", paste(items[1:5], collapse = ", "), length(items) - 5L)
    }, "")
  })
  rules
}

# The value, what to expect, and the count of each class if that is short, or else of all rows.
value_columns <- function(x) {
  counts <- as.list(x)[startsWith(names(x), "n_")]
  names(counts) <- quote_level(substring(names(counts), 3))
  if (length(counts) != 2) counts <- list(n = x$n)
  value <- if (is.null(x[["class"]])) format_value(x$value) else blank_na(x$value, "%.3f")
  format <- if (is.null(x[["class"]])) format_value else format_probability
  c(list(value = value), expected_column(x, format), lapply(counts, format_rows))
}

blank_na <- function(x, format) ifelse(is.na(x), "", sprintf(format, x))

format_percentage <- function(x) blank_na(100 * x, "%.1f%%")

format_rows <- function(x) {
  rounded <- ifelse(x < 10, round(x, 1), round(x))
  ifelse(is.na(x), "", prettyNum(rounded, big.mark = ",", decimal.mark = ".", scientific = FALSE))
}

# Four significant digits of the largest value, and the same decimals for all.
format_value <- function(x) {
  size <- max(abs(x), 0, na.rm = TRUE)
  if (size < 1e-4 || size >= 1e9) {
    return(blank_na(x, "%.4g"))
  }
  blank_na(x, sprintf("%%.%df", as.integer(max(0, 3 - floor(log10(size))))))
}

# Breaks a rule into lines of about `width` characters: between its conditions, and between the
# levels of a set that needs more than a line. Quoted text is never broken.
wrap_rule <- function(rule, width) {
  split_after <- function(text, mark) {
    quoted <- "([\"`])(?:\\\\.|(?!\\1).)*+\\1(*SKIP)(*FAIL)"
    spaces <- gregexpr(sprintf("%s|(?<=%s) ", quoted, mark), text, perl = TRUE)
    regmatches(text, spaces, invert = TRUE)[[1]]
  }
  pieces <- unlist(lapply(split_after(rule, " &"), function(condition) {
    if (nchar(condition, "width") > width) split_after(condition, ",") else condition
  }))
  lines <- pieces[1]
  for (piece in pieces[-1]) {
    joined <- paste(lines[length(lines)], piece)
    fits <- nchar(joined, "width") <= width
    lines <- if (fits) c(lines[-length(lines)], joined) else c(lines, piece)
  }
  lines
}

# All columns are aligned to the right but the last, which is text and wraps.
cat_aweml_columns <- function(columns) {
  columns <- Map(c, names(columns), columns)
  left <- lapply(columns[-length(columns)], format, justify = "right")
  left <- paste0(" ", do.call(paste, unname(left)), "  ")
  indent <- nchar(left[1], "width")
  lines <- lapply(columns[[length(columns)]], wrap_rule, getOption("width") - indent - 2)
  text <- vapply(lines, paste, "", collapse = paste0("\n  ", strrep(" ", indent)))
  cat(paste0(left, text), sep = "\n")
}
