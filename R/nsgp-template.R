#' Templates, groups and rivals
#'
#' Three ways to tell [nsgp()] what you already know: part of the formula, that several groups share
#' one curve, or a formula to beat. They work together, and with every family and
#' [nsgp_constraints()]. `vignette("prior-knowledge")` shows them on real data.
#'
#' @section Templates:
#' A `template` is a one-sided formula, such as `~ top * hole(x, z) / (k + x)`. With a link, it is
#' the linear predictor, and a message says so.
#'
#' | in a template | is |
#' | --- | --- |
#' | a predictor, written as in [front()] | that predictor |
#' | a number, or `pi` | held as it is |
#' | any other name | a constant to fit, which keeps its name |
#' | `top[state]` | a constant with a value for each level of the column `state`, as in [nls()] |
#' | `hole(x, z)` | a part to search for, in these predictors; `hole(.)` has them all |
#' | `constant(k, start = 2, lower = 0, upper = 9)` | the constant `k`, with a start or limits |
#' | `constant(g, fixed = 9.81)` | a constant that is not fitted |
#'
#' A constant that occurs twice is one constant, and needs `constant()` only once. Named numbers in
#' `start`, as in `start = c(k = 2)`, are starts too. With those, as in [nls()], a name that has no
#' start but is a number where the template was written is held at that number.
#'
#' A template may use any operator of [nsgp_control()], whose `operators` and `max_size` apply to
#' each hole. It may also use [ifelse()], comparisons, `&`, `|`, `!`, `%in%`, `sign()`, `log10()`,
#' `log2()`, `log1p()`, `expm1()`, `sinh()`, `cosh()` and `dnorm()`. It is read
#' as data, and never run as code. One with `ifelse()` is not checked for poles between the rows.
#'
#' With no hole, the fit is that of [nls()] without starting values: many starts are drawn on the
#' scales of the data, and the best optima are varied until none improves. The front is then one
#' formula, and `family = "auto"` means least squares for a numeric outcome. Of values that fit
#' equally well, it takes those nearest the starts, or else positive ones. A constant that the data
#' cannot tell from others stays at its start, or at 0 or 1, and the print says so.
#'
#' @section Groups:
#' `group` names a column. All its groups get one shape, and each constant is either shared or has a
#' value for each group, whichever gives the shorter description. A formula's text looks its values
#' up with [match()]; the last one is the median, for a group that it has not seen. A template that
#' has `top[state]` makes its first index the group, and shares every constant that has no index.
#' Further indices, as in `top[state] * x / (k[sex] + x)`, are factors among the predictors.
#' Otherwise the rivals of a template without holes are other choices of which constants differ.
#'
#' The shape is searched for on up to 10 groups of different sizes, and chosen on up to 24. The
#' constants are then fitted to every row. Groups should have at least two more rows than the
#' formula has constants. A predictor that only differs between groups is seldom used, since a
#' constant that differs explains the same.
#'
#' @section Rivals:
#' A formula given as `start` is refitted, and printed beside the chosen one with how far its
#' description is behind. `summary(fit)$rivals` has the same as a table.
#'
#' @section Limits:
#' A template may have 300 nodes, 4 holes and 30 constants, where one that is indexed by another
#' column than the group counts for each level. There may be 10,000 groups. Neither works with
#' [nsgp_paper()] or `standardize = TRUE`.
#'
#' @name legible_templates
#' @examples
#' set.seed(1)
#' treated <- subset(Puromycin, state == "treated")
#' nsgp(rate ~ conc, treated, template = ~ Vm * conc / (K + conc))
#'
#' quick <- nsgp_control(generations = 10)
#' nsgp(circumference ~ age, Orange, group = "Tree", control = quick)
#' nsgp(Volume ~ ., trees, start = "Girth^3", control = quick)
NULL

most_template_nodes <- 300
most_holes <- 4
most_named_constants <- 30

check_template <- function(template, call = caller_env()) {
  if (is.null(template)) {
    return(NULL)
  }
  if (rlang::is_call(template, "~", n = 2)) {
    fail_template(
      "must have nothing before its {.code ~}.", call,
      "Name the outcome in the model formula, as in {.code nsgp(y ~ x, data, template = ~ a * x)}."
    )
  }
  if (!is_string(template) && !is.call(template)) {
    fail_argument(template, "a one-sided formula, such as ~ a * exp(hole(x))", "template", call)
  }
  expr <- as_expression(template, "template", call)
  is_leaf <- function(node) is_marker(node) || is_variable_call(node)
  if (length(flatten_expression(expr, is_leaf, "template", call)$nodes) > most_template_nodes) {
    fail("{.arg template} may have at most {most_template_nodes} nodes.", "limit", call)
  }
  list(expr = expr, scope = if (rlang::is_formula(template)) rlang::f_env(template))
}

