# How the time and memory of reading data grow with its rows, columns and levels, and how soon input
# beyond a limit is refused. Run it under a memory cap:
#
#   (ulimit -v 2000000; Rscript inst/bench/input.R)

read <- function(formula, data) {
  legible:::read_training(formula, data, NULL, NULL, rlang::quo(NULL), TRUE, FALSE)
}

cost <- function(action) {
  before <- sum(gc(reset = TRUE)[, 2])
  seconds <- min(replicate(3, system.time(action())[["elapsed"]]))
  c(seconds = seconds, megabytes = sum(gc()[, 6]) - before)
}

numbers <- function(rows, columns) as.data.frame(matrix(stats::runif(rows * columns), rows))

# Each makes data of size `n`, and returns the action to time.
growing <- list(
  rows = list(2e5, function(n) {
    data <- numbers(n, 3)
    data$day <- as.Date("2020-01-01") + seq_len(n) %% 999
    data$kind <- sample(letters, n, replace = TRUE)
    function() read(V1 ~ . + log(V2), data)
  }),
  columns = list(2000, function(n) {
    data <- numbers(100, n)
    function() read(V1 ~ ., data)
  }),
  `columns, all named` = list(1000, function(n) {
    data <- numbers(100, n)
    formula <- stats::reformulate(names(data)[-1], "V1")
    function() read(formula, data)
  }),
  `columns, all computed` = list(200, function(n) {
    data <- numbers(100, n)
    formula <- stats::reformulate(sprintf("log(%s)", names(data)[-1]), "V1")
    function() read(formula, data)
  }),
  `columns of new data` = list(2000, function(n) {
    data <- numbers(100, n)
    terms <- read(V1 ~ ., data)$blueprint$predictors
    function() legible:::read_predictors(terms, data)
  }),
  levels = list(2e4, function(n) {
    data <- data.frame(y = 1, kind = paste0("level", rep(seq_len(n), 5)))
    function() read(y ~ kind, data)
  })
)

set.seed(1)
growth <- t(vapply(growing, function(case) {
  costs <- vapply(case[[1]] * c(1, 10), function(n) cost(case[[2]](n)), double(2))
  c(size = case[[1]], costs[, 1], tenfold = costs[, 2] / costs[, 1])
}, double(5)))
print(round(growth, 3))

sparse <- Matrix::sparseMatrix(1:1e5, rep_len(1:2e4, 1e5), x = 1)
wide <- numbers(10, 1000)
crossed <- stats::reformulate(paste(names(wide)[-1], collapse = " * "), "V1")
paired <- stats::reformulate(paste0(names(wide)[-1], ":V2"), "V1")
refusals <- list(
  `sparse cells` = function() legible::aweml(sparse, 1:1e5),
  interactions = function() legible::nsgp(crossed, wide),
  `groups of columns` = function() legible::nsgp(paired, wide),
  runs = function() legible::run_experiment(datasets::cars, runs = 1e6),
  questions = function() legible::survey_generate(1e9),
  threads = function() legible::nsgp(V1 ~ V2, wide, threads = 1e6)
)
for (name in names(refusals)) {
  seconds <- system.time(outcome <- tryCatch(refusals[[name]](), error = identity))[["elapsed"]]
  cat(sprintf("%-18s %s in %.2f s\n", name, class(outcome)[1], seconds))
}
