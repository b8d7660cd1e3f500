# Every method of a fit, on each family that has a likelihood of its own. It must hold its promise,
# or be refused by name.

skip_if_not_installed("survival")
rows <- outcome_data()

outcome_cases <- list(
  cox = list(survival::Surv(entry, time, status) ~ a + b + g + strata(site), "auto"),
  censored = list(survival::Surv(amount, seen, type = "left") ~ a + b + g, gaussian()),
  relative = list(survival::Surv(low, high, type = "interval2") ~ a + b + g, "relative"),
  ordinal = list(grade ~ a + b + g, "auto"), multinomial = list(kind ~ a + b + g, "auto")
)

fit_outcome <- function(case, data = rows, validation = NULL, ...) {
  quick_nsgp(
    case[[1]], data, family = case[[2]], validation = validation, control = quick_control(3), ...
  )
}

refused <- function(code, pattern) expect_error(code, pattern, class = "legible_error_argument")

draws <- function(picture) expect_gt(nrow(ggplot2::ggplot_build(picture)$data[[1]]), 0)

reading_methods <- list(
  text = function(fit, name) {
    for (row in seq_len(nrow(front(fit)))) {
      values <- eval(str2lang(front(fit)$formula[row]), rows)
      predicted <- predict(fit, rows, which = row)
      expect_equal(rep(values, each = length(predicted) / length(values)), c(predicted))
    }
    expect_equal(fitted(fit), predict(fit, rows))
    expect_true(all(is.na(predict(fit, transform(rows[1:2, ], a = NA_real_)))))
    expect_length(predict(fit, rows[0, ]), 0)
  },
  losses = function(fit, name) {
    part <- training_part(fit, NULL, NULL)
    errors <- vapply(front_table(fit)$predictor, function(text) text_rows(fit, text, part)$error, 0)
    expect_equal(unname(errors), front(fit)$train_loss, tolerance = 1e-6)
    expect_true(all(front(fit)$validation_loss >= front(fit)$train_loss))
  },
  print = function(fit, name) {
    expect_output(
      print(fit), paste0("unseen\\s+rows.*against\\s+[0-9.%]+\\s+for\\s+", fit$baseline$name)
    )
    expect_output(print(summary(fit)), "Std. Error")
    side <- c(
      cox = "log relative hazard}", censored = "{amount}", relative = "{value}",
      ordinal = "score for grade}", multinomial = "{kind} = k)"
    )[[name]]
    expect_match(formula_latex(fit), paste(side, "="), fixed = TRUE)
    expect_match(toLatex(fit), "tabular", all = FALSE)
  },
  inference = function(fit, name) {
    table <- tidy(fit, constants = TRUE)
    expect_equal(table$std.error, unname(sqrt(diag(vcov(fit)))))
    expect_equal(table$conf.low, unname(confint(fit)[, 1]))
    profile <- confint(fit, 1, method = "profile")
    expect_equal(diff(c(profile)), diff(c(confint(fit, 1))), tolerance = 0.1)
    expect_equal(glance(fit)$AIC, AIC(fit))
    both <- anova(fit, which = c(1, fit$choice$row))
    expect_equal(both$Deviance[2], deviance(fit, which = 1) - deviance(fit))
    if (name == "multinomial") {
      refused(anova(fit), "each class")
    } else {
      expect_true(all(anova(fit)$Deviance[-1] > 0))
    }
  },
  intervals = function(fit, name) {
    ends <- matrix(predict(fit, rows[1:9, ], interval = "confidence"), ncol = 3)
    expect_true(all(ends[, 2] < ends[, 1] & ends[, 1] < ends[, 3]))
    if (name %in% c("censored", "relative")) {
      expect_true(all(predict(fit, rows[1:9, ], interval = "prediction")[, 3] > ends[, 3]))
    } else {
      refused(predict(fit, rows, interval = "prediction"), "prediction")
    }
    if (name != "cox") refused(predict(fit, rows, type = "median"), "median")
  },
  rows = function(fit, name) {
    expect_equal(NROW(residuals(fit)), nrow(rows))
    expect_equal(c(augment(fit)$.fitted), c(fitted(fit)))
    refused(residuals(fit, type = "pearson"), "pearson")
    for (verb in c(hatvalues, rstandard, cooks.distance, simulate, nls_formula)) {
      refused(verb(fit), "does not apply")
    }
  },
  explain = function(fit, name) {
    table <- explain(fit, rows[1:5, ])
    totals <- tapply(table$contribution, table[intersect(c("row", "class"), names(table))], sum)
    expect_equal(c(totals), c(predict(fit, rows[1:5, ], type = "link")), ignore_attr = TRUE)
    expect_output(print(table), "Row 1")
    draws(autoplot(table))
    adverse <- if (name == "multinomial") "two b"
    expect_match(reasons(fit, rows[rows$a > 2.8, ], adverse = adverse)$reason_1, "^a ", all = FALSE)
  },
  exports = function(fit, name) {
    expect_equal(as.function(fit)(rows), predict(fit, rows))
    if (name == "ordinal") {
      expect_equal(as.function(fit, type = "prob")(rows), predict(fit, rows, type = "prob"))
    }
    skip_if_not_installed("RSQLite")
    skip_if_not_installed("dbplyr")
    con <- withr::local_db_connection(DBI::dbConnect(RSQLite::SQLite()))
    RSQLite::initExtension(con)
    DBI::dbWriteTable(con, "rows", rows)
    code <- paste(unlist(to_sql(fit, con)), collapse = ", ")
    found <- DBI::dbGetQuery(con, paste("SELECT", code, "FROM rows"))
    expect_equal(unlist(found, use.names = FALSE), c(predict(fit, rows)))
  },
  plots = function(fit, name) {
    for (type in c("front", "history", "observed", "effects", "variables")) {
      draws(autoplot(fit, type))
    }
    if (name == "multinomial") {
      refused(autoplot(fit, "residuals"), "each class")
    } else {
      draws(autoplot(fit, "residuals"))
    }
    if (name == "cox") {
      draws(autoplot(fit, "survival"))
    } else {
      refused(autoplot(fit, "survival"), "times")
    }
  }
)