# The constants that have an index, as in top[state]: their columns, named by the constants.
template_indices <- function(expr) {
  columns <- character()
  rewrite_calls(expr, function(node) {
    if (is_indexed(node)) columns[[as.character(node[[2]])]] <<- as.character(node[[3]])
    node
  })
  columns
}

# The one `column` that indexes constants, and the `names` of those constants.
template_index <- function(expr, call) {
  columns <- template_indices(expr)
  if (length(unique(columns)) > 1) {
    fail_template("indexes constants by {.code {unique(columns)}}, but can do so by one.", call)
  }
  list(column = if (length(columns) > 0) columns[[1]], names = as.character(names(columns)))
}

# A constant that is indexed by another column than the group is one constant for each level, times
# that level's indicator.
with_level_constants <- function(known, context) {
  template <- rewrite_calls(known$template, function(node) {
    if (!is_indexed(node) || identical(as.character(node[[3]]), known$group)) {
      return(node)
    }
    written <- take_rows(context$variables, variables_written(node[[3]], context))
    if (nrow(written) < 2) {
      fail_template(
        "has {.code {deparse1(node)}}, whose index is neither the group nor a factor.",
        context$call, "Make {.code {deparse1(node[[3]])}} a factor, and list it as a predictor."
      )
    }
    levels <- context$blueprint$predictors[[written$term[1]]]$levels[written$level]
    name <- as.character(node[[2]])
    names <- sprintf("%s[%s]", name, levels)
    if (name %in% names(known$starts)) {
      own <- as.list(rep_len(known$starts[[name]], length(names)))
      known$starts <<- c(known$starts[names(known$starts) != name], stats::setNames(own, names))
    }
    part <- function(name, code) call("*", as.name(name), parse_code(code))
    call("(", join_calls(unname(Map(part, names, written$code)), "+"))
  })
  replace(known, "template", list(template))
}

is_indexed <- function(node) {
  rlang::is_call(node, "[", 2) && is.name(node[[2]]) && is.name(node[[3]])
}

is_marker <- function(node) rlang::is_call(node, c("hole", "constant"))

fail_template <- function(problem, call, hint = NULL, env = parent.frame()) {
  fail(c(paste("{.arg template}", problem), i = hint), "argument", call, env = env)
}

# A template as plain data: its `text`, its `constants`, the variables of its `holes`, and its
# `tokens`, in which the fitted constants and then the holes follow the variables. `columns` are the
# names that the data has, and `known` is from what_is_known().
read_template <- function(known, variables, blueprint, columns, call) {
  expr <- known$template
  found <- new.env()
  found$constants <- list()
  found$holes <- list()
  context <- list(
    variables = variables, blueprint = blueprint, columns = columns, found = found, call = call
  )
  known <- with_level_constants(known, context)
  marked <- mark_parts(known$template, context)
  if (length(found$holes) == 0 && all(all.vars(marked) %in% names(found$constants))) {
    fail_template(
      "uses no predictor, and takes {.code {names(found$constants)}} for {?a constant/constants}.",
      call, "The predictors are {.code {term_names(blueprint$predictors)}}."
    )
  }
  held <- held_constants(found$constants, known)
  found$constants[names(held)] <- lapply(held, function(value) list(fixed = value))
  expr <- cast_symbols(expr, Map(function(name, value) {
    call("constant", as.name(name), fixed = value)
  }, names(held), held))
  constants <- with_starts(found$constants, known$starts, call)
  if (length(found$holes) > most_holes || nrow(constants) > most_named_constants) {
    fail(
      "{.arg template} may have at most {most_holes} holes and {most_named_constants} constants.",
      "limit", call
    )
  }
  is_fitted <- is.na(constants$fixed)
  if (!any(is_fitted) && length(found$holes) == 0) fail_template("has nothing to fit.", call)
  fixed <- stats::setNames(constants$fixed, constants$name)[!is_fitted]
  marked <- cast_symbols(marked, as.list(fixed))
  codes <- c(quote_name(constants$name[is_fitted]), sprintf("`hole %d`", seq_along(found$holes)))
  parts <- data.frame(term = 0L, level = 0L, code = codes, core_code = codes)
  list(
    text = deparse1(expr, backtick = TRUE, control = "digits17"), constants = constants,
    holes = found$holes, by_level = known$by_level,
    tokens = variable_tokens(list(marked), rbind(variables, parts), "template", call)
  )
}

