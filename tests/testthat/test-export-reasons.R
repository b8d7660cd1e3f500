expect_exported_reasons <- function(fit, new, ...) {
  expected <- suppressWarnings(reasons(fit, new, ...))
  code <- deparse1(as.function(fit, type = "reasons", ...), "\n")
  expect_identical(suppressWarnings(eval(str2lang(code), baseenv())(new)), expected)
  for (database in sql_databases) {
    con <- connect_database(database)
    if (is.null(con)) next
    write_rows(con, new)
    found <- select_values(con, to_sql(fit, con, type = "reasons", ...))
    if (isS4(con)) DBI::dbDisconnect(con)
    expect_identical(lapply(found, as.character), as.list(expected), label = database)
  }
  invisible(expected)
}

test_that("a rulebook's exports give its reasons", {
  skip_on_cran()
  new <- aweml_odd_data(2, 0, n = 100)[-7]
  new[1:10, 1] <- "unseen"
  book <- aweml(y ~ ., aweml_odd_data(1, 0), "rulebook", aweml_control(max_ratios = 1))
  found <- expect_exported_reasons(book, new, adverse = "low")
  expect_gt(sum(!is.na(found$reason_3)), 0)
  expect_exported_reasons(resize_rulebook(book, 0), new, top = 1)
  book <- aweml(Species ~ ., iris, "rulebook")
  expect_exported_reasons(book, iris, top = 5, adverse = "versicolor")
})

test_that("a formula's exports give its reasons", {
  skip_on_cran()
  cars <- transform(verbs_cars(), day = as.Date("2020-01-01") + disp %/% 1)
  text <- paste(
    "27 - 3.3 * log(wt) * hp^0.2 + 1.5 * (cyl == '4') - am + 2 * vs +",
    "plogis(0.01 * as.numeric(day - as.Date('2020-01-01')))"
  )
  fit <- fit_with_front(c("20", text), mpg ~ wt + hp + cyl + am + vs + day, cars)
  new <- transform(cars, cyl = as.character(cyl))
  new$wt[1:3] <- c(NA, -1, stats::median(cars$wt))
  new$cyl[4] <- "5"
  new$vs[5:6] <- c(7, 2.5)
  found <- expect_exported_reasons(fit, new, top = 4)
  expect_true(all(c("vs is 7", "day is late", "cyl is 4", "wt is low") %in% unlist(found)))
  expect_exported_reasons(fit, new, adverse = "low")
  expect_exported_reasons(fit, new, which = 1)
})

test_that("a new group is named", {
  data <- law_data(a * (1 + (b > 3)), n = 60)
  data$g <- ifelse(data$b > 3, "big", "small")
  fit <- quick_nsgp(y ~ a, data, template = ~ k * a, group = "g")
  new <- data.frame(a = c(1, 5, 5, 5), g = c("big", "small", "other", NA))
  expect_exported_reasons(fit, new)
  expect_exported_reasons(fit, new, adverse = "low")
})

test_that("`top` and `adverse` are only for reasons", {
  expect_error(as.function(fit_with_front("wt"), top = 2), "reasons")
  expect_error(as.function(aweml(mpg ~ wt, mtcars, "rulebook"), adverse = "low"), "reasons")
})
