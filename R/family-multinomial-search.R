# The search for one formula a class (see src/sums/classes.h), and the text of what it finds.

# As call_engine(), but its candidates are already the table that new_candidates() makes.
search_classes <- function(setup, rows, run, state) {
  levels <- setup$blueprint$outcome$levels
  binomial <- replace(setup, "family", list(new_family("binomial", "logit")))
  part <- rows$training
  of_class <- function(k, part) {
    tables <- lapply(
      list(training = part, validation = reweigh_part(part, 0 * part$weights)), engine_table,
      binomial
    )
    lapply(tables, replace, "outcome", list(as.double(part$y == k - 1)))
  }
  settings <- engine_settings(binomial, run, rows)
  settings$family$dispersion <- "fixed"
  deadline <- elapsed_seconds() + settings$max_time
  evolve_class <- function(k, part, share) {
    settings$max_time <- share * settings$max_time / length(levels)
    if (is.null(setup$template)) settings$sample_rows <- trial_rows
    given <- list(starts = no_tokens, survivors = state$survivors %||% no_tokens, explorations = 0)
    search <- if (run$control$islands > 1 && settings$generations > 0) search_islands else cpp_nsgp
    search(of_class(k, part), setup$variables, settings, given, run$progress)
  }
  if (!is.null(setup$template)) {
    against_first <- function(k) {
      evolve_class(
        k, reweigh_part(part, part$evidence$weights * part$y[part$rows] %in% c(0, k - 1)), 1
      )
    }
    return(
      class_templates(until_interrupted(seq_along(levels)[-1], against_first, TRUE), setup, rows)
    )
  }
  # The evolution only suggests terms, so by default it is short.
  is_asked <- is_given(run$control, "generations") || !is.null(state)
  settings$generations <- if (is_asked) {
    ceiling(settings$generations / length(levels))
  } else {
    class_generations
  }
  evolutions <- until_interrupted(seq_along(levels), function(k) evolve_class(k, part, 0.4))
  has_steps <- vapply(evolutions, function(own) length(own$history$error) > 0, NA)
  result <- Reduce(continued, evolutions[has_steps]) %||% evolutions[[1]]
  evolved <- lapply(seq_along(levels), function(k) {
    (if (!setup$control$standardize) evolved_tokens(evolutions[k][[1]])) %||% no_tokens
  })
  settings[c("max_size", "operators")] <- sum_limits(setup$control)
  settings$max_time <- if (result$ending == "interrupt") {
    1
  } else {
    max(deadline - elapsed_seconds(), settings$max_time / 2)
  }
  tables <- of_class(which.max(tabulate(part$y[part$rows] + 1)), part)
  tables$training$response <- list(part$y)
  spell <- function(conditions) with_conditions(setup$variables, conditions, setup$blueprint)
  sums <- cpp_class_sums(tables$training, setup$variables, settings, evolved, spell)
  found <- c(sums$candidates, list(variables = sums$variables, shrunk = sums$shrunk))
  found$start <- seq_along(found$formula)
  candidates <- new_candidates(found, binomial, rows)
  texts <- lapply(candidates$start, function(k) {
    is_term <- found$constants$formula == k & found$constants$kind == "coefficient"
    terms <- as_utf8(found$constants$term[is_term])
    class_table_texts(terms, sums$coefficients[[k]], found$digits[k], setup)
  })
  result$candidates <- with_class_texts(candidates, texts, setup, rows)
  result$null_loss <- sums$null_loss
  result$survivors <- join_tokens(evolved)
  result$history$error[] <- min(found$training$share)
  if (sums$interrupted) result$ending <- "interrupt"
  result
}

class_generations <- 5

until_interrupted <- function(classes, search, must_finish = FALSE) {
  results <- list()
  for (k in classes) {
    results <- c(results, list(search(k)))
    if (results[[length(results)]]$ending != "interrupt") next
    if (must_finish) fail("Interrupted before each class had a formula.", "interrupted", NULL)
    break
  }
  results
}

# `texts` has each candidate's `predictor`, `label`, `model` and `constants`.
with_class_texts <- function(candidates, texts, setup, rows) {
  for (name in c("predictor", "label", "model")) candidates[[name]] <- vapply(texts, `[[`, "", name)
  candidates$formula <- with_inverse_link(candidates$predictor, setup$family)
  candidates$label <- with_inverse_link(candidates$label, setup$family)
  candidates$constants <- lapply(texts, `[[`, "constants")
  candidates$n_constants <- vapply(candidates$constants, function(own) length(own$name), 0L)
  candidates[c("train_mse", "validation_mse", "start")] <- list(NA_real_, NA_real_, 0L)
  if (length(rows$validation$rows) > 0) {
    loss <- function(predictor) text_rows(setup, predictor, rows$validation)$error
    candidates$validation_loss <- vapply(candidates$predictor, loss, 0, USE.NAMES = FALSE)
  }
  for_raw_columns(candidates, setup$blueprint, rows$data)
}

