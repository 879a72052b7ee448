#' Plot a fit's kernels with ggplot2
#'
#' The `"estimate"` panel of [plot.funkern_fit()] as a ggplot: each kernel \eqn{\phi(s)} with its
#' band, in a facet of its own, and grey where the data say little or nothing. A radial kernel
#' stands over its exploration measure. A fit with [surfaces][funkern-surfaces] shows those, unless
#' `term` names other kernels. For other plots, start from [augment.funkern_fit()], or for residual
#' fields from `autoplot(residuals(fit))`.
#'
#' @param object A fit from [flr()] or [learn_kernel()].
#' @inheritParams plot.funkern_fit
#' @param ... Must be empty.
#' @return A ggplot. Its data has the columns `term`, `s`, `estimate`, `se`, `lower` and `upper`,
#'   and for a surface `t`.
#' @examplesIf requireNamespace("ggplot2", quietly = TRUE)
#' fit <- learn_kernel(odet$rain, odet$flow, op_lag(0:60))
#' ggplot2::autoplot(fit) + ggplot2::theme_minimal()
#' @exportS3Method ggplot2::autoplot
autoplot.funkern_fit <- function(object, term = NULL, level = 0.95, # nolint: object_name.
                                 band = c("pointwise", "simultaneous", "none"), at = NULL,
                                 reference = NULL, ...) {
  check_no_dots(...)
  request <- c(check_band(level, band), list(at = at, reference = reference))
  fits <- lapply(fit_list(object), check_fit)
  object <- fits[[1L]]
  terms <- unique(check_terms(term, object))
  surfaces <- vapply(object$design$model$kernels[terms], is_surface, NA)
  if (any(surfaces) && !all(surfaces) && length(term)) {
    stop_input("term", "mixes surfaces and curves, which one ggplot cannot.", "Make two calls.")
  }
  if (any(surfaces)) terms <- terms[surfaces]
  panels <- panels_of_fits(fits, terms, request)
  response <- toString(vapply(fits, response_label, ""))
  if (any(surfaces)) {
    if (!all(surfaces)) panels[[1L]]$note <- c(panels[[1L]]$note, "For other kernels give `term`")
    return(surface_ggplot(panels, response))
  }
  first <- panels[[1L]]
  several <- length(panels) > 1L
  stacked <- function(name) stack_panels(panels, function(panel) panel[[name]])
  measure <- stacked("measure")
  area <- column_mapping(ymin = "base", ymax = "top")
  ggplot2::ggplot(stacked("curve"), column_mapping(x = "s")) +
    shade_layers(stacked("shaded")) +
    (if (length(measure)) ggplot2::geom_ribbon(area, measure, fill = measure_colour, alpha = 0.7)) +
    kernel_layers(all(vapply(panels, `[[`, NA, "discrete")), !is.null(first$band)) +
    (if (several) ggplot2::facet_wrap("term", scales = "free")) +
    ggplot2::labs(
      x = paste(unique(vapply(panels, `[[`, "", "xlab")), collapse = "; "), y = first$ylab,
      title = if (several) paste("Effects on", response) else first$main,
      caption = paste(
        c(first$band, if (length(measure)) "Tan: the exploration measure", first$note),
        collapse = ". "
      )
    )
}

# The `estimate_panels()` of each fit, under its name if there are several.
panels_of_fits <- function(fits, terms, request) {
  do.call(c, lapply(seq_along(fits), function(k) {
    lapply(estimate_panels(fits[[k]], terms, request), function(panel) {
      if (length(fits) > 1L) panel$input <- paste(names(fits)[k], "on", panel$input)
      panel
    })
  }))
}

#' Join one table of several panels, with a column for the term
#'
#' Facets share one kind of scale, so dates stay dates only if every kernel has them.
#'
#' @param panels List made by `estimate_panels()`.
#' @param table_of Function that gives a panel's table, or NULL.
#' @noRd
stack_panels <- function(panels, table_of) {
  inputs <- make.unique(vapply(panels, `[[`, "", "input"))
  mixed <- length(unique(lapply(panels, function(panel) class(panel$curve$s)))) > 1L
  do.call(rbind, Map(function(panel, input) {
    table <- table_of(panel)
    if (is.null(table)) {
      return(NULL)
    }
    if (mixed) table[] <- lapply(table, as.vector)
    cbind(term = factor(rep(input, nrow(table)), inputs), table)
  }, panels, inputs))
}

#' Map aesthetics to columns
#'
#' @param ... Strings: the columns, named by aesthetic.
#' @noRd
column_mapping <- function(...) do.call(ggplot2::aes, lapply(list(...), as.name))

#' The layers of the shaded regions
#'
#' @param shaded Data frame of `term`, `from`, `to` and `kind`.
#' @noRd
shade_layers <- function(shaded) {
  if (nrow(shaded)) {
    list(
      ggplot2::geom_rect(
        column_mapping(xmin = "from", xmax = "to", fill = "kind"), shaded,
        ymin = -Inf, ymax = Inf, inherit.aes = FALSE
      ),
      ggplot2::scale_fill_manual(NULL, values = shade_colours)
    )
  }
}

#' The layers of the kernels and their bands
#'
#' @param discrete,banded Flags.
#' @noRd
kernel_layers <- function(discrete, banded) {
  limits <- column_mapping(ymin = "lower", ymax = "upper")
  colour <- line_colours(1L)
  estimate <- if (discrete) ggplot2::geom_point else ggplot2::geom_line
  list(
    if (banded && discrete) ggplot2::geom_linerange(limits, colour = colour),
    if (banded && !discrete) ggplot2::geom_ribbon(limits, fill = colour, alpha = 0.25),
    ggplot2::geom_hline(yintercept = 0, colour = "grey45", linetype = 3L),
    estimate(column_mapping(y = "estimate"), colour = colour)
  )
}
