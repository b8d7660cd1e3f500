# Which rows train and which validate, and what they count for. A fit's `split` is a list of:
#   n_input, used   the number of rows given, and which of them were usable
#   held_out        which of those validate
#   held_weights    the weight that each gives to validation, if a table's rows are shared out
#   estimated       whether the error on unseen rows is estimated, for want of validation rows
#   weights         of the used rows, or NULL; a fit that does not keep its data drops them
#   weights_code    how to compute the weights again from the data; NULL if there are none
#   frequency       whether they were declared to count rows
#   counted         whether the family is one for classes or counts
#   many_classes    whether the outcome has three or more
#   cluster         the number of each used row's cluster, or NULL
#   cluster_name    the column that gave them, if one did

fewest_split_rows <- 5

new_split <- function(input, source, family, validation, method, call = caller_env()) {
  split <- list(
    n_input = input$n_input, used = pack_rows(input$rows, input$n_input), held_out = raw(),
    held_weights = NULL, estimated = is.null(validation), weights = input$weights,
    weights_code = if (!is.null(input$weights)) source$weights_code %||% "`(weights)`",
    frequency = isTRUE(input$frequency), counted = has_unit_dispersion(family),
    many_classes = length(input$blueprint$outcome$levels) > 2,
    cluster = input$cluster, cluster_name = source$cluster_name
  )
  if (is.null(validation) || is.data.frame(validation) || is.matrix(validation)) {
    return(split)
  }
  with_held_out(split, input, validation, method, call)
}

with_held_out <- function(split, input, validation, method, call) {
  if (!is_number(validation) || validation < 0 || validation > 0.9) {
    fail_argument(validation, "NULL, a share from 0 to 0.9, or a data frame", "validation", call)
  }
  evidence <- whole_part(split, input)$evidence
  if (method$splits_single_rows) evidence[c("kind", "unit")] <- list("relative", split$cluster)
  held <- held_out_weights(evidence, validation)
  split$held_out <- pack_rows(which(held > 0), length(held))
  if (any(held > 0 & held < evidence$weights)) split$held_weights <- held
  split
}

# Whether shares or rates times these weights are counts, give or take their rounding.
are_totals <- function(weights, y) {
  if (is.null(weights)) {
    return(FALSE)
  }
  slack <- if (is_whole(weights)) 0.005 * weights else 1e-6
  all(abs(weights * y - round(weights * y)) <= slack + 1e-9)
}

held_out_weights <- function(evidence, share) {
  n_units <- sum(sorted_units(evidence, list(seq_along(evidence$weights)))$size)
  count <- round(share * n_units)
  if (min(count, n_units - count) < if (is.null(evidence$cluster)) fewest_split_rows else 2) {
    return(0 * evidence$weights)
  }
  subsample_weights(evidence, count / n_units)
}

# The complete rows of a validation data frame, in the shape that read_training() gives.
read_validation <- function(blueprint, data, call = caller_env()) {
  data <- read_columns(model_terms(blueprint), data, "validation", call)
  all <- read_rows(blueprint, data, "validation", call)
  complete <- which(stats::complete.cases(all$x, all$y, all$offset, all$response))
  if (length(complete) == 0) fail("{.arg validation} has no complete row.", call = call)
  if (length(complete) < nrow(data)) {
    notify("Dropped {nrow(data) - length(complete)} incomplete validation row{?s}.", "dropped")
  }
  list(
    x = take_rows(all$x, complete), y = all$y[complete], offset = all$offset[complete],
    trials = all$trials[complete], response = pick_response(all$response, complete),
    data = own_copy(take_rows(data, complete))
  )
}

read_rows <- function(blueprint, data, arg, call) {
  list(
    x = read_predictors(blueprint$predictors, data, arg = arg, call = call),
    y = observed_outcome(blueprint, data, arg, call),
    offset = read_offset(blueprint, data, arg, call),
    trials = read_trials(blueprint$outcome, data, arg = arg, call = call),
    response = read_response(blueprint, data, arg, call), data = data
  )
}

