# The noise that a new row may have, from the training rows' leave-one-out residuals.

# The noise's central quantiles for rows whose predictions are `at`: a lower and an upper one for
# the `innovations`, which are filtered, and for the `outputs`.
noise_quantiles <- function(fit, level, at) {
  df <- residual_df(fit)
  if (!has_rows(fit)) {
    ends <- c(-1, 1) * qt((1 + level) / 2, df) * sigma(fit) * sqrt(fit$state$count / df)
    return(list(innovations = ends, outputs = ends))
  }
  pass <- row_pass(fit)
  pass$view <- sliced_view(pass$view)
  unit <- max(sigma(fit), 1e-150) / 4
  if (has_unit_root(fit$tuning$ar)) {
    steps <- over_blocks(pass$view, block_residual_counts, pass$plan, unit)$innovations
    return(walk_quantiles(fit, unit * binned_quantiles(steps$counts, (1 - level) / 2, df)))
  }
  # Correlated residuals are worth only as much as a smaller sample.
  ar <- fit$tuning$ar
  worth <- fit$state$size * c(1, min((1 - sum(ar))^2 * forecast_spreads(ar, Inf)^2, 1))
  sums <- over_blocks(pass$view, block_residual_counts, pass$plan, unit)
  scales <- Map(noise_scales, lapply(sums, `[[`, "sizes"), worth)
  if (any(unlist(scales) != 1)) {
    sums <- over_blocks(pass$view, block_residual_counts, pass$plan, unit, scales)
  }
  allowance <- function(n) qt((1 + level) / 2, n - 1) * sqrt((n + 1) / (n - 1))
  widening <- pmax.int(allowance(pmax.int(worth, 10)) / allowance(fit$state$count), 1)
  bin <- asinh_bins((at - pass$view$settings$shift) / unit, level_bins)
  Map(function(sum, scale, by) {
    ends <- unit * binned_quantiles(sum$counts, (1 - level) / 2, df)
    lapply(mean(ends) + by * (ends - mean(ends)), `*`, scale[bin])
  }, sums, scales, widening)
}

# The same for a walk, from the `ends` of its steps. With no earlier output, it may be as far off as
# it goes in the length of a record.
walk_quantiles <- function(fit, ends) {
  steps <- ceiling(fit$state$count / fit$state$curves)
  reach <- diff(ends) / 2 * forecast_spreads(fit$tuning$ar, steps)
  list(innovations = ends, outputs = c(-1, 1) * (reach + abs(fit$tuning$drift %||% 0) * steps))
}

# The noise's relative scale in each bin of the fitted value, for rows of this `worth`. Its log is a
# polynomial in the fitted value's normal score, of the degree up to 3 that BIC prefers. It is
# fitted to the roots of the residuals' sizes, which have a variance even under heavy tails.
noise_scales <- function(sizes, worth) {
  used <- which(sizes[, 1L] > 0)
  count <- sizes[used, 1L]
  share <- count / sum(count)
  roots <- sizes[used, 2L] / count
  typical <- sum(share * roots)
  if (length(used) < 2L || typical == 0) {
    return(rep.int(1, nrow(sizes)))
  }
  roots <- pmax.int(roots / typical, 0.01)
  score <- qnorm(cumsum(share) - share / 2)
  basis <- qr.Q(qr(outer(score, 0:min(3L, length(used) - 1L), `^`) * sqrt(share))) / sqrt(share)
  # Fisher scoring for a gamma regression with a log link.
  means <- vapply(seq_len(ncol(basis)), function(size) {
    x <- basis[, seq_len(size), drop = FALSE]
    eta <- 0
    for (step in 1:10) {
      eta <- eta + drop(x %*% crossprod(x, share * pmin.int(roots * exp(-eta) - 1, 3)))
    }
    exp(eta)
  }, roots)
  dispersion <- sum(sizes[used, 3L] / (typical * means[, ncol(means)])^2) / sum(count) - 1
  deviance <- 2 * worth * colSums(share * (roots / means + log(means)))
  best <- which.min(deviance + max(dispersion, 0.1) * log(max(worth, 10)) * seq_along(deviance))
  if (best == 1L) {
    return(rep.int(1, nrow(sizes)))
  }
  stats::approx(used, means[, best]^2, seq_len(nrow(sizes)), rule = 2L)$y
}

# A block's leave-one-out residuals at unit weight, filtered as `innovations` and not as `outputs`,
# and the `fitted` values that they leave, for the rows of positive weight.
block_loo <- function(block, plan) {
  leverage <- if (plan$small) block_leverage(block, plan) else plan$edf / plan$count
  rows <- block_diagnostics(block, plan, held_leverage(block, leverage))
  loo <- list(innovations = rows$loo, outputs = rows$loo)
  if (!is.null(block$filter)) {
    fitted <- block_forward(replace(block, "filter", list(NULL)), plan$theta)
    loo$outputs <- (block$raw_y - fitted) / pmax.int(1 - leverage, 0.1)
  }
  fitted <- block$raw_y - loo$outputs
  weight <- block$weight
  if (!is.null(weight)) loo <- lapply(loo, function(r) (r * sqrt(weight))[weight > 0])
  c(loo, list(fitted = fitted[used_rows(block)]))
}

# Residuals are counted in bins of asinh(r / unit), which add over chunks as a sorted sample cannot.
quantile_bins <- list(half = 16384L, width = 1 / 512)
level_bins <- list(half = 1024L, width = 1 / 64)

asinh_bins <- function(x, bins) {
  as.integer(pmin.int(pmax.int(asinh(x) / bins$width + bins$half + 1.5, 1), 2 * bins$half + 1))
}

# The `counts` of those residuals in each bin, once divided by any `scales`. `sizes` has a row for
# each bin of the fitted value, with the sums of their sizes to the powers 0, 1 / 2 and 1.
block_residual_counts <- function(block, plan, unit, scales = list(NULL)) {
  loo <- block_loo(block, plan)
  level <- asinh_bins(loo$fitted / unit, level_bins)
  Map(function(r, scale) {
    r <- r / (unit * (scale[level] %||% 1))
    sizes <- matrix(0, 2L * level_bins$half + 1L, 3L)
    sizes[unique(level), ] <- rowsum(cbind(r^0, sqrt(abs(r)), abs(r)), level, reorder = FALSE)
    counts <- tabulate(asinh_bins(r, quantile_bins), 2L * quantile_bins$half + 1L)
    list(counts = as.double(counts), sizes = sizes)
  }, loo[c("innovations", "outputs")], scales)
}

# The quantiles of some binned `counts` that leave a new draw a chance `tail` of lying beyond each:
# the order statistics at n + 1 times that. Past the most extreme one, the tail is Student's.
binned_quantiles <- function(counts, tail, df) {
  below <- cumsum(counts)
  n <- below[length(below)]
  ranks <- pmin.int(pmax.int((n + 1) * c(tail, 1 - tail), 1), n)
  value <- function(rank) {
    sinh((findInterval(rank - 0.5, below) - quantile_bins$half) * quantile_bins$width)
  }
  ends <- value(floor(ranks)) * (1 - ranks %% 1) + value(ceiling(ranks)) * (ranks %% 1)
  mean(ends) + (ends - mean(ends)) * max(qt(tail, df) / qt(1 / (n + 1), df), 1)
}
