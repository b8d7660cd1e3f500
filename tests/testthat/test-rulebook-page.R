# What a reader does with the printed page and a calculator.
predict_from_page <- function(lines, data) {
  lines <- strsplit(gsub("([&,])\n +", "\\1 ", paste(lines, collapse = "\n")), "\n")[[1]]
  pattern <- "^ *([0-9.,]+) +([-0-9.]+) +[-0-9.]+ [(][-0-9., ]+[)] +[0-9,]+  (.*)$"
  rows <- regmatches(lines, regexec(pattern, lines))
  rows <- do.call(rbind, rows)
  code <- sub("(baseline)", "TRUE", rows[, 4], fixed = TRUE)
  code <- gsub("([-0-9.]+) < ([[:alpha:]. /]+) <=", "\\1 < \\2 & \\2 <=", code)
  code <- gsub(" = (\\w+)", " in {\\1}", code)
  code <- gsub(" in [{]([^}]*)[}]", " %in% strsplit('\\1', ', ')[[1]]", code)
  meets <- sapply(code, function(one) rep_len(eval(str2lang(one), data), nrow(data)) %in% TRUE)
  weight <- as.numeric(gsub(",", "", rows[, 2]))
  drop(meets %*% (weight * as.numeric(rows[, 3])) / meets %*% weight)
}

test_that("the printed table alone gives the predictions", {
  skip_on_cran()
  local_reproducible_output(width = 60)
  data <- aweml_mixed_data(1, 0, n = 800)
  data$y <- data$y + 1e4 + 2 * is.na(data$count)
  book <- aweml(y ~ ., data, "rulebook")
  expect_gt(glance(book)$rules, 10)
  page <- capture.output(book)
  expect_match(page, " 1000[0-9][.][0-9]{3} ", all = FALSE)
  expect_lte(max(abs(predict_from_page(page, data) - predict(book, data))), 0.0005)

  data <- aweml_mixed_data(1, 2, n = 800)
  book <- aweml(y ~ ., data, "rulebook")
  read <- predict_from_page(capture.output(book), data)
  expect_lte(max(abs(read - predict(book, data, "prob")[, "b"])), 0.0005)
})

test_that("a long set of levels is printed whole, within the width of the page", {
  local_reproducible_output(width = 70)
  withr::local_seed(1)
  data <- data.frame(code = sample(sprintf("P%03d", 1:80), 1500, TRUE))
  data$y <- (data$code < "P040") + rnorm(1500, sd = 0.1)
  book <- aweml(y ~ code, data, "rulebook")
  page <- capture.output(book)
  expect_gt(max(nchar(as.data.frame(book)$rule)), 200)
  expect_lte(max(nchar(page)), 70)
  expect_lte(max(abs(predict_from_page(page, data) - predict(book, data))), 0.0005)
  expect_equal(
    wrap_rule("`a & b` in {\"c, \\\"d, e\", f} & g > 1", 5),
    c("`a & b` in {\"c, \\\"d, e\",", "f} &", "g > 1")
  )
})

test_that("a rulebook knits as one table, in which text stays text", {
  skip_if_not_installed("knitr")
  data <- data.frame(x = rep(c("<b>|_%", "plain"), 20), y = rep(1:2, 20))
  book <- aweml(y ~ x, data, "rulebook")
  knitted <- function(...) {
    old <- knitr::opts_knit$get()
    withr::defer(knitr::opts_knit$restore(old))
    knitr::opts_knit$set(...)
    strsplit(knitr::knit_print(book), "\n")[[1]]
  }
  rows <- nrow(as.data.frame(book))
  markdown <- knitted(out.format = "markdown")
  expect_equal(sum(startsWith(markdown, "| ")), rows + 2)
  expect_match(markdown, "&#60;b&#62;&#124;", fixed = TRUE, all = FALSE)
  expect_equal(sum(startsWith(knitted(out.format = "html"), "<tr>")), rows + 1)
  latex <- knitted(out.format = "latex")
  expect_equal(sum(endsWith(latex, "\\tabularnewline")), rows + 1)
  expect_match(latex, "\\textbar{}\\_\\%", fixed = TRUE, all = FALSE)
  expect_output(knitr::knit_print(aweml(y ~ x, data)), "AWE-ML regression")
})
