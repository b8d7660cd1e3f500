# The search for sums of plain terms (src/sums), which runs beside the evolution. Each gives the
# other what it has found: sums become starting formulas, and evolved terms may join a sum.

# Hinges and steps, which sums may use unless the user lists the operators.
sum_operators <- c("pmin", "pmax", ">")
most_sum_size <- 400
# On this many rows, or where a sum leaves much noise, the evolution first gets a trial. It stops
# there if the sums have won.
rows_for_trial <- 400
trial_generations <- 40
trial_rows <- 2048
# For each variable, where a settled choice leaves structure. That may be only a series' drift.
added_generations <- 150
clear_lead_nats <- 10
# A sum that leaves less of the variance than this may be imitating a law.
least_noise_share <- 0.01

has_sums <- function(setup) {
  search_method(setup$control)$has_descriptions && !has_structure(setup) &&
    is.null(setup$evolves_only)
}

sum_limits <- function(control) {
  list(
    max_size = if (is_given(control, "max_size")) control$max_size else most_sum_size,
    operators = union(control$operators, if (!is_given(control, "operators")) sum_operators)
  )
}

# `search` is cpp_nsgp() or search_islands(), and the result is like theirs. Its candidates include
# the sums, and their `variables` the conditions that those use. `state` is as in call_engine().
search_with_sums <- function(search, tables, setup, rows, settings, given, state, progress) {
  run <- timed_searches(search, tables, setup, settings, progress)
  left <- settings$generations
  is_large <- length(tables$training$rows) >= rows_for_trial
  sums <- if (all(is.null(state), !is_large, left > pilot_generations)) run$sums(NULL, 0.3)
  trial <- NULL
  is_noisy <- isTRUE(best_error(sums %||% state) > most_error_of_law)
  if (all(settings$settle, is_large | is_noisy, left > trial_generations, !is_cut(sums))) {
    trial <- run$evolve(trial_generations, seeded(given, sums), 0.5, sample_rows = trial_rows)
    if (is_final(trial, setup)) {
      return(join_sums(trial, sums, setup))
    }
    sums <- better_sums(sums, run$sums(trial, 0.8))
    if (is_cut(sums) || sums_have_won(sums, trial, setup, rows$training)) {
      trial$ending <- sub("budget", "settled choice", trial$ending)
      return(join_sums(trial, sums, setup))
    }
    given <- resumed(given, trial)
    left <- left - trial_generations
  }
  hides_law <- function(result, errors) {
    settings$settle && may_hide_law(result, setup, rows$training, errors)
  }
  result <- evolve_until_noise(run, left * !is_cut(sums), seeded(given, sums), hides_law,
    seeks_law = hides_law(trial %||% sums %||% state, 1),
    most_added = added_generations * nrow(setup$variables)
  )
  result <- continued(trial, result)
  if (!is_final(result, setup) && !is_cut(sums)) sums <- better_sums(sums, run$sums(result, 1))
  join_sums(result, sums, setup)
}

# A choice that has settled is not final while its misses show structure.
evolve_until_noise <- function(run, generations, given, hides_law, seeks_law, most_added) {
  result <- run$evolve(generations, given, 0.8, seeks_law = seeks_law)
  left <- min(generations - length(result$history$error) + 1, most_added)
  if (result$ending != "settled choice" || left <= 0 || !hides_law(result, 3)) {
    return(result)
  }
  continued(result, run$evolve(left, resumed(given, result), 0.8, settle = FALSE, seeks_law = TRUE))
}

# The two searches, each of which takes a `share` of the time that is left.
timed_searches <- function(search, tables, setup, settings, progress) {
  deadline <- elapsed_seconds() + settings$max_time
  with_time <- function(settings, share) {
    left <- max(deadline - elapsed_seconds(), settings$max_time / 10)
    replace(settings, "max_time", max(share * left, 1e-6))
  }
  list(
    evolve = function(generations, given, share, ...) {
      settings <- utils::modifyList(settings, list(generations = generations, ...))
      search(tables, setup$variables, with_time(settings, share), given, progress)
    },
    sums = function(evolved, share) {
      settings[c("max_size", "operators")] <- sum_limits(setup$control)
      spell <- function(conditions) with_conditions(setup$variables, conditions, setup$blueprint)
      evolved <- if (!setup$control$standardize) evolved_tokens(evolved)
      cpp_sums(tables, setup$variables, with_time(settings, share), evolved %||% no_tokens, spell)
    }
  )
}

is_cut <- function(sums) isTRUE(sums$interrupted)

resumed <- function(given, result) {
  replace(given, c("survivors", "explorations"), result[c("survivors", "explorations")])
}

seeded <- function(given, sums) {
  given$survivors <- join_tokens(list(given$survivors, sums$seeds %||% no_tokens))
  given
}

better_sums <- function(earlier, later) {
  better <- if (shortest(later) <= shortest(earlier)) later else earlier
  replace(better, "interrupted", later$interrupted)
}

best_error <- function(result) {
  found <- result$candidates
  if (!is.data.frame(found)) found$training$share[which.min(found$description)]
}

