# Curves are equal when their fingerprints are, and sort by their mean value.

#' Each curve's fingerprint: equal for equal curves in any store, and NA for a missing one
#'
#' @param x Curves.
#' @noRd
curve_prints <- function(x) curve_store(x)$prints[curve_rows(x)]

#' @export
duplicated.curves <- function(x, incomparables = FALSE, ...) duplicated(curve_prints(x), ...)

#' @export
anyDuplicated.curves <- function(x, incomparables = FALSE, ...) anyDuplicated(curve_prints(x), ...)

#' @export
unique.curves <- function(x, incomparables = FALSE, ...) unname(x[!duplicated(x, ...)])

#' @rawNamespace if (getRversion() >= "4.2.0") S3method(mtfrm, curves)
NULL

#' What `match()` compares
#'
#' @param x Curves.
#' @noRd
mtfrm.curves <- function(x) curve_prints(x) # nolint: object_name_linter.

#' @export
xtfrm.curves <- function(x) {
  prints <- curve_prints(x)
  match(prints, prints[order(curve_means(x), prints, na.last = NA)])
}

#' @method all.equal curves
#' @export
all.equal.curves <- function(target, current, ...) {
  if (!inherits(current, "curves")) {
    return("current is not curves")
  }
  all.equal(curve_content(target), curve_content(current), ...)
}

#' What a comparison of curves should see: names and points, however they are stored
#'
#' @param x Curves.
#' @noRd
curve_content <- function(x) c(list(names = names(x)), curve_points(x))
