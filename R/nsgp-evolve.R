#' Continue a search
#'
#' Runs more generations from where a fit stopped, on the same rows and with the same settings. The
#' fit may have been saved and reloaded. Its training front never gets worse.
#'
#' @inheritParams front
#' @inheritParams nsgp
#' @param generations How many more generations to run. By default, as many as the fit's control.
#' @param max_time Seconds after which to stop. By default, that of the fit's control.
#' @param data,validation The data frames that the fit was made from, if it did not keep them.
#' @return A new fit; the original is unchanged.
#' @examples
#' set.seed(1)
#' fit <- nsgp(Volume ~ ., trees, control = nsgp_control(generations = 5))
#' evolve(fit, generations = 30, start = "Girth^2 * Height")
#' @export
evolve <- function(fit, generations = NULL, max_time = NULL, start = NULL, threads = NULL,
                   data = NULL, validation = NULL) {
  began <- elapsed_seconds()
  check_nsgp(fit)
  check_survivors(fit)
  control <- fit$control
  control$generations <- generations %||% control$generations
  control$max_time <- max_time %||% control$max_time
  control <- check_control(control)
  threads <- check_threads(threads)
  input <- reread_training(fit, data)
  further <- NULL
  if (has_validation(fit) && length(unpack_rows(fit$split$held_out)) == 0) {
    validation <- data_or_kept(validation, fit$validation_data, "validation")
    further <- read_validation(fit$blueprint, validation)
  } else if (!is.null(validation)) {
    fail("This fit was not made with a {.arg validation} data frame.", "argument")
  }
  check_same_rows(fit, input, further)
  run_search(fit, input, further, control, start, threads, began)
}

reread_training <- function(fit, data, call = caller_env()) {
  data <- fitted_rows(fit, data, call)
  x <- read_predictors(fit$blueprint$predictors, data, arg = "data", call = call)
  y <- read_outcome(fit$blueprint$outcome, data, arg = "data", call = call)
  if (nrow(data) != nobs(fit) || anyNA(x) || anyNA(y)) fail_other_rows("data", call)
  list(x = x, y = y, data = data)
}

# Old and new formulas are compared by their errors, which is only fair on the same rows.
check_same_rows <- function(fit, input, further, call = caller_env()) {
  tables <- engine_tables(fit, input, further)
  chosen <- front_table(fit)[fit$choice$row, ]
  reproduces <- function(table, data, stored) {
    observed <- table$outcome[table$rows]
    predicted <- formula_predictions(fit, chosen$formula, data, "data", call)[table$rows]
    error <- stats::weighted.mean((observed - predicted)^2, table$weights)
    !is.finite(stored) || isTRUE(abs(error - stored) <= 1e-4 * stored + 1e-18 * mean(observed^2))
  }
  if (!reproduces(tables$training, input$data, chosen$train_mse)) fail_other_rows("data", call)
  if (!is.null(further) && !reproduces(tables$validation, further$data, chosen$validation_mse)) {
    fail_other_rows("validation", call)
  }
}

fail_other_rows <- function(arg, call) {
  fail(c(
    "{.arg {arg}} must be the rows that the fit was made from.",
    i = "To search other data from these formulas, pass them to {.fn nsgp} as {.arg start}."
  ), "argument", call)
}
