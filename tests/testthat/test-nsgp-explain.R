contribution_table <- function(why) unclass(stats::xtabs(contribution ~ row + feature, why))

test_that("a sum of terms is explained from the median, and from the levels' shares", {
  cars <- verbs_cars()
  fit <- fit_with_front(verbs_formulas)
  moved <- contribution_table(explain(fit))
  expect_equal(unname(moved[, "wt"]), -3.3 * (cars$wt - median(cars$wt)))
  expect_equal(unname(moved[, "hp"]), 480 / cars$hp - 480 / median(cars$hp))
  expect_equal(unname(moved[, "cyl"]), 1.5 * ((cars$cyl == 4) - mean(cars$cyl == 4)))
  expect_equal(unname(moved[, "am"]), -0.25 * (cars$am - mean(cars$am)))
  expect_equal(unname(rowSums(moved)), predict(fit))
  expect_equal(explain(fit, cars[1:2, ], which = 1)$contribution, c(20, 20))
})

test_that("a term of three columns is shared by Shapley's rule", {
  text <- "wt^2 / sqrt(hp + 9 * qsec)"
  fit <- fit_with_front(text, mpg ~ wt + hp + qsec)
  row <- mtcars[20, c("wt", "hp", "qsec")]
  value <- function(own) eval(str2lang(text), c(row[own], lapply(mtcars, median)))
  orders <- list(1:3, c(1, 3, 2), c(2, 1, 3), c(2, 3, 1), c(3, 1, 2), 3:1)
  gains <- sapply(orders, function(one) diff(sapply(0:3, function(k) value(one[0:k])))[order(one)])
  expect_equal(unname(contribution_table(explain(fit, row))[, names(row)]), rowMeans(gains))
})

test_that("any formula's contributions sum to its prediction", {
  skip_on_cran()
  texts <- c(
    "wt * hp * qsec * drat / disp", "log(disp - 26 * wt) - (2 * (wt - (hp * am - 1)))",
    "exp(-wt * (cyl == \"4\")) / (1 + am)", "1 / (wt - 3.325) + pmax(hp - 100, 0) * (qsec > 18)"
  )
  for (text in texts) {
    fit <- fit_with_front(text, mpg ~ .)
    why <- explain(fit)
    expect_equal(as.vector(rowsum(why$contribution, why$row)), predict(fit), label = text)
  }
  typical <- transform(verbs_cars(), drat = median(drat))
  why <- explain(fit_with_front(texts[1], mpg ~ .), typical)
  expect_equal(why$contribution[why$feature == "drat"], rep(0, 32))
})

test_that("links, offsets, groups, dates and computed terms are explained", {
  skip_on_cran()
  data <- transform(
    family_data(60),
    g = rep(c("u", "v", "w"), 20), day = as.Date("2020-01-01") + 1:60, flag = a > 3
  )
  data$z <- data$a * c(1, 2, 4) + as.numeric(data$day) / 10 + data$gaussian
  fits <- list(
    quick_nsgp(poisson ~ log(a) + flag + offset(shift), data, family = poisson()),
    quick_nsgp(cbind(wins, losses) ~ I(a / b) + factor(w), data),
    quick_nsgp(z ~ a + day, data, group = "g")
  )
  for (fit in fits) {
    for (which in seq_len(nrow(front(fit)))) {
      why <- explain(fit, data, which = which)
      link <- predict(fit, data, which = which, type = "link")
      expect_equal(as.vector(rowsum(why$contribution, why$row)), link)
    }
  }
})

test_that("weights count as rows in the typical row", {
  counts <- rep(1:4, 8)
  weighted <- fit_with_front(verbs_formulas, weights = counts)
  repeated <- fit_with_front(verbs_formulas, data = verbs_cars()[rep(1:32, counts), ])
  expect_equal(explain(weighted, verbs_cars()), explain(repeated, verbs_cars()))
})

test_that("an explanation prints and plots, also of a row with no prediction", {
  rows <- verbs_cars()[1:2, ]
  rows$hp[2] <- NA
  why <- explain(fit_with_front(verbs_formulas), rows)
  expect_equal(is.na(why$contribution), why$row == 2)
  expect_output(print(why), "Row 1: mpg = 22.47.*\\+2.33 +22.\\d+ +wt = 2.62.*Row 2 has no pred")
  expect_s3_class(ggplot2::ggplot_build(autoplot(why)), "ggplot_built")
  expect_output(print(why[1:2]), "row +feature")
  expect_equal(nrow(explain(fit_with_front(verbs_formulas), rows[0, ])), 0)
  expect_error(explain(fit_with_front("wt"), by = "rule"), "by")
})

test_that("the reasons against a row are its largest adverse contributions, in words", {
  fit <- fit_with_front(verbs_formulas)
  rows <- data.frame(wt = c(5, 2, 3.325, NA), hp = c(300, 60, 123, 90), cyl = c("8", "4", "4", "8"))
  rows$am <- c(TRUE, FALSE, FALSE, TRUE)
  against <- unname(as.matrix(reasons(fit, rows, adverse = "low")))
  expect_equal(against[1, ], c("wt is high", "hp is high", "cyl is 8"))
  expect_true(all(is.na(against[-1, ])))
  expect_equal(reasons(fit, rows, top = 1)$reason_1, c(NA, "wt is low", "cyl is 4", NA))
  expect_true(all(is.na(reasons(fit, rows, which = 1))))
})

test_that("reasons follow the adverse class, and a link that falls", {
  heavy <- data.frame(wt = 5)
  classes <- template_fit(factor(am) ~ wt, mtcars, template = ~ p + q * wt, keep_data = FALSE)
  expect_equal(reasons(classes, heavy, adverse = "0")$reason_1, "wt is high")
  expect_equal(reasons(classes, heavy)$reason_1, NA_character_)
  amounts <- template_fit(mpg ~ wt, mtcars, family = Gamma(), template = ~ p + q * wt)
  expect_equal(reasons(amounts, heavy, adverse = "low")$reason_1, "wt is high")
  days <- data.frame(day = as.Date("2020-01-01") + 0:29, y = 0:29 + c(-0.1, 0.1))
  expect_equal(reasons(quick_nsgp(y ~ day, days))$reason_1[30], "day is late")
})

test_that("a gap that the formula fills is explained, and is a reason", {
  data <- law_data(a + 3 * (b > 4) + c, 300, noise = 0.2)
  data$b[data$b > 4] <- NA
  fit <- suppressMessages(quick_nsgp(y ~ ., data, validation = NULL))
  why <- explain(fit, data)
  expect_false(anyNA(why$contribution))
  expect_equal(as.vector(rowsum(why$contribution, why$row)), predict(fit, data))
  expect_equal(unique(reasons(fit, data[is.na(data$b), ])$reason_1), "b is missing")
})
