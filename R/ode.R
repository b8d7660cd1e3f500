#' Find the differential equations behind a time series
#'
#' Searches for the rate of change of each state, as a formula in the states and inputs. It fits
#' systems of equations to the measured paths, and chooses the one with the shortest description of
#' the data. No derivative is estimated, so the series may be noisy, uneven and gappy.
#' `vignette("dynamics")` shows it on real data.
#'
#' @section Data:
#' Each row is one time. A state may be missing on any row, so states may be measured at different
#' times, and a time may repeat. Inputs are interpolated along straight lines. To let the equations
#' depend on time itself, list it as an input. Dates and times are counted as in [legible_input],
#' and rates are per day, or per the unit that the print names.
#'
#' With a `group`, all series follow one system, and each has its own initial state. A constant is
#' shared or has a value for each series, whichever gives the shorter description.
#'
#' The noise of a state is `"constant"`, or `"relative"`: in proportion to the state, with a floor
#' where that nears zero. If consecutive residuals are correlated, a system is judged by what is new
#' in each, so that a random walk gets no law, and the intervals are widened.
#'
#' @section What you know:
#' `template` is a named list with a one-sided formula for any of the states, written as in
#' [legible_templates]: named constants, `k[subject]` for one that differs by series, `constant()`
#' for limits, and `hole()` for a part to search for. A name in several equations is one constant.
#' A template may read any numeric column, and the time.
#'
#' If every equation has a template without holes, the system is fitted without starting values, and
#' may have states that were never measured. Of values that fit equally well, it takes positive
#' ones, and those that put least in the unmeasured states.
#'
#' `initial` gives states at the start of each series, as numbers or as formulas in columns and
#' constants, such as `list(gut = ~Dose, conc = 0)`. The others are fitted. A series starts at its
#' first row, or at the time that `initial` gives under the name of the time column.
#'
#' A state stays positive if its rate cannot be negative where it is zero. By default that is asked
#' of each state with no negative measurement, but the data may overrule it by a lead of 4 to 12
#' nats, and the print then says so. For the states named in `positive` it is required.
#'
#' @section The search:
#' A regression on the integrals of a few hundred terms proposes the first systems. The terms are
#' products of powers; saturating curves, thresholds, powers, logarithms, exponentials and waves,
#' alone or times a state; and what short runs of [nsgp()] find if those do not suffice.
#'
#' Each system is then fitted by multiple shooting: on short pieces of the series, each from its own
#' initial state, and then on ever longer ones. Terms are added, dropped and swapped on the
#' likelihood of the paths, under the score of [nsgp()]. A term is paid for once, however many
#' equations use it, and so is a coefficient that they share. That is how conservation is found. A
#' system pays more if its terms nearly cancel, if it blows up from a nearby state, or if a rate is
#' infinite where a positive state is zero.
#'
#' If no one path can follow a series, as under chaos or random shocks, the fit keeps its pieces,
#' and the print says so.
#'
#' @section Limits:
#' There may be 10 states, 10 inputs and 30 named constants. A state needs 5 times. The search uses
#' only measured states, and one state alone can only rise or fall. There are no delays, and no
#' jumps such as repeated doses. Each integration has a bounded number of steps, so a very stiff
#' system is not found: one whose fastest rate, times the length of a series, is over about 1,000,
#' or 15,000 for a template without holes.
#'
#' @param formula The states on the left, as in `cbind(hare, lynx) ~ 1`, and any inputs on the
#'   right. A computed state can have a name, as in `cbind(size = log(weight))`.
#' @param data A data frame.
#' @param time The name of the column of times: numbers, dates, date-times or durations.
#' @param group `NULL`, or the name of a column that tells several series apart.
#' @param template `NULL`, or a named list of one-sided formulas for the states' rates.
#' @param initial `NULL`, or a named list of the initial values that are known.
#' @param noise `"auto"`, `"constant"` or `"relative"`: one string, or strings named by state.
#' @param positive `NULL`, or the names of the states that must stay positive. Use `character()` to
#'   ask it of none.
#' @param control Settings from [nsgp_control()]. `generations` scales the budget, `max_time` and
#'   Ctrl-C stop the search and keep the best so far, and `operators` and `max_size` limit the
#'   terms. `islands`, `standardize` and `form` do not apply.
#' @inheritParams nsgp
#' @return A fit of class `nsgp_ode`. It is plain data, which [saveRDS()] can store.
#' @seealso [print.nsgp_ode()], [summary.nsgp_ode()], [predict.nsgp_ode()],
#'   [autoplot.nsgp_ode()], [as.function.nsgp_ode()]
#' @examples
#' set.seed(1)
#' growth <- nsgp_ode(circumference ~ 1, Orange, time = "age", group = "Tree")
#' growth
#'
#' # The drug in the gut was never measured.
#' nsgp_ode(conc ~ 1, subset(Theoph, Subject == 1),
#'   time = "Time", template = list(gut = ~ -ka * gut, conc = ~ ka * gut / V - ke * conc),
#'   initial = list(gut = ~Dose, conc = 0)
#' )
#' @export
nsgp_ode <- function(formula, data, time, group = NULL, template = NULL, initial = NULL,
                     noise = "auto", positive = NULL, control = nsgp_control(), threads = NULL) {
  call <- rlang::current_env()
  run <- list(began = elapsed_seconds(), threads = check_threads(threads), call = call)
  rlang::check_required(formula)
  rlang::check_required(data)
  rlang::check_required(time)
  time <- check_string(time)
  control <- check_ode_control(control, call)
  only_state <- if (rlang::is_formula(formula) && is.name(formula[[2]])) as.character(formula[[2]])
  template <- check_equations(template, only_state, "template", call)
  start <- if (time %in% names(initial)) initial[[time]]
  if (!is.null(start)) initial <- initial[names(initial) != time]
  initial <- check_equations(initial, only_state, "initial", call)
  known <- join_calls(c(0, template, initial), "+")
  index <- template_index(known, call)
  group <- series_group(group, index$column, call)

  input <- read_series(formula, data, time, group, all.vars(known), call)
  form <- read_form(template, initial, index$names, input, colnames(data), call)
  if (!is.null(start)) {
    start <- check_number(read_times(input$time, start, "initial", call), arg = "initial")
  }
  rows <- new_series(input, form$states, start, call)
  check_series(rows, form, call)
  setup <- list(
    time = input$time, inputs = input$inputs, rows = rows, control = control, start = start,
    group = if (!is.null(group)) list(name = group, levels = levels(input$labels)),
    states = data.frame(
      name = form$states, is_measured = form$is_measured,
      positivity = state_positivity(positive, rows$measured, call)
    ),
    has_holes = length(form$holes) > 0, limits = fitted_template_constants(form)
  )
  run$noise <- state_noise(noise, form$states, call)
  result <- search_systems(setup, form, run)
  if (length(result$systems) == 0) fail_without_systems(setup, result$ending, call)
  if (result$ending == "interrupt") notify("Interrupted. This is the best so far.", "interrupted")
  new_nsgp_ode(setup, form, result)
}

