# The numbers of a formula. Their table is a list of columns:
#   name    b0 for the intercept, then b1, b2, ... for the coefficients and fitted inner numbers;
#           a template's constants keep their own
#   kind    "intercept", "coefficient", "inner" or "named"
#   role    "fitted", "fixed" or "by group"; a fixed number has no name
#   place   its position among the nodes of the formula's `model`, in postfix order
#   term    for a coefficient, R code for what it multiplies
#   unit    as text; only for a fit with units
#   value   for a constant that differs by group, the median
#   groups  only in a fit with groups: for each constant, its value in each group, or NULL

parameter_prefix <- function(columns) {
  prefix <- "b"
  while (any(grepl(paste0("^", prefix, "[0-9]+$"), columns))) prefix <- paste0(prefix, "_")
  prefix
}

model_terms <- function(blueprint) {
  c(list(blueprint$outcome), blueprint$predictors, blueprint$offsets, blueprint$strata)
}

model_columns <- function(blueprint) term_columns(model_terms(blueprint))

# Where each number that the engine found lies among the nodes of all its `models`.
constant_places <- function(found) {
  c(0, cumsum(found$models$length))[found$constants$formula] + found$constants$place
}

# The `tables` of constants and the `models` of the formulas that the engine found, and the `names`
# of all its numbers.
read_constants <- function(found, setup) {
  all <- found$constants
  count <- length(found$formula)
  slots <- paste(all$formula, all$slot)
  is_repeat <- all$slot > 0 & duplicated(slots)
  is_named <- all$kind == "named"
  numbered <- all$fitted & all$kind != "intercept" & !is_named & !is_repeat
  number <- stats::ave(as.integer(numbered), all$formula, FUN = cumsum)
  number[is_repeat] <- number[match(slots, slots)][is_repeat]
  given <- if (!is.null(setup$template)) fitted_template_constants(setup$template)$name
  prefix <- parameter_prefix(c(model_columns(setup$blueprint), given))
  numbered_names <- ifelse(all$fitted, paste0(prefix, number), NA_character_)
  columns <- list(
    name = ifelse(is_named, c(NA, given)[1 + all$slot], numbered_names), kind = all$kind,
    role = ifelse(lengths(all$groups) > 0, "by group", ifelse(all$fitted, "fitted", "fixed")),
    place = all$place, term = as_utf8(all$term), value = all$value
  )
  columns$unit <- constant_units(found, setup$settled)
  if (!is.null(setup$group)) {
    columns$groups <- lapply(all$groups, function(values) if (length(values) > 0) values)
  }
  tokens <- found$models
  names <- unique(columns$name[all$fitted])
  named <- constant_places(found)[all$fitted]
  tokens$symbol[named] <- "variable"
  tokens$value[named] <- nrow(setup$variables) + match(columns$name[all$fitted], names)
  rows <- unname(split(which(!is_repeat), factor(all$formula[!is_repeat], seq_len(count))))
  list(
    names = columns$name,
    models = as_template_has_it(
      print_tokens(tokens, c(setup$variables$code, quote_name(names))), setup$template
    ),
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
