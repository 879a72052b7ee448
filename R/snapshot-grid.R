# Snapshots on a line, a plane or a volume. Here they are all a matrix with a row per snapshot and a
# column per cell. Their grid has the `shape` and `steps` of its axes, and each one's period in
# cells as its `cycle`, which is 0 if it has none.

snapshot_grid <- function(setup, input) {
  axis <- setup$rows$axis
  periodic <- setup$blueprint$stencils[[input]]$boundary == "periodic"
  list(
    shape = axis[["shape"]] %||% setup$record$output$size, steps = all_steps(axis),
    cycle = setup$rows$inputs[[input]]$cycle * periodic
  )
}

# That matrix, from itself or from a list of arrays.
snapshot_matrix <- function(values) {
  if (is.list(values)) do.call(rbind, lapply(unname(values), c)) else values
}

# The place in that matrix of each row of a fit.
snapshot_cells <- function(rows) {
  if (!on_fields(rows$axis)) {
    return(rows$cell)
  }
  rep.int(rows$runs$curve, rows$runs$length) + rows$layout$curves * (row_cells(rows$runs) - 1L)
}

# The cells of the lines along an `axis`, with a column for each. At `most` so many are taken, from
# all over the grid: steps of the golden ratio fall in with no stride.
axis_lines <- function(shape, axis, most = Inf) {
  starts <- which(slice.index(array(0L, shape), axis) == 1L)
  if (length(starts) > most) {
    starts <- starts[ceiling((seq_len(most) * (sqrt(5) - 1) / 2) %% 1 * length(starts))]
  }
  outer(axis_strides(shape)[axis] * (seq_len(shape[axis]) - 1L), starts, `+`)
}

# Snapshots that are lines of one `size`, as a snapshot for each line, the first line's first.
line_snapshots <- function(values, size) {
  matrix(values[, c(t(matrix(seq_len(ncol(values)), size)))], ncol = size)
}

# The cell that lies `by` one step from each along an `axis`, or NA beyond an end.
next_cells <- function(grid, axis, by) {
  size <- grid$shape[axis]
  place <- c(slice.index(array(0L, grid$shape), axis)) - 1L
  moved <- if (grid$cycle[axis] > 0L) (place + by) %% grid$cycle[axis] else place + by
  moved[moved < 0L | moved >= size] <- NA
  seq_along(place) + (moved - place) * axis_strides(grid$shape)[axis]
}

# Second differences along an `axis`. Beside an end or a gap they are those of a neighbour, or 0.
second_differences <- function(axis, values, grid) {
  sides <- lapply(c(-1L, 1L), next_cells, grid = grid, axis = axis)
  inner <- values[, sides[[1L]], drop = FALSE] + values[, sides[[2L]], drop = FALSE] - 2 * values
  gaps <- which(is.na(inner) & !is.na(values), arr.ind = TRUE)
  beside <- lapply(sides, function(side) inner[cbind(gaps[, 1L], side[gaps[, 2L]])])
  inner[gaps] <- ifelse(is.na(beside[[1L]]), beside[[2L]], beside[[1L]])
  replace(inner, is.na(inner), 0)
}

# The number of waves along each axis: Fourier's if it has a period, and otherwise cosines.
wave_counts <- function(grid) ifelse(grid$cycle > 0L, grid$cycle, grid$shape)

# From a matrix with a column per snapshot, and no gaps, to its orthonormal waves.
to_waves <- function(values, grid) {
  by_axis(values, grid$shape, function(x, axis) {
    n <- wave_counts(grid)[axis]
    if (grid$cycle[axis] > 0L) {
      return(mvfft(if (n < nrow(x)) x[seq_len(n), , drop = FALSE] else x) / sqrt(n))
    }
    mirrored <- mvfft(x[c(seq_len(n), n:1), , drop = FALSE])
    Re(mirrored[seq_len(n), , drop = FALSE] * cosine_turns(n)) / 2
  })
}

from_waves <- function(waves, grid) {
  Re(by_axis(waves, wave_counts(grid), function(x, axis) {
    n <- nrow(x)
    if (grid$cycle[axis] > 0L) {
      x <- mvfft(x, inverse = TRUE) / sqrt(n)
      return(if (n < grid$shape[axis]) x[c(seq_len(n), 1L), , drop = FALSE] else x)
    }
    Re(mvfft(rbind(x * cosine_turns(n), 0 * x))[seq_len(n), , drop = FALSE])
  }))
}

# The factors that turn a Fourier transform of twice the length into one of `n` cosines.
cosine_turns <- function(n) sqrt(c(1, rep(2, n - 1L)) / n) * exp(-0.5i * pi * (seq_len(n) - 1) / n)

# Change the lines along each axis in turn, of arrays of a `shape` that are the columns of `values`.
by_axis <- function(values, shape, change) {
  count <- ncol(values)
  for (axis in seq_along(shape)) {
    dim(values) <- c(shape[axis], length(values) / shape[axis])
    values <- t(change(values, axis))
  }
  dim(values) <- c(count, length(values) / count)
  t(values)
}

# Bridge the gaps in arrays of a `shape`, the columns of `values`, by straight lines: along each
# axis in turn, and then across any array that is empty.
bridge_gaps <- function(values, shape = nrow(values)) {
  down <- function(x, ...) {
    gaps <- colSums(is.na(x))
    for (i in which(gaps > 0L & gaps < nrow(x) - 1L)) {
      x[, i] <- approx(seq_len(nrow(x)), x[, i], seq_len(nrow(x)), rule = 2L)$y
    }
    x
  }
  if (anyNA(values)) values <- by_axis(values, shape, down)
  if (anyNA(values)) {
    values <- t(down(t(values)))
    values[is.na(values)] <- 0
  }
  values
}
