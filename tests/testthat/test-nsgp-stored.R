test_that("a fit of format 1 opens whole", {
  stored <- readRDS(test_path("fixtures", "nsgp-format-1.rds"))
  for (case in stored) {
    expect_equal(front(case$fit)[names(case$front)], case$front)
    expect_equal(predict(case$fit, mtcars), case$predictions)
    expect_output(print(case$fit), "front of")
    # The stored errors were summed on another processor, so their last digit may differ.
    evolved <- best_member(evolve(case$fit, 2, threads = 1))
    expect_lte(evolved$train_mse, min(case$front$train_mse) * (1 + 1e-14))
  }
})

test_that("a saved fit predicts the same in a new process", {
  skip_if_not_installed("callr")
  fit <- quick_nsgp(mpg ~ log(wt) + factor(cyl) + hp, mtcars, control = quick_paper())
  path <- withr::local_tempfile()
  saveRDS(fit, path)
  again <- callr::r(function(path) {
    loadNamespace("legible")
    stats::predict(readRDS(path), datasets::mtcars)
  }, list(path))
  expect_identical(again, predict(fit, mtcars))
})

test_that("a fit holds no environment, function or call", {
  fit <- local({
    ballast <- stats::runif(1e5)
    k <- length(ballast)
    quick_nsgp(mpg ~ I(wt / k) + hp, mtcars)
  })
  types <- rapply(unclass(fit), typeof, how = "unlist")
  expect_true(all(types %in% c("character", "double", "integer", "logical", "raw")))
  expect_lt(length(serialize(fit, NULL)), 8e5 / 4)
})

test_that("a newer or unversioned format is refused", {
  fit <- quick_nsgp(mpg ~ wt, mtcars)
  fit$format_version <- 99
  expect_error(predict(fit, mtcars), class = "legible_error_newer_format")
  fit$format_version <- NULL
  expect_error(front(fit), class = "legible_error_damaged")
  expect_error(front(mtcars), "`fit`")
})

# Replaces, shortens or corrupts one element somewhere in a nested list.
damage <- function(x) {
  if (is.list(x) && length(x) > 0 && stats::runif(1) < 0.9) {
    at <- sample(length(x), 1)
    classes <- oldClass(x)
    x <- unclass(x)
    x[at] <- list(damage(x[[at]]))
    return(structure(x, class = classes))
  }
  edits <- list(NULL, NA, -1, 1e12, "text", list(), x[-1], rev(x), c(x, x))
  if (is.numeric(x)) edits <- c(edits, lapply(c(NA, -5L, 99999L), replace, x = x, list = 1))
  edits[[sample(length(edits), 1)]]
}

test_that("a damaged fit gives an error or a result, never a crash", {
  skip_on_cran()
  withr::local_seed(1)
  fits <- lapply(list(quick_control(1), quick_paper(1)), function(control) {
    quick_nsgp(mpg ~ wt + factor(cyl), mtcars, weights = carb, validation = 0.2, control = control)
  })
  outcomes <- vapply(1:150, function(trial) {
    fit <- structure(as.list(damage(fits[[trial %% 2 + 1]])), class = "nsgp")
    tryCatch(suppressWarnings({
      predict(fit, mtcars)
      evolve(fit, 1, max_time = 0.2, threads = 1)
      "works"
    }), legible_error = function(e) "refused", error = function(e) "other")
  }, "")
  expect_gt(mean(outcomes == "refused"), 0.5)
  expect_equal(sum(outcomes == "other"), 0)
})

test_that("fits saved by each release open whole, whatever their settings", {
  for (name in c("nsgp-release-0.1.0.rds", "nsgp-format-2.rds", "nsgp-format-3.rds")) {
    stored <- readRDS(test_path("fixtures", name))
    for (case in stored$cases) {
      expect_equal(front(case$fit)[names(case$front)], case$front)
      expect_equal(predict(case$fit, stored$data), case$predictions)
      expect_equal(coef(case$fit), case$coef)
    }
  }
})

test_that("a search stored in format 2 or 3 can go on, and has intervals", {
  skip_on_cran()
  for (name in c("nsgp-format-2.rds", "nsgp-format-3.rds")) {
    stored <- readRDS(test_path("fixtures", name))
    for (case in stored$cases) {
      data <- if (is.null(case$fit$data)) stored$data
      further <- evolve(case$fit, 1, threads = 1, data = data)
      expect_lte(best_member(further)$train_loss, min(case$front$train_loss) * (1 + 1e-6))
      band <- predict(case$fit, stored$data[1:2, ], interval = "confidence")
      expect_true(all(band[, "lwr"] < band[, "fit"] & band[, "fit"] < band[, "upr"]))
    }
  }
})
