# The three kinds of question. Each builder returns a list of the `kind`, the `inputs` and four
# `options`, the right one first, or abandons the question.

graph_question <- function(formula) {
  expr <- str2lang(formula)
  right <- survey_graph(expr)
  for (attempt in 1:8) {
    rivals <- rival_formulas(expr)
    graphs <- unless_unclear(c(list(right), lapply(lapply(rivals, str2lang), survey_graph)))
    if (!is.null(graphs) && all(utils::combn(graphs, 2, do.call, what = graphs_differ))) {
      return(list(kind = "graph", inputs = list(), options = c(formula, rivals)))
    }
  }
  abandon_question()
}

rival_formulas <- function(expr) {
  if (is_trigonometric(expr)) {
    with_other_waves <- function() replace_nodes(expr, is_trig_call, function(.) random_trig_call())
    return(replicate(3, deparse1(with_other_waves())))
  }
  other <- random_survey_formula(1)
  c(other, sprintf("-(%s)", c(other, deparse1(expr))))
}

# Whether the variable is only ever inside sin() or cos().
is_trigonometric <- function(expr) {
  is_constant_expr(replace_nodes(expr, is_trig_call, function(.) 1))
}

value_question <- function(expr, variables) {
  inputs <- draw_question_inputs(expr, variables)
  values <- vapply(question_readings(expr, inputs), function(reading) {
    strict_values(reading$expr, reading$inputs)
  }, 1)
  if (anyNA(values) || abs(values[1]) <= 1e-4 || abs(values[1]) >= 1e4) abandon_question()
  factors <- sample(c(0.1, 0.5, 2, 10, -0.1, -0.5, -2, -10), 3)
  options <- round(values[1] * c(1, factors), 2)
  clearly_closest <- function(value) all(2 * abs(value - options[1]) < abs(value - options[-1]))
  if (anyDuplicated(options) || !all(vapply(values, clearly_closest, NA))) abandon_question()
  list(kind = "value", inputs = inputs, options = survey_number(options))
}

# Values that keep the arithmetic within reach: a quarter turn inside sin(x + c), and a digit inside
# sin(c * x) or in an exponent.
draw_question_inputs <- function(expr, variables) {
  roles <- lapply(expr_nodes(expr), function(node) {
    if (call_name(node) == "^") {
      list(digit = all.vars(node[[3]]))
    } else if (is_trig_call(node)) {
      if ("*" %in% all.names(node)) list(digit = all.vars(node)) else list(turn = all.vars(node))
    }
  })
  has_role <- function(variable, role) variable %in% unlist(lapply(roles, `[[`, role))
  sapply(variables, simplify = FALSE, function(variable) {
    if (has_role(variable, "digit")) {
      as.double(pick_one(0:9))
    } else if (has_role(variable, "turn")) {
      pick_one(c(0, near_pi_constants))
    } else {
      pick_one(0:9) / pick_one(c(1, 10))
    }
  })
}

# For each fact, what to say when it is false and when it is true.
property_statements <- rbind(
  defined = c("The function is not always defined", "The function is always defined"),
  bounded = c("The function is not bounded", "The function is bounded"),
  zero = c("The function is never zero", "The function is zero at some point"),
  negative = c("The function is never negative", "The function is negative at some point")
)

# Rows for not bounded and bounded; columns for not always defined and always defined.
combined_statements <- rbind(
  paste("The function is", c("neither bounded nor", "not bounded but"), "always defined"),
  paste("The function is bounded", c("but not", "and"), "always defined")
)

property_question <- function(expr, variables) {
  inputs <- if (length(variables) == 1) list(x = 0) else draw_question_inputs(expr, variables)
  facts <- established_facts(expr, inputs)
  if (anyNA(facts[c("defined", "bounded")])) abandon_question()
  if (!facts[["defined"]] || coin_flip()) {
    right <- combined_statements[facts[["bounded"]] + 1, facts[["defined"]] + 1]
    options <- union(right, combined_statements)
  } else {
    if (anyNA(facts)) abandon_question()
    order <- sample.int(4)
    said <- xor(facts[order], c(FALSE, TRUE, TRUE, TRUE))
    options <- property_statements[cbind(order, said + 1)]
  }
  list(kind = "property", inputs = inputs, options = options)
}
