# Which rows train and which validate.

fewest_split_rows <- 5

choose_held_out <- function(validation, n_rows, call = caller_env()) {
  if (is.null(validation) || is.data.frame(validation) || is.matrix(validation)) {
    return(integer())
  }
  if (!is_number(validation) || validation < 0 || validation > 0.9) {
    fail_argument(validation, "NULL, a share from 0 to 0.9, or a data frame", "validation", call)
  }
  count <- round(validation * n_rows)
  if (min(count, n_rows - count) < fewest_split_rows) integer() else sample.int(n_rows, count)
}

# The complete rows of a validation data frame, in the shape that read_training() gives.
read_validation <- function(blueprint, data, call = caller_env()) {
  terms <- c(list(blueprint$outcome), blueprint$predictors, blueprint$offsets)
  data <- read_columns(terms, data, "validation", call)
  all <- read_rows(blueprint, data, "validation", call)
  complete <- which(stats::complete.cases(all$x, all$y, all$offset))
  if (length(complete) == 0) fail("{.arg validation} has no complete row.", call = call)
  if (length(complete) < nrow(data)) {
    notify("Dropped {nrow(data) - length(complete)} incomplete validation row{?s}.", "dropped")
  }
  list(
    x = take_rows(all$x, complete), y = all$y[complete], offset = all$offset[complete],
    trials = all$trials[complete], data = own_copy(take_rows(data, complete))
  )
}

read_rows <- function(blueprint, data, arg, call) {
  list(
    x = read_predictors(blueprint$predictors, data, arg = arg, call = call),
    y = observed_outcome(blueprint, data, arg, call), offset = read_offset(blueprint, data, arg, call),
    trials = read_trials(blueprint$outcome, data, arg = arg, call = call), data = data
  )
}

# Sets of rows are stored as bits, which keeps a fit without its data small.
record_split <- function(input, held_out, estimated) {
  pack <- function(rows, n_rows) packBits(replace(logical(8 * ceiling(n_rows / 8)), rows, TRUE))
  list(
    n_input = input$n_input, used = pack(input$rows, input$n_input),
    held_out = pack(held_out, length(input$rows)), weights = input$weights, estimated = estimated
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

# The `training` and `validation` rows, and all the `data`. Each part has the columns of its source,
# the `rows` of them that count, and the `weights` of those rows, which include their trials.
split_rows <- function(split, input, further) {
  part <- function(source, rows, weights) {
    weights <- if (is.null(weights)) rep(1, length(rows)) else weights[rows]
    observations <- effective_rows(weights)
    if (!is.null(source$trials)) weights <- weights * source$trials[rows]
    list(
      x = source$x, y = source$y, offset = source$offset, data = source$data, rows = rows,
      weights = weights, observations = observations
    )
  }
  held_out <- unpack_rows(split$held_out)
  training <- seq_along(input$y)
  if (length(held_out) > 0) training <- training[-held_out]
  list(
    training = part(input, training, split$weights),
    validation = if (is.null(further)) {
      part(input, held_out, split$weights)
    } else {
      part(further, seq_along(further$y), NULL)
    },
    data = input$data
  )
}

outcomes_of <- function(rows) {
  c(rows$training$y[rows$training$rows], rows$validation$y[rows$validation$rows])
}

reread_training <- function(fit, data, call = caller_env()) {
  terms <- c(list(fit$blueprint$outcome), fit$blueprint$predictors, fit$blueprint$offsets)
  data <- read_columns(terms, own_rows(fit, data, call), "data", call)
  input <- read_rows(fit$blueprint, data, "data", call)
  if (nrow(data) != n_used_rows(fit) || anyNA(input[c("x", "y", "offset")], recursive = TRUE)) {
    fail_other_rows("data", call)
  }
  input
}

n_used_rows <- function(fit) length(unpack_rows(fit$split$used))

# Old and new formulas are compared by their errors, which is only fair on the same rows.
check_same_rows <- function(fit, input, further, call = caller_env()) {
  rows <- split_rows(fit$split, input, further)
  chosen <- front_table(fit)[fit$choice$row, ]
  reproduces <- function(part, stored) {
    observed <- part$y[part$rows]
    predicted <- formula_predictions(fit, chosen$formula, part$data, "data", call)[part$rows]
    error <- stats::weighted.mean((observed - predicted)^2, part$weights)
    !is.finite(stored) || isTRUE(abs(error - stored) <= 1e-4 * stored + 1e-18 * mean(observed^2))
  }
  if (!reproduces(rows$training, chosen$train_mse)) fail_other_rows("data", call)
  if (!is.null(further) && !reproduces(rows$validation, chosen$validation_mse)) {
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
