# Installs the package and what it needs, using base R alone and without root.
# The scripts that source this file run from the top of the repository.

# Puts `folder` first on the library path, here and in child processes.
use_library <- function(folder = Sys.getenv("LEGIBLE_LIBRARY", ".r-library")) {
  # Packages built by one minor version of R do not load in another.
  folder <- file.path(folder, format(getRversion()[, 1:2]))
  dir.create(folder, recursive = TRUE, showWarnings = FALSE)
  if (file.access(folder, 2) != 0) {
    stop("Cannot write to ", folder, ". Set LEGIBLE_LIBRARY to a writable folder.", call. = FALSE)
  }
  .libPaths(c(folder, .libPaths()))
  Sys.setenv(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep))
  invisible(.libPaths()[1])
}

# The least version of each package in these fields of DESCRIPTION, by name.
declared_packages <- function(fields) {
  entries <- unlist(strsplit(stats::na.omit(read.dcf("DESCRIPTION", fields)[1, ]), ","))
  least <- ifelse(grepl(">=", entries), gsub(".*>=|[)[:space:]]", "", entries), "0.0")
  names(least) <- trimws(sub("[(].*", "", entries))
  least[!duplicated(names(least))]
}

required_packages <- function() declared_packages(c("Imports", "LinkingTo"))

lacking_packages <- function(least) {
  is_present <- function(name) {
    nzchar(system.file(package = name)) && utils::packageVersion(name) >= least[[name]]
  }
  Filter(Negate(is_present), names(least))
}

build_jobs <- function() min(4, parallel::detectCores(), na.rm = TRUE)

cran_repositories <- function() {
  repositories <- getOption("repos", c(CRAN = "@CRAN@"))
  replace(repositories, repositories == "@CRAN@", "https://cloud.r-project.org")
}

cran_source_url <- function() {
  repositories <- cran_repositories()
  utils::contrib.url(c(repositories[names(repositories) == "CRAN"], repositories)[1], "source")
}

install_from_cran <- function(packages) {
  if (length(packages) == 0) {
    return(invisible())
  }
  message("Installing ", toString(packages), " into ", .libPaths()[1])
  previous <- options(timeout = max(600, getOption("timeout")), warn = 1)
  on.exit(options(previous))
  try(utils::install.packages(
    packages,
    lib = .libPaths()[1], repos = cran_repositories(), Ncpus = build_jobs()
  ))
}

# testthat needs fs, which since version 2 needs either libuv's headers or cmake. Where it has
# neither, the last version that builds with make alone comes from CRAN's archive.
install_fs <- function() {
  least <- c(fs = "1.5.0")
  if (nzchar(Sys.which("cmake"))) Sys.setenv(USE_BUNDLED_LIBUV = "1")
  install_from_cran(lacking_packages(least))
  if (length(lacking_packages(least)) > 0) {
    message("Installing an earlier fs, which needs no system library")
    archive <- paste0(cran_source_url(), "/Archive/fs/")
    try(utils::install.packages(paste0(archive, "fs_1.6.6.tar.gz"), repos = NULL, type = "source"))
  }
}

install_required <- function(least) {
  install_from_cran(lacking_packages(least))
  lacking <- lacking_packages(least)
  if (length(lacking) > 0) {
    stop("Could not install ", toString(lacking), ". The reason is printed above.", call. = FALSE)
  }
}

install_optional <- function(least) {
  install_from_cran(lacking_packages(least))
  lacking <- lacking_packages(least)
  if (length(lacking) > 0) message("Tests that need ", toString(lacking), " will be skipped.")
}

package_sources <- function() {
  files <- dir(c("R", "src", "man", "inst", "data"), recursive = TRUE, full.names = TRUE)
  c("DESCRIPTION", "NAMESPACE", "LICENSE", files[!grepl("[.](o|so|dll)$", files)])
}

# Builds a copy, which leaves no object files behind, and only when something has changed.
install_legible <- function() {
  sources <- package_sources()
  headers <- lapply(names(declared_packages("LinkingTo")), utils::packageVersion)
  fingerprint <- c(paste(tools::md5sum(sources), sources), vapply(headers, format, ""))
  record <- file.path(.libPaths()[1], "legible", "sources.md5")
  if (file.exists(record) && identical(readLines(record), fingerprint)) {
    return(invisible())
  }
  copy <- file.path(tempfile(), "legible")
  for (folder in unique(dirname(file.path(copy, sources)))) {
    dir.create(folder, recursive = TRUE, showWarnings = FALSE)
  }
  stopifnot(file.copy(sources, file.path(copy, sources), copy.mode = FALSE))
  if (!nzchar(Sys.getenv("MAKEFLAGS"))) Sys.setenv(MAKEFLAGS = paste0("-j", build_jobs()))

  message("Compiling legible into ", .libPaths()[1], ", which takes a few minutes")
  log <- tempfile()
  arguments <- c("CMD", "INSTALL", "-l", shQuote(.libPaths()[1]), shQuote(copy))
  if (system2(file.path(R.home("bin"), "R"), arguments, stdout = log, stderr = log) != 0) {
    writeLines(readLines(log))
    stop("Could not install legible. The reason is printed above.", call. = FALSE)
  }
  writeLines(fingerprint, record)
}
