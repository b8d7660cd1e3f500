# What guaranteed shapes and units bring. LEGIBLE_DATA_DIR must also hold:
#   shape/NAME_train.csv, NAME_test.csv   the problems of Kronberger and others (2022)
#   shape/constraints.csv                 name, variable, low, high, slope_low and slope_high
#   laws/units.csv                        name, variable, role, and exponents of m, s, kg, T and V
source("inst/bench/nsgp-answer-protocol.R")

# The protocols rename the columns x1, x2, ... and y.
law_units <- function(law) {
  all <- read_outside("laws/units.csv")
  own <- all[all$name == law$name, ]
  inputs <- own[own$role == "input", ]
  variables <- sub(":.*", "", strsplit(law$variables, " ")[[1]])
  own <- rbind(inputs[match(variables, inputs$variable), ], own[own$role == "output", ])
  exponents <- stats::setNames(own[c("m", "s", "kg", "T", "V")], c("m", "s", "kg", "K", "V"))
  texts <- apply(exponents, 1, legible:::power_text)
  names(texts) <- c(paste0("x", seq_along(variables)), "y")
  list(constraints = nsgp_constraints(units = texts))
}

shape_constraints <- function(rows) {
  inputs <- rows[rows$variable != "y", ]
  nsgp_constraints(
    increasing = inputs$variable[inputs$slope_low == 0],
    decreasing = inputs$variable[inputs$slope_high == 0],
    bounds = unlist(rows[rows$variable == "y", c("low", "high")]),
    domain = stats::setNames(Map(c, inputs$low, inputs$high), inputs$variable)
  )
}

# How many members of the front break a constraint at a random point, or in a small step from it.
count_breaches <- function(fit, constraints, n_points) {
  domain <- constraints$domain
  points <- lapply(domain, function(ends) stats::runif(n_points, ends[1], ends[2]))
  signs <- rep(c(1, -1), lengths(constraints[c("increasing", "decreasing")]))
  names(signs) <- c(constraints$increasing, constraints$decreasing)
  sum(vapply(lapply(front(fit)$formula, str2lang), function(expr) {
    values <- eval(expr, points)
    is_wrong <- function(name) {
      points[[name]] <- pmin(points[[name]] + diff(domain[[name]]) / 1000, domain[[name]][2])
      min(signs[[name]] * (eval(expr, points) - values)) < -1e-12 * max(abs(values))
    }
    !isFALSE(any(
      range(values) < constraints$bounds[1], range(values) > constraints$bounds[2],
      vapply(intersect(names(signs), all.vars(expr)), is_wrong, NA)
    ))
  }, NA))
}

shape_protocol <- function(seed = 0, keep = TRUE, n_points = 1e5, constrained = c(FALSE, TRUE)) {
  all <- read_outside("shape/constraints.csv")
  names <- unique(all$name)
  do.call(rbind, lapply(names[keep], function(name) {
    constraints <- shape_constraints(all[all$name == name, ])
    training <- read_outside(sprintf("shape/%s_train.csv", name))
    test <- read_outside(sprintf("shape/%s_test.csv", name))
    do.call(rbind, lapply(constrained, function(constrained) {
      set.seed(seed)
      run <- suppressWarnings(timed_fit(training, constraints = if (constrained) constraints))
      error <- 1 - explained(quiet_predictions(run$fit, test), training$y, test$y, mean(test$y))
      answer_row(
        name, run, seed, constrained, error,
        members = nrow(front(run$fit)), kept_out = is_kept_out(match(name, names)),
        breaches = if (constrained) count_breaches(run$fit, constraints, n_points) else NA
      )
    }))
  }))
}
