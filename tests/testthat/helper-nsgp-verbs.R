# Fits whose formulas are known, whatever the search would find.

verbs_cars <- function() {
  cars <- mtcars
  cars$cyl <- factor(cars$cyl)
  cars$am <- cars$am == 1
  cars
}

# A fit whose front is `formulas`, simplest first and each with its true error. The last is chosen.
fit_with_front <- function(formulas, model = mpg ~ wt + hp + cyl + am, data = verbs_cars(),
                           validation = 0, control = nsgp_control(20, 0), ...) {
  withr::local_seed(1)
  fit <- nsgp(model, data, validation = validation, control = control, threads = 1, ...)
  data <- fitted_rows(fit, data)
  held_out <- seq_len(nrow(data)) %in% unpack_rows(fit$split$held_out)
  weights <- rep_len(fit$split$weights %||% 1, nrow(data))
  error <- function(text, kept) {
    residuals <- read_outcome(fit$blueprint$outcome, data) - evaluate_text(text, as_doubles(data))
    if (any(kept)) stats::weighted.mean(residuals[kept]^2, weights[kept]) else NA_real_
  }
  members <- fit$candidates[rep(1, length(formulas)), ]
  members$formula <- members$core <- members$label <- formulas
  members$complexity <- members$size <- seq_along(formulas)
  members$phi <- 80 - members$size
  members$train_mse <- vapply(formulas, error, 0, !held_out, USE.NAMES = FALSE)
  members$validation_mse <- vapply(formulas, error, 0, held_out, USE.NAMES = FALSE)
  members$predictor <- formulas
  members$model <- NA_character_
  members$train_loss <- members$train_mse
  members$validation_loss <- members$validation_mse
  members$error <- members$train_mse / max(fit$outcome_variance, 1e-300)
  fit$candidates <- members
  fit$choice$row <- length(formulas)
  stopifnot(identical(front(fit)$core, formulas))
  fit
}

verbs_formulas <- c(
  "20", "37.3 - 5.3 * wt", "27 - 3.3 * wt + 480 / hp + 1.5 * (cyl == \"4\") - 0.25 * am"
)

# What a paper fit writes: z-scores, untuned constants and protected operators.
paper_style_fit <- function() {
  fit_with_front(paste(
    "21 + 4.5 * (protected_div(1.9, (wt - 3.2) / 0.96 + 3) -",
    "protected_log(2.2 + (hp - 147) / 67))"
  ), mpg ~ wt + hp, control = nsgp_paper(20, 0))
}

odd_names <- c(
  "my col", "d\u00e9bit", "if", "exp", "pi", "c", "names", "a`b", "q\"r's", "$ % & _ # { }",
  "\\ ^ ~ < > |", "b1", "divide", "T", "\u03b1 \u4e2d", "</code><b>*x* [a](b) @c"
)

# A sum of every odd column and of the indicators of two odd levels, with a little noise.
odd_names_fit <- function() {
  testthat::skip_if_not(l10n_info()$`UTF-8`, "symbols cannot hold these names in this locale")
  withr::local_seed(2)
  data <- new_table(lapply(stats::setNames(nm = odd_names), function(name) runif(80, 1, 2)), 80)
  levels <- c("plain", "a\"b\\c`d", "$ % & _ # { } ^ ~ < > | \u00e9")
  data[["the kind"]] <- sample(levels, 80, replace = TRUE)
  indicators <- sprintf("(`the kind` == %s)", encodeString(levels[-1], quote = "\""))
  terms <- c(quote_name(odd_names), indicators)
  text <- paste("0.5 +", paste(seq_along(terms), "*", terms, collapse = " + "))
  data[["net $ (%)"]] <- eval(str2lang(text), data) + rnorm(80, sd = 0.01)
  list(fit = fit_with_front(c("1", text), `net $ (%)` ~ ., data), data = data)
}
