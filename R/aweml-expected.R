# What to expect of a rule on new rows. A rule is chosen because its training rows stand out, so its
# mean flatters it. Each condition's change to the mean is therefore shrunk by its evidence. This
# needs only the counts, so it follows streaming.

# For the `rules` of a pool (from 1), the `expected` mean or share of the class `column`, and the
# `lower` and `upper` ends of its 95% interval.
expected_values <- function(fit, rules, column) {
  worth <- fit$counting[["worth"]] / fit$counting[["design_effect"]]
  stats <- matrix(scaled_stats(fit$pool$stats, worth, fit), ncol = length(fit$pool$parent))
  is_number <- is.null(aweml_classes(fit))
  column <- rep_len(column, length(rules))
  moments <- function(at) {
    n <- if (is_number) stats[1, at] else colSums(stats[, at, drop = FALSE])
    mean <- if (is_number) stats[2, at] else stats[cbind(column, at)] / n
    list(n = n, mean = mean, variance = if (is_number) stats[3, at] / n else mean * (1 - mean))
  }
  own <- moments(rules)
  expected <- own$mean
  # A rulebook's search for its few rules is far more thorough than a random tree's.
  selection <- if (fit$engine == "rulebook") 6 else 3
  at <- rules
  while (any(at > 1)) {
    parents <- fit$pool$parent[at] + 1L
    expected <- expected - chance_part(moments(at), moments(parents), selection)
    at <- parents
  }
  if (is_number) {
    return(mean_interval(own, expected, moments(fit$pool$parent[rules] + 1L)$variance))
  }
  # Half a row at the overall rate keeps a share from 0 and 1.
  expected <- (own$n * pmin(pmax(expected, 0), 1) + 0.5 * moments(at)$mean) / (own$n + 0.5)
  share_interval(own, expected)
}

# The part of the change from a `parent` to its `child` that selection accounts for. Each condition
# is the best of many, which multiplies its noise by the `selection`.
chance_part <- function(child, parent, selection) {
  change <- child$mean - parent$mean
  variance <- 0.7 * child$variance + 0.3 * parent$variance
  noise <- selection * variance * pmax(1 / child$n - 1 / parent$n, 0)
  part <- change * noise / (change^2 + noise)
  replace(part, !is.finite(part), 0)
}

# The interval spans those around the training mean and around the expected one.
mean_interval <- function(own, expected, parent_variance) {
  variance <- (own$n * own$variance + 2 * parent_variance) / (own$n + 1)
  margin <- stats::qt(0.975, own$n + 1) * sqrt(variance / own$n)
  list(
    expected = expected, lower = pmin(own$mean, expected) - margin,
    upper = pmax(own$mean, expected) + margin
  )
}

# Wilson's interval, likewise.
share_interval <- function(own, expected) {
  z <- stats::qnorm(0.975)
  end <- function(share, sign) {
    margin <- z * sqrt(own$n * share * (1 - share) + z^2 / 4)
    pmin(pmax((own$n * share + z^2 / 2 + sign * margin) / (own$n + z^2), 0), 1)
  }
  list(
    expected = expected, lower = end(pmin(own$mean, expected), -1),
    upper = end(pmax(own$mean, expected), 1)
  )
}

# As one column of a print. `format` turns numbers into text.
expected_column <- function(table, format) {
  if (is.null(table[["expected"]])) {
    return(list())
  }
  parts <- matrix(format(c(table$expected, table$lower, table$upper)), ncol = 3)
  text <- sprintf("%s (%s, %s)", parts[, 1], parts[, 2], parts[, 3])
  list(`new rows (95%)` = replace(text, is.na(table$expected), ""))
}

format_probability <- function(x) {
  sprintf(if (any(x < 0.005 | x > 0.995, na.rm = TRUE)) "%.3f" else "%.2f", x)
}
