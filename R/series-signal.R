# A signal is an input or output in one shape, whatever form the user gave: `values` (doubles, a
# row per curve), the counts `curves` and `size`, its own `position` on the axis or NULL, the flag
# `series`, the curves' names `ids`, and the `form` to give back. A placed signal also has each
# column's lattice `slot`.

#' Read a series or a set of curves
#'
#' @param x Vector, `ts`, `zoo`, matrix, or anything that `as_curves()` takes.
#' @param arg String: its name.
#' @noRd
read_signal <- function(x, arg) {
  table <- inherits(x, "data.frame")
  if (inherits(x, "curves")) {
    curves_signal(x, arg)
  } else if (table && length(x) == 1L) {
    read_signal(x[[1L]], arg)
  } else if (table || is_functional(x)) {
    curves_signal(as_curves(x), arg)
  } else if (is.matrix(x) && ncol(x) > 1L && !has_own_times(x)) {
    matrix_signal(x, arg)
  } else {
    series_signal(x, arg)
  }
}

#' Read one long series
#'
#' @inheritParams read_signal
#' @noRd
series_signal <- function(x, arg) {
  times <- own_times(x, arg)
  x <- input_numbers(x, arg)
  numeric <- is.numeric(x) || is.logical(x)
  if (!all(numeric, length(x) > 0L, length(x) == NROW(x))) {
    stop_input(
      arg, paste0("cannot be ", describe(x), "."),
      paste(
        "Give one series as a numeric vector, `ts` or `zoo`, or curves in the rows of a matrix.",
        "Several inputs go in a named list, and dates in `time`."
      )
    )
  }
  values <- as.double(x)
  check_numeric_variable(values, arg)
  list(
    values = values, curves = 1L, size = length(x), series = TRUE,
    position = times, step = if (is.ts(x) || inherits(x, "zooreg") && !is.object(times)) deltat(x),
    form = list(attributes = attributes(x))
  )
}

#' Read a matrix with a row per curve
#'
#' @inheritParams read_signal
#' @noRd
matrix_signal <- function(x, arg) {
  read <- matrix_curves(x, NULL, arg)
  signal <- curves_signal(read, arg)
  signal$form <- list(attributes = attributes(x), falling = curve_about(read)$origin == "falling")
  signal
}

#' Read curves. Those with their own grids go on the union of them
#'
#' @param x Curves.
#' @inheritParams read_signal
#' @noRd
curves_signal <- function(x, arg) {
  count <- length(x)
  if (count == 0L) {
    stop_input(arg, "holds no curves.", "Give at least one.")
  }
  store <- curve_store(x)
  about <- store$about
  ragged <- !is.null(store$sizes)
  shared <- if (ragged) unite_grids(x, arg) else list(curve_values(x, arg, store), store$grid)
  grid <- shared[[2L]]
  check_point_count(as.double(count) * length(grid), arg)
  list(
    values = shared[[1L]], curves = count, size = length(grid), series = FALSE,
    position = if (about$origin != "assumed") `attributes<-`(grid, attributes(about$time)),
    ids = names(x),
    form = list(grid = grid, about = about, names = names(x))
  )
}

#' Put curves on the union of their grids, with NA where one has no point
#'
#' @inheritParams curves_signal
#' @return List of the matrix and the grid.
#' @noRd
unite_grids <- function(x, arg) {
  points <- curve_points(x)
  grid <- sort(unique(points$s))
  grid <- grid[diff(c(-Inf, grid)) > 1e-12 * max(abs(grid), 0)]
  if (length(grid) == 0L || as.double(length(grid)) * length(x) > 100 * length(points$s) + 1e7) {
    stop_input(
      arg, "holds curves that share too few grid points.",
      "Put them on one even grid with curve_resample()."
    )
  }
  values <- matrix(NA_real_, length(x), length(grid))
  values[cbind(point_owners(points), findInterval(points$s, grid))] <- points$value
  list(values, grid)
}

#' Refuse more points than one block can index
#'
#' @param count Number.
#' @inheritParams read_signal
#' @noRd
check_point_count <- function(count, arg) {
  if (count >= .Machine$integer.max) {
    stop_input(
      arg, sprintf("spans %.3g points, over the limit of 2^31 for data in memory.", count),
      "Give it in pieces with chunks(), or on a coarser grid."
    )
  }
}

#' Spread one value per row over the lattice, with NA elsewhere
#'
#' @param layout List: the lattice's `curves` and `size`, the rows' `runs`, the flag `closed` (the
#'   last point repeats the first), and the first input's `slot` and `form`.
#' @param values Double vector.
#' @return Matrix with a row per curve.
#' @noRd
spread_rows <- function(layout, values) {
  spread <- matrix(NA_real_, layout$curves, layout$size)
  spread[run_cells(layout$runs, layout$runs$slot, layout$curves)] <- values
  if (layout$closed) spread[, layout$size] <- spread[, 1L]
  spread
}

#' The cell of each row in a matrix with a row per curve
#'
#' @param runs List: each run's `curve` and `length`.
#' @param first Integer vector: each run's first column.
#' @param curves Integer.
#' @noRd
run_cells <- function(runs, first, curves) {
  sequence.default(runs$length, runs$curve + (first - 1L) * curves, by = curves)
}

#' Put one value per row in the form of the input
#'
#' @inheritParams spread_rows
#' @noRd
restore_form <- function(layout, values) {
  if (on_fields(layout)) {
    return(restore_fields(layout, values))
  }
  result <- spread_rows(layout, values)
  form <- layout$form
  if (!fills_axis(layout$slot, layout$size) || is.unsorted(layout$slot)) {
    result <- result[, layout$slot, drop = FALSE]
  }
  if (!is.null(form$grid)) {
    return(new_curves(result, form$grid, form$about, form$names))
  }
  if (isTRUE(form$falling)) result <- result[, rev(seq_len(ncol(result))), drop = FALSE]
  timed <- any(c("tsp", "index") %in% names(form$attributes))
  kept <- timed | names(form$attributes) %in% c("names", "dim", "dimnames")
  attributes(result) <- form$attributes[kept]
  result
}
