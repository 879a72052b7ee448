#' The taps of the test function, or NULL if it covers a single point
#'
#' @param width Number: the length of its support.
#' @param step Number: the spacing.
#' @noRd
test_function <- function(width, step) {
  half <- width / step / 2
  reach <- ceiling(half - 1e-6) - 1
  if (reach >= 1) {
    taps <- (1 - (-reach:reach / half)^2)^2
    taps / sum(taps)
  }
}

# The same for each axis of fields with these `steps`. Filtered snapshots are smooth, so a wide
# function need read only some of the lines, evenly spaced and at most seven.
field_test_function <- function(widths, steps) {
  taps <- Map(function(width, step) test_function(width, step) %||% 1, widths, steps)
  taps[-1L] <- lapply(taps[-1L], function(taps) {
    reach <- length(taps) %/% 2L
    taps <- taps * (-reach:reach %% (reach %/% 4L + 1L) == 0L)
    taps <- taps[min(which(taps > 0)):max(which(taps > 0))]
    taps / sum(taps)
  })
  if (max(lengths(taps)) > 1L) taps
}

# What a test function leaves of the variance of white noise.
noise_share <- function(taps) sum((all_taps(taps) %||% 1)^2)

# Is noise to be filtered out of the snapshots? On a line, only where it is the larger error.
is_noisy <- function(quality, setup) {
  quality$shortest > 0 && (on_fields(setup$rows$axis) ||
    quality$noise_error >= discretisation_error(quality, setup$blueprint$stencils))
}

# The default width in steps.
#
# A term with p derivatives along x has noise of variance k^(2p + 1) per octave of the wavenumber k,
# which a test function of width w multiplies by about exp(-(k w)^2 / 28). The width is the least
# for which that product stops rising at the shortest wave that stands clear of the noise. A
# covariate or offset that varies along x counts as a diffusion, the roughest term that is common.
#
# Fields are coarser than lines, and the errors of their differences cannot be corrected beyond one
# radian a step. So even clean ones get the width that leaves 1 / e of that wave's variance.
default_steps <- function(quality, setup) {
  # Pairs from the first release hold their width.
  if (is.null(quality$shortest)) {
    return(quality$steps %||% 0)
  }
  stencils <- setup$blueprint$stencils
  p <- if (length(field_roles(setup)) > 0L) 2 else as.double(is_differenced(stencils))
  least <- if (p > 0 && on_fields(setup$rows$axis)) sqrt(28) else 0
  if (!is_noisy(quality, setup)) {
    return(least)
  }
  # Three steps are the fewest that average anything.
  max(quality$shortest * sqrt(14 * (2 * p + 1)) / (2 * pi), 3, least)
}

# Does an operator take a difference along x?
is_differenced <- function(stencils) "aggregation" %in% operator_kinds(stencils)

# The mean square error of discretising the equation. Along x it comes mostly from the aggregation
# operator's derivative: the trapezoid rule errs some twenty times less.
discretisation_error <- function(quality, stencils) {
  quality$time_error + quality$space_error * if (is_differenced(stencils)) 1 else 0.0025
}

# The covariates and offsets that have a number at each point, and so may be made from the inputs.
field_roles <- function(setup) {
  is_field <- function(variable) is.vector(variable$value, "double") && !variable$per_curve
  grep("^(covariates|offset)", names(Filter(is_field, setup$rows$variables)), value = TRUE)
}

#' Settle how a fit treats the errors of its inputs
#'
#' @param smooth,f As in `learn_kernel()`.
#' @param setup Result of `kernel_setup()`.
#' @return List: the test function's `width` and `taps`, and the `setup` to fit. For snapshots also
#'   `tuning`, controls that say how far the rows are from independent, and their `track`.
#' @noRd
input_errors <- function(smooth, f, setup) {
  axis <- setup$rows$axis
  fields <- on_fields(axis)
  quality <- if (inherits(f, "curves")) curve_about(f)$snapshots else attr(f, "snapshots")
  step <- if (fields) axis$step else row_spacing(setup)
  runs <- usable_spans(setup$rows)
  steps <- default_steps(quality, setup)
  # A run loses as many rows as the test function is wide.
  chosen <- step * pmin(steps, runs$typical / 3)
  widest <- step * size_limits$solve
  width <- check_number(smooth %||% min(max(chosen), widest), "smooth", 0)
  if (!is.null(smooth) && width / step >= runs$longest) {
    stop_input(
      "smooth", sprintf("is %g, but no run of usable outputs is that long.", width),
      sprintf("Give a width well under %g, in the units of the grid.", step * runs$longest),
      class = c("empty", "input")
    )
  }
  if (width > widest) {
    stop_input(
      "smooth", sprintf("spans %.0f steps; the limit is %d.", width / step, size_limits$solve),
      "Give a smaller width, or coarsen the grid with curve_resample().",
      class = "size"
    )
  }
  taps <- test_function(width, step)
  if (fields) taps <- field_test_function(pmin(width, smooth %||% chosen), axis$steps)
  errors <- list(width = width, taps = taps, setup = setup)
  if (is.null(quality)) errors else snapshot_errors(errors, quality)
}

