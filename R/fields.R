#' Fields: an image or a volume for each observation
#'
#' `as_fields()` holds arrays that share their axes. Fields are a vector with an element per
#' observation: they can be a column of a data frame, and have `[`, `c()`, `rep()`, arithmetic,
#' functions such as `log()`, `as.array()`, `print()` and `plot()`. `x[[i]]` is one plain array.
#' In the formula of [flr()], fields of two axes get a slope that is a [surface][funkern-surfaces].
#' [learn_kernel()] takes them as the inputs and outputs of an [operator][operators].
#' A plain array serves wherever fields do.
#'
#' `NA` cells mask a domain of any shape, and are never filled. A field with no other cell is
#' missing, which is what `is.na()` reports.
#'
#' Arithmetic takes fields on the same axes, a number, a number per field, or one array of their
#' shape.
#'
#' @param x A numeric array whose first index is the observation, a list of arrays of one shape, or
#'   fields. `NULL` in a list is a missing field.
#' @param axes A list of two or three numeric vectors, each rising or falling, with a value for each
#'   index. Their names label plots. By default the axes start at 0 and share one spacing, and the
#'   longest ends at 1.
#' @return An object of class `fields`. Its attribute `"axes"` holds the axes.
#' @examples
#' scans <- as_fields(array(rnorm(5 * 8 * 6), c(5, 8, 6)), list(x = 1:8, y = 1:6))
#' scans[2:3] * 2 - scans[1]
#' data.frame(id = 1:5, scan = scans)
#' plot(scans[1:2])
#' @export
as_fields <- function(x, axes = NULL) {
  check_required(x)
  read_fields(x, axes, "x")
}

read_fields <- function(x, axes, arg) {
  if (is_fields(x) && is.null(axes)) {
    return(x)
  }
  arrays <- if (is.list(x) && !is.data.frame(x) && !is_functional(x)) {
    listed_arrays(x, arg)
  } else {
    stacked_arrays(x, arg)
  }
  new_fields(arrays$values, check_axes(axes, arrays$shape))
}

new_fields <- function(arrays, axes) {
  blank <- lengths(arrays) == 0L
  if (any(blank)) arrays[blank] <- list(array(NA_real_, unname(lengths(axes))))
  structure(arrays, axes = axes, class = c("fields", "list"))
}

is_fields <- function(x) inherits(x, "fields")

# Is a variable fields, or an array that stands for them?
holds_fields <- function(x) is_fields(x) || is.atomic(x) && length(dim(x)) > 2L

field_axes <- function(x) attr(x, "axes")

# The fields as a plain list.
field_arrays <- function(x) `attributes<-`(x, list(names = names(x)))

is_number_array <- function(x, ranks) {
  (is.numeric(x) || is.logical(x)) && length(dim(x)) %in% ranks && all(dim(x)[-1L] > 0L)
}

# The `values` of each observation and their `shape`, from one array or from a list.
stacked_arrays <- function(x, arg) {
  if (!is_number_array(x, 3:4)) {
    stop_input(
      arg, paste0("cannot be ", describe(x), "."),
      "Give a numeric array of 3 or 4 indices, the observation first, or a list of arrays."
    )
  }
  shape <- dim(x)[-1L]
  values <- lapply(seq_len(nrow(x)), function(i) {
    cells <- if (length(shape) == 2L) .subset(x, i, TRUE, TRUE) else .subset(x, i, TRUE, TRUE, TRUE)
    `attributes<-`(`storage.mode<-`(cells, "double"), list(dim = shape))
  })
  list(values = setNames(values, rownames(x)), shape = shape)
}

listed_arrays <- function(x, arg) {
  x <- setNames(lapply(seq_along(x), function(i) .subset2(x, i)), names(x))
  given <- which(lengths(x) > 0L)
  if (length(given) == 0L) stop_input(arg, "holds no array.", "Give a list of arrays.")
  shape <- dim(x[[given[1L]]])
  for (i in given) {
    if (!is_number_array(x[[i]], 2:3) || !identical(dim(x[[i]]), shape)) {
      stop_input(
        arg, sprintf("has %s as element %d.", describe_array(x[[i]]), i),
        "Give numeric arrays of 2 or 3 indices, all of the same shape."
      )
    }
    plain <- is.double(x[[i]]) && length(attributes(x[[i]])) == 1L
    if (!plain) x[[i]] <- `dim<-`(as.double(x[[i]]), unname(shape))
  }
  list(values = x, shape = unname(shape))
}

format_shape <- function(shape) paste(shape, collapse = " x ")

describe_array <- function(x) {
  if (is.array(x)) paste("a", format_shape(dim(x)), mode(x), "array") else describe(x)
}

default_axes <- function(shape) lapply(shape, function(n) (seq_len(n) - 1) / max(shape - 1, 1))

check_axes <- function(axes, shape) {
  if (is.null(axes)) {
    return(default_axes(shape))
  }
  if (!is.list(axes) || !identical(unname(lengths(axes)), as.integer(shape))) {
    stop_input(
      "axes", paste0("must be a list of grids with ", enumerate(shape), " values."),
      "The array's first index is the observation, and each later one needs a grid."
    )
  }
  lapply(axes, function(axis) {
    axis <- as.double(check_number(axis, "axes", several = TRUE))
    if (!all(diff(axis) > 0) && !all(diff(axis) < 0)) {
      stop_input("axes", "has a grid that neither rises nor falls.", "Sort it, and the array too.")
    }
    axis
  })
}

same_axes <- function(a, b) {
  identical(unname(lengths(a)), unname(lengths(b))) &&
    all(mapply(function(a, b) all(abs(a - b) <= 1e-6 * min(abs(diff(a)), max(abs(a)))), a, b))
}

# Fields on some `axes`. An array, or fields with the default axes, need only have their shape.
fields_on <- function(x, axes, arg) {
  shape <- unname(lengths(axes))
  x <- read_fields(if (identical(unname(dim(x)), shape)) list(x) else x, NULL, arg)
  own <- field_axes(x)
  if (!same_axes(own, axes) && !same_axes(own, default_axes(shape))) {
    stop_input(
      arg, paste0("has ", describe_axes(own), ", where ", describe_axes(axes), " are needed."),
      "Give fields on the same axes, or an array of that shape with the observation first."
    )
  }
  new_fields(field_arrays(x), axes)
}

describe_axes <- function(axes) {
  spans <- vapply(axes, function(axis) {
    paste0("[", paste(format_each(axis[c(1L, length(axis))], 6L), collapse = ", "), "]")
  }, "")
  paste(format_shape(lengths(axes)), "cells on", format_shape(spans))
}

# The name of each axis.
axis_names <- function(axes) {
  given <- names(axes) %||% character(length(axes))
  ifelse(nzchar(given), given, c("s", "t", "u")[seq_along(axes)])
}
