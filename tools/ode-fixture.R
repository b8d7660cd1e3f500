# Stores fitted systems in the current format, with what they should give when a later release opens
# them. Run it once for each new format version; the fixtures of released versions never change.
library(legible)
source("tests/testthat/helper-ode.R")

set.seed(1)
tank <- simulate_system(quote(2 * t / 30 - 0.3 * level), c(level = 5), 0:29, noise = 0.02)
tank <- data.frame(day = as.Date("2021-01-01") + tank$t, level = tank$level, inflow = tank$t / 30)
fits <- list(
  epidemic = nsgp_ode(cbind(s, i) ~ 1, epidemic(0.05, 0:30), time = "t"),
  drug = nsgp_ode(conc ~ 1, Theoph[Theoph$Subject %in% 1:3, ],
    time = "Time", group = "Subject", template = oral_template,
    initial = list(gut = ~Dose, conc = 0)
  ),
  tank = nsgp_ode(level ~ inflow, tank, time = "day")
)
requests <- list(
  epidemic = list(times = c(0, 5, 40), initial = c(s = 0.8, i = 0.1), interval = "confidence"),
  drug = list(times = c(1, 30), interval = "prediction"),
  tank = list(newdata = data.frame(day = as.Date("2021-02-01") + 0:2, inflow = 0))
)
stored <- Map(function(fit, request) {
  predicted <- do.call(predict, c(list(fit), request))
  list(fit = fit, request = request, predicted = predicted, constants = tidy(fit))
}, fits, requests)
path <- sprintf("tests/testthat/fixtures/ode-format-%d.rds", fits[[1]]$format_version)
saveRDS(stored, path, compress = "xz")
