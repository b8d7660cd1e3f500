#' Guaranteed shapes and units
#'
#' Tells [nsgp()] what is known of the answer. Every formula on the front then has the shapes over
#' the whole `domain`, and is dimensionally sound.
#'
#' @section Shapes:
#' Shapes are those of the prediction, so with a link they hold after its inverse. A shape in one
#' predictor holds whatever the others are. `increasing` means never falling, so a formula that
#' lacks the predictor qualifies unless it is in `uses`. A predictor that is both `convex` and
#' `concave` enters as a straight line.
#'
#' Each shape is proved from the formula's derivatives by interval arithmetic, splitting the domain
#' where the intervals are too wide to tell. The proof is exact but for the rounding of double
#' precision. A formula for which none is found is left out, even if it has the shape. Constants are
#' fitted subject to `bounds` and `through`. The rounded text that `print()` shows has the shapes
#' too, except that it may miss a point by 0.1% of the outcome's spread.
#'
#' Predictors are named as in the model formula, so `y ~ log(dose)` takes
#' `increasing = "log(dose)"`. If the rows plainly contradict a shape you get a warning, and the
#' shape still holds. [confint.nsgp()] and [nls_formula()] do not know of the constraints.
#'
#' With a `template` the shapes are those of the whole formula. With a `group` they hold for every
#' group, and for the typical constants that a new group gets.
#'
#' @section Units:
#' The units package reads the units, so `"km/h"`, `"kg m-2"` and `"%"` all work; a pure number is
#' `"1"`. If the outcome and every numeric predictor are `units` columns or times, their units are
#' used without being asked for.
#'
#' In a sound formula only like quantities are added, and functions such as `exp()` take pure
#' numbers. Constants may have units to bring that about, and these are printed. A constant with
#' units costs 3 nats more than a pure number in the description that chooses the formula, and the
#' search builds from products of variables that need none. So include constants of nature, such as
#' `g`, only if they vary in your data.
#'
#' `a + b * log(x)` counts as sound, since it is `b * log(x / x0)`; the value of `a` then depends on
#' the unit of `x`. Under a link other than the identity, the same goes for the outcome's unit.
#' Degrees Celsius do not convert to kelvin by a factor, so they count as a dimension of their own.
#' There may be at most 7 dimensions.
#'
#' @param increasing,decreasing,convex,concave Character vectors of numeric predictors.
#' @param bounds The lowest and highest prediction, as two numbers that may be infinite.
#' @param through A data frame of at most 20 points that the formula passes through, with the
#'   outcome and some predictors. Predictors that it lacks may have any value, so
#'   `data.frame(dose = 0, y = 0)` says that no dose gives no response. For two classes, give the
#'   probability of the second.
#' @param domain A named list with the lowest and highest value of some predictors. Shapes hold
#'   there, and formulas have no pole there. The others range over the rows and `through`.
#' @param units A named character vector with the unit of the outcome and of each numeric predictor
#'   that does not carry its own. `TRUE` insists on using the columns' units, and `FALSE` ignores
#'   them.
#' @param uses A character vector of predictors that every formula must contain.
#' @return A list of class `nsgp_constraints`, for the `constraints` argument of [nsgp()].
#' @seealso `vignette("prior-knowledge")`
#' @examples
#' set.seed(1)
#' saturating <- nsgp_constraints(
#'   increasing = "conc", concave = "conc", through = data.frame(conc = 0, rate = 0),
#'   domain = list(conc = c(0, 10))
#' )
#' quick <- nsgp_control(generations = 30)
#' nsgp(rate ~ conc, Puromycin[1:12, ], constraints = saturating, control = quick)
#' @export
nsgp_constraints <- function(increasing = NULL, decreasing = NULL, convex = NULL, concave = NULL,
                             bounds = c(-Inf, Inf), through = NULL, domain = NULL, units = NULL,
                             uses = NULL) {
  new_constraints(list(
    increasing = increasing, decreasing = decreasing, convex = convex, concave = concave,
    bounds = bounds, through = through, domain = domain, units = units, uses = uses
  ))
}

most_points <- 20

# The order of the derivative that each shape is about, and its sign.
bend_kinds <- list(
  increasing = c(order = 1, sign = 1), decreasing = c(order = 1, sign = -1),
  convex = c(order = 2, sign = 1), concave = c(order = 2, sign = -1)
)

new_constraints <- function(x, call = caller_env()) {
  lists <- rlang::set_names(c(names(bend_kinds), "uses"))
  checked <- c(lapply(lists, function(arg) check_names(x[[arg]], arg, call)), list(
    bounds = check_bounds(x[["bounds"]], call), through = check_through(x[["through"]], call),
    domain = check_domain(x[["domain"]], call), units = check_unit_texts(x[["units"]], call)
  ))
  both <- intersect(checked$increasing, checked$decreasing)
  if (length(both) > 0) {
    fail(c(
      "{.val {both}} cannot be both {.arg increasing} and {.arg decreasing}.",
      i = "To keep a predictor out, leave it out of the model formula."
    ), "argument", call)
  }
  structure(checked, class = "nsgp_constraints")
}

# Constraints are checked again at each use, since they may have been edited.
check_constraints <- function(constraints, call = caller_env()) {
  if (!is.null(constraints)) {
    check_class(constraints, "nsgp_constraints", "made by nsgp_constraints()", "constraints", call)
    new_constraints(unclass(constraints), call)
  }
}

