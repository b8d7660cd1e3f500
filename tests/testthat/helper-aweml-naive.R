# AWE-ML written straight from its definition: slow, recursive, and sharing no code with the
# package. `x` is a matrix of bins with NA for missing, and `t` a matrix of targets. A rule is a
# vector with a bin or NA for each feature.

naive_rows <- function(x, rule) {
  used <- which(!is.na(rule))
  which(colSums(t(x[, used, drop = FALSE]) == rule[used], na.rm = TRUE) == length(used))
}

naive_stats <- function(t, rows) {
  z <- colMeans(t[rows, , drop = FALSE])
  list(n = length(rows), z = z, q = sum(sweep(t[rows, , drop = FALSE], 2, z)^2))
}

# The mean squared distance of the bins' means from `centre`, and the rows that have the feature.
naive_spread <- function(x, t, rows, feature, centre = NULL) {
  rows <- rows[!is.na(x[rows, feature])]
  if (length(rows) == 0) {
    return(c(spread = 0, n = 0))
  }
  if (is.null(centre)) centre <- naive_stats(t, rows)$z
  bins <- lapply(split(rows, x[rows, feature]), naive_stats, t = t)
  squares <- vapply(bins, function(bin) bin$n * sum((bin$z - centre)^2), 0)
  c(spread = sum(squares) / length(rows), n = length(rows))
}

# A function from a rule to the features that extend it.
naive_graph <- function(x, t, depth = 4, full_depth = 1, width = 5) {
  function(rule) {
    rows <- naive_rows(x, rule)
    if (sum(!is.na(rule)) == depth || length(rows) < 2 || naive_stats(t, rows)$q < 1e-20) {
      return(integer())
    }
    spreads <- vapply(which(is.na(rule)), naive_spread, c(0, 0), x = x, t = t, rows = rows)
    features <- which(is.na(rule))[spreads[2, ] > 0]
    gains <- (spreads[1, ] * spreads[2, ])[spreads[2, ] > 0] / naive_stats(t, rows)$q
    ranked <- features[order(-round(gains, 10))]
    if (sum(!is.na(rule)) < full_depth) ranked else utils::head(ranked, width)
  }
}

# Runs `combine(own, children, tau2)` from the leaves up, for the new row `row`.
naive_recursion <- function(x, t, graph, row, combine) {
  visit <- function(rule) {
    rows <- naive_rows(x, rule)
    own <- naive_stats(t, rows)
    features <- graph(rule)
    longer <- lapply(features[!is.na(row[features])], function(j) replace(rule, j, row[j]))
    children <- lapply(Filter(function(child) length(naive_rows(x, child)) >= 2, longer), visit)
    spreads <- vapply(features, function(j) naive_spread(x, t, rows, j, own$z)[[1]], 0)
    c(combine(own, children, mean(spreads)), n = own$n)
  }
  visit(rep(NA, ncol(x)))
}

naive_precision <- function(t, kappa, imbalance) {
  root <- naive_stats(t, seq_len(nrow(t)))
  function(n, v, z) {
    if (imbalance) kappa <- 2 * kappa * if (z > root$z + 1e-12) root$z else 1 - root$z
    (kappa + n) / (kappa * root$q / root$n + n * v)
  }
}

pluck_numbers <- function(items, name) vapply(items, `[[`, 0, name)

naive_bayes <- function(x, t, graph, row, kappa = 10, gamma = 0.2, imbalance = FALSE) {
  precision <- naive_precision(t, kappa, imbalance)
  naive_recursion(x, t, graph, row, function(own, children, tau2) {
    lambda <- pluck_numbers(children, "lambda")
    distance <- vapply(children, function(child) sqrt(sum((child$z - own$z)^2)), 0)
    u <- lambda * distance * (distance > 1e-12)
    parts <- c(list(list(z = own$z, v = own$q / own$n)), children)
    shares <- c(1, u)
    if (sum(u) > 0) {
      kept <- gamma / (gamma + tau2 * max(pluck_numbers(children, "n") * lambda))
      shares <- c(kept, (1 - kept) * u / sum(u))
    }
    z <- Reduce(`+`, Map(function(part, share) share * part$z, parts, shares))
    v <- sum(shares * vapply(parts, function(part) part$v + sum((part$z - z)^2), 0))
    list(z = z, v = v, lambda = precision(own$n, v, z))
  })
}

naive_literal <- function(x, t, graph, row, imbalance = TRUE) {
  precision <- naive_precision(t, 0.1, imbalance)
  naive_recursion(x, t, graph, row, function(own, children, tau2) {
    if (length(children) == 0 || tau2 < 1e-20) {
      return(list(z = own$z, lambda = precision(own$n, own$q / own$n, own$z)))
    }
    lambda <- pluck_numbers(children, "lambda")
    rho <- sum(lambda) / max(lambda) / tau2
    total <- sum(lambda) + rho
    list(z = (sum(lambda * pluck_numbers(children, "z")) + rho * own$z) / total, lambda = total)
  })
}

naive_heuristic <- function(x, t, graph, row, usefulness = "simple", imbalance = TRUE,
                            gentle = FALSE) {
  base <- colMeans(t)
  trust <- function(n) pmin(1, sqrt(n / 10))
  certainty <- function(p, n) {
    tilt <- if (imbalance && !gentle) list(1 - base, base) else list(1, 1)
    q <- pmin(pmax(p, pmin(0.5, tilt[[1]] * 0.5 / n)), pmax(0.5, 1 - tilt[[2]] * 0.5 / n))
    if (gentle) ifelse(abs(q - 0.5) < 1e-9, 4, log(q / (1 - q)) / (q - 0.5)) else 1 / (q * (1 - q))
  }
  edge <- function(child, own) {
    s <- certainty(child$z, child$n)
    useful <- switch(usefulness,
      simple = sum(abs(child$z - own$z) / (child$z + own$z), na.rm = TRUE),
      scaled = abs(s * (child$z - 0.5) - certainty(own$z, child$n) * (own$z - 0.5)),
      none = 1
    )
    s * useful * (useful > 1e-11) * trust(child$n)
  }
  naive_recursion(x, t, graph, row, function(own, children, tau2) {
    if (length(children) == 0) {
      return(list(z = own$z))
    }
    u <- vapply(children, edge, base, own)
    handed <- trust(max(pluck_numbers(children, "n"))) / trust(own$n)
    below <- rowSums(u * vapply(children, `[[`, base, "z")) / rowSums(u)
    list(z = ifelse(rowSums(u) > 0, handed * below + (1 - handed) * own$z, own$z))
  })
}

naive_supervised_cuts <- function(x, t, bins) {
  values <- sort(unique(x))
  candidates <- (values[-1] + values[-length(values)]) / 2
  within <- function(cuts) {
    groups <- split(seq_along(x), findInterval(x, sort(cuts)))
    too_small <- min(lengths(groups)) < max(5, ceiling(sqrt(length(x))))
    if (too_small) Inf else sum(pluck_numbers(lapply(groups, naive_stats, t = t), "q"))
  }
  cuts <- numeric()
  while (length(cuts) < bins - 1) {
    errors <- round(vapply(candidates, function(cut) within(c(cuts, cut)), 0), 9)
    if (min(errors) >= round(within(cuts), 9)) break
    cuts <- c(cuts, candidates[which.min(errors)])
  }
  sort(cuts)
}
