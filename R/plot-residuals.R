#' What the panels of residuals show, for the rows of positive weight
#'
#' @param fit A `funkern_fit`.
#' @return List: vectors `observed`, `fitted`, `residual` (filtered), `clipped` and `index` (the row
#'   in the block); the ready `block` with `whole`, the residuals of all its rows; `gamma`, if it
#'   bounds single residuals; the values of the rows set `aside`; and labels.
#' @noRd
plotted_rows <- function(fit) {
  values <- row_values(fit)
  filtered <- filtered_rows(fit)
  index <- which(filtered$used)
  has_filter <- !is.null(fit$state$filter)
  gamma <- fit$tuning$gamma
  label <- if (has_filter) "Filtered residual" else "Residual"
  if (!is.null(fit$design$model$family)) label <- "Pearson residual"
  # A fit that was shifted for skewness has moved away from the residuals that it clipped.
  bounded <- is.finite(gamma) && fit$controls$outliers == "points" &&
    is.null(fit$state$calibration) && !isTRUE(fit$state$loss$relative)
  c(
    lapply(c(values[c("observed", "fitted")], filtered[c("residual", "clipped")]), `[`, index),
    list(
      aside = lapply(values, `[`, aside_rows(fit)),
      index = index, block = filtered$block,
      whole = c(list(values$residual), if (has_filter) list(filtered$residual)),
      gamma = if (bounded) gamma,
      response = response_label(fit), label = label
    )
  )
}

#' The points of a scatter plot that are worth drawing
#'
#' An even sample shows the density. One point from each cell of a fine lattice keeps the outline
#' and every stray point.
#'
#' @param x,y Finite double vectors.
#' @param most Integer: the size of the sample.
#' @return Integer vector of positions.
#' @noRd
thin_points <- function(x, y, most = 5000L) {
  if (length(x) <= most) {
    return(seq_along(x))
  }
  cell <- function(z) as.integer((z - min(z)) * (120 / max(max(z) - min(z), 1e-300)))
  unique(c(
    spread_sample(seq_along(x), most), which(!duplicated(121L * cell(x) + cell(y))),
    which.min(x), which.max(x), which.min(y), which.max(y)
  ))
}

#' Open a panel and draw the rows in it, with the clipped ones marked
#'
#' @param x,y Double vectors.
#' @param clipped Logical vector.
#' @param labels List of arguments for `plot.default()`.
#' @param ... Passed to `open_panel()`.
#' @param aside List of the x and y of rows set aside. They are drawn at the edge if they lie
#'   beyond.
#' @noRd
scatter_rows <- function(x, y, clipped, labels, ..., aside = NULL) {
  finite <- which(is.finite(x) & is.finite(y))
  shown <- finite[thin_points(x[finite], y[finite])]
  # Clipped points go on top, unless they are so many that they would bury the rest.
  crowded <- length(shown) > 1000L
  shown <- shown[order(clipped[shown], decreasing = crowded)]
  marked <- clipped[shown]
  keyed <- c(any(marked), length(aside[[1L]]) > 0L)
  frame <- list(x = range(x[shown]), y = with_headroom(y[shown], 0.08 * sum(keyed)))
  open_fit_panel(c(frame, labels), ...)
  colours <- grDevices::adjustcolor(line_colours(2L), if (crowded) 0.55 else 0.8)
  graphics::points(
    x[shown], y[shown], pch = 16L + marked, col = colours[1L + marked], cex = 0.9 - 0.2 * crowded
  )
  edge <- if (keyed[2L]) mark_aside(aside[[1L]], aside[[2L]])
  if (any(keyed)) {
    add_key(
      c(x[shown], edge$x), c(y[shown], edge$y), c("Clipped", "Set aside")[keyed],
      pch = c(17L, 4L)[keyed], col = c(line_colours(2L)[2L], "black")[keyed]
    )
  }
}

# Draw crosses, moved in to the panel's frame if they lie beyond it, and give their places.
mark_aside <- function(x, y) {
  within <- function(z, convert) {
    ends <- range(convert(0:1, "npc"))
    pmin(pmax(z, ends[1L]), ends[2L])
  }
  places <- list(x = within(x, graphics::grconvertX), y = within(y, graphics::grconvertY))
  graphics::points(lapply(places, spread_sample), pch = 4L, lwd = 1.5, xpd = NA)
  places
}

