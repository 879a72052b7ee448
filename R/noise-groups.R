# The effective number of rows. Under `groups` it is their number over the design effect: the ratio
# of the score's variance summed by group to that summed by curve, in the directions `whitened`.
# Correlation along a curve is left to the autoregression, and all of it to random effects if there
# are any. Before any fit, a group counts as one.
effective_size <- function(job, theta = NULL, loss = NULL, whitened = NULL) {
  moments <- job$moments
  if (moments$groups == 0 || moments$groups >= moments$curves || length(job$random) > 0L) {
    return(job$most_size)
  }
  if (is.null(theta)) {
    return(job$most_size * min(moments$groups / moments$curves, 1))
  }
  sums <- over_blocks(job$view, block_group_squares, theta, loss, whitened)
  effect <- if (sums[2L] > 0) sums[1L] / sums[2L] else 1
  min(max(moments$count / effect, moments$groups), job$most_size)
}

# A block's squared scores, summed by group and by curve.
block_group_squares <- function(block, theta, loss, whitened) {
  psi <- working_residuals(block, theta, loss) * (block$weight %||% 1)
  if (!is.null(block$segments)) {
    squares <- function(by) sum(cluster_scores(block, psi, unit_stretches(block, by), whitened)^2)
    return(c(squares(block$group), squares(row_curves(block))))
  }
  by_group <- matrix(0, max(block$group, 0L), ncol(whitened))
  by_row <- 0
  for (index in row_pieces(block)) {
    scores <- fast_cross(block_rows(block, index), whitened) * psi[index]
    groups <- unique(block$group[index])
    by_group[groups, ] <- by_group[groups, ] + rowsum(scores, block$group[index], reorder = FALSE)
    by_row <- by_row + sum(scores^2)
  }
  c(sum(by_group^2), by_row)
}

# Each output point's cluster: its `unit`, within a stretch as long as the widest kernel. Over whole
# curves, the least difference between the groups' kernels would pass for a dearth of data.
unit_stretches <- function(block, unit) {
  widest <- max(lengths(lapply(block$columns[-1L], `[[`, "scale")))
  key <- row_slots(block) %/% widest * (max(unit, 0) + 1) + unit
  match(key, unique(key))
}
