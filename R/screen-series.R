# Faults of a series that no single value shows: a stretch in other units, and a stuck sensor.

# A lone input is suspect at three times the size of the next. A false suspicion costs only time.
suspect_evidence <- log(3)

# A stretch is long enough to hold wet and dry spells alike.
stretch_steps <- 128L

# Tallies of a series' `values`, of the sizes of its `stretches`, and of its `runs` of equal values.
series_tallies <- function(set, block, center) {
  if (!is.null(set[["field"]])) {
    return(field_tallies(set, center))
  }
  sizes <- stretch_sizes(set$values, center, series_stretches(set, block))
  list(
    values = .Call(ffi_tally, set$values, center, NULL),
    stretches = .Call(ffi_tally, sizes, 0, NULL), runs = .Call(ffi_tally_runs, set$values)
  )
}

# The `first` and `last` cell of the series, and the `segment`, of each stretch of a block's rows.
series_stretches <- function(set, block) {
  counts <- pmax.int(block$segments %/% stretch_steps, 1L)
  segment <- rep.int(seq_along(counts), counts)
  step <- (block$segments / counts)[segment]
  cell <- function(stretches, less) {
    cells <- set$origin[segment] + as.integer(round(stretches * step)) - less
    pmin.int(pmax.int(cells, 1L), length(set$values))
  }
  place <- sequence.default(counts)
  list(first = cell(place - 1L, 0L), last = cell(place, 1L), segment = segment)
}

# The mean size of x less `center` in each stretch. One of a few steps is too noisy to count.
stretch_sizes <- function(x, center, stretches) {
  sizes <- .Call(ffi_mean_sizes, x, center, stretches$first, stretches$last)
  sizes * (stretches$last - stretches$first >= stretch_steps / 8L)
}

# The size beyond which a stretch is suspect, or Inf if none is: four times the upper quartile. The
# stretches at each end of a fault are only partly in it, and would hide a gap.
stretch_bar <- function(tally) {
  bins <- which(tally > 0)
  quartile <- bins[which.max(cumsum(tally[bins]) >= 0.75 * sum(tally))]
  # A tally has eight bins to each doubling, from 2^-64.
  if (any(bins > quartile + 16L)) 4 * 2^(quartile / 8 - 64) else Inf
}

# The length beyond which a run is suspect, or Inf. Rounding alone gives runs of a few values.
run_bar <- function(tally) .Call(ffi_tally_gaps, tally, suspect_evidence, 8)[1L]

# For each value, the number of its run if that is longer than `bar` and not of zeros; else 0.
stuck_runs <- function(x, bar) {
  runs <- rle(x)
  rep.int(seq_along(runs$lengths) * (runs$lengths > bar & runs$values != 0), runs$lengths)
}

# Which cells of a series are wild, of those that the block reads? The stretches beside a wild one
# are too, since the fault may begin or end in them.
wild_series <- function(set, block, wild) {
  if (!is.null(set[["field"]])) {
    return(wild_field_cells(set, wild))
  }
  x <- set$values - wild$center
  cells <- x > wild$bars[1L] | -x > wild$bars[2L]
  if (wild$run < Inf) cells <- cells | stuck_runs(set$values, wild$run) > 0L
  stretches <- series_stretches(set, block)
  large <- which(stretch_sizes(x * !cells, 0, stretches) > wild$stretch)
  near <- function(by) {
    other <- pmin.int(pmax.int(large + by, 1L), length(stretches$segment))
    ifelse(stretches$segment[other] == stretches$segment[large], other, large)
  }
  within <- function(first, last) {
    cumsum(tabulate(first, length(x)) - tabulate(last + 1L, length(x))) > 0L
  }
  reach <- c(min(set$window[1L], 0L), max(set$window[2L], 0L))
  starts <- stretches$first + reach[1L] * !duplicated(stretches$segment)
  ends <- stretches$last + reach[2L] * !duplicated(stretches$segment, fromLast = TRUE)
  (cells | within(starts[near(-1L)], ends[near(1L)])) &
    within(set$origin + set$window[1L], set$origin + block$segments - 1L + set$window[2L])
}

# Ordinary values for a series' wild `cells`: a line across a few, and the `center` for more.
bridge_series <- function(values, cells, center) {
  runs <- rle(cells)
  few <- rep.int(runs$lengths <= 8L, runs$lengths)[cells]
  if (sum(!cells) < 2L) {
    return(center)
  }
  ifelse(few, approx(which(!cells), values[!cells], which(cells), rule = 2L)$y, center)
}
