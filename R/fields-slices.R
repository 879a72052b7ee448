# A large block of fields is passed over as chunks of a few fields each. So nothing but the block
# itself is ever as large as the data.

# The rows of a slice, which are enough to be worth threads. Up to 16 slices' worth, for which a
# fit takes about half a gigabyte, is left whole: that is twice as fast.
slice_rows <- 2^19

# Is a design better passed over in slices? Groups, folds and random effects need all their rows at
# once, and columns that a view keeps are few.
wants_slices <- function(design) {
  block <- design$block
  !is.null(block$lattice) && all(
    block$size > max(16 * slice_rows, most_swept / block_width(block)), max(block$curve) > 1L,
    is.null(block$group), is.null(block$fold), length(random_kernels(design$model)) == 0L
  )
}

# The design as chunks. Each piece has the numbers of its `segments`, and the rows `before` them.
in_slices <- function(design) {
  block <- design$block
  before <- cumsum(block$segments) - block$segments
  slice <- before[match(block$curve, block$curve)] %/% slice_rows
  pieces <- lapply(unname(split(seq_along(slice), slice)), function(segments) {
    list(segments = segments, before = before[segments[1L]])
  })
  chunks <- list(pieces = pieces, n = length(pieces), local = TRUE)
  chunked_design(design$model, chunks, "block_slice", list(block = block))
}

# The block of one such piece.
block_slice <- function(piece, blueprint) {
  # R would let the earlier slices pile up in proportion to all the data that it holds.
  gc(full = FALSE)
  block <- blueprint$block
  along <- c("segments", "curve", "start")
  block[along] <- lapply(block[along], `[`, piece$segments)
  block$size <- sum(block$segments)
  rows <- seq.int(piece$before + 1L, length.out = block$size)
  for (name in c("y", "weight", "offset")) block[name] <- list(block[[name]][rows])
  block$columns <- lapply(block$columns, function(set) {
    set["by"] <- list(set$by[rows])
    if (is.null(set[["field"]])) {
      return(replace(set, "values", list(take_rows(set$values, rows))))
    }
    ends <- as.integer(prod(set$field) * (range(block$curve) - 1:0))
    set$origin <- set$origin[piece$segments] - ends[1L]
    replace(set, "values", list(set$values[(ends[1L] + 1L):ends[2L]]))
  })
  block
}

# A fit to the `sliced` design, with the whole block, in which it names the rows that it set aside.
unsliced <- function(fit, sliced, design) {
  screen <- fit$design$screen
  before <- lapply(sliced$chunks$pieces, `[[`, "before")
  for (name in intersect(c("rows", "inputs"), names(screen)[lengths(screen) > 0L])) {
    screen[[name]] <- list(unlist(Map(`+`, screen[[name]], before)))
  }
  design$screen <- NULL
  fit$design <- with_screen(design, screen[!names(screen) %in% c("labels", "weight")])
  fit
}

# A view of a fit's rows that sums over slices, if that is better.
sliced_view <- function(view) {
  if (wants_slices(view$design)) {
    view[c("design", "block", "source")] <- list(in_slices(view$design), NULL, NULL)
  }
  view
}
