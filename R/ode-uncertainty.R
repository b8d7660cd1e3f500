# The covariance of a system's estimates, from the information in each piece of each series.
#
# The unknowns are nested: a piece has its initial state, a series its constants that differ, and
# all share the rest. Each level is a linear function of the one above it, plus independent error.
# A covariance is held as a root: a matrix whose product with its transpose gives it.

# Takes the `own` unknowns out of an information matrix. Returns their `root` when the others are
# known, their `slopes` by the others, which of them the data cannot determine, and the information
# that is left on the `others`. `whole` is the diagonal before anything was taken out.
eliminate_unknowns <- function(information, own, whole = diag(information)) {
  root <- matrix(0, sum(own), 0)
  is_free <- logical()
  if (any(own)) {
    scales <- ifelse(whole[own] > 0, 1 / sqrt(whole[own]), 0)
    parts <- eigen(information[own, own] * outer(scales, scales), symmetric = TRUE)
    is_known <- parts$values > 1e-13
    root <- scales * t(t(parts$vectors[, is_known, drop = FALSE]) / sqrt(parts$values[is_known]))
    is_free <- rowSums(parts$vectors[, !is_known, drop = FALSE]^2) > 1e-6
  }
  projected <- crossprod(root, information[own, !own, drop = FALSE])
  list(
    root = root, slopes = -root %*% projected, is_free = is_free,
    others = information[!own, !own, drop = FALSE] - crossprod(projected)
  )
}

# The root for all the unknowns of one level, given that for the others.
extend_root <- function(level, own, others) {
  root <- matrix(0, length(own), ncol(others) + ncol(level$root))
  root[!own, seq_len(ncol(others))] <- others
  root[own, ] <- cbind(level$slopes %*% others, level$root)
  root
}

# Returns the degrees of freedom `df`, each state's `sigma`, the `shared` level, and functions that
# give the root for a `series`' constants, and for a `piece`'s initial state and constants.
system_uncertainty <- function(fit, system) {
  n_states <- nrow(fit$states)
  differs <- system$differs
  is_state <- rep(c(TRUE, FALSE), c(n_states, length(differs)))
  informations <- lapply(asplit(system$information, 3), as.matrix)
  pieces <- lapply(informations, eliminate_unknowns, is_state)
  series_of <- fit$rows$series[fit$first_rows]
  wholes <- rowsum(do.call(rbind, lapply(informations, diag)), series_of)[, !is_state, drop = FALSE]
  summed <- function(levels) Reduce(`+`, lapply(levels, `[[`, "others"))
  series <- Map(
    function(own, one) eliminate_unknowns(summed(own), differs, wholes[one, ]),
    split(pieces, series_of), seq_len(nrow(wholes))
  )
  shared <- eliminate_unknowns(summed(series), rep(TRUE, sum(!differs)), colSums(wholes)[!differs])
  measurements <- sum(!is.na(fit$rows$measured))
  fitted <- sum(vapply(c(pieces, series, list(shared)), function(level) ncol(level$root), 0))
  # Under relative noise, a 0 that was also given as the initial value says nothing of the noise.
  is_blank <- fit$rows$measured == 0 & system$path == 0
  df <- max(measurements - fitted - sum(is_blank[, is.finite(fit$states$floor)], na.rm = TRUE), 1)
  inflation <- sqrt(measurements / df * (1 + system$correlation) / (1 - system$correlation))
  series_root <- function(one) extend_root(series[[one]], differs, shared$root)
  list(
    df = df, sigma = sqrt(system$variances * measurements / df), n_fitted = fitted,
    information = summed(series), shared_columns = ncol(shared$root),
    is_free = function(one) {
      replace(replace(differs, differs, series[[one]]$is_free), !differs, shared$is_free)
    },
    series = function(one) inflation * series_root(one),
    piece = function(one) {
      inflation * extend_root(pieces[[one]], is_state, series_root(series_of[one]))
    }
  )
}

# A row for each shared constant, and for each value of the others: its `term`, its `constant` and
# `series` by position, and the `estimate` with its error and interval.
system_estimates <- function(fit, system, uncertainty, level) {
  values <- system$constants
  by_series <- function(of) {
    cells <- as.double(unlist(lapply(seq_len(nrow(values)), of)))
    matrix(cells, nrow(values), ncol(values), byrow = TRUE)
  }
  errors <- by_series(function(one) sqrt(rowSums(uncertainty$series(one)^2)))
  errors[by_series(uncertainty$is_free) == 1] <- NA
  cells <- which(row(values) == 1 | system$differs[col(values)])
  constant <- col(values)[cells]
  series <- row(values)[cells]
  term <- as.character(colnames(values))[constant]
  differs <- system$differs[constant]
  term[differs] <- sprintf("%s[%s]", term[differs], fit$group$levels[series[differs]])
  half <- stats::qt((1 + level) / 2, uncertainty$df) * errors[cells]
  limits <- fit$limits[match(colnames(values)[constant], fit$limits$name), ]
  data.frame(
    term, constant, series,
    estimate = values[cells], std.error = errors[cells],
    conf.low = pmax(values[cells] - half, ifelse(is.na(limits$lower), -Inf, limits$lower)),
    conf.high = pmin(values[cells] + half, ifelse(is.na(limits$upper), Inf, limits$upper))
  )
}

# The series' own errors are independent, so their values covary only through the shared constants.
system_covariance <- function(estimates, uncertainty) {
  covariance <- matrix(0, nrow(estimates), nrow(estimates))
  through <- matrix(0, nrow(estimates), uncertainty$shared_columns)
  for (own in split(seq_len(nrow(estimates)), estimates$series)) {
    root <- uncertainty$series(estimates$series[own[1]])[estimates$constant[own], , drop = FALSE]
    is_shared <- seq_len(ncol(root)) <= uncertainty$shared_columns
    through[own, ] <- root[, is_shared]
    covariance[own, own] <- tcrossprod(root[, !is_shared, drop = FALSE])
  }
  covariance <- covariance + tcrossprod(through)
  covariance[is.na(estimates$std.error), ] <- covariance[, is.na(estimates$std.error)] <- NA
  structure(covariance, dimnames = list(estimates$term, estimates$term))
}

# What a state's sigma is multiplied by where it has these values.
noise_spread <- function(values, floor) if (is.finite(floor)) sqrt(values^2 + floor^2) else 1
