# Parts of a formula that are not what they seem on the rows, and so keep it from being chosen.

# With less error left, a term that matters on a few rows is part of an exact law.
least_error_of_artefact <- 1e-6

# A candidate's model, with the `columns` that it reads on `n` of the rows.
sampled_model <- function(candidate, setup, part) {
  sample <- evenly_spaced(part$rows, 2000)
  model <- member_model(setup, candidate)
  c(model, list(
    columns = model_inputs(model, part$data, sample), n = length(sample), y = part$y[sample],
    weights = part$weights[match(sample, part$rows)]
  ))
}

# Whether a candidate hides a constant or a step, or has a term for a few rows.
is_artefact <- function(candidate, setup, part) {
  model <- sampled_model(candidate, setup, part)
  has_single_rows <- part$observations <= model$n && model$n >= 20
  has_disguised_constant(model, setup$blueprint$intercept) ||
    (candidate$error > least_error_of_artefact &&
      (has_bare_exp(model) || (has_single_rows && fits_few_rows(model, setup$family))))
}

fits_few_rows <- function(model, family) {
  singles_out_rows(model) || (is_least_squares(family) && chases_wild_rows(model))
}

# The values of the operands that `pick` finds in a model's calls.
operand_values <- function(model, pick) {
  visit <- function(node) {
    if (is.call(node)) c(pick(node), unlist(lapply(as.list(node)[-1], visit), recursive = FALSE))
  }
  lapply(visit(model$expr), part_values, model)
}

part_values <- function(expr, model) {
  model_values(replace(model, "expr", list(expr)), model$columns, model$n)
}

# A power near zero stands in for a step.
has_disguised_constant <- function(model, has_intercept) {
  exponents <- operand_values(model, function(node) {
    if (rlang::is_call(node, "^") && !reads_rows(node[[3]], model)) list(node[[3]])
  })
  any(abs(as.double(unlist(exponents))) < 1e-3) || (!has_intercept && hides_intercept(model))
}

# An exp() with no fitted rate, over tens of units, is a step whose width comes from the units.
has_bare_exp <- function(model) {
  powers <- operand_values(model, function(node) {
    is_bare <- rlang::is_call(node, "exp") && !any(all.vars(node) %in% model$constants$name)
    if (is_bare) list(node[[2]])
  })
  any(vapply(powers, function(values) isTRUE(diff(range(values)) > 20), NA))
}

# Whether a term beside others only fits the misses of a few rows: the indicator of a single one or
# of under five gaps, or a steep exponential. A row of a table of counts is many.
singles_out_rows <- function(model) {
  terms <- Filter(function(term) reads_rows(term, model), signed_terms(model$expr))
  length(terms) > 1 && any(vapply(terms, function(term) {
    values <- part_values(term, model)
    sizes <- sort(abs(values - stats::median(values)), decreasing = TRUE)
    is_steep <- is_exponential(term, model) && sizes[5] < 0.02 * sizes[1]
    isTRUE(is_steep || sizes[if ("is.na" %in% all.names(term)) 5 else 2] == 0)
  }, NA))
}

# Least squares gains much by bending a term through a wild outcome. Such a term has most of its
# variance on a `few` rows, and gains under `least_nats` on all the others. A rare level is no such
# term, since its rows agree.
chases_wild_rows <- function(model, few = 3, least_nats = 3) {
  terms <- signed_terms(model$expr)
  unit <- max(abs(model$y))
  misses <- (model$y - part_values(model$expr, model)) / unit
  any(vapply(seq_along(terms), function(k) {
    values <- attr(terms, "signs")[k] * part_values(terms[[k]], model) / unit
    squares <- model$weights * (values - stats::median(values))^2
    top <- order(-squares)[seq_len(few)]
    spread <- function(x) weighted_spread(x[-top], model$weights[-top])
    isTRUE(
      values[top[1]] != values[top[2]] && sum(squares[top]) > sum(squares) / 2 &&
        model$n * log(spread(misses + values) / spread(misses)) < least_nats
    )
  }, NA))
}

is_exponential <- function(expr, model) {
  is.call(expr) && (
    call_head(expr) == "exp" || (call_head(expr) == "^" && reads_rows(expr[[3]], model)) ||
      any(vapply(as.list(expr)[-1], is_exponential, NA, model))
  )
}

reads_rows <- function(expr, model) any(all.vars(expr) %in% names(model$columns))

# By a term that hardly varies, or by being on the rows a straight line that misses the origin.
hides_intercept <- function(model) {
  terms <- Filter(function(term) reads_rows(term, model), signed_terms(model$expr))
  is_hinge <- vapply(terms, function(term) any(c("pmin", "pmax") %in% all.names(term)), NA)
  terms <- lapply(terms, part_values, model)
  # A hinge may be level on all but a few rows.
  terms[is_hinge] <- lapply(terms[is_hinge], stats::quantile, c(0.1, 0.9), na.rm = TRUE)
  values <- part_values(model$expr, model)
  numbers <- do.call(cbind, Filter(function(x) is.double(x) && !anyNA(x), model$columns))
  if (is.null(numbers) || !all(is.finite(values))) {
    return(FALSE)
  }
  misses <- function(x) max(abs(stats::.lm.fit(x, values)$residuals))
  spreads <- vapply(terms, function(term) diff(range(term)) / max(abs(term)), 0)
  is_line <- misses(cbind(1, numbers)) < 1e-4 * min(misses(numbers), diff(range(values)))
  (is_line && misses(numbers) > 1e-8 * max(abs(values))) || isTRUE(any(spreads < 1e-4))
}

# A wave with a fitted frequency, of which the rows show less than one and a half cycles.
has_partial_wave <- function(model) {
  phases <- operand_values(model, function(node) {
    is_wave <- rlang::is_call(node, c("sin", "cos", "tan"))
    if (is_wave && any(all.vars(node) %in% model$constants$name)) list(node[[2]])
  })
  any(vapply(phases, function(values) isTRUE(diff(range(values)) < 3 * pi), NA))
}

# A wave that is met at a few phases only, as of coded answers, is a table of values in disguise.
has_sparse_wave <- function(model, most_phases = 16) {
  phases <- operand_values(model, function(node) {
    if (rlang::is_call(node, c("sin", "cos", "tan"))) list(node[[2]])
  })
  any(lengths(lapply(phases, unique)) <= most_phases)
}

# One variable to the power of another can take nearly any shape.
has_variable_power <- function(model) {
  length(operand_values(model, function(node) {
    is_power <- rlang::is_call(node, "^")
    if (is_power && reads_rows(node[[2]], model) && reads_rows(node[[3]], model)) list(node)
  })) > 0
}
