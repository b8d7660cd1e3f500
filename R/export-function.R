# What the functions that as.function() writes have in common: how they take and read their columns.

# A function of the columns of `terms` that reads them as predict() does, and then runs `lines`.
standalone_function <- function(terms, lines) {
  columns <- term_columns(terms)
  lines <- Filter(Negate(is.null), lines)
  if (length(columns) > 0) lines <- c(reading_lines(terms), lines)
  called <- unique(unlist(lapply(lines, called_functions)))
  if (any(called %in% spelling_functions)) {
    old <- own_names("old", terms)$old
    setting <- call("<-", old, quote(options(scipen = 0, OutDec = ".")))
    lines <- c(setting, bquote(on.exit(options(.(old)))), lines)
  }
  copies <- copied_functions(called)
  renamed <- own_names(names(copies), terms)
  lines <- c(unname(Map(function(own, copy) call("<-", own, copy), renamed, copies)), lines)
  lines <- lapply(lines, rewrite_calls, function(node) in_base_r(node, renamed))
  if (length(columns) > 0) lines <- c(unpacking_line(columns), lines)
  arguments <- rep(list(rlang::missing_arg()), length(columns) + 1)
  block <- qualify_calls(quote(`{`()), columns, "base")[[1]]
  with_exact_source(rlang::new_function(
    stats::setNames(arguments, c(columns, "...")), as.call(c(block, lines)), baseenv()
  ))
}

# R prints a function without source to 15 digits, which is too few where terms cancel.
with_exact_source <- function(f) {
  control <- c("keepNA", "keepInteger", "niceNames", "showAttributes", "digits17")
  code <- deparse(f, control = control)
  extent <- c(1, 1, length(code), nchar(code[length(code)], "bytes"))
  structure(f, srcref = srcref(srcfilecopy("", code), extent))
}

# Names for a function's own variables that no column has.
own_names <- function(names, terms) {
  unique <- utils::tail(make.unique(c(term_columns(terms), names)), length(names))
  stats::setNames(lapply(unique, as.name), names)
}

row_count_call <- function(terms) {
  if (length(terms) == 0) {
    quote(if (nargs() == 0) 1 else nrow(data.frame(...)))
  } else {
    call("NROW", as.name(term_columns(terms)[1]))
  }
}

# Code that spreads a table, given as the only argument, over all the arguments. Until then, looking
# up a function fails on an absent argument of the same name.
unpacking_line <- function(columns) {
  first <- as.name(columns[1])
  is_table <- if (length(columns) == 1) {
    bquote(is.list(.(first)) || sum(names(.(first)) == .(columns)) == 1)
  } else {
    bquote(nargs() == 1 && !is.null(names(.(first))))
  }
  unpack <- bquote(
    list2env(mget(.(vector_call(columns)), list2env(as.list(.(first)))), environment())
  )
  qualify_calls(call("if", is_table, unpack), columns, "base")
}

# Code that reads the columns, refuses those that predict() refuses, and repeats short ones.
reading_lines <- function(terms) {
  forms <- column_forms(terms)
  read <- Map(function(form, name) {
    # Fits of earlier releases do not know the type of every column in a computed term.
    if (is.null(form)) {
      return(bquote(if (is.numeric(.(name))) as_number(.(name)) else .(name)))
    }
    if (form$kind %in% c("number", "spss") && as.character(name) %in% package_columns(terms)) {
      return(bquote(if (inherits(.(name), "haven_labelled")) .(name) else as_number(.(name))))
    }
    reader_call(form, name)
  }, forms, lapply(names(forms), as.name))
  own <- own_names(c("columns", "name"), terms)
  plain <- term_columns(Filter(function(term) term$type == "numeric" && !is_computed(term), terms))
  refuse <- function(names, problem) {
    bquote(for (name in .(names)) stop("Column ", name, .(problem), call. = FALSE))
  }
  lines <- list(
    refuse(quote(names(Filter(is.null, columns))), " is not of the type that it had in training."),
    if (length(plain) > 0) {
      is_infinite <- str2lang("function(x) any(is.infinite(x))")
      infinite <- bquote(names(Filter(.(is_infinite), columns[.(vector_call(plain))])))
      refuse(infinite, " has infinite values.")
    },
    quote(list2env(data.frame(columns, check.names = FALSE), environment()))
  )
  c(
    call("<-", own$columns, as.call(c(quote(list), read))),
    lapply(Filter(Negate(is.null), lines), function(line) do.call(substitute, list(line, own)))
  )
}

# The definitions of those of this package's functions that are `called`, and of any that they call.
copied_functions <- function(called) {
  written <- list(
    protected_div = "function(a, b) (1 - 2 * (b < 0)) * a / (abs(b) + 1e-6)",
    protected_log = "function(a) log(abs(a) + 1e-6)",
    if_undefined = "function(a, b) ifelse(is.finite(a), a, b)"
  )
  own <- setdiff(intersect(called, names(topenv())), names(written))
  copies <- lapply(mget(own, topenv()), function(original) {
    call("function", formals(original), body(utils::removeSource(original)))
  })
  inner <- unique(unlist(lapply(copies, called_functions)))
  copies <- c(lapply(written[names(written) %in% called], str2lang), copies)
  if (length(inner) > 0) copies <- c(copied_functions(inner), copies)
  copies[!duplicated(names(copies))]
}

# A call that needs neither this package nor stats to be attached.
in_base_r <- function(node, renamed) {
  head <- call_head(node)
  if (head %in% names(renamed)) {
    node[[1]] <- renamed[[head]]
  } else if (is_standard_function(head) && !exists(head, baseenv(), inherits = FALSE)) {
    node[[1]] <- call("::", quote(stats), node[[1]])
  }
  node
}
