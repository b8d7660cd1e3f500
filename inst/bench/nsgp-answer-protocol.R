# The protocols that judge the starred formula of a call with no setting changed. LEGIBLE_DATA_DIR
# names a folder laid out as in README.md.
source("inst/bench/nsgp-protocol.R")

starred <- function(fit) front(fit)[front(fit)$chosen, ]

# Names give no hint.
anonymous <- function(data) {
  predictors <- data[names(data) != "y"]
  data.frame(stats::setNames(predictors, paste0("x", seq_along(predictors))), y = data$y)
}

timed_fit <- function(data, ...) {
  cpu_s <- cpu_seconds(fit <- suppressMessages(nsgp(y ~ ., data, threads = 1, ...)))
  list(fit = fit, cpu_s = cpu_s, star = starred(fit))
}

# The core with a name for each number but the whole powers, and the values of those names.
with_free_numbers <- function(core) {
  values <- list()
  free <- function(node) {
    if (is.numeric(node)) {
      values[[paste0(".k", length(values))]] <<- node
      return(as.name(names(values)[length(values)]))
    }
    if (!is.call(node)) {
      return(node)
    }
    is_fixed_power <- identical(node[[1]], quote(`^`)) && is.numeric(node[[3]])
    is_whole_power <- is_fixed_power && node[[3]] %% 1 == 0
    for (k in seq(2, length(node) - is_whole_power)) node[[k]] <- free(node[[k]])
    node
  }
  list(expr = free(str2lang(core)), values = unlist(values))
}

# A formula is the law if its core has at most 4 nodes more and, with its numbers refitted by
# another optimiser, it gives the values without noise.
is_the_law <- function(star, law_size, data, clean) {
  model <- with_free_numbers(star$core)
  clean <- (clean - mean(clean)) / stats::sd(clean)
  misses <- function(multiples) {
    values <- suppressWarnings(eval(model$expr, c(data, as.list(model$values * multiples))))
    values <- scale(rep_len(values / max(abs(values)), length(clean)))
    if (!all(is.finite(values))) {
      return(10 * clean)
    }
    stats::lm.fit(cbind(1, values), clean)$residuals
  }
  multiples <- rep(1, length(model$values))
  if (star$size > law_size + 4 || length(multiples) > length(clean)) {
    return(FALSE)
  }
  control <- minpack.lm::nls.lm.control(ftol = 1e-15, ptol = 1e-15, maxiter = 500, maxfev = 5000)
  if (length(multiples) > 0) {
    multiples <- suppressWarnings(minpack.lm::nls.lm(multiples, fn = misses, control = control))$par
  }
  mean(misses(multiples)^2) < 1e-12
}

answer_row <- function(name, run, ...) {
  star <- legible:::select_member(run$fit, NULL)
  data.frame(
    name, ..., size = star$size, plain = star$reading == "plain",
    terms = length(legible:::label_terms(star$label, run$fit)), cpu_s = run$cpu_s,
    family = run$fit$family$name, formula = star$label
  )
}

empirical_protocol <- function(seed = 1) {
  laws <- read_outside("empirical/laws.csv")
  do.call(rbind, lapply(seq_len(nrow(laws)), function(index) {
    law <- laws[index, ]
    data <- read_outside(sprintf("empirical/%s.csv", law$name))
    clean <- eval(str2lang(law$formula), data)
    set.seed(seed)
    run <- timed_fit(anonymous(data))
    found <- is_the_law(run$star, formula_features(law$form)$size, anonymous(data), clean)
    answer_row(law$name, run, found)
  }))
}

# `wild` is the share of outcomes to replace, and `useless` the number of noise columns to add.
noisy_protocol <- function(seed = 0, wild = 0, useless = 0, keep = TRUE,
                           settings = function(law) NULL) {
  laws <- read_outside("feynman.csv")
  laws$size <- formula_features(laws$formula)$size
  laws <- laws[laws$size <= 12, ]
  do.call(rbind, lapply(seq_len(nrow(laws))[keep], function(index) {
    set.seed(1000 * seed + index)
    data <- draw_law(laws[index, ], 60)
    clean <- data$y
    spread <- if (index %% 2 == 1) stats::sd(clean) else abs(clean)
    data$y <- clean + stats::rnorm(60, sd = 0.05 * spread)
    replaced <- seq_len(round(60 * wild))
    data$y[replaced] <- mean(clean) + stats::runif(length(replaced), -10, 10) * stats::sd(clean)
    for (column in seq_len(useless)) data[[paste0("z", column)]] <- stats::runif(60, 1, 5)
    run <- do.call(timed_fit, c(list(anonymous(data)), settings(laws[index, ])))
    found <- is_the_law(run$star, laws$size[index], anonymous(data), clean)
    answer_row(laws$name[index], run, found, kept_out = is_kept_out(index))
  }))
}

