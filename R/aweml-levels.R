# The levels that a fit knows, as streaming brings them and takes them away.

# For each predictor, the weight of each level.
weigh_levels <- function(predictors, weights) {
  lapply(unname(as.list(predictors)), function(values) {
    if (!is.factor(values)) {
      numeric()
    } else if (is.null(weights)) {
      as.double(tabulate(values, nlevels(values)))
    } else {
      vapply(split(weights, values), sum, 0, USE.NAMES = FALSE)
    }
  })
}

has_level_weights <- function(weights, fit) {
  is_named <- function(x) is.double(x) && !anyNA(x) && length(names(x)) == length(x)
  is.null(weights) || is.list(weights) && length(weights) == length(fit$blueprint$predictors) &&
    all(vapply(weights, is_named, NA))
}

# Adds to each feature those of `levels` that are new, and restores those that were unlearnt.
with_levels <- function(fit, levels, call) {
  for (j in which(lengths(levels) > 0)) {
    predictor <- fit$features[j]
    term <- fit$blueprint$predictors[[predictor]]
    arriving <- setdiff(levels[[j]][!is_placeholder(levels[[j]])], term$levels)
    if (length(arriving) == 0) next
    returns <- placeholder_levels(arriving) %in% term$levels
    fit <- rename_levels(fit, predictor, placeholder_levels(arriving[returns]), arriving[returns])
    new <- arriving[!returns]
    if (term$name %in% names(fit$directions)) refuse_if_directed(fit, term$name, new, call)
    codes <- length(term$levels) + seq_along(new)
    fit$blueprint$predictors[[predictor]]$levels[codes] <- new
    if (!is.null(fit$level_weights)) fit$level_weights[[predictor]][codes] <- 0
    if (fit$engine == "pool") fit <- with_late_rules(fit, j, codes)
  }
  fit
}

# `counted` names its levels. Counts of format 1 have none, and then the weights are unknown.
change_level_weights <- function(fit, counted, remove) {
  weights <- if (!is.null(counted)) fit$level_weights
  for (j in which(lengths(weights) > 0)) {
    by <- unname(counted[[j]][match(fit$blueprint$predictors[[j]]$levels, names(counted[[j]]))])
    by[is.na(by)] <- 0
    left <- if (remove) weights[[j]] - by else weights[[j]] + by
    weights[[j]] <- left * (left > 1e-9 * weights[[j]])
  }
  weights
}

# Removes the names of the levels that no learnt row has. Their rules stay, without rows.
without_unlearnt_levels <- function(fit) {
  for (j in which(vapply(fit$level_weights, function(weights) any(weights == 0), NA))) {
    term <- fit$blueprint$predictors[[j]]
    if (term$type != "factor" || term$name %in% names(fit$directions)) next
    gone <- term$levels[fit$level_weights[[j]] == 0 & !is_placeholder(term$levels)]
    fit <- rename_levels(fit, j, gone, placeholder_levels(gone))
    for (column in intersect(term$columns, names(Filter(is.factor, fit$data)))) {
      values <- fit$data[[column]]
      kept <- setdiff(levels(values), setdiff(gone, observed_levels(values)))
      fit$data[[column]] <- structure(as_levels(values, kept), class = class(values))
    }
  }
  fit
}

# A digest stands in for a level's name, by which the level is known if it returns. Stored fits rely
# on it, so it is written here and not taken from a package that may change it.
placeholder_levels <- function(names) {
  vapply(enc2utf8(names), function(name) {
    step <- function(sums, byte) (sums * c(1009, 4099) + byte) %% c(2147483647, 2147483629)
    digest <- Reduce(step, c(as.integer(charToRaw(name)), 1:8), c(1, 1))
    sprintf("(unlearnt level %08x%08x)", as.integer(digest[1]), as.integer(digest[2]))
  }, "", USE.NAMES = FALSE)
}

is_placeholder <- function(levels) startsWith(levels, "(unlearnt level ")

rename_levels <- function(fit, predictor, from, to) {
  rename <- function(holder, parts) {
    for (part in intersect(parts, names(holder))) {
      at <- match(holder[[part]], from)
      holder[[part]][!is.na(at)] <- to[at[!is.na(at)]]
    }
    holder
  }
  terms <- fit$blueprint$predictors
  terms[[predictor]] <- rename(terms[[predictor]], c("levels", "order"))
  fit$blueprint$predictors <- lapply(terms, function(term) {
    shared <- intersect(names(term$forms), terms[[predictor]]$columns)
    for (column in shared) {
      term$forms[[column]] <- rename(term$forms[[column]], c("levels", "labels"))
    }
    term
  })
  fit
}
