# CPU seconds on one thread, and sizes, for aweml() beside ranger's defaults. Needs ranger and
# callr. Peak memory is read from Linux's /proc.
#   Rscript inst/bench/aweml-speed.R
library(legible)
source("inst/bench/aweml-protocol.R")
options(legible.threads = 1)

cpu_seconds <- function(action, times = 3) {
  median(replicate(times, sum(system.time(action())[c("user.self", "sys.self")])))
}

saved_megabytes <- function(object) {
  path <- tempfile()
  on.exit(unlink(path))
  saveRDS(object, path)
  file.size(path) / 1e6
}

measures <- function(dataset, model, ...) {
  values <- c(...)
  data.frame(dataset, model, measure = names(values), value = signif(unname(values), 4))
}

time_aweml <- function(train, test, control) {
  fit <- aweml(train$x, train$y, control = control)
  bare <- aweml(train$x, train$y, control = control, keep_data = FALSE)
  c(
    fit_s = cpu_seconds(function() aweml(train$x, train$y, control = control)),
    predict_s = cpu_seconds(function() predict(fit, test$x)),
    learn_1000_s = cpu_seconds(function() learn(fit, test$x[1:1000, ], test$y[1:1000]), times = 9),
    refit_s = cpu_seconds(function() refit(fit)),
    saved_mb = saved_megabytes(bare), memory_mb = as.numeric(object.size(bare)) / 1e6
  )
}

time_ranger <- function(train, test) {
  fit <- NULL
  fit_s <- cpu_seconds(function() {
    fit <<- ranger::ranger(x = train$x, y = train$y, num.threads = 1, verbose = FALSE)
  }, times = 1)
  predict_s <- cpu_seconds(function() predict(fit, test$x, num.threads = 1), times = 1)
  c(fit_s = fit_s, predict_s = predict_s, saved_mb = saved_megabytes(fit))
}

time_first_fold <- function(name) {
  data <- read_benchmark(name)
  part <- function(rows) list(x = data$x[rows, ], y = data$y[rows])
  held_out <- protocol_folds(length(data$y)) == 0
  train <- part(!held_out)
  test <- part(held_out)
  rbind(
    measures(name, "default", time_aweml(train, test, aweml_control())),
    measures(name, "one_graph", time_aweml(train, test, aweml_control(graphs = 1))),
    measures(name, "ranger", time_ranger(train, test))
  )
}

# In a process of its own, so that the peak is this fit's.
time_million_rows <- function(classify) {
  found <- callr::r(function(classify) {
    set.seed(1)
    x <- as.data.frame(replicate(20, rnorm(1e6), simplify = FALSE), col.names = letters[1:20])
    y <- x$a * x$b + sin(2 * x$c) + (x$d > 0) + rnorm(1e6)
    time <- system.time(legible::aweml(x, if (classify) y > 0.5 else y, threads = 1))
    peak <- grep("^VmHWM", readLines("/proc/self/status"), value = TRUE)
    peak_mb <- as.numeric(gsub("\\D", "", peak)) / 1e3
    c(fit_s = sum(time[c("user.self", "sys.self")]), peak_mb = peak_mb)
  }, list(classify))
  measures(if (classify) "million_classes" else "million_numbers", "default", found)
}

# Fits every tenth training row and streams the rest. aweml-accuracy.R has the full fit's figure.
streamed_accuracy <- function(name) {
  scores <- cross_validate(read_benchmark(name), function(x, y, new_x) {
    first <- seq(1, length(y), 10)
    predict(learn(aweml(x[first, ], y[first]), x[-first, ], y[-first]), new_x)
  })
  measures(name, "streamed", accuracy = scores$accuracy)
}

write_result(rbind(
  time_first_fold("bank"), time_first_fold("credit"), time_million_rows(TRUE),
  time_million_rows(FALSE), streamed_accuracy("bank")
), "speed")
