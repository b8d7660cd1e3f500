# Constants that differ by group. A model that has some also has a `group`: the `code` that gives a
# row's group, the `name` for people, and the `levels`. A group that is not among the levels is new,
# and gets each constant's typical value.

group_term <- function(fit) fit$blueprint$predictors[[fit[["group"]]$term]]

is_by_group <- function(constants) constants$role == "by group"

with_group <- function(model, fit) {
  if (any(is_by_group(model$constants))) {
    term <- group_term(fit)
    model$group <- list(
      code = parse_code(term$code), name = quote_name(term$columns[1]), levels = fit$group$levels
    )
  }
  model
}

# The position of the group's term among formula_terms(), if the text of `formula` looks groups up.
group_used <- function(fit, formula) {
  if (grepl("[match(", formula, fixed = TRUE)) fit[["group"]]$term
}

without_group_term <- function(terms, fit) {
  Filter(function(term) is.null(fit[["group"]]) || !identical(term, group_term(fit)), terms)
}

group_labels <- function(group, columns) as.character(eval(group$code, columns, formula_scope()))

# NA for a new group.
group_positions <- function(group, columns) match(group_labels(group, columns), group$levels)

# For each constant that differs, its value in each group.
group_values <- function(model) {
  differs <- is_by_group(model$constants)
  stats::setNames(as.list(model$constants[["groups"]])[differs], model$constants$name[differs])
}

# A list of the constants' `values`, in which those that differ have one for each row.
row_constants <- function(model, columns, values = fitted_values_of(model$constants)) {
  values <- as.list(values)
  if (!is.null(model$group)) {
    positions <- group_positions(model$group, columns)
    own <- group_values(model)
    values[names(own)] <- Map(function(own, typical) {
      replace(own[positions], is.na(positions), typical)
    }, own, values[names(own)])
  }
  values
}

# The linear predictor with numbers for all its constants.
grouped_expr <- function(model) {
  values <- as.list(fitted_values_of(model$constants))
  levels <- model$group$levels
  position <- call("match", model$group$code, vector_call(levels), length(levels) + 1L)
  own <- group_values(model)
  values[names(own)] <- Map(function(own, typical) {
    call("[", vector_call(c(own, typical)), position)
  }, own, values[names(own)])
  cast_symbols(model$expr, values)
}

typical_text <- function(model) {
  exact_code(cast_symbols(model$expr, as.list(fitted_values_of(model$constants))))
}

# Writes b1 as b1[Subject] wherever it differs by group.
with_group_subscripts <- function(text, model) {
  words <- gregexpr("\"([^\"\\\\]|\\\\.)*\"|`[^`]*`|[[:alnum:]._]+[(]?", text)
  regmatches(text, words) <- lapply(regmatches(text, words), function(found) {
    differs <- found %in% quote_name(names(group_values(model)))
    replace(found, differs, sprintf("%s[%s]", found[differs], model$group$name))
  })
  text
}

# The fitted constants, with a row for each group of one that differs. A covariance's root has the
# same rows.
model_parameters <- function(model) {
  constants <- model$constants[model$constants$role != "fixed", ]
  if (is.null(model$group)) {
    return(constants)
  }
  differs <- is_by_group(constants)
  rows <- rep(seq_along(differs), ifelse(differs, length(model$group$levels), 1))
  parameters <- take_rows(constants[names(constants) != "groups"], rows)
  parameters$value[differs[rows]] <- unlist(group_values(model), use.names = FALSE)
  parameters$group <- NA_character_
  parameters$group[differs[rows]] <- model$group$levels
  parameters
}

note_new_groups <- function(fit, labels) {
  new <- setdiff(labels[!is.na(labels)], fit$group$levels)
  if (length(new) > 0) {
    caution(c(
      "New groups get the typical constants: {list_groups(fit, new)}.",
      i = "To fit their own from a few rows, give those to {.fn predict} as {.arg calibrate}."
    ), "new_group")
  }
}

list_groups <- function(fit, labels) {
  list_levels(stats::setNames(list(labels), group_term(fit)$columns[1]))
}

# Sentences for print() and summary().
describe_groups <- function(fit, member) {
  if (is.null(fit[["group"]])) {
    return(NULL)
  }
  model <- member_model(fit, member)
  groups <- paste("the", format_count(length(fit$group$levels)), "groups")
  if (is.null(model$group)) {
    return(sprintf("All the constants are shared by %s.", groups))
  }
  own <- group_values(model)
  ranges <- sprintf(
    "%s runs from %.4g to %.4g and is typically %.4g", names(own), vapply(own, min, 0),
    vapply(own, max, 0), fitted_values_of(model$constants)[names(own)]
  )
  sprintf("Across %s, %s.", groups, paste(ranges, collapse = "; "))
}
