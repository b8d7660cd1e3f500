# How new outcomes scatter about a formula, for prediction intervals. The result is a list of:
#   kind        "counts" for the family's own distribution, "residuals", or "classes" for none
#   root        gives a row's leverage, as a covariance's root gives its standard error
#   steps       the local scale: a product of curves, each along the prediction or one column
#   scores, quantiles, centre, spread   the distribution of the scaled residuals
#   typical     the trials of a new row whose own are not known
#   bounds      what the outcome cannot pass

most_noise_rows <- 20000

# The degrees of freedom that the search is taken to have spent on each node of a formula.
freedom_per_node <- 0.5

# `rows` is from model_rows(). Weights that may say how precise rows are give a second such list,
# `weighted`, for new rows whose weights are known.
learn_noise <- function(fit, member, rows, uncertainty) {
  family <- fit$family
  bounds <- uncertainty$bounds
  typical <- if (!is.null(rows$part$trials)) stats::median(rows$trials)
  if (is_two_class(family, rows$part)) {
    return(list(kind = "classes", bounds = bounds))
  }
  if (is.infinite(uncertainty$t_df)) {
    return(list(kind = "counts", bounds = bounds, typical = typical))
  }
  learn <- function(precisions) {
    c(
      list(kind = "residuals", bounds = bounds, typical = typical),
      residual_noise(rows, precisions, family, uncertainty, freedom_per_node * (member$size - 1))
    )
  }
  noise <- learn(rows$trials)
  if (rows$part$evidence$kind == "relative") noise$weighted <- learn(rows$weights)
  noise
}

# The noise of rows whose variance is in inverse proportion to their `precisions`.
residual_noise <- function(rows, precisions, family, uncertainty, searched) {
  picked <- noise_sample(rows$counts)
  columns <- lapply(rows$columns, `[`, picked)
  root <- uncertainty$unit_root
  misses <- ((rows$y - rows$predicted) / training_spread(rows, family))[picked]
  precisions <- precisions[picked]
  weights <- (rows$weights / rows$counts)[picked]
  leverage <- predictor_errors(rows$model, columns, length(picked), root)^2 *
    (information_scales(rows, family)^2 / rows$counts)[picked]
  scaled <- misses * sqrt(precisions) / sqrt(pmax(1 - leverage, 0))
  # The formula passes through a row of full leverage, whatever its noise.
  usable <- which(is.finite(scaled) & leverage < 0.999)
  if (length(usable) < 2) {
    return(NULL)
  }
  centred <- scaled[usable] - stats::median(scaled[usable]) * is.null(family_spec(family)$densities)
  local <- learn_local_scale(centred, noise_features(rows$predicted[picked], columns), usable)
  spent <- searched + local$freedom
  df <- max(length(usable) - root_rank(root), 1)
  inflation <- sqrt((df + spent) / max(df - spent, df / 4))
  design <- uncertainty$design
  if (!is.null(design)) {
    shared <- !own_columns(rows$model, root)
    root[, shared] <- root[, shared, drop = FALSE] %*% design
    # The fit absorbs more of rows that depend on each other.
    inflation <- inflation * sqrt(df / min(max(df + ncol(design) - sum(design^2), df / 4), df))
  }
  units <- root_mean_square(misses * sqrt(weights)) / root_mean_square(misses * sqrt(precisions))
  c(
    list(root = root * if (is.finite(units)) units else 1, steps = local$steps),
    noise_distribution(scaled[usable] / local$scales, df, inflation)
  )
}

outcome_bounds <- function(y, family) {
  spec <- family_spec(family)
  if (!spec$keeps_sign || all(y > 0)) spec$range else if (all(y < 0)) c(-Inf, 0) else c(-Inf, Inf)
}

# Row numbers, each as often as it `counts`, or an even sample of those.
noise_sample <- function(counts) {
  ends <- cumsum(counts)
  total <- ends[length(ends)]
  # Steps of the golden ratio cannot fall in with a period in the rows.
  places <- if (total > most_noise_rows) {
    total * ((seq_len(most_noise_rows) * (sqrt(5) - 1) / 2) %% 1)
  } else {
    seq_len(total) - 0.5
  }
  findInterval(places, ends) + 1
}

