# Dense linear algebra.

# `a %*% b`, `crossprod(a, b)` and `rowSums(x^2)` for large matrices: R's own are many times slower,
# the first two under its reference BLAS.
fast_times <- function(a, b) .Call(ffi_product, a, b, FALSE, serial_runtime())

fast_cross <- function(a, b = a) .Call(ffi_product, a, b, TRUE, serial_runtime())

row_squares <- function(x) .Call(ffi_row_squares, x)

# The diagonal of a square matrix, and the matrix with a vector added to it.
diagonal <- function(x) x[seq.int(1, by = dim(x)[1L] + 1, length.out = dim(x)[1L])]

add_diagonal <- function(x, values) {
  at <- seq.int(1, by = nrow(x) + 1, length.out = nrow(x))
  x[at] <- x[at] + values
  x
}

# The Cholesky `factor` of gram + diag(ridge), and that factor's `inverse`.
ridge_factor <- function(gram, ridge) {
  .Call(ffi_ridge_factor, gram, ridge, serial_runtime()) %||% stop_input(
    "data", "has terms that are collinear to within rounding error.",
    "Subtract any huge offset from the curves, or drop a term that repeats another."
  )
}

# As `eigen()` of a symmetric matrix, but it can be interrupted.
symmetric_eigen <- function(x) .Call(ffi_eigen, x, serial_runtime())

# A matrix R with R R' = x, and as many columns as x has rank. Small variances count as large ones.
covariance_root <- function(x) {
  scale <- sqrt(pmax.int(diagonal(x), 1e-300))
  scale * .Call(ffi_semidefinite_root, x / tcrossprod(scale), serial_runtime())
}

scale_columns <- function(x, scale) x * rep.int(scale, rep.int(nrow(x), length(scale)))

# Put a basis for some columns among all the columns.
embed_basis <- function(basis, columns, width) {
  whole <- matrix(0, width, ncol(basis))
  whole[columns, ] <- basis
  whole
}

# Some columns of the identity matrix.
unit_columns <- function(columns, width) {
  units <- numeric(width * length(columns))
  units[columns + width * (seq_along(columns) - 1)] <- 1
  `dim<-`(units, c(width, length(columns)))
}

# The inverse of a penalised Gram matrix's Cholesky factor. A ridge at the level of rounding error
# lets through columns that are barely independent.
inverse_factor <- function(gram, ridge) {
  rounding <- 1e-15 * length(ridge) * diagonal(gram) * (ridge == 0)
  ridge_factor(gram, ridge + rounding)$inverse
}

symmetric_inverse <- function(x) fast_cross(t(ridge_factor(x, numeric(nrow(x)))$inverse))

# A solution of a x = b, which is zero for each column of `a` that the others give.
solve_semidefinite <- function(a, b) {
  scale <- 1 / sqrt(pmax.int(diagonal(a), 1e-280))
  # chol() warns whenever the rank falls short.
  root <- suppressWarnings(chol(a * tcrossprod(scale), pivot = TRUE, tol = 1e-14))
  rank <- attr(root, "rank")
  kept <- attr(root, "pivot")[seq_len(rank)]
  x <- 0 * b
  if (rank > 0L) {
    half <- backsolve(root, (b * scale)[kept, , drop = FALSE], rank, transpose = TRUE)
    x[kept, ] <- backsolve(root, half, rank) * scale[kept]
  }
  x
}
