skip_if_not_installed("DBI")
skip_if_not_installed("dbplyr")

# PostgreSQL is tested under tools/with-postgres.sh, which starts a server of its own.
local_database <- function(name, env = parent.frame()) {
  if (name == "SQLite") {
    skip_if_not_installed("RSQLite")
    con <- DBI::dbConnect(RSQLite::SQLite())
    RSQLite::initExtension(con)
  } else {
    host <- Sys.getenv("LEGIBLE_POSTGRES_HOST")
    skip_if(host == "", "LEGIBLE_POSTGRES_HOST is not set")
    withr::local_envvar(TZ = "UTC")
    con <- DBI::dbConnect(
      RPostgres::Postgres(),
      host = host, dbname = "postgres", user = "legible"
    )
  }
  withr::defer(DBI::dbDisconnect(con), env)
  con
}

evaluate_sql <- function(con, sql, data) {
  data$position <- seq_len(nrow(data))
  DBI::dbWriteTable(con, "new_rows", data, temporary = TRUE, overwrite = TRUE)
  run <- function(one) {
    query <- paste("SELECT", one, "AS value FROM new_rows ORDER BY position")
    DBI::dbGetQuery(con, query)$value
  }
  if (is.list(sql)) sapply(sql, run) else run(sql)
}

expect_close <- function(actual, expected, label = NULL) {
  expect_equal(is.na(as.vector(actual)), is.na(as.vector(expected)), label = label)
  gaps <- abs(actual - expected) / pmax(abs(expected), 1)
  expect_lt(max(gaps, na.rm = TRUE), 1e-9, label = label)
}

# Formula text on a grid that holds zeros, negatives, gaps and integers.
expect_text_translates <- function(con, text) {
  data <- expand.grid(
    a = c(-800, -7.5, -2, -0.3, 0, 0.4, 1, 3, 50, NA, NaN), b = c(-3L, 0L, 2L, 7L, NA)
  )
  data$g <- rep_len(c("x", "it's", NA), nrow(data))
  data$flag <- rep_len(c(TRUE, FALSE, NA, TRUE), nrow(data))
  terms <- lapply(names(data), function(name) {
    c(column_term(name), type = column_type(data[[name]]))
  })
  sql <- sql_number(str2lang(text), sql_context(con, terms, NULL, NULL))
  expected <- evaluate_text(text, as_doubles(data))
  # As in predict(), a missing operand is never rescued, as by 1^NA.
  absent <- !stats::complete.cases(data[all.vars(str2lang(text))])
  expected[!is.finite(expected) | (absent & grepl("^", text, fixed = TRUE))] <- NA
  expect_close(as.double(evaluate_sql(con, sql, data)), expected, text)
}

odd_books <- lapply(c(0, 2, 4), function(classes) {
  aweml(y ~ ., aweml_odd_data(1, classes), "rulebook", aweml_control(max_ratios = 1))
})

for (database in c("SQLite", "PostgreSQL")) {
  test_that(paste("a rulebook's SQL equals predict() on", database), {
    con <- local_database(database)
    new <- aweml_odd_data(2, 0)[-7]
    new[1:20, 1] <- "unseen"
    new$select[21:30] <- 0L
    new$gappy[31:40] <- NaN
    predicted <- function(...) suppressWarnings(predict(..., newdata = new))
    book <- odd_books[[1]]
    page <- as.data.frame(book)$rule
    for (piece in c("sums / select|select / sums", "is.na[(]`it", "is.na[(]gappy", "flag")) {
      expect_match(page, piece, all = FALSE)
    }
    expect_close(evaluate_sql(con, to_sql(book, con), new), predicted(book))
    for (book in odd_books[-1]) {
      prob <- evaluate_sql(con, to_sql(book, con, type = "prob"), new)
      expect_close(prob, predicted(book, "prob"))
      expect_equal(colnames(prob), colnames(predicted(book, "prob")))
      expect_equal(evaluate_sql(con, to_sql(book, con), new), as.character(predicted(book)))
    }
    new$gappy[31:40] <- NA
    expect_close(evaluate_sql(con, to_sql(odd_books[[1]]), new), predicted(odd_books[[1]]))
  })

  test_that(paste("every operator and link has its value on", database), {
    con <- local_database(database)
    operators <- as.data.frame(operator_table()[c("r", "arity")])
    calls <- operators[operators$arity > 0, ]
    texts <- unlist(Map(function(name, arity) {
      deparse1(as.call(c(as.name(name), list(quote(a), quote(b))[seq_len(arity)])))
    }, calls$r, calls$arity))
    links <- sprintf(inverse_link_texts, "0.5 - a / 20")
    for (text in unique(c(texts[texts != "`^`(a)"], links))) expect_text_translates(con, text)
  })

  test_that(paste("terms and indicators have their values on", database), {
    con <- local_database(database)
    texts <- c(
      "1 / b", "b / (b + b + 1)", "b * 2147483647 * b", "a - -2", "a^2", "a^-1", "a^0.75",
      "a^(-0.5)", "2^b", "(1.2 * (g == \"x\") + 3 * (g == \"it's\")) * a", "2 * flag + !flag",
      "log(a, 2) + log10(a) + log1p(a)", "ifelse(a > 0 & flag, a, floor(a))", "is.na(a) + 0",
      "(g %in% c(\"x\", \"y\")) + (factor(b) == \"2\")", "stats::plogis(as.numeric(b))",
      "exp(-a^2)^2", "pnorm(pnorm(a) - b)"
    )
    for (text in texts) expect_text_translates(con, text)
  })

  test_that(paste("every formula of a front equals predict() on", database), {
    con <- local_database(database)
    withr::local_seed(1)
    data <- stats::na.omit(aweml_odd_data(1, 0, n = 200))
    data$y <- stats::rpois(nrow(data), data$select * exp(data$y / 3))
    model <- y ~ . - select + offset(log(select))
    fit <- nsgp(model, data, family = poisson(), control = nsgp_control(100, 20))
    new <- aweml_odd_data(2, 0, n = 100)
    new[1:5, 1] <- "unseen"
    for (which in evenly(seq_len(nrow(front(fit))), 6)) {
      expected <- suppressWarnings(predict(fit, new, which = which))
      expect_close(evaluate_sql(con, to_sql(fit, con, which), new), expected)
    }
  })
}

test_that("the expression can be used in dplyr", {
  skip_if_not_installed("dplyr")
  con <- local_database("SQLite")
  DBI::dbWriteTable(con, "cars", mtcars)
  book <- aweml(mpg ~ log(hp) + wt + factor(cyl), mtcars, "rulebook")
  scored <- dplyr::mutate(dplyr::tbl(con, "cars"), guess = !!to_sql(book, con))
  expect_close(dplyr::pull(scored, "guess"), predict(book, mtcars))
})

test_that("what cannot be exported names the way that can", {
  expect_error(to_sql(aweml(mpg ~ ., mtcars)), "method = \"rulebook\"")
  book <- aweml(mpg ~ cut(wt, c(0, 3, 9)), mtcars, "rulebook")
  expect_error(to_sql(book), "as.function", class = "legible_error_not_exportable")
  dated <- aweml(data.frame(day = as.Date("2020-01-01") + 1:50), 1:50, "rulebook")
  expect_error(to_sql(dated), "`day` cannot be written")
  expect_error(to_sql(book, which = 2), "resize_rulebook")
  expect_error(to_sql(book, "SQLite"), "`con`")
  expect_error(to_sql(mtcars), "`fit`")
})
