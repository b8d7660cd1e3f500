# Simulated checks of nsgp_ode(). Name some of subjects, coverage, theoph, scaling and noise on the
# command line, or none for all.
source("inst/bench/nsgp-protocol.R")

# A table of `t` and the states. `law` is a call that gives their rates.
clean_path <- function(law, initial, times) {
  rates <- function(t, state, parms) list(eval(law, as.list(state)))
  path <- deSolve::ode(initial, times, rates, NULL, rtol = 1e-10, atol = 1e-12)
  data.frame(t = times, path[, -1, drop = FALSE])
}

with_noise <- function(path, share) {
  path[-1] <- path[-1] * (1 + share * stats::rnorm(nrow(path) * (ncol(path) - 1)))
  path
}

chosen_rates <- function(fit) paste(summary(fit)$equations, collapse = "; ")

# Each subject has a dose and a highest rate of their own, and 5 to 8 visits at random hours.
simulate_subjects <- function(count) {
  do.call(rbind, lapply(seq_len(count), function(id) {
    law <- bquote(-.(2 * exp(stats::rnorm(1, sd = 0.3))) * conc / (4 + conc))
    visits <- sort(stats::runif(sample(5:8, 1), 0, 16))
    path <- clean_path(law, c(conc = stats::runif(1, 10, 30)), c(0, visits))[-1, ]
    cbind(id, with_noise(path, 0.1))
  }))
}

run_subjects <- function(seeds = 1:10) {
  do.call(rbind, lapply(seeds, function(seed) {
    set.seed(seed)
    data <- simulate_subjects(200)
    cpu_s <- cpu_seconds(fit <- nsgp_ode(conc ~ 1, data, time = "t", group = "id", threads = 1))
    rates <- chosen_rates(fit)
    is_law <- rates == "-b1[id] * conc / (b2 + conc)"
    data.frame(seed, rates, is_law, half_level = if (is_law) coef(fit)[["b2"]] else NA, cpu_s)
  }))
}

known_systems <- list(
  growth = list(
    template = list(x = ~ r * x * (1 - x / K)), constants = c(r = 0.4, K = 50),
    start = c(x = 2), times = 0:24, measured = "x"
  ),
  predation = list(
    template = list(x = ~ a * x - b * x * y, y = ~ e * x * y - d * y),
    constants = c(a = 1.5, b = 0.8, e = 0.25, d = 1.1), start = c(x = 6, y = 1),
    times = seq(0, 10, by = 0.5), measured = c("x", "y")
  ),
  absorption = list(
    template = list(gut = ~ -ka * gut, x = ~ ka * gut / V - ke * x),
    constants = c(ka = 1.5, V = 0.5, ke = 0.1), start = c(gut = 4, x = 0), is_start_known = TRUE,
    times = c(0, 0.25, 0.5, 0.75, 1, 1.5, 2, 3, 4, 5, 7, 9, 12, 18, 24), measured = "x"
  )
)

# The noise is 5% of each value, or of each state's mean, and the fit is not told which.
run_coverage <- function(runs = 200) {
  cells <- expand.grid(system = names(known_systems), noise = c("constant", "relative"))
  do.call(rbind, Map(function(system, noise) {
    own <- known_systems[[system]]
    law <- as.call(c(quote(c), lapply(unname(own$template), `[[`, 2)))
    law <- do.call(substitute, list(law, as.list(own$constants)))
    path <- clean_path(law, own$start, own$times)[c("t", own$measured)]
    formula <- stats::reformulate("1", str2lang(sprintf("cbind(%s)", toString(own$measured))))
    covered <- vapply(seq_len(runs), function(seed) {
      set.seed(seed)
      data <- path
      for (state in own$measured) {
        size <- if (noise == "constant") mean(path[[state]]) else path[[state]]
        data[[state]] <- path[[state]] + 0.05 * size * stats::rnorm(nrow(path))
      }
      fit <- nsgp_ode(formula, data, "t",
        template = own$template, initial = if (isTRUE(own$is_start_known)) own$start, threads = 1
      )
      ends <- confint(fit)[names(own$constants), ]
      (ends[, 1] <= own$constants & own$constants <= ends[, 2]) %in% TRUE
    }, logical(length(own$constants)))
    data.frame(system, noise, constant = names(own$constants), runs, coverage = rowMeans(covered))
  }, as.character(cells$system), as.character(cells$noise)))
}

