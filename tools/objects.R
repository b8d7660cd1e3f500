# Lists every C++ file in src/Makevars, which cannot use wildcards without needing GNU make.
sources <- sort(dir("src", "[.]cpp$", recursive = TRUE), method = "radix")
lines <- readLines("src/Makevars")
objects <- paste0("\t", sub("cpp$", "o", sources), c(rep(" \\", length(sources) - 1), ""))
writeLines(c(lines[seq_len(grep("^OBJECTS", lines))], objects), "src/Makevars")
