# A rulebook's pool holds the rules of all its sizes, so that streaming keeps them all counted. The
# fit's `book` has these for each size from none, and the `size` that is in use:
#   rules                      from 1, with the baseline first, but for those in partitions
#   weights                    of those rules
#   partitions                 as aweml-directions.R describes them, if there are directions
#   train_mse, validation_mse
#   validation_loss            the log loss for classes, and otherwise the squared error
#   optimism                   the mean absolute error on held-out rows over that on training rows

most_rulebook_rules <- 200

train_rulebook <- function(fit, rows, search, run, call) {
  check_count(fit$settings$max_rules, max = most_rulebook_rules, arg = "max_rules", call = call)
  # The more rows, the more small groups stand out by chance, and the less one of them matters.
  usual_rows <- min(max(5, round(sum(search$weights) / 150)), 25)
  fit$settings$min_rows <- fit$control$min_rows %||% usual_rows
  search <- bin_for_pool(fit, search, run, call)
  path <- in_aweml_core(awe_train_rulebooks(search, search$cuts, fit$settings, run), call)
  # A single rule's weight is exactly what is printed.
  as_printed <- function(weights) as.numeric(sprintf("%.3g", weights))
  squared <- path$scale^2
  fit$book <- list(
    rules = lapply(path$rules, `+`, 1L), weights = lapply(path$weights, as_printed),
    train_mse = path$train$squared * squared, validation_mse = path$held$squared * squared,
    validation_loss = path$held$loss * squared,
    optimism = pmax(1, path$held$absolute / pmax(path$train$absolute, 1e-6))
  )
  if (!is.null(fit$directions)) {
    fit$book$partitions <- lapply(path$partitions, new_partitions, search, fit$settings$min_rows)
  }
  fit <- with_rulebook_size(fit, supported_size(path$fitted_loss, path$held$loss))
  fit <- with_counted_pool(fit, path$pool, search, rows, run, call)
  fit["assessment"] <- list(assess_rulebook(fit, rows, search$observations, run, call))
  fit
}

# The smallest size that is nearly as good as any. The loss on held-out rows is too noisy to choose
# alone. The fitted loss is mostly against a teacher, so it hardly rewards overfitting.
supported_size <- function(fitted, held) {
  losses <- 0.8 * fitted + 0.2 * held
  least <- min(losses)
  which(losses <= least + min(0.004 * (losses[1] - least), 0.01 * least))[1] - 1L
}

# The number of rules at each size. The sizes that a partition skips repeat the one before.
rulebook_sizes <- function(book) {
  leaves <- vapply(book$partitions, function(one) sum(one$size + 1L), 0L)
  lengths(book$rules) - 1L + if (is.null(book$partitions)) 0L else leaves
}

# The rules' weights must then be renewed.
with_rulebook_size <- function(fit, size) {
  size <- rulebook_sizes(fit$book)[size + 1]
  fit$book$size <- size
  fit["partitions"] <- list(fit$book$partitions[[size + 1]])
  fit
}

# Errors on the training rows, enlarged to the size that they had on held-out rows.
assess_rulebook <- function(fit, rows, observations, run, call) {
  used <- evenly(seq_len(rows$n), 4000)
  x <- new_table(lapply(rows$columns, `[`, used), length(used))
  held <- held_errors(fit, x, rows$y[used], rows$weights[used], run, call)
  at <- fit$book$size + 1
  held$squares <- rep(fit$book$validation_mse[at], length(used))
  held$errors <- held$errors * fit$book$optimism[at]
  new_assessment(fit, c(held, list(copies = observations[used])), rows$y)
}

has_rulebook_sizes <- function(fit) {
  book <- fit$book
  parts <- c("rules", "weights", "train_mse", "validation_mse", "validation_loss", "optimism")
  is.list(book) && is.list(book$rules) && is.list(book$weights) && all(
    lengths(book[parts]) == length(book$rules), lengths(book$rules) > 0,
    identical(lengths(book$weights), lengths(book$rules)), is.double(unlist(book[parts[-1]])),
    is.null(book$partitions) || is.list(book$partitions) &&
      length(book$partitions) == length(book$rules),
    unlist(book$rules) %in% seq_along(fit$pool$parent),
    is_number(book$size) && book$size %in% (seq_along(book$rules) - 1)
  )
}
