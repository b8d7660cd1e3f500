# Choosing one formula from the front. ?nsgp states the rules.

choose_formula <- function(fit, tables, validation_data) {
  members <- fit$candidates[training_front(fit$candidates), ]
  if (!has_validation(fit) || !any(is.finite(members$validation_mse))) {
    return(list(row = shortest_description(members, fit, tables$training), rule = "description"))
  }
  best <- which.min(members$validation_mse)
  margin <- validation_margin(members$formula[best], tables$validation, validation_data)
  row <- which(members$validation_mse <= members$validation_mse[best] + margin)[1]
  list(row = row, rule = "validation", standard_error = margin)
}

# Whole weights count rows; others say only how rows compare.
effective_rows <- function(weights) {
  if (all(weights == round(weights))) sum(weights) else sum(weights)^2 / sum(weights^2)
}

# The standard error of a formula's validation error.
validation_margin <- function(formula, table, data) {
  columns <- intersect(all.vars(str2lang(formula)), names(data))
  predicted <- evaluate_text(formula, as_doubles(lapply(as.list(data)[columns], `[`, table$rows)))
  squares <- (table$outcome[table$rows] - predicted)^2
  shares <- table$weights / sum(table$weights)
  mse <- sum(shares * squares)
  margin <- mse * sqrt(sum(shares * (squares / mse - 1)^2) / (effective_rows(table$weights) - 1))
  if (is.finite(margin)) margin else 0
}

shortest_description <- function(members, fit, table) {
  n <- effective_rows(table$weights)
  is_constant <- members$complexity == 0 & members$core == "0"
  numbers <- members$n_constants + 2 * !is_constant
  spelling <- (members$size - members$n_ops) * log(nrow(fit$variables) + 1) +
    members$n_ops * log(length(fit$control$operators) + 1)
  relative_error <- pmax(members$train_mse / fit$outcome_variance, 1e-24, na.rm = TRUE)
  length <- (n - numbers) / 2 * log(relative_error) + numbers / 2 * log(n) +
    spelling * !is_constant
  which.min(replace(length, numbers >= n & seq_along(length) > 1, Inf))
}
