# File handling that the download cache and experiment folders share.

# The message of the first warning or error that `code` raises, or NULL. R's file functions give
# their reason in a warning, and they must be left to finish so that they close what they opened.
first_problem <- function(code) {
  problem <- NULL
  note <- function(condition) problem <<- problem %||% conditionMessage(condition)
  tryCatch(
    withCallingHandlers(code, warning = function(condition) {
      note(condition)
      invokeRestart("muffleWarning")
    }),
    error = note
  )
  problem
}

# `write` fills a file beside `path`, which is then renamed, so `path` is never seen half written.
write_atomically <- function(path, write, call = caller_env()) {
  dir.create(dirname(path), showWarnings = FALSE, recursive = TRUE)
  partial <- tempfile(".partial-", dirname(path))
  on.exit(unlink(partial))
  problem <- first_problem(write(partial)) %||% first_problem(file.rename(partial, path))
  if (!is.null(problem)) {
    fail(c("Cannot write {.file {path}}.", x = "{problem}"), "write", call)
  }
  path
}
