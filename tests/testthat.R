# Or else processx hides the end of forked workers, and R waits for them when it quits.
Sys.setenv(PROCESSX_NOTIFY_OLD_SIGCHLD = "true")

library(testthat)
library(legible)

test_check("legible")
