# The table of the chosen formula and its rivals that print() shows.

is_described <- function(fit, members) {
  fit$choice$rule == "description" && !anyNA(members$description)
}

# A longer formula that is further behind than this only fits noise.
widest_rival_nats <- 5

# The formulas to list, simplest first, each with its `row` of the front or NA.
listed_formulas <- function(fit, members, n) {
  if (!is_described(fit, members)) {
    return(cbind(members, row = seq_len(nrow(members)))[notable_rows(members, n %||% 6), ])
  }
  all <- fit$candidates
  all$row <- ifelse(all$on_front, cumsum(all$on_front), NA)
  all$chosen <- all$row %in% fit$choice$row
  if (!is.null(n)) all <- all[all$on_front, ]
  all[rival_rows(all, n), ]
}

# By default the chosen formula, the best that is half as long, and its nearest rivals: two, or more
# if they are close. Beside a plain formula they are plain too.
rival_rows <- function(members, n) {
  ranked <- order(!members$chosen, members$description)
  if (is.null(n)) {
    star <- members[members$chosen, ]
    if (identical(star[["reading"]], "plain")) ranked <- ranked[members$reading[ranked] == "plain"]
    is_close <- members$description[ranked] <= star$description + widest_rival_nats
    is_shorter <- members$size <= star$size / 2 | members$core == "0"
    shorter <- utils::head(ranked[is_shorter[ranked]], 1)
    ranked <- unique(c(ranked[1], shorter, ranked[is_close | seq_along(ranked) <= 3]))
  }
  sort(utils::head(ranked, min(n %||% 5, length(ranked))))
}

# The chosen formula, the two ends, and then those that gain most on their predecessors.
notable_rows <- function(members, n) {
  gain <- c(Inf, -diff(log(pmax(members$train_loss, .Machine$double.xmin))))
  gain[nrow(members)] <- Inf
  sort(utils::head(order(!members$chosen, -gain), min(n, nrow(members))))
}

format_rivals <- function(fit, listed) {
  loss <- if (has_validation(fit)) listed$validation_loss else listed$train_loss
  behind <- listed$description - listed$description[listed$chosen]
  listed$label <- rival_labels(fit, listed)
  behind[behind < 0 & behind >= -tied_nats] <- 0
  errors <- format_error(loss, fit$family)
  format_members(listed, list(
    error = if (is_too_small_to_square(fit)) format_error_share(listed) else errors,
    behind = if (is_described(fit, listed)) sprintf("%.1f", behind)
  ))
}

longest_rival_label <- 70

# A long sum is told by how it differs from the chosen one.
rival_labels <- function(fit, listed) {
  if (has_class_formulas(fit$family)) {
    return(class_rival_labels(fit, listed))
  }
  labels <- listed$label
  is_long <- nchar(labels) > longest_rival_label & (listed[["reading"]] %||% "") == "plain"
  if (has_structure(fit) || !any(is_long)) {
    return(labels)
  }
  own <- label_terms(labels[listed$chosen], fit)
  has_link <- function(label) !is.null(split_label(label, fit)$scale)
  labels[is_long] <- vapply(labels[is_long], function(label) {
    terms <- label_terms(label, fit)
    same <- function(a, b) make.unique(names(a)) %in% make.unique(names(b))
    changes <- list(without = own[!same(own, terms)], with = terms[!same(terms, own)])
    if (sum(lengths(changes)) > 3 || has_link(label) != has_link(labels[listed$chosen])) {
      link <- if (has_link(label)) " under exp()" else ""
      is_short <- length(terms) < least_tabled_terms
      whole <- sprintf("a sum of %d terms%s", length(terms), link)
      return(if (is_short) label else toString(c(whole, variable_changes(own, terms))))
    }
    # A bare name would read as the whole variable, which both formulas have.
    kept <- all.vars(str2expression(own[same(own, terms)]))
    in_words <- function(texts) ifelse(texts %in% kept, paste("the term", texts), texts)
    describe_changes(lapply(changes, in_words)) %||% "with other constants"
  }, "")
  replace(labels, listed$chosen & is_long, "the formula above")
}

describe_changes <- function(changes) {
  changes <- Filter(length, changes)
  words <- paste(names(changes), vapply(changes, paste, "", collapse = " and "))
  if (length(changes) > 0) toString(words)
}

# In words, unless there are many.
variable_changes <- function(own, terms) {
  used <- lapply(list(own, terms), function(texts) all.vars(str2expression(texts)))
  changes <- list(without = setdiff(used[[1]], used[[2]]), with = setdiff(used[[2]], used[[1]]))
  if (sum(lengths(changes)) <= 3) describe_changes(changes) %||% "in the same variables"
}

# `members` have their `row` of the front. `measures` are further columns of text, or NULL.
format_members <- function(members, measures) {
  rows <- format(ifelse(is.na(members$row), "", members$row), justify = "right")
  numbers <- align_columns(c(
    list(
      paste0(ifelse(members$chosen, "*", " "), rows),
      size = members$size, phi = sprintf("%.1f", members$phi)
    ),
    Filter(Negate(is.null), measures)
  ))
  beside_numbers(numbers, c("formula", members$label))
}
