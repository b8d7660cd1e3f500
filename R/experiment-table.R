#' Render a comparison as a table
#'
#' Lays out the result of [compare_objectives()] as in the paper: a line for each data set and
#' `tau`, the objectives side by side, and the significantly lowest error in bold. In plain text
#' it is marked `*` too. A comparison that is printed in R Markdown becomes a Markdown table.
#'
#' @param x The result of [compare_objectives()], or some of its rows.
#' @param style A string: `"text"`, `"markdown"` (a pipe table) or `"latex"` (a `tabular`).
#' @param p_values A string: `"holm"` for the corrected p-values, or `"raw"` as in the paper.
#' @param ... Must be empty for `format()`. `print()` passes them on to it.
#' @return `format()` returns the lines of the table as a character vector. `print()` returns `x`,
#'   invisibly.
#' @examples
#' experiment <- readRDS(system.file("extdata", "experiment-paper.rds", package = "legible"))
#' airfoil <- subset(compare_objectives(experiment), dataset == "airfoil")
#' print(airfoil, p_values = "raw")
#' writeLines(format(airfoil, style = "markdown"))
#' writeLines(format(airfoil, style = "latex"))
#' @export
format.legible_comparison <- function(x, ..., style = c("text", "markdown", "latex"),
                                      p_values = c("holm", "raw")) {
  if (!is_whole_comparison(x)) {
    return(format(as.data.frame(x), ...))
  }
  rlang::check_dots_empty()
  local_default_numbers()
  style <- table_styles[[check_choice(style, names(table_styles))]]
  p_values <- check_choice(p_values, c("holm", "raw"))
  style$lay_out(comparison_columns(as.data.frame(x), style, p_values))
}

#' @rdname format.legible_comparison
#' @export
print.legible_comparison <- function(x, ...) {
  if (is_whole_comparison(x)) {
    writeLines(c(format(x, ...), "", strwrap(comparison_key(x, "* marks"))))
  } else {
    print(as.data.frame(x), ...)
  }
  invisible(x)
}

#' @exportS3Method knitr::knit_print
knit_print.legible_comparison <- function(x, ...) { # nolint: object_name_linter.
  if (!is_whole_comparison(x)) {
    return(knitr::normal_print(x))
  }
  lines <- c("", format(x, style = "markdown"), "", comparison_key(x, "Bold marks"), "")
  knitr::asis_output(paste(lines, collapse = "\n"))
}

# A selection of columns keeps the class, but is only a data frame.
is_whole_comparison <- function(x) {
  needed <- c(
    "dataset", "objective", "tau", "train_mse", "test_mse", "phi", "size", "front_size", "runs",
    "train_p", "test_p", "train_p_holm", "test_p_holm", "train_winner", "test_winner"
  )
  all(needed %in% names(x)) && nrow(x) > 0 && !anyNA(x$dataset) &&
    !anyDuplicated(as.data.frame(x)[needed[1:3]])
}

comparison_key <- function(x, mark) {
  local_default_numbers()
  paste0(
    "Medians of ", paste(unique(range(x$runs)), collapse = " to "), " runs: training and test ",
    "MSE, phi (higher reads more easily), size, and formulas on the front. ", mark,
    " a significantly lower error after Holm's correction."
  )
}

