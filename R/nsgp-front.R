#' The front of formulas
#'
#' Lists the most accurate formula at each value of the objective, the most accurate at each size,
#' and the chosen one. The objective orders them. Phi finds a function hard to read, so a short law
#' such as `exp(-x)` can come after longer and more accurate formulas.
#'
#' `formula` is complete R text in your own columns and units, at full precision. `core` is the same
#' formula without its intercept and with its first term's coefficient factored out, since the paper
#' counts neither. The features and `phi` are those of `core`, in which a term such as `log(wt)` is
#' written `I(log(wt))` to mark it as one variable. The constant formula has the core `0`, and comes
#' before every other.
#'
#' Evaluating a `formula` in a table's columns gives what [predict()] does. If it uses a factor, it
#' ends in a term such as `c(NA, 0)[1 + (f %in% c("a", "b"))]`, which is 0 for the known levels and
#' `NA` for any other. [nsgp_paper()] and fits from before 0.3.0 have no such term. Where the
#' formula is undefined, the text gives `NaN` or an infinite value. It does not check types, as
#' [as.function.nsgp()] does.
#'
#' @param fit A fit from [nsgp()], or a [workflow][legible_workflows] that holds one. For a
#'   [rulebook], the result lists its sizes.
#' @param on `"training"` for the front by training error, or `"validation"` for those of its
#'   members that also form a front by validation error.
#' @return A data frame, simplest first, with the columns `formula`, `core`, `size`, `n_ops`,
#'   `n_nonarith`, `n_nested`, `phi`, `train_mse`, `validation_mse`, `chosen`, `train_loss` and
#'   `validation_loss`. Mean squared errors are in the outcome's units, and a loss is the mean
#'   that the fit's family minimises (see [legible_families]). [legible_choice] says how the
#'   validation errors are estimated. They are `NA` with `validation = 0`, and `Inf` for a formula
#'   that is undefined on a validation row.
#' @examples
#' set.seed(1)
#' fit <- nsgp(dist ~ speed, cars, control = nsgp_control(generations = 30))
#' front(fit)[c("core", "phi", "train_mse", "chosen")]
#' @export
front <- function(fit, on = c("training", "validation")) {
  fit <- engine_of(fit)
  on <- check_choice(on, c("training", "validation"))
  if (inherits(fit, "aweml")) {
    return(rulebook_front(fit, on))
  }
  fit <- open_nsgp(fit)
  if (on == "validation" && !has_validation(fit)) {
    fail("This fit has no validation rows, so {.arg on} must be {.val training}.", "argument")
  }
  members <- front_table(fit, on)
  members$formula <- with_level_checks(members$formula, fit)
  members$core <- as_template_has_it(members$core, fit[["template"]])
  members[c(
    "formula", "core", "size", "n_ops", "n_nonarith", "n_nested", "phi", "train_mse",
    "validation_mse", "chosen", "train_loss", "validation_loss"
  )]
}

has_validation_rows <- function(fit) fit$n_rows[["validation"]] > 0

# Whether the validation errors are known, from rows of their own or by leaving one out.
has_validation <- function(fit) has_validation_rows(fit) || isTRUE(fit$split$estimated)

# The front with every column of the candidates, such as `label`, the rounded text for display.
front_table <- function(fit, on = "training") {
  members <- fit$candidates[fit$candidates$on_front, ]
  members$chosen <- seq_len(nrow(members)) == fit$choice$row
  if (on == "validation") {
    members <- members[strict_front(members$validation_loss, members$complexity), ]
  }
  new_table(members, nrow(members))
}

# The positions of the front, simplest first, without ties or gains that are only rounding.
strict_front <- function(error, complexity) {
  ranked <- order(complexity, error)
  error <- error[ranked]
  ranked[error < c(Inf, cummin(error)[-length(error)]) * (1 - 1e-10) | seq_along(error) == 1]
}

# Whether each point is on the front. Tied points all are, as in the paper.
non_dominated <- function(error, complexity) {
  on_front <- is.finite(error) & is.finite(complexity)
  on_front[on_front] <- cpp_rank(error[on_front], complexity[on_front])$rank == 0
  on_front
}

tau_position <- function(n, tau) ceiling(n * tau / 100)
