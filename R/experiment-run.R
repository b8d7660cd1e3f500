#' Run the search many times, to compare objectives
#'
#' Runs [nsgp()] on each data set, with each objective, `runs` times. The defaults are the whole
#' experiment of Virgolin et al. (2020). [compare_objectives()] turns the result into their Table 2,
#' and [autoplot()][autoplot.legible_experiment] into their figure 4.
#'
#' @section One run:
#' The rows are split at random into 80% for training, 10% for validation and 10% for testing. Run
#' `k` of every objective has the same split, so the runs are paired. A run depends only on `seed`,
#' the data set and its name, `k`, the objective and `control`: not on the other runs, nor on where
#' it is computed. (A `max_time` that ends runs early makes them depend on the machine's speed.)
#'
#' If `control` has `standardize = TRUE`, as [nsgp_paper()] does, the paper's protocol applies:
#' every numeric column, the outcome included, is z-scored over the whole data set before it is
#' split. Formulas and errors are then in z-scores. Otherwise they are in the data's own units.
#'
#' @section Cores, hosts and schedulers:
#' With the package future, [future::plan()] chooses where the runs happen; without it they happen
#' one after another. Each run uses one thread. Workers need the same version of legible, but no
#' access to the data or to `folder`.
#'
#' ```r
#' future::plan("multisession", workers = 4)
#' future::plan("cluster", workers = c("host1", "host2"))
#' future::plan(future.batchtools::batchtools_slurm) # with, say, batch_size = 50
#' ```
#'
#' @section Stopping and resuming:
#' With a `folder`, each run is saved as it comes back. After a crash or a kill, the same call
#' computes only the runs that are missing. A folder made with other data or settings is refused.
#' `read_experiment()` opens a folder, finished or not, without running anything.
#'
#' Ctrl-C returns the runs finished so far. A run that fails gives a warning and has its message in
#' `$runs$error`; the other runs are kept, and resuming tries it again. A worker
#' that dies fails at most its own run. If future does not replace it, as before version 1.40, the
#' remaining runs happen in this process. From future 1.49, Ctrl-C also stops the workers.
#'
#' @param datasets Names from [paper_datasets()], a data frame, or a list of names and named data
#'   frames. A data frame needs at least 10 complete rows, and may hold any column that [nsgp()]
#'   accepts.
#' @param objectives `"phi"`, `"size"`, a model from [fit_phi()], or a vector or list of these. Its
#'   names label the results, and models must have one.
#' @param runs A whole number: the runs for each data set and objective. An experiment may have a
#'   million runs in all.
#' @param control The settings of the search, from [nsgp_paper()] or [nsgp_control()]. Either way
#'   it minimises squared error.
#' @param ... Must be empty.
#' @param outcome The name of the outcome column in your own data frames: one string, or several
#'   named by data set. By default it is `y` if there is such a column, and else the last column.
#'   All the other columns are predictors.
#' @param folder A string: the folder that holds the runs. `NULL` saves nothing.
#' @param seed A whole number. By default it is that of `folder` when resuming, and is otherwise
#'   drawn from R's generator, so that [set.seed()] fixes the experiment.
#' @param batch_size A whole number: how many runs a worker gets at once. By default, as many as
#'   take about two seconds, and at least one. It does not affect the results.
#' @return An object of class `legible_experiment`, which is plain data. It is a list of
#'
#' * `fronts`, also given by `as.data.frame()` and `tidy()`: a data frame of the formulas on each
#'   run's fronts. It has `dataset`, `objective` and `run`; the text, features and errors that
#'   [front()] gives; `test_mse`; `complexity`, the objective that was minimised; and the flags
#'   `on_training` and `on_validation`, which say on which front the formula lies. `phi` is always
#'   that of the published model. An error is `Inf` if the formula is undefined on some row, or if
#'   it uses a factor whose level in a test row was not among the training rows.
#' * `runs`: a data frame with a row for each run: `dataset`, `objective`, `run`, `finished`,
#'   `n_distinct` (the distinct formulas that the search ended with) and `error`.
#' * `settings`: `datasets` (a data frame with each one's size and the mean and standard deviation
#'   of its outcome), `objectives`, `runs`, `control` and `seed`.
#' @seealso `vignette("reproduction", package = "legible")`
#' @examples
#' set.seed(1)
#' experiment <- run_experiment(
#'   list("keijzer6", cars = mtcars), outcome = "mpg",
#'   runs = 5, control = nsgp_paper(population = 100, generations = 10)
#' )
#' experiment
#' compare_objectives(experiment, tau = 5)
#'
#' # Saved as it goes, so that the same call would resume it
#' folder <- tempfile()
#' quick <- nsgp_paper(population = 100, generations = 10)
#' saved <- run_experiment("pagie1", runs = 2, control = quick, folder = folder)
#' identical(read_experiment(folder), saved)
#' unlink(folder, recursive = TRUE)
#' @export
run_experiment <- function(datasets = paper_datasets(), objectives = c("phi", "size"), runs = 50,
                           control = nsgp_paper(), ..., outcome = NULL, folder = NULL, seed = NULL,
                           batch_size = NULL) {
  rlang::check_dots_empty()
  call <- rlang::current_env()
  objectives <- experiment_objectives(objectives, call)
  runs <- check_count(runs, max = max_experiment_runs)
  control <- check_control(control)
  if (!is.null(folder)) folder <- check_folder_name(folder, call)
  if (!is.null(seed)) seed <- check_count(seed, min = -.Machine$integer.max)
  if (!is.null(batch_size)) batch_size <- check_count(batch_size)
  if (is.data.frame(datasets) || is.matrix(datasets)) {
    label <- substitute(datasets)
    datasets <- stats::setNames(list(datasets), if (is.name(label)) as.character(label) else "data")
  }
  data <- experiment_data(datasets, outcome, call)
  if (!is_plan_size(length(data), length(objectives), runs)) {
    fail("{.arg runs} gives more than {format_count(max_experiment_runs)} runs in all.", "argument")
  }

  settings <- list(
    datasets = describe_datasets(data), objectives = objectives, runs = runs, control = control,
    seed = seed
  )
  store <- if (is.null(folder)) {
    memory_store(settings)
  } else {
    folder_store(folder, settings, data, call)
  }
  if (control$standardize) data <- lapply(data, z_score_columns)
  results <- complete_runs(data, store, batch_size)
  experiment <- new_experiment(store$settings, results)
  warn_of_unfinished_runs(experiment$runs)
  experiment
}

