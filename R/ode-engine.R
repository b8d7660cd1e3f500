# The call into the C++ search for systems, and the reading of its result.

# `setup` has the parts of a fit that say what was asked for.
search_systems <- function(setup, form, run) {
  rows <- setup$rows
  states <- setup$states
  filled <- fill_gaps(rows$measured, rows)
  # A series that never measured a state starts from the others' middle value.
  for (state in seq_len(ncol(filled))) {
    usual <- stats::median(filled[, state], na.rm = TRUE)
    filled[is.na(filled[, state]), state] <- if (is.na(usual)) 0 else usual
  }
  columns <- unname(cbind(filled, rows$inputs))
  scales <- sqrt(colMeans(columns^2))
  scales[scales == 0] <- max(scales[seq_len(nrow(states))])
  series <- list(
    states = nrow(states), times = rows$time, rows = tabulate(rows$series),
    measured = as.vector(t(rows$measured)), filled = lapply(asplit(columns, 2), as.vector),
    scales = scales, is_measured = c(states$is_measured, rep(TRUE, ncol(rows$inputs))),
    positivity = match(states$positivity, c("none", "expected", "required")),
    noise = match(run$noise, c("auto", "constant", "relative"))
  )
  parts <- list(
    rates = form$rates, hole_states = form$hole_states, initial = form$initial_tokens,
    initial_states = match(names(form$initial), states$name)
  )
  cpp_ode(series, parts, system_settings(setup, form, run), progress_reporter("Searching"))
}

system_settings <- function(setup, form, run) {
  control <- setup$control
  settings <- c(unclass(control), as.list(check_objective("phi")$penalty))
  settings$generations <- min(control$generations, 1e9)
  settings$patience <- min(control$patience, 1e9)
  settings$max_time <- max(control$max_time - (elapsed_seconds() - run$began), control$max_time / 2)
  # The equations cross on their own, so this template is only their constants and holes.
  form$tokens <- list(symbol = "constant", value = 0, length = 1L)
  c(settings, list(
    template = engine_template(form), columns = nrow(setup$states) + length(setup$inputs),
    groups = 1, observations = 1, own_objective = FALSE, threads = run$threads,
    seed = draw_seed(), kernels = chosen_kernels(run$call)
  ))
}

# A system as it is stored. Its `rates` and given `initial` values are text in the states, inputs
# and `constants`. That matrix has a row for each series.
new_system <- function(found, setup, form) {
  columns <- c(setup$states$name, term_names(setup$inputs))
  named <- fitted_template_constants(form)$name
  count <- length(found$differs)
  unused <- setdiff(paste0("b", seq_len(count + length(columns))), c(columns, named))
  names <- c(named, unused)[seq_len(count)]
  # Constants are listed as they first occur, after those of the template.
  places <- found$rates$value[found$rates$symbol == "variable"] - length(columns)
  sorted <- unique(c(seq_along(named), places[places > 0]))
  texts <- function(tokens, states) {
    text <- print_tokens(tokens, quote_name(c(columns, names[order(sorted)])))
    stats::setNames(as_template_has_it(text, form), states)
  }
  by_state <- function(cells) {
    matrix(cells, ncol = nrow(setup$states), byrow = TRUE, dimnames = list(NULL, setup$states$name))
  }
  n_series <- max(setup$rows$series)
  unknowns <- c(seq_len(nrow(setup$states)), nrow(setup$states) + sorted)
  side <- length(unknowns)
  information <- array(found$information, c(side, side, length(found$information) / side^2))
  constants <- matrix(found$numbers, n_series, count, byrow = TRUE)[, sorted, drop = FALSE]
  list(
    rates = texts(found$rates, setup$states$name),
    initial = texts(form$initial_tokens, names(form$initial)),
    constants = structure(constants, dimnames = list(NULL, names)),
    differs = found$differs[sorted], is_named = names %in% named,
    path = by_state(found$path), variances = found$variances,
    information = information[unknowns, unknowns, , drop = FALSE],
    description = found$description, misses = found$misses, error = found$error,
    correlation = found$correlation, is_exact = found$is_exact,
    stays_positive = found$stays_positive,
    forecast = forecast_errors(by_state(found$forecast), setup$rows)
  )
}

# For each state, the root mean square error on the rows that have a `forecast`: of that, and of the
# last earlier value in the series.
forecast_errors <- function(forecast, rows) {
  is_held_out <- !is.na(forecast[, 1])
  root_mean_square <- function(errors) sqrt(mean(errors[is_held_out]^2, na.rm = TRUE))
  vapply(colnames(forecast), function(state) {
    values <- rows$measured[, state]
    last <- cummax(ifelse(is.na(values) | is_held_out, 0, seq_along(values)))
    last[last == 0 | rows$series[pmax(last, 1)] != rows$series] <- NA
    c(
      system = root_mean_square(forecast[, state] - values),
      last_value = root_mean_square(values[last] - values)
    )
  }, c(system = 0, last_value = 0))
}
