#' Apply an operator with a known kernel
#'
#' Computes \eqn{\sum_j w_j \phi(s_j) g[u](x, s_j)}{sum_j w_j phi(s_j) g[u](x, s_j)} at each point
#' of `u`, with the kernel's grid \eqn{s_j} and quadrature weights \eqn{w_j} that [learn_kernel()]
#' uses.
#'
#' @param operator An [operator][operators]. A numeric `by` multiplies the output.
#' @param u The input, in any form that [learn_kernel()] takes for one input.
#' @param kernel A vectorised function of `s`, its values on the kernel's grid, or one curve. It
#'   may be infinite or undefined at \eqn{s = 0} if \eqn{g} vanishes there, as it does for
#'   [op_nonlocal()] and [op_aggregation()]. That point then adds nothing. On a box it is a
#'   function of `s` and `t`, or a matrix.
#' @return [curves()] on the grid of `u`, with `NA` where the window is incomplete. A series gives
#'   one curve; `as.matrix()` extracts the numbers. Fields, or an array, give [fields][as_fields()].
#' @examples
#' x <- seq(-5, 5, by = 0.05)
#' u <- curves(dnorm(x), x)
#' plot(apply_operator(op_nonlocal(1), u, function(s) 1 - s))
#'
#' # A moving average of three points
#' as.matrix(apply_operator(op_lag(0:2), 1:6, rep(1 / 3, 3)))
#'
#' # A blur of two images
#' images <- as_fields(array(rnorm(2 * 40 * 30), c(2, 40, 30)), list(1:40, 1:30))
#' plot(apply_operator(op_convolution(radius = 4), images, function(s) exp(-s^2 / 4)))
#' @export
apply_operator <- function(operator, u, kernel) {
  check_required(operator, u, kernel)
  if (!inherits(operator, "funkern_operator")) {
    stop_input(
      "operator", paste0("cannot be ", describe(operator), "."),
      "Give one such as op_lag(0:10) or op_convolution(c(0, 1)), as the first argument."
    )
  }
  record <- read_record(u, NULL, list(u = operator))
  axis <- record$axis
  fields <- on_fields(axis)
  stencil <- if (fields) field_stencil(operator, axis) else discretise(operator, axis$step)
  stencils <- list(u = stencil)
  values <- kernel_values(kernel, stencils$u, record$axis)
  by <- if (!is.null(operator$by)) read_model_variables(list("by u" = operator$by), NULL)$values
  rows <- find_rows(record, stencils, by)
  if (length(rows$cell) == 0L) {
    stop_input(
      "u", "has no point with a whole window: its gaps or the operator's support are too long.",
      "Shorten the support, or use boundary = \"zero\" or \"periodic\"."
    )
  }
  blueprint <- list(
    stencils = stencils, scalars = list(intercept = FALSE), by = list(u = list(width = 1L))
  )
  block <- kernel_block(rows, blueprint)
  values <- without_singularity(values, stencils$u, block)
  layout <- rows$layout
  if (!fields) layout$form <- curves_form(record$inputs$u)
  restore_form(layout, block_forward(block, values))
}

#' The form of a signal as curves
#'
#' @param signal A signal.
#' @noRd
curves_form <- function(signal) {
  if (!is.null(signal$form$grid)) {
    return(signal$form)
  }
  grid <- signal$position %||% if (signal$series) seq_len(signal$size)
  c(read_axis(grid, NULL, signal$size, "u"), list(names = rownames(signal$values)))
}

# A kernel's values on the grid of a stencil, which are finite except perhaps at 0.
kernel_values <- function(kernel, stencil, axis) {
  if (!is.null(stencil[["box"]])) {
    return(box_values(kernel, box_grids(stencil), "kernel"))
  }
  grid <- stencil$grid
  values <- if (is.function(kernel)) {
    kernel(grid)
  } else if (is_functional(kernel)) {
    kernel <- as_curves(kernel)
    as.matrix(kernel, grid = grid * kernel_units(stencil, axis, curve_about(kernel)$time))
  } else {
    kernel
  }
  if (!is.numeric(values) || length(values) != length(grid) || !all(is.finite(values[grid != 0]))) {
    stop_kernel_values(grid)
  }
  as.double(values)
}

# One unit of a kernel's grid in the units of `time`, if that is a difftime and the axis has a
# length of time for its unit. Otherwise 1.
kernel_units <- function(stencil, axis, time) {
  if (!inherits(time, "difftime") || is.null(unit_seconds(axis))) {
    return(1)
  }
  unit_seconds(axis) / unit_seconds(list(time = time)) * if (stencil$kind == "lag") axis$step else 1
}

# Put 0 for a kernel's value at 0 if it is not finite and g vanishes there.
without_singularity <- function(values, stencil, block) {
  singular <- !is.finite(values)
  vanishes <- function() all(block_forward(block, as.double(singular)) == 0)
  if (any(singular) && !stencil$kind %in% radial_kinds && !vanishes()) {
    stop_kernel_values(stencil$grid)
  }
  replace(values, singular, 0)
}

stop_kernel_values <- function(grid) {
  stop_input(
    "kernel",
    sprintf(
      "must give %d finite values, for the grid from %g to %g.", length(grid), grid[1L], max(grid)
    ),
    "Give one value per grid point, or a vectorised function of s."
  )
}
