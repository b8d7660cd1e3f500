# The skill of rulebooks of at most 10, 20 and 40 rules on the mixed tables. One fit holds every
# size, and the smaller limits pick among its first sizes as a fit with that limit would.
#   Rscript inst/bench/aweml-rulebook.R
library(legible)
source("inst/bench/aweml-tabular.R")

write_result(over_tabular(function(data) {
  book <- quietly(aweml(data$x, data$y, "rulebook"))
  errors <- front(book)$validation_mse
  do.call(rbind, lapply(c(10, 20, 40), function(limit) {
    rules <- legible:::supported_size(utils::head(errors, limit + 1))
    predicted <- predict_tabular(resize_rulebook(book, rules), data)
    data.frame(model = "rulebook", limit, rules, skill = skill(data, predicted))
  }))
}), "rulebook")
