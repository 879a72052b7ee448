# The bars beyond which a size is suspect, from the tallies of src/screen.h.

# A lone input is suspect at three times the size of the next. A false suspicion costs only time.
suspect_evidence <- log(3)

# A tally has eight bins to each doubling, from 2^-64.
bin_top <- function(bin) 2^(bin / 8 - 64)

# The size beyond which a stretch is suspect, or Inf if none is: four times the upper quartile. The
# stretches at each end of a fault are only partly in it, and would hide a gap.
stretch_bar <- function(tally) {
  bins <- which(tally > 0)
  quartile <- bins[which.max(cumsum(tally[bins]) >= 0.75 * sum(tally))]
  if (any(bins > quartile + 16L)) 4 * bin_top(quartile) else Inf
}

# The length beyond which a run is suspect, or Inf. Rounding alone gives runs of a few values.
run_bar <- function(tally) .Call(ffi_tally_gaps, tally, suspect_evidence, 8)[1L]

# The size beyond which a spike is suspect: where an exponential tail through the median and the top
# eighth would have its largest value, and at least twice that eighth. It is Inf unless one spike is
# twice as large again: rain has about such a tail, and a dry soil ignores its summer storms.
spike_bar <- function(tally) {
  counts <- .rowSums(tally, 1024L, 2L)
  below <- cumsum(counts)
  total <- below[1024L]
  at <- bin_top(findInterval(c(0.5, 0.875, 1) * total, below, left.open = TRUE) + c(1L, 1L, 0L))
  bar <- max(at[1L] + (at[2L] - at[1L]) * log(max(total / 2, 1), 4), 2 * at[2L])
  if (at[3L] > 2 * bar) bar else Inf
}

# How many times its bar each value is, or 0 within the bars. `apart` has a column for each pair of
# `bars`.
bar_excess <- function(apart, bars) {
  each <- function(x) if (length(x) > 1L) rep(x, each = NROW(apart)) else x
  excess <- pmax(apart / each(bars[1L, ]), -apart / each(bars[2L, ]))
  excess * (excess > 1)
}
