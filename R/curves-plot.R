#' Plot curves
#'
#' Lines break at missing points, and a point with no observed neighbour is drawn as a dot. Curves
#' that have their own grids, or that all miss most of their grid, are joined through their points.
#'
#' @param x Curves.
#' @param y Not used.
#' @param col,lty,lwd Colours, line types and widths, recycled over the curves. By default up to
#'   eight curves get a colour each, and more are translucent. `col` may also be a variable with a
#'   value per curve, for which `plot()` adds a key: a factor, flags or text colour by level, and
#'   numbers by size. Whole numbers within the length of [palette()] are colours, as elsewhere in R.
#' @param most Whole number: the most curves to draw. If there are more, an evenly spread selection
#'   is drawn, and `plot()` says so above the plot.
#' @param xlab,ylab,xlim,ylim,type As in [plot.default()].
#' @param ... Passed to [plot.default()] by `plot()`, and to [lines()] by `lines()`.
#' @return `x`, invisibly.
#' @examples
#' chicks <- as_curves(ChickWeight, id = "Chick", grid = "Time", value = "weight")
#' plot(chicks, ylab = "Weight (g)")
#' lines(mean(chicks), col = "firebrick", lwd = 3)
#' @export
plot.curves <- function(x, y, col = NULL, lty = 1, lwd = 1, most = 500, xlab = NULL, ylab = "Value",
                        xlim = NULL, ylim = NULL, type = "l", ...) {
  if ("add" %in% ...names()) {
    stop_input("add", "is not used with curves.", "Add them to a plot with lines().")
  }
  if (!missing(y)) {
    stop_input("y", "is not used with curves.", "Show a second variable through `col`.")
  }
  shown <- shown_curves(x, most)
  if (length(shown) == 0L) {
    stop_input("x", "has no observed point to plot.", "Give at least one curve with values.")
  }
  about <- curve_about(x)
  span <- axis_values(range(curve_ends(x[shown])[, 1:2]), about)
  graphics::plot(
    span, range(x[shown]), type = "n", xlab = xlab %||% about$label %||% "s", ylab = ylab,
    xlim = xlim, ylim = ylim, ...
  )
  if (length(shown) < sum(!is.na(x))) {
    note <- paste(length(shown), "of", length(x), "curves")
    graphics::mtext(note, adj = 1, line = 0.2, cex = 0.8 * graphics::par("cex"))
  }
  scale <- colour_scale(col, length(x))
  if (!is.null(scale$key)) {
    draw_colour_key(scale$key)
  }
  lines.curves(x, col = col, lty = lty, lwd = lwd, most = most, type = type)
}

#' @rdname plot.curves
#' @importFrom graphics lines
#' @export
lines.curves <- function(x, col = NULL, lty = 1, lwd = 1, most = 500, ...) {
  shown <- shown_curves(x, most)
  col <- colour_scale(col, length(x))$colours %||%
    replace(character(length(x)), shown, default_colours(length(shown)))
  styles <- lapply(list(col = col, lty = lty, lwd = lwd), function(s) rep_len(s, length(x))[shown])
  joined <- is_ragged(x) || all(observed_counts(x) < length(curve_grid(x)) / 2)
  keys <- do.call(paste, styles)
  for (group in split(seq_along(shown), match(keys, keys))) {
    path <- curve_path(x[shown[group]], joined)
    style <- lapply(styles, `[`, group[1L])
    graphics::lines(path, col = style$col, lty = style$lty, lwd = style$lwd, ...)
    absent <- is.na(path$y)
    alone <- !absent & c(TRUE, absent[-length(absent)]) & c(absent[-1L], TRUE)
    graphics::points(path$x[alone], path$y[alone], col = style$col, pch = 20, cex = 0.6)
  }
  invisible(x)
}

#' The positions of the curves to draw
#'
#' @inheritParams plot.curves
#' @noRd
shown_curves <- function(x, most) {
  most <- check_number(most, "most", 1, whole = TRUE, infinite = TRUE)
  spread_out(which(!is.na(x)), most)
}

#' Colours that tell a few curves apart, or show the density of many
#'
#' @param n Integer: the number of curves.
#' @noRd
default_colours <- function(n) {
  if (n > 1L && n <= 8L) {
    return(grDevices::hcl.colors(n, "Dark 3"))
  }
  translucent <- !isFALSE(grDevices::dev.capabilities("semiTransparency")$semiTransparency)
  grDevices::adjustcolor("#1F4E79", if (translucent) min(1, 3 / sqrt(n)) else 1)
}

# The `colours` that `col` stands for among `n` curves and, if it is a variable, a `key`: colours
# named by value. A missing value is grey, so that its curve still shows.
colour_scale <- function(col, n) {
  col <- plain_numbers(col, "col")
  if (!is.factor(col) && (length(col) != max(n, 2L) || are_colours(col))) {
    return(list(colours = col))
  }
  if (is_categorical(col)) {
    col <- as.factor(col)
    key <- setNames(grDevices::hcl.colors(nlevels(col), "Dark 3"), levels(col))
    colours <- unname(key)[col]
  } else {
    # The palest tenth of the palette is too faint for thin lines on white.
    ramp <- grDevices::hcl.colors(70L, "viridis")[1:63]
    marks <- pretty(col[is.finite(col)], 4L, min.n = 2L)
    steps <- seq(min(as.double(marks)), max(as.double(marks)), length.out = length(ramp))
    shade <- function(at) ramp[findInterval(as.double(at), steps)]
    key <- setNames(shade(marks), format(marks, trim = TRUE))
    colours <- shade(col)
  }
  list(colours = replace(colours, is.na(colours), "grey70"), key = key)
}

# Would R's graphics take these as colours, each visible and distinct?
are_colours <- function(col) {
  if (is.character(col)) {
    return(!inherits(try(grDevices::col2rgb(col), silent = TRUE), "try-error"))
  }
  all(is.na(col)) || is.numeric(col) && all(col %in% c(seq_along(grDevices::palette()), NA))
}

# Draw a key in one line above the plot, where it hides no curve. Over eight levels would not fit.
draw_colour_key <- function(key) {
  if (length(key) <= 8L) {
    graphics::legend(
      "bottomleft", names(key), col = key, lwd = 2, horiz = TRUE, bty = "n", cex = 0.8,
      seg.len = 1, x.intersp = 0.5, inset = c(0, 1), xpd = NA
    )
  }
}

#' One path through all curves, with NA between them, so that a single call draws it
#'
#' @param x Curves.
#' @param joined Flag: join the points across gaps?
#' @noRd
curve_path <- function(x, joined) {
  if (!joined) {
    return(list(x = rep(c(curve_grid(x), NA), length(x)), y = c(rbind(t(curve_values(x)), NA))))
  }
  points <- curve_points(x)
  at <- seq_along(points$s) + point_owners(points) - 1L
  blank <- rep(NA_real_, length(at) + length(x))
  list(x = replace(blank, at, points$s), y = replace(blank, at, points$value))
}
