# A record of fields. Its signals' `values` are plain lists of arrays, turned so that every axis
# rises. Its lattice has the `axes` as they were given, their `shape` and `steps`, the finest
# `step`, and the `size` of one field.

on_fields <- function(lattice) !is.null(lattice[["shape"]])

has_field_inputs <- function(u) {
  holds_fields(u) || (is_input_list(u) || is.data.frame(u)) && any(vapply(u, holds_fields, NA))
}

# The arguments are those of `read_record()`.
field_record <- function(u, f, operators, time, known, arg, data) {
  refuse_on_fields(c(time = !is.null(time)), "For a movie, use snapshot_pairs().")
  if (!is.null(known) && !on_fields(known)) {
    stop_input(arg, "is fields, but the fit is to curves or a series.", "Give inputs like its own.")
  }
  given <- read_inputs(u, names(operators), arg, function(x, arg) list(x = x))
  axis <- field_lattice(shared_axes(c(given, list(list(x = f, arg = "f"))), known), arg)
  # An input that several operators share is read once.
  args <- vapply(given, `[[`, "", "arg")
  inputs <- lapply(given[!duplicated(args)], function(one) field_signal(one$x, axis, one$arg))
  inputs <- setNames(inputs[match(args, unique(args))], names(given))
  output <- if (!is.null(f)) field_signal(f, axis, "f")
  ids <- Reduce(`%||%`, lapply(c(inputs, list(output)), `[[`, "ids"))
  first <- inputs[[1L]]
  place <- function(signal) {
    if (signal$curves != first$curves) {
      stop_input(
        signal$arg,
        sprintf(
          "has %s, but `%s` has %d.", counted(signal$curves, "field"), first$arg, first$curves
        ),
        "Give one for each, with NA for what was not observed."
      )
    }
    order_signal(signal, ids)
  }
  inputs <- lapply(inputs, place)
  output <- if (is.null(f)) `[[<-`(first, "values", NULL) else place(output)
  list(
    inputs = inputs, output = output, axis = axis, timed = FALSE, ids = ids,
    data_ids = row_ids(data), moved = any(unlist(lapply(c(inputs, list(output)), `[[`, "moved")))
  )
}

# Refuse the first of some arguments, flagged by name, that only a line can have.
refuse_on_fields <- function(given, remedy) {
  for (arg in names(given)[given]) {
    stop_input(arg, "is for curves and series, and not for fields.", remedy, c("fields", "input"))
  }
}

# The axes of the first of some `given` values that has its own. Arrays, and fields with the default
# axes, otherwise take the `known` ones if they have that shape.
shared_axes <- function(given, known) {
  for (one in given) {
    axes <- if (is_fields(one$x)) field_axes(one$x)
    if (length(axes) && !same_axes(axes, default_axes(lengths(axes)))) {
      return(check_dimension(axes, known, one$arg))
    }
  }
  assumed_axes(given[[1L]], known)
}

assumed_axes <- function(first, known) {
  if (!is.null(known) && identical(unname(dim(first$x)), known$shape)) {
    return(known$axes)
  }
  if (!holds_fields(first$x)) stop_not_field(first$x, first$arg)
  own <- if (is_fields(first$x)) field_axes(first$x)
  shape <- unname(if (is.null(own)) dim(first$x)[-1L] else lengths(own))
  if (identical(shape, known$shape)) {
    return(known$axes)
  }
  if (!is.null(known) && is.null(own)) {
    stop_input(
      first$arg,
      paste0(
        "has no axes, and ", format_shape(shape), " cells where the fit had ",
        format_shape(known$shape), "."
      ),
      "Give its axes with as_fields(x, axes)."
    )
  }
  check_dimension(own %||% default_axes(shape), known, first$arg)
}

check_dimension <- function(axes, known, arg) {
  if (!is.null(known) && length(axes) != length(known$shape)) {
    stop_input(
      arg, sprintf("has %d axes, but the fit had %d.", length(axes), length(known$shape)),
      "Give fields like its own."
    )
  }
  axes
}

stop_not_field <- function(x, arg) {
  stop_input(
    arg, paste0("is ", describe_array(x), ", where fields are needed."),
    "Give as_fields(), or an array with the observation first. One image is as_fields(list(image))."
  )
}

field_lattice <- function(axes, arg) {
  steps <- vapply(unname(axes), function(axis) {
    step <- diff(range(axis)) / (length(axis) - 1)
    even <- axis[1L] + sign(axis[2L] - axis[1L]) * step * (seq_along(axis) - 1)
    if (length(axis) < 2L || any(abs(axis - even) > 0.01 * step)) {
      stop_input(
        arg, "has an axis that is not evenly spaced, or has one cell.",
        "Give each axis two cells or more, at one spacing. That may differ between axes."
      )
    }
    step
  }, 0)
  shape <- unname(lengths(axes))
  list(
    axes = axes, shape = shape, steps = steps, step = min(steps), size = prod(shape),
    unit = "number"
  )
}

field_signal <- function(x, axis, arg) {
  if (!holds_fields(x) && !identical(unname(dim(x)), axis$shape)) stop_not_field(x, arg)
  values <- field_arrays(fields_on(x, axis$axes, arg))
  if (length(values) == 0L) stop_input(arg, "holds no field.", "Give data.", c("empty", "input"))
  check_design_size(length(values) * axis$size, 0)
  for (i in seq_along(values)) {
    if (!is.finite(sum(values[[i]])) && any(is.infinite(values[[i]]))) {
      stop_input(arg, sprintf("is infinite in field %d.", i), "Correct the value, or set it to NA.")
    }
  }
  list(
    values = turn_fields(values, axis$axes), curves = length(values), size = axis$size,
    series = FALSE, ids = names(values), arg = arg
  )
}

# Arrays with their falling axes reversed.
turn_fields <- function(arrays, axes) {
  if (any(vapply(axes, is.unsorted, NA))) lapply(arrays, cells_at, lapply(axes, order)) else arrays
}

# The part of an array at a list of `indices`, one for each axis.
cells_at <- function(array, indices) do.call(`[`, c(list(array), unname(indices), drop = FALSE))

# The spacings of a lattice or a stencil, for curves or fields alike.
all_steps <- function(lattice) lattice[["steps"]] %||% lattice$step

cell_volume <- function(lattice) prod(all_steps(lattice))

same_spacing <- function(a, b) {
  length(all_steps(a)) == length(all_steps(b)) && all(abs(all_steps(a) / all_steps(b) - 1) < 1e-6)
}

format_spacing <- function(lattice) format_shape(sprintf("%g", all_steps(lattice)))