# The `typical` run of rows along each axis, in the finest steps, and the `longest` that all axes
# have. Beyond the first axis, a run is taken to span the box that holds the rows.
usable_spans <- function(rows) {
  runs <- as.double(rows$runs$length)
  across <- NULL
  if (on_fields(rows$axis)) {
    places <- arrayInd(unique(rows$runs$slot), rows$axis$shape)[, -1L, drop = FALSE]
    across <- apply(places, 2L, function(x) diff(range(x)) + 1)
  }
  steps <- all_steps(rows$axis) / rows$axis$step
  typical <- c(sum(runs^2) / sum(runs), across) * steps
  list(typical = typical, longest = min(c(max(runs), across) * steps))
}

#' Add what is known of snapshots to the treatment of a fit's inputs
#'
#' @param errors List, as from `input_errors()`.
#' @param quality List from `snapshot_quality()`, with the record of the `pairs`.
#' @noRd
snapshot_errors <- function(errors, quality) {
  setup <- errors$setup
  errors$tuning <- snapshot_tuning(quality, errors$taps, setup$blueprint$stencils)
  track <- snapshot_track(quality$pairs, setup)
  if (is.null(track)) {
    return(errors)
  }
  noisy <- is_noisy(quality, setup)
  filtered <- if (on_fields(setup$rows$axis)) noisy && errors$width > 0 else !is.null(errors$taps)
  if (!filtered) {
    errors$track <- if (!noisy) track
  } else if (quality$noise > 0) {
    errors <- noisy_errors(errors, track, quality$noise)
  }
  errors
}

#' Find a fit's curves among the pairs that `snapshot_pairs()` made
#'
#' @param pairs List: their record.
#' @inheritParams input_errors
#' @return NULL unless some `inputs` are those snapshots, or a selection of them, all in memory.
#'   Else a list of their names and the `order`; for each curve its time `at`, the steps `early` and
#'   `late` around it, and its three `sources` among the snapshots; and the curves of each of the
#'   `trajectories`, in order of time.
#' @noRd
snapshot_track <- function(pairs, setup) {
  record <- setup$record
  found <- lapply(record$inputs, function(input) {
    if (!input$series && identical(input$slot, record$output$slot)) {
      keys <- snapshot_keys(input$values)
      index <- if (identical(keys, pairs$key)) seq_along(keys) else match(keys, pairs$key)
      if (!anyNA(index) && !anyDuplicated(index)) index
    }
  })
  index <- Find(Negate(is.null), found)
  if (length(index) < 2L || setup$blueprint$chunked) {
    return(NULL)
  }
  sources <- pairs$sources[index, , drop = FALSE]
  at <- matrix(pairs$at[sources], ncol = 3L)
  by_time <- order(at[, 2L])
  inputs <- names(found)[vapply(found, identical, NA, index)]
  list(
    inputs = inputs, order = pairs$order, grid = snapshot_grid(setup, inputs[1L]),
    cells = snapshot_cells(setup$rows),
    at = at[, 2L], early = at[, 2L] - at[, 1L], late = at[, 3L] - at[, 2L], sources = sources,
    trajectories = unname(split(by_time, pairs$trajectory[index][by_time]))
  )
}

# The snapshots among a fit's inputs, with a row for each.
tracked_field <- function(setup, track) {
  snapshot_matrix(setup$record$inputs[[track$inputs[1L]]]$values)
}

#' What the tuning must know of the errors in snapshots, where no more can be worked out
#'
#' Discretisation error does not average out, and taking it for noise would make the tuning fit it.
#' A few hundredths of its square fall on each shape that the data only just resolve.
#' Smoothed rows count triple, because the noise of a time difference partly cancels over time.
#' These factors come from simulations like those of bench/records.R.
#'
#' @param quality List from `snapshot_quality()`.
#' @param taps Double vector or NULL.
#' @inheritParams input_errors
#' @noRd
snapshot_tuning <- function(quality, taps, stencils) {
  list(
    model_error = 0.03 * discretisation_error(quality, stencils),
    row_share = min(3 * noise_share(taps), 1)
  )
}
