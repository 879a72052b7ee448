# The examples of `sim_operator()` on periodic fields. Their inputs' spectra and their stencils are
# symmetric along each axis, so sums over waves need only those with no negative index.

# The `inputs`, the `operator` and the population `spectrum` of an example.
field_example <- function(example, n, decay, points, dimension) {
  operator <- switch(example,
    convolution = op_convolution(radius = 0.5, boundary = "periodic"),
    nonlocal = op_nonlocal(0.5, boundary = "periodic"),
    aggregation = op_aggregation(0.5, boundary = "periodic")
  )
  axes <- rep(list((seq_len(points) - 1) / points), dimension)
  stencil <- field_stencil(operator, field_lattice(axes, "points"))
  half <- rep(points / 2 + 1, dimension)
  waves <- arrayInd(seq_len(prod(half)), half) - 1
  size <- sqrt(rowSums(waves^2))
  copies <- 2^rowSums(waves > 0)
  swarm <- example == "aggregation"
  power <- exp(-decay$r * (decay_scale(size, decay$type) - decay_scale(1, decay$type)))
  power[size == 0 | size > if (swarm) points / 4 else points / 2 - 1] <- 0
  if (swarm) {
    amplitudes <- sqrt(power) / pmax(difference_gain(size, points), 1)
    power <- (0.9 * amplitudes / sum(copies * amplitudes))^2
    normal <- .Call(ffi_eigen, swarm_normal(stencil, waves, power, copies), serial_runtime())
    root <- t(t(normal$vectors) * sqrt(pmax(normal$values, 0)))
    root[1L, ] <- 0
  } else {
    gains <- stencil_transform(stencil)
    if (example == "nonlocal") gains <- sweep(gains, 2L, gains[1L, ])
    root <- t(gains * sqrt(copies * power))
  }
  folded <- pmin(seq_len(points), points + 2 - seq_len(points))
  amplitudes <- sqrt(cells_at(array(power, half), rep(list(folded), dimension)))
  inputs <- replicate(n, simplify = FALSE, {
    draws <- fft(array(rnorm(amplitudes), dim(amplitudes)))
    draws <- draws / if (swarm) Mod(draws) else sqrt(length(draws))
    swarm + Re(fft(amplitudes * draws, inverse = TRUE))
  })
  list(
    inputs = new_fields(inputs, axes), operator = operator,
    spectrum = root_spectrum(root, stencil$grid, decay, 1e-12)
  )
}

# The Fourier transform of each column of a radial stencil of half the period, with a row per wave.
# An `odd` axis multiplies the stencil by that component of y / |y|, and the transform by i.
stencil_transform <- function(stencil, odd = 0L) {
  offsets <- radial_offsets(stencil)
  shape <- radial_cells(stencil) + 1L
  cell <- drop(offsets$index %*% axis_strides(shape)) + 1L
  factor <- 1
  if (odd > 0L) factor <- offsets$index[, odd] * stencil$step / pmax(offsets$distance, 1e-300)
  columns <- matrix(0, prod(shape), length(stencil$grid) + 1L)
  for (k in 1:2) columns[cbind(cell, offsets$column + k)] <- offsets$shares[k, ] * factor
  angles <- tcrossprod(seq_len(shape[1L]) - 1) * 2 * stencil$step
  by_axis(columns[, -ncol(columns)], shape, function(x, axis) {
    2 * (if (axis == odd) sinpi(angles) else cospi(angles)) %*% x
  })
}

# The mean of g(x, s) g(x, t) for the aggregation operator, when u is 1 plus some `waves` of fixed
# `power` and uniform phases, each with so many `copies`. With b the transform along an axis, a pair
# of waves k and l adds the sum over axes of sin(k + l) b(l). Expanding that sine separates the sums
# over k and l, and only their even parts remain.
swarm_normal <- function(stencil, waves, power, copies) {
  axes <- seq_len(ncol(waves))
  sines <- sinpi(2 * waves * stencil$step)
  cosines <- cospi(2 * waves * stencil$step)
  mass <- copies * power
  drifts <- lapply(axes, stencil_transform, stencil = stencil)
  flows <- lapply(axes, function(a) sines[, a] * drifts[[a]])
  product <- function(x, y = x) crossprod(x, mass * y)
  doubled <- Reduce(`+`, lapply(axes, function(a) 2 * cosines[, a] * flows[[a]]))
  # A wave that is paired with itself would be counted twice.
  normal <- product(Reduce(`+`, flows)) - product(doubled, power * doubled)
  for (a in axes) {
    normal <- normal + sum(mass * sines[, a]^2) * product(cosines[, a] * drifts[[a]]) +
      tcrossprod(product(flows[[a]], cosines[, a]))
    for (b in axes) {
      normal <- normal + sum(mass * cosines[, a] * cosines[, b]) * product(flows[[a]], flows[[b]]) +
        product(flows[[a]], cosines[, b]) %*% product(cosines[, a], flows[[b]])
    }
  }
  normal / stencil$step^2
}
