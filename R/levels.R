# The levels of the largest random effect, which are eliminated before all else is solved. Its `q`
# kernels are the last of the model, and no row has two of their levels. So their part of the Gram
# matrix is a q x q block for each level.
#
# Such `blocks` are held as one matrix with q columns, and a row for each level of each kernel. The
# whole Gram matrix is held as an *arrow*: the columns of the other, dense, coefficients, and then
# the blocks under rows of zeros. Arrows add and scale as matrices do. Their attribute `effects` is
# q.

is_arrow <- function(gram) !is.null(attr(gram, "effects"))

# The places of an arrow's dense coefficients, and of its levels.
dense_places <- function(arrow) seq_len(ncol(arrow) - attr(arrow, "effects"))

level_places <- function(arrow) (ncol(arrow) - attr(arrow, "effects") + 1L):nrow(arrow)

arrow_blocks <- function(arrow) {
  arrow[level_places(arrow), seq_len(ncol(arrow)) > length(dense_places(arrow)), drop = FALSE]
}

# The whole Gram matrix times x.
arrow_times <- function(arrow, x) {
  dense <- dense_places(arrow)
  levels <- level_places(arrow)
  product <- fast_times(arrow, embed_basis(x[dense, , drop = FALSE], dense, ncol(arrow)))
  product[dense, ] <- fast_cross(arrow, x)[dense, ]
  own <- blocks_times(arrow_blocks(arrow), x[levels, , drop = FALSE])
  product[levels, ] <- product[levels, ] + own
  product
}

square_gram <- function(gram) if (is_arrow(gram)) arrow_times(gram, diag(nrow(gram))) else gram

# The places of an arrow's diagonal.
arrow_diagonal <- function(arrow) {
  dense <- dense_places(arrow)
  effects <- seq_len(attr(arrow, "effects"))
  count <- (nrow(arrow) - length(dense)) / length(effects)
  cbind(seq_len(nrow(arrow)), c(dense, length(dense) + rep(effects, each = count)))
}

# The block-diagonal matrix times x.
blocks_times <- function(blocks, x) .Call(ffi_blocks_times, blocks, x, serial_runtime())

# With D the blocks plus each kernel's `ridge`, the blocks of a `root` R with R R' = D^-1, of its
# `transpose`, and the `log_det` of D. All levels take each step of Cholesky's method at once.
factor_blocks <- function(blocks, ridge) {
  q <- ncol(blocks)
  count <- nrow(blocks) / q
  lower <- root <- 0 * blocks
  log_det <- 0
  for (j in seq_len(q)) {
    own <- (j - 1) * count + seq_len(count)
    known <- c(lower[own, ])
    column <- blocks[, j] - blocks_times(lower, known)
    squares <- pmax.int(column[own], 0) + ridge[j]
    lower[, j] <- column / sqrt(squares)
    root[, j] <- replace(-blocks_times(root, known), own, 1) / sqrt(squares)
    log_det <- log_det + sum(log(squares))
  }
  transpose <- matrix(aperm(array(root, c(count, q, q)), c(1L, 3L, 2L)), ncol = q)
  list(root = root, transpose = transpose, log_det = log_det, ridge = ridge)
}

# D^-1 x, for a result of `factor_blocks()`.
blocks_solve <- function(factor, x) blocks_times(factor$root, blocks_times(factor$transpose, x))

# For each kernel, the sum of a value per level.
effect_sums <- function(x, factor) colSums(matrix(x, ncol = length(factor$ridge)))

# For each `cluster`, the sum of its rows' `values`, which have a column per effect, times the rows
# of x for their levels' `codes`. Rows of one level and cluster are added up first.
level_products <- function(codes, values, cluster, x) {
  count <- nrow(x) / ncol(values)
  cell <- cluster * (count + 1) + codes
  first <- which(!duplicated(cell))
  values <- rowsum(values * (codes > 0L), match(cell, cell[first]), reorder = FALSE)
  products <- 0
  for (j in seq_len(ncol(values))) {
    rows <- (j - 1) * count + pmax.int(codes[first], 1L)
    products <- products + x[rows, , drop = FALSE] * values[, j]
  }
  sums <- matrix(0, max(cluster, 0L), ncol(x))
  sums[unique(cluster), ] <- rowsum(products, cluster[first], reorder = FALSE)
  sums
}

# The degrees of freedom of each eliminated kernel. `spread` is a root of the covariance that the
# dense coefficients give the levels, in units of the noise.
level_edf <- function(factor, spread) {
  variances <- row_squares(factor$root) + row_squares(spread)
  length(variances) / length(factor$ridge) - factor$ridge * effect_sums(variances, factor)
}

# Changes in the dense coefficients, with what the levels would then take up.
with_levels_refitted <- function(arrow, factor, changes) {
  if (!is.null(factor)) {
    dense <- dense_places(arrow)
    images <- fast_times(arrow, embed_basis(changes[dense, , drop = FALSE], dense, ncol(arrow)))
    changes[factor$places, ] <- -blocks_solve(factor, images[factor$places, , drop = FALSE])
  }
  changes
}

# The `gram` matrix, `b` and `yy` of the dense coefficients, once the levels are taken out.
without_levels <- function(arrow, factor, response) {
  dense <- dense_places(arrow)
  link <- blocks_times(factor$transpose, arrow[factor$places, dense, drop = FALSE])
  alone <- blocks_times(factor$transpose, response$b[factor$places])
  list(
    gram = arrow[dense, dense, drop = FALSE] - fast_cross(link),
    b = response$b[dense] - drop(crossprod(link, alone)), yy = response$yy - sum(alone^2)
  )
}

# The levels' fit to a response with the products `b`, were all else zero.
level_fit <- function(factor, b) {
  if (is.null(factor)) 0 else replace(0 * b, factor$places, blocks_solve(factor, b[factor$places]))
}

# The levels' ridges times their values in `theta`, and zero for the dense coefficients.
level_pull <- function(factor, theta) {
  ridges <- rep(factor$ridge, each = length(factor$places) / max(length(factor$ridge), 1L))
  replace(0 * theta, factor$places, ridges * theta[factor$places])
}
