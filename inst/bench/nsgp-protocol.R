# What the formula benchmarks share. Run them from the package's root, with the package installed
# and LEGIBLE_DATA_DIR naming a folder laid out as in README.md.
library(legible)

peer_operators <- c("+", "-", "*", "/", "sin", "cos", "exp", "log")

read_outside <- function(path, ...) {
  utils::read.csv(file.path(Sys.getenv("LEGIBLE_DATA_DIR"), path), ...)
}

z_scored <- function(data) {
  as.data.frame(lapply(data, function(x) (x - mean(x)) / sqrt(mean((x - mean(x))^2))))
}

# Fold k of 0 to 4 tests on one tenth of the rows, validates on another, and trains on the rest.
split_fold <- function(data, fold) {
  tenth <- ((seq_len(nrow(data)) - 1) * 7919) %% 10007 %% 10
  role <- ifelse(tenth == 2 * fold, "test", ifelse(tenth == 2 * fold + 1, "validation", "training"))
  split(data, role)
}

cpu_seconds <- function(expr) sum(system.time(expr, gcFirst = FALSE)[c("user.self", "sys.self")])

# A formula that is undefined on any row has an infinite error.
front_errors <- function(fit, data) {
  predicted <- suppressWarnings(predict(fit, data, which = seq_len(nrow(front(fit)))))
  errors <- colMeans((as.matrix(predicted) - data$y)^2)
  replace(errors, is.na(errors), Inf)
}

# The test error of the front's best formula on validation, among those within each size cap.
test_error_under <- function(fit, test, caps) {
  members <- front(fit)
  errors <- front_errors(fit, test)
  vapply(caps, function(cap) {
    allowed <- which(members$size <= cap)
    errors[allowed[which.min(members$validation_mse[allowed])]]
  }, 0)
}

# The budget in generations is lifted, so that the clock stops the search.
timed_control <- function(seconds, ...) nsgp_control(generations = 1e6, max_time = seconds, ...)

speed_sets <- c("yacht", "airfoil", "tower", "korns12")

# The paper's search, without a cache and with duplicates ranked last, which keeps formulas long.
speed_control <- function() {
  nsgp_paper(max_size = 30, standardize = FALSE, cache = FALSE, demote_duplicates = TRUE)
}

# A law in five of the columns, with noise of variance 0.25. This also sets the seed.
scaling_data <- function(rows, columns) {
  set.seed(1)
  data <- as.data.frame(matrix(stats::runif(columns * rows, 1, 5), rows))
  data$y <- data$V1 * sin(data$V2) + data$V3 / data$V4 + log(data$V5) + stats::rnorm(rows, sd = 0.5)
  data
}

store_result <- function(result, name) {
  result[] <- lapply(result, function(x) if (is.double(x)) signif(x, 4) else x)
  utils::write.csv(result, file.path("inst", "extdata", paste0(name, ".csv")), row.names = FALSE)
  print(result, row.names = FALSE)
}

# `range` is a name, a low and a high end, and perhaps a distribution and a sign.
draw_variable <- function(range, n_rows) {
  ends <- as.numeric(range[2:3])
  sizes <- switch(c(range, "uniform")[4],
    uniform = stats::runif(n_rows, ends[1], ends[2]),
    loguniform = exp(stats::runif(n_rows, log(ends[1]), log(ends[2]))),
    integer = ends[1] - 1 + sample.int(ends[2] - ends[1] + 1, n_rows, replace = TRUE)
  )
  sign <- c(range, "pos", "pos")[5]
  sizes * switch(sign, pos = 1, neg = -1, both = sample(c(-1, 1), n_rows, TRUE))
}

# Rows whose outcome is zero, undefined or beyond 1e200 either way are drawn again.
draw_law <- function(law, n_rows) {
  ranges <- strsplit(strsplit(law$variables, " ")[[1]], ":")
  rows <- NULL
  while (NROW(rows) < n_rows) {
    data <- stats::setNames(lapply(ranges, draw_variable, n_rows), vapply(ranges, `[`, "", 1))
    outcome <- suppressWarnings(eval(str2lang(law$formula), data))
    # One law has a variable named y, which is the outcome's name here.
    names(data) <- paste0("x_", names(data))
    rows <- rbind(rows, data.frame(data, y = outcome)[which(abs(log10(abs(outcome))) <= 200), ])
  }
  rows[seq_len(n_rows), ]
}
