# All that differs, outside the C++ search, between the default method and the paper's.

search_method <- function(control) search_methods[[control$method]]

search_methods <- list(
  default = list(
    title = "The default formula search", most_islands = 1024, validation = NULL,
    splits_single_rows = FALSE, only_least_squares = FALSE, takes_knowledge = TRUE,
    protected = character(), has_baseline = TRUE, has_descriptions = TRUE, keeps_population = FALSE,
    most_rows = 16384, checks_levels = TRUE
  ),
  paper = list(
    title = "The paper's NSGP", most_islands = 1, validation = 0.2,
    splits_single_rows = TRUE, only_least_squares = TRUE, takes_knowledge = FALSE,
    protected = c("/" = "protected_div", log = "protected_log"), has_baseline = FALSE,
    has_descriptions = FALSE, keeps_population = TRUE, most_rows = 1e10, checks_levels = FALSE
  )
)
