#' Formulas in other packages
#'
#' The chosen formula of a fit from [nsgp()] works with the packages below as an [nls()] or [glm()]
#' fit does. They take its shape as given, and use all its constants, as [vcov.nsgp()] does.
#'
#' | for | use |
#' | --- | --- |
#' | a half-life or a ratio of constants | `car::deltaMethod(fit, "log(2) / k")` |
#' | means, contrasts and trends | `emmeans::emmeans()`, `emmeans::emtrends()` |
#' | average slopes and comparisons | `marginaleffects::avg_slopes()` and its kin |
#' | robust errors | `sandwich::vcovHC()`, `sandwich::vcovCL(fit, cluster = data$id)` |
#' | tests | `lmtest::coeftest()`, `lmtest::coefci()`, `lmtest::lrtest()` |
#' | tables | `modelsummary::modelsummary()` |
#'
#' In `deltaMethod()` a constant has the name that [summary.nsgp()] gives it, such as `b1` or
#' `top[treated]`, or that of its term. A fit made with `keep_data = FALSE` needs `data` in emmeans
#' and `newdata` in marginaleffects, and does not work with sandwich.
#'
#' @examplesIf rlang::is_installed(c("car", "emmeans"))
#' decay <- nsgp(conc ~ time, Indometh, template = ~ a * exp(-k * time))
#' car::deltaMethod(decay, "log(2) / k")
#'
#' rates <- nsgp(rate ~ conc, Puromycin, template = ~ top * conc / (k + conc), group = "state")
#' emmeans::emmeans(rates, pairwise ~ state, at = list(conc = 0.5))
#' @name legible_interop
NULL

# nolint start: object_name_linter.

# The `coefficients` that are not held, their `names` in the summary, and their covariance `vcov`.
# `given` is NULL, or a user's covariance or function for one.
estimated_constants <- function(fit, given = NULL, ...) {
  found <- open_uncertainty(fit, NULL, NULL, caller_env())
  constants <- fitted_constants(found$fit, found$member)[!found$held, ]
  covariance <- if (is.function(given)) given(fit, ...) else given %||% vcov(fit)
  if (NROW(covariance) == length(found$held)) {
    covariance <- covariance[!found$held, !found$held, drop = FALSE]
  }
  if (!identical(dim(covariance), rep(nrow(constants), 2))) {
    problem <- "The covariance must have a row and column for each of {nrow(constants)} constants."
    fail(problem, "argument", caller_env())
  }
  list(
    coefficients = stats::setNames(constants$value, constant_labels(constants)),
    names = constants$name, vcov = covariance, nobs = found$n, found = found
  )
}

#' @exportS3Method car::deltaMethod
deltaMethod.nsgp <- function(object, g., vcov. = NULL, parameterNames = NULL, func = g., ...,
                             envir = parent.frame()) {
  own <- estimated_constants(object, vcov.)
  force(func)
  labels <- parameterNames %||% names(own$coefficients)
  # car differentiates by name, and so needs one plain name for each constant.
  plain <- paste0(".constant", seq_along(labels))
  expr <- as_expression(check_string(g.), "g.", rlang::current_env())
  expr <- rewrite_calls(expr, function(node) {
    if (rlang::is_call(node, "[")) as.name(paste0(node[2], "[", node[3], "]")) else node
  })
  is_single <- !own$names %in% own$names[duplicated(own$names)]
  bare <- replace(labels, labels == "(Intercept)", "Intercept")
  spellings <- c(labels, replace(own$names, !is_single, NA), bare)
  names <- stats::setNames(lapply(rep(plain, 3), as.name), spellings)
  car::deltaMethod(
    stats::setNames(own$coefficients, plain), exact_code(cast_symbols(expr, names)),
    vcov. = own$vcov, func = func, ..., envir = envir
  )
}

#' @exportS3Method lmtest::coeftest
coeftest.nsgp <- function(x, vcov. = NULL, df = NULL, ...) {
  own <- estimated_constants(x, vcov., ...)
  tests <- lmtest::coeftest(own[c("coefficients", "nobs")], own$vcov, df %||% own$found$t_df)
  structure(tests, logLik = logLik(x))
}

#' @exportS3Method lmtest::coefci
coefci.nsgp <- function(x, parm = NULL, level = 0.95, vcov. = NULL, df = NULL, ...) {
  own <- estimated_constants(x, vcov., ...)
  lmtest::coefci(own["coefficients"], parm, level, own$vcov, df %||% own$found$t_df)
}

# sandwich hands its own arguments on to these two.
#' @exportS3Method sandwich::estfun
estfun.nsgp <- function(x, ...) {
  rows <- open_training(x, NULL, NULL)
  scores <- family_spec(rows$family)$newton(rows, sum(!rows$found$held))$residuals /
    training_spread(rows, rows$family)
  free_slopes(rows) * (rows$weights * scores * link_slope(rows$eta, rows$family))
}

#' @exportS3Method sandwich::bread
bread.nsgp <- function(x, ...) {
  rows <- open_training(x, NULL, NULL)
  labels <- constant_labels(model_parameters(rows$model))
  inverse <- root_covariance(rows$model, unit_root(rows, rows$family))
  dimnames(inverse) <- list(labels, labels)
  inverse <- inverse[!rows$found$held, !rows$found$held, drop = FALSE]
  curvatures <- family_spec(rows$family)$newton(rows, nrow(inverse))$curvatures
  if (length(curvatures) > 1) {
    slopes <- free_slopes(rows)
    weights <- rows$weights * curvatures / stats::weighted.mean(curvatures, rows$weights)
    inverse <- solve(inverse %*% crossprod(slopes, slopes * weights), inverse, tol = 0)
  }
  length(rows$y) * inverse
}

