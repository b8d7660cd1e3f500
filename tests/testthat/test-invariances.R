# The same data, spelt another way, gives the same answer. Each spelling is tried on each family.
# A search is random, so the tests compare a given formula's score and errors, and the star of a
# clear law.

invariance_data <- function(n = 120) {
  withr::local_seed(1)
  data <- data.frame(
    a = stats::runif(n, 1, 3), b = stats::runif(n, 1, 3), g = gl(3, 1, n, c("p", "q", "r")),
    w = sample(3, n, TRUE), trials = sample(30:60, n, TRUE)
  )
  mean <- 1 + 2 * data$a + 3 * (data$g == "q")
  cbind(data,
    amount = mean + stats::rnorm(n, sd = 0.2), count = stats::rpois(n, exp(mean / 2)),
    wins = stats::rbinom(n, data$trials, stats::plogis(mean - 6)),
    class = stats::runif(n) < stats::plogis(2 * (mean - 6)),
    time = stats::rexp(n, exp(mean / 2 - 3)),
    grade = ordered(findInterval(mean + stats::rlogis(n), c(5, 7)))
  )
}

invariance_families <- list(
  gaussian = list(gaussian(), "amount"), Gamma = list(Gamma("identity"), "amount"),
  relative = list("relative", "amount"), robust = list("robust", "amount"),
  quantile = list(quantile_loss(0.4), "amount"), poisson = list(poisson(), "count"),
  quasipoisson = list(quasipoisson(), "count"), negbin = list("negbin", "count"),
  classes = list(binomial(), "class"), trials = list(binomial(), "cbind(wins, trials - wins)"),
  ordinal = list("ordinal", "grade"), cox = list("cox", "survival::Surv(pmin(time, 2), time < 2)"),
  censored = list(gaussian(), "survival::Surv(pmax(amount, 5), amount > 5, type = 'left')")
)

# Each has the data and weights `before`, and the same spelt another way `after`.
respellings <- function(data) {
  pair <- function(after, weights = NULL, before = NULL) {
    before <- list(data = data, weights = before)
    list(before = before, after = list(data = after, weights = weights))
  }
  expanded <- data[rep(seq_len(nrow(data)), data$w), ]
  list(
    "scale of the weights" = pair(data, 1000 * data$w, data$w / 7),
    "equal weights" = pair(data, rep(100, nrow(data))),
    "copies" = pair(data[rep(seq_len(nrow(data)), 4), ]),
    "table of counts" = pair(expanded, NULL, as_weights(data$w, TRUE)),
    "order of rows" = pair(data[order(data$b), ]),
    "order of columns" = pair(rev(data)),
    "order of levels" = pair(replace(data, "g", list(factor(data$g, c("r", "q", "p"))))),
    "units" = pair(replace(data, "a", list(1000 * data$a)))
  )
}

fit_spelling <- function(spelling, case, ...) {
  model <- stats::reformulate(intersect(names(spelling$data), c("a", "b", "g")), case[[2]])
  quick_nsgp(model, spelling$data,
    weights = !!spelling$weights, family = case[[1]], validation = NULL, ...
  )
}

test_that("a given formula's score, errors and intervals do not depend on the spelling", {
  skip_on_cran()
  skip_if_not_installed("survival")
  answer <- function(spelling, case) {
    has_level <- !case[[2]] %in% c("grade", invariance_families$cox[[2]])
    template <- if (has_level) ~ k + m * a + d * (g == "q") else ~ m * a + d * (g == "q")
    fit <- fit_spelling(spelling, case, template = template, control = nsgp_control(4, 0))
    kind <- if (case[[2]] == "class" || !has_level) "confidence" else "prediction"
    new <- spelling$data[match(c(1, 2, 3), rownames(spelling$data)), ]
    star <- chosen_member(fit)
    list(
      score = fit$candidates$description, error = star$validation_loss,
      errors = sqrt(diag(vcov(fit))) / coef(fit, inner = TRUE),
      ends = predict(fit, new, interval = kind, level = 0.8)
    )
  }
  pairs <- respellings(invariance_data())
  for (family in names(invariance_families)) {
    case <- invariance_families[[family]]
    plain <- answer(pairs$copies$before, case)
    for (name in names(pairs)) {
      before <- pairs[[name]]$before
      before <- if (is.null(before$weights)) plain else answer(before, case)
      # Copies of an event are ties to Efron's approximation, as they are in coxph().
      expect_equal(answer(pairs[[name]]$after, case), before,
        tolerance = if (family == "cox" && name == "copies") 0.05 else 2e-3,
        label = paste(family, name)
      )
    }
  }
})

test_that("the star of a clear law does not depend on the spelling", {
  skip_on_cran()
  pairs <- respellings(invariance_data())
  for (family in c("gaussian", "poisson", "trials")) {
    for (name in names(pairs)) {
      fit <- fit_spelling(pairs[[name]]$after, invariance_families[[family]],
        control = nsgp_control(20, 3)
      )
      terms <- gsub("[()]", "", names(coef(fit))[-1])
      expect_identical(sort(terms), c("a", "g == \"q\""), label = paste(family, name))
    }
  }
})

test_that("the paper's method ignores the scale of the weights", {
  fronts <- lapply(c(1, 1024), function(scale) {
    front(quick_nsgp(mpg ~ wt, mtcars, weights = scale * carb, control = quick_paper()))
  })
  expect_equal(fronts[[1]], fronts[[2]])
})

test_that("a binomial outcome may be counts, shares with weights, a table or rows", {
  doses <- data.frame(dose = 1:6, n = 40, dead = c(2, 7, 13, 24, 31, 37))
  table <- data.frame(dose = 1:6, died = gl(2, 6), n = with(doses, c(n - dead, dead)))
  fit <- function(...) {
    quick_nsgp(..., family = binomial(), template = ~ a + b * dose, control = nsgp_control(4, 0))
  }
  counts <- fit(cbind(dead, n - dead) ~ dose, doses)
  shares <- fit(dead / n ~ dose, doses, weights = n)
  expect_equal(shares$candidates$description, counts$candidates$description)
  reference <- stats::glm(cbind(dead, n - dead) ~ dose, binomial(), doses, epsilon = 1e-11)
  rows <- table[rep(1:12, table$n), ]
  for (one in list(counts, shares, fit(died ~ dose, table, weights = n), fit(died ~ dose, rows))) {
    expect_equal(vcov(one), vcov(reference), tolerance = 1e-5, ignore_attr = TRUE)
  }
})

test_that("an average of rules does not depend on the spelling", {
  skip_on_cran()
  answer <- function(spelling, method, outcome) {
    model <- stats::reformulate(intersect(names(spelling$data), c("a", "b", "g")), outcome)
    fit <- aweml(model, spelling$data, method, weights = !!spelling$weights, threads = 1)
    new <- spelling$data[match(1:20, rownames(spelling$data)), ]
    if (outcome == "class") predict(fit, new, type = "prob") else predict(fit, new)
  }
  pairs <- respellings(invariance_data())
  for (method in c("bayes", "rulebook")) {
    for (outcome in c("amount", "class")) {
      for (name in names(pairs)) {
        both <- lapply(pairs[[name]], answer, method, outcome)
        label <- paste(method, outcome, name)
        expect_equal(both$after, both$before, tolerance = 1e-6, label = label)
      }
    }
  }
})
