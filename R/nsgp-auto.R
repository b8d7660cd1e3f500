# family = "auto" for a numeric outcome: constant or relative error, whichever is the likelier,
# or the scatter of counts where zeros rule out relative error.

pilot_generations <- 25
noise_trial_generations <- 5
pilot_rows <- 1000
# Constant error is the convention, so relative error must lead by this many nats.
relative_hurdle <- 3

# Over a narrower range of sizes the two can hardly differ.
may_be_relative <- function(y) all(y != 0) && max(abs(y)) > 3 * min(abs(y))

# Least squares would spend its terms on the few large values of such an outcome.
least_skew_of_counts <- 1

may_be_counted <- function(setup, rows, run) {
  y <- outcomes_of(rows)
  # The log link would change what these mean.
  is_bound <- any(
    has_structure(setup), !is.null(setup$constraints), !is.null(run$start),
    !is.null(rows$training$offset), !setup$blueprint$intercept, !"exp" %in% run$control$operators
  )
  if (is_bound || min(y) != 0 || length(unique(y)) < 3) {
    return(FALSE)
  }
  average <- function(x) stats::weighted.mean(x, rows$training$weights)
  centred <- rows$training$y[rows$training$rows] / max(y)
  centred <- centred - average(centred)
  average(centred^3) > least_skew_of_counts * average(centred^2)^1.5
}

# The engine's result, with the `family` that it was found under.
search_with_likeliest_family <- function(setup, rows, run) {
  search <- function(name, rows, run, state = NULL) {
    setup$family <- new_family(name, family_links(name)[1], automatic = TRUE)
    setup$family$quasi <- name == "poisson" && !is_whole(outcomes_of(rows))
    setup$evolves_only <- run$is_trial
    c(call_engine(setup, rows, run, state), list(family = setup$family))
  }
  rival <- rival_family(setup, rows, run)
  if (is.null(rival)) {
    return(search("gaussian", rows, run))
  }
  few <- rows
  if (length(rows$training$rows) > pilot_rows) few$training <- thin_part(rows$training, pilot_rows)
  pilots <- pilot_searches(search, rival, few, run)
  first <- pilots$first
  second <- pilots$second
  if (is.null(second) || second$ending == "interrupt") {
    return(replace(search("gaussian", rows, without_budget(run), first), "ending", "interrupt"))
  }
  if (rival == "poisson") {
    is_squared <- is_near_law(first) || is_plainly_worse(second, first, few$training)
    return(search(if (is_squared) "gaussian" else "poisson", rows, run))
  }
  likelier <- if (relative_lead(first, second, few$training) > 0) second else first
  reconsider_family(search(likelier$family$name, rows, run, likelier), search, rows, run)
}

# The name of the family to try beside least squares, if any.
rival_family <- function(setup, rows, run) {
  if (may_be_counted(setup, rows, run)) {
    return("poisson")
  }
  # Such weights already say how the error varies with the outcome's size.
  if (may_be_relative(outcomes_of(rows)) && !has_precision_weights(rows$training)) "relative"
}

# The `first` is under least squares and the `second` under the `rival`, unless interrupted.
pilot_searches <- function(search, rival, rows, run) {
  tenth <- run$control$max_time / 10
  run$control$generations <- min(run$control$generations, noise_trial_generations)
  run$control$max_time <- elapsed_seconds() - run$began + tenth
  run$control$islands <- 1
  run$progress <- NULL
  # Under another link other formulas fit, so each search needs its own, sums among them.
  has_same_link <- rival == "relative"
  run$is_trial <- if (has_same_link) TRUE
  first <- search("gaussian", rows, run)
  run$control$max_time <- run$control$max_time + tenth
  second <- if (first$ending != "interrupt") search(rival, rows, run, if (has_same_link) first)
  list(first = first, second = second)
}

is_near_law <- function(result) {
  found <- result$candidates
  any(found$training$share * found$optimism <= most_error_of_law, na.rm = TRUE)
}

