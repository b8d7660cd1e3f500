skip_without_browser()
questions <- saved_questions()
page <- local_page(questions)
browser <- local_browser()

# A new tab on a device that has never seen the survey.
visit <- function(path = page, width = 360) {
  for (other in browser$send("window/handles", method = "GET")[-1]) {
    browser$send("window", list(handle = other))
    browser$send("window", method = "DELETE")
  }
  browser$send("window", list(handle = browser$send("window/handles", method = "GET")[[1]]))
  browser_open(browser, page)
  browser_value(browser, "localStorage.clear()")
  browser$send("url", list(url = "about:blank"))
  browser_new_tab(browser, path)
  browser_resize(browser, width, 640)
}

expect_heading <- function(text) {
  try(wait_for(text, function() if (shown_heading(browser) == text) TRUE))
  expect_equal(shown_heading(browser), text)
}

shown_text <- function() browser_value(browser, "document.body.innerText")

n_ticked <- function() browser_value(browser, "document.querySelectorAll('#quiz :checked').length")

offers <- function() {
  browser_value(browser, "[...document.querySelectorAll('#resume button')].map((b) => b.innerText)")
}

expect_back_leaves <- function() {
  wait_for("the history", function() if (browser_value(browser, "history.state.depth") == 0) TRUE)
  browser$send("back")
  expect_equal(browser$send("url", method = "GET"), "about:blank")
}

test_that("two tabs that start anew are two respondents", {
  visit()
  answer_screens(browser, 3, choice = 1)
  first <- browser_new_tab(browser, page)
  expect_heading("Go on, or start anew?")
  browser_press(browser, ".anew")
  answer_screens(browser, 9, choice = 2)
  files <- browser_save(browser)
  browser$send("window", list(handle = first))
  browser$send("refresh")
  expect_heading("Question 3 of 8")
  answer_screens(browser, 6, choice = 1)
  answers <- survey_read(c(files, browser_save(browser)), questions)
  expect_equal(answers$answer, rep(c("b", "a"), each = 8))
  expect_length(unique(answers$respondent), 2)
})

test_that("two tabs of one respondent save files that agree", {
  visit()
  answer_screens(browser, 9, choice = 1)
  first <- browser_new_tab(browser, page)
  browser_press(browser, "#resume button")
  expect_heading("Thank you")
  browser$send("back")
  expect_heading("Question 8 of 8")
  answer_screens(browser, 1, choice = 3)
  files <- browser_save(browser)
  browser$send("window", list(handle = first))
  browser_value(browser, "document.querySelector('#finish h2').focus()")
  answers <- survey_read(c(files, browser_save(browser)), questions)
  expect_equal(answers$answer, c(rep("a", 7), "c"))
})

test_that("a second person can start anew, and the first can still go on", {
  visit()
  browser_keys(browser, "tab", "<i>Ann")
  answer_screens(browser, 4, choice = 3)
  browser_press(browser, "#someone-else button")
  expect_heading("Welcome")
  expect_equal(browser_value(browser, "document.querySelectorAll('#welcome :checked').length"), 0)
  answer_screens(browser, 2, choice = 1)
  browser_new_tab(browser, page)
  expect_match(shown_text(), "No name, begun .* 1 of 8 answered.*<i>Ann, begun .* 3 of 8 answered")
  browser_press(browser, "#resume button:last-child")
  expect_heading("Question 4 of 8")
  answer_screens(browser, 5, choice = 2)
  expect_equal(survey_read(browser_save(browser))$answer, rep(c("c", "b"), c(3, 5)))
})

test_that("a double tap is one step, and ticks nothing", {
  visit()
  answer_screens(browser, 1, choice = 1)
  pick_options(browser, 1)
  # Whatever comes next, an option lies under the finger.
  browser_value(browser, "addEventListener('submit', () =>
    document.querySelector('.confidence label').style.cssText = 'position: fixed; inset: 0')")
  now <- as.double(Sys.time())
  browser_tap(browser, "form .primary", at = now + c(0, 0.12))
  expect_heading("Question 2 of 8")
  expect_equal(n_ticked(), 0)
  browser_tap(browser, ".confidence label", at = now + 0.7)
  expect_equal(n_ticked(), 1)
})

test_that("the browser's Back is the previous question, and a reload remembers saving", {
  visit()
  answer_screens(browser, 3, choice = 2)
  browser$send("back")
  expect_heading("Question 2 of 8")
  expect_equal(n_ticked(), 2)
  browser$send("refresh")
  browser_press(browser, ".back")
  expect_heading("Question 1 of 8")
  browser$send("forward")
  expect_heading("Question 2 of 8")
  answer_screens(browser, 7, choice = 2)
  expect_match(shown_text(), "One last step")
  file <- browser_save(browser)
  browser$send("refresh")
  expect_match(shown_text(), paste("Your answers are saved. Look for", basename(file)))
  expect_no_match(shown_text(), "One last step")
  expect_back_leaves()
})

