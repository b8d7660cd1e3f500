# Typesets survey formulas as MathML, which browsers draw with no script or download.

typeset_minus <- function(number) sub("-", "&#8722;", number, fixed = TRUE)

math_tag <- function(name, ...) paste0("<", name, ">", ..., "</", name, ">")

math_signs <- c(`+` = "<mo>+</mo>", `-` = "<mo>&#8722;</mo>")

# One <math> element for each term, so that a long sum can wrap on a narrow screen.
formula_mathml <- function(formula) {
  terms <- mathml_terms(str2lang(formula))
  paste0('<math displaystyle="true">', terms, "</math>", collapse = "")
}

mathml_terms <- function(expr) {
  if (!is_sum_call(expr) || length(expr) == 2) {
    return(mathml_node(expr))
  }
  sign <- sub("<mo", '<mo form="infix"', math_signs[[call_name(expr)]], fixed = TRUE)
  c(mathml_terms(expr[[2]]), paste0(sign, mathml_operand(expr[[3]])))
}

is_sum_call <- function(expr) call_name(expr) %in% names(math_signs)

without_brackets <- function(expr) if (call_name(expr) == "(") without_brackets(expr[[2]]) else expr

# Brackets that may stretch are set wide, so only those around a fraction may.
mathml_brackets <- function(content) {
  is_tall <- grepl("<mfrac>", content, fixed = TRUE)
  open <- if (is_tall) "<mo>" else '<mo stretchy="false">'
  row <- if (is_tall) '<mrow class="tall">' else "<mrow>"
  paste0(row, open, "(</mo>", content, open, ")</mo></mrow>")
}

mathml_variable <- function(name) {
  index <- substring(name, 2)
  letter <- '<mi class="x">x</mi>'
  ifelse(nzchar(index), math_tag("msub", letter, math_tag("mn", index)), letter)
}

# Always one element. The text's own brackets are dropped, and put back where they are needed.
mathml_node <- function(expr) {
  expr <- without_brackets(expr)
  if (is.numeric(expr)) {
    return(math_tag("mn", survey_number(expr)))
  }
  if (is.name(expr)) {
    return(mathml_variable(as.character(expr)))
  }
  switch(call_name(expr),
    `+` = ,
    `-` = mathml_sum(expr),
    `*` = mathml_product(expr[[2]], expr[[3]]),
    `/` = math_tag("mfrac", mathml_node(expr[[2]]), mathml_node(expr[[3]])),
    `^` = math_tag("msup", mathml_base(expr[[2]]), mathml_node(expr[[3]])),
    sqrt = math_tag("msqrt", mathml_node(expr[[2]])),
    math_tag("mrow", math_tag("mi", call_name(expr)), mathml_brackets(mathml_node(expr[[2]])))
  )
}

mathml_sum <- function(expr) {
  left <- if (length(expr) == 3) mathml_node(expr[[2]])
  math_tag("mrow", left, math_signs[[call_name(expr)]], mathml_operand(expr[[length(expr)]]))
}

# Whether the typeset form is a sum or begins with a sign, and so cannot follow an operator.
is_signed <- function(expr) {
  expr <- without_brackets(expr)
  is_sum_call(expr) ||
    (call_name(expr) == "*" && is_signed(expr[[2]]) && !is_binary_sum(expr[[2]]))
}

is_binary_sum <- function(expr) {
  expr <- without_brackets(expr)
  is_sum_call(expr) && length(expr) == 3
}

mathml_operand <- function(expr) {
  if (is_signed(expr)) mathml_brackets(mathml_node(expr)) else mathml_node(expr)
}

mathml_base <- function(expr) {
  if (is.call(without_brackets(expr))) mathml_brackets(mathml_node(expr)) else mathml_node(expr)
}

# A dot is written where setting factors side by side could be misread, as in 2 3^x or 2 1/x.
mathml_product <- function(left, right) {
  first <- if (is_binary_sum(left)) mathml_brackets(mathml_node(left)) else mathml_node(left)
  second <- mathml_operand(right)
  needs_dot <- grepl("^(<mrow>|<msup>)*(<mn>|<mfrac>)", second)
  math_tag("mrow", first, if (needs_dot) "<mo>&#183;</mo>" else '<mspace width="0.17em"/>', second)
}
