# Picking members of the front, by `which` or `tau`.

# The members of the front that `which` picks, with their `row` numbers.
select_members <- function(fit, which, call = caller_env()) {
  rows <- as.integer(names(select_formulas(fit, which, call = call)))
  new_table(c(list(row = rows), front_table(fit)[rows, ]), length(rows))
}

select_member <- function(fit, which, call = caller_env()) {
  member <- select_members(fit, which, call)
  if (nrow(member) != 1) fail_argument(which, "one row number of the front", "which", call)
  member
}

# The predictor terms that any of `formulas` reads.
formula_predictors <- function(fit, formulas, call = caller_env()) {
  formula_terms(fit)[sort(unique(unlist(terms_used(fit, formulas, call))))]
}

# The texts that `which` or `tau` pick, named by their rows of the front.
select_formulas <- function(fit, which = NULL, tau = NULL, call = caller_env()) {
  members <- front_table(fit)
  if (!is.null(tau)) {
    if (!is.null(which)) fail("Give {.arg which} or {.arg tau}, not both.", "argument", call)
    which <- rows_at_tau(fit, members, tau, call)
  }
  which <- which %||% fit$choice$row
  if (is.logical(which) && length(which) == nrow(members)) which <- seq_along(which)[which]
  if (!is.numeric(which) || length(which) == 0 || !all(which %in% seq_len(nrow(members)))) {
    fail_argument(which, sprintf("row numbers of the front, 1 to %d", nrow(members)), "which", call)
  }
  stats::setNames(members$formula[which], which)
}

rows_at_tau <- function(fit, members, tau, call) {
  if (!is.numeric(tau) || length(tau) == 0 || !isTRUE(all(tau > 0 & tau <= 100))) {
    fail_argument(tau, "numbers above 0 and up to 100", "tau", call)
  }
  error <- if (has_validation(fit)) members$validation_loss else members$error
  rows <- rev(strict_front(error, members$complexity))
  rows[tau_position(length(rows), tau)]
}
