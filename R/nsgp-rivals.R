# The user's starting formulas, judged beside the chosen one.

# For each start, as it was `written`, its best refit among the candidates. NULL if there is none.
new_rivals <- function(candidates, starts, earlier) {
  own <- candidates[candidates$start > 0, ]
  own <- own[order(own$start, own$description), ]
  own <- own[!duplicated(own$start), ]
  own$written <- starts[own$start]
  rivals <- rbind(own[c("written", rival_columns)], earlier)
  rivals <- rivals[!duplicated(rivals$written), ]
  if (nrow(rivals) > 0) new_table(rivals, nrow(rivals))
}

rival_columns <- c("formula", "label", "size", "train_loss", "validation_loss", "description")

written_starts <- function(start, starts) {
  if (is.character(start)) unname(start) else vapply(starts, deparse1, "", backtick = TRUE)
}

# With how many nats each is `behind` the chosen formula.
rivals_table <- function(fit) {
  rivals <- fit[["rivals"]]
  if (!is.null(rivals)) {
    rivals$behind <- rivals$description - front_table(fit)$description[fit$choice$row]
    rivals
  }
}

describe_rivals <- function(fit) {
  rivals <- rivals_table(fit)
  unlist(lapply(seq_len(NROW(rivals)), function(row) {
    rival <- rivals[row, ]
    loss <- if (has_validation(fit)) rival$validation_loss else rival$train_loss
    verdict <- if (rival$behind < 2) {
      "The search found nothing clearly better."
    } else if (rival$behind < widest_rival_nats) {
      "The chosen formula is somewhat better."
    } else {
      "The chosen formula is clearly better."
    }
    error <- sprintf("Its error is %s, and it", format_error(loss, fit$family))
    c(
      "", paste("Your formula:", rival$written),
      paste("  refitted:", format_equation(fit, rival$label)),
      wrap_sentences(indent = 2, sprintf(
        "%s is %.1f nats behind. %s", if (is_too_small_to_square(fit)) "It" else error,
        max(rival$behind, 0), verdict
      ))
    )
  }))
}

is_rivals <- function(x) {
  has_columns(x, c("written", "label"), is.character) && has_columns(x, "description", is.numeric)
}
