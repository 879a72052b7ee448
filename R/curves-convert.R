#' Convert tables, lists and other packages' classes to curves
#'
#' @section Wide tables:
#' A wide table has a row per curve. The columns whose names are grid points (`X850`, `X850.5`,
#' `850 nm`, `2024-01-31`, `13:30`) hold the values; a message lists any others, which are left out.
#' Months or weekdays in order do the same, on an even grid. Numbered names in alphabetical order
#' (`t1`, `t10`, `t2`) are sorted by number. A first column of text, or one called `id`, names the
#' curves, and the row numbers that `write.csv()` adds are never values. An empty row is a missing
#' curve, so the result lines up with the table. For a table with a column per curve, name the
#' `grid` column.
#'
#' These are errors, since they have more than one reading:
#'
#' | The table has | Give |
#' | --- | --- |
#' | dates or times in another form (`01/31/2024`, `20240131`, `0130`) | their `grid` |
#' | months out of order, or with some left out | their `grid` |
#' | two runs of numbered columns | `value` |
#' | a first column that looks like a grid | its name, as `grid` or as `id` |
#' | a first row that looks like a grid | the other rows, and that one as `grid` |
#'
#' @section Long tables:
#' A long table has a row per point, in any order; `id`, `grid` and `value` name its columns. The
#' curves come **sorted by id** (factors by level, and `s2` before `s10`) and are named by it, so
#' `x[as.character(subjects$id)]` lines them up with another table. They share one grid when over
#' half of its cells are observed, and otherwise keep their own. Spaces around an id do not count,
#' in the table or in an index.
#'
#' @section Other classes:
#' A `ts`, `zoo` or `xts` object gives a curve per series.
#'
#' `fdata` (fda.usc), `tf` vectors, `funData` and
#' `irregFunData` keep their grids. An `fd` object (fda) is evaluated on `grid`: by default at 101
#' even points, or at four for each basis function if that is more. A `tf` vector is evaluated on
#' `grid` by its own evaluator or basis; if its curves have their own grids and are not linear
#' between their points, they get one grid. Several variables in one object, as in `multiFunData`,
#' are refused: select one.
#'
#' Here and in every variable of a fit, `integer64` values (bit64) are read as numbers, and values
#' that haven declares missing, by `na_values` or `na_range`, as `NA`.
#'
#' @param x A matrix with a row per curve, a vector, a time series, a data frame, a list of vectors,
#'   a functional object from fda, fda.usc, tf or funData, or the text that `write.csv()` makes of
#'   a column of curves.
#' @param grid The grid, as in [curves()]. For a list it may be a list of grids, and for a data
#'   frame the name of a column. Functional objects are evaluated or interpolated at this one, and
#'   in a time series it replaces the times.
#' @param id String: the name of the column that identifies the curves.
#' @param value The name of a long table's column of values, or the names or numbers of a wide
#'   table's.
#' @param ... Not used.
#' @return A [curves] vector.
#' @seealso [convert_curves()] for the way back.
#' @examples
#' wide <- read.csv(text = "id,850,852,854\na,2.6,2.7,2.9\nb,2.8,,3.1")
#' as_curves(wide)
#'
#' chicks <- as_curves(ChickWeight, id = "Chick", grid = "Time", value = "weight")
#' summary(chicks)
#'
#' as_curves(list(c(1, 4, 2), c(3, 5)), grid = list(c(0, 0.4, 1), c(0.2, 0.9)))
#' @export
as_curves <- function(x, ...) {
  check_required(x)
  UseMethod("as_curves")
}

#' @rdname as_curves
#' @export
as_curves.default <- function(x, grid = NULL, ...) {
  check_no_dots(...)
  if (is_curve_text(x)) {
    return(as_curves(text_curves(x, "x"), grid = grid))
  }
  matrix_curves(x, grid, "x")
}

#' @export
as_curves.curves <- function(x, grid = NULL, ...) {
  check_no_dots(...)
  if (is.null(grid)) {
    return(x)
  }
  if (awaits_grid(x, grid)) {
    return(placed_curves(x, grid))
  }
  resample(x, grid, adaptive = TRUE)
}

#' @export
as_curves.AsIs <- function(x, ...) {
  oldClass(x) <- setdiff(oldClass(x), "AsIs")
  as_curves(x, ...)
}

#' @export
as_curves.ts <- function(x, grid = NULL, ...) {
  check_no_dots(...)
  values <- matrix(plain_numbers(x), NCOL(x), byrow = TRUE, dimnames = list(colnames(x), NULL))
  matrix_curves(values, grid %||% own_times(x, "x"), "x")
}

#' @export
as_curves.zoo <- as_curves.ts

#' @rdname as_curves
#' @export
as_curves.data.frame <- function(x, grid = NULL, id = NULL, value = NULL, ...) {
  check_no_dots(...)
  own <- names(x)[setdiff(seq_along(x), if ("s" %in% names(x)) row_number_columns(x))]
  if (is.null(c(grid, id, value)) && identical(own, c("id", "s", "value"))) {
    return(long_curves(x, "id", "s", "value"))
  }
  if (!is.character(grid)) {
    wide_curves(x, grid, id, value)
  } else if (is.null(id)) {
    column_curves(x, grid, value)
  } else {
    long_curves(x, id, grid, value)
  }
}

