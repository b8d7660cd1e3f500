authors_data <- function(name) {
  file <- skip_without_outside_data(paste0("datasets/", name, "_full.dat"))
  unname(as.matrix(read.table(file)))
}

test_that("the data sets have the shapes and means of the paper's Table 1", {
  skip_without_outside_data(paste0("datasets/", paper_datasets(), "_full.dat"))
  data <- lapply(paper_datasets(), paper_data)
  expect_equal(
    sapply(data, nrow), c(121, 10000, 20, 625, 5000, 1503, 506, 442, 1066, 768, 768, 4999, 308)
  )
  expect_equal(sapply(data, ncol) - 1, c(1, 5, 1, 2, 5, 5, 13, 10, 57, 8, 8, 25, 6))
  means <- c(4.38, 2, 0.79, 1.56, 0.49, 124.8, 22.5, 152.1, 3, 24.6, 22.3, 342.1, 10.5)
  expect_lt(max(abs(sapply(data, function(d) mean(d$y)) - means)), 0.05)
  expect_named(data[[4]], c("x1", "x2", "y"))
})

test_that("offline copies equal the authors' files", {
  skip_if_not_installed("MASS")
  expected <- lapply(c("keijzer6", "pagie1", "boston"), authors_data)
  local_data_mirror()
  offline <- lapply(c("keijzer6", "pagie1", "boston"), function(name) {
    unname(as.matrix(expect_silent(paper_data(name))))
  })
  expect_equal(offline, expected, tolerance = 1e-12)
})

test_that("the diabetes data of lars return to their original units", {
  skip_if_not_installed("lars")
  expected <- authors_data("diabetes")
  local_data_mirror()
  expect_lt(max(abs(as.matrix(paper_data("diabetes")) - expected)), 1.01e-4)
})

test_that("generated samples follow the equations and ranges of the authors' samples", {
  laws <- list(
    korns12 = function(x) 2 - 2.1 * cos(9.8 * x[, 1]) * sin(1.3 * x[, 4]),
    nguyen7 = function(x) log((x[, 1] + 1) * (x[, 1]^2 + 1)),
    vladislavleva4 = function(x) 10 / (5 + apply(x[, 1:5] - 3, 1, crossprod))
  )
  for (name in names(laws)) {
    theirs <- authors_data(name)
    ours <- unname(as.matrix(paper_data(name, generate = TRUE)))
    expect_identical(dim(ours), dim(theirs))
    expect_equal(range(ours[, 1]), range(theirs[, 1]), tolerance = 0.15)
    for (rows in list(ours, theirs)) expect_equal(laws[[name]](rows), rows[, ncol(rows)])
  }
})

test_that("generating is repeatable and leaves the session's random numbers alone", {
  first <- paper_data("nguyen7", generate = TRUE)
  local_other_generator()
  before <- .Random.seed
  expect_identical(paper_data("nguyen7", generate = TRUE), first)
  expect_identical(.Random.seed, before)
})

test_that("offline, a random problem is generated with a message and measured data is an error", {
  mirror <- local_data_mirror()
  expect_message(data <- paper_data("nguyen7"), class = "legible_message_generated")
  expect_identical(data, paper_data("nguyen7", generate = TRUE))
  expect_error(paper_data("yacht"), class = "legible_error_download")
  writeLines("1 2", file.path(mirror, "datasets", "nguyen7_full.dat"))
  expect_error(paper_data("nguyen7"), class = "legible_error_checksum")
})

test_that("a damaged copy of a data set that has no checksum is refused", {
  folder <- local_data_mirror()
  withr::local_envvar(LEGIBLE_DATA_DIR = folder)
  for (lines in list(character(), "1 2 3", "a b")) {
    writeLines(lines, file.path(folder, "datasets", "boston_full.dat"))
    expect_error(paper_data("boston"), "506", class = "legible_error_checksum")
  }
})

test_that("bad arguments are named", {
  expect_error(paper_data("airfoyl"), "airfoil", class = "legible_error_argument")
  expect_error(paper_data(paper_datasets()), "name", class = "legible_error_argument")
  expect_error(paper_data("yacht", generate = TRUE), "generate", class = "legible_error_argument")
})

test_that("the shipped Table 2 is the published one", {
  expect_identical(unique(paper_results()$dataset), paper_datasets())
  published <- read.csv(skip_without_outside_data("reference/table2.csv"))
  expect_identical(unname(paper_results()), unname(published))
})
