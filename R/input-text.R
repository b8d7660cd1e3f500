# Text beyond ASCII, which must mean the same in every locale.

# In the C locale an accent is read as bytes of no known encoding.
is_bare_bytes <- function(text) {
  Encoding(text) == "unknown" & !is.na(text) & is.na(iconv(text, "", "UTF-8"))
}

# Converting bare bytes would rewrite them as <c3><a9>, and a formula's text would no longer match
# the user's data.
to_utf8 <- function(text) {
  converted <- enc2utf8(text)
  if (l10n_info()$MBCS) {
    return(converted)
  }
  bytes <- is_bare_bytes(text)
  replace(converted, bytes, text[bytes])
}

# In the C locale, the same accent as bare bytes and as UTF-8 are unequal. This spells text or
# levels as the `known` text or code does.
respell <- function(values, known) {
  escapes <- function(pattern) any(grepl(pattern, known, useBytes = TRUE))
  if (is.factor(values)) {
    levels(values) <- respell(levels(values), known)
  } else if (!is.character(values)) {
    return(values)
  } else if (any(is_bare_bytes(known)) || escapes("\\\\[23][0-7]{2}")) {
    values <- to_utf8(values)
    Encoding(values) <- "unknown"
  } else if (!all(is_ascii(known)) || escapes("\\\\[uU]")) {
    bytes <- is_bare_bytes(values) & validUTF8(values)
    values[bytes] <- iconv(values[bytes], "UTF-8", "UTF-8")
  }
  values
}

is_ascii <- function(text) !grepl("[^\001-\177]", text, useBytes = TRUE)

# str2lang() would turn a letter that the locale lacks into the text <U+00E9>.
parse_code <- function(code) {
  if (Encoding(code) == "UTF-8" && is.na(iconv(code, "UTF-8", ""))) {
    points <- utf8ToInt(code)
    letters <- intToUtf8(points, multiple = TRUE)
    code <- paste(ifelse(points < 128, letters, sprintf("\\U{%x}", points)), collapse = "")
  }
  str2lang(code)
}

# deparse() and encodeString() write such a letter in the same way, which does not parse back.
with_unicode_escapes <- function(code) {
  to_utf8(if (l10n_info()$`UTF-8`) code else gsub("<U[+]([0-9A-F]{4,8})>", "\\\\U{\\1}", code))
}

# Text as string constants of R code.
quote_text <- function(text) with_unicode_escapes(encodeString(text, quote = "\""))
