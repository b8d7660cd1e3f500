with_template <- function(data, template, ..., formula = y ~ .) {
  quick_nsgp(formula, data, template = template, ..., validation = NULL)
}

test_that("without a hole a template is nls(), with no starts", {
  treated <- subset(Puromycin, state == "treated")
  fit <- with_template(treated, ~ Vm * conc / (K + conc), formula = rate ~ conc)
  reference <- nls(rate ~ Vm * conc / (K + conc), treated, list(Vm = 200, K = 0.05))
  expect_equal(coef(fit), coef(reference), tolerance = 1e-4)
  expect_equal(vcov(fit), vcov(reference), tolerance = 1e-3)
  expect_equal(nrow(front(fit)), 1)
  expect_true_text(fit, treated, treated$rate)
})

test_that("a constant that occurs twice is one, and weights count", {
  data <- law_data(3 * 0.7 * a * exp(-0.7 * a), 60, 0.02)
  weights <- rep(1:3, 20)
  fit <- with_template(data, ~ top * k * a * exp(-k * a), weights = weights)
  reference <- nls(y ~ top * k * a * exp(-k * a), data, list(top = 3, k = 0.7), weights = weights)
  expect_equal(coef(fit), coef(reference), tolerance = 1e-5)
})

test_that("the global search finds a narrow peak and a fast wave", {
  peak <- law_data(1 + 5 * exp(-((a - 412) / 6)^2), 150, 0.05, 300, 500)
  found <- coef(with_template(peak, ~ base + top * exp(-((a - centre) / width)^2)))
  expect_equal(found, c(base = 1, top = 5, centre = 412, width = 6), tolerance = 0.02)
  wave <- law_data(2 * sin(7.3 * a), 150, 0.1)
  found <- coef(with_template(wave, ~ size * sin(w * a)))
  expect_equal(found, c(size = 2, w = 7.3), tolerance = 0.02)
})

test_that("limits hold, and a fixed constant is not fitted", {
  data <- law_data(2 + 3 * a, 40, 0.1)
  fit <- with_template(data, ~ base + constant(slope, upper = 2.5) * a)
  expect_equal(coef(fit), c(base = mean(data$y - 2.5 * data$a), slope = 2.5))
  fit <- with_template(data, ~ constant(base, fixed = 1) + slope * a)
  expect_equal(coef(fit), c(slope = unname(coef(lm(I(y - 1) ~ 0 + a, data)))))
})

test_that("starts choose between optima that mirror each other", {
  data <- law_data(exp(-(a - 3)^2 / 0.5^2), 60, 0.01)
  template <- ~ exp(-(a - centre)^2 / width^2)
  expect_gt(coef(with_template(data, template))[["width"]], 0)
  expect_lt(coef(with_template(data, template, start = c(width = -1)))[["width"]], 0)
})

test_that("a template is the linear predictor of each family", {
  withr::local_seed(1)
  data <- transform(law_data(0, 200), y = rpois(200, c * exp(0.4 * a)))
  fit <- with_template(data, ~ base + slope * a,
    family = poisson(), formula = y ~ a + offset(log(c))
  )
  reference <- glm(y ~ a + offset(log(c)), poisson(), data)
  expect_equal(unname(coef(fit)), unname(coef(reference)), tolerance = 1e-6)
  data$y <- runif(200) < plogis(data$a - 3)
  fit <- with_template(data, ~ slope * (a - half))
  line <- unname(coef(glm(y ~ a, binomial(), data)))
  expect_equal(coef(fit), c(slope = line[2], half = -line[1] / line[2]), tolerance = 1e-6)
  wild <- law_data(5 * exp(-0.5 * a) + 30 * (seq_along(a) <= 8), 80, 0.01)
  fit <- with_template(wild, ~ top * exp(-k * a), family = "robust")
  expect_equal(coef(fit), c(top = 5, k = 0.5), tolerance = 0.02)
})

