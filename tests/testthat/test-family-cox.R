skip_if_not_installed("survival")
Surv <- survival::Surv # nolint: object_name_linter.
strata <- survival::strata
rows <- outcome_data()
line <- ~ m * a + d * (g == "q")

test_that("a linear formula is coxph(), with ties, weights, late entry, strata and clusters", {
  skip_on_cran()
  check <- function(side, ..., reference) {
    fit <- given_formula(side, rows, template = line, ...)
    expect_same_optimum(fit, coef(reference), vcov(reference), logLik(reference))
    expect_equal(residuals(fit), unname(residuals(reference)), tolerance = 1e-5)
    fit
  }
  simple <- Surv(time, status) ~ a + I(g == "q")
  reference <- survival::coxph(simple, rows)
  fit <- check(Surv(time, status) ~ a + g, reference = reference)
  expect_equal(BIC(fit), BIC(reference))
  expect_equal(
    residuals(fit, type = "deviance"), unname(residuals(reference, "deviance")), tolerance = 1e-5
  )
  check(Surv(time, status) ~ a + g, weights = w, reference = survival::coxph(simple, rows, w))
  check(Surv(time, status) ~ a + g, weights = b, reference = survival::coxph(simple, rows, b))
  check(
    Surv(time, status) ~ a + g, cluster = "id",
    reference = survival::coxph(simple, rows, cluster = id)
  )
  late <- Surv(entry, time, status) ~ a + I(g == "q") + strata(site) + offset(b / 5)
  check(
    update(late, . ~ . - I(g == "q") + g), weights = w, reference = survival::coxph(late, rows, w)
  )
})

test_that("whole weights that are set by the outcome are a sample's", {
  rows$w <- 5 - 4 * rows$status
  fit <- given_formula(Surv(time, status) ~ a + g, rows, template = line, weights = w)
  reference <- survival::coxph(Surv(time, status) ~ a + I(g == "q"), rows, w, robust = TRUE)
  expect_same_optimum(fit, coef(reference), vcov(reference), logLik(reference))
})

test_that("the search for sums has the same optimum, also where rows are equal", {
  twice <- rows[c(1:150, 1:20), ]
  fit <- quick_nsgp(Surv(time, status) ~ a + g + strata(site), twice, control = nsgp_control(4, 0))
  reference <- survival::coxph(Surv(time, status) ~ a + I(g == "q") + strata(site), twice)
  expect_equal(coef(fit)[["a"]], coef(reference)[["a"]], tolerance = 1e-6)
  expect_equal(c(logLik(fit)), c(logLik(reference)))
  expect_equal(chosen_member(fit)$train_loss, exp(-2 * diff(reference$loglik) / reference$nevent))
  expect_equal(fit$measures$concordance, reference$concordance[["concordance"]])
})

test_that("survival, its interval and the median are those of survfit()", {
  fit <- given_formula(
    Surv(time, status) ~ a + g + strata(site), rows, template = line, weights = w
  )
  reference <- survival::coxph(Surv(time, status) ~ a + I(g == "q") + strata(site), rows, w)
  new <- rows[c(1, 2, 100, 101), c("a", "g", "site")]
  curves <- survival::survfit(reference, new, conf.type = "log-log")
  at <- function(times) summary(curves, times, extend = TRUE)
  expect_equal(
    c(t(predict(fit, new, type = "survival", times = c(0, 3, 12.5)))), at(c(0, 3, 12.5))$surv,
    tolerance = 1e-5
  )
  expect_equal(
    predict(fit, new, type = "survival", times = 9, interval = "confidence"),
    with(at(9), cbind(fit = surv, lwr = lower, upr = upper)),
    tolerance = 1e-5
  )
  expect_equal(predict(fit, new, type = "median"), c(quantile(curves, 0.5, conf.int = FALSE)))
  expect_warning(late <- predict(fit, new, type = "survival", times = 1000), "beyond the end")
  expect_true(all(is.na(late)))
  new$site <- "east"
  expect_warning(expect_true(all(is.na(predict(fit, new, type = "median")))), "east")
})

