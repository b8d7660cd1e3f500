# Whatever users pass as data becomes a plain data frame.

most_sparse_cells <- 5e8

# Only the columns that are `wanted` are read, if that is given. They need not all exist.
as_table <- function(x, arg, call, wanted = NULL) {
  is_matrix <- is.matrix(x) || (isS4(x) && inherits(x, "Matrix"))
  if (!is.data.frame(x) && !is_matrix) fail_argument(x, "a data frame or a matrix", arg, call)
  names <- if (is_matrix) colnames(x) %||% sprintf("x%d", seq_len(ncol(x))) else names(x)
  names <- to_utf8(as.character(names))
  taken <- if (is.null(wanted)) seq_along(names) else which(names %in% wanted)
  columns <- if (!is_matrix) {
    .subset(x, taken)
  } else if (isS4(x)) {
    sparse_columns(x, taken, arg, call)
  } else {
    matrix_columns(x, taken)
  }
  new_table(stats::setNames(columns, names[taken]), nrow(x))
}

matrix_columns <- function(x, taken) lapply(taken, function(j) unname(x[, j]))

sparse_columns <- function(x, taken, arg, call) {
  cells <- as.double(nrow(x)) * length(taken)
  if (cells > most_sparse_cells) {
    fail(c(
      paste(
        "{.arg {arg}} has {format_count(cells)} cells, counting zeros, and the limit for a sparse",
        "matrix is {format_count(most_sparse_cells)}."
      ),
      i = "Use fewer rows or columns at a time, such as only the columns that are often not zero."
    ), "too_large", call)
  }
  # In blocks, so that the whole is never dense twice.
  blocks <- unname(split(taken, (seq_along(taken) * as.double(nrow(x))) %/% 1e7))
  as.list(unlist(recursive = FALSE, lapply(blocks, function(block) {
    matrix_columns(as.matrix(x[, block, drop = FALSE]), seq_along(block))
  })))
}

# Unlike data.frame(), this neither copies columns nor repairs names.
new_table <- function(columns, n_rows) {
  attributes(columns) <- list(
    names = as.character(names(columns)), class = "data.frame", row.names = .set_row_names(n_rows)
  )
  columns
}

take_rows <- function(table, rows) {
  if (length(rows) == nrow(table)) table else pick_rows(table, rows)
}

pick_rows <- function(table, rows) {
  pick <- function(values) {
    # A stored fit may be used before anything has loaded that class's methods.
    if (inherits(values, "Surv")) rlang::check_installed("survival", "for censored times.")
    if (length(dim(values)) == 2) values[rows, , drop = FALSE] else values[rows]
  }
  new_table(lapply(table, pick), length(rows))
}

check_column_names <- function(names, call) {
  if (anyNA(names) || any(names == "")) {
    fail(c("A column has no name.", i = "Name it, or remove it."), call = call)
  }
  reserved <- grep("^[.][.]([.]|[0-9]+)$", names, value = TRUE)
  if (length(reserved) > 0) {
    fail(c("R reserves the column name {.val {reserved}}.", i = "Rename it."), call = call)
  }
  marked <- names[Encoding(as.character(names)) == "UTF-8"]
  unwritable <- marked[is.na(iconv(marked, "UTF-8", ""))]
  if (length(unwritable) > 0) {
    fail_column(
      unwritable[1], "has a name that R cannot use in this locale",
      "Start R in a UTF-8 locale, for example with LANG=C.UTF-8, or rename it.", call
    )
  }
}

require_columns <- function(data, needed, arg, call) {
  absent <- setdiff(needed, names(data))
  if (length(absent) > 0) {
    fail("{.arg {arg}} lacks {cli::qty(absent)}the column{?s} {.val {absent}}.", call = call)
  }
  repeated <- intersect(needed, names(data)[duplicated(names(data))])
  if (length(repeated) > 0) {
    fail(c(
      "{.arg {arg}} has duplicate columns named {.val {repeated}}.",
      i = "Rename them, for example with {.fn make.unique}."
    ), call = call)
  }
}

# data.table changes columns in place, even those of a data frame, so a fit keeps its own copy.
own_copy <- function(x) rlang::duplicate(x)
