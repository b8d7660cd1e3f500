# Islands: populations that search side by side, and pass on their best formulas between rounds. A
# round resumes each island from its state, as evolve() does.

# Long enough for an island to renew its population, and to see for itself that it has an exact fit
# or a settled choice.
most_round_generations <- 400

# Takes the place of cpp_nsgp(), with the same arguments and result.
search_islands <- function(tables, variables, settings, given, progress) {
  deadline <- elapsed_seconds() + settings$max_time
  pool <- open_pool(list(
    tables = list(training = tables$training, validation = no_rows(tables)),
    variables = variables, settings = settings
  ))
  on.exit(close_pool(pool))
  # A tenth of the time is left for merging the fronts.
  voyage <- run_rounds(
    pool, given, progress, deadline - min(settings$max_time / 10, 2)
  )
  best <- lapply(voyage$islands, best_survivors)
  given$survivors <- join_tokens(c(best[-1], voyage$islands[[1]]["survivors"]))
  given$explorations <- voyage$islands[[1]]$explorations
  settings$generations <- 0
  settings$max_time <- max(deadline - elapsed_seconds(), 0.3)
  result <- cpp_nsgp(tables, variables, settings, given, NULL)
  # Without a history, the engine has refused a start or had nothing to search.
  if (length(result$history$error) > 0) {
    if (result$ending != "interrupt") result$ending <- voyage$ending
    result$history <- append_steps(voyage$history, result$history)
    result$nodes_evaluated <- result$nodes_evaluated + voyage$nodes
  }
  result
}

# Only the merged front is scored on the validation rows.
no_rows <- function(tables) {
  empty <- rapply(tables$validation, function(values) values[0], how = "replace")
  replace(empty, "ordered", tables$validation["ordered"])
}

run_rounds <- function(pool, given, progress, deadline) {
  settings <- pool$shared$settings
  budget <- settings$generations
  length <- ceiling(budget / max(2, ceiling(budget / most_round_generations)))
  voyage <- list(
    islands = first_islands(given, settings$islands), seed = settings$seed,
    round = 0, generations = 0, quiet = 0, nodes = 0
  )
  while (is.null(voyage$ending)) {
    generations <- min(length, budget - voyage$generations)
    report <- if (!is.null(progress)) {
      function(share) {
        in_time <- 1 - (deadline - elapsed_seconds()) / settings$max_time
        done <- (voyage$generations + share * generations) / budget
        progress(min(max(done, in_time, na.rm = TRUE), 1))
      }
    }
    seeds <- with_private_seed(voyage$seed %% .Machine$integer.max, {
      replicate(settings$islands + 1, draw_seed())
    })
    results <- run_round(pool, voyage, seeds[-1], generations, report, deadline)
    voyage <- record_round(voyage, results)
    voyage$seed <- seeds[1]
    voyage$ending <- pool$stopped %||% island_ending(voyage, results, settings)
  }
  voyage
}

# The count of explorations decides how a new population views the outcome, so islands that differ
# in it try different views at once.
first_islands <- function(given, n) {
  lapply(seq_len(n) - 1, function(k) {
    given$explorations <- given$explorations + k %% 4
    c(given, list(n_best = length(given$survivors$length)))
  })
}

run_round <- function(pool, voyage, seeds, generations, report, deadline) {
  n <- length(seeds)
  turns <- ceiling(n / min(max(pool$workers, 1), n))
  seconds <- (deadline - elapsed_seconds()) / turns
  make_task <- function(k) {
    given <- voyage$islands[[k]]
    if (voyage$round > 0) {
      neighbour <- voyage$islands[[neighbour_of(k, n, voyage$round)]]
      arrivals <- best_survivors(neighbour)
      given$survivors <- join_tokens(list(given$survivors, arrivals))
    }
    list(given = given, settings = list(
      seed = seeds[k], generations = generations,
      patience = min(pool$shared$settings$patience, max(generations - 1, 1)),
      max_time = max(min(seconds, deadline - elapsed_seconds()), 1e-3)
    ))
  }
  run_tasks(pool, "run_island", make_task, n, report, deadline + 0.5)
}

