# What true directions cost, and whether any pair of rows breaches them. Each pair mixes the values
# of random rows, and then moves one directed column. Needs modeldata.
#   Rscript inst/bench/aweml-directions.R [pairs]
library(legible)
source("inst/bench/aweml-tabular.R")
pairs <- as.numeric(c(commandArgs(trailingOnly = TRUE), 1e6)[1])

split_rows <- function(x, y) {
  test <- protocol_folds(nrow(x)) >= 7
  list(x = x[!test, ], y = y[!test], new_x = x[test, ], new_y = y[test])
}

set.seed(11)
x <- as.data.frame(matrix(runif(4000 * 6), ncol = 6))
y <- sqrt(x$V1) + plogis(10 * x$V2 - 5) * x$V3 + sin(5 * x$V4) + x$V5 + rnorm(4000, sd = 0.5)
credit <- modeldata::credit_data
cases <- list(
  simulated = list(split_rows(x, y), increasing = c("V1", "V2")),
  credit_data = list(
    split_rows(credit[-1], credit$Status),
    increasing = c("Income", "Seniority"), decreasing = "Records"
  ),
  pima = list(read_tabular("pima", "classification"), increasing = c("plas", "mass")),
  auto_mpg = list(read_tabular("auto_mpg", "regression"), decreasing = c("weight", "horsepower"))
)

count_breaches <- function(fit, data, signs) {
  value <- function(rows) {
    predicted <- cbind(predict_tabular(fit, replace(data, "new_x", list(rows))))
    predicted[, ncol(predicted)]
  }
  sum(vapply(names(signs), function(name) {
    draw <- function(column) sample(column, pairs / length(signs), replace = TRUE)
    rows <- as.data.frame(lapply(data$x, draw))
    moved <- replace(rows, name, list(draw(data$x[[name]])))
    step <- sign(as.double(moved[[name]]) - as.double(rows[[name]]))
    sum(signs[[name]] * step * (value(moved) - value(rows)) < -1e-12, na.rm = TRUE)
  }, 0))
}

write_result(do.call(rbind, Map(function(name, case) {
  data <- case[[1]]
  directed <- c(case$increasing, case$decreasing)
  signs <- stats::setNames(ifelse(directed %in% case$increasing, 1, -1), directed)
  do.call(rbind, lapply(c("bayes", "rulebook"), function(method) {
    fits <- lapply(list(NULL, case[-1]), function(given) {
      do.call(aweml, c(list(data$x, data$y, method), given))
    })
    skills <- vapply(fits, function(fit) round(skill(data, predict_tabular(fit, data)), 4), 0)
    data.frame(
      dataset = name, method, free = skills[1], directed = skills[2], pairs = as.integer(pairs),
      breaches = count_breaches(fits[[2]], data, signs)
    )
  }))
}, names(cases), cases)), "directions")
