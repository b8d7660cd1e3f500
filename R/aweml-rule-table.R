#' The rules that matter over a whole data set
#'
#' `rule_table()` explains every row of a data set and adds up each rule's weight. `rule_rows()`
#' returns the rows behind one rule.
#'
#' A rule is chosen because its training rows stand out, so its `value` flatters it. `expected` is
#' the value to expect on new rows: each condition's change to the mean is shrunk by its evidence.
#' The interval is for the rule's true mean, around which a small test set scatters further.
#'
#' @param fit A fit from [aweml()], or a [workflow][legible_workflows] that holds one.
#' @param data The rows to use. The default is the training rows, with their case weights.
#' @param top How many rules to list. The others are folded into one remainder. `Inf` lists all.
#' @param sort `"weight"` lists the rules that carry most of the model. `"mean_weight"` lists those
#'   that are most decisive where they apply, as the slides do.
#' @param class With `multiclass = "per_class"`, the class whose weights are used; the default is
#'   each row's predicted class. For any classifier, the class that `value` is the share of; the
#'   default is the second of two, and with more each rule's most frequent.
#' @inheritParams aweml
#'
#' @return `rule_table()` returns a data frame of class `aweml_rule_table`, which
#'   [plot()][autoplot.aweml] draws. Its columns are:
#'   * `rule`.
#'   * `n`: the training rows that meet it.
#'   * `value`: their mean outcome, or their share of `class`.
#'   * `weight`: the rule's mean weight over all rows of `data`. These sum to 1.
#'   * `mean_weight`: its mean weight over the rows of `data` that meet it.
#'   * `rows`: the number of those rows.
#'   * `sd`, or a count `n_<class>` for each class and `class`.
#'   * `expected`, and the `lower` and `upper` ends of its 95% interval. A graph's rules lack them.
#'
#'   `rule_rows()` returns the rows of `data` that meet `rule`.
#' @seealso [tidy.aweml()] for the weight of each feature.
#' @examples
#' fit <- aweml(Species ~ ., iris)
#' rules <- rule_table(fit, top = 5)
#' rules
#' head(rule_rows(fit, rules$rule[1]))
#' head(rule_rows(fit, "Sepal.Width > 3 & Petal.Length <= 5"))
#' @export
rule_table <- function(fit, data = NULL, top = 20, sort = c("weight", "mean_weight"), class = NULL,
                       threads = NULL) {
  data <- engine_rows(fit, data)
  fit <- open_aweml_fully(engine_of(fit), "fit")
  top <- check_limit(top)
  sort <- check_choice(sort, c("weight", "mean_weight"))
  run <- aweml_run(threads, "Explaining")
  conditions <- aweml_conditions(fit)
  totals <- total_aweml_rules(fit, data, class, conditions, run)
  ranks <- order(-totals[[sort]])
  shown <- if (length(ranks) > top + 1) ranks[seq_len(top)] else ranks
  rules <- lapply(totals[c("conditions", "stats")], function(part) part[, shown, drop = FALSE])
  classes <- aweml_classes(fit)
  chosen <- check_explained_class(class, classes, rlang::current_env()) %||%
    max.col(t(rules$stats), "first")
  rules[c("weight", "number")] <- list(totals$weight[shown], totals$number[shown])
  table <- describe_rules(fit, rules, conditions, chosen - 1)
  table <- append(table, lapply(totals[c("mean_weight", "rows")], `[`, shown), after = 4)
  if (!is.null(classes)) table$class <- rep_len(classes[chosen], length(shown))
  if (length(shown) < length(ranks)) {
    rest <- list(rule = remainder_label(length(ranks) - top), weight = sum(totals$weight[-shown]))
    table <- append_partial_rows(table, rest)
  }
  if (!is.null(classes)) table$class <- as_levels(table$class, classes)
  new_aweml_table(table, "aweml_rule_table", fit)
}

# Every rule that has weight for some row of `data`, without its text.
total_aweml_rules <- function(fit, data, class, conditions, run, call = caller_env()) {
  weights <- if (is.null(data) && !is.null(fit$weights)) fit$weights / fit$counting[["unit"]]
  data <- data_or_kept(data, fit[["data"]], call = call)
  x <- read_aweml_features(fit, data, arg = "data", call = call)
  if (nrow(x) == 0) fail("{.arg data} has no rows.", call = call)
  check_explained_class(class, aweml_classes(fit), call)
  target <- integer(nrow(x))
  if (has_class_weights(fit)) target <- explained_subject(fit, x, class, run, call)$target
  rows <- aweml_rows(x, NULL, weights, call)
  found <- in_aweml_core(awe_total_rules(aweml_model(fit, conditions), rows, target, run), call)
  list(
    conditions = found$rules$conditions, stats = found$rules$stats, rows = found$rows,
    number = found$rules$number,
    weight = found$rules$weight / sum(rows$weights), mean_weight = found$rules$weight / found$rows
  )
}

#' @param rule One row of a table from [explain()] or `rule_table()`, or text in the style of its
#'   `rule` column, with any cuts and levels.
#' @rdname rule_table
#' @export
rule_rows <- function(fit, rule, data = NULL) {
  prepared <- engine_rows(fit, data)
  fit <- open_aweml_fully(engine_of(fit), "fit")
  if (is.data.frame(rule)) rule <- rule[["rule"]]
  rule <- check_string(rule, "rule")
  data <- data_or_kept(data, fit[["data"]])
  data[meets_rule(fit, rule, prepared %||% data), , drop = FALSE]
}
