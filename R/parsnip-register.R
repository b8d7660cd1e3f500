# What parsnip is told about the two models.

# A main argument: its name in the fitter or its control, and the function that gives its range.
parsnip_argument <- function(original, pkg, fun, ...) {
  list(original = original, func = list(pkg = pkg, fun = fun, ...))
}

parsnip_models <- list(
  symbolic_reg = list(
    fitter = "nsgp", modes = c("classification", "regression"),
    intervals = list(classification = "conf_int", regression = c("conf_int", "pred_int")),
    arguments = list(
      max_size = parsnip_argument("max_size", "legible", "search_max_size"),
      generations = parsnip_argument("generations", "legible", "search_generations"),
      population = parsnip_argument("population", "legible", "search_population"),
      objective = parsnip_argument("objective", "legible", "search_objective")
    )
  ),
  averaged_rules = list(
    fitter = "aweml", modes = c("classification", "regression"),
    intervals = list(regression = "pred_int"),
    arguments = list(
      tree_depth = parsnip_argument("depth", "dials", "tree_depth", range = c(2L, 8L)),
      min_n = parsnip_argument("min_rows", "dials", "min_n", range = c(2L, 20L)),
      num_breaks = parsnip_argument("nbins", "dials", "num_breaks", range = c(4L, 64L)),
      max_rules = parsnip_argument("max_rules", "dials", "max_rules", range = c(2L, 100L)),
      prior_rows = parsnip_argument("kappa", "legible", "prior_rows")
    )
  )
)

# It takes the arguments of a load hook. parsnip refuses a model that it already knows, as it does
# when this package is reloaded.
register_parsnip_models <- function(...) {
  for (name in setdiff(names(parsnip_models), parsnip::get_from_env("models"))) {
    model <- parsnip_models[[name]]
    parsnip::set_new_model(name)
    for (mode in model$modes) register_parsnip_mode(name, mode, model)
    for (argument in names(model$arguments)) {
      parsnip::set_model_arg(
        name, "legible", argument, model$arguments[[argument]]$original,
        model$arguments[[argument]]$func,
        has_submodel = FALSE
      )
    }
  }
}

register_parsnip_mode <- function(name, mode, model) {
  parsnip::set_model_mode(name, mode)
  parsnip::set_model_engine(name, mode, "legible")
  parsnip::set_dependency(name, "legible", "legible", mode)
  # Under the other interfaces parsnip would drop rows with missing values, which aweml() can use.
  parsnip::set_fit(name, mode, "legible", list(
    interface = "formula", protect = c("formula", "data", "weights"),
    func = c(pkg = "legible", fun = "fit_for_parsnip"), defaults = list(fitter = model$fitter)
  ))
  parsnip::set_encoding(name, mode, "legible", list(
    predictor_indicators = "none", compute_intercept = FALSE, remove_intercept = FALSE,
    allow_sparse_x = FALSE
  ))
  types <- if (mode == "regression") "numeric" else c("class", "prob")
  for (type in c(types, model$intervals[[mode]], "raw")) {
    parsnip::set_pred(name, mode, "legible", type, parsnip_prediction(type))
  }
}

parsnip_prediction <- function(type) {
  request <- switch(type,
    class = ,
    prob = list(type = type),
    conf_int = list(
      interval = "confidence", level = quote(level),
      type = quote(if (length(object$fit$blueprint$outcome$levels) > 2) "prob" else "response")
    ),
    pred_int = list(interval = "prediction", level = quote(level))
  )
  post <- switch(type,
    prob = probabilities_as_table,
    conf_int = ,
    pred_int = intervals_as_table
  )
  list(
    pre = NULL, post = post, func = c(fun = "predict"),
    args = c(list(object = quote(object$fit), newdata = quote(new_data)), request)
  )
}

# parsnip wants a column for every level of the outcome, also for one that no row had.
probabilities_as_table <- function(probabilities, object) {
  table <- as.data.frame(probabilities)
  table[setdiff(object$lvl, names(table))] <- list(double(nrow(table)))
  table[object$lvl %||% names(table)]
}

# With two classes, the interval is that of the second one's probability.
intervals_as_table <- function(intervals, object) {
  if (object$spec$mode == "regression") {
    ends <- lapply(c(.pred_lower = "lwr", .pred_upper = "upr"), function(end) {
      as.vector(intervals[, end])
    })
    return(tibble::as_tibble(ends))
  }
  if (is.matrix(intervals)) {
    both <- array(c(1 - intervals[, c(1, 3, 2)], intervals), c(dim(intervals), 2))
    intervals <- aperm(both, c(1, 3, 2))
  }
  ends <- lapply(match(object$lvl, class_names(object$fit$blueprint$outcome)), function(k) {
    lapply(2:3, function(end) {
      if (is.na(k)) 0 * intervals[, 1, end] else unname(intervals[, k, end])
    })
  })
  names <- paste0(c(".pred_lower_", ".pred_upper_"), rep(object$lvl, each = 2))
  tibble::as_tibble(stats::setNames(do.call(c, ends), names))
}
