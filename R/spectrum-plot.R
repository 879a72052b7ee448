#' Plot a spectrum
#'
#' | Panel | Shows |
#' | --- | --- |
#' | `"decay"` | The eigenvalues and their fitted decay, on axes where it is a line |
#' | `"functions"` | The leading eigenfunctions |
#' | `"density"` | The measure \eqn{\rho}. Crosses mark where it is 0 and the kernel is unknown |
#' | `"picard"` | The size of each least squares coefficient, and its standard error |
#'
#' Coefficients carry signal until they meet their standard errors. The Picard panel needs outputs,
#' so it is available for the spectrum of [normal_equations()] or of a fit.
#'
#' @param x From [normal_spectrum()] or [as_spectrum()].
#' @param which One or more panels. By default, all that are available.
#' @param ncomp Whole number: the most eigenfunctions to draw.
#' @param ... Graphical parameters for each panel's frame, such as `main` or `xlim`.
#' @return `x`, invisibly.
#' @examples
#' s <- seq(0, 1, by = 0.01)
#' frequency <- (1:20 - 0.5) * pi
#' brownian <- as_spectrum(frequency^-2, curves(sqrt(2) * sin(outer(frequency, s)), s))
#' plot(brownian)
#' plot(brownian, "functions", ncomp = 2)
#' @export
plot.funkern_spectrum <- function(x, which = c("decay", "functions", "density", "picard"),
                                  ncomp = 4, ...) {
  check_spectrum(x, "x")
  ncomp <- min(check_number(ncomp, "ncomp", 1, whole = TRUE), length(x$values))
  if (missing(which)) {
    which <- setdiff(which, c(if (is.null(x$picard)) "picard", if (length(x$box)) line_panels))
  }
  which <- check_spectrum_panels(which, x)
  if (length(which) > 1L) {
    old <- share_page(length(which))
    on.exit(graphics::par(old))
  }
  for (panel in which) {
    switch(panel,
      decay = plot_decay(x, ...),
      functions = plot_eigenfunctions(x, ncomp, ...),
      density = plot_measure(x, ...),
      picard = plot_picard(x$picard, ...)
    )
  }
  invisible(x)
}

# The panels that draw along the kernel's grid.
line_panels <- c("functions", "density")

#' Check the choice of panels
#'
#' @param which The value to check.
#' @param spectrum A `funkern_spectrum`.
#' @noRd
check_spectrum_panels <- function(which, spectrum) {
  which <- check_panels(which, c("decay", "functions", "density", "picard"))
  if ("picard" %in% which && is.null(spectrum$picard)) {
    stop_input(
      "which", "asks for Picard coefficients, but this spectrum was made without outputs.",
      "Use normal_spectrum() on a fit, or on normal_equations(u, f, operator)."
    )
  }
  if (length(spectrum$box) && any(which %in% line_panels)) {
    stop_input(
      "which", "asks for curves, but this spectrum is on a box.",
      "Use \"decay\" or \"picard\". Reshape `density` or `functions` to the box for image().",
      c("surface", "input")
    )
  }
  which
}

#' Draw the eigenvalues with their fitted decay
#'
#' @param x A `funkern_spectrum`.
#' @param ... Passed to `open_panel()`.
#' @noRd
plot_decay <- function(x, ...) {
  k <- seq_along(x$values)
  decay <- x$decay
  colours <- line_colours(2L)
  open_panel(list(
    x = range(k), y = range(x$values), log = if (decay$type == "polynomial") "xy" else "y",
    xlab = "k", ylab = "Eigenvalue", main = "Decay"
  ), ...)
  graphics::points(k, x$values, pch = 20, col = colours[1L])
  law <- exp((log(decay$a) + log(decay$b)) / 2 - decay$r * decay_scale(k, decay$type))
  graphics::lines(k, law, col = colours[2L], lwd = 2)
  graphics::legend(
    "bottomleft", sprintf("%s, r = %.3g", decay$type, decay$r),
    col = colours[2L], lwd = 2, bty = "n"
  )
}

#' Draw the leading eigenfunctions, leaving out the points where rho is 0
#'
#' @inheritParams plot_decay
#' @param ncomp Integer: how many.
#' @noRd
plot_eigenfunctions <- function(x, ncomp, ...) {
  values <- t(curve_values(x$functions)[seq_len(ncomp), , drop = FALSE])
  values[x$density == 0, ] <- NA
  open_panel(list(
    x = range(x$grid), y = with_headroom(values, 0.2), xlab = x$grid_label %||% "s",
    ylab = expression(psi[k]), main = "Eigenfunctions"
  ), ...)
  graphics::matlines(x$grid, values, col = line_colours(ncomp), lty = 1, lwd = 2)
  named <- seq_len(min(ncomp, 7L))
  graphics::legend(
    "top", legend = named, col = line_colours(ncomp)[named], lwd = 2, horiz = TRUE, bty = "n",
    seg.len = 1
  )
}

#' Draw rho
#'
#' @inheritParams plot_decay
#' @noRd
plot_measure <- function(x, ...) {
  colours <- line_colours(2L)
  open_panel(list(
    x = range(x$grid), y = c(0, 1.2 * max(x$density)), xlab = x$grid_label %||% "s",
    ylab = expression(rho), main = "Measure"
  ), ...)
  graphics::lines(x$grid, x$density, col = colours[1L], lwd = 2)
  unexplored <- x$density == 0
  if (any(unexplored)) {
    graphics::points(x$grid[unexplored], x$density[unexplored], pch = 4, col = colours[2L], lwd = 2)
    graphics::legend("top", "not identifiable", pch = 4, col = colours[2L], bty = "n")
  }
}

#' Draw the Picard coefficients against their standard errors
#'
#' @param picard List of the `coefficients` and their `se`.
#' @inheritParams plot_decay
#' @noRd
plot_picard <- function(picard, ...) {
  sizes <- cbind(abs(picard$coefficients), picard$se)
  sizes[!is.finite(sizes) | sizes == 0] <- NA
  k <- seq_len(nrow(sizes))
  colours <- line_colours(2L)
  ends <- if (all(is.na(sizes))) c(1, 1) else range(sizes, na.rm = TRUE)
  open_panel(list(
    x = range(k), y = ends * c(1, (ends[2L] / ends[1L])^0.3), log = "y", xlab = "k", ylab = "Size",
    main = "Picard coefficients"
  ), ...)
  graphics::points(k, sizes[, 1L], pch = 20, col = colours[1L])
  graphics::lines(k, sizes[, 2L], col = colours[2L], lwd = 2)
  graphics::legend(
    "topleft", c("coefficient", "standard error"),
    col = colours, pch = c(20, NA), lwd = c(NA, 2), bty = "n"
  )
}
