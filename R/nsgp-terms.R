# A plain formula as a reader takes it: one term at a time, with the terms that differ only in their
# levels folded into one constant by level.

# From this many terms on, a sum is printed as a table.
least_tabled_terms <- 5

# The operands of the outermost sum, each with its sign as an attribute of the list.
signed_terms <- function(expr, sign = 1) {
  if (!rlang::is_call(expr, c("+", "-", "("))) {
    return(structure(list(expr), signs = sign))
  }
  operands <- as.list(expr)[-1]
  signs <- rep(sign, length(operands))
  if (rlang::is_call(expr, "-")) signs[length(signs)] <- -sign
  parts <- Map(signed_terms, operands, signs)
  structure(unlist(parts, recursive = FALSE), signs = unlist(lapply(parts, attr, "signs")))
}

# The operands of a product, named by the operator before each.
product_factors <- function(expr) {
  if (!rlang::is_call(expr, c("*", "/"), n = 2)) {
    return(list("*" = expr))
  }
  c(product_factors(expr[[2]]), stats::setNames(list(expr[[3]]), call_head(expr)))
}

# Each factor with its operator, as in " * x / z".
factors_text <- function(factors) {
  texts <- vapply(factors, deparse1, "", backtick = TRUE)
  texts <- gsub('("(\\\\.|[^"\\\\])*"|`[^`]*`)(*SKIP)(*F)|/', " / ", texts, perl = TRUE)
  paste(sprintf(" %s %s", names(factors), texts), collapse = "")
}

without_operator <- function(text) sub("^ /", "1 /", sub("^ [*] ", "", text))

# The `terms` of a label, and the `frame` about their sum, with "%s" in its place.
split_label <- function(label, fit) {
  link <- strsplit(paste0(with_inverse_link("\n", fit$family), " "), "\n")[[1]]
  inside <- substr(label, nchar(link[1]) + 1, nchar(label) - nchar(link[2]) + 1)
  parts <- split_predictor(parse_code(inside), length(fit$blueprint$offsets))
  offsets <- vapply(parts$offsets, function(term) factors_text(list("+" = term)), "")
  scale <- if (!is.null(parts$scale)) c(paste(format_coefficient(parts$scale, 15), "* exp("), ")")
  parts$frame <- c(
    paste0(link[1], scale[1]), paste0(scale[2], paste(offsets, collapse = ""), trimws(link[2]))
  )
  parts
}

# Under a log link that the search chose, the terms are those inside `scale * exp()`.
split_predictor <- function(expr, n_offsets, constants = NULL) {
  is_number <- function(factor) is.numeric(factor) || deparse1(factor) %in% constants
  terms <- signed_terms(expr)
  own <- seq_len(max(length(terms) - n_offsets, 1))
  parts <- list(terms = terms[own], signs = attr(terms, "signs")[own], offsets = terms[-own])
  factors <- product_factors(terms[[1]])
  is_scaled <- identical(names(factors), c("*", "*")) && rlang::is_call(factors[[2]], "exp")
  if (is_scaled && all(length(own) == 1, is_number(factors[[1]]), parts$signs > 0)) {
    terms <- signed_terms(factors[[2]][[2]])
    parts[c("terms", "signs", "scale")] <- list(c(terms), attr(terms, "signs"), factors[[1]])
  }
  parts
}

is_written_number <- function(expr) is.numeric(unwrap(expr))

# A label's terms without their coefficients, named by their spelling without any number.
label_terms <- function(label, fit) {
  texts <- vapply(split_label(label, fit)$terms, function(term) {
    factors <- product_factors(term)
    without_operator(factors_text(if (is_written_number(factors[[1]])) factors[-1] else factors))
  }, "")
  texts <- texts[texts != ""]
  number <- '"[^"]*"(*SKIP)(*F)|(?<![\\w.])[0-9][0-9.]*(e[-+][0-9]+)?'
  stats::setNames(texts, gsub(number, "#", texts, perl = TRUE))
}

