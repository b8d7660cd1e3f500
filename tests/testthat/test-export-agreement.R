# predict(), a formula's text, as.function() and the SQL are one model.

skip_on_cran()
skip_without_column_packages()

odd_settings <- list(
  list(options = list(scipen = 999), zone = "Asia/Kathmandu"),
  list(options = list(scipen = -9), zone = "America/St_Johns"),
  list(options = list(OutDec = ","), zone = "UTC")
)

# Beside those of `column_makers`: numbers that are levels, and text that differs only in case.
level_makers <- list(
  id = function(k) (k %/% 7L + 1L) * 100000L,
  dose = function(k) (k %/% 7 + 1) * 0.1,
  case = function(k) c("a", "A", "a ")[k %/% 7 + 1]
)

# Terms that a column of each kind may enter as.
kind_terms <- list(
  double = c("%s", "log(%s)", "I(1 / %s)"), integer = c("%s", "I(%1$s * %1$s)"), id = "factor(%s)",
  dose = "factor(%s)", units = c("%s", "sqrt(as.numeric(%s))"),
  time = c("%s", "as.numeric(%s - as.POSIXct('2021-03-27', 'UTC'))")
)

random_case <- function(kinds, n = 120) {
  makers <- c(column_makers, level_makers)[kinds]
  draw <- function(n) lapply(makers, function(make) sample.int(20, n, replace = TRUE))
  table_of <- function(numbers) {
    columns <- Map(function(make, k) make(k), makers, numbers)
    new_table(stats::setNames(columns, paste0("a_", kinds)), length(numbers[[1]]))
  }
  numbers <- draw(n)
  data <- table_of(numbers)
  data$y <- numbers[[1]] * numbers[[2]] / 10 + Reduce(`+`, numbers) + stats::rnorm(n)
  data[[1]][1:12] <- NA
  terms <- vapply(kinds, function(kind) {
    sprintf(sample(kind_terms[[kind]] %||% "%s", 1), paste0("a_", kind))
  }, "")
  new <- table_of(draw(80))
  new[] <- Map(with_odd_values, new, kinds)
  list(data = data, new = new, model = stats::reformulate(terms, "y"))
}

# Gaps, and zeros, extremes or unseen levels.
with_odd_values <- function(x, kind) {
  odd <- switch(kind,
    double = c(0, -1, 1e200, -1e200, 1e-200, 1e300),
    integer = c(0L, -5L, .Machine$integer.max),
    id = 700000L,
    dose = c(0.3, 0.35),
    text = c("new", "\u00c9T\u00c9", "ete"),
    case = c("", "B", " a"),
    date = as.Date(c("1970-01-01", "2999-12-31")),
    time = as.POSIXct(c("1970-01-02 00:00:00", "2021-10-31 00:30:00"), "UTC"),
    duration = as.difftime(0, units = "mins"),
    integer64 = bit64::as.integer64(c("0", "9007199254740993")),
    units = units::set_units(c(0, 1e250), "m/s", mode = "standard"),
    labelled = 9,
    factor = ,
    ordered = {
      levels(x) <- c(levels(x), "new")
      "new"
    }
  )
  rows <- sample(length(x), 4 + 2 * length(odd))
  if (length(odd) > 0) x[rows[-(1:4)]] <- rep(odd, 2)
  x[rows[1:4]] <- NA
  x
}

quietly <- function(code) suppressMessages(suppressWarnings(code))

pasted_function <- function(...) {
  printed <- grep("^<", capture.output(as.function(...)), value = TRUE, invert = TRUE)
  eval(str2lang(paste(printed, collapse = "\n")), baseenv())
}

expect_exports_agree <- function(fit, new, databases, label, ...) {
  expected <- quietly(predict(fit, new, ...))
  expect_gt(sum(!is.na(expected)), nrow(new) / 4)
  expect_same_values(quietly(pasted_function(fit, ...)(new)), expected, paste(label, "function"))
  for (name in names(databases)) {
    con <- databases[[name]]
    found <- select_values(con, list(to_sql(fit, con, ...)))[[1]]
    expect_same_values(found, expected, paste(label, name))
  }
  expected
}

expect_text_agrees <- function(fit, which, new, expected) {
  text <- front(fit)$formula[which]
  values <- eval_on(text, new)
  expect_same_values(replace(values, !is.finite(values), NA), expected, text)
}

test_that("every export agrees with predict() on random tables, under odd options", {
  databases <- Filter(Negate(is.null), lapply(rlang::set_names(sql_databases), connect_database))
  withr::defer(lapply(Filter(isS4, databases), DBI::dbDisconnect))
  withr::local_seed(1)
  kinds <- sample(c(names(column_makers), names(level_makers)))
  tables <- split(c(kinds, "double", "id"), rep(1:6, each = 3))
  for (k in seq_along(tables)) {
    case <- random_case(unique(tables[[k]]))
    for (con in databases) write_rows(con, case$new)
    setting <- odd_settings[[k %% 3 + 1]]
    family <- list(gaussian(), Gamma("log"))[[k %% 2 + 1]]
    control <- quick_control(8, form = if (k <= 3) "free" else "auto")
    formulas <- quietly(quick_nsgp(case$model, case$data, family = family, control = control))
    book <- quietly(aweml(case$model, case$data, "rulebook", threads = 1))
    members <- unique(c(which(front(formulas)$chosen), nrow(front(formulas))))
    usual <- quietly(lapply(members, function(row) predict(formulas, case$new, which = row)))
    withr::with_options(setting$options, withr::with_timezone(setting$zone, {
      expect_exports_agree(book, case$new, databases, deparse1(case$model))
      for (j in seq_along(members)) {
        label <- front(formulas)$formula[members[j]]
        expected <- expect_exports_agree(formulas, case$new, databases, label, which = members[j])
        expect_identical(expected, usual[[j]])
        expect_text_agrees(formulas, members[j], case$new, expected)
      }
    }))
  }
})

