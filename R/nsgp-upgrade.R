# Fits of earlier formats.

# Format 2 had one kind of weights, no clusters, and no family with a dispersion of its own.
upgrade_format_2 <- function(fit) {
  family <- new_family("gaussian")
  family[names(fit$family)] <- fit$family
  fit$family <- family
  fit$candidates$price <- rep(NA_real_, nrow(fit$candidates))
  fit$evidence <- list()
  is_counted <- isTRUE(family$name %in% c("binomial", "poisson"))
  fit$split[c("frequency", "counted")] <- list(FALSE, is_counted)
  if (is.list(fit[["uncertainty"]])) {
    fit$uncertainty$t_df <- if (is_counted) Inf else fit$uncertainty$df
  }
  fit$format_version <- 3L
  fit
}

# Format 1 was all least squares, and had no table of constants.
upgrade_format_1 <- function(fit) {
  candidates <- fit$candidates
  count <- nrow(candidates)
  candidates$train_loss <- candidates$train_mse
  candidates$validation_loss <- candidates$validation_mse
  null_loss <- if (fit$outcome_variance > 0) fit$outcome_variance else 1
  candidates$error <- candidates$train_mse / null_loss
  candidates$description <- rep(NA_real_, count)
  candidates$predictor <- candidates$formula
  # Reading every formula's numbers from its text is slow, so that waits for member_model().
  candidates$model <- rep(NA_character_, count)
  candidates$constants <- vector("list", count)
  best <- strict_front(candidates$train_mse, candidates$complexity)
  candidates$on_front <- seq_len(count) %in% best
  fit$candidates <- candidates
  fit$blueprint[c("offsets", "intercept")] <- list(list(), TRUE)
  fit$history$train_loss <- fit$history$train_mse
  fit$family <- new_family("gaussian")
  fit$null_loss <- fit$outcome_variance
  fit$explorations <- 0
  fit$format_version <- 2L
  fit
}

# As member_model(), for a formula that has only its text.
model_from_text <- function(fit, text) {
  prefix <- parameter_prefix(model_columns(fit$blueprint))
  constants <- NULL
  add_constant <- function(value, kind = "inner", term = "") {
    number <- if (kind == "intercept") 0L else sum(constants$kind != "intercept") + 1L
    name <- paste0(prefix, number)
    constants <<- rbind(
      constants, data.frame(name, kind, role = "fitted", place = NA_integer_, term, value)
    )
    as.name(name)
  }
  shapes <- lapply(split_summands(parse_code(text)), function(summand) {
    if (is_intercept(summand)) {
      return(add_constant(summand$coefficient, "intercept"))
    }
    term <- exact_code(with_leading_factor(summand$shape, NULL))
    with_leading_factor(summand$shape, add_constant(summand$coefficient, "coefficient", term))
  })
  shapes <- lapply(shapes, free_constants, fixed_operands(fit), add_constant)
  list(expr = Reduce(function(left, right) call("+", left, right), shapes), constants = constants)
}

# The terms of a sum, each as its signed `coefficient` and its `shape`, whose leftmost factor is 1.
split_summands <- function(expr) {
  summands <- list()
  while (rlang::is_call(expr, c("+", "-"), n = 2)) {
    summands <- c(list(as_summand(expr[[3]], if (call_head(expr) == "-") -1 else 1)), summands)
    expr <- expr[[2]]
  }
  c(list(as_summand(expr, 1)), summands)
}

as_summand <- function(expr, sign) {
  if (is.numeric(expr)) {
    list(coefficient = sign * expr, shape = 1)
  } else if (rlang::is_call(expr, "-", n = 1)) {
    as_summand(expr[[2]], -sign)
  } else if (rlang::is_call(expr, c("*", "/"))) {
    summand <- as_summand(expr[[2]], sign)
    expr[[2]] <- summand$shape
    list(coefficient = summand$coefficient, shape = expr)
  } else {
    list(coefficient = sign, shape = call("*", 1, expr))
  }
}

is_intercept <- function(summand) is.numeric(summand$shape)

# A shape with `factor` in place of its leading 1. NULL drops the 1 wherever it can.
with_leading_factor <- function(shape, factor) {
  if (!is.call(shape)) {
    return(factor %||% 1)
  }
  if (is.null(factor) && is.numeric(shape[[2]]) && call_head(shape) == "*") {
    return(shape[[3]])
  }
  shape[[2]] <- with_leading_factor(shape[[2]], factor)
  shape
}

free_constants <- function(expr, fixed, add_parameter) {
  if (is.numeric(expr) || (rlang::is_call(expr, "-", n = 1) && is.numeric(expr[[2]]))) {
    return(add_parameter(unwrap(expr)))
  }
  if (is.call(expr)) {
    for (k in setdiff(seq_along(expr)[-1], fixed(expr))) {
      expr[[k]] <- free_constants(expr[[k]], fixed, add_parameter)
    }
  }
  expr
}

# A function that gives the positions in a call of the operands that the search did not fit.
fixed_operands <- function(fit) {
  among <- function(codes) {
    exprs <- lapply(unique(codes), function(code) without_casts(str2lang(code)))
    function(node) any(vapply(exprs, identical, NA, without_casts(node)))
  }
  is_term <- among(fit$variables$code[startsWith(fit$variables$core_code, "I(")])
  is_scaled <- among(fit$variables$code[fit$variables$level == 0 & fit$control$standardize])
  is_centring <- function(node) rlang::is_call(node, c("+", "-"), n = 2) && is_scaled(node[[2]])
  ends_centred <- function(node) {
    while (rlang::is_call(node, c("*", "-")) && !is_centring(node)) node <- node[[length(node)]]
    is_scaled(node) || is_centring(without_parentheses(node))
  }
  function(node) {
    if (call_head(node) == "==" || is_term(node)) {
      return(seq_along(node))
    }
    is_fixed <- length(node) == 3 && is.numeric(node[[3]]) && switch(call_head(node),
      "^" = node[[3]] == 2,
      "/" = ends_centred(node[[2]]),
      is_centring(node)
    )
    if (is_fixed) 3
  }
}
