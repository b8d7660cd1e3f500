# Interval arithmetic, which proves what sampling can only suggest. An enclosure holds, for each
# cell of a grid, bounds `low` and `high` on all the values that a formula takes there, and `safe`:
# whether it is certainly defined, and so continuous, throughout the cell.

new_enclosure <- function(low, high, safe = TRUE) {
  low[is.na(low)] <- -Inf
  high[is.na(high)] <- Inf
  list(low = low, high = high, safe = safe & is.finite(low) & is.finite(high))
}

# The cells lie between neighbouring points of `grid`. The other `inputs` are fixed.
enclose_cells <- function(expr, inputs, variable, grid) {
  cells <- length(grid) - 1
  fixed <- function(value) new_enclosure(rep(value, cells), rep(value, cells))
  visit <- function(node) {
    if (identical(node, as.name(variable))) {
      new_enclosure(grid[-length(grid)], grid[-1])
    } else if (!variable %in% all.vars(node)) {
      fixed(eval(node, inputs, strict_operators))
    } else {
      do.call(enclosure_operators[[call_name(node)]], lapply(node[-1], visit))
    }
  }
  visit(expr)
}

enclose_negation <- function(a) new_enclosure(-a$high, -a$low, a$safe)

enclose_sum <- function(a, b) {
  new_enclosure(
    snap_to_zero(a$low + b$low, abs(a$low)), snap_to_zero(a$high + b$high, abs(a$high)),
    a$safe & b$safe
  )
}

# For an operation that is monotone in each argument, whose extremes are at the corners.
enclose_corners <- function(operation, a, b) {
  corners <- list(
    operation(a$low, b$low), operation(a$low, b$high),
    operation(a$high, b$low), operation(a$high, b$high)
  )
  new_enclosure(do.call(pmin.int, corners), do.call(pmax.int, corners), a$safe & b$safe)
}

without_bounds <- function(a, where) {
  new_enclosure(replace(a$low, where, -Inf), replace(a$high, where, Inf), a$safe)
}

may_be_zero <- function(a) a$low <= 0 & a$high >= 0

enclose_power <- function(base, exponent) {
  fixed <- exponent$low == exponent$high
  whole <- fixed & exponent$low == round(exponent$low)
  negative <- base$low < 0 & !whole
  through_zero <- may_be_zero(base)
  # A negative base has no fractional power, so only the rest of the cell has values to bound.
  base$low[negative] <- 0
  base$high[negative] <- pmax.int(base$high[negative], 0)
  power <- enclose_corners(`^`, base, exponent)
  power$low[through_zero] <- pmin.int(power$low[through_zero], 0)
  power$safe <- power$safe & !negative
  without_bounds(power, (through_zero & exponent$low <= 0) | (negative & !fixed))
}

# `wave` is sin or cos, and has a crest at `crest`.
enclose_wave <- function(a, wave, crest) {
  reaches <- function(point) ceiling((a$low - point) / (2 * pi)) * 2 * pi + point <= a$high
  ends <- lapply(a[c("low", "high")], wave)
  new_enclosure(
    replace(pmin.int(ends$low, ends$high), reaches(crest + pi), -1),
    replace(pmax.int(ends$low, ends$high), reaches(crest), 1),
    a$safe
  )
}

enclosure_operators <- list(
  `(` = identity,
  `+` = enclose_sum,
  `-` = function(a, b) if (missing(b)) enclose_negation(a) else enclose_sum(a, enclose_negation(b)),
  `*` = function(a, b) enclose_corners(`*`, a, b),
  `/` = function(a, b) without_bounds(enclose_corners(`/`, a, b), may_be_zero(b)),
  `^` = enclose_power,
  sqrt = function(a) enclose_power(a, new_enclosure(0.5, 0.5)),
  sin = function(a) enclose_wave(a, strict_operators$sin, pi / 2),
  cos = function(a) enclose_wave(a, strict_operators$cos, 0)
)