# A better formula can change the verdict, since the first ones' misses were not noise.
reconsider_family <- function(result, search, rows, run) {
  if (result$ending %in% c("interrupt", "time limit")) {
    return(result)
  }
  is_relative <- result$family$name == "relative"
  name <- if (is_relative) "gaussian" else "relative"
  if (may_lack_small_term(result, rows)) {
    return(with_small_term(result, search, rows, run))
  }
  # On many rows the second look is dear, and is only for a fit that may be plainly worse.
  is_large <- length(without_copies(rows$training)$rows) > pilot_rows
  if (is_exact_result(result) || (is_large && !is_relative)) {
    return(result)
  }
  other <- search(name, rows, without_budget(run), result)
  lead <- if (is_relative) {
    -relative_lead(other, result, rows$training)
  } else {
    relative_lead(result, other, rows$training)
  }
  if (lead <= 0) result else search_further(result, other, search, rows, run)
}

# A formula that is exact for the largest outcomes can still be wrong for the smallest.
may_lack_small_term <- function(result, rows) {
  sizes <- range(abs(outcomes_of(rows)))
  result$family$name == "gaussian" && is_exact_result(result, 1e-18) && sizes[2] > 1e4 * sizes[1]
}

with_small_term <- function(result, search, rows, run) {
  other <- search("relative", rows, without_budget(run), result)
  if (is_exact_result(other, 1e-22)) {
    return(result)
  }
  further <- search_further(result, other, search, rows, run)
  if (is_exact_result(further, 1e-18)) further else result
}

# A short search under the `other` result's family.
search_further <- function(result, other, search, rows, run) {
  run$control$generations <- ceiling(run$control$generations / 8)
  run$control$islands <- 1
  further <- search(other$family$name, rows, run, other)
  further$nodes_evaluated <- further$nodes_evaluated + result$nodes_evaluated
  further$history$evaluations <- further$history$evaluations + max(result$history$evaluations, 0)
  further
}

is_exact_result <- function(result, share = 1e-24) min(result$candidates$training$share, 1) < share

without_budget <- function(run) {
  run$control$generations <- 0
  run
}

# By how many nats relative error describes the rows better, beyond what it needs to be preferred.
relative_lead <- function(constant, relative, part) {
  sizes <- abs(part$y[part$rows])
  # The outcome's variance itself can be too large or too small for a number.
  log_spread <- log(constant$outcome_scale)
  described <- function(result, per_row) {
    found <- result$candidates
    best <- which.min(found$description)
    share <- max(found$training$share[best], 1e-24) * sqrt(found$optimism[best])
    found$price[best] + part$observations * per_row(share, result)
  }
  normal <- function(share, result) (log(2 * pi * share) + 1) / 2 + log_spread
  # Near enough to the likeliest shape of a gamma distribution with this mean deviance.
  gamma <- function(share, result) {
    deviance <- share * result$null_loss
    shape <- (6 + 2 * deviance) / (deviance * (6 + deviance))
    stirling <- log(2 * pi / shape) / 2
    if (shape <= 100) stirling <- lgamma(shape) + shape - shape * log(shape)
    shape * deviance / 2 + stirling + stats::weighted.mean(log(sizes), part$weights)
  }
  lead <- described(constant, normal) - described(relative, gamma) - relative_hurdle
  if (lead > 0 && is_plainly_worse(relative, constant, part)) -lead else lead
}

# A family can suit the many small outcomes, and miss the large ones. It is plainly worse if its
# squared errors on unseen rows would exceed those of least squares by this share of the variance,
# and by so many standard errors.
most_lost_share <- 0.01
plain_errors <- 2.5

is_plainly_worse <- function(result, other, part) {
  observed <- (part$y - (part$offset %||% 0))[part$rows] / other$outcome_scale
  squares <- function(own) {
    found <- own$candidates
    best <- which.min(found$description)
    formula <- with_inverse_link(found$formula[best], own$family)
    columns <- model_inputs(list(expr = parse_code(formula)), part$data, part$rows)
    (observed - evaluate_text(formula, c(columns, when = when)) / other$outcome_scale)^2 *
      unseen_rise(found, part$observations)[best]
  }
  excess <- squares(result) - squares(other)
  lost <- stats::weighted.mean(excess, part$weights)
  isTRUE(lost > max(most_lost_share, plain_errors * mean_standard_error(part$evidence, excess)))
}
