#' Plot a system of differential equations
#'
#' `"paths"` shows each state's measurements and fitted path over time. `"phase"` shows one state
#' against another, with arrows for the direction of the flow if they are the whole system. For a
#' system of one state, it shows the rate against the state.
#'
#' @param object,x A fit from [nsgp_ode()].
#' @param type `"paths"` or `"phase"`.
#' @param states `NULL`, or the names of the states to show: two for a phase plane.
#' @param series `NULL`, or the labels of the series to show. By default, as many as fill 12 panels.
#' @param times For `"paths"`: `NULL`, or times to which the paths go on.
#' @param interval For `"paths"`: the band, as in [predict.nsgp_ode()].
#' @inheritParams summary.nsgp_ode
#' @param ... For `plot()`, passed to `autoplot()`. Otherwise it must be empty.
#' @return A ggplot. `plot()` draws it, and returns it invisibly.
#' @examples
#' set.seed(1)
#' fit <- nsgp_ode(circumference ~ 1, Orange,
#'   time = "age", template = ~ r * circumference * (1 - circumference / K[Tree])
#' )
#' plot(fit, times = 2500)
#' plot(fit, "phase")
#' @export
autoplot.nsgp_ode <- function(object, type = c("paths", "phase"), states = NULL, series = NULL,
                              times = NULL, interval = c("confidence", "prediction", "none"),
                              which = NULL, ...) {
  rlang::check_dots_empty()
  call <- rlang::current_env()
  fit <- open_ode(object)
  type <- check_choice(type, c("paths", "phase"))
  if (type == "phase" && (!is.null(times) || !missing(interval))) {
    fail("{.arg times} and {.arg interval} are for the paths, not the phase plane.", "argument")
  }
  interval <- check_choice(interval, c("confidence", "prediction", "none"))
  names <- fit$states$name
  for (state in states) check_choice(state, names, "states")
  states <- states %||% if (type == "phase") utils::head(names, 2) else names
  shown <- shown_series(fit, series, if (type == "phase") 1 else length(states), call)
  further <- if (!is.null(times)) read_times(fit$time, times, "times", call)
  paths <- drawn_paths(fit, shown, further, if (type == "phase") "none" else interval, which, call)
  picture <- if (type == "paths") {
    plot_paths(fit, paths, states, shown, interval)
  } else {
    plot_phase(fit, select_system(fit, which), paths, states, shown, call)
  }
  n_series <- max(fit$rows$series)
  count <- sprintf("%d of the %s series", length(shown), format_count(n_series))
  picture + ggplot2::labs(caption = if (length(shown) < n_series) count) + theme_legible()
}

shown_series <- function(fit, series, panels_each, call) {
  if (is.null(series)) {
    return(evenly_spaced(seq_len(max(fit$rows$series)), max(12 %/% panels_each, 1)))
  }
  unique(vapply(as.character(series), series_position, 0L, fit, call, USE.NAMES = FALSE))
}

#' @rdname autoplot.nsgp_ode
#' @export
plot.nsgp_ode <- function(x, ...) draw_autoplot(x, ...)

# The `time`, `series` and `piece` of points along the paths, with their `values` and `bands`.
drawn_paths <- function(fit, shown, further, interval, which, call) {
  times <- lapply(shown, function(one) {
    own <- fit$rows$time[fit$rows$series == one]
    ends <- range(own, further, na.rm = TRUE)
    seq(ends[1], ends[2], length.out = min(max(200, 4 * length(own)), 2000))
  })
  series <- rep(shown, lengths(times))
  request <- list(time = unlist(times), series = series, run = series)
  system <- select_system(fit, which, call)
  paths <- system_paths(fit, system, request, interval != "none", call)
  rivals <- if (is.null(which)) fit$systems else list(system)
  restarts <- split(fit$rows$time[fit$first_rows], fit$rows$series[fit$first_rows])[shown]
  list(
    time = request$time, series = series, values = paths$mean,
    piece = paste(series, unlist(Map(findInterval, times, restarts))),
    bands = if (interval != "none") path_bands(fit, rivals, paths, request, interval, 0.95, call)
  )
}

