# A block's rows as inference sees them: their clusters, their noise, and products with a basis.

#' Each row's cluster, numbered from 1 within the block; NULL if the rows are independent
#'
#' @param block List made by `ready_block()`.
#' @param plan List made by `centred_plan()`.
#' @noRd
row_clusters <- function(block, plan) {
  if (!is.null(block$group)) {
    cluster <- match(block$group, unique(block$group))
  } else if (is.null(block$segments)) {
    return(NULL)
  } else if (is.null(plan$stretch)) {
    cluster <- row_curves(block)
  } else if (!is.null(block$lattice)) {
    cluster <- row_tiles(block, plan$stretch)
  } else {
    used <- pmax.int(cumsum(rep_len((block$weight %||% 1) > 0, block$size)), 1L)
    last <- max(used, 1L)
    cluster <- as.integer(((used - 1) * max(round(last / plan$stretch), 1)) %/% last) + 1L
  }
  if (max(cluster, 0L) < block$size) cluster
}

# A block's rows as the loss sees them: each one's Huber weight `share`, its working residual `psi`,
# and for a calibrated fit the `contrast` that lighter clipping adds to that.
row_noise <- function(block, plan) {
  at <- plan$minimiser
  noise <- list(
    share = clipping_weights(block, at, plan$loss), psi = working_residuals(block, at, plan$loss)
  )
  if (!is.null(plan$calibration)) {
    noise$contrast <- working_residuals(block, at, new_loss(plan$calibration$gamma)) - noise$psi
  }
  noise
}

# The product of a block's design with a matrix that has a row per column of it.
project_rows <- function(block, basis) {
  .Call(ffi_project, block, basis, block$runtime %||% runtime())
}

# Each row's squared length in a basis, from a bounded number of its columns at a time.
squared_lengths <- function(block, basis) {
  most <- max(most_formed %/% block$size, 8)
  lengths <- numeric(block$size)
  for (first in seq.int(1, by = most, length.out = ceiling(ncol(basis) / most))) {
    columns <- first:min(first + most - 1, ncol(basis))
    lengths <- lengths + row_squares(project_rows(block, basis[, columns, drop = FALSE]))
  }
  lengths
}

#' Sum X'r within each cluster, in one pass
#'
#' @inheritParams project_rows
#' @param r Double vector with a value per row.
#' @param cluster Integer vector: a code from 1 for each row.
#' @return Matrix with a row per cluster and a column for each of `basis`.
#' @noRd
cluster_scores <- function(block, r, cluster, basis) {
  # Every cluster would have a sum for every level.
  if (!is.null(block$eliminated)) {
    sums <- matrix(0, max(cluster, 0L), ncol(basis))
    sums[unique(cluster), ] <- rowsum(project_rows(block, basis) * r, cluster, reorder = FALSE)
    return(sums)
  }
  settings <- block$runtime %||% runtime()
  # Adjoints suit long runs of a series, and sums of formed rows all else.
  sums <- if (is.null(block$segments) || is.list(block$filter)) {
    .Call(ffi_level_sums, block, cluster, max(cluster, 0L), cbind(r), settings)
  } else {
    .Call(ffi_cluster_scores, block, r, cluster, max(cluster, 0L), settings)
  }
  fast_cross(sums, basis)
}

# The product x' diag(weight) x.
matrix_gram <- function(x, weight) block_gram(new_block(NULL, list(columns_dense(x))), weight)
