#' Settings for AWE-ML
#'
#' `aweml_control()` holds the package's defaults, which average several small rule graphs with
#' varied bins. `aweml_slides()` holds those of one large graph with the best bins, as in the
#' slides. A setting left at `NULL` is chosen from the data and the method when the model is fitted.
#'
#' @param max_rules The most rules behind one prediction, the baseline included. The model keeps
#'   the heaviest rule and then those that best represent the others, each of which hands its
#'   weight to the kept rule nearest in value.
#' @param graphs The number of rule graphs to average. One graph gets the best cuts. Several get
#'   varied cuts, from a fixed stream of random numbers, so a fit never depends on the seed.
#' @param nbins The most bins for a numeric feature.
#' @param binning `"supervised"` cuts where the outcome changes most; `"quantile"` makes bins of
#'   about equal size.
#' @param depth The most conditions in a rule, up to 12 (the slides' TreeDepth).
#' @param full_depth Rules with fewer conditions than this are extended by every feature (the
#'   slides' FullyConnectedDepth).
#' @param features_per_node Longer rules are extended by this many of the best features (the
#'   slides' FeaturesPerNode).
#' @param feature_share The share of the features, drawn afresh for each rule, among which those
#'   best ones are sought.
#' @param max_features With more features than this, a graph uses those that are best on their own.
#' @param min_rows The fewest training rows that a rule needs. Rows count by their weights.
#' @param kappa The strength, in rows, of the prior on a rule's variance.
#' @param gamma The scale of the prior on a rule's mean. Larger values favour shorter rules.
#' @param surprise The power to which a rule's distance from its parent is raised in its weight,
#'   from 0 (ignored) to 4.
#' @param per_class Whether each of three or more classes gets its own weights. The averages are
#'   then divided by their sum, which [explain()] shows as `divisor`. The heuristic model always
#'   does this.
#' @param imbalance Whether rules that favour a rare class can weigh more. It implies `per_class`,
#'   and is on by default for the heuristic and literal methods.
#' @param trust_rows,count_exponent Heuristic model: a rule of `n` rows is trusted by
#'   `min(1, (n / trust_rows)^count_exponent)`.
#' @param noise_rows Heuristic model: how many rows of a rule may be noise, which caps its weight.
#' @param usefulness Heuristic model: how a rule's distance from its parent is measured, as
#'   `"simple"`, `"scaled"` or `"none"`.
#' @param gentle Heuristic model: whether certainty grows as the log odds, and not as the inverse
#'   variance.
#' @param max_memory The largest model, in gigabytes. Fitting stops with an error before it starts
#'   a level of rules that would pass it.
#' @param ... Arguments of `aweml_control()`, to override those of the slides.
#'
#' @return A list of class `aweml_control`.
#' @examples
#' aweml(Species ~ ., iris, control = aweml_control(max_rules = 5))
#' aweml(Species ~ ., iris, control = aweml_slides(depth = 2))
#' @export
aweml_control <- function(max_rules = Inf, graphs = NULL, nbins = NULL, binning = NULL,
                          depth = NULL, full_depth = 1, features_per_node = NULL,
                          feature_share = NULL, max_features = 100, min_rows = 2, kappa = NULL,
                          gamma = NULL, surprise = NULL, per_class = NULL, imbalance = NULL,
                          trust_rows = 10, count_exponent = 0.5, noise_rows = 0.5,
                          usefulness = "simple", gentle = FALSE, max_memory = 2) {
  control <- mget(names(formals(aweml_control)))
  structure(check_aweml_settings(control), class = "aweml_control")
}

#' @rdname aweml_control
#' @export
aweml_slides <- function(...) {
  given <- rlang::list2(...)
  unknown <- setdiff(rlang::names2(given), names(formals(aweml_control)))
  if (length(unknown) > 0) {
    fail("{.arg ...} must name arguments of {.fn aweml_control}, not {.val {unknown}}.", "argument")
  }
  slides <- list(graphs = 1, surprise = 1, gamma = 0.2, max_features = Inf)
  do.call("aweml_control", c(given, slides[setdiff(names(slides), names(given))]))
}

