# Messages are cli templates. Users' text enters them only by interpolation, as in `{.val {name}}`,
# so braces in it are never evaluated.

# Until `env` exits, numbers become text as they do by default, whatever the user has set.
local_default_numbers <- function(env = caller_env()) {
  rlang::local_options(OutDec = ".", scipen = 0, .frame = env)
}

fail <- function(message, class = "input", call = caller_env(), env = parent.frame(), ...) {
  local_default_numbers()
  classes <- c(paste0("legible_error_", class), "legible_error")
  cli::cli_abort(message, class = classes, call = call, .envir = env, ...)
}

caution <- function(message, class, env = parent.frame()) {
  local_default_numbers()
  classes <- c(paste0("legible_warning_", class), "legible_warning")
  cli::cli_warn(message, class = classes, .envir = env)
}

notify <- function(message, class, env = parent.frame()) {
  local_default_numbers()
  classes <- c(paste0("legible_message_", class), "legible_message")
  cli::cli_inform(message, class = classes, .envir = env)
}

describe_value <- function(x) {
  if (is.null(x)) {
    "NULL"
  } else if (is.atomic(x) && length(x) == 1 && !is.object(x)) {
    if (is.character(x)) encodeString(x, quote = "\"") else format(x)
  } else {
    sprintf("a value of class <%s> and length %d", class(x)[1], length(x))
  }
}

fail_argument <- function(x, wanted, arg, call) {
  fail("{.arg {arg}} must be {wanted}, not {describe_value(x)}.", "argument", call)
}

abridge <- function(text) toString(text, width = 70)
