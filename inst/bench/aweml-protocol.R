# The data and the ten-fold protocol that the AWE-ML benchmarks share. Run those from the package's
# root, with LEGIBLE_DATA_DIR naming a folder that holds classification/<name>.csv (UCI data, with
# the outcome in a column `class`) and the files that paper_data() reads.

benchmark_sets <- list(
  slides = c(
    "bank", "breast_cancer", "credit", "customer", "iris", "lymphography", "promoter", "spect",
    "splice", "transfusion", "voting"
  ),
  further = c("german_credit", "horse_colic", "sick", "soybean", "vehicle"),
  regression = c("boston", "airfoil"),
  # From mlbench. Of these, only other splits of Pima and Sonar helped to choose the defaults.
  unseen = c("Glass", "Ionosphere", "PimaIndiansDiabetes", "Sonar", "Vowel", "Zoo")
)

read_benchmark <- function(name) {
  folder <- Sys.getenv("LEGIBLE_DATA_DIR")
  data <- if (name %in% benchmark_sets$unseen) {
    get(utils::data(list = name, package = "mlbench", envir = environment()))
  } else if (name %in% benchmark_sets$regression) {
    utils::read.table(file.path(folder, "datasets", paste0(name, "_full.dat")))
  } else {
    path <- file.path(folder, "classification", paste0(name, ".csv"))
    utils::read.csv(path, stringsAsFactors = TRUE)
  }
  list(x = data[-ncol(data)], y = data[[ncol(data)]])
}

protocol_folds <- function(n) ((seq_len(n) - 1) * 7919) %% 10007 %% 10

# `model(x, y, new_x)` returns a matrix of probabilities, a factor, or means and sds in two columns.
# Figures are pooled over the rows; `spread` is the standard deviation of the folds' accuracies.
cross_validate <- function(data, model) {
  fold <- protocol_folds(length(data$y))
  parts <- lapply(0:9, function(k) {
    model(data$x[fold != k, ], data$y[fold != k], data$x[fold == k, ])
  })
  y <- data$y[order(fold)]
  scores <- list(accuracy = NA, spread = NA, log_loss = NA, r_squared = NA, within_2_sd = NA)
  predicted <- if (is.factor(parts[[1]])) unlist(parts) else do.call(rbind, parts)
  if (!is.factor(y)) {
    errors <- predicted[, 1] - y
    scores$r_squared <- 1 - sum(errors^2) / sum((y - mean(y))^2)
    scores$within_2_sd <- mean(abs(errors) <= 2 * predicted[, 2])
    return(scores)
  }
  if (is.matrix(predicted)) {
    scores$log_loss <- -mean(log(pmax(predicted[cbind(seq_along(y), y)], 1e-15)))
    predicted <- levels(y)[max.col(predicted, "first")]
  }
  hits <- 100 * (as.character(predicted) == as.character(y))
  scores$accuracy <- mean(hits)
  scores$spread <- stats::sd(tapply(hits, sort(fold), mean))
  scores
}

# One row for each set of the `groups` and each of the `models`.
run_benchmark <- function(groups, models, only = unlist(benchmark_sets)) {
  sets <- utils::stack(benchmark_sets[groups])
  sets <- sets[sets$values %in% only, ]
  rows <- Map(function(name, group) {
    data <- read_benchmark(name)
    message(name)
    scores <- lapply(models, function(model) as.data.frame(cross_validate(data, model)))
    cbind(group, dataset = name, model = names(models), round(do.call(rbind, scores), 4))
  }, sets$values, as.character(sets$ind))
  do.call(rbind, rows)
}

# Gaps are filled with the training median or most frequent level.
fill_gaps <- function(x, training) {
  x[] <- Map(function(values, known) {
    usual <- if (is.factor(known)) names(which.max(table(known))) else median(known, na.rm = TRUE)
    replace(values, is.na(values), usual)
  }, x, training)
  x
}

# Indicators for factors, and training z-scores for numbers.
as_design <- function(x, training) {
  do.call(cbind, Map(function(values, known) {
    if (is.factor(known)) {
      return(diag(nlevels(known))[values, , drop = FALSE])
    }
    (values - mean(known, na.rm = TRUE)) / max(sd(known, na.rm = TRUE), 1e-8)
  }, fill_gaps(x, training), training))
}

result_path <- function(name) file.path("inst", "extdata", paste0("aweml-", name, ".csv"))

write_result <- function(table, name) {
  utils::write.csv(table, result_path(name), row.names = FALSE, quote = FALSE, na = "")
}