#' @export
print.aweml_control <- function(x, ...) {
  shown <- vapply(x, function(value) if (is.null(value)) "(automatic)" else format(value), "")
  cat("AWE-ML settings", paste0("  ", format(names(x)), "  ", shown), sep = "\n")
  invisible(x)
}

check_limit <- function(x, arg = caller_arg(x), call = caller_env()) {
  if (identical(x, Inf)) Inf else check_count(x, arg = arg, call = call)
}

aweml_setting_checks <- function() {
  with_bounds <- function(check, ...) function(x, arg, call) check(x, ..., arg = arg, call = call)
  positive <- with_bounds(check_number, min = 1e-12, max = 1e12)
  power <- with_bounds(check_number, min = 0, max = 4)
  list(
    max_rules = check_limit, graphs = with_bounds(check_count, max = 1000),
    nbins = with_bounds(check_count, min = 2, max = 1000),
    binning = with_bounds(check_choice, c("supervised", "quantile")),
    depth = with_bounds(check_count, max = 12),
    full_depth = with_bounds(check_count, min = 0, max = 12), features_per_node = check_limit,
    feature_share = with_bounds(check_number, min = 0, max = 1, above = TRUE),
    max_features = check_limit, min_rows = positive, kappa = positive, gamma = positive,
    surprise = power, per_class = check_flag, imbalance = check_flag, trust_rows = positive,
    count_exponent = power, noise_rows = positive,
    usefulness = with_bounds(check_choice, c("simple", "scaled", "none")), gentle = check_flag,
    max_memory = with_bounds(check_number, min = 0, above = TRUE, finite = FALSE)
  )
}

# NULL passes only where it is the default.
check_aweml_settings <- function(settings, call = caller_env()) {
  checks <- aweml_setting_checks()
  defaults <- formals(aweml_control)
  Map(function(name, check) {
    value <- settings[[name]]
    if (!is.null(value) || !is.null(defaults[[name]])) check(value, arg = name, call = call)
  }, names(checks), checks)
}

check_aweml_control <- function(control, call = caller_env()) {
  check_class(control, "aweml_control", "made by `aweml_control()`", "control", call)
  structure(check_aweml_settings(control, call), class = "aweml_control")
}

# Fills in every NULL. `n` is the total weight, so that a weight of 2 is the same as two rows.
resolve_aweml_settings <- function(control, method, classify, n, call = caller_env()) {
  if (method == "heuristic" && !classify) {
    fail(c(
      "The heuristic model only classifies, but the outcome is numeric.",
      i = "Use {.code method = \"bayes\"}, or convert the outcome with {.fn factor}."
    ), "argument", call)
  }
  if (isTRUE(control$imbalance) && isFALSE(control$per_class)) {
    fail("{.code imbalance = TRUE} needs {.code per_class = TRUE}.", "argument", call)
  }
  graphs <- control$graphs %||% if (method == "bayes") default_graph_count(n) else 1L
  imbalance <- control$imbalance %||% (method != "bayes" && !isFALSE(control$per_class))
  defaults <- c(
    list(graphs = graphs, imbalance = imbalance, per_class = imbalance),
    if (method == "literal") list(kappa = 0.1),
    if (graphs == 1) single_graph_defaults(classify) else averaged_graph_defaults(classify)
  )
  settings <- Map(function(name, value) value %||% defaults[[name]], names(control), control)
  c(list(method = method), settings)
}

default_graph_count <- function(n) 1L

single_graph_defaults <- function(classify) {
  list(
    nbins = if (classify) 4L else 8L, binning = if (classify) "supervised" else "quantile",
    depth = 4L, features_per_node = 5L, feature_share = 1, kappa = 10, gamma = 0.2, surprise = 1
  )
}

averaged_graph_defaults <- function(classify) single_graph_defaults(classify)
