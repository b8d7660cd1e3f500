#' A front as a table in a document
#'
#' `toLatex()` writes the front as a LaTeX table, with its formulas typeset by [formula_latex()].
#' In R Markdown, Quarto and other knitr documents, printing a fit gives a table in the document's
#' own format; call `print()` on it to get the console's text instead.
#'
#' @param object,x A fit from [nsgp()].
#' @param which Row numbers of `front(object)`. By default, all of them.
#' @inheritParams formula_latex
#' @param longtable `TRUE` for a table that can run over several pages, which needs
#'   `\usepackage{longtable}`. Otherwise no LaTeX package is needed.
#' @param n The most formulas to show, picked as by [print.nsgp()]. By default, a formula that was
#'   chosen by its description has only its closest rivals beside it.
#' @param inline `TRUE` in inline code, where only the chosen formula is shown.
#' @param ... For `toLatex()`, must be empty. `knit_print()` ignores them.
#' @return `toLatex()` gives lines of class `Latex`, for [writeLines()]. A star marks the chosen
#'   formula. `knit_print()` gives text that knitr includes as it is.
#' @examples
#' set.seed(1)
#' fit <- nsgp(dist ~ speed, cars, control = nsgp_control(generations = 30))
#' toLatex(fit, which = 1:2)
#' @importFrom utils toLatex
#' @export
toLatex.nsgp <- function(object, which = NULL, digits = NULL, longtable = FALSE, ...) {
  rlang::check_dots_empty()
  rlang::local_options(OutDec = ".", scipen = 0)
  object <- open_nsgp(object)
  members <- select_members(object, which %||% seq_len(nrow(front(object))))
  environment <- if (check_flag(longtable)) "longtable" else "tabular"
  numbers <- front_number_cells(object, members, function(error) {
    sprintf("$%s$", typeset_number(error, 3L)$text)
  })
  numbers[[1]] <- paste0(ifelse(members$chosen, "$\\star$ ", ""), members$row)
  # Stacked headings leave more of the line to the formulas.
  names(numbers) <- sub("(.+) (.+)", "\\\\shortstack[r]{\\\\strut \\1\\\\\\\\\\2}", names(numbers))
  formulas <- sprintf(
    "\\raggedright\\lineskip=3pt $\\displaystyle %s$", members_latex(object, members, digits, FALSE)
  )
  heading <- paste("Formula for", escape_latex(predicted_name(object)))
  taken <- 9 + sum(ifelse(grepl("times", numbers[-(1:3)], fixed = TRUE), 6.5, 5.3))
  room <- sprintf("\\dimexpr\\linewidth-%.1fem\\relax", taken)
  structure(class = "Latex", c(
    "{\\small\\setlength{\\tabcolsep}{0.4em}\\noindent",
    sprintf("\\begin{%s}{%sp{%s}}", environment, strrep("r", length(numbers)), room),
    "\\hline", paste(paste(c(names(numbers), heading), collapse = " & "), "\\\\"), "\\hline",
    if (longtable) "\\endhead",
    paste(
      "\\noalign{\\smallskip}", do.call(paste, c(unname(numbers), list(formulas), sep = " & ")),
      "\\tabularnewline"
    ),
    "\\noalign{\\smallskip}\\hline", sprintf("\\end{%s}}", environment)
  ))
}

# The columns before the formulas, as text under their headings.
front_number_cells <- function(fit, members, format_error) {
  errors <- list(members$train_loss, members$validation_loss)
  names(errors) <- paste(c("Training", "Validation"), loss_name(fit$family, short = TRUE))
  as_text <- function(error) if (is.finite(error)) format_error(error) else "undefined"
  c(
    list(Row = members$row, Size = members$size, Phi = sprintf("%.1f", members$phi)),
    lapply(errors[c(TRUE, has_validation(fit))], vapply, as_text, "")
  )
}

#' @rdname toLatex.nsgp
#' @exportS3Method knitr::knit_print
knit_print.nsgp <- function(x, n = 10, inline = FALSE, ...) { # nolint: object_name_linter.
  rlang::local_options(OutDec = ".", scipen = 0)
  x <- open_nsgp(x)
  members <- front_table(x)
  is_default <- missing(n)
  n <- check_number(n, min = 1, finite = FALSE)
  rows <- if (is_described(x, members)) {
    rival_rows(members, if (!is_default) n)
  } else {
    notable_rows(members, n)
  }
  in_latex <- knitr::is_latex_output()
  in_html <- identical(knitr::opts_knit$get("out.format"), "html")
  if (check_flag(inline)) {
    equation <- paste(predicted_name(x), "=", members$label[members$chosen])
    text <- if (in_latex) sprintf("$%s$", formula_latex(x)) else escape_markup(equation)
    return(knitr::asis_output(text))
  }
  note <- sprintf(
    "%d of the %d formulas on the front. A star marks the chosen one.", length(rows), nrow(members)
  )
  note <- paste(c(note, describe_fit(x, members), rival_sentences(x)), collapse = " ")
  note <- if (in_latex) escape_latex(note) else escape_prose(note)
  lines <- if (in_latex) {
    raw_latex(c("\\begin{center}", toLatex(x, rows), "", "\\smallskip", note, "\\end{center}"))
  } else if (in_html) {
    c(html_table(front_text_cells(x, rows, escape_markup)), sprintf("<p>%s</p>", note))
  } else {
    # R Markdown's web pages never wrap code, so there a formula is plain text.
    for_web <- knitr::is_html_output(excludes = c("markdown", "gfm"))
    cells <- front_text_cells(x, rows, if (for_web) escape_markup else markdown_code)
    c(markdown_table(cells), "", note)
  }
  knitr::asis_output(paste(c("", "", lines, "", ""), collapse = "\n"))
}

rival_sentences <- function(fit) {
  lines <- sub("^  refitted:", "Refitted:", describe_rivals(fit))
  is_formula <- grepl("^(Your formula|Refitted):", lines)
  trimws(paste0(lines, ifelse(is_formula, ".", "")))[lines != ""]
}

# A stop or a comma that ends a word means nothing to Markdown, and is easier to read as it is.
escape_prose <- function(text) {
  gsub("&#44;( |$)", ",\\1", gsub("&#46;( |$)", ".\\1", escape_markup(text)))
}

# Pandoc must pass the lines on without reading them.
raw_latex <- function(lines) {
  if (is.null(knitr::pandoc_to())) lines else c("```{=latex}", lines, "```")
}

front_text_cells <- function(fit, rows, format_formula) {
  members <- select_members(fit, rows)
  cells <- front_number_cells(fit, members, function(error) format(error, digits = 4))
  cells[[1]] <- paste0(ifelse(members$chosen, "&#42;", ""), members$row)
  cells[[paste("Formula for", escape_markup(predicted_name(fit)))]] <-
    format_formula(members$label)
  cells
}

markdown_table <- function(cells) {
  # Pandoc shares out the width by the lengths of these rules.
  rules <- c(rep("----:", 3), rep("---------:", length(cells) - 4), paste0(":", strrep("-", 45)))
  columns <- Map(c, names(cells), rules, cells)
  paste("|", do.call(paste, c(unname(columns), sep = " | ")), "|")
}

html_table <- function(cells) {
  sides <- c(rep("right", length(cells) - 1), "left")
  columns <- Map(function(heading, texts, side) {
    tags <- c("th", rep("td", length(texts)))
    sprintf("<%s style=\"text-align: %s\">%s</%s>", tags, side, c(heading, texts), tags)
  }, names(cells), cells, sides)
  c("<table>", paste0("<tr>", do.call(paste0, unname(columns)), "</tr>"), "</table>")
}
