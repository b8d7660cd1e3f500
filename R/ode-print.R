#' Print a system of differential equations
#'
#' Shows the chosen equations, the noise, the error of a forecast, and the nearest rivals. Numbers
#' have the fewest digits that keep the fit. A constant that differs by series is written as in
#' `b1[subject]`.
#'
#' For the forecast, the constants and initial states are fitted again without the last fifth of
#' each series, which they then predict. The error is the root mean square, beside that of carrying
#' the last earlier value on. The terms were chosen on all the rows, so a forecast beyond the data
#' is somewhat less certain. In the table, `forecast` is the error as a share of each state's
#' standard deviation, averaged over the states.
#'
#' `behind` is as in [print.nsgp()]. A rival shows only the equations in which it differs. The print
#' says that the series cannot tell a rival from the chosen system if it is under 2 nats behind, or
#' fits within 2 nats with no more constants.
#'
#' @param x A fit from [nsgp_ode()].
#' @param n The most systems to list, up to 6, or `NULL` for the chosen one and its nearest rivals.
#' @param ... Not used.
#' @return `x`, invisibly.
#' @examples
#' set.seed(1)
#' fit <- nsgp_ode(height ~ 1, Loblolly, time = "age", group = "Seed")
#' print(fit, n = 4)
#' @export
print.nsgp_ode <- function(x, n = NULL, ...) {
  local_default_numbers()
  found <- open_system(x, NULL)
  system <- found$system
  behind <- vapply(x$systems, `[[`, 0, "description") - system$description
  is_close <- undecided_systems(x, behind)
  listed <- if (is.null(n)) {
    which(seq_along(behind) <= 3 | is_close)
  } else {
    utils::head(seq_along(behind), check_number(n, min = 1, finite = FALSE))
  }
  lines <- c(
    format_equations(system_equations(x, system)),
    wrap_sentences(describe_values(x, system), indent = 2), "",
    wrap_sentences(c(
      paste(describe_series(x, system, found$uncertainty), collapse = " "),
      describe_forecast(x, system), describe_free(x, system, found$estimates),
      describe_signs(x, system), describe_decision(x, system, which(is_close)),
      describe_turns(x, system)
    )),
    if (length(listed) > 1) c("", format_systems(x, listed, behind))
  )
  cat(lines, sep = "\n")
  invisible(x)
}

undecided_systems <- function(fit, behind) {
  chosen <- fit$systems[[1]]
  count <- function(system) sum(ifelse(system$differs, nrow(system$constants), 1))
  fits_as_well <- vapply(fit$systems, function(system) {
    system$misses < chosen$misses + 2 && count(system) <= count(chosen)
  }, NA)
  seq_along(behind) > 1 & (behind < 2 | fits_as_well)
}

# Each state's rate as text, named by its left side. A template's constants keep their names, as do
# those that differ by series, and with `by_name` all.
system_equations <- function(fit, system, by_name = FALSE, digits = system_digits(fit, system)) {
  names <- colnames(system$constants)
  casts <- lapply(names, function(name) call("[", as.name(name), as.name(fit$group$name %||% "-")))
  is_number <- !by_name & !system$is_named & !system$differs
  if (any(is_number)) casts[is_number] <- signif(system$constants[1, is_number], digits)
  casts <- stats::setNames(casts, names)[is_number | system$differs]
  texts <- vapply(system$rates, function(text) {
    round_formula(list(cast_symbols(parse_code(text), casts)), max(digits, 15))
  }, "")
  stats::setNames(texts, sprintf("d(%s)/dt", quote_name(names(texts))))
}

# The fewest with which rounding moves the shared constants by less than their joint error.
system_digits <- function(fit, system) {
  information <- system_uncertainty(fit, system)$information
  values <- system$constants[1, !system$differs]
  for (digits in 3:9) {
    moved <- signif(values, digits) - values
    if (sum(moved * information %*% moved) < 1) break
  }
  digits
}

format_equations <- function(equations) {
  lines <- paste(format(names(equations)), "=", equations)
  vapply(lines, function(line) {
    paste(wrap_formula(line, max(30, cli::console_width() - 4)), collapse = "\n    ")
  }, "", USE.NAMES = FALSE)
}

and_list <- function(words) cli::pluralize("{words}")

describe_values <- function(fit, system) {
  values <- system$constants
  is_shown <- system$is_named & !system$differs
  digits <- if (any(is_shown)) system_digits(fit, system)
  c(
    if (any(is_shown)) {
      toString(paste(colnames(values)[is_shown], "=", format_digits(values[1, is_shown], digits)))
    },
    vapply(which(system$differs), function(constant) {
      tail <- if (nrow(values) >= 20) 0.05 else 0
      spread <- format_digits(stats::quantile(values[, constant], c(0.5, tail, 1 - tail)), 3)
      sprintf(
        "%s differs by %s: median %s, %sfrom %s to %s", colnames(values)[constant], fit$group$name,
        spread[1], if (tail > 0) "and 90% " else "", spread[2], spread[3]
      )
    }, ""),
    if (length(system$initial) > 0) {
      paste("starting from", toString(paste(names(system$initial), "=", system$initial)))
    }
  )
}

