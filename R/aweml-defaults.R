# The settings that aweml_control() leaves to the data. Its help page tabulates them.

graph_settings <- c(
  "graphs", "binning", "full_depth", "features_per_node", "root_features", "bin_penalty", "kappa",
  "gamma", "surprise", "multiclass", "imbalance"
)

heuristic_settings <- c("trust_rows", "count_exponent", "noise_rows", "usefulness", "gentle")

changed_settings <- function(control) {
  is_default <- function(value, default) isTRUE(all.equal(value, default, tolerance = 0))
  defaults <- formals(aweml_control)
  names(defaults)[!unlist(Map(is_default, control[names(defaults)], defaults))]
}

uses_graphs <- function(method, control) {
  switch(method,
    bayes = any(changed_settings(control) %in% graph_settings),
    rulebook = FALSE,
    TRUE
  )
}

warn_of_ignored_settings <- function(changed, method, classify) {
  ignored <- switch(method,
    bayes = heuristic_settings,
    literal = c("gamma", "surprise", heuristic_settings),
    heuristic = c("kappa", "gamma", "surprise"),
    rulebook = c(graph_settings, heuristic_settings, "feature_share")
  )
  ignored <- intersect(changed, c(ignored, if (!classify) c("multiclass", "imbalance")))
  if (length(ignored) > 0) {
    task <- if (classify) "" else " in regression"
    caution(c(
      paste0("The {.val {method}} method ignores {.arg {ignored}}", task, "."),
      i = "See {.code ?aweml_control} for the settings of each method."
    ), "ignored_setting")
  }
}

resolve_pool_settings <- function(settings, rows) {
  own <- if (settings$method == "rulebook") {
    if (is.infinite(settings$max_rules)) settings$max_rules <- 40L
    list(depth = 3L, nbins = 32L, max_ratios = 0L)
  } else {
    list(depth = 8L, nbins = 64L, feature_share = if (rows$classes > 0) 0.25 else 0.35)
  }
  settings <- with_defaults(settings, own, min_rows = 5, max_ratios = 20L)
  settings[setdiff(names(settings), c(graph_settings, heuristic_settings))]
}

# Fills in every NULL. Rows count by their weights, so that a weight of 2 is the same as two rows.
resolve_aweml_settings <- function(control, method, rows, call = caller_env()) {
  settings <- c(list(method = method), Filter(Negate(is.null), unclass(control)))
  if (!uses_graphs(method, control)) {
    return(resolve_pool_settings(settings, rows))
  }
  averaged <- if (is.null(settings$graphs)) method == "bayes" else settings$graphs > 1
  n <- sum(rows$weights)
  classify <- rows$classes > 0
  shape <- if (averaged) averaged_graph_defaults(classify, n) else one_graph_defaults(classify)
  settings <- with_defaults(settings, shape, weighting_defaults(settings, averaged, classify, n))
  classes <- if (averaged && classify) length(unique(rows$y)) else 0L
  settings <- with_defaults(settings, root_features = max(settings$features_per_node, classes))
  width <- min(length(rows$columns), if (settings$full_depth == 0) settings$root_features)
  settings <- with_defaults(settings, graphs = default_graph_count(n, width))
  check_settings_agree(settings, classify, call)
  settings[c("method", names(control))]
}

with_defaults <- function(settings, ...) {
  defaults <- c(...)
  c(settings, defaults[setdiff(names(defaults), names(settings))])
}

one_graph_defaults <- function(classify) {
  list(
    graphs = 1L, nbins = if (classify) 4L else 8L,
    binning = if (classify) "supervised" else "quantile", depth = 4L, full_depth = 1L,
    features_per_node = 5L, feature_share = 1, bin_penalty = 0, max_ratios = 0L, min_rows = 2
  )
}

averaged_graph_defaults <- function(classify, n) {
  own <- if (classify) {
    list(
      nbins = 6L, binning = "supervised", depth = 4L, features_per_node = 3L,
      feature_share = 0.45, min_rows = 2
    )
  } else {
    list(
      nbins = 16L, binning = "quantile", depth = if (n > 5000) 4L else 5L, features_per_node = 2L,
      feature_share = 0.7, min_rows = 1
    )
  }
  c(own, full_depth = 0L, bin_penalty = 3, max_ratios = 20L)
}

weighting_defaults <- function(settings, averaged, classify, n) {
  bayes <- settings$method == "bayes"
  imbalance <- settings$imbalance %||% (!bayes && !identical(settings$multiclass, "joint"))
  bayes_kind <- if (averaged) "blend" else if (imbalance) "per_class" else "joint"
  # Averaging steadies the long rules, so the priors can be weaker unless rows are very few.
  weak <- bayes && averaged && n >= 50
  kappa <- if (weak && !classify) 2 else 10
  list(
    kappa = if (settings$method == "literal") 0.1 else kappa, gamma = if (weak) 0.05 else 0.2,
    imbalance = imbalance,
    multiclass = if (bayes) bayes_kind else "per_class"
  )
}

# More rows need less averaging. A graph's size and time grow with the `width` of its root.
default_graph_count <- function(n, width) {
  count <- c(32, 16, 8, 4)[1 + sum(n > c(1e4, 1e5, 5e5))]
  as.integer(max(4, round(count * 4 / max(width, 4))))
}

check_settings_agree <- function(settings, classify, call) {
  heuristic <- settings$method == "heuristic"
  if (heuristic && !classify) {
    fail(c(
      "The heuristic model only classifies, but the outcome is numeric.",
      i = "Use {.code method = \"bayes\"}, or convert the outcome with {.fn factor}."
    ), "argument", call)
  }
  if (settings$multiclass == "joint" && (heuristic || settings$imbalance)) {
    fail(c(
      "The heuristic model and {.arg imbalance} weigh each class separately.",
      i = "Set {.arg multiclass} to {.val blend} or {.val per_class}."
    ), "argument", call)
  }
}
