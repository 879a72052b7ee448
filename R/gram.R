# Arithmetic on a Gram matrix A, held as a list of its `gram`, which may be an arrow, or its `rows`.

scale_gram <- function(a, scale) {
  if (scale == 1) {
    return(a)
  }
  if (is.null(a$gram)) list(rows = a$rows * sqrt(scale)) else list(gram = a$gram * scale)
}

add_grams <- function(a, b) {
  if (is.null(a$gram)) list(rows = cbind(a$rows, b$rows)) else list(gram = a$gram + b$gram)
}

gram_times <- function(a, x) {
  if (is_arrow(a$gram)) {
    return(arrow_times(a$gram, as.matrix(x)))
  }
  .Call(ffi_gram_times, a, x, serial_runtime())
}

# x' A[columns, columns] x, where a vector `x` stands for a diagonal matrix. The columns are
# consecutive, and the product of `link` with its transpose is first taken off A.
gram_within <- function(a, x, columns = NULL, link = NULL) {
  if (is_arrow(a$gram)) {
    if (is.null(columns)) {
      explained <- if (is.null(link)) 0 else fast_cross(fast_cross(link, x))
      return(fast_cross(x, arrow_times(a$gram, x)) - explained)
    }
    a <- list(gram = a$gram[columns, columns, drop = FALSE])
    columns <- NULL
  }
  .Call(ffi_gram_within, a, x, columns, link, serial_runtime())
}

gram_diagonal <- function(a) {
  if (is.null(a$gram)) row_squares(a$rows) else a$gram[diagonal_places(a$gram)]
}

diagonal_places <- function(gram) {
  size <- nrow(gram)
  if (is_arrow(gram)) arrow_diagonal(gram) else seq.int(1, by = size + 1, length.out = size)
}

# What is needed to take some columns out of the normal equations. It gives two matrices like
# `basis`: `whitened`, whose product with `b` gives those columns' effects, and `link`, whose
# product with its transpose is what they explain of the Gram matrix.
profile_out <- function(moments, basis, ridge = numeric(ncol(basis))) {
  images <- gram_times(moments, basis)
  inverse <- ridge_factor(crossprod(basis, images), ridge)$inverse
  list(whitened = basis %*% inverse, link = images %*% inverse)
}

# The scalar columns that are not combinations of earlier ones.
independent_scalars <- function(moments, squares) {
  columns <- seq_along(squares)
  kept <- columns[squares > 0]
  if (length(kept) > 1L) gram <- gram_within(moments, rep(1, length(columns)), columns)
  while (length(kept) > 1L) {
    scaled <- cov2cor(gram[kept, kept])
    rank <- .Call(ffi_tlse_nest, scaled, numeric(length(kept)), serial_runtime())$rank
    if (rank == length(kept)) break
    kept <- kept[-(rank + 1L)]
  }
  kept
}

# The numerical rank of some columns that are not zero. One counts if the others leave over a
# millionth of its norm: the square of anything less is lost in a Gram matrix's rounding.
gram_rank <- function(moments, columns) {
  scale <- 1 / sqrt(gram_diagonal(moments)[columns])
  square <- if (is.null(moments$gram) && ncol(moments$rows) < length(columns)) {
    fast_cross(moments$rows[columns, , drop = FALSE] * scale)
  } else {
    gram_within(moments, replace(numeric(max(columns)), columns, scale), seq_len(max(columns)))
  }
  tolerance <- 1e-12 * max(diagonal(square))
  # chol() warns whenever the rank falls short.
  attr(suppressWarnings(chol(square, pivot = TRUE, tol = tolerance)), "rank")
}

# A basis of some directions whose effects on the rows are orthonormal.
orthonormal_directions <- function(moments, x) {
  if (ncol(x) == 0L) {
    return(x)
  }
  gram <- gram_within(moments, x)
  scale <- (diagonal(gram) > 0) / sqrt(pmax.int(diagonal(gram), 1e-280))
  axes <- symmetric_eigen(gram * tcrossprod(scale))
  kept <- axes$values > 1e-11
  x %*% scale_columns(scale * axes$vectors[, kept, drop = FALSE], 1 / sqrt(axes$values[kept]))
}
