# Periodic PDEs solved in plain R and with no use of the package: Fourier derivatives, a fine
# midpoint rule for the kernel's transform, and fourth-order Runge-Kutta or Euler steps.

# The right side of du/dt on n points of a period, for a kernel on [0, radius].
pde_rate <- function(kind, kernel, radius, n, period, diffusion = 0) {
  k <- 2 * pi / period * ((seq_len(n) - 1 + n %/% 2) %% n - n %/% 2)
  s <- (seq_len(1000) - 0.5) * radius / 1000
  transform <- function(wave) drop(wave(outer(k, s)) %*% kernel(s)) * radius / 1000
  multiply <- function(symbol, u) Re(mvfft(symbol * mvfft(u), inverse = TRUE)) / n
  if (kind == "nonlocal") {
    symbol <- transform(function(a) 2 * cos(a) - 2) - diffusion * k^2
    return(function(u) multiply(symbol, u))
  }
  drift <- -2i * transform(sin)
  function(u) multiply(1i * k, u * multiply(drift, u)) - multiply(diffusion * k^2, u)
}

solver_step <- function(u, rate, dt, euler) {
  k1 <- rate(u)
  if (euler) {
    return(u + dt * k1)
  }
  k2 <- rate(u + dt / 2 * k1)
  k3 <- rate(u + dt / 2 * k2)
  u + dt / 6 * (k1 + 2 * k2 + 2 * k3 + rate(u + dt * k3))
}

# Snapshots of several trajectories from smooth, positive, random starts, whose logarithms have
# about `modes` waves per period and the standard deviation `contrast`.
solve_pde <- function(kind, kernel, radius = 1, n = 200, period = 4, times = seq(0, 0.4, 0.02),
                      trajectories = 4, diffusion = 0, modes = 8, contrast = 0.4, substeps = 4,
                      euler = FALSE) {
  x <- (seq_len(n) - 1) * period / n
  angle <- outer(2 * pi * x / period, seq_len(2 * modes))
  draw <- function() matrix(rnorm(ncol(angle) * trajectories), ncol(angle))
  size <- exp(-(seq_len(2 * modes) / modes)^2)
  size <- contrast * size / sqrt(sum(size^2))
  u <- exp(cos(angle) %*% (size * draw()) + sin(angle) %*% (size * draw()))
  rate <- pde_rate(kind, kernel, radius, n, period, diffusion)
  snapshots <- list(t(u))
  for (dt in diff(times) / substeps) {
    for (step in seq_len(substeps)) u <- solver_step(u, rate, dt, euler)
    snapshots <- c(snapshots, list(t(u)))
  }
  list(
    u = do.call(rbind, snapshots), x = x, times = rep(times, each = trajectories),
    groups = rep(seq_len(trajectories), length(times))
  )
}

# The pairs of a solution, observed with noise of some share of its root mean square.
observe_pde <- function(solution, noise = 0) {
  size <- sqrt(mean(solution$u^2, na.rm = TRUE))
  u <- solution$u + rnorm(length(solution$u), sd = noise * size)
  snapshot_pairs(curves(u, solution$x), solution$times, groups = solution$groups)
}

# The relative error in L2(rho) of a kernel's values, with rho from the clean solution.
pde_error <- function(estimate, kernel, solution, kind) {
  h <- solution$x[2]
  lags <- seq_along(estimate) - 1
  weights <- c(0.5, rep(1, length(lags) - 2), 0.5)
  some <- solution$u[round(seq(1, nrow(solution$u), length.out = 12)), ]
  mass <- colMeans(dense_operator(some, kind, lags, h, "periodic")^2) / weights
  sqrt(sum(mass * (estimate - kernel(lags * h))^2) / sum(mass * kernel(lags * h)^2))
}

# The error of the kernel from noisy snapshots of u_tt = R[u], with some waves on n points.
wave_error <- function(times, noise, n = 100, waves = 12) {
  kernel <- function(s) 20 * sin(pi * s)^2
  x <- (seq_len(n) - 1) * 4 / n
  k <- pi / 2 * seq_len(waves)
  s <- (1:1000 - 0.5) / 1000
  frequency <- sqrt(drop((2 - 2 * cos(outer(k, s))) %*% kernel(s)) / 1000)
  u <- cos(outer(times, frequency)) %*% (sin(outer(k, x) + k^2) / sqrt(k))
  pairs <- snapshot_pairs(curves(u + rnorm(length(u), sd = noise), x), times, order = 2)
  fit <- learn_kernel(pairs$u, pairs$f, op_nonlocal(1, "periodic"))
  pde_error(coef(fit), kernel, list(u = u, x = x), "nonlocal")
}

