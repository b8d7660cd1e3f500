# Which rows train and which validate.

fewest_split_rows <- 5

choose_held_out <- function(validation, n_rows, call = caller_env()) {
  if (is.data.frame(validation) || is.matrix(validation)) {
    return(integer())
  }
  if (!is_number(validation) || validation < 0 || validation > 0.9) {
    fail_argument(validation, "a share from 0 to 0.9, or a data frame", "validation", call)
  }
  count <- round(validation * n_rows)
  if (min(count, n_rows - count) < fewest_split_rows) integer() else sample.int(n_rows, count)
}

# The complete rows of a validation data frame, in the shape that read_training() gives.
read_validation <- function(blueprint, data, call = caller_env()) {
  data <- as_table(data, "validation", call)
  x <- read_predictors(blueprint$predictors, data, arg = "validation", call = call)
  y <- read_outcome(blueprint$outcome, data, arg = "validation", call = call)
  complete <- which(Reduce(`&`, lapply(x, Negate(is.na)), !is.na(y)))
  if (length(complete) == 0) fail("{.arg validation} has no complete row.", call = call)
  if (length(complete) < length(y)) {
    notify("Dropped {length(y) - length(complete)} incomplete validation row{?s}.", "dropped")
  }
  columns <- term_columns(c(list(blueprint$outcome), blueprint$predictors))
  list(x = take_rows(x, complete), y = y[complete], data = take_rows(data[columns], complete))
}

# Sets of rows are stored as bits, which keeps a fit without its data small.
record_split <- function(input, held_out) {
  pack <- function(rows, n_rows) packBits(replace(logical(8 * ceiling(n_rows / 8)), rows, TRUE))
  list(
    n_input = input$n_input, used = pack(input$rows, input$n_input),
    held_out = pack(held_out, length(input$rows)), weights = input$weights
  )
}

unpack_rows <- function(bits) which(as.logical(rawToBits(bits)))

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

# The training and validation rows as C++ takes them. Columns are shared, not copied.
engine_tables <- function(fit, input, further) {
  table <- function(source, rows, weights) {
    list(
      columns = unname(unclass(source$x))[fit$variables$term], outcome = source$y, rows = rows, offset = NULL,
      weights = if (is.null(weights)) rep(1, length(rows)) else weights[rows]
    )
  }
  held_out <- unpack_rows(fit$split$held_out)
  training <- seq_along(input$y)
  if (length(held_out) > 0) training <- training[-held_out]
  list(
    training = table(input, training, fit$split$weights),
    validation = if (is.null(further)) {
      table(input, held_out, fit$split$weights)
    } else {
      table(further, seq_along(further$y), NULL)
    }
  )
}

reread_training <- function(fit, data, call = caller_env()) {
  data <- own_rows(fit, data, call)
  x <- read_predictors(fit$blueprint$predictors, data, arg = "data", call = call)
  y <- read_outcome(fit$blueprint$outcome, data, arg = "data", call = call)
  if (nrow(data) != nobs(fit) || anyNA(x) || anyNA(y)) fail_other_rows("data", call)
  list(x = x, y = y, data = data)
}

# Old and new formulas are compared by their errors, which is only fair on the same rows.
check_same_rows <- function(fit, input, further, call = caller_env()) {
  tables <- engine_tables(fit, input, further)
  chosen <- front_table(fit)[fit$choice$row, ]
  reproduces <- function(table, data, stored) {
    observed <- table$outcome[table$rows]
    predicted <- formula_predictions(fit, chosen$formula, data, "data", call)[table$rows]
    error <- stats::weighted.mean((observed - predicted)^2, table$weights)
    !is.finite(stored) || isTRUE(abs(error - stored) <= 1e-4 * stored + 1e-18 * mean(observed^2))
  }
  if (!reproduces(tables$training, input$data, chosen$train_mse)) fail_other_rows("data", call)
  if (!is.null(further) && !reproduces(tables$validation, further$data, chosen$validation_mse)) {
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
  nrow(data) %in% c(fit$split$n_input, nobs(fit)) && tryCatch(
    {
      suppressWarnings(check_same_rows(fit, reread_training(fit, data), NULL))
      TRUE
    },
    legible_error = function(cause) FALSE
  )
}
