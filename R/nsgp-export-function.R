#' Turn a formula into a function
#'
#' Gives a formula as a function in base R, at full precision. It holds no data and needs no
#' package, unless a term of the model names one, so it can be saved or pasted elsewhere. The
#' protected operators of [nsgp_paper()] are written out.
#'
#' The function has an argument for each column that the formula reads, in the order of the fit's
#' predictors, and ignores further arguments. It also takes all the columns at once, as a data
#' frame, a list or one named vector. A level not seen in training gives `NA`, and a value outside
#' the formula's domain gives `NaN` or `Inf`. A constant formula gives one value for each row.
#' Offsets and the inverse of a link are included, so for two classes it gives a probability. A new
#' or missing group gets the typical constants.
#'
#' @param x A fit from [nsgp()].
#' @param which One row number of `front(x)`. By default, the chosen formula.
#' @param ... Must be empty.
#' @return A function that returns a numeric vector.
#' @seealso [formula_latex()], [nls_formula()], [coef.nsgp()]
#' @examples
#' set.seed(1)
#' fit <- nsgp(Volume ~ Girth + Height, trees, control = nsgp_control(generations = 30))
#' volume <- as.function(fit)
#' volume
#' volume(Girth = c(10, 12), Height = 80)
#' volume(head(trees))
#' @export
as.function.nsgp <- function(x, which = NULL, ...) {
  rlang::check_dots_empty()
  x <- open_nsgp(x)
  formula <- select_member(x, which)$formula
  terms <- formula_predictors(x, formula)
  columns <- term_columns(terms)
  expr <- parse_code(formula)
  lines <- if (length(columns) == 0) {
    list(call("rep", expr, quote(if (nargs() == 0) 1 else nrow(data.frame(...)))))
  } else {
    c(
      unpacking_line(columns), conforming_lines(terms), level_lines(without_group_term(terms, x)),
      standalone_lines(expr, columns)
    )
  }
  arguments <- rep(list(rlang::missing_arg()), length(columns) + 1)
  # Looking up a function fails on an absent argument of the same name.
  block <- qualify_calls(quote(`{`()), columns, "base")[[1]]
  rlang::new_function(
    stats::setNames(arguments, c(columns, "...")), as.call(c(block, lines)), baseenv()
  )
}

# Code that spreads a table, given as the first argument, over all the arguments.
unpacking_line <- function(columns) {
  first <- as.name(columns[1])
  is_table <- if (length(columns) == 1) {
    bquote(is.list(.(first)))
  } else {
    bquote(nargs() == 1 && !is.null(names(.(first))))
  }
  wanted <- if (length(columns) == 1) columns else as.call(c(quote(c), as.list(columns)))
  unpack <- bquote(list2env(mget(.(wanted), list2env(as.list(.(first)))), environment()))
  qualify_calls(call("if", is_table, unpack), columns, "base")
}

# Code that turns unseen levels into NA, as predict() does.
level_lines <- function(terms) {
  computed <- term_columns(Filter(is_computed, terms))
  factors <- Filter(function(term) term$type == "factor" && !any(term$columns %in% computed), terms)
  lapply(factors, function(term) {
    column <- as.name(term$columns)
    call("<-", column, call("factor", column, as.call(c(quote(c), as.list(term$levels)))))
  })
}

standalone_lines <- function(expr, columns) {
  divide <- as.name(utils::tail(make.unique(c(columns, "divide")), 1))
  # Written in place, nested divisions would double in length at each level.
  division <- if ("protected_div" %in% called_functions(expr)) {
    call("<-", divide, str2lang("function(a, b) (1 - 2 * (b < 0)) * a / (abs(b) + 1e-6)"))
  }
  expr <- rewrite_calls(expr, function(node) {
    switch(call_head(node),
      protected_div = as.call(c(divide, as.list(node)[-1])),
      protected_log = bquote(log(abs(.(node[[2]])) + 1e-6)),
      with_double_product(node)
    )
  })
  if (may_be_integer(expr)) expr <- call("as.numeric", expr)
  from_stats <- setdiff(getNamespaceExports("stats"), c(ls(baseenv()), as.character(divide)))
  c(division, qualify_calls(expr, from_stats, "stats"))
}

# A product of integer columns would overflow at 2^31.
with_double_product <- function(node) {
  is_risky <- function(side) may_be_integer(side) && !rlang::is_call(unwrap(side), "==")
  if (rlang::is_call(node, "*") && is_risky(node[[2]]) && is_risky(node[[3]])) {
    node[[2]] <- call("as.numeric", without_parentheses(node[[2]]))
  }
  node
}

may_be_integer <- function(expr) {
  if (rlang::is_call(expr, c("(", "+", "-", "*", "abs"))) {
    all(vapply(as.list(expr)[-1], may_be_integer, NA))
  } else {
    is.name(expr) || rlang::is_call(expr, c("==", "!=", "<", ">", "<=", ">=", "%in%"))
  }
}
