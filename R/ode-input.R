# Reading time series for nsgp_ode().

most_states <- 10
most_inputs <- 10
least_measurements <- 5

# The terms of the `states`, `inputs` and `time`, and their values: see new_series(). `mentioned`
# are names in a template, of which the columns become inputs that only the template may read.
read_series <- function(formula, data, time, group, mentioned, call) {
  if (!rlang::is_formula(formula, lhs = TRUE)) {
    fail_argument(formula, "a formula such as cbind(hare, lynx) ~ 1", "formula", call)
  }
  data <- as_table(data, "data", call)
  require_columns(data, c(time, group), "data", call)
  terms <- series_terms(formula, data, time, group, mentioned, call)
  all_terms <- c(list(column_term(time)), terms$states, terms$inputs)
  all_terms <- with_column_forms(all_terms, data[term_columns(all_terms)], character(), call)
  columns <- read_columns(all_terms, data, "data", call)
  labels <- if (!is.null(group)) series_labels(data[[group]], group, call)
  rows <- timed_rows(columns[[time]], labels, c(time, group), call)
  learnt <- map_terms(all_terms, take_rows(columns, rows), learn_series_term, call)
  all_terms <- lapply(learnt, `[[`, "term")
  role <- rep(c("time", "state", "input"), c(1, lengths(terms[c("states", "inputs")])))
  values <- function(of) {
    cells <- as.double(unlist(lapply(learnt[role == of], `[[`, "values")))
    matrix(cells, length(rows), dimnames = list(NULL, term_names(all_terms[role == of])))
  }
  list(
    time = all_terms[[1]], inputs = all_terms[role == "input"], n_offered = terms$n_offered,
    times = learnt[[1]]$values, labels = if (!is.null(group)) droplevels(labels[rows]),
    measured = values("state"), input_values = values("input")
  )
}

series_terms <- function(formula, data, time, group, mentioned, call) {
  left <- formula[[2]]
  states <- if (rlang::is_call(left, "cbind")) as.list(left)[-1] else list(left)
  side <- expand_formula(formula[[3]], setdiff(names(data), c(all.vars(left), time, group)), call)
  refuse_offsets(side$offsets, call)
  outside <- outside_values(data, c(states, side$mentioned), environment(formula), call)
  require_columns(data, names(Filter(function(one) NROW(one) == nrow(data), outside)), "data", call)
  as_terms <- function(exprs) unname(lapply(exprs, expression_term, outside, call))
  terms <- as_terms(states)
  for (k in which(rlang::names2(states) != "")) terms[[k]]$name <- names(states)[k]
  inputs <- as_terms(side$variables)
  names <- term_names(c(terms, inputs))
  repeated <- unique(c(names[duplicated(names)], intersect(term_names(terms), c(time, group))))
  if (length(repeated) > 0 || length(terms) == 0) {
    fail(c(
      "Each column must have one role: a state, an input, the time or the group.",
      x = if (length(repeated) > 0) "{.val {repeated}} {?has/have} two."
    ), "argument", call)
  }
  further <- lapply(setdiff(intersect(mentioned, names(data)), c(names, group)), column_term)
  check_at_most(length(terms), most_states, "states", call)
  check_at_most(length(inputs) + length(further), most_inputs, "inputs", call)
  list(states = terms, inputs = c(inputs, further), n_offered = length(inputs))
}

check_at_most <- function(count, limit, what, call) {
  if (count > limit) fail("A system may have at most {limit} {what}, not {count}.", "limit", call)
}

series_labels <- function(values, name, call) {
  column_type(values, name, call)
  if (is.numeric(values)) factor(values) else as_levels(values, observed_levels(values))
}

timed_rows <- function(times, labels, names, call) {
  if (length(times) == 0) fail("The data has no rows.", call = call)
  gaps <- cbind(is.na(times), if (!is.null(labels)) is.na(labels))
  rows <- which(rowSums(gaps) == 0)
  if (length(rows) < nrow(gaps)) {
    report_dropped(nrow(gaps) - length(rows), nrow(gaps), names[colSums(gaps) > 0], call)
  }
  rows
}

