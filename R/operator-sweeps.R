# A radial stencil as the sweeps of src/sweep.h.

# `SWEEP_CELLS` and `SWEEP_ROOM` there.
sweep_cells <- 64L
sweep_room <- 4096L

# The offsets within the radius that have no negative index. Each stands for its mirror images. It
# has a row of `index`, a `distance`, the `column` at or below that, counted from 0, and a column
# of `shares`: what each of its 2^d images adds to that and the next, over their quadrature weights.
# The set `swaps` if it is the same along a volume's last two axes.
radial_offsets <- function(stencil) {
  steps <- stencil$steps
  shape <- radial_cells(stencil) + 1L
  index <- arrayInd(seq_len(prod(shape)), shape) - 1L
  distance <- sqrt(drop(index^2 %*% steps^2))
  inside <- distance <= stencil$support[2L] + 1e-6 * min(steps)
  index <- index[inside, , drop = FALSE]
  place <- pmin.int(distance[inside] / stencil$step, length(stencil$grid) - 1)
  # Rounding must not give a column a share of an offset that lies at its neighbour.
  column <- floor(place + 1e-12)
  upper <- (place - column) * (place - column > 1e-12)
  volume <- prod(steps) / 2^rowSums(index == 0L)
  weights <- c(stencil$weights, 1)
  list(
    swaps = length(steps) == 3L && abs(steps[2L] / steps[3L] - 1) < 1e-14,
    index = index, distance = distance[inside], column = as.integer(column),
    shares = rbind(volume * (1 - upper) / weights[column + 1], volume * upper / weights[column + 2])
  )
}

# The sweeps of a stencil, for an input whose axes have these `strides`. The aggregation operator
# has one flux for each axis, on either side of the output.
radial_sweeps <- function(stencil, strides) {
  offsets <- radial_offsets(stencil)
  if (stencil$kind != "aggregation") {
    subtracts <- stencil$kind == "nonlocal"
    weights <- as.double(!subtracts | offsets$distance > 0)
    return(cached_sweeps(offsets, weights, strides, list(cell = 0L, role = as.integer(subtracts))))
  }
  do.call(c, lapply(seq_along(strides), function(axis) {
    # The component of y / |y|, over the width of the central difference.
    weights <- offsets$index[, axis] / (2 * pmax.int(offsets$distance, 1e-300))
    ahead <- cached_sweeps(offsets, weights, strides, list(role = 2L), odd = axis)
    c(lapply(ahead, flux_at, strides[axis], 1), lapply(ahead, flux_at, -strides[axis], -1))
  }))
}

flux_at <- function(sweep, cell, sign) {
  sweep[c("cell", "offsets", "weights")] <- list(cell, sweep$offsets + cell, sign * sweep$weights)
  sweep
}

# The offsets that have `weights`, in sweeps of as many lines as fit in the cache. The stencil is
# antisymmetric along the axis `odd`, and every sweep has some `common` fields.
cached_sweeps <- function(offsets, weights, strides, common, odd = 0L) {
  # At equal spacings, a volume's last two axes mirror each other too.
  swapped <- offsets$swaps && odd < 2L
  if (swapped) weights <- weights * (sign(offsets$index[, 2L] - offsets$index[, 3L]) + 1) / 2
  used <- which(weights != 0)
  along <- offsets$index[used, 1L]
  across <- offsets$index[used, -1L, drop = FALSE]
  key <- drop(across %*% strides[-1L])
  # The offsets are in order, so the last of each line is its farthest.
  last <- which(!duplicated(key, fromLast = TRUE))
  line <- match(key, key[last]) - 1L
  images <- 2L * arrayInd(seq_len(2^ncol(across)), rep(2L, ncol(across))) - 3L
  lines <- t(across[last, , drop = FALSE])
  middles <- images %*% (lines * strides[-1L])
  if (swapped) middles <- rbind(middles, images %*% (lines * strides[3:2]))
  pitch <- sweep_cells + 8L * ((max(along, 0L) + 3L) %/% 4L)
  most <- sweep_room %/% pitch
  middle <- line %% most * pitch + along[last][line + 1L]
  terms <- rbind(middle - along, middle + along, offsets$column[used])
  shares <- offsets$shares[, used, drop = FALSE] * rep(weights[used], each = 2L)
  signs <- if (odd > 1L) -1 * images[, odd - 1L] else rep(1, nrow(middles))
  common[c("pitch", "mirror", "signs")] <- list(pitch, if (odd == 1L) -1 else 1, signs)
  sorted <- order(terms[3L, ])
  lapply(unname(split(sorted, line[sorted] %/% most)), function(own) {
    lines <- min(line[own]):max(line[own]) + 1L
    c(common, list(
      offsets = as.integer(middles[, lines]), reaches = along[last][lines],
      terms = terms[, own], weights = shares[, own, drop = FALSE]
    ))
  })
}

# What each column of a convolution makes of an input of 1.
radial_mass <- function(stencil) {
  offsets <- radial_offsets(stencil)
  size <- length(stencil$grid)
  columns <- c(rbind(offsets$column + 1L, offsets$column + 2L), seq_len(size))
  rowsum(c(offsets$shares, numeric(size)), columns)[seq_len(size)] * 2^ncol(offsets$index)
}

# The most values of radial columns that a view keeps: 128 MB.
most_swept <- 2^24

# Keep a block's radial columns when they are few, since reading them is faster than a sweep.
store_small_radial <- function(block) {
  radial <- which(vapply(block$columns, function(set) set$kind == "radial", NA))
  if (length(radial) == 0L || as.double(block$size) * block_width(block) > most_swept) {
    return(block)
  }
  for (k in radial) {
    set <- block$columns[[k]]
    alone <- c(block[c("size", "segments")], list(columns = list(set)))
    values <- .Call(ffi_radial_columns, alone, runtime())
    block$columns[[k]] <- columns_dense(values, set$scale, set$by)
  }
  block
}