shortest <- function(result) min(result$candidates$description[result$candidates$admitted], Inf)

# Whether sums have nothing to add to an evolution, or may not.
is_final <- function(result, setup) {
  result$ending %in% c("interrupt", "nothing to search") || any(result$objections != "") ||
    (is_exact_result(result) && setup$control$form != "additive")
}

# Where much noise is left, only a far more accurate formula could take the star from a sum.
sums_have_won <- function(sums, trial, setup, part) {
  if (!is.finite(shortest(sums))) {
    return(FALSE)
  }
  error <- best_error(sums)
  is_ahead <- shortest(sums) < shortest(trial) - clear_lead_nats
  if (is_ahead && setup$control$form == "additive") {
    return(TRUE)
  }
  is_level <- error > most_error_of_law && best_error(trial) > 0.9 * error
  (is_level || (is_ahead && error > least_noise_share)) && !may_hide_law(sums, setup, part)
}

# The misses of a formula that only imitates a law are alike in neighbouring rows, by so many
# standard `errors`. An outcome whose values repeat is rounded or counted, and too coarse to be
# worth the wait.
may_hide_law <- function(result, setup, part, errors = 1) {
  if (is.null(best_error(result))) {
    return(FALSE)
  }
  rows <- evenly_spaced(part$rows[order(part$y[part$rows])], 1000)
  observed <- part$y[rows]
  numbers <- Filter(is.double, lapply(part$x, `[`, rows))
  # Among many columns, neighbours mean nothing.
  if (!length(numbers) %in% 1:12 || mean(duplicated(part$y[part$rows])) > 0.02) {
    return(FALSE)
  }
  found <- result$candidates
  formula <- with_offsets(found$formula[which.min(found$description)], setup$blueprint)
  columns <- model_inputs(list(expr = parse_code(formula)), part$data, rows)
  misses <- rank(observed - inverse_link(evaluate_text(formula, columns), setup$family))
  places <- vapply(numbers, rank, observed)
  distances <- sweep(-2 * tcrossprod(places), 2, rowSums(places^2), "+")
  # A subject's rows miss alike whatever the formula.
  unit <- part$evidence$cluster[match(rows, part$rows)] %||% tied_subjects(numbers, misses)
  if (is.null(unit)) diag(distances) <- Inf else distances[outer(unit, unit, "==")] <- Inf
  alike <- suppressWarnings(stats::cor(misses, misses[max.col(-distances, "first")]))
  isTRUE(alike > 0.1 + errors / sqrt(length(rows)))
}

continued <- function(before, after) {
  if (!is.null(before)) {
    after$history <- append_steps(before$history, after$history)
    after$nodes_evaluated <- after$nodes_evaluated + before$nodes_evaluated
  }
  after
}

# The best formulas of an evolution, whose terms a sum may use.
evolved_tokens <- function(result, count = 12) {
  found <- result$candidates
  if (is.null(found)) {
    return(NULL)
  }
  best <- utils::head(order(found$description), count)
  owner <- rep(seq_along(found$models$length), found$models$length)
  nodes <- order(match(owner, best), na.last = NA)
  list(
    symbol = found$models$symbol[nodes], value = found$models$value[nodes],
    length = found$models$length[best]
  )
}

join_sums <- function(result, sums, setup) {
  if (is_cut(sums)) result$ending <- "interrupt"
  # The evolution rounds the numbers of a law, and the sums do not.
  is_law <- is_final(result, setup) && min(sums$candidates$training$share, 1) < 1e-20
  if (length(sums$candidates$formula) == 0 || is_law || any(result$objections != "")) {
    return(result)
  }
  join <- function(first, second) {
    if (rlang::is_named(first)) Map(join, first, second[names(first)]) else c(first, second)
  }
  found <- sums$candidates
  found$constants$formula <- found$constants$formula + length(result$candidates$formula)
  shrunk <- c(logical(length(result$candidates$formula)), sums$shrunk)
  result$candidates <- c(join(result$candidates, found), list(shrunk = shrunk))
  result$candidates$variables <- sums$variables
  result$survivors <- join_tokens(list(result$survivors, sums$seeds))
  result
}

# The variables, and then one for each condition: a `relation` of some `variables` to a `value`.
with_conditions <- function(variables, conditions, blueprint) {
  first <- vapply(conditions$variables, `[[`, 0L, 1)
  codes <- vapply(seq_along(first), function(k) {
    if (conditions$relation[k] != "%in%") {
      return(paste(variables$code[first[k]], conditions$relation[k], conditions$value[k]))
    }
    term <- blueprint$predictors[[variables$term[first[k]]]]
    set_code(term, variables$level[conditions$variables[[k]]])
  }, "")
  extra <- list(
    term = variables$term[first], level = rep(-1L, length(first)),
    code = enc2utf8(sprintf("(%s)", codes)), core_code = enc2utf8(sprintf("I(%s)", codes))
  )
  new_table(Map(c, variables[names(extra)], extra), nrow(variables) + length(first))
}
