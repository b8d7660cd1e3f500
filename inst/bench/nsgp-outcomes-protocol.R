# The protocols for censored times and many classes. No setting is changed in any of them.
source("inst/bench/nsgp-answer-protocol.R")

# Time to death (to recurrence or death in gbsg), the baseline covariates, and complete rows.
survival_sets <- function() {
  set <- function(data, time, status, event, dropped = NULL) {
    columns <- data[!names(data) %in% c(time, status, dropped)]
    stats::na.omit(data.frame(columns, time = data[[time]], event = data[[status]] == event))
  }
  colon <- survival::colon[survival::colon$etype == 2, ]
  list(
    lung = set(survival::lung, "time", "status", 2, "inst"),
    veteran = set(survival::veteran, "time", "status", 1),
    pbc = set(survival::pbc, "time", "status", 2, "id"),
    gbsg = set(survival::gbsg, "rfstime", "status", 1, "pid"),
    rotterdam = set(survival::rotterdam, "dtime", "death", 1, c("pid", "rtime", "recur")),
    colon = set(colon, "time", "status", 1, c("id", "study", "etype")),
    flchain = set(survival::flchain, "futime", "death", 1, "chapter"),
    mgus2 = set(survival::mgus2, "futime", "death", 1, c("id", "ptime", "pstat"))
  )
}

timed_cox <- function(data, ...) {
  formula <- survival::Surv(time, event) ~ .
  cpu_s <- cpu_seconds(fit <- suppressWarnings(suppressMessages(
    nsgp(formula, data, threads = 1, ...)
  )))
  list(fit = fit, cpu_s = cpu_s, star = starred(fit))
}

# Seed 0 gives the protocol's folds, and any other deals the rows at random.
survival_protocol <- function(seed = 0, keep = TRUE, ...) {
  sets <- survival_sets()
  do.call(rbind, lapply(names(sets)[keep], function(name) {
    data <- sets[[name]]
    set.seed(seed)
    folds <- ((seq_len(nrow(data)) - 1) * 7919) %% 10007 %% 10 %/% 2
    if (seed > 0) folds <- sample(folds)
    do.call(rbind, lapply(0:4, function(fold) {
      training <- data[folds != fold, ]
      test <- data[folds == fold, ]
      harrell <- function(model) {
        risk <- quiet_predictions(model, test)
        risk[is.na(risk)] <- stats::median(risk, na.rm = TRUE)
        times <- survival::Surv(test$time, test$event)
        unname(survival::concordancefit(times, risk, reverse = TRUE)$concordance)
      }
      set.seed(5 * seed + fold)
      run <- timed_cox(training, ...)
      answer_row(name, run,
        fold, concordance = harrell(run$fit), printed = run$fit$measures$concordance,
        coxph = harrell(survival::coxph(survival::Surv(time, event) ~ ., training)),
        coxph_printed = run$fit$baseline$concordance,
        kept_out = is_kept_out(match(name, names(sets)))
      )
    }))
  }))
}

many_class_protocol <- function(test_tenths = 7:9, keep = TRUE, ...) {
  names <- with(read_outside("tabular/index.csv"), name[which(classes > 2)])
  do.call(rbind, lapply(names[keep], function(name) {
    split <- two_class_split(name, test_tenths)
    set.seed(1)
    run <- timed_fit(split$training, ...)
    chances <- quiet_predictions(run$fit, split$test)
    shares <- c(proportions(table(split$training$y)))[colnames(chances)]
    shares <- matrix(shares, nrow(chances), ncol(chances), byrow = TRUE)
    chances[is.na(chances)] <- shares[is.na(chances)]
    observed <- outer(as.character(split$test$y), colnames(chances), `==`)
    star <- legible:::select_member(run$fit, NULL)
    data.frame(
      name, rows = nrow(split$training), classes = ncol(chances),
      skill = 1 - sum((observed - chances)^2) / sum((observed - shares)^2),
      printed_deviance = star$validation_loss, deviance = -2 * mean(log(chances[observed])),
      terms = length(setdiff(star$constants[[1]]$term, "")), constants = star$n_constants,
      cpu_s = run$cpu_s, kept_out = is_kept_out(match(name, names))
    )
  }))
}

