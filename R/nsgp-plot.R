#' Plot a front of formulas
#'
#' @param object,x A fit from [nsgp()].
#' @param type One of:
#'
#' * `"front"`: training and validation loss against the objective, with formulas as labels. The
#'   labels are laid out for the size at which the plot is drawn, so a larger plot shows more.
#' * `"history"`: the lowest training loss after each generation.
#' * `"observed"`: the outcome against its prediction. For two classes it shows calibration: the
#'   share of the second class in groups of rows, with 95% intervals, against their mean prediction.
#' * `"residuals"`: the residuals against the predictions. Where the family's noise grows with the
#'   prediction they are divided by its size (Pearson's residuals). Two classes are shown in groups.
#' * `"effects"`: the prediction as each column of the formula varies, averaged over up to 200
#'   evenly spaced rows (partial dependence). The curve is drawn finely enough to show spikes and
#'   waves, within its 95% confidence band. Points are up to 2,000 rows, each at the curve plus its
#'   residual; with one column, they are the data, and a paler band is the 95% prediction interval.
#' * `"variables"`: which variables each formula of the front uses.
#' * `"survival"`: for censored times, the predicted and the Kaplan-Meier curves of three groups of
#'   risk. It is also their `"observed"`.
#' * `"groups"`: for a fit with a `group`, a panel for each of up to 24 groups. If one number varies
#'   within groups, it shows the rows with their own curve and the typical one, and otherwise the
#'   outcome against its prediction. Pick groups by giving their rows as `data`.
#' @param which Row numbers of `front(object)`. For `"front"` they are the formulas to label, most
#'   important first; by default the chosen one and its closest rivals. For `"variables"`
#'   the default is every formula, and for the other types the chosen one. `"history"` ignores it.
#' @param data For `"observed"`, `"residuals"`, `"effects"` and `"groups"`: the rows to draw, such
#'   as a test set. By default, the training and validation rows that the fit kept.
#' @param ... `plot()` passes its arguments on to `autoplot()`, whose dots must be empty.
#' @return A ggplot. `plot()` draws it and returns it invisibly.
#' @examples
#' set.seed(1)
#' fit <- nsgp(Volume ~ Girth + Height, trees, control = nsgp_control(generations = 30))
#' plot(fit)
#' plot(fit, type = "residuals", which = 2:3)
#' plot(fit, type = "effects")
#' @export
autoplot.nsgp <- function(object,
                          type = c(
                            "front", "history", "observed", "residuals", "effects", "variables",
                            "groups", "survival"
                          ),
                          which = NULL, data = NULL, ...) {
  rlang::check_dots_empty()
  rlang::local_options(OutDec = ".", scipen = 0)
  object <- open_nsgp(object)
  type <- check_choice(type, eval(formals(autoplot.nsgp)$type))
  rows <- unique(select_members(object, which)$row)
  given_rows <- if (!is.null(which)) rows
  own <- family_spec(object$family)$plots[[type]]
  if (!is.null(own)) {
    return(own(object, rows, data))
  }
  switch(type,
    survival = fail("{.arg type} can be {.val survival} only for censored times.", "argument"),
    front = plot_nsgp_front(object, given_rows),
    history = plot_nsgp_history(object),
    observed = plot_nsgp_observed(object, rows, data),
    residuals = plot_nsgp_residuals(object, rows, data),
    effects = plot_nsgp_effects(object, rows, data),
    variables = plot_nsgp_variables(object, given_rows),
    groups = plot_nsgp_groups(object, rows, data)
  )
}

#' @rdname autoplot.nsgp
#' @export
plot.nsgp <- function(x, ...) draw_autoplot(x, ...)
