# The finished formulas of a search, as the table that a fit stores. Beside the columns of front():
#   complexity   what the objective charges
#   error        the training loss as a share of the constant formula's
#   label        `formula`, rounded for display
#   predictor    `formula` without the inverse link
#   model        `predictor` with a name for each fitted number
#   constants    for each formula, the table of its numbers (see constants_table())
#   on_front     FALSE for the further members of the paper's population

new_candidates <- function(found, setup, rows) {
  features <- found$features
  texts <- lapply(found[c("formula", "core", "label")], as_utf8)
  validated <- length(rows$validation$rows) > 0
  held_out <- function(errors) replace(errors, !validated, NA)
  loss <- function(errors) as_reported_loss(errors$loss, setup$family)
  numbers <- read_constants(found, setup)
  predictor <- with_offsets(texts$formula, setup$blueprint)
  candidates <- new_table(c(
    list(formula = with_inverse_link(predictor, setup$family), core = texts$core), features,
    list(
      phi = phi_of_features(features, setup$objective$phi),
      # The constant formula has no core to speak of, so it is simpler than a lone variable.
      complexity = weigh_features(features, setup$objective$penalty) * (texts$core != "0"),
      train_mse = found$training$mse, validation_mse = held_out(found$validation$mse),
      train_loss = loss(found$training), validation_loss = held_out(loss(found$validation)),
      error = found$training$share,
      label = with_inverse_link(with_offsets(texts$label, setup$blueprint), setup$family),
      n_constants = found$n_constants, predictor = predictor,
      model = with_offsets(numbers$models, setup$blueprint), constants = numbers$tables,
      on_front = rep(TRUE, length(predictor))
    )
  ), length(predictor))
  usable <- is.finite(candidates$error) & is.finite(candidates$train_mse) &
    vapply(candidates$formula, is_parsable, NA) & features$size <= setup$control$max_size
  if (!any(usable)) fail_without_formulas(setup)
  for_raw_columns(take_rows(candidates, which(usable)), setup$blueprint, rows$data)
}

fail_without_formulas <- function(setup) {
  if (setup$blueprint$intercept) fail("The outcome is too large to square. Rescale it.", call = NULL)
  fail("No formula without an intercept stays within the range of this family.", call = NULL)
}

with_offsets <- function(texts, blueprint) {
  codes <- vapply(blueprint$offsets, function(term) as_operand(term$code), "")
  if (length(codes) == 0) {
    return(texts)
  }
  offsets <- paste(codes, collapse = " + ")
  ifelse(texts == "0", offsets, paste(texts, "+", offsets))
}

# R's parser stops at 50 nested parentheses, which a formula of the largest sizes can pass.
is_parsable <- function(text) {
  nchar(text) < 100 || !inherits(try(parse_code(text), silent = TRUE), "try-error")
}

# The text must give its predictions on the user's columns as they came.
for_raw_columns <- function(candidates, blueprint, data) {
  casts <- column_casts(c(blueprint$predictors, blueprint$offsets))
  candidates$formula <- guard_integer_overflow(cast_texts(candidates$formula, casts), data)
  candidates
}

# The earlier front stays in the running, so that continuing a fit never worsens it.
merge_candidates <- function(earlier, found, control) {
  if (!is.null(earlier)) {
    found <- rbind(earlier[earlier$on_front, ], found)
    found <- found[!duplicated(found$formula), ]
  }
  found$on_front <- seq_len(nrow(found)) %in% strict_front(found$error, found$complexity)
  kept <- if (control$method == "paper") seq_len(nrow(found)) else which(found$on_front)
  new_table(found[kept[order(found$complexity[kept])], ], length(kept))
}
