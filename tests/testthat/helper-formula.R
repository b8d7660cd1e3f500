# Plain R counterparts of the C++ formula code, for the tests to compare against.

# A random call in x1, x2 and x3.
random_call <- function(depth, unary = c("-", "sqrt", "exp", "log", "sin", "cos", "abs", "tanh"),
                        binary = c("+", "-", "*", "/", "^")) {
  draw <- stats::runif(1)
  operand <- function() random_call(depth - 1, unary, binary)
  if (depth == 0 || draw < 0.15) {
    constants <- list(1, 2, -1, 0.5, stats::rnorm(1), stats::rnorm(1))
    sample(c(rep(list(quote(x1), quote(x2), quote(x3)), 4), constants), 1)[[1]]
  } else if (draw < 0.4) {
    call(sample(unary, 1), operand())
  } else if (draw < 0.45 && "^" %in% binary) {
    call("^", operand(), 2)
  } else {
    call(sample(binary, 1), operand(), operand())
  }
}

xyz_tokens <- function(exprs) {
  variable_of <- function(node) match(as.character(node), c("x1", "x2", "x3"))
  expression_tokens(exprs, function(node) FALSE, variable_of, "x", NULL)
}

xyz_matrix <- function(n, low = -2, high = 2) {
  matrix(stats::runif(3 * n, low, high), n, dimnames = list(NULL, c("x1", "x2", "x3")))
}

eval_on <- function(expr, data) {
  if (is.character(expr)) expr <- str2lang(expr)
  data <- if (is.matrix(data)) as.data.frame(data) else data
  rep_len(as.double(suppressWarnings(eval(expr, data))), nrow(data))
}

plain_features <- function(expr) {
  is_literal <- function(x) is.numeric(x) || (rlang::is_call(x, "(") && is_literal(x[[2]]))
  if (!is.call(expr) || rlang::is_call(expr, c("I", "=="))) {
    return(c(size = 1, n_ops = 0, n_nonarith = 0, n_nested = 0))
  }
  if (rlang::is_call(expr, "(") || (rlang::is_call(expr, "-", n = 1) && is_literal(expr[[2]]))) {
    return(plain_features(expr[[2]]))
  }
  below <- vapply(as.list(expr)[-1], plain_features, double(4))
  hard <- !as.character(expr[[1]]) %in% c("+", "-", "*", "/", "protected_div", "when")
  c(rowSums(below)[1:3] + c(1, 1, hard), n_nested = max(below[4, ]) + hard)
}

available_kernels <- function() c("baseline", "avx2", "avx512")[seq_len(cpp_instruction_sets())]

# Fails unless each value is within `tolerance` of the expected one, relative to its size plus
# `floor`, and the two are undefined or infinite in the same places.
expect_close <- function(actual, expected, tolerance, floor = 0, label = NULL) {
  finite <- is.finite(expected)
  gap <- abs(actual - expected)[finite] / pmax(abs(expected[finite]) + floor, 1e-320)
  same_gaps <- identical(is.na(actual), is.na(expected)) &&
    all(actual[!finite] == expected[!finite], na.rm = TRUE)
  testthat::expect(
    same_gaps && all(gap <= tolerance),
    sprintf("%s: relative gap %g, same non-finite values: %s", label, max(0, gap), same_gaps)
  )
}