test_that("holes are searched in their own variables, and lose their spare constants", {
  skip_on_cran()
  data <- law_data(3 * a * sqrt(b) / (2 + a), 100, 0.01)
  fit <- with_template(data, ~ top * hole(a, b) / (k + a), control = quick_control(40))
  expect_equal(coef(fit, inner = TRUE), c(top = 3, k = 2), tolerance = 0.01)
  expect_false(any(grepl("\\bc\\b", front(fit)$formula)))
  expect_true_text(fit, data, data$y)

  data <- law_data(a^2 * exp(-b), 100, 0.01)
  fit <- with_template(data, ~ hole(a) * exp(hole(b)), control = quick_control(40))
  grid <- law_data(a^2 * exp(-b), 50, seed = 2)
  expect_lt(max(abs(predict(fit, grid) - grid$y)), 0.05)
})

test_that("a template survives saving, evolve() and update(), for any number of threads", {
  skip_on_cran()
  data <- law_data(3 * a * b / (2 + a), 60, 0.05)
  fit <- with_template(data, ~ hole(b) * a / (k + a), control = quick_control(3))
  expect_identical(
    front(with_template(data, ~ hole(b) * a / (k + a), control = quick_control(3), threads = 2)),
    front(fit)
  )
  withr::local_seed(1)
  reloaded <- unserialize(serialize(fit, NULL))
  for (later in list(evolve(reloaded, 3), update(fit, data = data[1:40, ]))) {
    expect_equal(coef(later)[["k"]], 2, tolerance = 0.1)
  }
})

test_that("a start is reported beside the star, as it was written", {
  fit <- quick_nsgp(
    Volume ~ ., trees,
    start = c("Girth^2*Height", "Height"), family = "gaussian", validation = NULL
  )
  rivals <- summary(fit)$rivals
  expect_equal(rivals$written, c("Girth^2*Height", "Height"))
  expect_equal(rivals$train_loss[2], mean(residuals(lm(Volume ~ Height, trees))^2))
  expect_lt(rivals$behind[1], 2)
  expect_gt(rivals$behind[2], 20)
  expect_output(print(fit), "Your formula: Height.*clearly\\s+better")
  beside <- with_template(trees, ~ k * Height^p, start = "Girth^2", formula = Volume ~ .)
  expect_match(chosen_member(beside)$formula, "Height")
  expect_lt(summary(beside)$rivals$behind, -20)
})

test_that("a bad template is refused by name, before any search", {
  data <- transform(law_data(a, 20), g = "x")
  refused <- function(template, ...) with_template(data, template, formula = y ~ a + b, ...)
  expect_snapshot(error = TRUE, {
    refused(y ~ k * a)
    refused(~ k * gamma(a))
    refused(~ k * c)
    refused(~ hole(a, d))
    refused(~ 2 * a)
    refused(~ constant(k, lower = 3, upper = 1) * a)
    refused(~ constant(k, start = stop("ran")) * a)
    refused(~ k * a, start = c(m = 1))
    refused(~ hole(a) + hole(a) + hole(a) + hole(a) + hole(b))
    refused(~ k * a, control = nsgp_paper())
    refused(~ k * log(a - 3))
  })
})

test_that("any expression gives a template or one of the package's errors, and none is run", {
  skip_on_cran()
  withr::local_seed(1)
  data <- law_data(a, 20)
  heads <- c("+", "-", "*", "/", "^", "exp", "(", "hole", "constant", "stop", "[", "==", "~", "I")
  leaves <- list(
    quote(a), quote(k), quote(y), quote(.), 1, NA, "a", NULL, Inf, rlang::missing_arg()
  )
  draw <- function(depth) {
    if (depth == 0 || runif(1) < 0.2) {
      return(sample(leaves, 1, prob = c(6, 6, rep(1, 8))))
    }
    arity <- sample(0:3, 1, prob = c(1, 3, 8, 1))
    operands <- do.call(c, lapply(seq_len(arity), function(i) draw(depth - 1)))
    if (length(operands) > 1 && runif(1) < 0.1) names(operands)[2] <- "start"
    list(as.call(c(as.name(sample(heads, 1, prob = rep(c(3, 1), each = 7))), operands)))
  }
  outcomes <- vapply(seq_len(150), function(run) {
    template <- call("~", call("+", quote(m * a), draw(2)[[1]]))
    tryCatch(
      class(with_template(data, template, control = quick_control(0))),
      legible_error = function(cause) "refused"
    )
  }, "")
  expect_setequal(outcomes, c("nsgp", "refused"))
})