test_that("each column's hazard ratio is for the comparison that it names", {
  skip_on_cran()
  template <- ~ m * a + k * log(b) + d * (g == "q") + s * (w > 1) + p * id * (site == "south")
  fit <- given_formula(Surv(time, status) ~ a + b + g + w + id + site, rows, template = template)
  ratios <- hazard_ratios(fit)
  expect_identical(ratios$comparison, c(
    "per 1", "per doubling", "q against p, r", "2 or more against 1 or less",
    "per 10, at site = south", "south against north, at id = 25.5"
  ))
  steps <- c(1, log(2), 1, 1, 10, 25.5)
  expect_equal(ratios$estimate, unname(exp(coef(fit)[c(1:5, 5)] * steps)))
  expect_equal(ratios$conf.low, unname(exp(confint(fit)[c(1:5, 5), 1] * steps)))
  by_level <- given_formula(Surv(time, status) ~ a + g, rows, template = ~ a * (m + d * (g == "q")))
  expect_identical(hazard_ratios(by_level)$comparison[1:2], paste("per 1, at g =", c("p, r", "q")))
  gappy <- transform(rows, a = replace(a, 1:45, NA))
  filled <- suppressMessages(given_formula(Surv(time, status) ~ a + g, gappy))
  expect_match(chosen_member(filled)$formula, "ifelse(is.na(a)", fixed = TRUE)
  expect_no_match(hazard_ratios(filled)$comparison, "missing")
  curve <- given_formula(Surv(time, status) ~ a, rows, template = ~ m * a^3)
  quartiles <- quantile(rows$a, c(0.25, 0.75), type = 1, names = FALSE)
  expect_equal(hazard_ratios(curve)$estimate, exp(coef(curve)[[1]] * diff(quartiles^3)))
  expect_error(hazard_ratios(given_formula(a ~ b, rows)), "censored times")
})

test_that("hazards that cross are warned of, and proportional ones are not", {
  crossing <- withr::with_seed(1, data.frame(
    arm = gl(2, 150), x = rnorm(300), time = rweibull(300, rep(c(0.7, 3), each = 150)), status = 1
  ))
  expect_warning(given_formula(Surv(time, status) ~ ., crossing), "not proportional.*arm")
  expect_no_warning(given_formula(Surv(time, status) ~ x + strata(arm), crossing))
})

test_that("among very many columns, the formula's own are tested for proportion", {
  wide <- withr::with_seed(1, data.frame(
    arm = gl(2, 200), matrix(rnorm(400 * 101), 400), status = 1,
    time = c(rweibull(200, 0.7), rweibull(200, 4, 4))
  ))
  expect_warning(given_formula(Surv(time, status) ~ ., wide), "not proportional.*arm")
})

test_that("the concordance of coxph() is not ruined by one wild row", {
  rows$b[which.max(rows$time)] <- 1000
  fit <- quick_nsgp(Surv(time, status) ~ a + b + g, rows, validation = NULL)
  fresh <- survival::concordance(
    survival::coxph(Surv(time, status) ~ a + b + g, rows), newdata = outcome_data(3000, seed = 2)
  )
  expect_equal(fit$baseline$concordance, fresh$concordance, tolerance = 0.07)
})

test_that("emmeans gives the hazard ratios", {
  skip_if_not_installed("emmeans")
  fit <- given_formula(Surv(time, status) ~ a + g, rows, template = ~ m * a + d * (g == "q"))
  means <- emmeans::emmeans(fit, "g", type = "response")
  ratio <- summary(emmeans::contrast(means, "trt.vs.ctrl"))$ratio[1]
  expect_equal(ratio, hazard_ratios(fit)$estimate[2])
})

test_that("a status of 1 and 2 keeps its meaning on rows without an event", {
  rows$status <- rows$status + 1
  fit <- given_formula(Surv(time, status) ~ a + g, rows)
  expect_equal(
    observed_outcome(fit$blueprint, rows[rows$status == 1, ]), rep(0, sum(rows$status == 1))
  )
  by_column <- given_formula(rows[c("a", "g")], Surv(rows$time, rows$status))
  expect_equal(coef(by_column), coef(fit))
})

test_that("a planted hazard is found through samples and screens of the rows", {
  skip_on_cran()
  # A useless term is significant by chance in about one sample of five.
  found <- lapply(1:5, function(seed) {
    withr::local_seed(seed)
    data <- data.frame(a = rlnorm(1500), b = rnorm(1500), c = rnorm(1500), d = rnorm(1500))
    event <- rexp(1500, with(data, exp(0.8 * log(a) + 0.6 * b * c)))
    data <- cbind(data, time = pmin(event, 0.3), status = event < 0.3)
    coef(quick_nsgp(Surv(time, status) ~ ., data, validation = NULL))
  })
  found <- Filter(function(own) identical(names(own), c("log(a)", "b * c")), found)
  expect_gte(length(found), 3)
  expect_equal(unname(Reduce(`+`, found)) / length(found), c(0.8, 0.6), tolerance = 0.1)
})

test_that("times that cannot be fitted are refused with the cause", {
  fit <- function(formula, ...) given_formula(formula, rows, ...)
  expect_snapshot(error = TRUE, {
    fit(Surv(time, 0 * status) ~ a)
    fit(Surv(time - 5, status) ~ a)
    fit(Surv(time, status + (w == 1)) ~ a)
    fit(Surv(time, g) ~ a)
    fit(Surv(time, status) ~ a, family = poisson())
    fit(time ~ a, family = "cox")
    fit(time ~ a + strata(g))
    fit(Surv(time, status) ~ a + survival::cluster(id))
    fit(Surv(time, status) ~ a, group = "g")
    fit(Surv(time, status) ~ a, constraints = nsgp_constraints(bounds = c(0, 1)))
    aweml(Surv(time, status) ~ a, rows)
  })
})
