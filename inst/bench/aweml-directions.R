# What true directions cost, and whether any pair of rows breaches them. A row mixes the values of
# random rows, and ten values of one directed column make 45 pairs of it. Needs modeldata.
#   Rscript inst/bench/aweml-directions.R
library(legible)
source("inst/bench/aweml-tabular.R")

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

# The number of pairs that differ in a directed column, and of breaches among them.
count_pairs <- function(fit, data, signs, wanted = 1e6) {
  ends <- utils::combn(10, 2)
  found <- c(pairs = 0, breaches = 0)
  while (found[["pairs"]] < wanted) {
    for (name in names(signs)) {
      rows <- as.data.frame(lapply(data$x, function(one) rep(sample(one, 1000, TRUE), each = 10)))
      rows[[name]] <- sample(data$x[[name]], nrow(rows), replace = TRUE)
      predicted <- cbind(predict_tabular(fit, list(y = data$y, new_x = rows)))
      change <- function(values) matrix(values, 10)[ends[2, ], ] - matrix(values, 10)[ends[1, ], ]
      step <- signs[[name]] * sign(change(as.double(rows[[name]])))
      move <- step * change(predicted[, ncol(predicted)])
      found <- found + c(sum(step != 0, na.rm = TRUE), sum(move < -1e-12, na.rm = TRUE))
    }
  }
  as.list(found)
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
      dataset = name, method, free = skills[1], directed = skills[2],
      count_pairs(fits[[2]], data, signs)
    )
  }))
}, names(cases), cases)), "directions")
