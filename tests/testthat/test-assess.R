risk_data <- function(n, seed = 1) {
  data <- law_data(0, n, seed = seed)
  withr::local_seed(seed + 100)
  data$y <- factor(stats::rbinom(n, 1, stats::plogis(data$a - data$b)), 0:1, c("no", "yes"))
  data
}

metric <- function(report, name, column = "estimate") {
  table <- tidy(report)
  unlist(table[match(name, table$metric), column], use.names = FALSE)
}

line_fit <- function(data, ...) template_fit(y ~ a + b, data, template = ~ p + q * a + r * b, ...)

test_that("the measures of two classes are those of plain R", {
  skip_on_cran()
  old <- risk_data(200)
  new <- risk_data(300, 2)
  y <- new$y == "yes"
  for (fit in list(line_fit(old), aweml(y ~ ., old), aweml(y ~ ., old, method = "rulebook"))) {
    p <- predict(fit, new, type = "prob")[, 2]
    report <- assess(fit, new)
    wins <- outer(p[y], p[!y], function(one, other) (sign(one - other) + 1) / 2)
    expect_equal(
      metric(report, c("auc", "log_loss", "brier", "accuracy", "calibration_slope")),
      c(
        mean(wins), -mean(log(ifelse(y, p, 1 - p))), mean((y - p)^2), mean(y == (p > 0.5)),
        coef(glm(y ~ qlogis(p), binomial()))[[2]]
      ),
      tolerance = 1e-6
    )
    delong <- sqrt(var(rowMeans(wins)) / sum(y) + var(colMeans(wins)) / sum(!y))
    expect_equal(diff(metric(report, "auc", c("lower", "upper"))) / delong, 3.92, tolerance = 0.03)
  }
  simple <- predict(glm(y ~ ., binomial(), old), new, type = "response")
  expect_equal(
    metric(report, "brier", c("linear", "constant")),
    c(mean((y - simple)^2), mean((y - mean(old$y == "yes"))^2))
  )
  p <- predict(line_fit(old), new)
  bins <- aggregate(cbind(p, y), list(ceiling(rank(p) / 30)), mean)
  expect_same(tidy(assess(line_fit(old), new), "calibration")[2:3], bins[-1])
})

test_that("the measures of a number are those of plain R", {
  old <- law_data(a * b, 80, noise = 1)
  new <- law_data(a * b, 100, noise = 1, seed = 2)
  new$a[1:3] <- NA
  fit <- line_fit(old)
  report <- assess(fit, new)
  new <- new[-(1:3), ]
  ends <- predict(fit, new, interval = "prediction", level = 0.8)
  misses <- new$y - ends[, "fit"]
  expect_equal(
    metric(report, c("rmse", "mae", "rsq", "calibration_slope", "coverage_80")),
    c(
      sqrt(mean(misses^2)), mean(abs(misses)), 1 - sum(misses^2) / (96 * var(new$y)),
      coef(lm(new$y ~ ends[, "fit"]))[[2]], covered(ends, new$y)
    )
  )
  expect_equal(metric(report, "mae", "linear"), mean(abs(new$y - predict(lm(y ~ a + b, old), new))))
  expect_output(print(report), "on 97 new rows.*RMSE.*Inside 80%.*Left out: 3 rows")
})

test_that("intervals on new rows hold the true value at their level", {
  skip_on_cran()
  fit <- line_fit(risk_data(100), keep_data = FALSE)
  names <- c("auc", "log_loss", "brier", "accuracy", "calibration_slope")
  truth <- metric(assess(fit, risk_data(3e4, 2)), names)
  holds <- sapply(1:60, function(seed) {
    report <- assess(fit, risk_data(150, 200 + seed), level = 0.8)
    metric(report, names, "lower") <= truth & truth <= metric(report, names, "upper")
  })
  expect_between(rowMeans(holds), 0.65, 0.93)
})

test_that("counts of rows give what the rows give, and clusters widen the intervals", {
  skip_if_not_installed("hardhat")
  fit <- line_fit(law_data(a + b, 50, noise = 1))
  new <- law_data(a + b, 40, noise = 1, seed = 2)
  new$n <- rep(1:4, 10)
  long <- new[rep(1:40, new$n), ]
  counted <- assess(fit, new, weights = hardhat::frequency_weights(n))
  expect_equal(tidy(counted), tidy(assess(fit, long)))
  long$id <- rep(1:40, new$n)
  long$a <- long$a + seq_len(100) * 1e-9
  width <- function(...) diff(metric(assess(fit, long, ...), "rmse", c("lower", "upper")))
  expect_gt(width(cluster = "id"), 1.3 * width())
})

test_that("with as many folds as rows, the error is that of leaving each out", {
  skip_on_cran()
  data <- law_data(a + b, 12, noise = 1)
  peer <- lm(y ~ a + b, data)
  report <- assess(line_fit(data), folds = 12)
  expected <- sqrt(mean(rstandard(peer, type = "predictive")^2))
  expect_equal(metric(report, "rmse", c("estimate", "linear")), rep(expected, 2), tolerance = 1e-6)
})

