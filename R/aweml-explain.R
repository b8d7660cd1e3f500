#' Explain predictions, rule by rule or feature by feature
#'
#' The table is the prediction: for each row the weights are not negative and sum to 1, and
#' `sum(weight * value)` is what [predict()] gives.
#'
#' The `(baseline)` is the rule with no condition. By feature, `contribution` tells how far each
#' feature moved the prediction, and which way: with the baseline's, they sum to it. A rule was
#' grown one condition at a time, and each condition is credited with the change that it made to the
#' rule's value, times the rule's weight. The feature's `weight` is an equal part of each of its
#' rules'. A ratio's part of either goes half to each of its two features.
#'
#' Under `max_rules`, the rules that are shown also carry the weight of those that were left out.
#' `own_weight` is what each had before that.
#'
#' With three or more classes, `multiclass = "per_class"` (which the heuristic and literal methods
#' use) weighs each class separately. The prediction is then `sum(weight * value) / divisor`, and
#' contributions are already divided.
#'
#' @param x A fit from [aweml()].
#' @param newdata The rows to explain. The default is the training rows.
#' @param by `"rule"` or `"feature"`.
#' @param class The class whose probability is explained. The default is the second of two, and with
#'   more each row's predicted class.
#' @param top How many rules to list for each row, besides the baseline. The others are folded into
#'   one remainder. `Inf` lists all. The default is 10, or all if the model has `max_rules`.
#' @inheritParams predict.aweml
#'
#' @return A data frame of class `aweml_explanation`, heaviest first within each row, which
#'   [plot()][autoplot.aweml] draws. Its columns are:
#'   * `row`: the position in `newdata`.
#'   * `rule` or `feature`.
#'   * `n`: the training rows that meet the rule (`NA` for the remainder).
#'   * `value`: their mean outcome, or their share of `class`. By feature, `n` and `value` are
#'     weighted means over the rules that use the feature.
#'   * `weight` and `cumulative`.
#'   * By rule, `expected`, `lower` and `upper`: the value on new rows, as in [rule_table()].
#'   * By rule, `sd` or a count `n_<class>` for each class. By feature, `observed` (the row's own
#'     value), `alone` (the mean value of the rules on that feature alone, or `NA` if there are
#'     none) and `contribution`.
#'   * `own_weight`, `class`, `prediction` and `divisor`, where they apply.
#' @seealso [rule_table()] for the whole model, and [rule_rows()] for the rows behind a rule.
#' @examples
#' fit <- aweml(Species ~ ., iris)
#' why <- explain(fit, iris[71, ])
#' why
#' sum(why$weight * why$value)
#' predict(fit, iris[71, ], type = "prob")
#'
#' why <- explain(fit, iris[71, ], by = "feature", class = "virginica")
#' why
#' sum(why$contribution)
#' @rawNamespace S3method(dplyr::explain, aweml)
#' @export
explain.aweml <- function(x, newdata = NULL, by = c("rule", "feature"), class = NULL, top = NULL,
                          threads = NULL, ...) {
  rlang::check_dots_empty()
  x <- open_aweml_fully(x)
  by <- check_choice(by, c("rule", "feature"))
  if (by == "feature" && !is.null(top)) {
    caution("{.arg top} is ignored, since every feature is listed.", "ignored_argument")
  }
  top <- check_limit(top %||% if (is.finite(x$settings$max_rules)) Inf else 10, "top")
  run <- c(aweml_run(threads, "Explaining"), top = top)
  features <- read_aweml_features(x, data_or_kept(newdata, x[["data"]], "newdata"))
  subject <- explained_subject(x, features, class, run)
  explainer <- if (by == "rule") explain_by_rule else explain_by_feature
  table <- explainer(x, features, subject$target, run)
  table <- c(table, lapply(subject$columns, `[`, table$row))
  if (by == "feature" && has_class_weights(x)) {
    table$contribution <- table$contribution / table$divisor
  }
  new_aweml_table(table, "aweml_explanation", x)
}

# The entry of each row's prediction that is explained (from 0), and the columns that describe it.
explained_subject <- function(fit, x, class, run, call = caller_env()) {
  classes <- aweml_classes(fit)
  named <- check_explained_class(class, classes, call)
  predicted <- aweml_predictions(fit, x, run, call)
  if (is.null(classes)) {
    return(list(target = integer(nrow(x)), columns = list(prediction = predicted$numeric)))
  }
  chosen <- if (is.null(named)) as.integer(predicted$class) else rep(named, nrow(x))
  columns <- list(
    class = as_levels(classes[chosen], classes),
    prediction = predicted$prob[cbind(seq_along(chosen), chosen)]
  )
  if (has_class_weights(fit)) columns$divisor <- predicted$divisor
  list(target = chosen - 1L, columns = columns)
}

check_explained_class <- function(class, classes, call) {
  if (is.null(class)) {
    return(if (length(classes) == 2) 2L)
  }
  if (is.null(classes)) fail("{.arg class} applies only to a classifier.", "argument", call)
  if (is.atomic(class) && length(class) == 1) class <- as.character(class)
  match(check_choice(check_string(class, "class", call), classes, "class", call), classes)
}

