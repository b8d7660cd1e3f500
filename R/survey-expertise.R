# The four questions on expertise. Each one's levels run from low to high.

expertise_questions <- list(
  frequency = list(
    topic = "Uses formulas",
    question = "How often do you meet formulas in your work or studies?",
    levels = c("Less than weekly", "Weekly", "Almost daily")
  ),
  experience = list(
    topic = "Time in the field",
    question = "How long have you worked or studied in a field that uses mathematics?",
    levels = c("A few months at most", "Up to a year", "One to three years", "Over three years")
  ),
  complexity = list(
    topic = "Usual formulas",
    question = "How complex are the formulas that you usually meet?",
    levels = c("Simple", "Moderately complex", "Complex")
  ),
  fluency = list(
    topic = "Copes with",
    question = "Which formulas do you cope with well?",
    levels = c("Hardly any", "Simple ones", "Complex ones too")
  )
)

expertise_levels <- function(topic) seq_along(expertise_questions[[topic]]$levels)

# The number of respondents at each level, for the topics that `answers` records.
count_expertise <- function(answers) {
  people <- answers[!duplicated(answers$respondent), , drop = FALSE]
  counts <- lapply(intersect(names(expertise_questions), names(people)), function(topic) {
    level <- expertise_levels(topic)
    respondents <- tabulate(match(people[[topic]], level), length(level))
    data.frame(topic, level, respondents)
  })
  do.call(rbind, counts)
}

select_expertise <- function(answers, expertise, call) {
  if (is.null(expertise)) {
    return(answers)
  }
  expertise <- check_expertise(expertise, call)
  check_survey_table(answers, names(expertise), "answers with expertise", "answers", call)
  matches <- Map(`%in%`, answers[names(expertise)], expertise)
  selected <- answers[Reduce(`&`, matches), , drop = FALSE]
  if (nrow(selected) == 0) fail("No respondent has this {.arg expertise}.", call = call)
  selected
}

check_expertise <- function(expertise, call) {
  topics <- names(expertise)
  if (is.null(topics) || !identical(topics, intersect(topics, names(expertise_questions)))) {
    fail(c(
      "{.arg expertise} must be a list of levels, such as {.code list(fluency = 1:2)}.",
      i = "Its names come from {.field {names(expertise_questions)}}, each at most once."
    ), "argument", call)
  }
  for (topic in topics) {
    levels <- expertise_levels(topic)
    if (!is.numeric(expertise[[topic]]) || !all(expertise[[topic]] %in% levels)) {
      wanted <- paste("levels from 1 to", max(levels))
      fail_argument(expertise[[topic]], wanted, paste0("expertise$", topic), call)
    }
  }
  as.list(expertise)
}

# One row for each level of each topic, with the words that describe it.
expertise_wording <- function() {
  rows <- Map(function(topic, question) {
    key <- paste(topic, seq_along(question$levels))
    data.frame(key, heading = question$topic, label = question$levels)
  }, names(expertise_questions), expertise_questions)
  without_row_names(do.call(rbind, rows))
}
