# Laying out formulas, sentences and tables for the console.

# Breaks a formula into lines, each before the loosest operator that leaves the line well filled.
wrap_formula <- function(text, width) {
  characters <- strsplit(text, "")[[1]]
  breaks <- gregexpr(" [-+*/] ", text)[[1]]
  if (length(characters) <= width || breaks[1] < 0) {
    return(text)
  }
  fitting <- breaks[breaks > width / 3 & breaks <= width + 1]
  if (length(fitting) == 0) fitting <- max(breaks[1], breaks[breaks <= width])
  depth <- cumsum((characters == "(") - (characters == ")"))[fitting]
  at <- fitting[order(depth, characters[fitting + 1] %in% c("*", "/"), -fitting)[1]]
  c(substr(text, 1, at - 1), wrap_formula(substring(text, at + 1), width))
}

wrap_sentences <- function(sentences, indent = 0) {
  strwrap(sentences, max(40, cli::console_width()), indent = indent, exdent = indent)
}

align_columns <- function(columns) {
  aligned <- lapply(Map(c, rlang::names2(columns), columns), format, justify = "right")
  do.call(paste, c(unname(aligned), sep = "  "))
}

# The lines of a table whose last column holds formulas, each wrapped within it.
beside_numbers <- function(numbers, formulas) {
  room <- max(30, cli::console_width() - nchar(numbers[1]) - 2)
  indent <- paste0("\n", strrep(" ", nchar(numbers[1]) + 4))
  wrapped <- vapply(formulas, function(text) {
    is_prose <- grepl("^(with|without|a sum of) ", text)
    lines <- if (is_prose) strwrap(text, room - 1) else wrap_formula(text, room - 2)
    paste(lines, collapse = indent)
  }, "")
  paste(numbers, wrapped, sep = "  ")
}
