#' Which gaps interpolation may bridge, and how. See `bridge_rule` in src/curves_local.h
#'
#' @param grid Increasing doubles: the points to interpolate at.
#' @param widest,hidden,overhang Numbers.
#' @param adaptive Flag.
#' @noRd
bridge_rule <- function(grid, widest = Inf, hidden = Inf, overhang = 0, adaptive = FALSE) {
  list(
    widest = widest, hidden = hidden, overhang = overhang, tolerance = grid_tolerance(grid),
    adaptive = adaptive
  )
}

#' The rule of fits: a short gap spans at most 5% of the domain and hides at most four grid points
#'
#' @inheritParams bridge_rule
#' @noRd
short_gap_rule <- function(grid) {
  domain <- grid[length(grid)] - grid[1L]
  bridge_rule(grid, 0.05 * domain, hidden = 4, overhang = 0.025 * domain, adaptive = TRUE)
}

#' The matrix of curves at some points, NA where the rule forbids interpolation
#'
#' @param x Curves.
#' @param grid Increasing doubles.
#' @param rule List from `bridge_rule()`.
#' @noRd
interpolate <- function(x, grid, rule) {
  if (is_complete_on(x, grid)) {
    return(curve_values(x))
  }
  check_regrid_size(x, length(grid))
  .Call(ffi_curves_interpolate, curve_store(x), curve_rows(x), grid, rule)
}

#' Curves on a fit's grid, with NA in the rows that need the covariance
#'
#' These have a long gap, or are sparse. Interpolation errors recur all along a sparse curve, and a
#' rough slope function adds them up.
#'
#' @inheritParams interpolate
#' @noRd
bridge_short_gaps <- function(x, grid) {
  values <- interpolate(x, grid, short_gap_rule(grid))
  sparse <- which(observed_counts(x) < 0.4 * length(grid))
  if (length(sparse) > 0L) {
    values[sparse, ] <- NA
  }
  values
}

#' Are all curves on this grid, each either complete or missing?
#'
#' @inheritParams interpolate
#' @noRd
is_complete_on <- function(x, grid) {
  store <- curve_store(x)
  is.null(store$sizes) && same_grid(grid, store$grid) &&
    all(store$observed[curve_rows(x)] == length(grid), na.rm = TRUE)
}

#' One grid for all curves
#'
#' Curves that have their own get the union of their points if these recur and are not too many, and
#' otherwise an even grid.
#'
#' @param x Curves.
#' @noRd
common_grid <- function(x) {
  if (!is_ragged(x)) {
    return(curve_grid(x))
  }
  points <- curve_points(x)
  if (length(points$s) == 0L) {
    stop_input("x", "has no observed point.", "Give curves with values.")
  }
  union <- sort(unique(points$s))
  union <- union[diff(c(-Inf, union)) > 1e-9 * (union[length(union)] - union[1L])]
  longest <- max(points$sizes)
  recur <- length(points$s) >= 2 * length(union) && length(union) <= max(500, 2 * longest)
  if (recur || length(union) == longest) {
    return(union)
  }
  size <- max(101, min(1001, median(points$sizes[points$sizes > 0L])))
  seq(union[1L], union[length(union)], length.out = size)
}

#' Refuse a matrix of curves on too fine a grid, before it is allocated
#'
#' Past the grid that a fit of many rows can have, little room is given to values that are mostly
#' interpolated.
#'
#' @param n,size Numbers of curves and of grid points.
#' @param held Number of values that the curves have now. Evaluated only for a fine grid.
#' @noRd
check_matrix_size <- function(n, size, held) {
  cells <- max(1, n) * size
  large <- n > size_limits$solve || cells > 1e8
  if (cells > .Machine$integer.max || large && size > size_limits$solve + 1 && cells > 2 * held) {
    stop_input(
      "grid", paste0("is too fine: ", counted(size, "point"), " for ", counted(n, "curve"), "."),
      "Give a grid of at most 5,000 points, or fewer curves at a time.",
      class = "size"
    )
  }
}

#' Refuse to put curves on too fine a grid
#'
#' @param x Curves.
#' @inheritParams check_matrix_size
#' @noRd
check_regrid_size <- function(x, size) {
  n <- as.double(length(x))
  check_matrix_size(
    n, size, if (is_ragged(x)) sum(as.double(observed_counts(x))) else n * length(curve_grid(x))
  )
}
