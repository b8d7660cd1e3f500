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

# The rows that the fit was made from. Given the whole of the original data, it drops the rows that
# fitting dropped; any other data is taken as it is.
fitted_rows <- function(fit, data, call = caller_env()) {
  if (is.null(data)) {
    return(data_or_kept(data, fit$data, call = call))
  }
  data <- as_table(data, "data", call)
  if (nrow(data) == fit$split$n_input) take_rows(data, unpack_rows(fit$split$used)) else data
}

# The training and validation rows as C++ takes them. Columns are shared, not copied.
engine_tables <- function(fit, input, further) {
  table <- function(source, rows, weights) {
    list(
      columns = unname(unclass(source$x))[fit$variables$term], outcome = source$y, rows = rows,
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
