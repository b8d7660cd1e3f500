# Calls one part of the engine on formulas in a, b and c, and returns the formulas that it gives.
call_part <- function(part, texts, data, family = gaussian(), weights = NULL, offset = NULL,
                      off = NULL, ...) {
  input <- read_training(y ~ a + b + c, data, NULL, NULL, rlang::quo(NULL), FALSE, TRUE)
  setup <- list(
    blueprint = list(intercept = TRUE), objective = check_objective("size"),
    variables = search_variables(input$blueprint$predictors, input$x), family = check_family(family)
  )
  input$offset <- offset
  rows <- split_rows(list(held_out = raw(), weights = weights), input, NULL)
  run <- list(control = nsgp_control(), threads = 1, began = elapsed_seconds())
  run$control$tuning <- list(off = as.character(off))
  tokens <- variable_tokens(as_expressions(texts), setup$variables, "texts", NULL)
  table <- engine_table(rows$training, setup)
  tokens <- part(table, setup$variables$level, engine_settings(setup, run, rows), tokens, ...)
  print_tokens(tokens, setup$variables$code)
}
