plot_types <- c("front", "history", "observed", "residuals", "effects", "variables")

draw_quietly <- function(picture) {
  withr::local_pdf(NULL)
  testthat::expect_silent(print(picture))
}

# The formulas as they are drawn, with their boxes in inches, and the size of the panel.
drawn_labels <- function(picture, width, height) {
  withr::local_pdf(NULL, width, height)
  print(picture)
  grid::grid.force()
  grid::downViewport(grid::grid.grep("^panel[.]", grep = TRUE, viewports = TRUE, grobs = FALSE))
  inches <- function(unit) grid::convertWidth(unit, "in", valueOnly = TRUE)
  tall <- function(unit) grid::convertHeight(unit, "in", valueOnly = TRUE)
  texts <- Filter(function(grob) inherits(grob, "text"), grid::grid.get("formulas")$children)
  boxes <- do.call(rbind, lapply(texts, function(grob) {
    half <- tall(grid::grobHeight(grob)) / 2
    data.frame(
      text = gsub("\n +", " ", grob$label), right = inches(grob$x + grid::grobWidth(grob)),
      bottom = tall(grob$y) - half, top = tall(grob$y) + half
    )
  }))
  whole <- grid::unit(1, "npc")
  list(boxes = boxes[order(boxes$bottom), ], width = inches(whole), height = tall(whole))
}

test_that("every type draws, for ordinary, constant and exact fits", {
  skip_on_cran()
  line <- data.frame(x = 1:30, y = 2 * (1:30))
  fits <- list(
    fit_with_front(verbs_formulas, validation = 0.25),
    fit_with_front("2", y ~ x, transform(line, y = 2)),
    fit_with_front(c("31", "2 * x"), y ~ x, line, objective = "size")
  )
  for (fit in fits) {
    for (type in plot_types) draw_quietly(autoplot(fit, type))
  }
  withr::local_pdf(NULL)
  expect_s3_class(expect_invisible(plot(fits[[1]], type = "residuals", which = 1:2)), "ggplot")
})

test_that("labels are whole, inside the panel and apart, at any size", {
  skip_on_cran()
  formulas <- vapply(1:80, function(k) {
    paste(c(format(k / 4), rep("0 * wt * hp / (hp + 12.345)", k %/% 4)), collapse = " + ")
  }, "")
  fit <- fit_with_front(formulas)
  for (size in list(c(4, 3), c(7, 4.5), c(12, 9))) {
    drawn <- drawn_labels(autoplot(fit), size[1], size[2])
    boxes <- drawn$boxes
    expect_true(all(boxes$text %in% paste0(1:80, ": ", formulas)))
    expect_true(paste("80:", formulas[80]) %in% boxes$text)
    expect_true(all(boxes$bottom >= 0 & boxes$top <= drawn$height & boxes$right <= drawn$width))
    expect_true(all(boxes$bottom[-1] > boxes$top[-nrow(boxes)]))
  }
  expect_gt(nrow(boxes), 5)
  expect_setequal(sub(":.*", "", drawn_labels(autoplot(fit, which = 7:8), 7, 5)$boxes$text), 7:8)
})

test_that("the front shows each error, and keeps wild ones from flattening it", {
  fit <- fit_with_front(verbs_formulas, validation = 0.25)
  expect_equal(autoplot(fit)$data$error, c(front(fit)$train_mse, front(fit)$validation_mse))
  fit$candidates$validation_loss[2:3] <- c(1e30, Inf)
  picture <- autoplot(fit)
  expect_identical(which(picture$data$beyond), 5:6)
  expect_lt(max(picture$data$error), 1000)
  draw_quietly(picture)
})

