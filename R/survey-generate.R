#' Generate questions for a survey
#'
#' Draws distinct random formulas and asks two multiple-choice questions about each, as the paper's
#' survey did. [set.seed()] fixes the result.
#'
#' Formulas are random trees of depth up to 4 over `+ - * / ^ sqrt sin cos`, simplified. A quarter
#' each have one, two, three and four variables. There are three kinds of question:
#'
#' * `"graph"`, for one variable: which of four graphs on -10 to 10 is the formula's?
#' * `"value"`, for several: which number is closest to its value at the given inputs?
#' * `"property"`, for all: as the first variable moves by up to 1 either way from its input, is
#'   the function always defined, bounded, zero somewhere or negative somewhere?
#'
#' The first two measure simulatability and the third decomposability. Every question has exactly
#' one right answer. Properties are settled by interval arithmetic or by a point that shows them,
#' graphs must differ visibly, and a value or property must be the same whether or not 3.14 is
#' read as pi. A formula for which that cannot be established is replaced by another.
#'
#' @param n A whole number: how many formulas.
#' @return A data frame of `2 * n` questions, which [saveRDS()] or [write.csv()] can keep. Rows may
#'   be left out, but not edited.
#'
#' * `id` and `formula`: the formula's number and text.
#' * `kind`: as above.
#' * `inputs`: text such as `"x1 = 3, x2 = 0.4"`.
#' * `a`, `b`, `c`, `d`: the options, as text. For a graph, the formula that is drawn.
#' * `solution`: the letter of the right option.
#' * `version` and `checksum`: the format's version, and a guard against changes to the row.
#' @family survey functions
#' @examples
#' set.seed(1)
#' questions <- survey_generate(4)
#' questions[c("formula", "kind", "inputs", "solution")]
#' @export
survey_generate <- function(n = 200) {
  n <- check_count(n, max = 1e5)
  local_plain_numbers()
  report <- progress_reporter("Writing questions")
  variable_counts <- rep_len(1:4, n)
  tried <- new.env(parent = emptyenv())
  pairs <- lapply(seq_len(n), function(id) {
    if (!is.null(report)) report(id / n)
    question_pair(variable_counts[id], tried)
  })
  questions <- data.frame(
    id = rep(seq_len(n), each = 2), do.call(rbind, pairs), version = question_format_version
  )
  questions$checksum <- question_checksums(questions)
  questions
}

# A matrix of text: one formula's simulatability question, then its decomposability question.
# The environment `tried` remembers formulas, so that none is used twice.
question_pair <- function(variable_count, tried) {
  variables <- survey_variables(variable_count)
  repeat {
    formula <- random_survey_formula(variable_count)
    if (!is.null(tried[[formula]])) next
    tried[[formula]] <- TRUE
    expr <- str2lang(formula)
    property <- first_clear_question(property_question, expr, variables)
    if (is.null(property)) next
    simulation <- if (variable_count == 1) {
      unless_unclear(graph_question(formula))
    } else {
      first_clear_question(value_question, expr, variables)
    }
    if (!is.null(simulation)) {
      return(rbind(question_fields(simulation, formula), question_fields(property, formula)))
    }
  }
}

first_clear_question <- function(builder, ...) {
  for (attempt in 1:4) {
    question <- unless_unclear(builder(...))
    if (!is.null(question)) break
  }
  question
}

question_fields <- function(question, formula) {
  order <- sample.int(4)
  inputs <- sprintf("%s = %s", names(question$inputs), survey_number(unlist(question$inputs)))
  c(
    formula = formula, kind = question$kind, inputs = toString(inputs),
    stats::setNames(question$options[order], option_letters),
    solution = option_letters[order == 1]
  )
}

# The inverse of the `inputs` field: the numbers as text, named by their variables.
split_question_inputs <- function(inputs) {
  parts <- matrix(strsplit(inputs, " = |, ")[[1]], nrow = 2)
  stats::setNames(parts[2, ], parts[1, ])
}
