#' Plot fields
#'
#' Draws each field as a heat map, on one colour scale, with base graphics or as a ggplot. Fields
#' that swing to both sides of zero, as residuals do, are blue below it and red above. Masked cells
#' are grey. Square cells are drawn square.
#'
#' @param x,object Fields from [as_fields()].
#' @param most A whole number: how many fields to draw, from the first.
#' @param at A number: where to cut fields of three axes along the third. By default, in the middle.
#' @param zlim Two rising numbers: the ends of the colour scale, whose colours serve for any values
#'   beyond. By default the scale holds all the values.
#' @param ... For `plot()`, graphical parameters for each panel, such as `main`.
#' @return `plot()` returns `x`, invisibly. `autoplot()` returns a ggplot, whose data has the
#'   columns `field`, `s`, `t` and `value`.
#' @examples
#' hills <- as_fields(list(before = volcano, after = volcano - 20))
#' plot(hills)
#' plot(hills[1] - 140, zlim = c(-30, 30))
#' @export
plot.fields <- function(x, most = 9, at = NULL, zlim = NULL, ...) {
  maps <- field_maps(x, most, at, zlim, "x")
  if (length(maps$images) > 1L) {
    old <- share_page(length(maps$images))
    on.exit(graphics::par(old))
  }
  draw_maps(maps, ...)
  invisible(x)
}

#' @rdname plot.fields
#' @exportS3Method ggplot2::autoplot
autoplot.fields <- function(object, most = 9, at = NULL, zlim = NULL, ...) { # nolint: object_name.
  check_no_dots(...)
  maps <- field_maps(object, most, at, zlim, "object")
  cells <- tile_table(list(table = expand.grid(s = maps$axes[[1L]], t = maps$axes[[2L]])))
  table <- list2DF(lapply(cells, rep, length(maps$images)))
  titles <- make.unique(maps$titles)
  table$field <- rep(factor(titles, titles), each = nrow(cells))
  table$value <- unlist(maps$images, use.names = FALSE)
  tiles <- column_mapping(xmin = "s_from", xmax = "s_to", ymin = "t_from", ymax = "t_to")
  ggplot2::ggplot(table, column_mapping(x = "s", y = "t", fill = "value")) +
    (if (maps$square) ggplot2::geom_raster() else ggplot2::geom_rect(tiles)) +
    ggplot2::scale_fill_gradientn(
      name = NULL, colours = maps$colours, limits = maps$limits, na.value = masked_colour
    ) +
    (if (maps$square) ggplot2::coord_fixed else ggplot2::coord_cartesian)(expand = FALSE) +
    ggplot2::facet_wrap("field") +
    ggplot2::labs(x = maps$labels[1L], y = maps$labels[2L])
}

# All that is drawn of some fields: their `images` on two rising `axes`, with `titles`; the axes'
# `labels`; the `limits` and `colours` of the scale; and whether the cells are `square`.
field_maps <- function(x, most, at, zlim, arg) {
  shown <- utils::head(seq_along(x), check_number(most, "most", 1, whole = TRUE))
  axes <- field_axes(x)
  labels <- axis_names(axes)
  layer <- field_layer(axes, at)
  cut <- if (length(layer)) sprintf(", at %s = %s", labels[3L], format_each(axes[[3L]][layer], 4L))
  images <- lapply(field_arrays(x)[shown], function(cells) {
    cells <- array(cells, c(dim(cells), 1L)[1:3])
    cells <- cells[order(axes[[1L]]), order(axes[[2L]]), layer %||% 1L]
    replace(cells, !is.finite(cells), NA)
  })
  values <- unlist(images, use.names = FALSE)
  if (all(is.na(values))) stop_input(arg, "has no value to draw.", "Give other fields.")
  scale <- field_colours(range(values, na.rm = TRUE), zlim)
  axes <- lapply(axes[1:2], sort)
  steps <- unlist(lapply(axes, diff))
  titles <- names(x)[shown] %||% character(length(shown))
  c(scale, list(
    images = lapply(images, function(z) pmin(pmax(z, scale$limits[1L]), scale$limits[2L])),
    axes = axes, labels = labels,
    titles = paste0(ifelse(nzchar(titles), titles, paste("Field", shown)), cut),
    # A long strip would be too thin to read.
    square = max(lengths(axes)) <= 4 * min(lengths(axes)) && all(abs(steps / steps[1L] - 1) < 1e-6)
  ))
}

# The maps of the four residual fields that are largest on average. Their scale leaves out the
# largest hundredth of the cells, which would wash out the rest.
residual_maps <- function(fit) {
  if (!on_fields(fit$layout)) {
    stop_input("which", "asks for residual fields, but the fit is not to fields.", "Leave it out.")
  }
  fields <- residuals(fit)
  names(fields) <- paste("Residuals of", names(fields) %||% paste("field", seq_along(fields)))
  sizes <- vapply(field_arrays(fields), function(cells) mean(abs(cells), na.rm = TRUE), 0)
  worst <- fields[utils::head(order(sizes, decreasing = TRUE, na.last = NA), 4L)]
  limit <- max(quantile(abs(unlist(worst, use.names = FALSE)), 0.99, na.rm = TRUE), 1e-300)
  field_maps(worst, 4L, NULL, c(-limit, limit), "x")
}

# The index at which to cut the third axis, or NULL if there is none.
field_layer <- function(axes, at) {
  if (length(axes) == 2L) {
    if (!is.null(at)) stop_input("at", "cuts a third axis, but there are two.", "Leave it out.")
    return(NULL)
  }
  axis <- axes[[3L]]
  at <- check_number(at %||% axis[(length(axis) + 1L) %/% 2L], "at", min(axis), max(axis))
  which.min(abs(axis - at))
}

# The `limits` and `colours` for values between two `ends`. The scale is centred on zero if the
# lesser side is a quarter of the greater.
field_colours <- function(ends, zlim) {
  if (is.null(zlim)) {
    signed <- min(-ends[1L], ends[2L]) >= max(abs(ends)) / 4
    zlim <- if (signed) c(-1, 1) * max(abs(ends)) else ends
    if (zlim[1L] == zlim[2L]) zlim <- zlim + c(-1, 1) * max(abs(zlim), 1)
  }
  zlim <- check_number(zlim, "zlim", several = TRUE)
  if (length(zlim) != 2L || zlim[1L] >= zlim[2L]) {
    stop_input("zlim", "must be two rising numbers.", "Give the ends of the colour scale.")
  }
  list(limits = zlim, colours = if (sum(zlim) == 0) heat_colours() else grDevices::hcl.colors(101L))
}

# Draw the result of `field_maps()`, a panel for each image.
draw_maps <- function(maps, ...) {
  for (i in seq_along(maps$images)) {
    frame <- list(
      main = maps$titles[i], xlab = maps$labels[1L], ylab = maps$labels[2L],
      asp = if (maps$square) 1 else NA
    )
    draw_cells(
      maps$axes[[1L]], maps$axes[[2L]], maps$images[[i]], maps$limits, maps$colours, frame, NULL,
      ...
    )
  }
}
