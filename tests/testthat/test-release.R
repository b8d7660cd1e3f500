released <- readRDS(test_path("fixtures", "release-0.1.0.rds"))

test_that("every released function keeps its arguments' names and positions", {
  now <- public_interface()
  # A generic passes its arguments on in order.
  now$stability <- now$stability.nsgp
  releases <- dir(test_path("fixtures"), "^release-", full.names = TRUE)
  expect_length(releases, 3)
  interfaces <- do.call(c, lapply(releases, function(path) readRDS(path)$interface))
  expect_equal(setdiff(names(interfaces), names(now)), character())
  for (index in seq_along(interfaces)) {
    name <- names(interfaces)[index]
    # These two went with the fitting of several averaged graphs.
    was <- setdiff(interfaces[[index]], c("root_features", "bin_penalty"))
    # New arguments go last, or just before the dots.
    named <- if (identical(utils::tail(was, 1), "...")) utils::head(was, -1) else was
    expect_equal(now[[name]][seq_along(named)], named, label = name)
    expect_true(all(was %in% now[[name]]), label = name)
  }
})

test_that("the paper's seeded searches give the released fronts", {
  # Other processors and maths libraries round differently, and so take other paths.
  skip_if_not(R.version$arch == "x86_64" && Sys.info()[["sysname"]] == "Linux")
  skip_on_cran()
  for (name in c("paper", "paper_by_size")) {
    expected <- released$runs[[name]]
    found <- pinned_runs[[name]]()
    # A level that is a number is now spelt as one. Constants must agree to the last bit.
    texts <- gsub("factor[(]cyl[)] == \"([468])\"", "cyl == \\1", expected$formula)
    expect_identical(lapply(found$formula, str2lang), lapply(texts, str2lang), label = name)
    expect_identical(found[-1], expected[-1], label = name)
  }
})

test_that("AWE-ML's methods give the released predictions", {
  for (name in c("literal", "heuristic")) {
    expect_equal(pinned_runs[[name]](), released$runs[[name]], tolerance = 1e-12, label = name)
  }
})
