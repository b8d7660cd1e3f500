keijzer_path <- "datasets/keijzer6_full.dat"

# The authors' file, byte for byte, so that these tests need no outside data.
write_keijzer_file <- function(folder) {
  harmonic <- sprintf("%.12g", c(0, Reduce(`+`, 1 / 1:120, accumulate = TRUE)))
  harmonic[1:2] <- c("0.0", "1.0")
  file <- file.path(folder, keijzer_path)
  writeBin(charToRaw(paste0(0:120, " ", harmonic, "\n", collapse = "")), file)
  file
}

test_that("a download is checked, cached and not repeated", {
  original <- write_keijzer_file(local_data_mirror())
  file <- outside_file(keijzer_path)
  expect_identical(readLines(file), readLines(original))
  expect_identical(cached_outside_files(), keijzer_path)
  unlink(original)
  expect_identical(outside_file(keijzer_path), file)
})

test_that("a missing, cut or altered download is an error that leaves the cache empty", {
  mirror <- local_data_mirror()
  expect_error(outside_file(keijzer_path), "LEGIBLE_DATA_DIR", class = "legible_error_download")
  file <- write_keijzer_file(mirror)
  bytes <- readBin(file, "raw", file.size(file))
  for (damaged in list(raw(), bytes[1:1000], replace(bytes, 1, charToRaw("7")))) {
    writeBin(damaged, file)
    expect_error(outside_file(keijzer_path), "published", class = "legible_error_checksum")
  }
  expect_length(cached_outside_files(), 0)
})

test_that("a damaged cache is mended by a new download", {
  original <- write_keijzer_file(local_data_mirror())
  writeLines("0 0", outside_file(keijzer_path))
  expect_identical(readLines(outside_file(keijzer_path)), readLines(original))
})

test_that("the data folder comes first, and is checked too", {
  folder <- local_data_mirror()
  withr::local_envvar(LEGIBLE_DATA_DIR = folder)
  file <- write_keijzer_file(folder)
  expect_identical(outside_file(keijzer_path), file)
  expect_length(cached_outside_files(), 0)
  cat("121 5.4\n", file = file, append = TRUE)
  expect_error(outside_file(keijzer_path), class = "legible_error_checksum")
})

test_that("a file without a checksum is never downloaded", {
  writeLines("a", file.path(local_data_mirror(), "other.csv"))
  expect_error(outside_file("other.csv"), class = "legible_error_download")
})

test_that("without a writable cache, a download is kept for the session", {
  blocker <- write_keijzer_file(local_data_mirror())
  expected <- readLines(blocker)
  withr::local_envvar(R_USER_CACHE_DIR = blocker)
  withr::defer(unlink(outside_session_file(keijzer_path)))
  expect_warning(file <- outside_file(keijzer_path), class = "legible_warning_cache")
  writeLines("no longer served", blocker)
  expect_identical(outside_file(keijzer_path), file)
  expect_identical(readLines(file), expected)
})

test_that("a clone with Windows line ends gives the same data", {
  folder <- local_data_mirror()
  withr::local_envvar(LEGIBLE_DATA_DIR = folder)
  file <- write_keijzer_file(folder)
  expected <- paper_data("keijzer6")
  lines <- readLines(file)
  writeBin(charToRaw(paste0(lines, "\r\n", collapse = "")), file)
  expect_identical(paper_data("keijzer6"), expected)
  writeBin(charToRaw(paste0(lines[-1], "\r\n", collapse = "")), file)
  expect_error(paper_data("keijzer6"), class = "legible_error_checksum")
})

test_that("a download may take longer than R's minute", {
  write_keijzer_file(local_data_mirror())
  withr::local_options(timeout = 60)
  allowed <- NULL
  local_tracer("download.file", "utils", function() allowed <<- getOption("timeout"))
  outside_file(keijzer_path)
  expect_gt(allowed, 600)
  expect_equal(getOption("timeout"), 60)
})
