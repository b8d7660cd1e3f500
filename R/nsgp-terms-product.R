# A sum inside exp() is a product, and some of its terms read best as factors in front of it. `sum`
# is from fold_terms().

most_printed_cells <- 6

# Inside exp(), a coefficient times a logarithm is a power. The `frame` of `sum` gets those as
# factors, and each of their groups gets its `base`.
with_powers <- function(sum) {
  if (is.null(sum) || !endsWith(sum$frame[1], "exp(")) {
    return(sum)
  }
  powers <- character()
  for (k in seq_along(sum$groups)) {
    group <- sum$groups[[k]]
    term <- if (is.null(group$by) && group$text != "") parse_code(without_operator(group$text))
    if (!rlang::is_call(term, "log", n = 1)) next
    base <- as_operand(without_operator(factors_text(list("*" = term[[2]]))))
    sum$groups[[k]]$base <- base
    powers <- c(powers, sprintf("%s^%s * ", base, format_coefficient(group$written, 15)))
  }
  before <- substr(sum$frame[1], 1, nchar(sum$frame[1]) - nchar("exp("))
  sum$frame[1] <- paste0(before, paste(powers, collapse = ""), "exp(")
  sum
}

# In a short sum, the terms that are only levels become a number for each combination of those. That
# takes the place of the number in the `frame`, and the sum gets a sentence of its `cells`.
with_cells <- function(sum, fit) {
  if (is.null(sum$scale) || !startsWith(sum$frame[1], format_coefficient(sum$scale, 15))) {
    return(sum)
  }
  is_column <- function(term) term$type == "factor" && identical(term$code, term$columns)
  factors <- Filter(is_column, fit$blueprint$predictors)
  levels <- stats::setNames(lapply(factors, `[[`, "levels"), term_columns(factors))
  reads <- lapply(sum$groups, function(one) setdiff(all.vars(one$expr), sum$model$constants$name))
  are_levels <- vapply(reads, function(used) length(used) > 0 && all(used %in% names(levels)), NA)
  levels <- levels[names(levels) %in% unlist(reads[are_levels])]
  if (!prod(lengths(levels)) %in% 2:most_printed_cells || length(reads) >= least_tabled_terms) {
    return(sum)
  }
  grid <- expand.grid(levels)
  shifts <- replace(sum$model, "expr", list(add_up(lapply(sum$groups[are_levels], `[[`, "expr"))))
  values <- format_coefficient(sum$scale * exp(model_values(shifts, grid, nrow(grid))))
  cells <- split(do.call(paste, unname(grid)), factor(values, unique(values)))
  letter <- setdiff(c("a", "A", "a_"), model_columns(fit$blueprint))[1]
  sum$frame[1] <- sprintf("%s[%s] * exp(", letter, toString(names(levels)))
  cases <- paste(names(cells), "for", vapply(cells, toString, ""))
  sum$cells <- sprintf("%s is %s", letter, paste(cases, collapse = "; "))
  sum$groups <- sum$groups[!are_levels]
  sum
}
