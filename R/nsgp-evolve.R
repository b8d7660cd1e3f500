#' Continue a search
#'
#' Runs more generations from where a fit stopped, on the same rows and with the same settings. The
#' fit may have been saved and reloaded. Its training front never gets worse.
#'
#' @inheritParams nsgp
#' @param fit A fit from [nsgp()].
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
  fit <- open_nsgp(fit)
  check_survivors(fit)
  control <- fit$control
  control$generations <- generations %||% control$generations
  control$max_time <- max_time %||% control$max_time
  control <- check_control(control)
  threads <- search_threads(threads, control)
  rows <- reread_rows(fit, data, validation)
  run <- list(control = control, start = start, threads = threads, began = began)
  check_family_takes(nsgp_setup(fit), run, rlang::current_env())
  run_search(nsgp_setup(fit), rows, run, earlier = fit)
}