test_that("copies and clusters are held out together, so noise has no skill", {
  skip_on_cran()
  withr::local_seed(1)
  noise <- transform(law_data(0, 60), y = factor(rep(0:1, 30)), id = 1:60)[rep(1:60, 4), ]
  near <- transform(noise, a = a + stats::runif(240, 0, 1e-3))
  expect_gt(metric(assess(aweml(y ~ a + b + c, near), folds = 4), "auc"), 0.8)
  expect_lt(metric(assess(aweml(y ~ ., near, cluster = "id"), folds = 4), "auc"), 0.65)
  expect_lt(metric(assess(aweml(y ~ a + b + c, noise), folds = 4), "auc"), 0.65)
  near$y <- stats::rnorm(60)[near$id]
  report <- assess(line_fit(near, cluster = "id"), folds = 60)
  misses <- sapply(1:60, function(id) {
    near$y[id] - predict(lm(y ~ a + b, near[near$id != id, ]), near[near$id == id, ])
  })
  expect_equal(metric(report, "mae"), mean(abs(misses)), tolerance = 1e-6)
})

test_that("a seed fixes the result on any plan", {
  skip_on_cran()
  skip_if_not_installed("future")
  fit <- quick_nsgp(y ~ ., law_data(a * b, 40, noise = 1))
  in_turn <- withr::with_seed(1, assess(fit, folds = 3))
  local_loopback_cluster()
  expect_identical(withr::with_seed(1, assess(fit, folds = 3)), in_turn)
})

test_that("columns that drift are named, and others are not", {
  with_kind <- function(data, levels) transform(data, kind = rep_len(levels, nrow(data)))
  fit <- aweml(y ~ ., with_kind(law_data(0, 300, noise = 1), c("u", "v")))
  new <- with_kind(law_data(0, 200, noise = 1, seed = 2), c("u", "v"))
  expect_false(any(tidy(assess(fit, new), "drift")$drifted))
  moved <- transform(with_kind(new, c("u", "v", "w")), a = a + 1, b = replace(b, 1:80, NA))
  expect_warning(report <- assess(fit, moved), "not seen in training")
  drift <- tidy(report, "drift")
  expect_setequal(drift$column[drift$drifted], c("a", "b", "kind"))
  expect_equal(drift$shift[drift$column == "a"], ks.test(fit$data$a, moved$a)$statistic[[1]])
  expect_output(print(report), "b: missing in 40% of the new rows.*unseen levels in 33%")
})

test_that("every kind of outcome prints, plots and knits", {
  skip_on_cran()
  skip_if_not_installed("knitr")
  data <- family_data(45)
  line <- ~ p + q * a
  fits <- list(
    aweml(Species ~ ., iris), template_fit(cbind(wins, losses) ~ a, data, template = line),
    template_fit(poisson ~ a + offset(shift), data, family = poisson(), template = line),
    template_fit(Gamma ~ a, data, family = "relative", template = line),
    template_fit(gaussian ~ a, data, family = "robust", template = line),
    template_fit(gaussian ~ a, data, family = quantile_loss(0.8), template = line)
  )
  for (fit in fits) {
    report <- withr::with_seed(1, assess(fit, folds = 3))
    table <- tidy(report)
    expect_true(all(table$lower <= table$estimate & table$estimate <= table$upper))
    expect_lt(table$linear[1], table$constant[1] * if (inherits(fit, "aweml")) 5 else 1.1)
    expect_output(print(report), "3 folds")
    expect_match(knitr::knit_print(report), "\\| *95% interval")
    expect_s3_class(ggplot2::ggplot_build(autoplot(report)), "ggplot_built")
  }
})

test_that("what cannot be assessed is named", {
  fit <- aweml(mpg ~ wt, mtcars, keep_data = FALSE)
  expect_error(assess(fit), "did not keep")
  expect_true(all(is.na(tidy(assess(fit, mtcars))$linear)))
  expect_true(is.na(metric(assess(fit, mtcars[1, ]), "rmse", "lower")))
  expect_error(assess(fit, mtcars["wt"]), "mpg")
  expect_error(assess(fit, mtcars[0, ]), "No row")
  expect_error(assess(fit, mtcars, folds = 3), "not both")
  expect_error(assess(fit, weights = wt), "newdata")
  expect_error(assess(lm(mpg ~ wt, mtcars)), "nsgp")
})

test_that("a series is held out in whole stretches", {
  withr::local_seed(3)
  walk <- data.frame(t = 1:120, y = cumsum(stats::rnorm(120)))
  fit <- template_fit(y ~ t, walk, template = ~ p + q * t)
  stretch <- rep(1:6, each = 20)
  parts <- cross_validate(fit, kept_rows(fit), 3, 1)$parts
  for (part in parts) expect_equal(as.vector(table(stretch[part$positions])), c(20, 20))
})

test_that("shares with their trials as weights are assessed as successes and failures are", {
  data <- family_data(30)
  line <- ~ p + q * a
  fits <- list(
    template_fit(cbind(wins, losses) ~ a, data, template = line),
    template_fit(binomial ~ a, data, weights = trials, family = binomial, template = line)
  )
  tables <- lapply(fits, function(fit) tidy(withr::with_seed(1, assess(fit, folds = 3))))
  expect_equal(tables[[1]], tables[[2]], tolerance = 1e-5)
})

test_that("weights that are precisions give each held-out row its own interval", {
  withr::local_seed(1)
  data <- data.frame(a = 1:100, w = sample(c(0.01, 1.5), 100, TRUE))
  data$y <- data$a + stats::rnorm(100) / sqrt(data$w)
  fit <- template_fit(y ~ a, data, weights = w, template = ~ p + q * a)
  expect_between(metric(assess(fit, folds = 4), "coverage_50"), 0.35, 0.65)
})
