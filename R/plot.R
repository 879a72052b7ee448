# The panels of a fit's plot, and those among them that show a kernel and need no rows.
fit_panels <- c(
  "estimate", "fitted", "residuals", "qq", "acf", "tuning", "spectrum", "leverage", "fields"
)
kernel_panels <- c("estimate", "tuning", "spectrum")

fit_panel_style <- list(bty = "l", font.main = 1L, cex.main = 1.1)

#' Plot a fit and its diagnostics
#'
#' | | Panel | Shows |
#' | --- | --- | --- |
#' | 1 | `"estimate"` | Each kernel with its band. Grey marks where the data say little or nothing |
#' | 2 | `"fitted"` | Observed against fitted values |
#' | 3 | `"residuals"` | Residuals against fitted values, and the limits of clipping |
#' | 4 | `"qq"` | Residuals against normal quantiles |
#' | 5 | `"acf"` | The residuals' autocorrelation, before and after the filter |
#' | 6 | `"tuning"` | The criterion along each penalty's path, or along the tLSE's dimension |
#' | 7 | `"spectrum"` | The eigenvalues of the normal operator |
#' | 8 | `"leverage"` | Residuals against leverage, with the most influential rows named |
#' | 9 | `"fields"` | For a fit to fields, the residuals of the four that it fits worst |
#'
#' A kernel is *not identifiable* where the exploration measure \eqn{\rho} is 0, and *barely
#' explored* where \eqn{\rho} is under 1% of its mean. A radial kernel stands over \eqn{\rho}, which
#' is drawn on a scale of its own. Except in panel 9, residuals are filtered if the noise is
#' autoregressive, and those that the Huber loss clipped are orange triangles. Autocorrelations are
#' taken within curves, and for [flr()] along the order of the rows.
#'
#' Past 5,000 points, a scatter plot leaves out points that others would hide; every extreme stays.
#' A fit with only scalar terms has all but panels 1, 6 and 7, and shows panel 3 by default.
#' Fits from [chunks()] or [normal_equations()] hold no rows, and have only panels 1, 6 and 7.
#'
#' @param x A fit from [flr()] or [learn_kernel()].
#' @param which Names or numbers of panels, or `"all"`. Several share a page, nine at most. A single
#'   panel leaves the layout alone, so that [lines()] and `par(mfrow = )` work with it.
#' @param term Numbers or names of the kernels to show. By default, all.
#' @param level Number: the coverage of the band.
#' @param band `"pointwise"`, `"simultaneous"` or `"none"`.
#' @param at For a [surface][funkern-surfaces], `list(t = )` or `list(s = )` draws slices at those
#'   values in place of the heat map.
#' @param reference For [nonlinear terms][funkern-nonlinear], as in [coef_curve()].
#' @param ... Graphical parameters for each panel's frame, such as `main`, `xlab` or `ylim`.
#' @return `x`, invisibly.
#' @seealso [coef_curve()] for the numbers, and [autoplot.funkern_fit()] for ggplot2.
#' @examples
#' fit <- learn_kernel(diff(BJsales.lead), diff(BJsales), op_lag(0:15))
#' plot(fit)
#' plot(fit, c("fitted", "residuals", "qq", "acf"))
#' @export
plot.funkern_fit <- function(x, which = "estimate", term = NULL, level = 0.95,
                             band = c("pointwise", "simultaneous", "none"), at = NULL,
                             reference = NULL, ...) {
  x <- check_fit(x, "x")
  bare <- length(x$design$model$kernels) == 0L
  which <- check_fit_panels(if (bare && missing(which)) "residuals" else which, x)
  terms <- if (any(which %in% kernel_panels) || length(term)) check_terms(term, x)
  request <- c(check_band(level, band), list(at = at, reference = reference))
  estimates <- if ("estimate" %in% which) estimate_panels(x, terms, request)
  rows <- if (!all(which %in% kernel_panels)) plotted_rows(check_rows(x, in_memory = TRUE, "x"))
  repeated <- setdiff(kernel_panels, if (x$controls$method == "tlse") "tuning")
  count <- ifelse(which %in% repeated, length(terms), 1L)
  maps <- if ("fields" %in% which) residual_maps(x)
  count[which == "fields"] <- length(maps$images)
  count <- sum(replace(count, which == "estimate", length(estimates)))
  if (count > 1L) {
    old <- share_page(count)
    on.exit(graphics::par(old))
  }
  for (panel in which) {
    switch(panel,
      estimate = lapply(estimates, plot_estimate, ...),
      fitted = plot_fitted(rows, ...),
      residuals = plot_residuals(rows, ...),
      qq = plot_quantiles(rows, ...),
      acf = plot_autocorrelation(rows, ...),
      tuning = plot_tuning(x, terms, ...),
      spectrum = lapply(terms, plot_fit_spectrum, x, ...),
      leverage = plot_leverage(rows, x, ...),
      fields = draw_maps(maps, ...)
    )
  }
  invisible(x)
}

#' Check the choice of panels, and return their names
#'
#' @param which The value to check.
#' @param fit A `funkern_fit`.
#' @noRd
check_fit_panels <- function(which, fit) {
  if (identical(which, "all")) {
    rows <- setdiff(fit_panels, if (length(fit$design$model$kernels) == 0L) kernel_panels)
    if (!on_fields(fit$layout)) rows <- setdiff(rows, "fields")
    surfaces <- any(vapply(fit$design$model$kernels, is_surface, NA))
    return(setdiff(if (keeps_rows(fit)) rows else kernel_panels, if (surfaces) "spectrum"))
  }
  if (is.numeric(which)) {
    numbers <- check_number(which, "which", 1, length(fit_panels), whole = TRUE, several = TRUE)
    return(fit_panels[numbers])
  }
  check_panels(which, fit_panels)
}

#' Check the choice of kernels, and return their numbers
#'
#' @param term The value to check; NULL stands for all.
#' @inheritParams check_fit_panels
#' @noRd
check_terms <- function(term, fit) {
  model <- fit$design$model
  if (length(term) == 0L) {
    term <- seq_len(max(length(model$kernels), 1L))
  }
  vapply(term, kernel_number, 1L, model = model, USE.NAMES = FALSE)
}

#' Check the request for a band
#'
#' @param level,band The values to check.
#' @noRd
check_band <- function(level, band) {
  list(
    level = check_level(level),
    band = check_choice(band, "band", c("pointwise", "simultaneous", "none"))
  )
}

#' Open a panel of a fit's plot
#'
#' @param defaults List of arguments for `plot.default()`.
#' @param ... The user's, which override them.
#' @noRd
open_fit_panel <- function(defaults, ...) open_panel(c(defaults, fit_panel_style), ...)
