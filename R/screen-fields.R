# Wild inputs of an operator on fields: single cells, and a whole field in other units. Flat regions
# are common in images, so a run of one value is not suspect.

field_sizes <- function(values, set, center) {
  ends <- as.integer(seq.int(prod(set$field), length(values), by = prod(set$field)))
  .Call(ffi_mean_sizes, values, center, ends - ends[1L] + 1L, ends)
}

# As `series_tallies()`. Each field is one stretch.
field_tallies <- function(set, center) {
  list(
    values = .Call(ffi_tally, set$values, center, NULL),
    stretches = .Call(ffi_tally, field_sizes(set$values, set, center), 0, NULL)
  )
}

# As `wild_series()`.
wild_field_cells <- function(set, wild) {
  x <- set$values - wild$center
  excess <- bar_excess(x, wild$bars)
  large <- field_sizes(x * (excess == 0), set, 0) > wild$stretch
  cbind(pmax.int(excess, rep(large, each = prod(set$field))))
}
