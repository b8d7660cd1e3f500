# Random formulas for a survey.

survey_constants <- c(0:10, 0.5)

survey_variables <- function(count) if (count == 1) "x" else paste0("x", seq_len(count))

pick_one <- function(x) x[[sample.int(length(x), 1)]]

coin_flip <- function() stats::runif(1) < 0.5

# A simplified formula in exactly `count` variables, as text.
random_survey_formula <- function(count) {
  variables <- survey_variables(count)
  repeat {
    tree <- name_variables(random_survey_tree(depth = 4, full = coin_flip()), variables)
    if (is.null(tree) || !has_fair_powers(tree)) next
    text <- simplify_formula(deparse1(tree))
    if (isTRUE(unless_unclear(is_fair_formula(str2lang(text), variables)))) {
      return(text)
    }
  }
}

# Every variable is `x` until name_variables() tells them apart.
random_survey_tree <- function(depth, full) {
  # A trigonometric call takes two levels.
  operators <- c("+", "-", "*", "/", "^", "sqrt", if (depth >= 2) c("sin", "cos"))
  operator <- if (depth == 0) "leaf" else pick_one(c(operators, if (!full) rep("leaf", 3)))
  child <- function() random_survey_tree(depth - 1, full)
  switch(operator,
    leaf = if (stats::runif(1) < 2 / 3) quote(x) else pick_one(survey_constants),
    sin = ,
    cos = random_trig_call(operator),
    sqrt = call("sqrt", child()),
    call(operator, child(), child())
  )
}

random_trig_call <- function(name = pick_one(c("sin", "cos"))) {
  constant <- pick_one(near_pi_constants)
  call(name, if (coin_flip()) call("+", quote(x), constant) else call("*", constant, quote(x)))
}

# NULL if the tree has too few places for them all.
name_variables <- function(tree, variables) {
  spare <- sum(all.names(tree) == "x") - length(variables)
  if (spare < 0) {
    return(NULL)
  }
  names <- sample(c(variables, sample(variables, spare, replace = TRUE)))
  used <- 0
  replace_nodes(tree, is.name, function(leaf) {
    used <<- used + 1
    as.name(names[used])
  })
}

# At most two powers, roots included, and no `f^g` in which both vary unless `g` is a variable.
has_fair_powers <- function(expr) {
  if (sum(all.names(expr) %in% c("^", "sqrt")) > 2) {
    return(FALSE)
  }
  is_tower <- function(node) {
    call_name(node) == "^" && !is.name(node[[3]]) &&
      !is_constant_expr(node[[2]]) && !is_constant_expr(node[[3]])
  }
  !any(vapply(expr_nodes(expr), is_tower, NA))
}

is_fair_formula <- function(expr, variables) {
  if (!setequal(setdiff(all.names(expr), names(strict_operators)), variables)) {
    return(FALSE)
  }
  # Simplifying folds constants, which can leave ones that nobody could work with by eye.
  constants <- unlist(Filter(is.numeric, expr_nodes(expr)))
  all(constants == round(as.double(constants), 2), constants <= 100) &&
    has_fair_powers(expr) && depends_on_each(expr, variables)
}

# Also FALSE for a formula with no real values.
depends_on_each <- function(expr, variables) {
  draw <- function(...) stats::runif(30, 0, 10)
  points <- sapply(variables, draw, simplify = FALSE)
  before <- strict_values(expr, points)
  all(vapply(variables, function(variable) {
    after <- strict_values(expr, replace(points, variable, list(draw())))
    any(abs(after - before) > 1e-6 * (1 + abs(before)), na.rm = TRUE)
  }, NA))
}
