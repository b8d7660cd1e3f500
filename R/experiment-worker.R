# What a worker does. It gets plain data and returns plain data.

# A batch holds one data set and some of its runs. Each result is list(fronts, n_distinct), or
# list(error) for a run that failed.
run_batch <- function(batch) {
  local_caller_settings(batch$caller)
  rlang::local_options(legible.progress = FALSE)
  started <- Sys.time()
  results <- Map(function(objective, seed) {
    tryCatch(
      without_input_notes(with_private_seed(seed, run_once(batch$data, objective, batch$control))),
      error = failed_run
    )
  }, batch$objectives, batch$seeds)
  list(results = unname(results), seconds = as.double(Sys.time() - started, units = "secs"))
}

failed_run <- function(error) list(error = cli::ansi_strip(conditionMessage(error)))

run_once <- function(data, objective, control) {
  parts <- split_80_10_10(data)
  outcome <- ncol(data)
  # Any z-scoring has been done, over the whole data set.
  control$standardize <- FALSE
  fit <- nsgp(
    parts$training[-outcome], parts$training[outcome],
    objective = objective, validation = parts$validation, control = control, threads = 1,
    # Runs are compared by squared error, so they must minimise it.
    family = stats::gaussian()
  )
  # nsgp() absorbs Ctrl-C, but a run that was cut short must not pass for a finished one.
  if (fit$ending == "interrupt") rlang::interrupt()
  formulas <- mark_fronts(fit$candidates)
  formulas <- formulas[formulas$on_training | formulas$on_validation, ]
  formulas <- formulas[order(formulas$complexity, formulas$train_mse), ]
  misses <- formula_predictions(fit, formulas$formula, parts$test) - parts$test[[outcome]]
  formulas$test_mse <- undefined_as_worst(unname(colMeans(misses^2)))
  formulas$phi <- phi_of_features(formulas, published_phi)
  list(fronts = as_front_table(formulas), n_distinct = nrow(fit$candidates))
}

undefined_as_worst <- function(error) replace(error, is.na(error), Inf)

# `formulas` are those of one run.
mark_fronts <- function(formulas) {
  front_of <- function(error) {
    # Where every formula is undefined they all tie, and the simplest make the front.
    non_dominated(if (any(is.finite(error))) error else numeric(length(error)), formulas$complexity)
  }
  formulas$train_mse <- undefined_as_worst(formulas$train_mse)
  formulas$validation_mse <- undefined_as_worst(formulas$validation_mse)
  formulas$on_training <- front_of(formulas$train_mse)
  formulas$on_validation <- front_of(formulas$validation_mse)
  formulas
}
