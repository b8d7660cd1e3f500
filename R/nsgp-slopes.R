# The slopes of a model's linear predictor by its constants, by the chain rule. Differences of the
# whole formula would lose the digits that correlated constants need.

# `model` is from member_model(). The result has the `value` on each of `n` rows, and the matrix of
# `slopes`, with a column for each fitted constant.
model_slopes <- function(model, columns, n, values = fitted_values_of(model$constants)) {
  if (!is.null(class_formulas(model$expr))) {
    return(class_slopes(model, columns, n, values))
  }
  scope <- list2env(c(row_constants(model, columns, values), columns), parent = formula_scope())
  slopes <- matrix(0, n, length(values), dimnames = list(NULL, names(values)))
  descend <- function(node, slope) {
    if (is.name(node$expr)) {
      name <- as.character(node$expr)
      slopes[, name] <<- slopes[, name] + slope
    }
    for (k in which(vapply(node$operands, `[[`, NA, "varies"))) {
      descend(node$operands[[k]], chain_slopes(slope, operand_slope(node, k, scope)))
    }
  }
  suppressWarnings({
    root <- trace_values(model$expr, names(values), scope)
    if (root$varies) descend(root, 1)
  })
  list(value = rep_len(as.double(root$value), n), slopes = slopes)
}

# An expression with its value, and the same for its operands wherever it holds a constant.
trace_values <- function(expr, constants, scope) {
  varies <- any(all.vars(expr) %in% constants)
  if (!varies || is.name(expr)) {
    return(list(expr = expr, varies = varies, value = eval(expr, scope)))
  }
  operands <- lapply(as.list(expr)[-1], trace_values, constants, scope)
  value <- do.call(call_head(expr), lapply(operands, `[[`, "value"), envir = scope)
  list(expr = expr, varies = TRUE, value = value, operands = operands)
}

# What does not move has no slope, even under a root of zero or after an overflow.
chain_slopes <- function(outer, inner) {
  product <- outer * inner
  if (anyNA(product)) product[outer %in% 0 | inner %in% 0] <- 0
  product
}

operand_slope <- function(node, k, scope) {
  head <- call_head(node$expr)
  values <- lapply(node$operands, `[[`, "value")
  if (is.logical(node$value)) {
    return(0)
  }
  own <- switch(head,
    ifelse = as.double(k == 3 - as.logical(values[[1]])),
    plogis = stats::dlogis(values[[1]]),
    "^" = if (k == 2) chain_slopes(node$value, log(values[[1]])),
    "/" = if (k == 2) -node$value / values[[2]]
  )
  own %||% general_slope(head, values, k, scope)
}

general_slope <- function(head, values, k, scope) {
  names <- letters[seq_along(values)]
  generic <- as.call(lapply(c(head, names), as.name))
  rule <- tryCatch(stats::D(generic, names[k]), error = function(cause) NULL)
  if (!is.null(rule)) {
    return(eval(rule, stats::setNames(values, names), asNamespace("stats")))
  }
  step <- 1e-6 * abs(values[[k]]) + 1e-12 * (values[[k]] == 0)
  at <- function(shift) do.call(head, replace(values, k, list(values[[k]] + shift)), envir = scope)
  (at(step) - at(-step)) / (2 * step)
}

# Positions 1 to `n` in blocks, so that a matrix of slopes stays small.
row_blocks <- function(n, size = 16384) {
  lapply(seq(1, by = size, length.out = ceiling(n / size)), function(first) {
    first:min(first + size - 1, n)
  })
}

# Applies `f(slopes, rows)` to each block of rows.
map_slopes <- function(model, columns, n, f) {
  lapply(row_blocks(n), function(rows) {
    f(model_slopes(model, lapply(columns, `[`, rows), length(rows))$slopes, rows)
  })
}

# A constant is repeated, and so are the constants of several classes.
on_rows <- function(values, n) {
  if (NCOL(values) > 1) {
    values[rep_len(seq_len(nrow(values)), n), , drop = FALSE]
  } else {
    rep_len(as.double(values), n)
  }
}

model_values <- function(model, columns, n, values = fitted_values_of(model$constants)) {
  values <- c(row_constants(model, columns, values), columns)
  on_rows(suppressWarnings(eval(model$expr, values, formula_scope())), n)
}

# The columns that a model reads, on some rows of conformed data.
model_inputs <- function(model, data, rows) {
  names <- intersect(c(all.vars(model$expr), all.vars(model$group$code)), names(data))
  as_doubles(lapply(.subset(data, names), `[`, rows))
}
