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

#' The two sums that the solver in C asks for
#'
#' @param problem List made by `solve_huber()`.
#' @param at Double vector: coefficients in the basis, followed for the curvature by the damping.
#' @noRd
huber_score <- function(problem, at) {
  theta <- drop(problem$basis %*% at)
  problem$latest$theta <- theta
  problem$latest$score <- over_blocks(problem$view, block_score, theta, problem$gamma)
  crossprod(problem$basis, problem$latest$score)
}

huber_curvature <- function(problem, at) {
  theta <- drop(problem$basis %*% at[-length(at)])
  over_blocks(
    problem$view, block_curvature, theta, problem$gamma, problem$basis, at[length(at)], problem$wide
  )
}

#' Minimise the Huber objective
#'
#' @param job List made by `new_job()`.
#' @param estimate List: the `system` from `penalised_system()`, `noise`, and the starting `coef`,
#'   with its `theta` and `score` if those are known.
#' @param accuracy Number: the distance left to the minimiser, in standard errors.
#' @param steps Integer: the most steps to take.
#' @return The estimate with new `coef`, `theta`, `score` and `converged`.
#' @noRd
solve_huber <- function(job, estimate, accuracy, steps) {
  noise <- estimate$noise
  system <- estimate$system
  unit <- noise$curvature * max(noise$variance, least_gamma(job)^2)
  problem <- list(
    view = job$view, basis = system$basis, gamma = noise$gamma, wide = is.null(job$moments$gram),
    ridge = noise$curvature * system$ridge, factor = sqrt(noise$curvature) * system$factor,
    coef = estimate$coef, tolerance = accuracy^2 * unit, rounding = 1e-9 * unit, steps = steps,
    latest = new.env(FALSE, emptyenv())
  )
  problem$latest$theta <- estimate$theta
  problem$latest$score <- estimate$score
  problem$score <- if (is.null(estimate$score)) {
    huber_score(problem, problem$coef)
  } else {
    crossprod(system$basis, estimate$score)
  }
  solution <- .Call(ffi_huber_solve, problem, serial_runtime())
  estimate[c("coef", "converged")] <- solution[c("coef", "converged")]
  estimate[c("theta", "score")] <- list(problem$latest$theta, problem$latest$score)
  estimate
}

#' The least gamma that tuning may choose: below it, residuals are mostly numerical error
#'
#' @param job List made by `new_job()`.
#' @noRd
least_gamma <- function(job) max(1e-6 * job$view$unit, sqrt(noise_floor(job)))