# The share of a test set's squared error that a prediction removes. Undefined rows get the mean.
explained <- function(predicted, training, test, baseline) {
  predicted[is.na(predicted)] <- mean(training)
  1 - sum((test - predicted)^2) / sum((test - baseline)^2)
}

quiet_predictions <- function(...) suppressMessages(suppressWarnings(predict(...)))

black_box_sets <- function() {
  files <- dir(file.path(Sys.getenv("LEGIBLE_DATA_DIR"), "blackbox"))
  sub(".csv.xz", "", sort(files, method = "radix"))
}

# Every third set played no part in choosing the defaults.
is_kept_out <- function(position) position %% 3 == 0

black_box_splits <- function(name, seeds) {
  data <- anonymous(read_outside(sprintf("blackbox/%s.csv.xz", name)))
  lapply(outer(seq_len(if (nrow(data) < 300) 3 else 1), 100 * seeds, "+"), function(seed) {
    set.seed(seed)
    rows <- sample.int(nrow(data), round(0.75 * nrow(data)))
    list(training = data[utils::head(rows, 10000), ], test = data[-rows, ], rows = nrow(data))
  })
}

# The error on unseen rows that the print claims, over the error on the test rows.
printed_over_test <- function(fit, split) {
  predicted <- quiet_predictions(fit, split$test)
  predicted[is.na(predicted)] <- mean(split$training$y)
  loss <- legible:::mean_loss(fit$family, split$test$y, predicted, rep(1, length(predicted)))
  sqrt(starred(fit)$validation_loss / loss)
}

# The same for the simple model that the print names.
simple_over_test <- function(fit, split) {
  part <- function(data) {
    input <- legible:::read_rows(fit$blueprint, data, "data", NULL)
    legible:::split_rows(list(held_out = raw()), input, NULL)$training
  }
  rows <- list(training = part(split$training), validation = part(split$test))
  tested <- legible:::baseline_losses(fit, rows)
  sqrt(fit$baseline$loss / tested[[fit$baseline$name]])
}

# How many of the test rows the 90% prediction intervals hold, beside those of the linear model
# `line`. A row without an interval counts as missed.
interval_coverage <- function(fit, line, test) {
  ends <- lapply(list(fit, line), quiet_predictions, test, interval = "prediction", level = 0.9)
  shares <- lapply(ends, function(one) mean((test$y >= one[, 2] & test$y <= one[, 3]) %in% TRUE))
  widths <- vapply(ends, function(one) stats::median(one[, 3] - one[, 2], na.rm = TRUE), 0)
  list(covered = shares[[1]], lm_covered = shares[[2]], width_over_lm = widths[1] / widths[2])
}

black_box_protocol <- function(seed = 0, sets = black_box_sets(), ...) {
  do.call(rbind, lapply(sets, function(name) {
    runs <- do.call(rbind, lapply(black_box_splits(name, seed), function(split) {
      run <- timed_fit(split$training, ...)
      r2 <- function(model) {
        predicted <- quiet_predictions(model, split$test)
        max(0, explained(predicted, split$training$y, split$test$y, mean(split$test$y)))
      }
      line <- stats::lm(y ~ ., split$training)
      answer_row(name, run,
        rows = split$rows, r2 = r2(run$fit), lm_r2 = r2(line),
        printed_over_test = printed_over_test(run$fit, split),
        simple_over_test = simple_over_test(run$fit, split),
        interval_coverage(run$fit, line, utils::head(split$test, 5000))
      )
    }))
    middle <- runs[order(runs$r2)[ceiling(nrow(runs) / 2)], ]
    middle$lm_r2 <- stats::median(runs$lm_r2)
    averaged <- c("covered", "lm_covered", "width_over_lm")
    middle[averaged] <- as.list(colMeans(runs[averaged]))
    cbind(middle, kept_out = is_kept_out(match(name, black_box_sets())))
  }))
}

