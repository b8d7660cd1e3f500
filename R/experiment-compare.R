#' Compare the objectives of an experiment
#'
#' Gives Table 2 of Virgolin et al. (2020) for any experiment: the median errors at chosen points of
#' the fronts, and paired tests of which objective does better.
#'
#' Each run has two fronts of formulas that no other beats on both complexity and error: one for the
#' training error and one for the validation error. Tied formulas all stay. In a front of `n`,
#' ordered from the most accurate, `tau` picks formula number `ceiling(n * tau / 100)`. `train_mse`
#' comes from the training front, and everything else from the validation front.
#'
#' The tests are two-sided Wilcoxon signed-rank tests, paired by run, with the normal approximation
#' and a correction for ties. Pairs with equal errors are left out, and if all are equal the p-value
#' is 1. A run counts only if every objective finished it. Holm's correction covers all the data
#' sets and values of `tau` in the table, for training and test errors separately. With fewer than
#' about 15 runs, little can be significant in a large table.
#'
#' With more than two objectives every pair is tested, and a row shows the largest p-value of its
#' pairs. A winner must beat each of the others.
#'
#' @param experiment The result of [run_experiment()]. Or, for runs made by other software, a data
#'   frame with a row for each final formula and the columns `dataset`, `objective`, `run`,
#'   `train_mse`, `validation_mse`, `test_mse` and `complexity` (the objective that was minimised).
#' @param tau Numbers above 0 and up to 100: positions on the front, from the most accurate formula
#'   to the simplest.
#' @param ... Must be empty.
#' @param objectives The names of the objectives to compare. By default, all of them.
#' @param alpha A number: the significance level, after Holm's correction.
#' @return A data frame of class `legible_comparison`, with a row for each `dataset`, `tau` and
#'   `objective`, and the columns
#'
#' * `train_mse`, `test_mse`, `phi`, `size`, `n_nonarith`, `n_nested` and `front_size`: medians over
#'   the runs, whose number is `runs`;
#' * `penalty`: the published model's intercept minus `phi`, which the paper's table calls phi;
#' * `train_p` and `test_p`: the p-values as the paper prints them, before correction;
#' * `train_p_holm` and `test_p_holm`: the corrected p-values;
#' * `train_winner` and `test_winner`: whether this objective's error is significantly the lowest.
#'
#' It prints and knits as a table with the winners in bold. See [format.legible_comparison()] for
#' Markdown and LaTeX, and [autoplot.legible_comparison()] for a plot.
#' @examples
#' # The package's own 1300 runs of the paper's experiment
#' experiment <- readRDS(system.file("extdata", "experiment-paper.rds", package = "legible"))
#' comparison <- compare_objectives(experiment, tau = 5)
#' comparison
#' with(comparison, tapply(test_winner, objective, sum))
#' @export
compare_objectives <- function(experiment, tau = c(5, 25, 50), ..., objectives = NULL,
                               alpha = 0.05) {
  rlang::check_dots_empty()
  rlang::check_required(experiment)
  call <- rlang::current_env()
  tau <- check_taus(tau, call)
  alpha <- check_number(alpha, min = 0, max = 1, above = TRUE)
  fronts <- paired_fronts(experiment, objectives, call)

  picks <- bind_tables(lapply(tau, pick_at_tau, fronts = fronts))
  cells <- lapply(group_rows(picks, c("dataset", "tau")), function(rows) {
    cell <- picks[rows, ]
    cell <- cell[order(cell$run), ]
    split(cell, factor(cell$objective, unique(fronts$objective)))
  })
  table <- bind_tables(lapply(unlist(cells, recursive = FALSE), summarise_picks))
  train <- test_cells(cells, "train_mse", alpha)
  test <- test_cells(cells, "test_mse", alpha)
  table <- cbind(
    table,
    train_p = train$p, test_p = test$p, train_p_holm = train$holm, test_p_holm = test$holm,
    train_winner = train$winner, test_winner = test$winner
  )
  class(table) <- c("legible_comparison", "data.frame")
  table
}

check_taus <- function(tau, call) {
  if (!is.numeric(tau) || length(tau) == 0 || anyNA(tau) || any(tau <= 0 | tau > 100)) {
    fail_argument(tau, "numbers above 0 and up to 100", "tau", call)
  }
  unique(as.double(tau))
}