# Sets of rows are stored as bits, which keeps a fit without its data small.
pack_rows <- function(rows, n_rows) packBits(replace(logical(8 * ceiling(n_rows / 8)), rows, TRUE))

unpack_rows <- function(bits) which(as.logical(rawToBits(bits)))

# A part has the columns of its source, the `rows` of them that count, and whether the outcome
# `is_count` for its family. For those rows it has their `evidence`, their `trials` or NULL, their
# `weights`, which include the trials, and how many `observations` they are worth.
whole_part <- function(split, source) {
  weights <- split[["weights"]]
  trials <- source$trials
  is_count <- isTRUE(split$counted) && (!is.null(trials) || is_whole(source$y))
  frequency <- isTRUE(split$frequency)
  if (all(isTRUE(split$counted), !is_count, !frequency) && are_totals(weights, source$y)) {
    is_count <- TRUE
    trials <- weights
    weights <- NULL
  }
  columns <- c(source$x, Filter(Negate(is.null), list(source$offset, trials)))
  part <- list(
    x = source$x, y = source$y, offset = source$offset, data = source$data,
    response = source$response, rows = seq_along(source$y), is_count = is_count, trials = trials,
    frequency = frequency
  )
  # Whole weights count censored rows too, as they do in the survival package.
  is_censored <- !is.null(source$response)
  y <- if (is_censored) row_numbers(source$response, length(source$y)) else source$y
  if (isTRUE(split$many_classes)) y <- factor(y)
  is_discrete <- is_count || is_censored
  with_evidence(part, row_evidence(columns, y, weights, frequency, split$cluster, is_discrete))
}

# The `training` and `validation` parts, and all the `data`.
split_rows <- function(split, input, further) {
  all <- whole_part(split, input)
  weights <- all$evidence$weights
  held_out <- unpack_rows(split$held_out)
  held <- split$held_weights %||% replace(0 * weights, held_out, weights[held_out])
  list(
    training = if (length(held_out) > 0) reweigh_part(all, weights - held) else all,
    validation = if (is.null(further)) reweigh_part(all, held) else whole_part(list(), further),
    data = input$data
  )
}

with_evidence <- function(part, evidence) {
  part$evidence <- evidence
  part$weights <- evidence$weights * (part$trials %||% 1)
  # Plain weights may say how precise rows are. weigh_candidates() looks whether they do.
  part$observations <- evidence[[if (evidence$kind == "relative") "observations" else "effective"]]
  part
}

# The same part with new weights for its evidence, without the rows that get none.
reweigh_part <- function(part, weights) {
  part$rows <- part$rows[weights > 0]
  part$trials <- part$trials[weights > 0]
  with_evidence(part, evidence_part(part$evidence, weights))
}

# About `count` of a part's rows, drawn at random.
thin_part <- function(part, count) {
  part <- without_copies(part)
  n <- length(part$rows)
  if (n <= count) part else reweigh_part(part, part$evidence$weights * (sample.int(n) <= count))
}

# One row for each set of copies. Weights that stand for a population get a mean of 1.
without_copies <- function(part) {
  evidence <- part$evidence
  weights <- evidence$weights
  if (!is.null(evidence$copy)) {
    is_first <- !duplicated(evidence$copy)
    weights <- replace(0 * weights, is_first, sum_by(weights, evidence$copy) * mean(is_first))
  }
  if (evidence$kind == "sample") weights <- weights / mean(weights[weights > 0])
  if (identical(weights, evidence$weights)) {
    return(part)
  }
  part$evidence[c("copy", "unit")] <- list(NULL, evidence$cluster)
  reweigh_part(part, weights)
}

# A row with a frequency weight is that many.
count_rows <- function(split, part) {
  if (isTRUE(split$frequency)) sum(part$evidence$weights) else length(part$rows)
}

has_precision_weights <- function(part) {
  weights <- without_copies(part)$evidence$weights
  part$evidence$kind == "relative" && max(weights) > min(weights) * (1 + 1e-9)
}

outcomes_of <- function(rows) {
  c(rows$training$y[rows$training$rows], rows$validation$y[rows$validation$rows])
}
