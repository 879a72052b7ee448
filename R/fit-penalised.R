# The Tikhonov and Huber estimators run in src/penalised.c. It calls back the functions that take
# `work`: an environment with the present `job`, its kernels' `parts` and the coefficients `ar`.

#' Fit by Tikhonov or Huber regression
#'
#' @param work Environment with a `job` and `ar`, which are replaced if the noise asks for it.
#' @param steps Integer: the most steps of the last Huber solve.
#' @return List: `theta`, and the `tuning` and `state` for `new_fit()`.
#' @noRd
fit_penalised <- function(work, steps = 500L) {
  controls <- work$job$controls
  gamma <- if (is_squared(controls)) Inf else controls$reused$gamma %||% controls$gamma
  wanted <- list(
    gamma = gamma, adapts = is.null(gamma) && controls$outliers == "points",
    by_criterion = controls$tune != "auto", steps = steps, size = effective_size(work$job),
    calibration = controls$reused$choices$calibration, whitens = whitens(work$job)
  )
  settings <- work$job$view$block$runtime %||% runtime()
  result <- .Call(ffi_fit_penalised, penalised_problem(work), wanted, work, settings)
  if (!result$converged) {
    warn(
      "The Huber iterations did not converge. Use a larger `gamma` or `lambda`.",
      class = "convergence"
    )
  }
  kept <- c("basis", "ridge", "owner", "gram", "curvature", "variance", "size", "clipped")
  list(
    theta = result$estimate$theta, tuning = penalised_tuning(work, result),
    state = c(result$estimate[kept], result["calibration"])
  )
}

#' What the estimator needs of the present job
#'
#' @inheritParams fit_penalised
#' @noRd
penalised_problem <- function(work) {
  job <- work$job
  work$parts <- start_parts(job, work$parts)
  list(
    moments = job$moments, parts = work$parts, block = job$view$block, scalars = job$scalar_basis,
    intercept = job$model$intercept, by_curve = job$controls$outliers == "curves",
    sum_scale = job$sum_scale, unit = job$view$unit %||% 1, least_gamma = least_gamma(job),
    floor = noise_floor(job), shared = !is.null(job$controls$shared)
  )
}

#' The problem under a better filter, or NULL if there is none
#'
#' @inheritParams refilter
#' @noRd
refiltered_problem <- function(work, estimate) {
  if (refilter(work, estimate, estimate$attempt)) penalised_problem(work)
}

#' The least gamma that tuning may choose: below it, residuals are mostly numerical error
#'
#' @param job List made by `new_job()`.
#' @noRd
least_gamma <- function(job) max(1e-6 * job$view$unit, sqrt(noise_floor(job)))

#' Sum a function of the package over the blocks
#'
#' @inheritParams fit_penalised
#' @param request List: the function's name, then its arguments after the block.
#' @noRd
requested_sums <- function(work, request) {
  fn <- get(request[[1L]], envir = topenv(), mode = "function", inherits = FALSE)
  do.call(over_blocks, c(list(work$job$view, fn), request[-1L]), quote = TRUE)
}

#' Count a long pass that was made in C
#'
#' @inheritParams requested_sums
#' @noRd
note_pass <- function(work, request) show_progress(work$job$view$log)

#' The Hessian of the loss in an estimate's basis
#'
#' @inheritParams fit_penalised
#' @param request List: the `estimate` and the `damping`.
#' @noRd
huber_curvature <- function(work, request) {
  estimate <- request$estimate
  over_blocks(
    work$job$view, block_curvature, estimate$theta, estimate$gamma, estimate$basis,
    request$damping, is.null(work$job$moments$gram)
  )
}

#' The effective number of rows under groups, in the directions that an estimate uses
#'
#' @inheritParams fit_penalised
#' @param estimate List from C, with its `basis` and the `factor` of its penalised Gram matrix.
#' @noRd
grouped_size <- function(work, estimate) {
  effective_size(work$job, estimate$theta, estimate$gamma, divide(estimate$basis, estimate$factor))
}
