# Checks the style of all R and C++ code. Any finding is a failure. Run it from the top folder.
#
#   Rscript tools/lint.R                      everything
#   Rscript tools/lint.R lintr format         some of: lintr, format, layers, tidy, warnings
#   Rscript tools/lint.R tidy src/support     only the files whose paths start like this

source("tools/support/setup.R")
source("tools/support/linters.R")

arguments <- commandArgs(trailingOnly = TRUE)
chosen <- intersect(names(linters), arguments)
if (length(chosen) == 0) chosen <- names(linters)
prefixes <- setdiff(arguments, chosen)
files <- project_files()
if (length(prefixes) > 0) files <- Filter(function(file) any(startsWith(file, prefixes)), files)
if (length(files) == 0) stop("No file starts with ", toString(prefixes), ".", call. = FALSE)

use_library()
clean <- vapply(chosen, function(name) {
  is_clean <- linters[[name]](files)
  cat(name, ": ", if (is_clean) "clean" else "FAILED", "\n", sep = "")
  is_clean
}, NA)
if (!all(clean)) quit(status = 1)
