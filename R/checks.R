# Argument checks. Each returns the value, stripped of attributes, or names what was wrong.

is_number <- function(x) is.numeric(x) && length(x) == 1 && !is.na(x)

is_string <- function(x) is.character(x) && length(x) == 1 && !is.na(x)

format_count <- function(x) {
  format(x, big.mark = ",", decimal.mark = ".", scientific = FALSE, trim = TRUE)
}

check_flag <- function(x, arg = caller_arg(x), call = caller_env()) {
  if (!isTRUE(x) && !isFALSE(x)) fail_argument(x, "TRUE or FALSE", arg, call)
  isTRUE(x)
}

check_string <- function(x, arg = caller_arg(x), call = caller_env()) {
  if (!is_string(x)) fail_argument(x, "a single string", arg, call)
  as.character(x)
}

check_choice <- function(x, choices, arg = caller_arg(x), call = caller_env()) {
  if (identical(x, choices)) {
    return(choices[1])
  }
  if (!is_string(x) || !x %in% choices) {
    fail_argument(x, paste("one of", toString(encodeString(choices, quote = "\""))), arg, call)
  }
  as.character(x)
}

check_count <- function(x, min = 1, max = .Machine$integer.max, arg = caller_arg(x),
                        call = caller_env()) {
  if (!is_number(x) || x != round(x) || x < min || x > max) {
    wanted <- paste("a whole number from", format_count(min), "to", format_count(max))
    fail_argument(x, wanted, arg, call)
  }
  as.integer(x)
}

# `above` excludes `min` itself. Inf passes only when `max` is Inf and `finite` is FALSE.
check_number <- function(x, min = -Inf, max = Inf, above = FALSE, finite = TRUE,
                         arg = caller_arg(x), call = caller_env()) {
  valid <- is_number(x) && all(x >= min, x <= max, !above | x > min, !finite | is.finite(x))
  if (!valid) {
    local_default_numbers()
    bounds <- c(paste(if (above) "above" else "at least", min), paste("at most", max))
    bounds <- paste(bounds[is.finite(c(min, max))], collapse = " and ")
    wanted <- trimws(paste(if (finite) "a finite number" else "a number", bounds))
    fail_argument(x, wanted, arg, call)
  }
  as.double(x)
}

check_share <- function(x, arg = caller_arg(x), call = caller_env()) {
  if (!is_number(x) || x <= 0 || x >= 1) fail_argument(x, "a number between 0 and 1", arg, call)
  as.double(x)
}

check_class <- function(x, class, wanted, arg = caller_arg(x), call = caller_env()) {
  if (!inherits(x, class) || !is.list(x)) fail_argument(x, wanted, arg, call)
  x
}

check_threads <- function(threads, call = caller_env()) {
  threads <- threads %||% getOption("legible.threads") %||% min(2L, hardware_threads())
  check_count(threads, max = 1024, arg = "threads", call = call)
}

# `what` names the stored thing, as in "fit"; `supported` is the newest version this release reads.
check_format_version <- function(version, supported, what, call = caller_env()) {
  if (!is_number(version) || version < 1 || version != round(version)) {
    fail("This {what} is damaged: it has no format version.", "damaged", call)
  }
  if (version > supported) {
    fail(c(
      "This {what} has format version {version}, but this release reads up to {supported}.",
      i = "Update {.pkg legible} to open it."
    ), "newer_format", call)
  }
  invisible(version)
}
