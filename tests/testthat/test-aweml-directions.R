directed_data <- function(seed, n, flip = 1) {
  withr::local_seed(seed)
  grades <- c("low", "mid", "unused", "high")
  data <- data.frame(
    up = runif(n), down = rpois(n, 3), flag = runif(n) < 0.4, free = runif(n),
    grade = ordered(sample(grades[-3], n, TRUE), grades)
  )
  effect <- 3 * data$up * data$free - data$down / 2 + data$flag + as.integer(data$grade) / 2
  data$y <- flip * effect + sin(6 * data$free) + rnorm(n, sd = 0.7)
  data$up[1:20] <- NA
  data
}

# The worst move against each direction, over rows between and beyond the training values.
worst_breach <- function(fit) {
  withr::local_seed(1)
  rows <- directed_data(9, 1500)
  rows$down <- replace(runif(1500, -1, 9), 21:60, NA)
  value <- function(rows) cbind(aweml_values(fit, rows))[, max(length(aweml_classes(fit)), 1)]
  next_grade <- levels(rows$grade)[pmin(as.integer(rows$grade) + 1, 4)]
  moved <- list(
    transform(rows, up = rows$up + runif(1500, 0, 0.2)),
    transform(rows, down = rows$down - runif(1500)), transform(rows, flag = TRUE),
    transform(rows, grade = ordered(next_grade, levels(rows$grade)))
  )
  max(value(rows) - vapply(moved, value, numeric(1500)))
}

fit_directed <- function(data, ...) {
  aweml(y ~ ., data, ..., increasing = c("up", "flag", "grade"), decreasing = "down")
}

test_that("directions hold on every row, also after contrary rows are learnt", {
  skip_on_cran()
  for (cut_off in list(NULL, 0, 2)) {
    as_outcome <- function(data) if (is.null(cut_off)) data else transform(data, y = y > cut_off)
    data <- as_outcome(directed_data(1, 400))
    contrary <- as_outcome(directed_data(2, 400, flip = -1))
    for (method in c("bayes", "rulebook")) {
      fit <- fit_directed(data, method)
      streamed <- list(quiet_learn(fit, contrary), quiet_unlearn(fit, data[1:350, ]))
      smaller <- if (method == "rulebook") list(resize_rulebook(streamed[[1]], 4))
      expect_lt(max(vapply(c(list(fit), streamed, smaller), worst_breach, 0)), 1e-12)
      expect_equal(aweml_values(unlearn(streamed[[1]], contrary), data), aweml_values(fit, data))
      why <- explain(fit, data[30, ], top = Inf)
      means <- vapply(head(why$rule), function(rule) mean(rule_rows(fit, rule)$y), 0)
      expect_equal(head(why$value), unname(means))
      expect_equal(sum(why$weight * why$value), why$prediction[1])
    }
  }
})

test_that("true directions keep most of the skill, and without them there are breaches", {
  skip_on_cran()
  data <- directed_data(1, 600)
  new <- directed_data(3, 2000)
  free <- aweml(y ~ ., data)
  error <- function(fit) mean(residuals(fit, new)^2) / var(new$y)
  expect_lt(error(fit_directed(data)), error(free) + 0.04)
  expect_gt(suppressWarnings(worst_breach(free)), 0.01)
})

test_that("a rulebook's directed columns reach into the rules on others", {
  skip_on_cran()
  withr::local_seed(1)
  x <- as.data.frame(matrix(runif(3000 * 4), ncol = 4))
  y <- 3 * (x$V1 > 0.6) * (x$V2 > 0.5) + 2 * (x$V3 < 0.3) * (x$V4 > 0.5) + rnorm(3000, sd = 0.5)
  book <- aweml(x[1:600, ], y[1:600], "rulebook", increasing = "V1", decreasing = "V3")
  rules <- as.data.frame(book)$rule
  expect_match(rules, "V1.*V2|V2.*V1", all = FALSE)
  expect_match(rules, "V3.*V4|V4.*V3", all = FALSE)
  expect_lt(mean((predict(book, x[-(1:600), ]) - y[-(1:600)])^2), 2 * 0.5^2)
})

test_that("a reason never names a bound that is in the row's favour", {
  skip_on_cran()
  data <- transform(directed_data(1, 400), y = y > 1)
  for (method in c("bayes", "rulebook")) {
    fit <- fit_directed(data, method)
    against <- na.omit(unlist(reasons(fit, top = 5)))
    expect_match(against, "down is at most", all = FALSE)
    expect_no_match(against, "down is above|up is (above [0-9.]+ but )?at most|FALSE|grade is low")
    against <- na.omit(unlist(reasons(fit, top = 5, adverse = "FALSE")))
    expect_match(against, "down is above", all = FALSE)
    expect_no_match(against, "up is above|down is (above [0-9.]+ but )?at most|TRUE|high")
  }
})

test_that("a directed rulebook lists its true sizes, and names a direction that it does not use", {
  book <- aweml(mpg ~ wt + qsec, mtcars, "rulebook", decreasing = c("wt", "qsec"))
  sizes <- front(book)$rules
  expect_false(1 %in% sizes)
  for (size in sizes) expect_equal(nrow(as.data.frame(resize_rulebook(book, size))), size + 1)
  expect_match(describe_directions(resize_rulebook(book, 2)), "wt or qsec rises; no rule uses qsec")
})

test_that("no rule says that a complete column is known", {
  for (method in c("bayes", "rulebook")) {
    fit <- aweml(Fertility ~ ., swiss, method, decreasing = c("Education", "Examination"))
    rules <- rule_table(fit, top = Inf)$rule
    expect_match(rules, "Education", all = FALSE)
    expect_no_match(rules, "is.na", fixed = TRUE)
  }
})

test_that("a direction that cannot be guaranteed is refused", {
  refused <- function(pattern, ...) expect_error(aweml(...), pattern, fixed = TRUE)
  refused("not a predictor", mpg ~ wt, mtcars, increasing = "hp")
  refused("both", mpg ~ wt, mtcars, increasing = "wt", decreasing = "wt")
  refused("also reads", mpg ~ wt + I(wt^2), mtcars, decreasing = "wt")
  refused("no order", Sepal.Width ~ Species, iris, increasing = "Species")
  refused("two classes", Species ~ ., iris, increasing = "Petal.Width")
  refused("graph", mpg ~ wt, mtcars, "literal", decreasing = "wt")
  refused("max_rules", mpg ~ wt, mtcars, "bayes", aweml_control(max_rules = 3), decreasing = "wt")
  data <- directed_data(1, 60)
  expect_error(learn(fit_directed(data), transform(data, grade = "top")), "no direction")
})
