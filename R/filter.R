# The filters that rows go through.

# The table of taps of src/columns.h that whitens autoregressive noise, or NULL for white noise. A
# row with too short a history uses the best predictor that it can, scaled to the same variance, so
# no row is lost at the start of a curve or after a gap. Only under a unit root is a curve's first
# row lost, since its level is unknown. The table keeps `ar`, for `filter_bridges()`.
ar_filter <- function(ar) {
  if (is_field_ar(ar)) {
    attr(ar, "field")
  } else if (length(ar) > 0L) {
    structure(if (has_unit_root(ar)) differencing_taps(ar) else stationary_taps(ar), ar = ar)
  }
}

# Is an autoregression on the neighbours in a field, as in R/noise-fields.R?
is_field_ar <- function(ar) !is.null(attr(ar, "field"))

# Is the noise a random walk, whose steps may themselves be autoregressive?
has_unit_root <- function(ar) abs(sum(ar) - 1) < 1e-13

# From the autoregression of a walk's steps to that of the walk, and back.
walk_of_steps <- function(ar) c(ar, 0) - c(-1, ar)
steps_of_walk <- function(ar) cumsum(ar)[-length(ar)] - 1

differencing_taps <- function(ar) {
  steps <- stationary_taps(steps_of_walk(ar))
  cbind(0, rbind(0, steps) - rbind(steps, 0))
}

stationary_taps <- function(ar) {
  table <- diag(length(ar) + 1L)
  scale <- 1
  for (depth in rev(seq_along(ar))) {
    table[seq_len(depth + 1L), depth + 1L] <- scale * c(-rev(ar), 1)
    partial <- ar[depth]
    ar <- (ar[-depth] + partial * rev(ar[-depth])) / (1 - partial^2)
    scale <- scale * sqrt(1 - partial^2)
  }
  table[1L] <- scale
  table
}

# The steps after which an autoregression is taken to have forgotten its past.
forecast_memory <- 2000L

# The standard deviation of an autoregression's forecast error, in innovations, some steps `ahead`.
forecast_spreads <- function(ar, ahead) {
  if (is_field_ar(ar)) {
    return(field_spread(ar))
  }
  weights <- c(1, if (length(ar)) ARMAtoMA(ar, lag.max = min(max(ahead, 1), forecast_memory)))
  last <- length(weights)
  beyond <- if (has_unit_root(ar)) pmax.int(ahead - last, 0) * weights[last]^2 else 0
  sqrt(cumsum(weights^2)[pmin.int(ahead, last)] + beyond)
}

# For each segment, how many segments back its curve's last used row lies, as `links`, and how many
# steps, as `gaps`. They are 0 and Inf if there is no such row, or if the segment is not used.
segment_links <- function(block) {
  count <- length(block$segments)
  found <- list(links = integer(count), gaps = rep.int(Inf, count))
  if (is.null(block$start) || count < 2L) {
    return(found)
  }
  used <- seq_len(count)
  if (!is.null(block$weight)) used <- used[block$weight[cumsum(block$segments)] > 0]
  from <- used[-length(used)]
  to <- used[-1L]
  gaps <- block$start[to] - block$start[from] - block$segments[from] + 1
  linked <- block$curve[to] == block$curve[from] & gaps > 0
  found$links[to[linked]] <- (to - from)[linked]
  found$gaps[to[linked]] <- gaps[linked]
  found
}

# The `bridges` of src/columns.h, or NULL. A row after one of the `gaps` is predicted from the last
# one before it, which is exact for a first-order autoregression.
filter_bridges <- function(table, gaps) {
  ar <- attr(table, "ar")
  if (is.null(ar) || all(gaps == Inf)) {
    return(NULL)
  }
  if (has_unit_root(ar)) {
    return(outer(c(-1, 1), 1 / forecast_spreads(ar, gaps)))
  }
  reach <- min(max(gaps[gaps < Inf], length(ar)), forecast_memory)
  correlation <- c(unname(ARMAacf(ar, lag.max = reach))[1L + seq_len(reach)], 0)
  correlation <- correlation[pmin.int(gaps, reach + 1L)]
  scale <- table[1L] / sqrt(1 - correlation^2)
  rbind(-correlation * scale, scale, deparse.level = 0L)
}

# All the taps of a test function. On fields it is a list, of those along each axis.
all_taps <- function(taps) if (is.list(taps)) c(Reduce(outer, taps)) else taps

# The filter that applies a test function wherever it fits inside a segment, or NULL.
smoothing_filter <- function(taps) {
  if (is.list(taps)) {
    return(list(taps = taps))
  }
  if (!is.null(taps)) cbind(matrix(0, length(taps), length(taps) - 1L), taps, deparse.level = 0L)
}
