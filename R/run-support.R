# What every long computation in C++ needs from R: a seed, a progress bar, a clock and kernels.

# 52 random bits, which a double holds exactly.
draw_seed <- function() {
  halves <- sample.int(2^26, 2, replace = TRUE) - 1
  halves[1] * 2^26 + halves[2]
}

# A function of the share done, or NULL when no bar is wanted. The bar closes when `env` exits.
progress_reporter <- function(label, env = caller_env()) {
  if (!isTRUE(getOption("legible.progress", rlang::is_interactive()))) {
    return(NULL)
  }
  steps <- 1000
  bar <- cli::cli_progress_bar(label, total = steps, auto_terminate = FALSE, .envir = env)
  function(share) {
    # An interrupt must wait for the C++ side, which knows how to stop and keep its work.
    suspendInterrupts(cli::cli_progress_update(id = bar, set = floor(share * steps)))
  }
}

elapsed_seconds <- function() proc.time()[["elapsed"]]

chosen_kernels <- function(call) {
  kernels <- getOption("legible.kernels", "avx512")
  check_choice(kernels, c("avx512", "avx2", "baseline"), "legible.kernels", call)
}
