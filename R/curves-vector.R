#' What works on curves
#'
#' A [curves] object is a vector with one element per curve.
#'
#' * `length()`, `names()`, `[`, `[[`, their replacement forms, `c()`, `rep()`, `rev()`, `split()`,
#'   `unique()` and `duplicated()` work on whole curves. Combining curves on different grids gives
#'   curves with their own grids. `sort()` and `order()` go by each curve's mean value.
#' * `is.na()` is `TRUE` only for a curve with no observed point.
#' * Arithmetic and functions such as `log()` act on the values. The other operand is one number, a
#'   number per curve, one curve or as many curves, on the same grid. `==` compares whole curves.
#' * `mean()` is the pointwise mean, a curve; `min()`, `max()` and `range()` are over all values.
#' * As a column, curves pass through `rbind()`, `merge()`, `model.frame()`, tibbles and dplyr.
#' * `as.character()`, and so `write.csv()`, writes each curve in full, as `850=2.61|852=2.62`, and
#'   [as_curves()] reads that back. A grid of dates comes back as numbers.
#'
#' Functions that ignore the class, such as `unlist()`, `ifelse()`, `tapply()`,
#' `data.table::fwrite()` and `as.matrix()` of a data frame, see complex codes and not the values.
#' So do `var()`, `cov()` and `cor()`, which warn of discarded imaginary parts; `sd()` is refused.
#' Give them `as.matrix(x)`; for a mean curve per group use `aggregate()` or dplyr.
#'
#' A subset keeps all the original values in memory, until `c()` is called on it.
#'
#' @param x Curves.
#' @param grid Numbers: points at which to interpolate linearly, with `NA` outside each curve's
#'   range. By default nothing is interpolated, and curves on their own grids get a column for every
#'   point that any of them has.
#' @param long Flag: give a row per observed point, with columns `id`, `s` and `value`?
#' @param row.names,optional As in [as.data.frame()].
#' @param na.rm Flag: average, at each point, over the curves that are observed there?
#' @param ... Not used.
#' @return `as.matrix()` gives a row per curve, with the grid as column names. `as.data.frame()`
#'   gives one column of curves, or the long table. `mean()` gives one curve.
#' @examples
#' x <- curves(rbind(a = c(1, 2, 4), b = c(2, NA, 8)), grid = c(0, 1, 3))
#' as.matrix(2 * x - mean(x))
#' as.matrix(x, grid = 0:3)
#' as.data.frame(x, long = TRUE)
#' @name curves-methods
NULL

#' @export
`[.curves` <- function(x, i, ..., drop = FALSE) {
  check_one_index(...length())
  if (missing(i)) {
    return(x)
  }
  i <- known_spelling(i, names(x))
  unknown <- if (is.character(i)) setdiff(i, c(names(x), NA))
  if (length(unknown) > 0L) {
    stop_input("i", paste0("names no curve: ", enumerate(unknown), "."), "Check it with names().")
  }
  # Only the chosen elements are read, so that taking one of a million curves is quick.
  codes <- with_input_error(.subset(x, i), "i", "is not an index", "Give positions or names.")
  store <- curve_store(x)
  attributes(codes) <- list(names = names(codes), store = store, class = "curves")
  codes
}

# Ids lose their padding when they are read, so an index from the same column must lose it too.
known_spelling <- function(i, names) {
  padded <- if (is.character(i)) which(!i %in% names)
  if (length(padded) > 0L) {
    found <- match(trim_text(i[padded]), trim_text(names))
    i[padded[!is.na(found)]] <- names[found[!is.na(found)]]
  }
  plain_numbers(i, "i")
}

#' Refuse to index curves as a matrix
#'
#' @param extra Integer: the number of indices after the first.
#' @noRd
check_one_index <- function(extra) {
  if (extra > 0L) {
    stop_input(
      "x", "is a vector of curves, and takes one index.",
      "Select curves with x[i], and grid points with curve_window() or as.matrix()."
    )
  }
}

#' @export
`[[.curves` <- function(x, i, ..., exact = TRUE) {
  check_one_index(...length())
  one <- if (length(i) == 1L) x[i]
  if (length(one) != 1L || is.numeric(i) && !isTRUE(i <= length(x))) {
    stop_input("i", paste0("cannot be ", describe(i), "."), "Give one curve's position or name.")
  }
  bare_curves(unname(one))
}

#' Curves in a store of their own, so that equal curves are identical objects
#'
#' @param x Curves.
#' @noRd
bare_curves <- function(x) with_values(x, unname(stored_values(x)))

