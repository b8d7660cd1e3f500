# Numbers as levels, as in factor(id). R spells such a level by the column's storage type and the
# options `scipen` and `OutDec`. Here it is identified by its value. A term whose levels are numbers
# has `numbers`: "whole" or "fractions".

# The x of factor(x), or NULL for any other code.
level_source <- function(expr) {
  if (rlang::is_call(expr, c("factor", "as.factor", "ordered", "as.character"), n = 1)) {
    return(expr[[2]])
  }
  inner <- if (rlang::is_call(expr, "factor", n = 2)) expr[[2]]
  if (rlang::is_call(inner, "sprintf", n = 2) && identical(expr, spelt_in_full(inner[[3]]))) {
    inner[[3]]
  }
}

spelt_in_full <- function(x) bquote(factor(sprintf("%.15g", .(x)), exclude = "NA"))

# By default R writes 100000 as "1e+05". A term with such a level gets code that writes it in full.
with_number_levels <- function(term, data, call) {
  source <- if (is_computed(term)) level_source(parse_code(term$code))
  if (is.null(source)) {
    return(term)
  }
  numbers <- unique(compute_term(replace(term, "code", exact_deparse(source)), data, call))
  if (!is.numeric(numbers) || any(is.nan(numbers) | is.infinite(numbers))) {
    return(term)
  }
  local_default_numbers()
  is_ordered <- startsWith(term$code, "ordered(")
  if (!is_ordered && any(grepl("e+", as.character(numbers), fixed = TRUE))) {
    term$code <- exact_deparse(spelt_in_full(source))
  }
  term$numbers <- if (all(numbers == round(numbers), na.rm = TRUE)) "whole" else "fractions"
  term
}

# Writes factor(x) == "6" as x == 6, and likewise within %in% and match(). `number_of` gives the
# number behind a factor's code, or NULL to leave it.
levels_by_value <- function(expr, number_of) {
  rewrite_calls(expr, function(node) {
    number <- if (rlang::is_call(node, c("==", "%in%", "match"))) number_of(node[[2]])
    levels <- if (!is.null(number)) unlist(listed_values(node[[3]]))
    values <- if (is.character(levels)) suppressWarnings(as.double(levels))
    if (length(values) > 0 && !anyNA(values)) {
      node[2:3] <- list(number, if (is.call(node[[3]])) vector_call(values) else values)
    }
    node
  })
}

listed_values <- function(expr) if (rlang::is_call(expr, "c")) as.list(expr)[-1] else list(expr)

# The same for the terms whose levels are numbers.
with_levels_by_value <- function(expr, terms) {
  terms <- Filter(function(term) !is.null(term[["numbers"]]), terms)
  if (length(terms) == 0) {
    return(expr)
  }
  codes <- lapply(term_fields(terms, "code"), parse_code)
  levels_by_value(expr, function(node) {
    own <- Position(function(code) identical(code, node), codes)
    if (!is.na(own)) {
      number <- level_source(node)
      if (terms[[own]]$numbers == "whole") number else to_15_digits(number)
    }
  })
}

to_15_digits <- function(x) bquote(as.numeric(sprintf("%.15g", .(x))))

# The functions that spell numbers as levels.
spelling_functions <- c(
  "factor", "as.factor", "ordered", "as.ordered", "as.character", "cut", "interaction", "paste",
  "paste0", "format"
)
