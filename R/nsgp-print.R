#' Print a fit
#'
#' Shows the chosen formula, its error on unseen rows beside that of a linear model, why it was
#' chosen, and its closest rivals. [front()] has every formula, and [summary.nsgp()] the errors of
#' the constants. Numbers are rounded to the fewest digits that keep the formula's accuracy.
#'
#' `error` is the root of the mean loss for a numeric outcome, and the mean deviance for counts and
#' classes. [nsgp()] says how it is estimated. The linear model is `lm()` or `glm()` on all the
#' predictors, and is scored by the same loss on each row left out in turn. It is fitted to at most
#' 20,000 rows, and not at all to 300 variables or more.
#'
#' `behind` is how much longer a formula's description is than the shortest, in nats. Each nat
#' makes a formula about 2.7 times less probable, so one that is under 2 behind is a real
#' alternative, and one that is over 5 behind is not.
#'
#' @param x A fit from [nsgp()].
#' @param n The most formulas to show, or `NULL` for the chosen one and a few rivals.
#' @param ... Not used.
#' @return `x`, invisibly.
#' @examples
#' set.seed(1)
#' fit <- nsgp(dist ~ speed, cars, control = nsgp_control(generations = 30))
#' fit
#' print(fit, n = 8)
#' @export
print.nsgp <- function(x, n = NULL, ...) {
  local_default_numbers()
  given <- x
  x <- open_nsgp(x)
  members <- front_table(x)
  if (!is.null(n)) n <- check_number(n, min = 1, finite = FALSE)
  rows <- if (is_described(x, members)) rival_rows(members, n) else notable_rows(members, n %||% 6)
  star <- members[members$chosen, ]
  pointer <- describe_front(x, members)
  lines <- c(
    format_equation(x, star$label), describe_named(star), "",
    wrap_sentences(c(describe_fit(x, members), describe_shapes(x), describe_units(star))),
    describe_rivals(x),
    if (length(rows) > 1) c("", format_rivals(x, members, rows)),
    if (!is.null(pointer)) c("", wrap_sentences(pointer))
  )
  cat(lines, sep = "\n")
  invisible(given)
}

is_described <- function(fit, members) {
  fit$choice$rule == "description" && !anyNA(members$description)
}

# A longer formula that is further behind than this only fits noise.
widest_rival_nats <- 5

rival_rows <- function(members, n) {
  ranked <- order(!members$chosen, members$description)
  if (is.null(n)) {
    star <- members[members$chosen, ]
    is_close <- members$description <= star$description + widest_rival_nats
    is_simpler <- members$size <= star$size & members$complexity < star$complexity
    simpler <- utils::head(ranked[is_simpler[ranked]], 2)
    ranked <- unique(c(ranked[1], simpler, ranked[is_close[ranked]]))
  }
  sort(utils::head(ranked, min(n %||% 5, length(ranked))))
}

# The chosen formula, the two ends, and then those that gain most on their predecessors.
notable_rows <- function(members, n) {
  gain <- c(Inf, -diff(log(pmax(members$train_loss, .Machine$double.xmin))))
  gain[nrow(members)] <- Inf
  sort(utils::head(order(!members$chosen, -gain), min(n, nrow(members))))
}

format_equation <- function(fit, text) {
  lines <- wrap_formula(paste(predicted_name(fit), "=", text), max(30, cli::console_width() - 4))
  paste(lines, collapse = "\n    ")
}

describe_named <- function(star) {
  constants <- star$constants[[1]]
  shown <- which(constants$kind == "named" & constants$role == "fitted")
  values <- sprintf("%s = %.4g", constants$name[shown], constants$value[shown])
  if (length(shown) > 0) wrap_sentences(paste("where", toString(values)), indent = 2)
}

describe_fit <- function(fit, members) {
  star <- members[members$chosen, ]
  c(
    describe_groups(fit, star),
    paste(describe_rows(fit), describe_error(fit, star), describe_rule(fit)),
    describe_evidence(fit)
  )
}

describe_front <- function(fit, members) {
  if (nrow(members) == 1 && !is.null(fit[["template"]])) {
    return(NULL)
  }
  sprintf(
    "See front() for the front of %d formula%s, trading error against %s.", nrow(members),
    if (nrow(members) == 1) "" else "s", fit$objective$name
  )
}

describe_rows <- function(fit) {
  family <- fit$family
  is_weighed <- family$automatic && family$name == "relative"
  sprintf(
    "Fitted to %s row%s %s %s%s%s.", format_count(fit$n_rows[["training"]]),
    if (fit$n_rows[["training"]] == 1) "" else "s", family_spec(family)$preposition,
    describe_family(family), if (is_weighed) ", which is likelier than constant error" else "",
    if (fit$ending %in% c("time limit", "interrupt")) paste("; stopped by", fit$ending) else ""
  )
}

format_error_share <- function(members) sprintf("%.3g%%", 100 * sqrt(members$error))

describe_error <- function(fit, star) {
  measure <- family_spec(fit$family)$measure
  if (is_too_small_to_square(fit)) {
    return(sprintf(
      "Its %s on them is %s of a constant's. The outcome is too small to square, so %s",
      measure, format_error_share(star), "rescale it to see errors in its own units."
    ))
  }
  if (!has_validation(fit)) {
    return(sprintf("Its %s on them is %s.", measure, format_error(star$train_loss, fit$family)))
  }
  sprintf(
    "Its %s on %s %s%s.", measure,
    if (has_validation_rows(fit)) {
      sprintf("%s validation rows is", format_count(fit$n_rows[["validation"]]))
    } else {
      paste(unseen_name(fit), "is about")
    },
    format_error(star$validation_loss, fit$family),
    if (is.null(fit[["baseline"]])) "" else describe_baseline(fit$baseline, fit$family, star)
  )
}

# A line that crosses zero has a relative error without bound, whose size means little.
describe_baseline <- function(baseline, family, star) {
  is_boundless <- family$name == "relative" && baseline$loss > 1 && star$validation_loss < 1
  error <- if (is_boundless) "over 100%" else format_error(baseline$loss, family)
  sprintf(", against %s for %s", error, baseline$name)
}

describe_rule <- function(fit) {
  if (is_whole_template(fit[["template"]])) {
    "Its constants are the best that a global search found."
  } else if (fit$choice$rule == "validation") {
    "It is the simplest formula within one standard error of the best on those rows."
  } else {
    paste(
      "It gives the shortest description of the data:",
      "nothing longer gains enough to pay for its length."
    )
  }
}

format_rivals <- function(fit, members, rows) {
  loss <- if (has_validation(fit)) members$validation_loss else members$train_loss
  behind <- members$description - min(members$description)
  errors <- format_error(loss[rows], fit$family)
  format_members(members, rows, list(
    error = if (is_too_small_to_square(fit)) format_error_share(members[rows, ]) else errors,
    behind = if (is_described(fit, members)) sprintf("%.1f", behind[rows])
  ))
}

# `measures` are further columns of text, or NULL.
format_members <- function(members, rows, measures) {
  members <- members[rows, ]
  numbers <- align_columns(c(
    list(
      paste0(ifelse(members$chosen, "*", " "), format(rows)),
      size = members$size, phi = sprintf("%.1f", members$phi)
    ),
    Filter(Negate(is.null), measures)
  ))
  room <- max(30, cli::console_width() - nchar(numbers[1]) - 2)
  formulas <- vapply(c("formula", members$label), function(text) {
    paste(wrap_formula(text, room - 2), collapse = paste0("\n", strrep(" ", nchar(numbers[1]) + 4)))
  }, "")
  paste(numbers, formulas, sep = "  ")
}
