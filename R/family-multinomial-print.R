# One formula a class, as people read it.

# The chosen formula as a table of terms by classes, or under a template as a line for each class.
format_class_table <- function(fit) {
  star <- select_member(fit, NULL)
  name <- fit$blueprint$outcome$name
  levels <- encodeString(shorten_label(fit$blueprint$outcome$levels, 24))
  formulas <- class_formulas(parse_code(star$label))
  heading <- sprintf(
    "P(%s = class) is in proportion to exp(score), where each class's score is", name
  )
  if (!is.null(fit[["template"]])) {
    texts <- vapply(formulas, function(own) without_operator(factors_text(list("*" = own))), "")
    lines <- beside_numbers(paste0("  ", format(levels, justify = "right")), texts)
    return(c(wrap_sentences(paste0(heading, ":")), "", lines))
  }
  constants <- star$constants[[1]]
  terms <- unique(constants$term)
  cells <- matrix(".", length(terms), length(levels))
  places <- cbind(
    match(constants$term, terms), match(constants$class, fit$blueprint$outcome$levels)
  )
  cells[places] <- format_coefficient(written_coefficients(formulas), 15)
  ranked <- order(terms == "", -term_spreads(fit, star, terms))
  labels <- with_written_factors(
    replace(terms, terms == "", "(Intercept)"), fit$blueprint$predictors
  )
  columns <- stats::setNames(lapply(seq_along(levels), function(k) cells[ranked, k]), levels)
  # Classes that do not fit beside the terms go in a further block.
  widths <- pmax(nchar(levels), apply(nchar(cells), 2, max)) + 2
  room <- max(cli::console_width() - min(max(nchar(labels)), 30) - 2, widths)
  blocks <- split(columns, Reduce(function(before, width) {
    if (before %% room + width < room) {
      before + width
    } else {
      (before %/% room + 1) * room + min(width, room - 1)
    }
  }, widths, 0, accumulate = TRUE)[-1] %/% room)
  tables <- lapply(blocks, function(block) {
    c("", beside_numbers(paste0("  ", align_columns(block)), c("term", labels[ranked])))
  })
  c(
    wrap_sentences(paste(heading, "the sum of its column times the terms:")),
    unlist(tables, use.names = FALSE)
  )
}

# The signed number in front of each term, class after class.
written_coefficients <- function(formulas) {
  unlist(lapply(formulas[!vapply(formulas, identical, NA, 0)], function(own) {
    terms <- signed_terms(own)
    sizes <- vapply(terms, function(term) eval(product_factors(term)[[1]], baseenv()), 0)
    attr(terms, "signs") * sizes
  }), use.names = FALSE)
}

# How far each term moves the classes apart. Without the rows, all are alike.
term_spreads <- function(fit, star, terms) {
  constants <- star$constants[[1]]
  vapply(terms, function(term) {
    if (term == "" || is.null(fit$data)) {
      return(0)
    }
    rows <- evenly_spaced(seq_len(nrow(fit$data)), 5000)
    values <- evaluate_text(term, model_inputs(list(expr = parse_code(term)), fit$data, rows))
    stats::sd(values) * diff(range(0, constants$value[constants$term == term]))
  }, 0)
}

# As rival_labels().
class_rival_labels <- function(fit, listed) {
  terms <- lapply(listed$constants, function(own) setdiff(own$term, ""))
  own <- terms[[which(listed$chosen)]]
  labels <- unlist(Map(function(others, count) {
    changes <- Filter(length, list(without = setdiff(own, others), with = setdiff(others, own)))
    if (length(others) == 0) {
      "the classes' shares"
    } else if (length(changes) == 0) {
      sprintf("the same terms, with %d constants", count)
    } else if (sum(lengths(changes)) <= min(3, length(others))) {
      paste(names(changes), vapply(changes, paste, "", collapse = " and "), collapse = ", ")
    } else {
      sprintf("%s, with %d constants", counted(length(others), "term"), count)
    }
  }, terms, listed$n_constants))
  is_twin <- labels %in% labels[duplicated(labels)] & !endsWith(labels, "constants")
  labels[is_twin] <- sprintf("%s, in %d constants", labels, listed$n_constants)[is_twin]
  replace(with_written_factors(labels, fit$blueprint$predictors), listed$chosen, "the table above")
}

# For each of the `members`, its terms without their constants.
class_term_labels <- function(fit, members) {
  terms <- lapply(members$constants, function(own) setdiff(own$term, ""))
  labels <- with_written_factors(
    vapply(terms, paste, "", collapse = " + "), fit$blueprint$predictors
  )
  ifelse(
    lengths(terms) > 0, labels,
    if (is.null(fit[["template"]])) "the classes' shares" else "the template"
  )
}

# The softmax, and then each class's score. `typeset(texts)` gives the LaTeX of formulas.
class_latex <- function(fit, expr, typeset) {
  scores <- typeset(vapply(unname(class_formulas(expr)), exact_code, ""))
  classes <- vapply(fit$blueprint$outcome$levels, escape_latex, "")
  scores <- sprintf("s_{\\textrm{%s}} = %s", classes, scores)
  paste(c("\\frac{e^{s_k}}{\\sum_j e^{s_j}}", scores), collapse = ",\\quad\\allowbreak ")
}

# The member with one formula as its `predictor`: the classes' own times these `weights`.
class_contrast <- function(member, weights) {
  formulas <- class_formulas(parse_code(member$predictor))
  parts <- Map(
    function(weight, own) call("*", as.double(weight), call("(", own)), weights, formulas
  )
  member$predictor <- exact_code(add_up(unname(parts[weights != 0])))
  member
}

# For reasons: the score of the `adverse` class, less the mean of the others'.
adverse_contrast <- function(fit, member, adverse, call) {
  if (!has_class_formulas(fit$family)) {
    return(member)
  }
  levels <- fit$blueprint$outcome$levels
  is_adverse <- seq_along(levels) == check_adverse(adverse, levels, call)$column
  class_contrast(member, ifelse(is_adverse, 1, -1 / (length(levels) - 1)))
}

# The explanation of each class's score, with that `class`. `table_of(member)` explains one formula.
class_explanations <- function(fit, member, table_of) {
  levels <- fit$blueprint$outcome$levels
  tables <- lapply(seq_along(levels), function(k) {
    own <- class_contrast(member, seq_along(levels) == k)
    table <- if (k == 1) table_of(own) else without_input_notes(table_of(own))
    replace(table, "class", list(factor(rep(levels[k], nrow(table)), levels)))
  })
  table <- do.call(rbind, tables)
  pick_rows(table, order(table$row))
}

# One row's explanations for all classes, as that of its likeliest class against the next.
likeliest_contrast <- function(part) {
  scores <- tapply(part$prediction, part$class, `[`, 1)
  top <- names(scores)[order(-scores)[1:2]]
  signs <- (part$class == top[1]) - (part$class == top[2])
  part <- part[signs != 0, ]
  totals <- rowsum(part$contribution * signs[signs != 0], part$feature, reorder = FALSE)
  part <- part[!duplicated(part$feature), ]
  part[c("contribution", "prediction")] <- list(as.vector(totals), sum(totals))
  part$class <- NULL
  part <- part[order(seq_len(nrow(part)) > 1, -abs(part$contribution)), ]
  structure(part, outcome = sprintf("log odds of %s against %s", top[1], top[2]))
}
