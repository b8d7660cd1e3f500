# Shapes that contradict each other, which is an error, or that the rows contradict, which is a
# warning. `shapes` is from response_shapes().

check_points_agree <- function(shapes, call) {
  values <- vapply(shapes$points, `[[`, 0, "value")
  if (any(values < shapes$bounds[1] | values > shapes$bounds[2])) {
    fail("{.arg through} has a point outside {.arg bounds}.", "argument", call)
  }
  if (length(values) < 2) {
    return(invisible())
  }
  at <- do.call(rbind, lapply(shapes$points, `[[`, "at"))
  if (nrow(unique(cbind(at, values))) > nrow(unique(at))) {
    fail("{.arg through} gives one point two values.", "argument", call)
  }
  for (bend in shapes$bends) {
    others <- apply(at, 1, function(row) toString(sprintf("%a", row[-bend$variable])))
    is_wrong <- function(line) bends_wrongly(at[line, bend$variable], values[line], bend)
    if (any(vapply(split(seq_along(values), others), is_wrong, NA))) {
      problem <- "The points of {.arg through} are not {bend$kind} in {.val {bend$name}}."
      fail(problem, "argument", call)
    }
  }
}

bends_wrongly <- function(x, y, bend) {
  ranked <- order(x, na.last = NA)[!duplicated(sort(x))]
  slopes <- diff(y[ranked]) / diff(x[ranked])
  any(bend$sign * (if (bend$order == 1) slopes else diff(slopes)) < -1e-12 * max(abs(slopes), 0))
}

# In standard errors. The tests below are rough, so the evidence must be overwhelming.
plain_evidence <- 5
most_tested_rows <- 2000
most_tested_predictors <- 30

warn_of_contrary_rows <- function(setup, part, call = caller_env()) {
  if (is.null(setup$constraints)) {
    return(invisible())
  }
  shapes <- response_shapes(setup$constraints, setup, part, call)
  # An error comes before any warning.
  on_link_scale(shapes, setup$family %||% new_family("gaussian"), part, call)
  if (length(setup$blueprint$offsets) > 0) part$x <- c(part$x, list(part$offset))
  rows <- part$rows[unique(round(seq(1, length(part$rows), length.out = most_tested_rows)))]
  x <- lapply(part$x, `[`, rows)
  y <- part$y[rows]
  values_of <- function(k) variable_values(x[[setup$variables$term[k]]], setup$variables$level[k])
  contrary <- c(
    unlist(lapply(shapes$bends, function(bend) {
      ends <- c(shapes$lows[bend$variable], shapes$highs[bend$variable])
      evidence <- bend_evidence(x, y, setup$variables$term[bend$variable], ends, bend$order)
      if (bend$sign * evidence < -plain_evidence) paste(bend$kind, "in", bend$name)
    })),
    if (is_often_outside(y, shapes$bounds, setup)) "within `bounds`",
    if (any(vapply(shapes$points, is_missed, NA, values_of, y))) "at the points of `through`"
  )
  if (length(contrary) > 0) {
    caution(c(
      "The rows are plainly not {contrary}.",
      i = "Every formula still is, and may fit badly."
    ), "contrary_rows")
  }
}

# The t statistic of a predictor's slope or square, beside quadratics in the others. It takes the
# larger of the usual and the sandwich error, since the noise may vary.
bend_evidence <- function(x, y, term, ends, order) {
  inside <- x[[term]] >= ends[1] & x[[term]] <= ends[2]
  powers <- function(values) {
    values <- as.double(values[inside])
    centred <- (values - mean(values)) / max(diff(range(values, values[1], na.rm = TRUE)), 1e-300)
    cbind(centred, centred^2)
  }
  if (sum(inside) < 8) {
    return(0)
  }
  others <- lapply(utils::head(x[-term], most_tested_predictors), powers)
  own <- powers(x[[term]])
  rest <- qr(cbind(rep(1, sum(inside)), do.call(cbind, others), if (order == 2) own[, 1]))
  lever <- qr.resid(rest, own[, order])
  left <- qr.resid(rest, y[inside] / max(abs(y)))
  freedom <- sum(inside) - rest$rank - 1
  if (freedom < 5 || sum(lever^2) < 1e-12) {
    return(0)
  }
  slope <- sum(lever * left) / sum(lever^2)
  misses <- left - slope * lever
  variance <- max(sum(misses^2) / freedom / sum(lever^2), sum((lever * misses)^2) / sum(lever^2)^2)
  if (isTRUE(abs(slope) > 1e-9)) slope / sqrt(variance) else 0
}

# Bounds are on the prediction, so noise may cross them, and two classes always do.
is_often_outside <- function(y, bounds, setup) {
  excess <- function(values) pmax(bounds[1] - values, values - bounds[2])
  spread <- max(stats::sd(y), 0, na.rm = TRUE)
  is_share <- !is.null(setup$family) && takes_classes(setup$family)
  excess(mean(y)) > plain_evidence * spread / sqrt(length(y)) ||
    (!is_share && mean(excess(y) > spread) > 0.25)
}

# Whether there are rows at the point, and they lie far from its value.
is_missed <- function(point, values_of, y) {
  given <- which(!is.na(point$at))
  there <- y[Reduce(`&`, lapply(given, function(k) values_of(k) == point$at[k]))]
  error <- stats::sd(there) / sqrt(length(there))
  isTRUE(abs(mean(there) - point$value) > max(plain_evidence * error, stats::sd(y) / 2))
}
