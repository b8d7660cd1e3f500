# Smooth curves for nsgp-bands.R: each has its range of x, and is positive on it and a quarter
# beyond. No short formula writes the second half exactly.
curve <- function(f, low, high) list(f = f, low = low, high = high)

band_curves <- list(
  line = curve(function(x) 2 + 0.7 * x, 0, 10),
  power = curve(function(x) 2 * x^0.7, 1, 100),
  steep_power = curve(function(x) 0.5 * x^2.3, 1, 6),
  decay = curve(function(x) 1 + 5 * exp(-0.6 * x), 0, 6),
  growth = curve(function(x) 3 * exp(0.4 * x), 0, 6),
  saturation = curve(function(x) 9 * x / (2 + x), 0.3, 12),
  logarithm = curve(function(x) 1 + 2 * log(x), 1, 30),
  parabola = curve(function(x) 2 + (x - 2)^2, 0, 5),
  reciprocal = curve(function(x) 1 + 6 / x, 1, 10),
  logistic = curve(function(x) 1 + 8 / (1 + exp(4 - x)), 0, 9),
  hump = curve(function(x) 5 * x * exp(-0.7 * x), 0.3, 6),
  hill = curve(function(x) 1 + 7 * x^2 / (9 + x^2), 0, 10),
  bessel = curve(function(x) 1.5 + besselJ(x, 0), 0, 5),
  bessel_i = curve(function(x) besselI(x, 1), 0.5, 4),
  log_gamma = curve(function(x) 1 + lgamma(x), 1, 8),
  digamma = curve(function(x) 2 + digamma(x), 0.7, 9),
  gamma_cdf = curve(function(x) 0.2 + stats::pgamma(x, 2.5), 0, 7),
  arctangent = curve(function(x) 2 + atan(x - 1.5), 0, 6),
  t_density = curve(function(x) 0.05 + stats::dt(x, 2.5), -1, 3),
  gompertz = curve(function(x) 0.5 + 6 * exp(-3 * exp(-0.6 * x)), 0, 8),
  softplus = curve(function(x) 1 + log1p(exp(2 * x - 4)), 0, 5),
  two_rates = curve(function(x) 6 * exp(-1.5 * x) + 3 * exp(-0.15 * x), 0, 8),
  mills = curve(function(x) stats::dnorm(x) / stats::pnorm(-x), -1, 3),
  spline = curve(stats::splinefun(0:5, c(1, 1.6, 3, 3.6, 3.9, 4.8), "natural"), 0, 5)
)

# 40 rows, with noise of a tenth of the curve's SD on odd seeds, and a fifth of each value on even.
# The `probes` are the smallest, median and largest x, and a quarter of the range beyond that.
band_sample <- function(curve, seed) {
  set.seed(seed)
  x <- stats::runif(40, curve$low, curve$high)
  at <- c(min(x), stats::median(x), max(x), max(x) + diff(range(x)) / 4)
  noise <- function(at) if (seed %% 2 == 1) 0.1 * stats::sd(curve$f(x)) else 0.2 * curve$f(at)
  list(
    data = data.frame(x = x, y = curve$f(x) + stats::rnorm(40, 0, noise(x))),
    probes = data.frame(x = at, truth = curve$f(at), noise = noise(at))
  )
}
