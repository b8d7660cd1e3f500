# The call into the C++ search, shared by nsgp() and evolve().

# `setup` is what the user asked for (see new_nsgp()), and `rows` its training and validation rows.
# `earlier` is a fit to go on from. `run` holds this call's `control`, `start`, `threads` and the
# time at which it `began`.
run_search <- function(setup, rows, run, earlier = NULL, call = caller_env()) {
  run$starts <- as_expressions(run$start %||% list(), "start", call)
  run$start_tokens <- start_tokens(run$starts, setup$variables, run$control, call)
  run$progress <- run$progress %||% progress_reporter("Searching")
  setup$settled <- settle_constraints(setup, rows$training, call)
  run$call <- call
  check_group_rows(setup, rows, call)
  if (is.null(setup$family)) {
    result <- search_with_likeliest_family(setup, rows, run)
  } else {
    check_outcome_range(outcomes_of(rows), setup$family, setup$blueprint$outcome$name, call)
    result <- search_with_family(setup, rows, run, earlier)
  }
  setup$family <- result$family
  findings <- read_result(result, setup, rows, run, earlier)
  fit <- with_row_summaries(new_nsgp(setup, findings), rows)
  if (fit$ending == "interrupt") {
    notify("Interrupted. This is the front so far; {.fn evolve} continues it.", "interrupted")
  }
  fit
}

# `state` has the `survivors` and `explorations` of an earlier search, or is NULL.
call_engine <- function(setup, rows, run, state = NULL) {
  given <- list(
    starts = run$start_tokens, survivors = state$survivors %||% no_tokens,
    explorations = state$explorations %||% 0
  )
  tables <- lapply(rows[c("training", "validation")], engine_table, setup)
  settings <- engine_settings(setup, run, rows)
  search <- if (run$control$islands > 1 && run$control$generations > 0) search_islands else cpp_nsgp
  result <- if (has_sums(setup)) {
    search_with_sums(search, tables, setup, rows, settings, given, state, run$progress)
  } else {
    search(tables, setup$variables, settings, given, run$progress)
  }
  refuse_starts(run$starts, result$objections, run$control, run$call)
  result
}

# Columns are shared, not copied.
engine_table <- function(part, setup) {
  absorbed <- is_additive(setup$family) && !is.null(part$offset)
  own <- if (length(part$rows) > 0) family_spec(setup$family)$columns(part)
  ordered <- vapply(setup$blueprint$predictors, function(term) isTRUE(term$ordered), NA)
  list(
    columns = variable_columns(part, setup), ordered = ordered[setup$variables$term],
    response = own$response,
    outcome = own$outcome %||% if (absorbed) part$y - part$offset else part$y,
    offset = if (!absorbed) part$offset, rows = part$rows, weights = part$weights,
    groups = if (!is.null(setup$group)) part$x[[setup$group$term]]
  )
}

engine_settings <- function(setup, run, rows) {
  control <- run$control
  settings <- c(unclass(control), as.list(setup$objective$penalty))
  settings$family <- engine_family(setup, rows$training)
  settings$operators <- protect_operators(control$operators, control)
  settings$generations <- min(control$generations, 1e9)
  settings$patience <- min(control$patience, 1e9)
  # However long reading the data and the trials took, the search gets a moment to find something.
  left <- control$max_time - (elapsed_seconds() - run$began)
  settings$max_time <- max(left, min(control$max_time / 2, 0.3), 1e-6)
  settings$observations <- counted_observations(rows$training, setup$family)
  settings$settle <- control$settle && length(rows$validation$rows) == 0
  settings$sample_rows <- search_method(control)$most_rows
  settings$max_size_of_law <- if (is_given(control, "max_size")) 0 else 2 * control$max_size
  settings$law_may_have_poles <- is.null(setup$constraints) && !has_structure(setup)
  settings$law_may_invert_sines <- settings$law_may_have_poles && !is_given(control, "operators")
  settings$seeks_law <- FALSE
  settings$own_objective <- !identical(setup$objective$phi, published_phi)
  settings["constraints"] <- list(setup$settled)
  settings$columns <- nrow(setup$variables)
  settings$groups <- max(length(setup$group$levels), 1)
  settings["template"] <- list(engine_template(setup$template))
  settings$threads <- run$threads
  settings$seed <- draw_seed()
  settings$kernels <- chosen_kernels(run$call)
  settings
}

protect_operators <- function(symbols, control) {
  protected <- search_method(control)$protected[symbols]
  unname(ifelse(is.na(protected), symbols, protected))
}

read_result <- function(result, setup, rows, run, earlier) {
  found_nothing <- all(result$candidates$start > 0) || result$ending == "nothing to search"
  if (has_structure(setup) && found_nothing) fail_without_structure(result$ending)
  candidates <- new_candidates(result$candidates, setup, rows)
  candidates <- rbind(candidates, seasonal_candidates(setup, rows, run))
  dependence <- best_dependence(candidates, setup, rows)
  clustered <- clustered_sums(result, dependence, setup, rows, run)
  if (is_cut(clustered)) result$ending <- "interrupt"
  candidates <- weigh_candidates(rbind(candidates, clustered$candidates), dependence, setup, rows)
  rivals <- new_rivals(candidates, written_starts(run$start, run$starts), earlier[["rivals"]])
  # A rival need not fit the template.
  own <- candidates[is.null(setup$template) | candidates$start == 0, names(candidates) != "start"]
  front <- merge_candidates(earlier$candidates, own, setup, rows)
  list(
    n_rows = unlist(lapply(rows[c("training", "validation")], count_rows, split = setup$split)),
    outcome_variance = result$outcome_variance,
    null_loss = as_reported_loss(result$null_loss, setup$family),
    candidates = front$candidates, choice = front$choice, rivals = rivals,
    baseline = earlier[["baseline"]] %||%
      if (search_method(setup$control)$has_baseline) linear_baseline(setup, rows),
    survivors = result$survivors, explorations = result$explorations,
    history = extend_history(earlier$history, new_history(result, setup$family)),
    nodes_evaluated = sum(earlier$nodes_evaluated, result$nodes_evaluated), ending = result$ending
  )
}

new_history <- function(result, family) {
  steps <- result$history
  loss <- as_reported_loss(steps$error * result$null_loss, family)
  new_table(list(
    generation = seq_along(loss) - 1L, evaluations = steps$evaluations,
    train_mse = if (is_least_squares(family)) loss else NA_real_ * loss,
    front_size = steps$front_size, train_loss = loss
  ), length(loss))
}

extend_history <- function(history, more) {
  done <- NROW(history)
  if (done == 0) {
    return(more)
  }
  more$evaluations <- more$evaluations + max(history$evaluations)
  more$generation <- more$generation + done - 1L
  new_table(rbind(history, more[-1, ]), done + max(nrow(more) - 1, 0))
}
