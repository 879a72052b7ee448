#' Curves: functional data as a vector
#'
#' A `curves` object holds one curve per element. It can be a column of a data frame or tibble, and
#' a term of a formula.
#'
#' With no `grid`, the column names give it when they are monotone numbers with at most one shared
#' prefix and suffix (`850`, `X850`, `850 nm`). Otherwise the grid is even on \eqn{[0, 1]}. A
#' decreasing grid is sorted. `NA` and `NaN` mark points that were not observed. Dates count in days
#' and date-times in seconds; time differences keep their units.
#'
#' @param values Numeric matrix with one row per curve, or a vector for one curve.
#' @param grid Numbers, dates or date-times, one per column of `values`, in rising or falling order.
#' @param label String: the name of the axis in plots, such as `"Wavelength (nm)"`.
#' @param x A `curves` object, or anything that [as_curves()] takes.
#' @return `curves()` gives a vector of class `curves`. `curve_grid()` gives its grid as numbers, or
#'   a list of grids when the curves have their own.
#' @seealso [as_curves()] for tables and other packages' classes, [curves-methods] for what works on
#'   curves, and [curves-gaps] for how fits treat missing points.
#' @examples
#' s <- seq(0, 1, by = 0.05)
#' x <- curves(rbind(sin(2 * pi * s), cos(2 * pi * s), s^2), grid = s)
#' x
#' curve_grid(x)
#' data.frame(y = 1:3, x = x)[-1, ]
#' @export
curves <- function(values, grid = NULL, label = NULL) {
  check_required(values)
  x <- input_curves(values, "values", grid)
  if (!is.null(label)) {
    if (!is.character(label) || length(label) != 1L || is.na(label)) {
      stop_input("label", paste0("cannot be ", describe(label), "."), "Give one string.")
    }
    attr(x, "store")$about$label <- label
  }
  x
}

#' @rdname curves
#' @export
curve_grid <- function(x) {
  x <- as_curves(x)
  store <- curve_store(x)
  if (is.null(store$sizes)) {
    return(store$grid)
  }
  points <- curve_points(x)
  setNames(split_sizes(points$s, points$sizes), names(x))
}

#' Convert an argument to curves, so that errors about its values carry its name
#'
#' @param x Anything that `as_curves()` takes.
#' @param arg String: its name.
#' @param grid The user's grid, or NULL.
#' @noRd
input_curves <- function(x, arg, grid = NULL) {
  plain <- !is.object(x) && !is.list(x) && !is_curve_text(x)
  if (plain) matrix_curves(x, grid, arg) else as_curves(x, grid = grid)
}

#' Check a matrix and its grid, and make curves
#'
#' @param values Matrix with a row per curve, or a vector.
#' @param grid The user's grid, or NULL.
#' @param arg String: the name of `values` in messages.
#' @param label String or NULL: the name of the axis.
#' @param chosen Flag: did the user select these columns from a table?
#' @noRd
matrix_curves <- function(values, grid, arg, label = NULL, chosen = FALSE) {
  if (inherits(values, c("Date", "POSIXt"))) {
    stop_input(arg, paste0("cannot be ", describe(values), "."), "Give the curves' values.")
  }
  values <- numeric_matrix(values, arg)
  axis <- read_axis(grid, colnames(values), ncol(values), arg)
  if (axis$about$origin == "assumed") {
    check_point_names(colnames(values), arg, chosen)
  }
  axis$about$label <- label %||% axis$about$label
  if (axis$about$origin == "falling") {
    values <- values[, rev(seq_len(ncol(values))), drop = FALSE]
  }
  check_finite_curves(new_curves(values, axis$grid, axis$about), arg)
}

#' Make a double matrix of curves' values, with no copy when it is one already
#'
#' @inheritParams matrix_curves
#' @noRd
numeric_matrix <- function(values, arg) {
  if (length(dim(values)) > 2L) {
    stop_input(arg, "has over two dimensions.", "Give a numeric matrix with a row per curve.")
  }
  if (any(is.null(values), !is.atomic(values), is.factor(values))) {
    problem <- paste0("cannot be ", describe(values), ".")
    stop_input(arg, problem, "Give a numeric matrix with a row per curve.")
  }
  if (inherits(values, "zoo")) {
    stop_input(
      arg, "is a zoo or xts series, whose rows could be curves or points in time.",
      "For a curve per series give as_curves(x); for one per row, coredata(x)."
    )
  }
  values <- plain_numbers(values, arg)
  if (!is.matrix(values)) {
    values <- matrix(values, 1L, dimnames = list(NULL, names(values)))
  }
  if (is.object(values)) {
    attributes(values) <- list(dim = dim(values), dimnames = dimnames(values))
  }
  if (ncol(values) == 0L) {
    stop_input(arg, "has no grid points.", "Give at least one value per curve.")
  }
  if (!is.double(values)) {
    values <- array(read_numbers(values, arg, colnames(values)), dim(values), dimnames(values))
  }
  values
}

#' Refuse infinite values, naming the first
#'
#' @param x Curves, fresh from a constructor.
#' @param arg String: their name in messages.
#' @param what String: what an infinite value stands for.
#' @noRd
check_finite_curves <- function(x, arg, what = "infinite") {
  if (attr(x, "store")$finite) {
    return(x)
  }
  points <- curve_points(x)
  first <- which.max(is.infinite(points$value))
  stop_input(
    arg,
    paste0(
      "has an ", what, " value in ", name_curves(x, point_owners(points)[first]),
      ", at grid point ", format(axis_values(points$s[first], curve_about(x))), "."
    ),
    "Correct it, or put NA there if the point was not observed."
  )
}

#' Name some curves in a message
#'
#' @param x Curves.
#' @param which Integer positions.
#' @param numbers Integers: each curve's row in the user's data.
#' @noRd
name_curves <- function(x, which, numbers = seq_along(x)) {
  labels <- names(x)[which]
  which <- numbers[which]
  if (!is.null(labels) && !identical(labels, as.character(which))) {
    which <- paste0(which, " (", encodeString(labels, quote = "\""), ")")
  }
  paste(if (length(which) == 1L) "row" else "rows", enumerate(which))
}

#' Is this `curves`, or a functional class of another package?
#'
#' @param x Any object.
#' @noRd
is_functional <- function(x) {
  inherits(x, c(
    "curves", "fd", "fdSmooth", "fdata", "tf", "funData", "irregFunData", "multiFunData"
  ))
}
