# The uncertainty of constants that differ by group, in time and memory linear in the groups.
#
# A full root of the covariance would have columns for every group, which are zero on the other
# groups' rows. Here all groups use the same last columns, one for each constant that differs, and
# these are read as independent from group to group.

own_columns <- function(model, root) {
  seq_len(ncol(root)) > ncol(root) - sum(is_by_group(model$constants))
}

# Whether each column of the slopes is that of a constant which differs.
differing_slopes <- function(model) is_by_group(model$constants)[model$constants$role != "fixed"]

# For each group, the triangle of its rows' slopes, as slope_triangle() gives it.
group_triangles <- function(model, columns, scales) {
  positions <- group_positions(model$group, columns)
  # In this order a group lies in few blocks.
  sorted <- order(positions, na.last = NA)
  unusable <- FALSE
  blocks <- map_slopes(model, lapply(columns, `[`, sorted), length(sorted), function(slopes, rows) {
    slopes <- slopes * scales[sorted[rows]]
    broken <- !is.finite(colSums(slopes))
    unusable <<- unusable | broken
    slopes[, broken] <- 0
    lapply(split(seq_along(rows), positions[sorted[rows]]), function(own) {
      qr.R(qr(slopes[own, , drop = FALSE], tol = 0))
    })
  })
  blocks <- unlist(blocks, recursive = FALSE)
  empty <- matrix(0, 1, length(differing_slopes(model)))
  lapply(split(blocks, factor(names(blocks), seq_along(model$group$levels))), function(parts) {
    stacked <- do.call(rbind, c(unname(parts), list(empty)))
    stacked[, unusable] <- 0
    stacked
  })
}

# A group's `own` root while the shared constants stand still, how its constants `follow` those, and
# what is `left` of their slopes.
absorb_group <- function(triangle, differs, tolerance = 1e-9) {
  own <- inverse_root(triangle[, differs, drop = FALSE], tolerance)
  basis <- triangle[, differs, drop = FALSE] %*% own
  shared <- triangle[, !differs, drop = FALSE]
  overlap <- crossprod(basis, shared)
  list(
    own = cbind(own, matrix(0, nrow(own), nrow(own) - ncol(own))), follow = -own %*% overlap,
    left = shared - basis %*% overlap
  )
}

# The root for all of model_parameters(), as inverse_root() gives it without groups.
grouped_root <- function(model, columns, scales, tolerance = 1e-9) {
  differs <- differing_slopes(model)
  triangles <- group_triangles(model, columns, scales)
  groups <- lapply(triangles, absorb_group, differs, tolerance)
  left <- do.call(rbind, lapply(groups, `[[`, "left"))
  before <- row_norms(t(do.call(rbind, triangles)))[!differs]
  left[, row_norms(t(left)) <= tolerance * before] <- 0
  shared <- if (any(!differs)) inverse_root(left, tolerance) else diag(0)
  assemble_root(model, shared, groups)
}

assemble_root <- function(model, shared, groups) {
  parameters <- model_parameters(model)
  count <- sum(is_by_group(model$constants))
  root <- matrix(0, nrow(parameters), ncol(shared) + count)
  root[is.na(parameters$group), seq_len(ncol(shared))] <- shared
  stacked <- lapply(groups, function(group) cbind(group$follow %*% shared, group$own))
  by_constant <- order(rep(seq_len(count), length(groups)))
  root[!is.na(parameters$group), ] <- do.call(rbind, stacked)[by_constant, ]
  root
}

# How the linear predictor moves on each row with each column of the root. A new group's does not.
root_moves <- function(model, columns, slopes, root) {
  # A held constant may have slopes that are not finite.
  moves <- function(slopes, root) {
    slopes[, rowSums(root != 0) %in% 0] <- 0
    slopes %*% root
  }
  # A formula without a level of its own is compared with the average row.
  if (!is.null(model[["centre"]])) slopes <- sweep(slopes, 2, model$centre)
  if (is.null(model$group)) {
    return(moves(slopes, root))
  }
  differs <- differing_slopes(model)
  before <- cumsum(c(0, ifelse(differs, length(model$group$levels), 1)))[seq_along(differs)]
  positions <- group_positions(model$group, columns)
  total <- moves(slopes[, !differs, drop = FALSE], root[before[!differs] + 1, , drop = FALSE])
  for (k in which(differs)) {
    own <- root[before[k] + positions, , drop = FALSE]
    total <- total + chain_slopes(own, slopes[, k])
  }
  total[is.na(positions), ] <- 0
  total
}

root_covariance <- function(model, root) {
  if (is.null(model$group)) {
    return(tcrossprod(root))
  }
  own <- own_columns(model, root)
  covariance <- tcrossprod(root[, !own, drop = FALSE])
  for (rows in split(seq_len(nrow(root)), model_parameters(model)$group)) {
    covariance[rows, rows] <- tcrossprod(root[rows, , drop = FALSE])
  }
  covariance
}

# Widens the intervals of new groups' rows by how far the known groups lie from the typical one.
widen_for_new_groups <- function(ends, model, columns, eta, family, request) {
  new <- which(is.na(group_positions(model$group, columns)))
  if (length(new) == 0) {
    return(ends)
  }
  columns <- lapply(columns, `[`, new)
  own <- group_values(model)
  count <- length(model$group$levels)
  others <- vapply(evenly_spaced(seq_len(count), 200), function(position) {
    values <- fitted_values_of(model$constants)
    values[names(own)] <- vapply(own, `[`, 0, position)
    model_values(model[c("expr", "constants")], columns, length(new), values)
  }, double(length(new)))
  spread <- sqrt(rowMeans((matrix(others, length(new)) - eta[new])^2, na.rm = TRUE))
  reach <- spread * sqrt((count + 1) / (count - 1)) *
    if (count > 1) stats::qt((1 + request$level) / 2, count - 1) else NaN
  band <- band_ends(eta[new], eta[new] + outer(reach, c(-1, 1)), family, request$type)
  centre <- if (request$type == "link") eta[new] else inverse_link(eta[new], family)
  both <- sqrt((ends[new, , drop = FALSE] - centre)^2 + (band - centre)^2)
  ends[new, ] <- centre + both * rep(c(-1, 1), each = length(new))
  ends
}
