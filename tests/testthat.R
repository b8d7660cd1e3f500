library(testthat)
library(legible)

test_check("legible")
