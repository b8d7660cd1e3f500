# What each row counts for, in both fitters. ?legible_weights states the rules. Evidence is a list:
#   weights       each row's weight in the fit, as given; 1 if none was
#   kind          "counts" if a weight is that many independent rows (also without weights),
#                 "sample" if it says how much of a population a row stands for (also for copies),
#                 or "relative" if it may say either that or how precise the row is
#   copy          for each row, the number of its set of copies; NULL if there are no copies
#   is_tied       with copies, whether each row's predictors also occur with another outcome
#   cluster       for each row, the number of its cluster, or NULL
#   unit          for each row, the number of the rows that are held out with it; NULL if none are
#   observations  the number of independent rows, apart from clusters
#   effective     how many equally weighted rows would say as much, if all are equally precise

# `x` is a list of predictors, which may have gaps. `frequency` says that the weights were declared
# to be counts. `discrete` says that `y` is a class or a count, for which whole weights may be.
row_evidence <- function(x, y, weights = NULL, frequency = FALSE, cluster = NULL,
                         discrete = is.factor(y)) {
  n <- length(y)
  may_count <- is.null(weights) || (discrete && is_whole(weights))
  weights <- weights %||% rep(1, n)
  cell <- row_numbers(c(x, if (!is.null(cluster)) list(cluster)), n)
  pattern <- if (max(cell, 0) == n) cell else row_numbers(list(cell, y), n)
  is_counted <- frequency | (may_count & !are_survey_weights(weights, pattern))
  has_copies <- are_copies(cell, pattern, y, if (is_counted) weights else rep(1, n))
  copy <- if (has_copies && max(pattern) < n) pattern
  evidence <- list(
    weights = weights, copy = copy, cluster = cluster, unit = cluster %||% copy,
    kind = evidence_kind(is_counted, has_copies, discrete),
    is_tied = if (!is.null(copy)) tabulate(cell)[cell] > tabulate(copy)[copy]
  )
  c(evidence, count_observations(evidence, y, discrete))
}

evidence_kind <- function(is_counted, has_copies, discrete) {
  if (is_counted && !has_copies) "counts" else if (is_counted || discrete) "sample" else "relative"
}

# The same for the result of read_training().
training_evidence <- function(training) {
  row_evidence(training$x, training$y, training$weights, training$frequency, training$cluster)
}

is_whole <- function(x) all(x == round(x))

# Equal rows get the same number, from 1 in order of appearance. Rows leave as soon as they are
# known to be single, so one continuous column ends the work.
row_numbers <- function(columns, n) {
  first <- rep(1L, n)
  tied <- seq_len(n)
  for (values in columns) {
    if (length(tied) == 0) break
    values <- .subset(values, tied)
    key <- first[tied] + (match(values, values) - 1) * as.double(n)
    earliest <- match(key, key)
    first[tied] <- tied[earliest]
    tied <- tied[tabulate(earliest, length(tied))[earliest] > 1]
  }
  cumsum(first == seq_len(n))[first]
}

sum_by <- function(values, numbers) {
  if (is.null(numbers)) values else as.vector(rowsum(values, numbers))
}

# A table of counts lists each distinct row a few times at most, and a long one has counts of 1.
are_survey_weights <- function(weights, pattern) {
  length(weights) >= 200 && min(weights) > 1 && max(pattern) < length(weights) / 2
}

# Whether equal rows are copies of one measurement, and not separate ones that happen to agree. Rows
# of a `cell` have equal predictors, and rows of a `pattern` have equal outcomes too.
are_copies <- function(cell, pattern, y, counts) {
  if (max(pattern, 0) == sum(counts)) {
    return(FALSE)
  }
  alike <- sum_by(counts, pattern)
  if (all(length(alike) >= 15, min(alike) > 1, is_whole(alike / min(alike)))) {
    return(TRUE)
  }
  outcomes <- sum_by(counts, row_numbers(list(y), length(y)))
  # A few cells can each have one outcome because the predictors decide it.
  if (max(cell) < if (is.factor(y) || length(outcomes) <= 2) 30 else 6) {
    return(FALSE)
  }
  others <- sum_by(counts, cell)[cell] - 1
  shared <- others > 0
  agreements <- (alike[pattern] - 1)[shared] / others[shared]
  agreement <- stats::weighted.mean(agreements, counts[shared])
  chance <- sum((outcomes / sum(outcomes))^2)
  # Predictors make outcomes agree more often than chance does, but not by this much.
  agreement > 10 * chance || 1 - agreement < 0.02 * (1 - chance) ||
    small_cells_agree(cell, shared, agreements, counts, chance)
}

# Copies of a table that has ties of its own show in its smaller cells, which seldom hold two
# measurements. Little evidence is lost if pairs are wrongly taken for copies, so they need less.
small_cells_agree <- function(cell, shared, agreements, counts, chance) {
  totals <- sum_by(counts, cell)
  usual <- stats::median(totals[totals > 1])
  is_small <- totals[cell][shared] <= usual
  cells <- sum(totals > 1 & totals <= usual)
  disagreement <- 1 - stats::weighted.mean(agreements[is_small], counts[shared][is_small])
  cells >= max(30, 0.15 * length(totals)) &&
    disagreement < (1 - chance) * if (usual <= 3) 0.35 else 0.02
}

count_observations <- function(evidence, y, discrete) {
  weights <- evidence$weights
  if (evidence$kind == "counts") {
    return(list(observations = sum(weights), effective = sum(weights)))
  }
  weights <- weights / max(weights)
  squares <- if (discrete) class_squares(y, weights) else 1
  totals <- sum_by(weights, evidence$copy)
  own <- if (is.null(evidence$copy)) totals else totals[evidence$copy]
  effective <- sum(weights) * sum(weights * squares) / sum(own * weights * squares)
  list(observations = length(totals), effective = min(effective, length(totals)))
}

# Each row's squared miss from the classes' shares. The rows of a rare class say the most, so their
# weights matter the most.
class_squares <- function(y, weights) {
  class <- row_numbers(list(y), length(y))
  if (max(class) == 1 || (!is.factor(y) && max(class) > 2)) {
    return(1)
  }
  shares <- sum_by(weights, class) / sum(weights)
  pmax(1 - 2 * shares + sum(shares^2), 1e-12)[class]
}