# The wave numbers of a periodic grid, as an array for each axis.
grid_waves <- function(shape, period) {
  Map(seq_along(shape), shape, rep_len(period, length(shape)), f = function(axis, n, period) {
    2 * pi / period * ((slice.index(array(0, shape), axis) - 1 + n %/% 2) %% n - n %/% 2)
  })
}

# The right side of du/dt in two or three dimensions, from the radial kernel's Hankel transform.
movie_rate <- function(kind, kernel, radius, shape, period, diffusion = 0) {
  k <- grid_waves(shape, period)
  size <- sqrt(Reduce(`+`, lapply(k, `^`, 2)))
  s <- (seq_len(200) - 0.5) * radius / 200
  d <- length(shape)
  # The mean over a sphere of cos(k.y) for order 0, and of sin(k.y) times the cosine for order 1.
  transform <- function(order) {
    sizes <- seq(0, max(size), length.out = 400)
    a <- pmax(outer(sizes, s), 1e-10)
    wave <- if (d == 2) besselJ(a, order) else sqrt(pi / 2 / a) * besselJ(a, order + 0.5)
    shell <- 2 * (d - 1) * pi * s^(d - 1) * radius / 200
    array(splinefun(sizes, wave %*% (kernel(s) * shell))(size), shape)
  }
  back <- function(z) Re(fft(z, inverse = TRUE)) / length(z)
  if (kind != "aggregation") {
    symbol <- transform(0)
    symbol <- symbol - (kind == "nonlocal") * symbol[1] - diffusion * size^2
    return(function(u) back(symbol * fft(u)))
  }
  drift <- -1i * transform(1) / pmax(size, 1e-10)
  function(u) {
    waves <- fft(u)
    flux <- lapply(k, function(k) 1i * k * fft(u * back(k * drift * waves)))
    back(Reduce(`+`, flux) - diffusion * size^2 * waves)
  }
}

# Movies from positive random starts with a mean of `level`. The logarithm of each has the standard
# deviation `contrast`, and waves whose sizes follow the function `sizes` of the waves per period.
solve_movie <- function(kind, kernel, radius = 1, shape = c(32, 32), period = 4,
                        times = seq(0, 1, 0.05), trajectories = 2, diffusion = 0,
                        sizes = function(k) exp(-(k / 4)^2), contrast = 0.4, level = 1,
                        substeps = 1, euler = FALSE) {
  rate <- movie_rate(kind, kernel, radius, shape, period, diffusion)
  cycles <- sqrt(Reduce(`+`, lapply(grid_waves(shape, period), `^`, 2))) * period[1] / (2 * pi)
  advance <- function(u, gap) {
    for (step in seq_len(substeps)) u <- solver_step(u, rate, gap / substeps, euler)
    u
  }
  frames <- lapply(seq_len(trajectories), function(run) {
    waves <- fft(array(rnorm(cycles), shape)) * replace(sizes(cycles), 1, 0)
    start <- Re(fft(waves, inverse = TRUE))
    start <- exp(contrast * start / sd(start))
    Reduce(advance, diff(times), level * start / mean(start), accumulate = TRUE)
  })
  axes <- Map(function(n, period) (seq_len(n) - 1) * period / n, shape, period)
  list(
    u = as_fields(do.call(c, frames), axes), times = rep(times, trajectories),
    groups = rep(seq_len(trajectories), each = length(times))
  )
}

# The pairs of a movie with noise of some share of its mean, and their Laplacian by differences.
observe_movie <- function(movie, noise = 0) {
  axes <- attr(movie$u, "axes")
  size <- noise * mean(abs(movie$u[[1]]), na.rm = TRUE)
  seen <- as_fields(lapply(movie$u, function(u) u + rnorm(u, sd = size)), axes)
  pairs <- snapshot_pairs(seen, movie$times, groups = movie$groups)
  pairs$diffusion <- as_fields(lapply(pairs$u, function(u) {
    Reduce(`+`, lapply(seq_along(axes), function(axis) {
      place <- slice.index(u, axis) - 1
      stride <- prod(dim(u)[seq_len(axis - 1)])
      moved <- function(by) u[c(seq_along(u) + ((place + by) %% dim(u)[axis] - place) * stride)]
      (moved(1) + moved(-1) - 2 * u) / diff(axes[[axis]][1:2])^2
    }))
  }), axes)
  pairs
}