describe_series <- function(fit, system, uncertainty) {
  n_series <- max(fit$rows$series)
  unit <- fit$time[["time"]]$unit %||% fit$time$unit
  measured <- which(fit$states$is_measured)
  noise <- vapply(measured, function(state) {
    floor <- fit$states$floor[state]
    sigma <- uncertainty$sigma[state]
    if (is.infinite(floor)) {
      return(format_digits(sigma, 2))
    }
    is_floored <- mean(abs(system$path[, state]) < floor) > 0.1
    least <- if (is_floored) sprintf(" (at least %s)", format_digits(sigma * floor, 2))
    paste0(format_digits(100 * sigma, 2), "%", least)
  }, "")
  c(
    sprintf(
      "Fitted to %s measurements%s%s%s.", format_count(sum(!is.na(fit$rows$measured))),
      if (n_series > 1) sprintf(" in %s series", format_count(n_series)) else "",
      if (is.null(unit)) "" else paste(", with t in", unit),
      if (fit$ending != "budget") paste("; stopped by", fit$ending) else ""
    ),
    if (system$is_exact) {
      "The fit is exact."
    } else {
      sprintf("The noise is %s.", and_list(paste(noise, "in", fit$states$name[measured])))
    },
    if (length(fit$first_rows) > n_series) {
      sprintf(
        "No one path follows a whole series, so it restarts from a fitted state %s times.",
        format_count(length(fit$first_rows) - n_series)
      )
    },
    if (system$correlation > 0) {
      sprintf(
        "Consecutive residuals have a correlation of %.2f, %s.",
        min(system$correlation, 0.99), "so the paths miss something; the errors allow for that"
      )
    }
  )
}

describe_forecast <- function(fit, system) {
  errors <- system$forecast[, !is.na(colSums(system$forecast)), drop = FALSE]
  opening <- "Refitted without the last fifth of the times,"
  if (ncol(errors) == 0) {
    "The series are too short to test a forecast."
  } else if (any(is.infinite(errors))) {
    paste(opening, "it blows up when it forecasts them.")
  } else {
    sprintf(
      "%s it forecasts them with an error of %s, against %s for the last earlier value.", opening,
      and_list(paste(format_digits(errors["system", ], 2), "in", colnames(errors))),
      and_list(format_digits(errors["last_value", ], 2))
    )
  }
}

describe_free <- function(fit, system, estimates) {
  free <- unique(colnames(system$constants)[estimates$constant[is.na(estimates$std.error)]])
  ambiguous <- setdiff(fit$ambiguous, free)
  c(
    if (length(free) > 0) sprintf("The data cannot determine %s.", and_list(free)),
    if (length(ambiguous) > 0) sprintf("Other values of %s fit equally well.", and_list(ambiguous))
  )
}

describe_signs <- function(fit, system) {
  unsafe <- fit$states$name[fit$states$positivity != "none" & !system$stays_positive]
  if (length(unsafe) > 0 && fit$has_holes) {
    sprintf(
      "From some states these equations take %s below zero; `positive` forbids that.",
      and_list(unsafe)
    )
  }
}

# With more of the variance left than this, the paths say little of the rates.
most_telling_error <- 0.5

describe_decision <- function(fit, system, close) {
  is_vague <- fit$has_holes && system$error > most_telling_error
  if (is_vague && system$correlation > 0) {
    "The paths explain little of the series. The rest may be random drift, or have other causes."
  } else if (is_vague) {
    paste(
      "The paths explain little of the series, as near an equilibrium, so it cannot tell rival",
      "systems apart. A series that starts further from rest would."
    )
  } else if (length(close) > 0) {
    sprintf(
      "The series cannot tell it from system%s %s. %s", if (length(close) > 1) "s" else "",
      and_list(close), if (fit$has_holes) "A series from another initial state might." else ""
    )
  } else if (fit$has_holes) {
    "It gives the shortest description of the data among the systems that were tried."
  }
}

# Half of the series must have a turn that is large beside their range.
describe_turns <- function(fit, system) {
  if (nrow(fit$states) > 1 || length(fit$inputs) > 0 || system$correlation == 0) {
    return(NULL)
  }
  turns <- tapply(fit$rows$measured, fit$rows$series, function(values) {
    values <- values[!is.na(values)]
    if (length(values) < 5) {
      return(NA)
    }
    smooth <- stats::runmed(values, 2 * (length(values) %/% 40) + 3, endrule = "keep")
    min(max(cummax(smooth) - smooth), max(smooth - cummin(smooth))) > diff(range(values)) / 3
  })
  if (isTRUE(mean(turns, na.rm = TRUE) >= 0.5)) {
    paste(
      "The series rises and falls, which one state cannot do alone. That takes another state,",
      "an input, or a template with an unmeasured state."
    )
  }
}

format_systems <- function(fit, listed, behind) {
  systems <- fit$systems[listed]
  spreads <- apply(fit$rows$measured, 2, stats::sd, na.rm = TRUE)
  shares <- vapply(systems, function(one) mean(one$forecast["system", ] / spreads, na.rm = TRUE), 0)
  numbers <- align_columns(list(
    paste0(ifelse(listed == 1, "*", " "), listed),
    forecast = ifelse(shares > 9.99, ">999%", paste0(format_digits(100 * shares, 2), "%")),
    behind = sprintf("%.1f", behind[listed])
  ))
  chosen <- equation_structures(systems[[1]])
  lines <- lapply(systems[-1], function(system) {
    equations <- system_equations(fit, system, digits = 3)
    is_other <- equation_structures(system) != chosen
    if (!any(is_other)) is_other[] <- TRUE
    paste(names(equations), "=", equations)[is_other]
  })
  lines <- c(list("system", "the one above"), lines)
  margins <- ifelse(sequence(lengths(lines)) == 1, rep(numbers, lengths(lines)), "")
  beside_numbers(format(margins), unlist(lines))
}

# Equal for rates that differ only in the values of their constants and the order of their terms.
equation_structures <- function(system) {
  casts <- stats::setNames(as.list(1 + system$differs), colnames(system$constants))
  vapply(system$rates, function(text) {
    blank <- exact_code(cast_symbols(parse_code(text), casts))
    toString(sort(strsplit(sub("^-", "", blank), " [-+] ")[[1]], method = "radix"))
  }, "")
}
