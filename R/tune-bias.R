#' Compare a Huber fit with one that clips far less
#'
#' The difference d of the two pseudo-responses has mean zero given the curves, unless clipping
#' biases the fit.
#'
#' @param job List made by `new_job()`.
#' @param estimate List: a solved Huber fit.
#' @param seen List made by `describe_noise()`, for its residuals and its gamma.
#' @return List: `score`, X'd in the fit's basis; the sum of squares `centring` that the mean of d
#'   explains; and the `variance` about that mean.
#' @noRd
clipping_contrast <- function(job, estimate, seen) {
  edges <- seen$wider
  wide <- length(edges$gamma)
  m <- estimate$noise$curvature
  both <- edges$squares[1L] + edges$gamma[1L] * (edges$sizes[wide] - edges$sizes[1L])
  squares <- edges$squares[wide] + edges$squares[1L] / m^2 - 2 * both / m
  centring <- (edges$psi[wide] - edges$psi[1L] / m)^2 / seen$total
  list(
    score = contrast_score(job, estimate, edges$gamma[wide], m), centring = centring,
    variance = max(squares - centring, 0) / max(seen$size - estimate$system$edf, 1)
  )
}

#' X'd in the fit's basis
#'
#' @inheritParams clipping_contrast
#' @param gamma Number: the larger gamma.
#' @param curvature Number: mean(psi') of the fit.
#' @noRd
contrast_score <- function(job, estimate, gamma, curvature) {
  wide <- over_blocks(job$view, block_score, estimate$theta, gamma)
  drop(crossprod(estimate$system$basis, wide - estimate$score / curvature))
}

#' Raise gamma for as long as the mean squared error gains
#'
#' The first rise needs strong evidence of bias. Later ones only measure what is left of it.
#'
#' @inheritParams clipping_contrast
#' @noRd
widen_gamma <- function(job, estimate) {
  for (margin in c(3.5, 0, 0, 0)) {
    gamma <- estimate$noise$gamma
    wider <- unbiased_gamma(job, estimate, describe_noise(job, estimate, gamma), margin)
    if (wider < 1.2 * gamma) break
    estimate[c("efficient", "widened")] <- list(estimate$efficient %||% gamma, wider)
    estimate <- settle_penalised(job, estimate)
  }
  estimate
}

#' The gamma of least mean squared error, between the efficient and the diverging one
#'
#' The bias is estimated in all directions but those that calibration will mend, and is taken to
#' fall with the mass that is clipped off. It grows with the sample, so gamma then diverges.
#'
#' @inheritParams clipping_contrast
#' @param margin Number of standard deviations by which the estimate of the bias is reduced.
#' @noRd
unbiased_gamma <- function(job, estimate, seen, margin) {
  edges <- seen$wider
  tail <- edges$sizes[length(edges$sizes)] - edges$sizes
  if (tail[1L] <= 0) {
    return(seen$gamma)
  }
  contrast <- clipping_contrast(job, estimate, seen)
  contrast$directions <- calibration_directions(job, estimate)
  bias <- max(squared_bias(job, estimate, contrast, margin), 0) +
    distortion(job, estimate, contrast)
  if (bias <= 0) {
    return(seen$gamma)
  }
  variance <- edges$variance * (1 - edges$psi^2 / (seen$total * edges$squares))
  # Bias counts thrice: it falls more slowly than the clipped mass, and no interval shows it.
  edges$gamma[which.min(estimate$system$edf * variance + 3 * bias * (tail / tail[1L])^2)]
}

#' A cautious estimate of the sum over rows of the squared bias
#'
#' @inheritParams clipping_contrast
#' @param contrast List made by `clipping_contrast()`, with the `directions` of calibration.
#' @inheritParams unbiased_gamma
#' @noRd
squared_bias <- function(job, estimate, contrast, margin) {
  system <- estimate$system
  directions <- contrast$directions
  mended <- system$gram %*% directions
  score <- contrast$score - mended %*% crossprod(directions, contrast$score)
  # A kernel shrunk to nothing must still be tested, since clipping may be what hid it.
  easing <- min(1, max(system$edf - sum(system$ridge == 0), 0.05) / 5)^2
  inverse <- if (easing < 1 && noise_dominates(estimate)) {
    ridge_system(job$moments, system$basis, easing * system$ridge)$inverse
  } else {
    system$inverse
  }
  smoother <- inverse %*% (system$gram - tcrossprod(mended))
  expected <- sum(diagonal(smoother)) + margin * sqrt(2 * max(sum(smoother * t(smoother)), 0))
  sum(score * (inverse %*% score)) - contrast$variance * expected
}

#' The squared bias in the size of the kernels that calibration cannot be trusted to mend
#'
#' Rescaling mends a small bias. A fit that is off by a third of its size, or by ten standard
#' errors, has the wrong shape too.
#'
#' @inheritParams clipping_contrast
#' @param contrast List made by `clipping_contrast()`, with the `directions` of calibration.
#' @noRd
distortion <- function(job, estimate, contrast) {
  kernels <- contrast$directions[, 1L + seq_along(job$columns), drop = FALSE]
  moved <- sum(crossprod(kernels, contrast$score)^2)
  signal <- sum(crossprod(kernels, estimate$system$gram %*% estimate$coef)^2)
  chance <- (9 + 3 * ncol(kernels)) * contrast$variance
  max(moved - chance - min(signal / 9, 100 * contrast$variance), 0)
}

#' Is the prior tight enough that easing it is safe from rounding errors?
#'
#' @inheritParams clipping_contrast
#' @noRd
noise_dominates <- function(estimate) {
  sum(diagonal(estimate$system$gram) * estimate$system$ridge) < 1e8
}
