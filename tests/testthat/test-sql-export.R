skip_if_not_installed("DBI")
skip_if_not_installed("dbplyr")

# Formula texts on a grid that holds zeros, negatives, gaps, extremes and integers.
expect_texts_translate <- function(con, texts, dialect = con) {
  extremes <- c(-1e200, 1e200, 1e-200, -1e-200, 1e300, 1e-310)
  data <- expand.grid(
    x1 = c(-800, -7.5, -2, -0.3, 0, 1e-7, 0.4, 1, 3, 50, NA, NaN, extremes),
    x2 = c(-3, 0, 0.5, 2, NA, extremes[1:3])
  )
  data$x3 <- rep_len(c(-3L, 0L, 2L, 250000000L, NA, 1L, 7L), nrow(data))
  data$g <- rep_len(c("x", "it's", NA, "X", "x "), nrow(data))
  data$flag <- rep_len(c(TRUE, FALSE, NA, TRUE), nrow(data))
  # Standard SQL has no NaN.
  if (is.null(dialect)) data$x1[is.nan(data$x1)] <- NA
  terms <- lapply(names(data), function(name) {
    c(column_term(name), type = column_type(data[[name]]))
  })
  context <- sql_context(dialect, terms, NULL, NULL)
  write_rows(con, data)
  found <- select_values(con, lapply(texts, function(text) {
    own <- replace(context, "steps", list(new.env()))
    with_steps(sql_finite(str2lang(text), own)$text, own)
  }))
  for (k in seq_along(texts)) {
    expected <- rep_len(evaluate_text(texts[k], as_doubles(data)), nrow(data))
    expect_same_values(found[[k]], replace(expected, !is.finite(expected), NA), texts[k])
  }
}

odd_books <- lapply(c(0, 2, 4), function(classes) {
  aweml(y ~ ., aweml_odd_data(1, classes), "rulebook", aweml_control(max_ratios = 1))
})

for (database in sql_databases) {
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
    expect_same_values(evaluate_sql(con, to_sql(book, con), new), predicted(book))
    for (book in odd_books[-1]) {
      prob <- evaluate_sql(con, to_sql(book, con, type = "prob"), new)
      expect_same_values(prob, predicted(book, "prob"))
      expect_equal(colnames(prob), colnames(predicted(book, "prob")))
      expect_equal(evaluate_sql(con, to_sql(book, con), new), as.character(predicted(book)))
    }
    if (database == "MariaDB") {
      return()
    }
    new$gappy[31:40] <- NA
    expect_same_values(evaluate_sql(con, to_sql(odd_books[[1]]), new), predicted(odd_books[[1]]))
  })

  test_that(paste("every operator and link has its value on", database), {
    con <- local_database(database)
    operators <- as.data.frame(operator_table()[c("r", "arity")])
    # when() stands only in a core. A formula's text has ifelse().
    calls <- operators[operators$arity > 0 & operators$r != "when", ]
    texts <- unlist(Map(function(name, arity) {
      deparse1(as.call(c(as.name(name), lapply(paste0("x", seq_len(arity)), as.name))))
    }, calls$r, calls$arity))
    texts <- unique(texts[texts != "`^`(x1)"])
    # The softmax takes several formulas, and is tested with its family.
    links <- sprintf(inverse_link_texts[names(inverse_link_texts) != "softmax"], "0.5 - x1 / 20")
    # atan() shows an infinite step, and its sign.
    expect_texts_translate(con, c(texts, links, sprintf("atan(%s)", texts)))
  })

  test_that(paste("terms and indicators have their values on", database), {
    con <- local_database(database)
    texts <- c(
      "1 / x3", "x3 / (x3 + x3 + 1)", "215 * x3 * x3", "x1 - -2", "x1^3", "x1^-1", "x1^0.75",
      "x1^(-0.5)", "2^x3", "(1.2 * (g == 'x') + 3 * (g == \"it's\")) * x1", "2 * flag + !flag",
      "log(x1, 2) + log10(x1) + log2(x2)", "log1p(x1) / x1", "expm1(x1) / x1", "tanh(x1) / x1",
      "ifelse(x1 > 0 & flag, x1, floor(x1))", "is.na(x1) + 0", "ifelse(is.na(x1), 2.5, x1)",
      "(g %in% c('x', 'y')) + (factor(x3) == '2')", "stats::plogis(as.numeric(x3))",
      "exp(-x1^2)^2", "pnorm(pnorm(x1) - x3)", "pnorm(tanh(x1))", "log(pnorm(x1 * 5))",
      "exp(0.3 * log(x1) + log(x2))", "1 / (1 + (2 / x1)^1.5)", "plogis(1 / (x1 * x3))",
      "pmax(x1 - 3, 0) * (x2 <= 2) + (x1 != -2) + (x3 >= 2)", "atan(1 / (-x1)^3)",
      "c(1.5, -2, 9)[match(g, c('x', 'X'), 3L)] * x1", "c(1.5, -2)[match(x3, c(0, 7))]",
      "plogis(1 + 3 * x1 - 0.2 * x2 + flag)", "1e-200 * x1 * x2", "ceiling(x1) / ceiling(x2)",
      "pnorm((g == 'x') + 0.5 * (g == 'X') - (g == 'x '))"
    )
    expect_texts_translate(con, texts)
    if (database %in% c("SQLite", "PostgreSQL")) expect_texts_translate(con, texts, dialect = NULL)
  })

  test_that(paste("random formulas have their values on", database), {
    skip_on_cran()
    con <- local_database(database)
    withr::local_seed(1)
    # Sines of huge numbers, and differences of equal ones, would show only rounding.
    unary <- c("-", "sqrt", "exp", "log", "abs", "atan", "plogis")
    calls <- replicate(30, random_call(5, unary, c("+", "-", "*", "/", "^", "pmax")))
    expect_texts_translate(con, vapply(calls, exact_code, ""))
  })

  test_that(paste("a zero exposure gives a zero count on", database), {
    con <- local_database(database)
    data <- data.frame(e = 1:20, x = c(2, 5), y = c(3, 9) * 1:20)
    fit <- quick_nsgp(y ~ log(x) + offset(log(e)), data, family = poisson())
    new <- data.frame(e = c(0, 1, 1, -1), x = c(2, 0, -1, 2))
    expected <- suppressMessages(suppressWarnings(predict(fit, new)))
    expect_identical(expected[c(1, 4)], c(0, NA))
    expect_same_values(evaluate_sql(con, to_sql(fit, con), new), expected)
  })
}

