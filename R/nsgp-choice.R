# Choosing one formula from the front. ?nsgp states the rules.

choose_formula <- function(candidates, setup, rows, result) {
  members <- candidates[candidates$on_front, ]
  if (length(rows$validation$rows) == 0 || !any(is.finite(members$validation_loss))) {
    return(list(row = shortest_description(members, setup, rows$training), rule = "description"))
  }
  best <- which.min(members$validation_loss)
  margin <- validation_margin(members[best, ], rows$validation, setup$family)
  row <- which(members$validation_loss <= members$validation_loss[best] + margin)[1]
  list(row = row, rule = "validation", standard_error = margin)
}

# Whole weights count rows; others say only how rows compare.
effective_rows <- function(weights) {
  if (all(weights == round(weights))) sum(weights) else sum(weights)^2 / sum(weights^2)
}

# The standard error of a formula's validation loss.
validation_margin <- function(member, part, family) {
  columns <- intersect(all.vars(parse_code(member$formula)), names(part$data))
  columns <- as_doubles(lapply(as.list(part$data)[columns], `[`, part$rows))
  predicted <- rep_len(evaluate_text(member$formula, columns), length(part$rows))
  losses <- row_losses(family, part$y[part$rows], predicted, part$weights)
  shares <- part$weights / sum(part$weights)
  relative <- losses - sum(shares * losses)
  if (family$name != "robust") relative <- relative / sum(shares * losses)
  spread <- sqrt(sum(shares * relative^2) / (effective_rows(part$weights) - 1))
  if (is.finite(spread)) member$validation_loss * spread else 0
}

shortest_description <- function(members, fit, table) {
  n <- effective_rows(table$weights)
  is_constant <- members$complexity == 0 & members$core == "0"
  numbers <- members$n_constants + 2 * !is_constant
  spelling <- (members$size - members$n_ops) * log(nrow(fit$variables) + 1) +
    members$n_ops * log(length(fit$control$operators) + 1)
  relative_error <- pmax(members$error, 1e-24)
  length <- (n - numbers) / 2 * log(relative_error) + numbers / 2 * log(n) +
    spelling * !is_constant
  which.min(replace(length, numbers >= n & seq_along(length) > 1, Inf))
}
