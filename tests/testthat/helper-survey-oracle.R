# A second opinion on survey questions. It shares no code with the package: it reads the questions
# as text, and uses R's own arithmetic on dense grids.

oracle_inputs <- function(question) eval(str2lang(sprintf("list(%s)", question$inputs)))

oracle_values <- function(expr, inputs) {
  rep_len(suppressWarnings(eval(expr, inputs, baseenv())), max(lengths(inputs)))
}

# For each of the four options, whether it is right.
oracle_verdicts <- function(question) {
  expr <- str2lang(question$formula)
  options <- unlist(question[c("a", "b", "c", "d")], use.names = FALSE)
  inputs <- oracle_inputs(question)
  switch(question$kind,
    value = {
      distance <- abs(as.numeric(options) - oracle_values(expr, inputs))
      distance == min(distance) & distance < 0.00501
    },
    graph = {
      grid <- list(x = seq(-9.99, 9.99, length.out = 1234))
      vapply(options, USE.NAMES = FALSE, FUN.VALUE = NA, function(option) {
        isTRUE(all.equal(oracle_values(str2lang(option), grid), oracle_values(expr, grid), 0.01))
      })
    },
    property = vapply(options, oracle_statement, NA, oracle_facts(expr, inputs), USE.NAMES = FALSE)
  )
}

oracle_statement <- function(statement, facts) {
  switch(sub("The function is ", "", statement),
    "always defined" = facts$defined,
    "not always defined" = !facts$defined,
    "bounded" = facts$bounded,
    "not bounded" = !facts$bounded,
    "zero at some point" = facts$zero,
    "never zero" = !facts$zero,
    "negative at some point" = facts$negative,
    "never negative" = !facts$negative,
    "bounded and always defined" = facts$bounded && facts$defined,
    "bounded but not always defined" = facts$bounded && !facts$defined,
    "not bounded but always defined" = !facts$bounded && facts$defined,
    "neither bounded nor always defined" = !facts$bounded && !facts$defined
  )
}

oracle_facts <- function(expr, inputs) {
  at <- function(part, x) oracle_values(part, replace(inputs, 1, list(x)))
  ends <- round(inputs[[1]] + c(-1, 1), 10)
  grid <- round(seq(ends[1], ends[2], length.out = 4001), 10)
  values <- at(expr, grid)
  # In fifths, so that a steep stretch does not hide a pole elsewhere.
  fifths <- lapply(0:4, function(piece) grid[800 * (piece + 0:1) + 1])
  bounded <- !any(vapply(fifths, oracle_explodes, NA, f = function(x) at(expr, x)))
  negative <- any(values < -1e-9, na.rm = TRUE)
  list(
    defined = bounded && oracle_is_defined(expr, function(part) at(part, grid)),
    bounded = bounded, negative = negative,
    zero = any(abs(values) < 1e-12, na.rm = TRUE) || (negative && any(values > 0, na.rm = TRUE))
  )
}

# Every part is finite, and no divisor touches or crosses zero.
oracle_is_defined <- function(expr, values_of) {
  if (!is.call(expr)) {
    return(TRUE)
  }
  divisor <- if (identical(expr[[1]], quote(`/`))) values_of(expr[[3]]) else 1
  all(is.finite(values_of(expr))) && isTRUE(all(divisor > 0) || all(divisor < 0)) &&
    all(vapply(as.list(expr)[-1], oracle_is_defined, NA, values_of))
}

# Magnifies the sharpest bend, again and again. A continuous function flattens, and a pole does not.
oracle_explodes <- function(f, ends) {
  bends <- numeric()
  for (zoom in 1:4) {
    x <- ends[1] + diff(ends) * (seq_len(400) - 1 / sqrt(2)) / 400
    bend <- abs(diff(f(x), differences = 2))
    if (!any(is.finite(bend))) break
    sharpest <- which.max(bend) + 1
    bends <- c(bends, max(bend, na.rm = TRUE))
    step <- x[2] - x[1]
    ends <- c(max(ends[1], x[sharpest] - 4 * step), min(ends[2], x[sharpest] + 4 * step))
  }
  length(bends) == 4 && bends[4] > 10 * bends[1] && bends[4] > 100
}
