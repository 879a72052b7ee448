# A surface's panels: a heat map, or slices with their bands.

# Blue below zero and red above, which differ in hue for all common kinds of colour blindness.
heat_colours <- function() grDevices::hcl.colors(101L, "Blue-Red 3")

masked_colour <- "grey65"

# The panels of a surface. Each has a `table` from `coef_curve()`. If it shows slices, they run
# `along` one axis at values of the `fixed` one, and there is a panel for each axis in `request$at`.
surface_panels <- function(fit, term, request) {
  kernel <- fit$design$model$kernels[[term]]
  labels <- term_labels(kernel, fit)
  panel <- c(
    panel_words(fit, kernel, request),
    list(labels = c(s = labels$xlab, t = labels$ylab), channels = labels$channels)
  )
  axes <- lapply(kernel$domain$sides, function(side) spread_out(side$shown, 128L))
  table <- function(at) kernel_table(fit, term, request$level, request$band, at)
  if (length(request$at) == 0L) {
    return(list(c(panel, list(table = table(axes)))))
  }
  surface_points(request$at, kernel, fit)
  lapply(names(request$at), function(fixed) {
    at <- replace(axes, fixed, list(unique(request$at[[fixed]])))
    c(panel, list(table = table(at), fixed = fixed, along = setdiff(names(axes), fixed)))
  })
}

cell_edges <- function(grid) {
  steps <- if (length(grid) > 1L) diff(grid) else 1
  c(grid[1L] - steps[1L] / 2, grid + c(steps, steps[length(steps)])[seq_along(grid)] / 2)
}

# The rows of a heat map's table that get a mark: those on a coarser grid whose band excludes zero.
marked_cells <- function(table) {
  on <- function(x) x %in% unique(x)[c(TRUE, logical((length(unique(x)) - 1L) %/% 45L))]
  table[which(on(table$s) & on(table$t) & (table$lower > 0 | table$upper < 0)), ]
}

mark_colours <- function(marked, limit) c("black", "white")[1L + (abs(marked$estimate) > limit / 2)]

heat_limit <- function(estimate) max(abs(estimate), 1e-300, na.rm = TRUE)

surface_caption <- function(panel) {
  marks <- if (is.null(panel$fixed)) "Dots: the %s excludes zero" else "Shaded: %s"
  paste(c(sprintf(marks, panel$band), panel$note), collapse = ". ")
}

# The name of each row's slice, as a factor.
slice_names <- function(panel) {
  at <- panel$table[[panel$fixed]]
  values <- unique(at)
  named <- panel$fixed == "t" && !is.null(panel$channels)
  names <- if (is.object(at)) format(values) else format_each(values, 6L)
  factor(match(at, values), labels = if (named) panel$channels[values] else names)
}

plot_surface <- function(panel, ...) {
  # The caption needs a line below the title.
  old <- graphics::par(mar = pmax(graphics::par("mar"), c(0, 0, 3.4, 0)))
  on.exit(graphics::par(old))
  if (is.null(panel$fixed)) plot_heat_map(panel, ...) else plot_slices(panel, ...)
  graphics::mtext(surface_caption(panel), line = 0.1, cex = 0.8 * graphics::par("cex"))
}

plot_heat_map <- function(panel, ...) {
  table <- panel$table
  frame <- list(main = panel$main, xlab = panel$labels[["s"]], ylab = panel$labels[["t"]])
  limits <- c(-1, 1) * heat_limit(table$estimate)
  draw_cells(
    unique(table$s), unique(table$t), table$estimate, limits, heat_colours(), frame, panel$channels,
    ...
  )
  marked <- marked_cells(table)
  graphics::points(marked$s, marked$t, pch = 16L, cex = 0.3, col = mark_colours(marked, limits[2L]))
}

# Draw `values` on the rising grids s and t, whose points may have `names`. The key lies inside the
# plot's region, so no margin changes. `frame` holds the titles.
draw_cells <- function(s, t, values, limits, colours, frame, names = NULL, ...) {
  x <- cell_edges(as.double(s))
  y <- cell_edges(as.double(t))
  right <- function(share) x[length(x)] + share * diff(range(x))
  open_fit_panel(
    c(list(x = c(x[1L], right(0.28)), y = range(y), axes = FALSE, xaxs = "i"), frame), ...
  )
  graphics::rect(x[1L], y[1L], right(0), y[length(y)], col = masked_colour, border = NA)
  even <- function(edges) isTRUE(all.equal(edges, seq(edges[1L], max(edges), along.with = edges)))
  raster <- even(x) && even(y) && identical(grDevices::dev.capabilities()$rasterImage, "yes")
  z <- matrix(values, length(s))
  graphics::image(x, y, z, zlim = limits, col = colours, add = TRUE, useRaster = raster)
  ticks <- function(grid, ends) Filter(function(x) x >= ends[1L] && x <= max(ends), pretty(grid))
  graphics::Axis(s, at = ticks(s, x), side = 1L, pos = y[1L])
  if (is.null(names)) {
    graphics::Axis(t, at = ticks(t, y), side = 2L, pos = x[1L])
  } else {
    graphics::axis(2L, t, names[t], las = 1L, cex.axis = 0.75)
  }
  height <- function(value) y[1L] + diff(range(y)) * (value - limits[1L]) / diff(limits)
  steps <- height(seq(limits[1L], limits[2L], length.out = length(colours) + 1L))
  graphics::rect(
    right(0.03), steps[-length(steps)], right(0.07), steps[-1L], col = colours, border = colours
  )
  shown <- ticks(limits, limits)
  labels <- format(shown, trim = TRUE)
  graphics::text(right(0.08), height(shown), labels, adj = 0, cex = 0.8, xpd = NA)
}

plot_slices <- function(panel, ...) {
  table <- panel$table
  slices <- split(table, slice_names(panel))
  colours <- line_colours(length(slices))
  heights <- c(table$estimate, table$lower, table$upper)
  open_fit_panel(list(
    x = range(table[[panel$along]]), y = with_headroom(c(0, heights), 0.15), main = panel$main,
    xlab = panel$labels[[panel$along]], ylab = "Effect"
  ), ...)
  for (k in seq_along(slices)) {
    slice <- slices[[k]]
    x <- as.double(slice[[panel$along]])
    # A mask cuts a slice into runs.
    for (run in split(seq_along(x), replace(cumsum(is.na(slice$se)), is.na(slice$se), NA))) {
      graphics::polygon(
        x[c(run, rev(run))], c(slice$lower[run], rev(slice$upper[run])),
        col = grDevices::adjustcolor(colours[k], 0.2), border = NA
      )
    }
    graphics::lines(x, slice$estimate, col = colours[k], lwd = 2)
  }
  graphics::abline(h = 0, col = "grey45", lty = 3L)
  add_key(
    rep(as.double(table[[panel$along]]), 3L), heights, names(slices),
    col = colours, lwd = 2, title = panel$labels[[panel$fixed]]
  )
}
