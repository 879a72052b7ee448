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

#' Settle how a fit treats the errors of its inputs
#'
#' @param smooth,f As in `learn_kernel()`.
#' @param setup Result of `kernel_setup()`.
#' @return List: the test function's `width` and `taps`, and the `setup` to fit. For snapshots also
#'   `tuning`, controls that say how far the rows are from independent, and if they are clean their
#'   `track`.
#' @noRd
input_errors <- function(smooth, f, setup) {
  quality <- if (inherits(f, "curves")) curve_about(f)$snapshots
  step <- row_spacing(setup)
  runs <- as.double(setup$rows$runs$length)
  # A run loses as many rows as the test function is wide.
  chosen <- if (is.null(quality)) 0 else step * min(quality$steps, sum(runs^2) / sum(runs) / 3)
  widest <- step * size_limits$solve
  width <- check_number(smooth %||% min(chosen, widest), "smooth", 0)
  if (width / step >= max(runs)) {
    stop_input(
      "smooth", sprintf("is %g, but no run of usable outputs is that long.", width),
      sprintf("Give a width well under %g, in the units of the grid.", step * max(runs)),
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
  errors <- list(width = width, taps = taps, setup = setup)
  if (is.null(quality)) errors else snapshot_errors(errors, quality)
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
  if (is.null(errors$taps)) {
    errors$track <- if (quality$steps == 0) track
  } else if (!is.null(track) && quality$noise > 0) {
    setup <- denoise_setup(setup, track, quality$noise)
    weights <- time_weights(track)
    given <- setup$rows$variables$weights %||% list(value = 1, per_curve = TRUE)
    given$value <- weights * check_numeric_variable(given$value, "weights")
    setup$rows$variables$weights <- given
    gain <- cancellation(setup$record$inputs[[track$inputs[1L]]]$values, weights, track)
    # Not all of the gain is claimed, since the noise that is left in `u` does not cancel.
    errors$tuning$row_share <- sum(errors$taps^2) * 0.4 * gain
    errors$setup <- setup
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
  list(
    inputs = names(found)[vapply(found, identical, NA, index)], order = pairs$order,
    at = at[, 2L], early = at[, 2L] - at[, 1L], late = at[, 3L] - at[, 2L], sources = sources,
    trajectories = unname(split(by_time, pairs$trajectory[index][by_time]))
  )
}

#' What the tuning must know of the errors in snapshots, where no more can be worked out
#'
#' Discretisation error does not average out, and taking it for noise would make the tuning fit it.
#' A few hundredths of its square fall on each shape that the data only just resolve. Along x it
#' comes mostly from the aggregation operator's derivative: the trapezoid rule errs far less.
#' Smoothed rows count triple, because the noise of a time difference partly cancels over time.
#' These factors come from simulations like those of bench/records.R.
#'
#' @param quality List from `snapshot_quality()`.
#' @param taps Double vector or NULL.
#' @inheritParams input_errors
#' @noRd
snapshot_tuning <- function(quality, taps, stencils) {
  differenced <- "aggregation" %in% operator_kinds(stencils)
  squared <- quality$time_error + quality$space_error * if (differenced) 1 else 0.0025
  list(model_error = 0.03 * squared, row_share = min(3 * sum((taps %||% 1)^2), 1))
}
