# Cox's proportional hazards, with Efron's ties. The formula is the log relative hazard, and `y`
# says whose event was seen. family_spec() and family-likelihood.R describe the fields.

cox_spec <- function(family) {
  likelihood_spec(
    words = "a Cox model", preposition = "as", measure = "unexplained share", error = identity,
    loss_names = c("Unexplained share", "loss"), loss_slope = function(loss) 1,
    outcome = "times", is_counted = TRUE, has_own_level = TRUE, counts_for = identity,
    engine = list(link = "log", dispersion = "free"), columns = cox_columns,
    name = function(outcome) "log relative hazard", linear_name = "coxph()",
    scatter = function(found) sprintf("Partial log-likelihood %.5g", found$log_lik),
    working = function(rows) cox_working(rows, family), information = cox_information,
    relative_losses = function(rows) {
      (rows$losses - with_predictor(rows, 0 * rows$eta, family)$losses) /
        stats::weighted.mean(rows$y, rows$weights)
    },
    rank_measure = unseen_concordance, summarise = summarise_cox, inspect = check_proportional,
    predictions = list(survival = predict_survival, median = predict_median),
    about_rows = describe_events, about_error = describe_concordance, about_formula = format_ratios,
    residuals = list(response = function(rows) rows$slope, deviance = cox_deviance_residuals),
    residual_name = "Martingale residual",
    plots = list(observed = plot_risk_groups, survival = plot_risk_groups),
    measures = cox_measures
  )
}

# As in coxph(), times that differ only by rounding are tied.
cox_times <- function(response) {
  rlang::check_installed("survival", "for censored times.")
  events <- response$lower == response$upper
  survival::aeqSurv(if (any(is.finite(response$entry))) {
    survival::Surv(response$entry, response$lower, events)
  } else {
    survival::Surv(response$lower, events)
  })
}

tied_times <- function(rows) rows[["times"]]$tied %||% cox_times(rows$response)

# The `outcome` and the `response` as src/fit/risk_sets.h reads them, and the `tied` times.
# `ties` is how many tied events each row stands for.
number_event_times <- function(response, ties) {
  tied <- cox_times(response)
  times <- unclass(tied)
  events <- times[, "status"] == 1
  exit <- times[, ncol(times) - 1]
  entry <- if (ncol(times) == 3) times[, 1] else -Inf
  seen <- sort(unique(exit[events]))
  strata <- sort(unique(response$stratum), method = "radix", na.last = TRUE)
  first <- match(response$stratum, strata) * (length(seen) + 1)
  slots <- sort(unique((first + findInterval(exit, seen))[events]))
  number <- function(times) as.double(findInterval(first + findInterval(times, seen), slots))
  exit <- number(exit)
  response <- list(number(entry), exit, ties * events)
  list(outcome = exit + 0.5 * !events, response = response, tied = tied)
}

# In Efron's approximation a plain weight is one event, as in coxph(), and a frequency weight many.
event_ties <- function(part) {
  if (isTRUE(part$frequency)) part$evidence$weights else rep(1, length(part$rows))
}

# The engine merges equal rows, so each says how many events they are together.
cox_columns <- function(part) {
  ties <- replace(0 * part$y, part$rows, event_ties(part))
  columns <- number_event_times(part$response, part$y)
  alike <- row_numbers(c(part$x, columns$response, Filter(length, part["offset"])), length(ties))
  columns$response[[3]] <- part$y * if (anyDuplicated(alike)) sum_by(ties, alike)[alike] else ties
  columns
}

cox_working <- function(rows, family) {
  columns <- rows[["times"]] %||% number_event_times(rows$response, event_ties(rows$part))
  found <- engine_loss(family, columns$outcome, rows$eta, rows$weights, columns$response)
  share <- stats::weighted.mean(rows$y, rows$weights)
  null_loss <- 2 * (found$parameters + share * log(sum(rows$weights)))
  list(
    times = columns, losses = found$loss * share + null_loss, error = found$error,
    slope = found$root_weight * found$residual * share, curvature = found$root_weight^2 * share
  )
}

cox_deviance_residuals <- function(rows) {
  logs <- ifelse(rows$y == 1, log(pmax(1 - rows$slope, 0)), 0)
  sign(rows$slope) * sqrt(pmax(-2 * (rows$slope + logs), 0))
}

most_tied_rows <- 1e6

# The rows for coxph(), with the columns `x`. Each has its `origin`, as an event with a frequency
# weight is repeated.
cox_frame <- function(rows, x) {
  ties <- pmax(event_ties(rows$part) * rows$y, 1)
  copies <- ceiling(ties * min(1, most_tied_rows / sum(ties[ties > 1])))
  origin <- rep(seq_along(copies), copies)
  new_table(list(
    times = tied_times(rows)[origin], origin = origin,
    x = x[origin, , drop = FALSE], stratum = rows$response$stratum[origin],
    eta = rows$eta[origin] - cox_level(rows), weight = (rows$weights / copies)[origin]
  ), length(origin))
}

cox_level <- function(rows) stats::weighted.mean(rows$eta, rows$weights)

