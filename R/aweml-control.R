#' Settings for AWE-ML
#'
#' Most fits need no setting. These four change how a model reads:
#'
#' | setting | use | default | in a rulebook |
#' | --- | --- | --- | --- |
#' | `max_rules` | shorter explanations, or a shorter rulebook | no limit | 40 |
#' | `depth` | shorter rules | 8 | 3 |
#' | `min_rows` | rules that rest on more rows | 5 | one in 150 of the rows, from 5 to 25 |
#' | `max_ratios` | 0 keeps each condition to one column | 20 | 0 |
#'
#' `nbins`, `feature_share`, `max_features` and `max_memory` seldom matter, and all the other
#' settings belong to the slides' graph. One that the method would ignore gives a warning.
#'
#' @section The slides' graph:
#' The literal and heuristic methods weigh one graph of rules with fixed constants, as the slides
#' do. So does `"bayes"` with `graphs = 1`, or with any setting that only a graph has: `binning`,
#' `full_depth`, `features_per_node`, `kappa`, `gamma`, `surprise`, `multiclass` or `imbalance`.
#' A graph has many more rules, and no conditions on missing values or on sets of levels.
#'
#' | setting | default for a graph |
#' | --- | --- |
#' | `nbins` | 4, or 8 in regression |
#' | `binning` | supervised, or quantile in regression |
#' | `depth`, `full_depth`, `features_per_node` | 4, 1 and 5 |
#' | `max_ratios`, `min_rows` | 0 and 2 |
#' | `kappa`, `gamma` | 10 and 0.2 |
#' | `multiclass` | joint |
#'
#' @param max_rules For a rulebook, the most rules besides the baseline. Otherwise the most rules
#'   behind one prediction, the baseline included. Each rule that is left out hands its weight to
#'   the kept rule nearest in value.
#' @param depth The most conditions in a rule, up to 12 (the slides' TreeDepth).
#' @param min_rows The fewest training rows that a rule needs. Copies count once, and unequal
#'   weights for less.
#' @param max_ratios The most ratios of two features that rules can use. Both must be positive, with
#'   more than 10 distinct values, and their ratio must explain clearly more than they do apart.
#' @param nbins The most bins for a numeric feature: by default 64, or 32 in a rulebook.
#' @param feature_share The share of the features that the default model's trees try at each split,
#'   on average: by default 0.25, or 0.35 in regression.
#' @param max_features With more features than this, only those best on their own are used.
#' @param graphs `1` asks for the slides' graph.
#' @param binning `"supervised"` cuts where the outcome changes most; `"quantile"` makes bins of
#'   about equal size.
#' @param full_depth Rules with fewer conditions than this are extended by every feature (the
#'   slides' FullyConnectedDepth).
#' @param features_per_node Longer rules are extended by this many of the best features (the
#'   slides' FeaturesPerNode).
#' @param kappa The strength, in rows, of the prior on a rule's variance. The literal
#'   method's default is 0.1.
#' @param gamma The scale of the prior on a rule's mean. Larger values favour shorter rules.
#' @param surprise The power to which a rule's distance from its parent is raised in its weight,
#'   from 0 (ignored) to 4.
#' @param multiclass How three or more classes are weighted. `"joint"` treats their frequencies as
#'   one vector. `"per_class"` gives each class its own weights and divides the averages by their
#'   sum, which [explain()] shows as `divisor`. `"blend"` averages those weights, each by the square
#'   of its class's probability, and needs no division. The heuristic and literal methods default to
#'   `"per_class"`.
#' @param imbalance Whether rules that favour a rare class can weigh more. It is on by default for
#'   the heuristic and literal methods. It does not go with `multiclass = "joint"`.
#' @param trust_rows,count_exponent Heuristic model: a rule of `n` rows is trusted by
#'   `min(1, (n / trust_rows)^count_exponent)`.
#' @param noise_rows Heuristic model: how many rows of a rule may be noise, which caps its weight.
#' @param usefulness Heuristic model: how a rule's distance from its parent is measured, as
#'   `"simple"`, `"scaled"` or `"none"`.
#' @param gentle Heuristic model: whether certainty grows as the log odds, and not as the inverse
#'   variance.
#' @param max_memory The largest model, in gigabytes. Fitting stops with an error before it passes
#'   this.
#'
#' @return A list of class `aweml_control`.
#' @examples
#' aweml(Species ~ ., iris, control = aweml_control(depth = 2, min_rows = 10))
#' aweml(Species ~ ., iris, control = aweml_control(graphs = 1, depth = 2))
#' @export
aweml_control <- function(max_rules = Inf, graphs = NULL, nbins = NULL, binning = NULL,
                          depth = NULL, full_depth = NULL, features_per_node = NULL,
                          feature_share = NULL, max_features = 100, max_ratios = NULL,
                          min_rows = NULL, kappa = NULL, gamma = NULL, surprise = 1,
                          multiclass = NULL, imbalance = NULL, trust_rows = 10,
                          count_exponent = 0.5, noise_rows = 0.5, usefulness = "simple",
                          gentle = FALSE, max_memory = 2) {
  control <- mget(names(formals(aweml_control)))
  structure(check_aweml_settings(control), class = "aweml_control")
}

#' @export
print.aweml_control <- function(x, ...) {
  local_default_numbers()
  shown <- vapply(x, function(value) if (is.null(value)) "(automatic)" else format(value), "")
  cat("AWE-ML settings", paste0("  ", format(names(x)), "  ", shown), sep = "\n")
  invisible(x)
}

check_limit <- function(x, arg = caller_arg(x), call = caller_env(), min = 1) {
  if (identical(x, Inf)) Inf else check_count(x, min, arg = arg, call = call)
}

check_one_graph <- function(x, arg, call) {
  if (!is_number(x) || x != 1) {
    fail(c(
      "{.arg graphs} must be 1, for the slides' graph.",
      i = "Leave it out for the default model, which pools the rules of many trees."
    ), "argument", call)
  }
  1L
}

aweml_setting_checks <- function() {
  with_bounds <- function(check, ...) function(x, arg, call) check(x, ..., arg = arg, call = call)
  positive <- with_bounds(check_number, min = 1e-12, max = 1e12)
  power <- with_bounds(check_number, min = 0, max = 4)
  list(
    max_rules = check_limit, graphs = check_one_graph,
    nbins = with_bounds(check_count, min = 2, max = 1000),
    binning = with_bounds(check_choice, c("supervised", "quantile")),
    depth = with_bounds(check_count, max = 12),
    full_depth = with_bounds(check_count, min = 0, max = 12), features_per_node = check_limit,
    feature_share = with_bounds(check_number, min = 0, max = 1, above = TRUE),
    max_features = check_limit, max_ratios = with_bounds(check_limit, min = 0),
    min_rows = positive, kappa = positive, gamma = positive,
    surprise = power, multiclass = with_bounds(check_choice, c("blend", "joint", "per_class")),
    imbalance = check_flag, trust_rows = positive,
    count_exponent = power, noise_rows = positive,
    usefulness = with_bounds(check_choice, c("simple", "scaled", "none")), gentle = check_flag,
    max_memory = with_bounds(check_number, min = 0, above = TRUE, finite = FALSE)
  )
}

# NULL passes only where it is the default.
check_aweml_settings <- function(settings, call = caller_env(), names = TRUE) {
  checks <- aweml_setting_checks()[names]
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
