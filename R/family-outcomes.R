#' Censored outcomes and many classes
#'
#' [nsgp()] chooses these families from the outcome's type.
#'
#' | outcome | family | the formula is | a linear one equals |
#' | --- | --- | --- | --- |
#' | `Surv(time, event)`, or with late entry | `"cox"` | the log relative hazard | `coxph()` |
#' | `Surv()` of type `"left"` or `"interval2"` | `gaussian()` | the mean | `survreg()` |
#' | the same | `"relative"` | the median | `survreg(dist = "lognormal")` |
#' | an ordered factor | `"ordinal"` | a score | `MASS::polr()` |
#' | any other of 3 to 20 classes | `"multinomial"` | each class's chance | `nnet::multinom()` |
#'
#' @section Censored times:
#' Ties are Efron's. `strata()` in the model formula gives each stratum its own baseline hazard. The
#' evidence is counted in events. A formula's loss is `exp(-chisq / events)`, for its
#' likelihood-ratio `chisq`: 1 for a constant, and less the more it explains.
#'
#' A plain column needs less evidence than it does for other outcomes if there are few events, since
#' most columns beside a survival time matter a little.
#'
#' `predict()` gives the formula's value. Its interval and `se.fit` are for the difference from the
#' average training row. `type = "survival"` gives a matrix with a column for each of `times`, and
#' for one time also an interval. `type = "median"` is `NA` where survival stays above a half.
#' [hazard_ratios()] gives a table of effects, and `plot(fit, "survival")` draws three risk groups
#' against their Kaplan-Meier curves. `residuals()` are martingale residuals.
#'
#' The printed concordance is Harrell's, within strata. Without validation rows it is an estimate:
#' its lead over 0.5 is shrunk by half the share of `chisq` that is lost on unseen rows. [assess()]
#' measures it. A warning names any column whose effect plainly changes with time, by
#' `survival::cox.zph()`.
#'
#' @section Detection limits:
#' A value below its limit is given as that limit, as in `Surv(value, detected, type = "left")`.
#' Errors are normal in the value, or for `"relative"` in its logarithm, and `sigma()` is their
#' standard deviation. Right-censored values may have these families too. A censored row's residual
#' is its expected one. The training error of the best formula is that standard deviation. Any other
#' error is larger by as much as its likelihood is lower.
#'
#' @section Many classes:
#' `predict()` has `type = "class"` and `"prob"`. With an interval, `"prob"` gives an array of rows,
#' classes and ends. Each class needs two rows.
#'
#' [as.function.nsgp()] and [to_sql()] give the chances with `type = "prob"`. The print leaves out
#' `multinom()` if that separates a class, as it then has no definite error.
#'
#' For ordered classes, the chance of a class or a lower one is `plogis(cut - score)`, and
#' `predict()` gives the score by default.
#'
#' Otherwise each class has a sum of plain terms, and the chances are their softmax. The
#' formula's bare text overflows at a score of 709, where `predict()` and the exports do not. A term
#' is spelt out once, however many classes use it, so classes share terms where that is shorter.
#' Numbers inside a term are held, and have no errors. By default, five generations of evolution for
#' each class suggest further terms; `generations` that you set are divided among the classes. A
#' `template` is the log odds of each class against the first, with constants of its own.
#' [explain()] gives each class's score, and prints that of the likeliest against the next.
#'
#' @section Errors and intervals:
#' They come from the observed information, and take the formula's shape as given. Plain whole
#' weights from 1 upwards count as rows in them, as in `coxph()`, unless the outcome sets them.
#' Other unequal weights, copies and a `cluster` get a sandwich. The choice of formula counts rows
#' as [legible_weights] says. The rows are never read as a series.
#'
#' @section What is refused:
#' * For all of them: `group`, constants by level, [nls_formula()], `simulate()`, and measures of
#'   single rows such as `hatvalues()`.
#' * For times and classes: prediction intervals, `bounds`, `through` and `units`.
#' * For unordered classes: `start`, offsets, `0 +`, any `constraints`, `form = "free"`,
#' [solve_for()], and
#'   `anova()` of one formula.
#'
#' @seealso `vignette("survival")`
#' @examplesIf rlang::is_installed("survival")
#' set.seed(1)
#' quick <- nsgp_control(generations = 20)
#' fit <- nsgp(survival::Surv(time, status) ~ age + sex + ph.ecog, survival::lung, control = quick)
#' fit
#' predict(fit, data.frame(age = 60, sex = 1:2, ph.ecog = 1), type = "survival", times = 365)
#'
#' nsgp(ordered(cyl) ~ wt + qsec, mtcars, control = quick)
#' @name legible_outcomes
NULL
