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
  "dials", "parsnip", "recipes", "rmarkdown", "rsample", "tune", "workflows", "yardstick"
)

use_library()
install_fs()
install_required(c(required_packages(), suggested[essential]))
install_optional(suggested[!heavy | "--all" %in% arguments])
install_legible()

Sys.setenv(NOT_CRAN = "true")
results <- as.data.frame(testthat::test_dir(
  "tests/testthat",
  package = "legible", load_package = "installed", reporter = "check", stop_on_failure = FALSE,
  filter = if (length(patterns) > 0) paste(patterns, collapse = "|")
))
passed <- sum(results$passed)
failed <- sum(results$failed, results$error)
cat(sprintf("%d passed, %d failed, %d skipped\n", passed, failed, sum(results$skipped)))
if (failed > 0 || passed == 0) quit(status = 1)
