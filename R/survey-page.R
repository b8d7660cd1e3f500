#' Write a survey as a web page
#'
#' Writes one HTML file to put on any web server. It fits a phone and works by keyboard. On a
#' computer it also works as an attachment, with no network; phones preview attachments without
#' running them, so send those a link.
#'
#' Each respondent answers four questions on expertise and eight drawn at random from `questions`,
#' with a confidence for each. At the end the answers are saved as a small CSV file, which the
#' respondent sends to you for [survey_read()]; the page itself sends nothing. Several people can
#' share a device: every screen says whose answers it shows and offers a fresh start, and the
#' browser keeps each person's answers until they remove them.
#'
#' The page never says which answers are right, and its source holds no list of them. Each option
#' has an opaque code, from which [survey_read()] marks the answer. That keeps honest people honest;
#' it would not stop someone who runs this package on the codes, or on the formula.
#'
#' Formulas are MathML, which needs a browser from 2023 or later, but no maths font.
#'
#' @param questions A data frame from [survey_generate()], of at least four formulas.
#' @param path A string: the file to write. One that exists is replaced.
#' @param title A string: the page's heading.
#' @param contact `NULL`, or a string that says where to send the file, such as an email address.
#' @param introduction `NULL`, or a character vector of paragraphs for the first screen, such as
#'   what the answers will be used for. Like `title` and `contact`, it is shown as plain text.
#' @param ask_name `TRUE` offers a box for a name, which may be left empty; `FALSE` does not.
#' @return `path`, invisibly.
#' @family survey functions
#' @examples
#' set.seed(1)
#' path <- tempfile(fileext = ".html")
#' survey_page(survey_generate(8), path, contact = "survey@example.org")
#' if (interactive()) browseURL(path)
#' @export
survey_page <- function(questions, path, title = "How readable are these formulas?",
                        contact = NULL, introduction = NULL, ask_name = TRUE) {
  call <- rlang::current_env()
  questions <- check_questions(questions)
  question_parts(questions)
  path <- check_string(path)
  title <- check_string(title)
  contact <- check_string(contact %||% "the person who asked you to take part", "contact")
  if (!is.null(introduction) && (!is.character(introduction) || anyNA(introduction))) {
    fail_argument(introduction, "NULL or a character vector", "introduction", call)
  }
  local_plain_numbers()
  survey <- survey_identifier(questions)
  page <- fill_page_template(list(
    title = escape_html(title),
    contact = escape_html(contact),
    introduction = sprintf("<p>%s</p>", escape_html(introduction)),
    name_hidden = if (check_flag(ask_name)) "" else " hidden",
    survey = survey,
    version = answer_format_version,
    per_part = questions_per_part,
    expertise = unlist(Map(expertise_html, names(expertise_questions), expertise_questions)),
    questions = vapply(split(questions, seq_len(nrow(questions))), question_html, "", survey),
    style = read_page_part("page.css"),
    script = unlist(lapply(page_scripts, read_page_part))
  ))
  write_page(page, path, call)
  invisible(path)
}

page_scripts <- paste0(
  c("questions", "records", "state", "file", "formula", "screens", "page"), ".js"
)

read_page_part <- function(name) readLines(system.file("survey", name, package = "legible"))

# In one pass, so that a placeholder inside the user's text is left as it is.
fill_page_template <- function(fields) {
  pieces <- strsplit(paste(read_page_part("page.html"), collapse = "\n"), "\\{\\{|\\}\\}")[[1]]
  is_field <- seq_along(pieces) %% 2 == 0
  pieces[is_field] <- vapply(fields[pieces[is_field]], paste, "", collapse = "\n")
  paste(pieces, collapse = "")
}

write_page <- function(page, path, call) {
  if (!nzchar(path)) fail_argument(path, "the name of a file", "path", call)
  failure <- rlang::catch_cnd(writeLines(page, path, useBytes = TRUE), c("warning", "error"))
  if (!is.null(failure)) {
    fail(c("Cannot write to {.file {path}}.", x = "{conditionMessage(failure)}"), call = call)
  }
}

escape_html <- function(text) {
  text <- enc2utf8(as.character(text))
  entities <- c("&" = "&amp;", "<" = "&lt;", ">" = "&gt;", "\"" = "&quot;")
  for (sign in names(entities)) text <- gsub(sign, entities[[sign]], text, fixed = TRUE)
  text
}

choices_html <- function(legend, name, values, labels, class = "choices", attributes = "") {
  inputs <- sprintf(
    '<label><input type="radio" name="%s" value="%s"%s required><span>%s</span></label>',
    name, values, attributes, labels
  )
  sprintf(
    '<fieldset><legend>%s</legend><div class="%s">%s</div></fieldset>',
    legend, class, paste(inputs, collapse = "")
  )
}

expertise_html <- function(topic, question) {
  choices_html(question$question, topic, seq_along(question$levels), question$levels)
}

question_html <- function(question, survey) {
  options <- unlist(question[option_letters])
  labels <- switch(question$kind,
    graph = vapply(options, graph_svg, ""),
    value = typeset_minus(escape_html(options)),
    property = escape_html(options)
  )
  codes <- answer_code(
    survey, question$id, question$kind, question$formula,
    option_letters, option_letters == question$solution
  )
  choices <- choices_html(
    question_prompt(question), "answer", option_letters, labels,
    class = paste("choices", question$kind), attributes = sprintf(' data-code="%s"', codes)
  )
  about <- escape_html(question[c("id", "kind", "formula")])
  paste0(
    '<template data-id="', about[1], '" data-kind="', about[2], '" data-formula="', about[3], '">',
    '<header><div class="formula">', formula_mathml(question$formula), "</div>",
    '<p class="too-wide note" hidden>Scroll the formula sideways to see all of it.</p></header>',
    choices, "</template>"
  )
}

question_prompt <- function(question) {
  if (question$kind == "graph") {
    return("Which graph shows this formula?")
  }
  inputs <- split_question_inputs(question$inputs)
  variables <- mathml_variable(names(inputs))
  settings <- math_tag("math", variables, "<mo>=</mo>", math_tag("mn", inputs))
  if (question$kind == "value") {
    return(sprintf("Which number is closest to its value when %s?", toString(settings)))
  }
  ends <- typeset_minus(survey_number(as.numeric(inputs[1]) + c(-1, 1)))
  sprintf(
    "Which is true as %s goes from %s to %s, ends included%s?",
    math_tag("math", variables[1]), ends[1], ends[2],
    if (length(inputs) > 1) paste(", with", toString(settings[-1])) else ""
  )
}