explain_by_rule <- function(fit, x, target, run, call = caller_env()) {
  conditions <- aweml_conditions(fit)
  found <- in_aweml_core(
    awe_explain_rules(aweml_model(fit, conditions), aweml_rows(x), target, run), call
  )
  row <- rep(seq_len(nrow(x)), found$shown)
  listed <- c(list(row = row), describe_rules(fit, found$rules, conditions, target[row]))
  if (has_row_limit(fit)) listed$own_weight <- found$rules$own_weight
  rest <- matrix(found$rest, nrow = 3)
  folded <- which(rest[1, ] > 0)
  table <- append_partial_rows(listed, list(
    row = folded, rule = remainder_label(rest[1, folded]),
    value = rest[3, folded] / rest[2, folded], weight = rest[2, folded]
  ))
  sort_explanation(table, last = seq_along(table$row) > length(row))
}

has_row_limit <- function(fit) is.finite(fit$settings$max_rules) && fit$engine != "rulebook"

explain_by_feature <- function(fit, x, target, run, call = caller_env()) {
  found <- feature_shares(fit, x, target, run, call)
  row <- as.integer(found[1, ])
  feature <- found[2, ]
  observed <- rep(NA_character_, length(row))
  terms <- aweml_terms(fit)
  for (own in split(which(feature > 0), as.integer(feature[feature > 0]))) {
    observed[own] <- format_observed(x[[feature[own[1]]]], terms[[feature[own[1]]]])[row[own]]
  }
  # The baseline is listed for its value, even if a limit on the rules left it no weight.
  is_unused <- found[3, ] == 0
  sort_explanation(list(
    row = row, feature = c(baseline_label, names(x))[feature + 1],
    n = replace(found[5, ] / found[3, ], is_unused, aweml_total(fit)),
    value = ifelse(is_unused, found[6, ], found[4, ] / found[3, ]), weight = found[3, ],
    observed = observed, alone = replace(found[7, ], is.nan(found[7, ]), NA),
    contribution = found[6, ]
  ))
}

format_observed <- function(values, term) {
  if (is.factor(values)) {
    return(as.character(values))
  }
  distinct <- unique(values[!is.na(values)])
  text <- if (is.null(term$time)) sprintf("%.7g", distinct) else format_term_values(term, distinct)
  text[match(values, distinct)]
}

# Each column holds a row, a feature (0 for the baseline), three sums over its rules, its
# contribution, its value alone, and the conditions that most clearly raised and lowered it.
shares_with_ratios <- function(fit, x, target, run, call) {
  model <- aweml_model(fit, aweml_conditions(fit))
  matrix(in_aweml_core(awe_explain_features(model, aweml_rows(x), target, run), call), 9)
}

# The same, with each ratio's part given to its two features.
feature_shares <- function(fit, x, target, run, call) {
  found <- shares_with_ratios(fit, x, target, run, call)
  if (ncol(fit$ratios) == 0) {
    return(found)
  }
  pieces <- split_ratios(found[2, ], fit)
  found <- found[, pieces$entry, drop = FALSE]
  found[2, ] <- pieces$feature
  found[7, pieces$share < 1] <- NaN
  keys <- as.integer(found[1, ] * (length(fit$features) + 1) + pieces$feature)
  sums <- rowsum(t(found[3:6, , drop = FALSE]) * pieces$share, keys, reorder = FALSE)
  found <- found[, !duplicated(keys), drop = FALSE]
  found[3:6, ] <- t(sums)
  found
}

# The contributions to class `k`, with a row for each row and a column for each feature.
contribution_matrix <- function(fit, x, k, run, call = caller_env()) {
  found <- feature_shares(fit, x, rep(k - 1L, nrow(x)), run, call)
  moved <- matrix(0, nrow(x), length(fit$features) + 1)
  moved[cbind(found[1, ], found[2, ] + 1)] <- found[6, ]
  moved[, -1, drop = FALSE]
}

# The columns rule, n, value and weight, then the spread or the class counts, then what to expect.
describe_rules <- function(fit, rules, conditions, target) {
  classes <- aweml_classes(fit)
  stats <- rules$stats
  if (is.null(classes)) {
    n <- stats[1, ]
    value <- stats[2, ]
    details <- list(sd = sqrt(stats[3, ] / n))
  } else {
    n <- colSums(stats)
    value <- stats[cbind(target + 1L, seq_along(n))] / n
    details <- lapply(seq_along(classes), function(k) stats[k, ])
    names(details) <- paste0("n_", classes)
  }
  rule <- rule_labels(rules$conditions, condition_labels(fit, conditions, rules$conditions))
  expected <- if (fit$engine != "graph") expected_values(fit, rules$number, target + 1L)
  c(list(rule = rule, n = n, value = value, weight = rules$weight), details, expected)
}

# Columns that `extra` lacks are filled with NA.
append_partial_rows <- function(table, extra) {
  gaps <- rep(NA, length(extra[[1]]))
  Map(function(column, name) c(column, extra[[name]] %||% gaps), table, names(table))
}

sort_explanation <- function(table, last = logical(length(table$row))) {
  table <- lapply(table, `[`, order(table$row, last, -table$weight))
  cumulative <- as.double(unlist(lapply(split(table$weight, table$row), cumsum)))
  append(table, list(cumulative = cumulative), after = 5)
}

new_aweml_table <- function(columns, class, fit) {
  table <- new_table(columns, length(columns[[1]]))
  structure(table, class = c(class, "data.frame"), outcome = fit$blueprint$outcome$name)
}