# The numbers that the caller has defined. They are held only if other constants have starts, since
# otherwise a stray name in the workspace would change the fit.
held_constants <- function(declared, known) {
  open <- setdiff(names(declared)[lengths(declared) == 0], c(names(known$starts), known$by_level))
  defined <- if (!is.null(known$scope)) {
    Filter(is_number, lapply(stats::setNames(nm = open), get0, known$scope, "numeric"))
  }
  if (length(defined) > 0 && length(known$starts) > 0) {
    notify("Holding {.code {names(defined)}} as you defined {?it/them}.", "defined_constant")
  } else if (length(defined) > 0) {
    notify(c(
      "Fitting {.code {names(defined)}}, although you have defined {?it/them}.",
      i = "A name that you have defined is held if the other constants have a {.arg start}."
    ), "defined_constant")
  }
  if (length(known$starts) > 0) defined
}

# Notes each constant and hole in `context$found`, and leaves a name in its place.
mark_parts <- function(node, context) {
  if (rlang::is_call(node, "hole")) {
    context$found$holes <- c(context$found$holes, list(hole_variables(node, context)))
    as.name(paste("hole", length(context$found$holes)))
  } else if (rlang::is_call(node, "constant")) {
    declare_constant(node, context)
  } else if (!is.language(node)) {
    node
  } else if (length(variables_written(node, context)) > 0) {
    as_variable(node, context)
  } else if (identical(node, quote(pi))) {
    pi
  } else if (is.name(node) || is_indexed(node)) {
    declare_constant(call("constant", if (is.name(node)) node else node[[2]]), context)
  } else {
    mark_call(node, context)
  }
}

mark_call <- function(node, context) {
  if (!is.na(operation_symbol(node)) || rlang::is_call(node, c("(", "+"))) {
    return(as.call(c(node[[1]], lapply(as.list(node)[-1], mark_parts, context))))
  }
  has_text <- any(vapply(as.list(node), is.character, NA))
  lowered <- lower_levels(node) %||% if (!has_text) lower_call(node)
  if (is.null(lowered)) {
    fail_template(
      "uses {.code {abridge(deparse1(node))}}, which is neither a predictor nor an operator.",
      context$call, "{.code ?legible_templates} lists the functions that it may use."
    )
  }
  mark_parts(lowered, context)
}

# state != "a" and state %in% c("a", "b"), as indicators.
lower_levels <- function(node) {
  if (rlang::is_call(node, "!=", 2) && is.character(node[[3]])) {
    call("-", 1, call("==", node[[2]], node[[3]]))
  } else if (rlang::is_call(node, "%in%", 2) && rlang::is_call(node[[3]], "c")) {
    levels <- unique(as.list(node[[3]])[-1])
    join_calls(lapply(levels, function(level) call("==", node[[2]], level)), "+")
  }
}

# A predictor as the search writes it: a date, for one, counts days from an origin.
as_variable <- function(node, context) {
  written <- variables_written(node, context)
  if (length(written) > 1) {
    fail_template(
      "uses {.code {deparse1(node)}} as a number, but it has levels.", context$call,
      "Write {.code {context$variables$code[written[1]]}}, or index a constant by it."
    )
  }
  parse_code(context$variables$core_code[written])
}

# The variables that an expression is: one, or the indicators of a factor.
variables_written <- function(node, context) {
  spell <- function(expr) deparse1(without_casts(unwrap(expr)), backtick = TRUE)
  near <- variables_among(context$variables, all.vars(node))
  terms <- context$blueprint$predictors[near$term]
  is_named <- vapply(terms, function(term) identical(written_term(term), node), NA)
  is_spelt <- vapply(lapply(near$code, parse_code), spell, "") == spell(node)
  match(near$code[is_named | is_spelt], context$variables$code)
}

