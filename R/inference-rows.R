# A block's rows as inference sees them: their noise, and products with a basis.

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

# The product x' diag(weight) x.
matrix_gram <- function(x, weight) block_gram(new_block(NULL, list(columns_dense(x))), weight)

# The variance that each row of a block has from its level alone, in units of the noise.
level_variances <- function(block, factor) {
  if (is.null(factor)) {
    return(0)
  }
  q <- length(factor$ridge)
  sets <- block$columns[length(block$columns) - q + seq_len(q)]
  codes <- sets[[1L]]$values
  at <- pmax.int(codes, 1L) + rep((seq_len(q) - 1L) * length(sets[[1L]]$scale), each = block$size)
  z <- as.vector(level_multipliers(block, sets) * (codes > 0L))
  .rowSums(blocks_times(factor$transpose[at, , drop = FALSE], z)^2, block$size, q)
}