check_names <- function(names, arg, call) {
  if (!is.null(names) && (!is.character(names) || anyNA(names))) {
    fail_argument(names, "the names of predictors", arg, call)
  }
  unique(to_utf8(as.character(names)))
}

is_rising_pair <- function(x) length(x) == 2 && isTRUE(x[1] < x[2])

check_bounds <- function(bounds, call) {
  bounds <- bounds %||% c(-Inf, Inf)
  if (!is.numeric(bounds) || is.object(bounds) || !is_rising_pair(bounds)) {
    fail("{.arg bounds} must be two plain numbers, the lower first.", "argument", call)
  }
  as.double(bounds)
}

check_through <- function(through, call) {
  if (is.null(through)) {
    return(NULL)
  }
  if (!is.data.frame(through) || !nrow(through) %in% seq_len(most_points)) {
    fail("{.arg through} must be a data frame of 1 to {most_points} rows.", "argument", call)
  }
  gaps <- names(Filter(anyNA, through))
  if (length(gaps) > 0) {
    fail("{.arg through} has missing values in {.val {gaps}}.", "argument", call)
  }
  own_copy(as_table(through, "through", call))
}

has_distinct_names <- function(x) all(rlang::have_name(x)) && !anyDuplicated(names(x))

is_finite_range <- function(ends) {
  (is.numeric(ends) || !is.null(time_kind(ends))) && is_rising_pair(ends) && all(is.finite(ends))
}

check_domain <- function(domain, call) {
  if (!is.null(domain) && (!is.list(domain) || !has_distinct_names(domain))) {
    fail_argument(domain, "a named list, such as list(dose = c(0, 100))", "domain", call)
  }
  wrong <- names(Filter(Negate(is_finite_range), domain))
  if (length(wrong) > 0) {
    problem <- "The {.arg domain} of {.val {wrong}} must be two finite values, the lower first."
    fail(problem, "argument", call)
  }
  own_copy(as.list(domain))
}

check_unit_texts <- function(units, call) {
  if (is.list(units) && all(vapply(units, is_string, NA))) units <- unlist(units)
  is_named_text <- is.character(units) && !anyNA(units) && has_distinct_names(units)
  if (!is.null(units) && !rlang::is_bool(units) && !is_named_text) {
    fail_argument(units, "named text such as c(time = \"s\"), or TRUE or FALSE", "units", call)
  }
  units
}

#' @export
print.nsgp_constraints <- function(x, ...) {
  local_default_numbers()
  constraints <- check_constraints(x)
  listed <- function(label, values) if (length(values) > 0) paste0(label, toString(values))
  units <- constraints$units
  lines <- c(
    shape_phrases(constraints),
    listed("over ", range_phrases(lapply(constraints$domain, format, trim = TRUE))),
    listed("using ", constraints$uses),
    if (isTRUE(units)) "in the columns' units",
    if (is.character(units)) listed("with ", paste(names(units), "in", units))
  )
  cat("Constraints for nsgp():", paste0("  ", if (length(lines) > 0) lines else "none"), sep = "\n")
  invisible(x)
}

range_phrases <- function(ranges) {
  sprintf("%s from %s to %s", names(ranges), vapply(ranges, `[`, "", 1), vapply(ranges, `[`, "", 2))
}

shape_phrases <- function(constraints) {
  bends <- Filter(length, constraints[names(bend_kinds)])
  limits <- sprintf(c("at least %g", "at most %g"), constraints$bounds)
  points <- constraints$through
  settings <- Map(paste, names(points), "=", lapply(points, format, trim = TRUE))
  places <- sprintf("(%s)", do.call(paste, c(unname(settings), sep = ", ")))
  c(
    sprintf("%s in %s", names(bends), vapply(bends, listed_or_counted, "", "predictors")),
    limits[is.finite(constraints$bounds)],
    if (!is.null(points)) paste("through", listed_or_counted(places, "points"))
  )
}

listed_or_counted <- function(items, noun) {
  if (length(items) > 1 && sum(nchar(items)) > 70) paste(length(items), noun) else in_words(items)
}

in_words <- function(items) as.character(cli::pluralize("{items}"))

# What print() says of a fit's shapes.
describe_shapes <- function(fit) {
  constraints <- fit[["constraints"]]
  if (is.null(constraints)) {
    return(NULL)
  }
  used <- formula_predictors(fit, select_member(fit, NULL)$formula)
  kinds <- names(bend_kinds)
  unused <- setdiff(unlist(constraints[kinds]), c(term_names(used), term_columns(used)))
  constraints[kinds] <- lapply(constraints[kinds], setdiff, unused)
  note <- if (length(unused) > 0) sprintf("It does not use %s.", in_words(unused))
  phrases <- shape_phrases(constraints)
  if (length(phrases) == 0) {
    return(note)
  }
  ranges <- range_phrases(lapply(constraints$domain, format, trim = TRUE))
  where <- if (length(ranges) > 0) {
    paste("For", listed_or_counted(ranges, "given ranges"))
  } else {
    "Over the data's ranges"
  }
  claims <- paste(ifelse(startsWith(phrases, "through"), "to pass", "to be"), phrases)
  claims[-1] <- sub("^to be ", "", claims[-1])
  c(sprintf("%s, it is proved %s.", where, in_words(claims)), note)
}