refitting_methods <- list(
  assess = function(fit, name) {
    report <- assess(fit, outcome_data(300, seed = 2))
    table <- tidy(report)
    expect_lt(table$upper[1], table$constant[1])
    expect_equal(table$estimate[table$metric == "calibration_slope"], 1, tolerance = 0.3)
    expect_output(print(report), paste0("300 new rows.*", sub("[(].*", "", fit$baseline$name)))
    draws(autoplot(report))
    folds <- tidy(withr::with_seed(1, assess(fit, folds = 2, threads = 1)))
    expect_lt(folds$estimate[1], folds$constant[1])
  },
  again = function(fit, name) {
    withr::local_seed(1)
    expect_lte(
      min(evolve(fit, 2, threads = 1)$candidates$description), min(fit$candidates$description)
    )
    expect_false("b" %in% all.vars(formula(update(fit, . ~ . - b, threads = 1))))
    shares <- stability(fit, 2, threads = 1)$variables
    expect_equal(shares$share[shares$variable == "a"], 1)
  },
  kept = function(fit, name) {
    bare <- fit_outcome(outcome_cases[[name]], keep_data = FALSE)
    type <- list(cox = "median", ordinal = "prob", multinomial = "prob")[[name]] %||% "response"
    expect_equal(predict(bare, rows, type = type), predict(fit, rows, type = type))
    expect_equal(vcov(bare, which = 1, data = rows), vcov(fit, which = 1))
    refused(vcov(bare, which = 1, data = transform(rows, a = rev(a))), "rows that the fit")
  },
  knowledge = function(fit, name) {
    case <- outcome_cases[[name]]
    expect_output(print(fit_outcome(case, validation = 0.3)), "45\\s+validation\\s+rows")
    expect_output(print(fit_outcome(case, cluster = "id")), "50\\s+clusters")
    gappy <- suppressMessages(fit_outcome(case, transform(rows, b = replace(b, 1:40, NA))))
    expect_equal(nobs(gappy), nrow(rows))
    holed <- fit_outcome(case, template = ~ hole(a) + d * (g == "q"))
    expect_lt(select_member(holed, NULL)$error, 1.1 * select_member(fit, NULL)$error)
    falling <- nsgp_constraints(decreasing = "a")
    if (name == "multinomial") {
      return(refused(fit_outcome(case, constraints = falling), "constraints"))
    }
    expect_warning(shaped <- fit_outcome(case, constraints = falling), "plainly not decreasing")
    expect_true(
      all(predict(shaped, transform(rows, a = 2.5)) <= predict(shaped, transform(rows, a = 1.5)))
    )
  }
)

outcome_methods <- c(reading_methods, refitting_methods)
for (name in names(outcome_cases)) {
  fit <- NULL
  for (method in names(outcome_methods)) {
    test_that(sprintf("a fit of %s has its %s", name, method), {
      skip_on_cran()
      fit <<- fit %||% fit_outcome(outcome_cases[[name]])
      outcome_methods[[method]](fit, name)
    })
  }
}
