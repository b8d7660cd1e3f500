# How well assess() tells, from the training rows alone, how a fit will do on new rows: the AUC on
# the two-class tables, and the coverage of its intervals on simulated tables.
#   Rscript inst/bench/assess.R [pool] [rulebook] [formula] [intervals]
library(legible)
source("inst/bench/aweml-tabular.R")

fitters <- list(
  pool = aweml, rulebook = function(x, y) aweml(x, y, method = "rulebook"), formula = nsgp
)

silently <- function(expr) suppressMessages(quietly(expr))

estimated_auc <- function(name, task, model) {
  data <- read_tabular(name, task)
  if (nlevels(data$y) != 2) {
    return(NULL)
  }
  message(name)
  set.seed(1)
  fit <- silently(fitters[[model]](data$x, data$y))
  auc <- function(...) {
    table <- tidy(silently(assess(fit, ...)))
    round(table$estimate[table$metric == "auc"], 4)
  }
  data.frame(dataset = name, estimated = auc(), test = auc(cbind(data$new_x, y = data$new_y)))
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
if (length(wanted) == 0) wanted <- c(names(fitters), "intervals")
index <- tabular_index()
for (model in intersect(wanted, names(fitters))) {
  write_table(Map(estimated_auc, index$name, index$task, model), model)
}
if ("intervals" %in% wanted) {
  write_table(lapply(c("classes", "numbers"), interval_coverage), "intervals")
}
