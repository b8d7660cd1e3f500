# Getting back the rows that a fit was made from: those that it kept, or the user's copy of them.

# The rows that the fit was made from: those it kept, or `data` without those that fitting dropped.
own_rows <- function(fit, data, call = caller_env()) {
  if (is.null(data)) {
    return(data_or_kept(data, fit$data, call = call))
  }
  data <- as_table(data, "data", call)
  if (nrow(data) == fit$split$n_input) take_rows(data, unpack_rows(fit$split$used)) else data
}

# The fit's own rows, unless `data` is other data, which is taken whole.
fitted_rows <- function(fit, data, call = caller_env()) {
  if (!is.null(data)) data <- as_table(data, "data", call)
  if (is.null(data) || is_own_data(fit, data)) own_rows(fit, data, call) else data
}

# A list of `data`, and each row's `set`, its `weight`, and how many rows it is `worth`. Given data
# counts as the fit's own only if it reproduces the training error; other data is one set.
rows_with_sets <- function(fit, data, call = caller_env()) {
  if (!is.null(data)) {
    data <- as_table(data, "data", call)
    if (nrow(data) == 0) fail("{.arg data} has no rows.", call = call)
    if (!is_own_data(fit, data)) {
      ones <- rep(1, nrow(data))
      return(list(data = data, set = rep("Data", nrow(data)), weight = ones, worth = ones))
    }
  }
  input <- reread_training(fit, data, call)
  weights <- input$split$weights %||% rep(1, length(input$y))
  part <- whole_part(input$split, input)
  held_out <- seq_along(weights) %in% unpack_rows(fit$split$held_out)
  list(
    data = own_rows(fit, data, call), set = ifelse(held_out, "Validation", "Training"),
    weight = weights, worth = weights * part$evidence$effective / sum(part$evidence$weights)
  )
}

# The weights of own_rows(), or NULL. A fit that did not keep them computes them again.
own_weights <- function(fit, data, call = caller_env()) {
  code <- fit$split[["weights_code"]]
  if (is.null(code) || !is.null(fit$split[["weights"]])) {
    return(fit$split[["weights"]])
  }
  data <- as_table(data_or_kept(data, fit$data, call = call), "data", call)
  weights <- tryCatch(
    check_weights(eval(parse_code(code), data, globalenv()), nrow(data)),
    error = function(cause) NULL
  )
  if (is.null(weights)) {
    fail(c(
      "The fit did not keep its weights, {.code {code}}, and cannot compute them again.",
      i = "Give {.arg data} the column{?s} {.val {all.vars(parse_code(code))}}."
    ), "argument", call)
  }
  if (nrow(data) == fit$split$n_input) weights[unpack_rows(fit$split$used)] else weights
}

# The rows as read_training() gave them, with the whole `split`.
reread_training <- function(fit, data, call = caller_env()) {
  split <- replace(fit$split, "weights", list(own_weights(fit, data, call)))
  data <- read_columns(model_terms(fit$blueprint), own_rows(fit, data, call), "data", call)
  input <- read_rows(fit$blueprint, data, "data", call)
  if (nrow(data) != n_used_rows(fit) || anyNA(input[c("x", "y", "offset")], recursive = TRUE)) {
    fail_other_rows("data", call)
  }
  check_split(split, call)
  c(input, list(split = split))
}

# The rows of a fit's search, as split_rows() gave them then.
reread_rows <- function(fit, data, validation, call = caller_env()) {
  input <- reread_training(fit, data, call)
  further <- NULL
  if (has_validation_rows(fit) && length(unpack_rows(fit$split$held_out)) == 0) {
    given <- data_or_kept(validation, fit$validation_data, "validation", call)
    further <- read_validation(fit$blueprint, given, call)
  } else if (!is.null(validation)) {
    fail("This fit was not made with a {.arg validation} data frame.", "argument", call)
  }
  check_same_rows(fit, input, further, call)
  split_rows(input$split, input, further)
}

n_used_rows <- function(fit) length(unpack_rows(fit$split$used))

# Old and new formulas are compared by their errors, which is only fair on the same rows.
check_same_rows <- function(fit, input, further, call = caller_env()) {
  rows <- split_rows(input$split, input, further)
  chosen <- front_table(fit)[fit$choice$row, ]
  reproduces <- function(part, stored) {
    if (has_own_likelihood(fit$family)) {
      return(isTRUE(abs(text_rows(fit, chosen$predictor, part)$error / stored - 1) <= 1e-4))
    }
    observed <- part$y[part$rows]
    predicted <- formula_predictions(fit, chosen$formula, part$data, "data", call)[part$rows]
    error <- stats::weighted.mean((observed - predicted)^2, part$weights)
    !is.finite(stored) || isTRUE(abs(error - stored) <= 1e-4 * stored + 1e-18 * mean(observed^2))
  }
  measure <- if (anyNA(chosen$train_mse)) "_loss" else "_mse"
  stored <- chosen[paste0(c("train", "validation"), measure)]
  if (!reproduces(rows$training, stored[[1]])) fail_other_rows("data", call)
  if (!is.null(further) && !reproduces(rows$validation, stored[[2]])) {
    fail_other_rows("validation", call)
  }
}

fail_other_rows <- function(arg, call) {
  fail(c(
    "{.arg {arg}} must be the rows that the fit was made from.",
    i = "To search other data from these formulas, pass them to {.fn nsgp} as {.arg start}."
  ), "argument", call)
}

is_own_data <- function(fit, data) {
  nrow(data) %in% c(fit$split$n_input, n_used_rows(fit)) && tryCatch(
    {
      suppressWarnings(check_same_rows(fit, reread_training(fit, data), NULL))
      TRUE
    },
    legible_error = function(cause) FALSE
  )
}

fail_without_usable_rows <- function(call, arg = "data") {
  fail("No row of {.arg {arg}} has both an outcome and a prediction.", call = call)
}
