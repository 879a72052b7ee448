# The likely size of a first-order solver's error, as a share of the change in f between snapshots:
# that of ten steps between them.
euler_share <- 0.05

# The mean square that correcting the errors of differences leaves, as a share of their own, where
# noise hides it. This is what clean snapshots show.
leftover_share <- 0.03

#' Correct the outputs of snapshots, and tell the tuning what error is left
#'
#' @inheritParams truncation_errors
#' @param track List from `snapshot_track()`, or NULL to change nothing.
#' @return List of the `design` and the `controls`, which keep the Gram matrix for the fit.
#' @noRd
remove_truncation <- function(design, controls, setup, track) {
  # Fixed tuning promises the exact minimiser for the outputs as they were given.
  fixed <- length(controls$lambda) == 1L || length(controls$ncomp) == 1L
  if (!is.null(track) && !fixed) {
    controls$shared <- new.env(parent = emptyenv())
    errors <- truncation_errors(design, setup, track, controls)
    design$correction <- errors$correction
    controls$model_error <- errors$model_error
    design$block$y <- design$block$y + design$correction
  }
  list(design = design, controls = controls)
}

#' Take the leading errors of the finite differences out of snapshots' outputs
#'
#' The error of the time difference is known. The others depend on what made the snapshots, which
#' may or may not share our differences in space, so their factors are estimated from the part of
#' the outputs that no kernel explains.
#'
#' @param design List made by `new_design()`.
#' @param setup Result of `kernel_setup()`.
#' @param track List from `snapshot_track()`. That of noisy snapshots has a filtered derivative `f`.
#' @param controls List made by `fit_controls()`, with an environment `shared`.
#' @return List: the `correction` to each row's output, and the `model_error` that is left.
#' @noRd
truncation_errors <- function(design, setup, track, controls) {
  noisy <- !is.null(track[["f"]])
  job <- new_job(new_view(design), controls, response = FALSE)
  block <- job$view$block
  count <- job$moments$count
  f <- track[["f"]] %||% snapshot_matrix(setup$record$output$values)
  in_time <- lapply(time_errors(f, track), `[`, track$cells)
  solve <- least_squares(job)
  smoothed <- function(x) if (is.null(block$filter)) x else .Call(ffi_filter, block, x, runtime())
  y <- block$y + smoothed(in_time$central)
  b <- block_adjoint(block, y)
  terms <- cbind(in_time$euler * euler_share, space_terms(design, setup, track, solve(b)))
  both <- cbind(y, apply(terms, 2L, smoothed))
  b <- cbind(b, apply(both[, -1L, drop = FALSE], 2L, block_adjoint, block = block))
  products <- crossprod(both, both * (block$weight %||% 1)) / count
  # The next error in time is smaller than the last by the share that f changes in one step. Beside
  # noise it has not been seen to matter.
  further <- mean(in_time$central^2) * mean(in_time$euler^2) / max(mean(in_time$f^2), 1e-290)
  beyond <- mean(in_time$f^2) * trapezoid_error(setup$blueprint$stencils)^2 + further * !noisy
  unexplained <- products - crossprod(b, solve(b)) / count
  # A discretisation error is smooth: however many its rows, it is five observations along an axis.
  counts <- c(smooth = 5^length(track$grid$shape), noise = job$most_size)
  factors_under <- function(most) error_factors(unexplained, products, beyond, most, counts)
  found <- factors_under(if (noisy) leftover_share * sum(diag(products)[-1L]) else Inf)
  # Noise hides the misfit. So take its likely size, within the bounds that the residuals set.
  if (noisy) {
    whole <- c(1, found$factors)
    residuals <- drop(both %*% whole) - block_forward(block, drop(solve(b %*% whole)))
    bounds <- lasting_error(residuals * sqrt(block$weight), track) * length(y) / count
    found <- factors_under(min(max(leftover_share * found$size, bounds[1L]), bounds[2L]))
  }
  list(correction = in_time$central + drop(terms %*% found$factors), model_error = found$left)
}

# The errors of differences in space, each scaled to the likely size of its factor: that of the
# aggregation operator's divergence, and that of the other terms if they are a diffusion. `theta`
# are least squares coefficients.
space_terms <- function(design, setup, track, theta) {
  block <- design$block
  scalars <- seq_len(ncol(block$columns[[1L]]$values))
  others <- drop(block$columns[[1L]]$values %*% theta[scalars])
  bend <- function(x) {
    values <- matrix(NA_real_, length(track$at), prod(track$grid$shape))
    grid_bend(replace(values, track$cells, x), track$grid)[track$cells]
  }
  cbind(
    if (is_differenced(setup$blueprint$stencils)) {
      # Differences of noisy outputs would explain their own noise.
      clean <- is.null(track[["f"]])
      bend(if (clean) block$y - others else block_forward(block, replace(theta, scalars, 0))) / 6
    },
    if (length(scalars) || !is.null(setup$rows$variables$offset)) {
      bend(others + (row_offset(setup$rows) %||% 0)) / 12
    }
  )
}

# Bounds on the mean square of the lasting part of some `residuals`. Pairs three steps apart share
# no snapshot, so the noise adds nothing to the mean of their products.
lasting_error <- function(residuals, track) {
  values <- matrix(0, length(track$at), prod(track$grid$shape))
  values[track$cells] <- residuals
  earlier <- unlist(lapply(track$trajectories, utils::head, -3L))
  later <- unlist(lapply(track$trajectories, utils::tail, -3L))
  if (length(later) < 8L) {
    return(c(0, Inf))
  }
  products <- rowSums(values[earlier, , drop = FALSE] * values[later, , drop = FALSE])
  # Changes show the noise, and not the error's own course. Neighbours at most double the variance.
  se <- sqrt(mean(diff(products, 3L)^2) / length(products))
  # Noise that passed for a lasting error would flatten the kernel, so the lower bound is strict.
  (abs(mean(products)) + c(-5, 2) * se) * nrow(values) / length(residuals)
}

