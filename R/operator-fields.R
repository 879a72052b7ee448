# Operators on fields, discretised. A stencil here has the operator's fields; the kernel's `grid`
# and `weights`; the input's `steps`; and for each axis the cells read `before` and `after` an
# output. That of a box also has its two `lags`, in cells.

# A radial kernel's points are bounded by the tile of src/sweep.h. Past these many offsets a pass
# over a modest volume takes minutes, and past these many cells of a box so does its tuning.
field_limits <- list(radius = 256, offsets = 1e6, box = 51^2)

needs_fields <- function(operator) !is.null(operator[["box"]]) || !is.null(operator[["disc"]])

stop_not_fields <- function() {
  stop_input(
    "operator", "has a radius or a box, which are for fields, but the input is curves or a series.",
    "For one image write as_fields(list(image)). For curves write op_convolution(c(lo, hi))."
  )
}

field_stencil <- function(operator, axis) {
  stencil <- c(unclass(operator), axis[c("steps", "step")])
  if (!stencil$kind %in% radial_kinds && !needs_fields(stencil)) {
    stop_input(
      "operator", "acts along a line, but the input is fields.",
      "Use op_convolution() with `radius =` or a box, op_nonlocal() or op_aggregation()."
    )
  }
  if (!is.null(stencil[["box"]])) {
    return(check_field_fits(box_stencil(stencil), axis))
  }
  stencil <- check_field_fits(with_radial_reach(stencil), axis)
  stencil$grid <- 0:ceiling(stencil$support[2L] / stencil$step - 1e-6) * stencil$step
  stencil$weights <- trapezoid_weights(stencil$grid)
  stencil
}

# The whole cells within a radial stencil's radius, along each axis.
radial_cells <- function(stencil) floor(stencil$support[2L] / stencil$steps + 1e-6)

with_radial_reach <- function(stencil) {
  cells <- radial_cells(stencil)
  if (all(cells == 0)) {
    stop_input(
      "operator", paste0("has a radius of less than the spacing, ", format(stencil$step), "."),
      "Widen it. It is in the units of the fields' axes."
    )
  }
  stencil$before <- stencil$after <- cells + (stencil$kind == "aggregation")
  stencil
}

box_stencil <- function(stencil) {
  if (length(stencil$steps) != 2L) {
    stop_input("operator", "has a box of two sides, but the fields have three.", "Give `radius`.")
  }
  multiples <- Map(function(support, step) {
    multiples_inside(list(support = support), step)
  }, stencil$box, stencil$steps)
  size <- prod(lengths(multiples))
  check_stencil_size("a box of", size, field_limits$box)
  c(stencil, list(
    lags = multiples, grid = as.double(seq_len(size)),
    before = pmax.int(vapply(multiples, max, 0), 0),
    after = pmax.int(-vapply(multiples, min, 0), 0)
  ))
}

check_stencil_size <- function(what, count, limit) {
  if (count > limit) {
    stop_input(
      "operator",
      sprintf("has %s %s cells; the limit is %s.", what, format_count(count), format_count(limit)),
      "Make it smaller, or average the fields over blocks of cells.",
      class = "size"
    )
  }
}

# The stencil, unless the fields are too small for it or it is past the size limit.
check_field_fits <- function(stencil, axis) {
  span <- if (stencil$boundary == "interior") {
    stencil$before + stencil$after + 1
  } else {
    pmax.int(stencil$before, stencil$after)
  }
  if (any(span > axis$shape)) {
    stop_input(
      "operator",
      paste0(
        "has a support larger than the data: it spans ", format_shape(span),
        " cells; the fields have ", format_shape(axis$shape), "."
      ),
      paste0("Shorten it. It is in the units of the axes: ", describe_axes(axis$axes), "."),
      class = c("empty", "input")
    )
  }
  offsets <- prod(stencil$before + stencil$after + 1)
  if (is.null(stencil[["box"]])) {
    radius <- ceiling(stencil$support[2L] / min(stencil$steps) - 1e-6)
    check_stencil_size("a radius of", radius, field_limits$radius)
    check_stencil_size("a window of", offsets, field_limits$offsets)
  }
  stencil
}

# A fitted stencil for new fields. A radial kernel keeps its grid, and is read at their offsets.
respace_fields <- function(stencil, axis) {
  same <- same_spacing(stencil, axis)
  if (!same && !is.null(stencil[["box"]])) {
    stop_input(
      "newdata",
      sprintf("has spacing %s, but the box has %s.", format_spacing(axis), format_spacing(stencil)),
      "Give fields with the spacing of the training fields."
    )
  }
  if (!same) stencil <- with_radial_reach(replace(stencil, "steps", axis["steps"]))
  check_field_fits(stencil, axis)
}

# The points of a box's kernel along each axis.
box_grids <- function(stencil) Map(`*`, stencil$lags, stencil$steps)

# The values on a box with two `sides` of a function that the user gave, the first axis fastest.
box_values <- function(x, sides, arg) {
  shape <- unname(lengths(sides))
  if (is.function(x)) {
    points <- grid_pairs(sides[[1L]], sides[[2L]])
    x <- with_input_error(
      x(points$s, points$t), arg, "failed", "It is called with two vectors, one for each axis."
    )
  }
  shaped <- if (is.array(x)) identical(dim(x), shape) else length(x) == prod(shape)
  if (!is.numeric(x) || !shaped || !all(is.finite(x))) {
    stop_input(
      arg, paste("must give finite values on the box's", format_shape(shape), "cells."),
      "Give a matrix of that shape, or a vectorised function of s and t."
    )
  }
  as.double(x)
}
