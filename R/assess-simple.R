# The simple models that assess() shows beside a fit.

# The `predicted` values of a constant and, if the rows can bear it, of a linear model with this
# `name`. `family` is that of a formula, or NULL.
simple_predictions <- function(training, new, family) {
  if (has_own_likelihood(family)) {
    return(simple_likelihoods(training, new, family))
  }
  y <- outcome_matrix(training)
  weights <- training$evidence$weights * (training$trials %||% 1)
  link <- simple_family(y, family)
  design <- simple_design(training$x[names(new$x)], new$x, weights)
  most_rows <- min(2e4, 2e8 / ncol(design$training)^2)
  rows <- evenly_spaced(seq_along(weights), most_rows)
  # An offset is on the scale of the formula's own link.
  has_offset <- !is.null(training$offset) && identical(link$link, family$link)
  offset <- function(part) if (has_offset) part$offset else double(length(part$y))
  predict_with <- function(columns, outcome) {
    model <- suppressWarnings(stats::glm.fit(
      design$training[rows, columns, drop = FALSE], outcome[rows], weights[rows] / mean(weights),
      offset = offset(training)[rows], family = link
    ))
    slopes <- replace(model$coefficients, is.na(model$coefficients), 0)
    eta <- offset(new) + drop(design$new[, columns, drop = FALSE] %*% slopes)
    if (is_quantile(family)) {
      eta <- eta + stats::quantile(model$residuals, family$quantile, names = FALSE)
    }
    link$linkinv(eta)
  }
  predict_all <- function(columns) {
    if (ncol(y) == 2) {
      second <- predict_with(columns, y[, 2])
      return(structure(cbind(1 - second, second), dimnames = list(NULL, colnames(y))))
    }
    each <- do.call(cbind, lapply(seq_len(ncol(y)), function(k) predict_with(columns, y[, k])))
    if (ncol(y) > 1) structure(each / rowSums(each), dimnames = list(NULL, colnames(y))) else each
  }
  count <- ncol(design$training)
  models <- c(if (count > 1 && count < length(rows)) list(linear = seq_len(count)), constant = 1)
  # glm() fails if its first step leaves the family's range.
  predicted <- lapply(models, function(one) tryCatch(predict_all(one), error = function(e) NULL))
  list(
    predicted = Filter(Negate(is.null), predicted),
    name = if (link$family == "gaussian" && link$link == "identity") "lm()" else "glm()"
  )
}

simple_family <- function(y, family) {
  spec <- if (!is.null(family)) family_spec(family)
  own <- spec$glm %||% if (isTRUE(spec$is_proportional) && all(y > 0)) stats::Gamma("log")
  own %||% if (ncol(y) > 1) stats::binomial() else stats::gaussian()
}

is_quantile <- function(family) !is.null(family) && !is.null(family_spec(family)$densities)

# Matrices with an intercept, for the `training` and the `new` rows. A gap or an unseen level gets
# the training mean, and rare levels share the baseline.
simple_design <- function(training, new, weights, most_levels = 30, most_columns = 300) {
  is_training <- seq_len(nrow(training) + nrow(new)) <= nrow(training)
  columns <- unlist(recursive = FALSE, Map(function(old, values) {
    if (!is.factor(old)) {
      return(list(c(old, values)))
    }
    counts <- tabulate(old, nlevels(old))
    seen <- order(-counts)[seq_len(sum(counts > 0))]
    codes <- c(match(old, levels(old)[seen]), match(values, levels(old)[seen]))
    lapply(seq_len(min(length(seen), most_levels))[-1], function(code) as.double(codes == code))
  }, training, new))
  if (length(columns) > most_columns) columns <- NULL
  centred <- lapply(columns, function(values) {
    values <- values - stats::weighted.mean(values[is_training], weights, na.rm = TRUE)
    replace(values, is.na(values), 0)
  })
  design <- do.call(cbind, c(list(rep(1, length(is_training))), unname(centred)))
  list(training = design[is_training, , drop = FALSE], new = design[!is_training, , drop = FALSE])
}
