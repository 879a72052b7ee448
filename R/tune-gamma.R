#' A block's histogram of residual sizes
#'
#' @param block List made by `ready_block()`.
#' @param theta Double vector of coefficients.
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

#' Choose gamma, and describe an estimate's residuals as the loss sees them
#'
#' @param job List made by `new_job()`.
#' @param estimate List: `theta`, the effective `size`, and perhaps a `system` and earlier `noise`.
#' @param gamma A number, `"diverging"`, or NULL for the efficient one.
#' @return List: `gamma`; `curvature`, the mean of psi'; `squares`, the sum of psi^2; `variance`,
#'   that of the pseudo-response psi / curvature; `size`; and the weights `clipped` and `total`.
#'   `wider` has `gamma`, `variance` and the sums `psi`, `squares` and `sizes` at each edge of the
#'   histogram from gamma to the diverging gamma, and `upper` has them where 85% of rows are inside.
#' @noRd
describe_noise <- function(job, estimate, gamma) {
  # The sums are exact at the edges, of which the unit is one.
  unit <- if (is.numeric(gamma)) gamma else estimate$noise$gamma %||% job$view$unit
  edf <- estimate$system$edf %||% 0
  by_curve <- job$view$settings$by_curve
  units <- if (by_curve) job$moments$curves else estimate$size
  .Call(ffi_describe_noise, over_blocks(job$view, block_histogram, estimate$theta, unit), list(
    gamma = gamma, unit = unit, by_curve = by_curve, edf = edf, size = estimate$size,
    least = least_gamma(job),
    # The right side of the censored-moment equation, as a weight of rows.
    clipped = job$moments$count * (edf / estimate$size + log(max(units, 2)) / max(units, 1))
  ))
}