#' Draw observed against fitted values, residuals against them, or the residuals' quantiles
#'
#' @param rows List made by `plotted_rows()`.
#' @inheritParams scatter_rows
#' @noRd
plot_fitted <- function(rows, ...) {
  scatter_rows(rows$fitted, rows$observed, rows$clipped, list(
    main = "Observed against fitted", xlab = paste("Fitted", rows$response), ylab = rows$response
  ), ..., aside = rows$aside[c("fitted", "observed")])
  graphics::abline(0, 1, col = "grey25")
}

plot_residuals <- function(rows, ...) {
  scatter_rows(rows$fitted, rows$residual, rows$clipped, list(
    main = "Residuals", xlab = paste("Fitted", rows$response), ylab = rows$label
  ), ..., aside = rows$aside[c("fitted", "residual")])
  graphics::abline(h = c(0, c(-1, 1) * rows$gamma), col = "grey25", lty = c(1L, 2L, 2L))
}

plot_quantiles <- function(rows, ...) {
  by_size <- order(rows$residual)
  sorted <- rows$residual[by_size]
  scatter_rows(qnorm(ppoints(length(sorted))), sorted, rows$clipped[by_size], list(
    main = "Normal Q-Q", xlab = "Normal quantile", ylab = rows$label
  ), ...)
  qqline(sorted, col = "grey25")
}

#' Autocorrelations within a block's segments, among the rows of positive weight
#'
#' @param residual Double vector with a value per row.
#' @param rows List made by `plotted_rows()`.
#' @param lags Integer: the highest lag.
#' @noRd
row_autocorrelation <- function(residual, rows, lags) {
  segments <- rows$block$segments %||% length(residual)
  # Zeros between the segments keep every product inside one of them.
  place <- sequence(segments, cumsum(segments + lags) - segments)[rows$index]
  series <- numeric(max(place) + lags)
  series[place] <- residual[rows$index] - mean(residual[rows$index])
  sums <- acf(series, lags, "covariance", plot = FALSE, demean = FALSE)$acf
  sums[-1L] / max(sums[1L], 1e-300)
}

#' Draw the residuals' autocorrelation, with the limits for white noise
#'
#' @inheritParams plot_fitted
#' @noRd
plot_autocorrelation <- function(rows, ...) {
  count <- length(rows$index)
  lags <- as.integer(max(min(10 * log10(count), 30, max(rows$block$segments %||% count) - 1), 1))
  values <- do.call(cbind, lapply(rev(rows$whole), row_autocorrelation, rows, lags))
  limits <- c(-1, 1) * qnorm(0.975) / sqrt(count)
  both <- ncol(values) == 2L
  open_fit_panel(list(
    x = c(0.5, lags + 0.5), y = with_headroom(c(values, limits), 0.15 * both),
    main = "Autocorrelation of residuals", ylab = "Correlation",
    xlab = if (is.null(rows$block$segments)) "Lag (rows)" else "Lag (steps)"
  ), ...)
  graphics::abline(h = c(0, limits), col = "grey25", lty = c(1L, 2L, 2L))
  colours <- line_colours(2L)
  graphics::matlines(values, type = c("h", "p"), lwd = c(2.5, 1), lty = 1L, pch = 1L, col = colours)
  if (both) {
    add_key(
      row(values), values, c("Filtered", "Unfiltered"),
      col = colours, lwd = c(2.5, 1), lty = c(1L, NA), pch = c(NA, 1L)
    )
  }
}

#' Draw residuals against leverage, and name the three rows that move the fit most
#'
#' @inheritParams plot_fitted
#' @param fit A `funkern_fit`.
#' @noRd
plot_leverage <- function(rows, fit, ...) {
  leverage <- row_diagnostics(fit)$leverage[rows$index]
  scatter_rows(leverage, rows$residual, rows$clipped, list(
    main = "Residuals against leverage", xlab = "Leverage", ylab = rows$label
  ), ...)
  graphics::abline(h = 0, col = "grey25")
  pull <- pmin(abs(rows$residual), fit$tuning$gamma) * sqrt(leverage) / pmax(1 - leverage, 1e-8)
  top <- order(pull, decreasing = TRUE)[1:3]
  graphics::text(
    leverage[top], rows$residual[top], row_labels(fit, rows$index[top]),
    pos = c(2L, 1L, 3L)[rank(rows$residual[top], ties.method = "first")], cex = 0.75, offset = 0.35,
    xpd = NA
  )
}