# Each column is list(group, title, cells).
comparison_columns <- function(x, style, p_values) {
  lines <- group_rows(x, c("dataset", "tau"))
  first <- vapply(lines, `[`, 0L, 1)
  column <- function(group, title, cells) {
    list(group = style$escape(group), title = title, cells = replace(cells, is.na(cells), ""))
  }
  shown <- list(
    train = style$emphasise(format_errors(x$train_mse, x$dataset), x$train_winner),
    test = style$emphasise(format_errors(x$test_mse, x$dataset), x$test_winner),
    phi = sprintf("%.1f", x$phi), size = as.character(x$size), front = as.character(x$front_size)
  )
  objective_columns <- function(objective) {
    rows <- vapply(lines, function(rows) rows[match(objective, x$objective[rows])], 0L)
    Map(function(title, cells) column(objective, title, cells[rows]), names(shown), shown)
  }
  p_column <- function(title) {
    p <- x[[paste0(title, if (p_values == "holm") "_p_holm" else "_p")]]
    least <- vapply(lines, function(rows) min(p[rows]), 0)
    column(if (p_values == "holm") "Holm p" else "raw p", title, sprintf("%.3f", least))
  }
  datasets <- replace(style$escape(x$dataset[first]), duplicated(x$dataset[first]), "")
  unname(c(
    list(column("", "data set", datasets), column("", "tau", as.character(x$tau[first]))),
    unlist(lapply(unique(x$objective), objective_columns), recursive = FALSE),
    if (!anyNA(x$train_p)) lapply(c("train", "test"), p_column)
  ))
}

# Three decimals suit z-scores. Errors in other units get three significant digits.
format_errors <- function(errors, datasets) {
  largest <- stats::ave(errors, datasets, FUN = function(values) max(0, values[is.finite(values)]))
  general <- trimws(formatC(signif(errors, 3), digits = 6, format = "g"))
  ifelse(largest >= 0.001 & largest < 10, sprintf("%.3f", errors), general)
}

column_parts <- function(columns, part) lapply(columns, `[[`, part)

join_cells <- function(cells, separator) do.call(paste, c(cells, sep = separator))

lay_out_text <- function(columns) {
  aligned <- Map(function(column, align) {
    cells <- c(column$title, column$cells)
    as.character(cli::ansi_align(cells, max(cli::ansi_nchar(cells, "width")), align))
  }, columns, c("left", rep("right", length(columns) - 1)))
  groups <- rle(unlist(column_parts(columns, "group")))
  blocks <- split(aligned, rep(seq_along(groups$values), groups$lengths))
  blocks <- Map(function(block, group) {
    lines <- c(group, join_cells(block, " "))
    as.character(cli::ansi_align(lines, max(cli::ansi_nchar(lines, "width"))))
  }, unname(blocks), groups$values)
  sub(" +$", "", join_cells(blocks, " | "))
}

lay_out_markdown <- function(columns) {
  cells <- Map(function(column, rule) {
    c(paste0(column$group, if (nzchar(column$group)) ": ", column$title), rule, column$cells)
  }, columns, c(":-------", rep("---:", length(columns) - 1)))
  paste("|", join_cells(cells, " | "), "|")
}

lay_out_latex <- function(columns) {
  line <- function(cells) paste(join_cells(cells, " & "), "\\\\")
  groups <- rle(unlist(column_parts(columns, "group")))
  c(
    paste0("\\begin{tabular}{l", strrep("r", length(columns) - 1), "}"), "\\hline",
    line(as.list(sprintf("\\multicolumn{%d}{c}{%s}", groups$lengths, groups$values))),
    line(column_parts(columns, "title")), "\\hline",
    line(column_parts(columns, "cells")), "\\hline", "\\end{tabular}"
  )
}

on_one_line <- function(text) gsub("[[:cntrl:]]", " ", text)

# After the previous line's break, LaTeX would take a bracket or a star for an option.
escape_table_latex <- function(text) {
  sub("^([[*])", "{}\\1", vapply(text, escape_latex, "", USE.NAMES = FALSE))
}

table_styles <- list(
  text = list(
    escape = on_one_line, lay_out = lay_out_text,
    emphasise = function(text, on) ifelse(on, paste0(cli::style_bold(text), "*"), paste0(text, " "))
  ),
  markdown = list(
    escape = function(text) gsub("([!-/:-@[-`{-~])", "\\\\\\1", on_one_line(text), perl = TRUE),
    lay_out = lay_out_markdown,
    emphasise = function(text, on) ifelse(on, paste0("**", text, "**"), text)
  ),
  latex = list(
    escape = escape_table_latex, lay_out = lay_out_latex,
    emphasise = function(text, on) ifelse(on, paste0("\\textbf{", text, "}"), text)
  )
)
