# Operators on fields by their definitions, slowly.

# An array read at x + offset, with what the boundary puts beyond its edges.
slow_shift <- function(u, offset, boundary) {
  indices <- Map(function(size, by) {
    at <- seq_len(size) + by
    if (boundary == "periodic") (at - 1) %% size + 1 else ifelse(at >= 1 & at <= size, at, NA)
  }, dim(u), offset)
  shifted <- do.call(`[`, c(list(u), indices))
  if (boundary == "zero") shifted[is.na(Reduce(outer, indices))] <- 0
  shifted
}

# A radial operator of one array, for a kernel's `values` on the multiples of the finest step.
slow_radial <- function(u, steps, kind, radius, values, boundary) {
  offsets <- as.matrix(expand.grid(lapply(floor(radius / steps + 1e-9), function(n) -n:n)))
  shift <- function(by) slow_shift(u, by, boundary)
  total <- 0
  for (i in seq_len(nrow(offsets))) {
    y <- offsets[i, ]
    r <- sqrt(sum((y * steps)^2))
    if (r > radius + 1e-9 || r == 0 && kind != "convolution") next
    g <- if (kind == "convolution") shift(-y) else if (kind == "nonlocal") shift(y) - u else 0
    for (a in which(y != 0 & kind == "aggregation")) {
      e <- as.double(seq_along(y) == a)
      change <- shift(e) * shift(e - y) - shift(-e) * shift(-e - y)
      g <- g + y[a] * steps[a] / r * change / (2 * steps[a])
    }
    total <- total + approx((seq_along(values) - 1) * min(steps), values, r, rule = 2)$y * g
  }
  unname(total * prod(steps))
}

radial_operator <- function(kind, radius, ...) {
  switch(kind,
    convolution = op_convolution(radius = radius, ...),
    nonlocal = op_nonlocal(radius, ...),
    aggregation = op_aggregation(radius, ...)
  )
}

# Periodic Gaussian fields of unit variance, with a correlation of about `range` cells.
random_fields <- function(count, shape, range = 1, steps = rep(1, length(shape))) {
  waves <- lapply(shape, function(n) (2 * pi * pmin(1:n - 1, n - 1:n + 1) / n)^2)
  gain <- (1 + range^2 * Reduce(function(a, b) outer(a, b, `+`), waves))^-1
  arrays <- lapply(seq_len(count), function(i) {
    Re(fft(fft(array(rnorm(prod(shape)), shape)) * gain, inverse = TRUE)) /
      sqrt(prod(shape) * sum(gain^2))
  })
  as_fields(arrays, Map(function(n, step) (seq_len(n) - 1) * step, shape, steps))
}
