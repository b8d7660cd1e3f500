# A Cox formula's survival curves: predicted, plotted, and assessed.

# The cumulative `hazard` where the formula is `level`, at each event `time` of each `stratum` and
# at the end of its follow-up.
baseline_hazard <- function(rows) {
  model <- cox_model(rows, matrix(0, length(rows$y)))
  labels <- unique(rows$response$stratum)
  reference <- list(x = matrix(0, length(labels)), eta = 0 * seq_along(labels), stratum = labels)
  curves <- survival::survfit(model, new_table(reference, length(labels)), se.fit = FALSE)
  stratum <- rep(labels, curves$strata %||% length(curves$time))
  kept <- curves$n.event > 0 | !duplicated(stratum, fromLast = TRUE)
  list(
    level = model$level, stratum = stratum[kept], time = curves$time[kept],
    hazard = as.vector(curves$cumhaz)[kept]
  )
}

# Calls `f(time, hazard, rows)` for each stratum's baseline and its `rows` among `strata`.
for_each_stratum <- function(baseline, strata, f) {
  places <- split(seq_along(baseline$time), baseline$stratum)
  rows <- split(seq_along(strata), factor(strata, names(places)))
  for (k in which(lengths(rows) > 0)) {
    f(baseline$time[places[[k]]], baseline$hazard[places[[k]]], rows[[k]])
  }
}

# A row for each `eta` and a column for each time. It is NA beyond the follow-up.
survival_at <- function(baseline, eta, strata, times) {
  survival <- matrix(NA_real_, length(eta), length(times), dimnames = list(NULL, times))
  for_each_stratum(baseline, strata, function(time, hazard, rows) {
    hazards <- replace(c(0, hazard)[findInterval(times, time) + 1], times > max(time), NA)
    survival[rows, ] <<- exp(-exp(outer(eta[rows] - baseline$level, log(hazards), "+")))
  })
  survival
}

new_strata <- function(fit, baseline, newdata, call) {
  strata <- read_strata(fit$blueprint, newdata, "newdata", call)
  unseen <- setdiff(strata, c(baseline$stratum, NA))
  if (length(unseen) > 0) {
    caution("There is no baseline hazard for the strat{?um/a} {.val {unseen}}.", "unseen_level")
  }
  strata
}

predict_survival <- function(fit, member, eta, request, call) {
  times <- request$times
  if (!is.numeric(times) || length(times) == 0 || !isTRUE(all(times >= 0 & times < Inf))) {
    fail_argument(times, "one or more times, none negative", "times", call)
  }
  found <- member_uncertainty(fit, member, request$data, call = call)
  strata <- new_strata(fit, found$own, request$newdata, call)
  survival <- survival_at(found$own, eta, strata, as.double(times))
  if (anyNA(survival[!is.na(eta) & strata %in% found$own$stratum, ])) {
    caution("Survival beyond the end of the follow-up is unknown, and so NA.", "range")
  }
  if (request$interval == "none") {
    return(survival)
  }
  if (length(times) > 1) fail("An {.arg interval} needs one time at a time.", "argument", call)
  errors <- hazard_errors(fit, member, found, which(!is.na(survival)), eta, strata, request, call)
  # On the scale of the log hazard, so that the ends stay between 0 and 1.
  reach <- exp(errors / -log(survival[, 1]) * critical_value(request$level, found))
  cbind(fit = survival[, 1], lwr = survival[, 1]^reach, upr = survival[, 1]^(1 / reach))
}

# The standard error of the cumulative hazard on the `known` rows of new data.
hazard_errors <- function(fit, member, found, known, eta, strata, request, call) {
  rows <- model_rows(fit, member_model(fit, member), training_part(fit, request$data, call))
  columns <- formula_inputs(fit, member$formula, request$newdata, call = call)$columns
  # survfit() needs a column, and takes none that is held.
  usable <- function(slopes) cbind(sweep(slopes, 2, found$centre)[, !found$held, drop = FALSE], 0)
  model <- cox_model(rows, usable(likelihood_slopes(rows)))
  model$var <- tcrossprod(
    rbind(found$root[!found$held, , drop = FALSE], matrix(0, 1, ncol(found$root)))
  )
  errors <- NA * eta
  for (block in row_blocks(length(known), 1 + 1e6 %/% length(rows$y))) {
    own <- known[block]
    slopes <- model_slopes(rows$model, lapply(columns, `[`, own), length(own))$slopes
    new <- list(x = usable(slopes), eta = eta[own] - model$level, stratum = strata[own])
    curves <- survival::survfit(model, new_table(new, length(own)))
    curve <- rep(seq_along(own), curves$strata %||% rep(length(curves$time), length(own)))
    errors[own] <- tapply(curves$std.err * (curves$time <= request$times), curve, function(values) {
      c(0, values[values > 0])[sum(values > 0) + 1]
    })
  }
  errors
}