test_that("a group or a level of 100000 is itself, in any storage and under any options", {
  withr::local_seed(1)
  data <- data.frame(id = rep(c(99999L, 100000L, 2000000L), 20), x = stats::runif(60, 1, 2))
  data$y <- c(1, 5, 9) * data$x
  fits <- list(
    quick_nsgp(y ~ x, data, template = ~ b * x, group = "id"), quick_nsgp(y ~ x + factor(id), data)
  )
  expect_named(coef(fits[[1]]), c("b[99999]", "b[100000]", "b[2000000]"))
  expect_false(any(grepl("sprintf|e[+]0", capture.output(print(fits[[2]])))))
  spellings <- list(data$id, as.double(data$id), as.character(data$id), factor(data$id))
  for (fit in fits) {
    expected <- predict(fit, data)
    expect_gt(stats::cor(expected, data$y), 0.99)
    for (setting in c(odd_settings, list(list(options = list(scipen = 0))))) {
      withr::with_options(setting$options, for (id in spellings) {
        new <- replace(data, "id", list(id))
        expect_equal(predict(fit, new), expected)
        expect_equal(as.function(fit)(new), expected)
        if (is.numeric(id)) expect_equal(eval_on(chosen_member(fit)$formula, new), expected)
      })
    }
  }
})

test_that("a formula that fills gaps does so in every export", {
  withr::local_seed(1)
  data <- typed_table(c("double", "factor", "logical", "date"), n = 400)
  data$rank <- sample(3L, 400, replace = TRUE)
  data$y <- data$y + 5 * data$rank
  for (name in setdiff(names(data), "y")) data[[name]][sample(400, 50)] <- NA
  model <- y ~ log(a_double) + a_factor + a_logical + a_date + ordered(rank)
  fit <- quietly(quick_nsgp(model, data, control = quick_control(form = "additive")))
  new <- data[1:100, ]
  new$rank[1:3] <- 7L
  new$a_double[4:5] <- c(0, -1)
  databases <- Filter(Negate(is.null), lapply(rlang::set_names(sql_databases), connect_database))
  withr::defer(lapply(Filter(isS4, databases), DBI::dbDisconnect))
  for (con in databases) write_rows(con, new)
  expected <- expect_exports_agree(fit, new, databases, "gaps")
  expect_gt(sum(!is.na(expected) & !stats::complete.cases(new)), 10)
  expect_text_agrees(fit, which(front(fit)$chosen), new, expected)
})

test_that("the text of a formula for many classes has no chances for a new level", {
  withr::local_seed(1)
  data <- data.frame(x = stats::rnorm(300), g = rep(c("p", "q", "r"), 100))
  data$y <- factor(ifelse(stats::runif(300) < 0.7, data$g, sample(data$g)))
  fit <- quick_nsgp(y ~ ., data, validation = NULL)
  new <- data.frame(x = 0, g = c("p", "r", "s", NA))
  chances <- eval(str2lang(chosen_member(fit)$formula), new)
  expect_equal(chances, quietly(predict(fit, new, type = "prob")))
  expect_equal(is.na(chances[, 1]), c(FALSE, FALSE, TRUE, TRUE))
})

test_that("the text of every member has no value for a new level, and reads back as it was", {
  withr::local_seed(1)
  g <- sample(c("p", "q", "r", "s"), 300, replace = TRUE)
  data <- data.frame(x = stats::runif(300), g, id = sample(c(-2, 1e5, 7), 300, replace = TRUE))
  data$y <- data$x * (1 + (g == "p")) + 2 * (g %in% c("q", "s")) + (data$id == -2) +
    stats::rnorm(300, sd = 0.1)
  new <- data.frame(x = 0.5, g = c("p", "q", "t", NA, "r", "s"), id = c(7, -2, 7, 7, 8, NA))
  for (gaps in list(integer(), 1:60)) {
    data[gaps, c("g", "id")] <- NA
    fit <- quietly(quick_nsgp(y ~ x + g + factor(id), data))
    members <- front(fit)
    expect_setequal(all.vars(str2lang(chosen_member(fit)$formula)), c("x", "g", "id"))
    for (row in seq_len(nrow(members))) {
      expect_text_agrees(fit, row, new, quietly(predict(fit, new, which = row)))
    }
    expect_identical(
      as_expressions(members$formula), lapply(front_table(fit)$formula, parse_code)
    )
    expect_identical(generics::glance(fit)$formula, chosen_member(fit)$formula)
  }
})

test_that("the text does not overflow on the largest integers", {
  data <- data.frame(a = 1L, b = 1L, g = "p")
  new <- data.frame(a = .Machine$integer.max, b = .Machine$integer.max, g = "p")
  texts <- c("a * b", "log(a + b)", "-a - b", "(g == 'p') * a * b", "ifelse(is.na(a), 3, a) * b")
  for (text in texts) {
    guarded <- guard_integer_overflow(text, data)
    expect_equal(eval_on(guarded, new), eval_on(text, as_doubles(new) |> as.data.frame()))
    expect_identical(without_casts(parse_code(guarded)), parse_code(text))
  }
  expect_identical(guard_integer_overflow("0.5 * a * b + a / b", data), "0.5 * a * b + a / b")
})
