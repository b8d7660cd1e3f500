# From the user's constraints to what the engine takes (see src/bind/r_constraints.cpp): positions
# for names, and the linear predictor's scale for the response's.

# NULL if nothing constrains the search. `part` holds the training rows.
settle_constraints <- function(setup, part, call) {
  constraints <- setup$constraints %||% nsgp_constraints()
  units <- settle_units(constraints$units, setup, call)
  if (is.null(setup$constraints) && is.null(units)) {
    return(NULL)
  }
  check_search_suits(constraints, setup$control, call)
  if (!is.null(units) && !is.null(setup$template)) check_template_units(setup, units$vectors, call)
  shapes <- response_shapes(constraints, setup, part, call)
  list(
    shapes = on_link_scale(shapes, setup$family %||% new_family("gaussian"), part, call),
    units = as.list(units$vectors), symbols = units$symbols,
    uses = lapply(constraints$uses, used_variables, setup, part, call)
  )
}

check_search_suits <- function(constraints, control, call) {
  if (!search_method(control)$takes_knowledge) {
    fail(c(
      "{.fn nsgp_paper} takes no {.arg constraints}.",
      i = "Use {.fn nsgp_control}."
    ), "argument", call)
  }
  if (!control$avoid_poles && length(c(shape_phrases(constraints), constraints$domain)) > 0) {
    fail("Shapes and a {.arg domain} need {.code avoid_poles = TRUE}.", "argument", call)
  }
}

# The predictors but a group, which comes last.
searched_terms <- function(setup) without_group_term(setup$blueprint$predictors, setup)

term_named <- function(name, terms, arg, call) {
  position <- match(name, term_names(terms))
  if (is.na(position)) {
    within <- term_names(Filter(function(term) name %in% term$columns, terms))
    fail(c(
      "{.arg {arg}} names {.val {name}}, which is not a predictor.",
      i = if (length(within) > 0) {
        "Name the term that it is in: {.val {within}}."
      } else {
        "The predictors are {.val {term_names(terms)}}."
      }
    ), "argument", call)
  }
  position
}

numeric_variable <- function(name, setup, arg, call) {
  position <- term_named(name, searched_terms(setup), arg, call)
  if (setup$blueprint$predictors[[position]]$type != "numeric") {
    fail("{.arg {arg}} names {.val {name}}, which is not numeric.", "argument", call)
  }
  match(position, setup$variables$term)
}

used_variables <- function(name, setup, part, call) {
  position <- term_named(name, searched_terms(setup), "uses", call)
  if (length(unique(part$x[[position]][part$rows])) < 2) {
    fail("{.arg uses} names {.val {name}}, which does not vary.", "argument", call)
  }
  which(setup$variables$term == position)
}

# The shapes as the user gave them, with each name as the position of a variable.
response_shapes <- function(constraints, setup, part, call) {
  bends <- lapply(names(bend_kinds), function(kind) {
    lapply(constraints[[kind]], function(name) {
      variable <- numeric_variable(name, setup, kind, call)
      check_moves_alone(name, kind, setup$blueprint, call)
      c(list(name = name, kind = kind, variable = variable), bend_kinds[[kind]])
    })
  })
  points <- read_points(constraints$through, setup, call)
  shapes <- c(
    list(bends = do.call(c, bends), bounds = constraints$bounds, points = points),
    shape_box(constraints$domain, points, setup, part, call)
  )
  check_offsets_allow(shapes, setup, call)
  check_points_agree(shapes, call)
  shapes
}

# The proof moves one variable and holds the others, which says nothing if they share a column.
check_moves_alone <- function(name, kind, blueprint, call) {
  terms <- c(blueprint$predictors, blueprint$offsets)
  own <- match(name, term_names(terms))
  sharing <- Filter(function(term) any(term$columns %in% terms[[own]]$columns), terms[-own])
  if (length(sharing) > 0) {
    fail(c(
      "{.val {name}} cannot be kept {kind} while {.val {term_names(sharing)}} changes with it.",
      i = "Keep one of these terms. The search makes powers and logarithms itself."
    ), "argument", call)
  }
}

check_offsets_allow <- function(shapes, setup, call) {
  has_curve <- any(vapply(shapes$bends, `[[`, 0, "order") == 2)
  link <- setup$family$link %||% "identity"
  link_turns <- length(shapes$bends) > 0 && link %in% c("inverse", "sqrt")
  depends_on_level <- any(
    is.finite(shapes$bounds), length(shapes$points) > 0, link_turns,
    has_curve && !link %in% c("identity", "log")
  )
  if (length(setup$blueprint$offsets) > 0 && depends_on_level) {
    fail(c(
      "These {.arg constraints} cannot be guaranteed for every value of the offset.",
      i = if (link_turns) {
        "The {link} link turns round where the predictor crosses zero. Use the log link."
      } else {
        "Make the offset a predictor, or ask only for increasing and decreasing shapes."
      }
    ), "argument", call)
  }
}

