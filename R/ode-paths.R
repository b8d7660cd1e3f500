# Integrating a stored system, for predictions and plots.

# The share of a standard error by which the unknowns are moved to find a path's variance.
nudge <- 1e-3

# For the rows of a path_request(): the `mean` of each state, and if asked its `variance`.
system_paths <- function(fit, system, request, has_variance, call) {
  uncertainty <- if (has_variance) system_uncertainty(fit, system)
  mean <- matrix(NA_real_, length(request$time), nrow(fit$states))
  colnames(mean) <- fit$states$name
  variance <- mean
  rates <- rate_calls(fit, system)
  read <- unlist(lapply(c(rates, lapply(system$initial, parse_code)), all.vars))
  timed <- which(!is.na(request$time))
  for (rows in split(timed, request$run[timed])) {
    starts <- path_starts(fit, system, request, rows, uncertainty, call)
    inputs <- path_inputs(fit, request, rows, read, starts[[1]]$time, call)
    for (start in starts) {
      paths <- integrate_variants(rates, system, start, inputs, request$time[start$rows])
      # Only the solver's error can take these below zero.
      is_kept <- system$stays_positive &
        !any(start$values[fit$states$name[are_amounts(fit, system)]] < 0, na.rm = TRUE)
      mean[start$rows, ] <- paths[, 1, ]
      mean[start$rows, is_kept] <- pmax(mean[start$rows, is_kept], 0)
      moved <- sweep(paths, c(1, 3), matrix(paths[, 1, ], length(start$rows))) / nudge
      variance[start$rows, ] <- apply(moved^2, c(1, 3), sum)
    }
  }
  list(mean = mean, variance = variance, sigma = uncertainty$sigma, df = uncertainty$df)
}

# Where the paths to some `rows` of one series begin. Each start has its `rows`, its `time`, the
# `values` of the states and constants, and the `root` of their covariance. A state that is NA
# follows from the system's formula for it.
path_starts <- function(fit, system, request, rows, uncertainty, call) {
  series <- request$series[rows[1]]
  times <- request$time[rows]
  if (series == 0 || !is.null(request$initial)) {
    return(list(new_start(fit, system, request, rows, uncertainty, call)))
  }
  pieces <- which(fit$rows$series[fit$first_rows] == series)
  place <- findInterval(times, fit$rows$time[fit$first_rows[pieces]])
  if (any(place == 0)) {
    fail(c(
      "A path cannot be followed back before the start of its series.",
      i = "Give the state at the earliest time as {.arg initial}."
    ), "argument", call)
  }
  unname(Map(function(own, piece) {
    first <- fit$first_rows[piece]
    values <- c(system$path[first, ], series_constants(system, series))
    names(values)[seq_len(nrow(fit$states))] <- fit$states$name
    root <- if (!is.null(uncertainty)) uncertainty$piece(piece)
    list(rows = own, time = fit$rows$time[first], values = values, root = root)
  }, split(rows, place), pieces[sort(unique(place))]))
}

new_start <- function(fit, system, request, rows, uncertainty, call) {
  series <- request$series[rows[1]]
  states <- stats::setNames(rep(NA_real_, nrow(fit$states)), fit$states$name)
  states[names(request$initial)] <- request$initial
  if (!all(names(states)[is.na(states)] %in% names(system$initial))) {
    fail("A series that the fit has not seen needs {.arg initial}.", "argument", call)
  }
  root <- if (!is.null(uncertainty)) uncertainty$series(max(series, 1))
  if (!is.null(root) && series == 0 && any(system$differs)) {
    root[system$differs, ] <- 0
    spread <- eigen(stats::cov(system$constants), symmetric = TRUE)
    sizes <- sqrt(pmax(spread$values, 0) * (1 + 1 / nrow(system$constants)))
    root <- cbind(root, t(t(spread$vectors) * sizes))
  }
  constants <- if (series == 0) typical_constants(system) else series_constants(system, series)
  list(
    rows = rows, time = min(request$time[rows], if (anyNA(states)) fit[["start"]]),
    values = c(states, constants),
    root = if (!is.null(root)) rbind(matrix(0, length(states), ncol(root)), root)
  )
}

