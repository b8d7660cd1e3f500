# The result of `code`, run in a new R process that gets Ctrl-C once it has been searching a while.
# `prepare` runs first. A shell's background job ignores the signal, but processx restores it.
after_ctrl_c <- function(prepare, code) {
  testthat::skip_on_cran()
  testthat::skip_on_os("windows")
  testthat::skip_if_not_installed("callr")
  callr::r(function(prepare, code) {
    eval(prepare, globalenv())
    system2("sh", c("-c", shQuote(paste("sleep 4; kill -INT", Sys.getpid()))), wait = FALSE)
    tryCatch(eval(code, globalenv()), interrupt = function(signal) "stopped")
  }, list(substitute(prepare), substitute(code)), timeout = 100)
}
