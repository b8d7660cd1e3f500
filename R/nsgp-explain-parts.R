# A formula's linear predictor as a baseline plus one expression for each column. explain()
# evaluates these, and the exports translate them, so all give the same reasons.

# A list of the `baseline`, the expressions of the `features`, and their `typical` values. A
# contribution under `negligible` may be only rounding.
contribution_exprs <- function(fit, member, data = NULL, call = caller_env()) {
  typical <- member_typical(fit, member, data, call)
  summands <- signed_summands(parse_code(member$predictor))
  columns <- lapply(summands, function(summand) intersect(all.vars(summand), names(typical)))
  baseline <- negligible <- 0
  features <- lapply(typical, function(column) NULL)
  for (k in seq_along(summands)) {
    start <- at_typical(summands[[k]], typical)
    if (!is.finite(start)) start <- 0
    baseline <- baseline + start
    negligible <- negligible + 1e-10 * abs(start)
    for (name in columns[[k]]) {
      share <- shapley_share(summands[[k]], name, typical[columns[[k]]], start)
      features[[name]] <- c(features[[name]], share)
    }
  }
  features <- lapply(Filter(length, features), add_up)
  list(
    baseline = baseline, features = features, typical = typical[names(features)],
    negligible = negligible
  )
}

add_up <- function(exprs) Reduce(function(left, right) call("+", left, right), exprs)

# The summands of an expression, each with its sign and with any number that multiplies their sum.
signed_summands <- function(expr, factor = 1) {
  expr <- without_parentheses(expr)
  operands <- if (is.call(expr)) as.list(expr)[-1]
  if (rlang::is_call(expr, c("+", "-"))) {
    signs <- c(if (length(operands) == 2) 1, if (call_head(expr) == "-") -1 else 1)
    return(do.call(c, Map(signed_summands, operands, factor * signs)))
  }
  if (rlang::is_call(expr, "*") && is.numeric(unwrap(operands[[1]]))) {
    return(signed_summands(operands[[2]], factor * unwrap(operands[[1]])))
  }
  list(if (factor == 1) expr else call("*", factor, expr))
}

# The mean change in a summand when the column `name` leaves its typical value. The rotations of the
# columns and their reverses are all the orders of up to three, and stay few for more.
shapley_share <- function(summand, name, typical, start) {
  count <- length(typical)
  if (count == 1) {
    return(call("-", summand, start))
  }
  # Some of a row's values may not go with the typical ones of the others, as in log(a - b).
  value_with <- function(own) {
    partial <- at_typical(summand, typical[!names(typical) %in% own])
    if (length(own) == 0) {
      start
    } else if (length(own) == count) {
      summand
    } else {
      call("if_undefined", partial, start)
    }
  }
  place <- match(name, names(typical)) - 1
  orders <- expand.grid(n_before = seq_len(count) - 1, way = c(-1, 1))
  befores <- Map(function(n_before, way) {
    names(typical)[sort((place + way * seq_len(n_before)) %% count) + 1]
  }, orders$n_before, orders$way)
  add_up(lapply(unique(befores), function(before) {
    share <- mean(vapply(befores, identical, NA, before))
    call("*", share, call("-", value_with(c(before, name)), value_with(before)))
  }))
}

# An expression in which each largest part that reads one `typical` column is its mean over that
# column's typical values. What then reads no column is worked out.
at_typical <- function(expr, typical) {
  columns <- all.vars(expr)
  if (length(columns) == 1 && columns %in% names(typical)) {
    own <- typical[[columns]]
    values <- evaluate_contribution(expr, stats::setNames(list(own$values), columns))
    if (is.factor(values)) values <- as.character(values)
    has_mean <- is.numeric(values) || is.logical(values)
    return(if (has_mean) sum(own$shares * values) else values[which.max(own$shares)])
  }
  if (is.call(expr) && any(columns %in% names(typical))) {
    expr <- as.call(c(expr[[1]], lapply(as.list(expr)[-1], at_typical, typical)))
  }
  if (length(all.vars(expr)) == 0) evaluate_contribution(expr, list()) else expr
}

evaluate_contribution <- function(expr, columns) {
  scope <- rlang::env(formula_scope(), if_undefined = function(a, b) ifelse(is.finite(a), a, b))
  suppressWarnings(eval(expr, columns, scope))
}

member_typical <- function(fit, member, data, call) {
  terms <- formula_predictors(fit, member$formula, call)
  kept <- fit[["typical"]]
  if (is.null(data) && is.null(fit$data) && all(term_columns(terms) %in% names(kept))) {
    return(as.list(kept)[term_columns(terms)])
  }
  typical_values(terms, training_part(fit, data, call))
}

# For each column of the `terms`, its typical `values` and their `shares`: every level of a
# category, or the one median of anything else.
typical_values <- function(terms, part) {
  columns <- as_doubles(lapply(.subset(part$data, term_columns(terms)), `[`, part$rows))
  factors <- Filter(function(term) term$type == "factor" && length(term$columns) == 1, terms)
  n_levels <- lengths(lapply(factors, `[[`, "levels"))
  names(n_levels) <- term_fields(factors, "columns")
  Map(function(values, name) {
    distinct <- sort(unique(values), method = "radix", na.last = TRUE)
    shares <- as.vector(rowsum(part$weights, match(values, distinct))) / sum(part$weights)
    is_category <- is.factor(values) || is.character(values) ||
      length(distinct) <= max(2, n_levels[name], na.rm = TRUE)
    if (is_category) {
      return(list(values = distinct, shares = shares, is_category = TRUE))
    }
    known <- cumsum(shares[!is.na(distinct)])
    middle <- findInterval(known[length(known)] * (0.5 + c(-1e-9, 1e-9)), known) + 1
    list(values = mean(distinct[middle]), shares = 1, is_category = FALSE)
  }, columns, names(columns))
}