# coxph() with the columns `x` beside the formula, from which it takes no step unless it `refits`.
cox_model <- function(rows, x, refits = FALSE) {
  frame <- cox_frame(rows, x)
  form <- stats::reformulate(
    c("x", "offset(eta)", if (has_strata(rows)) "strata(stratum)"), "times"
  )
  environment(form) <- rlang::env(asNamespace("stats"), strata = survival::strata)
  # coxph() takes its weights from the frame's column of this name.
  weight <- frame$weight
  model <- suppressWarnings(survival::coxph(form, frame,
    weights = weight, robust = FALSE, model = TRUE, x = TRUE,
    control = survival::coxph.control(iter.max = if (refits) 10 else 0, timefix = FALSE)
  ))
  model[c("origin", "level")] <- list(frame$origin, cox_level(rows))
  model
}

has_strata <- function(rows) any(rows$response$stratum != rows$response$stratum[1])

cox_information <- function(rows, slopes) {
  if (ncol(slopes) == 0) {
    return(list(covariance = diag(0), scores = function() slopes))
  }
  slopes <- centred_slopes(slopes, rows$weights)
  scores <- function() {
    model <- cox_model(rows, slopes)
    own <- as.matrix(stats::residuals(model, type = "score", weighted = FALSE))
    rowsum(own, model$origin) / tabulate(model$origin)
  }
  frame <- cox_frame(rows, slopes)
  # These skip the concordance, which takes most of coxph()'s time.
  fitter <- if (ncol(frame$times) == 3) survival::agreg.fit else survival::coxph.fit
  found <- suppressWarnings(fitter(
    frame$x, frame$times, match(frame$stratum, frame$stratum), frame$eta, double(ncol(slopes)),
    survival::coxph.control(iter.max = 0), frame$weight, "efron", NULL, resid = FALSE
  ))
  list(covariance = found$var, scores = scores)
}

summarise_cox <- function(fit, rows, found) {
  found$own <- baseline_hazard(rows)
  found$ratios <- column_ratios(fit, rows, found)
  found
}

# Harrell's concordance within strata, as survival::concordancefit() gives it.
concordance_of <- function(rows, influence = 0) {
  strata <- if (has_strata(rows)) rows$response$stratum
  survival::concordancefit(tied_times(rows), rows$eta, strata, rows$weights,
    influence = influence, reverse = TRUE, timefix = FALSE
  )
}

# On the `validation` rows, or else estimated. To first order a formula's lead over a coin shrinks
# on unseen rows as its slope does, and that by half of what its log-likelihood loses there.
unseen_concordance <- function(rows, unseen_error, validation = NULL) {
  concordance <- concordance_of(validation %||% rows)$concordance
  if (is.null(validation) && is.finite(unseen_error) && rows$error < 1) {
    kept <- clamp((1 + log(unseen_error) / log(rows$error)) / 2, 0:1)
    concordance <- 0.5 + (concordance - 0.5) * kept
  }
  list(concordance = unname(concordance))
}

# Hazards are plainly not proportional if a column's effect drifts with time at this p-value, and by
# this much of chi-squared for each event.
plain_drift <- c(p = 1e-3, size = 0.01)

# The formula's own columns are tried, and the other predictors too, since hazards that cross give a
# column no average effect.
check_proportional <- function(fit, rows) {
  if (nrow(fit$variables) > 100) {
    used <- terms_used(fit, select_member(fit, NULL)$formula)[[1]]
    fit$variables <- fit$variables[fit$variables$term %in% used, ]
  }
  fit$blueprint$intercept <- FALSE
  design <- design_of(without_copies(rows$part), fit, 5000)
  rows <- model_rows(fit, rows$model, design$part)
  x <- centred_slopes(design$x, rows$weights)
  decomposition <- qr(x)
  kept <- sort(decomposition$pivot[seq_len(decomposition$rank)])
  events <- counted_observations(design$part, fit$family)
  if (length(kept) == 0 || events < 5 * length(kept)) {
    return(invisible())
  }
  # The test is singular for a column that is constant where the events are.
  tests <- tryCatch(
    survival::cox.zph(
      cox_model(rows, x[, kept, drop = FALSE], TRUE), terms = FALSE, global = FALSE
    ),
    error = function(cause) NULL
  )$table
  sizes <- tests[, "chisq"] / sum(rows$weights * rows$y)
  chances <- stats::pchisq(sizes * events, 1, lower.tail = FALSE) * length(kept)
  drifts <- which(chances < plain_drift[["p"]] & sizes > plain_drift[["size"]])
  names <- term_names(fit$blueprint$predictors)[fit$variables$term[kept[drifts]]]
  if (length(names) > 0) {
    caution(c(
      "The hazards are not proportional: the effect of {.val {unique(names)}} changes with time.",
      i = "A hazard ratio is then an average over the follow-up.",
      i = "Put such a column in {.fn strata}, or split the follow-up with {.fn survSplit}."
    ), "not_proportional")
  }
}

describe_events <- function(fit) {
  strata <- length(unique(fit$uncertainty$own$stratum))
  paste0(
    " with ", counted(fit$uncertainty$n, "event"), if (strata > 1) sprintf(" in %d strata", strata)
  )
}

describe_concordance <- function(fit, where, simple) {
  sprintf(
    "Its concordance on %s %.3f%s.", where, fit$measures$concordance,
    if (is.null(simple)) "" else sprintf(", against %.3f for %s", simple$concordance, simple$name)
  )
}
