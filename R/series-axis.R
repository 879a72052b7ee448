# An axis is the even lattice that the first input spans: its `start`, `step`, `size` and `unit`.
# The unit is "steps" for data with no positions, "number", "seconds", "days" or "months".

#' Find the lattice of some positions, on which skipped steps are gaps
#'
#' @param position Increasing numbers, dates or date-times.
#' @param arg String: their name.
#' @param step Number: the spacing if it is known, or NULL.
#' @param unit String, or NULL to choose it.
#' @noRd
even_axis <- function(position, arg, step = NULL, unit = NULL) {
  unit <- unit %||% axis_unit(position)
  at <- axis_numbers(position, unit)
  span <- at[length(at)] - at[1L]
  if (is.null(step)) {
    # Counting the steps of each gap keeps a rounded grid from drifting.
    gaps <- at[-1L] - at[-length(at)]
    step <- if (span > 0) span / sum(round(gaps / min(gaps))) else 1
  }
  axis <- list(start = at[1L], step = step, size = round(span / step) + 1, unit = unit)
  slot <- if (isTRUE(axis$size <= 100 * length(at) + 1e6)) lattice_slots(at, axis)
  if (is.null(slot)) {
    stop_input(
      arg, "is not evenly spaced, even allowing for skipped steps.",
      "Put the data on an even grid first; curve_resample() does so for curves."
    )
  }
  axis$size <- as.integer(axis$size)
  list(axis = axis, slot = slot)
}

#' Choose the unit in which positions are evenly spaced
#'
#' Months differ in length, and so do days when the clocks change.
#'
#' @inheritParams even_axis
#' @noRd
axis_unit <- function(position) {
  if (!inherits(position, c("Date", "POSIXt"))) {
    return("number")
  }
  timed <- inherits(position, "POSIXt")
  least <- min(diff(as.double(position)), Inf) / if (timed) 86400 else 1
  if (timed && (least < 0.9 || length(unique(format(position, "%H%M%S"))) > 1L)) {
    return("seconds")
  }
  if (least > 27 && is_monthly(as.Date(as.POSIXlt(position)))) "months" else "days"
}

#' Do some dates all fall on the same day of their month, or all on the last?
#'
#' @param date Dates.
#' @noRd
is_monthly <- function(date) {
  days <- function(date) length(unique(as.POSIXlt(date)$mday))
  length(date) > 2L && min(days(date), days(date + 1)) == 1L
}

#' Positions as numbers in a unit
#'
#' @inheritParams even_axis
#' @noRd
axis_numbers <- function(position, unit) {
  if (!inherits(position, c("Date", "POSIXt"))) {
    return(as.double(position))
  }
  switch(unit,
    months = 12 * as.POSIXlt(position)$year + as.POSIXlt(position)$mon,
    days = as.double(if (inherits(position, "Date")) position else as.Date(as.POSIXlt(position))),
    as.double(as.POSIXct(position))
  )
}

#' The lattice point of each position, or NULL if any is off the lattice or shares its point
#'
#' The tolerance allows for grids that were rounded for printing.
#'
#' @param at Increasing doubles.
#' @param axis The lattice.
#' @noRd
lattice_slots <- function(at, axis) {
  place <- (at - axis$start) / axis$step + 1
  slot <- floor(place + 0.5)
  near <- max(abs(place - slot)) < 0.02
  if (near && max(slot, -min(slot)) < 2e9 && !is.unsorted(slot, strictly = TRUE)) {
    if (fills_axis(slot, length(slot))) seq_along(slot) else as.integer(slot)
  }
}

#' Are increasing slots exactly the points of the lattice?
#'
#' @param slot Integer vector.
#' @param size Integer.
#' @noRd
fills_axis <- function(slot, size) length(slot) == size && slot[1L] == 1L && slot[size] == size

#' Check the times of a series
#'
#' @param time The value to check.
#' @param size Integer: the length of the series.
#' @noRd
check_times <- function(time, size) {
  at <- grid_numbers(time, "time")
  if (length(at) != size) {
    stop_input(
      "time", sprintf("has %d values, but the series has %d.", length(at), size),
      "Give one time per point."
    )
  }
  if (is.unsorted(at, strictly = TRUE)) {
    repeated <- anyDuplicated(at)
    if (repeated > 0L) {
      stop_input(
        "time", sprintf("repeats %s in row %d.", format(time[repeated]), repeated),
        "Average or drop the repeats."
      )
    }
    stop_input(
      "time", sprintf("is out of order in row %d.", which.max(diff(at) < 0) + 1L),
      "Sort the data by time."
    )
  }
  if (inherits(time, "POSIXlt")) as.POSIXct(time) else time
}