#' Estimate the factors of some error terms, each with a standard normal prior
#'
#' The shares of the error that are left come from simulations with several solvers.
#'
#' @param unexplained Double matrix: mean products of the outputs and the terms, after the fit.
#' @param products Double matrix: the same before it.
#' @param beyond Number: the mean square of the errors that no term stands for.
#' @param most Number: the misfit beyond which the rest is noise.
#' @param counts Numbers: the observations that a `smooth` misfit is worth, and the `noise`.
#' @return List: the `factors`, the expected mean square `size` of the terms times those, and the
#'   variance `left` on each shape that the data resolve.
#' @noRd
error_factors <- function(unexplained, products, beyond, most, counts) {
  least <- max(1e-11 * products[1L], 1e-290) + beyond
  terms <- .Call(ffi_eigen, unexplained[-1L, -1L, drop = FALSE], serial_runtime())
  values <- pmax(terms$values, 0)
  link <- drop(crossprod(terms$vectors, unexplained[-1L, 1L]))
  whole <- max(unexplained[1L], 0)
  for (round in 1:8) {
    variance <- sum(c(min(whole, most) + least, max(whole - most, 0)) / counts)
    doubt <- variance / (variance + values)
    factors <- -link * doubt / variance
    whole <- max(unexplained[1L] + sum(factors * (2 * link + values * factors)), 0)
  }
  sizes <- colSums(terms$vectors * (products[-1L, -1L, drop = FALSE] %*% terms$vectors))
  list(
    factors = terms$vectors %*% factors, size = sum((factors^2 + doubt) * sizes),
    left = 0.1 * (min(whole, most) + least) + 0.001 * sum(doubt * sizes)
  )
}

#' A solver of a job's normal equations, with just enough ridge to be stable
#'
#' @param job List made by `new_job()`.
#' @noRd
least_squares <- function(job) {
  scale <- 1 / sqrt(pmax(gram_diagonal(job$moments), 1e-290))
  factor <- chol(add_diagonal(gram_within(job$moments, scale), 1e-11 * job$width))
  function(b) scale * backsolve(factor, backsolve(factor, scale * b, transpose = TRUE))
}

#' The leading errors in time, from differences of the derivative
#'
#' A trajectory's first and last pairs take them from the parabola beside them.
#'
#' @param f Double matrix with a row per pair.
#' @inheritParams truncation_errors
#' @return List of matrices like `f`: itself, what the `central` difference lacks, and the change in
#'   one step, of which a first-order scheme such as `euler`'s lacks a share.
#' @noRd
time_errors <- function(f, track) {
  rows <- list(before = seq_len(nrow(f)), now = seq_len(nrow(f)), after = seq_len(nrow(f)))
  # A filtered derivative is not known at the ends.
  edge <- 1L + !is.null(track[["f"]])
  for (members in track$trajectories[lengths(track$trajectories) > 2L * edge]) {
    middle <- pmin(pmax(seq_along(members), edge + 1L), length(members) - edge)
    for (k in 1:3) rows[[k]][members] <- members[middle + k - 2L]
  }
  differences <- time_differences(f, track$at, rows, 2L)
  bend <- differences$f
  slope <- differences$derivative(1L) + (track$at - track$at[rows$now]) * bend
  early <- track$early
  late <- track$late
  central <- if (track$order == 1L) {
    -early * late / 6 * bend
  } else {
    (early - late) / 3 * slope - (early^2 - early * late + late^2) / 12 * bend
  }
  errors <- list(f = f, central = central, euler = mean(late) * slope)
  lapply(errors, function(x) replace(x, is.na(x), 0))
}

# What differences add to the divergence of a gradient, up to a factor, from the `values` of that
# divergence. Each axis adds the second difference of its own part, and a wave's parts are as the
# squares of its wave numbers. So along a line this is the second difference itself.
grid_bend <- function(values, grid) {
  axes <- seq_along(grid$shape)
  bends <- lapply(axes, second_differences, values, grid)
  if (length(axes) == 1L) {
    return(bends[[1L]])
  }
  counts <- wave_counts(grid)
  parts <- lapply(axes, function(axis) {
    wave <- c(slice.index(array(0L, counts), axis)) - 1L
    (sinpi(wave / counts[axis] / (1 + (grid$cycle[axis] == 0L))) / grid$steps[axis])^2
  })
  whole <- pmax(Reduce(`+`, parts), 1e-300)
  waves <- lapply(axes[-1L], function(axis) {
    parts[[axis]] / whole * to_waves(t(bends[[axis]] - bends[[1L]]), grid)
  })
  bends[[1L]] + t(from_waves(Reduce(`+`, waves), grid))
}

# The relative error of the trapezoid rule, for an integrand that changes by its own size over the
# kernel's support. Lags have none, and that of aggregation is lost in the error of its derivative.
trapezoid_error <- function(stencils) {
  steps <- lengths(lapply(stencils, `[[`, "grid")) - 1
  max((!operator_kinds(stencils) %in% c("lag", "aggregation")) / (12 * steps^2))
}