test_that("points are the rows' outcomes and predictions, marked by their set", {
  skip_on_cran()
  cars <- verbs_cars()
  fit <- fit_with_front(verbs_formulas, validation = 0.25)
  points <- autoplot(fit, "residuals", which = 2)$data
  expect_equal(sort(points$residual), sort(cars$mpg - (37.3 - 5.3 * cars$wt)))
  expect_equal(mean(points$residual[points$set == "Validation"]^2), front(fit)$validation_mse[2])

  lean <- fit_with_front(verbs_formulas, validation = 0.25, keep_data = FALSE)
  expect_error(autoplot(lean, "observed"), "did not keep")
  expect_equal(autoplot(lean, "residuals", which = 2, data = cars)$data, points)
  expect_setequal(autoplot(fit, "observed", data = transform(cars, mpg = -mpg))$data$set, "Data")

  further <- fit_with_front(verbs_formulas, validation = cars[1:7, ])
  expect_equal(sum(autoplot(further, "observed")$data$set == "Validation"), 7)
})

test_that("effects match a hand calculation for numbers, logicals and factors", {
  cars <- verbs_cars()
  effects <- autoplot(fit_with_front(verbs_formulas), "effects")$data
  effects <- split(effects, effects$variable)
  rest <- mean(480 / cars$hp + 1.5 * (cars$cyl == "4") - 0.25 * cars$am)
  expect_equal(effects$wt$mean, 27 - 3.3 * effects$wt$value + rest)
  expect_equal(range(effects$wt$value), range(cars$wt))
  expect_equal(diff(effects$cyl$mean), c(-1.5, 0))
  expect_equal(diff(effects$am$mean), -0.25)
})

test_that("effects are drawn against the columns behind computed terms", {
  formula <- "38 - 16 * log(wt) + (factor(cyl) == \"4\")"
  picture <- autoplot(fit_with_front(formula, mpg ~ log(wt) + factor(cyl), mtcars), "effects")
  expect_equal(picture$data$value[picture$data$variable == "cyl"], c(4, 6, 8))
  draw_quietly(picture)
})

test_that("variable use lists each formula's variables", {
  uses <- autoplot(fit_with_front(verbs_formulas), "variables")$data
  expect_equal(split(uses$term, uses$position), list(`2` = 1, `3` = 1:4))
})

test_that("the history ends at the last generation", {
  withr::local_seed(1)
  fit <- nsgp(dist ~ speed, cars, control = nsgp_control(20, 5), threads = 1)
  expect_equal(max(autoplot(fit, "history")$data$generation), max(fit$history$generation))
})

test_that("bad arguments are named", {
  fit <- fit_with_front(verbs_formulas)
  expect_error(autoplot(fit, "qq"), "`type` must be one of")
  expect_error(autoplot(fit, which = 9), "`which` must be")
  expect_error(autoplot(fit, kind = "front"), "must be empty")
  expect_error(autoplot(fit, "observed", data = verbs_cars()[-1]), "mpg")
  expect_error(autoplot(fit, "effects", data = verbs_cars()[0, ]), "no rows")
})

test_that("the effects plot shows every season and every spike, with the data", {
  data <- data.frame(x = seq(0, 60, length.out = 700))
  for (text in c("3 + sin(6.283 * x)", "1 / (1.0001 - cos(x + 1))")) {
    data$y <- evaluate_text(text, data)
    plot <- autoplot(fit_with_front(text, y ~ x, data), "effects")
    fine <- list(x = seq(0, 60, length.out = 1e5))
    truth <- evaluate_text(text, fine)
    drawn <- stats::approx(plot$data$value, plot$data$mean, fine$x)$y
    expect_lt(max(abs(drawn - truth)) / diff(range(truth)), 0.02)
    dots <- Find(function(layer) inherits(layer$geom, "GeomPoint"), plot$layers)$data
    expect_equal(dots$mean, data$y)
  }
})

test_that("the front's line joins only formulas that nothing simpler beats", {
  fit <- fit_with_front(verbs_formulas[c(2, 1, 3)], validation = NULL)
  points <- autoplot(fit)$data
  expect_identical(points$joined, rep(c(TRUE, FALSE, TRUE), 2))
  expect_identical(unique(points$set), c("Training", "Unseen (estimated)"))
})
