# The units of a formula's constants, in the symbols that the user wrote.

# One text for each row of the engine's table of constants, or NULL without units.
constant_units <- function(found, settled) {
  if (length(settled$units) == 0) {
    return(NULL)
  }
  all <- found$constants
  places <- c(0, cumsum(found$models$length))[all$formula] + all$place
  names <- replace(integer(length(found$models$symbol)), places, all$slot * (all$kind == "named"))
  by_node <- cpp_constant_units(found$models, settled$units, names)
  vectors <- Map(function(formula, place) by_node[[formula]][, place], all$formula, all$place)
  distinct <- unique(vectors)
  vapply(distinct, unit_text, "", settled$symbols)[match(vectors, distinct)]
}

# A hole can take any unit, as a constant can.
check_template_units <- function(setup, vectors, call) {
  tokens <- setup$template$tokens
  position <- (tokens$value - nrow(setup$variables)) * (tokens$symbol == "variable")
  tokens$symbol[position > 0] <- "constant"
  tokens$value[position > 0] <- 1
  if (is.null(cpp_constant_units(tokens, vectors, pmax(position, 0))[[1]])) {
    fail(c(
      "{.arg template} is not dimensionally sound, whatever the units of its constants.",
      i = "Add only like quantities, and scale what goes into a function, as in {.code log(x / k)}."
    ), "argument", call)
  }
}

most_symbol_sets <- 300

# The fewest symbols that make the unit, in whole powers if possible, and of those the lowest
# powers. Earlier symbols win ties.
unit_text <- function(vector, symbols) {
  if (is.null(vector)) {
    return(NA_character_)
  }
  if (all(abs(vector) < 1e-9)) {
    return("1")
  }
  solve_in <- function(set) symbol_powers(set, vector, symbols)
  counts <- seq_len(ncol(symbols))
  fractional <- NULL
  for (count in counts[cumsum(choose(ncol(symbols), counts)) <= most_symbol_sets]) {
    found <- Filter(length, utils::combn(ncol(symbols), count, solve_in, simplify = FALSE))
    found <- found[order(round(vapply(lapply(found, abs), sum, 0), 6))]
    whole <- Find(function(exponents) all(abs(exponents - round(exponents)) < 1e-6), found)
    if (!is.null(whole)) {
      return(power_text(whole))
    }
    if (length(found) > 0) fractional <- fractional %||% found[[1]]
  }
  power_text(fractional %||% solve_in(counts))
}

# The powers of the symbols in `set`, if they can make the unit.
symbol_powers <- function(set, vector, symbols) {
  decomposition <- qr(symbols[, set, drop = FALSE], tol = 1e-10)
  exponents <- qr.coef(decomposition, vector)
  # Symbols such as m, km and L make a unit in many ways, of which few have small whole powers.
  if (anyNA(exponents) && length(set) <= 4) {
    grid <- t(expand.grid(rep(list(c(1, -1, 2, -2)), length(set))))
    fits <- which(colSums(abs(symbols[, set, drop = FALSE] %*% grid - vector)) < 1e-7)
    if (length(fits) > 0) exponents[] <- grid[, fits[1]]
  }
  if (all(abs(qr.resid(decomposition, vector)) < 1e-7)) replace(exponents, is.na(exponents), 0)
}

# What print() says of a member's units.
describe_units <- function(member) {
  constants <- member$constants[[1]]
  if (is.null(constants$unit)) {
    return(NULL)
  }
  has_unit <- which(constants$unit != "1" & constants$value != 0)
  if (length(has_unit) == 0) {
    return("It is dimensionally sound, and none of its numbers needs a unit.")
  }
  has_unit <- has_unit[order(constants$place[has_unit])]
  numbers <- vapply(abs(constants$value[has_unit]), as_in_label, "", member$label)
  is_named <- (constants$kind == "named" | constants$role == "by group")[has_unit]
  numbers[is_named] <- constants$name[has_unit][is_named]
  phrases <- paste(numbers, "in", constants$unit[has_unit])
  sprintf("It is dimensionally sound with %s.", in_words(phrases))
}

# A number as the rounded formula spells it.
as_in_label <- function(value, label) {
  shown <- regmatches(label, gregexpr("\\b[0-9]+([.][0-9]+)?(e[-+]?[0-9]+)?", label))[[1]]
  distance <- abs(as.double(shown) / value - 1)
  if (any(distance < 0.01)) shown[which.min(distance)] else sprintf("%.3g", value)
}
