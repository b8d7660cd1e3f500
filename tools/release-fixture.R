# Stores the installed release's interface and seeded results, which later releases are held to.
library(legible)
source("tests/testthat/helper-release.R")

path <- sprintf("tests/testthat/fixtures/release-%s.rds", utils::packageVersion("legible"))
stopifnot("this release already has its fixture" = !file.exists(path))
pinned <- list(interface = public_interface(), runs = lapply(pinned_runs, function(run) run()))
saveRDS(pinned, path, compress = "xz")
