# The highest order of autoregression that is tried.
most_ar <- 8L

#' The filter that whitens autoregressive noise
#'
#' A row with too short a history uses the best predictor that it can, scaled to the same variance,
#' so no row is lost at the start of a curve or after a gap.
#'
#' @param ar Double vector: the coefficients of a stationary autoregression.
#' @return The table of taps of src/design.h, or NULL for white noise.
#' @noRd
ar_filter <- function(ar) {
  if (length(ar) == 0L) {
    return(NULL)
  }
  table <- diag(length(ar) + 1L)
  scale <- 1
  for (depth in rev(seq_along(ar))) {
    table[seq_len(depth + 1L), depth + 1L] <- scale * c(-rev(ar), 1)
    partial <- ar[depth]
    ar <- (ar[-depth] + partial * rev(ar[-depth])) / (1 - partial^2)
    scale <- scale * sqrt(1 - partial^2)
  }
  table[1L] <- scale
  table
}

#' The filter that applies a test function wherever it fits inside a segment
#'
#' @param taps Double vector, or NULL.
#' @noRd
smoothing_filter <- function(taps) {
  if (!is.null(taps)) cbind(matrix(0, length(taps), length(taps) - 1L), taps, deparse.level = 0L)
}

#' A block's lag products of clipped, centred, unfiltered residuals
#'
#' @param block List made by `ready_block()`.
#' @param theta Double vector of coefficients.
#' @param unit Number: the residuals' rough size.
#' @param lags Integer: the highest lag.
#' @param r Double vector: those residuals, or NULL to compute them.
#' @noRd
block_lag_products <- function(block, theta, unit, lags, r = NULL) {
  block$filter <- NULL
  r <- r %||% .Call(ffi_residuals, block, block$raw_y, theta, block$runtime)
  .Call(ffi_lag_products, block, r, unit, lags, block$runtime)
}

#' Is the noise's autoregression to be fitted?
#'
#' @param job List made by `new_job()`.
#' @noRd
whitens <- function(job) {
  !is.null(job$view) && is.null(job$controls$reused) && !identical(job$controls$ar, 0)
}

#' Refit the noise's autoregression, and say whether the job now has a better filter
#'
#' @inheritParams fit_penalised
#' @param estimate List: `theta`, the noise's `variance` and the effective `size`; and the
#'   unfiltered `residuals` if they are at hand.
#' @param attempt Number: 1 for the first in a row. There are at most four.
#' @noRd
refilter <- function(work, estimate, attempt) {
  job <- work$job
  order <- job$controls$ar
  # Replicated curves add no information.
  share <- estimate$size / job$moments$count
  unit <- sqrt(estimate$variance * share)
  if (!whitens(job) || attempt > 4L || is.null(order) && unit <= least_gamma(job)) {
    return(FALSE)
  }
  sums <- over_blocks(
    job$view, block_lag_products, estimate$theta, max(unit, 1e-150), order %||% most_ar,
    estimate$residuals
  )
  ar <- .Call(ffi_revise_ar, sums, share, is.null(order), work$ar)
  if (!is.null(ar)) {
    work$job <- new_job(job$view, job$controls, ar_filter(ar), is_squared(job$controls))
    work$ar <- ar
  }
  !is.null(ar)
}

#' The effective number of rows
#'
#' Under `groups` it is the number of rows over the design effect: the ratio of the score's
#' variance summed by group to that summed by row.
#'
#' @param job List made by `new_job()`.
#' @param theta Double vector of coefficients.
#' @param gamma Number.
#' @param whitened Double matrix: the directions in which to compare, or NULL before any fit.
#' @noRd
effective_size <- function(job, theta = NULL, gamma = Inf, whitened = NULL) {
  moments <- job$moments
  if (moments$groups == 0 || moments$groups == moments$count) {
    return(job$most_size)
  }
  if (is.null(whitened)) {
    return(job$most_size * min(moments$groups / moments$curves, 1))
  }
  leverage <- sum(whitened * gram_times(moments, whitened)) / moments$count
  sums <- over_blocks(job$view, block_group_squares, theta, gamma, whitened, leverage)
  effect <- if (sums[2L] > 0) sums[1L] / sums[2L] else 1
  min(max(moments$count / effect, moments$groups), job$most_size)
}

#' A block's squared scores, summed by group and by row
#'
#' @param block List made by `ready_block()`.
#' @inheritParams effective_size
#' @param leverage Number: the mean leverage of a row.
#' @noRd
block_group_squares <- function(block, theta, gamma, whitened, leverage) {
  r <- block_residuals(block, theta)
  psi <- r * huber_weights(block, r, gamma) * (block$weight %||% 1)
  if (!is.null(block$segments)) {
    # An operator's rows are too many to form, and their squares are near their mean.
    by_group <- cluster_scores(block, psi, match(block$group, unique(block$group)), whitened)
    return(c(sum(by_group^2), sum(psi^2) * leverage))
  }
  by_group <- matrix(0, max(block$group, 0L), ncol(whitened))
  by_row <- 0
  for (index in row_pieces(block)) {
    scores <- cross_product(block_rows(block, index), whitened) * psi[index]
    groups <- unique(block$group[index])
    by_group[groups, ] <- by_group[groups, ] + rowsum(scores, block$group[index], reorder = FALSE)
    by_row <- by_row + sum(scores^2)
  }
  c(sum(by_group^2), by_row)
}
