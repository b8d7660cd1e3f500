# CPU seconds on one thread, and sizes, for aweml() beside ranger's defaults and release 0.1.0,
# which is installed in the library given. Needs ranger and callr, and Linux's /proc for memory.
#   Rscript inst/bench/aweml-speed.R <library>
source("inst/bench/aweml-protocol.R")
released <- commandArgs(trailingOnly = TRUE)
stopifnot(length(released) == 1)

cpu_seconds <- function(action, times = 3, repeats = 1) {
  once <- function() system.time(for (i in seq_len(repeats)) action())[c("user.self", "sys.self")]
  median(replicate(times, sum(once()))) / repeats
}

saved_megabytes <- function(object) {
  path <- tempfile()
  on.exit(unlink(path))
  saveRDS(object, path)
  file.size(path) / 1e6
}

# In a process of its own, so that the package is that library's and the peak is this task's.
measure <- function(dataset, model, task, ..., library = NULL) {
  message(dataset, " ", model)
  helpers <- mget(c("cpu_seconds", "saved_megabytes", "simulate_rows"), globalenv())
  values <- callr::r(function(helpers, task, ...) {
    list2env(helpers, globalenv())
    options(legible.threads = 1)
    task(...)
  }, list(helpers, task, ...), libpath = c(library, .libPaths()))
  data.frame(dataset, model, measure = names(values), value = signif(unname(values), 4))
}

time_aweml <- function(train, test) {
  fit <- NULL
  fit_s <- cpu_seconds(function() fit <<- legible::aweml(y ~ ., train))
  line <- lm(as.numeric(y) ~ ., train)
  row <- test[1, ]
  for_row <- function(action) cpu_seconds(action, times = 5, repeats = 50)
  c(
    fit_s = fit_s, predict_s = cpu_seconds(function() predict(fit, test), times = 7),
    explain_s = cpu_seconds(function() legible::explain(fit, test)),
    predict_row_s = for_row(function() predict(fit, row)),
    learn_row_s = for_row(function() legible::learn(fit, row)),
    lm_row_s = for_row(function() predict(line, row)),
    saved_mb = saved_megabytes(legible::aweml(y ~ ., train, keep_data = FALSE))
  )
}

time_ranger <- function(train, test) {
  fit <- NULL
  grow <- function() fit <<- ranger::ranger(y ~ ., train, num.threads = 1, verbose = FALSE)
  c(
    fit_s = cpu_seconds(grow, times = 1),
    predict_s = cpu_seconds(function() predict(fit, test, num.threads = 1), times = 1),
    saved_mb = saved_megabytes(fit)
  )
}

time_first_fold <- function(name) {
  data <- read_benchmark(name)
  parts <- split(cbind(data$x, y = data$y), protocol_folds(length(data$y)) == 0)
  rbind(
    measure(name, "default", time_aweml, parts[[1]], parts[[2]]),
    measure(name, "released", time_aweml, parts[[1]], parts[[2]], library = released),
    measure(name, "ranger", time_ranger, parts[[1]], parts[[2]])
  )
}

simulate_rows <- function(rows, classify) {
  set.seed(1)
  x <- as.data.frame(replicate(20, rnorm(rows), simplify = FALSE), col.names = letters[1:20])
  y <- x$a * x$b + sin(2 * x$c) + (x$d > 0) + rnorm(rows)
  list(x = x, y = if (classify) factor(y > 0.5) else y)
}

time_simulated <- function(model, rows, classify) {
  data <- simulate_rows(rows, classify)
  fit_s <- cpu_seconds(times = 1, function() {
    if (model == "ranger") {
      ranger::ranger(x = data$x, y = data$y, num.threads = 1, verbose = FALSE)
    } else {
      legible::aweml(data$x, data$y, if (model == "default") "bayes" else model)
    }
  })
  peak <- grep("^VmHWM", readLines("/proc/self/status"), value = TRUE)
  c(fit_s = fit_s, peak_mb = as.numeric(gsub("\\D", "", peak)) / 1e3)
}

cases <- data.frame(
  model = c("rulebook", "ranger", "default", "rulebook"), rows = c(1e4, 1e4, 1e6, 1e6),
  classify = rep(c(TRUE, FALSE), each = 4)
)
simulated <- Map(function(model, rows, classify) {
  name <- sprintf("%s_%d", if (classify) "classes" else "numbers", as.integer(rows))
  measure(name, model, time_simulated, model, rows, classify)
}, cases$model, cases$rows, cases$classify)

write_result(do.call(rbind, c(lapply(c("bank", "credit"), time_first_fold), simulated)), "speed")
