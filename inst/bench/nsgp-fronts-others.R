# The front ratio on ten black-box sets of 1,000 rows or more, with a peer in the same run.
# The limits are wall seconds, so it needs two idle cores, for about nine minutes.
#
#   Rscript inst/bench/nsgp-fronts-others.R PEER
#
# PEER is a program that searches for 5 s. It is given a CSV file, the number of its first rows to
# train on, a seed, a configuration and a file to write. For each formula of its front it writes the
# size and then a prediction for every row, as 4-byte floats.
source("inst/bench/nsgp-protocol.R")
peer <- commandArgs(trailingOnly = TRUE)[1]

options(legible.kernels = "avx2")
caps <- c(7, 15, 30)
configurations <- c("plain", "noLM", "weighted")

# The outer scaling is free, so it is fitted here.
scaled_errors <- function(predicted, y, role) {
  training <- role == "training"
  if (!all(is.finite(predicted[training]))) {
    return(c(Inf, Inf))
  }
  line <- stats::lm.fit(cbind(1, predicted[training]), y[training])$coefficients
  squares <- (y - drop(cbind(1, predicted) %*% replace(line, is.na(line), 0)))^2
  tapply(replace(squares, is.na(squares), Inf), role, mean)[c("validation", "test")]
}

peer_errors <- function(configuration, rows, seed) {
  rows <- rows[c("training", "validation", "test")]
  data <- do.call(rbind, rows)
  paths <- tempfile(c("data", "front"))
  utils::write.csv(data, paths[1], row.names = FALSE, quote = FALSE)
  system2(peer, c(paths[1], nrow(rows$training), seed, configuration, paths[2]))
  found <- matrix(readBin(paths[2], "double", file.size(paths[2]), size = 4), nrow(data) + 1)
  role <- rep(names(rows), vapply(rows, nrow, 0L))
  errors <- apply(found[-1, , drop = FALSE], 2, scaled_errors, data$y, role)
  vapply(caps, function(cap) {
    allowed <- which(found[1, ] <= cap)
    errors[2, allowed[which.min(errors[1, allowed])]]
  }, 0)
}

fold_errors <- function(dataset, fold) {
  data <- read_outside(sprintf("blackbox/%s.csv.xz", dataset))
  set.seed(1)
  if (nrow(data) > 10000) data <- data[sample(nrow(data), 10000), ]
  rows <- split_fold(z_scored(data[vapply(data, stats::sd, 0) > 0]), fold)
  theirs <- sapply(configurations, peer_errors, rows, fold + 1)
  set.seed(fold)
  control <- timed_control(5, operators = peer_operators)
  fit <- nsgp(y ~ ., rows$training, "phi", rows$validation, control, threads = 1)
  data.frame(dataset, cap = caps, test_mse = test_error_under(fit, rows$test, caps), theirs)
}

box <- utils::read.csv("inst/extdata/nsgp-answer-blackbox.csv")
large <- sort(box$name[box$rows >= 1000])
sets <- large[round(seq(1, length(large), length.out = 10))]
plan <- expand.grid(fold = 0:4, dataset = sets, stringsAsFactors = FALSE)
runs <- parallel::mcMap(fold_errors, plan$dataset, plan$fold, mc.cores = 2)
cells <- stats::aggregate(. ~ dataset + cap, do.call(rbind, runs), stats::median)
cells$operon_mse <- do.call(pmin, cells[configurations])
store_result(cells[c("dataset", "cap", "test_mse", "operon_mse")], "nsgp-fronts-others")
