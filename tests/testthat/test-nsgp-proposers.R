# The moves and the other proposers, on their own.

test_that("the moves add, drop, swap and borrow, within the operators", {
  skip_on_cran()
  withr::local_seed(1)
  data <- law_data(a * b + sin(c))
  children <- call_part(cpp_mutate, c("a * b + exp(a)", "cos(c)"), data, count = 2000)
  exprs <- lapply(children, str2lang)
  sizes <- formula_features(children)$size
  expect_gt(length(unique(children)), 400)
  expect_true(any(sizes < 6) && any(sizes > 10))
  expect_true(all(c("a * b", "exp(a)", "a * b + cos(c)") %in% children))
  used <- unique(unlist(lapply(exprs, called_functions)))
  expect_setequal(used, c(sub("square", "^", nsgp_control()$operators), "("))
})

# For each move, a child of a * (b + c) + a^1.4 with the donor cos(c), and how long a child may be.
moves <- list(
  add_term = list("^a [*] [(]b [+] c[)] [+] a\\^1.4 [+] 0.001 [*] cos[(]c[)]$", 12, 20),
  drop_term = list("^a\\^1.4$", 3, 5),
  swap_term = list("^a\\^1.4 [+] 0.001 [*] cos[(]c[)]$", 7, 15),
  tie_terms = list("^a [*] [(]b [+] c[)] [+] a\\^1.4$", 9, 9),
  cross_over = list("^cos[(]c[)] [*] [(]b [+] c[)] [+] a\\^1.4$", 5, 10),
  replace_part = list("^a [*] [0-9.]+ [+] a\\^1.4$", 5, 14),
  change_node = list("^a / [(]b [+] c[)] [+] a\\^1.4$", 9, 9),
  rename_variable = list("^c [*] [(]b [+] c[)] [+] c\\^1.4$", 9, 13),
  insert_operation = list("^a [*] [(]b [+] c / b[)] [+] a\\^1.4$", 11, 15),
  insert_constant = list("^a [*] [(]b [*] 1.01 [+] c[)] [+] a\\^1.4$", 11, 11),
  insert_function = list("^a [*] log[(]b [+] c[)] [+] a\\^1.4$", 10, 16),
  remove_operation = list("^a [*] b [+] a\\^1.4$", 5, 7),
  move_operand = list("^a [*] b [+] [(]a [+] c[)]\\^1.4$", 9, 9),
  jolt_constant = list("^a [*] [(]b [+] c[)] [+] a\\^2[.][0-9]+$", 9, 9),
  follow_guide = list("[+] [0-9.]+ [*] c( [*] c|\\^2)$", 3, 30),
  grow_product = list("[+] [0-9.]+ [*] c( [*] c|\\^2)$", 3, 40),
  reshape = list("^sqrt[(]b [+] c[)] [+] a\\^1.4$", 6, 16),
  apply_curve = list("b / [(]b [+] [0-9.]+[)]", 9, 24),
  change_exponent = list("^a [*] [(]b [+] c[)] [+] a\\^1.5$", 9, 11)
)

for (move in names(moves)) {
  test_that(paste("the move", move, "does its own job"), {
    withr::local_seed(1)
    children <- call_part(
      cpp_mutate, c("a * (b + c) + a^1.4", "cos(c)"), law_data(a * (b + c) + a^1.4 + 3 * c^2),
      off = setdiff(names(moves), move), count = 1500
    )
    children <- unique(children)
    expect_true(any(grepl(moves[[move]][[1]], children)))
    sizes <- range(formula_features(utils::head(children, 100))$size)
    expect_gte(sizes[1], moves[[move]][[2]])
    expect_lte(sizes[2], moves[[move]][[3]])
  })
}

without <- function(off, data, generations = 0) {
  control <- quick_control(generations, form = "free")
  control$tuning <- list(off = off)
  best_member(quick_nsgp(y ~ ., data, family = gaussian(), control = control))$train_mse
}

test_that("every move has a test, and an unknown switch is refused", {
  expect_identical(cpp_proposers()[seq_along(moves)], names(moves))
  expect_identical(cpp_proposers()[length(moves) + 1], "forward_selection")
  expect_error(without("wave", law_data(a)), "unknown proposer `wave`")
})

test_that("a wave is sought in every column", {
  data <- law_data(sin(23 * c), n = 400, noise = 0.01)
  data <- cbind(withr::with_seed(2, matrix(stats::runif(400 * 8), 400)), data)
  expect_lt(without(character(), data), 2e-4)
  expect_gt(without("waves", data), 0.1)
})

test_that("a product of powers is found before the first generation", {
  data <- law_data(a^3 * b * c^4, low = -3, high = 3)
  expect_lt(without(character(), data) / stats::var(data$y), 1e-20)
  expect_gt(without(c("monomial", "products"), data) / stats::var(data$y), 1e-6)
})
