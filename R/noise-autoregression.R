# The noise's autoregression, from the residuals of a fit.

# The highest order that is tried, which spans a year of months or a day of hours. A long filter is
# slow, so past `usual_ar` it must take a tenth off the variance, as a season does.
most_ar <- 25L
usual_ar <- 8L

# Neighbours further apart than a year of days are not compared.
longest_gap <- 366L

# The lag products of src/residuals.h, of the scores less their `mean`; and the same three sums for
# the neighbours across a gap of each length.
block_lag_products <- function(block, theta, loss, mean, lags) {
  back <- segment_links(block)
  near <- which(back$gaps <= longest_gap)
  across <- matrix(0, longest_gap, 3L)
  if (length(near) > 0L) {
    psi <- working_residuals(block, theta, loss) - mean
    last <- cumsum(block$segments)
    gaps <- back$gaps[near]
    ends <- cbind(psi[last[near - back$links[near]]], psi[last[near - 1L] + 1L])
    products <- cbind(1, ends[, 1L] * ends[, 2L], rowMeans(ends^2))
    across[sort(unique(gaps)), ] <- rowsum(products, gaps)
  }
  along <- .Call(ffi_loss_lag_products, block, loss_memory(block), theta, loss, mean, lags)
  list(along = along, across = across)
}

# The `loss` that clips residuals at three times their upper quartile in size, which is 3.5 sd of
# normal noise, and their `mean` after that.
clipped_scores <- function(view, theta, unit) {
  profile <- noise_profile(view, theta, unit)
  edge <- nearest_edge(profile, 3 * profile$gamma[quantile_edge(profile, 0.75)])
  list(loss = new_loss(profile$gamma[edge]), mean = profile$psi[edge] / profile$total)
}

# Their `correlation` at each lag, and their `ar` of the given `order` or of one chosen. A
# row is worth a `share` of an independent one. Where most neighbours lie across a gap, the data
# support only one coefficient.
autoregression <- function(view, theta, unit, order, share) {
  lags <- order %||% most_ar
  scores <- clipped_scores(view, theta, unit)
  sums <- over_blocks(view, block_lag_products, theta, scores$loss, scores$mean, lags)
  along <- sums$along[, -1L, drop = FALSE]
  if (sum(sums$across[, 1L]) > along[1L]) {
    sums$across[1L, ] <- along[, 1L]
    return(spaced_autoregression(sums$across, lags, is.null(order), share))
  }
  correlation <- along[2L, ] / pmax.int(along[3L, ], 1e-300)
  ar <- yule_walker(correlation, share * along[1L, ], is.null(order))
  list(correlation = correlation, ar = ar)
}

# The same for the first-order autoregression of greatest likelihood, from the sums for neighbours
# at each distance; or for white noise, if BIC would `choose` that.
spaced_autoregression <- function(sums, lags, choose, share) {
  gaps <- which(sums[, 1L] > 0)
  sums <- sums[gaps, , drop = FALSE]
  sums[, 1L] <- share * sums[, 1L]
  count <- sum(sums[, 1L])
  deviance <- function(r) {
    r <- r^(gaps / gaps[1L])
    left <- sum((sums[, 3L] * (1 + r^2) - 2 * r * sums[, 2L]) / (1 - r^2))
    count * log(max(left, 1e-300)) + sum(sums[, 1L] * log1p(-r^2))
  }
  best <- optimize(deviance, c(0, 0.995), tol = 1e-8)
  rho <- best$minimum^(1 / gaps[1L])
  found <- !choose || count >= 10 && deviance(0) - best$objective > log(count) + 2
  ar <- if (found) c(rho, numeric(if (choose) 0L else lags - 1L)) else numeric()
  list(correlation = rho^seq_len(lags), ar = ar)
}

# The Yule-Walker coefficients, of the full order or of the one that BIC would `choose`.
yule_walker <- function(correlation, pairs, choose) {
  ar <- best <- numeric()
  gain <- best_gain <- 0
  usual <- seq_along(correlation) <= usual_ar
  if (choose && all(correlation[!usual]^2 < 0.1)) correlation <- correlation[usual]
  for (order in seq_along(correlation)) {
    earlier <- correlation[seq_along(ar)]
    partial <- (correlation[order] - sum(ar * rev.default(earlier))) / (1 - sum(ar * earlier))
    # A lag with few pairs says nothing, and correlations from different pairs need not belong to
    # any stationary process.
    if (choose && any(pairs[order] < 10 * order, abs(partial) >= 1 & order > 1L)) break
    partial <- min(max(partial, -0.995), 0.995)
    ar <- c(ar - partial * rev.default(ar), partial)
    gain <- gain - pairs[order] * log1p(-partial^2) - log(max(pairs[order], 1)) - 2
    if (!choose || gain > best_gain) {
      best <- ar
      best_gain <- gain
    }
    if (order == usual_ar) best_gain <- best_gain - pairs[order] * log(0.9)
  }
  best
}

# The share of the variance that is left by predicting with these coefficients.
innovation_share <- function(correlation, ar) {
  taps <- c(1, -ar)
  sum(taps * toeplitz(c(1, correlation)[seq_along(taps)]) %*% taps)
}
