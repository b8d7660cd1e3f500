# The three experiments of the reproduction vignette, on all 13 data sets with phi and size.
experiment_designs <- list(
  paper = list(runs = 50, control = nsgp_paper()),
  diverse = list(runs = 20, control = nsgp_paper(demote_duplicates = TRUE)),
  default = list(runs = 20, control = nsgp_control(generations = 150, standardize = TRUE))
)

run_design <- function(name) {
  design <- experiment_designs[[name]]
  run_experiment(runs = design$runs, control = design$control, seed = 1)
}
