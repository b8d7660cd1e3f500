# Whether the chosen formula counts its rows for what they are worth.
#
#   Rscript inst/bench/evidence-choice.R
#
# The noisy laws of nsgp-answer.R are given plainly, with each row 5 times, with weights of 1000,
# and with error bars that vary tenfold. Random walks should get a constant or one term, and
# subjects who differ by chance no term in the five useless measures that each has.
source("inst/bench/nsgp-answer-protocol.R")

laws <- read_outside("feynman.csv")
laws$size <- formula_features(laws$formula)$size
laws <- laws[laws$size <= 12, ]

finds_law <- function(index, spelling) {
  set.seed(index)
  data <- anonymous(draw_law(laws[index, ], 60))
  clean <- data$y
  bars <- 0.05 * if (index %% 2 == 1) stats::sd(clean) else abs(clean)
  if (spelling == "error bars") bars <- 0.05 * stats::sd(clean) * 10^stats::runif(60, -0.5, 0.5)
  data$y <- clean + stats::rnorm(60, sd = bars)
  weights <- switch(spelling, "weights of 1000" = rep(1000, 60), "error bars" = 1 / bars^2)
  run <- timed_fit(data[rep(1:60, if (spelling == "5 copies") 5 else 1), ], weights = !!weights)
  is_the_law(run$star, laws$size[index], data, clean)
}

has_one_term <- function(seed) {
  set.seed(seed)
  run <- timed_fit(data.frame(t = 1:100, y = cumsum(stats::rnorm(100))))
  sum(all.names(str2lang(run$star$formula)) == "t") <= 1 && !grepl("sin|cos", run$star$formula)
}

# Subjects differ by `spread` times a row's own noise.
has_true_terms <- function(seed, spread, slope, cluster = NULL) {
  set.seed(seed)
  id <- rep(1:60, each = 6)
  data <- data.frame(matrix(stats::rnorm(360), 60)[id, ], t = 1:6)
  data$y <- spread * data$X1 + slope * data$t + stats::rnorm(60, sd = spread)[id] +
    stats::rnorm(360)
  if (!is.null(cluster)) data[[cluster]] <- id
  star <- timed_fit(data[sample.int(360), ], cluster = cluster)$star
  setequal(all.vars(str2lang(star$core)), c("X1", "t"))
}

subjects <- c(
  `unnamed subjects` = sum(vapply(101:140, has_true_terms, NA, spread = 2, slope = 1)),
  `a small effect within named subjects` = sum(vapply(101:140, has_true_terms, NA, 5, 0.2, "id"))
)
walks <- sum(vapply(101:140, has_one_term, NA))
spellings <- c("plain", "5 copies", "weights of 1000", "error bars")
found <- vapply(spellings, function(one) sum(vapply(seq_len(nrow(laws)), finds_law, NA, one)), 0)
store_result(
  data.frame(
    data = c(spellings, "random walks", names(subjects)), right = c(found, walks, subjects),
    of = c(rep(nrow(laws), 4), 40, 40, 40)
  ),
  "evidence-choice"
)
