edit_record <- function(path, ...) saveRDS(modifyList(readRDS(path), list(...)), path)

test_that("a folder made with other settings is refused and left as it was", {
  folder <- withr::local_tempdir()
  small_experiment(cars, folder = folder)
  before <- tools::md5sum(dir(folder, full.names = TRUE))
  refuses <- function(what, data = cars, ...) {
    expect_error(small_experiment(data, folder = folder, ...), what, class = "legible_error_folder")
  }
  refuses("`datasets` differs", transform(cars, dist = replace(dist, 1, 2 + 1e-12)))
  refuses("`datasets` differs", outcome = "speed")
  refuses("`objectives` differs", objectives = "phi")
  refuses("`runs` differs", runs = 4)
  refuses("`control` differs", control = small_control(max_size = 20))
  refuses("`seed` differs", seed = 2)
  expect_identical(tools::md5sum(dir(folder, full.names = TRUE)), before)
})

test_that("a folder resumes on a processor that parses decimals differently", {
  folder <- withr::local_tempdir()
  expected <- small_experiment(list(d = trees), folder = folder)
  last_bit_off <- transform(trees, Girth = Girth * (1 + .Machine$double.eps))
  expect_true(all(last_bit_off$Girth != trees$Girth))
  expect_identical(small_experiment(list(d = last_bit_off), folder = folder), expected)
})

test_that("a folder resumes although it lacks a newer setting, unless that has been changed", {
  skip_on_cran()
  folder <- withr::local_tempdir()
  expected <- small_experiment(folder = folder)
  edit_record(settings_file(folder), settings = list(control = list(demote_duplicates = NULL)))
  unlink(run_file(folder, 1:12))
  expect_identical(small_experiment(folder = folder)$fronts, expected$fronts)
  changed <- small_control(demote_duplicates = TRUE)
  expect_error(small_experiment(folder = folder, control = changed), "`control` differs")
})

test_that("a folder or file that holds something else is refused", {
  folder <- withr::local_tempdir()
  notes <- file.path(folder, "notes.txt")
  writeLines("mine", notes)
  expect_error(small_experiment(folder = folder), class = "legible_error_folder")
  expect_error(small_experiment(folder = notes), class = "legible_error_folder")
  expect_error(small_experiment(folder = file.path(notes, "a")), class = "legible_error_write")
  expect_error(read_experiment(folder), class = "legible_error_folder")
  expect_identical(dir(folder, all.files = TRUE, no.. = TRUE), "notes.txt")
})

test_that("cut, edited and foreign runs are computed again", {
  skip_on_cran()
  folder <- withr::local_tempdir()
  other <- withr::local_tempdir()
  expected <- small_experiment(folder = folder)
  small_experiment(folder = other, seed = 2)
  writeBin(readBin(run_file(folder, 1), "raw", 100), run_file(folder, 1))
  file.copy(run_file(other, 2), run_file(folder, 2), overwrite = TRUE)
  file.copy(run_file(folder, 12), run_file(folder, 3), overwrite = TRUE)
  edit_record(run_file(folder, 4), result = list(fronts = list(test_mse = NULL)))
  saveRDS("text", run_file(folder, 5))
  started <- local_run_watcher()
  expect_warning(resumed <- small_experiment(folder = folder), "Ignoring 5 damaged")
  expect_identical(resumed, expected)
  expect_equal(started(), 5)
})

test_that("a damaged or newer folder is a clear error", {
  folder <- withr::local_tempdir()
  small_experiment(folder = folder, runs = 1)
  edit_record(run_file(folder, 1), format_version = 99L)
  expect_error(read_experiment(folder), class = "legible_error_newer_format")
  edit_record(settings_file(folder), settings = list(runs = 1e12))
  expect_error(read_experiment(folder), class = "legible_error_damaged")
  edit_record(settings_file(folder), format_version = 99L)
  expect_error(small_experiment(folder = folder), class = "legible_error_newer_format")
  writeLines("text", settings_file(folder))
  expect_error(read_experiment(folder), class = "legible_error_damaged")
})

test_that("a damaged or newer experiment is a clear error", {
  experiment <- small_experiment(runs = 1)
  damages <- list(
    list(fronts = list(test_mse = "a")), list(fronts = NULL), list(runs = 1),
    list(settings = list(control = NULL)), list(format_version = NULL)
  )
  for (damage in damages) {
    for (verb in list(print, compare_objectives, autoplot, tidy)) {
      expect_error(verb(modifyList(experiment, damage)), class = "legible_error_damaged")
    }
  }
  experiment$format_version <- 99L
  expect_error(compare_objectives(experiment), class = "legible_error_newer_format")
})

test_that("an experiment of format 1 still opens", {
  experiment <- readRDS(test_path("fixtures", "experiment-v1.rds"))
  expect_output(print(experiment), "4 of 4 runs finished")
  best <- subset(as.data.frame(experiment), objective == "phi")
  best <- tapply(best$train_mse, best$run, min)
  expect_equal(summary(experiment, tau = 1)$train_mse[1], median(best))
  expect_s3_class(autoplot(experiment), "ggplot")
})

test_that("an unfinished folder of format 1 still opens and resumes", {
  parent <- withr::local_tempdir()
  fixture <- test_path("fixtures", "experiment-v1-folder")
  file.copy(fixture, parent, recursive = TRUE, copy.mode = FALSE)
  folder <- file.path(parent, "experiment-v1-folder")
  saved <- read_experiment(folder)
  expect_equal(saved$runs$finished, c(TRUE, TRUE, FALSE, FALSE))
  whole <- readRDS(test_path("fixtures", "experiment-v1.rds"))
  expect_identical(saved$fronts, subset(whole$fronts, run == 1), ignore_attr = TRUE)

  resumed <- suppressWarnings(
    small_experiment(list(cars = cars), runs = 2, folder = folder),
    classes = "legible_warning_version"
  )
  expect_true(all(resumed$runs$finished))
  expect_identical(as.list(subset(resumed$fronts, run == 1)), as.list(saved$fronts))
})

test_that("resuming with another version of the package gives a warning", {
  folder <- withr::local_tempdir()
  small_experiment(folder = folder, runs = 1)
  unlink(run_file(folder, 1:4))
  edit_record(settings_file(folder), version = "0.0.1")
  expect_warning(small_experiment(folder = folder, runs = 1), class = "legible_warning_version")
})
