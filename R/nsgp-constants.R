# The numbers of a formula. Their table is a list of columns:
#   name    b0 for the intercept, then b1, b2, ... for the coefficients and the fitted inner numbers
#   kind    "intercept", "coefficient" or "inner"
#   role    "fitted" or "fixed"; a fixed number has no name
#   place   its position among the nodes of the formula's `model`, in postfix order
#   term    for a coefficient, R code for what it multiplies
#   value
#   unit    as text; only for a fit with units

parameter_prefix <- function(columns) {
  prefix <- "b"
  while (any(grepl(paste0("^", prefix, "[0-9]+$"), columns))) prefix <- paste0(prefix, "_")
  prefix
}

model_columns <- function(blueprint) {
  term_columns(c(list(blueprint$outcome), blueprint$predictors, blueprint$offsets))
}

# The `tables` of constants and the `models` of the formulas that the engine found.
read_constants <- function(found, setup) {
  all <- found$constants
  count <- length(found$formula)
  numbered <- all$fitted & all$kind != "intercept"
  number <- stats::ave(as.integer(numbered), all$formula, FUN = cumsum)
  prefix <- parameter_prefix(model_columns(setup$blueprint))
  columns <- list(
    name = ifelse(all$fitted, paste0(prefix, number), NA_character_), kind = all$kind,
    role = ifelse(all$fitted, "fitted", "fixed"), place = all$place, term = as_utf8(all$term),
    value = all$value
  )
  columns$unit <- constant_units(found, setup$settled)
  tokens <- found$models
  names <- unique(columns$name[all$fitted])
  named <- (c(0, cumsum(tokens$length))[all$formula] + all$place)[all$fitted]
  tokens$symbol[named] <- "variable"
  tokens$value[named] <- nrow(setup$variables) + match(columns$name[all$fitted], names)
  rows <- unname(split(seq_along(all$formula), factor(all$formula, seq_len(count))))
  list(
    models = print_tokens(tokens, c(setup$variables$code, names)),
    tables = lapply(rows, function(own) lapply(columns, `[`, own))
  )
}

# A member's `expr`, with names for its fitted numbers, and the data frame of its `constants`.
member_model <- function(fit, member) {
  if (is.na(member$model)) {
    return(model_from_text(fit, member$formula))
  }
  constants <- member$constants[[1]]
  constants <- new_table(constants, length(constants$value))
  with_group(list(expr = parse_code(member$model), constants = constants), fit)
}

fitted_values_of <- function(constants) {
  stats::setNames(constants$value, constants$name)[constants$role != "fixed"]
}
