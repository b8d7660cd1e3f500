#' The value of a predictor that gives an outcome
#'
#' Solves a formula for one of its columns: the dose for a response, or the concentration for a
#' reading. The interval holds the values around the solution at which the interval of
#' [predict.nsgp()] holds the outcome, so it allows for all that those do. An end is infinite if the
#' data cannot place it.
#'
#' Every solution within the training range gets a row. If there is none, the formula is followed
#' outwards for as long as it keeps its direction, with a message. An outcome that it does not reach
#' gives `NA`, with a warning.
#'
#' @param fit A fit from [nsgp()].
#' @param variable A string: the name of a column of numbers, dates or times that the formula uses.
#' @param outcome Numbers on the scale of `predict()`, so a probability for two classes.
#' @param newdata A data frame of the formula's other columns, with one row or one for each
#'   `outcome`. A single `outcome` is solved for on each of its rows.
#' @param interval `"confidence"` if `outcome` is a mean response, or `"prediction"` if it is one
#'   noisy reading.
#' @param level The confidence level, between 0 and 1.
#' @inheritParams confint.nsgp
#' @param weights For a prediction interval, the weight of the readings in a weighted fit, as in
#'   [predict.nsgp()]: one number, or a one-sided formula such as `~ 1 / conc^2`.
#' @return A data frame with the `estimate` and its `lower` and `upper` ends, after the other
#'   columns that the formula uses and the `outcome`.
#' @examples
#' treated <- subset(Puromycin, state == "treated")
#' fit <- nsgp(rate ~ conc, treated, template = ~ top * conc / (k + conc))
#' solve_for(fit, "conc", outcome = c(100, 150))
#' solve_for(fit, "conc", outcome = 150, interval = "prediction")
#' @export
solve_for <- function(fit, variable, outcome, newdata = NULL,
                      interval = c("confidence", "prediction"), level = 0.95, which = NULL,
                      data = NULL, weights = NULL) {
  call <- rlang::current_env()
  fit <- open_nsgp(fit)
  check_one_formula(fit$family, "solve_for()")
  member <- select_member(fit, which)
  interval <- check_choice(interval, c("confidence", "prediction"))
  level <- check_share(level)
  if (!is.null(weights) && !rlang::is_formula(weights)) check_number(weights, 0, above = TRUE)
  terms <- formula_predictors(fit, member$formula)
  seen <- solved_column(fit, terms, check_string(variable), data, call)
  others <- setdiff(term_columns(terms), variable)
  cases <- solving_cases(outcome, newdata, others, call)
  as_column <- function(x) `mostattributes<-`(x, attributes(unname(seen[0])))
  rows_for <- function(case, x) replace(take_rows(cases$data, case), variable, list(as_column(x)))
  value <- function(case, x) predict(fit, rows_for(case, x), which = member$row)
  count <- length(cases$outcome)
  # Only this first call speaks, of an unseen level or group.
  value(seq_len(count), rep(as.double(seen[1]), count))
  miss <- function(case, x) without_input_notes(value(case, x)) - cases$outcome[case]
  holds <- function(case, x) {
    rows <- rows_for(case, x)
    ends <- without_input_notes(predict(
      fit, rows, member$row,
      interval = interval, level = level, data = data,
      weights = !!reading_weights(weights, rows, call)
    ))
    ends[, "lwr"] <= cases$outcome[case] & cases$outcome[case] <= ends[, "upr"]
  }
  grid <- solving_grid(as.double(seen))
  found <- find_solutions(miss, count, grid)
  note_solutions(found, cases$outcome, variable, grid)
  ends <- lapply(c(lower = -1, upper = 1), solution_ends, found, holds, grid)
  numbers <- lapply(c(list(estimate = found$x), ends), as_column)
  numbers <- c(list(outcome = cases$outcome[found$case]), numbers)
  given <- as.list(take_rows(cases$data[others], found$case))
  names(given) <- make.unique(c(names(numbers), others))[-seq_along(numbers)]
  new_table(c(given, numbers), nrow(found))
}

