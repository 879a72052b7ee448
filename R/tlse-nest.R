# The eigenpairs of all the kernels: their falling `values`, the `basis` of their functions, and
# each one's `owner`. Several kernels are merged by each value's share of its own kernel's total.
joint_spectrum <- function(job, moments = job$moments) {
  terms <- seq_along(job$columns)
  spectra <- lapply(terms, job_spectrum, job = job, moments = moments)
  values <- lapply(spectra, `[[`, "values")
  if (length(terms) == 1L) {
    basis <- embed_basis(spectra[[1L]]$functions, job$columns[[1L]], job$width)
    return(list(values = values[[1L]], basis = basis, owner = rep(1L, ncol(basis))))
  }
  scales <- vapply(values, sum, 1)
  basis <- do.call(cbind, lapply(terms, function(k) {
    embed_basis(spectra[[k]]$functions / sqrt(scales[k]), job$columns[[k]], job$width)
  }))
  owner <- rep(terms, lengths(values))
  values <- unlist(values) / scales[owner]
  by_size <- order(-values)
  list(values = values[by_size], basis = basis[, by_size, drop = FALSE], owner = owner[by_size])
}

# Every nested least-squares fit on the leading columns of a basis, beside the `basis` and `ridge`
# of some `others`: the `normal` matrix with those taken out; its `rank`; its triangular `factor`
# and the `effects`, valid to that rank; the sum of squares `yy` that they share; and the others'
# `profile`.
nest_fits <- function(moments, basis, others) {
  profile <- profile_out(moments, others$basis, others$ridge)
  profile$effects <- drop(crossprod(profile$whitened, moments$b))
  normal <- gram_within(moments, basis, link = profile$link)
  b <- drop(crossprod(basis, moments$b - profile$link %*% profile$effects))
  nest <- .Call(ffi_tlse_nest, normal, b, runtime())
  kept <- seq_len(nest$rank)
  list(
    normal = normal, rank = nest$rank, factor = nest$factor,
    effects = nest$effects[kept], yy = moments$yy - sum(profile$effects^2), profile = profile
  )
}

# The coefficients of the fits of each `ncomp`, a column each. Past the rank they stay the same.
nested_theta <- function(nest, basis, ncomp) {
  kept <- seq_len(min(nest$rank, max(ncomp)))
  effects <- nest$effects[kept] * outer(kept, ncomp, `<=`)
  if (length(kept)) effects <- backsolve(nest$factor, effects, length(kept))
  phi <- basis[, kept, drop = FALSE] %*% effects
  phi + nest$profile$whitened %*% (nest$profile$effects - crossprod(nest$profile$link, phi))
}

# The error that a unit coefficient on each truncated function leaves: itself, less its own fit.
unfitted_parts <- function(nest, basis, ncomp) {
  kept <- seq_len(ncol(basis)) <= ncomp
  errors <- basis[, !kept, drop = FALSE]
  if (ncomp > 0L && !all(kept)) {
    products <- nest$normal[kept, !kept, drop = FALSE]
    effects <- backsolve(nest$factor, products, ncomp, transpose = TRUE)
    errors <- errors - basis[, kept, drop = FALSE] %*% backsolve(nest$factor, effects, ncomp)
  }
  errors - nest$profile$whitened %*% crossprod(nest$profile$link, errors)
}

# Rotate the leading eigenfunctions to the axes of their singular normal matrix. Its null space then
# comes last, so the nested fit at the rank is the solution of least norm. A rotated function
# belongs to the kernel that it leans on most.
turn_spectrum <- function(spectrum, nest, ncomp) {
  kept <- seq_len(ncomp)
  turn <- symmetric_eigen(nest$normal[kept, kept, drop = FALSE])$vectors
  spectrum$basis[, kept] <- spectrum$basis[, kept, drop = FALSE] %*% turn
  spectrum$values[kept] <- crossprod(turn^2, spectrum$values[kept])
  spectrum$owner[kept] <- spectrum$owner[max.col(t(abs(turn)), "first")]
  spectrum
}

# The scalar columns, in the form that `nest_fits()` takes.
unpenalised_scalars <- function(job) {
  list(basis = job$scalar_basis, ridge = numeric(length(job$scalars)))
}

# Each eigenfunction's coefficient when it enters the fit, with its standard error. The noise is
# measured on a fit that leaves at least half the degrees of freedom.
picard_coefficients <- function(job, nest, size) {
  dof <- max(size - length(job$scalars), 2)
  kept <- seq_len(min(nest$rank, max(dof - 1, 1)))
  rss <- pmax.int(nest$yy - cumsum(nest$effects[kept]^2), 1e-15 * job$moments$yy, 1e-290)
  floor <- size * noise_floor(job)
  rss <- rss + floor
  largest <- min(length(kept), dof %/% 2)
  pivots <- diagonal(nest$factor)[kept]
  list(
    coefficients = nest$effects[kept] / pivots, se = sqrt(rss[largest] / (dof - largest)) / pivots,
    rss = rss, yy = nest$yy + floor, dof = dof
  )
}
