# A column of formulas beside the front, each joined to its point by a line. Text can only be
# measured on a device, so the column is laid out each time that it is drawn. Lengths are in inches.

formula_font_size <- 8.5
formula_label_gap <- 0.07

# `labels` holds the most important first. `share` is the column's part of the panel's width.
formula_label_layer <- function(labels, share) {
  geom <- ggplot2::ggproto("GeomFormulaLabel", ggplot2::Geom,
    required_aes = c("x", "y", "label", "fontface"),
    draw_panel = function(data, panel_params, coord) {
      labels <- coord$transform(data, panel_params)
      grid::gTree(labels = labels, share = share, name = "formulas", cl = "legible_labels")
    }
  )
  ggplot2::layer(
    geom = geom, stat = "identity", position = "identity", data = labels, show.legend = FALSE,
    mapping = ggplot2::aes(label = .data$label, fontface = ifelse(.data$chosen, "bold", "plain"))
  )
}

#' @exportS3Method grid::makeContent
makeContent.legible_labels <- function(x) { # nolint: object_name_linter.
  width <- grid::convertWidth(grid::unit(1, "npc"), "in", valueOnly = TRUE)
  height <- grid::convertHeight(grid::unit(1, "npc"), "in", valueOnly = TRUE)
  edge <- width * (1 - x$share)
  left <- edge + 0.3
  if (min(width - left, height) < 0.3) {
    return(x)
  }
  labels <- labels_that_fit(x$labels, width - left - 0.05, height)
  labels <- labels[order(labels$y, -labels$x), ]
  middles <- spread_boxes(labels$y * height, labels$height + formula_label_gap, height)
  backdrop <- grid::rectGrob(
    x = 1, width = x$share, just = "right", gp = grid::gpar(fill = "white", col = NA)
  )
  leaders <- leader_lines(labels$x * width, labels$y * height, edge, left - 0.05, middles)
  texts <- Map(formula_text_grob, labels$label, labels$size, labels$fontface, left, middles)
  grid::setChildren(x, do.call(grid::gList, c(list(backdrop, leaders), unname(texts))))
}

# A line that must fall stays level as far as `edge`, so that it does not cross the front.
leader_lines <- function(x, y, edge, end_x, end_y) {
  grid::polylineGrob(
    x = c(rbind(x, ifelse(end_y < y, edge, x), end_x)), y = c(rbind(y, y, end_y)),
    id = rep(seq_along(x), each = 3), default.units = "in",
    gp = grid::gpar(col = "grey65", lwd = 0.5)
  )
}

formula_text_grob <- function(text, size, face, x = 0, y = 0) {
  grid::textGrob(text, x, y,
    hjust = 0, default.units = "in",
    gp = grid::gpar(fontsize = size, fontface = face, lineheight = 1, col = "grey10")
  )
}

# The first label is always kept. The others are kept while there is room, the very tall last.
labels_that_fit <- function(labels, width, height) {
  boxes <- do.call(rbind, Map(
    fit_text_box, labels$label, labels$fontface, width,
    c(height - formula_label_gap, rep(Inf, nrow(labels) - 1))
  ))
  labels[names(boxes)] <- boxes
  needed <- labels$height + formula_label_gap
  kept <- 1
  for (k in setdiff(order(needed > 0.3 * height), 1)) {
    if (sum(needed[c(kept, k)]) <= height) kept <- c(kept, k)
  }
  labels[kept, ]
}

# Wraps text to the width, and shrinks it if it still does not fit. Nothing is cut.
fit_text_box <- function(text, face, width, height) {
  for (size in formula_font_size * 0.9^(0:20)) {
    measure <- function(text) {
      grob <- formula_text_grob(text, size, face)
      grid::convertWidth(grid::grobWidth(grob), "in", valueOnly = TRUE)
    }
    average <- nchar(text, "width") * width / measure(text)
    for (characters in average * c(1, 0.92, 0.84, 0.7)) {
      wrapped <- paste(wrap_formula(text, characters), collapse = "\n    ")
      narrow_enough <- measure(wrapped) <= width
      if (narrow_enough) break
    }
    # Devices set lines 1.2 font sizes apart.
    needed <- lengths(strsplit(wrapped, "\n", fixed = TRUE)) * 1.2 * size / 72
    if (narrow_enough && needed <= height) break
  }
  data.frame(label = wrapped, size = size, height = needed)
}

# The middles of stacked boxes, as near to the ascending `wanted` as they can be within the height.
# Without the room that the boxes take, this is isotonic regression.
spread_boxes <- function(wanted, heights, height) {
  stacked <- cumsum(heights) - heights / 2
  slack <- stats::isoreg(wanted - stacked)$yf
  stacked + pmin(pmax(slack, 0), height - sum(heights))
}
