test_that("fits and counts saved in every format still open", {
  files <- dir(test_path("fixtures"), "^aweml-format-", full.names = TRUE)
  expect_length(files, aweml_format_version)
  for (case in unlist(lapply(files, readRDS), recursive = FALSE)) {
    expect_equal(aweml_values(case$fit, case$data), case$predicted)
    grown <- quiet_learn(case$fit, case$counts)
    expect_equal(aweml_values(grown, case$data), case$after_counts)
    why <- explain(case$fit, case$data[1, ], by = "feature")
    expect_equal(sum(why$contribution), why$prediction[1])
    expect_output(print(summary(case$fit)), "Features by importance")
    expect_equal(sum(explain(case$fit, case$data[1, ])$weight), 1)
    expect_s3_class(refit(case$fit), "aweml")
  }
})

test_that("a fit holds no environment, function or call", {
  is_plain <- function(x) {
    parts <- c(if (is.list(x)) unclass(x), attributes(x)[names(attributes(x)) != "names"])
    (is.null(x) || is.atomic(x) || is.list(x)) && all(vapply(parts, is_plain, NA))
  }
  fit <- local({
    power <- 2
    aweml(mpg ~ I(wt^power) + hp, mtcars, weights = cyl / power, control = aweml_graph())
  })
  expect_true(is_plain(fit))
  expect_true(is_plain(aweml(mpg ~ ., mtcars)))
  expect_true(is_plain(aweml(mpg ~ ., mtcars, "rulebook")))
  expect_true(is_plain(aweml_count(fit, mtcars)))
  expect_true(is_plain(explain(fit)))
})

test_that("newer formats and edited counts are errors", {
  fit <- aweml(Species ~ ., iris, control = aweml_graph())
  newer <- function(x) utils::modifyList(x, list(format_version = 99L))
  expect_error(predict(newer(fit), iris), class = "legible_error_newer_format")
  expect_error(learn(fit, newer(aweml_count(fit, iris))), class = "legible_error_newer_format")
  fit$graphs[[1]]$cell_stats[7] <- fit$graphs[[1]]$cell_stats[7] + 1
  for (verb in list(predict, explain, learn, unlearn, rule_table, aweml_count)) {
    expect_error(verb(fit, iris), class = "legible_error_damaged")
  }
  expect_error(print(fit), class = "legible_error_damaged")
})

# Changes one random part of a nested list.
damage_at_random <- function(x) {
  if (is.list(x) && length(x) > 0 && runif(1) < 0.93) {
    at <- sample.int(length(x), 1)
    damaged <- replace(unclass(x), at, list(damage_at_random(x[[at]])))
    return(structure(damaged, class = oldClass(x)))
  }
  damage_value(x)
}

damage_value <- function(x) {
  if (is.numeric(x) && length(x) > 0 && runif(1) < 0.7) {
    odd <- c(NaN, Inf, -1, 0, 1e300, 1e-300)
    if (is.integer(x)) odd <- c(NA, -1:3, .Machine$integer.max)
    return(replace(x, sample.int(length(x), 1), sample(c(odd, x[sample.int(length(x), 1)]), 1)))
  }
  sample(list(NULL, NA, "a", list(), 1L, 2.5, x[-1], x[0], rev(x), c(x, x)), 1)[[1]]
}

# The verb either works or gives one of the package's own errors.
fuzz_outcome <- function(expr) {
  tryCatch(
    {
      suppressMessages(suppressWarnings(expr))
      "worked"
    },
    legible_error = function(cause) "refused",
    error = conditionMessage
  )
}

fuzz_rounds <- as.integer(Sys.getenv("LEGIBLE_FUZZ_ROUNDS", "100"))

fuzz_verbs <- list(
  predict, explain, learn, rule_table, function(fit, data) unlearn(fit, data[1:3, ]),
  function(fit, data) explain(fit, data, by = "feature"), function(fit, data) glance(fit)
)

fuzz_cases <- function() {
  Map(function(classes, method, limit) {
    data <- aweml_mixed_data(1, classes, n = 40)
    control <- aweml_control(graphs = 1, depth = 3, max_rules = limit)
    list(fit = aweml(y ~ ., data, method, control), data = data[1:8, ])
  }, c(0, 3, 3, 2), c("bayes", "bayes", "heuristic", "literal"), c(3, Inf, 3, Inf))
}

