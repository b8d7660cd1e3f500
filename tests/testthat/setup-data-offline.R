# No test may reach the network: downloads come from a folder that does not exist.
withr::local_options(
  legible.data_url = paste0("file://", tempfile("no-mirror-")),
  .local_envir = teardown_env()
)
