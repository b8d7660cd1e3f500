#' The paper's data sets and published results
#'
#' `paper_data()` returns one of the 13 regression problems of Virgolin et al. (2020).
#' `paper_datasets()` lists them, and `paper_results()` returns the paper's Table 2.
#'
#' @section Where the data come from:
#' Most of the files have no licence that lets the package ship them. They are looked for
#'
#' 1. in the folder named by the environment variable `LEGIBLE_DATA_DIR`, as
#'    `datasets/<name>_full.dat`;
#' 2. in the cache, `tools::R_user_dir("legible", "cache")`, which holds at most 6 MB and may be
#'    deleted at any time;
#' 3. in a fixed commit of the authors' repository,
#'    <https://github.com/MaLeLabTs/GPFormulasInterpretability>, from which they are downloaded
#'    into the cache. The option `legible.data_url` names a mirror to use instead.
#'
#' Each file is checked against its checksum. A download that is missing, cut short or altered
#' gives an error and leaves nothing in the cache.
#'
#' These need no network:
#'
#' * `"keijzer6"` and `"pagie1"` lie on a grid, and are generated exactly.
#' * `"boston"` is `MASS::Boston` (Harrison and Rubinfeld, 1978).
#' * `"diabetes"` (Efron, Hastie, Johnstone and Tibshirani, 2004) is the copy in the package lars,
#'   returned to its original units.
#' * `"korns12"`, `"nguyen7"` and `"vladislavleva4"` are random samples. When the authors' sample
#'   cannot be downloaded, another is generated from the same equation, and a message says so.
#'
#' @param name A string: one of `paper_datasets()`.
#' @param generate A flag. `TRUE` generates a synthetic problem without looking for the authors'
#'   file. The sample is always the same, and does not use the session's random numbers.
#' @return `paper_data()`: a data frame in the original units, with predictors `x1`, `x2`, ... and
#'   the outcome `y`.
#'
#'   `paper_datasets()`: a character vector in the paper's order, the five synthetic problems first.
#'
#'   `paper_results()`: a data frame with a row for each `dataset`, `objective` and `tau`. It holds
#'   the medians `train_mse`, `test_mse`, `penalty` (the paper's column "phi": the intercept of
#'   the interpretability model minus [phi_score()]), `size` and `front_size`, and the p-values
#'   `train_p` and `test_p` before correction. For the size objective the published `penalty` was
#'   computed with other coefficients, so it cannot be compared with that of the phi objective.
#' @references Virgolin M, De Lorenzo A, Medvet E, Randone F (2020). Learning a formula of
#'   interpretability to learn interpretable formulas. *Parallel Problem Solving from Nature XVI*.
#'   \doi{10.1007/978-3-030-58115-2_6}
#' @examples
#' paper_datasets()
#' head(paper_data("keijzer6"))
#' head(paper_data("korns12", generate = TRUE))
#' subset(paper_results(), dataset == "airfoil")
#' @export
paper_data <- function(name, generate = FALSE) {
  rlang::check_required(name)
  name <- check_choice(check_string(name), paper_datasets(), "name")
  generate <- check_flag(generate)
  if (generate && !name %in% names(synthetic_generators)) {
    fail(c(
      "{.val {name}} is measured data, so {.arg generate} must be FALSE.",
      i = "The synthetic problems are {.val {names(synthetic_generators)}}."
    ), "argument")
  }
  data <- if (generate) generate_problem(name) else load_paper_data(name, rlang::current_env())
  columns <- lapply(data, as.double)
  names(columns) <- c(paste0("x", seq_len(ncol(data) - 1)), "y")
  as.data.frame(columns)
}

#' @rdname paper_data
#' @export
paper_datasets <- function() {
  c(
    names(synthetic_generators), "airfoil", "boston", "diabetes", "dowchemical", "energycooling",
    "energyheating", "tower", "yacht"
  )
}

#' @rdname paper_data
#' @export
paper_results <- function() {
  utils::read.csv(system.file("extdata", "paper-table2.csv", package = "legible", mustWork = TRUE))
}

load_paper_data <- function(name, call) {
  path <- paste0("datasets/", name, "_full.dat")
  file <- local_outside_file(path, call)
  if (!is.null(file)) {
    read_paper_file(file, name, call)
  } else if (name %in% names(packaged_problems)) {
    packaged_problems[[name]]$load(call)
  } else if (name %in% gridded_problems) {
    generate_problem(name)
  } else if (name %in% names(synthetic_generators)) {
    download_or_generate(name, path, call)
  } else {
    read_paper_file(download_outside_file(path, call), name, call)
  }
}

download_or_generate <- function(name, path, call) {
  tryCatch(
    read_paper_file(download_outside_file(path, call), name, call),
    legible_error_download = function(error) {
      notify(c(
        "The authors' sample of {.val {name}} cannot be downloaded.",
        i = "Using another sample from the same equation, as {.code generate = TRUE} does."
      ), "generated")
      generate_problem(name)
    }
  )
}

# Only the authors' files have a checksum, so the shape of the other two is checked here.
read_paper_file <- function(file, name, call) {
  force(file)
  data <- NULL
  problem <- first_problem(data <- utils::read.table(file, colClasses = "numeric"))
  shape <- packaged_problems[[name]]$shape %||% dim(data)
  if (!is.null(problem) || !identical(dim(data), shape) || !all(is.finite(as.matrix(data)))) {
    fail(c(
      "{.file {file}} is not the {.val {name}} data: it has been cut short or altered.",
      i = "It must hold {shape[1]} lines of {shape[2]} numbers, separated by spaces."
    ), "checksum", call)
  }
  data
}

suggested_data <- function(name, package, call) {
  if (!nzchar(system.file(package = package))) {
    fail(c(
      "The {.val {tolower(name)}} data come from the package {.pkg {package}}.",
      i = "Install it with {.code install.packages(\"{package}\")}."
    ), "missing_package", call)
  }
  holder <- new.env()
  utils::data(list = name, package = package, envir = holder)
  holder[[name]]
}

# lars centres and scales each predictor. The original range and precision undo that.
unscaled_diabetes <- function(call) {
  diabetes <- suggested_data("diabetes", "lars", call)
  low <- c(19, 1, 18, 62, 97, 41.6, 22, 2, 3.2581, 58)
  high <- c(79, 2, 42.2, 133, 301, 242.4, 99, 9.09, 6.107, 124)
  digits <- c(0, 0, 1, 2, 0, 1, 1, 2, 4, 0)
  unscale <- function(j) {
    x <- unclass(diabetes$x)[, j]
    round(low[j] + (high[j] - low[j]) * (x - min(x)) / diff(range(x)), digits[j])
  }
  data.frame(vapply(seq_along(low), unscale, numeric(nrow(diabetes))), diabetes$y)
}

packaged_problems <- list(
  boston = list(shape = c(506L, 14L), load = function(call) suggested_data("Boston", "MASS", call)),
  diabetes = list(shape = c(442L, 11L), load = unscaled_diabetes)
)
