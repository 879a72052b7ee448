# Operators on periodic fields, and the peer that makes one column per radius by FFT. Cells have a
# side of 1 / radius, so the kernels of bench/problems.R span the radius.

# The offsets from the origin of a periodic lattice, in cells: a list with an array for each axis.
lattice_offsets <- function(shape) {
  lapply(seq_along(shape), function(axis) {
    (slice.index(array(0, shape), axis) - 1 + shape[axis] %/% 2) %% shape[axis] - shape[axis] %/% 2
  })
}

lattice_distances <- function(shape) sqrt(Reduce(`+`, lapply(lattice_offsets(shape), `^`, 2)))

# A list of Gaussian fields of unit variance, with a `correlation` at each distance in cells.
gaussian_fields <- function(n, shape, correlation, white = stats::rnorm) {
  gain <- sqrt(pmax(Re(stats::fft(correlation(lattice_distances(shape)))), 0))
  lapply(seq_len(n), function(i) {
    waves <- stats::fft(array(white(prod(shape)), shape))
    Re(stats::fft(waves * gain, inverse = TRUE)) / prod(shape)
  })
}

# Correlations of a distance, for any array of them.
matern_at <- function(range) function(r) (1 + sqrt(3) * r / range) * exp(-sqrt(3) * r / range)
gaussian_at <- function(range) function(r) exp(-r^2 / (2 * range^2))


field_inputs <- list(
  matern = matern_at(3), gaussian = gaussian_at(2), rough = function(r) exp(-r / 5),
  smooth = matern_at(6)
)

# The last has a tenth of its variance at long range, which near neighbours hardly predict.
field_noises <- list(
  normal = function(n, shape) gaussian_fields(n, shape, function(r) r == 0),
  t2.5 = function(n, shape) {
    gaussian_fields(n, shape, function(r) r == 0, function(n) stats::rt(n, 2.5))
  },
  exponential = function(n, shape) gaussian_fields(n, shape, function(r) exp(-r / 4)),
  blurred = function(n, shape) gaussian_fields(n, shape, gaussian_at(2)),
  patchy = function(n, shape) {
    gaussian_fields(n, shape, function(r) 0.9 * (r == 0) + 0.1 * gaussian_at(5)(r))
  }
)

#' The dense design of a radial operator on periodic fields, by FFT
#'
#' @param u List of arrays.
#' @param operator String: "convolution", "nonlocal" or "aggregation".
#' @param radius Whole number of cells.
#' @return Matrix with a row per cell, and a column of g for each multiple of the spacing.
fft_design <- function(u, operator, radius) {
  shape <- dim(u[[1]])
  cells <- prod(shape)
  distance <- lattice_distances(shape)
  weights <- trapezoid(0:radius / radius)
  back <- function(waves) Re(stats::fft(waves, inverse = TRUE))
  spectra <- lapply(u, stats::fft)
  if (operator == "aggregation") {
    directions <- lapply(lattice_offsets(shape), `/`, pmax(distance, 1))
    numbers <- array(seq_len(cells), shape)
    moved <- function(axis, by) {
      index <- slice.index(numbers, axis)
      c(numbers + ((index - 1 + by) %% shape[axis] + 1 - index) * prod(shape[seq_len(axis - 1)]))
    }
    ahead <- lapply(seq_along(shape), function(axis) as.integer(moved(axis, 1)))
    behind <- lapply(seq_along(shape), function(axis) as.integer(moved(axis, -1)))
  }
  vapply(0:radius, function(k) {
    ring <- pmax(1 - abs(distance - k), 0) * (distance <= radius)
    ring <- ring / (radius^length(shape) * weights[k + 1] * cells)
    if (operator == "nonlocal") ring[1] <- -sum(ring[-1])
    if (operator != "aggregation") {
      gain <- stats::fft(ring)
      return(unlist(lapply(spectra, function(waves) back(waves * gain))))
    }
    gains <- lapply(directions, function(direction) stats::fft(ring * direction * radius / 2))
    unlist(Map(u, spectra, f = function(field, waves) {
      Reduce(`+`, Map(gains, ahead, behind, f = function(gain, ahead, behind) {
        flux <- field * back(waves * gain)
        flux[ahead] - flux[behind]
      }))
    }))
  }, numeric(cells * length(u)))
}

# The FFT peer's kernel.
peer_fft <- function(problem) {
  design <- fft_design(as.list(problem$u), problem$kind, problem$radius)
  peer_dense(design, unlist(problem$f, use.names = FALSE), problem$grid)
}

#' Draw the inputs of an operator on fields
#'
#' @param kind,input Strings: the operator, and a name in `field_inputs`.
#' @param radius,n,shape Whole numbers: the radius in cells, and the count and the shape of fields.
#' @return A list. `rho` holds the quadrature weights of the exploration measure.
field_problem <- function(kind, input, radius, n = 4, shape = c(64, 64)) {
  u <- gaussian_fields(n, shape, field_inputs[[input]])
  if (kind == "aggregation") u <- lapply(u, function(field) exp(field / 2))
  design <- fft_design(u, kind, radius)
  grid <- 0:radius / radius
  list(
    kind = kind, radius = radius, grid = grid, design = design,
    u = as_fields(u, lapply(shape, function(size) seq_len(size) / radius)),
    operator = switch(kind,
      convolution = op_convolution(radius = 1, boundary = "periodic"),
      nonlocal = op_nonlocal(1, "periodic"), aggregation = op_aggregation(1, "periodic")
    ),
    rho = trapezoid(grid) * colSums(design^2)
  )
}

# The problem with the outputs `f` of a `kernel`, under `noise` of `level` times their spread.
with_outputs <- function(problem, kernel, noise, level = 0.3) {
  problem$truth <- kernel(problem$grid)
  clean <- drop(problem$design %*% (trapezoid(problem$grid) * problem$truth))
  shape <- dim(problem$u[[1]])
  errors <- unlist(field_noises[[noise]](length(problem$u), shape))
  noisy <- clean + level * stats::sd(clean) * errors
  arrays <- lapply(split(noisy, rep(seq_along(problem$u), each = prod(shape))), array, shape)
  problem$f <- as_fields(unname(arrays), attr(problem$u, "axes"))
  problem
}

# Kernels that played no part in setting anything.
fresh_kernels <- list(
  moffat = function(s) (1 + 25 * s^2)^-2, tent = function(s) 1 - s,
  morse = function(s) (2 * exp(-8 * s) - exp(-2 * s)) * (1 - s^4),
  ring = function(s) 1 / (1 + (8 * (s - 0.55))^4)
)
