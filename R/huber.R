#' Each row's Huber weight, psi(r) / r
#'
#' @param block List made by `ready_block()`.
#' @param r Double vector of residuals.
#' @param gamma Number.
#' @noRd
huber_weights <- function(block, r, gamma) {
  if (block$by_curve) {
    curve <- row_curves(block)
    pmin.int(1, gamma / curve_sizes(block, r, curve)$size)[curve]
  } else {
    pmin.int(1, gamma / abs(r))
  }
}

#' Each curve's root mean square residual, and its total weight
#'
#' @inheritParams huber_weights
#' @param curve Integer vector: each row's curve.
#' @noRd
curve_sizes <- function(block, r, curve = row_curves(block)) {
  weight <- block$weight %||% rep(1, block$size)
  sums <- rowsum(cbind(weight * r^2, weight), curve)
  list(size = sqrt(sums[, 1L] / pmax.int(sums[, 2L], 1e-300)), weight = sums[, 2L])
}

#' A block's score: X' (weight * psi(r))
#'
#' @inheritParams huber_weights
#' @param theta Double vector of coefficients.
#' @noRd
block_score <- function(block, theta, gamma) {
  r <- block_residuals(block, theta)
  if (block$by_curve) {
    block_adjoint(block, r * huber_weights(block, r, gamma))
  } else {
    block_adjoint(block, r, gamma)
  }
}

#' A block's part of the Hessian in a basis
#'
#' A clipped point has no curvature, and gets a damped Huber weight. A clipped curve loses its
#' curvature in one direction only, and keeps its whole Huber weight.
#'
#' @inheritParams block_score
#' @param basis Double matrix.
#' @param damping Number.
#' @param wide Flag: work from the rows?
#' @noRd
block_curvature <- function(block, theta, gamma, basis, damping, wide) {
  share <- huber_weights(block, block_residuals(block, theta), gamma)
  if (!block$by_curve) share[share < 1] <- damping * share[share < 1]
  gram_within(masked_gram(share, block, wide), basis)
}

#' A block's histogram of residual sizes
#'
#' @inheritParams block_score
#' @param unit Number: one edge of the bins.
#' @noRd
block_histogram <- function(block, theta, unit) {
  r <- block_residuals(block, theta)
  if (!block$by_curve) {
    return(.Call(ffi_histogram, r, block$weight, unit))
  }
  curves <- curve_sizes(block, r)
  .Call(ffi_histogram, curves$size, curves$weight, unit)
}

#' A block's products with its clipped, centred residual sizes
#'
#' @inheritParams block_score
#' @param center Number.
#' @noRd
block_size_score <- function(block, theta, gamma, center) {
  block_adjoint(block, pmin.int(abs(block_residuals(block, theta)), gamma) - center)
}
