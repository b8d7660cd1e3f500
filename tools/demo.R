# Installs the package and what it needs into .r-library/, then prints a front of formulas.
#
#   Rscript tools/demo.R

script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
if (length(script) == 1) setwd(file.path(dirname(gsub("~+~", " ", script, fixed = TRUE)), ".."))
source("tools/support/setup.R")

location <- use_library()
install_required(required_packages())
install_legible()

library(legible)
set.seed(1)
cat("\nFormulas for the fuel economy of the cars in mtcars\n\n")
print(nsgp(mpg ~ ., mtcars))

cat("\nTo go on in R:\n\n")
cat("  .libPaths(c(", deparse(location), ", .libPaths()))\n  library(legible)\n", sep = "")