# SSfol() is least squares, so it is the fit under constant noise.
run_theoph <- function() {
  do.call(rbind, lapply(1:12, function(subject) {
    data <- datasets::Theoph[datasets::Theoph$Subject == subject, ]
    known <- exp(coef(stats::nls(conc ~ SSfol(Dose, Time, lKe, lKa, lCl), data)))
    do.call(rbind, lapply(c("constant", "auto"), function(noise) {
      set.seed(subject)
      fit <- nsgp_ode(conc ~ 1, data, "Time",
        template = list(gut = ~ -ka * gut, conc = ~ ka * gut / V - ke * conc),
        initial = list(gut = ~Dose, conc = 0), noise = noise, threads = 1
      )
      found <- c(coef(fit)[c("ke", "ka")], clearance = prod(coef(fit)[c("ke", "V")]))
      data.frame(subject, noise, t(found), largest_relative_gap = max(abs(found / known - 1)))
    }))
  }))
}

run_scaling <- function() {
  timed <- function(grown, size, formula, data, ...) {
    cpu_s <- cpu_seconds(fit <- nsgp_ode(formula, data, time = "t", threads = 1, ...))
    data.frame(grown, size, rates = chosen_rates(fit), cpu_s)
  }
  set.seed(1)
  law <- quote(c(1.5 * x - 0.8 * x * y, 0.25 * x * y - 1.1 * y))
  rbind(
    do.call(rbind, lapply(c(100, 400, 1600, 6400), function(rows) {
      path <- clean_path(law, c(x = 6, y = 1), seq(0, 20, length.out = rows))
      timed("rows", rows, cbind(x, y) ~ 1, with_noise(path, 0.05))
    })),
    do.call(rbind, lapply(c(12, 50, 200, 800), function(series) {
      timed("series", series, conc ~ 1, simulate_subjects(series), group = "id")
    }))
  )
}

# Series that follow no law.
run_noise <- function(runs = 3) {
  kinds <- list(
    noise = identity, walk = cumsum, `geometric walk` = function(x) exp(cumsum(x) / 5),
    `walk and noise` = function(x) cumsum(x) + stats::rnorm(length(x))
  )
  cells <- expand.grid(seed = seq_len(runs), rows = c(25, 100), states = 1:2, kind = names(kinds))
  do.call(rbind, lapply(seq_len(nrow(cells)), function(cell) {
    own <- cells[cell, ]
    set.seed(cell)
    values <- replicate(2, kinds[[own$kind]](stats::rnorm(own$rows)))
    data <- data.frame(t = seq_len(own$rows), x = values[, 1], y = values[, 2])
    fit <- nsgp_ode(if (own$states == 1) x ~ 1 else cbind(x, y) ~ 1, data, "t", threads = 1)
    data.frame(own[-1], rates = chosen_rates(fit), n_constants = length(coef(fit)))
  }))
}

parts <- list(
  subjects = run_subjects, coverage = run_coverage, theoph = run_theoph, scaling = run_scaling,
  noise = run_noise
)
if (sys.nframe() == 0) {
  chosen <- commandArgs(trailingOnly = TRUE)
  for (name in if (length(chosen) > 0) chosen else names(parts)) {
    result <- parts[[name]]()
    result[] <- lapply(result, function(x) if (is.double(x)) signif(x, 4) else x)
    utils::write.csv(result, sprintf("inst/extdata/ode-%s.csv", name), row.names = FALSE)
  }
}
