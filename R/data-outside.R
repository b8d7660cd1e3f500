# Files that the package may use but not ship: where to find them, and how to fetch them safely.

outside_repository <- paste0(
  "https://raw.githubusercontent.com/MaLeLabTs/GPFormulasInterpretability/",
  "5a969c0276710dc10937bcd057aa2ab14dc213b5"
)

# MD5 is the one file digest that base R has before version 4.5.
outside_checksums <- c(
  "datasets/airfoil_full.dat" = "a887deb479b690a9010ad229b477cf06",
  "datasets/dowchemical_full.dat" = "6567ea50b03f6b787f5193dc5051e8af",
  "datasets/energycooling_full.dat" = "7d0340c083480f2c79d82d6df1e5653b",
  "datasets/energyheating_full.dat" = "9683773acb3210fb5af0afaba2abdc0e",
  "datasets/keijzer6_full.dat" = "cfcee42865f3c50cb26ca42d87a62419",
  "datasets/korns12_full.dat" = "fc635dd8c4504ee97d3c18d31fea98ce",
  "datasets/nguyen7_full.dat" = "62b727fbffdf650f2673613c993778fc",
  "datasets/pagie1_full.dat" = "7a06e21eb8bfd37b749224bc02884a40",
  "datasets/tower_full.dat" = "50ed210791967d8f51ff7d77e75b2ca8",
  "datasets/vladislavleva4_full.dat" = "35fff94716fcc469a105b031d846972a",
  "datasets/yacht_full.dat" = "9b9525b63d4590d8b83f536e9e9e4a90",
  "dec1000-copy" = "ef9bec27b7b1f8c00b83af983916e541",
  "results_335.csv" = "ee1548459fcca2bfb950ba20c3429be3",
  "sim1000-copy" = "a3eaad58ba27a684b3667932f1d612c3"
)

largest_outside_file <- 2e7

# R allows a minute for a whole download, however well it is going.
download_seconds <- 1800

# The local name of `path`, which is relative to the data folder: from LEGIBLE_DATA_DIR, else from
# the cache, else downloaded into the cache.
outside_file <- function(path, call = caller_env()) {
  local_outside_file(path, call) %||% download_outside_file(path, call)
}

# As outside_file(), but NULL where that would download.
local_outside_file <- function(path, call = caller_env()) {
  folder <- Sys.getenv("LEGIBLE_DATA_DIR")
  supplied <- file.path(folder, path)
  if (nzchar(folder) && utils::file_test("-f", supplied)) {
    if (!matches_checksum(supplied, path)) {
      fail(c(
        "{.file {supplied}} is not the published file: it has been cut short or altered.",
        i = "Restore it, or remove it so that it is downloaded again."
      ), "checksum", call)
    }
    return(supplied)
  }
  is_whole <- function(file) utils::file_test("-f", file) && matches_checksum(file, path)
  Find(is_whole, c(outside_cache_file(path), outside_session_file(path)))
}

outside_cache_file <- function(path) file.path(tools::R_user_dir("legible", "cache"), path)

outside_session_file <- function(path) file.path(tempdir(), "legible-downloads", path)

matches_checksum <- function(file, path) {
  !path %in% names(outside_checksums) ||
    identical(unname(tools::md5sum(file)), outside_checksums[[path]]) ||
    identical(checksum_with_unix_line_ends(file), outside_checksums[[path]])
}

# git on Windows rewrites line ends when it clones.
checksum_with_unix_line_ends <- function(file) {
  bytes <- readBin(file, "raw", min(file.size(file), largest_outside_file))
  is_added <- bytes == charToRaw("\r") & c(bytes[-1], as.raw(0)) == charToRaw("\n")
  copy <- tempfile()
  on.exit(unlink(copy))
  writeBin(bytes[!is_added], copy)
  unname(tools::md5sum(copy))
}

download_outside_file <- function(path, call) {
  remedy <- c(i = "Put a copy at {.file {path}} in the folder named by {.envvar LEGIBLE_DATA_DIR}.")
  if (!path %in% names(outside_checksums)) {
    fail(c("Cannot find {.file {path}}, and it cannot be downloaded.", remedy), "download", call)
  }
  base <- getOption("legible.data_url", outside_repository)
  base <- check_string(base, "options(legible.data_url)", call)
  url <- paste0(sub("/+$", "", base), "/", path)
  download <- tempfile("legible-download-")
  on.exit(unlink(download))
  rlang::local_options(timeout = max(download_seconds, getOption("timeout")))

  problem <- first_problem(utils::download.file(url, download, mode = "wb", quiet = TRUE))
  if (!is.null(problem)) {
    fail(c("Cannot download {.url {url}}.", x = "{problem}", remedy), "download", call)
  }
  if (!matches_checksum(download, path)) {
    fail(c(
      "The download of {.url {url}} is not the published file: it has been cut short or altered.",
      i = "Nothing was kept, so it is safe to try again.", remedy
    ), "checksum", call)
  }
  keep_download(download, path, call)
}

keep_download <- function(download, path, call) {
  keep_at <- function(file) {
    write_atomically(file, function(partial) file.copy(download, partial), call)
  }
  tryCatch(keep_at(outside_cache_file(path)), legible_error_write = function(cause) {
    caution(c(
      "Cannot write {.file {outside_cache_file(path)}}, so it is kept only until R quits.",
      i = "Set {.envvar R_USER_CACHE_DIR} to a writable folder."
    ), "cache")
    keep_at(outside_session_file(path))
  })
}
