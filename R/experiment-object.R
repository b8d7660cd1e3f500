# The experiment object: its layout, validation and basic methods.

experiment_format_version <- 1L

run_columns <- c(dataset = "character", objective = "character", run = "integer")

front_columns <- c(
  formula = "character", core = "character", size = "integer", n_ops = "integer",
  n_nonarith = "integer", n_nested = "integer", phi = "double", complexity = "double",
  train_mse = "double", validation_mse = "double", test_mse = "double",
  on_training = "logical", on_validation = "logical"
)

as_front_table <- function(formulas) {
  new_table(Map(as.vector, formulas[names(front_columns)], front_columns), nrow(formulas))
}

# `results` has an element for each row of the plan, as complete_runs() gives them.
new_experiment <- function(settings, results) {
  runs <- experiment_plan(settings)
  fronts <- lapply(results, `[[`, "fronts")
  keys <- lapply(runs, rep, vapply(fronts, NROW, 0L))
  no_fronts <- new_table(lapply(front_columns, vector), 0)
  runs$finished <- lengths(fronts) > 0
  runs$n_distinct <- vapply(results, function(result) result$n_distinct %||% NA_integer_, 0L)
  runs$error <- vapply(results, function(result) result$error %||% NA_character_, "")
  structure(
    list(
      fronts = new_table(c(keys, bind_tables(c(list(no_fronts), fronts))), length(keys$run)),
      runs = runs, settings = settings, format_version = experiment_format_version
    ),
    class = "legible_experiment"
  )
}

# `types` names each column that must be there, without gaps, and gives its type.
has_typed_columns <- function(table, types) {
  all(vapply(names(types), function(name) {
    test <- switch(types[[name]], character = is.character, logical = is.logical, is.numeric)
    has_columns(table, name, test)
  }, NA))
}

is_experiment_settings <- function(settings) {
  described <- c(
    dataset = "character", outcome = "character", rows = "integer", predictors = "integer",
    checksum = "character"
  )
  is.list(settings) && all(
    has_typed_columns(settings[["datasets"]], described),
    is.list(settings[["objectives"]]), rlang::is_named(settings[["objectives"]]),
    is.list(settings[["control"]]) && rlang::is_bool(settings$control[["standardize"]]),
    rlang::is_scalar_integerish(settings[["seed"]], finite = TRUE),
    rlang::is_scalar_integerish(settings[["runs"]], finite = TRUE)
  ) && is_plan_size(nrow(settings$datasets), length(settings$objectives), settings$runs)
}

is_plan_size <- function(...) all(c(...) >= 1) && prod(...) <= max_experiment_runs

check_experiment <- function(x, arg = caller_arg(x), call = caller_env()) {
  check_class(x, "legible_experiment", "the result of run_experiment()", arg, call)
  check_format_version(x[["format_version"]], experiment_format_version, "experiment", call)
  sound <- c(
    fronts = has_typed_columns(x[["fronts"]], c(run_columns, front_columns)),
    runs = has_typed_columns(x[["runs"]], c(run_columns, finished = "logical")) &&
      is.character(x$runs[["error"]]),
    settings = is_experiment_settings(x[["settings"]])
  )
  if (!all(sound)) {
    fail("This experiment is damaged: see its {.field {names(sound)[!sound]}}.", "damaged", call)
  }
  x
}

#' @export
print.legible_experiment <- function(x, ...) {
  local_default_numbers()
  rlang::check_dots_empty()
  settings <- check_experiment(x)$settings
  failed <- sum(!is.na(x$runs$error))
  units <- if (settings$control$standardize) "z-scores" else "the data's units"
  cat(
    "An experiment: ", format_count(sum(x$runs$finished)), " of ", format_count(nrow(x$runs)),
    " runs finished", if (failed > 0) paste0(", ", failed, " failed (see $runs$error)"), "\n",
    "Objectives: ", toString(names(settings$objectives)), "\n",
    "Runs of each: ", settings$runs, ", from seed ", settings$seed, "\n",
    "Formulas and errors: in ", units, "\n\n",
    sep = ""
  )
  print(settings$datasets[c("dataset", "outcome", "rows", "predictors")], row.names = FALSE)
  cat("\nSee compare_objectives(), plot() and as.data.frame().\n")
  invisible(x)
}

#' @export
summary.legible_experiment <- function(object, ...) compare_objectives(object, ...)

# data.frame() passes arguments of its own to this method, so its dots cannot be checked.
#' @export
as.data.frame.legible_experiment <- function(x, ...) check_experiment(x)$fronts

#' @export
tidy.legible_experiment <- function(x, ...) {
  rlang::check_dots_empty()
  check_experiment(x)$fronts
}
