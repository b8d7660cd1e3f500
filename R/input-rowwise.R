# Terms such as scale(x) or cumsum(x) would silently mean something else on new data. They are found
# by what they do: telling rows must give the same values alone, and reordered, as among all rows.

# An outcome such as factor(am, labels = ) may fail on a part of the rows, as predictions do not
# need it.
check_term_is_rowwise <- function(term, values, data, may_fail, call) {
  if (is_column_term(term) || nrow(data) < 2) {
    return(invisible())
  }
  spread <- unique(round(seq(1, nrow(data), length.out = 100)))
  alone <- unique(unlist(lapply(c(list(values), data), telling_rows)))
  for (rows in c(list(rev(spread), spread[seq_len(length(spread) %/% 2)]), alone)) {
    part <- tryCatch(
      term_values(term, pick_rows(data, rows), call),
      legible_error = function(cause) if (may_fail) values[rows]
    )
    if (!identical(as.character(part), as.character(values[rows]))) {
      fail(c(
        "The term {.code {term$name}} depends on the other rows, so it would change on new data.",
        i = "Compute it as a column first, or write its centre, breaks or levels into the term."
      ), call = call)
    }
  }
}

# The ends, a gap, the extremes, and the first few distinct values.
telling_rows <- function(values) {
  if (!is.atomic(values) || NCOL(values) != 1) {
    return(integer())
  }
  values <- unclass(values)
  extremes <- if (is.numeric(values)) c(which.min(values), which.max(values))
  distinct <- utils::head(which(!duplicated(values)), 8)
  c(length(values), utils::head(which(is.na(values)), 1), extremes, distinct)
}
