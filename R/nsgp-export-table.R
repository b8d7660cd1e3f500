#' A front as a table in a document
#'
#' `toLatex()` writes the front as a LaTeX table, with its formulas typeset by [formula_latex()].
#' In R Markdown, Quarto and other knitr documents, printing a fit gives a table in the document's
#' own format; call `print()` on it to get the console's text instead. The fits of
#' [legible_outcomes] always give that text.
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
  members <- select_members(object, which %||% seq_len(nrow(front_table(object))))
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
