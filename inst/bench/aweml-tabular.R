# The 29 mixed tables and the Skill protocol, which the benchmarks of aweml() and of rulebooks
# share. LEGIBLE_DATA_DIR names a folder that holds tabular/index.csv and tabular/<name>.csv.xz.
source("inst/bench/aweml-protocol.R")
options(legible.threads = 1)

tabular_index <- function() {
  index <- utils::read.csv(file.path(Sys.getenv("LEGIBLE_DATA_DIR"), "tabular", "index.csv"))
  index <- index[order(index$name), ]
  # Every third set played no part in choosing the defaults.
  cbind(index, unseen = seq_len(nrow(index)) %% 3 == 0)
}

# Three tenths of the rows are for testing. The others are thinned evenly to 10,000.
read_tabular <- function(name, task) {
  path <- file.path(Sys.getenv("LEGIBLE_DATA_DIR"), "tabular", paste0(name, ".csv.xz"))
  data <- utils::read.csv(path, stringsAsFactors = TRUE)
  x <- data[-ncol(data)]
  y <- if (task == "regression") data[[ncol(data)]] else factor(data[[ncol(data)]])
  is_test <- protocol_folds(nrow(data)) >= 7
  train <- which(!is_test)
  train <- train[round(seq(1, length(train), length.out = min(length(train), 10000)))]
  list(x = x[train, ], y = y[train], new_x = x[is_test, ], new_y = y[is_test])
}

# One minus the squared error, of all class probabilities, over that of the training mean.
skill <- function(data, predicted) {
  as_numbers <- function(y) if (is.factor(y)) diag(nlevels(y))[y, ] else cbind(y)
  truth <- as_numbers(data$new_y)
  1 - sum((truth - predicted)^2) / sum(sweep(truth, 2, colMeans(as_numbers(data$y)))^2)
}

quietly <- function(expr) suppressWarnings(expr, "legible_warning")

predict_tabular <- function(fit, data) {
  quietly(predict(fit, data$new_x, if (is.factor(data$y)) "prob" else "numeric"))
}

coverage <- function(fit, data, level) {
  if (is.factor(data$y)) {
    return(NA_real_)
  }
  limits <- quietly(predict(fit, data$new_x, interval = "prediction", level = level))
  mean(data$new_y >= limits[, "lwr"] & data$new_y <= limits[, "upr"])
}

# The slope of the outcome's log odds on the predicted ones, for two classes.
calibration_slope <- function(data, predicted) {
  if (nlevels(data$y) != 2) {
    return(NA_real_)
  }
  rows <- data.frame(y = data$new_y, log_odds = stats::qlogis(predicted[, 2]))
  suppressWarnings(stats::glm(y ~ log_odds, stats::binomial(), rows))$coefficients[[2]]
}

# For two classes, how the printed `rules` fare on the test rows. `flattery` is how much further
# from the baseline their training means lie than the test rows' do, and `bias` the same for their
# expected values. Those `miss` the test rows' means by so much on average, where exact values would
# miss them by `chance`. An interval `covers` if the test rows agree with it, and `holds` if it
# holds their mean.
rule_values <- function(fit, rules, data) {
  found <- c(flattery = NA, bias = NA, miss = NA, chance = NA, covers = NA, holds = NA) + 0
  if (nlevels(data$y) == 2) {
    rules <- rules[rules$rule != "(baseline)" & !is.na(rules$n), ]
    rows <- cbind(data$new_x, .event = data$new_y == levels(data$y)[2])
    events <- lapply(rules$rule, function(rule) quietly(rule_rows(fit, rule, rows))$.event)
    rules <- rules[lengths(events) > 0, ]
    n <- lengths(events[lengths(events) > 0])
    seen <- vapply(events[lengths(events) > 0], mean, 0)
    side <- sign(rules$value - mean(data$y == levels(data$y)[2]))
    scatter <- function(share) stats::qnorm(0.975)^2 * share * (1 - share) / n
    below <- sqrt((rules$expected - rules$lower)^2 + scatter(rules$expected))
    above <- sqrt((rules$upper - rules$expected)^2 + scatter(rules$expected))
    found[] <- colMeans(cbind(
      side * (rules$value - seen), side * (rules$expected - seen), abs(rules$expected - seen),
      mapply(function(n, p) sum(stats::dbinom(0:n, n, p) * abs(0:n / n - p)), n, rules$expected),
      seen >= rules$expected - below & seen <= rules$expected + above,
      seen >= rules$lower & seen <= rules$upper
    ))
  }
  as.list(found)
}

with_shuffled_columns <- function(x) {
  set.seed(1)
  cbind(x, stats::setNames(lapply(x, sample), paste0("noise_", names(x))))
}

# `measure(data)` returns a data frame for each set.
over_tabular <- function(measure) {
  index <- tabular_index()
  do.call(rbind, Map(function(name, task, unseen) {
    message(name)
    found <- measure(read_tabular(name, task))
    found[] <- lapply(found, function(x) if (is.double(x)) round(x, 4) else x)
    data.frame(dataset = name, task, unseen, found, row.names = NULL)
  }, index$name, index$task, index$unseen))
}
