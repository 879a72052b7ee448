# The root of a penalty that is not spectral. The kernel's values are `null %*% a + L %*% c`, and
# the penalty is `sum(c^2)`. L has `rank` columns; `times` and `cross` multiply by it and by L'.
penalty_root <- function(penalty, grid, weights) {
  switch(penalty$kind,
    l2 = diagonal_root(1 / sqrt(weights)),
    sobolev = sobolev_root(penalty$order, grid, weights),
    rkhs = rkhs_root(penalty$kernel, penalty$range, grid),
    stop_damaged("penalty")
  )
}

# A root that leaves nothing unpenalised.
new_root <- function(size, rank, times, cross) {
  list(rank = rank, null = matrix(0, size, 0L), times = times, cross = cross)
}

diagonal_root <- function(scale) {
  product <- function(x) scale * x
  new_root(length(scale), length(scale), product, product)
}

# A root held as a recursion of src/penalty.h, whose inputs enter at the last `rank` points.
recursive_root <- function(steps, rank) {
  new_root(
    ncol(steps), rank,
    times = function(x) .Call(ffi_recursion_times, steps, rank, as.matrix(x)),
    cross = function(x) .Call(ffi_recursion_cross, steps, rank, as.matrix(x))
  )
}

stored_root <- function(factor) {
  new_root(
    nrow(factor), ncol(factor),
    times = function(x) factor %*% x, cross = function(x) crossprod(factor, x)
  )
}

# The root of a Sobolev penalty. The null space is orthonormal under the weights. Summation alone
# would pin the kernel at its left end, so L is made orthogonal to the null space: it is then
# smaller, and treats both ends alike.
sobolev_root <- function(order, grid, weights) {
  free <- min(order, length(grid))
  powers <- outer((grid - mean(grid)) / grid_span(grid), seq_len(free) - 1L, "^")
  null <- qr.Q(qr(sqrt(weights) * powers, tol = 0)) / sqrt(weights)
  dual <- weights * null
  summed <- recursive_root(.Call(ffi_sobolev_steps, grid, order), length(grid) - free)
  list(
    rank = summed$rank, null = null,
    times = function(x) {
      values <- summed$times(x)
      values - null %*% crossprod(dual, values)
    },
    cross = function(x) summed$cross(x - dual %*% crossprod(null, x))
  )
}

# The root of an RKHS penalty, for a `kernel` that is a function or the name of one.
rkhs_root <- function(kernel, range, grid) {
  if (is.function(kernel)) {
    return(stored_root(custom_factor(kernel, grid)))
  }
  range <- range %||% (grid_span(grid) / 5)
  matern <- function(states) {
    recursive_root(.Call(ffi_matern_steps, grid, states, range), length(grid))
  }
  switch(kernel,
    matern12 = ,
    exponential = matern(1L),
    matern32 = matern(2L),
    matern52 = matern(3L),
    brownian = brownian_root(grid),
    gaussian = stored_root(.Call(
      ffi_pivoted_factor, rep(1, length(grid)), function(j) exp(-0.5 * ((grid - grid[j]) / range)^2)
    )),
    stop_damaged("penalty")
  )
}

# The Brownian root: the first-order Sobolev recursion, started at the origin.
brownian_root <- function(grid) {
  steps <- .Call(ffi_sobolev_steps, c(min(0, grid[1L]), grid), 1L)
  recursive_root(steps[, -1L, drop = FALSE], length(grid) - (grid[1L] <= 0))
}

# Factor the matrix of a user's kernel function.
custom_factor <- function(kernel, grid) {
  diagonal <- call_rkhs_kernel(kernel, grid, grid)
  column <- function(j) call_rkhs_kernel(kernel, grid, rep(grid[j], length(grid)))
  factor <- .Call(ffi_pivoted_factor, diagonal, column)
  check_custom_factor(factor, diagonal, kernel, grid)
  factor
}

# Evaluate a user's kernel function, and check what it returns.
call_rkhs_kernel <- function(kernel, s, t) {
  remedy <- "Give `pen_rkhs()` a function of two vectors that returns a finite number per pair."
  values <- withCallingHandlers(kernel(s, t), error = function(error) {
    stop_input("kernel", paste("failed on the grid:", conditionMessage(error)), remedy)
  })
  if (!is.numeric(values) || length(values) != length(s)) {
    stop_input(
      "kernel", sprintf("returned %s for %d pairs of points.", describe(values), length(s)),
      paste(remedy, "Use `pmin()` and `pmax()` in place of `min()` and `max()`.")
    )
  }
  if (!all(is.finite(values))) {
    at <- which(!is.finite(values))[1L]
    stop_input("kernel", sprintf("is %s at s = %g, t = %g.", values[at], s[at], t[at]), remedy)
  }
  as.double(values)
}

# Refuse a kernel function that is no covariance. Pivoting reads few columns, so the factor is
# compared with others, spread over the grid. Only a positive semi-definite matrix can be
# reproduced.
check_custom_factor <- function(factor, diagonal, kernel, grid) {
  probes <- round(seq(1, length(grid), length.out = min(length(grid), 200L)))
  s <- rep(grid, length(probes))
  t <- rep(grid[probes], each = length(grid))
  columns <- call_rkhs_kernel(kernel, s, t)
  tolerance <- 1e-7 * max(abs(diagonal), abs(columns))
  remedy <- "Give `pen_rkhs()` a covariance function, or the name of a family."
  if (max(abs(columns - call_rkhs_kernel(kernel, t, s))) > tolerance) {
    stop_input("kernel", "is not symmetric: k(s, t) differs from k(t, s).", remedy)
  }
  reproduced <- tcrossprod(factor, factor[probes, , drop = FALSE])
  misfit <- c(columns - reproduced, diagonal - rowSums(factor^2))
  if (!isTRUE(max(abs(misfit)) <= tolerance)) {
    stop_input("kernel", "is not positive semi-definite on the grid.", remedy)
  }
  if (ncol(factor) == 0L) {
    stop_input("kernel", "is zero on the whole grid, so it allows no estimate but zero.", remedy)
  }
}

# A root from `penalty_root()` as a basis, less the directions that no row can see.
visible_basis <- function(root, moments, columns) {
  if (isTRUE(ncol(moments$rows) < root$rank)) {
    root$times(seen_directions(root, moments$rows[columns, , drop = FALSE]))
  } else {
    root$times(diag(root$rank))
  }
}

# The same for a diagonal root, whose `scale` stays a vector if every direction is seen.
visible_diagonal <- function(scale, moments, columns) {
  few <- isTRUE(ncol(moments$rows) < length(scale))
  if (few) visible_basis(diagonal_root(scale), moments, columns) else scale
}

# An orthonormal basis of the root's coefficients that the rows see, beyond rounding error.
seen_directions <- function(root, rows) {
  decomposed <- qr(root$cross(rows), LAPACK = TRUE)
  sizes <- abs(diag(decomposed$qr))
  qr.qy(decomposed, diag(1, root$rank, max(sum(sizes > 1e-10 * sizes[1L]), 1L)))
}
