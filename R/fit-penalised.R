#' The gamma that the controls ask for: a number, "diverging", or NULL
#'
#' @param job List made by `new_job()`.
#' @noRd
wanted_gamma <- function(job) {
  if (job$controls$method == "tikhonov") Inf else job$controls$reused$gamma %||% job$controls$gamma
}

#' Is gamma to be chosen, and the fit kept on the conditional mean?
#'
#' @inheritParams wanted_gamma
#' @noRd
adapts_gamma <- function(job) {
  job$controls$method == "huber" && is.null(wanted_gamma(job)) && job$controls$outliers == "points"
}

#' Alternate between gamma, the priors and the fit until none of them moves
#'
#' @param job List made by `new_job()`.
#' @param estimate List: an estimate to start from, or NULL.
#' @noRd
settle_penalised <- function(job, estimate = NULL) {
  gamma <- estimate$widened %||% wanted_gamma(job)
  estimate <- estimate %||% list(theta = numeric(job$width), size = effective_size(job))
  estimate$parts <- start_parts(job, estimate$parts)
  estimate$score <- NULL
  for (round in seq_len(most_rounds(job, gamma))) {
    before <- estimate
    # Only the efficient gamma resists any number of wild rows, so it gives the starting point.
    starting <- identical(gamma, "diverging") && round <= 2L
    estimate <- retune(job, observe_noise(job, estimate, if (!starting) gamma), "auto")
    if (round > 1L && !starting && has_settled(job, before, estimate, round)) break
  }
  estimate
}

#' The most rounds to take: one when nothing that is tuned depends on the fit
#'
#' @inheritParams observe_noise
#' @noRd
most_rounds <- function(job, gamma) {
  if (identical(gamma, Inf) && length(job$columns) == 1L && job$moments$groups == 0) 1L else 25L
}

#' Has a round moved the fitted values by much less than the noise?
#'
#' Then the residuals that it tuned on were as good as the new ones. Discrete choices can cycle, so
#' the bound eases in later rounds.
#'
#' @param job List made by `new_job()`.
#' @param before,after Lists: the estimates at each end of the round.
#' @param round Integer.
#' @noRd
has_settled <- function(job, before, after, round) {
  step <- after$theta - before$theta
  moved <- sum(step * gram_times(job$moments, step)) / max(after$noise$variance, 1e-290)
  # Several kernels are tuned one at a time, which takes longer to settle.
  bound <- if (length(after$parts) == 1L) 0.01 * after$size else 0.3 * after$system$edf
  moved < bound * 2^max(round - 3, 0)
}

#' Set an estimate's gamma and pseudo-response from its residuals
#'
#' The pseudo-response is fitted + psi(r) / mean(psi'). Its least-squares problem approximates the
#' Huber one, so that every criterion applies and none sees a wild row.
#'
#' @inheritParams settle_penalised
#' @param gamma A number, `"diverging"`, or NULL for the efficient one.
#' @noRd
observe_noise <- function(job, estimate, gamma) {
  system <- estimate$system
  if (!is.null(system) && job$moments$groups > 0) {
    whitened <- whitened_basis(system)
    estimate$size <- effective_size(job, estimate$theta, estimate$noise$gamma, whitened)
  }
  theta <- estimate$theta
  if (identical(gamma, Inf)) {
    estimate$noise <- list(gamma = Inf, curvature = 1, size = estimate$size, clipped = 0)
    estimate$target <- c(job$moments[c("b", "yy")], estimate$noise)
    return(estimate)
  }
  noise <- describe_noise(job, estimate, gamma)
  if (is.null(estimate$score) || noise$gamma != estimate$noise$gamma) {
    estimate$score <- over_blocks(job$view, block_score, theta, noise$gamma)
  }
  fitted <- drop(gram_times(job$moments, theta))
  score <- estimate$score / noise$curvature
  yy <- sum(theta * (fitted + 2 * score)) + noise$squares / noise$curvature^2
  estimate$noise <- noise
  estimate$target <- c(list(b = fitted + score, yy = yy, theta = theta), noise)
  estimate
}

