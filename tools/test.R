# Installs the package and what it needs into .r-library/, then runs the tests.
#
#   Rscript tools/test.R           every test that needs no more than the lighter suggested packages
#   Rscript tools/test.R --all     first installs the heavy ones too, which takes long from source
#   Rscript tools/test.R survey    only the test files whose names match

script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
if (length(script) == 1) setwd(file.path(dirname(gsub("~+~", " ", script, fixed = TRUE)), ".."))
source("tools/support/setup.R")

arguments <- commandArgs(trailingOnly = TRUE)
patterns <- setdiff(arguments, "--all")
if (any(startsWith(patterns, "-"))) stop("The only option is --all.", call. = FALSE)

suggested <- declared_packages("Suggests")
essential <- names(suggested) %in% c("testthat", "withr")
heavy <- names(suggested) %in% c(
  "broom", "car", "data.table", "dbplyr", "dials", "emmeans", "haven", "insight", "marginaleffects",
  "modelsummary", "parameters", "parsnip", "performance", "quantreg", "recipes", "RMariaDB",
  "rmarkdown", "RPostgres", "rsample", "RSQLite", "tune", "units", "workflows", "yardstick"
)

use_library()
install_fs()
install_required(c(required_packages(), suggested[essential]))
install_optional(suggested[!heavy | "--all" %in% arguments])
install_legible()

# Without the second, processx hides the end of forked workers, and R waits for them when it quits.
Sys.setenv(NOT_CRAN = "true", PROCESSX_NOTIFY_OLD_SIGCHLD = "true")
# Only the reporter counts a skip or an error outside test_that().
reporter <- testthat::CheckReporter$new()
testthat::test_dir(
  "tests/testthat",
  package = "legible", load_package = "installed", reporter = reporter, stop_on_failure = FALSE,
  filter = if (length(patterns) > 0) paste(patterns, collapse = "|")
)
passed <- reporter$n_ok
failed <- reporter$problems$size()
cat(sprintf("%d passed, %d failed, %d skipped\n", passed, failed, reporter$skips$size()))
if (failed > 0 || passed == 0) quit(status = 1)
