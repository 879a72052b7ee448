# The normal equations of a view, with weights scaled to mean 1. With fewer rows than columns, the
# weighted `rows` stand in for the `gram` matrix. It gives `gram` or `rows`; `b` and `yy`, the
# products with the response; `count`, `curves` and `groups`; `weight_scale`; and if asked, the Gram
# matrices of two `halves`. `b` is NULL unless the `response` is wanted. An environment `shared`
# keeps the Gram matrix for other responses.
view_moments <- function(view, halves = FALSE, shared = NULL, response = TRUE) {
  wide <- !is.null(view$block) && view$block$size < sum(dense_sizes(view$design$model))
  gram <- shared$gram
  moments <- over_blocks(view, block_moments, wide, halves, is.null(gram), response)
  scale <- if (moments$count > 0) moments$count / moments$weight else 1
  if (is.null(gram)) {
    gram <- scale_gram(moments$parts[[1L]], scale)
    if (halves) {
      other <- scale_gram(moments$parts[[2L]], scale)
      gram <- c(add_grams(gram, other), list(halves = list(gram, other)))
    }
    if (!is.null(shared)) shared$gram <- gram
  }
  c(
    gram, moments[c("count", "curves", "groups", "omitted", "points")],
    list(b = if (response) moments$b * scale, yy = moments$yy * scale, weight_scale = scale)
  )
}

# One block's part of the moments.
block_moments <- function(block, wide, halves, gram, response = TRUE) {
  weight <- block$weight
  used <- if (is.null(weight)) TRUE else weight > 0
  count <- if (is.null(weight)) block$size else sum(used)
  masks <- list(NULL)
  if (halves) masks <- lapply(fold_masks(block, 2L, labels = FALSE, mode = "double"), `[[`, "held")
  list(
    parts = if (gram) lapply(masks, masked_gram, block = block, wide = wide),
    b = if (response) block_adjoint(block, block$y),
    yy = drop(crossprod(block$y, if (is.null(weight)) block$y else block$y * weight)),
    count = as.double(count), weight = if (is.null(weight)) as.double(count) else sum(weight),
    curves = if (is.null(block$segments)) as.double(count) else used_curves(block, used),
    groups = count_distinct(if (isTRUE(used)) block$group else block$group[used]),
    omitted = block$omitted %||% 0, points = block$points %||% 0
  )
}

# The number of curves with a row that is used.
used_curves <- function(block, used) {
  curves <- block$curve
  if (!isTRUE(used)) curves <- curves[diff(c(0L, cumsum(used)[cumsum(block$segments)])) > 0L]
  count_distinct(curves)
}

# How many different values are not NA.
count_distinct <- function(x) sum(match(x, x) == seq_along(x) & !is.na(x))

# The `gram` matrix of a block, or its `rows` if it is `wide`, with its weights times a `mask`.
masked_gram <- function(mask, block, wide) {
  weight <- if (is.null(mask)) block$weight else as.double(mask)
  if (!is.null(mask) && !is.null(block$weight)) weight <- weight * block$weight
  if (!wide) {
    return(list(gram = block_gram(block, weight)))
  }
  if (is.null(weight)) {
    return(list(rows = block_rows(block, seq_len(block$size))))
  }
  rows <- block_rows(block, which(weight > 0))
  list(rows = rows * rep(sqrt(weight[weight > 0]), each = nrow(rows)))
}

# Arithmetic on Gram matrices, however they are held. `gram_times()` is `A %*% x`. `gram_within()`
# is `t(x) %*% A[columns, columns] %*% x`, where a vector `x` stands for a diagonal matrix. The
# columns are consecutive, and the product of `link` with its transpose is first taken off A.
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
