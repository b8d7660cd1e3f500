# Choosing one formula. ?legible_choice states the rules. A candidate's `reading` is one of:
#   plain    a sum whose terms can each be taken in at once
#   nested   any other formula
#   tangled  one with a level or a threshold inside its arithmetic

# The `row` is one of `candidates`, which are simplest first.
choose_formula <- function(candidates, setup, rows, is_eligible) {
  members <- which(is_eligible & (candidates$on_front | has_sums(setup)))
  unit <- max(abs(rows$validation$y[rows$validation$rows]), 0)
  if (unit > 0 && unit < 1e-140 && is_additive(setup$family)) {
    rows$validation$y <- rows$validation$y / unit
    candidates <- in_units_of(unit, candidates, rows$validation, setup$family)
  }
  losses <- candidates$validation_loss[members]
  if (length(rows$validation$rows) > 0 && any(is.finite(losses))) {
    best <- members[which.min(losses)]
    margin <- validation_margin(candidates[best, ], rows$validation, setup$family)
    row <- members[which(losses <= candidates$validation_loss[best] + margin)[1]]
    return(list(row = row, rule = "validation", standard_error = margin))
  }
  if (!search_method(setup$control)$has_descriptions) {
    row <- members[shortest_description(candidates[members, ], setup, rows$training)]
    return(list(row = row, rule = "description"))
  }
  lengths <- replace(candidates$description, !is_eligible, NA)
  tied <- which(lengths <= min(lengths, na.rm = TRUE) + tied_nats)
  simplest <- order(candidates$complexity[tied], candidates$n_constants[tied])[1]
  list(row = tied[simplest], rule = "description")
}

# A formula that is not plain must be a law. One that leaves this share of the best plain formula's
# error is, and so is a shorter one that leaves this share of the constant's. Amid more noise
# no formula can do either, and there a short one needs a clear lead.
far_more_accurate <- 0.6
most_error_of_law <- 0.15
longest_short_law <- 14
deepest_short_law <- 2
# With less error left, a term that matters on a few rows is part of an exact law.
least_error_of_artefact <- 1e-6

# A candidate's model, with the `columns` that it reads on `n` of the rows.
sampled_model <- function(candidate, setup, part) {
  sample <- evenly_spaced(part$rows, 2000)
  model <- member_model(setup, candidate)
  c(model, list(columns = model_inputs(model, part$data, sample), n = length(sample)))
}

# Whether a candidate hides a constant or a step, or has a term for a few rows.
is_artefact <- function(candidate, setup, part) {
  model <- sampled_model(candidate, setup, part)
  has_disguised_constant(model, setup$blueprint$intercept) ||
    (candidate$error > least_error_of_artefact &&
      (has_bare_exp(model) || singles_out_rows(model, part$observations <= model$n)))
}

# Those are sought up to the best plain formula, and among the plain rivals that are printed.
artefact_rows <- function(candidates, setup, part) {
  ranked <- order(candidates$description)
  is_plain <- candidates$reading[ranked] == "plain"
  is_found <- function(row) is_artefact(candidates[row, ], setup, part)
  best <- Position(function(k) is_plain[k] && !is_found(ranked[k]), seq_along(ranked))
  behind <- candidates$description[ranked] - candidates$description[ranked[best]]
  is_near <- behind <= widest_rival_nats | cumsum(is_plain & behind > 0) <= 4
  is_sought <- seq_along(ranked) < best | (is_plain & behind > 0 & is_near)
  Filter(is_found, ranked[is.na(best) | is_sought %in% TRUE])
}