learn_series_term <- function(term, data, call) {
  learnt <- learn_predictor(term, data, call)
  if (learnt$term$type == "factor") {
    remedy <- paste(
      "Times, states and inputs are numbers. A column that names series goes in `group`, and a",
      "comparison with one level, in I(), is an input of 0 and 1."
    )
    fail_column(term$name, "holds categories", remedy, call)
  }
  learnt$values <- as_amounts(learnt$values)
  learnt
}

# A logical, which the readers make a factor, counts as 0 and 1.
as_amounts <- function(values) if (is.factor(values)) as.integer(values) - 1 else values

# The rows in order of series and time: each one's `time`, `series`, `row` of the data, `measured`
# states and `inputs`. A `start` adds a row without measurements to each series that begins later.
new_series <- function(input, states, start, call) {
  series <- as.integer(input$labels %||% rep(1L, length(input$times)))
  if (any(input$times < start)) {
    fail("The time in {.arg initial} is after the first time of a series.", "argument", call)
  }
  late <- if (!is.null(start)) setdiff(series, series[input$times == start])
  row <- c(seq_along(series), rep(NA, length(late)))
  time <- c(input$times, rep(start, length(late)))
  series <- c(series, late)
  measured <- input$measured[row, match(states, colnames(input$measured)), drop = FALSE]
  inputs <- input$input_values[row, , drop = FALSE]
  colnames(measured) <- states
  inputs[, colnames(inputs) == input$time$name] <- time
  # The order of the rows in the data makes no difference, even among replicates.
  sorted <- do.call(order, c(list(series, time), asplit(unname(measured), 2)))
  rows <- list(time = time[sorted], series = series[sorted], row = row[sorted])
  rows$measured <- measured[sorted, , drop = FALSE]
  rows$inputs <- fill_gaps(inputs[sorted, , drop = FALSE], rows)
  for (name in colnames(inputs)[is.na(colSums(rows$inputs))]) {
    fail_column(name, "is an input, but has no value in some series", "Fill it in.", call)
  }
  rows
}

# Interpolates each column within each series. Replicates get their mean.
fill_gaps <- function(columns, rows) {
  has_replicates <- any(diff(rows$time) == 0 & diff(rows$series) == 0)
  for (column in which(is.na(colSums(columns)) | has_replicates)) {
    for (own in split(seq_along(rows$time), rows$series)) {
      columns[own, column] <- interpolant(rows$time[own], columns[own, column])(rows$time[own])
    }
  }
  columns
}

# Linear between the times that have values, and level beyond them.
interpolant <- function(times, values) {
  known <- !is.na(values)
  if (length(unique(times[known])) > 1) {
    stats::approxfun(times[known], values[known], rule = 2, ties = mean)
  } else {
    function(time) rep(mean(values[known]), length(time))
  }
}

# Each series spends one measurement of a state on its initial value, unless that is given.
check_series <- function(rows, form, call) {
  for (name in form$states[form$is_measured]) {
    known <- !is.na(rows$measured[, name])
    values <- rows$measured[known, name]
    series <- rows$series[known]
    is_later <- diff(series) == 0 & diff(rows$time[known]) > 0
    steps <- if (name %in% names(form$initial)) length(values) - 1 else sum(is_later)
    if (steps < least_measurements - 1) {
      fail(c(
        "{.val {name}} is measured at too few times to show how it changes.",
        i = "It needs {least_measurements} times in one series, or as many steps over several."
      ), "too_few_rows", call)
    }
    compared <- if (name %in% names(form$initial)) TRUE else diff(series) == 0
    if (all(diff(values)[compared] == 0)) {
      fail_column(name, "is a state, but never changes", "Remove it, or make it an input.", call)
    }
  }
  unknowns <- nrow(fitted_template_constants(form)) +
    (length(form$by_level) + length(form$states) - length(form$initial)) * max(rows$series) -
    length(form$by_level)
  measurements <- sum(!is.na(rows$measured))
  if (measurements <= unknowns) {
    fail(
      "There are too few times: {measurements} measurements for {unknowns} unknown values.",
      "too_few_rows", call
    )
  }
}