test_that("the expression can be used in dplyr", {
  skip_if_not_installed("dplyr")
  con <- local_database("SQLite")
  DBI::dbWriteTable(con, "cars", mtcars)
  book <- aweml(mpg ~ log(hp) + wt + factor(cyl), mtcars, "rulebook")
  scored <- dplyr::mutate(dplyr::tbl(con, "cars"), guess = !!to_sql(book, con))
  expect_same_values(dplyr::pull(scored, "guess"), predict(book, mtcars))
})

test_that("what cannot be exported names the way that can", {
  expect_error(to_sql(aweml(mpg ~ ., mtcars)), "method = \"rulebook\"")
  book <- aweml(mpg ~ cut(wt, c(0, 3, 9)), mtcars, "rulebook")
  expect_error(to_sql(book), "as.function", class = "legible_error_not_exportable")
  dated <- aweml(data.frame(day = as.Date("2020-01-01") + 1:50), 1:50, "rulebook")
  expect_error(to_sql(dated), "`day` cannot be written.*`con`")
  expect_error(to_sql(book, which = 2), "resize_rulebook")
  expect_error(to_sql(book, "SQLite"), "`con`")
  expect_error(to_sql(mtcars), "`fit`")
})

test_that("without a connection, an absent column is still an error on SQLite", {
  con <- local_database("SQLite")
  fits <- list(fit_with_front("1 + 2 * wt / hp"), aweml(mpg ~ wt + hp, mtcars, "rulebook"))
  for (fit in fits) {
    expect_same_values(evaluate_sql(con, to_sql(fit), mtcars), predict(fit, mtcars))
    for (sql in list(to_sql(fit), to_sql(fit, con))) {
      expect_error(evaluate_sql(con, sql, mtcars["hp"]), "overflow|no such column")
    }
  }
})

test_that("SQLite's dates and times may be text", {
  con <- local_database("SQLite")
  data <- typed_table(c("date", "time"))
  book <- aweml(y ~ ., data, "rulebook")
  text <- data.frame(a_date = format(data$a_date), a_time = format(data$a_time, tz = "UTC"))
  expect_same_values(evaluate_sql(con, to_sql(book, con), text), predict(book, data))
})

test_that("other dialects are said to be untested, and get nothing that they are known to lack", {
  skip_on_cran()
  book <- aweml(Species ~ ., transform(iris, wide = Petal.Width > 1)[-(2:4)], "rulebook")
  formula <- fit_with_front(verbs_formulas)
  written <- function(fit, con) {
    expect_message(sql <- to_sql(fit, con), class = "legible_message_untested_dialect")
    as.character(sql)
  }
  server <- written(formula, dbplyr::simulate_mssql())
  expect_match(server, "COLLATE Latin1_General_BIN2 IN ((CAST(N'4'", fixed = TRUE)
  expect_match(server, "CAST[(].am. AS INTEGER[)] <> 0")
  expect_false(grepl("WHEN [(]?.am.[)]? THEN|DOUBLE PRECISION", server))
  expect_false(grepl("SELECT", written(book, dbplyr::simulate_oracle())))
  for (con in list(dbplyr::simulate_hive(), dbplyr::simulate_dbi("BigQueryConnection"))) {
    expect_match(written(formula, con), "AS (DOUBLE|FLOAT64)[)]")
  }
  expect_error(
    suppressMessages(to_sql(formula, dbplyr::simulate_access())),
    class = "legible_error_not_exportable"
  )
})

test_that("text that a dialect would read as other text is refused, and its NaN is a gap", {
  written <- function(level, con) {
    data <- data.frame(g = c(level, "b"), x = rep(1:20, each = 2))
    data$y <- 10 * (data$g == "b") + (data$x > 10) * 5
    suppressMessages(to_sql(aweml(y ~ ., data, "rulebook"), con))
  }
  spark <- dbplyr::simulate_dbi("spark_connection")
  expect_error(written("a's", spark), class = "legible_error_not_exportable")
  expect_error(written("a\\n", spark), class = "legible_error_not_exportable")
  expect_match(written("a", spark), "NANVL(", fixed = TRUE)
  expect_match(written("a's", dbplyr::simulate_oracle()), "AS VARCHAR2(4000)) IN (", fixed = TRUE)
})
