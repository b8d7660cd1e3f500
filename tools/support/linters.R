# Each linter takes the project's files, picks its own, prints its findings and returns whether
# there were none.

project_files <- function() {
  folders <- c("R", "src", "inst", "tests", "tools", "vignettes", ".ci")
  files <- dir(folders, recursive = TRUE, full.names = TRUE)
  files[!startsWith(basename(files), "RcppExports.")]
}

# `inspect` returns the lines to report on one file.
inspect_files <- function(files, inspect) {
  jobs <- if (.Platform$OS.type == "unix") build_jobs() else 1
  findings <- parallel::mclapply(files, inspect, mc.cores = jobs, mc.preschedule = FALSE)
  # A worker that died returns NULL, which must not pass for a clean file.
  findings[vapply(findings, is.null, NA)] <- "A linter process was killed."
  writeLines(as.character(unlist(findings)))
  all(lengths(findings) == 0)
}

# What the program printed if it failed, else nothing.
complaints_of <- function(program, arguments) {
  if (!nzchar(Sys.which(program))) stop(program, " is not installed.", call. = FALSE)
  output <- suppressWarnings(system2(program, shQuote(arguments), stdout = TRUE, stderr = TRUE))
  if (is.null(attr(output, "status"))) character() else c(output, paste(program, "failed."))
}

lintr_findings <- function(file) {
  found <- as.data.frame(lintr::lint(file))
  sprintf("%s:%d: %s [%s]", file, found$line_number, found$message, found$linter)
}

top_level_names <- function(file) {
  is_assignment <- function(code) is.call(code) && identical(code[[1]], quote(`<-`))
  targets <- lapply(Filter(is_assignment, parse(file)), `[[`, 2)
  vapply(Filter(is.name, targets), as.character, "")
}

# lintr reads one file at a time, so it must be told what scripts and tests define for each other.
declare_script_names <- function() {
  scripts <- grep("^R/", grep("[.]R$", project_files(), value = TRUE), invert = TRUE, value = TRUE)
  declared <- attach(NULL, name = "legible scripts")
  for (name in unlist(lapply(scripts, top_level_names))) declared[[name]] <- function(...) NULL
  library(testthat, warn.conflicts = FALSE)
}

lint_r <- function(files) {
  install_required(c(required_packages(), lintr = "3.0.0", testthat = "3.1.0"))
  # lintr looks up the package's own functions in its installed namespace.
  install_legible()
  lapply(c("legible", "lintr"), loadNamespace)
  names <- unlist(lapply(dir("R", full.names = TRUE), top_level_names))
  writeLines(sprintf("%s is defined twice in R/.", names[duplicated(names)]))
  files <- grep("[.](R|Rmd)$", files, value = TRUE)
  in_package <- startsWith(files, "R/")
  package_is_clean <- inspect_files(files[in_package], lintr_findings)
  declare_script_names()
  inspect_files(files[!in_package], lintr_findings) && package_is_clean && !anyDuplicated(names)
}

lint_format <- function(files) {
  inspect_files(grep("[.](cpp|h)$", files, value = TRUE), function(file) {
    complaints_of("clang-format", c("--dry-run", "--Werror", file))
  })
}

# The units of compilation that hold any of these files (see tools/objects.R).
compiled_files <- function(files) {
  files <- grep("^src/.*/.*[.](cpp|h)$", files, value = TRUE)
  units <- unique(sub("^src/([^/]*)/.*", "src/unit_\\1.cpp", files))
  c(units, grep("/kernels_.*cpp$", files, value = TRUE))
}

compiler_flags <- function() {
  linked <- declared_packages("LinkingTo")
  install_required(linked)
  headers <- c(R.home("include"), file.path(find.package(names(linked)), "include"))
  own <- unlist(strsplit(grep("^PKG_CPPFLAGS", readLines("src/Makevars"), value = TRUE), " "))
  c(
    "-std=c++17", "-DNDEBUG", grep("^-D", own, value = TRUE), "-Wall", "-Wextra", "-Wpedantic",
    "-Isrc", rbind("-isystem", headers)
  )
}

# This reports clang's own warnings too. It skips unused templates, which take half of its time.
lint_tidy <- function(files) {
  flags <- c(compiler_flags(), "-Wreserved-identifier", "-fdelayed-template-parsing")
  inspect_files(compiled_files(files), function(file) {
    complaints_of("clang-tidy", c("--quiet", file, "--", flags))
  })
}

# gcc finds uninitialised values and overruns only when it optimises.
lint_warnings <- function(files) {
  flags <- c(compiler_flags(), "-Werror", "-O2", "-S", "-o", nullfile())
  inspect_files(compiled_files(files), function(file) complaints_of("g++", c(flags, file)))
}

# A folder of src/ may include its own headers and those of the folders after it.
source_layers <- list(
  "bind", "ode", c("search/paper", "search/tuned"), "search", "sums", "fit", "admit",
  "formula", "data", c("awe", "survey"), "support"
)

lint_layers <- function(files) {
  folders <- unlist(source_layers)
  depths <- rep(seq_along(source_layers), lengths(source_layers))
  folder_of <- function(path) folders[startsWith(path, paste0(folders, "/"))][1]
  inspect_files(grep("^src/.*/.*[.](cpp|h)$", files, value = TRUE), function(file) {
    own <- folder_of(sub("^src/", "", file))
    if (is.na(own)) {
      return(paste(file, "is in a folder that source_layers does not list."))
    }
    includes <- grep("^#include \".*/", readLines(file), value = TRUE)
    used <- vapply(sub("^#include \"", "", includes), folder_of, "")
    upward <- used != own & depths[match(used, folders)] <= depths[match(own, folders)]
    sprintf("%s points up the layers: %s", file, includes[upward])
  })
}

linters <- list(
  lintr = lint_r, format = lint_format, layers = lint_layers, tidy = lint_tidy,
  warnings = lint_warnings
)
