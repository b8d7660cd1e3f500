# From an R expression to LaTeX. A piece is its `text`, its `binding` and its `width`.

# With `columns`, every name is a column, so `pi` is not the constant.
typeset_formulas <- function(x, digits, columns, call = caller_env()) {
  digits <- check_count(digits %||% 15, 1, 17, "digits", call)
  style <- list(digits = digits, columns = columns, depth = 0, call = call)
  vapply(as_expressions(x, "x", call), function(expr) {
    typeset(expr, c(style, seen = rlang::new_environment(list(nodes = 0))))$text
  }, "")
}

count_latex_nodes <- function(count, style) {
  style$seen$nodes <- style$seen$nodes + count
  if (style$seen$nodes > most_formula_nodes) {
    fail("{.arg x} has over {format_count(most_formula_nodes)} nodes.", "limit", style$call)
  }
}

# How tightly a piece holds together, loosest first. A fraction needs brackets only under a power.
latex_binding <- c(relation = 0, sum = 1, sign = 2, product = 3, fraction = 4, power = 4, atom = 5)

# The width, in characters, above which a piece must be able to break across lines.
widest_latex_box <- 32

latex_piece <- function(text, binding, width) {
  list(text = text, binding = latex_binding[[binding]], width = width)
}

latex_operators <- c(
  "+" = "+", "-" = "-", "*" = "\\cdot", "/" = "/", "==" = "=", "=" = "=", "!=" = "\\ne",
  "<" = "<", ">" = ">", "<=" = "\\le", ">=" = "\\ge", "&" = "\\wedge", "|" = "\\vee",
  "%in%" = "\\in"
)

# A chain such as a + b + c is followed in a loop, as R's stack is too small for a long sum.
typeset <- function(expr, style) {
  style$depth <- style$depth + 1
  if (style$depth > 100) fail("{.arg x} is nested more than 100 deep.", "limit", style$call)
  chain <- list()
  while (rlang::is_call(expr, names(latex_operators), n = 2)) {
    count_latex_nodes(1, style)
    chain[[length(chain) + 1]] <- list(operator = call_head(expr), right = expr[[3]])
    expr <- expr[[2]]
  }
  count_latex_nodes(!rlang::is_call(expr, "("), style)
  piece <- if (is.call(expr)) typeset_call(expr, style) else typeset_leaf(expr, style)
  for (link in rev(chain)) {
    typeset_right <- if (link$operator == "%in%") typeset_set else typeset
    piece <- typeset_link(piece, link$operator, typeset_right(link$right, style))
  }
  piece
}

typeset_set <- function(expr, style) {
  if (is.language(expr) && !rlang::is_call(expr, "c")) {
    return(typeset(expr, style))
  }
  fenced(joined_pieces(lapply(listed_values(expr), typeset, style), toString), c("\\{", "\\}"))
}

joined_pieces <- function(pieces, join) {
  width <- sum(vapply(pieces, `[[`, 0, "width"))
  latex_piece(join(vapply(pieces, `[[`, "", "text")), "atom", width)
}

typeset_link <- function(left, operator, right) {
  if (operator == "/" && max(left$width, right$width) <= widest_latex_box) {
    text <- sprintf("\\frac{%s}{%s}", bracketed(left, "sum")$text, bracketed(right, "sum")$text)
    return(latex_piece(text, "fraction", max(left$width, right$width) + 1))
  }
  # The binding of the result, and the loosest that its left and right sides may have.
  bindings <- switch(operator,
    "+" = ,
    "-" = c("sum", "sum", "product"),
    "*" = c("product", "sign", "product"),
    "/" = c("product", "sign", "fraction"),
    c("relation", "sum", "sum")
  )
  left <- bracketed(left, bindings[2])
  right <- bracketed(right, bindings[3])
  text <- paste(left$text, latex_operators[[operator]], right$text)
  is_signed <- bindings[1] == "product" && left$binding == latex_binding[["sign"]]
  latex_piece(text, if (is_signed) "sign" else bindings[1], left$width + right$width + 2)
}

bracketed <- function(piece, loosest) {
  if (piece$binding >= latex_binding[[loosest]]) {
    return(piece)
  }
  fenced(piece, if (piece$binding == latex_binding[["relation"]]) c("[", "]") else c("(", ")"))
}

# Fences that grow with their content cannot break across lines.
fenced <- function(piece, fences = c("(", ")")) {
  if (grepl("\\frac", piece$text, fixed = TRUE)) {
    sizes <- if (piece$width <= widest_latex_box) c("\\left", "\\right") else c("\\Bigl", "\\Bigr")
    fences <- paste0(sizes, fences)
  }
  latex_piece(paste0(fences[1], piece$text, fences[2]), "atom", piece$width + 1)
}

