# The variables of a search: each numeric or logical term, and an indicator for each level of a
# factor. A variable has its `term`, its `level` (0 for a number, and 1 for the indicator of its
# gaps), and its text in a formula (`code`) and in a core, where I() marks a computed term as one
# variable.

most_indicators <- 500

search_variables <- function(terms, x) {
  levels <- Map(function(term, values) {
    switch(term$type,
      numeric = c(0L, if (!is.null(term$fill)) 1L),
      logical = 2L,
      sort(utils::head(order(-tabulate(values, nlevels(values))), most_indicators))
    )
  }, terms, x)
  codes <- Map(variable_codes, terms, levels)
  new_table(list(
    term = rep(seq_along(terms), lengths(levels)),
    level = as.integer(unlist(levels)),
    code = enc2utf8(as.character(unlist(lapply(codes, `[[`, "code")))),
    core_code = enc2utf8(as.character(unlist(lapply(codes, `[[`, "core_code"))))
  ), sum(lengths(levels)))
}

variable_codes <- function(term, levels) {
  if (term$type == "factor") {
    codes <- vapply(levels, set_code, "", term = term)
    in_core <- if (is.null(term$fill)) "(%s)" else "I(%s)"
    return(list(code = sprintf("(%s)", codes), core_code = sprintf(in_core, codes)))
  }
  code <- bare_code(term)
  if (!is.null(term$fill)) {
    code <- if (term$type == "logical") {
      paste(as_operand(code), "%in% TRUE")
    } else {
      c(sprintf("ifelse(is.na(%s), %.15g, %s)", code, term$fill, code), sprintf("is.na(%s)", code))
    }
  }
  if (is_computed(term) || !is.null(term$fill)) {
    list(code = unname(vapply(code, as_operand, "")), core_code = sprintf("I(%s)", code))
  } else {
    list(code = code, core_code = code)
  }
}

# For each variable, the numbers or the codes of levels behind it. They are shared, not copied.
variable_columns <- function(part, setup) {
  variables <- setup$variables
  columns <- unname(unclass(part$x))[variables$term]
  for (k in which(variables$level > 0 & vapply(columns, is.double, NA))) {
    raw <- as.list(part$data)[setup$blueprint$predictors[[variables$term[k]]]$columns]
    columns[[k]] <- as.integer(evaluate_text(variables$code[k], raw))
  }
  columns
}

bare_code <- function(term) {
  is_marked <- is_computed(term) && rlang::is_call(parse_code(term$code), "I")
  if (is_marked) substr(term$code, 3, nchar(term$code) - 1) else term$code
}

# Whether a factor has one of some `levels`, by position. The last level of one with gaps is NA.
set_code <- function(term, levels) {
  code <- if (is_computed(term)) as_operand(bare_code(term)) else term$code
  quoted <- quote_text(term$levels[levels])
  quoted[term$levels[levels] %in% term$fill] <- "NA"
  if (length(levels) > 1) {
    sprintf("%s %%in%% c(%s)", code, toString(quoted))
  } else if (quoted == "NA") {
    sprintf("is.na(%s)", code)
  } else {
    paste(code, if (is.null(term$fill)) "==" else "%in%", quoted)
  }
}

# Tokens for formulas written in these variables, such as a front's or the user's `start`.
variable_tokens <- function(exprs, variables, arg, call) {
  spellings <- c(variables$code, variables$core_code)
  is_name <- grepl("^([[:alnum:]._]+|`[^`]*`)$", spellings)
  spell <- function(node) deparse1(without_casts(unwrap(node)), backtick = TRUE)
  spellings[!is_name] <- vapply(lapply(spellings[!is_name], parse_code), spell, "")
  has_terms <- any(startsWith(variables$core_code, "I("))
  position <- function(node) (match(spell(node), spellings) - 1) %% nrow(variables) + 1
  exprs <- lapply(exprs, expand_conditions, function(node) !is.na(position(node)))
  is_leaf_call <- function(node) {
    is.na(operation_symbol(node)) || (has_terms && !is.na(position(node)))
  }
  variable_of <- function(node) {
    if (is.na(position(node))) {
      fail(c(
        "{.arg {arg}} uses {.code {deparse1(node)}}, which is neither a predictor nor an operator.",
        i = "The predictors are written {.code {variables$code}}. Write constants as numbers.",
        i = if (arg == "start") "To fit constants by name, give the formula as {.arg template}."
      ), "formula", call)
    }
    position(node)
  }
  expression_tokens(exprs, is_leaf_call, variable_of, arg, call)
}

# Writes the conditions of a sum in the variables and the operator `>`, as src/sums does.
expand_conditions <- function(expr, is_variable) {
  relations <- c("%in%", "<", ">", "==", "!=")
  if (!any(relations %in% all.names(expr)) || is_variable(expr)) {
    return(expr)
  }
  inner <- if (rlang::is_call(expr, "I", n = 1)) expr[[2]] else expr
  if (rlang::is_call(inner, relations, n = 2)) {
    return(expand_relation(inner, is_variable))
  }
  if (is.call(expr)) expr[-1] <- lapply(as.list(expr)[-1], expand_conditions, is_variable)
  expr
}

expand_relation <- function(expr, is_variable) {
  subject <- expr[[2]]
  if (call_head(expr) == "%in%" && rlang::is_call(expr[[3]], "c")) {
    indicators <- lapply(as.list(expr[[3]])[-1], function(level) {
      spellings <- list(call("==", subject, level), call("%in%", subject, level))
      Find(is_variable, c(spellings, if (identical(level, NA)) call("is.na", subject))) %||% expr
    })
    return(Reduce(function(first, second) call("+", first, second), indicators))
  }
  distance <- call("abs", call("-", subject, expr[[3]]))
  switch(if (is_variable(subject)) call_head(expr) else "other",
    "==" = call(">", 1e-300, distance),
    "!=" = call(">", distance, 0),
    "<" = call(">", expr[[3]], subject),
    expr
  )
}

# All that a formula may read.
formula_terms <- function(fit) c(fit$blueprint$predictors, fit$blueprint$offsets)

# The positions, among formula_terms(), of those that each formula reads.
terms_used <- function(fit, formulas, call = caller_env()) {
  offsets <- length(fit$blueprint$predictors) + seq_along(fit$blueprint$offsets)
  # A core has the same variables, and neither offsets nor a link.
  cores <- fit$candidates$core[match(formulas, fit$candidates$formula)]
  exprs <- as_expressions(ifelse(is.na(cores), formulas, cores), "fit", call)
  variables <- variables_among(fit$variables, unlist(lapply(exprs, all.vars)))
  tokens <- variable_tokens(exprs, variables, "fit", call)
  formula <- factor(rep(seq_along(formulas), tokens$length), seq_along(formulas))
  is_variable <- tokens$symbol == "variable"
  terms <- split(variables$term[tokens$value[is_variable]], formula[is_variable])
  unname(Map(function(used, text) {
    c(sort(unique(c(used, group_used(fit, text)))), offsets)
  }, terms, formulas))
}

# The variables that may be written in these columns, so that the others cost no time.
variables_among <- function(variables, columns) {
  mentions <- lapply(unique(columns), function(column) {
    plain <- grepl("^[A-Za-z0-9._]+$", column)
    if (plain) which(grepl(column, variables$code, fixed = TRUE)) else seq_len(nrow(variables))
  })
  take_rows(variables, sort(unique(as.integer(unlist(mentions)))))
}
