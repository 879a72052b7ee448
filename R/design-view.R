#' A design as the estimators see it: centred, weighted and filtered
#'
#' With an intercept, columns and responses are shifted by rough centres from the first block. The
#' fit does not depend on them; they only keep large offsets out of the sums.
#'
#' @param design List made by `new_design()` or `chunked_design()`.
#' @param center Flag.
#' @param by_curve Flag: does the loss apply to whole curves?
#' @noRd
new_view <- function(design, center = design$model$intercept, by_curve = FALSE) {
  first <- store_small_custom(design$block %||% first_block(design))
  used <- spread_sample(if (is.null(first$weight)) seq_len(first$size) else which(first$weight > 0))
  center <- center && length(used) > 0L
  rough <- .Call(ffi_rough_scale, first$y[used], center)
  log <- new.env(FALSE, emptyenv())
  log$passes <- 0L
  log$marks <- design$marks
  list(
    design = design, source = if (!is.null(design$block)) first,
    fold_count = max(first$fold, length(attr(first$fold, "levels"))),
    unit = if (rough[2L] > 0) 1.4826 * rough[2L] else max(abs(rough[1L]), 1) * 1e-8,
    settings = list(
      centers = if (center) column_centers(first, used), shift = rough[1L], weight_scale = 1,
      filter = NULL, by_curve = by_curve
    ),
    log = log
  )
}

#' Change a view's settings, and prepare its block if that is in memory
#'
#' @param view List made by `new_view()`.
#' @param ... Named settings: `weight_scale`, a number, and `filter`, a matrix or NULL.
#' @noRd
set_view <- function(view, ...) {
  view$settings[names(list(...))] <- list(...)
  view$block <- if (!is.null(view$source)) ready_block(view$source, view$settings)
  view
}

#' The view that a fit was made on, without its centring
#'
#' @param fit A `funkern_fit`.
#' @noRd
fit_view <- function(fit) {
  check_rows(fit)
  view <- new_view(fit$design, FALSE, fit$controls$outliers == "curves")
  set_view(view, weight_scale = fit$state$weight_scale, filter = fit$state$filter)
}

#' Sum a function of each block
#'
#' @param view List made by `set_view()`.
#' @param fn Function of a block and `...` that returns numbers, or nested lists of them.
#' @param ... Passed to `fn`.
#' @noRd
over_blocks <- function(view, fn, ...) {
  if (is.null(view$block)) {
    return(over_chunks(view, fn, ...))
  }
  if (view$block$size > 1e5) show_progress(view$log)
  fn(view$block, ...)
}

#' Add two summaries of the same shape
#'
#' @param a,b Numbers or nested lists of them; either may be NULL.
#' @noRd
add_sums <- function(a, b) {
  if (is.null(a) || is.null(b)) a %||% b else if (is.list(a)) Map(add_sums, a, b) else a + b
}

#' A bounded number of evenly spaced elements
#'
#' @param x Vector.
#' @param most Integer.
#' @noRd
spread_sample <- function(x, most = 2001L) {
  if (length(x) <= most) x else x[seq.int(1.5, length(x) + 0.5, length.out = most)]
}

#' Rough means of the columns that can be centred without losing their structure
#'
#' @param block List made by `new_block()`.
#' @param used Integer vector of rows.
#' @return List with a vector or NULL for each column set.
#' @noRd
column_centers <- function(block, used) {
  used <- spread_sample(used, 32L)
  centers <- vector("list", length(block$columns))
  for (k in seq_along(centers)) {
    set <- block$columns[[k]]
    width <- length(set$scale)
    centers[k] <- list(if (is.null(set$by)) {
      switch(names(column_kinds)[set$kind + 1L],
        dense = .colMeans(set$values[used, , drop = FALSE], length(used), width),
        custom = colMeans(custom_rows(set, used)),
        lag = rep.int(sum(spread_sample(set$values, 255L)) / min(length(set$values), 255), width)
      )
    })
  }
  centers[[1L]][1L] <- 0
  centers
}

#' What centring takes off each column
#'
#' @param view List made by `new_view()`.
#' @noRd
view_centers <- function(view) {
  model <- view$design$model
  centers <- view$settings$centers
  taken <- centers[[1L]] %||% numeric(length(model$scalar_names))
  for (k in seq_along(model$kernels)) {
    taken <- c(taken, model$kernels[[k]]$weights * (centers[[k + 1L]] %||% 0))
  }
  taken
}

#' Keep a custom operator's rows when they are few, since each pass would call R for them again
#'
#' @param block List made by `new_block()`.
#' @noRd
store_small_custom <- function(block) {
  for (k in seq_along(block$columns)) {
    set <- block$columns[[k]]
    if (set$kind == column_kinds[["custom"]] && block$size <= 2^21 / length(set$scale)) {
      rows <- do.call(rbind, lapply(row_pieces(block), custom_rows, set = set))
      block$columns[[k]] <- columns_dense(rows, set$scale, set$by)
    }
  }
  block
}

#' Apply a view's settings to a block
#'
#' @param block List made by `new_block()`.
#' @param settings List, from `new_view()`.
#' @noRd
ready_block <- function(block, settings) {
  for (k in seq_along(settings$centers)) {
    block$columns[[k]]$center <- settings$centers[[k]]
  }
  if (!is.null(block$weight)) {
    block <- split_at_unused(block)
    block$weight <- block$weight * settings$weight_scale
  }
  block$raw_y <- block$y <- if (settings$shift == 0) block$y else block$y - settings$shift
  if (!is.null(settings$filter)) {
    block$filter <- settings$filter
    block$y <- .Call(ffi_filter, block, block$y, runtime())
    # A test function has no taps for the first rows of a segment.
    if (block$filter[1L] == 0) {
      block$weight <- (block$weight %||% 1) * (sequence(block$segments) >= nrow(block$filter))
    }
  }
  c(block, list(
    by_curve = settings$by_curve, runtime = runtime(), latest = new.env(FALSE, emptyenv())
  ))
}

#' Start a new segment wherever rows of weight zero begin or end, so that no filter reads them
#'
#' @param block List made by `new_block()`, with weights.
#' @noRd
split_at_unused <- function(block) {
  if (is.null(block$segments) || all(block$weight > 0)) {
    return(block)
  }
  old <- cumsum(c(1L, block$segments))
  new <- sort(unique(c(old, which(diff(block$weight > 0) != 0) + 1L)))
  block$segments <- diff(new)
  new <- new[-length(new)]
  parent <- findInterval(new, old)
  block$curve <- block$curve[parent]
  block$columns <- lapply(block$columns, function(set) {
    if (!is.null(set$origin)) set$origin <- set$origin[parent] + new - old[parent]
    set
  })
  block
}

#' A ready block's filtered residuals, remembered for the latest coefficients
#'
#' @param block List made by `ready_block()`.
#' @param theta Double vector of coefficients.
#' @noRd
block_residuals <- function(block, theta) {
  latest <- block$latest
  if (!identical(latest$theta, theta)) {
    latest$residuals <- .Call(ffi_residuals, block, block$y, theta, block$runtime)
    latest$theta <- theta
  }
  latest$residuals
}
