# Putting curves on a grid that the user or a fit names.

#' The increasing points of a grid that some curves are to be put on
#'
#' @param x Curves.
#' @param grid The user's grid.
#' @noRd
target_grid <- function(x, grid) {
  if (length(grid) == 0L) {
    stop_input("grid", "is empty.", "Give at least one point.")
  }
  check_regrid_size(x, length(grid))
  axis <- read_axis(grid, NULL, length(grid), "x")
  check_same_time(axis$about$time, curve_about(x)$time, "grid")
  axis$grid
}

#' Curves interpolated on a grid
#'
#' @param x Curves.
#' @param grid Increasing doubles.
#' @param rule List from `bridge_rule()`.
#' @noRd
regrid <- function(x, grid, rule) {
  new_curves(interpolate(x, grid, rule), grid, placed_about(x), names(x))
}

#' Curves interpolated on a user's grid
#'
#' @inheritParams target_grid
#' @param ... Passed to `bridge_rule()`.
#' @noRd
resample <- function(x, grid, ...) {
  target <- target_grid(x, grid)
  regrid(x, target, bridge_rule(target, ...))
}

#' The axis of some curves, for a result that lies on a new, rising grid
#'
#' @param x Curves.
#' @noRd
placed_about <- function(x) new_about(curve_about(x)$label, curve_about(x)$time)

#' Put curves on a grid, and leave their long gaps missing
#'
#' @param x Curves.
#' @param grid The user's grid, one from `frozen_grid()`, or NULL.
#' @param bridge Flag: interpolate short gaps, and curves that have their own grids?
#' @noRd
on_working_grid <- function(x, grid, bridge = TRUE) {
  target <- if (!is.null(grid)) target_grid(x, grid)
  if (is_ragged(x)) {
    return(if (bridge && !is.null(grid)) moved_curves(x, target, Inf) else x)
  }
  own <- curve_grid(x)
  if (!is.null(grid) && !same_grid(target, own)) {
    moved_curves(x, target, max(0, diff(own)))
  } else if (bridge && !is_complete_on(x, own)) {
    with_values(x, interpolate(x, own, short_gap_rule(own)))
  } else {
    x
  }
}

#' Interpolate curves on another grid, across short gaps and the steps of their own grid
#'
#' @inheritParams regrid
#' @param step Number: the longest step of their own grid.
#' @noRd
moved_curves <- function(x, grid, step) {
  rule <- short_gap_rule(grid)
  rule[c("widest", "hidden")] <- list(max(rule$widest, step), Inf)
  result <- regrid(x, grid, rule)
  check_not_emptied(result, x, "grid")
  result
}

#' Convert the input of a transformation. If it has no grid, it takes this one
#'
#' @param x Anything that `as_curves()` takes.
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
    placed_curves(x, grid)
  } else {
    adopt_grid(x, as.double(grid), attr(grid, "origin"), "x")
  }
}

#' Did some curves come with no grid, and with a column for each point of this one?
#'
#' @inheritParams target_grid
#' @noRd
awaits_grid <- function(x, grid) {
  curve_about(x)$origin == "assumed" && length(grid) == length(curve_store(x)$grid)
}

#' Give curves that came with no grid the user's grid
#'
#' @inheritParams target_grid
#' @noRd
placed_curves <- function(x, grid) {
  setNames(matrix_curves(curve_values(x), grid, "x", curve_about(x)$label), names(x))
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
