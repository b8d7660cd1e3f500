# Returns the file's local name. It never downloads.
skip_without_outside_data <- function(path) {
  files <- lapply(path, local_outside_file)
  absent <- path[lengths(files) == 0]
  testthat::skip_if(
    length(absent) > 0,
    paste("outside data is absent (set LEGIBLE_DATA_DIR):", toString(absent))
  )
  invisible(unlist(files))
}

# A session with no data folder and an empty cache, whose downloads come from the folder returned.
local_data_mirror <- function(env = parent.frame()) {
  mirror <- withr::local_tempdir(.local_envir = env)
  dir.create(file.path(mirror, "datasets"))
  cache <- withr::local_tempdir(.local_envir = env)
  withr::local_envvar(LEGIBLE_DATA_DIR = NA, R_USER_CACHE_DIR = cache, .local_envir = env)
  url <- paste0("file://", normalizePath(mirror, winslash = "/"))
  withr::local_options(legible.data_url = url, .local_envir = env)
  mirror
}

cached_outside_files <- function() {
  dir(tools::R_user_dir("legible", "cache"), all.files = TRUE, recursive = TRUE)
}