typeset_call <- function(expr, style) {
  head <- call_head(expr)
  if (rlang::is_call(expr, "[", n = 2) && all(vapply(as.list(expr), is.name, NA))) {
    return(typeset_subscript(typeset(expr[[2]], style), typeset(expr[[3]], style)))
  }
  if (rlang::is_call(expr, c("log1p", "expm1"), n = 1)) {
    x <- expr[[2]]
    return(typeset(if (head == "log1p") bquote(log(1 + .(x))) else bquote(exp(.(x)) - 1), style))
  }
  operands <- lapply(as.list(expr)[-1], typeset, style)
  piece <- switch(as.character(length(operands)),
    `1` = typeset_unary(head, operands[[1]]),
    `2` = if (head == "^") typeset_power(operands[[1]], operands[[2]]),
    `3` = if (head == "ifelse") typeset_choice(operands)
  )
  piece %||% typeset_function(head, operands)
}

typeset_choice <- function(operands) {
  if (is.null(names(operands))) {
    fenced(joined_pieces(operands, function(texts) {
      sprintf("%s\\ \\mathrm{if}\\ %s,\\ \\mathrm{else}\\ %s", texts[2], texts[1], texts[3])
    }))
  }
}

typeset_unary <- function(head, operand) {
  prefixed <- function(sign) {
    latex_piece(paste0(sign, bracketed(operand, "product")$text), "sign", operand$width + 1)
  }
  if (head %in% c("(", "+", "I", "as.numeric")) {
    return(operand)
  }
  switch(head,
    "-" = prefixed("-"),
    "!" = prefixed("\\neg "),
    is.na = latex_piece(
      paste0(bracketed(operand, "sum")$text, "\\ \\mathrm{missing}"), "relation", operand$width + 8
    ),
    abs = fenced(bracketed(operand, "sum"), c("|", "|")),
    sqrt = if (operand$width <= widest_latex_box) {
      latex_piece(sprintf("\\sqrt{%s}", operand$text), "power", operand$width + 2)
    } else {
      typeset_power(operand, latex_piece("1/2", "product", 2))
    }
  )
}

# A name such as b1 has a subscript already, which the index joins.
typeset_subscript <- function(name, index) {
  has_own <- grepl("_[{][0-9]+[}]$", name$text)
  start <- if (has_own) sub("[}]$", ",", name$text) else paste0(name$text, "_{")
  latex_piece(paste0(start, index$text, "}"), "atom", name$width + index$width)
}

typeset_power <- function(base, exponent) {
  base <- bracketed(base, "atom")
  latex_piece(sprintf("%s^{%s}", base$text, exponent$text), "power", base$width + exponent$width)
}

# Functions that a predictor may use, beyond the operators.
latex_functions <- c(
  log2 = "\\log_{2}", log10 = "\\log_{10}", sinh = "\\sinh", cosh = "\\cosh",
  min = "\\min", max = "\\max"
)

typeset_function <- function(head, operands) {
  name <- c(operator_latex(head), latex_functions[head], latex_words(head, "rm"))
  name <- name[!is.na(name)][[1]]
  tags <- rlang::names2(operands)
  arguments <- fenced(joined_pieces(operands, function(texts) {
    toString(ifelse(tags == "", texts, paste(vapply(tags, latex_words, "", "rm"), "=", texts)))
  }))
  latex_piece(paste0(name, arguments$text), "atom", arguments$width + nchar(head))
}

typeset_leaf <- function(leaf, style) {
  if (is_number(leaf)) {
    return(typeset_number(leaf, style$digits))
  }
  if (is.name(leaf)) {
    name <- as.character(leaf)
    return(latex_piece(latex_name(name, style$columns), "atom", nchar(name)))
  }
  text <- if (is_string(leaf) && nzchar(trimws(leaf))) leaf else deparse1(leaf)
  latex_piece(latex_words(text, "rm"), "atom", nchar(text))
}

typeset_number <- function(value, digits) {
  rounded <- as.numeric(sprintf("%.*g", digits, abs(as.double(value))))
  text <- format(rounded, digits = digits, scientific = 1, decimal.mark = ".")
  parts <- strsplit(sub("Inf", "\\\\infty", text), "e", fixed = TRUE)[[1]]
  binding <- "atom"
  if (length(parts) == 2) {
    parts[2] <- sprintf("10^{%d}", as.integer(parts[2]))
    parts <- parts[c(parts[1] != "1", TRUE)]
    binding <- if (length(parts) == 2) "product" else "power"
  }
  latex <- paste0(if (value < 0) "-", paste(parts, collapse = " \\times "))
  latex_piece(latex, if (value < 0) "sign" else binding, nchar(text))
}
