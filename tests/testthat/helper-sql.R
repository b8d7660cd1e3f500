# Real databases for to_sql(). tools/with-databases.sh starts the two that need a server.

sql_databases <- c("SQLite", "PostgreSQL", "DuckDB", "MariaDB")

# NULL if this database cannot be run here.
connect_database <- function(name) {
  host <- Sys.getenv("LEGIBLE_POSTGRES_HOST")
  socket <- Sys.getenv("LEGIBLE_MARIADB_SOCKET")
  at <- match(name, sql_databases)
  place <- c("memory", host, Sys.which("duckdb"), socket)[at]
  package <- c("RSQLite", "RPostgres", "jsonlite", "RMariaDB")[at]
  if (!nzchar(place) || !rlang::is_installed(c("DBI", "dbplyr", package))) {
    return(NULL)
  }
  withr::local_envvar(TZ = "UTC")
  con <- switch(name,
    SQLite = DBI::dbConnect(RSQLite::SQLite()),
    PostgreSQL = DBI::dbConnect(RPostgres::Postgres(), "postgres", host, user = "legible"),
    MariaDB = DBI::dbConnect(RMariaDB::MariaDB(), "legible", unix.socket = socket, group = NULL),
    # Its R package takes too long to compile. to_sql() reads only the class of its connection.
    DuckDB = structure(new.env(), class = c("duckdb_connection", "DBIConnection"))
  )
  if (name == "SQLite") RSQLite::initExtension(con)
  con
}

local_database <- function(name, env = parent.frame()) {
  con <- connect_database(name)
  testthat::skip_if(is.null(con), paste(name, "cannot be run here"))
  if (isS4(con)) withr::defer(DBI::dbDisconnect(con), env)
  con
}

# Writes the table `new_rows`, with codes for labelled values and numbers for units.
write_rows <- function(con, data) {
  local_default_numbers()
  data[] <- lapply(data, function(x) if (inherits(x, "integer64")) x else without_number_class(x))
  data$position <- seq_len(nrow(data))
  if (inherits(con, "MariaDBConnection")) {
    data[] <- lapply(data, function(x) replace(x, is.na(x), NA))
  }
  if (isS4(con)) {
    return(DBI::dbWriteTable(con, "new_rows", data, temporary = TRUE, overwrite = TRUE))
  }
  rows <- do.call(paste, c(unname(lapply(data, duckdb_values)), sep = ", "))
  con$table <- sprintf(
    "CREATE TABLE new_rows AS FROM (VALUES (%s)) AS t(%s);", paste(rows, collapse = "), ("),
    toString(DBI::dbQuoteIdentifier(DBI::ANSI(), names(data)))
  )
}

# In the types that the duckdb package gives R's columns.
duckdb_values <- function(x) {
  type <- c(
    numeric = "DOUBLE", integer = "INTEGER", integer64 = "BIGINT", logical = "BOOLEAN",
    Date = "DATE", POSIXct = "TIMESTAMP", difftime = "INTERVAL"
  )[class(x)[1]]
  text <- switch(class(x)[1],
    numeric = sprintf("%.17g", x),
    POSIXct = format(x, "%Y-%m-%d %H:%M:%OS6", tz = "UTC"),
    difftime = sprintf("%.6f seconds", as.double(x, units = "secs")),
    as.character(x)
  )
  text[is.na(x) & !text %in% "NaN"] <- NA
  quoted <- DBI::dbQuoteString(DBI::ANSI(), text)
  if (is.na(type)) paste0(quoted, "::VARCHAR COLLATE NOCASE") else paste0(quoted, "::", type)
}

# A data frame of the values of each expression on `new_rows`.
select_values <- function(con, sql) {
  listed <- paste(unlist(sql), "AS", paste0("value", seq_along(sql)), collapse = ",\n")
  query <- paste("SELECT", listed, "FROM new_rows ORDER BY position")
  values <- if (isS4(con)) {
    DBI::dbGetQuery(con, query)
  } else {
    script <- withr::local_tempfile()
    writeLines(enc2utf8(c(con$table, paste0(query, ";"))), script, useBytes = TRUE)
    output <- system2("duckdb", c("-json", "-bail", "-f", shQuote(script)), stdout = TRUE)
    jsonlite::fromJSON(as_utf8(paste(output, collapse = "")))
  }
  stats::setNames(values, names(sql) %||% names(values))
}

evaluate_sql <- function(con, sql, data) {
  write_rows(con, data)
  if (is.list(sql)) as.matrix(select_values(con, sql)) else select_values(con, list(sql))[[1]]
}

# Both are missing on the same rows, and elsewhere agree to 1e-9.
expect_same_values <- function(actual, expected, label = "values") {
  actual <- as.double(actual)
  gaps <- abs(actual - expected) / pmax(abs(expected), 1)
  wrong <- which(is.na(actual) != is.na(expected) | gaps > 1e-9)
  testthat::expect(length(actual) == length(expected) && length(wrong) == 0, sprintf(
    "%s: on %d rows, such as row %d, %.17g is not %.17g", label, length(wrong), wrong[1],
    actual[wrong[1]], expected[wrong[1]]
  ))
}
