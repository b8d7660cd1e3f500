# One shape for many groups.
#
#   Rscript inst/bench/nsgp-groups.R laws [seed]   8 laws, with 10 groups of 30 rows and 1% noise
#   Rscript inst/bench/nsgp-groups.R real          three measured sets
#   Rscript inst/bench/nsgp-groups.R scaling       from 100 to 1000 groups
#   Rscript inst/bench/nsgp-groups.R proposers     the laws without each proposer for groups
source("inst/bench/nsgp-answer-protocol.R")
arguments <- c(commandArgs(trailingOnly = TRUE), 0)

# The noise is a share of each group's own standard deviation. A group's constants may be `known`,
# as further columns.
draw_groups <- function(law, groups, rows = 30, known = FALSE) {
  ranges <- strsplit(strsplit(law$per_group_parameters, " ")[[1]], ":")
  do.call(rbind, lapply(seq_len(groups), function(group) {
    values <- stats::setNames(lapply(ranges, draw_variable, 1), vapply(ranges, `[`, "", 1))
    law$formula <- deparse1(do.call(substitute, list(str2lang(law$formula), values)))
    data <- anonymous(draw_law(law, rows))
    if (known) data[paste0("z", seq_along(values))] <- values
    clean <- data$y
    data$y <- clean + stats::rnorm(rows, sd = 0.01 * stats::sd(clean))
    cbind(data, group, clean)
  }))
}

fit_groups <- function(data, ...) timed_fit(data[names(data) != "clean"], group = "group", ...)

# The core must be the law in every group, starting from that group's own constants.
is_the_grouped_law <- function(run, law, data) {
  constants <- legible:::front_table(run$fit)$constants[[run$fit$choice$row]]
  model <- str2lang(legible:::front_table(run$fit)$model[run$fit$choice$row])
  size <- formula_features(law$formula)$size
  run$star$size <= size + 4 && all(vapply(unique(data$group), function(group) {
    values <- Map(function(shared, own) c(own[group], shared)[1], constants$value, constants$groups)
    names(values) <- constants$name
    core <- deparse1(do.call(substitute, list(model, values)), control = "digits17")
    own <- data[data$group == group, ]
    is_the_law(list(core = core, size = 0), size, own, own$clean)
  }, NA))
}

on_laws <- function(seed, groups = 10, rows = 30, known = FALSE, ...) {
  laws <- read_outside("laws/grouped.csv")
  do.call(rbind, lapply(seq_len(nrow(laws)), function(index) {
    set.seed(1000 * seed + index)
    data <- draw_groups(laws[index, ], groups, rows, known)
    run <- fit_groups(data, ...)
    answer_row(laws$name[index], run,
      found = is_the_grouped_law(run, laws[index, ], data),
      miss = sqrt(mean((stats::fitted(run$fit) - data$clean)^2)) / stats::sd(data$clean)
    )
  }))
}

# The same 300 rows: in a few large groups, and in pairs with known constants. `miss` is the
# geometric mean of the error against the values without noise.
without_proposers <- function() {
  names <- c("groups_alone", "groups_pooled")
  designs <- data.frame(rows = c(30, 2), known = c(FALSE, TRUE))
  cases <- merge(data.frame(off = c("", names)), designs)
  cbind(cases, do.call(rbind, Map(function(off, rows, known) {
    control <- nsgp_control()
    control$tuning <- list(off = intersect(off, names))
    runs <- on_laws(3, 300 / rows, rows, known, control = control)
    c(miss = exp(mean(log(runs$miss))), cpu_s = sum(runs$cpu_s))
  }, cases$off, cases$rows, cases$known, USE.NAMES = FALSE)))
}

on_real_sets <- function() {
  do.call(rbind, lapply(c("absorption", "nikuradse", "supernovae"), function(name) {
    data <- read_outside(sprintf("grouped/%s.csv", name))
    names(data)[names(data) == "r_k"] <- "group"
    set.seed(1)
    run <- fit_groups(data)
    answer_row(name, run, groups = length(unique(data$group)), r2 = summary(run$fit)$r_squared)
  }))
}

on_many_groups <- function() {
  law <- list(
    formula = "a * exp(-k * t)", variables = "t:0:5", per_group_parameters = "a:1:3 k:0.4:1"
  )
  do.call(rbind, lapply(c(100, 300, 1000), function(groups) {
    set.seed(1)
    run <- fit_groups(draw_groups(law, groups))
    answer_row("decay", run, groups, fit_mb = as.numeric(utils::object.size(run$fit)) / 2^20)
  }))
}

switch(arguments[1],
  laws = store_result(on_laws(as.integer(arguments[2])), "nsgp-groups"),
  proposers = store_result(without_proposers(), "nsgp-groups-proposers"),
  real = store_result(on_real_sets(), "nsgp-groups-real"),
  scaling = store_result(on_many_groups(), "nsgp-groups-scaling")
)
