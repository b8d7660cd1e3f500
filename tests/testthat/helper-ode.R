# A table of `t` and the states. `law` is a call that gives the rates from the states and `t`.
simulate_system <- function(law, initial, times, noise = 0) {
  rates <- function(t, state, parms) list(eval(law, c(as.list(state), t = t)))
  path <- deSolve::ode(initial, times, rates, NULL, rtol = 1e-11, atol = 1e-13)[, -1, drop = FALSE]
  data.frame(t = times, path * (1 + noise * stats::rnorm(length(path))))
}

epidemic <- function(noise = 0, times = seq(0, 30, by = 0.5)) {
  law <- quote(c(-0.6 * s * i, 0.6 * s * i - 0.2 * i, 0.2 * i))
  simulate_system(law, c(s = 0.97, i = 0.02, r = 0.01), times, noise)
}

logistic_growth <- function(noise = 0, initial = 2, times = 0:24) {
  simulate_system(quote(0.4 * x * (1 - x / 50)), c(x = initial), times, noise)
}

logistic_template <- ~ r * x * (1 - x / K)

oral_template <- list(gut = ~ -ka * gut, conc = ~ ka * gut / V - ke * conc)

# The chosen equations, with names for their constants.
named_rates <- function(fit) unname(summary(fit)$equations)

printed_text <- function(x) paste(utils::capture.output(print(x)), collapse = " ")