# The `frame` and the `groups` of a member, or NULL unless it is a sum with a coefficient for each
# term. A group has the `text` that follows its coefficient, the `expr` of its terms in the model,
# and for each of its `levels` a row of `contrasts`, which makes the coefficient from the constants.
fold_terms <- function(fit, member) {
  if (any(!identical(member[["reading"]], "plain"), has_structure(fit), is.na(member$model))) {
    return(NULL)
  }
  model <- member_model(fit, member)
  values <- fitted_values_of(model$constants)
  shown <- split_label(member$label, fit)
  parts <- split_predictor(model$expr, length(fit$blueprint$offsets), model$constants$name)
  factors <- lapply(parts$terms, product_factors)
  written <- lapply(shown$terms, product_factors)
  parts$names <- vapply(factors, function(own) deparse1(own[[1]]), "")
  has_coefficients <- c(
    parts$names %in% names(values) | vapply(parts$terms, is_written_number, NA),
    vapply(written, function(own) is_written_number(own[[1]]), NA)
  )
  if (!identical(lengths(factors), lengths(written)) || !all(has_coefficients)) {
    return(NULL)
  }
  parts$written <- shown$signs * vapply(written, function(own) unwrap(own[[1]]), 0)
  keys <- level_keys(factors, written, fit$blueprint$predictors)
  keys <- split(keys, factor(keys$group, unique(keys$group)))
  groups <- lapply(keys, term_group, parts, values, fit$blueprint$predictors)
  list(frame = shown$frame, scale = shown$scale, groups = unname(groups), model = model)
}

term_group <- function(keys, parts, values, predictors) {
  own <- lapply(parts[c("terms", "signs", "names", "written")], `[`, keys$place)
  pattern <- if (nrow(keys) > 1) level_patterns(keys$levels, predictors[[max(keys$term)]])
  members <- pattern$members %||% diag(1)
  contrasts <- members %*% (outer(own$names, names(values), "==") * own$signs)
  signed <- Map(function(term, sign) call("*", sign, term), own$terms, own$signs)
  list(
    text = keys$text[1], by = pattern$name, levels = pattern$levels, contrasts = contrasts,
    values = drop(contrasts %*% values), written = own$written,
    expr = Reduce(function(first, second) call("+", first, second), signed)
  )
}

test_levels <- function(test) if (length(test) == 3) eval(test[[3]], baseenv()) else NA

# A row for each term: its `place`, its `group`, the `text` that the group shares, and the `levels`
# of the predictor `term` in which the group's members differ.
level_keys <- function(factors, written, predictors) {
  codes <- vapply(predictors, function(term) {
    if (term$type == "factor") deparse1(unwrap(parse_code(bare_code(term)))) else ""
  }, "")
  options <- do.call(rbind, lapply(seq_along(factors), function(place) {
    tests <- lapply(factors[[place]], unwrap)
    term <- vapply(tests, function(test) {
      is_test <- rlang::is_call(test, c("==", "%in%", "is.na"))
      if (is_test) match(deparse1(unwrap(test[[2]])), codes, 0L) else 0L
    }, 0L)
    at <- c(1, which(term > 0))
    new_table(list(
      place = rep(place, length(at)), term = unname(term[at]),
      text = vapply(at, function(k) factors_text(written[[place]][-c(1, k)]), ""),
      levels = lapply(at, function(k) if (k > 1) test_levels(tests[[k]]))
    ), length(at))
  }))
  keys <- options[options$term == 0, ]
  keys$group <- keys$place
  is_free <- rep(TRUE, nrow(keys))
  for (row in which(options$term > 0)) {
    # The intercept stays apart.
    is_base <- options$term == 0 & options$text != ""
    own <- options[options$text == options$text[row] & is_free[options$place] &
      (options$term == options$term[row] | is_base), ]
    if (nrow(own) < 2 || all(own$term == 0)) next
    keys[own$place, ] <- cbind(own, group = own$place[1])
    is_free[own$place] <- FALSE
  }
  keys
}

# The `levels` that share a coefficient, and which of the `sets` each such class is a member of.
level_patterns <- function(sets, term) {
  known <- replace(term$levels, term$levels %in% term$fill, NA)
  members <- vapply(sets, function(set) is.null(set) | known %in% set, logical(length(known)))
  key <- apply(members, 1, paste, collapse = " ")
  list(
    name = term$name, levels = unname(split(term$levels, factor(key, unique(key)))),
    members = members[!duplicated(key), , drop = FALSE]
  )
}

# Levels that are numbers follow their factor's `name`, so that they do not read as coefficients.
level_names <- function(group, name = NULL) {
  vapply(group$levels, function(levels) {
    others <- length(levels) > 6 && length(levels) == max(lengths(group$levels)) &&
      sum(lengths(group$levels) == length(levels)) == 1
    named <- paste(c(if (grepl("^[-0-9]", levels[1])) name, toString(levels)), collapse = " ")
    if (others) sprintf("the other %d", length(levels)) else named
  }, "")
}

# Each group's text, with a letter for each constant by level.
with_letters <- function(groups, fit) {
  free <- setdiff(c(letters[-1], paste0("b_", letters)), model_columns(fit$blueprint))
  is_folded <- !vapply(groups, function(group) is.null(group$by), NA)
  groups[is_folded] <- Map(function(group, letter) {
    c(group, list(letter = letter, lookup = sprintf("%s[%s]%s", letter, group$by, group$text)))
  }, groups[is_folded], free[seq_len(sum(is_folded))])
  groups
}

