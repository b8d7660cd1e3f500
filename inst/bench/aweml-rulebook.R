# Rulebooks on the mixed tables: their skill when cut to at most 10, 20 and 40 rules, their
# calibration, their rules' values, and how many rules name a shuffled copy of a column.
#   Rscript inst/bench/aweml-rulebook.R
library(legible)
source("inst/bench/aweml-tabular.R")

found <- over_tabular(function(data) {
  book <- quietly(aweml(data$x, data$y, "rulebook"))
  padded <- quietly(aweml(with_shuffled_columns(data$x), data$y, "rulebook"))
  padded <- as.data.frame(padded)$rule[-1]
  whole <- data.frame(
    slope = calibration_slope(data, predict_tabular(book, data)),
    rule_values(book, rule_table(book, top = Inf), data),
    padded_rules = length(padded), noise_rules = sum(grepl("noise_", padded))
  )
  do.call(rbind, lapply(c(10, 20, 40), function(limit) {
    rules <- min(limit, glance(book)$rules)
    predicted <- predict_tabular(resize_rulebook(book, rules), data)
    data.frame(model = "rulebook", limit, rules, skill = skill(data, predicted), whole)
  }))
})

of_sizes <- c("model", "limit", "rules", "skill")
write_result(found[c("dataset", "task", "unseen", of_sizes)], "rulebook")
write_result(found[found$limit == 40, !names(found) %in% of_sizes], "rulebook-checks")
