# The filters of rows on fields, as the `neighbourhood` of src/columns.h. A row reads only rows that
# come before it, in its own field.

# A view's filter is a list. It whitens, given the `covariance` of a cell and its neighbours at some
# `offsets`, a row each; or it smooths, given the `taps` of a test function along each axis.
filter_fields <- function(block, filter) {
  smooths <- !is.null(filter[["taps"]])
  found <- if (smooths) smoothing_neighbours(block, filter$taps) else whitening(block, filter)
  block$filter <- found
  block$y <- .Call(ffi_filter, block, block$raw_y, runtime())
  if (smooths) block$weight <- (block$weight %||% 1) * !untapped_rows(block)
  block
}

# Each row less its best predictor from the neighbours that it has, scaled to the variance of a row
# that has them all (Vecchia, 1988). So no row is lost at an edge or beside a mask.
whitening <- function(block, filter) {
  found <- find_neighbours(block, filter$offsets)
  present <- found$backs >= 0L
  codes <- drop(crossprod(present, 2^seq_len(nrow(present))))
  first <- which(!duplicated(codes))
  spread <- sqrt(best_predictor(filter$covariance)$variance)
  found$patterns <- match(codes, codes[first])
  found$taps <- vapply(first, function(piece) {
    own <- which(present[, piece])
    taps <- numeric(nrow(present))
    if (length(own) == 0L) {
      return(taps)
    }
    best <- best_predictor(filter$covariance[own, own, drop = FALSE])
    replace(taps, own, c(1, -best$coef) * spread / sqrt(best$variance))
  }, numeric(nrow(present)))
  found
}

# The regression of the first variable on the others: its `coef` and the `variance` that is left.
best_predictor <- function(covariance) {
  precision <- chol2inv(chol(covariance))[, 1L]
  list(coef = -precision[-1L] / precision[1L], variance = 1 / precision[1L])
}

# A row holds the average over the window that ends at it. It is `idle` if that is not whole.
smoothing_neighbours <- function(block, taps) {
  sizes <- lengths(taps)
  lines <- arrayInd(seq_len(prod(sizes[-1L])), replace(sizes, 1L, 1L))
  taps <- matrix(Reduce(outer, taps), sizes[1L])
  read <- colSums(taps) > 0
  offsets <- lines - rep(sizes, each = nrow(lines))
  found <- find_neighbours(block, offsets[read, , drop = FALSE], sizes[1L])
  found$idle <- colSums(found$backs < 0L) > 0
  found$backs[, found$idle] <- -1L
  found$taps <- matrix(taps[, read])
  found
}

# The pieces of a block in which all rows have the same of their neighbours, the same number of rows
# back. A neighbour is `span` cells along the first axis, from one of some `offsets`. A row of no
# weight is nobody's neighbour. The taps are left as zeros.
find_neighbours <- function(block, offsets, span = 1L) {
  # On a lattice with margins, no offset leads from one line to the wrong end of another.
  shape <- block$lattice$shape
  strides <- cumprod(c(1, shape + apply(abs(offsets), 2L, max)))
  keys <- drop(cbind(arrayInd(block$start, shape), block$curve) %*% strides)
  moves <- drop(offsets %*% strides[seq_along(shape)])
  rows <- cumsum(block$segments) - block$segments
  used <- if (is.null(block$weight)) TRUE else block$weight[rows + 1L] > 0
  # The row at each key, if that begins `span` used cells.
  row_at <- function(key, span) {
    run <- findInterval(key, keys) + 1L
    within <- key - c(-Inf, keys)[run]
    replace(c(0L, rows)[run] + within, within > c(0L, block$segments * used)[run] - span, NA)
  }
  edges <- c(keys[used], (keys + block$segments - span + 1)[used])
  starts <- sort.int(unique(c(rows, as.integer(row_at(outer(edges, moves, `-`), 1L)))))
  run <- findInterval(starts, rows)
  read <- row_at(outer(keys[run] + starts - rows[run], moves, `+`), span)
  backs <- matrix(starts - read, length(moves), byrow = TRUE)
  backs[is.na(backs)] <- -1
  backs[, !rep_len(used, length(rows))[run]] <- -1
  list(
    span = span, starts = c(starts, block$size), backs = `storage.mode<-`(backs, "integer"),
    patterns = rep.int(1L, length(starts)), taps = matrix(0, span * length(moves))
  )
}

# Each row's tile, numbered from 1. Tiles are near to cubes of about `size` cells, within a field.
row_tiles <- function(block, size) {
  lattice <- block$lattice
  extents <- counts <- lattice$extents
  # An axis that is shorter than a tile's side leaves more to the others.
  for (left in rev(seq_along(extents))) {
    axis <- order(extents, decreasing = TRUE)[left]
    counts[axis] <- min(max(round(extents[axis] / size^(1 / left)), 1), extents[axis])
    size <- size * counts[axis] / extents[axis]
  }
  index <- t(arrayInd(block$start, lattice$shape)) - lattice$first
  place <- (index * counts) %/% extents
  line <- colSums(rbind(place[-1L, , drop = FALSE], block$curve) * cumprod(counts))
  # A run is cut where it crosses into the next tile along the first axis.
  borders <- ceiling(0:counts[1L] * extents[1L] / counts[1L])
  from <- outer(borders[-length(borders)], index[1L, ], pmax)
  lengths <- outer(borders[-1L], index[1L, ] + block$segments, pmin) - from
  tiles <- outer(seq_len(counts[1L]), line, `+`)[lengths > 0]
  rep.int(match(tiles, unique(tiles)), lengths[lengths > 0])
}

# The standard deviation of a field's noise, in innovations.
field_spread <- function(ar) {
  covariance <- attr(ar, "field")$covariance
  sqrt(covariance[1L] / best_predictor(covariance)$variance)
}
