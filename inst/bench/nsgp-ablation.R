# What each proposer of the evolution is worth.
#
#   Rscript inst/bench/nsgp-ablation.R run FOLDER ROUND...   adds those rounds' runs to FOLDER
#   Rscript inst/bench/nsgp-ablation.R store FOLDER          writes inst/extdata/nsgp-ablation.csv
#
# In a round, each problem is searched once for 300 generations, with each proposer switched off at
# random one time in five. A regression with an effect for each problem then gives every proposer's
# worth from the same runs. The problems are those of the Noisy, Exact and Black box protocols that
# are not kept out of tuning; of the last, those with under 1000 rows.
source("inst/bench/nsgp-answer-protocol.R")
arguments <- commandArgs(trailingOnly = TRUE)

proposers <- grep("^groups_", legible:::cpp_proposers(), value = TRUE, invert = TRUE)

ablated_run <- function(protocol, name, data, judge) {
  off <- proposers[stats::runif(length(proposers)) < 0.2]
  control <- nsgp_control(generations = 300)
  control$tuning <- list(off = off)
  run <- tryCatch(timed_fit(data, control = control), legible_error = function(refusal) NULL)
  if (is.null(run)) {
    return(NULL)
  }
  history <- run$fit$history
  is_exact <- history$train_loss <= 1e-11 * run$fit$null_loss
  generations <- min(history$generation[is_exact], 300)
  switches <- stats::setNames(as.list(proposers %in% off), proposers)
  data.frame(protocol, name, score = 100 * judge(run), generations, switches)
}

tuning_rows <- function(laws) split(laws, seq_len(nrow(laws)))[!is_kept_out(seq_len(nrow(laws)))]

noisy_runs <- function() {
  laws <- read_outside("feynman.csv")
  laws$size <- formula_features(laws$formula)$size
  laws <- laws[laws$size <= 12, ]
  laws$is_relative <- seq_len(nrow(laws)) %% 2 == 0
  lapply(tuning_rows(laws), function(law) {
    data <- anonymous(draw_law(law, 60))
    clean <- data$y
    data$y <- clean + stats::rnorm(60, sd = 0.05 * if (law$is_relative) abs(clean) else sd(clean))
    ablated_run("noisy", law$name, data, function(run) is_the_law(run$star, law$size, data, clean))
  })
}

exact_runs <- function(file) {
  lapply(tuning_rows(read_outside(file)), function(law) {
    ablated_run("exact", law$name, anonymous(draw_law(law, 200)), function(run) {
      fresh <- anonymous(draw_law(law, 1000))
      misses <- abs(quiet_predictions(run$fit, fresh) / fresh$y - 1)
      mean(misses < 1e-10 & !is.na(misses)) >= 0.95 &&
        run$star$size <= formula_features(law$formula)$size + 10
    })
  })
}

black_box_runs <- function(round) {
  sets <- black_box_sets()
  lapply(sets[!is_kept_out(seq_along(sets))], function(name) {
    split <- black_box_splits(name, 7)[[1]]
    set.seed(1000 * round + match(name, sets))
    if (split$rows < 1000) {
      ablated_run("black box", name, split$training, function(run) {
        predicted <- quiet_predictions(run$fit, split$test)
        max(0, explained(predicted, split$training$y, split$test$y, mean(split$test$y)))
      })
    }
  })
}

run_round <- function(round, folder) {
  set.seed(round)
  files <- c("laws/realistic.csv", "laws/erbench.csv", "laws/bonus.csv")
  runs <- c(noisy_runs(), do.call(c, lapply(files, exact_runs)), black_box_runs(round))
  saveRDS(do.call(rbind, runs), file.path(folder, paste0(round, ".rds")))
}

# What switching each proposer off costs: points of a protocol's score, or percent more generations.
worth <- function(runs, measure, cost) {
  fit <- stats::lm(cost ~ ., cbind(runs[c("name", proposers)], cost))
  effects <- stats::coef(summary(fit))[paste0(proposers, "TRUE"), ]
  data.frame(measure, proposer = proposers, worth = effects[, 1], se = effects[, 2])
}

if (arguments[1] == "run") {
  for (round in as.integer(arguments[-(1:2)])) run_round(round, arguments[2])
} else {
  runs <- do.call(rbind, lapply(dir(arguments[2], full.names = TRUE), readRDS))
  runs <- split(runs, runs$protocol)
  scores <- lapply(runs, function(own) worth(own, own$protocol[1], -own$score))
  speed <- worth(runs$exact, "generations", 100 * log(runs$exact$generations + 5))
  store_result(do.call(rbind, c(scores, list(speed))), "nsgp-ablation")
}
