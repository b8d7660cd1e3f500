# Just enough WebDriver to drive headless Chromium. A browser is a list of `send`, a function that
# sends one command, and the folder of its `downloads`.

chromium_path <- function() {
  found <- Sys.which(c("chromium", "chromium-browser", "google-chrome"))
  unname(found[nzchar(found)][1])
}

skip_without_browser <- function() {
  skip_on_cran()
  for (package in c("curl", "jsonlite", "processx")) skip_if_not_installed(package)
  skip_if(is.na(chromium_path()), "Chromium is not on the PATH")
  skip_if(!nzchar(Sys.which("chromedriver")), "ChromeDriver is not on the PATH")
}

wait_for <- function(what, found) {
  deadline <- Sys.time() + 60
  while (length(result <- found()) == 0) {
    if (Sys.time() > deadline) stop("Gave up waiting for ", what)
    Sys.sleep(0.05)
  }
  result
}

webdriver_request <- function(url, body = NULL, method = "POST") {
  handle <- curl::new_handle(customrequest = method, noproxy = "*", timeout = 120)
  if (method == "POST") {
    json <- if (is.null(body)) "{}" else jsonlite::toJSON(body, auto_unbox = TRUE)
    curl::handle_setopt(handle, postfields = json)
    curl::handle_setheaders(handle, "Content-Type" = "application/json")
  }
  response <- curl::curl_fetch_memory(url, handle)
  value <- jsonlite::parse_json(iconv(rawToChar(response$content), "UTF-8", "UTF-8"))$value
  if (response$status_code != 200) stop(value$message)
  value
}

local_browser <- function(env = parent.frame()) {
  folder <- withr::local_tempdir(.local_envir = env)
  # The browser cannot start under the sanitizer that tools/sanitize.sh preloads.
  withr::local_envvar(LD_PRELOAD = NA)
  driver <- processx::process$new(
    "chromedriver", "--port=0",
    stdout = "|", cleanup_tree = TRUE, env = c("current", TMPDIR = folder)
  )
  withr::defer(driver$kill_tree(), env)
  started <- wait_for("ChromeDriver", function() {
    grep("successfully on port", driver$read_output_lines(), value = TRUE)
  })
  url <- sprintf("http://127.0.0.1:%s/session", gsub("[^0-9]", "", started))
  flags <- c(
    "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
    "--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage",
    if (Sys.info()[["effective_user"]] == "root") "--no-sandbox"
  )
  downloads <- file.path(folder, "downloads")
  options <- list(binary = chromium_path(), args = flags, prefs = list(
    download.default_directory = downloads,
    profile.default_content_setting_values.automatic_downloads = 1
  ))
  capabilities <- list(alwaysMatch = list(`goog:chromeOptions` = options))
  session <- paste0(url, "/", webdriver_request(url, list(capabilities = capabilities))$sessionId)
  withr::defer(webdriver_request(session, method = "DELETE"), env)
  list(
    send = function(command, ...) webdriver_request(paste0(session, "/", command), ...),
    downloads = downloads
  )
}

browser_open <- function(browser, path) {
  browser$send("url", list(url = paste0("file://", normalizePath(path, "/"))))
}

browser_value <- function(browser, javascript) {
  unlist(browser$send("execute/sync", list(script = paste("return", javascript), args = list())))
}

browser_devtools <- function(browser, command, ...) {
  browser$send("goog/cdp/execute", list(cmd = command, params = list(...)))
}

browser_resize <- function(browser, width, height) {
  browser_devtools(
    browser, "Emulation.setDeviceMetricsOverride",
    width = width, height = height, deviceScaleFactor = 1, mobile = width < 600
  )
}

# Each argument is the name of a key, or text to type.
browser_keys <- function(browser, ...) {
  named <- c(tab = "\ue004", enter = "\ue007", space = " ", down = "\ue015")
  keys <- unlist(lapply(c(...), function(key) {
    if (key %in% names(named)) named[[key]] else strsplit(key, "")[[1]]
  }))
  strokes <- lapply(keys, function(key) {
    list(list(type = "keyDown", value = key), list(type = "keyUp", value = key))
  })
  keyboard <- list(type = "key", id = "keyboard", actions = unlist(strokes, recursive = FALSE))
  browser$send("actions", list(actions = list(keyboard)))
}

# The keys that move to the next group of radio buttons and pick one of them.
radio_keys <- function(choice) c("tab", "space", rep("down", choice - 1))

# The row of `questions` that the page is showing, found by the text on the screen.
shown_question <- function(browser, questions) {
  shown <- browser_value(browser, "[...document.querySelectorAll('template')].findIndex(
    ({ content }) => content.textContent === document.querySelector('#question').textContent)")
  questions[shown + 1, ]
}

# Presses the save button, and returns the file that arrives.
browser_save <- function(browser) {
  saved <- function() list.files(browser$downloads, "\\.csv$", full.names = TRUE)
  before <- saved()
  browser_keys(browser, "tab", "enter")
  wait_for("the saved file", function() Filter(file.size, setdiff(saved(), before)))
}

local_page <- function(questions, ..., env = parent.frame()) {
  survey_page(questions, withr::local_tempfile(fileext = ".html", .local_envir = env), ...)
}

# Taps the middle of the first visible match, `at` each of these times in seconds.
browser_tap <- function(browser, selector, at) {
  place <- browser_value(browser, sprintf("(() => {
    const target = [...document.querySelectorAll('%s')].find((one) => one.offsetParent);
    target.scrollIntoView({ block: 'center' });
    const { x, y, width, height } = target.getBoundingClientRect();
    return [x + width / 2, y + height / 2].map(Math.round);
  })()", selector))
  # Given times keep the taps as close together on a busy machine.
  for (time in at) {
    for (type in c("mousePressed", "mouseReleased")) {
      browser_devtools(
        browser, "Input.dispatchMouseEvent",
        type = type, x = place[1], y = place[2], button = "left", clickCount = 1, timestamp = time
      )
    }
  }
}

# Presses the first visible match, with no pointer.
browser_press <- function(browser, selector) {
  browser_value(browser, sprintf(
    "[...document.querySelectorAll('%s')].find((one) => one.offsetParent).click()", selector
  ))
}

# Opens the page in a new tab, and returns the handle of the tab that was left.
browser_new_tab <- function(browser, path) {
  left <- browser$send("window", method = "GET")
  browser$send("window", list(handle = browser$send("window/new", list(type = "tab"))$handle))
  browser_open(browser, path)
  left
}

shown_heading <- function(browser) {
  browser_value(browser, "document.querySelector('main > :not([hidden]) > h2').textContent")
}

# Picks option `choice` in every group on the screen.
pick_options <- function(browser, choice) {
  browser_value(browser, sprintf("[...document.querySelectorAll('form:not([hidden]) .choices')]
    .forEach((group) => group.querySelectorAll('input')[%d].click())", choice - 1))
}

answer_screens <- function(browser, count, choice) {
  for (screen in seq_len(count)) {
    pick_options(browser, choice)
    browser_press(browser, "form .primary")
  }
}
