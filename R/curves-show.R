#' @rdname curves-methods
#' @export
as.matrix.curves <- function(x, grid = NULL, ...) {
  about <- curve_about(x)
  if (!is.null(grid)) {
    check_regrid_size(x, length(grid))
    check_same_time(time_prototype(grid), about$time, "grid")
    s <- grid_numbers(grid)
    points <- sort(unique(s))
    values <- interpolate(x, points, bridge_rule(points))[, match(s, points), drop = FALSE]
  } else if (is_ragged(x)) {
    points <- curve_points(x)
    s <- sort(unique(points$s))
    check_regrid_size(x, length(s))
    values <- matrix(NA_real_, length(x), length(s))
    values[cbind(point_owners(points), match(points$s, s))] <- points$value
  } else {
    s <- curve_grid(x)
    values <- curve_values(x)
  }
  dimnames(values) <- list(names(x), as.character(axis_values(s, about)))
  values
}

#' @rdname curves-methods
#' @export
as.data.frame.curves <- function(x, row.names = NULL, # nolint: object_name_linter.
                                 optional = FALSE, long = FALSE, ...) {
  if (!check_flag(long, "long")) {
    name <- if (is.name(substitute(x))) as.character(substitute(x)) else "curves"
    return(as.data.frame.vector(x, row.names, optional, nm = name))
  }
  points <- curve_points(x)
  id <- seq_along(x)
  if (!is.null(names(x)) && !anyNA(names(x)) && !anyDuplicated(names(x))) {
    id <- factor(names(x), names(x))
  }
  s <- axis_values(points$s, curve_about(x))
  data.frame(id = id[point_owners(points)], s = s, value = points$value)
}

#' @export
format.curves <- function(x, digits = NULL, ...) {
  ends <- curve_ends(x)
  counts <- observed_counts(x)
  digits <- min(digits, 3L)
  text <- sprintf("[%.*g .. %.*g] (%d)", digits, ends[, 3L], digits, ends[, 4L], counts)
  setNames(replace(text, counts == 0L, "NA"), names(x))
}

#' @export
print.curves <- function(x, n = 6L, ...) {
  n <- check_number(n, "n", 0, whole = TRUE, infinite = TRUE)
  cat("<", describe_curves(x), ">\n", sep = "")
  shown <- seq_len(min(n, length(x)))
  writeLines(paste(format(names(x)[shown] %||% shown), format(x[shown])))
  if (length(x) > n) {
    cat("and", length(x) - n, "more\n")
  }
  invisible(x)
}

#' @importFrom utils str
#' @export
str.curves <- function(object, ...) cat(" ", describe_curves(object), "\n", sep = "")

#' One line on the number of curves and their grid
#'
#' @param x Curves.
#' @noRd
describe_curves <- function(x) {
  about <- curve_about(x)
  ragged <- is_ragged(x)
  s <- if (ragged) na.omit(c(curve_ends(x)[, 1:2])) else curve_grid(x)
  paste0(
    length(x), if (length(x) == 1L) " curve" else " curves",
    if (ragged) " on own grids" else paste(" on", length(s), "points"),
    if (length(s) > 0L) paste(",", describe_span(s, about)),
    if (!is.null(about$label)) paste0(", ", about$label)
  )
}

# A named vector of class "table" is what summary() of a data frame expects from a column.
#' @export
summary.curves <- function(object, ...) {
  counts <- observed_counts(object)
  counts <- counts[counts > 0L]
  values <- if (length(counts) > 0L) range(object) else c(NA, NA)
  gaps <- if (!is_ragged(object)) sum(length(curve_grid(object)) - counts)
  structure(
    c(
      Curves = length(object), Points = median(counts), Gaps = gaps, Min. = values[1L],
      Max. = values[2L], Empty = length(object) - length(counts)
    ),
    class = c("summary_curves", "table")
  )
}

#' @export
format.summary_curves <- function(x, digits = 4L, ...) {
  vapply(unclass(x), format, "", digits = digits, scientific = 6L)
}

#' @export
print.summary_curves <- function(x, ...) {
  print(format(x), quote = FALSE, right = TRUE)
  invisible(x)
}