# For each input that is `read`: its `value` as a function of time, and the `step` between its rows.
# New rows replace the fit's own from their first time on.
path_inputs <- function(fit, request, rows, read, start, call) {
  terms <- Filter(function(term) term$name %in% read, fit$inputs)
  series <- request$series[rows[1]]
  own <- fit$rows$series == series
  times <- request$time[rows]
  stats::setNames(lapply(terms, function(term) {
    if (term$name == fit$time$name) {
      return(list(value = identity, step = Inf))
    }
    known <- cbind(fit$rows$time, fit$rows$inputs[, term$name])[own, , drop = FALSE]
    is_level <- length(unique(known[, 2])) == 1
    if (all(term$columns %in% names(request$newdata))) {
      values <- read_predictors(list(term), pick_rows(request$newdata, rows), call = call)[[1]]
      new <- cbind(times, as_amounts(values))
      is_earlier <- known[, 1] < min(times) & !is_level & start < min(times)
      known <- rbind(known[is_earlier, , drop = FALSE], new)
    } else if (!is_level && (nrow(known) == 0 || max(times) > max(known[, 1]))) {
      fail("These times need values of {.val {term$name}} in {.arg newdata}.", call = call)
    }
    is_level <- length(unique(known[, 2])) == 1
    list(
      value = interpolant(known[, 1], known[, 2]),
      step = if (is_level) Inf else stats::quantile(diff(sort(unique(known[, 1]))), 0.1)
    )
  }), term_names(terms))
}

# An array of times by variants by states. The first variant is the start itself, and each other is
# moved along a column of its root. They take the same steps, so their differences are accurate.
integrate_variants <- function(rates, system, start, inputs, times) {
  variants <- start$values + nudge * cbind(0 * is.na(start$values), start$root)
  count <- ncol(variants)
  values <- stats::setNames(lapply(asplit(variants, 1), as.vector), names(start$values))
  scope <- list2env(values, parent = baseenv())
  read_inputs <- function(time) {
    for (name in names(inputs)) scope[[name]] <- inputs[[name]]$value(time)
  }
  evaluate <- function(expr) rep_len(eval(expr, scope), count)
  read_inputs(start$time)
  states <- names(rates)
  first <- unlist(lapply(states, function(name) {
    if (anyNA(values[[name]])) evaluate(parse_code(system$initial[[name]])) else values[[name]]
  }))
  places <- split(seq_along(first), rep(seq_along(states), each = count))
  derive <- function(time, state, parms) {
    for (k in seq_along(states)) scope[[states[k]]] <- state[places[[k]]]
    read_inputs(time)
    list(unlist(lapply(rates, evaluate), use.names = FALSE))
  }
  sizes <- pmax(apply(abs(system$path), 2, max), 1e-100)
  steps <- c(vapply(inputs, `[[`, 0, "step"), diff(range(start$time, times)))
  solution <- quiet_ode(
    first, sort(unique(c(start$time, times))), derive,
    atol = rep(1e-13 * sizes, each = count), hmax = min(steps, na.rm = TRUE)
  )
  solution <- solution[match(times, solution[, 1]), -1, drop = FALSE]
  array(replace(solution, !is.finite(solution), NA), c(length(times), count, length(states)))
}

# The rows up to any failure, which the solver would also print and warn of.
quiet_ode <- function(first, times, derive, ...) {
  solution <- matrix(c(times[1], first), 1)
  if (length(times) > 1) {
    utils::capture.output(solution <- tryCatch(
      suppressWarnings(deSolve::ode(first, times, derive, NULL, rtol = 1e-10, maxsteps = 2e4, ...)),
      error = function(cause) solution
    ))
  }
  solution
}
