# Brings every package that DESCRIPTION names to its newest CRAN version, in the library given.
# Debian's copy serves where CRAN's refuses this R, and for indirect dependencies if new enough.

source("tools/support/setup.R")

use_library(commandArgs(trailingOnly = TRUE))
least <- c(required_packages(), declared_packages("Suggests"))

# This lists only the versions that accept the running R.
offered <- utils::available.packages(repos = cran_repositories())
if (nrow(offered) == 0) stop("CRAN cannot be reached.", call. = FALSE)
on_cran <- intersect(names(least), rownames(offered))
least[on_cran] <- offered[on_cran, "Version"]
install_required(least)

versions <- vapply(names(least), function(name) format(utils::packageVersion(name)), "")
writeLines(strwrap(toString(paste(names(least), versions, sep = "_"))))
