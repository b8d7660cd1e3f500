#' Search again with changes
#'
#' `update()` runs [nsgp()] again on a fit's rows and settings, with the changes that you name.
#' `formula()` gives the model formula that the search was given.
#'
#' A fit keeps only the columns that it used, and stores no call, so a new predictor needs `data`.
#' A share of validation rows is drawn anew. A family that `"auto"` chose is chosen again.
#'
#' @param object,x A fit from [nsgp()].
#' @param formula A new model formula, in which `.` stands for that side of the old one.
#' @param ... For `update()`, other arguments of [nsgp()], by name. For `formula()`, must be empty.
#' @param data New rows. By default, those that the fit kept.
#' @param weights As in [nsgp()]. By default, the fit's own, which suit only its own rows.
#' @param which For `update()`, row numbers of `front(object)` to start the search from. For
#'   `formula()`, one row number, to get that formula as the right-hand side.
#' @param env The environment of the formula.
#' @return `update()` gives a new fit, and `formula()` a formula.
#' @seealso [evolve()] continues a search unchanged.
#' @examples
#' set.seed(1)
#' fit <- nsgp(Volume ~ ., trees, control = nsgp_control(generations = 30))
#' formula(fit)
#' formula(fit, which = 2)
#' update(fit, . ~ . - Height, family = "relative")
#' @importFrom stats formula
#' @export
update.nsgp <- function(object, formula = NULL, ..., data = NULL, weights = NULL, which = NULL) {
  began <- elapsed_seconds()
  object <- open_nsgp(object)
  changes <- check_changes(list(...))
  arguments <- search_arguments(object, changes)
  known <- updated_knowledge(object, changes)
  start <- as_expressions(known$formulas %||% list(), "start")
  if (!is.null(which)) start <- c(start, member_starts(object, which))
  run <- list(
    control = arguments$control, start = if (length(start) > 0) start, began = began,
    threads = search_threads(changes$threads, arguments$control)
  )
  weights <- if (!missing(weights)) rlang::enquo(weights)
  blueprint <- object$blueprint
  # The old group's column was among the predictors only as the group.
  if ("group" %in% names(changes)) blueprint$predictors[object[["group"]]$term] <- NULL
  call <- rlang::current_env()
  cluster <- updated_cluster(object, changes, data)
  also <- c(known$names, if (is_string(cluster)) cluster)
  source <- updated_source(object, blueprint, formula, data, weights, also, call)
  source <- with_cluster(source, cluster, call)
  source$weights_code <- if (is.null(weights)) object$split$weights_code else weights_code(weights)
  if (is.numeric(cluster) && !"cluster" %in% names(changes)) {
    source$cluster_name <- object$split$cluster_name
  }
  arguments$control <- NULL
  rlang::exec(fit_nsgp, source, known, !!!arguments, run = run, call = call)
}

# The checked arguments of fit_nsgp() that repeat a fit, apart from the `changes`.
search_arguments <- function(fit, changes, call = caller_env()) {
  argument <- function(name, kept, check = identity) {
    if (name %in% names(changes)) check(changes[[name]]) else kept
  }
  list(
    objective = argument("objective", fit$objective, function(x) {
      check_objective(x, "objective", call)
    }),
    control = argument("control", fit$control, function(x) check_control(x, "control", call)),
    family = argument(
      "family", if (!fit$family$automatic) fit$family, function(x) check_family(x, call)
    ),
    constraints = argument("constraints", fit$constraints, function(x) check_constraints(x, call)),
    validation = argument("validation", kept_validation(fit, call)),
    keep_data = argument("keep_data", !is.null(fit$data), function(x) {
      check_flag(x, "keep_data", call)
    })
  )
}

updated_knowledge <- function(fit, changes, call = caller_env()) {
  kept <- list(template = fit[["template"]]$text, group = fit[["group"]]$column)
  starts <- stats::setNames(fit[["template"]]$constants$start, fit[["template"]]$constants$name)
  if (!"template" %in% names(changes) && !all(is.na(starts))) kept$start <- starts[!is.na(starts)]
  kept[names(changes)] <- changes
  what_is_known(check_template(kept$template, call), kept$group, kept$start)
}