# Whether each may be chosen, or NA if it should not even be shown.
eligible_formulas <- function(candidates, setup, part) {
  is_eligible <- rep(TRUE, nrow(candidates))
  if (has_class_formulas(setup$family)) {
    return(is_eligible)
  }
  if (!has_sums(setup)) {
    return(candidates$reading != "tangled" | all(candidates$reading == "tangled"))
  }
  is_plain <- candidates$reading == "plain"
  is_eligible[artefact_rows(candidates, setup, part)] <- NA
  ranked <- order(candidates$description)
  best <- ranked[which((is_plain & is_eligible)[ranked])[1]]
  if (is.na(best) || setup$control$form == "free") {
    return(is_eligible | all(is.na(is_eligible)))
  }
  error <- pmax(candidates$error, 1e-24)
  lead <- candidates$description[best] - candidates$description
  # A law leaves only noise, so that no sum predicts better. A short one may seem to by chance.
  sums_loss <- min(candidates$validation_loss[is_plain], Inf, na.rm = TRUE)
  is_beaten <- candidates$size > longest_short_law &
    (candidates$validation_loss > sums_loss) %in% TRUE
  # Among the many long formulas, one is often far more accurate by luck.
  is_accurate <- error <= far_more_accurate * error[best] & !is_beaten &
    (candidates$size <= longest_short_law | lead > candidates$size - longest_short_law) %in% TRUE
  is_doubtful <- is_accurate & !is_plain & lead > 0 & candidates$size > longest_short_law
  doubtful <- which(is_doubtful & is_eligible)
  is_accurate[doubtful] <- gains_on_many_rows(candidates[c(best, doubtful), ], part, setup$family)
  is_clear <- candidates$size <= longest_short_law & error <= error[best] & lead > clear_lead_nats
  is_shorter <- candidates$size < candidates$size[best] & error <= most_error_of_law & !is_beaten
  is_short <- candidates$reading == "nested" & candidates$n_nested <= deepest_short_law &
    (is_clear %in% TRUE | is_shorter)
  for (row in which(is_short & !is_accurate & lead > 0)) {
    is_short[row] <- !has_partial_wave(sampled_model(candidates[row, ], setup, part))
  }
  is_law <- (is_accurate | is_short) & setup$control$form != "additive"
  ifelse(is_eligible, is_plain | is_law | ifelse(candidates$reading == "tangled", NA, FALSE), NA)
}

# For each of the `candidates` after the first, whether it is still far more accurate than that one
# without the rows on which it gains most. A long formula can be bent through a few wild ones.
gains_on_many_rows <- function(candidates, part, family, few = 5) {
  others <- seq_len(nrow(candidates))[-1]
  if (length(others) == 0 || min(part$observations, length(part$rows)) < 20) {
    return(rep(TRUE, length(others)))
  }
  part <- without_copies(part)
  losses <- function(row) validation_losses(candidates[row, ], part, family) * part$weights
  first <- losses(1)
  vapply(others, function(row) {
    own <- losses(row)
    rest <- order(own - first)[-seq_len(few)]
    !isTRUE(sum(own[rest]) > far_more_accurate * sum(first[rest]))
  }, NA)
}

# The values of the operands that `pick` finds in a model's calls.
operand_values <- function(model, pick) {
  visit <- function(node) {
    if (is.call(node)) c(pick(node), unlist(lapply(as.list(node)[-1], visit), recursive = FALSE))
  }
  lapply(visit(model$expr), part_values, model)
}

part_values <- function(expr, model) {
  model_values(replace(model, "expr", list(expr)), model$columns, model$n)
}

# A power near zero stands in for a step.
has_disguised_constant <- function(model, has_intercept) {
  exponents <- operand_values(model, function(node) {
    if (rlang::is_call(node, "^") && !reads_rows(node[[3]], model)) list(node[[3]])
  })
  any(abs(as.double(unlist(exponents))) < 1e-3) || (!has_intercept && hides_intercept(model))
}

# An exp() with no fitted rate, over tens of units, is a step whose width comes from the units.
has_bare_exp <- function(model) {
  powers <- operand_values(model, function(node) {
    is_bare <- rlang::is_call(node, "exp") && !any(all.vars(node) %in% model$constants$name)
    if (is_bare) list(node[[2]])
  })
  any(vapply(powers, function(values) isTRUE(diff(range(values)) > 20), NA))
}

# Whether a term beside others only fits the misses of a few rows: the indicator of a single one or
# of under five gaps, or a steep exponential. A row of a table of counts is many.
singles_out_rows <- function(model, has_single_rows) {
  terms <- Filter(function(term) reads_rows(term, model), signed_terms(model$expr))
  all(has_single_rows, length(terms) > 1, model$n >= 20) && any(vapply(terms, function(term) {
    values <- part_values(term, model)
    sizes <- sort(abs(values - stats::median(values)), decreasing = TRUE)
    is_steep <- is_exponential(term, model) && sizes[5] < 0.02 * sizes[1]
    isTRUE(is_steep || sizes[if ("is.na" %in% all.names(term)) 5 else 2] == 0)
  }, NA))
}

