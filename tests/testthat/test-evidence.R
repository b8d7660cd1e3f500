evidence_of <- function(data, weights = NULL, ...) row_evidence(data[-1], data[[1]], weights, ...)
titanic_table <- function() subset(as.data.frame(Titanic), Freq > 0)[c(4, 1:3, 5)]

test_that("rows are numbered as their pasted values are", {
  set.seed(1)
  columns <- list(sample(c(1.5, NA, 3), 200, TRUE), factor(sample(letters[1:4], 200, TRUE)))
  text <- do.call(paste, columns)
  expect_identical(row_numbers(columns, 200), match(text, unique(text)))
})

test_that("the scale of plain weights changes nothing", {
  for (scale in c(1e-3, 1, 100)) {
    evidence <- evidence_of(trees, scale * 1:31)
    expect_equal(evidence$observations, 31)
    expect_equal(evidence$effective, sum(1:31)^2 / sum((1:31)^2))
  }
})

test_that("copies add no evidence, however they are spelt", {
  set.seed(1)
  noise <- data.frame(y = factor(runif(500) < 0.3), x = runif(500))
  expect_equal(evidence_of(noise, rep(2, 500))$effective, 500)
  drawn <- sample.int(500, replace = TRUE)
  expect_equal(evidence_of(noise[drawn, ])$observations, length(unique(drawn)))
  counts <- tabulate(drawn, 500)
  expect_equal(
    evidence_of(noise[counts > 0, ], counts[counts > 0], TRUE)$effective,
    evidence_of(noise[drawn, ])$effective
  )
  expect_equal(evidence_of(cars[rep(1:50, 5), 2:1])$observations, nrow(unique(cars)))
})

test_that("rows that agree by chance count in full", {
  table <- titanic_table()
  expect_equal(evidence_of(table[1:4], table$Freq)$effective, 2201)
  expect_equal(evidence_of(table[rep(1:24, table$Freq), 1:4])$effective, 2201)
  expect_equal(evidence_of(InsectSprays)$effective, 72)
  set.seed(1)
  dose <- rep(1:40, 30)
  steep <- data.frame(y = factor(runif(1200) < plogis(dose - 20)), dose)
  expect_equal(evidence_of(steep)$effective, 1200)
})

test_that("folds and subsamples keep clusters together, and share out counts", {
  set.seed(1)
  chicks <- read_training(
    weight ~ ., ChickWeight, NULL, NULL, rlang::quo(NULL), FALSE, TRUE, cluster = "Chick"
  )
  expect_named(chicks$x, c("Time", "Diet"))
  evidence <- training_evidence(chicks)
  held <- cbind(fold_weights(evidence, 5, list(chicks$y)), subsample_weights(evidence, 0.5))
  by_chick <- rowsum(held, ChickWeight$Chick) / as.vector(rowsum(rep(1, 578), ChickWeight$Chick))
  expect_setequal(by_chick, 0:1)
  expect_equal(colSums(by_chick), c(rep(10, 5), 25))

  table <- titanic_table()
  evidence <- evidence_of(table[1:4], table$Freq)
  held <- fold_weights(evidence, 4, table)
  expect_equal(rowSums(held), table$Freq)
  expect_lt(max(abs(held - table$Freq / 4)), 1)
  part <- subsample_weights(evidence, 0.5, table$Survived)
  expect_equal(as.vector(rowsum(part, table$Survived)), c(745, 355))
  expect_equal(evidence_part(evidence, part)$observations, 1100)
})

test_that("a bad cluster is refused", {
  read <- function(cluster) {
    read_training(dist ~ ., cars, NULL, NULL, rlang::quo(NULL), FALSE, TRUE, cluster = cluster)
  }
  expect_error(read("driver"), "must name a column")
  expect_error(read(1:3), "a label for each row")
  expect_error(read(c(NA, 2:50)), "missing on 1 row")
  expect_error(read(rep(1, 50)), "at least 2")
})
