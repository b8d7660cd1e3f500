# Other models of at most 10, 20 and 40 rules on the mixed tables: RuleFit from pre, and C5.0's
# rules for classes or Cubist's for numbers. Each of Cubist's rules holds a whole linear model.
#   Rscript inst/bench/aweml-rulebook-peers.R
source("inst/bench/aweml-tabular.R")

limits <- c(10, 20, 40)

# Gaps get the training median or mode, and names and levels are made plain.
for_peers <- function(data) {
  clean <- function(values, train) {
    if (is.numeric(train)) {
      return(replace(as.double(values), is.na(values), stats::median(train, na.rm = TRUE)))
    }
    seen <- names(sort(-table(droplevels(factor(train)))))
    factor(match(values, seen, 1L), seq_along(seen), paste0("l", seq_along(seen)))
  }
  varies <- vapply(data$x, function(values) length(unique(stats::na.omit(values))) > 1, NA)
  # pre fails where one name starts with another.
  names <- sprintf("x%03d", which(varies))
  data[c("x", "new_x")] <- lapply(data[c("x", "new_x")], function(x) {
    as.data.frame(Map(clean, x[varies], data$x[varies]), col.names = names)
  })
  if (is.factor(data$y)) {
    levels(data$y) <- levels(data$new_y) <- paste0("c", seq_len(nlevels(data$y)))
  }
  data
}

scored <- function(model, limit, rules, data, predicted) {
  data.frame(model, limit, rules, skill = skill(data, predicted))
}

# Rules of up to three conditions from 100 trees. Under each limit on its rules and linear terms,
# the lasso's best cross-validated model is taken. pre's quicker trees cannot boost many classes.
rulefit <- function(data) {
  classes <- nlevels(data$y)
  family <- if (classes == 0) "gaussian" else if (classes == 2) "binomial" else "multinomial"
  fit <- pre::pre(
    y ~ ., cbind(data$x, y = data$y),
    family = family, ntrees = 100, learnrate = 0.05, tree.unbiased = classes > 2, nfolds = 3,
    removecomplements = FALSE, dfmax = 2 * max(limits)
  )
  path <- fit$glmnet.fit
  sizes <- path$glmnet.fit$df[match(path$lambda, path$glmnet.fit$lambda)]
  lapply(limits, function(limit) {
    best <- which.min(replace(path$cvm, sizes > limit, Inf))
    predicted <- drop(stats::predict(fit, data$new_x, "response", path$lambda[best]))
    if (classes == 2) predicted <- cbind(1 - predicted, predicted)
    scored("pre", limit, sizes[best], data, predicted)
  })
}

cubist <- function(data, limit) {
  fit <- Cubist::cubist(data$x, data$y, control = Cubist::cubistControl(rules = limit))
  scored("quinlan", limit, nrow(fit$coefficients), data, stats::predict(fit, data$new_x))
}

# C5.0 has no limit on its rules, so its leaves are made larger until it keeps to one.
c50 <- function(data, limit) {
  for (least in 2^(1:10)) {
    fit <- C50::C5.0(data$x, data$y, rules = TRUE, control = C50::C5.0Control(minCases = least))
    if (fit$size <= limit) break
  }
  scored("quinlan", limit, fit$size, data, stats::predict(fit, data$new_x, type = "prob"))
}

write_result(over_tabular(function(data) {
  set.seed(1)
  data <- for_peers(data)
  quinlan <- if (is.factor(data$y)) c50 else cubist
  do.call(rbind, c(rulefit(data), lapply(limits, quinlan, data = data)))
}), "rulebook-peers")
