#' Models for tidymodels
#'
#' parsnip specifications for [nsgp()] and [aweml()], for use in workflows, resampling and tuning.
#' They need the parsnip package, and tuning needs dials; see [legible_dials] for the ranges.
#'
#' `parsnip::set_engine()` takes any other argument of the fitter or of its control function, such
#' as `family`, `validation`, `operators`, `method` or `threads`. Given a `control`, such as
#' [nsgp_paper()], the other settings are applied on top of it. In a workflow, a `validation` data
#' frame holds raw rows, which are preprocessed like any others. Ctrl-C stops the fit and any
#' resampling around it.
#'
#' Both models take factors as they are, so a recipe needs no dummy variables. Both take case
#' weights, as counts of rows. `symbolic_reg()` predicts with the chosen formula, and with others by
#' `predict(type = "raw", opts = list(which = 2))`. It has the type `"conf_int"` and, for
#' regression, `"pred_int"`; see [predict.nsgp()]. `parsnip::extract_fit_engine()` gives the fit
#' itself, whose outcome parsnip names `..y` unless it was given a model formula.
#'
#' @param mode `"regression"` or `"classification"`.
#' @param engine `"legible"`, the only engine.
#' @param max_size,generations,population See [nsgp_control()]. Here and below, `NULL` is the
#'   fitter's default.
#' @param objective See [nsgp()].
#' @param tree_depth,min_n,num_breaks,max_rules,prior_rows The settings `depth`, `min_rows`,
#'   `nbins`, `max_rules` and `kappa` of [aweml_control()]. Setting `prior_rows` asks for the
#'   slides' graphs. For a [rulebook], give `method = "rulebook"` to the engine.
#' @param object A specification to update.
#' @param parameters A one-row data frame or a named list of new values, as from tuning.
#' @param fresh `TRUE` to replace all the arguments, and `FALSE` to change only those given.
#' @param ... New values for arguments of the engine.
#' @return A parsnip model specification.
#' @examplesIf requireNamespace("parsnip", quietly = TRUE)
#' set.seed(1)
#' formulas <- parsnip::fit(symbolic_reg(generations = 30), mpg ~ wt + hp, mtcars)
#' predict(formulas, head(mtcars))
#'
#' rules <- parsnip::fit(averaged_rules("classification", tree_depth = 2), Species ~ ., iris)
#' predict(rules, head(iris), type = "prob")
#' @export
symbolic_reg <- function(mode = "regression", engine = "legible", max_size = NULL,
                         generations = NULL, population = NULL, objective = NULL) {
  new_parsnip_spec("symbolic_reg", mode, engine, !missing(mode), !missing(engine))
}

#' @rdname symbolic_reg
#' @export
averaged_rules <- function(mode = "unknown", engine = "legible", tree_depth = NULL, min_n = NULL,
                           num_breaks = NULL, max_rules = NULL, prior_rows = NULL) {
  new_parsnip_spec("averaged_rules", mode, engine, !missing(mode), !missing(engine))
}

#' @rdname symbolic_reg
#' @importFrom stats update
#' @export
update.symbolic_reg <- function(object, parameters = NULL, max_size = NULL, generations = NULL,
                                population = NULL, objective = NULL, fresh = FALSE, ...) {
  arguments <- main_arguments("symbolic_reg")
  parsnip::update_spec(object, parameters, arguments, fresh, "symbolic_reg", ...)
}

#' @rdname symbolic_reg
#' @export
update.averaged_rules <- function(object, parameters = NULL, tree_depth = NULL, min_n = NULL,
                                  num_breaks = NULL, max_rules = NULL, prior_rows = NULL,
                                  fresh = FALSE, ...) {
  arguments <- main_arguments("averaged_rules")
  parsnip::update_spec(object, parameters, arguments, fresh, "averaged_rules", ...)
}

new_parsnip_spec <- function(model, mode, engine, has_mode, has_engine, call = caller_env()) {
  rlang::check_installed("parsnip", version = "1.1.0", call = call)
  parsnip::new_model_spec(
    model,
    args = main_arguments(model, call), eng_args = NULL, method = NULL,
    mode = check_choice(mode, c("unknown", parsnip_models[[model]]$modes), "mode", call),
    engine = engine, user_specified_mode = has_mode, user_specified_engine = has_engine
  )
}

# The caller's main arguments, unevaluated, since they may be marked with tune().
main_arguments <- function(model, env = caller_env()) {
  lapply(stats::setNames(nm = names(parsnip_models[[model]]$arguments)), function(name) {
    eval(as.call(list(rlang::enquo, as.name(name))), env)
  })
}

#' @exportS3Method parsnip::translate
translate.symbolic_reg <- function(x, engine = x$engine, ...) { # nolint: object_name_linter.
  with_control_argument(NextMethod(), "nsgp_control")
}

#' @exportS3Method parsnip::translate
translate.averaged_rules <- function(x, engine = x$engine, ...) { # nolint: object_name_linter.
  with_control_argument(NextMethod(), "aweml_control")
}

# parsnip passes every argument to the fitter, which wants its settings gathered in `control`.
with_control_argument <- function(spec, maker) {
  arguments <- spec$method$fit$args
  is_setting <- names(arguments) %in% names(formals(maker))
  if (any(is_setting)) {
    settings <- arguments[is_setting]
    arguments <- arguments[!is_setting]
    arguments$control <- if (is.null(arguments$control)) {
      rlang::call2(maker, !!!settings, .ns = "legible")
    } else {
      rlang::expr(utils::modifyList(!!arguments$control, list(!!!settings)))
    }
    spec$method$fit$args <- arguments
  }
  spec
}
