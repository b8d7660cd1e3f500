#' A whole model on one page
#'
#' `aweml(method = "rulebook")` makes a model of at most 40 rules and the
#' baseline. Each rule has up to three conditions, the mean outcome of the
#' training rows that meet them, the number of those rows, and one fixed weight.
#' Printing the model, or knitting it, shows all of it.
#'
#' To predict by hand, take the baseline and every rule that the row meets.
#' Multiply each value by its weight, add up, and divide by the sum of those
#' weights. A missing value meets no condition but `is.na()`.
#'
#' @section How the rules are chosen:
#' Rules are added one at a time, each to lower the error of that average the
#' most, and earlier rules and weights are reconsidered in the light of later
#' ones. With classes, rows near a probability of 0 or 1 count for more, and the
#' mean prediction is held at the rate.
#'
#' No rule is there by chance. A feature must first separate the outcomes more
#' clearly than the best of those tried would in noise. Each condition must then
#' do so among the rows that meet the rest of its rule, where windows and sets
#' from many levels need more evidence. On few or noisy rows the error is mostly
#' measured against a larger model's predictions, which never enter a rule's mean.
#'
#' This gives a rulebook of every size up to `max_rules` (see [aweml_control()]).
#' The smallest that is nearly as good as any is used. `plot()` draws each size's
#' error on held-out rows, `front()` lists them, and `resize_rulebook()` picks
#' another size without fitting again.
#'
#' Rules are chosen on at most 12,000 distinct rows, so a level that is very rare
#' in a larger table can be missed. Means and counts are those of all rows.
#' [learn()] and [unlearn()] change them, and leave the errors as they were. A
#' weight stays too, unless its rule bounds a feature that has a direction.
#'
#' @param fit,x A fit from `aweml(method = "rulebook")`.
#' @param rules The most rules besides the baseline. `front(fit)` lists the sizes,
#'   which skip some numbers where a feature has a direction.
#' @param row.names,optional As in [as.data.frame()].
#' @param ... Must be empty.
#' @inheritParams aweml
#'
#' @return
#' * `resize_rulebook()`: a rulebook. It has importances and intervals only if
#'   the fit kept its rows.
#' * `front()`: a data frame with each number of `rules`, its `train_mse` and
#'   `validation_mse`, and whether it is `chosen`. For a classifier the squared
#'   error is summed over the classes' probabilities, and `validation_loss` is
#'   the log loss.
#' * `as.data.frame()`: the printed table, unrounded. It has each `rule`, its
#'   `weight` and its `n` rows, and then their mean `value` or a column
#'   `prob_<class>` for each class. Last come the value `expected` on new rows
#'   and its interval, as in [rule_table()].
#' @references Meinshausen, N. (2010). Node harvest. *Annals of Applied
#'   Statistics*, 4(4), 2049-2072. It is the nearest published method.
#' @seealso [as.function.aweml()] and [to_sql()] to use a rulebook elsewhere,
#'   and `vignette("rulebook", package = "legible")`.
#' @examples
#' book <- aweml(Ozone ~ ., airquality, method = "rulebook")
#' book
#' plot(book)
#' resize_rulebook(book, 3)
#' @aliases rulebook
#' @export
resize_rulebook <- function(fit, rules, threads = NULL) {
  fit <- open_rulebook(fit, "be resized")
  rules <- check_count(rules, min = 0, max = length(fit$book$rules) - 1)
  run <- aweml_run(threads, "Assessing")
  if (rules == fit$book$size) {
    return(fit)
  }
  fit <- with_pool_stats(with_rulebook_size(fit, rules), fit$pool$stats)
  fit["assessment"] <- list(NULL)
  fit["assessment"] <- list(aweml_assessment(fit, run))
  fit
}

# `purpose` completes "Only a rulebook can ...".
open_rulebook <- function(fit, purpose, arg = caller_arg(fit),
                          call = caller_env()) {
  force(arg)
  fit <- open_aweml_fully(fit, arg, call)
  if (fit$engine != "rulebook") {
    fail(c(
      "Only a rulebook can {purpose}.",
      i = "Fit one with {.code aweml(method = \"rulebook\")}.",
      i = "For this model, see {.fn rule_table}, and keep it by {.fn saveRDS}."
    ), "not_rulebook", call)
  }
  fit
}

rulebook_front <- function(fit, on = "training", call = caller_env()) {
  book <- open_rulebook(fit, "list its sizes", "fit", call)$book
  rules <- seq_along(book$rules) - 1L
  sizes <- data.frame(
    rules = rules, train_mse = book$train_mse,
    validation_mse = book$validation_mse, chosen = rules == book$size,
    validation_loss = book$validation_loss
  )
  sizes <- pick_rows(sizes, which(rules == rulebook_sizes(book)))
  if (on == "training") {
    return(sizes)
  }
  pick_rows(sizes, strict_front(sizes$validation_mse, sizes$rules))
}

plot_rulebook_sizes <- function(fit, call = caller_env()) {
  sizes <- rulebook_front(fit, call = call)
  colours <- c(
    `held-out rows` = legible_colours[["blue"]],
    `training rows` = legible_colours[["grey"]]
  )
  errors <- data.frame(
    rules = sizes$rules, error = c(sizes$validation_mse, sizes$train_mse),
    rows = rep(names(colours), each = nrow(sizes))
  )
  mapping <- ggplot2::aes(.data$rules, .data$error, colour = .data$rows)
  ggplot2::ggplot(errors, mapping) +
    (if (nrow(sizes) > 1) ggplot2::geom_line()) +
    ggplot2::geom_point(size = 1.2) +
    ggplot2::geom_point(
      data = errors[which(sizes$chosen), ], shape = 21, size = 5, stroke = 1,
      colour = legible_colours[["red"]]
    ) +
    ggplot2::scale_colour_manual(NULL, values = colours) +
    ggplot2::scale_x_continuous("Number of rules", breaks = function(ends) {
      unique(round(pretty(ends)))
    }) +
    ggplot2::scale_y_continuous(
      "Mean squared error",
      limits = c(0, NA), labels = format_tick
    ) +
    ggplot2::labs(
      title = "Error against the size of the rulebook",
      subtitle = sprintf(
        "The ring marks the size in use: %s", counted(fit$book$size, "rule")
      )
    ) +
    theme_legible()
}
