#' How often an AWE-ML model's rules return on resampled rows
#'
#' Fits the model again on random subsets of its training rows. A rule returns if the new fit has a
#' near copy of it: a rule on the same side of the baseline, such that at least three quarters of
#' the rows that meet either meet both. A rule that seldom returns is one of many that would do as
#' well. Its features may be certain all the same.
#'
#' Copies of a row, and the rows of a cluster, are drawn together. The fits run on the current
#' `future::plan()`, and [set.seed()] fixes the result.
#'
#' @param fit A fit from [aweml()] that kept its rows.
#' @param times The number of fits.
#' @param share The share of the training rows in each, above 0 and below 1.
#' @param top How many of the heaviest rules to follow. They are sought among five times as many.
#' @inheritParams aweml
#' @param x,object The result.
#' @param ... Must be empty.
#' @return A list of class `aweml_stability`, with two data frames. `rules` has each `rule`, its
#'   mean `weight`, and the `share` of the fits in which it returns. `features` has each `feature`
#'   and the `share` of the fits whose `top` heaviest rules use it. `plot()` draws the first.
#' @examples
#' set.seed(1)
#' book <- aweml(Species ~ ., iris, method = "rulebook")
#' stability(book, times = 3)
#' @export
stability.aweml <- function(fit, times = 20, share = 0.75, # nolint: object_name_linter.
                            top = 40, threads = NULL, ...) {
  rlang::check_dots_empty()
  call <- rlang::current_env()
  fit <- open_aweml_fully(fit)
  times <- check_count(times, 2, 10000)
  share <- check_share(share)
  top <- check_count(top, max = 1000)
  if (is.null(fit$data)) {
    fail("This fit did not keep its rows. Fit it with {.code keep_data = TRUE}.", "argument")
  }
  job <- list(
    fit = fit, training = kept_training(fit, call), share = share, top = top,
    threads = check_threads(threads %||% if (future_workers() > 0) 1),
    probes = with_thinned_rows(fit, 5000)$data
  )
  job$evidence <- training_evidence(job$training)
  job$own <- heaviest_rules(fit, job$probes, top, job$threads)
  seeds <- sample.int(.Machine$integer.max, times)
  pool <- open_pool(job)
  on.exit(close_pool(pool))
  report <- progress_reporter(paste(format_count(times), "fits"))
  runs <- Filter(length, run_tasks(pool, "refit_subsample", function(k) seeds[k], times, report))
  if (length(runs) == 0) fail("Interrupted before any fit had finished.", "interrupted")
  shares <- function(name) Reduce(`+`, lapply(runs, `[[`, name)) / length(runs)
  features <- data.frame(
    feature = unname(term_names(fit$blueprint$predictors)), share = shares("uses")
  )
  structure(list(
    format_version = 1L, times = length(runs), share = share,
    rules = data.frame(rule = job$own$rule, weight = job$own$weight, share = shares("returns")),
    features = new_table(features[order(-features$share), ], nrow(features))
  ), class = "aweml_stability")
}

# The text and the `weight` of the `top` heaviest rules on `data`, which of its rows each covers,
# how each `differs` from the baseline, and which predictors they use.
heaviest_rules <- function(fit, data, top, threads) {
  conditions <- aweml_conditions(fit)
  totals <- total_aweml_rules(fit, data, NULL, conditions, list(threads = threads, progress = NULL))
  listed <- which(colSums(!is.na(totals$conditions)) > 0)
  listed <- utils::head(listed[order(-totals$weight[listed])], top)
  members <- totals$conditions[, listed, drop = FALSE]
  means <- function(stats) {
    if (is.null(aweml_classes(fit))) t(stats[2, , drop = FALSE]) else prop.table(t(stats), 1)
  }
  list(
    rule = rule_labels(members, condition_labels(fit, conditions, members)),
    weight = totals$weight[listed],
    cover = rule_cover(members, conditions, read_aweml_features(fit, data)),
    differs = sweep(means(totals$stats[, listed, drop = FALSE]), 2, means(cbind(aweml_root(fit)))),
    uses = lapply(seq_along(listed), function(r) {
      fit$features[split_ratios(conditions$feature[stats::na.omit(members[, r])], fit)$feature]
    })
  )
}

# What a worker does: whether each of the fit's own rules returns, and each predictor is used.
refit_subsample <- function(job, seed, progress) {
  y <- job$training$y
  weights <- with_private_seed(seed, {
    subsample_weights(job$evidence, job$share, if (is.factor(y)) as.integer(y))
  })
  part <- aweml_training_part(job$training, job$evidence, weights)
  run <- list(threads = job$threads, progress = progress)
  fit <- train_aweml(part, job$fit$settings$method, job$fit$control, run, FALSE, call = NULL)
  found <- heaviest_rules(fit, job$probes, 5 * job$top, job$threads)
  both <- crossprod(job$own$cover, found$cover)
  either <- outer(colSums(job$own$cover), colSums(found$cover), `+`) - both
  is_near <- both >= 0.75 * either & tcrossprod(job$own$differs, found$differs) > 0
  list(
    ending = "finished", returns = rowSums(is_near) > 0,
    uses = seq_along(fit$blueprint$predictors) %in% unlist(utils::head(found$uses, job$top))
  )
}

#' @rdname stability.aweml
#' @export
print.aweml_stability <- function(x, ...) {
  check_format_version(x[["format_version"]], 1, "result")
  cat(describe_refits(x), "\n\n", sep = "")
  percent <- function(shares) sprintf("%.0f%%", 100 * shares)
  cat_aweml_columns(list(
    returns = percent(x$rules$share), weight = format_percentage(x$rules$weight),
    rule = abridge_sets(x$rules$rule)
  ))
  cat("\n")
  cat_aweml_columns(list(used = percent(x$features$share), feature = x$features$feature))
  invisible(x)
}

describe_refits <- function(x) {
  sprintf("%s, each on %.0f%% of the training rows", counted(x$times, "fit"), 100 * x$share)
}

#' @rdname stability.aweml
#' @export
autoplot.aweml_stability <- function(object, top = 15, ...) {
  rlang::check_dots_empty()
  check_format_version(object[["format_version"]], 1, "result")
  bars <- utils::head(object$rules, check_limit(top))
  labels <- lapply(abridge_sets(bars$rule), wrap_rule, 50)
  labels <- vapply(labels, paste, "", collapse = "\n")
  bars$rule <- factor(bars$rule, rev(bars$rule))
  ggplot2::ggplot(bars, ggplot2::aes(.data$share, .data$rule)) +
    ggplot2::geom_col(width = 0.7, orientation = "y", fill = legible_colours[["blue"]]) +
    ggplot2::scale_x_continuous(limits = 0:1, labels = function(x) sprintf("%.0f%%", 100 * x)) +
    ggplot2::scale_y_discrete(labels = rev(labels)) +
    ggplot2::labs(
      title = "Which rules return", subtitle = describe_refits(object), x = "Share of the fits",
      y = NULL
    ) +
    theme_legible()
}

#' @rdname stability.aweml
#' @export
plot.aweml_stability <- function(x, ...) draw_autoplot(x, ...)