# Gaps get the training rows' median or commonest value.
without_gaps <- function(data, training) {
  data[] <- Map(function(values, known) {
    commonest <- function() names(which.max(table(known)))
    usual <- if (is.numeric(known)) stats::median(known, na.rm = TRUE) else commonest()
    replace(values, is.na(values) | (!is.numeric(known) & !values %in% known), usual)
  }, data, training)
  data
}

two_class_sets <- function() with(read_outside("tabular/index.csv"), name[classes %in% 2])

two_class_split <- function(name, test_tenths) {
  path <- sprintf("tabular/%s.csv.xz", name)
  data <- read_outside(path, na.strings = c("", "NA"), stringsAsFactors = TRUE)
  data$y <- factor(data$y)
  is_test <- ((seq_len(nrow(data)) - 1) * 7919) %% 10007 %% 10 %in% test_tenths
  rows <- which(!is_test)
  training <- data[rows[round(seq(1, length(rows), length.out = min(10000, length(rows))))], ]
  lapply(list(training = training, test = data[is_test, ]), without_gaps, training)
}

two_class_protocol <- function(test_tenths = 7:9, keep = TRUE, ...) {
  names <- two_class_sets()
  do.call(rbind, lapply(names[keep], function(name) {
    split <- two_class_split(name, test_tenths)
    set.seed(1)
    run <- timed_fit(split$training, ...)
    second <- lapply(split, function(data) as.integer(data$y) - 1)
    predicted <- quiet_predictions(run$fit, split$test)
    skill <- explained(predicted, second$training, second$test, mean(second$training))
    answer_row(name, run, skill, kept_out = is_kept_out(match(name, names)))
  }))
}

noise_data <- function(rows, columns, run, seed) {
  set.seed(1e5 * seed + 100 * rows + 1000 * columns + run)
  data.frame(matrix(stats::rnorm(rows * columns), rows), y = stats::rnorm(rows))
}

pure_noise_protocol <- function(runs = 20, seed = 0, ...) {
  cases <- expand.grid(rows = c(20, 50, 200), columns = c(1, 5, 50))
  cases$runs <- runs
  cases$constant <- mapply(function(rows, columns) {
    sum(vapply(seq_len(runs), function(run) {
      timed_fit(noise_data(rows, columns, run, seed), ...)$star$core == "0"
    }, NA))
  }, cases$rows, cases$columns)
  cases
}

exact_protocol <- function(file, rows, seed = 0, keep = TRUE, settings = function(law) NULL) {
  laws <- read_outside(file)
  do.call(rbind, lapply(seq_len(nrow(laws))[keep], function(index) {
    set.seed(1000 * seed + index)
    training <- anonymous(draw_law(laws[index, ], rows))
    fresh <- anonymous(draw_law(laws[index, ], 1000))
    arguments <- c(list(training), settings(laws[index, ]))
    # An outcome that is too large to square is refused, which counts as a miss.
    run <- tryCatch(do.call(timed_fit, arguments), legible_error = function(refusal) NULL)
    if (is.null(run)) {
      return(data.frame(
        name = laws$name[index], found = FALSE, error = Inf, kept_out = is_kept_out(index),
        size = NA, plain = NA, terms = NA, cpu_s = NA, family = NA, formula = NA
      ))
    }
    misses <- abs(quiet_predictions(run$fit, fresh) / fresh$y - 1)
    error <- stats::quantile(replace(misses, is.na(misses), Inf), 0.95, names = FALSE)
    found <- error < 1e-10 && run$star$size <= formula_features(laws$formula[index])$size + 10
    answer_row(laws$name[index], run, found, error, kept_out = is_kept_out(index))
  }))
}

# `test_share` is the MSE on rows outside the training ranges, over their variance.
extrapolation_protocol <- function(seed = 1) {
  names <- c("bactgrow", "stressstrain", "oscillator1", "oscillator2")
  do.call(rbind, lapply(names, function(name) {
    path <- function(part) sprintf("extrapolation/%s_%s.csv.xz", name, part)
    read <- function(part) anonymous(read_outside(path(part)))
    test <- read("test_ood")
    set.seed(seed)
    run <- timed_fit(read("train"))
    misses <- quiet_predictions(run$fit, test) - test$y
    answer_row(name, run, test_share = mean(misses^2) / stats::var(test$y))
  }))
}
