# A flash is a cell that is wild in one frame of a movie, as a hot pixel is. Left in, it would spoil
# three derivatives and every window that reads it, and spread over all the waves of the filter.

# How many times larger a flash is than the changes around it.
flash_ratio <- 5

# The fields `u` with their flashes replaced, and a warning if there were any. `rows` are from
# `snapshot_triples()`, and `at` are the times.
without_flashes <- function(u, rows, at) {
  frames <- field_arrays(u)
  grid <- list(shape = dim(frames[[1L]]), cycle = 0L * dim(frames[[1L]]))
  sides <- expand.grid(axis = seq_along(grid$shape), by = c(-1L, 1L))
  neighbours <- mapply(next_cells, sides$axis, sides$by, MoreArgs = list(grid = grid))
  triples <- do.call(cbind, rows)
  places <- character()
  for (i in seq_along(frames)) {
    # A trajectory's first and last frames are judged by the next two.
    others <- setdiff(triples[c(which(rows$now == i), row(triples)[triples == i])[1L], ], i)
    share <- (at[i] - at[others[1L]]) / diff(at[others])
    found <- find_flashes(frames[[i]], frames[others], share, neighbours)
    if (length(found$cells) == 0L) next
    frames[[i]][found$cells] <- found$values
    index <- apply(arrayInd(found$cells, grid$shape), 1L, paste, collapse = ",")
    places <- c(places, sprintf("%d[%s]", i, index))
  }
  if (length(places) > 0L) {
    warn(
      paste0(
        "Replaced ", counted(length(places), "cell"), " of `u`, wild in one frame alone (",
        enumerate(places), ").\nCheck them. Use `screen = FALSE` to keep them."
      ),
      "screen"
    )
  }
  new_fields(frames, field_axes(u))
}

# The `cells` of a frame that stand far from both of two `others`, and the `values` that they would
# have had: on the line through those, a `share` of the way along, and as far off as the neighbours.
find_flashes <- function(frame, others, share, neighbours) {
  changes <- lapply(others, function(other) c(frame - other))
  sizes <- lapply(changes, abs)
  jump <- pmin.int(sizes[[1L]], sizes[[2L]]) * (sign(changes[[1L]]) == sign(changes[[2L]]))
  # In rounded data or sparse counts most changes are 0, and the least of the rest is one unit.
  moved <- sizes[[1L]][which(sizes[[1L]] > 0)]
  usual <- max(quantile(sizes[[1L]], 0.99, na.rm = TRUE, names = FALSE), min(moved, Inf))
  cells <- which(jump > flash_ratio * usual & is.finite(jump))
  around <- function(x) {
    vapply(cells, function(cell) median(x[neighbours[cell, ]], na.rm = TRUE), 0)
  }
  cells <- cells[which(jump[cells] > flash_ratio * around(sizes[[1L]]))]
  off <- (1 - share) * changes[[1L]] + share * changes[[2L]]
  values <- frame[cells] - off[cells] + around(off)
  list(cells = cells[!is.na(values)], values = values[!is.na(values)])
}