# Each point has its `value`, and a coordinate `at` each variable that is NaN if any will do.
read_points <- function(through, setup, call) {
  if (is.null(through)) {
    return(list())
  }
  outcome <- setup$blueprint$outcome
  terms <- searched_terms(setup)
  is_share <- outcome$type != "numeric" || isTRUE(outcome$trials)
  outcome_columns <- if (is_share) outcome$name else outcome$columns
  require_columns(through, outcome_columns, "through", call)
  values <- through[[outcome$name]]
  if (!is_share) values <- read_outcome(outcome, through, NULL, "through", call)
  given <- which(vapply(terms, function(term) all(term$columns %in% names(through)), NA))
  idle <- setdiff(names(through), c(outcome_columns, term_columns(terms[given])))
  if (length(idle) > 0 || length(given) == 0) {
    fail(c(
      "{.arg through} must hold the outcome and some predictors, and nothing else.",
      i = if (length(idle) > 0) "{.val {idle}} {?is/are} neither."
    ), "argument", call)
  }
  x <- read_predictors(terms[given], through, "add", "through", call)
  is_usable <- function(values, term) {
    if (is.factor(values)) all(values %in% term$levels) else is.numeric(values) && !anyNA(values)
  }
  x <- c(x, stats::setNames(list(values), outcome$name))
  wrong <- !mapply(is_usable, x, c(terms[given], list(NULL)))
  if (any(wrong)) {
    problem <- "{.arg through} has a value that {.val {names(x)[wrong]}} cannot take."
    fail(problem, "argument", call)
  }
  at <- matrix(NaN, nrow(through), nrow(setup$variables))
  own <- which(setup$variables$term %in% given)
  columns <- x[match(setup$variables$term[own], given)]
  at[, own] <- unlist(Map(variable_values, columns, setup$variables$level[own]))
  lapply(seq_along(values), function(row) list(at = at[row, ], value = as.double(values[row])))
}

variable_values <- function(values, level) {
  if (level == 0) values else as.double(as.integer(values) == level)
}

# The `lows` and `highs` of the variables.
shape_box <- function(domain, points, setup, part, call) {
  span <- function(values) if (is.factor(values)) c(0, 1) else range(values)
  ends <- vapply(part$x, span, c(0, 0))[, setup$variables$term, drop = FALSE]
  for (point in points) {
    ends <- rbind(pmin(ends[1, ], point$at, na.rm = TRUE), pmax(ends[2, ], point$at, na.rm = TRUE))
  }
  for (name in names(domain)) {
    variable <- numeric_variable(name, setup, "domain", call)
    term <- setup$blueprint$predictors[[setup$variables$term[variable]]]
    ends[, variable] <- if (is_column_term(term)) {
      read_predictors(list(term), new_table(domain[name], 2), arg = "domain", call = call)[[1]]
    } else {
      as.double(domain[[name]])
    }
    at <- vapply(points, function(point) point$at[variable], 0)
    if (any(at < ends[1, variable] | at > ends[2, variable], na.rm = TRUE)) {
      problem <- "{.arg through} has a point outside the {.arg domain} of {.val {name}}."
      fail(problem, "argument", call)
    }
  }
  list(lows = unname(ends[1, ]), highs = unname(ends[2, ]))
}

# Every link is monotone, so only curvature has to be proved of the response itself.
on_link_scale <- function(shapes, family, part, call) {
  outcomes <- part$y[part$rows]
  is_negative <- family$link == "inverse" && mean(outcomes) < 0
  means <- switch(family$link,
    identity = c(-Inf, Inf),
    logit = ,
    probit = ,
    cloglog = c(0, 1),
    if (is_negative) c(-Inf, 0) else c(0, Inf)
  )
  check_within_means(shapes, means, family, call)
  is_asked <- length(c(shapes$bends, shapes$points)) > 0 || any(is.finite(shapes$bounds))
  link <- stats::make.link(family$link)$linkfun
  bounds <- c(max(shapes$bounds[1], means[1]), min(shapes$bounds[2], means[2]))
  # The inverse of -0 is -Inf.
  if (is_negative) bounds <- -abs(bounds)
  if (is_asked) shapes$bounds <- sort(link(bounds))
  shapes$points <- lapply(shapes$points, function(point) replace(point, "value", link(point$value)))
  shapes$bends <- lapply(shapes$bends, function(bend) {
    if (family$link == "inverse" && bend$order == 1) bend$sign <- -bend$sign
    bend
  })
  response <- parse_code(with_inverse_link("x", family))
  shapes$response <- expression_tokens(list(response), isTRUE, function(node) 1, "family", call)
  typical <- if (family$link %in% c("identity", "inverse", "sqrt")) link(outcomes) else 1
  typical <- typical[is.finite(typical)]
  spreads <- c(mean(abs(typical - mean(typical))), abs(typical[1]), 1)
  c(shapes, spread = spreads[which(spreads > 0)[1]])
}

check_within_means <- function(shapes, means, family, call) {
  values <- vapply(shapes$points, `[[`, 0, "value")
  is_open <- family$link != "sqrt"
  arg <- c("bounds", "through")[c(
    shapes$bounds[1] >= means[2] || shapes$bounds[2] <= means[1],
    any(values < means[1] | values > means[2] | (is_open & values %in% means))
  )]
  if (length(arg) > 0) {
    fail(c(
      "{.arg {arg}} asks for a prediction that the {family$link} link cannot give.",
      i = "Its predictions lie strictly between {means[1]} and {means[2]}."
    ), "argument", call)
  }
}
