# Evaluates survey formulas as a mathematician would. NaN means undefined, and it spreads: R would
# make 1 / (1 / 0) zero. Where the answer is a matter of convention or out of range, the evaluation
# is abandoned, and so is the question.

near_pi_constants <- c(1.57, 3.14, 6.28)

abandon_question <- function() {
  stop(errorCondition("The answer cannot be established.", class = "legible_unclear"))
}

unless_unclear <- function(code) tryCatch(code, legible_unclear = function(condition) NULL)

# What is left of 0.3 - 3 * 0.1, or of sin(pi), is rounding and not a value.
snap_to_zero <- function(x, scale) replace(x, abs(x) < 1e-13 * scale, 0)

strict_result <- function(value, undefined = FALSE) {
  value[undefined | is.na(undefined)] <- NaN
  if (any(is.infinite(value))) abandon_question()
  value
}

strict_sum <- function(a, b) strict_result(snap_to_zero(a + b, abs(a)))

strict_power <- function(a, b) {
  if (any(a == 0 & b == 0, na.rm = TRUE)) abandon_question()
  strict_result(a^b, is.na(a) | is.na(b) | (a == 0 & b < 0))
}

strict_operators <- list2env(parent = emptyenv(), list(
  `(` = identity,
  `+` = strict_sum,
  `-` = function(a, b) if (missing(b)) -a else strict_sum(a, -b),
  `*` = function(a, b) strict_result(a * b),
  `/` = function(a, b) strict_result(a / b, b == 0),
  `^` = strict_power,
  sqrt = function(a) a^0.5,
  sin = function(a) snap_to_zero(sin(a), 1),
  cos = function(a) snap_to_zero(cos(a), 1)
))

# `inputs` is a named list of vectors. There is one value for each element of the longest.
strict_values <- function(expr, inputs) {
  rep_len(eval(expr, inputs, strict_operators), max(1, lengths(inputs)))
}

call_name <- function(expr) if (is.call(expr)) as.character(expr[[1]]) else ""

is_trig_call <- function(expr) call_name(expr) %in% c("sin", "cos")

is_constant_expr <- function(expr) length(all.vars(expr)) == 0

# Every node of the tree, parents first.
expr_nodes <- function(expr) {
  children <- if (is.call(expr)) lapply(as.list(expr)[-1], expr_nodes)
  c(list(expr), unlist(children, recursive = FALSE))
}

# Replaces each outermost node for which `is_target` holds.
replace_nodes <- function(expr, is_target, replacement) {
  if (is_target(expr)) {
    return(replacement(expr))
  }
  if (is.call(expr)) expr[-1] <- lapply(expr[-1], replace_nodes, is_target, replacement)
  expr
}

# People read 3.14 as pi, so a fair question has the same answer that way as it has to the letter.
# Returns one or two readings, each a list of `expr` and `inputs`.
question_readings <- function(expr, inputs) {
  with_pi <- function(x) if (x %in% near_pi_constants) round(x / 1.57) * pi / 2 else x
  unique(list(
    list(expr = expr, inputs = inputs),
    list(expr = replace_nodes(expr, is.numeric, with_pi), inputs = lapply(inputs, with_pi))
  ))
}
