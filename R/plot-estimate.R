# The fills of the band, of the measure, and of two kinds of shaded region, which are translucent.
band_colour <- "#ADD3E8"
measure_colour <- c("Exploration measure" = "#F3E3BC")
shade_colours <- c("Barely explored" = "#0000001F", "Not identifiable" = "#0000004D")

#' All that is drawn for some kernels, by base graphics or by ggplot2
#'
#' @param fit A `funkern_fit`.
#' @param terms Integer vector: the kernels.
#' @param request List made by `check_band()`.
#' @return For each kernel a list: its `curve` and `shaded` regions as data frames, the flag
#'   `discrete`, the labels `xlab` and `ylab`, the `ticks` of a few levels, and the
#'   `panel_words()`. A radial kernel has a `measure` too. A surface has its `surface_panels()`.
#' @noRd
estimate_panels <- function(fit, terms, request) {
  # A tamed zero is a refusal to estimate, so no band belongs around it.
  if (fit$tuning$tamed) request$band <- "none"
  if (request$band != "none") fit <- try_inference(fit)
  densities <- exploration_densities(fit$design$model, fit_gram(fit))
  surfaces <- vapply(fit$design$model$kernels, is_surface, NA)
  if (!is.null(request$at) && !any(surfaces[terms])) {
    stop_input("at", "slices a surface, but no term that is drawn is one.", "Leave it out.")
  }
  nonlinear <- Filter(function(term) is_nonlinear(fit$design$model$kernels[[term]]), terms)
  for (term in if (length(nonlinear)) nonlinear else terms) {
    fit <- with_reference(fit, term, request$reference)
  }
  do.call(c, lapply(terms, function(term) {
    if (surfaces[term]) {
      surface_panels(fit, term, request)
    } else {
      list(curve_panel(fit, term, request, densities[[term]]))
    }
  }))
}

# The panel of a kernel of one variable, given the `density` with which the data explore it.
curve_panel <- function(fit, term, request, density) {
  kernel <- fit$design$model$kernels[[term]]
  curve <- kernel_table(fit, term, request$level, request$band)
  shaded <- shaded_regions(kernel$domain$grid, density)
  ticks <- NULL
  if (is.factor(curve$s)) {
    # More levels than this would overlap on any page.
    curve <- curve[spread_sample(order(curve$estimate), 500L), ]
    ticks <- as.character(curve$s)
    curve$s <- seq(1, length(kernel$domain$grid), length.out = nrow(curve))
  } else {
    shaded[c("from", "to")] <- lapply(shaded[1:2], kernel_positions, fit = fit, kernel = kernel)
  }
  labels <- term_labels(kernel, fit)
  c(panel_words(fit, kernel, request), list(
    curve = curve, shaded = shaded, xlab = labels$xlab, ylab = labels$ylab,
    ticks = if (length(ticks) <= 40L) ticks,
    measure = if (inherits(kernel$domain, "funkern_radius")) measure_area(curve, density),
    discrete = !is.null(ticks) || kernel$domain$summed && nrow(curve) <= 40L ||
      labels$noun == "lag" && any(diff(kernel$domain$grid) > 1)
  ))
}

# What the panel of any kernel says: its `input`, its `main` title, and the name of its `band` or a
# `note` on why there is none.
panel_words <- function(fit, kernel, request) {
  input <- input_label(fit, kernel)
  banded <- request$band != "none" && is.null(fit$no_inference)
  list(
    input = input, main = paste("Effect of", input, "on", response_label(fit)),
    band = if (banded) paste0(format_each(100 * request$level, 6L), "% ", request$band, " band"),
    note = c(
      if (fit$tuning$tamed) "Tamed to zero",
      if (!is.null(fit$no_inference)) "No band: too few groups for standard errors"
    )
  )
}

# The area that shows a `density` behind a kernel's `curve`, over the lower two fifths of its range.
# The band is left out of that range, since it is widest where there is nothing to show.
measure_area <- function(curve, density) {
  ends <- range(0, curve$estimate, finite = TRUE)
  height <- 0.4 * diff(ends) * density / max(density, 1e-300)
  data.frame(s = curve$s, base = ends[1L], top = ends[1L] + height)
}

#' The stretches of a grid that the data explore barely or not at all
#'
#' @param grid Increasing double vector.
#' @param density Double vector: the exploration measure on it.
#' @return Data frame of `from`, `to` and `kind`, a name of `shade_colours`.
#' @noRd
shaded_regions <- function(grid, density) {
  runs <- rle((density < 0.01 * mean(density)) + (density == 0))
  edges <- c(grid[1L], grid[-1L] - diff(grid) / 2, grid[length(grid)])
  last <- cumsum(runs$lengths)
  shaded <- runs$values > 0L
  data.frame(
    from = edges[last - runs$lengths + 1L][shaded], to = edges[last + 1L][shaded],
    kind = names(shade_colours)[runs$values[shaded]]
  )
}

#' Draw a kernel with its band
#'
#' @param panel Element of the result of `estimate_panels()`.
#' @param ... Passed to `open_panel()`.
#' @noRd
plot_estimate <- function(panel, ...) {
  if (!is.null(panel$table)) {
    return(plot_surface(panel, ...))
  }
  curve <- panel$curve
  shaded <- panel$shaded
  band <- if (!is.null(panel$band)) setNames(band_colour, panel$band)
  measure <- panel$measure
  fills <- c(band, if (!is.null(measure)) measure_colour, shade_colours[unique(shaded$kind)])
  heights <- c(curve$estimate, curve$lower, curve$upper)
  open_fit_panel(c(
    list(x = range(curve$s), y = with_headroom(c(0, heights), 0.09 * length(fills))),
    panel[c("main", "xlab", "ylab")], if (length(panel$ticks)) list(xaxt = "n")
  ), ...)
  if (length(panel$ticks)) graphics::axis(1L, curve$s, panel$ticks, gap.axis = 0.25)
  if (!is.null(measure)) {
    outline <- c(measure$base, rev(measure$top))
    graphics::polygon(c(measure$s, rev(measure$s)), outline, col = measure_colour, border = NA)
  }
  draw_kernel(curve, panel$discrete)
  if (nrow(shaded)) {
    ends <- graphics::grconvertY(0:1, "npc")
    colours <- shade_colours[shaded$kind]
    graphics::rect(shaded$from, ends[1L], shaded$to, ends[2L], col = colours, border = NA)
  }
  if (length(panel$note)) {
    note <- paste(panel$note, collapse = ". ")
    graphics::mtext(note, line = 0.1, cex = 0.8 * graphics::par("cex"))
  }
  if (length(fills)) {
    add_key(rep(as.double(curve$s), 3L), heights, names(fills), fill = fills, border = "grey55")
  }
}

#' Draw a kernel as a line in a ribbon, or as points on bars
#'
#' @param curve Data frame made by `kernel_table()`.
#' @param discrete Flag.
#' @noRd
draw_kernel <- function(curve, discrete) {
  s <- as.double(curve$s)
  if (discrete) {
    graphics::segments(s, curve$lower, s, curve$upper, col = band_colour, lwd = 6, lend = "butt")
  } else {
    outline <- c(curve$lower, rev(curve$upper))
    graphics::polygon(c(s, rev(s)), outline, col = band_colour, border = NA)
  }
  graphics::abline(h = 0, col = "grey45", lty = 3L)
  graphics::lines(
    s, curve$estimate,
    type = if (discrete) "p" else "l", pch = 16L, cex = 0.8, col = line_colours(1L), lwd = 2
  )
}
