# Where finished runs are kept. A store is list(settings, results, save): the settings with their
# seed, the result so far for each row of the plan, and a function that keeps a new one.
#
# A folder holds settings.rds and, for each finished run, a file named after its row of the plan.

#' @rdname run_experiment
#' @export
read_experiment <- function(folder) {
  rlang::check_required(folder)
  call <- rlang::current_env()
  folder <- check_folder_name(folder, call)
  if (!file.exists(settings_file(folder))) {
    fail("{.file {folder}} holds no experiment: it has no {.file settings.rds}.", "folder")
  }
  settings <- read_folder_header(folder, call)$settings
  new_experiment(settings, read_saved_runs(folder, settings, call))
}

check_folder_name <- function(folder, call) {
  if (!is_string(folder) || !nzchar(folder)) {
    fail_argument(folder, "the name of a folder", "folder", call)
  }
  path.expand(folder)
}

settings_file <- function(folder) file.path(folder, "settings.rds")

run_file <- function(folder, row) file.path(folder, sprintf("run-%07d.rds", row))

# Each run records this, so that a file from another experiment is not taken for one of these.
folder_identity <- function(folder) unname(tools::md5sum(settings_file(folder)))

with_seed_drawn <- function(settings) {
  settings$seed <- settings$seed %||% sample.int(.Machine$integer.max, 1)
  settings
}

memory_store <- function(settings) {
  list(
    settings = with_seed_drawn(settings),
    results = vector("list", nrow(experiment_plan(settings))), save = function(row, result) NULL
  )
}

folder_store <- function(folder, settings, data, call) {
  if (!file.exists(settings_file(folder))) create_folder(folder, with_seed_drawn(settings), call)
  header <- read_folder_header(folder, call)
  check_same_settings(settings, header$settings, data, folder, call)
  results <- read_saved_runs(folder, header$settings, call)
  if (any(lengths(results) == 0) && header$version != legible_version()) {
    caution(c(
      "{.file {folder}} was started with legible {header$version}, not {legible_version()}.",
      i = "The remaining runs may not be those that the first version would give."
    ), "version")
  }
  identity <- folder_identity(folder)
  save <- function(row, result) {
    record <- list(experiment = identity, row = row, result = result)
    write_record(record, run_file(folder, row), call)
  }
  list(settings = header$settings, results = results, save = save)
}

create_folder <- function(folder, settings, call) {
  if (utils::file_test("-f", folder) || length(dir(folder)) > 0) {
    fail(c(
      "{.file {folder}} is in use, but not by an experiment: it has no {.file settings.rds}.",
      i = "Give a new or empty {.arg folder}."
    ), "folder", call)
  }
  write_record(list(version = legible_version(), settings = settings), settings_file(folder), call)
}

write_record <- function(record, path, call) {
  record$format_version <- experiment_format_version
  write_atomically(path, function(partial) saveRDS(record, partial), call)
}

# NULL unless the file is whole and holds a list.
read_record <- function(path) {
  record <- NULL
  if (is.null(first_problem(record <- readRDS(path))) && is.list(record)) record
}

read_folder_header <- function(folder, call) {
  header <- read_record(settings_file(folder))
  if (!is.null(header)) {
    version <- header[["format_version"]]
    check_format_version(version, experiment_format_version, "experiment folder", call)
  }
  if (!is_string(header[["version"]]) || !is_experiment_settings(header[["settings"]])) {
    fail("{.file {settings_file(folder)}} is damaged.", "damaged", call)
  }
  header
}

# A setting that was added after a folder was made has its default there.
with_newer_settings <- function(control) {
  defaults <- if (identical(control$method, "paper")) nsgp_paper() else nsgp_control()
  added <- setdiff(names(defaults), names(control))
  control[added] <- defaults[added]
  control
}

check_same_settings <- function(wanted, saved, data, folder, call) {
  saved$control <- with_newer_settings(saved$control)
  # Folders of release 0.1.0 hold checksums of every bit.
  if (!identical(saved$datasets$checksum, wanted$datasets$checksum)) {
    wanted$datasets$checksum <- unname(vapply(data, table_checksum, "", rounded = identity))
  }
  essentials <- function(settings) {
    # Means and deviations may differ in their last bit between machines; checksums do not.
    settings$datasets <- settings$datasets[c("dataset", "checksum")]
    settings$control <- unclass(settings$control)[names(wanted$control)]
    settings
  }
  compared <- names(Filter(Negate(is.null), wanted))
  same <- mapply(identical, essentials(wanted)[compared], essentials(saved)[compared])
  if (!all(same)) {
    fail(c(
      "{.file {folder}} was made with other settings: {.arg {compared[!same]}} {?differs/differ}.",
      i = "Give another {.arg folder}, or see {.code read_experiment(folder)$settings}."
    ), "folder", call)
  }
}

read_saved_runs <- function(folder, settings, call) {
  results <- vector("list", nrow(experiment_plan(settings)))
  saved <- which(file.exists(run_file(folder, seq_along(results))))
  results[saved] <- lapply(saved, read_saved_run, folder, folder_identity(folder), call)
  damaged <- run_file(folder, saved[lengths(results[saved]) == 0])
  if (length(damaged) > 0) {
    caution(c(
      "Ignoring {length(damaged)} damaged or foreign run{?s}: {.file {damaged}}.",
      i = "{.fn run_experiment} computes missing runs again."
    ), "damaged_runs")
  }
  results
}

read_saved_run <- function(row, folder, identity, call) {
  record <- read_record(run_file(folder, row))
  version <- record[["format_version"]]
  if (!rlang::is_scalar_integerish(version, finite = TRUE) || version < 1) {
    return(NULL)
  }
  check_format_version(version, experiment_format_version, "experiment folder", call)
  belongs <- identical(record[["experiment"]], identity) && identical(record[["row"]], row)
  if (belongs && is_run_result(record[["result"]])) record$result
}

is_run_result <- function(result) {
  is.list(result) && has_typed_columns(result[["fronts"]], front_columns) &&
    nrow(result$fronts) > 0 && rlang::is_scalar_integer(result[["n_distinct"]])
}
