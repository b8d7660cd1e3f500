# Problems for fitting prices: the sets that are not kept out, on other splits than those reported,
# and pure noise. Each is read once. Only the search for sums is then repeated.
source("inst/bench/nsgp-answer-protocol.R")

tuning_seed <- 50

# `score` judges a formula's text.
new_problem <- function(kind, set, training, score, ...) {
  calls <- list()
  keep <- function(arguments) calls[[arguments$settings$family$name]] <<- arguments
  tracer <- bquote(.(keep)(as.list(environment())))
  suppressMessages(trace("cpp_sums", tracer, where = asNamespace("legible"), print = FALSE))
  on.exit(suppressMessages(untrace("cpp_sums", where = asNamespace("legible"))))
  control <- nsgp_control(generations = 0, form = "additive")
  fit <- suppressWarnings(timed_fit(training, control = control, ...))$fit
  list(
    kind = kind, set = set, score = score, family = fit$family, call = calls[[fit$family$name]],
    constant = fit$candidates[fit$candidates$core == "0", c("formula", "description")]
  )
}

# A row for each problem: the sum with the shortest description, or the constant, and its score.
replayed <- function(problems, prices) {
  do.call(rbind, lapply(problems, function(problem) {
    problem$call$settings$tuning <- if (length(prices) > 0) list(prices = as.list(prices))
    cpu_s <- cpu_seconds(found <- do.call(legible:::cpp_sums, problem$call)$candidates)
    texts <- c(problem$constant$formula, legible:::with_inverse_link(found$formula, problem$family))
    lengths <- replace(found$description, !found$admitted, Inf)
    best <- which.min(c(problem$constant$description - legible:::tied_nats, lengths))
    terms <- length(legible:::label_terms(texts[best], problem))
    data.frame(problem[c("kind", "set")], score = problem$score(texts[best]), terms, cpu_s,
      formula = c("", found$label)[best]
    )
  }))
}

test_score <- function(training, test, baseline, least = -Inf) {
  force(list(training, test, baseline, least))
  function(text) {
    predicted <- rep_len(suppressWarnings(eval(str2lang(text), test)), nrow(test))
    max(explained(predicted, training, test$y, baseline), least)
  }
}

# A small set is split once for each seed. A large one gives samples of each of the `sizes`, whose
# many test rows measure small gains.
training_samples <- function(split, sizes) {
  rows <- nrow(split$training)
  split$test <- utils::head(split$test, 2000)
  if (rows <= 1000) {
    return(list(split))
  }
  lapply(sizes, function(size) {
    replace(split, "training", list(split$training[sample.int(rows, min(size, rows)), ]))
  })
}

# These repeat another set, or have next to no noise.
uninformative <- c(
  "573_cpu_act", "562_cpu_small", "207_autoPrice", "527_analcatdata_election2000", "561_cpu",
  "505_tecator"
)
tuning_sets <- function(sets) setdiff(sets[!is_kept_out(seq_along(sets))], uninformative)

table_problems <- function(sizes = c(60, 250), seeds = tuning_seed + 0:1) {
  do.call(c, lapply(tuning_sets(black_box_sets()), function(name) {
    splits <- do.call(c, lapply(black_box_splits(name, seeds), training_samples, sizes))
    lapply(splits, function(split) {
      score <- test_score(split$training$y, split$test, mean(split$test$y), 0)
      new_problem("table", name, split$training, score)
    })
  }))
}

class_problems <- function(sizes = c(150, 500), tenths = list(0:2, 3:5, c(0, 3, 6), c(1, 4, 6))) {
  do.call(c, lapply(tuning_sets(two_class_sets()), function(name) {
    set.seed(tuning_seed)
    splits <- lapply(tenths, two_class_split, name = name)
    lapply(do.call(c, lapply(splits, training_samples, sizes)), function(split) {
      second <- as.integer(split$training$y) - 1
      split$test$y <- as.integer(split$test$y) - 1
      new_problem("classes", name, split$training, test_score(second, split$test, mean(second)))
    })
  }))
}

noise_problems <- function(runs = 4) {
  cases <- expand.grid(rows = c(20, 50, 200), columns = c(1, 5, 50), run = seq_len(runs))
  Map(function(rows, columns, run) {
    is_constant <- function(text) length(all.vars(str2lang(text))) == 0
    new_problem("noise", "noise", noise_data(rows, columns, run, tuning_seed), is_constant)
  }, cases$rows, cases$columns, cases$run)
}
