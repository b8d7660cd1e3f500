test_that("no command or brace stands inside text, where MathJax would show it", {
  name <- paste(intToUtf8(c(rbind(97, c(32:126, 0x3b1, 0xe9))), TRUE), collapse = "")
  typeset <- latex_words(name, "it")
  runs <- regmatches(typeset, gregexpr("(?<=\\\\textit[{])[^}]*", typeset, perl = TRUE))[[1]]
  expect_gt(length(runs), 10)
  expect_false(any(grepl("[\\{$%&_#^~]", runs)))
  expect_identical(latex_words("body_mass", "it"), "\\textit{body}\\_\\textit{mass}")
  expect_identical(latex_words("a-b--c", "rm"), "\\textrm{a-b-}\\textrm{-c}")
})

test_that("any letter is left as it is in a document that is not LaTeX", {
  skip_if_not_installed("knitr")
  expect_match(latex_words("\u4e2d", "it"), "U+4E2D", fixed = TRUE)
  withr::local_options(knitr.in.progress = TRUE)
  expect_identical(latex_words("\u4e2d\u0105", "it"), "\\textit{\u4e2d\u0105}")
})
