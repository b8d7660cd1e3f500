# What the print says of a template's constants.

note_template_link <- function(template, family) {
  link <- family$link %||% "identity"
  if (!is.null(template) && link != "identity" && !has_class_formulas(family)) {
    notify(c(
      "The template is the linear predictor, on the scale of the {.field {link}} link.",
      i = "The fitted mean is {.code {with_inverse_link('template', family)}}.",
      i = if ("identity" %in% family_spec(family)$links) {
        "For a template of the mean itself, give the family {.code link = \"identity\"}."
      }
    ), "template_link")
  }
}

# Sentences on what the data leaves open. `rows` is from model_rows().
template_notes <- function(fit, rows) {
  constants <- rows$model$constants
  named <- constants$name[constants$kind == "named"]
  if (length(named) < 2 || has_class_formulas(fit$family)) {
    return(NULL)
  }
  sample <- sample_slopes(rows)
  sets <- confounded_sets(sample$slopes, sample$groups, names(group_values(rows$model)))
  sets <- Filter(function(set) any(set %in% named), sets)
  c(
    vapply(sets, describe_confounded, "", rows$model, fit$template),
    describe_mirror(rows$model, sample, setdiff(named, unlist(sets)))
  )
}

# The slopes on some rows of some groups, with those rows' `columns` and `groups`.
sample_slopes <- function(rows) {
  model <- rows$model
  groups <- if (is.null(model$group)) 0 * rows$y else group_positions(model$group, rows$columns)
  kept <- evenly_spaced(which(groups %in% evenly_spaced(sort(unique(groups)), 30)), 1000)
  columns <- lapply(rows$columns, `[`, kept)
  found <- model_slopes(model, columns, length(kept))
  found$slopes[!is.finite(found$slopes)] <- 0
  c(found, list(columns = columns, groups = groups[kept]))
}

# What is left of the `target` must also be nothing beside `scale`.
is_spanned <- function(target, columns, scale = target) {
  left <- qr.resid(qr(cbind(0 * target, columns), tol = 1e-10), target)
  sum(left^2) < 1e-18 * min(sum(target^2), sum(scale^2))
}

# Each set is a shared constant, and then the earlier ones that can stand in for it.
confounded_sets <- function(slopes, groups, differing) {
  design <- function(names) {
    do.call(cbind, lapply(names, function(name) {
      slopes[, name] * if (name %in% differing) outer(groups, unique(groups), "==") else 1
    }))
  }
  slopes <- scale(slopes, FALSE, pmax(apply(abs(slopes), 2, max), .Machine$double.xmin))
  known <- differing
  sets <- list()
  for (name in setdiff(colnames(slopes), differing)) {
    if (is_spanned(slopes[, name], design(known))) {
      is_needed <- function(other) !is_spanned(slopes[, name], design(setdiff(known, other)))
      sets <- c(sets, list(c(name, Filter(is_needed, known))))
    } else {
      known <- c(known, name)
    }
  }
  sets
}

describe_confounded <- function(set, model, template) {
  values <- fitted_values_of(model$constants)[set]
  starts <- template$constants$start[match(set, template$constants$name)]
  held <- which(ifelse(is.na(starts), values %in% 0:1, values == starts))[1]
  first <- if (is.na(held)) 1 else held
  names <- with_group_subscripts(set, model)
  stays <- if (!is.na(held)) {
    paste0(", so it stays at ", if (!is.na(starts[held])) "its start, ", format(values[held]))
  }
  others <- if (length(set) > 1) paste("cannot be told from", in_words(names[-first]))
  paste0(names[first], " ", others %||% "has no effect on these rows", stays, ".")
}

# Two constants can change places if the others' slopes then span the fit, as they do in a sum of
# exponentials. One group is enough to show it.
describe_mirror <- function(model, sample, named) {
  rows <- which(sample$groups == as.numeric(names(which.max(table(sample$groups)))))
  columns <- lapply(sample$columns, `[`, rows)
  values <- vapply(row_constants(model, columns), `[`, 0, 1)
  distinct <- nrow(unique(sample$slopes[rows, , drop = FALSE]))
  if (length(named) < 2 || distinct <= length(values) + 1) {
    return(NULL)
  }
  model$group <- NULL
  is_mirror <- function(pair) {
    swapped <- model_slopes(model, columns, length(rows), replace(values, pair, values[rev(pair)]))
    others <- swapped$slopes[, !names(values) %in% pair, drop = FALSE]
    fitted <- sample$value[rows]
    miss <- fitted - swapped$value
    all(is.finite(c(others, miss))) && abs(diff(values[pair])) > 1e-3 * max(abs(values[pair])) &&
      (sum(miss^2) < 1e-24 * sum(swapped$value^2) || is_spanned(miss, others, fitted))
  }
  pair <- Find(is_mirror, utils::combn(named, 2, simplify = FALSE))
  if (!is.null(pair)) {
    sprintf(
      "The fit is the same with %s and %s swapped, and others adjusted. Give starts to choose.",
      pair[1], pair[2]
    )
  }
}

# Each value shows the first two digits of its standard error, and at least four of its own.
describe_template_values <- function(fit, star) {
  constants <- star$constants[[1]]
  shown <- which(constants$kind == "named" & constants$role == "fitted")
  if (has_class_formulas(fit$family)) shown <- NULL
  if (length(shown) == 0) {
    return(wrap_sentences(fit[["template_notes"]], indent = 2))
  }
  estimates <- constant_estimates(fit, star, member_uncertainty(fit, star))
  values <- constants$value[shown]
  errors <- estimates$std.error[match(constants$name[shown], estimates$name)]
  digits <- floor(log10(abs(values))) - floor(log10(errors)) + 2
  digits <- pmin(pmax(replace(digits, !is.finite(digits), 4), 4), 8)
  texts <- sprintf("%s = %.*g", constants$name[shown], as.integer(digits), values)
  wrap_sentences(c(paste("where", toString(texts)), fit[["template_notes"]]), indent = 2)
}
