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

# Artefacts are sought up to the best plain formula, and among the plain rivals that are printed.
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
  is_law <- are_laws(candidates, best, is_eligible, setup, part) & setup$control$form != "additive"
  ifelse(is_eligible, is_plain | is_law | ifelse(candidates$reading == "tangled", NA, FALSE), NA)
}

# Whether each has earned its nesting, beside the `best` plain one.
are_laws <- function(candidates, best, is_eligible, setup, part) {
  is_plain <- candidates$reading == "plain"
  error <- pmax(candidates$error, 1e-24)
  lead <- candidates$description[best] - candidates$description
  # A law leaves only noise, so that no sum predicts better. A short one may seem to by chance.
  sums_loss <- min(candidates$validation_loss[is_plain], Inf, na.rm = TRUE)
  is_beaten <- candidates$size > longest_short_law &
    (candidates$validation_loss > sums_loss) %in% TRUE
  # Among the many long formulas, one is often far more accurate by luck.
  is_accurate <- error <= far_more_accurate * error[best] & !is_beaten &
    (candidates$size <= longest_short_law | lead > candidates$size - longest_short_law) %in% TRUE
  is_clear <- candidates$size <= longest_short_law & error <= error[best] & lead > clear_lead_nats
  is_accurate <- is_accurate & (candidates$reading != "tangled" |
    candidates$size <= longest_short_law | error <= least_error_of_artefact)
  doubtful <- which(is_accurate & !is_plain & lead > 0 & is_eligible)
  is_bent <- !gains_on_many_rows(candidates[c(best, doubtful), ], part, setup$family)
  is_accurate[doubtful[is_bent]] <- is_clear[doubtful[is_bent]] <- FALSE
  is_shorter <- candidates$size < candidates$size[best] & error <= most_error_of_law & !is_beaten
  is_short <- candidates$reading == "nested" & candidates$n_nested <= deepest_short_law &
    (is_clear %in% TRUE | is_shorter)
  for (row in which(is_short & !is_accurate & lead > 0)) {
    model <- sampled_model(candidates[row, ], setup, part)
    is_short[row] <- !has_partial_wave(model) && !has_variable_power(model) &&
      (error[row] <= most_error_of_law || !has_sparse_wave(model))
  }
  is_accurate | is_short
}

# For each of the `candidates` after the first, whether it still beats that one without the rows on
# which it gains most, and by far if it is long. A formula can be bent through a few wild rows.
gains_on_many_rows <- function(candidates, part, family, few = 5) {
  others <- seq_len(nrow(candidates))[-1]
  is_small <- min(part$observations, length(part$rows)) < 20
  if (length(others) == 0 || is_small || family_spec(family)$is_robust) {
    return(rep(TRUE, length(others)))
  }
  part <- without_copies(part)
  losses <- function(row) validation_losses(candidates[row, ], part, family) * part$weights
  first <- losses(1)
  vapply(others, function(row) {
    own <- losses(row)
    rest <- order(own - first)[-seq_len(few)]
    share <- if (candidates$size[row] > longest_short_law) far_more_accurate else 1
    !isTRUE(sum(own[rest]) > share * sum(first[rest]))
  }, NA)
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
