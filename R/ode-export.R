#' Hand over a system of differential equations
#'
#' `as.function()` gives the system in base R, at full precision, in the form that [deSolve::ode()]
#' takes. It does not need this package. `toLatex()` gives the equations in an `aligned`
#' environment, and [formula_latex()] gives them one by one.
#'
#' The function's `state` is matched by name, or else is in the order printed. Its `parms` may be
#' `NULL`, or a named list or vector that replaces constants, by their names in
#' [summary.nsgp_ode()], and inputs. An input is a number or a function of `t`. By default it is
#' interpolated in the data, if that is one series or `series` says which. For dates and times, `t`
#' counts from the origin that `fit$time$code` shows.
#'
#' @param x,object A fit from [nsgp_ode()].
#' @inheritParams summary.nsgp_ode
#' @param series `NULL`, or the label of the series whose constants and inputs to use. By default, a
#'   constant that differs is at its median.
#' @inheritParams formula_latex
#' @return A function of `t`, `state` and `parms`, or LaTeX as a character vector.
#' @examples
#' set.seed(1)
#' fit <- nsgp_ode(circumference ~ 1, Orange,
#'   time = "age", template = ~ r * circumference * (1 - circumference / K[Tree])
#' )
#' growth <- as.function(fit)
#' growth
#' deSolve::ode(c(circumference = 30), c(0, 500, 1000), growth, parms = c(K = 250))
#' toLatex(fit)
#' @export
as.function.nsgp_ode <- function(x, which = NULL, series = NULL, ...) {
  rlang::check_dots_empty()
  x <- open_ode(x)
  system <- select_system(x, which)
  if (!is.null(series)) series <- series_position(as.character(series), x, rlang::current_env())
  constants <- if (is.null(series)) typical_constants(system) else series_constants(system, series)
  rates <- rate_calls(x, system)
  inputs <- intersect(colnames(x$rows$inputs), unlist(lapply(rates, all.vars)))
  defaults <- lapply(stats::setNames(nm = inputs), input_call, x, series)
  states <- vector_call(x$states$name)
  body <- bquote({
    values <- .(as.call(c(quote(list), as.list(constants), defaults)))
    stopifnot(names(parms) %in% names(values))
    values[names(parms)] <- as.list(parms)
    ..(list(input_lines)[length(inputs) > 0])
    if (is.null(names(state))) names(state) <- .(states)
    stopifnot(setequal(names(state), .(states)))
    rates <- with(c(as.list(state), values), .(as.call(c(quote(c), unname(rates)))))
    list(rates[match(names(state), .(states))])
  }, splice = TRUE)
  rlang::new_function(rlang::pairlist2(t = , state = , parms = NULL), body, baseenv())
}

input_lines <- quote(
  for (name in names(values)) {
    if (is.function(values[[name]])) values[[name]] <- values[[name]](t)
    if (is.null(values[[name]])) stop("`parms` must give ", name, ".")
  }
)

# The code for an input at the time `t`, or NULL if that depends on which series it is.
input_call <- function(name, fit, series) {
  rows <- fit$rows
  own <- if (is.null(series)) TRUE else rows$series == series
  known <- unique(cbind(rows$time, rows$inputs[, name])[own, , drop = FALSE])
  if (name == fit$time$name) {
    quote(t)
  } else if (all(known[, 2] == known[1, 2])) {
    known[1, 2]
  } else if (length(unique(rows$series[own])) == 1) {
    bquote(stats::approx(.(known[, 1]), .(known[, 2]), t, rule = 2)$y)
  }
}

# The rates as calls that need no package. An integrator may try a positive state below zero, where
# its roots and logarithm are undefined, and x / (k + x) is beyond its pole.
rate_calls <- function(fit, system) {
  positive <- fit$states$name[system$stays_positive]
  floored <- lapply(stats::setNames(nm = positive), function(x) call("pmax", as.name(x), 1e-300))
  guard <- function(node) {
    is_root <- rlang::is_call(node, "^") && !rlang::is_integerish(node[[3]])
    at_risk <- if (rlang::is_call(node, "/")) {
      intersect(all.vars(node[[2]]), all.vars(node[[3]]))
    } else if ((is_root || rlang::is_call(node, c("sqrt", "log"))) && is.name(node[[2]])) {
      as.character(node[[2]])
    }
    cast_symbols(node, floored[intersect(at_risk, positive)])
  }
  lapply(system$rates, function(text) {
    qualify_calls(rewrite_calls(parse_code(text), guard), c("plogis", "pnorm"), "stats")
  })
}

#' @rdname as.function.nsgp_ode
#' @export
toLatex.nsgp_ode <- function(object, which = NULL, digits = NULL, names = NULL, ...) {
  rlang::check_dots_empty()
  lines <- system_latex(object, which, digits, names, "&=")
  ends <- rep(c(" \\\\", ""), c(length(lines) - 1, 1))
  structure(c("\\begin{aligned}", paste0(lines, ends), "\\end{aligned}"), class = "Latex")
}

system_latex <- function(fit, which, digits, names, equals = "=", call = caller_env()) {
  fit <- open_ode(fit, "x", call)
  system <- select_system(fit, which, call)
  by_name <- !is.null(names) && check_flag(names, "names", call)
  if (isFALSE(names)) system$is_named[] <- FALSE
  digits <- check_count(digits %||% system_digits(fit, system), 1, 17, "digits", call)
  rates <- typeset_formulas(system_equations(fit, system, by_name, digits), NULL, TRUE, call)
  states <- typeset_formulas(lapply(fit$states$name, as.name), NULL, TRUE, call)
  sprintf("\\frac{d\\,%s}{dt} %s %s", states, equals, rates)
}
