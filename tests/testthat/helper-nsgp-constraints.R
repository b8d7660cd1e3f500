# Whether the engine proves a shape of formulas in a, b and c, which range over `box`.
is_proved <- function(texts, box, kind = NULL, bounds = c(-Inf, Inf), response = "a") {
  tokens <- function(texts) {
    position <- function(node) match(as.character(node), c("a", "b", "c"))
    expression_tokens(lapply(texts, str2lang), isTRUE, position, "texts", NULL)
  }
  cpp_prove_shapes(tokens(texts), list(
    lows = vapply(box, min, 0), highs = vapply(box, max, 0), bounds = bounds, points = list(),
    bends = lapply(bend_kinds[kind], function(bend) c(list(variable = 1L), bend)),
    response = tokens(response), spread = 1
  ))
}

# Whether values on an even grid have a shape, but for rounding.
has_shape <- function(values, kind) {
  bend <- bend_kinds[[kind]]
  changes <- bend[["sign"]] * diff(values, differences = bend[["order"]])
  all(changes >= -1e-9 * max(abs(values)))
}

# The values of a formula along lines through a box, on which `moving` takes even steps.
along_lines <- function(text, box, moving, steps = 200, lines = 12) {
  points <- lapply(box, function(ends) {
    rep(c(ends, sample(ends, 4, TRUE), stats::runif(lines - 6, ends[1], ends[2])), each = steps)
  })
  points[[moving]] <- rep(seq(box[[moving]][1], box[[moving]][2], length.out = steps), lines)
  matrix(rep_len(suppressWarnings(evaluate_text(text, points)), steps * lines), steps)
}

# The members, in full or as printed, that lack a shape on some line through the domain.
misshapen <- function(fit, constraints = fit$constraints) {
  domain <- constraints$domain
  members <- front_table(fit)
  has_all <- function(text) {
    values <- along_lines(text, domain, names(domain)[1])
    bends <- lapply(names(bend_kinds), function(kind) {
      lapply(constraints[[kind]], function(name) has_shape(along_lines(text, domain, name), kind))
    })
    isTRUE(all(unlist(bends), values >= constraints$bounds[1], values <= constraints$bounds[2]))
  }
  withr::with_seed(1, Filter(Negate(has_all), c(members$formula, members$label)))
}

expect_shapes <- function(fit) {
  testthat::expect_gt(nrow(front(fit)), 1)
  testthat::expect_equal(misshapen(fit), character())
}

fit_under <- function(formula, data, ..., family = "gaussian", generations = 15) {
  quick_nsgp(formula, data,
    family = family, constraints = nsgp_constraints(...), control = quick_control(generations)
  )
}
