#' @rdname summary.funkern_fit
#' @export
print.funkern_fit <- function(x, digits = max(3L, getOption("digits") - 3L), ...) {
  x <- check_fit(x, "x")
  model <- x$design$model
  digits <- check_digits(digits)
  cat(fit_heading(x), sep = "\n")
  spans <- vapply(model$kernels, function(kernel) kernel_span(x, kernel), "")
  print_kernels(kernel_names(model), spans, x$tuning$term_edf, kernel_headings(x))
  if (length(model$scalar_names)) {
    cat("\nScalar coefficients:\n")
    # Only many coefficients are cut, and then a long factor's go first.
    most <- 2L * most_printed[["table"]]
    sizes <- ave(seq_along(x$aliased), x$assign %||% seq_along(x$aliased), FUN = length)
    shown <- which(sizes <= most_printed[["table"]] | length(sizes) <= most)
    if (length(shown)) print(coef(x)[shown], digits = digits)
    print_omitted(length(sizes) - length(shown), "coefficient", "coef()")
  }
  cat("", wrap_lines(tuning_line(x, digits)), sep = "\n")
  invisible(x)
}

# A line for each kernel, under its heading.
print_kernels <- function(names, spans, edf, headings) {
  edf <- format(round(edf, 1L), nsmall = 1L)
  lines <- paste0("  ", format(names), "  ", format(spans), "  edf ", edf)
  for (heading in unique(headings)) {
    cat("", paste0(heading, ":"), lines[headings == heading], sep = "\n")
  }
}

#' The lines that open the print and the summary of a fit
#'
#' @param fit A `funkern_fit`.
#' @noRd
fit_heading <- function(fit) {
  model <- if (fit$design$model$operator) "Kernel of an operator" else "Regression on curves"
  estimator <- switch(fit$controls$method,
    huber = "Tikhonov with the Huber loss",
    tikhonov = "Tikhonov least squares",
    tlse = if (fit$controls$tame) "tamed least squares" else "truncated least squares"
  )
  family <- fit$design$model$family
  if (!is.null(family)) {
    estimator <- sprintf(
      "penalised %slikelihood: %s, %s link", if (is.finite(fit$tuning$gamma)) "robust " else "",
      family$name, family$link
    )
  }
  # A call made by do.call() holds the data itself.
  call <- deparse(fit$call, width.cutoff = 55L, nlines = 5L)
  if (length(call) == 5L) call[5L] <- "    ..."
  call[1L] <- paste("Call:", call[1L])
  c(paste0(model, ", by ", estimator), call, paste("Data:", data_used(fit)), data_unused(fit))
}

#' Say how much data a fit used
#'
#' @inheritParams fit_heading
#' @noRd
data_used <- function(fit) {
  state <- fit$state
  paste0(
    if (fit$design$model$operator) {
      curves <- counted(state$curves, "curve")
      if (has_table(fit)) curves <- paste(format_count(state$curves), "series")
      if (state$curves == 1) curves <- "one series"
      if (!is.null(fit$design$model$dimension)) curves <- counted(state$curves, "field")
      paste(counted(state$count, "output point"), "of", curves)
    } else {
      counted(state$count, "row")
    },
    if (state$groups > 0) paste(" in", counted(state$groups, "group")),
    if (!is.null(fit$design$chunks)) paste(", from", counted(fit$design$chunks$n, "chunk")),
    if (!is.null(fit$equations)) ", from normal equations"
  )
}

#' Say which rows or output points a fit left out, a line for each reason
#'
#' @inheritParams fit_heading
#' @noRd
data_unused <- function(fit) {
  points <- fit$points %||% fit$state$points
  omitted <- fit$state$omitted
  reasons <- c(
    missing_output = "the output or a variable is missing",
    incomplete_window = "the input does not cover the window"
  )
  unused <- intersect(names(reasons), names(which(points > 0)))
  sprintf("  (%s)", c(
    if (length(fit$na.action)) naprint(fit$na.action),
    if (isTRUE(omitted > 0)) paste(counted(omitted, "observation"), "deleted due to missingness"),
    if (length(unused)) paste0(counted(points[unused], "point"), " not used: ", reasons[unused]),
    unused_series(fit),
    if (isTRUE(fit$filled > 0)) paste(counted(fit$filled, "missing input value"), "filled"),
    paste(aside_counts(fit), "set aside as gross errors", recycle0 = TRUE)
  ))
}

#' Describe a kernel's grid
#'
#' @inheritParams fit_heading
#' @param kernel Element of the model's `kernels`.
#' @noRd
kernel_span <- function(fit, kernel) {
  if (!is.null(kernel$domain$levels)) {
    deviation <- random_deviations(fit)[[match(kernel$name, kernel_names(fit$design$model))]]
    return(paste0(counted(length(kernel$domain$grid), "level"), ", sd ", format_each(deviation)))
  }
  if (is_surface(kernel)) {
    return(surface_span(fit, kernel))
  }
  ends <- as.list(kernel_positions(fit, kernel, range(kernel$domain$grid)))
  paste(
    counted(length(kernel$domain$grid), term_labels(kernel, fit)$noun),
    "from", format(ends[[1L]]), "to", format(ends[[2L]])
  )
}

#' A fit's choices on one line
#'
#' @inheritParams fit_heading
#' @param digits Integer.
#' @noRd
tuning_line <- function(fit, digits) {
  tuning <- fit$tuning
  shown <- Filter(length, list(
    lambda = tuning$lambda, ncomp = tuning$ncomp, gamma = tuning$gamma[is.finite(tuning$gamma)],
    ar = if (is_field_ar(tuning$ar)) field_order(tuning$ar) else tuning$ar,
    smooth = fit$smooth[fit$smooth > 0]
  ))
  values <- vapply(shown, function(value) paste(format_each(value, digits), collapse = ", "), "")
  paste0(
    "Tuning: ", if (length(shown)) paste(names(shown), "=", values, collapse = "; ") else "none",
    if (tuning$tamed) "; the estimate was tamed to zero"
  )
}

# Name the series of a table that add no output, if any.
unused_series <- function(fit) {
  used <- fit$layout$runs$series
  labels <- if (!is.null(used)) fit$blueprint$axis$panel$labels[-used]
  if (length(labels) > 0L) paste("no point used of the series", enumerate(labels))
}

surface_span <- function(fit, kernel) {
  sides <- kernel$domain$sides
  spans <- unlist(Map(function(side, about) {
    ends <- lapply(as.list(axis_values(range(side$shown), about)), format, digits = 4L)
    paste(side$label, "from", ends[[1L]], "to", ends[[2L]])
  }, sides, side_abouts(kernel, fit)))
  paste0(format_shape(lengths(lapply(sides, `[[`, "grid"))), " nodes, ", toString(spans))
}
