#' @rdname print.nsgp
#' @export
summary.nsgp <- function(object, ...) {
  object <- open_nsgp(object)
  members <- front_table(object)
  chosen <- members[members$chosen, ]
  r_squared <- 1 - chosen$train_mse / object$outcome_variance
  run <- list(
    generations = max(0, object$history$generation),
    evaluations = max(0, object$history$evaluations)
  )
  account <- c(
    sprintf("Its R-squared on the training rows is %s.", format(r_squared, digits = 4)),
    sprintf(
      "The search evaluated %s formulas in %s generations. Reason for ending: %s.",
      format_count(run$evaluations), format_count(run$generations), object$ending
    )
  )
  text <- c(
    describe_front(object, members), "",
    format_front(members, seq_len(nrow(members)), has_validation(object)), "",
    describe_choice(object, members), account
  )
  structure(c(
    list(front = front(object), chosen = chosen$formula, r_squared = r_squared),
    list(n_rows = object$n_rows, ending = object$ending, text = text), run
  ), class = "summary.nsgp")
}

#' @export
print.summary.nsgp <- function(x, ...) {
  cat(x$text, sep = "\n")
  invisible(x)
}