format_coefficient <- function(values, digits = 3) sprintf("%.15g", signif(values, digits))

is_intercept_group <- function(group) group$text == "" && is.null(group$by)

# The lines that show a formula: as a table if it is a long sum, and otherwise as an equation.
format_star <- function(fit, star) {
  sum <- with_powers(with_cells(fold_terms(fit, star), fit))
  all <- with_letters(sum$groups, fit)
  groups <- Filter(function(group) is.null(group$base), all)
  folded <- Filter(function(group) !is.null(group$by), groups)
  if (sum(!vapply(groups, is_intercept_group, NA)) >= least_tabled_terms) {
    whole <- paste(predicted_name(fit), "=", paste(sum$frame, collapse = "the sum of these terms"))
    return(c(whole, "", format_term_table(fit, star, all, sum$model)))
  }
  if (length(folded) == 0 && length(groups) == length(all) && is.null(sum$cells)) {
    return(format_equation(fit, star$label))
  }
  pieces <- vapply(groups, function(group) {
    if (!is.null(group$by)) {
      return(paste(" +", group$lookup))
    }
    sign <- if (group$written < 0) " - " else " + "
    paste0(sign, format_coefficient(abs(group$written), 15), group$text)
  }, "")
  text <- sub("^ - ", "-", sub("^ [+] ", "", paste(pieces, collapse = "")))
  values <- vapply(folded, function(group) {
    cases <- paste(format_coefficient(group$values), "for", level_names(group, group$by))
    sprintf("%s is %s", group$letter, paste(cases, collapse = "; "))
  }, "")
  values <- c(sum$cells, values)
  c(
    format_equation(fit, sub(" * exp()", "", paste(sum$frame, collapse = text), fixed = TRUE)),
    wrap_sentences(paste(ifelse(seq_along(values) == 1, "where", "and"), values), indent = 2)
  )
}

# Each group's variance over the rows, as a share of their total. NULL without the rows.
term_shares <- function(fit, groups, model) {
  if (is.null(fit$data)) {
    return(NULL)
  }
  rows <- evenly_spaced(seq_len(nrow(fit$data)), 20000)
  columns <- model_inputs(model, fit$data, rows)
  weights <- fit$split$weights[rows] %||% rep(1, length(rows))
  spreads <- vapply(groups, function(group) {
    values <- model_values(replace(model, "expr", list(group$expr)), columns, length(rows))
    values <- values - stats::weighted.mean(values, weights, na.rm = TRUE)
    row_norms(t(sqrt(weights) * replace(values, is.na(values), 0)))
  }, 0)
  (spreads / max(spreads))^2 / sum((spreads / max(spreads))^2)
}

format_term_table <- function(fit, star, groups, model) {
  uncertainty <- if (can_measure(fit, star)) member_uncertainty(fit, star)
  shares <- term_shares(fit, groups, model)
  is_intercept <- vapply(groups, is_intercept_group, NA)
  ranked <- order(is_intercept, -(shares %||% -seq_along(groups)))
  cells <- do.call(rbind, lapply(ranked, function(k) {
    group <- groups[[k]]
    intervals <- rep("", length(group$values))
    if (!is.null(uncertainty)) {
      reach <- row_norms(group$contrasts %*% uncertainty$root) *
        critical_value(0.95, uncertainty, fit$family)
      ends <- lapply(c(-1, 1), function(side) format_coefficient(group$values + side * reach))
      intervals <- ifelse(is.finite(reach) & reach > 0, paste(ends[[1]], "to", ends[[2]]), "")
    }
    share <- if (is.null(shares) || is_intercept[k]) "" else format_term_share(shares[k])
    if (is.null(group$by)) {
      name <- if (is_intercept[k]) "(Intercept)" else without_operator(group$text)
      if (!is.null(group$base)) name <- sprintf("(Exponent of %s)", group$base)
      return(c(format_coefficient(group$written, 15), intervals, share, name))
    }
    rbind(
      c("", "", share, group$lookup),
      cbind(format_coefficient(group$values), intervals, "", paste(" ", level_names(group)))
    )
  }))
  columns <- list(coefficient = cells[, 1], "95% interval" = cells[, 2], share = cells[, 3])
  numbers <- paste0("  ", align_columns(Filter(function(cells) any(cells != ""), columns)))
  beside_numbers(numbers, c("term", cells[, 4]))
}

format_term_share <- function(share) if (share < 0.005) "<1%" else sprintf("%.0f%%", 100 * share)
