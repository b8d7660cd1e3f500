# How the time and memory of reading data grow with its rows, columns and levels, and how soon input
# beyond a limit is refused. Run it under a memory cap:
#
#   (ulimit -v 2000000; Rscript inst/bench/input.R)
source("inst/bench/nsgp-protocol.R")

read <- function(formula, data) {
  legible:::read_training(formula, data, NULL, NULL, rlang::quo(NULL), TRUE, FALSE)
}

# Megabytes are those allocated in all, which bound the peak and do not depend on when R collects.
cost <- function(action) {
  log <- tempfile()
  utils::Rprofmem(log)
  action()
  utils::Rprofmem(NULL)
  bytes <- as.numeric(sub(" .*", "", grep("^[0-9]", readLines(log), value = TRUE)))
  c(seconds = min(replicate(3, cpu_seconds(action()))), megabytes = sum(bytes) / 1e6)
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
  `columns, all computed` = list(30, function(n) {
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
  c(size = case[[1]], costs[, 1], tenfold = costs[, 2])
}, double(5)))
store_result(data.frame(of = names(growing), growth), "input-growth")

sparse <- Matrix::sparseMatrix(1:1e5, rep_len(1:2e4, 1e5), x = 1)
wide <- numbers(10, 1000)
crossed <- stats::reformulate(paste(names(wide)[-1], collapse = " * "), "V1")
paired <- stats::reformulate(paste0(names(wide)[-1], ":V2"), "V1")
sum_of <- function(terms) paste(terms, collapse = " + ")
many <- data.frame(y = stats::runif(14e4), x = 1:14e4, kind = paste0("level", 1:7e4))
search_wide <- function(...) nsgp(V1 ~ V2, wide, ...)
as_template <- function(terms) stats::reformulate(sum_of(terms))
long_text <- sum_of(rep("V2", 2e5))

# Each has words that the error must hold, and the call.
refusals <- list(
  `sparse cells` = list("cells", function() aweml(sparse, 1:1e5)),
  interactions = list("interactions", function() nsgp(crossed, wide)),
  `groups of columns` = list("interactions", function() nsgp(paired, wide)),
  levels = list("65,535", function() aweml(y ~ kind, many)),
  groups = list("10,000", function() nsgp(y ~ x, many, group = "kind")),
  `terms of a start` = list("max_size", function() search_wide(start = sum_of(rep("V2", 400)))),
  `nodes of a start` = list("10,000", function() search_wide(start = long_text)),
  `nodes to typeset` = list("10,000", function() formula_latex(long_text)),
  `template nodes` = list("300", function() search_wide(template = as_template(rep("V2", 999)))),
  holes = list("holes", function() search_wide(template = as_template(rep("hole(V2)", 5)))),
  constants = list("30", function() search_wide(template = as_template(paste0("k", 1:31)))),
  points = list("20", function() nsgp_constraints(through = many[c("x", "y")])),
  population = list("population", function() nsgp_control(population = 1e9)),
  runs = list("runs", function() run_experiment(datasets::cars, runs = 1e6)),
  questions = list("100,000", function() survey_generate(1e9)),
  threads = list("threads", function() search_wide(threads = 1e6))
)
seconds <- vapply(refusals, function(case) {
  seconds <- cpu_seconds(refusal <- tryCatch(case[[2]](), legible_error = conditionMessage))
  if (!is.character(refusal) || !grepl(case[[1]], refusal)) stop("Not refused so: ", refusal[1])
  seconds
}, 0)
store_result(data.frame(limit = names(refusals), seconds), "input-refusals")