test_that("every screen names its owner, and a second person cannot rename the answers", {
  visit()
  browser_keys(browser, "tab", "Ann")
  answer_screens(browser, 3, choice = 1)
  browser$send("refresh")
  for (heading in c("Question 2 of 8", "Question 1 of 8", "Welcome")) {
    browser$send("back")
    expect_heading(heading)
    expect_match(shown_text(), "Answers of: Ann, begun .* Not yours\\? Start anew")
  }
  browser_keys(browser, "tab", "Bob")
  expect_no_match(shown_text(), "Bob")
  browser_press(browser, ".anew")
  browser_keys(browser, "tab", "Bob")
  answer_screens(browser, 9, choice = 2)
  expect_match(shown_text(), "Answers of: Bob")
  files <- browser_save(browser)
  browser_press(browser, "#choose")
  browser_press(browser, "#resume button:last-child")
  answer_screens(browser, 6, choice = 3)
  answers <- survey_read(c(files, browser_save(browser)))
  expect_equal(answers$name, rep(c("Bob", "Ann"), each = 8))
  expect_equal(answers$answer, rep(c("b", "a", "c"), c(8, 2, 6)))
})

test_that("saved answers stay on offer until their owner removes them", {
  visit()
  answer_screens(browser, 9, choice = 1)
  lost <- browser_save(browser)
  browser_press(browser, "#restart")
  pick_options(browser, 2)
  browser_new_tab(browser, page)
  browser_press(browser, "#resume button:last-child")
  expect_equal(readLines(browser_save(browser)), readLines(lost))
  browser_press(browser, "#remove")
  browser$send("alert/accept")
  expect_heading("Welcome")
  browser_press(browser, "#choose")
  expect_length(offers(), 1)
  expect_match(offers(), "0 of 8 answered")
})

test_that("history never leads to the previous person", {
  for (count in c(4, 9)) {
    visit()
    browser_keys(browser, "tab", "Ann")
    answer_screens(browser, count, choice = 1)
    if (count == 9) browser_save(browser)
    browser_press(browser, if (count == 9) "#restart" else ".anew")
    expect_back_leaves()
    for (move in c("forward", "forward", "refresh")) {
      browser$send(move)
      expect_heading("Welcome")
      expect_no_match(shown_text(), "Ann")
      expect_equal(browser_value(browser, "welcome.querySelectorAll(':checked').length"), 0)
    }
  }
})

test_that("a tab that waits to go on learns that the answers were saved, or removed", {
  visit()
  answer_screens(browser, 5, choice = 1)
  first <- browser_new_tab(browser, page)
  second <- browser$send("window", method = "GET")
  browser$send("window", list(handle = first))
  answer_screens(browser, 4, choice = 2)
  file <- browser_save(browser)
  browser$send("window", list(handle = second))
  wait_for("the offer to change", function() grep("Saved$", offers()))
  browser_press(browser, "#resume button")
  expect_equal(readLines(browser_save(browser)), readLines(file))
  browser_press(browser, "#remove")
  browser$send("alert/accept")
  browser$send("window", list(handle = first))
  expect_heading("Welcome")
})

test_that("only copying all of the text makes the answers final", {
  visit()
  answer_screens(browser, 9, choice = 1)
  browser_press(browser, "summary")
  copy <- function(end) {
    browser_value(browser, sprintf("(() => {
      const text = document.querySelector('textarea');
      text.focus();
      text.setSelectionRange(0, %d);
      text.dispatchEvent(new ClipboardEvent('copy'));
      return text.value.slice(text.selectionStart, text.selectionEnd);
    })()", end))
  }
  expect_equal(copy(7), "version")
  expect_match(shown_text(), "One last step.*Back")
  message <- withr::local_tempfile(lines = c("Hello,", copy(99999), "Best wishes, Ann", "-- ", "A"))
  expect_match(shown_text(), "Your answers are copied")
  expect_no_match(shown_text(), "Back|downloads")
  expect_equal(survey_read(message)$answer, rep("a", 8))
})

test_that("unfinished surveys without names differ by their times", {
  visit()
  answer_screens(browser, 2, choice = 1)
  browser_value(browser, "void (Date.now = ((now) => () => now() + 1000)(Date.now))")
  browser_press(browser, ".anew")
  answer_screens(browser, 2, choice = 1)
  browser_press(browser, "#choose")
  expect_match(offers(), "No name, begun .*[0-9]:[0-9]{2}.* 1 of 8")
  expect_length(unique(offers()), 2)
})

