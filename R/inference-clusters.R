# The clusters within which the sandwich allows any correlation.

# With fewer curves than this, stretches of output points serve as the clusters.
fewest_curves <- 10L

# Each row's cluster, numbered from 1 within the block; NULL if the rows are independent.
row_clusters <- function(block, plan) {
  if (!is.null(block$group)) {
    cluster <- match(block$group, unique(block$group))
  } else if (is.null(block$segments)) {
    return(NULL)
  } else if (!is.null(plan$period)) {
    period <- row_slots(block) %/% plan$period
    cluster <- match(period, unique(period))
  } else if (is.null(plan$stretch)) {
    cluster <- row_curves(block)
  } else if (!is.null(block$lattice)) {
    cluster <- row_tiles(block, plan$stretch)
  } else {
    used <- pmax.int(cumsum(rep_len((block$weight %||% 1) > 0, block$size)), 1L)
    last <- max(used, 1L)
    cluster <- as.integer(((used - 1) * max(round(last / plan$stretch), 1)) %/% last) + 1L
  }
  if (max(cluster, 0L) < block$size) cluster
}

# The length of the stretches that serve as clusters when curves are few; else NULL. About 40
# stretches keep the variance estimate steady, and longer ones take in the correlation that the
# filter leaves or, for a test function, makes.
stretch_length <- function(fit) {
  state <- fit$state
  if (!fit$design$model$operator || state$groups > 0) {
    return(NULL)
  }
  many <- state$curves >= fewest_curves
  telling <- if (many) telling_curves(fit)
  if (many && telling >= fewest_groups) {
    return(NULL)
  }
  # A tile of a field is short for its number of cells, so it gets as many as it can.
  axes <- fit$design$model$dimension %||% 1L
  longest <- if (axes == 1L) c(4 * sqrt(state$count), telling * state$count / state$curves / 16)
  count <- if (is_correlated_field(fit)) wide_tile_count else 40
  window <- 4^axes * length(all_taps(fit$controls$test_function))
  # A family has no filter. Its scores stay correlated for about half of their design effect, and a
  # stretch is ten times that, while six remain.
  memory <- if (axes == 1L && !is.null(state$anchor)) 5 * (state$count / state$size - 1)
  as.integer(max(
    min(state$count / count, longest), min(window, state$count / fewest_curves),
    min(memory %||% 0, state$count / 6), 1
  ))
}

# The effective number of curves that inform the kernel that has fewest. A `by` may confine it to a
# few, or one input may be far larger than the rest.
telling_curves <- function(fit) {
  if (!has_rows(fit)) {
    return(Inf)
  }
  model <- fit$design$model
  columns <- kernel_columns(model)[!vapply(model$kernels, is_effect, NA)]
  sums <- over_blocks(sliced_view(plain_view(fit$design)), block_curve_information, columns)
  min(sums[1L, ]^2 / sums[2L, ], Inf, na.rm = TRUE)
}

# For each kernel's `columns`, the sum over a block's curves of the variation along them of an
# irregular mixture, and the sum of the squares of those.
block_curve_information <- function(block, columns) {
  weight <- block$weight %||% 1
  vapply(columns, function(at) {
    x <- block_forward(block, replace(numeric(block_width(block)), at, cos(seq_along(at)^2)))
    sums <- rowsum(weight * cbind(1, x, x^2), row_curves(block), reorder = FALSE)
    variation <- sums[, 3L] - sums[, 2L]^2 / pmax.int(sums[, 1L], 1e-290)
    c(sum(variation), sum(variation^2))
  }, c(0, 0))
}

# If the curves of a `pass` share their noise at equal times, as neighbouring towns share weather,
# the steps in each of about 40 periods that are the clusters; else NULL. The squared sums of the
# residuals at each time then exceed their squares, here by three standard errors (Pesaran, 2004).
shared_period <- function(fit, pass) {
  block <- pass$view$block
  plain <- is.null(block$lattice) && is.null(block$group) && is.null(fit$controls$model_error)
  if (is.null(block$segments) || !plain || fit$state$curves < 2L) {
    return(NULL)
  }
  score <- working_residuals(block, pass$plan$minimiser, pass$plan$loss) * (block$weight %||% 1)
  sums <- rowsum(cbind(score, score^2), row_slots(block), reorder = FALSE)
  shared <- sum(sums[, 1L]^2 - sums[, 2L]) > 3 * sqrt(2 * sum(sums[, 2L]^2))
  if (shared && nrow(sums) >= fewest_curves) as.integer(ceiling(nrow(sums) / 40))
}
