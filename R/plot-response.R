# The plots of a fit whose response is curves.

#' @export
plot.funkern_response <- function(x, which = "estimate", term = NULL, ...) {
  fit <- check_fit(kernel_fit(x), "x")
  if (!identical(unname(check_fit_panels(which, fit)), "estimate")) {
    stop_response(
      "which", "can only be \"estimate\" for a response of curves.", "Use plot(residuals(fit))."
    )
  }
  terms <- drawn_terms(fit, term)
  if (length(terms$fixed)) plot(fit, term = terms$fixed, ...)
  if (length(terms$random) > 1L) {
    old <- share_page(length(terms$random))
    on.exit(graphics::par(old))
  }
  for (own in terms$random) {
    effect <- fit$design$model$kernels[[own[1L]]]$effect
    labels <- list(main = paste("Effect of", effect, "on", response_label(fit)), ylab = "Effect")
    style <- utils::modifyList(c(labels, fit_panel_style), list(...))
    do.call(plot, c(list(level_curves(fit, own)), style))
  }
  invisible(x)
}

# The kernels of the `fixed` terms that a plot draws, or those of each `random` effect. By default
# these are left out, since they have no band.
drawn_terms <- function(fit, term) {
  terms <- if (length(term)) lapply(term, response_term, fit) else response_terms(fit)
  random <- vapply(terms, function(own) own[1L] %in% random_kernels(fit$design$model), NA)
  if (length(term) && any(random) && !all(random)) {
    stop_input("term", "mixes random effects with other terms.", "Make two calls.")
  }
  if (all(random)) list(random = terms) else list(fixed = unname(unlist(terms[!random])))
}

# A line for each level, and a facet for each of some random effects' `terms`.
level_ggplot <- function(fit, terms) {
  table <- do.call(rbind, lapply(unname(terms), function(own) {
    effect <- fit$design$model$kernels[[own[1L]]]$effect
    cbind(term = effect, level_table(fit, own, NULL, NULL, "pointwise"))
  }))
  ggplot2::ggplot(table, column_mapping(x = "t", y = "estimate", group = "s")) +
    ggplot2::geom_line(colour = line_colours(1L), alpha = 0.5) +
    ggplot2::facet_wrap("term") +
    ggplot2::labs(x = fit$response$axis$label, y = "Effect")
}

# A random effect's estimates as curves, one per level.
level_curves <- function(fit, own) {
  table <- level_table(fit, own, NULL, NULL, "pointwise")
  axis <- fit$response$axis
  values <- matrix(table$estimate, ncol = length(axis$grid), byrow = TRUE)
  new_curves(values, axis$grid, axis$about, levels(table$s))
}

#' @exportS3Method ggplot2::autoplot
autoplot.funkern_response <- function(object, term = NULL, ...) { # nolint: object_name.
  fit <- check_fit(kernel_fit(object))
  terms <- drawn_terms(fit, term)
  if (length(terms$random)) {
    return(level_ggplot(fit, terms$random))
  }
  # One ggplot holds surfaces or curves, and by default the first.
  surfaces <- Filter(function(k) is_surface(fit$design$model$kernels[[k]]), terms$fixed)
  autoplot.funkern_fit(fit, if (length(term) || length(surfaces) == 0L) terms$fixed, ...)
}