max_experiment_runs <- 1e6

experiment_objectives <- function(objectives, call) {
  is_model <- inherits(objectives, "legible_phi") || is.numeric(objectives)
  if (is_model) objectives <- list(custom = objectives)
  objectives <- labelled_list(objectives, "objectives", call)
  for (objective in objectives) check_objective(objective, "objectives", call)
  objectives
}

# A list with distinct names, in which a string without a name is its own.
labelled_list <- function(x, arg, call) {
  if (is.factor(x)) x <- as.character(x)
  if (!(is.character(x) || is.list(x)) || length(x) == 0) {
    fail_argument(x, "a character vector or a list, with at least one element", arg, call)
  }
  x <- as.list(x)
  labels <- rlang::names2(x)
  own <- labels == "" & vapply(x, is_string, NA)
  labels[own] <- unlist(x[own])
  if (any(labels == "")) {
    fail("Element {which(labels == '')[1]} of {.arg {arg}} needs a name.", "argument", call)
  }
  if (anyDuplicated(labels)) {
    fail("{.arg {arg}} has {.val {labels[anyDuplicated(labels)]}} twice.", "argument", call)
  }
  stats::setNames(x, enc2utf8(labels))
}

warn_of_unfinished_runs <- function(runs) {
  failed <- runs[!is.na(runs$error), ]
  if (nrow(failed) > 0) {
    caution(c(
      "{nrow(failed)} of {nrow(runs)} run{?s} failed. Their messages are in {.code $runs$error}.",
      x = "Run {failed$run[1]} of {.val {failed$objective[1]}} on {.val {failed$dataset[1]}}:",
      " " = "{failed$error[1]}"
    ), "failed_runs")
  }
  if (any(!runs$finished & is.na(runs$error))) {
    caution(
      "Interrupted: returning {sum(runs$finished)} of {nrow(runs)} run{?s}.", "interrupted"
    )
  }
}