# Far from the data a formula for weights may give one that is impossible, and so no interval.
reading_weights <- function(weights, rows, call) {
  if (!rlang::is_formula(weights)) {
    return(weights)
  }
  values <- evaluate_weights(rlang::as_quosure(weights), rows, call)
  replace(values, !is.finite(values) | values < 0, 0)
}

# The training values of the column, or just their range.
solved_column <- function(fit, terms, variable, data, call) {
  own <- Filter(function(term) variable %in% term$columns, terms)
  if (length(own) == 0) {
    fail(c(
      "{.arg variable} must be a column that the formula uses, not {.val {variable}}.",
      i = if (length(terms) > 0) "It uses {.val {term_columns(terms)}}." else "It is a constant."
    ), "argument", call)
  }
  if (any(term_fields(own, "type") != "numeric")) {
    fail("{.arg variable} must be a number or a time, but {.val {variable}} is a category.",
      "argument",
      call = call
    )
  }
  plain <- match(quote_name(variable), term_fields(fit$blueprint$predictors, "code"))
  if (is.null(data %||% fit$data) && !is.null(fit[["ranges"]]) && !is.na(plain)) {
    return(fit$ranges[, plain])
  }
  values <- read_columns(own, own_rows(fit, data, call), "data", call)[variable]
  as_doubles(values)[[1]][!is.na(values[[1]])]
}

# Each `outcome`, and the `data` of its other columns.
solving_cases <- function(outcome, newdata, others, call) {
  if (!is.numeric(outcome) || length(outcome) == 0 || any(is.infinite(outcome))) {
    fail_argument(outcome, "finite numbers", "outcome", call)
  }
  newdata <- as_table(newdata %||% new_table(list(), 1), "newdata", call)
  require_columns(newdata, others, "newdata", call)
  count <- max(length(outcome), nrow(newdata))
  if (!all(c(length(outcome), nrow(newdata)) %in% c(1, count))) {
    fail("{.arg newdata} must have one row, or one for each {.arg outcome}.", "argument", call)
  }
  list(
    outcome = rep_len(as.double(outcome), count),
    data = take_rows(newdata, rep_len(seq_len(nrow(newdata)), count))
  )
}

# Sorted places `x`: those `inside` the range of `values` are even and also follow the values, and
# the others take ever longer steps. Some approach zero, where many formulas end.
solving_grid <- function(values) {
  ends <- range(values)
  steps <- max(diff(ends), 1e-9 * abs(ends), 1e-300) * 1.5^(-12:35)
  near_zero <- if (prod(sign(ends)) >= 0) c(0, ends[which.min(abs(ends))] / 2^(1:30))
  x <- sort(unique(c(
    ends[1] - steps, ends[2] + steps, near_zero, seq(ends[1], ends[2], length.out = 200),
    evenly_spaced(sort(unique(values)), 100)
  )))
  list(x = x, inside = x >= ends[1] & x <= ends[2], ends = ends)
}

# `f(case, x)` at each place of the grid, with a column for each of the `cases`.
on_grid <- function(f, cases, grid) {
  matrix(f(rep(cases, each = length(grid$x)), rep(grid$x, length(cases))), length(grid$x))
}

