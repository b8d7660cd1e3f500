# An outcome from survival::Surv(), and the strata of its baseline hazard. Its term has `censoring`,
# the type of the Surv(), and `is_time` if it is a time to an event rather than a measurement.
# Beside `y`, its rows have a `response`, which is a table of:
#   lower, upper   the limits, equal where the value is known, and infinite where there is none
#   entry          when the row came at risk, or -Inf
#   stratum        its label

is_survival_call <- function(expr, names) rlang::is_call(expr, names, ns = c("", "survival"))

# The `predictors` and the `strata` among a model formula's variables.
split_strata <- function(variables, call) {
  for (expr in variables) {
    if (is_survival_call(expr, c("cluster", "frailty", "tt", "pspline", "ridge"))) {
      fail(c(
        "{.arg formula} cannot have the special term {.code {deparse1(expr)}}.",
        i = "Name dependent rows with {.arg cluster}. The search finds curves itself."
      ), call = call)
    }
  }
  is_stratum <- vapply(variables, is_survival_call, NA, "strata")
  strata <- unlist(lapply(variables[is_stratum], function(expr) as.list(expr)[-1]))
  if (any(rlang::have_name(strata))) fail("{.fn strata} takes only columns here.", call = call)
  is_stratum <- is_stratum | vapply(variables, function(expr) list(expr) %in% strata, NA)
  list(predictors = variables[!is_stratum], strata = unique(strata))
}

with_censoring <- function(term, values, data, call) {
  term$censoring <- attr(values, "type")
  if (!isTRUE(term$censoring %in% c("right", "counting", "left", "interval"))) {
    fail(c(
      "The outcome {.code {term$name}} has several kinds of event, and a formula takes one.",
      i = "Say which, as in {.code Surv(time, status == \"death\")}."
    ), "censored", call)
  }
  expr <- parse_code(term$code)
  if (is_survival_call(expr, "Surv") && term$censoring != "interval") {
    term$code <- exact_deparse(with_fixed_status(expr, data, call))
  }
  term
}

# Surv() reads 1 as censored if any row has 2, so other rows could change what a status means.
with_fixed_status <- function(expr, data, call) {
  places <- expr
  places[-1] <- as.list(seq_along(expr)[-1])
  places <- match.call(survival::Surv, places)
  place <- places[["event"]] %||% places[["time2"]]
  status <- if (!is.null(place)) eval(expr[[place]], data, asNamespace("stats"))
  codes <- if (is.numeric(status)) sort(unique(as.vector(status)))
  if (!all(codes %in% 0:1) && !all(codes %in% 1:2)) {
    fail(c(
      "The status {.code {deparse1(expr[[place]])}} has the values {abridge(codes)}.",
      i = "Say which is the event, as in {.code {deparse1(expr[[place]])} == {max(codes)}}."
    ), "censored", call)
  }
  if (2 %in% codes) expr[[place]] <- call("==", expr[[place]], 2)
  expr
}

# A matrix of the columns `lower`, `upper` and `entry`. A row that lacks any of them lacks all.
as_limits <- function(values, term, call) {
  if (!inherits(values, "Surv") || !identical(attr(values, "type"), term$censoring)) {
    problem <- sprintf("must be a Surv() of type \"%s\"", term$censoring)
    fail_column(term$name, problem, "Make it as it was made for the fit.", call)
  }
  values <- unclass(values)
  status <- values[, ncol(values)]
  time <- values[, 1 + (term$censoring == "counting")]
  check_no_infinity(time, term$name, call)
  # As an interval has them: 0 is censored on the right, 2 on the left and 3 on both sides.
  if (term$censoring == "left") status <- 2 - status
  limits <- cbind(
    lower = ifelse(status == 2, -Inf, time),
    upper = ifelse(status == 0, Inf, ifelse(status == 3, values[, 2], time)),
    entry = if (term$censoring == "counting") values[, 1] else rep(-Inf, length(time))
  )
  limits[!stats::complete.cases(limits), ] <- NA
  limits
}

# One number for each row: whether its event was seen, or a value within its limits.
censored_values <- function(limits, term) {
  lower <- as.vector(limits[, "lower"])
  upper <- as.vector(limits[, "upper"])
  if (isTRUE(term$is_time)) {
    return(as.double(lower == upper))
  }
  as.double(ifelse(upper == Inf, lower, ifelse(lower == -Inf, upper, lower / 2 + upper / 2)))
}

# NULL unless the outcome is censored.
read_response <- function(blueprint, data, arg = "data", call = caller_env()) {
  if (!is.null(blueprint$outcome$censoring)) {
    limits <- as.data.frame(outcome_values(blueprint$outcome, data, NULL, arg, call))
    new_table(c(limits, list(stratum = read_strata(blueprint, data, arg, call))), nrow(limits))
  }
}

# A label for each row, or NA if it lacks one.
read_strata <- function(blueprint, data, arg, call) {
  values <- read_predictors(as.list(blueprint$strata), data, arg = arg, call = call)
  texts <- lapply(values, function(own) if (is.factor(own)) own else sprintf("%.15g", own))
  labels <- Reduce(function(left, right) paste(left, right, sep = ", "), texts) %||% ""
  replace(rep_len(as.character(labels), nrow(values)), rowSums(is.na(values)) > 0, NA)
}

pick_response <- function(response, rows) if (!is.null(response)) pick_rows(response, rows)

fail_censored <- function(name, call) {
  fail(c(
    "{.code {name}} holds censored times, which {.fn aweml} cannot take.",
    i = "{.fn nsgp} finds a formula for them: see {.code vignette(\"survival\", \"legible\")}."
  ), "censored", call)
}

fail_strata <- function(call) {
  fail("{.fn strata} is only for censored times, whose baseline hazard it splits.", call = call)
}