check_changes <- function(changes, call = caller_env()) {
  allowed <- setdiff(names(formals(nsgp)), c("x", "y"))
  if (!all(rlang::names2(changes) %in% allowed) || anyDuplicated(names(changes))) {
    fail(c(
      "{.arg ...} must hold arguments of {.fn nsgp}, each named once.",
      i = "Choose from {.arg {allowed}}."
    ), "argument", call)
  }
  changes
}

kept_validation <- function(fit, call) {
  held_out <- length(unpack_rows(fit$split$held_out))
  if (held_out > 0) {
    min(held_out / n_used_rows(fit), 0.9)
  } else if (fit$n_rows[["validation"]] > 0) {
    data_or_kept(NULL, fit$validation_data, "validation", call)
  } else if (!has_validation(fit)) {
    0
  }
}

# The members' linear predictors, without the offsets that end them.
member_starts <- function(fit, which, call = caller_env()) {
  members <- select_members(fit, which, call)
  lapply(which(members$core != "0"), function(row) {
    model <- member_model(fit, members[row, ])
    text <- if (is.null(model$group)) members$predictor[row] else typical_text(model)
    Reduce(function(expr, offset) expr[[2]], fit$blueprint$offsets, parse_code(text))
  })
}

# The kept rows lack the cluster's column, so for those it is their numbers.
updated_cluster <- function(fit, changes, data, call = caller_env()) {
  name <- fit$split[["cluster_name"]]
  if ("cluster" %in% names(changes)) {
    changes$cluster
  } else if (is.null(data) || is.null(fit$split$cluster)) {
    fit$split$cluster
  } else {
    name %||% fail("Give {.arg cluster} for the rows of {.arg data}.", "argument", call)
  }
}

# `weights` is a quosure, or NULL for the fit's own.
updated_source <- function(fit, blueprint, formula, data, weights, also, call) {
  if (is.null(weights) && !is.null(fit$split[["weights"]] %||% fit$split[["weights_code"]])) {
    if (!is.null(data) && !is_own_data(fit, as_table(data, "data", call))) {
      fail(c(
        "The fit's weights do not belong to the rows of {.arg data}.",
        i = "Give {.arg weights} too, or {.code weights = NULL} for none."
      ), "argument", call)
    }
    weights <- rlang::quo(!!as_weights(own_weights(fit, data, call), fit$split$frequency))
    data <- own_rows(fit, data, call)
  }
  weights <- weights %||% rlang::quo(NULL)
  data <- data_or_kept(data, fit$data, call = call)
  if (is.null(formula)) {
    return(blueprint_source(blueprint, data, weights, call))
  }
  source <- formula_source(updated_formula(blueprint, formula, call), data, weights, call, also)
  # The kept columns are plain, so only the old terms know their units and labels.
  source$outcome$forms <- term_forms(model_terms(fit$blueprint))
  source
}

updated_formula <- function(blueprint, formula, call) {
  if (!inherits(formula, "formula")) {
    fail_argument(formula, "a model formula, such as . ~ . - x", "formula", call)
  }
  outcome <- written_term(blueprint$outcome)
  if (length(formula) == 3) outcome <- cast_symbols(formula[[2]], list(. = outcome))
  side <- cast_symbols(formula[[length(formula)]], list(. = call("(", written_side(blueprint))))
  rlang::new_formula(outcome, side, environment(formula) %||% baseenv())
}

written_term <- function(term) parse_code(term$time$code %||% term$code)

written_side <- function(blueprint) {
  offsets <- lapply(blueprint$offsets, function(term) call("offset", written_term(term)))
  parts <- c(if (!blueprint$intercept) 0, lapply(blueprint$predictors, written_term), offsets)
  parts <- c(parts, lapply(blueprint$strata, function(term) call("strata", written_term(term))))
  Reduce(function(left, right) call("+", left, right), parts) %||% 1
}

#' @rdname update.nsgp
#' @export
formula.nsgp <- function(x, which = NULL, env = caller_env(), ...) {
  rlang::check_dots_empty()
  x <- open_nsgp(x)
  side <- if (is.null(which)) {
    written_side(x$blueprint)
  } else {
    parse_code(select_member(x, which)$formula)
  }
  rlang::new_formula(written_term(x$blueprint$outcome), side, env)
}
