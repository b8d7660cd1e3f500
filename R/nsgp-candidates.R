# The finished formulas of a search, as the table that a fit stores. Beside the columns of front():
#   complexity   what the objective charges
#   error        the training loss as a share of the constant formula's
#   description  its description length in nats (see src/fit/description.h); NA if unknown
#   price        the part of that which spells out the formula
#   label        `formula`, rounded for display
#   predictor    `formula` without the inverse link
#   model        `predictor` with a name for each fitted number
#   constants    for each formula, the table of its numbers (see constants_table())
#   reading      "plain", "nested" or "tangled" (see nsgp-choice.R)
#   shrunk       whether its coefficients are drawn towards zero, rather than the likeliest
#   on_front     FALSE for close rivals, and for the further members of the paper's population

new_candidates <- function(found, setup, rows) {
  if (is.data.frame(found)) {
    return(found)
  }
  setup <- with_found_variables(setup, found$variables)
  features <- found$features
  texts <- lapply(found[c("formula", "core", "label")], as_utf8)
  validated <- length(rows$validation$rows) > 0
  if (isTRUE(setup$split$estimated)) found$validation <- estimated_errors(found, rows, setup$family)
  held_out <- function(errors) replace(errors, !validated && !isTRUE(setup$split$estimated), NA)
  loss <- function(errors) as_reported_loss(errors$loss, setup$family)
  numbers <- read_constants(found, setup)
  if (has_structure(setup)) {
    texts[c("formula", "label")] <- structured_texts(found, numbers$names, setup)
  }
  predictor <- with_offsets(texts$formula, setup$blueprint)
  candidates <- new_table(c(
    list(formula = with_inverse_link(predictor, setup$family), core = texts$core), features,
    list(
      phi = phi_of_features(features, setup$objective$phi),
      # The constant formula has no core to speak of, so it is simpler than a lone variable.
      complexity = weigh_features(features, setup$objective$penalty) * (texts$core != "0"),
      train_mse = found$training$mse, validation_mse = held_out(found$validation$mse),
      train_loss = loss(found$training), validation_loss = held_out(loss(found$validation)),
      error = found$training$share, description = found$description, price = found$price,
      label = with_inverse_link(with_offsets(texts$label, setup$blueprint), setup$family),
      n_constants = found$n_constants, predictor = predictor,
      model = with_offsets(numbers$models, setup$blueprint), constants = numbers$tables,
      reading = readings_of(found, setup), shrunk = found$shrunk %||% logical(length(predictor)),
      on_front = rep(TRUE, length(predictor)), start = found$start
    )
  ), length(predictor))
  is_small <- features$size <= sum_limits(setup$control)$max_size | !is.null(setup$template)
  usable <- found$admitted & is.finite(candidates$error) & is.finite(candidates$train_mse) &
    vapply(candidates$formula, is_parsable, NA) & is_small &
    (setup$control$form != "additive" | candidates$reading == "plain" | found$start > 0)
  if (has_own_likelihood(setup$family)) candidates[c("train_mse", "validation_mse")] <- NA_real_
  if (!any(usable)) fail_without_formulas(setup)
  for_raw_columns(take_rows(candidates, which(usable)), setup$blueprint, rows$data)
}

# A condition that the search made is a pure number.
with_found_variables <- function(setup, variables) {
  units <- setup$settled$units
  if (!is.null(variables) && length(units) > 0) {
    pure <- rep(list(0 * units[[1]]), nrow(variables) - nrow(setup$variables))
    setup$settled$units <- append(units, pure, nrow(setup$variables))
  }
  setup$variables <- variables %||% setup$variables
  setup
}

readings_of <- function(found, setup) {
  if (has_sums(setup)) {
    cpp_readings(found$models, setup$variables)
  } else if (has_structure(setup) && is.null(setup[["template"]])) {
    # With groups there is no plain sum to prefer.
    sub("nested", "plain", cpp_readings(found$models, setup$variables))
  } else {
    rep("plain", length(found$core))
  }
}

