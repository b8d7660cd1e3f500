# LEGIBLE_KERNELS=baseline runs the suite on the kernels that every ARM machine uses.
if (nzchar(Sys.getenv("LEGIBLE_KERNELS"))) {
  withr::local_options(
    legible.kernels = Sys.getenv("LEGIBLE_KERNELS"), .local_envir = teardown_env()
  )
}
