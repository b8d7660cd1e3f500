#' Explain a formula's predictions, feature by feature
#'
#' Tells how far each column moves a row's prediction from that of a typical training row, which is
#' the `(baseline)`. With the baseline's, the contributions sum to `predict(type = "link")`.
#'
#' The typical row has the median of each number, and each level in its share of the training rows.
#' A term of one column is credited to that column. A term of several is shared among them by
#' Shapley's rule: a column gets the change that it makes on leaving its typical value, averaged
#' over the orders in which the columns can do so. Beyond three columns, only the rotations of the
#' formula's own order and their reverses are used.
#'
#' @param x,object A fit from [nsgp()] or, to print and plot, its explanation.
#' @param newdata The rows to explain. By default, the rows that the fit kept.
#' @param by `"feature"`.
#' @inheritParams confint.nsgp
#' @param rows,top The most rows to show, and the most features to draw for each.
#' @param ... `plot()` passes its arguments on to `autoplot()`. Other dots must be empty.
#' @return A data frame of class `nsgp_explanation`, largest first within each row, which `plot()`
#'   draws. It has the `row` of `newdata`, the `feature`, its `observed` value as text, its
#'   `contribution`, and the row's `prediction` on the scale of the link. A row that is predicted as
#'   `NA` has `NA` throughout.
#' @seealso [reasons()] for the largest contributions in words.
#' @examples
#' set.seed(1)
#' fit <- nsgp(mpg ~ wt + hp, mtcars, control = nsgp_control(generations = 30))
#' why <- explain(fit, mtcars[1, ])
#' why
#' sum(why$contribution)
#' predict(fit, mtcars[1, ])
#' @rawNamespace S3method(dplyr::explain, nsgp)
#' @export
explain.nsgp <- function(x, newdata = NULL, by = "feature", which = NULL, data = NULL, ...) {
  rlang::check_dots_empty()
  x <- open_nsgp(x)
  check_choice(by, "feature")
  member <- select_member(x, which)
  call <- rlang::current_env()
  table_of <- function(member) {
    contribution_table(formula_contributions(x, newdata, member, data, call))
  }
  table <- if (has_class_formulas(x$family)) {
    class_explanations(x, member, table_of)
  } else {
    table_of(member)
  }
  structure(table, class = c("nsgp_explanation", "data.frame"), outcome = link_name(x))
}

contribution_table <- function(found) {
  moved <- cbind(found$baseline + 0 * found$link, found$moved)
  observed <- lapply(found$columns, function(values) {
    if (is.numeric(values)) sprintf("%.7g", values) else as.character(values)
  })
  row <- as.vector(row(moved))
  table <- list(
    row = row, feature = c(baseline_label, names(observed))[col(moved)],
    observed = c(rep(NA_character_, nrow(moved)), unlist(observed, use.names = FALSE)),
    contribution = as.vector(moved), prediction = found$link[row]
  )
  sorted <- order(row, as.vector(col(moved)) > 1, -abs(table$contribution))
  new_table(lapply(table, `[`, sorted), length(row))
}

# The result of contribution_exprs(), with the `columns` of the new rows, their `link`, and the
# matrix of how far each column has `moved` it.
formula_contributions <- function(fit, newdata, member, data, call = caller_env()) {
  parts <- contribution_exprs(fit, member, data, call)
  given <- newdata %||% if (!is.null(data)) own_rows(fit, data, call)
  given <- data_or_kept(given, fit$data, "newdata", call)
  inputs <- formula_inputs(fit, member$formula, given, call = call)
  note_new_groups(fit, inputs$groups)
  link <- report_undefined(evaluate_formulas(member$predictor, inputs))
  moved <- outer(link, numeric(length(parts$features)))
  for (k in seq_along(parts$features)) {
    moved[, k] <- moved[, k] + evaluate_contribution(parts$features[[k]], inputs$columns)
  }
  c(parts, list(columns = inputs$columns[names(parts$features)], link = link, moved = moved))
}

link_name <- function(fit) {
  link <- fit$family$link
  if (link == "identity") predicted_name(fit) else sprintf("%s(%s)", link, predicted_name(fit))
}

# The part of an explanation for each of its first `rows`, or NULL if it has been cut up.
explained_rows <- function(x, rows, call = caller_env()) {
  if (nrow(x) > 0 && identical(names(x)[1:5], explanation_columns) && !anyNA(x$row)) {
    positions <- utils::head(unique(x$row), check_limit(rows, "rows", call))
    parts <- lapply(positions, function(position) x[x$row == position, , drop = FALSE])
    if (is.null(x[["class"]])) parts else lapply(parts, likeliest_contrast)
  }
}

explanation_columns <- c("row", "feature", "observed", "contribution", "prediction")

#' @rdname explain.nsgp
#' @export
print.nsgp_explanation <- function(x, rows = 3, ...) {
  parts <- explained_rows(x, rows)
  if (is.null(parts)) {
    return(NextMethod())
  }
  for (part in parts) {
    if (part$row[1] != x$row[1]) cat("\n")
    if (anyNA(part$prediction)) {
      cat("Row ", part$row[1], " has no prediction.\n", sep = "")
    } else {
      cat(explanation_heading(part), "\n", sep = "")
      cat_contributions(part)
    }
  }
  hidden <- length(unique(x$row)) - length(parts)
  if (hidden > 0) cat("\n... and", counted(hidden, "more row"), "(see print(rows = Inf))\n")
  invisible(x)
}

#' @rdname explain.nsgp
#' @export
autoplot.nsgp_explanation <- function(object, top = 15, rows = 4, ...) {
  rlang::check_dots_empty()
  parts <- Filter(function(part) !anyNA(part$prediction), explained_rows(object, rows))
  if (length(parts) == 0) {
    fail("{.arg object} must be a whole table from {.fn explain}, of rows with a prediction.")
  }
  plot_waterfall(parts, check_limit(top))
}

#' @rdname explain.nsgp
#' @export
plot.nsgp_explanation <- function(x, ...) draw_autoplot(x, ...)
