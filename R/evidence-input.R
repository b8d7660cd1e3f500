#' Weights, copies, clusters and series
#'
#' [nsgp()] and [aweml()] count each row for what it is worth, in choosing a model and in every
#' error and interval that they report.
#'
#' @section Weights:
#' `weights` is a non-negative number for each row, or the bare name of a column, which `.` then
#' leaves out. A row of weight 0 is dropped.
#'
#' | weights | mean |
#' | --- | --- |
#' | a plain vector | how rows compare, as in [lm()]; its scale changes nothing |
#' | `hardhat::frequency_weights(n)` | the same as `n` equal rows |
#' | whole numbers, for classes or counts | rows or trials, as in [glm()], unless they are copies |
#'
#' For a numeric outcome, [nsgp()] takes plain weights to say how precise each row is, and gives the
#' errors of `lm()` and [nls()]. If the misses show that heavier rows are no more precise, and those
#' errors would be a fifth too small, the weights are read as a survey's. The errors are then a
#' sandwich, and the print says so.
#'
#' A formula fit with `keep_data = FALSE` keeps no weights. Given `data`, it computes them again.
#'
#' @section Copies:
#' Equal rows can be separate measurements that happen to agree, as in a table of counts, or copies
#' of one, as in a bootstrap sample. They are copies if rows with equal predictors agree in their
#' outcome far more often than chance allows, at least in the smaller sets of such rows, or if every
#' row is repeated alike. Copies add weight to a row but no evidence, and are held out together.
#' Whole weights that would make copies, as those of a survey do, are read in the same way.
#'
#' @section Clusters:
#' `cluster` names a column, such as the subject or the site, whose rows are not independent. It is
#' not a predictor. Whole clusters are held out, so a reported error is that for a new cluster.
#' A formula's constants are those of independent rows, and their standard errors are
#' cluster-robust. A column that is constant within clusters needs more proof to enter it.
#'
#' For a number or a count, formulas are compared under a random intercept for each cluster, so
#' that a small effect within subjects shows beside large differences between them. That is not done
#' if slopes differ much from cluster to cluster, or between clusters and within them.
#'
#' Without `cluster`, [nsgp()] looks for subjects or sites whose misses are alike. Rows that tie in
#' two finely measured predictors, or in the only one that has ties, then count as a cluster in the
#' choice and the intervals. Rows that only come one after another, each run in the order of a
#' predictor, count as one in the intervals alone, since the order of rows must not move the choice.
#'
#' @section Series:
#' [nsgp()] looks for correlation between consecutive misses: along the first date or time among the
#' predictors, or else in row order, unless the rows are sorted by the outcome. If there is some,
#' the print says so, and errors and intervals allow for it as first-order autoregression. Where the
#' rows form one series, the choice does too, and a clear season is offered as a trend with one or
#' two harmonics. Beyond its period, intervals also widen by how far the same formula, fitted to the
#' earlier rows, missed the later ones. A fit with `group` or `cluster` is not read as a series.
#'
#' @name legible_weights
NULL

# `cluster` is the name of a column, which is then no predictor, or a label for each row.
with_cluster <- function(source, cluster, call) {
  if (is.null(cluster)) {
    return(source)
  }
  if (is_string(cluster)) {
    if (!cluster %in% names(source$data) || cluster %in% source$outcome$columns) {
      problem <- "{.arg cluster} must name a column other than the outcome, not {.val {cluster}}."
      fail(problem, "argument", call)
    }
    is_other <- vapply(source$predictors, function(one) !identical(one$columns, cluster), NA)
    source$predictors <- source$predictors[is_other]
    source$cluster_name <- cluster
    cluster <- source$data[[cluster]]
  }
  if (!is.atomic(cluster) || !is.null(dim(cluster)) || length(cluster) != nrow(source$data)) {
    fail_argument(cluster, "the name of a column, or a label for each row", "cluster", call)
  }
  source$clusters <- cluster
  source
}

# The numbers of the clusters on some `rows` of a source, or NULL.
read_clusters <- function(source, rows, call) {
  if (is.null(source$clusters)) {
    return(NULL)
  }
  labels <- source$clusters[rows]
  if (anyNA(labels)) {
    fail(c(
      "{.arg cluster} is missing on {sum(is.na(labels))} row{?s}.",
      i = "Give each of them a label of its own, or remove them."
    ), "argument", call)
  }
  numbers <- row_numbers(list(labels), length(rows))
  if (max(numbers) < 2) fail("{.arg cluster} must have at least 2 clusters.", "argument", call)
  numbers
}

are_frequencies <- function(weights) inherits(weights, "hardhat_frequency_weights")

# The text of a quosure of weights, or NULL if it holds the values themselves.
weights_code <- function(weights) {
  expr <- rlang::quo_squash(weights)
  if (is.language(expr) && utils::object.size(expr) < 5000) deparse1(expr, backtick = TRUE)
}

# Stored weights as an argument, without needing hardhat.
as_weights <- function(weights, frequency) {
  if (isTRUE(frequency)) structure(weights, class = "hardhat_frequency_weights") else weights
}
