# What the families of three or more classes share: predictions, and a plot of their calibration.

class_predictions <- list(
  prob = function(fit, member, eta, request, call) {
    has_interval <- request$interval != "none"
    chances <- class_chances(fit, member, eta, request, has_interval, call)
    if (has_interval) chance_intervals(chances, request$level) else chances$values
  },
  class = function(fit, member, eta, request, call) {
    if (request$interval != "none" || !is.null(request$threshold)) {
      fail("One of many classes has no {.arg interval} or {.arg threshold}.", "argument", call)
    }
    likeliest_class(class_chances(fit, member, eta, request, FALSE, call)$values, fit)
  }
)

# As the family's chances() gives them, with the uncertainty as `found` if they have errors.
class_chances <- function(fit, member, eta, request, has_errors, call) {
  # Many classes need no more than their text, unless errors are asked for.
  delayedAssign("found", member_uncertainty(fit, member, request$data, call = call))
  slopes <- if (has_errors) {
    columns <- formula_inputs(fit, member$formula, request$newdata, call = call)$columns
    model_slopes(member_model(fit, member), columns, NROW(eta))$slopes
  }
  chances <- family_spec(fit$family)$chances(eta, found, slopes)
  dimnames(chances$values) <- list(NULL, fit$blueprint$outcome$levels)
  c(chances, if (has_errors) list(found = found))
}

# An array of rows, classes and ends. Intervals are symmetric in the log odds.
chance_intervals <- function(chances, level) {
  values <- chances$values
  reach <- chances$errors / (values * (1 - values)) * critical_value(level, chances$found)
  reach[which(values %in% 0:1)] <- 0
  ends <- stats::plogis(c(stats::qlogis(values) - reach, stats::qlogis(values) + reach))
  array(c(values, ends), c(dim(values), 3), c(dimnames(values), list(c("fit", "lwr", "upr"))))
}

likeliest_class <- function(chances, fit) {
  outcome <- fit$blueprint$outcome
  kind <- c(if (isTRUE(outcome$ordered)) "ordered", "factor")
  structure(max.col(chances, "first"), levels = outcome$levels, class = kind)
}

plot_class_calibration <- function(fit, rows, data, call = caller_env()) {
  member <- select_member(fit, rows, call)
  given <- likelihood_rows(fit, member, data, call)
  request <- list(data = if (!can_measure(fit, member)) data)
  chances <- class_chances(fit, member, given$eta, request, FALSE, call)$values
  observed <- as.double(col(chances) == given$y + 1)
  points <- group_points(data.frame(
    formula = factor(col(chances), labels = shorten_label(colnames(chances), 24)), set = given$set,
    observed, predicted = c(chances), residual = observed - c(chances), weight = given$weights,
    worth = given$worth, trials = 1
  ))
  plot_prediction_points(points, "observed", slope = 1) +
    ggplot2::expand_limits(x = 0:1, y = 0:1) +
    list(number_scale("x"), number_scale("y")) +
    ggplot2::labs(
      title = "Calibration", x = "Predicted probability", y = "Observed share",
      subtitle = paste("For each class of", fit$blueprint$outcome$name)
    )
}
