# The wild cells of a series: single values, a stretch in other units, a stuck sensor, and spikes.
# Each of several channels is a series.

# A stretch is long enough to hold wet and dry spells alike.
stretch_steps <- 128L

channel_values <- function(values, k) if (is.matrix(values)) values[, k] else values

# Tallies, a column per channel, of a series' `values`, of the sizes of its `stretches`, of its
# `runs` of equal values, and of its `spikes`.
series_tallies <- function(set, block, center) {
  if (!is.null(set[["field"]])) {
    return(field_tallies(set, center))
  }
  stretches <- series_stretches(set, block)
  tallies <- lapply(seq_along(center), function(k) {
    x <- channel_values(set_input(set), k)
    list(
      values = .Call(ffi_tally, x, center[k], NULL),
      stretches = .Call(ffi_tally, stretch_sizes(x, center[k], stretches), 0, NULL),
      runs = .Call(ffi_tally_runs, x), spikes = .Call(ffi_tally, spikes_of(x), 0, NULL)
    )
  })
  if (length(tallies) > 1L) do.call(Map, c(list(cbind), tallies)) else tallies[[1L]]
}

# For each channel, the bars on a `stretch`, a `run` and a `spike`.
series_bars <- function(tally) {
  each <- function(bar, tallies) {
    if (length(tallies)) vapply(seq_len(ncol(tallies)), function(k) bar(cbind(tallies[, k])), 1)
  }
  list(
    stretch = each(stretch_bar, tally$stretches), run = each(run_bar, tally$runs),
    spike = each(spike_bar, tally$spikes)
  )
}

# The `first` and `last` cell of the series, and the `segment`, of each stretch of a block's rows.
series_stretches <- function(set, block) {
  counts <- pmax.int(block$segments %/% stretch_steps, 1L)
  segment <- rep.int(seq_along(counts), counts)
  step <- (block$segments / counts)[segment]
  cell <- function(stretches, less) {
    cells <- set$origin[segment] + as.integer(round(stretches * step)) - less
    pmin.int(pmax.int(cells, 1L), NROW(set_input(set)))
  }
  place <- sequence.default(counts)
  list(first = cell(place - 1L, 0L), last = cell(place, 1L), segment = segment)
}

# The mean size of x less `center` in each stretch. One of a few steps is too noisy to count.
stretch_sizes <- function(x, center, stretches) {
  sizes <- .Call(ffi_mean_sizes, x, center, stretches$first, stretches$last)
  sizes * (stretches$last - stretches$first >= stretch_steps / 8L)
}

# For each value, the number of its run if that is longer than `bar` and not of zeros; else 0.
stuck_runs <- function(x, bar) {
  runs <- rle(x)
  rep.int(seq_along(runs$lengths) * (runs$lengths > bar & runs$values != 0), runs$lengths)
}

# The `wild_excess()` of the cells of a series that the block reads, a column per channel. Some
# `cells` of each block may be named outright.
wild_series <- function(set, block, wild) {
  if (!is.null(set[["field"]])) {
    return(wild_field_cells(set, wild))
  }
  values <- set_input(set)
  excess <- matrix(0, NROW(values), NCOL(values))
  read <- in_ranges(
    set$origin + set$window[1L], set$origin + block$segments - 1L + set$window[2L], nrow(excess)
  )
  bars <- rbind(numeric(ncol(excess)) + Inf, wild$bars, wild$stretch, wild$run, wild$spike)
  for (k in which(colSums(bars < Inf) > 0)) {
    x <- channel_values(values, k)
    own <- bar_excess(x - wild$center[k], wild$bars[, k, drop = FALSE])
    if (wild$run[k] < Inf) own <- pmax.int(own, stuck_runs(x, wild$run[k]) > 0L)
    if (wild$stretch[k] < Inf) {
      rest <- (x - wild$center[k]) * (own == 0)
      own <- pmax.int(own, large_stretches(rest, set, block, wild$stretch[k]))
    }
    if (isTRUE(wild$spike[k] < Inf)) own <- pmax.int(own, abs(spikes_of(x)) > wild$spike[k])
    excess[, k] <- own * read
  }
  excess[wild[["cells"]][[block$chunk %||% 1L]]] <- 1
  excess
}

# Which of `size` cells lie in any of some ranges?
in_ranges <- function(first, last, size) {
  cumsum(tabulate(first, size) - tabulate(last + 1L, size)) > 0L
}

# Which cells of `x` lie in a stretch that is larger than the `bar`, or beside one? The fault may
# begin or end there.
large_stretches <- function(x, set, block, bar) {
  stretches <- series_stretches(set, block)
  large <- which(stretch_sizes(x, 0, stretches) > bar)
  near <- function(by) {
    other <- pmin.int(pmax.int(large + by, 1L), length(stretches$segment))
    ifelse(stretches$segment[other] == stretches$segment[large], other, large)
  }
  reach <- c(min(set$window[1L], 0L), max(set$window[2L], 0L))
  starts <- stretches$first + reach[1L] * !duplicated(stretches$segment)
  ends <- stretches$last + reach[2L] * !duplicated(stretches$segment, fromLast = TRUE)
  in_ranges(starts[near(-1L)], ends[near(1L)], length(x))
}

# Ordinary values for some `cells` of a series, each in its `channel`. A few in a row get the mean
# plus the share that it predicts of a line across them, since a whole line would bias a spiky
# input's kernel. More get the channel's `center`.
bridge_series <- function(values, cells, channel, center) {
  for (k in unique(channel)) {
    at <- cells[channel == k] - (k - 1) * NROW(values)
    x <- replace(channel_values(values, k), at, NA)
    known <- which(!is.na(x))
    law <- neighbour_law(x)
    run <- cumsum(diff(c(-1, at)) > 1)
    line <- if (length(known) > 1L) approx(known, x[known], at, rule = 2L)$y else law$mean
    expected <- law$mean + law$slope * (line - law$mean)
    values[cells[channel == k]] <- ifelse(tabulate(run)[run] <= 8L, expected, center[k])
  }
  values[cells]
}

# The mean of each value's two neighbours.
neighbour_means <- function(x) (c(x[-1L], NA) + c(NA, x[-length(x)])) / 2

# The `mean` of a series with gaps, and the `slope` of its values on their neighbours' mean.
neighbour_law <- function(x) {
  level <- if (all(is.na(x))) 0 else mean(x, na.rm = TRUE)
  around <- neighbour_means(x - level)
  products <- (x - level) * around
  slope <- sum(products, na.rm = TRUE) / max(sum(around[!is.na(products)]^2), 1e-300)
  list(mean = level, slope = slope)
}

# Each value less the median of the five around it, so that two errors in a row both show.
spikes_of <- function(x) .Call(ffi_spikes, x)
