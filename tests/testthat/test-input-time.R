time_term <- function(values) {
  input <- read_input(y ~ t, new_table(list(t = values, y = seq_along(values)), length(values)))
  c(input$blueprint$predictors[[1]], list(numbers = input$x$t))
}

test_that("the origin and the unit suit the span of the data", {
  start <- as.POSIXct("2021-03-27 14:35:20", "Europe/Paris")
  spans <- c(10, 3600, 86400, 20 * 86400, 60 * 86400, 800 * 86400)
  scales <- vapply(spans, function(span) {
    time <- time_term(start + c(0, span))$time
    paste(time$unit, "since", time$origin)
  }, "")
  expect_equal(scales, c(
    "secs since 2021-03-27 14:35", "mins since 2021-03-27 14:00", "hours since 2021-03-27",
    "days since 2021-03-27", "days since 2021-03-01", "days since 2021-01-01"
  ))
  days <- time_term(as.Date(c("2020-03-05", "2022-01-01")))
  expect_equal(days$code, "as.numeric(t - as.Date(\"2020-01-01\"))")
  expect_equal(days$numbers, c(64, 731))
})

test_that("a term's code gives its numbers on the raw column, and they lead back to the times", {
  for (kind in c("date", "time", "duration")) {
    values <- column_makers[[kind]](1:20)
    term <- time_term(values)
    expect_identical(eval(str2lang(term$code), list(t = values)), term$numbers)
    expect_equal(term_times(term, term$numbers), values)
    expect_equal(term_numbers(term, values), term$numbers)
  }
})

test_that("numbers are shown as dates, times and durations", {
  date <- time_term(as.Date("2020-03-05") + 0:1)
  expect_equal(format_term_values(date, c(-0.5, 1.5, Inf)), c("2020-03-04", "2020-03-06", "Inf"))
  time <- time_term(as.POSIXct("2021-03-28", "Europe/Paris") + c(0, 86400))
  hours <- c(0, 2.5, 3 + 1 / 3600, 0.25 / 3600)
  text <- paste("2021-03-28", c("00:00", "03:30", "04:00:01", "00:00:00.25"))
  expect_equal(format_term_values(time, hours), text)
  expect_equal(term_numbers(time, text), hours)
  expect_equal(format_term_values(time_term(column_makers$duration(1:2)), 1.5), "1.5 mins")
  axis <- term_axis(date, c(0, 1500))
  expect_equal(axis$labels[1:3], c("2020", "2021", "2022"))
  expect_equal(axis$breaks[2], 302)
})

test_that("new times may come in another zone, unit or class", {
  data <- typed_table(c("date", "time", "duration"))
  input <- read_input(y ~ . + I(format(a_time, "%H") > "12"), data)
  other <- data
  other$a_time <- as.POSIXlt(data$a_time, "Asia/Tokyo")
  units(other$a_duration) <- "hours"
  other$a_date <- structure(as.integer(data$a_date), class = c("IDate", "Date"))
  expect_equal(withr::with_timezone("America/Lima", read_again(input, other)), input$x)
  expect_true(all(is.na(read_again(input, transform(data, a_date = NA))$a_date)))
  expect_error(read_again(input, transform(data, a_date = 18000)), "a_date.*was a date")
  plain <- read_input(y ~ a_date, transform(data, a_date = 1))
  expect_error(read_again(plain, data), "a_date.*is <Date>")
})

test_that("a difference of times keeps one unit, whichever rows are given", {
  start <- as.POSIXct("2021-01-01", "UTC")
  data <- data.frame(from = start, to = start + c(30, 7200, 9e5), y = 1:3)
  input <- read_input(y ~ I(to - from), data)
  expect_equal(read_again(input, data[3, ])[[1]], 9e5)
  outcome <- read_input(I(to - from) ~ y, data)$blueprint$outcome
  expect_equal(read_outcome(outcome, data[3, ]), 9e5)
  expect_equal(outcome$unit, "s")
})

test_that("the unit of a difference of times is fixed inside a term too", {
  start <- as.POSIXct("2021-01-01", "UTC")
  data <- data.frame(t0 = start, t1 = start + c(900, 7200, 9e5), y = 1:3)
  input <- read_input(y ~ as.numeric(t1 - t0) + I(t1 - t0 > 30) + as.double(difftime(t1, t0)), data)
  expect_equal(input$x[[1]], c(15, 120, 15000))
  data$t1[3] <- start + 5
  expect_equal(read_again(input, data)[1:2, ], input$x[1:2, ])
  expect_equal(read_again(input, data[2, ]), input$x[2, ], ignore_attr = "row.names")
})

test_that("the hour that clocks repeat is told by its offset", {
  first <- as.POSIXct("2021-10-31 00:10", "UTC")
  for (start in c(0, 3600)) {
    times <- .POSIXct(as.double(first) + start + c(0, 600, 3600, 4200), "Europe/Paris")
    term <- time_term(times)
    expect_equal(term$numbers, c(10, 20, 70, 80))
    # The C library settles such an hour by the time that it last converted.
    for (last in c("2021-07-01", "2021-01-01")) {
      as.POSIXct(last, "Europe/Paris")
      expect_equal(eval(str2lang(term$code), list(t = times)), term$numbers)
      expect_equal(term_numbers(term, format_term_values(term, term$numbers)), term$numbers)
    }
  }
  expect_equal(format_term_values(term, c(-50, 10, 70)), paste(
    "2021-10-31", c("02:10 +0200", "02:10 +0100", "03:10")
  ))
  data <- data.frame(t = .POSIXct(as.double(first) + 60 * 0:99, "Europe/Paris"), y = 0:99 > 69)
  book <- aweml(y ~ t, data, "rulebook")
  rules <- rule_table(book)
  for (k in seq_len(nrow(rules))) expect_equal(nrow(rule_rows(book, rules[k, ])), rules$n[k])
})

test_that("a time without a zone is in the current one", {
  Sys.timezone()
  withr::local_envvar(TZ = "Asia/Tokyo")
  expect_equal(time_term(.POSIXct(c(0, 9e4)))$time$zone, "Asia/Tokyo")
})
