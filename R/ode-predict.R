#' Paths of a system of differential equations
#'
#' Integrates the equations with [deSolve::ode()]: from each series' fitted initial state, or from
#' the one that you give.
#'
#' A confidence band is for the true path. It allows for the errors of the constants and the fitted
#' initial state, to first order, and for rival systems, each by its probability. So it widens where
#' they disagree, as beyond the data or from a new initial state. For a new series it also allows
#' for how the constants differ among series. A prediction band adds the noise of a measurement.
#'
#' @param object A fit from [nsgp_ode()].
#' @param newdata `NULL`, or a data frame with the time, any inputs that the equations read, and
#'   perhaps the group. Inputs are interpolated between its rows, and in the fit's data before them.
#' @param times In place of `newdata`: times of the same kind as in the data, for every series.
#'   With neither, the rows of the data.
#' @param initial `NULL`, or named numbers: the states at the first of the times. Without a group
#'   in `newdata` they start one new series, whose constants are the medians. States that the fit
#'   was given as `initial` may be left out.
#' @param interval `"none"`, `"confidence"` or `"prediction"`.
#' @param level The coverage of a band, between 0 and 1.
#' @inheritParams summary.nsgp_ode
#' @return A data frame with the group, the time, and a column for each state. A band adds two for
#'   each, as in `hare_lower` and `hare_upper`. A path that blows up is `NA` from there on, with a
#'   warning.
#' @examples
#' set.seed(1)
#' fit <- nsgp_ode(circumference ~ 1, Orange,
#'   time = "age", template = ~ r * circumference * (1 - circumference / K[Tree])
#' )
#' predict(fit, data.frame(Tree = 1:2, age = 2000), interval = "prediction")
#' predict(fit, times = c(0, 500, 1000), initial = c(circumference = 10))
#' @export
predict.nsgp_ode <- function(object, newdata = NULL, times = NULL, initial = NULL,
                             interval = c("none", "confidence", "prediction"), level = 0.95,
                             which = NULL, ...) {
  rlang::check_dots_empty()
  call <- rlang::current_env()
  fit <- open_ode(object)
  interval <- check_choice(interval, c("none", "confidence", "prediction"))
  if (interval == "none" && !missing(level)) {
    fail("{.arg level} needs an {.arg interval}.", "argument")
  }
  level <- check_share(level)
  system <- select_system(fit, which)
  request <- path_request(fit, newdata, times, initial, call)
  paths <- system_paths(fit, system, request, interval != "none", call)
  if (anyNA(paths$mean[!is.na(request$time), ])) {
    caution("The path blows up or becomes undefined, and is missing from there on.", "undefined")
  }
  columns <- as.data.frame(paths$mean)
  if (interval != "none") {
    rivals <- if (is.null(which)) fit$systems else list(system)
    columns <- cbind(columns, path_bands(fit, rivals, paths, request, interval, level, call))
  }
  new_table(c(request$shown, columns), length(request$time))
}

times_table <- function(term, times, arg, call) {
  if (!is.atomic(times) || length(times) == 0) fail_argument(times, "a vector of times", arg, call)
  new_table(stats::setNames(list(times), term$columns), length(times))
}

read_times <- function(term, times, arg, call) {
  read_predictors(list(term), times_table(term, times, arg, call), arg = arg, call = call)[[1]]
}

# The rows to predict: their `time`, their `series` by position (0 for a new one), the `run` that
# they belong to, the columns to be `shown`, and any `newdata` and `initial` state.
path_request <- function(fit, newdata, times, initial, call) {
  given <- requested_rows(fit, newdata, times, is_new = !is.null(initial), call)
  labels <- if (!is.null(fit$group)) given[[fit$group$name]]
  if (is.null(labels)) {
    run <- series <- rep(if (is.null(fit$group)) 1 else 0, nrow(given))
  } else {
    series <- match(as.character(labels), fit$group$levels, 0)
    run <- match(labels, labels)
  }
  list(
    time = read_predictors(list(fit$time), given, call = call)[[1]], series = series, run = run,
    shown = given[intersect(c(fit$group$name, fit$time$name), names(given))],
    newdata = if (!is.null(newdata)) given, initial = check_initial_state(initial, fit, call)
  )
}

