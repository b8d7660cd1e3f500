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

# For each feature and then each ratio, its term, or NULL for a ratio.
feature_terms <- function(fit) c(aweml_terms(fit), vector("list", ncol(fit$ratios)))

# For each feature and then each ratio, its levels, or NULL if it is numeric.
aweml_levels <- function(fit) lapply(feature_terms(fit), `[[`, "levels")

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

aweml_model <- function(fit, conditions = if (fit$engine == "graph") aweml_conditions(fit)) {
  settings <- fit$settings
  # A rulebook's limit is on the whole model.
  if (fit$engine == "rulebook") settings$max_rules <- Inf
  list(
    classes = length(aweml_classes(fit)), settings = settings, graphs = fit$graphs, pool = fit$pool,
    condition_numbers = conditions$numbers, condition_features = conditions$feature
  )
}

# The statistics of all rows: a count for each class, or the count, the mean and the squares.
aweml_root <- function(fit) {
  names <- aweml_classes(fit) %||% c("count", "mean", "squares")
  stats <- if (fit$engine == "graph") fit$graphs[[1]]$cell_stats else fit$pool$stats
  stats::setNames(stats[seq_along(names)], names)
}

aweml_total <- function(fit) {
  if (is.null(aweml_classes(fit))) aweml_root(fit)[["count"]] else sum(aweml_root(fit))
}

in_aweml_core <- function(expr, call = caller_env(), settings = NULL, what = "fit") {
  tryCatch(expr, `C++Error` = function(cause) {
    message <- conditionMessage(cause)
    switch(sub(":.*", "", message),
      damaged = fail_damaged_aweml(sub("damaged: ", "", message), call, what),
      large = fail_too_large(settings, call),
      unlearnt = fail_never_learnt(call),
      interrupted = rlang::interrupt(),
      stop(cause)
    )
  })
}

fail_damaged_aweml <- function(problem, call, what = "fit") {
  fail("This {what} is damaged: {problem}.", "damaged", call)
}

fail_too_large <- function(settings, call) {
  lower <- c(
    if (isTRUE(settings$full_depth > 1)) "full_depth", "depth",
    if (is.null(settings$features_per_node)) "nbins" else "features_per_node"
  )
  first <- lower[1]
  value <- settings[[first]]
  fail(c(
    "The rules would pass the memory limit of {settings$max_memory} GB.",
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
