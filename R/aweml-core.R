# What R hands to the C++ core, and how the core's refusals reach the user.

aweml_run <- function(threads, label, env = caller_env()) {
  list(threads = check_threads(threads, env), progress = progress_reporter(label, env))
}

# `x` holds the features as doubles and factors, and `y` a double or a factor.
aweml_rows <- function(x, y = NULL, weights = NULL, call = caller_env()) {
  crowded <- c(names(x), "outcome")[vapply(c(x, list(y)), nlevels, 0L) > 65535]
  if (length(crowded) > 0) {
    fail_column(crowded[1], "has more than 65,535 levels", "Group its values, or remove it.", call)
  }
  if (is.double(y) && any(abs(y) > 1e100 | (y != 0 & max(abs(y), 0) < 1e-100))) {
    fail("The outcome is too large or too small to square. Rescale it.", call = call)
  }
  if (any(weights > 1e15 | weights < 1e-100)) {
    fail("Positive {.arg weights} must lie between 1e-100 and 1e15.", "argument", call)
  }
  list(
    n = nrow(x), columns = as.list(x), y = y, classes = nlevels(y),
    weights = weights %||% rep(1, nrow(x))
  )
}

aweml_terms <- function(fit) fit$blueprint$predictors[fit$features]

# For each feature and then each ratio, its levels, or NULL if it is numeric.
aweml_levels <- function(fit) {
  c(lapply(aweml_terms(fit), `[[`, "levels"), vector("list", ncol(fit$ratios)))
}

aweml_classes <- function(fit) fit$blueprint$outcome$levels

# The fit's features for new data. Every training column is required, used or not.
read_aweml_features <- function(fit, data, unseen = "missing", arg = "newdata",
                                call = caller_env()) {
  select_aweml_features(fit, read_predictors(fit$blueprint$predictors, data, unseen, arg, call))
}

select_aweml_features <- function(fit, predictors) {
  new_table(with_ratios(as.list(predictors)[fit$features], fit$ratios), nrow(predictors))
}

# No rows, but the fit's levels and classes.
aweml_empty_rows <- function(fit) {
  columns <- lapply(aweml_levels(fit), function(levels) {
    if (is.null(levels)) numeric() else as_levels(character(), levels)
  })
  list(n = 0L, columns = columns, classes = length(aweml_classes(fit)))
}

aweml_model <- function(fit, conditions = aweml_conditions(fit)) {
  list(
    classes = length(aweml_classes(fit)), settings = fit$settings, graphs = fit$graphs,
    condition_numbers = conditions$numbers, condition_features = conditions$feature
  )
}

in_aweml_core <- function(expr, call = caller_env(), settings = NULL, what = "fit") {
  tryCatch(expr, `C++Error` = function(cause) {
    switch(class(cause)[1],
      "legible::awe::Damaged" = fail_damaged_aweml(conditionMessage(cause), call, what),
      "legible::awe::TooLarge" = fail_too_large(settings, call),
      "legible::awe::NeverLearnt" = fail_never_learnt(call),
      "legible::awe::Interrupted" = rlang::interrupt(),
      stop(cause)
    )
  })
}

fail_damaged_aweml <- function(problem, call, what = "fit") {
  fail("This {what} is damaged: {problem}.", "damaged", call)
}

fail_too_large <- function(settings, call) {
  lower <- c(
    if (settings$full_depth > 1) "full_depth", "depth", "features_per_node",
    if (settings$graphs > 1) "graphs"
  )
  first <- lower[1]
  value <- settings[[first]]
  fail(c(
    "The rule graph would pass the memory limit of {settings$max_memory} GB.",
    i = paste0("In {.fn aweml_control}, lower {.arg {first}}, which is ", value, "."),
    i = "Lowering {.arg {lower[-1]}} also helps, as does raising {.arg min_rows}.",
    i = "If there is room, raise {.arg max_memory}."
  ), "too_large", call)
}

fail_never_learnt <- function(call) {
  fail(c(
    "{.arg olddata} holds rows that this model has not learnt.",
    i = "Their features, outcomes and weights must be those that were learnt. Nothing was changed."
  ), "never_learnt", call)
}

# Checks what R relies on. The core checks the graphs and the settings whenever it reads them.
check_aweml <- function(fit, arg = caller_arg(fit), call = caller_env()) {
  check_class(fit, "aweml", "a fit from `aweml()`", arg, call)
  check_format_version(fit[["format_version"]], aweml_format_version, "fit", call)
  parts <- list(
    `record of the columns` = has_aweml_columns, `list of ratios` = has_aweml_ratios,
    `list of graphs` = has_aweml_graphs, `list of settings` = has_aweml_settings,
    `record of the training rows` = has_aweml_rows
  )
  for (part in names(parts)) {
    if (!isTRUE(parts[[part]](fit))) fail_damaged_aweml(paste("its", part, "is invalid"), call)
  }
  fit
}

# For verbs that read a graph's arrays in R.
check_aweml_fully <- function(fit, arg = caller_arg(fit), call = caller_env()) {
  check_aweml(fit, arg, call)
  in_aweml_core(awe_validate(aweml_model(fit), aweml_empty_rows(fit)), call)
  fit
}

has_aweml_columns <- function(fit) {
  is_blueprint(fit$blueprint) && is.integer(fit$features) &&
    all(fit$features %in% seq_along(fit$blueprint$predictors)) &&
    is_number(fit$first_classes) && fit$first_classes %in% 0:length(aweml_classes(fit))
}

has_aweml_graphs <- function(fit) {
  n_features <- length(aweml_levels(fit))
  has_cuts <- function(graph) {
    is.list(graph) && is.list(graph$cuts) && length(graph$cuts) == n_features &&
      all(vapply(graph$cuts, is.double, NA))
  }
  is.list(fit$graphs) && is.list(fit$settings) &&
    identical(length(fit$graphs), fit$settings$graphs) && all(vapply(fit$graphs, has_cuts, NA))
}

has_aweml_settings <- function(fit) {
  checked <- tryCatch(
    check_aweml_settings(fit$settings),
    legible_error = function(cause) list(NULL)
  )
  all(lengths(checked) == 1) && is_string(fit$settings$method) &&
    fit$settings$method %in% aweml_methods
}

has_aweml_rows <- function(fit) {
  data <- fit[["data"]]
  weights <- fit[["weights"]]
  columns <- term_columns(c(list(fit$blueprint$outcome), fit$blueprint$predictors))
  data_valid <- is.data.frame(data) && setequal(names(data), columns) &&
    all(vapply(data, NROW, 0) == nrow(data))
  weights_valid <- is.double(weights) && identical(length(weights), nrow(data)) && all(weights > 0)
  all(
    is_number(fit$n_rows), rlang::is_bool(fit$keep_data), is.null(data) || data_valid,
    is.null(weights) || weights_valid
  )
}
