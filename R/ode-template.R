# What the user knows of a system: templates for its equations, and its initial state.

# A named list of expressions. With one state, a template needs no name.
check_equations <- function(x, only_state, arg, call) {
  if (rlang::is_formula(x) && !is.null(only_state)) x <- stats::setNames(list(x), only_state)
  if (is.numeric(x)) x <- as.list(x)
  if (length(x) > 0 && (!is.list(x) || !rlang::is_dictionaryish(x))) {
    fail_argument(x, "a list with a name for each state, such as list(x = ~ -k * x)", arg, call)
  }
  lapply(x, function(one) if (is_number(one)) one else check_template(one, call)$expr)
}

# The `states` and whether each `is_measured`; the `constants`, and those `by_level`; the `holes`
# and the states that have them; and as tokens, the `rates` and the `initial` values that are given.
read_form <- function(template, initial, by_level, input, columns, call) {
  measured <- colnames(input$measured)
  states <- if (all(measured %in% names(template))) names(template) else measured
  states <- union(states, names(template))
  check_at_most(length(states), most_states, "states", call)
  names <- c(states, colnames(input$input_values))
  check_state_names(states, measured, names(initial), columns, call)
  variables <- data.frame(
    term = seq_along(names), level = 0L, code = quote_name(names), core_code = quote_name(names)
  )
  found <- rlang::new_environment(list(constants = list(), holes = list()))
  context <- list(
    variables = variables, blueprint = list(predictors = lapply(names, column_term)),
    columns = columns, found = found, call = call
  )
  open <- as.call(c(quote(hole), lapply(names[seq_len(length(states) + input$n_offered)], as.name)))
  rates <- lapply(states, function(state) mark_parts(template[[state]] %||% open, context))
  hole_names <- sprintf("hole %d", seq_along(found$holes))
  given <- lapply(initial, mark_parts, context)
  has_hole <- length(found$holes) > length(hole_names)
  if (has_hole || any(unlist(lapply(given, all.vars)) %in% states)) {
    fail("{.arg initial} may use only numbers, inputs and constants.", "argument", call)
  }
  constants <- with_starts(found$constants, NULL, call)
  check_at_most(nrow(constants), most_named_constants, "named constants", call)
  is_fitted <- is.na(constants$fixed)
  codes <- quote_name(c(constants$name[is_fitted], hole_names))
  variables <- rbind(variables, data.frame(
    term = integer(length(codes)), level = integer(length(codes)), code = codes, core_code = codes
  ))
  fixed <- as.list(stats::setNames(constants$fixed, constants$name)[!is_fitted])
  tokens <- function(exprs, arg) {
    variable_tokens(lapply(exprs, cast_symbols, fixed), variables, arg, call)
  }
  reads <- stats::setNames(lapply(rates, all.vars), states)
  form <- list(
    states = states, is_measured = states %in% measured, constants = constants,
    by_level = by_level, holes = found$holes,
    hole_states = rep(seq_along(states), vapply(reads, function(own) sum(own %in% hole_names), 0)),
    rates = tokens(rates, "template"), initial = initial, initial_tokens = tokens(given, "initial"),
    text = deparse1(join_calls(c(0, template, initial), "+"), backtick = TRUE)
  )
  check_unmeasured(form, reads, call)
  form
}

check_state_names <- function(states, measured, given, columns, call) {
  unlisted <- intersect(setdiff(states, measured), columns)
  if (length(unlisted) > 0) {
    fail_template(
      "has an equation for {.val {unlisted}}, which is a column but not a state.", call,
      "List the measured states on the left of {.arg formula}."
    )
  }
  unknown <- setdiff(given, states)
  if (length(unknown) > 0) {
    fail("{.arg initial} names {.val {unknown}}, but the states are {.val {states}}.", call = call)
  }
}

# `reads` has the names in each state's equation.
check_unmeasured <- function(form, reads, call) {
  unmeasured <- form$states[!form$is_measured]
  if (length(unmeasured) > 0 && length(form$holes) > 0) {
    fail_template(
      "has an equation for {.val {unmeasured}}, which is not measured.", call,
      "That needs a template for every state, and no holes."
    )
  }
  seen <- form$states[form$is_measured]
  for (round in seq_along(unmeasured)) seen <- intersect(c(seen, unlist(reads[seen])), form$states)
  unseen <- setdiff(unmeasured, c(seen, names(form$initial)))
  if (length(unseen) > 0) {
    fail_template(
      "has the state {.val {unseen}}, which no measurement depends on.", call,
      "Give its first value in {.arg initial}, or leave it out."
    )
  }
}
