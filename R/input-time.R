# Dates, times and durations. Both models work with a number, which the term's `code` computes from
# the user's column. The term's `time` leads back: its `kind`, the `unit` of the number, the `code`
# of the time itself and, except for a duration, the `origin` as text and the `zone`.

time_kinds <- c("date", "time", "duration")

seconds_in <- c(secs = 1, mins = 60, hours = 3600, days = 86400, weeks = 604800)

unit_symbols <- c(secs = "s", mins = "min", hours = "h", days = "d", weeks = "week")

time_kind <- function(values) {
  found <- if (is.object(values)) inherits(values, c("Date", "POSIXt", "difftime"), which = TRUE)
  if (any(found > 0)) time_kinds[found > 0][1]
}

time_form <- function(values) {
  kind <- time_kind(values)
  switch(kind,
    date = list(kind = kind),
    time = list(kind = kind, zone = time_zone(values)),
    duration = list(kind = kind, unit = attr(values, "units"))
  )
}

# The local zone is named, so that the fit means the same on another machine.
time_zone <- function(values) {
  zone <- attr(values, "tzone")[1] %||% ""
  # Sys.timezone() remembers its first answer.
  if (!nzchar(zone)) zone <- Sys.getenv("TZ")
  if (!nzchar(zone)) zone <- suppressWarnings(Sys.timezone())
  if (is.na(zone)) "UTC" else zone
}

# Makes a predictor that gives times into one that gives numbers of a readable size.
as_time_predictor <- function(term, values, call) {
  time <- time_form(values)
  if (time$kind != "duration") {
    seconds <- if (time$kind == "date") 86400 * as.double(values) else as.double(values)
    check_no_infinity(seconds, term$name, call)
    time <- c(time["kind"], choose_time_scale(seconds, time))
  }
  time$code <- term$code
  expr <- parse_code(term$code)
  term$code <- exact_deparse(switch(time$kind,
    date = bquote(as.numeric(.(expr) - as.Date(.(time$origin)))),
    time = {
      # R reads an offset only if it is told the format, so such an origin is written in UTC.
      zone <- if (has_utc_offset(time$origin)) "UTC" else time$zone
      start <- format(parse_time(time$origin, time$zone), "%Y-%m-%d %H:%M", tz = "UTC")
      if (zone == time$zone) start <- time$origin
      bquote(as.numeric(difftime(.(expr), .(start), tz = .(zone), units = .(time$unit))))
    },
    duration = bquote(as.numeric(.(expr), units = .(time$unit)))
  ))
  with_time(term, time)
}

# A prediction is a number, and one counted from an origin that the user did not choose would
# mislead.
as_time_outcome <- function(term, values, call) {
  if (time_kind(values) != "duration") {
    remedy <- "Subtract a start from it, and the model will predict the duration."
    fail_column(term$name, "is the outcome, so it cannot hold dates or times", remedy, call)
  }
  with_time(term, c(time_form(values), code = term$code))
}

with_time <- function(term, time) {
  term$time <- time
  term$unit <- unit_symbols[[time$unit]]
  term
}

# The origin is the start of the year, month, day, hour or minute in which the data begins: the
# longest of those that is not much longer than the data.
choose_time_scale <- function(seconds, form) {
  zone <- form$zone %||% "UTC"
  ends <- if (all(is.na(seconds))) c(0, 0) else range(seconds, na.rm = TRUE)
  scales <- data.frame(
    span = c(0, 300, 3 * 3600, 14 * 86400, 31 * 86400, 365 * 86400),
    unit = c("secs", "mins", "hours", "days", "days", "days"),
    start = c("%m-%d %H:%M", "%m-%d %H:00", "%m-%d", "%m-%d", "%m-01", "01-01")
  )
  least <- if (form$kind == "date") 4 else 1
  scale <- scales[max(findInterval(diff(ends), scales$span), least), ]
  first <- .POSIXct(ends[1], zone)
  origin <- format(first, paste0("%Y-", scale$start))
  if (length(times_of_clock(origin, zone)) != 1) {
    origin <- paste0(origin, if (!grepl(":", origin)) " 00:00", format(first, " %z"))
  }
  list(unit = scale$unit, origin = origin, zone = zone)
}

