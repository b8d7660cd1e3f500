# The right-hand side of a model formula. stats::terms() does the algebra, but its time grows with
# the cube of the number of variables. Variables that always appear together share a fate, so it
# is shown only a few of each such group.

most_formula_runs <- 200
most_formula_terms <- 5000
shown_per_group <- 5

formula_operators <- c("+", "-", "*", ":", "/", "^", "(", "%in%")

# Both models find interactions themselves, so the result is the `variables` that any term uses, in
# order of appearance. It also has the expressions inside `offsets`, the `intercept`, and all the
# expressions that are `mentioned`. `dot` holds the names that `.` stands for.
expand_formula <- function(side, dot, call) {
  parsed <- parse_runs(side, dot, call)
  mentioned <- unlist(parsed$runs, use.names = FALSE)
  labels <- vapply(mentioned, expression_label, "")
  mentioned <- mentioned[!duplicated(labels)]
  runs <- utils::relist(match(labels, unique(labels)), lapply(parsed$runs, seq_along))
  is_offset <- vapply(mentioned, rlang::is_call, NA, "offset")

  group <- variable_groups(runs, is_offset)
  shown <- which(stats::ave(group, group, FUN = seq_along) <= shown_per_group)
  stand_ins <- lapply(runs, function(run) {
    members <- intersect(run, shown)
    symbols <- sprintf(c("v%d", "offset(v%d)")[is_offset[members] + 1], members)
    str2lang(sprintf("(%s)", paste(c(symbols, "NULL"), collapse = " + ")))
  })
  expanded <- formula_algebra(do.call(substitute, list(parsed$skeleton, stand_ins)), call)
  factors <- attr(expanded, "factors")
  used <- if (length(factors) > 0) rownames(factors)[rowSums(factors) > 0]
  used <- shown[paste0("v", shown) %in% used]
  list(
    variables = mentioned[group %in% group[used]], mentioned = mentioned,
    offsets = lapply(mentioned[is_offset], offset_argument, call),
    intercept = attr(expanded, "intercept") == 1
  )
}

expression_label <- function(expr) {
  if (is.name(expr)) paste0("`", as.character(expr)) else deparse1(expr, backtick = TRUE)
}

offset_argument <- function(expr, call) {
  if (length(expr) != 2) fail("{.code {deparse1(expr)}} needs exactly one argument.", call = call)
  expr[[2]]
}

# A run is a stretch of variables that are added or removed together. The `skeleton` is the formula
# with a name for each of the `runs`.
parse_runs <- function(side, dot, call) {
  runs <- list()
  name_run <- function(variables) {
    if (length(runs) == most_formula_runs) fail_intricate_formula(call)
    is_dot <- vapply(variables, identical, NA, quote(.))
    variables <- lapply(variables, list)
    variables[is_dot] <- list(lapply(dot, as.name))
    name <- paste0("run", length(runs) + 1)
    runs[[name]] <<- as.list(unlist(variables, use.names = FALSE))
    as.name(name)
  }
  visit <- function(expr, depth) {
    if (depth > most_formula_runs) fail_intricate_formula(call)
    if (is_formula_variable(expr)) {
      name_run(list(expr))
    } else if (rlang::is_call(expr, c("+", "-"))) {
      join_summands(summands(expr), name_run, function(part) visit(part, depth + 1))
    } else if (rlang::is_call(expr, "^")) {
      call("^", visit(expr[[2]], depth + 1), expr[[3]])
    } else if (is.call(expr)) {
      as.call(c(expr[[1]], lapply(as.list(expr)[-1], visit, depth + 1)))
    } else {
      expr
    }
  }
  list(skeleton = visit(side, 0), runs = runs)
}

is_formula_variable <- function(expr) is.language(expr) && !rlang::is_call(expr, formula_operators)

# The `parts` of a chain of + and -, and their `signs`. A loop, since chains can be very long.
summands <- function(expr) {
  parts <- list()
  signs <- character()
  while (rlang::is_call(expr, c("+", "-"))) {
    parts[length(parts) + 1] <- list(expr[[length(expr)]])
    signs[length(parts)] <- as.character(expr[[1]])
    expr <- if (length(expr) == 3) expr[[2]]
  }
  chain <- list(parts = c(list(expr), rev(parts)), signs = c("+", rev(signs)))
  # Code can nest sums to the right, without brackets.
  pieces <- Map(function(part, sign) {
    inner <- if (sign == "+" && rlang::is_call(part, "+")) summands(part)
    is_plain_sum <- !is.null(inner) && all(inner$signs == "+")
    if (is_plain_sum) inner$parts else list(part)
  }, chain$parts, chain$signs)
  list(parts = do.call(c, pieces), signs = rep(chain$signs, lengths(pieces)))
}

join_summands <- function(chain, name_run, visit) {
  is_variable <- vapply(chain$parts, is_formula_variable, NA)
  kind <- ifelse(is_variable, chain$signs, seq_along(is_variable))
  stretch <- cumsum(c(TRUE, kind[-1] != kind[-length(kind)]))
  joined <- NULL
  for (own in split(seq_along(stretch), stretch)) {
    part <- if (is_variable[own[1]]) name_run(chain$parts[own]) else visit(chain$parts[[own]])
    joined <- call(chain$signs[own[1]], joined, part)
  }
  joined
}

# Variables share a group when they are in the same runs. Each offset has its own.
variable_groups <- function(runs, is_offset) {
  group <- seq_along(is_offset) * is_offset
  for (run in runs) {
    group <- 2 * group + seq_along(group) %in% run
    group <- match(group, group)
  }
  group
}

formula_algebra <- function(side, call) {
  if (count_formula_terms(side) > most_formula_terms) fail_intricate_formula(call)
  tryCatch(stats::terms(rlang::new_formula(NULL, side, baseenv())), error = function(cause) {
    fail(c(
      "{.arg formula} is not a valid model formula.",
      i = "Write arithmetic inside {.fn I}, as in {.code y ~ I(x^0.5)}."
    ), call = call, parent = cause)
  })
}

# At most how many terms the algebra makes on its way.
count_formula_terms <- function(expr) {
  if (!rlang::is_call(expr, formula_operators)) {
    return(as.double(is.language(expr)))
  }
  counts <- pmin(vapply(as.list(expr)[-1], count_formula_terms, 0), most_formula_terms + 1)
  switch(as.character(expr[[1]]),
    "*" = sum(counts) + prod(counts),
    ":" = max(counts, prod(counts)),
    "^" = {
      power <- if (is_number(expr[[3]])) max(expr[[3]], 1) else 1
      power + sum(choose(counts[1], seq_len(min(power, counts[1]))))
    },
    sum(counts)
  )
}

fail_intricate_formula <- function(call) {
  fail(c(
    "{.arg formula} has too many interactions to expand.",
    i = "The model finds interactions itself, so list the predictors with {.code +}."
  ), "too_large", call)
}
