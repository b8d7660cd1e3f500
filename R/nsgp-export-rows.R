# The formulas and the rows that plots, exports and tidiers work on.

# The members of the front that `which` picks, with their `row` numbers.
select_members <- function(fit, which, call = caller_env()) {
  rows <- as.integer(names(select_formulas(fit, which, call = call)))
  new_table(c(list(row = rows), front_table(fit)[rows, ]), length(rows))
}

select_member <- function(fit, which, call = caller_env()) {
  member <- select_members(fit, which, call)
  if (nrow(member) != 1) fail_argument(which, "one row number of the front", "which", call)
  member
}

# The predictor terms that any of `formulas` reads.
formula_predictors <- function(fit, formulas, call = caller_env()) {
  formula_terms(fit)[sort(unique(unlist(terms_used(fit, formulas, call))))]
}

# A list of `data`, and each row's `set` and `weight`. Given data counts as the fit's own only if it
# reproduces the training error; other data is one set, taken whole.
rows_with_sets <- function(fit, data, call = caller_env()) {
  if (!is.null(data)) {
    data <- as_table(data, "data", call)
    if (nrow(data) == 0) fail("{.arg data} has no rows.", call = call)
    if (!is_own_data(fit, data)) {
      return(list(data = data, set = rep("Data", nrow(data)), weight = rep(1, nrow(data))))
    }
  }
  data <- own_rows(fit, data, call)
  held_out <- seq_len(nrow(data)) %in% unpack_rows(fit$split$held_out)
  list(
    data = data, set = ifelse(held_out, "Validation", "Training"),
    weight = rep_len(fit$split$weights %||% 1, nrow(data))
  )
}

# What a formula's value is, for people.
predicted_name <- function(fit) {
  outcome <- fit$blueprint$outcome
  if (isTRUE(outcome$trials)) {
    "P(success)"
  } else if (!has_classes(fit$blueprint)) {
    outcome$name
  } else if (outcome$type == "logical") {
    sprintf("P(%s)", outcome$name)
  } else {
    sprintf("P(%s = %s)", outcome$name, outcome$levels[2])
  }
}

loss_name <- function(family, short = FALSE) {
  names <- switch(family$name,
    gaussian = c("Mean squared error", "MSE"),
    quantile = c("Mean check loss", "loss"),
    robust = c("Robust loss", "loss"),
    c("Mean deviance", "loss")
  )
  names[1 + short]
}

fail_without_usable_rows <- function(call) {
  fail("No row of {.arg data} has both an outcome and a prediction.", call = call)
}
