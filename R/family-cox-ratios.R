#' Hazard ratios of a formula
#'
#' The effect of each column in a Cox formula, as a table for a paper.
#'
#' The comparison follows the formula. A straight line gives a ratio for a round step, a logarithm
#' one for a doubling, a threshold one for its two sides, and a category one for each set of levels
#' against the first. Any other curve is compared at its upper and lower quartiles, or further out
#' if it is flat between those.
#'
#' A column in a product has no single ratio. It gets one for each level of a category that it is
#' multiplied by, and otherwise one at the median of the other column. The intervals take the
#' formula's shape as given, as those of [confint.nsgp()] do.
#'
#' @inheritParams confint.nsgp
#' @param fit A fit from [nsgp()] to censored times.
#' @return A data frame of the `column`, the `comparison` in words, the `estimate`, and its
#'   `conf.low` and `conf.high`.
#' @seealso [legible_outcomes], `vignette("survival")`
#' @examplesIf rlang::is_installed("survival")
#' set.seed(1)
#' fit <- nsgp(survival::Surv(time, status == 2) ~ age + bili + albumin, survival::pbc,
#'   control = nsgp_control(generations = 20)
#' )
#' hazard_ratios(fit)
#' @export
hazard_ratios <- function(fit, which = NULL, level = 0.95, data = NULL) {
  level <- check_share(level)
  found <- open_uncertainty(engine_of(fit), which, data)
  if (is.null(found$ratios)) fail("{.arg fit} must be a fit to censored times.", "argument")
  ratio_table(found, level)
}

ratio_table <- function(found, level) {
  ratios <- found$ratios
  reach <- ratios$error * critical_value(level, found)
  data.frame(
    ratios[c("column", "comparison")],
    estimate = exp(ratios$log), conf.low = exp(ratios$log - reach),
    conf.high = exp(ratios$log + reach)
  )
}

most_printed_ratios <- 20

format_ratios <- function(fit) {
  all <- ratio_table(fit$uncertainty, 0.95)
  table <- utils::head(all, most_printed_ratios)
  write <- function(values) {
    decimals <- pmin(pmax(2, 1 - floor(log10(abs(log(table$estimate))))), 4)
    ifelse(
      values < 0.095 | values >= 99, sprintf("%.2g", values), sprintf("%.*f", decimals, values)
    )
  }
  numbers <- paste0("  ", align_columns(list(
    "hazard ratio" = write(table$estimate),
    "95% interval" = paste(write(table$conf.low), "to", write(table$conf.high))
  )))
  words <- encodeString(paste0(table$column, ": ", table$comparison))
  indent <- nchar(numbers[1]) + 4
  words <- vapply(strwrap(words, max(30, cli::console_width() - indent), simplify = FALSE),
    paste, "", collapse = paste0("\n", strrep(" ", indent))
  )
  if (nrow(table) > 0) {
    c(
      "", paste(numbers, c("for", words), sep = "  "),
      if (nrow(all) > nrow(table)) {
        sprintf("  ... and %d more: see hazard_ratios()", nrow(all) - nrow(table))
      }
    )
  }
}

# A row for each comparison in each column, with the `log` of its ratio and the `error` of that.
column_ratios <- function(fit, rows, found) {
  terms <- setdiff(formula_predictors(fit, found$formula), fit$blueprint$offsets)
  typical <- typical_values(terms, rows$part)
  summands <- lapply(signed_summands(rows$model$expr), all.vars)
  tables <- lapply(names(typical), function(column) {
    together <- unlist(Filter(function(own) column %in% own, summands))
    partners <- typical[setdiff(intersect(names(typical), together), column)]
    settings <- partner_settings(partners)
    tables <- lapply(settings, setting_ratios, column, typical[[column]], rows, found)
    with_settings(tables, settings)
  })
  empty <- data.frame(
    column = character(), comparison = character(), log = double(), error = double()
  )
  ratios <- do.call(rbind, c(list(empty), tables))
  take_rows(ratios, which(is.finite(ratios$log)))
}

# One table, whose comparisons name their `settings`. Those that give the same ratios share rows.
with_settings <- function(tables, settings) {
  key_of <- function(own) paste(own$comparison, sprintf("%.9g", own$log), collapse = "")
  keys <- vapply(tables, key_of, "")
  do.call(rbind, lapply(unname(split(seq_along(keys), match(keys, keys))), function(alike) {
    table <- tables[[alike[1]]]
    words_of <- function(name) vapply(settings[alike], function(own) value_words(own[[name]]), "")
    values <- vapply(names(settings[[1]]), function(name) toString(unique(words_of(name))), "")
    if (length(values) > 0 && !is.null(table)) {
      where <- paste(names(values), "=", values, collapse = " and ")
      table$comparison <- paste0(table$comparison, ", at ", where)
    }
    table
  }))
}