# Rows without a group are repeated for every series, unless they are for a new one.
requested_rows <- function(fit, newdata, times, is_new, call) {
  if (!is.null(newdata) && !is.null(times)) {
    fail("Give {.arg newdata} or {.arg times}, not both.", "argument", call)
  }
  given <- if (!is.null(times)) {
    times_table(fit$time, times, "times", call)
  } else {
    as_table(newdata %||% own_times(fit, is_new), "newdata", call)
  }
  group <- fit$group
  if (is.null(group) || is_new || group$name %in% names(given)) {
    return(given)
  }
  labels <- factor(rep(group$levels, each = nrow(given)), group$levels)
  rows <- rep(seq_len(nrow(given)), length(group$levels))
  new_table(c(pick_rows(given, rows), stats::setNames(list(labels), group$name)), length(rows))
}

own_times <- function(fit, is_new) {
  rows <- in_data_order(fit$rows)
  times <- if (is_new) sort(unique(fit$rows$time)) else fit$rows$time[rows]
  if (!is.null(fit$time[["time"]])) times <- term_times(fit$time, times)
  columns <- stats::setNames(list(times), fit$time$name)
  if (!is_new && !is.null(fit$group)) {
    columns[[fit$group$name]] <- factor(fit$group$levels, fit$group$levels)[fit$rows$series[rows]]
  }
  new_table(columns, length(times))
}

check_initial_state <- function(initial, fit, call) {
  if (is.null(initial)) {
    return(NULL)
  }
  states <- fit$states$name
  values <- unlist(initial)
  if (is.null(names(values)) && length(values) == length(states)) names(values) <- states
  needed <- setdiff(states, names(fit$systems[[1]]$initial))
  is_sound <- is.numeric(values) && rlang::is_dictionaryish(values) &&
    all(is.finite(values), names(values) %in% states, needed %in% names(values))
  if (!is_sound) {
    fail("{.arg initial} must have one number for each state: {.val {states}}.", "argument", call)
  }
  values
}

# Rivals that are less probable than this do not widen a band.
least_rival_weight <- 0.01

# The `systems` count by their probabilities, and the first is the one whose `paths` these are.
path_bands <- function(fit, systems, paths, request, interval, level, call) {
  weights <- exp(systems[[1]]$description - vapply(systems, `[[`, 0, "description"))
  squares <- paths$variance
  total <- 1 + 0 * squares
  for (rival in which(weights > least_rival_weight)[-1]) {
    # A rival may read an input that the chosen system does not, and that was not given.
    other <- tryCatch(
      system_paths(fit, systems[[rival]], request, TRUE, call),
      legible_error_input = function(cause) list(mean = NA, variance = NA)
    )
    square <- other$variance + (other$mean - paths$mean)^2
    squares <- squares + ifelse(is.na(square), 0, weights[rival] * square)
    total <- total + ifelse(is.na(square), 0, weights[rival])
  }
  bands <- lapply(seq_len(nrow(fit$states)), function(state) {
    mean <- paths$mean[, state]
    is_noisy <- interval == "prediction" && fit$states$is_measured[state]
    noise <- is_noisy * paths$sigma[state] * noise_spread(mean, fit$states$floor[state])
    half <- stats::qt((1 + level) / 2, paths$df) * sqrt(squares[, state] / total[, state] + noise^2)
    least <- ifelse(are_amounts(fit, systems[[1]])[state] & mean >= 0, 0, -Inf)
    ends <- lapply(list(pmax(mean - half, least), mean + half), unname)
    stats::setNames(ends, paste0(fit$states$name[state], c("_lower", "_upper")))
  })
  new_table(unlist(bands, recursive = FALSE), length(request$time))
}
