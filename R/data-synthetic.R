# The paper's five synthetic problems, with the sizes and ranges of the authors' samples.

synthetic_generators <- list(
  keijzer6 = function() data.frame(0:120, c(0, cumsum(1 / 1:120))),
  korns12 = function() {
    x <- uniform_columns(10000, 5, -50, 50)
    data.frame(x, 2 - 2.1 * cos(9.8 * x[, 1]) * sin(1.3 * x[, 4]))
  },
  nguyen7 = function() {
    # The benchmark is usually drawn on [0, 2], but the authors' sample stays below 1.2.
    x <- uniform_columns(20, 1, 0, 1.2)
    data.frame(x, log(x + 1) + log(x^2 + 1))
  },
  pagie1 = function() {
    steps <- seq(-50, 46, by = 4) / 10
    x <- cbind(rep(steps, each = length(steps)), steps)
    data.frame(x, rowSums(1 / (1 + x^-4)))
  },
  vladislavleva4 = function() {
    x <- uniform_columns(5000, 5, -0.25, 6.35)
    data.frame(x, 10 / (5 + rowSums((x - 3)^2)))
  }
)

# These lie on a grid, so that generating them gives the authors' own rows.
gridded_problems <- c("keijzer6", "pagie1")

uniform_columns <- function(rows, columns, low, high) {
  matrix(stats::runif(rows * columns, low, high), rows)
}

generate_problem <- function(name) {
  # The authors' files hold 12 digits.
  signif(with_private_seed(2020, synthetic_generators[[name]]()), 12)
}

# Evaluates `code` on a stream of its own, and leaves the session's generator as it was.
with_private_seed <- function(seed, code) {
  kinds <- RNGkind()
  state <- globalenv()[[".Random.seed"]]
  on.exit(restore_generator(kinds, state))
  set.seed(seed, kind = "Mersenne-Twister", normal.kind = "Inversion", sample.kind = "Rejection")
  code
}

restore_generator <- function(kinds, state) {
  session <- globalenv()
  if (is.null(state)) {
    suppressWarnings(RNGkind(kinds[1], kinds[2], kinds[3]))
    rm(".Random.seed", envir = session)
  } else {
    session[[".Random.seed"]] <- state
  }
}
