# withr does not restore the kind of generator in a session that has no seed yet.
local_other_generator <- function(env = parent.frame()) {
  withr::local_seed(1, .local_envir = env)
  kind <- RNGkind("L'Ecuyer-CMRG")[1]
  withr::defer(RNGkind(kind), envir = env)
}
