# R's view of the operator table in src/formula/operators.h.

operator_table <- local({
  table <- NULL
  function() {
    if (is.null(table)) table <<- cpp_operators()
    table
  }
})

# The names that `operators` accepts.
known_operators <- function() operator_table()$name[operator_table()$example != ""]

# The table's name for a call's operation, or NA if it has none. A square is read as a power.
operation_symbol <- function(expr, protected = TRUE) {
  table <- operator_table()
  found <- table$name[table$r == call_head(expr) & table$arity == length(expr) - 1]
  is_known <- length(found) == 1 && is.null(names(expr)) && found != "square" &&
    (protected || !startsWith(found, "protected"))
  if (is_known) found else NA_character_
}

is_arithmetic_call <- function(expr) {
  is.call(expr) && call_head(expr) %in% operator_table()$r[operator_table()$arithmetic]
}

operator_latex <- function(head) operator_table()$latex[match(head, operator_table()$r)]

# The table for ?nsgp_control.
operator_help <- function() {
  table <- operator_table()
  rows <- sprintf(
    "| `\"%s\"` | `%s` | %s | %s | %.1f |", table$name, table$example,
    ifelse(table$name %in% eval(formals(nsgp_control)$operators), "yes", "no"),
    ifelse(table$arithmetic, "yes", "no"), table$rarity
  )
  paste(collapse = "\n", c(
    "| operator | written | by default | arithmetic, for phi | cost in nats |",
    "| --- | --- | --- | --- | --- |", rows[table$example != ""]
  ))
}
