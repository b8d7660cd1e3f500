# The functions that a template may use beyond the engine's operators. Each is rewritten in those
# operators for the search, and most are written back in the formulas that come of it.

# A branch of ifelse(). Unlike a product, it is 0 wherever its condition is.
when <- function(condition, value) ifelse(condition == 0, 0, condition * value)

# What each call becomes. The arguments are matched as R matches them.
template_functions <- list(
  "<" = function(a, b) b > a,
  "<=" = function(a, b) 1 - (a > b),
  ">=" = function(a, b) 1 - (b > a),
  "==" = function(a, b) 1 - (abs(a - b) > 0),
  "!=" = function(a, b) abs(a - b) > 0,
  "!" = function(a) 1 - a,
  "&" = function(a, b) a * b,
  "|" = function(a, b) pmax(a, b),
  ifelse = function(test, yes, no) when(test, yes) + when(1 - test, no),
  I = function(x) x,
  sign = function(x) (x > 0) - (0 > x),
  log10 = function(x) log(x) / log(10),
  log2 = function(x) log(x) / log(2),
  log = function(x, base) log(x) / log(base),
  log1p = function(x) log(1 + x),
  expm1 = function(x) exp(x) - 1,
  sinh = function(x) (exp(x) - exp(-x)) / 2,
  cosh = function(x) (exp(x) + exp(-x)) / 2,
  plogis = function(q, location = 0, scale = 1) plogis((q - location) / scale),
  pnorm = function(q, mean = 0, sd = 1) pnorm((q - mean) / sd),
  dnorm = function(x, mean = 0, sd = 1) exp(-0.5 * ((x - mean) / sd)^2) / (sqrt(2 * pi) * sd)
)

# The call in the engine's operators, or NULL if it is none of these functions.
lower_call <- function(node) {
  definition <- template_functions[[call_head(node)]]
  matched <- if (!is.null(definition)) {
    tryCatch(match.call(definition, node), error = function(cause) NULL)
  }
  arguments <- utils::modifyList(as.list(formals(definition %||% sum)), as.list(matched)[-1])
  if (!is.null(matched) && !any(vapply(arguments, rlang::is_missing, NA))) {
    cast_symbols(body(definition), c(arguments, pi = pi))
  }
}

# The parts of `node` that the names in `pattern` stand for, or NULL if it does not match.
match_pattern <- function(pattern, node) {
  pairs <- pattern_pairs(pattern, node)
  found <- pairs[!duplicated(names(pairs))]
  if (!"" %in% rlang::names2(pairs) && identical(pairs, found[names(pairs)])) found
}

# What each name in `pattern` meets. A part that does not match has no name.
pattern_pairs <- function(pattern, node) {
  pattern <- without_parentheses(pattern)
  node <- without_parentheses(node)
  if (is.name(pattern)) {
    stats::setNames(list(node), as.character(pattern))
  } else if (is.call(pattern) && rlang::is_call(node, call_head(pattern), length(pattern) - 1)) {
    do.call(c, unname(Map(pattern_pairs, as.list(pattern)[-1], as.list(node)[-1])), quote = TRUE)
  } else if (!identical(pattern, node)) {
    list(node)
  }
}

# Every export knows these. The others stay as they were rewritten.
written_back <- c("ifelse", "<=", ">=", "<", "log10", "log2", "log1p", "expm1")

# The call as the function `head`, if it is what that was rewritten to.
raise_call <- function(node, head) {
  if (rlang::is_call(node, "(")) {
    needs_none <- rlang::is_call(node[[2]], c("(", head[grepl("^\\w", head)]))
    return(if (needs_none) node[[2]] else node)
  }
  definition <- template_functions[[head]]
  parts <- match_pattern(body(definition), node)
  # A comparison is turned round only to put its variable first.
  if (is.null(parts) || (head == "<" && length(all.vars(parts$a)) == 0)) {
    return(node)
  }
  raised <- as.call(c(as.name(head), unname(parts[names(formals(definition))])))
  if (head %in% c("<=", ">=")) call("(", raised) else raised
}

# Texts from the engine, with the template's own functions in them again.
as_template_has_it <- function(texts, template) {
  heads <- intersect(written_back, if (!is.null(template)) all.names(parse_code(template$text)))
  raise <- function(head, expr) rewrite_calls(expr, function(node) raise_call(node, head))
  if (length(heads) == 0) {
    return(texts)
  }
  vapply(texts, function(text) {
    exact_code(Reduce(raise, rev(heads), parse_code(text), right = TRUE))
  }, "", USE.NAMES = FALSE)
}
