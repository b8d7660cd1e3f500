# Animals of very different sizes, whose class lies in their shape alone.
shape_data <- function(seed, n = 300) {
  withr::local_seed(seed)
  size <- exp(stats::rnorm(n))
  shape <- stats::runif(n, 1, 1.4)
  data.frame(
    length = size * shape, width = size, age = stats::runif(n, 1, 9),
    y = factor(ifelse(shape > 1.2, "long", "round"))
  )
}

ratio_count <- function(data, ...) {
  ncol(aweml(y ~ ., data, control = aweml_control(depth = 1, ...))$ratios)
}

test_that("a planted ratio is found, and classifies what single columns cannot", {
  skip_on_cran()
  fresh <- shape_data(2)
  accuracy <- function(fit) mean(predict(fit, fresh) == fresh$y)
  fit <- aweml(y ~ ., shape_data(1))
  expect_output(print(fit), "Ratios:  (length / width|width / length)\n")
  expect_gt(accuracy(fit), 0.97)
  expect_lt(accuracy(refit(fit, control = aweml_control(max_ratios = 0))), 0.85)

  data <- transform(shape_data(1), y = length / width)
  expect_output(print(aweml(y ~ ., data)), "Ratios:  (length / width|width / length)\n")
})

test_that("ratios need positive measurements, and evidence, and a graph has none unasked", {
  skip_on_cran()
  data <- shape_data(1)
  expect_equal(ratio_count(data), 1)
  expect_equal(ratio_count(transform(data, width = replace(width, 1, 0))), 0)
  expect_equal(ratio_count(transform(data, length = 2.54 * width, y = width > 1)), 0)
  expect_equal(ncol(aweml(y ~ ., data, control = aweml_control(graphs = 1))$ratios), 0)
  on_noise <- vapply(1:20, function(seed) {
    withr::local_seed(seed)
    ratio_count(data.frame(matrix(stats::runif(2000), 200), y = stats::runif(200) > 0.5))
  }, 0)
  expect_lte(sum(on_noise), 2)
  expect_error(aweml_control(max_ratios = -1), "max_ratios")
})

test_that("a rule on a ratio counts the rows that its text describes", {
  data <- shape_data(1)
  fit <- aweml(y ~ ., data)
  rules <- rule_table(fit, top = Inf)
  rules <- rules[grepl(" / ", rules$rule), ][1:30, ]
  as_code <- gsub("([-0-9.e]+) < ([a-z /]+) <=", "\\1 < \\2 & \\2 <=", rules$rule)
  counted <- vapply(as_code, function(code) sum(eval(str2lang(code), data)), 0, USE.NAMES = FALSE)
  expect_equal(rules$n, counted)
  expect_equal(nrow(rule_rows(fit, rules$rule[1])), counted[1])
})

test_that("by feature, a ratio's weight goes half to each of its columns", {
  data <- shape_data(1)
  fit <- aweml(y ~ ., data)
  rules <- explain(fit, data[1, ], top = Inf)
  share <- function(name) {
    of_rule <- function(parts) mean(grepl(name, parts) / (1 + grepl("/", parts)))
    sum(rules$weight * vapply(strsplit(rules$rule, " & "), of_rule, 0))
  }
  features <- explain(fit, data[1:2, ], by = "feature")
  first <- features[features$row == 1, ]
  columns <- c("length", "width", "age")
  expected <- vapply(columns, share, 0, USE.NAMES = FALSE)
  expect_equal(first$weight[match(columns, first$feature)], expected)
  expect_equal(sum(first$weight * first$value), first$prediction[1])
  totals <- tidy(fit, data[1, ], by = "feature")
  expect_equal(totals$weight[match(columns, totals$feature)], expected)
  expect_equal(nrow(explain(fit, data[0, ], by = "feature")), 0)
})

test_that("an undefined ratio meets no condition", {
  fit <- aweml(y ~ ., shape_data(1))
  odd <- data.frame(above = c(1, 0, NA), below = c(0, 0, 1), age = 5)
  names(odd)[1:2] <- term_names(aweml_terms(fit))[fit$ratios]
  why <- explain(fit, odd, top = Inf)
  expect_false(any(grepl("/", why$rule)))
  expect_equal(as.vector(tapply(why$weight, why$row, sum)), rep(1, 3))
})

test_that("ratios respect weights, threads, streaming and tuning", {
  skip_on_cran()
  data <- shape_data(1)
  counts <- rep(1:3, 100)
  fit <- aweml(y ~ ., data, weights = as_frequencies(counts), threads = 2)
  repeated <- aweml(y ~ ., data[rep(1:300, counts), ], threads = 1)
  expect_equal(aweml_values(fit, data), aweml_values(repeated, data))

  more <- shape_data(2)
  grown <- learn(fit, aweml_count(fit, more))
  expect_equal(aweml_values(grown, data), aweml_values(learn(fit, more), data))
  expect_equal(aweml_values(unlearn(grown, more), data), aweml_values(fit, data))

  withr::local_seed(1)
  tuned <- tune_aweml(y ~ ., data, grid = list(max_ratios = 0:1))
  expect_equal(tuned$settings$max_ratios, 1)
})

test_that("edited ratios are an error", {
  data <- transform(shape_data(1), site = c("a", "b"))
  fit <- aweml(y ~ ., data, control = aweml_graph(max_ratios = 1))
  for (ratios in list(NULL, 1:2, cbind(c(1L, 4L)), cbind(c(1L, NA)), cbind(1:2, 2:3))) {
    expect_error(predict(replace(fit, "ratios", list(ratios)), data), "damaged")
  }
})