plot_paths <- function(fit, paths, states, shown, interval) {
  long <- function(series, time, values) {
    data.frame(
      series = factor(series, shown, (fit$group$levels %||% "")[shown]), time,
      state = factor(rep(states, each = length(time)), states), value = as.vector(values[, states])
    )
  }
  lines <- cbind(long(paths$series, paths$time, paths$values), piece = paths$piece)
  points <- stats::na.omit(long(fit$rows$series, fit$rows$time, fit$rows$measured))
  band <- if (interval != "none") {
    lines$lower <- unlist(paths$bands[paste0(states, "_lower")], use.names = FALSE)
    lines$upper <- unlist(paths$bands[paste0(states, "_upper")], use.names = FALSE)
    ggplot2::geom_ribbon(
      ggplot2::aes(ymin = .data$lower, ymax = .data$upper, group = .data$piece),
      fill = legible_colours[["sky"]], alpha = 0.35, na.rm = TRUE
    )
  }
  axis <- term_axis(fit$time, range(paths$time), n = if (length(shown) > 3) 2 else 4)
  facets <- if (is.null(fit$group)) {
    ggplot2::facet_wrap("state", ncol = ceiling(length(states) / 4), scales = "free_y")
  } else if (length(states) == 1) {
    ggplot2::facet_wrap("series")
  } else {
    ggplot2::facet_grid(state ~ series, scales = "free_y")
  }
  ggplot2::ggplot(lines, ggplot2::aes(.data$time, .data$value)) +
    band +
    ggplot2::geom_line(
      ggplot2::aes(group = .data$piece),
      colour = legible_colours[["blue"]], na.rm = TRUE
    ) +
    ggplot2::geom_point(data = points, size = 1, alpha = if (nrow(points) > 1000) 0.2 else 0.8) +
    facets +
    ggplot2::scale_x_continuous(axis$title, breaks = axis$breaks, labels = axis$labels) +
    ggplot2::labs(
      title = "Measurements and fitted paths", y = if (length(states) == 1) states,
      subtitle = if (interval != "none") sprintf("With 95%% %s bands", interval)
    )
}

plot_phase <- function(fit, system, paths, states, shown, call) {
  is_alone <- nrow(fit$states) == 1
  if (!is_alone && length(unique(states)) != 2) {
    fail("{.arg states} must name two states for a phase plane.", "argument", call)
  }
  lines <- data.frame(x = paths$values[, states[1]], piece = paths$piece)
  if (is_alone) {
    rows <- split(seq_along(paths$time), paths$series)
    lines$y <- unsplit(lapply(rows, path_rates, fit, system, paths, call), paths$series)
  } else {
    lines$y <- paths$values[, states[2]]
  }
  measured <- fit$rows$measured[fit$rows$series %in% shown, states, drop = FALSE]
  around <- if (is_alone) {
    ggplot2::geom_hline(yintercept = 0, colour = legible_colours[["grey"]])
  } else {
    points <- stats::na.omit(data.frame(x = measured[, 1], y = measured[, 2]))
    list(flow_arrows(fit, system, lines, states), ggplot2::geom_point(data = points, size = 1))
  }
  ggplot2::ggplot(lines, ggplot2::aes(.data$x, .data$y)) +
    around +
    ggplot2::geom_path(
      ggplot2::aes(group = .data$piece),
      colour = legible_colours[["blue"]], na.rm = TRUE,
      arrow = grid::arrow(length = grid::unit(2, "mm"), type = "closed")
    ) +
    ggplot2::labs(
      title = if (is_alone) "The rate along the fitted paths" else "Phase plane", x = states[1],
      y = if (is_alone) sprintf("d(%s)/dt", states) else states[2]
    )
}

# The rate of the only state, at some `rows` of one series' path.
path_rates <- function(rows, fit, system, paths, call) {
  rate <- rate_calls(fit, system)[[1]]
  inputs <- path_inputs(fit, paths, rows, all.vars(rate), paths$time[rows[1]], call)
  values <- c(
    as.data.frame(paths$values[rows, , drop = FALSE]),
    lapply(inputs, function(input) input$value(paths$time[rows])),
    as.list(series_constants(system, paths$series[rows[1]]))
  )
  rep_len(eval(rate, values, baseenv()), length(rows))
}

# Arrows of equal length on a grid, if the two states alone decide the flow.
flow_arrows <- function(fit, system, lines, states) {
  rates <- rate_calls(fit, system)[states]
  constants <- typical_constants(system)
  if (!all(unlist(lapply(rates, all.vars)) %in% c(states, names(constants)))) {
    return(NULL)
  }
  ranges <- lapply(lines[c("x", "y")], range, na.rm = TRUE)
  grid <- expand.grid(lapply(ranges, function(ends) seq(ends[1], ends[2], length.out = 15)))
  values <- c(stats::setNames(grid, states), as.list(constants))
  flow <- lapply(rates, function(rate) suppressWarnings(eval(rate, values, baseenv())))
  speed <- sqrt((flow[[1]] / diff(ranges$x))^2 + (flow[[2]] / diff(ranges$y))^2)
  grid$xend <- grid$x + flow[[1]] / speed / 25
  grid$yend <- grid$y + flow[[2]] / speed / 25
  ggplot2::geom_segment(
    ggplot2::aes(xend = .data$xend, yend = .data$yend), stats::na.omit(grid),
    colour = "grey70", linewidth = 0.3, arrow = grid::arrow(length = grid::unit(1, "mm"))
  )
}
