# The Dynamics protocol on ODEBench (d'Ascoli, Becker, Mathis, Schwaller and Kilbertus, 2024).
source("inst/bench/nsgp-protocol.R")

odebench <- read_outside("dynamics/odebench.csv")
protocol_times <- seq(0, 10, length.out = 150)

# Every third system was kept out of tuning.
is_held_out <- function(system) system %% 3 == 0

# A matrix of times by states, or NULL if the path cannot be followed.
solve_path <- function(rates, initial) {
  utils::capture.output(path <- try(silent = TRUE, suppressWarnings(
    deSolve::ode(initial, protocol_times, rates, NULL, rtol = 1e-12, atol = 1e-12)
  )))
  is_whole <- is.matrix(path) && identical(unname(path[, 1]), protocol_times) && !anyNA(path)
  if (is_whole) path[, -1, drop = FALSE]
}

# Pooled over the states.
path_r_squared <- function(path, truth) {
  if (is.null(path)) -Inf else 1 - sum((path - truth)^2) / sum(scale(truth, scale = FALSE)^2)
}

# `kept` is the share of the rows that the fit sees.
run_dynamics <- function(system, noise, kept, seed) {
  equations <- odebench[odebench$system == system, ]
  law <- as.call(c(quote(c), lapply(equations$formula, str2lang)))
  rates <- function(t, state, parms) list(eval(law, as.list(state)))
  starts <- lapply(equations[c("init1", "init2")], stats::setNames, equations$state)
  truths <- lapply(starts, solve_path, rates = rates)
  set.seed(1000 * seed + system)
  data <- data.frame(t = protocol_times, truths[[1]] * (1 + noise * stats::rnorm(truths[[1]])))
  data <- data[sort(sample(150, 150 * kept)), ]
  formula <- stats::reformulate("1", str2lang(sprintf("cbind(%s)", toString(equations$state))))
  cpu_s <- cpu_seconds(fit <- nsgp_ode(formula, data, time = "t", threads = 1))
  found <- as.function(fit)
  fits <- mapply(path_r_squared, lapply(starts, solve_path, rates = found), truths)
  result <- data.frame(
    system, noise, kept, seed,
    held_out = is_held_out(system), reconstructed = fits[[1]], generalised = fits[[2]], cpu_s
  )
  structure(result, fit = fit)
}