# The distance doubles with each round, so a good formula reaches all `n` islands in log2(n) rounds,
# though each hears from only one at a time.
neighbour_of <- function(k, n, round) {
  (k - 1 + 2^((round - 1) %% ceiling(log2(n)))) %% n + 1
}

# What a worker does.
run_island <- function(shared, task, progress) {
  settings <- replace(shared$settings, names(task$settings), task$settings)
  given <- task$given
  result <- cpp_nsgp(shared$tables, shared$variables, settings, given, progress)
  result[names(result) != "candidates"]
}

# An island that was stopped before it began stays as it was.
record_round <- function(voyage, results) {
  ran <- which(vapply(results, function(one) !is.null(one$history), NA))
  for (k in ran) {
    state <- results[[k]][c("survivors", "explorations", "n_best")]
    voyage$islands[[k]][names(state)] <- state
    voyage$islands[[k]]$starts <- no_tokens
    voyage$nodes <- voyage$nodes + results[[k]]$nodes_evaluated
  }
  steps <- merge_steps(lapply(results[ran], `[[`, "history"))
  generations <- max(length(steps$error) - 1, 0)
  is_quiet <- all(endings_of(results) %in% c("stall", "settled choice"))
  voyage$history <- append_steps(voyage$history, steps)
  voyage$generations <- voyage$generations + generations
  voyage$quiet <- if (is_quiet) voyage$quiet + generations else 0
  voyage$round <- voyage$round + 1
  voyage
}

endings_of <- function(results) unlist(lapply(results, `[[`, "ending"))

# Why to stop, or NULL. One island can end the search with an exact fit, while a stall takes them
# all, and may take several rounds.
island_ending <- function(voyage, results, settings) {
  endings <- endings_of(results)
  decisive <- setdiff(endings, c("budget", "stall", "settled choice"))
  is_settled <- "settled choice" %in% endings &&
    voyage$quiet >= settings$generations / 4
  if (length(decisive) > 0) {
    if ("time limit" %in% decisive) "time limit" else decisive[1]
  } else if (voyage$generations >= settings$generations) {
    "budget"
  } else if (is_settled) {
    "settled choice"
  } else if (voyage$quiet >= settings$patience) {
    "stall"
  }
}

# One history for islands that ran side by side, some for longer than others.
merge_steps <- function(histories) {
  histories <- Filter(function(steps) length(steps$error) > 0, histories)
  if (length(histories) == 0) {
    return(NULL)
  }
  n <- max(lengths(lapply(histories, `[[`, "error")))
  merge <- function(name, f) {
    Reduce(f, lapply(histories, function(steps) {
      steps[[name]][pmin(seq_len(n), length(steps$error))]
    }))
  }
  list(
    evaluations = merge("evaluations", `+`), error = merge("error", pmin),
    front_size = merge("front_size", pmax)
  )
}

# A resumed search begins by repeating the last generation of the one before.
append_steps <- function(before, after) {
  if (is.null(before) || is.null(after)) {
    return(before %||% after)
  }
  after$evaluations <- after$evaluations + max(before$evaluations)
  Map(function(a, b) c(a[-length(a)], b), before, after[names(before)])
}

# The best formulas lead the survivors.
best_survivors <- function(island) {
  lengths <- island$survivors$length[seq_len(island$n_best)]
  nodes <- seq_len(sum(lengths))
  tokens <- lapply(island$survivors, `[`, nodes)
  replace(tokens, "length", list(lengths))
}

join_tokens <- function(sets) do.call(Map, c(list(c), unname(sets)))

# Workers already keep the cores busy, so by default each has one thread.
search_threads <- function(threads, control, call = caller_env()) {
  check_threads(threads %||% if (control$islands > 1 && future_workers() > 0) 1, call)
}