# Those of one column, where the columns that it is multiplied by have this `setting`.
setting_ratios <- function(setting, column, typical, rows, found) {
  usual <- lapply(rows$columns, `[`, 1)
  usual[names(setting)] <- setting
  at <- function(values) {
    columns <- replace(lapply(usual, rep, length(values)), column, list(values))
    model_slopes(rows$model, columns, length(values))
  }
  # A gap that is only filled in has no effect of its own.
  is_gap <- exact_code(call("is.na", as.name(column)))
  unfilled <- gsub(paste0("ifelse(", is_gap), "", exact_code(rows$model$expr), fixed = TRUE)
  pairs <- comparisons(
    rows$columns[[column]], rows$weights, typical, function(x) at(x)$value,
    grepl(is_gap, unfilled, fixed = TRUE)
  )
  if (length(pairs$words) > 0) {
    ends <- lapply(pairs[c("from", "to")], at)
    moves <- root_moves(rows$model, NULL, ends$to$slopes - ends$from$slopes, found$root)
    data.frame(
      column = column, comparison = pairs$words, log = ends$to$value - ends$from$value,
      error = row_norms(moves)
    )
  }
}

# Values for the columns that share a term with another: each level of one small category, and the
# usual value of the rest.
partner_settings <- function(partners) {
  usual <- lapply(partners, function(own) own$values[which.max(own$shares)])
  varied <- Position(function(own) length(own$values) %in% 2:4, partners)
  if (is.na(varied)) {
    return(list(usual))
  }
  values <- partners[[varied]]$values
  lapply(seq_along(values), function(k) replace(usual, varied, list(values[k])))
}

value_words <- function(values) {
  words <- if (is.numeric(values)) sprintf("%.4g", values) else as.character(values)
  replace(words, is.na(values), "missing")
}

# Pairs of a column's values, `from` and `to`, and their `words`. `effect` is the formula along it.
comparisons <- function(values, weights, typical, effect, has_gap_term) {
  if (typical$is_category) {
    return(level_comparisons(typical$values, effect(typical$values)))
  }
  known <- which(!is.na(values))
  pairs <- number_comparison(values[known], weights[known], effect)
  gap <- values[is.na(values)][1]
  if (has_gap_term && anyNA(values) && isTRUE(effect(gap) != effect(typical$values))) {
    words <- paste("missing against", value_words(typical$values))
    pairs <- list(
      from = c(pairs$from, typical$values), to = c(pairs$to, gap), words = c(pairs$words, words)
    )
  }
  pairs
}

level_comparisons <- function(levels, effects) {
  sets <- unname(split(seq_along(levels), match(effects, effects)))
  words <- vapply(sets, function(set) abridge(value_words(levels[set])), "")
  if (length(sets[[1]]) > 4) words[1] <- "the others"
  first <- vapply(sets, `[`, 0L, 1)
  list(
    from = levels[rep(1, length(sets) - 1)], to = levels[first[-1]],
    words = sprintf("%s against %s", words[-1], words[1])
  )
}

number_comparison <- function(values, weights, effect) {
  ranked <- order(values)
  is_last <- c(diff(as.double(values[ranked])) != 0, TRUE)
  seen <- values[ranked][is_last]
  changes <- diff(effect(seen))
  moves <- which(abs(changes) > 1e-9 * max(abs(changes)))
  is_even <- function(rates) diff(range(rates)) <= 1e-6 * max(abs(rates))
  shares <- cumsum(weights[ranked])[is_last] / sum(weights)
  quantile <- function(p) seen[pmin(findInterval(p, shares, left.open = TRUE) + 1, length(seen))]
  pair <- function(ends, words) list(from = ends[1], to = ends[2], words = words)
  # Closer values would lose the digits of their difference.
  grid <- unique(quantile(seq(0, 1, 0.01)))
  if (length(moves) == 0) {
    NULL
  } else if (length(moves) == 1) {
    ends <- seen[moves + 0:1]
    pair(ends, sprintf("%s or more against %s or less", value_words(ends[2]), value_words(ends[1])))
  } else if (is.numeric(seen) && is_even(diff(effect(grid)) / diff(grid))) {
    spread <- diff(quantile(c(0.16, 0.84))) / 2
    step <- 10^floor(log10(if (spread > 0) 3 * spread else diff(range(seen))))
    pair(seen[1] + c(0, step), paste("per", format(step, scientific = 5)))
  } else if (is.numeric(seen) && seen[1] > 0 && is_even(diff(effect(grid)) / diff(log(grid)))) {
    pair(seen[1] * 1:2, "per doubling")
  } else {
    ends <- lapply(c(0.25, 0.05, 0), function(p) quantile(c(p, 1 - p)))
    ends <- Find(function(own) diff(effect(own)) != 0, ends) %||% seen[moves[1] + 0:1]
    pair(ends, paste(rev(value_words(ends)), collapse = " against "))
  }
}
