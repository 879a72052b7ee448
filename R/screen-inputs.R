# Which inputs are wild. That only makes them suspect: screen-trial.R judges them.

# The inputs that lie beyond a gap, `wild`; and `spiky`, which adds the spikes of a series. Each is
# NULL if it has none of its own, or else has for each set with some its median `center`, its
# `usual` value and the bars of `input_bars()`. The median of 31 rows resists a tenth of errors, but
# for one time in 10^8.
wild_inputs <- function(whole, shared = NULL) {
  inputs <- shared$inputs
  if (is.null(inputs)) {
    samples <- sample_rows(whole, 31L, inputs_at)
    centers <- lapply(samples, function(x) .Call(ffi_column_medians, x))
    sets <- Map(input_bars, over_blocks(whole, block_input_tallies, centers), centers, samples)
    spiky <- vapply(sets, function(set) any(set$spike < Inf), NA)
    wild <- lapply(sets, function(set) if (isTRUE(set$beyond)) `[[<-`(set, "spike", NULL))
    inputs <- list(wild = if (any(lengths(wild) > 0L)) wild, spiky = if (any(spiky)) sets)
    if (!is.null(shared)) shared$inputs <- inputs
  }
  inputs
}

# The `bars` beyond which a value is wild, above and below; and for a series, a `stretch`, a `run`
# or a `spike`. Each has an entry per column. It says if anything but a spike lies `beyond` them.
input_bars <- function(tally, center, sample) {
  if (is.null(tally$values)) {
    return(if (isTRUE(tally$far > 0)) list(beyond = TRUE))
  }
  wild <- list(bars = .Call(ffi_tally_gaps, tally$values, suspect_evidence, 0))
  if (!is.null(tally$stretches)) wild <- c(wild, series_bars(tally))
  wild$beyond <- any(c(wild$bars, wild$stretch, wild$run) < Inf)
  if (!wild$beyond && !any(wild$spike < Inf)) {
    return(NULL)
  }
  wild$center <- wild$usual <- center
  if (!is.null(tally$curves)) {
    # Medians taken point by point make no curve that a rough slope could be applied to.
    tame <- wild_excess(list(values = sample), NULL, "curves", wild)[, 1L] == 0
    if (any(tame)) wild$usual <- colMeans(sample[tame, , drop = FALSE])
  }
  wild
}

# Each set's inputs at some rows. A series gives its value at the place of each output.
inputs_at <- function(block, rows) {
  Map(function(set, kind) {
    if (kind != "series") {
      return(if (nzchar(kind)) set$values[rows, , drop = FALSE] else matrix(0, length(rows), 0L))
    }
    starts <- cumsum(block$segments) - block$segments + 1L
    segment <- findInterval(rows, starts)
    cells <- set$origin[segment] + rows - starts[segment]
    values <- set_input(set)
    cells <- pmin.int(pmax.int(cells, 1L), NROW(values))
    if (is.matrix(values)) values[cells, , drop = FALSE] else matrix(values[cells])
  }, block$columns, input_kinds(block))
}

# A tally for each scalar column, each series, and each of the measures of curves in src/screen.h.
block_input_tallies <- function(block, centers) {
  tally <- function(x, center) .Call(ffi_tally, x, center, block$weight)
  Map(function(set, kind, center) {
    switch(kind,
      scalars = list(values = tally(set$values, center)),
      series = series_tallies(set, block, center),
      smooth = list(far = sum(set$excess)),
      curves = list(values = tally(curve_measures(set, center), numeric(4L)), curves = 1)
    )
  }, block$columns, input_kinds(block), centers)
}