#' @export
`[<-.curves` <- function(x, i, ..., value) {
  check_one_index(...length())
  positions <- setNames(seq_along(x), names(x))
  i <- if (missing(i)) seq_along(x) else known_spelling(i, names(x))
  with_input_error(
    positions[i] <- length(x) + seq_along(value),
    "value", "cannot replace these curves", "Give one curve, or one for each position."
  )
  setNames(join_curves(list(x, value), "value")[positions], names(positions))
}

#' @export
`[[<-.curves` <- function(x, i, value) {
  if (length(i) != 1L || length(value) != 1L) {
    stop_input("value", "must be one curve, for one position.", "Use x[i] <- value for several.")
  }
  x[i] <- value
  x
}

#' @export
`length<-.curves` <- function(x, value) x[seq_len(value)]

#' @export
c.curves <- function(..., recursive = FALSE, use.names = TRUE) { # nolint: object_name_linter.
  parts <- list(...)
  joined <- if (length(parts) == 1L) compact_curves(..1) else join_curves(parts, "...")
  labels <- lapply(parts, function(part) setNames(logical(length(part)), names(part)))
  setNames(joined, names(unlist(labels, use.names = use.names)))
}

#' @export
rbind.curves <- function(..., deparse.level = 1) c.curves(...) # nolint: object_name_linter.

#' @export
cbind.curves <- function(..., deparse.level = 1) { # nolint: object_name_linter.
  data.frame(..., check.names = FALSE)
}

#' Join curves end to end, without names
#'
#' @param parts List of curves, at least one, and vectors of NA.
#' @param arg String: their name in messages.
#' @noRd
join_curves <- function(parts, arg) {
  parts <- lapply(unname(parts), joinable, arg)
  model <- Find(function(part) inherits(part, "curves"), parts)
  sizes <- lengths(parts)
  present <- vapply(parts, function(part) !all(is.na(part)), NA)
  parts <- parts[present]
  stores <- lapply(parts, curve_store)
  if (length(unique(lapply(stores, `[`, c("stamp", "about")))) > 1L) {
    parts <- in_first_order(parts)
    parts <- list(merge_stores(parts, lapply(parts, curve_store), arg))
  }
  rows <- rep(NA_integer_, sum(sizes))
  rows[rep(present, sizes)] <- as.integer(unlist(lapply(parts, curve_rows)))
  stored_curves(curve_store(if (any(present)) parts[[1L]] else model), rows)
}

#' Convert one part for `join_curves()`
#'
#' @param part Any object.
#' @inheritParams join_curves
#' @noRd
joinable <- function(part, arg) {
  if (is_functional(part)) {
    return(as_curves(part))
  }
  if (!is.null(part) && !(is.atomic(part) && all(is.na(part)))) {
    stop_input(
      arg, paste0("cannot join ", describe(part), " to curves."), "Convert it with curves() first."
    )
  }
  part
}

#' Copy curves from different stores into one
#'
#' @param parts List of curves.
#' @param stores List of their stores.
#' @inheritParams join_curves
#' @noRd
merge_stores <- function(parts, stores, arg) {
  first <- stores[[1L]]
  shared <- all(vapply(stores, function(s) is.null(s$sizes) && same_grid(first$grid, s$grid), NA))
  kinds <- lapply(stores, function(store) {
    list(time_kind(store$about$time), !shared && store$about$origin == "assumed")
  })
  if (length(unique(kinds)) > 1L) {
    stop_input(
      arg, "joins curves whose grids are of different kinds: dates, times, numbers or none given.",
      "Give them all the same kind of grid."
    )
  }
  about <- first$about
  if (shared) {
    return(new_curves(do.call(rbind, lapply(parts, curve_values)), first$grid, about, NULL))
  }
  points <- lapply(parts, curve_points)
  fields <- lapply(setNames(nm = names(points[[1L]])), function(f) unlist(lapply(points, `[[`, f)))
  new_ragged_curves(fields, new_about(about$label, about$time))
}

#' @export
rep.curves <- function(x, ...) x[rep(seq_along(x), ...)]

#' @export
as.list.curves <- function(x, ...) setNames(lapply(seq_along(x), function(i) x[[i]]), names(x))

#' @export
is.na.curves <- function(x) setNames(is.na(curve_rows(x)), names(x))

#' @export
as.double.curves <- function(x, ...) {
  stop_input("x", "holds curves, not single numbers.", "Get their values with as.matrix().")
}

#' @export
as.integer.curves <- as.double.curves
