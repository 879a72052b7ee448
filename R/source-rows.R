# Particular rows of a view, reached like all else by a sum over its blocks.

# A list of each block's `fn(block, ...)`.
each_block <- function(view, fn, ...) {
  over_blocks(view, block_entry, fn, view$design$chunks$n %||% 1L, ...)
}

block_entry <- function(block, fn, count, ...) {
  `[<-`(vector("list", count), block$chunk %||% 1L, list(fn(block, ...)))
}

# The union of two selections, each a list of every block's sorted rows.
join <- function(a, b) if (is.null(b)) a else Map(function(a, b) sort(union(a, b)), a, b)

# A sample of the used rows, the same in memory and in chunks. `take(block, rows)` gives a list of
# matrices with a row for each. Steps of the golden ratio fall in with no period of the data.
sample_rows <- function(view, size, take) {
  if (!is.null(view$block)) {
    used <- used_rows(view$block)
    return(take(view$block, used[golden_places(length(used), size)]))
  }
  if (is.null(view$log$counts)) over_blocks(view, block_width)
  over_blocks(view, block_sample_rows, golden_places(sum(view$log$counts), size), take)
}

golden_places <- function(count, size) {
  if (count <= size) seq_len(count) else ceiling((seq_len(size) * 0.6180339887498949) %% 1 * count)
}

# Evenly spaced responses, before any filter, of a view with this `count` of used rows.
spread_responses <- function(view, count) {
  drop(over_blocks(view, block_sample_rows, spread_sample(seq_len(count)), raw_responses)[[1L]])
}

raw_responses <- function(block, rows) list(cbind(block$raw_y[rows]))

# A block's part of such a sample, with zeros for the rows of other blocks.
block_sample_rows <- function(block, places, take) {
  used <- used_rows(block)
  places <- places - (block$before %||% 0)
  inside <- places >= 1 & places <= length(used)
  lapply(take(block, used[places[inside]]), function(part) {
    `[<-`(matrix(0, length(places), ncol(part)), inside, , part)
  })
}