is_exponential <- function(expr, model) {
  is.call(expr) && (
    call_head(expr) == "exp" || (call_head(expr) == "^" && reads_rows(expr[[3]], model)) ||
      any(vapply(as.list(expr)[-1], is_exponential, NA, model))
  )
}

reads_rows <- function(expr, model) any(all.vars(expr) %in% names(model$columns))

# By a term that hardly varies, or by being on the rows a straight line that misses the origin.
hides_intercept <- function(model) {
  terms <- Filter(function(term) reads_rows(term, model), signed_terms(model$expr))
  is_hinge <- vapply(terms, function(term) any(c("pmin", "pmax") %in% all.names(term)), NA)
  terms <- lapply(terms, part_values, model)
  # A hinge may be level on all but a few rows.
  terms[is_hinge] <- lapply(terms[is_hinge], stats::quantile, c(0.1, 0.9), na.rm = TRUE)
  values <- part_values(model$expr, model)
  numbers <- do.call(cbind, Filter(function(x) is.double(x) && !anyNA(x), model$columns))
  if (is.null(numbers) || !all(is.finite(values))) {
    return(FALSE)
  }
  misses <- function(x) max(abs(stats::.lm.fit(x, values)$residuals))
  spreads <- vapply(terms, function(term) diff(range(term)) / max(abs(term)), 0)
  is_line <- misses(cbind(1, numbers)) < 1e-4 * min(misses(numbers), diff(range(values)))
  (is_line && misses(numbers) > 1e-8 * max(abs(values))) || isTRUE(any(spreads < 1e-4))
}

# A wave with a fitted frequency, of which the rows show less than one and a half cycles.
has_partial_wave <- function(model) {
  phases <- operand_values(model, function(node) {
    is_wave <- rlang::is_call(node, c("sin", "cos", "tan"))
    if (is_wave && any(all.vars(node) %in% model$constants$name)) list(node[[2]])
  })
  any(vapply(phases, function(values) isTRUE(diff(range(values)) < 3 * pi), NA))
}

# The data cannot tell apart formulas whose descriptions are this close.
tied_nats <- 0.3

# Leaving one row out refits the constants but not the shape, so the search's freedom is added.
unseen_rise <- function(found, observations) found$optimism * exp(found$freedom / observations)

estimated_errors <- function(found, rows, family) {
  lapply(found$training, `*`, unseen_rise(found, counted_observations(rows$training, family)))
}

# The squared errors of a tiny outcome would all be zero.
in_units_of <- function(unit, candidates, part, family) {
  candidates$formula <- sprintf("(%s) / %.17g", candidates$formula, unit)
  candidates$validation_loss <- vapply(seq_len(nrow(candidates)), function(row) {
    stats::weighted.mean(validation_losses(candidates[row, ], part, family), part$weights)
  }, 0)
  candidates
}

validation_losses <- function(member, part, family) {
  if (has_own_likelihood(family)) {
    return(likelihood_losses(text_rows(list(family = family), member$predictor, part), family))
  }
  columns <- intersect(all.vars(parse_code(member$formula)), names(part$data))
  columns <- as_doubles(lapply(as.list(part$data)[columns], `[`, part$rows))
  predicted <- rep_len(evaluate_text(member$formula, columns), length(part$rows))
  row_losses(family, part$y[part$rows], predicted, part$weights)
}

# The standard error of a formula's validation loss.
validation_margin <- function(member, part, family) {
  losses <- validation_losses(member, part, family)
  # Trials are part of a row's weight, but not of its evidence.
  evidence <- part$evidence
  if (!is.null(part$trials)) evidence[c("weights", "kind")] <- list(part$weights, "sample")
  spread <- mean_standard_error(evidence, losses) *
    family_spec(family)$loss_slope(stats::weighted.mean(losses, part$weights))
  if (is.finite(spread)) member$validation_loss * spread else 0
}

shortest_description <- function(members, fit, table) {
  n <- table$observations
  is_constant <- members$complexity == 0 & members$core == "0"
  numbers <- members$n_constants + 2 * !is_constant
  spelling <- (members$size - members$n_ops) * log(nrow(fit$variables) + 1) +
    members$n_ops * log(length(fit$control$operators) + 1)
  relative_error <- pmax(members$error, 1e-24)
  length <- (n - numbers) / 2 * log(relative_error) + numbers / 2 * log(n) +
    spelling * !is_constant
  which.min(replace(length, numbers >= n & seq_along(length) > 1, Inf))
}
