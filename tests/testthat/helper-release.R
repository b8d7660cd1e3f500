# Seeded runs whose results release 0.1.0 fixed. tools/release-fixture.R stored them.

pinned_data <- function() {
  withr::local_seed(1)
  data <- data.frame(a = stats::runif(400, 1, 5), b = stats::runif(400, 1, 5), year = 1601:2000)
  data$y <- data$a * sin(data$b) + data$year / 100 + stats::rnorm(400, sd = 0.1)
  data
}

pinned_search <- function(formula, data, control, ...) {
  withr::local_options(legible.kernels = "baseline")
  withr::local_seed(1)
  fit <- nsgp(formula, data, validation = 0.2, control = control, threads = 1, ...)
  front(fit)[c("formula", "core", "size", "phi", "train_mse", "validation_mse", "chosen")]
}

pinned_aweml <- function(method) {
  list(classes = predict(aweml(Species ~ ., iris, method), iris, type = "prob"), numbers = NULL)
}

pinned_runs <- list(
  paper = function() pinned_search(y ~ ., pinned_data(), nsgp_paper(200, 20)),
  paper_by_size = function() {
    control <- nsgp_paper(200, 20, standardize = FALSE, demote_duplicates = TRUE)
    pinned_search(mpg ~ wt + hp + factor(cyl), mtcars, control, objective = "size")
  },
  literal = function() pinned_aweml("literal"),
  heuristic = function() pinned_aweml("heuristic")
)

# The names of the arguments of each export and each S3 method, in order.
public_interface <- function() {
  namespace <- asNamespace("legible")
  names <- c(getNamespaceExports(namespace), getNamespaceInfo(namespace, "S3methods")[, 3])
  functions <- mget(sort(unlist(Filter(is.character, names))), namespace, inherits = TRUE)
  lapply(functions, function(one) as.character(names(formals(one))))
}