#' @rdname as_curves
#' @export
as_curves.list <- function(x, grid = NULL, ...) {
  check_no_dots(...)
  if (length(x) > 0L && all(vapply(x, is_functional, NA))) {
    return(as_curves(do.call(c, lapply(x, as_curves)), grid = grid))
  }
  values <- list_numbers(x)
  sizes <- lengths(x, use.names = FALSE)
  if (is.list(grid) && !is.object(grid) || inherits(grid, c("AsIs", "list"))) {
    return(own_grid_curves(values, sizes, grid, names(x)))
  }
  check_paired_points(x, by_name = is.null(grid))
  labels <- list(names(x), names(x[[1L]]))
  matrix_curves(matrix(values, length(x), byrow = TRUE, dimnames = labels), grid, "x")
}

#' Refuse a list of curves that cannot share one grid
#'
#' @param x List of vectors.
#' @param by_name Flag: are the names of the points to give the grid?
#' @noRd
check_paired_points <- function(x, by_name) {
  sizes <- lengths(x)
  if (any(sizes != sizes[1L])) {
    stop_input(
      "x", paste0("has curves of different lengths (", enumerate(unique(sizes)), ")."),
      "Give `grid` as a list with each curve's points."
    )
  }
  if (by_name && sum(lengths(unique(lapply(x, names))) > 0L) > 1L) {
    stop_input("x", "has curves whose points have different names.", "Give `grid`.")
  }
}

#' The values in a list of numeric vectors, end to end
#'
#' @param x List.
#' @noRd
list_numbers <- function(x) {
  usable <- vapply(x, function(one) {
    (is.numeric(one) || is.logical(one) || is.null(one)) && sum(dim(one) > 1L) < 2L
  }, NA)
  if (length(x) == 0L || !all(usable)) {
    bad <- which.min(usable)
    what <- if (length(x) > 0L) paste("holds", describe(x[[bad]]), "at position", bad)
    stop_input("x", paste0(what %||% "is an empty list", "."), "Give a numeric vector per curve.")
  }
  coded <- vapply(x, is.object, NA)
  x[coded] <- lapply(x[coded], plain_numbers)
  as.double(unlist(x, use.names = FALSE))
}

#' Curves from values and a grid for each
#'
#' @param values Doubles, curve after curve.
#' @param sizes Integers: each curve's length.
#' @param grids List of the user's grids.
#' @param names Character vector or NULL.
#' @noRd
own_grid_curves <- function(values, sizes, grids, names) {
  s <- joined_grids(grids, sizes, names)
  about <- new_about(time = time_prototype(s))
  owner <- rep.int(seq_along(sizes), sizes)
  x <- scattered_curves(owner, grid_numbers(s), values, about, length(sizes))
  if (is.integer(x)) {
    stop_input(
      "grid", paste0("repeats the point ", format(s[x]), " in curve ", owner[x], "."),
      "Give each point once: average or drop the repeats."
    )
  }
  if (length(unique(grids)) == 1L) {
    x <- resample(x, sort(grids[[1L]]), widest = 0)
  }
  setNames(x, names)
}

#' Check a grid for each curve, and put them end to end
#'
#' @inheritParams own_grid_curves
#' @noRd
joined_grids <- function(grids, sizes, names) {
  if (length(grids) != length(sizes)) {
    stop_input(
      "grid", paste("is a list of", length(grids), "grids, for", length(sizes), "curves."),
      "Give one grid per curve."
    )
  }
  wrong <- which(lengths(grids) != sizes)[1L]
  if (!is.na(wrong)) {
    counts <- paste(lengths(grids)[wrong], "points for", sizes[wrong], "values in curve", wrong)
    stop_input("grid", paste0("has ", counts, "."), "Give one grid point per value.")
  }
  if (is_shuffled(names(grids), names)) {
    stop_input("grid", "names the curves in another order than `x`.", "Use grid[names(x)].")
  }
  grids <- lapply(unname(unclass(grids))[sizes > 0L], plain_numbers, "grid")
  if (length(unique(lapply(grids, oldClass))) > 1L) {
    stop_input("grid", "holds grids of different classes.", "Give them all the same kind of grid.")
  }
  do.call(c, grids) %||% double()
}

#' Curves on their own grids, from points in any order
#'
#' @param owner Integers: each point's curve.
#' @param s,value Doubles. Points with no value are skipped.
#' @param about List from `new_about()`.
#' @param n Integer: the number of curves.
#' @param names Character vector or NULL.
#' @return Curves, or the position of a point that repeats another.
#' @noRd
scattered_curves <- function(owner, s, value, about, n, names = NULL) {
  sorted <- order(owner, s, method = "radix")
  if (anyNA(value)) {
    sorted <- sorted[!is.na(value[sorted])]
  }
  points <- list(s = s[sorted], value = value[sorted], sizes = tabulate(owner[sorted], n))
  repeats <- setdiff(which(diff(points$s) == 0), cumsum(points$sizes))
  if (length(repeats) > 0L) {
    return(sorted[repeats[1L] + 1L])
  }
  check_finite_curves(new_ragged_curves(points, about, names), "x")
}