test_that("the pinned formula hides neither the chosen graph nor its own warning", {
  for (size in list(c(1366, 650), c(360, 640), c(640, 360))) {
    visit()
    browser_resize(browser, size[1], size[2])
    browser_devtools(browser, "Emulation.setFocusEmulationEnabled", enabled = TRUE)
    answer_screens(browser, 1, choice = 1)
    browser_value(browser, sprintf("(() => {
      const graphs = document.querySelector('template[data-kind=graph]');
      document.querySelector('#question').replaceChildren(graphs.content.cloneNode(true));
      document.querySelector('.formula').innerHTML = `%s`;
      dispatchEvent(new Event('resize'));
    })()", formula_mathml(paste0("1 / (", strrep("x + ", 60), "1)"))))
    is_in_view <- function(selector) {
      browser_value(browser, sprintf("(() => {
        const target = document.querySelector('%s');
        const { x, width, top, bottom } = target.getBoundingClientRect();
        return [top + 2, bottom - 2].every((y) =>
          target.contains(document.elementFromPoint(x + width / 2, y)));
      })()", selector))
    }
    # Next, with no graph chosen, sends the visitor back up to the first.
    browser_value(browser, "scrollTo(0, 9999)")
    browser_press(browser, "form .primary")
    expect_true(is_in_view(".graph label:has(:focus)"))
    for (key in c("space", rep("down", 4))) {
      browser_keys(browser, key)
      expect_true(is_in_view(".graph label:has(:checked)"))
      if (size[2] > 600) expect_true(is_in_view(".formula") && is_in_view(".too-wide"))
    }
  }
})

edited_page <- function(pattern, replacement, env = parent.frame()) {
  path <- withr::local_tempfile(fileext = ".html", .local_envir = env)
  writeLines(sub(pattern, replacement, readLines(page)), path)
  path
}

test_that("without a maths font, brackets and roots span what they enclose", {
  visit(edited_page("^math [{] font-family: .*", "math { font-family: monospace; }"))
  answer_screens(browser, 1, choice = 1)
  formula <- formula_mathml("sqrt(x1 / x2 + 1) * (x1 / (x2 / 3))^2")
  drawn <- browser_value(browser, sprintf("(() => {
    document.querySelector('.formula').innerHTML = `%s`;
    dispatchEvent(new Event('resize'));
    const spans = (sign) => {
      const own = sign.getBoundingClientRect();
      const inner = sign.querySelector('mfrac').getBoundingClientRect();
      return own.top <= inner.top && own.bottom >= inner.bottom && own.left < inner.left;
    };
    const [root, tall] = ['.root', '.tall'].map((name) => document.querySelector(name));
    return {
      root: spans(root) && getComputedStyle(root).backgroundImage !== 'none',
      brackets: spans(tall) && parseFloat(getComputedStyle(tall).borderLeftWidth) > 0,
      short_signs_hidden: getComputedStyle(tall.firstChild).opacity === '0' &&
        !document.querySelector('.formula msqrt'),
    };
  })()", formula))
  expect_equal(names(drawn)[drawn], c("brackets", "root", "short_signs_hidden"))
})

test_that("at 320 pixels and 150% text, the page fits and is legible in any font", {
  for (font in c("system-ui", "monospace", "serif")) {
    style <- sprintf("body, math { font-family: %s !important; } :root { font-size: 150%%;", font)
    visit(edited_page("^:root [{]$", style), width = 320)
    expect_lte(browser_value(browser, "document.documentElement.scrollWidth"), 320)
    answer_screens(browser, 1, choice = 1)
    sizes <- browser_value(browser, "[...document.querySelectorAll('template')].map((template) => {
      document.querySelector('#question').replaceChildren(template.content.cloneNode(true));
      const all = (selector) => [...document.querySelectorAll(selector)];
      const pixels = (text) => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a;
      return [
        Math.max(0, ...all('.value span').map((span) => span.offsetHeight)),
        Math.min(99, ...all('.graph text').map(pixels)), document.documentElement.scrollWidth,
      ];
    })")
    sizes <- matrix(sizes, ncol = 3, byrow = TRUE)
    expect_equal(max(sizes[, 1]), 36)
    expect_true(min(sizes[, 2]) >= 12 && min(sizes[, 2]) < 99)
    expect_lte(max(sizes[, 3]), 320)
  }
})

test_that("a preview that runs no script says what to do", {
  visit()
  browser_devtools(browser, "Emulation.setScriptExecutionDisabled", value = TRUE)
  browser_open(browser, page)
  expect_match(shown_text(), "open it in a web browser.*ask the sender for a link")
})
