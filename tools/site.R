# Builds the website into docs/. With pkgdown 2.0 it needs no network; later versions download their
# scripts once. The pages of 2.0 load their search and table of contents from the web when they are
# viewed. Run it from the top folder.
#
#   Rscript tools/site.R

source("tools/support/setup.R")

use_library()
install_required(c(required_packages(), pkgdown = "2.0.7"))
install_legible()

options(pkgdown.internet = FALSE)
pkgdown::build_site(install = FALSE, new_process = FALSE, preview = FALSE)

# The README links to the vignettes' sources, and here it must link to their pages.
home <- readLines("docs/index.html", encoding = "UTF-8")
home <- gsub("href=\"vignettes/([^\"]+)[.]Rmd\"", "href=\"articles/\\1.html\"", home)
writeLines(home, "docs/index.html", useBytes = TRUE)
