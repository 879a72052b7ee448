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
#' @noRd
block_lag_products <- function(block, theta, unit, lags) {
  r <- if (is.null(block$filter)) {
    block_residuals(block, theta)
  } else {
    block$raw_y - block_forward(replace(block, "filter", list(NULL)), theta)
  }
  .Call(ffi_lag_products, block, r, unit, lags, serial_runtime())
}

#' The autoregression of a fit's residuals, unless the present one is as good
#'
#' @param job List made by `new_job()`.
#' @param estimate List from `start_estimate()`.
#' @param ar Double vector: the present coefficients.
#' @return Double vector or NULL.
#' @noRd
revise_ar <- function(job, estimate, ar) {
  order <- job$controls$ar
  unit <- sqrt(estimate$noise$variance * estimate$noise$size / job$moments$count)
  if (is.null(order) && unit <= least_gamma(job)) {
    return(NULL)
  }
  sums <- over_blocks(
    job$view, block_lag_products, estimate$theta, max(unit, 1e-150), order %||% most_ar
  )
  correlation <- sums[2L, ] / pmax.int(sums[3L, ], 1e-300)
  # Replicated curves add no information, and a lag with few pairs gives none.
  pairs <- sums[1L, ] * estimate$noise$size / job$moments$count
  revised <- levinson(correlation[-1L], pairs[-1L], order)
  if (length(revised) == 0L && length(ar) == 0L) {
    return(NULL)
  }
  innovation <- function(coef) {
    taps <- c(1, -coef)
    sum(taps * (toeplitz(correlation[seq_along(taps)]) %*% taps))
  }
  if (length(ar) == 0L || innovation(ar) > innovation(revised) * 1.001) revised
}

#' Solve the Yule-Walker equations, choosing the order by BIC
#'
#' @param correlation Double vector: autocorrelations from lag 1.
#' @param pairs Double vector: the number of pairs behind each.
#' @param order Integer, or NULL to choose it.
#' @noRd
levinson <- function(correlation, pairs, order) {
  fits <- list(numeric())
  variance <- 1
  gains <- 0
  for (k in seq_len(order %||% sum(pairs >= 10 * seq_along(pairs)))) {
    ar <- fits[[k]]
    partial <- (correlation[k] - sum(ar * correlation[k - seq_along(ar)])) / variance
    # Correlations from different pairs need not belong to any stationary process.
    if (is.null(order) && k > 1L && abs(partial) >= 1) break
    partial <- min(max(partial, -0.995), 0.995)
    fits[[k + 1L]] <- c(ar - partial * ar[k - seq_along(ar)], partial)
    variance <- variance * (1 - partial^2)
    gains[k + 1L] <- gains[k] - pairs[k] * log1p(-partial^2) - log(max(pairs[k], 1)) - 2
  }
  fits[[(order %||% (which.max(gains) - 1L)) + 1L]]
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
    scores <- crossprod(block_rows(block, index), whitened) * psi[index]
    groups <- unique(block$group[index])
    by_group[groups, ] <- by_group[groups, ] + rowsum(scores, block$group[index], reorder = FALSE)
    by_row <- by_row + sum(scores^2)
  }
  c(sum(by_group^2), by_row)
}
