# NIST's nonlinear regression problems, from the model alone. Needs the package NISTnls.
#
#   Rscript inst/bench/nsgp-nist.R [seed]
source("inst/bench/nsgp-protocol.R")
seed <- as.integer(c(commandArgs(trailingOnly = TRUE), 1)[1])

peaks <- ~ b1 * exp(-b2 * x) + b3 * exp(-(x - b4)^2 / b5^2) + b6 * exp(-(x - b7)^2 / b8^2)
decays <- ~ b1 * exp(-b2 * x) + b3 * exp(-b4 * x) + b5 * exp(-b6 * x)
cubics <- ~ (b1 + b2 * x + b3 * x^2 + b4 * x^3) / (1 + b5 * x + b6 * x^2 + b7 * x^3)
models <- list(
  Bennett5 = ~ b1 * (b2 + x)^(-1 / b3), Chwirut1 = ~ exp(-b1 * x) / (b2 + b3 * x),
  Chwirut2 = ~ exp(-b1 * x) / (b2 + b3 * x), DanielWood = ~ b1 * x^b2,
  ENSO = ~ b1 + b2 * cos(2 * pi * x / 12) + b3 * sin(2 * pi * x / 12) + b5 * cos(2 * pi * x / b4) +
    b6 * sin(2 * pi * x / b4) + b8 * cos(2 * pi * x / b7) + b9 * sin(2 * pi * x / b7),
  Eckerle4 = ~ (b1 / b2) * exp(-0.5 * ((x - b3) / b2)^2), Gauss1 = peaks, Gauss2 = peaks,
  Gauss3 = peaks, Hahn1 = cubics, Kirby2 = ~ (b1 + b2 * x + b3 * x^2) / (1 + b4 * x + b5 * x^2),
  Lanczos1 = decays, Lanczos2 = decays, Lanczos3 = decays,
  MGH09 = ~ b1 * (x^2 + x * b2) / (x^2 + x * b3 + b4), MGH10 = ~ b1 * exp(b2 / (x + b3)),
  MGH17 = ~ b1 + b2 * exp(-x * b4) + b3 * exp(-x * b5), Misra1a = ~ b1 * (1 - exp(-b2 * x)),
  Misra1b = ~ b1 * (1 - (1 + b2 * x / 2)^(-2)), Misra1c = ~ b1 * (1 - (1 + 2 * b2 * x)^(-0.5)),
  Misra1d = ~ b1 * b2 * x * (1 + b2 * x)^(-1), Nelson = ~ b1 - b2 * x1 * exp(-b3 * x2),
  Ratkowsky2 = ~ b1 / (1 + exp(b2 - b3 * x)), Ratkowsky3 = ~ b1 / (1 + exp(b2 - b3 * x))^(1 / b4),
  Roszman1 = ~ b1 - b2 * x - atan(b3 / (x - b4)) / pi, Thurber = cubics
)

certified_squares <- function(name) {
  lines <- readLines(system.file("original", paste0(name, ".dat"), package = "NISTnls"))
  as.numeric(sub(".*:", "", grep("Residual Sum of Squares", lines, value = TRUE)))
}

solve_problem <- function(name) {
  data <- get(utils::data(list = name, package = "NISTnls", envir = environment()))
  if (name == "Nelson") data$y <- log(data$y)
  set.seed(seed)
  cpu_s <- cpu_seconds(fit <- nsgp(y ~ ., data, template = models[[name]], threads = 1))
  error <- abs(sum(residuals(fit)^2) / certified_squares(name) - 1)
  data.frame(name, digits = min(11, -log10(error)), cpu_s)
}

result <- do.call(rbind, lapply(names(models), solve_problem))
store_result(result, "nsgp-nist")
cat(sum(result$digits >= 6 & result$cpu_s <= 5), "of", nrow(result), "to 6 digits within 5 s\n")
