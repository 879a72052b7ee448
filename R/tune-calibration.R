#' The constant, each kernel's fitted signal and the other scalar columns, orthonormal over the rows
#'
#' Skewed noise biases a Huber fit mostly along these. Each term has its own direction, so that a
#' bias in one does not rescale the others.
#'
#' @inheritParams clipping_contrast
#' @return Matrix with those columns, in that order, in the fit's basis; one that does not exist is
#'   zero.
#' @noRd
calibration_directions <- function(job, estimate) {
  owner <- estimate$system$owner
  # The scalar columns come first in the basis, and the constant first among them.
  scalars <- length(job$scalars)
  before <- length(job$columns) + !job$model$intercept
  place <- c(seq_len(scalars) + before, 1 + owner[owner > 0])
  if (job$model$intercept) place[1L] <- 1
  directions <- matrix(0, length(owner), before + scalars)
  directions[seq_along(owner) + (place - 1) * length(owner)] <-
    c(rep.int(1, scalars), estimate$coef[owner > 0])
  .Call(ffi_orthonormalise, estimate$system, directions, serial_runtime())
}

#' How far to move along each direction, towards a lightly clipped fit
#'
#' Skewed noise biases the constant. It biases another direction only if the noise's scale changes
#' along it, which the sizes of the residuals show far more clearly than the bias itself.
#'
#' @inheritParams clipping_contrast
#' @return List: the larger `gamma`, the fit's `curvature`, and the `shares`; or NULL for no move.
#' @noRd
plan_calibration <- function(job, estimate) {
  noise <- estimate$noise
  plan <- list(gamma = 6 * max(noise$wider$gamma), curvature = noise$curvature)
  directions <- calibration_directions(job, estimate)
  if (!is.null(estimate$widened)) {
    # Bias is already proven, and even the diverging gamma leaves some of it.
    return(c(plan, list(shares = rep(1, ncol(directions)))))
  }
  contrast <- if (noise$clipped > 0) clipping_contrast(job, estimate, noise)
  if (!isTRUE(contrast$variance > 0)) {
    return(NULL)
  }
  directions <- directions[, -1L, drop = FALSE]
  evidence <- drop(crossprod(directions, contrast$score))^2 / contrast$variance
  skewed <- belief(contrast$centring / contrast$variance)
  unequal <- if (skewed > 0) belief(scale_evidence(job, estimate, directions)) else 0
  # Overwhelming evidence needs no explanation: the skew may change sign along a direction.
  shares <- c(skewed, pmax.int(skewed * unequal * evidence / (evidence + 1), 1 - 25 / evidence))
  if (any(shares > 0)) c(plan, list(shares = shares))
}

#' A weight from 0 to 1 for a chi-squared statistic with one degree of freedom
#'
#' Symmetric noise, however heavy, seldom gives more than 4, and up to four wild rows never do.
#'
#' @param statistic Double vector.
#' @noRd
belief <- function(statistic) pmin.int(pmax.int((statistic - 4) / 5, 0), 1)

#' For each direction, the statistic that the residuals' size changes along it
#'
#' @inheritParams clipping_contrast
#' @param directions Double matrix: orthonormal columns in the fit's basis.
#' @noRd
scale_evidence <- function(job, estimate, directions) {
  edge <- estimate$noise$upper
  mean_size <- edge$sizes / estimate$noise$total
  score <- over_blocks(job$view, block_size_score, estimate$theta, edge$gamma, mean_size)
  variance <- (edge$squares - mean_size * edge$sizes) / estimate$noise$size
  drop(crossprod(estimate$system$basis %*% directions, score))^2 / max(variance, 1e-300)
}

#' A block's products with its clipped, centred residual sizes
#'
#' @inheritParams block_score
#' @param center Number.
#' @noRd
block_size_score <- function(block, theta, gamma, center) {
  block_adjoint(block, pmin.int(abs(block_residuals(block, theta)), gamma) - center)
}

#' Move a fit as planned
#'
#' @inheritParams clipping_contrast
#' @param plan List made by `plan_calibration()`, or NULL.
#' @noRd
calibrate <- function(job, estimate, plan) {
  if (!is.null(plan)) {
    directions <- calibration_directions(job, estimate)
    score <- contrast_score(job, estimate, plan$gamma, plan$curvature)
    move <- directions %*% (plan$shares * crossprod(directions, score))
    estimate$calibration <- c(plan, list(directions = directions, move = drop(move)))
    estimate$theta <- estimate$theta + drop(estimate$system$basis %*% move)
  }
  estimate
}
