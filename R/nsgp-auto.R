search_with_likeliest_family <- function(setup, rows, run) {
  setup$family <- new_family("gaussian", automatic = TRUE)
  c(call_engine(setup, rows, run), list(family = setup$family))
}
