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
  # Cut points, hazard ratios and a table of classes have no place in a table of the front.
  if (has_own_likelihood(x$family)) {
    return(print(x, n = if (!is_default) n))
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
