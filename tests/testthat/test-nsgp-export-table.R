# Compiles a document, and returns its log.
compile_latex <- function(body) {
  testthat::skip_if(Sys.which("pdflatex") == "", "pdflatex is not installed")
  withr::local_dir(withr::local_tempdir())
  preamble <- "\\documentclass{article}\\usepackage{longtable}\\begin{document}"
  writeLines(enc2utf8(c(preamble, body, "\\end{document}")), "front.tex", useBytes = TRUE)
  flags <- c("-interaction=nonstopmode", "-halt-on-error", "-draftmode", "front.tex")
  testthat::expect_identical(system2("pdflatex", flags, stdout = FALSE, stderr = FALSE), 0L)
  readLines("front.log")
}

knit_fit <- function(fit, to, ...) {
  testthat::skip_if_not_installed("knitr")
  old <- knitr::opts_knit$get()
  withr::defer(knitr::opts_knit$restore(old))
  knitr::opts_knit$set(out.format = if (to == "Rhtml") "html" else "markdown")
  knitr::opts_knit$set(rmarkdown.pandoc.to = if (to != "Rhtml") to)
  as.character(knitr::knit_print(fit, ...))
}

run_pandoc <- function(text, from, to) {
  testthat::skip_if(Sys.which("pandoc") == "", "pandoc is not installed")
  testthat::skip_if_not(l10n_info()[["UTF-8"]], "the locale is not UTF-8")
  flags <- c("-f", from, "-t", to, "--wrap=none", "--columns=5000")
  paste(system2("pandoc", flags, input = text, stdout = TRUE), collapse = "\n")
}

test_that("the table has a line for each formula, and stars the chosen one", {
  fit <- fit_with_front(verbs_formulas)
  lines <- grep("tabularnewline", toLatex(fit), value = TRUE)
  expect_identical(grepl("star", lines), c(FALSE, FALSE, TRUE))
  error <- signif(mean((mtcars$mpg - 20)^2), 3)
  expect_match(lines[1], sprintf("1 & 1 & 79.0 & $%s$ & ", error), fixed = TRUE)
  expect_length(grep("tabularnewline", toLatex(fit, which = 2)), 1)
  expect_error(toLatex(fit, longtable = "yes"), "`longtable` must be")
})

test_that("tables compile within the margins, whatever the names", {
  skip_on_cran()
  fit <- fit_with_front(verbs_formulas, validation = 0.25)
  fit$candidates$validation_mse[1:2] <- c(Inf, 1.23e-9)
  odd <- odd_names_fit()$fit
  characters <- vapply(intToUtf8(c(1:0x17f, 0x3b1, 0x4e2d), TRUE), latex_words, "", "it")
  log <- compile_latex(c(
    toLatex(fit), "", toLatex(odd), "", toLatex(paper_style_fit(), longtable = TRUE), "",
    sprintf("\\raggedright $%s$", c(formula_latex(odd), characters))
  ))
  expect_false(any(grepl("Overfull|Missing character", log, useBytes = TRUE)))
})

test_that("a knitted fit shows its formula as text, in markdown and in HTML", {
  skip_on_cran()
  fit <- odd_names_fit()$fit
  readers <- c(html = "markdown", gfm = "gfm", Rhtml = "html")
  for (to in names(readers)) {
    text <- run_pandoc(knit_fit(fit, to), readers[[to]], "plain")
    expect_match(text, front_table(fit)$label[2], fixed = TRUE)
    expect_match(text, "Formula for net $ (%)", fixed = TRUE)
  }
  expect_match(run_pandoc(knit_fit(fit, "html"), "markdown", "html"), "<table")
})

test_that("a fit knitted to LaTeX compiles", {
  skip_on_cran()
  compile_latex(run_pandoc(knit_fit(odd_names_fit()$fit, "latex"), "markdown", "latex"))
})

test_that("knitting shows up to n formulas, or inline just the chosen one", {
  fit <- fit_with_front(verbs_formulas[1:2])
  expect_match(knit_fit(fit, "gfm"), "`20`", fixed = TRUE)
  expect_false(grepl("`20`", knit_fit(fit, "gfm", n = 1), fixed = TRUE))
  expect_identical(knit_fit(fit, "latex", inline = TRUE), sprintf("$%s$", formula_latex(fit)))
})

test_that("a knitted fit says why its formula was chosen, and how the user's did", {
  skip_if_not_installed("knitr")
  fit <- quick_nsgp(Volume ~ ., trees, start = "Girth^3", validation = NULL)
  lines <- strsplit(knitr::knit_print(fit), "\n")[[1]]
  expect_lte(sum(startsWith(lines, "|")), 7)
  expect_match(lines, "Fitted to 31 rows.*Your formula&#58; Girth&#94;3. Refitted", all = FALSE)
})