# The times at which a zone's clocks show this text: two in the hour that is repeated when they go
# back, and none in the hour that they skip.
times_of_clock <- function(text, zone) {
  clock <- as.double(as.POSIXct(text, "UTC"))
  offset <- function(seconds) {
    whole <- floor(seconds)
    as.double(as.POSIXct(format(.POSIXct(whole, zone), "%Y-%m-%d %H:%M:%S"), "UTC")) - whole
  }
  offsets <- unique(offset(clock + c(-86400, 86400)))
  (clock - offsets)[offset(clock - offsets) == offsets]
}

has_utc_offset <- function(text) grepl(" [-+][0-9]{4}$", text)

# One text such as "2021-10-31 02:30" or "2021-10-31 02:30 +0100".
parse_time <- function(text, zone) {
  formats <- c("%Y-%m-%d %H:%M:%OS %z", "%Y-%m-%d %H:%M %z")
  if (has_utc_offset(text)) as.POSIXct(text, zone, tryFormats = formats) else as.POSIXct(text, zone)
}

# The dates, times or durations that a term's numbers stand for.
term_times <- function(term, numbers) {
  time <- term$time
  switch(time$kind,
    date = as.Date(time$origin) + numbers,
    # Rounding undoes the error of dividing into days or hours.
    time = parse_time(time$origin, time$zone) + round(numbers * seconds_in[[time$unit]], 6),
    duration = .difftime(numbers, time$unit)
  )
}

# The reverse of term_times(). Dates and times may also be the text of format_term_values().
term_numbers <- function(term, times) {
  time <- term$time
  switch(time$kind,
    date = as.double(as.Date(times) - as.Date(time$origin)),
    time = {
      # One at a time, or the shortest text would decide the format of all.
      if (is.character(times)) times <- vapply(times, parse_time, 0, time$zone)
      (as.double(times) - as.double(parse_time(time$origin, time$zone))) / seconds_in[[time$unit]]
    },
    duration = as.double(times, units = time$unit)
  )
}

# A term's numbers as a person reads them: "2020-03-05", "2020-03-05 14:30", "90 mins" or "2.5".
# A date is rounded down, so `day <= cut` holds for the same days in text as in numbers.
format_term_values <- function(term, numbers) {
  text <- sprintf("%.15g", numbers)
  finite <- is.finite(numbers)
  numbers <- numbers[finite]
  text[finite] <- switch(term$time$kind %||% "number",
    date = format(term_times(term, floor(numbers)), "%Y-%m-%d"),
    time = format_times(term_times(term, numbers)),
    duration = paste(text[finite], term$time$unit),
    number = text[finite]
  )
  text
}

# A time in the hour that clocks repeat gets its offset from UTC.
format_times <- function(times) {
  zone <- attr(times, "tzone")
  whole <- .POSIXct(floor(as.double(times)), zone)
  clock <- format(whole, "%Y-%m-%d %H:%M:%S")
  fraction <- sub("[.]?0*$", "", substring(sprintf("%.6f", as.double(times) %% 1), 2))
  repeated <- format(whole - 86400, "%z") != format(whole + 86400, "%z")
  repeated[repeated] <- lengths(lapply(clock[repeated], times_of_clock, zone)) > 1
  paste0(sub(":00$", "", paste0(clock, fraction)), ifelse(repeated, format(whole, " %z"), ""))
}

# About `n` round `breaks` within `limits`, in the term's numbers, their `labels`, and a `title`.
term_axis <- function(term, limits, n = 4) {
  if (!isTRUE(term$time$kind %in% c("date", "time"))) {
    breaks <- pretty(limits, n)
    unit <- term$time$unit %||% term$unit
    title <- if (is.null(unit)) term$name else sprintf("%s (%s)", term$name, unit)
    return(list(breaks = breaks, labels = format_term_values(NULL, breaks), title = title))
  }
  ticks <- pretty(term_times(term, limits), n)
  labels <- format_term_values(term, term_numbers(term, ticks))
  for (common in c(" 00:00$", "-01$", "-01$")) {
    if (all(grepl(common, labels))) labels <- sub(common, "", labels)
  }
  list(breaks = term_numbers(term, ticks), labels = labels, title = term$name)
}
