# How well assess() tells, from the training rows alone, how a fit will do on new rows: the AUC on
# the two-class tables, and the coverage of its intervals on simulated tables.
#   Rscript inst/bench/assess.R [auc] [intervals]
library(legible)
source("inst/bench/aweml-tabular.R")

fitters <- list(
  aweml = aweml, rulebook = function(x, y) aweml(x, y, method = "rulebook"), formula = nsgp
)

silently <- function(expr) suppressMessages(quietly(expr))

# A formula needs complete rows, so gaps get the median or the commonest level.
filled <- function(x, from) {
  x[] <- Map(function(values, known) {
    usual <- if (is.factor(known)) names(which.max(table(known))) else stats::median(known, TRUE)
    replace(values, is.na(values), usual)
  }, x, from)
  x
}

estimated_aucs <- function(name, task) {
  data <- read_tabular(name, task)
  if (nlevels(data$y) != 2) {
    return(NULL)
  }
  message(name)
  new <- cbind(filled(data$new_x, data$x), y = data$new_y)
  do.call(rbind, lapply(names(fitters), function(model) {
    set.seed(1)
    fit <- silently(fitters[[model]](filled(data$x, data$x), data$y))
    auc <- function(...) {
      table <- tidy(silently(assess(fit, ...)))
      table$estimate[table$metric == "auc"]
    }
    data.frame(dataset = name, model, estimated = round(auc(), 4), test = round(auc(new), 4))
  }))
}

simulated <- function(n, task) {
  x <- as.data.frame(matrix(stats::runif(5 * n, -2, 2), n))
  signal <- x$V1 + abs(x$V2) - (x$V3 > 0) * x$V4
  noise <- if (task == "classes") stats::rlogis(n) else stats::rt(n, 8)
  cbind(x, y = if (task == "classes") factor(signal + noise > 1) else signal + noise)
}

interval_coverage <- function(task, runs = 40) {
  set.seed(2)
  population <- simulated(3000, task)
  held <- replicate(runs, {
    data <- simulated(150, task)
    fit <- aweml(y ~ ., data)
    own <- tidy(assess(fit, folds = 5))
    truth <- tidy(assess(fit, population))$estimate
    stats::setNames(own$lower <= truth & truth <= own$upper, own$metric)
  })
  data.frame(task, metric = rownames(held), runs, coverage = rowMeans(held, na.rm = TRUE))
}

write_table <- function(tables, name) {
  path <- file.path("inst", "extdata", paste0("assess-", name, ".csv"))
  utils::write.csv(do.call(rbind, tables), path, row.names = FALSE, quote = FALSE)
}

wanted <- commandArgs(TRUE)
if (length(wanted) == 0) wanted <- c("auc", "intervals")
if ("auc" %in% wanted) write_table(with(tabular_index(), Map(estimated_aucs, name, task)), "auc")
if ("intervals" %in% wanted) {
  write_table(lapply(c("classes", "numbers"), interval_coverage), "intervals")
}
