#' Analysis of deviance for formulas
#'
#' Compares nested models of the same rows, as [anova()] does for `nls()` and `glm()`, or the terms
#' of one formula, as [drop1()] does.
#'
#' The test is F if the largest model estimates its dispersion, and otherwise chi-squared. It allows
#' for dependent rows as the tested constants' errors do, and holds for shapes that were stated in
#' advance, as by a template. A search picks the terms that look best, so the terms of its formula
#' get no p-values; use [stability()]. For `"robust"` and quantile fits the deviance is the total
#' loss, and the test is that of the drop in dispersion.
#'
#' @param object A fit from [nsgp()].
#' @param ... Further fits from `nsgp()`, [lm()], [glm()] or [nls()], each nested in the next or the
#'   reverse. With none, each term of the formula is dropped in turn, and the others are refitted.
#' @param which Row numbers of `front(object)`: one to choose the formula, or several to compare.
#' @param test `NULL` to suit the family, `"F"`, or `"Chisq"`, which is also called `"LRT"`.
#' @inheritParams confint.nsgp
#' @return A table of class `anova`.
#' @examples
#' one <- nsgp(rate ~ conc, Puromycin, template = ~ top * conc / (k + conc))
#' two <- update(one, group = "state", data = Puromycin)
#' anova(one, two)
#' @importFrom stats anova
#' @export
anova.nsgp <- function(object, ..., which = NULL, test = NULL, data = NULL) {
  call <- rlang::current_env()
  rlang::check_dots_unnamed()
  if (!is.null(test)) test <- check_choice(test, c("F", "Chisq", "LRT"))
  members <- select_members(open_nsgp(object), which)
  own <- lapply(members$row, compared_model, model = object, data = data, call = call)
  models <- c(own, lapply(list(...), compared_model, NULL, data, call))
  if (length(models) == 1) {
    return(dropped_terms(models[[1]], test, data, call))
  }
  field <- function(name) unlist(lapply(models, `[[`, name))
  if (length(unique(field("n"))) > 1 || length(unique(field("kind"))) > 1) {
    fail("The models must have the same outcome, rows and family.", "argument")
  }
  table <- data.frame(field("df"), field("deviance"))
  table <- cbind(table, rbind(NA, -diff(as.matrix(table))))
  names(table) <- c("Resid. Df", "Resid. Dev", "Df", "Deviance")
  largest <- models[[which.min(field("df"))]]
  heading <- paste0("Model ", seq_along(models), ": ", field("text"), collapse = "\n")
  if (any(field("is_searched"))) {
    heading <- paste0(heading, "\nA search chose a shape, so p-values overstate the evidence.")
  }
  smaller <- models[seq_along(models) - (c(0, diff(field("df"))) < 0)]
  kept <- lapply(smaller, `[[`, "labels")
  as_anova(cbind(table, deviance_tests(table, largest, kept, test)), heading)
}

compared_model <- function(model, which, data, call) {
  if (inherits(model, c("lm", "nls"))) {
    family <- if (inherits(model, "glm")) stats::family(model) else stats::gaussian()
    is_fixed <- family$family %in% c("binomial", "poisson")
    dispersion <- if (inherits(model, "glm")) summary(model)$dispersion else stats::sigma(model)^2
    return(list(
      n = stats::nobs(model), df = stats::df.residual(model), deviance = stats::deviance(model),
      dispersions = dispersion, t_df = if (is_fixed) Inf else stats::df.residual(model),
      text = deparse1(stats::formula(model)), labels = names(stats::coef(model)),
      kind = paste(sub("^quasi", "", family$family), deparse1(stats::formula(model)[[2]]))
    ))
  }
  check_class(model, "nsgp", "fits from nsgp(), lm(), glm() or nls()", "...", call)
  found <- open_uncertainty(model, which, data, call)
  fit <- found$fit
  c(found, list(
    dispersions = constant_dispersions(found, data, call),
    is_searched = !is_whole_template(fit[["template"]]),
    labels = constant_labels(fitted_constants(fit, found$member)),
    text = paste(predicted_name(fit), "=", found$member$label),
    kind = paste(
      if (has_deviance(fit$family)) fit$family$name else describe_family(fit$family),
      deparse1(written_term(fit$blueprint$outcome))
    )
  ))
}