# What the noise may vary with: the prediction, and each column that is a number, time or flag.
noise_features <- function(predicted, columns) {
  has_order <- vapply(columns, function(x) !is.factor(x) && !is.character(x), NA)
  c(list(predicted), lapply(unname(columns[has_order]), as.double))
}

# Adds the curve that most improves the likelihood of the residuals' sizes, while one passes BIC.
learn_local_scale <- function(residuals, features, usable) {
  n <- length(residuals)
  scales <- rep(1, n)
  steps <- list()
  options <- expand.grid(feature = seq_along(features), bins = c(2, 3, 5, 9, 16))
  options <- options[options$bins * 12 <= n, ]
  orders <- lapply(features, function(values) order(values[usable]))
  while (length(steps) < 3 && nrow(options) > 0) {
    sizes <- abs(residuals) / scales
    sizes <- pmin(sizes, 2 * stats::quantile(sizes, 0.9, names = FALSE))
    curves <- Map(function(feature, bins) {
      sorted <- orders[[feature]]
      c(feature = feature, scale_curve(features[[feature]][usable[sorted]], sizes[sorted], bins))
    }, options$feature, options$bins)
    gains <- vapply(curves, `[[`, 0, "gain") - log(length(features))
    if (!any(gains > 0, na.rm = TRUE)) break
    steps <- c(steps, curves[which.max(gains)])
    scales <- local_scale(steps, features)[usable]
  }
  list(steps = steps, scales = scales, freedom = sum(lengths(lapply(steps, `[[`, "at")) - 1) / 2)
}

# The mean size in each of about `bins` bins of the sorted `values`, as a share of the overall mean.
scale_curve <- function(values, sizes, bins) {
  n <- length(values)
  ends <- if (!anyNA(values)) findInterval(values[round(seq_len(bins - 1) * n / bins)], values)
  ends <- c(unique(ends[ends <= n - 6]), n)
  ends <- ends[diff(c(0, ends)) >= 6]
  if (length(ends) < 2) {
    return(list(gain = NA_real_))
  }
  counts <- diff(c(0, ends))
  # One row's worth of the overall mean keeps a bin of exact fits from having no width.
  shares <- (diff(c(0, cumsum(sizes)[ends])) / mean(sizes) + 0.25) / (counts + 0.25)
  precision <- 1 / mean((sizes / mean(sizes) / rep(shares, counts) - 1)^2)
  list(
    at = values[ends - counts %/% 2], log_scale = log(shares),
    gain = -min(precision, 2) * sum(counts * log(shares)) - (length(ends) - 1) * log(n) / 2
  )
}

local_scale <- function(steps, features) {
  logs <- lapply(steps, function(step) {
    stats::approx(step$at, step$log_scale, features[[step$feature]], rule = 2)$y
  })
  exp(Reduce(`+`, logs, numeric(length(features[[1]]))))
}

# Up to 101 order statistics, against the scores of Student's t at their expected ranks.
noise_distribution <- function(scaled, df, inflation) {
  n <- length(scaled)
  ranks <- (n + 1) * stats::pnorm(seq(-1, 1, length.out = 101) * stats::qnorm(n / (n + 1)))
  ranks <- unique(round(ranks))
  centre <- stats::median(scaled)
  list(
    scores = stats::qt(ranks / (n + 1), df), df = df, centre = centre,
    quantiles = inflation * (sort(scaled)[ranks] - centre),
    spread = inflation * root_mean_square(scaled - centre)
  )
}

# Beyond the most extreme residuals, the tails go on as Student's.
noise_quantiles <- function(noise, p) {
  scores <- stats::qt(p, noise$df)
  inside <- pmin(pmax(scores, min(noise$scores)), max(noise$scores))
  stats::approx(noise$scores, noise$quantiles, inside)$y + (scores - inside) * noise$spread
}