fail_without_formulas <- function(setup) {
  if (!is.null(setup$constraints)) {
    fail(c(
      "The search found no formula that meets the {.arg constraints}.",
      i = "Loosen them, give a {.arg start} that meets them, or raise {.arg max_size}."
    ), "unmet_constraints", call = NULL)
  }
  if (setup$blueprint$intercept) {
    fail("The outcome is too large to square. Rescale it.", call = NULL)
  }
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
  terms <- c(blueprint$predictors, blueprint$offsets)
  candidates$formula <- guard_integer_overflow(raw_column_texts(candidates$formula, terms), data)
  candidates$label <- with_written_factors(candidates$label, terms)
  candidates
}

# The `candidates` to store, and the `choice` among them. The earlier front stays in the running, so
# that continuing a fit never worsens it.
merge_candidates <- function(earlier, found, setup, rows) {
  keeps_population <- search_method(setup$control)$keeps_population
  if (!is.null(earlier)) {
    earlier$reading <- earlier[["reading"]] %||% "nested"
    earlier$shrunk <- earlier[["shrunk"]] %||% FALSE
    found <- rbind(found, earlier[earlier$on_front, ])
  }
  if (has_sums(setup)) found <- without_twins(found)
  if (!keeps_population || !is.null(earlier)) found <- found[!duplicated(found$formula), ]
  # Without a hole, the others are only local optima.
  if (is_whole_template(setup$template)) {
    if (is.null(setup$group)) found <- found[found$error <= min(found$error) * (1 + 1e-8), ]
    # With groups, the others are rival choices of which constants differ.
    found <- found[order(found$description), ]
    found <- utils::head(found[!duplicated(found$label), ], if (is.null(setup$group)) 1 else 5)
  }
  found <- found[order(found$complexity, found$error), ]
  is_eligible <- eligible_formulas(found, setup, rows$training)
  is_kept <- !is.na(is_eligible) | found$formula %in% earlier$formula
  found <- found[is_kept, ]
  # Errors that are only rounding are all alike.
  error <- pmax(found$error, if (!keeps_population) 1e-24 else 0)
  best <- strict_front(error, found$complexity)
  if (!keeps_population) {
    best <- union(best, strict_front(error, found$size * (found$core != "0")))
  }
  found$on_front <- seq_len(nrow(found)) %in% best | is_whole_template(setup$template)
  choice <- choose_formula(found, setup, rows, is_eligible[is_kept] %in% TRUE)
  found$on_front[choice$row] <- TRUE
  is_rival <- seq_len(nrow(found)) %in% close_rivals(found, choice$row)
  choice$row <- sum(found$on_front[seq_len(choice$row)])
  if (!keeps_population) found <- found[found$on_front | is_rival, ]
  list(candidates = new_table(found, nrow(found)), choice = choice)
}

# The two searches often find one model, and spell it differently. The shortest description is the
# model's, and goes to its simplest plain spelling. Exact fits are alike without being one model.
without_twins <- function(found) {
  arrival <- order(found$error)
  found <- found[arrival, ]
  is_new <- c(TRUE, diff(found$error) > 1e-6 * found$error[-1]) | found$error < 1e-12
  model <- cumsum(is_new)
  # A round origin, as in (year - 1990), is worth more than the two nodes that it takes.
  origins <- vapply(found$constants, function(own) {
    fixed <- as.double(own$value[own$role == "fixed" & own$kind == "inner"])
    sum(abs(fixed) > 10 & fixed == round(fixed))
  }, 0)
  ranked <- order(model, found$reading != "plain", found$size - 3 * origins, arrival)
  best <- order(model, found$description)
  kept <- found[ranked[!duplicated(model[ranked])], ]
  scores <- c("description", "price")
  kept[scores] <- found[best[!duplicated(model[best])], scores]
  kept
}

most_rivals <- 8
widest_kept_nats <- 8

# The best formulas that are close to the chosen one or, however far, its two nearest.
close_rivals <- function(found, chosen) {
  is_readable <- found$reading == "plain" | found$reading[chosen] != "plain"
  ranked <- setdiff(order(found$description, na.last = NA), c(chosen, which(!is_readable)))
  is_close <- found$description[ranked] <= found$description[chosen] + widest_kept_nats
  utils::head(ranked[is_close | seq_along(ranked) <= 2], most_rivals)
}
