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
  data <- read_columns(model_terms(blueprint), data, "validation", call)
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
    y = observed_outcome(blueprint, data, arg, call),
    offset = read_offset(blueprint, data, arg, call),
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