# NA where the curve stays above a half.
predict_median <- function(fit, member, eta, request, call) {
  if (request$interval != "none") {
    fail("A median has no {.arg interval}. Survival at a given time has.", "argument", call)
  }
  baseline <- member_uncertainty(fit, member, request$data, call = call)$own
  medians <- NA * eta
  strata <- new_strata(fit, baseline, request$newdata, call)
  for_each_stratum(baseline, strata, function(time, hazard, rows) {
    needed <- log(2) * exp(baseline$level - eta[rows])
    medians[rows] <<- time[findInterval(needed, hazard, left.open = TRUE) + 1]
  })
  medians
}

kaplan_meier <- function(response, weights) {
  times <- cox_times(response) # nolint: object_usage_linter.
  survival::survfit(times ~ 1, weights = weights, conf.type = "log-log")
}

risk_group_names <- list("All", c("Lower", "Higher"), c("Low", "Middle", "High"))

# `rows` are those of the front, of which there must be one.
plot_risk_groups <- function(fit, rows, data, call = caller_env()) {
  member <- select_member(fit, rows, call)
  given <- likelihood_rows(fit, member, data, call)
  baseline <- member_uncertainty(fit, member, if (!can_measure(fit, member)) data, call = call)$own
  group <- ceiling(3 * (rank(given$eta) - 0.5) / length(given$eta))
  group <- factor(group, labels = risk_group_names[[length(unique(group))]])
  curves <- lapply(split(seq_along(group), group), function(own) {
    observed <- kaplan_meier(pick_rows(given$response, own), given$weights[own])
    # The last few rows at risk make steps that mean little.
    shown <- which(observed$n.risk >= min(5, max(observed$n.risk)) * mean(given$weights[own]))
    shown <- evenly_spaced(seq_len(max(shown, 1)), 500)
    times <- c(0, observed$time[shown])
    sample <- evenly_spaced(own, 2000)
    each <- survival_at(baseline, given$eta[sample], given$response$stratum[sample], times)
    data.frame(
      group = group[own[1]], time = times, observed = c(1, observed$surv[shown]),
      predicted = colSums(each * given$weights[sample]) / sum(given$weights[sample])
    )
  })
  curves <- do.call(rbind, unname(curves))
  line <- function(column, name, width) {
    ggplot2::geom_step(
      ggplot2::aes(y = .data[[column]], linetype = name), linewidth = width, na.rm = TRUE
    )
  }
  colours <- unname(legible_colours[c("blue", "orange", "red")])
  nsgp_canvas(curves, ggplot2::aes(.data$time, colour = .data$group)) +
    list(line("observed", "Kaplan-Meier", 0.7), line("predicted", "Formula", 0.5)) +
    ggplot2::scale_colour_manual("Risk", values = colours) +
    ggplot2::scale_linetype_manual(NULL, values = c("Kaplan-Meier" = "solid", Formula = "22")) +
    ggplot2::expand_limits(y = 0:1) +
    number_scale("x") +
    ggplot2::labs(
      title = "Survival by predicted risk", subtitle = formula_subtitle(fit, rows), x = "Time",
      y = "Share without the event"
    )
}

# For assess(): the formula, and the chance of the event by the `horizon`.
predict_risks <- function(fit, new) {
  survival <- without_input_notes(predict(fit, new$data, type = "survival", times = new$horizon))
  cbind(predict(fit, new$data), 1 - survival)
}

# Each fold has a model of its own, so rows are compared within their fold.
cox_measures <- function(rows, family) {
  rows$response$stratum <- paste(rows$fold, rows$response$stratum)
  rows <- with_predictor(rows, rows$eta, family)
  concordance <- concordance_of(rows, influence = 1)
  per_row <- sum(rows$weights) / rows$weights
  list(
    loss = likelihood_measure(rows, family),
    concordance = new_measure(
      unname(concordance$concordance), concordance$dfbeta * per_row, "share"
    ),
    calibration_slope = likelihood_slope(rows, family)
  )
}