# Weibull times under the log hazard `eta`, followed until that many `events` have happened.
with_times <- function(data, eta, events) {
  times <- (stats::rexp(nrow(data)) / exp(eta))^(2 / 3)
  ends <- stats::runif(nrow(data), 0.5, 1.5)
  ends <- ends * sort(times / ends)[events] * (1 + 1e-9)
  cbind(data, time = pmin(times, ends), event = times <= ends)
}

clinic_rows <- function(rows) {
  data.frame(
    x1 = stats::rlnorm(rows), x2 = stats::rnorm(rows), x3 = stats::rnorm(rows),
    x4 = stats::runif(rows, 30, 80), x5 = stats::rlnorm(rows),
    x6 = factor(sample(c("a", "b", "c"), rows, TRUE))
  )
}

planted_hazard <- function(data) 0.7 * log(data$x1) + 0.5 * data$x2 * data$x3

# The starred formula `has_terms` if it has the hazard's two, and it is `found` if it has no other.
planted_protocol <- function(runs = 10, seed = 0) {
  do.call(rbind, lapply(seq_len(runs), function(run) {
    set.seed(1000 * seed + run)
    data <- clinic_rows(800)
    fitted <- timed_cox(with_times(data, planted_hazard(data), 500))
    misses <- stats::lm(predict(fitted$fit, data) ~ log(x1) + x2:x3, data)
    found <- stats::sigma(misses) < 1e-9 && all(abs(stats::coef(misses)[-1]) > 0.1)
    terms <- names(stats::coef(fitted$fit))
    has_terms <- "log(x1)" %in% terms && any(c("x2 * x3", "x3 * x2") %in% terms)
    answer_row(run, fitted, found, has_terms)
  }))
}

outcome_noise_protocol <- function(runs = 10, seed = 0) {
  cases <- expand.grid(
    rows = c(60, 300), columns = c(5, 20), outcome = c("times", "classes", "ordered"),
    stringsAsFactors = FALSE
  )
  cases$runs <- runs
  cases$constant <- mapply(function(rows, columns, outcome) {
    sum(vapply(seq_len(runs), function(run) {
      data <- noise_data(rows, columns, run, seed)
      fitted <- if (outcome == "times") {
        timed_cox(with_times(data[names(data) != "y"], 0, 2 * rows / 3))
      } else {
        classes <- cut(data$y, stats::qnorm(0:4 / 4), ordered_result = outcome == "ordered")
        timed_fit(replace(data, "y", list(classes)))
      }
      fitted$star$core == "0"
    }, NA))
  }, cases$rows, cases$columns, cases$outcome)
  cases
}

# One hazard, read as times, as whether the event happened, and as five classes. Memory is how far
# the peak of a new process rises during the fit, and needs Linux.
outcome_cost <- function(outcome, rows, seed) {
  set.seed(seed)
  data <- clinic_rows(rows)
  eta <- planted_hazard(data)
  times <- with_times(data, eta, 0.6 * rows)
  scores <- cbind(0, eta, -eta, data$x2, 0.03 * (data$x4 - 55)) - log(stats::rexp(5 * rows))
  data$y <- factor(if (outcome == "classes") max.col(scores) else times$event)
  peak_mb <- function() {
    status <- readLines("/proc/self/status")
    as.double(gsub("[^0-9]", "", grep("VmHWM", status, value = TRUE))) / 1024
  }
  loadNamespace("survival")
  before <- peak_mb()
  run <- if (outcome == "times") timed_cox(times) else timed_fit(data)
  data.frame(outcome, rows, seed, cpu_s = run$cpu_s, memory_mb = round(peak_mb() - before))
}

outcome_cost_protocol <- function(rows = c(1000, 10000, 100000), seeds = 1:3) {
  cases <- expand.grid(
    outcome = c("binomial", "times", "classes"), rows = rows, seed = seeds, stringsAsFactors = FALSE
  )
  do.call(rbind, .mapply(function(...) {
    callr::r(function(...) {
      source("inst/bench/nsgp-outcomes-protocol.R")
      outcome_cost(...) # nolint: object_usage_linter.
    }, list(...))
  }, cases, NULL))
}
