# CPU seconds on one thread, and sizes, for aweml() beside ranger's defaults. ranger grows 50 trees,
# and its figures are scaled to its usual 500. Needs ranger and callr, and Linux's /proc for memory.
# `tables` takes about a minute, and `large` a minute and a half.
#   Rscript inst/bench/aweml-speed.R [tables] [large]
source("inst/bench/aweml-protocol.R")

cpu_seconds <- function(action, times = 1, repeats = 1) {
  once <- function() system.time(for (i in seq_len(repeats)) action())[c("user.self", "sys.self")]
  median(replicate(times, sum(once()))) / repeats
}

saved_megabytes <- function(object) {
  path <- tempfile()
  on.exit(unlink(path))
  saveRDS(object, path)
  file.size(path) / 1e6
}

# In a process of its own, so that the peak of memory is this task's.
measure <- function(dataset, model, task, ...) {
  message(dataset, " ", model)
  helpers <- mget(c("cpu_seconds", "saved_megabytes"), globalenv())
  values <- callr::r(function(helpers, task, ...) {
    list2env(helpers, globalenv())
    options(legible.threads = 1)
    task(...)
  }, list(helpers, task, ...))
  data.frame(dataset, model, measure = names(values), value = signif(unname(values), 4))
}

time_aweml <- function(train, test, ...) {
  fit <- NULL
  fit_s <- cpu_seconds(function() fit <<- legible::aweml(y ~ ., train, ...), times = 3)
  line <- lm(as.numeric(y) ~ ., train)
  row <- test[1, ]
  for_row <- function(action) cpu_seconds(action, times = 3, repeats = 20)
  c(
    fit_s = fit_s, predict_s = cpu_seconds(function() predict(fit, test), times = 5),
    explain_s = cpu_seconds(function() legible::explain(fit, test)),
    predict_row_s = for_row(function() predict(fit, row)),
    learn_row_s = for_row(function() legible::learn(fit, row)),
    lm_row_s = for_row(function() predict(line, row)),
    saved_mb = saved_megabytes(legible::without_data(fit))
  )
}

time_ranger <- function(train, test) {
  fit <- NULL
  loadNamespace("ranger")
  grow <- function() fit <<- ranger::ranger(y ~ ., train, num.trees = 50, num.threads = 1)
  10 * c(
    fit_s = cpu_seconds(grow),
    predict_s = cpu_seconds(function() predict(fit, test, num.threads = 1)),
    saved_mb = saved_megabytes(fit)
  )
}

time_first_fold <- function(name, ...) {
  data <- read_benchmark(name)
  parts <- split(cbind(data$x, y = data$y), protocol_folds(length(data$y)) == 0)
  rbind(
    measure(name, "default", time_aweml, parts[[1]], parts[[2]]),
    measure(name, "directed", time_aweml, parts[[1]], parts[[2]], ...),
    measure(name, "ranger", time_ranger, parts[[1]], parts[[2]])
  )
}

time_million <- function(method, classify) {
  set.seed(1)
  x <- as.data.frame(replicate(20, rnorm(1e6), simplify = FALSE), col.names = letters[1:20])
  y <- x$a * x$b + sin(2 * x$c) + (x$d > 0) + rnorm(1e6)
  if (classify) y <- factor(y > 0.5)
  fit_s <- cpu_seconds(function() legible::aweml(x, y, method))
  peak <- grep("^VmHWM", readLines("/proc/self/status"), value = TRUE)
  c(fit_s = fit_s, peak_mb = as.numeric(gsub("\\D", "", peak)) / 1e3)
}

wanted <- commandArgs(TRUE)
if (length(wanted) == 0) wanted <- c("tables", "large")
found <- rbind(
  if ("tables" %in% wanted) {
    rbind(
      time_first_fold("bank", increasing = "balance", decreasing = c("campaign", "loan")),
      time_first_fold("credit", increasing = "PAY_0", decreasing = c("LIMIT_BAL", "PAY_AMT1"))
    )
  },
  if ("large" %in% wanted) {
    rbind(
      measure("classes_1000000", "default", time_million, "bayes", TRUE),
      measure("classes_1000000", "rulebook", time_million, "rulebook", TRUE),
      measure("numbers_1000000", "default", time_million, "bayes", FALSE),
      measure("numbers_1000000", "rulebook", time_million, "rulebook", FALSE)
    )
  }
)
old <- utils::read.csv(result_path("speed"))
write_result(rbind(found, old[!old$dataset %in% found$dataset, ]), "speed")
