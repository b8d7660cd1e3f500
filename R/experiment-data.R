# An experiment's data sets: reading, describing, scaling and splitting them.

# A named list of tables of doubles and factors, each with its outcome last.
experiment_data <- function(datasets, outcome, call) {
  datasets <- labelled_list(datasets, "datasets", call)
  outcomes <- outcome_names(outcome, names(Filter(Negate(is.character), datasets)), call)
  Map(function(dataset, name) {
    withCallingHandlers(
      if (is.character(dataset)) {
        paper_data(check_choice(dataset, paper_datasets(), "datasets", call = NULL))
      } else {
        read_own_dataset(dataset, outcomes[[name]])
      },
      legible_error = function(error) {
        kind <- sub("^legible_error_", "", class(error)[1])
        fail("Cannot use the data set {.val {name}}.", kind, call, parent = error)
      }
    )
  }, datasets, names(datasets))
}

# A list by data set, with nothing where the default applies.
outcome_names <- function(outcome, own_datasets, call) {
  if (is_string(outcome) && is.null(names(outcome)) && length(own_datasets) > 0) {
    outcome <- rlang::rep_named(own_datasets, outcome)
  }
  valid <- is.character(outcome) && !anyNA(outcome) && all(rlang::names2(outcome) %in% own_datasets)
  if (!is.null(outcome) && !valid) {
    wanted <- "a column of your own data frames, or several such names labelled by data set"
    fail_argument(outcome, wanted, "outcome", call)
  }
  as.list(outcome)
}

read_own_dataset <- function(data, outcome) {
  data <- as_table(data, "datasets", call = NULL)
  if (ncol(data) < 2) fail("It needs an outcome and at least one predictor.", call = NULL)
  check_column_names(names(data), call = NULL)
  outcome <- outcome %||% if ("y" %in% names(data)) "y" else names(data)[ncol(data)]
  require_columns(data, c(names(data), outcome), "datasets", call = NULL)
  read <- read_training(
    data[names(data) != outcome], data[outcome], NULL, NULL, rlang::quo(NULL),
    classes = FALSE, drop_incomplete = TRUE, call = NULL
  )
  if (nrow(read$x) < 10) {
    fail("It has {nrow(read$x)} complete row{?s}, but an 80/10/10 split needs 10.", call = NULL)
  }
  new_table(c(read$x, stats::setNames(list(read$y), outcome)), nrow(read$x))
}

describe_datasets <- function(data) {
  describe <- function(table, name) {
    y <- table[[ncol(table)]]
    data.frame(
      dataset = name, outcome = names(table)[ncol(table)], rows = nrow(table),
      predictors = ncol(table) - 1L, mean = mean(y), sd = population_sd(y),
      checksum = table_checksum(table)
    )
  }
  bind_tables(Map(describe, data, names(data)))
}

# From the values' own bytes, as serialised objects differ between versions of R.
table_checksum <- function(table, rounded = without_last_bits) {
  file <- tempfile()
  on.exit(unlink(file))
  connection <- file(file, "wb")
  for (column in c(list(names(table)), table)) {
    column <- if (is.double(column)) rounded(column) else to_utf8(as.character(column))
    writeBin(column, connection, endian = "little", useBytes = TRUE)
  }
  close(connection)
  unname(tools::md5sum(file))
}

# Processors differ in the last bit of a decimal that R parses, but not in its first 15 digits.
without_last_bits <- function(x) sprintf("%.15g", x)

population_sd <- function(x) sqrt(mean((x - mean(x))^2))

z_score_columns <- function(table) {
  z_score <- function(x) {
    spread <- population_sd(x)
    (x - mean(x)) / if (spread > 0) spread else 1
  }
  new_table(lapply(table, function(x) if (is.factor(x)) x else z_score(x)), nrow(table))
}

split_80_10_10 <- function(table) {
  tenth <- round(nrow(table) / 10)
  parts <- rep(c("test", "validation", "training"), c(tenth, tenth, nrow(table) - 2 * tenth))
  lapply(split(seq_len(nrow(table)), sample(parts)), take_rows, table = table)
}

# Like rbind(), but quick for thousands of tables with the same columns.
bind_tables <- function(tables) {
  stack <- function(name) unlist(lapply(tables, .subset2, name), use.names = FALSE)
  columns <- lapply(stats::setNames(nm = names(tables[[1]])), stack)
  new_table(columns, length(columns[[1]]))
}
