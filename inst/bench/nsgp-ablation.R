# What each move and proposer of the evolution is worth.
#
#   Rscript inst/bench/nsgp-ablation.R DESIGN FOLDER ROUND...   adds those rounds' runs to FOLDER
#   Rscript inst/bench/nsgp-ablation.R store FOLDER             writes nsgp-ablation.csv
#
# A round searches each problem once, with the evolution alone. Each name of the design is switched
# off at random, and so is half of the population. One regression then gives every name's worth:
# the percentage more work that would make up for it, less the time that it takes, and the
# percentage points of laws that it solves. The problems are those of the Noisy, Exact and Black box
# protocols that are not kept out of tuning. A round takes 15 to 70 CPU seconds.

source("inst/bench/nsgp-answer-protocol.R")

engine <- asNamespace("legible")
arguments <- commandArgs(trailingOnly = TRUE)

# Some names find whole laws at the start, some act only once a population has converged, and one
# only in a large population. nsgp-groups.R measures those for groups.
known <- grep("^groups_", engine$cpp_proposers(), value = TRUE, invert = TRUE)
early <- intersect(c("products", "monomial"), known)
late <- grep("_outcome$|separation|poles", known, value = TRUE)
designs <- list(
  start = list(switches = early, off = late, chance = 0.5, generations = 10, population = 120),
  short = list(
    switches = setdiff(known, c(early, late, "small_start")), off = c("products", late),
    chance = 0.3, generations = 30, population = 120
  ),
  long = list(switches = late, chance = 0.4, generations = 300, population = 120),
  large = list(switches = "small_start", chance = 0.5, generations = 8, population = 1000)
)

problem <- function(protocol, name, data, family) {
  input <- engine$read_training(y ~ ., data, NULL, NULL, rlang::quo(NULL), FALSE, TRUE)
  setup <- list(
    blueprint = list(intercept = TRUE), objective = engine$check_objective("phi"),
    variables = engine$search_variables(input$blueprint$predictors, input$x),
    family = engine$check_family(family), control = nsgp_control()
  )
  rows <- engine$split_rows(list(held_out = raw()), input, NULL)
  list(protocol = protocol, name = name, setup = setup, rows = rows)
}

# `path` is the mean, over the generations, of the logarithm of the least error.
evolve_without <- function(off, problem, generations, population = 120) {
  run <- list(
    control = nsgp_control(population, generations, settle = FALSE), threads = 1,
    began = engine$elapsed_seconds()
  )
  run$control$tuning <- list(off = as.character(off))
  tables <- lapply(problem$rows[c("training", "validation")], engine$engine_table, problem$setup)
  settings <- engine$engine_settings(problem$setup, run, problem$rows)
  settings$seeks_law <- problem$protocol == "exact"
  given <- list(starts = engine$no_tokens, survivors = engine$no_tokens, explorations = 0)
  cpu_s <- cpu_seconds(
    result <- engine$cpp_nsgp(tables, problem$setup$variables, settings, given, NULL)
  )
  errors <- result$history$error
  c(
    path = mean(log(errors[pmin(0:generations + 1, length(errors))])), cpu_s = cpu_s,
    description = min(result$candidates$description), evolved = min(errors) <= 1e-24,
    solved = min(result$candidates$training$share) < 1e-22
  )
}

ablated_run <- function(problem, design) {
  names <- c(design$switches, "half")
  is_off <- stats::setNames(stats::runif(length(names)) < design$chance, names)
  off <- c(design$off, intersect(design$switches, names[is_off]))
  population <- design$population / (1 + is_off[["half"]])
  result <- evolve_without(off, problem, design$generations, population)
  data.frame(problem[c("protocol", "name")], t(result), t(is_off))
}

tuning_laws <- function(laws) split(laws, seq_len(nrow(laws)))[!is_kept_out(seq_len(nrow(laws)))]

black_box_problems <- function() {
  sets <- black_box_sets()
  lapply(sets[!is_kept_out(seq_along(sets))], function(name) {
    data <- utils::head(black_box_splits(name, 7)[[1]]$training, 128)
    problem("black_box", name, data, "gaussian")
  })
}

