# Rows of `count` groups, whose `top` differs. The groups' rows are mixed.
grouped_data <- function(count = 6, each = 12, noise = 0.1, seed = 1) {
  withr::local_seed(seed)
  g <- factor(sample(rep(sprintf("s%03d", seq_len(count)), each)))
  x <- stats::runif(length(g), 0.2, 8)
  top <- stats::rnorm(count, 10, 2)[g]
  data.frame(g, x, top, y = top * x / (1.5 + x) + stats::rnorm(length(g), sd = noise))
}

# A fit whose one formula is `model`, whatever the search would find. Those of the `values` that are
# vectors differ by the column g. b0 is the intercept, and names without a b are a template's.
fit_with_constants <- function(model, values, data, formula = y ~ x + g, family = gaussian(), ...) {
  fit <- quick_nsgp(formula, data, family = family, control = nsgp_control(4, 0), ...)
  differs <- unname(lengths(values) > 1)
  fit$group <- if (any(differs)) {
    list(term = match("g", term_names(fit$blueprint$predictors)), levels = levels(data$g))
  }
  kinds <- ifelse(grepl("^b", names(values)), "inner", "named")
  member <- fit$candidates[1, ]
  member$model <- model
  member$constants <- list(list(
    name = names(values), role = ifelse(differs, "by group", "fitted"),
    kind = ifelse(names(values) == "b0", "intercept", kinds),
    place = seq_along(values), term = character(length(values)),
    value = unname(vapply(values, stats::median, 0)),
    groups = unname(lapply(values, function(own) if (length(own) > 1) unname(own)))
  ))
  parts <- member_model(fit, member)
  member$core <- typical_text(parts)
  member$predictor <- exact_code(grouped_expr(parts))
  member$formula <- with_inverse_link(member$predictor, fit$family)
  member$label <- model_text(fit, member)
  fit$candidates <- member
  fit$choice$row <- 1
  weights <- fit$split$weights %||% rep(1, nrow(data))
  fit$candidates$train_mse <- stats::weighted.mean(residuals(fit)^2, weights)
  fit
}

# The `reference` from nls() for grouped_data(), and a `fit` with its constants.
saturation_by_group <- function(data = grouped_data()) {
  start <- list(top = rep(10, nlevels(data$g)), k = 1.5)
  reference <- stats::nls(y ~ top[g] * x / (k + x), data[c("g", "x", "y")], start, list(tol = 1e-7))
  values <- list(top = utils::head(coef(reference), -1), k = coef(reference)[["k"]])
  list(reference = reference, fit = fit_with_constants("top * x / (k + x)", values, data))
}