check_ode_control <- function(control, call) {
  control <- check_control(control, "control", call)
  usual <- nsgp_control()
  idle <- c("method", "islands", "standardize", "form")
  changed <- idle[!mapply(identical, control[idle], usual[idle])]
  if (length(changed) > 0) {
    fail("{.arg control} sets {.field {changed}}, which systems have no use for.", call = call)
  }
  control
}

series_group <- function(group, index, call) {
  if (!is.null(group)) group <- check_string(group, "group", call)
  if (length(union(group, index)) > 1) {
    fail_template("indexes constants by {.code {index}}, but the group is {.code {group}}.", call)
  }
  group %||% index
}

state_positivity <- function(positive, measured, call) {
  states <- colnames(measured)
  if (is.null(positive)) {
    is_positive <- colSums(measured < 0, na.rm = TRUE) == 0 & colSums(!is.na(measured)) > 0
    return(unname(ifelse(is_positive, "expected", "none")))
  }
  if (!is.character(positive) || !all(positive %in% states)) {
    fail("{.arg positive} must name some of the states, {.val {states}}.", "argument", call)
  }
  ifelse(states %in% positive, "required", "none")
}

state_noise <- function(noise, states, call) {
  is_named <- rlang::is_dictionaryish(noise) && all(names(noise) %in% states)
  if (!is.character(noise) || !(is_named || (length(noise) == 1 && is.null(names(noise))))) {
    fail_argument(noise, "one string, or strings named by state", "noise", call)
  }
  for (one in noise) check_choice(one, c("auto", "constant", "relative"), "noise", call)
  kinds <- if (is_named) unname(noise[states]) else rep(noise, length(states))
  replace(kinds, is.na(kinds), "auto")
}

fail_without_systems <- function(setup, ending, call) {
  fail(c(
    "No system was found that can be integrated over the series.",
    i = if (ending != "budget") "The search was stopped by {ending}.",
    i = if (!setup$has_holes) "Check the template, or give starts with {.fn constant}.",
    i = if (any(setup$states$positivity == "required")) "It must also obey {.arg positive}."
  ), "no_system", call)
}