# Each problem has the same rows in every round.
problems <- function(design) {
  set.seed(7)
  feynman <- read_outside("feynman.csv")
  feynman <- feynman[formula_features(feynman$formula)$size <= 12, ]
  feynman$is_relative <- seq_len(nrow(feynman)) %% 2 == 0
  noisy <- lapply(tuning_laws(feynman), function(law) {
    data <- anonymous(draw_law(law, 60))
    spread <- if (law$is_relative) abs(data$y) else stats::sd(data$y)
    data$y <- data$y + stats::rnorm(60, sd = 0.05 * spread)
    problem("noisy", law$name, data, if (law$is_relative) "relative" else "gaussian")
  })
  laws <- lapply(sprintf("laws/%s.csv", c("realistic", "erbench", "bonus")), read_outside)
  laws <- do.call(c, lapply(laws, tuning_laws))
  exact <- lapply(laws, function(law) {
    problem("exact", law$name, anonymous(draw_law(law, 100)), "relative")
  })
  if (design == "start") {
    return(exact)
  }
  if (design == "large") {
    return(black_box_problems())
  }
  # Laws that the first formulas hit say nothing about the rest.
  off <- c(late, if (design == "short") "products")
  first <- vapply(exact, function(one) evolve_without(off, one, 20)[c("path", "solved")], c(0, 0))
  if (design == "long") {
    sizes <- formula_features(vapply(laws, `[[`, "", "formula"))$size
    return(exact[!first["solved", ] & sizes <= 40])
  }
  c(noisy, exact[first["path", ] > log(1e-23)], black_box_problems())
}

# A law is judged by how soon its error falls. Noisy data is judged by that and by the description.
worth <- function(runs, protocol, switches) {
  by_problem <- function(values, f) stats::ave(values, runs$protocol, runs$name, FUN = f)
  score <- function(values) stats::qnorm((rank(signif(values, 6)) - 0.5) / length(values))
  loss <- by_problem(runs$path, score)
  loss <- ifelse(runs$protocol == "exact", loss, (loss + by_problem(runs$description, score)) / 2)
  effects <- function(values) {
    stats::coef(summary(stats::lm(values ~ ., runs[c(switches, "half")])))[-1, 1:2]
  }
  losses <- effects(loss)
  centred <- function(values) by_problem(values, function(own) own - mean(own))
  times <- effects(centred(log(runs$cpu_s + 1e-3)))[, 1]
  solved <- 100 * effects(centred(runs$solved))
  half <- length(switches) + 1
  work <- losses[-half, , drop = FALSE] / losses[half, 1] + cbind(-times[-half] / times[half], 0)
  data.frame(
    protocol, runs = nrow(runs), name = switches, worth = 100 * log(2) * work[, 1],
    se = 100 * log(2) * work[, 2], solved = -solved[-half, 1], solved_se = solved[-half, 2]
  )
}

design_worth <- function(design, folder) {
  runs <- do.call(rbind, lapply(dir(folder, design, full.names = TRUE), readRDS))
  parts <- split(runs, runs$protocol)
  if (length(parts) > 1) parts$all <- runs
  switches <- setdiff(names(Filter(is.logical, runs)), "half")
  cbind(design, do.call(rbind, Map(worth, parts, names(parts), list(switches))))
}

if (arguments[1] == "store") {
  run <- unique(sub("[0-9]+[.]rds", "", dir(arguments[2])))
  store_result(do.call(rbind, lapply(run, design_worth, arguments[2])), "nsgp-ablation")
} else {
  design <- match.arg(arguments[1], names(designs))
  all <- problems(design)
  for (round in as.integer(arguments[-(1:2)])) {
    set.seed(round)
    runs <- do.call(rbind, lapply(all, ablated_run, designs[[design]]))
    saveRDS(runs, file.path(arguments[2], paste0(design, round, ".rds")))
  }
}
