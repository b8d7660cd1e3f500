# Graphs of formulas in `x`: what is shown, whether two can be told apart, and their SVG.

graph_grid <- seq(-10, 10, length.out = 400)

# The values on `graph_grid`, and the `window` of them that is drawn.
survey_graph <- function(expr) {
  values <- strict_values(expr, list(x = graph_grid))
  if (mean(!is.na(values)) < 0.2) abandon_question()
  # Poles would flatten all else, so the window reaches only a little beyond the bulk.
  bulk <- range(0, stats::quantile(values, c(0.05, 0.95), na.rm = TRUE, names = FALSE))
  reach <- bulk + c(-0.5, 0.5) * diff(bulk)
  shown <- range(0, clamp_to(values, reach), na.rm = TRUE)
  if (diff(shown) < 0.1 || diff(shown) > 1e5) abandon_question()
  list(values = values, window = range(pretty(shown, 3)))
}

clamp_to <- function(x, limits) pmin.int(pmax.int(x, limits[1]), limits[2])

# Over a tenth of the width, one is missing or they are a tenth of the height apart.
graphs_differ <- function(a, b) {
  window <- range(a$window, b$window)
  gap <- abs(clamp_to(a$values, window) - clamp_to(b$values, window))
  apart <- ifelse(is.na(gap), xor(is.na(a$values), is.na(b$values)), gap > diff(window) / 10)
  mean(apart) > 0.1
}

graph_svg <- function(formula) {
  expr <- str2lang(formula)
  graph <- survey_graph(expr)
  y_ticks <- pretty(graph$window, 3)
  y_ticks <- y_ticks[y_ticks == clamp_to(y_ticks, graph$window)]
  x_ticks <- c(-10, -5, 0, 5, 10)
  # The plotting area is 200 by 140, with its corner at the origin.
  y <- round(140 * (graph$window[2] - y_ticks) / diff(graph$window), 1)
  x <- 10 * (x_ticks + 10)
  y_labels <- typeset_minus(format(y_ticks, trim = TRUE))
  paste(collapse = "", c(
    sprintf('<svg viewBox="-50 -10 262 174" role="img" aria-label="%s">', describe_graph(graph)),
    '<path class="grid" d="', sprintf("M0 %gh200", y), sprintf("M%g 0v140", x), '"/>',
    sprintf('<path class="axis" d="M0 %gh200M100 0v140"/>', y[which.min(abs(y_ticks))]),
    sprintf('<text x="-5" y="%g" text-anchor="end">%s</text>', y + 5, y_labels),
    sprintf('<text x="%g" y="159">%s</text>', x, typeset_minus(x_ticks)),
    '<svg width="200" height="146" y="-3" viewBox="0 -21 399 1042" preserveAspectRatio="none">',
    '<path class="curve" d="', graph_path(expr, graph), '"/></svg></svg>'
  ))
}

# One step right for each grid point, on a height of 1000. The pen lifts at gaps and poles.
graph_path <- function(expr, graph) {
  height <- 1000 * (graph$window[2] - graph$values) / diff(graph$window)
  y <- as.integer(round(clamp_to(height, c(-2000, 3000))))
  joined <- c(FALSE, enclose_cells(expr, list(), "x", graph_grid)$safe & !is.na(diff(y)))
  steps <- ifelse(joined, paste0("l1 ", c(0L, diff(y))), paste0("M", seq_along(y) - 1L, " ", y))
  paste(steps[!is.na(y)], collapse = "")
}

# For those who cannot see the graph.
describe_graph <- function(graph) {
  points <- round(seq(1, length(graph_grid), length.out = 8))
  heights <- ifelse(is.na(graph$values[points]), "undefined", sprintf("%.3g", graph$values[points]))
  paste("A graph: at", paste(sprintf("%.1f, %s", graph_grid[points], heights), collapse = "; at "))
}
