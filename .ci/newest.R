# Brings every package that DESCRIPTION names to its newest CRAN version, in the library given.
# Debian's copy serves where CRAN's refuses this R, for indirect dependencies if new enough,
# and for suggested packages that take minutes to compile.

source("tools/support/setup.R")

use_library(commandArgs(trailingOnly = TRUE))
least <- c(required_packages(), declared_packages("Suggests"))

# This lists only the versions that accept the running R.
offered <- utils::available.packages(repos = cran_repositories())
if (nrow(offered) == 0) stop("CRAN cannot be reached.", call. = FALSE)
slow <- c("bit64", "car", "haven", "Matrix", "quantreg", "RSQLite", "survival")
on_cran <- setdiff(intersect(names(least), rownames(offered)), slow)
least[on_cran] <- offered[on_cran, "Version"]
install_required(least)

versions <- vapply(names(least), function(name) format(utils::packageVersion(name)), "")
writeLines(strwrap(toString(paste(names(least), versions, sep = "_"))))
