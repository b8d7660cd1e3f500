#' Print a front
#'
#' `print()` shows up to `n` members of the front, and `summary()` shows all of it with an account
#' of the run. Numbers in formulas are rounded to the fewest digits that keep their accuracy;
#' [front()] has them in full.
#'
#' @param x A fit from [nsgp()].
#' @param n The most formulas to show. Those with the largest gains are kept.
#' @param ... Not used.
#' @return `print()` returns its input, invisibly. `summary()` returns a list with the `front`, the
#'   `chosen` formula, its `r_squared` on the training rows, and the run's `n_rows`, `generations`,
#'   `evaluations` and `ending`.
#' @examples
#' set.seed(1)
#' fit <- nsgp(dist ~ speed, cars, control = nsgp_control(generations = 30))
#' print(fit, n = 4)
#' summary(fit)
#' @export
print.nsgp <- function(x, n = 10, ...) {
  given <- x
  x <- open_nsgp(x)
  members <- front_table(x)
  n <- check_number(n, min = 1, finite = FALSE)
  rows <- notable_rows(members, n)
  cat(describe_front(x, members), "", format_front(members, rows, has_validation(x)), sep = "\n")
  if (length(rows) < nrow(members)) {
    cat(sprintf("  ... and %d more: see front()\n", nrow(members) - length(rows)))
  }
  cat("", describe_choice(x, members), sep = "\n")
  invisible(given)
}

# The chosen formula, the two ends, and then those that gain most on their predecessors.
notable_rows <- function(members, n) {
  gain <- c(Inf, -diff(log(pmax(members$train_mse, .Machine$double.xmin))))
  gain[nrow(members)] <- Inf
  sort(utils::head(order(!members$chosen, -gain), min(n, nrow(members))))
}

describe_front <- function(fit, members) {
  c(
    sprintf(
      "A front of %d formula%s for %s, trading error against %s",
      nrow(members), if (nrow(members) == 1) "" else "s", fit$blueprint$outcome$name,
      fit$objective$name
    ),
    sprintf(
      "%s training rows, %s validation rows%s",
      format_count(fit$n_rows[["training"]]), format_count(fit$n_rows[["validation"]]),
      if (fit$ending %in% c("time limit", "interrupt")) paste("; stopped by", fit$ending) else ""
    )
  )
}

describe_choice <- function(fit, members) {
  rule <- if (fit$choice$rule == "validation") {
    "the simplest within one standard error of the best validation error"
  } else {
    "the shortest description of the training rows"
  }
  equation <- paste(fit$blueprint$outcome$name, "=", members$label[members$chosen])
  lines <- wrap_formula(equation, max(30, cli::console_width() - 4))
  c(paste0("* Chosen as ", rule, ":"), paste0("  ", paste(lines, collapse = "\n    ")))
}

format_front <- function(members, rows, validated) {
  members <- members[rows, ]
  error <- function(values) vapply(values, format, "", digits = 4)
  columns <- list(
    paste0(ifelse(members$chosen, "*", " "), format(rows)),
    size = members$size, phi = sprintf("%.1f", members$phi), train_mse = error(members$train_mse),
    valid_mse = if (validated) error(members$validation_mse)
  )
  columns <- Filter(Negate(is.null), columns)
  aligned <- lapply(Map(c, names(columns), columns), format, justify = "right")
  numbers <- do.call(paste, c(unname(aligned), sep = "  "))
  room <- max(30, cli::console_width() - nchar(numbers[1]) - 2)
  formulas <- vapply(c("formula", members$label), function(text) {
    paste(wrap_formula(text, room - 2), collapse = paste0("\n", strrep(" ", nchar(numbers[1]) + 4)))
  }, "")
  paste(numbers, formulas, sep = "  ")
}

# Breaks a formula into lines, each before the loosest operator that leaves the line well filled.
wrap_formula <- function(text, width) {
  characters <- strsplit(text, "")[[1]]
  breaks <- gregexpr(" [-+*/] ", text)[[1]]
  if (length(characters) <= width || breaks[1] < 0) {
    return(text)
  }
  fitting <- breaks[breaks > width / 3 & breaks <= width + 1]
  if (length(fitting) == 0) fitting <- max(breaks[1], breaks[breaks <= width])
  depth <- cumsum((characters == "(") - (characters == ")"))[fitting]
  at <- fitting[order(depth, characters[fitting + 1] %in% c("*", "/"), -fitting)[1]]
  c(substr(text, 1, at - 1), wrap_formula(substring(text, at + 1), width))
}
