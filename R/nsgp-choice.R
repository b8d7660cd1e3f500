# Choosing one formula from the front. ?nsgp states the rules.

# The `row` is one of `candidates`, which are simplest first.
choose_formula <- function(candidates, setup, rows) {
  members <- which(candidates$on_front)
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
  lengths <- candidates$description
  list(row = which(lengths <= min(lengths, na.rm = TRUE) + tied_nats)[1], rule = "description")
}

# The data cannot tell apart formulas whose descriptions are this close.
tied_nats <- 0.3

# Leaving one row out refits the constants but not the shape, so the search's freedom is added.
estimated_errors <- function(found, rows) {
  lapply(found$training, `*`, found$optimism * exp(found$freedom / rows$training$observations))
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