# The `case` and the `x` of each zero of `miss`. A case that has none gets NA.
find_solutions <- function(miss, n_cases, grid) {
  misses <- on_grid(miss, seq_len(n_cases), grid)
  followed <- apply(misses, 2, followed_places, grid$inside)
  signs <- sign(replace(misses, !followed, NA))
  last <- nrow(signs)
  crossed <- which(signs[-last, , drop = FALSE] * signs[-1, , drop = FALSE] < 0, arr.ind = TRUE)
  case <- crossed[, 2]
  keeps_side <- function(k, x) sign(miss(case[k], x)) == signs[crossed][k]
  x <- last_true(keeps_side, grid$x[crossed[, 1]], grid$x[crossed[, 1] + 1])
  # A pole or a step changes the sign without passing through zero.
  change <- abs(misses[crossed] - misses[cbind(crossed[, 1] + 1, case)])
  is_zero <- which(abs(miss(case, x)) <= 1e-4 * change)
  # A level stretch counts once.
  hit <- which(signs == 0 & !rbind(NA, signs[-last, , drop = FALSE]) %in% 0, arr.ind = TRUE)
  found <- data.frame(case = c(case[is_zero], hit[, 2]), x = c(x[is_zero], grid$x[hit[, 1]]))
  is_inside <- found$x >= grid$ends[1] & found$x <= grid$ends[2]
  found <- found[is_inside | !found$case %in% found$case[is_inside], ]
  unsolved <- setdiff(seq_len(n_cases), found$case)
  found <- rbind(found, data.frame(case = unsolved, x = rep(NA_real_, length(unsolved))))
  found[order(found$case, found$x), ]
}

# The places inside the data, and those outside it up to where the formula turns or ends.
followed_places <- function(values, inside) {
  edges <- range(which(inside))
  for (path in list(edges[1]:1, edges[2]:length(values))) {
    ways <- sign(diff(values[path]))
    inside[path[-1]] <- cumsum(!(ways * ways[1]) %in% 1) == 0
  }
  inside
}

# How far from each solution, in the `direction` -1 or 1, the interval `holds` the outcome.
solution_ends <- function(direction, found, holds, grid) {
  ends <- rep(NA_real_, nrow(found))
  solved <- which(!is.na(found$x))
  if (length(solved) == 0) {
    return(ends)
  }
  case <- found$case[solved]
  x <- found$x[solved]
  held <- on_grid(holds, case, grid)
  path <- order(direction * grid$x)
  brackets <- vapply(seq_along(x), function(k) {
    ahead <- path[direction * (grid$x[path] - x[k]) > 0]
    first <- match(FALSE, held[ahead, k] %in% TRUE)
    c(x[k], grid$x[ahead])[first + 0:1]
  }, numeric(2))
  closed <- which(!is.na(brackets[2, ]))
  ends[solved] <- direction * Inf
  is_held <- function(k, x) holds(case[closed][k], x)
  ends[solved[closed]] <- last_true(is_held, brackets[1, closed], brackets[2, closed])
  replace(ends, solved[colSums(!is.na(held)) == 0], NA)
}

# For each k, where `test(k, x)` stops being true on the way `from` one place `to` another. All are
# cut into many parts at once, since a call costs more than its rows do.
last_true <- function(test, from, to, parts = 64) {
  for (round in seq_len(if (length(from) > 0) 5 else 0)) {
    places <- from + outer(to - from, 0:parts / parts)
    inner <- places[, -c(1, parts + 1), drop = FALSE]
    is_true <- matrix(test(as.vector(row(inner)), as.vector(inner)) %in% TRUE, nrow(inner))
    last <- max.col(cbind(!is_true, TRUE), "first")
    from <- places[cbind(seq_along(last), last)]
    to <- places[cbind(seq_along(last), last + 1)]
  }
  from
}

note_solutions <- function(found, outcome, variable, grid) {
  missed <- unique(signif(outcome[found$case[is.na(found$x)]], 6))
  missed <- as.character(missed[!is.na(missed)])
  if (length(missed) > 0) {
    problem <- "No value of {.val {variable}} gives {cli::qty(missed)}the outcome{?s} {missed}."
    caution(problem, "unsolved")
  }
  count <- sum(found$x < grid$ends[1] | found$x > grid$ends[2], na.rm = TRUE)
  if (count > 0) {
    notify(
      "{count} solution{?s} lie{?s/} outside the training data, where the formula is untested.",
      "extrapolation"
    )
  }
}
