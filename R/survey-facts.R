# What is true of a formula as its first input varies by 1 either way. Each fact is TRUE or FALSE
# on the strength of a witness or of an enclosure, and NA when there is neither.

# Nobody should have to tell a value nearer to zero than this from zero.
fact_margin <- 1e-3

# `defined` everywhere, `bounded`, `zero` somewhere and `negative` somewhere.
established_facts <- function(expr, inputs) {
  facts <- lapply(question_readings(expr, inputs), function(reading) {
    reading_facts(reading$expr, reading$inputs)
  })
  Reduce(function(a, b) ifelse(a == b, a, NA), facts)
}

reading_facts <- function(expr, inputs) {
  variable <- names(inputs)[1]
  grid <- snap_to_zero(inputs[[1]] + (-100:100) / 100, 1)
  along <- function(node, x) strict_values(node, replace(inputs, variable, list(x)))
  enclose <- function(node) enclose_cells(node, inputs, variable, grid)
  values <- along(expr, grid)
  # A function with next to no domain is bounded only on a technicality.
  if (mean(!is.na(values)) < 0.1) abandon_question()
  cells <- enclose(expr)
  poles <- if (!all(cells$safe)) divisor_roots(expr, grid, along, enclose)
  explodes <- vapply(poles, explodes_near, NA, function(x) along(expr, x), range(grid))
  c(
    defined = settle_fact(all(cells$safe), anyNA(values) || length(poles) > 0),
    bounded = settle_fact(all(is.finite(c(cells$low, cells$high))), any(explodes)),
    zero = settle_fact(
      any(values == 0, crosses_zero(values, fact_margin) & cells$safe, na.rm = TRUE),
      all(cells$low > fact_margin | cells$high < -fact_margin)
    ),
    negative = settle_fact(any(values < -fact_margin, na.rm = TRUE), all(cells$low >= 0))
  )
}

settle_fact <- function(proved, refuted) if (proved == refuted) NA else proved

# For each cell, whether the sign changes across it, in a function that goes `margin` either way.
crosses_zero <- function(values, margin = 0) {
  clear <- any(values > margin, na.rm = TRUE) && any(values < -margin, na.rm = TRUE)
  clear & values[-1] * values[-length(values)] < 0
}

# The points at which the formula divides by zero.
divisor_roots <- function(expr, grid, along, enclose) {
  roots <- lapply(expr_nodes(expr), function(node) {
    divisor <- switch(call_name(node),
      `/` = node[[3]],
      `^` = if (isTRUE(all(along(node[[3]], grid) < 0))) node[[2]]
    )
    if (is.null(divisor)) {
      return(NULL)
    }
    values <- along(divisor, grid)
    crossings <- vapply(which(crosses_zero(values) & enclose(divisor)$safe), function(cell) {
      stats::uniroot(function(x) along(divisor, x), grid[cell + 0:1], tol = 1e-14)$root
    }, 1)
    c(grid[which(values == 0)], crossings)
  })
  unique(unlist(roots))
}

# These operators grow as a power of the distance to a pole, so steady growth tells a pole from a
# gap such as that of sin(x) / x.
explodes_near <- function(point, f, interval) {
  sides <- c(-1, 1)[c(point - 1e-3 >= interval[1], point + 1e-3 <= interval[2])]
  any(vapply(sides, function(side) {
    size <- abs(f(point + side * c(1e-3, 1e-5, 1e-7)))
    isTRUE(all(size[-1] > 5 * size[-3]) && size[3] > 1000)
  }, NA))
}
