# Putting curves on a grid that the user or a fit names.

#' Curves interpolated on a user's grid
#'
#' @param x Curves.
#' @param grid The user's grid.
#' @param ... Passed to `bridge_rule()`.
#' @noRd
resample <- function(x, grid, ...) {
  axis <- read_axis(grid, NULL, length(grid), "x")
  if (length(grid) == 0L) {
    stop_input("grid", "is empty.", "Give at least one point.")
  }
  about <- new_about(curve_about(x)$label, curve_about(x)$time)
  check_same_time(axis$about$time, about$time, "grid")
  values <- interpolate(x, axis$grid, bridge_rule(axis$grid, ...))
  new_curves(values, axis$grid, about, names(x))
}

#' Convert the input of a transformation, and put it on the grid to work on
#'
#' @param x Anything that `as_curves()` takes.
#' @param grid The user's grid, one from `frozen_grid()`, or NULL.
#' @param bridge Flag: interpolate short gaps, and curves that have their own grids?
#' @noRd
on_working_grid <- function(x, grid, bridge = TRUE) {
  x <- working_curves(x, grid)
  target <- if (!is.null(grid)) read_axis(grid, NULL, length(grid), "x")$grid
  if (is_ragged(x)) {
    return(if (bridge && !is.null(grid)) moved_curves(x, grid, target, Inf) else x)
  }
  own <- curve_grid(x)
  if (!is.null(grid) && !same_grid(target, own)) {
    moved_curves(x, grid, target, max(0, diff(own)))
  } else if (bridge && !is_complete_on(x, own)) {
    with_values(x, interpolate(x, own, short_gap_rule(own)))
  } else {
    x
  }
}

#' Interpolate curves on another grid, across short gaps and the steps of their own grid
#'
#' @param x Curves.
#' @param grid,target The new grid as given, and as increasing doubles.
#' @param step Number: the longest step of their own grid.
#' @noRd
moved_curves <- function(x, grid, target, step) {
  about <- new_about(curve_about(x)$label, curve_about(x)$time)
  check_same_time(time_prototype(grid), about$time, "grid")
  rule <- short_gap_rule(target)
  rule[c("widest", "hidden")] <- list(max(rule$widest, step), Inf)
  result <- new_curves(interpolate(x, target, rule), target, about, names(x))
  check_not_emptied(result, x, "grid")
  result
}

#' Convert the input of a transformation. If it has no grid, it takes this one
#'
#' @inheritParams on_working_grid
#' @noRd
working_curves <- function(x, grid) {
  if (inherits(x, c("fd", "fdSmooth"))) {
    return(as_curves(x, grid = grid))
  }
  x <- input_curves(x, "x")
  if (is.null(grid) || curve_about(x)$origin != "assumed") {
    x
  } else if (is.null(attr(grid, "origin"))) {
    setNames(matrix_curves(curve_values(x), grid, "x"), names(x))
  } else {
    adopt_grid(x, as.double(grid), attr(grid, "origin"), "x")
  }
}

#' Give curves that came with no grid the grid that they are to be used on
#'
#' @param x Curves.
#' @param grid Increasing doubles.
#' @param origin String: how that grid was given, as in `new_about()`.
#' @param arg String: the name of the curves in messages.
#' @noRd
adopt_grid <- function(x, grid, origin, arg) {
  store <- curve_store(x)
  if (store$about$origin != "assumed" || identical(store$grid, grid) && origin != "falling") {
    return(x)
  }
  remedy <- "Give its grid with curves(values, grid), or as column names."
  if (length(store$grid) != length(grid)) {
    counts <- paste(length(store$grid), "points per curve and no grid, where", length(grid))
    stop_input(arg, paste("has", counts, "are expected."), remedy)
  }
  if (origin == "falling") {
    stop_input(arg, "has no grid, and the original one was falling: its order is unclear.", remedy)
  }
  new_curves(curve_values(x), grid, names = names(x))
}

#' Refuse a step that leaves no curve any point, and warn if it empties some
#'
#' @param result,input Curves after and before.
#' @param arg String: the argument at fault.
#' @noRd
check_not_emptied <- function(result, input, arg) {
  emptied <- which(is.na(result) & !is.na(input))
  if (length(emptied) == 0L) {
    return(invisible())
  }
  if (all(is.na(result))) {
    span <- describe_span(curve_ends(input[emptied])[, 1:2], curve_about(input))
    stop_input(
      arg, paste0("leaves no point of the curves, which run from ", span, "."),
      "Choose points in that range, and check the units of the grid."
    )
  }
  warn(paste0("No point is left of ", name_curves(input, emptied), ", now missing."), "emptied")
}