# The dispersion that each constant's error implies. With dependent rows they differ, and their mean
# over the tested constants is Rao and Scott's correction.
constant_dispersions <- function(found, data, call) {
  if (found$dependence == "none" && has_deviance(found$fit$family)) {
    return(found$sigma^2)
  }
  rows <- independent_rows(found, data, call)
  stats::setNames(deviance_rises(found, rows), constant_labels(model_parameters(rows$model)))
}

# The columns that test each row's `Df` and `Deviance`. `kept` has, for each row, the labels of the
# constants that its smaller model has.
deviance_tests <- function(table, largest, kept, test) {
  dispersions <- vapply(kept, function(labels) {
    tested <- largest$dispersions[!names(largest$dispersions) %in% labels]
    mean(if (length(tested) > 0) tested else largest$dispersions, na.rm = TRUE)
  }, 0)
  df <- abs(replace(table$Df, table$Df %in% 0, NA))
  scaled <- table$Deviance * sign(table$Df) / dispersions
  scaled[which(scaled < 0)] <- NA
  if ((test %||% if (is.finite(largest$t_df)) "F" else "Chisq") == "F") {
    p <- stats::pf(scaled / df, df, largest$t_df, lower.tail = FALSE)
    data.frame(F = scaled / df, `Pr(>F)` = p, check.names = FALSE)
  } else {
    data.frame(`Pr(>Chi)` = stats::pchisq(scaled, df, lower.tail = FALSE), check.names = FALSE)
  }
}

as_anova <- function(table, heading) {
  heading <- c("Analysis of Deviance Table\n", heading)
  structure(table, heading = heading, class = c("anova", "data.frame"))
}

dropped_terms <- function(found, test, data, call) {
  check_one_formula(found$fit$family, "Dropping each term", call)
  rows <- independent_rows(found, data, call)
  parameters <- model_parameters(rows$model)
  summands <- signed_summands(rows$model$expr)
  is_term <- vapply(summands, function(summand) {
    any(all.vars(summand) %in% parameters$name) && any(all.vars(summand) %in% names(rows$columns))
  }, NA)
  without <- vapply(which(is_term), function(k) {
    rows$model$expr <- add_up(summands[-k]) %||% 0
    free <- parameters$name %in% all.vars(rows$model$expr) & !found$held
    c(sum(!found$held & !free), refit_constants(rows, parameters$value, free, found$fit)$deviance)
  }, numeric(2))
  table <- data.frame(
    found$df + c(0, without[1, ]), c(found$deviance, without[2, ]), c(NA, without[1, ]),
    c(NA, without[2, ] - found$deviance),
    row.names = make.unique(c("<none>", vapply(summands[is_term], short_code, "")))
  )
  names(table) <- c("Resid. Df", "Resid. Dev", "Df", "Deviance")
  kept <- lapply(summands[is_term], function(one) found$labels[!parameters$name %in% all.vars(one)])
  tests <- deviance_tests(table, found, c(list(NULL), kept), test)
  if (found$is_searched) tests <- tests[!startsWith(names(tests), "Pr")]
  as_anova(cbind(table, tests), paste0(
    found$text, "\nEach term is dropped in turn, and the other constants are refitted.",
    if (found$is_searched) "\nThe search chose these terms, so they get no p-values."
  ))
}

short_code <- function(expr) {
  rounded <- rewrite_calls(expr, function(node) {
    as.call(lapply(as.list(node), function(part) if (is.double(part)) signif(part, 3) else part))
  })
  abridge(deparse1(rounded))
}
