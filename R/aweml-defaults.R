# Which engine fits a model, and the settings that aweml_control() leaves to the engine.

graph_settings <- c(
  "graphs", "binning", "full_depth", "features_per_node", "kappa", "gamma", "surprise",
  "multiclass", "imbalance"
)

heuristic_settings <- c("trust_rows", "count_exponent", "noise_rows", "usefulness", "gentle")

changed_settings <- function(control) {
  is_default <- function(value, default) isTRUE(all.equal(value, default, tolerance = 0))
  defaults <- formals(aweml_control)
  names(defaults)[!unlist(Map(is_default, control[names(defaults)], defaults))]
}

aweml_engines <- c("pool", "rulebook", "graph")

choose_engine <- function(method, control) {
  switch(method,
    bayes = if (any(changed_settings(control) %in% graph_settings)) "graph" else "pool",
    rulebook = "rulebook",
    "graph"
  )
}

warn_of_ignored_settings <- function(changed, method, classify) {
  ignored <- switch(method,
    bayes = c(heuristic_settings, if (any(changed %in% graph_settings)) "feature_share"),
    literal = c("gamma", "surprise", "feature_share", heuristic_settings),
    heuristic = c("kappa", "gamma", "surprise", "feature_share"),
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

# The settings that the engine reads, with no NULL left.
resolve_aweml_settings <- function(control, method, classify, call = caller_env()) {
  engine <- choose_engine(method, control)
  settings <- c(list(method = method), Filter(Negate(is.null), unclass(control)))
  if (engine == "rulebook" && is.infinite(settings$max_rules)) settings$max_rules <- 40L
  defaults <- switch(engine,
    pool = list(
      depth = 8L, nbins = 64L, feature_share = if (classify) 0.25 else 0.35, min_rows = 5,
      max_ratios = 20L
    ),
    rulebook = list(depth = 3L, nbins = 32L, min_rows = 5, max_ratios = 0L),
    graph = graph_defaults(settings, classify)
  )
  settings <- utils::modifyList(defaults, settings)
  if (engine == "graph") check_settings_agree(settings, classify, call)
  unread <- if (engine == "graph") "feature_share" else c(graph_settings, heuristic_settings)
  settings[setdiff(names(settings), c("graphs", unread))]
}

graph_defaults <- function(settings, classify) {
  bayes <- settings$method == "bayes"
  imbalance <- settings$imbalance %||% (!bayes && !identical(settings$multiclass, "joint"))
  list(
    nbins = if (classify) 4L else 8L, binning = if (classify) "supervised" else "quantile",
    depth = 4L, full_depth = 1L, features_per_node = 5L, max_ratios = 0L, min_rows = 2,
    kappa = if (settings$method == "literal") 0.1 else 10, gamma = 0.2, imbalance = imbalance,
    multiclass = if (bayes && !imbalance) "joint" else "per_class"
  )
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