pool_fuzz_cases <- function() {
  Map(function(classes, method) {
    data <- aweml_mixed_data(1, classes, n = 60)
    list(fit = aweml(y ~ ., data, method), data = data[1:8, ])
  }, c(0, 3, 0, 2), c("bayes", "bayes", "rulebook", "rulebook"))
}

test_that("a pool's own validation holds when the checksum has been forged", {
  withr::local_seed(5)
  cases <- pool_fuzz_cases()
  outcomes <- replicate(fuzz_rounds, {
    case <- sample(cases, 1)[[1]]
    pool <- damage_at_random(case$fit$pool)
    try(pool$checksum <- awe_pool_checksum(pool), silent = TRUE)
    case$fit["pool"] <- list(pool)
    fuzz_outcome(sample(fuzz_verbs, 1)[[1]](case$fit, case$data))
  })
  expect_setequal(outcomes, c("worked", "refused"))
})

test_that("a fit damaged anywhere works or is refused", {
  skip_on_cran()
  withr::local_seed(1)
  cases <- c(fuzz_cases(), pool_fuzz_cases())
  outcomes <- replicate(2 * fuzz_rounds, {
    case <- sample(cases, 1)[[1]]
    fit <- structure(as.list(damage_at_random(unclass(case$fit))), class = "aweml")
    fuzz_outcome(sample(fuzz_verbs, 1)[[1]](fit, case$data))
  })
  expect_setequal(outcomes, c("worked", "refused"))
})

test_that("the graph's own validation holds when the checksum has been forged", {
  withr::local_seed(2)
  cases <- fuzz_cases()
  outcomes <- replicate(fuzz_rounds, {
    case <- sample(cases, 1)[[1]]
    graph <- damage_at_random(case$fit$graphs[[1]])
    try(graph$checksum <- awe_checksum(graph), silent = TRUE)
    case$fit$graphs[1] <- list(graph)
    fuzz_outcome(sample(fuzz_verbs, 1)[[1]](case$fit, case$data))
  })
  expect_setequal(outcomes, c("worked", "refused"))
})

test_that("damaged counts work or are refused", {
  skip_on_cran()
  withr::local_seed(3)
  cases <- c(fuzz_cases(), pool_fuzz_cases())
  outcomes <- replicate(fuzz_rounds, {
    case <- sample(cases, 1)[[1]]
    counts <- damage_at_random(unclass(aweml_count(case$fit, case$data)))
    counts <- structure(as.list(counts), class = "aweml_counts")
    fuzz_outcome(predict(sample(list(learn, unlearn), 1)[[1]](case$fit, counts), case$data))
  })
  expect_setequal(outcomes, c("worked", "refused"))
})

test_that("the core refuses damaged arguments that R has not checked", {
  withr::local_seed(4)
  cases <- fuzz_cases()
  outcomes <- replicate(2 * fuzz_rounds, {
    case <- sample(cases, 1)[[1]]
    rows <- aweml_rows(read_aweml_features(case$fit, case$data), case$data$y)
    model <- aweml_model(case$fit)
    run <- list(threads = 2L, progress = NULL, top = 3)
    call <- sample(list(
      list(awe_find_gaps, rows, model$settings, run),
      list(awe_grow, rows, model$graphs[[1]]$cuts, model$settings, run),
      list(awe_screen, rows, model$graphs[[1]]$cuts, c(model$settings, bin_penalty = 1)),
      list(awe_count, model, rows, run), list(awe_predict, model, rows, run),
      list(awe_explain_rules, model, rows, integer(8), run),
      list(awe_explain_features, model, rows, integer(8), run),
      list(awe_total_rules, model, rows, integer(8), run)
    ), 1)[[1]]
    at <- 1 + sample.int(length(call) - 1, 1)
    call[at] <- list(damage_at_random(call[[at]]))
    fuzz_outcome(in_aweml_core(do.call(call[[1]], call[-1]), settings = model$settings))
  })
  expect_setequal(outcomes, c("worked", "refused"))
})
