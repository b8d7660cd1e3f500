#' How often a formula returns on resampled rows
#'
#' Repeats a fit's search on random subsets of its training rows, and counts the shapes and the
#' variables of the chosen formulas. A shape that seldom returns is one of many that fit about as
#' well, and should not be read as a law. Its variables may be certain all the same.
#'
#' Two formulas have the same shape if each becomes the other when its fitted constants change,
#' however they are spelled. Rows are drawn without replacement, since a repeated row would pass for
#' more evidence. Copies and clusters are drawn whole, and otherwise two classes, or groups, keep
#' their shares. Each search has the fit's settings, family and validation rows. With fewer rows it
#' may choose a simpler formula than the fit did.
#'
#' The searches run on the current `future::plan()`, or in turn. [set.seed()] fixes the result for
#' any plan. A search whose worker is lost is run again, and Ctrl-C keeps those that have finished.
#'
#' @inheritParams evolve
#' @param times The number of searches.
#' @param share The share of the training rows in each search, above 0 and below 1.
#' @param control Settings for the searches. By default, those of the fit.
#' @param threads The number of threads for each search. By default 1 on a parallel plan, and
#'   otherwise as in [nsgp()].
#' @param x,object The result of `stability()`.
#' @param n The most shapes, and the most variables, to show.
#' @param ... `plot()` passes its arguments on to `autoplot()`, whose dots must be empty, as
#'   must those of `stability()`.
#' @return A list of class `nsgp_stability`, with three data frames:
#'
#' * `shapes`: each `shape` with names for its constants, its `count` and `share` of the searches,
#'   and whether it is that of the fit's `chosen` formula.
#' * `variables`: the same for each `variable`.
#' * `runs`: each search's chosen `formula`, and its `shape`.
#'
#' `autoplot()` gives a ggplot, which `plot()` draws.
#' @seealso [confint.nsgp()] for the uncertainty of the constants within one shape.
#' @examples
#' set.seed(1)
#' fit <- nsgp(Volume ~ Girth + Height, trees, control = nsgp_control(generations = 20))
#' repeats <- stability(fit, times = 5)
#' repeats
#' plot(repeats)
#' @export
stability <- function(fit, ...) UseMethod("stability")

#' @export
stability.default <- function(fit, ...) {
  fail_argument(fit, "a fit from nsgp() or aweml()", "fit", rlang::current_env())
}

#' @rdname stability
#' @export
stability.nsgp <- function(fit, times = 20, share = 0.75, control = NULL, threads = NULL,
                           data = NULL, validation = NULL, ...) {
  rlang::check_dots_empty()
  fit <- open_nsgp(fit)
  times <- check_count(times, 2, 10000)
  share <- check_share(share)
  setup <- nsgp_setup(fit)
  setup$control <- check_control(control %||% fit$control, "control")
  if (setup$control$method != fit$control$method) {
    fail("{.arg control} must come from the same function as that of the fit.", "argument")
  }
  job <- list(
    setup = setup, rows = reread_rows(fit, data, validation), share = share,
    threads = check_threads(threads %||% if (future_workers() > 0) 1)
  )
  n_rows <- with_private_seed(1, count_rows(fit$split, draw_subsample(job)))
  if (n_rows < 2) fail("{.arg share} must leave at least 2 rows for each search.", "argument")
  members <- repeat_searches(job, sample.int(.Machine$integer.max, times))
  counts <- count_returns(fit, members, job$rows$training)
  about <- list(outcome = predicted_name(fit), n_rows = c(each = n_rows, all = fit$n_rows[[1]]))
  structure(c(list(format_version = 1L), counts, about), class = "nsgp_stability")
}

has_few_outcomes <- function(fit, y) {
  is_binary(fit, y) || family_spec(fit$family)$outcome %in% c("classes", "times")
}

# The strata are the classes or the events, and the groups.
draw_subsample <- function(job) {
  part <- job$rows$training
  y <- part$y[part$rows]
  groups <- lapply(unclass(part$x)[job$setup[["group"]]$term], `[`, part$rows)
  strata <- row_numbers(c(if (has_few_outcomes(job$setup, y)) list(y), groups), length(y))
  reweigh_part(part, subsample_weights(part$evidence, job$share, strata))
}

# What a worker does. It returns the chosen member of the front.
search_subsample <- function(job, seed, progress) {
  rlang::local_options(legible.progress = FALSE)
  fit <- without_input_notes(with_private_seed(seed, {
    rows <- job$rows
    rows$training <- draw_subsample(job)
    # A fit that has its rows does not work out its uncertainty in advance.
    job$setup$data <- rows$data
    run <- list(
      control = job$setup$control, threads = job$threads, progress = progress,
      began = elapsed_seconds()
    )
    run_search(job$setup, rows, run, call = NULL)
  }))
  if (fit$ending == "interrupt") {
    return(list(ending = fit$ending))
  }
  member <- select_member(fit, NULL)
  list(
    formula = member$formula, shape = model_text(fit, member), model = member_model(fit, member),
    used = terms_used(fit, member$formula)[[1]], ending = fit$ending
  )
}

repeat_searches <- function(job, seeds, call = caller_env()) {
  times <- length(seeds)
  report <- progress_reporter(paste(format_count(times), "searches"))
  pool <- open_pool(job)
  on.exit(close_pool(pool))
  seed_of <- function(k) seeds[k]
  members <- run_tasks(pool, "search_subsample", seed_of, times, report)
  members <- Filter(function(member) !is.null(member$formula), members)
  if (length(members) == 0) {
    fail("Interrupted before any search had finished.", "interrupted", call)
  }
  if (length(members) < times) {
    notify(
      "Interrupted after {length(members)} of {times} searches.", "interrupted"
    )
  }
  members
}

count_returns <- function(fit, members, part) {
  own <- select_member(fit, NULL)
  part_of <- function(name) lapply(members, `[[`, name)
  used <- c(terms_used(fit, own$formula), part_of("used"))
  models <- c(list(member_model(fit, own)), part_of("model"))
  shape <- match_shapes(models, used, shape_probes(fit, part))
  texts <- c(model_text(fit, own), unlist(part_of("shape")))
  tally <- function(names, count, chosen) {
    table <- data.frame(names, count = count, share = count / length(members), chosen = chosen)
    new_table(table[order(-count, !chosen), ], nrow(table))
  }
  shapes <- unique(shape)
  counts <- tabulate(shape[-1], length(shape))
  predictors <- fit$blueprint$predictors
  list(
    shapes = tally(list(shape = texts[shapes]), counts[shapes], shapes == 1),
    variables = tally(
      list(variable = term_names(predictors)), tabulate(unlist(used[-1]), length(predictors)),
      seq_along(predictors) %in% used[[1]]
    ),
    runs = data.frame(formula = unlist(part_of("formula")), shape = texts[shape[-1]])
  )
}