bind_classes <- function(texts, levels) {
  names <- ifelse(make.names(levels) == levels & is_ascii(levels), levels, quote_text(levels))
  # cbind() has an argument of that name, and no argument can have an empty one.
  is_named <- !levels %in% c("", "deparse.level")
  sprintf("cbind(%s)", paste0(ifelse(is_named, paste(names, "= "), ""), texts, collapse = ", "))
}

# A candidate's `predictor`, `label`, `model` and `constants`, from the `values` of its table.
class_table_texts <- function(terms, values, digits, setup) {
  levels <- setup$blueprint$outcome$levels
  values <- matrix(values, length(terms) + 1)
  cells <- which(values != 0 | (row(values) == 1 & col(values) > 1))
  term <- row(values)[cells]
  class <- col(values)[cells]
  is_sum <- vapply(terms, function(text) rlang::is_call(parse_code(text), c("+", "-")), NA)
  factors <- c("", sub("^ [*] 1 /", " /", sprintf(c(" * %s", " * (%s)")[is_sum + 1], terms)))
  write <- function(numbers, signs = " + ") {
    sums <- split(paste0(signs, numbers, factors[term]), factor(class, seq_along(levels)))
    texts <- sub("^ - ", "-", sub("^ [+] ", "", vapply(sums, paste, "", collapse = "")))
    bind_classes(replace(texts, texts == "", "0"), levels)
  }
  values <- values[cells]
  signs <- ifelse(values < 0, " - ", " + ")
  names <- paste0(parameter_prefix(model_columns(setup$blueprint)), seq_along(cells))
  list(
    predictor = write(sprintf("%.17g", abs(values)), signs), model = write(names),
    label = write(format_coefficient(abs(values), digits), signs),
    constants = list(
      name = names, kind = ifelse(term == 1, "intercept", "coefficient"),
      role = rep("fitted", length(cells)), term = c("", terms)[term], value = values,
      class = levels[class]
    )
  )
}

without_class_number <- function(names) sub("_[0-9]+$", "", names)

# Each class but the first has the template with constants of its own. Its `results` are from fits
# against the first class alone, from which all the constants are refitted together.
class_templates <- function(results, setup, rows) {
  levels <- setup$blueprint$outcome$levels
  binomial <- replace(setup, "family", list(new_family("binomial", "logit")))
  members <- lapply(results, function(result) {
    if (length(result$candidates$formula) == 0) fail_without_structure(result$ending)
    found <- new_candidates(result$candidates, binomial, rows)
    found[which.min(found$description), ]
  })
  models <- Map(function(member, k) {
    model <- member_model(binomial, member)
    constants <- model$constants[model$constants$role != "fixed", ]
    names <- paste0(constants$name, "_", k)
    list(
      text = exact_code(
        cast_symbols(model$expr, stats::setNames(lapply(names, as.name), constants$name))
      ),
      constants = replace(constants, c("name", "class"), list(names, levels[k]))
    )
  }, members, seq_along(levels)[-1])
  text <- bind_classes(c("0", vapply(models, `[[`, "", "text")), levels)
  model <- list(
    expr = parse_code(text), constants = do.call(rbind, lapply(models, `[[`, "constants"))
  )
  training <- model_rows(setup, model, rows$training)
  fitted <- refit_constants(training, model$constants$value, TRUE, setup)
  write <- function(digits) {
    values <- as.list(signif(fitted_values_of(fitted$model$constants), digits))
    exact_code(with_plain_signs(cast_symbols(model$expr, values)))
  }
  texts <- list(
    predictor = write(22), label = write(4), model = text,
    constants = as.list(fitted$model$constants)
  )
  result <- Reduce(continued, results)
  shares <- sum_by(training$weights, training$y) / sum(training$weights)
  result$null_loss <- -2 * sum(shares * log(shares))
  candidate <- joint_candidate(do.call(rbind, members), fitted, result$null_loss, setup)
  result$candidates <- with_class_texts(candidate, list(texts), setup, rows)
  result$history$error[] <- candidate$error
  result
}

# One candidate for all the classes' `members`, whose rows after the joint fit are `fitted`.
joint_candidate <- function(members, fitted, null_loss, setup) {
  candidate <- members[which.max(members$size), ]
  observations <- fitted$part$observations
  candidate$core <- paste(unique(members$core), collapse = " + ")
  candidate$price <- sum(members$price)
  candidate$description <- candidate$price + observations * (fitted$error - null_loss) / 2
  candidate[c("train_loss", "error")] <- fitted$error / c(1, null_loss)
  if (isTRUE(setup$split$estimated)) {
    candidate$validation_loss <- fitted$error + 2 * length(fitted$values) / observations
  }
  candidate
}
