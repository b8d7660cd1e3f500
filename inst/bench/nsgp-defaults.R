# The default search against the paper's. Budgets are in work, not seconds.
#
#   Rscript inst/bench/nsgp-defaults.R
source("inst/bench/nsgp-protocol.R")

# On raw columns with the phi objective: the test error, as a share of the variance, of the best
# formula on validation that is no larger than the published one at tau = 5. Each figure is a
# median over 11 random 80/10/10 splits.
published <- paper_results()
published <- published[published$objective == "phi" & published$tau == 5, ]
real_sets <- c(
  "airfoil", "boston", "diabetes", "dowchemical", "energycooling", "energyheating", "tower", "yacht"
)

compare <- function(dataset) {
  data <- paper_data(dataset)
  cap <- published$size[published$dataset == dataset]
  runs <- vapply(1:11, function(seed) {
    set.seed(seed)
    roles <- c("test", "validation", rep("training", 8))
    rows <- split(data, sample(rep_len(roles, nrow(data))))
    error_with <- function(control) {
      set.seed(seed)
      fit <- nsgp(y ~ ., rows$training, "phi", rows$validation, control, threads = 1)
      test_error_under(fit, rows$test, cap) / mean((data$y - mean(data$y))^2)
    }
    cpu <- cpu_seconds(default <- error_with(nsgp_control()))
    c(default = default, paper = error_with(nsgp_paper()), default_cpu_s = cpu)
  }, double(3))
  data.frame(dataset, rows = nrow(data), cap, t(apply(runs, 1, stats::median)))
}
store_result(do.call(rbind, lapply(real_sets, compare)), "nsgp-defaults")
