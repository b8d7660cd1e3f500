# How a template and groups enter a search, and how their formulas are written.

most_groups <- 10000

has_structure <- function(setup) !is.null(setup[["template"]]) || !is.null(setup[["group"]])

# The `template` with its `scope` and its constants `by_level`, the `group`, and `start` as either
# `formulas` or `starts` for constants. Any of its `names` may be a column.
what_is_known <- function(template, group, start) {
  are_numbers <- !is.null(template) && is_named_numbers(start)
  indices <- template_indices(template$expr)
  if (is.null(group) && length(indices) > 0) group <- indices[[1]]
  list(
    template = template$expr, scope = template$scope, by_level = names(indices)[indices %in% group],
    group = group, formulas = if (!are_numbers) start,
    starts = if (are_numbers) start,
    names = c(all.vars(template$expr), if (is_string(group)) group)
  )
}

# The group's column becomes the last predictor, as categories.
with_group_term <- function(source, group, call) {
  if (is.null(group)) {
    return(source)
  }
  if (!is_string(group)) fail_argument(group, "the name of a column", "group", call)
  if (!group %in% names(source$data) || group %in% source$outcome$columns) {
    problem <- "{.arg group} must name a column other than the outcome, not {.val {group}}."
    fail(problem, "argument", call)
  }
  values <- source$data[[group]]
  term <- column_term(group)
  are_words <- is.character(values) && anyNA(suppressWarnings(as.numeric(values)))
  if (!is.factor(values) && !are_words) {
    term <- expression_term(call("factor", as.name(group)), list(), call)
  }
  is_other <- vapply(source$predictors, function(one) !identical(one$columns, group), NA)
  source$predictors <- c(source$predictors[is_other], list(term))
  source
}

# The `variables`, `template` and `group` of a search. `columns` are the names in the data.
read_structure <- function(input, known, columns, control, call) {
  terms <- input$blueprint$predictors
  group <- if (!is.null(known$group)) read_group(known$group, terms, call)
  searched <- setdiff(seq_along(terms), group$term)
  variables <- search_variables(terms[searched], input$x[searched])
  template <- if (!is.null(known$template)) {
    read_template(known, variables, input$blueprint, columns, call)
  }
  structure <- list(variables = variables, template = template, group = group)
  is_allowed <- search_method(control)$takes_knowledge && !control$standardize
  if (has_structure(structure) && !is_allowed) {
    fail(
      "{.arg template} and {.arg group} need {.fn nsgp_control}, with {.code standardize = FALSE}.",
      "argument", call
    )
  }
  structure
}

read_group <- function(column, terms, call) {
  levels <- terms[[length(terms)]]$levels
  if (!length(levels) %in% 2:most_groups) {
    fail(
      "{.arg group} must have from 2 to {format_count(most_groups)} groups, not {length(levels)}.",
      "limit", call
    )
  }
  list(column = column, term = length(terms), levels = levels)
}

check_group_rows <- function(setup, rows, call) {
  part <- rows$validation
  if (!is.null(setup$group) && anyNA(part$x[[setup$group$term]][part$rows])) {
    fail("{.arg validation} has groups that the training rows lack.", "argument", call)
  }
}

fail_without_structure <- function(ending) {
  if (ending == "nothing to search") {
    fail(
      "With {.arg template} or {.arg group}, the outcome and a predictor of each hole must vary.",
      call = NULL
    )
  }
  fail(c(
    "The search found no constants for which the formula is defined and meets every constraint.",
    i = "Check the template, give it starts, or set {.code avoid_poles = FALSE}."
  ), "unmet_constraints", call = NULL)
}

# Each candidate's `formula` and `label`, with a lookup for each constant that differs by group.
structured_texts <- function(found, names, setup) {
  all <- found$constants
  differing <- which(lengths(all$groups) > 0)
  tokens <- found$models
  places <- constant_places(found)[differing]
  tokens$symbol[places] <- "variable"
  tokens$value[places] <- nrow(setup$variables) + seq_along(differing)
  term <- setup$blueprint$predictors[[setup$group$term %||% 1]]
  lookups <- vapply(differing, function(k) group_lookup(c(all$groups[[k]], all$value[k]), term), "")
  short <- sprintf("%s[%s]", names[differing], quote_name(term$columns[1]))
  write <- function(codes, digits) {
    texts <- cpp_write_formulas(tokens, enc2utf8(c(setup$variables$code, codes)), digits)
    as_template_has_it(as_utf8(texts), setup$template)
  }
  list(formula = write(lookups, rep(17L, length(found$digits))), label = write(short, found$digits))
}

group_lookup <- function(values, term) {
  sprintf(
    "c(%s)[match(%s, c(%s), %dL)]", toString(sprintf("%.17g", values)), term$code,
    toString(quote_text(term$levels)), length(values)
  )
}

is_group <- function(x, fit) {
  is_number(x$term) && identical(x$levels, fit$blueprint$predictors[[x$term]]$levels)
}
