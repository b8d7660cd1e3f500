quick_control <- function(generations = 15, ...) {
  nsgp_control(population = 100, generations = generations, ...)
}

quick_paper <- function(generations = 10, ...) {
  nsgp_paper(population = 100, generations = generations, ...)
}

quick_nsgp <- function(..., control = quick_control(), validation = 0, seed = 1, threads = 1) {
  withr::with_seed(seed, nsgp(..., control = control, validation = validation, threads = threads))
}

# Uniform columns a, b and c, and `y` from the expression `law`, plus noise.
law_data <- function(law, n = 200, noise = 0, low = 1, high = 5, seed = 1) {
  withr::local_seed(seed)
  data <- as.data.frame(matrix(stats::runif(3 * n, low, high), n))
  names(data) <- c("a", "b", "c")
  data$y <- eval(substitute(law), data, parent.frame()) + stats::rnorm(n, sd = noise)
  data
}

chosen_member <- function(fit) front(fit)[front(fit)$chosen, ]

best_member <- function(fit) front(fit)[which.min(front(fit)$train_loss), ]

# Each member but the chosen one is more accurate than all that are as simple, or all as small.
expect_front <- function(members, errors, complexity) {
  leads <- function(measure) {
    measure[members$core == "0"] <- -Inf
    vapply(seq_along(errors), function(i) {
      all(errors[i] < errors[-i][measure[-i] <= measure[i] & !members$chosen[-i]])
    }, NA)
  }
  testthat::expect_true(all(leads(complexity) | leads(members$size) | members$chosen))
}

# The promise that what you read is the model, for every member of a front.
expect_true_text <- function(fit, data, outcome) {
  members <- front(fit)
  from_text <- vapply(members$formula, eval_on, double(nrow(data)), data, USE.NAMES = FALSE)
  predicted <- predict(fit, data, which = seq_len(nrow(members)))
  testthat::expect_equal(as.vector(predicted), as.vector(from_text), tolerance = 1e-9)
  errors <- colMeans(matrix((from_text - outcome)^2, nrow(data)))
  expect_close(members$train_mse, errors, 1e-6, floor = 1e-14 * mean(outcome^2), "train_mse")
  counted <- t(vapply(lapply(members$core, str2lang), plain_features, double(4)))
  testthat::expect_equal(as.matrix(members[colnames(counted)]), counted, ignore_attr = TRUE)
  testthat::expect_equal(members[colnames(counted)], formula_features(members$core))
}
