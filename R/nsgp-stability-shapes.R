# Telling whether two formulas have the same shape: whether each becomes the other when its
# constants change. Refitting shows that for any spelling, such as a * x / (b + x) and
# 1 / (c + d / x).

# For each of `models`, the position of the first with its shape. `used` lists the terms of each.
match_shapes <- function(models, used, columns) {
  first <- seq_along(models)
  for (k in seq_along(models)[-1]) {
    for (earlier in unique(first[seq_len(k - 1)])) {
      has_same_terms <- identical(used[[k]], used[[earlier]])
      if (has_same_terms && same_shape(models[[k]], models[[earlier]], columns)) {
        first[k] <- earlier
        break
      }
    }
  }
  first
}

# Up to 100 rows and as many points between them, since with few distinct rows any flexible formula
# can pass through another's values.
shape_probes <- function(fit, part) {
  terms <- formula_terms(fit)
  rows <- evenly_spaced(part$rows, 100)
  columns <- as_doubles(lapply(as.list(part$data)[term_columns(terms)], `[`, rows))
  discrete <- term_columns(Filter(function(term) term$type != "numeric", terms))
  shares <- (seq_along(rows) * sqrt(2)) %% 1
  Map(function(values, name) {
    is_continuous <- is.numeric(values) && !name %in% discrete
    c(values, if (is_continuous) values + shares * (rev(values) - values) else values)
  }, columns, names(columns))
}

# Formulas by group are compared with their typical constants.
same_shape <- function(a, b, columns) {
  if (identical(a$expr, b$expr) && identical(differing_slopes(a), differing_slopes(b))) {
    return(TRUE)
  }
  if (!is.null(class_formulas(a$expr))) {
    return(setequal(constant_labels(a$constants), constant_labels(b$constants)))
  }
  a$group <- b$group <- NULL
  n <- max(lengths(columns), 1)
  found <- lapply(list(a, b), model_slopes, columns, n)
  defined <- which(is.finite(rowSums(do.call(cbind, unlist(found, recursive = FALSE)))))
  ranks <- vapply(found, function(one) qr(one$slopes[defined, , drop = FALSE])$rank, 0L)
  columns <- lapply(columns, `[`, defined)
  length(defined) > 0 && ranks[1] == ranks[2] &&
    can_become(a, b, columns, length(defined)) && can_become(b, a, columns, length(defined))
}

can_become <- function(model, other, columns, n) {
  target <- model_slopes(other, columns, n)
  reached <- refit_to(model, target$value, columns)
  if (is.null(reached)) {
    return(FALSE)
  }
  # Its groups must also be free to differ in the other's ways.
  own <- reached$slopes[, differing_slopes(model), drop = FALSE]
  both <- cbind(own, target$slopes[, differing_slopes(other), drop = FALSE])
  qr(both, tol = 1e-5)$rank == qr(own, tol = 1e-5)$rank
}

# Gauss-Newton steps, halved until they help. Both formulas fit the same data, so the way is short.
# The result is that of model_slopes(), or NULL if the `target` is out of reach.
refit_to <- function(model, target, columns) {
  values <- fitted_values_of(model$constants)
  at <- function(values) model_slopes(model, columns, length(target), values)
  miss <- function(found) {
    if (all(is.finite(found$slopes))) root_mean_square(target - found$value) else NaN
  }
  close <- 1e-8 * root_mean_square(target - mean(target)) + 1e-13 * root_mean_square(target)
  current <- at(values)
  for (iteration in seq_len(if (length(values) > 0) 30 else 0)) {
    step <- qr.coef(qr(current$slopes, tol = 1e-10), target - current$value)
    step[is.na(step)] <- 0
    helps <- function(size) isTRUE(miss(at(values + size * step)) < (1 - size / 10) * miss(current))
    size <- if (miss(current) > close) Find(helps, 2^-(0:8))
    if (is.null(size)) break
    values <- values + size * step
    current <- at(values)
  }
  if (miss(current) <= close) current
}
