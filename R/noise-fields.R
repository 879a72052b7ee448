# Noise that is correlated across a field. A filter takes out what a cell's near neighbours predict,
# and the tuning counts the rows for what is left over longer distances.

# The neighbours of order k are the earlier cells at up to the k-th least distance.
most_field_order <- 4L

# Variances are compared between about this many tiles, as between the stretches of a series. Under
# correlated noise the bands take fewer, so that less of it crosses their borders.
tile_count <- 40
wide_tile_count <- 16

# As `revise_filter()`.
revise_field_noise <- function(job, estimate) {
  controls <- job$controls
  unit <- sqrt(estimate$variance * estimate$size / job$moments$count)
  closed <- c(is.null(job$view), !is.null(controls$family), identical(controls$ar, 0))
  if (any(closed, !is.null(job$counted)) || is.null(controls$ar) && unit <= least_gamma(job)) {
    return(NULL)
  }
  if (is.null(controls$reused) && sum(job$refilters) < most_refilters) {
    ar <- better_field_ar(job, estimate$theta, max(unit, 1e-150))
    if (!is.null(ar)) {
      return(refiltered(job, ar))
    }
  }
  size <- field_size(job, estimate)
  if (size < job$most_size) replace(job, c("most_size", "counted"), list(size, TRUE))
}

# The noise's autoregression, if it gains enough on the job's; else NULL. Its coefficients keep
# their `field`, which is the view's filter.
better_field_ar <- function(job, theta, unit) {
  seen <- noise_neighbours(job, theta, unit)
  order <- job$controls$ar %||% best_field_order(seen)
  if (order == 0L || !(seen$count > 0 && seen$covariance[1L] > 0)) {
    return(NULL)
  }
  own <- seen$orders <= order
  filter <- list(offsets = seen$offsets[own, ], covariance = seen$covariance[own, own])
  best <- best_predictor(filter$covariance)
  taps <- c(1, -job$ar, numeric(length(own)))[seq_along(own)]
  # As along a line, a later filter must gain 1% to be worth a pass.
  if (!length(job$ar) || sum(taps * seen$covariance %*% taps) > 1.01 * best$variance) {
    structure(best$coef, field = c(filter, order = order))
  }
}

# The `neighbour_moments()` of the residuals, of the order asked for or the highest that is useful.
noise_neighbours <- function(job, theta, unit) {
  order <- job$controls$ar
  if (isTRUE(order > most_field_order)) {
    stop_input("ar", "is over 4, the highest order on fields.", "Give 0 to 4, or leave it out.")
  }
  view <- if (length(job$ar)) set_view(job$view, filter = NULL) else job$view
  scores <- clipped_scores(view, theta, unit)
  look <- function(order) neighbour_moments(view, theta, scores, order, job$model$dimension)
  if (!is.null(order) || length(job$ar) == 0L) {
    # The nearest neighbours are cheap to look at, and enough to show that there is no correlation.
    seen <- look(order %||% 1L)
    if (!is.null(order) || best_field_order(seen) == 0L) {
      return(seen)
    }
  }
  for (order in most_field_order:1L) {
    seen <- look(order)
    if (seen$count >= job$moments$count / 10) break
  }
  seen
}

# A cell and its neighbours up to an `order`, nearest first: their `offsets` and `orders`.
earlier_neighbours <- function(order, dimension) {
  offsets <- arrayInd(seq_len((5^dimension + 1) / 2), rep(5L, dimension)) - 3L
  squares <- rowSums(offsets^2)
  orders <- match(squares, sort(unique(squares))) - 1L
  kept <- order(orders)[seq_len(sum(orders <= order))]
  list(offsets = offsets[kept, ], orders = orders[kept])
}

# The same with the `covariance` of some `scores` there, over the `count` of rows that have them
# all. A thousandth of white noise bounds the filter's gain at about 30.
neighbour_moments <- function(view, theta, scores, order, dimension) {
  seen <- earlier_neighbours(order, dimension)
  sums <- over_blocks(view, block_neighbour_products, theta, scores, seen$offsets)
  covariance <- sums$products / max(sums$products[1L], 1e-300)
  c(seen, list(count = sums$count, covariance = add_diagonal(covariance, 1e-3 * max(covariance))))
}

block_neighbour_products <- function(block, theta, scores, offsets) {
  found <- find_neighbours(block, offsets)
  list(
    products = .Call(
      ffi_loss_neighbour_products, block, loss_memory(block), theta, scores$loss, scores$mean, found
    ),
    count = sum(as.double(diff(found$starts))[colSums(found$backs < 0L) == 0])
  )
}

# The order of least BIC, with the cost of a coefficient and the least count of `yule_walker()`.
best_field_order <- function(seen) {
  gains <- vapply(seq_len(max(seen$orders)), function(order) {
    own <- seen$orders <= order
    if (seen$count < 10 * sum(own) || seen$covariance[1L] == 0) {
      return(-Inf)
    }
    left <- best_predictor(seen$covariance[own, own])$variance / seen$covariance[1L]
    -seen$count * log(left) - (sum(own) - 1) * (log(seen$count) + 2)
  }, 0)
  which.max(c(0, gains)) - 1L
}

# The number of rows over their design effect: the variance of the kernels' scores within tiles,
# over what independent rows would give. One under 1.5 may be chance, and would hardly move a fit.
field_size <- function(job, estimate) {
  count <- job$moments$count
  system <- estimate$system %||% estimate$state
  if (!any(system$owner > 0)) {
    return(count)
  }
  inverse <- system$inverse %||% inverse_factor(system$gram, system$ridge)
  whitened <- (system$basis %*% inverse)[, system$owner > 0, drop = FALSE]
  loss <- estimate$loss %||% new_loss()
  sums <- over_blocks(
    job$view, block_tile_squares, estimate$theta, loss, whitened, count / tile_count
  )
  effect <- sums[1L] / (sums[2L] / count * sum(whitened * gram_times(job$moments, whitened)))
  if (isTRUE(effect > 1.5)) max(count / effect, min(tile_count, count)) else count
}

# The squared scores of a block's tiles, and its weighted sum of the loss's squared scores.
block_tile_squares <- function(block, theta, loss, whitened, size) {
  tiles <- row_tiles(block, size)
  sums <- .Call(ffi_loss_level_scores, block, loss_memory(block), theta, loss, tiles, max(tiles))
  c(sum(crossprod(whitened, sums$scores)^2), sums$squares)
}

field_order <- function(ar) attr(ar, "field")$order

# Did a fit find its noise to be correlated across a field?
is_correlated_field <- function(fit) {
  state <- fit$state
  counted_down <- state$groups == 0 && state$size < state$count && !identical(fit$controls$ar, 0)
  is_field_ar(fit$tuning$ar) || !is.null(fit$design$model$dimension) && counted_down
}

describe_field_noise <- function(fit) {
  ar <- fit$tuning$ar
  paste0(
    "Noise: correlated across each field.",
    if (length(ar)) {
      sprintf(
        " %d neighbours predict %s of its variance, and the loss applies to the rest.", length(ar),
        format_percent(1 - field_spread(ar)^-2)
      )
    },
    if (fit$state$size < fit$state$count) {
      size <- format_count(round(fit$state$size))
      paste0(" Tuning gave the cells an effective number of ", size, ".")
    }
  )
}
