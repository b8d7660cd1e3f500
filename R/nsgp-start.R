# The user's starting formulas, and why the search may refuse one.

no_tokens <- list(symbol = character(), value = double(), length = integer())

start_tokens <- function(starts, variables, control, call) {
  if (length(starts) == 0) {
    return(no_tokens)
  }
  sizes <- count_features(starts, "start", call)$size
  refuse_starts(starts, ifelse(sizes > 2 * control$max_size + 100, "size", ""), control, call)
  if (!"pi" %in% variables$code) starts <- lapply(starts, cast_symbols, list(pi = pi))
  tokens <- variable_tokens(starts, variables, "start", call)
  tokens$symbol <- protect_operators(tokens$symbol, control)
  tokens
}

refuse_starts <- function(starts, objections, control, call) {
  first <- which(objections != "")[1]
  if (is.na(first)) {
    return(invisible())
  }
  lacking <- missing_operators(starts[[first]], control)
  reason <- switch(objections[first],
    size = "It has more than {control$max_size} nodes. Raise {.arg max_size}.",
    operator = if (length(lacking) > 0) {
      "It needs {.val {lacking}}, which {?is/are} not among {.arg operators}."
    } else {
      "Its simplified form needs an operator that is not among {.arg operators}."
    },
    pole = "It may be undefined or unbounded within the data's ranges. See {.arg avoid_poles}.",
    wave = "It has a wave that is faster than the rows can show. See {.arg avoid_poles}.",
    spike = "It has a spike between the rows. See {.arg avoid_poles}.",
    shape = "Once fitted, it lacks a shape that {.arg constraints} asks for.",
    units = "It is not dimensionally sound. Where units clash, multiply by a number such as 0.5.",
    uses = "It lacks a predictor that {.arg uses} asks for.",
    constant = "It simplifies to a constant.",
    "It is not finite on every training row, or its predictions are outside the family's range."
  )
  fail(c(
    "{.arg start} cannot include {.code {abridge(deparse1(starts[[first]]))}}.",
    i = reason
  ), "argument", call)
}

missing_operators <- function(expr, control) {
  heads <- setdiff(all.names(expr), all.vars(expr))
  setdiff(intersect(heads, known_operators()), control$operators)
}