hole_variables <- function(node, context) {
  listed <- lapply(as.list(node)[-1], function(one) {
    if (rlang::is_missing(one)) {
      NULL
    } else if (identical(one, quote(.))) {
      seq_len(nrow(context$variables))
    } else {
      variables_written(one, context)
    }
  })
  if (length(listed) == 0 || any(lengths(listed) == 0) || !is.null(names(listed))) {
    fail_template(
      "has {.code {abridge(deparse1(node))}}, but a hole must list predictors.", context$call,
      "The predictors are {.code {term_names(context$blueprint$predictors)}}."
    )
  }
  sort(unique(unlist(listed)))
}

declare_constant <- function(node, context) {
  parts <- as.list(node)[-1]
  if (!is_declaration(parts)) {
    fail_template(
      "has {.code {abridge(deparse1(node))}}, which does not declare a constant.", context$call,
      "Write a name, and then numbers for {.arg start}, {.arg lower}, {.arg upper} or {.arg fixed}."
    )
  }
  name <- as.character(parts[[1]])
  settings <- lapply(parts[-1], unwrap)
  check_constant_name(name, context)
  known <- context$found$constants[[name]]
  if (length(known) > 0 && length(settings) > 0 && !identical(known, settings)) {
    fail_template("declares {.code {name}} twice, in different ways.", context$call)
  }
  context$found$constants[[name]] <- c(list(), if (length(settings) > 0) settings else known)
  parts[[1]]
}

# Whether the arguments of constant() are a name, and then numbers under the names of settings.
is_declaration <- function(parts) {
  if (length(parts) == 0 || any(vapply(parts, rlang::is_missing, NA))) {
    return(FALSE)
  }
  labels <- rlang::names2(parts)
  all(
    is.name(parts[[1]]), labels[1] == "", !duplicated(labels),
    labels[-1] %in% c("start", "lower", "upper", "fixed"),
    vapply(lapply(parts[-1], unwrap), is_number, NA)
  )
}

check_constant_name <- function(name, context) {
  if (name %in% context$columns) {
    fail_template(
      "uses {.code {name}} as a constant, but it is a column.", context$call,
      "Make it a predictor in the model formula, or give the constant another name."
    )
  }
  if (!grepl("^[[:alpha:]][[:alnum:]._]*(\\[.*\\])?$", name)) {
    fail_template("uses {.code {name}}, which is neither a column nor a plain name.", context$call)
  }
}

# The table of constants.
with_starts <- function(declared, starts, call) {
  unknown <- setdiff(names(starts), names(declared))
  if (length(unknown) > 0) {
    fail("{.arg start} names {.code {unknown}}, which the template lacks.", "argument", call)
  }
  for (name in names(starts)) declared[[name]]$start <- stats::median(starts[[name]])
  column <- function(part, usual) {
    unname(vapply(declared, function(one) as.double(one[[part]] %||% usual), 0))
  }
  constants <- new_table(list(
    name = as.character(names(declared)), start = column("start", NA),
    lower = column("lower", -Inf), upper = column("upper", Inf), fixed = column("fixed", NA)
  ), length(declared))
  is_outside <- function(value) {
    is.infinite(value) | value < constants$lower | value > constants$upper
  }
  wrong <- constants$lower >= constants$upper | is_outside(constants$start) |
    is_outside(constants$fixed) | (!is.na(constants$fixed) & !is.na(constants$start))
  if (any(wrong, na.rm = TRUE)) {
    fail_template(
      "gives {.code {constants$name[which(wrong)]}} settings that contradict each other.", call,
      "A start must lie between the limits, and a fixed constant needs none."
    )
  }
  constants
}

# Whether `start` is named numbers, as for nls(), and not formulas.
is_named_numbers <- function(start) {
  length(start) > 0 && is.vector(start) && rlang::is_named(start) &&
    all(vapply(start, function(one) is.numeric(one) && length(one) > 0 && !anyNA(one), NA))
}

# Whether there is a template, and it leaves nothing but constants to find.
is_whole_template <- function(template) !is.null(template) && length(template$holes) == 0

fitted_template_constants <- function(template) {
  template$constants[is.na(template$constants$fixed), ]
}

engine_template <- function(template) {
  if (!is.null(template)) {
    constants <- fitted_template_constants(template)
    by_level <- if (length(template$by_level) > 0) constants$name %in% template$by_level
    c(as.list(constants), template[c("holes", "tokens")], list(by_level = as.logical(by_level)))
  }
}

is_template <- function(x) {
  all(
    is_string(x$text), has_columns(x$constants, "name", is.character), is.list(x$holes),
    has_columns(x$constants, c("lower", "upper"), is.numeric), is.list(x$tokens)
  )
}