#' Tune the priors to an estimate's pseudo-response, and fit roughly
#'
#' @inheritParams settle_penalised
#' @param criterion String.
#' @noRd
retune <- function(job, estimate, criterion) {
  target <- estimate$target
  target$yy <- target$yy + target$size * noise_floor(job)
  estimate$parts <- tune_parts(job, estimate$parts, target, criterion)
  system <- estimate$system <- penalised_system(job, estimate$parts, target$b)
  coef <- estimate$coef <- system$coef
  if (is.finite(target$gamma)) {
    estimate$score <- NULL
    return(solve_huber(job, estimate, sqrt(0.001 * target$size), 8L))
  }
  estimate$theta <- drop(system$basis %*% coef)
  rss <- max(target$yy - sum(coef * (system$rhs + system$ridge * coef)), 1e-16 * target$yy)
  estimate$noise$variance <- rss / max(target$size - system$edf, 1)
  estimate
}

#' The penalised least-squares system of tuned priors
#'
#' @inheritParams join_parts
#' @inheritParams ridge_system
#' @return Those of `join_parts()` and of `ridge_system()`, with the sum `edf` of the leverages.
#' @noRd
penalised_system <- function(job, parts, b) {
  joined <- join_parts(job, parts)
  solved <- ridge_system(job$moments, joined$basis, joined$ridge, b)
  c(joined, solved, list(edf = sum(solved$leverage)))
}

#' From settled tuning to the final fit
#'
#' @inheritParams settle_penalised
#' @noRd
finish_penalised <- function(job, estimate) {
  gamma <- wanted_gamma(job)
  efficient <- estimate$efficient %||% estimate$noise$gamma
  sweeps <- if (job$controls$tune == "auto") 0L else if (length(estimate$parts) == 1L) 1L else 4L
  for (sweep in seq_len(sweeps)) {
    estimate <- retune(job, observe_noise(job, estimate, estimate$noise$gamma), job$controls$tune)
  }
  if (is.finite(estimate$noise$gamma)) {
    if (sweeps == 0L) estimate <- allow_for_leverage(job, estimate)
    estimate <- converge_huber(job, estimate, gamma)
    plan <- if (adapts_gamma(job)) plan_calibration(job, estimate)
    estimate <- calibrate(job, estimate, plan %||% job$controls$reused$choices$calibration)
  }
  list(
    theta = estimate$theta, tuning = penalised_tuning(job, estimate, efficient),
    state = c(
      estimate$system[c("basis", "ridge", "owner", "gram")],
      estimate$noise[c("curvature", "variance", "size", "clipped")],
      list(calibration = estimate$calibration)
    )
  )
}

#' Solve to the exact minimiser, and under the diverging rule to its exact gamma
#'
#' @inheritParams observe_noise
#' @param steps Integer: the most steps to take.
#' @noRd
converge_huber <- function(job, estimate, gamma, steps = 500L) {
  for (round in seq_len(if (identical(gamma, "diverging")) 50L else 1L)) {
    estimate <- solve_huber(job, estimate, if (is.numeric(gamma)) 1e-10 else 1e-6, steps)
    held <- estimate$noise$gamma
    wanted <- if (identical(gamma, "diverging") && round < 50L) gamma else held
    noise <- describe_noise(job, estimate, wanted)
    if (abs(noise$gamma / held - 1) < 1e-8) break
    estimate$noise$gamma <- noise$gamma
    estimate$score <- NULL
  }
  estimate <- with_noise(estimate, `[[<-`(noise, "gamma", held))
  if (!estimate$converged) {
    warn(
      "The Huber iterations did not converge. Use a larger `gamma` or `lambda`.",
      class = "convergence"
    )
  }
  estimate
}

#' Restate a solved fit for another estimate of mean(psi'), keeping its objective
#'
#' @param estimate List: a solved Huber fit.
#' @param noise List made by `describe_noise()`, for the same gamma.
#' @noRd
with_noise <- function(estimate, noise) {
  system <- estimate$system
  scale <- 1 + system$ridge * (sqrt(noise$curvature / estimate$noise$curvature) - 1)
  estimate$system <- c(
    list(basis = scale_columns(system$basis, scale), gram = system$gram * tcrossprod(scale)),
    system[c("ridge", "owner", "leverage", "edf")]
  )
  estimate[c("coef", "noise")] <- list(estimate$coef / scale, noise)
  estimate
}

#' A system's basis, turned so that its penalised Gram matrix is the identity
#'
#' @param system List made by `penalised_system()`.
#' @noRd
whitened_basis <- function(system) {
  t(backsolve(system$factor, t(system$basis), transpose = TRUE))
}
