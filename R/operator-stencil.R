#' Discretise an operator on an even axis
#'
#' @param operator A `funkern_operator`.
#' @param step Number: the input's spacing.
#' @return The operator's fields, with the kernel's `grid` and quadrature `weights`, the `step`, and
#'   the ranges `from` and `to` of the offsets, in steps, at which an output point reads the input.
#' @noRd
discretise <- function(operator, step) {
  # Without its class, each change to the list is spared a search for a method.
  operator <- unclass(operator)
  if (needs_fields(operator)) stop_not_fields()
  if (operator$kind != "lag" && operator$kind != "custom") {
    operator$lags <- multiples_inside(operator, step)
    operator$grid <- operator$lags * step
  }
  if (operator$kind == "lag") {
    operator$grid <- as.double(operator$lags)
    operator$weights <- rep(1, length(operator$lags))
  } else {
    operator$weights <- trapezoid_weights(operator$grid)
  }
  operator$step <- step
  operator[c("from", "to")] <- offset_ranges(operator)
  operator
}

#' The multiples of the spacing inside a support
#'
#' @inheritParams discretise
#' @noRd
multiples_inside <- function(operator, step) {
  ends <- operator$support / step
  first <- ceiling(ends[1L] - 1e-6)
  last <- floor(ends[2L] + 1e-6)
  if (last <= first) {
    stop_input(
      "operator",
      paste0("has a support that holds fewer than two grid points at spacing ", format(step), "."),
      "Widen the support. It is in the units of the input's grid; op_lag() counts steps."
    )
  }
  check_design_size(1, last - first + 1)
  as_offsets(first):as_offsets(last)
}

#' The offsets that an operator reads, as the starts and the ends of ranges
#'
#' @param operator A `funkern_operator` with its `lags` and `step`.
#' @noRd
offset_ranges <- function(operator) {
  lags <- operator$lags
  switch(operator$kind,
    custom = {
      ends <- operator$reach / operator$step
      list(as_offsets(floor(ends[1L] + 1e-6)), as_offsets(ceiling(ends[2L] - 1e-6)))
    },
    nonlocal = list(-max(lags), max(lags)),
    aggregation = list(-max(lags) - 1L, max(lags) + 1L),
    {
      holes <- which(lags[-1L] - lags[-length(lags)] > 1L)
      list(-lags[c(holes, length(lags))], -lags[c(1L, holes + 1L)])
    }
  )
}

#' Whole numbers of steps as integers
#'
#' @param steps Double vector.
#' @noRd
as_offsets <- function(steps) {
  if (any(abs(steps) > 1e9)) {
    stop_input(
      "operator", "reaches over 1e9 steps from its output.",
      "Give its support in the units of the input's grid."
    )
  }
  as.integer(steps)
}

#' Refuse a kernel that the inputs are too short to estimate
#'
#' @param stencil A discretised operator.
#' @param size Integer: points on the input's axis.
#' @param arg,holder Strings: how messages name the operator and the inputs.
#' @noRd
check_stencil_fits <- function(stencil, size, arg = "operator", holder = "`u`") {
  if (length(stencil$grid) < 2L) {
    stop_input("operator", "holds fewer than two grid points.", "Give two lags or more.")
  }
  offsets <- c(stencil$from, stencil$to)
  interior <- stencil$boundary == "interior"
  span <- if (interior) max(offsets, 0) - min(offsets, 0) + 1 else max(abs(offsets))
  if (span > size) {
    stop_input(
      arg,
      sprintf(
        "has a support longer than the data: it spans %.0f points; %s has %.0f.", span, holder, size
      ),
      "Shorten the support, which is in the units of the input's grid, or give longer inputs.",
      class = c("empty", "input")
    )
  }
}

#' The points in one period of the input, or 0 for the other boundaries
#'
#' @inheritParams check_stencil_fits
#' @noRd
cycle_length <- function(stencil, size) {
  if (is.null(stencil$period)) {
    return(if (stencil$boundary == "periodic") size else 0L)
  }
  unit <- if (stencil$kind == "lag") 1 else stencil$step
  allowed <- c(size, max(size - 1L, 1L))
  found <- abs(stencil$period / unit - allowed) < 0.02
  if (!any(found)) {
    stop_input(
      "period", paste0("is ", format(stencil$period), ", which does not match the input's grid."),
      sprintf(
        "Give %s, or %s if the last point repeats the first.",
        format(size * unit), format((size - 1) * unit)
      )
    )
  }
  allowed[found][1L]
}