# The row numbers of each combination of `columns`, whose values go in order of first appearance.
group_rows <- function(table, columns) {
  codes <- lapply(table[columns], function(values) match(values, unique(values)))
  unname(split(seq_len(nrow(table)), codes, drop = TRUE, lex.order = TRUE))
}

# The fronts of the chosen objectives, in that order, for the runs that they all finished.
paired_fronts <- function(experiment, objectives, call) {
  if (is.data.frame(experiment)) {
    fronts <- foreign_fronts(experiment, call)
    known <- unique(fronts$objective)
  } else {
    fronts <- check_experiment(experiment, "experiment", call)$fronts
    known <- names(experiment$settings$objectives)
  }
  objectives <- check_subset(objectives, known, "objectives", call)
  fronts <- fronts[fronts$objective %in% objectives, ]
  pairs <- group_rows(fronts, c("dataset", "run"))
  complete <- vapply(pairs, function(rows) all(objectives %in% fronts$objective[rows]), NA)
  if (!any(complete)) fail("No run has finished for every objective.", call = call)
  if (!all(complete)) {
    notify("Leaving out {sum(!complete)} run{?s} that not every objective finished.", "unpaired")
  }
  fronts <- fronts[unlist(pairs[complete]), ]
  fronts[order(match(fronts$objective, objectives)), ]
}

# NULL stands for all the choices.
check_subset <- function(x, choices, arg, call) {
  if (is.null(x)) {
    return(choices)
  }
  if (!is.character(x) || length(x) == 0 || !all(x %in% choices)) {
    fail("{.arg {arg}} must be some of {.val {choices}}.", "argument", call)
  }
  unique(x)
}

foreign_fronts <- function(formulas, call) {
  formulas <- as_table(formulas, "experiment", call)
  errors <- c("train_mse", "validation_mse", "test_mse")
  require_columns(formulas, c(names(run_columns), errors, "complexity"), "experiment", call)
  if (nrow(formulas) == 0) fail("{.arg experiment} has no rows.", call = call)
  numbers <- intersect(c(errors, "complexity", summarised_features), names(formulas))
  for (name in numbers) {
    if (!is.numeric(formulas[[name]])) fail_column(name, "is not numeric", "Convert it.", call)
  }
  for (name in c(names(run_columns), "complexity")) {
    if (anyNA(formulas[[name]])) fail_column(name, "has missing values", "Fill them in.", call)
  }
  formulas[setdiff(summarised_features, numbers)] <- NA_real_
  formulas[c("dataset", "objective")] <- lapply(formulas[c("dataset", "objective")], as.character)
  formulas$test_mse <- undefined_as_worst(formulas$test_mse)
  formulas <- formulas[union(names(run_columns), c(numbers, summarised_features))]
  runs <- group_rows(formulas, names(run_columns))
  bind_tables(lapply(runs, function(rows) mark_fronts(formulas[rows, ])))
}

summarised_features <- c("phi", "size", "n_nonarith", "n_nested")

# For each run, the row of `fronts` at `tau` and the size of that front.
front_members <- function(fronts, tau, flag = "on_validation", error = "validation_mse") {
  members <- lapply(group_rows(fronts, names(run_columns)), function(rows) {
    rows <- rows[fronts[[flag]][rows]]
    rows[order(fronts[[error]][rows])]
  })
  row <- vapply(members, function(rows) rows[tau_position(length(rows), tau)][1], 0L)
  list(row = row, front_size = lengths(members))
}

pick_at_tau <- function(fronts, tau) {
  validation <- front_members(fronts, tau)
  picks <- fronts[validation$row, c(names(run_columns), "test_mse", summarised_features)]
  picks$train_mse <- fronts$train_mse[front_members(fronts, tau, "on_training", "train_mse")$row]
  picks$front_size <- validation$front_size
  picks$tau <- tau
  picks
}

summarise_picks <- function(picks) {
  columns <- c("train_mse", "test_mse", summarised_features, "front_size")
  medians <- lapply(picks[columns], function(values) stats::median(as.double(values)))
  penalty <- published_phi[["(Intercept)"]] - medians$phi
  c(
    picks[1, c("dataset", "objective", "tau")], append(medians, list(penalty = penalty), after = 3),
    runs = nrow(picks)
  )
}