# An offset's columns are predictors here, since the formula's text holds the offset.
#' @exportS3Method emmeans::recover_data
recover_data.nsgp <- function(object, data = NULL, ...) {
  fit <- open_nsgp(object)
  rows <- read_columns(formula_terms(fit), own_rows(fit, data), "data")
  parts <- lapply(formula_terms(fit), function(term) {
    if (term$type == "factor") written_term(term) else add_up(lapply(term$columns, as.name))
  })
  terms <- stats::terms(rlang::new_formula(NULL, add_up(parts) %||% 1, asNamespace("stats")))
  # emmeans would take a call such as Surv() for a transformation of the outcome.
  written <- if (has_own_likelihood(fit$family)) formula(fit)[-2] else formula(fit)
  complete <- emmeans::recover_data(call("nsgp", written), terms, NULL, data = rows, ...)
  # emmeans drops the rows with a gap, which a formula may keep.
  kept <- match(rownames(complete), rownames(rows))
  complete[["(weights)"]] <- if (is.null(data)) weights(fit)[kept]
  complete
}

# The first column is the formula's value, with a coefficient of 1 that has no error. The others are
# its slopes by the constants, whose coefficients are their errors about zero.
#' @exportS3Method emmeans::emm_basis
emm_basis.nsgp <- function(object, trms, xlev, grid, vcov. = NULL, ...) {
  own <- estimated_constants(object, vcov.)
  found <- own[["found"]]
  check_one_formula(found$fit$family, "emmeans")
  model <- member_model(found$fit, found$member)
  columns <- formula_inputs(found$fit, found$member$formula, grid)$columns
  slopes <- parameter_slopes(model, columns, nrow(grid))[, !found$held, drop = FALSE]
  family <- stats_family(found$fit$family)
  is_hazard <- family_spec(found$fit$family)$outcome == "times"
  own_scale <- if (is_hazard) list(tran = "log", inv.lbl = "hazard") else list()
  list(
    X = cbind(model_values(model, columns, nrow(grid)), slopes), bhat = c(1, 0 * own$coefficients),
    V = rbind(0, cbind(0, own$vcov)), nbasis = matrix(NA_real_),
    dffun = function(k, dfargs) dfargs$df, dfargs = list(df = found$t_df),
    misc = if (is.null(family)) own_scale else emmeans::.std.link.labels(family, list())
  )
}

# marginaleffects takes only the classes that this option names.
register_marginaleffects <- function() {
  options(marginaleffects_model_classes = union(getOption("marginaleffects_model_classes"), "nsgp"))
}

#' @exportS3Method marginaleffects::get_coef
get_coef.nsgp <- function(model, ...) {
  model[["moved_constants"]] %||% estimated_constants(model)$coefficients
}

#' @exportS3Method marginaleffects::set_coef
set_coef.nsgp <- function(model, coefs, ...) replace(model, "moved_constants", list(coefs))

#' @exportS3Method marginaleffects::get_predict
get_predict.nsgp <- function(model, newdata = NULL, type = "response", ...) {
  fit <- open_nsgp(model)
  check_one_formula(fit$family, "marginaleffects")
  member <- select_member(fit, NULL)
  type <- check_choice(type %||% "response", c("response", "link"), "type")
  newdata <- data_or_kept(newdata, fit$data, "newdata")
  inputs <- formula_inputs(fit, member$formula, newdata)
  own <- member_model(fit, member)
  parameters <- model_parameters(own)
  moved <- fit[["moved_constants"]]
  values <- replace(parameters$value, match(names(moved), constant_labels(parameters)), moved)
  eta <- model_values(with_parameters(own, values), inputs$columns, inputs$n)
  eta[is.na(evaluate_formulas(member$formula, inputs))] <- NA
  data.frame(
    rowid = newdata[["rowid"]] %||% seq_along(eta),
    estimate = if (type == "link") eta else inverse_link(eta, fit$family)
  )
}

#' @exportS3Method insight::get_data
get_data.nsgp <- function(x, ...) open_nsgp(x)$data

# modelsummary asks these two first.
#' @exportS3Method parameters::model_parameters
model_parameters.nsgp <- function(model, ci = 0.95, vcov = NULL, ...) {
  own <- estimated_constants(model, vcov)
  df <- own$found$t_df
  errors <- sqrt(diag(own$vcov))
  reach <- errors * stats::qt((1 + (ci %||% 0.95)) / 2, df)
  data.frame(
    Parameter = names(own$coefficients), Coefficient = own$coefficients, SE = errors,
    CI_low = own$coefficients - reach, CI_high = own$coefficients + reach,
    Statistic = own$coefficients / errors, df_error = df,
    p = 2 * stats::pt(-abs(own$coefficients / errors), df), row.names = NULL
  )
}

#' @exportS3Method performance::model_performance
model_performance.nsgp <- function(model, ...) {
  own <- glance(model)
  data.frame(own[c("nobs", "AIC", "BIC")], R2 = own$r.squared, RMSE = sqrt(own$train_mse))
}

# nolint end
