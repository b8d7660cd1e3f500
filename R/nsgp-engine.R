# The one call into the C++ search, shared by nsgp() and evolve().

run_search <- function(fit, input, further, control, start, threads, began, call = caller_env()) {
  tables <- engine_tables(fit, input, further)
  starts <- as_expressions(start %||% list(), "start", call)
  given <- list(
    starts = start_tokens(starts, fit$variables, control, call),
    survivors = fit$survivors %||% start_tokens(list(), fit$variables, control, call),
    explorations = 0
  )
  settings <- engine_settings(control, fit$objective, threads, elapsed_seconds() - began, call)
  progress <- progress_reporter("Searching")
  result <- cpp_nsgp(tables, fit$variables, settings, given, progress)
  refuse_starts(starts, result$objections, control, call)

  fit$n_rows <- lengths(lapply(tables, `[[`, "rows"))
  fit$outcome_variance <- result$outcome_variance
  fit$candidates <- merge_candidates(fit, new_candidates(result$candidates, fit, input$data))
  fit$choice <- choose_formula(fit, tables, further$data %||% input$data)
  fit$survivors <- result$survivors
  fit$history <- extend_history(fit$history, with(result$history, list(evaluations = evaluations, train_mse = error * result$null_loss, front_size = front_size)))
  fit$nodes_evaluated <- sum(fit$nodes_evaluated, result$nodes_evaluated)
  fit$ending <- result$ending
  if (fit$ending == "interrupt") {
    notify("Interrupted. This is the front so far; {.fn evolve} continues it.", "interrupted")
  }
  fit
}

protect_operators <- function(symbols, control) {
  if (control$method == "paper") {
    symbols[symbols == "/"] <- "protected_div"
    symbols[symbols == "log"] <- "protected_log"
  }
  symbols
}

engine_settings <- function(control, objective, threads, seconds_used, call) {
  settings <- c(unclass(control), as.list(objective$penalty))
  settings$operators <- protect_operators(control$operators, control)
  settings$patience <- min(control$patience, 1e9)
  # However long reading the data took, the search gets a moment to find something.
  settings$max_time <- max(control$max_time - seconds_used, min(control$max_time, 0.3), 1e-6)
  settings$family <- list(name = "gaussian", link = "identity", quantile = 0.5, intercept = TRUE)
  settings$threads <- threads
  settings$seed <- draw_seed()
  settings$kernels <- check_choice(
    getOption("legible.kernels", "avx512"), c("avx512", "avx2", "baseline"), "legible.kernels", call
  )
  settings
}

start_tokens <- function(starts, variables, control, call) {
  if (length(starts) == 0) {
    return(list(symbol = character(), value = double(), length = integer()))
  }
  if (!"pi" %in% variables$code) starts <- lapply(starts, cast_symbols, list(pi = pi))
  tokens <- variable_tokens(starts, variables, "start", call)
  refuse_starts(starts, ifelse(tokens$length > 1000, "size", ""), control, call)
  tokens$symbol <- protect_operators(tokens$symbol, control)
  tokens
}

refuse_starts <- function(starts, objections, control, call) {
  first <- which(objections != "")[1]
  if (is.na(first)) {
    return(invisible())
  }
  reason <- switch(objections[first],
    size = "It has more than {control$max_size} nodes. Raise {.arg max_size}.",
    operator = "It needs an operator that is not among {.arg operators}.",
    pole = "It may be undefined or unbounded within the data's ranges. See {.arg avoid_poles}.",
    "It is constant, or not finite on every training row."
  )
  fail(c(
    "{.arg start} cannot include {.code {abridge(deparse1(starts[[first]]))}}.",
    i = reason
  ), "argument", call)
}

new_candidates <- function(found, fit, data) {
  features <- found$features
  texts <- lapply(found[c("formula", "core", "label")], as_utf8)
  validation_mse <- replace(found$validation$mse, fit$n_rows[["validation"]] == 0, NA)
  # The constant formula has no core to speak of, so it is simpler than a lone variable.
  complexity <- weigh_features(features, fit$objective$penalty) * (texts$core != "0")
  candidates <- new_table(c(texts[c("formula", "core")], features, list(
    phi = phi_of_features(features, fit$objective$phi), complexity = complexity,
    train_mse = found$training$mse, validation_mse = validation_mse,
    label = texts$label, n_constants = found$n_constants
  )), length(complexity))
  usable <- is.finite(found$training$mse) & vapply(texts$formula, is_parsable, NA) &
    features$size <= fit$control$max_size
  if (!any(usable)) {
    fail("The outcome is too large to square. Rescale it.", call = NULL)
  }
  candidates <- take_rows(candidates, which(usable))
  candidates$formula <- guard_integer_overflow(candidates$formula, data)
  candidates
}

# R's parser stops at 50 nested parentheses, which a formula of the largest sizes can pass.
is_parsable <- function(text) {
  nchar(text) < 100 || !inherits(try(str2lang(text), silent = TRUE), "try-error")
}

# The earlier front stays in the running, so that continuing a fit never worsens it.
merge_candidates <- function(fit, found) {
  if (!is.null(fit$candidates)) {
    found <- rbind(fit$candidates[training_front(fit$candidates), ], found)
    found <- found[!duplicated(found$formula), ]
  }
  kept <- if (fit$control$method == "paper") order(found$complexity) else training_front(found)
  new_table(found[kept, ], length(kept))
}

extend_history <- function(history, more) {
  done <- NROW(history)
  more$evaluations <- more$evaluations + max(0, history$evaluations)
  generation <- seq_along(more$train_mse) - 1L
  more <- new_table(c(list(generation = generation), more), length(generation))
  if (done == 0) {
    return(more)
  }
  more$generation <- more$generation + done - 1L
  new_table(rbind(history, more[-1, ]), done + max(nrow(more) - 1, 0))
}
