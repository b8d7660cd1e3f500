#' Simulate respondents
#'
#' Invents answers from people whose phi is known. Use it to rehearse an analysis, or to see how
#' many respondents a survey needs before [fit_phi()] finds the coefficients again.
#'
#' For a formula whose phi, as a share clipped to 0 to 1, is `p`, an answer is right with
#' probability `0.25 + 0.75 * p`, and its confidence is drawn so that the expected score is `p`.
#' Expertise is drawn at random and has no effect.
#'
#' @param questions A data frame from [survey_generate()].
#' @param respondents A whole number: how many people. Each answers eight questions.
#' @param model The true phi, in any form that [phi_score()] accepts. `NULL` is the published one.
#' @return A data frame of answers, with the columns of [survey_answers()].
#' @family survey functions
#' @examples
#' set.seed(1)
#' truth <- c(`(Intercept)` = 90, size = -1, n_ops = 0, n_nonarith = -10, n_nested = 0)
#' answers <- survey_simulate(survey_generate(40), respondents = 300, model = truth)
#' fit_phi(answers, solver = "sgd")
#' @export
survey_simulate <- function(questions, respondents = 300, model = NULL) {
  questions <- check_questions(questions)
  respondents <- check_count(respondents, max = 1e6)
  parts <- question_parts(questions)
  asked <- as.vector(replicate(respondents, unlist(lapply(parts, sample, questions_per_part))))
  person <- rep(seq_len(respondents), each = 2 * questions_per_part)
  expertise <- sapply(names(expertise_questions), simplify = FALSE, function(topic) {
    sample(expertise_levels(topic), respondents, replace = TRUE)[person]
  })
  phi <- clamp_to(unname(phi_score(questions$formula, model))[asked] / 100, c(0, 1))
  chance_right <- 0.25 + 0.75 * phi
  correct <- stats::runif(length(asked)) < chance_right
  # A wrong answer is one to three places after the right one.
  offset <- (!correct) * sample.int(3, length(asked), replace = TRUE)
  solution <- match(questions$solution[asked], option_letters)
  data.frame(
    respondent = paste0("simulated-", person), expertise,
    id = as.integer(questions$id[asked]), formula = questions$formula[asked],
    kind = questions$kind[asked], answer = option_letters[(solution + offset - 1) %% 4 + 1],
    correct, confidence = 1L + stats::rbinom(length(asked), 3, phi / chance_right)
  )
}
