# A rulebook's pool holds the rules of all its sizes, so that streaming keeps them all counted. The
# fit's `book` has these for each size from none, and the `size` that is in use:
#   rules                      from 1, with the baseline first
#   weights                    of those rules
#   train_mse, validation_mse
#   optimism                   the mean absolute error on held-out rows over that on training rows

most_rulebook_rules <- 200

train_rulebook <- function(fit, rows, run, call) {
  check_count(fit$settings$max_rules, max = most_rulebook_rules, arg = "max_rules", call = call)
  binning <- bin_for_pool(fit, rows, run, call)
  path <- in_aweml_core(awe_train_rulebooks(binning$rows, binning$cuts, fit$settings, run), call)
  train <- path$train
  fit$book <- list(
    rules = lapply(path$rules, `+`, 1L),
    # Weights are exactly what is printed.
    weights = lapply(path$weights, function(weights) as.numeric(sprintf("%.3g", weights))),
    train_mse = train$squared * path$scale^2, validation_mse = path$held$squared * path$scale^2,
    optimism = pmax(1, path$held$absolute / pmax(train$absolute, 1e-6))
  )
  fit <- with_counted_pool(fit, path$pool, binning, rows, run, call)
  fit <- with_rulebook_size(fit, supported_size(fit$book$validation_mse), call)
  fit["assessment"] <- list(assess_rulebook(fit, rows, run, call))
  fit
}

# The smallest size that is nearly as good as any. Errors on held-out rows are noisy, so each is
# averaged with those of the sizes up to its double.
supported_size <- function(errors) {
  sizes <- seq_along(errors) - 1
  smooth <- vapply(sizes, function(size) mean(errors[sizes >= size & sizes <= 2 * size]), 0)
  which(smooth <= min(smooth) + 0.001 * errors[1])[1] - 1L
}

with_rulebook_size <- function(fit, size, call = caller_env()) {
  fit$book$size <- size
  weights <- numeric(length(fit$pool$parent))
  weights[fit$book$rules[[size + 1]]] <- fit$book$weights[[size + 1]]
  fit$pool$weight <- weights
  with_pool_stats(fit, fit$pool$stats, call)
}

# Errors on the training rows, enlarged to the size that they had on held-out rows.
assess_rulebook <- function(fit, rows, run, call) {
  used <- evenly(seq_len(rows$n), 4000)
  x <- new_table(lapply(rows$columns, `[`, used), length(used))
  found <- held_errors(fit, x, rows$y[used], rows$weights[used], run, call)
  at <- fit$book$size + 1
  new_assessment(
    fit, found$weights, rep(fit$book$validation_mse[at], length(used)),
    found$errors * fit$book$optimism[at], found$spreads, found$importance, rows$y
  )
}

has_rulebook_sizes <- function(fit) {
  book <- fit$book
  parts <- c("rules", "weights", "train_mse", "validation_mse", "optimism")
  is.list(book) && is.list(book$rules) && is.list(book$weights) && all(
    lengths(book[parts]) == length(book$rules), lengths(book$rules) == seq_along(book$rules),
    lengths(book$weights) == seq_along(book$weights), is.double(unlist(book[parts[-1]])),
    unlist(book$rules) %in% seq_along(fit$pool$parent),
    is_number(book$size) && book$size %in% (seq_along(book$rules) - 1)
  )
}
