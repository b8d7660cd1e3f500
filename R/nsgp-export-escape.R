# Users' names and levels, as LaTeX and as markdown. They are always text, never markup.

greek_letters <- c(
  alpha = 0x3b1, beta = 0x3b2, gamma = 0x3b3, delta = 0x3b4, epsilon = 0x3b5, zeta = 0x3b6,
  eta = 0x3b7, theta = 0x3b8, iota = 0x3b9, kappa = 0x3ba, lambda = 0x3bb, mu = 0x3bc, nu = 0x3bd,
  xi = 0x3be, pi = 0x3c0, rho = 0x3c1, sigma = 0x3c3, tau = 0x3c4, upsilon = 0x3c5, phi = 0x3c6,
  chi = 0x3c7, psi = 0x3c8, omega = 0x3c9, Gamma = 0x393, Delta = 0x394, Theta = 0x398,
  Lambda = 0x39b, Xi = 0x39e, Pi = 0x3a0, Sigma = 0x3a3, Phi = 0x3a6, Psi = 0x3a8, Omega = 0x3a9
)

latex_name <- function(name, is_column) {
  parts <- regmatches(name, regexec("^([A-Za-z]+)([0-9]*)$", name, perl = TRUE))[[1]]
  is_greek <- parts[2] %in% setdiff(names(greek_letters), if (is_column) "pi")
  if (length(parts) == 0 || !(is_greek || nchar(parts[2]) == 1)) {
    return(latex_words(name, "it"))
  }
  paste0(if (is_greek) "\\", parts[2], if (parts[3] != "") sprintf("_{%s}", parts[3]))
}

# Text within mathematics. `shape` is "it" or "rm". MathJax shows a command inside \textit{} as it
# is written, so special characters stand between runs of plain text, as mathematics.
latex_words <- function(text, shape) {
  if (grepl("^[A-Za-z0-9.]+$", text, perl = TRUE)) {
    return(sprintf("\\math%s{%s}", shape, text))
  }
  codes <- utf8ToInt(enc2utf8(text))
  symbols <- vapply(codes, math_symbol, "")
  is_plain <- is.na(symbols)
  # Two hyphens in one run would join into a dash.
  joins <- is_plain & c(FALSE, is_plain & !(codes == 45 & c(codes[-1], 0) == 45))[seq_along(codes)]
  runs <- vapply(split(seq_along(codes), cumsum(!joins)), function(run) {
    if (!is_plain[run[1]]) {
      return(symbols[run])
    }
    sprintf("\\text%s{%s}", shape, paste(vapply(codes[run], math_letter, ""), collapse = ""))
  }, "")
  paste(runs, collapse = "")
}

math_escapes <- c(
  "$" = "\\$", "%" = "\\%", "&" = "\\&", "_" = "\\_", "#" = "\\#", "{" = "\\{", "}" = "\\}",
  "\\" = "{\\backslash}", "^" = "\\hat{\\ }", "~" = "{\\sim}", "<" = "{<}", ">" = "{>}",
  "|" = "{\\vert}", "`" = "\\grave{\\ }", "\"" = "\\texttt{\"}"
)

# NA for a character that can stand in text.
math_symbol <- function(code) {
  if (code %in% greek_letters) {
    sprintf("{\\%s}", names(greek_letters)[greek_letters == code])
  } else {
    unname(math_escapes[intToUtf8(code)])
  }
}

# Only pdfLaTeX needs help with letters beyond ASCII, and only LaTeX understands that help.
math_letter <- function(code) {
  is_for_latex <- !isTRUE(getOption("knitr.in.progress")) || knitr::is_latex_output()
  if (code %in% 32:126 || (code > 159 && !is_for_latex)) intToUtf8(code) else latex_character(code)
}

latex_escapes <- c(
  "$" = "\\$", "%" = "\\%", "&" = "\\&", "_" = "\\_", "#" = "\\#", "{" = "\\{", "}" = "\\}",
  "\\" = "\\textbackslash{}", "^" = "\\textasciicircum{}", "~" = "\\textasciitilde{}",
  "<" = "\\textless{}", ">" = "\\textgreater{}", "|" = "\\textbar{}", "`" = "\\textasciigrave{}",
  "'" = "\\textquotesingle{}", "\"" = "\\texttt{\\char34}", "-" = "-{}"
)

# The Latin characters that pdfLaTeX has only in its T1 encoding, and those that it lacks.
latin_t1_only <- c(
  0xab, 0xbb, 0xd0, 0xde, 0xf0, 0xfe, 0x104, 0x105, 0x110, 0x111, 0x118, 0x119, 0x12e, 0x12f,
  0x14a, 0x14b, 0x172, 0x173
)
latin_unavailable <- c(0x126, 0x127, 0x138, 0x13f, 0x140, 0x149, 0x166, 0x167, 0x17f)

escape_latex <- function(text) {
  paste(vapply(utf8ToInt(enc2utf8(text)), latex_character, ""), collapse = "")
}

latex_character <- function(code) {
  character <- intToUtf8(code)
  if (character %in% names(latex_escapes)) {
    latex_escapes[[character]]
  } else if (code %in% c(1:31, 127:159)) {
    " "
  } else if (code %in% greek_letters) {
    sprintf("\\ensuremath{\\%s}", names(greek_letters)[greek_letters == code])
  } else if (code %in% latin_t1_only) {
    sprintf("{\\fontencoding{T1}\\selectfont %s}", character)
  } else if (code %in% setdiff(32:0x17f, latin_unavailable)) {
    character
  } else {
    # Only the Unicode engines define \Umathchar.
    sprintf("\\ifdefined\\Umathchar %s\\else[U+%04X]\\fi{}", character, code)
  }
}

# Numeric references are literal both in HTML and in every kind of markdown.
escape_markup <- function(text) {
  vapply(enc2utf8(text), function(one) {
    codes <- utf8ToInt(one)
    characters <- intToUtf8(codes, multiple = TRUE)
    is_special <- codes < 128 & !grepl("[A-Za-z0-9 ]", characters, perl = TRUE)
    paste(ifelse(is_special, sprintf("&#%d;", codes), characters), collapse = "")
  }, "", USE.NAMES = FALSE)
}

# Kinds of markdown disagree on bars and backticks within code, so such text is not set as code.
markdown_code <- function(text) {
  ifelse(grepl("[|`[:cntrl:]]", text), escape_markup(text), paste0("`", text, "`"))
}
