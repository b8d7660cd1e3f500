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
    rate <- rewrite_calls(cast_symbols(parse_code(text), casts), without_unit_factor)
    round_formula(list(rate), max(digits, 15))
  }, "")
  stats::setNames(texts, sprintf("d(%s)/dt", quote_name(names(texts))))
}

without_unit_factor <- function(node) {
  if (!rlang::is_call(node, "*")) {
    node
  } else if (identical(node[[2]], quote(-1))) {
    call("-", node[[3]])
  } else if (identical(node[[2]], 1)) {
    node[[3]]
  } else {
    node
  }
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
        "Consecutive residuals have a correlation of %.2f, which the errors allow for.",
        min(system$correlation, 0.99)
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
    ratios <- errors["system", ] / errors["last_value", ]
    is_poor <- ncol(system$constants) > 0 && isTRUE(stats::median(ratios) > 1.5)
    paste(c(
      opening, "it forecasts them with", describe_errors(errors, ratios),
      if (is_poor) "So do not trust it beyond the data.",
      if (is_poor && fit$has_holes && !fit$time$name %in% term_names(fit$inputs)) {
        sprintf("If the rates change with time, make %s an input.", fit$time$name)
      }
    ), collapse = " ")
  }
}

describe_errors <- function(errors, ratios) {
  if (ncol(errors) > 3) {
    ends <- format_digits(range(ratios, finite = TRUE), 2)
    return(sprintf("%s to %s times the error of the last earlier value.", ends[1], ends[2]))
  }
  sprintf(
    "an error of %s, against %s for the last earlier value.",
    and_list(paste(format_digits(errors["system", ], 2), "in", colnames(errors))),
    and_list(format_digits(errors["last_value", ], 2))
  )
}

describe_free <- function(fit, system, estimates) {
  counts <- tabulate(estimates$constant[is.na(estimates$std.error)], ncol(system$constants))
  names <- colnames(system$constants)
  ambiguous <- setdiff(fit$ambiguous, names[counts > 0])
  free <- paste0(names, ifelse(system$differs, sprintf(" in %d series", counts), ""))[counts > 0]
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
# Residuals that follow one another more closely than this have a cause that the system lacks.
most_harmless_correlation <- 0.4

describe_decision <- function(fit, system, close) {
  is_vague <- fit$has_holes && system$error > most_telling_error
  if (is_vague && system$correlation > 0) {
    "The paths explain little of the series. The rest may be random drift, or have other causes."
  } else if (is_vague) {
    paste(
      "The paths explain little of the series, as near an equilibrium, so it cannot tell rival",
      "systems apart. A series that starts further from rest might."
    )
  } else {
    is_rough <- fit$has_holes && system$correlation > most_harmless_correlation
    c(
      if (is_rough) "Read it as an approximation, not a law: a state or an input may be missing.",
      if (length(close) > 0) {
        sprintf(
          "The series cannot tell it from system%s %s. %s", if (length(close) > 1) "s" else "",
          and_list(close), if (fit$has_holes) "A series from another initial state might." else ""
        )
      } else if (fit$has_holes && !is_rough) {
        "It gives the shortest description of the data among the systems that were tried."
      }
    )
  }
}

# Half of the series must have a large turn, and be smoother than noise.
describe_turns <- function(fit, system) {
  if (nrow(fit$states) > 1 || length(fit$inputs) > 0 || system$error < 0.1) {
    return(NULL)
  }
  known <- which(!is.na(fit$rows$measured))
  turns <- vapply(split(known, fit$rows$series[known]), function(rows) {
    values <- tapply(fit$rows$measured[rows], fit$rows$time[rows], mean)
    if (length(values) < 5) {
      return(NA)
    }
    turn <- min(max(cummax(values) - values), max(values - cummin(values)))
    turn > diff(range(values)) / 3 && lag_correlation(values) > 0.25
  }, NA)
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
    equations <- system_equations(fit, system)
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
