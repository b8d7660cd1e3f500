# Writes a file src/unit_FOLDER.cpp that includes all of a folder's sources, so that their headers
# are parsed once, and lists those in src/Makevars, which cannot use wildcards without GNU make.
sources <- sort(dir("src", "[.]cpp$", recursive = TRUE), method = "radix")
sources <- sources[!startsWith(sources, "unit_")]
# The kernels are one text compiled for several instruction sets.
is_alone <- !grepl("/", sources) | grepl("/kernels_", sources)
folders <- split(sources[!is_alone], sub("/.*", "", sources[!is_alone]))
units <- sprintf("unit_%s.cpp", names(folders))
unlink(dir("src", "^unit_.*cpp$", full.names = TRUE))
for (k in seq_along(units)) {
  includes <- sprintf("#include \"%s\"", folders[[k]])
  writeLines(c("// Written by tools/objects.R.", includes), file.path("src", units[k]))
}

objects <- sub("cpp$", "o", c(units, sources[is_alone]))
objects <- paste0("\t", objects, c(rep(" \\", length(objects) - 1), ""))
lines <- readLines("src/Makevars")
writeLines(c(lines[seq_len(grep("^OBJECTS", lines))], objects), "src/Makevars")
