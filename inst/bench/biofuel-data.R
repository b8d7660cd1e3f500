# Measured properties of fuels, from ECNet (Kessler and others), with counts of each molecule's
# fragments. LEGIBLE_DATA_DIR names a folder that holds biofuel/<property>_fragments.csv, with the
# measurement last as `y`, and biofuel/<property>_molecules.csv, with the same rows' names.
source("inst/bench/aweml-protocol.R")

read_fuels <- function(property, part = "fragments") {
  name <- sprintf("%s_%s.csv", property, part)
  utils::read.csv(file.path(Sys.getenv("LEGIBLE_DATA_DIR"), "biofuel", name))
}

write_fuel_result <- function(table, name) {
  table[] <- lapply(table, function(x) if (is.double(x)) signif(x, 6) else x)
  path <- file.path("inst", "extdata", paste0("biofuel-", name, ".csv"))
  utils::write.csv(table, path, row.names = FALSE, na = "")
}
