# CPU time beside release 0.2.0, which is installed in the library given. The two take turns, each
# in a process of its own, on one thread and AVX2. It needs callr.
#
#   Rscript inst/bench/nsgp-release-speed.R LIBRARY
#
# The data is the third of the Black box and Noisy protocols that is kept out of tuning. A small
# black-box set is fitted once, and counts for the protocol's three `fits`.

source("inst/bench/nsgp-answer-protocol.R")

released <- commandArgs(trailingOnly = TRUE)
stopifnot(length(released) == 1)

sessions <- lapply(list(.libPaths(), c(released, .libPaths())), function(paths) {
  callr::r_session$new(callr::r_session_options(libpath = paths))
})

measure <- function(data, seed, is_paper) {
  options(legible.kernels = "avx2")
  control <- if (is_paper) legible::nsgp_paper() else legible::nsgp_control()
  set.seed(seed)
  time <- system.time(
    fit <- legible::nsgp(y ~ ., data, control = control, threads = 1), gcFirst = FALSE
  )
  list(cpu_s = sum(time[1:2]), formulas = legible::front(fit)$formula)
}

compare <- function(task, name, data, fits = 1, seed = 1) {
  runs <- lapply(sessions, function(one) one$run(measure, list(data, seed, task == "paper")))
  data.frame(
    task, name, rows = nrow(data), fits, cpu_s = runs[[1]]$cpu_s, released_cpu_s = runs[[2]]$cpu_s,
    same_result = identical(runs[[1]]$formulas, runs[[2]]$formulas)
  )
}

# The first fit loads the package.
invisible(compare("warm", "cars", data.frame(x = cars$speed, y = cars$dist)))

paper <- lapply(1:9, function(seed) compare("paper", "airfoil", paper_data("airfoil"), 1, seed))

sets <- black_box_sets()
black_box <- lapply(sets[is_kept_out(seq_along(sets))], function(name) {
  splits <- black_box_splits(name, 0)
  compare("black box", name, splits[[1]]$training, length(splits))
})

laws <- read_outside("feynman.csv")
laws <- laws[formula_features(laws$formula)$size <= 12, ]
noisy <- lapply(which(is_kept_out(seq_len(nrow(laws)))), function(index) {
  set.seed(index)
  data <- anonymous(draw_law(laws[index, ], 60))
  spread <- if (index %% 2 == 1) stats::sd(data$y) else abs(data$y)
  data$y <- data$y + stats::rnorm(60, sd = 0.05 * spread)
  compare("noisy", laws$name[index], data)
})

for (session in sessions) session$close()
result <- do.call(rbind, c(paper, black_box, noisy))
print(result, row.names = FALSE)
ratio <- function(chosen, average) {
  own <- result[chosen, ]
  average(own$cpu_s, own$fits) / average(own$released_cpu_s, own$fits)
}
middle <- function(seconds, fits) stats::median(seconds)
print(c(
  black_box = ratio(result$task == "black box", stats::weighted.mean),
  small = ratio(result$rows <= 100, middle), paper = ratio(result$task == "paper", middle)
))
