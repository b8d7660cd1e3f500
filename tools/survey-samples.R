# Regenerates the grouped samples and the counts of expertise in inst/extdata from the answers
# published by Virgolin, De Lorenzo, Medvet and Randone (2020).
# Run it from the package root, with LEGIBLE_DATA_DIR set: Rscript tools/survey-samples.R
library(legible)

store <- function(table, name) {
  write.csv(table, file.path("inst", "extdata", name), row.names = FALSE, quote = FALSE)
}

# Weights are left out, as survey_samples() computes them from the labels.
store_samples <- function(samples, name) {
  store(samples[setdiff(names(samples), c("weight", "inverse_weight"))], name)
}

answers <- survey_answers()
paper_counts <- file.path(Sys.getenv("LEGIBLE_DATA_DIR"), "reference", "survey_features.csv")
samples <- survey_samples(answers)

store_samples(samples, "survey-samples.csv")
store_samples(survey_samples(answers, read.csv(paper_counts)), "survey-samples-paper.csv")
store(attr(samples, "expertise"), "survey-expertise.csv")
