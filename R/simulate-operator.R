#' Simulate inputs and outputs of an operator
#'
#' Draws pairs \eqn{f = R_\phi[u] + \varepsilon}{f = R[u] + noise} for Examples 2.5 to 2.7 of Zhang,
#' Wang and Lu. The inputs are random Fourier series of period 1, so the population spectrum of the
#' discretised operator is known exactly.
#'
#' | `example` | Kernel on | Inputs |
#' | --- | --- | --- |
#' | `"convolution"` | \eqn{[0, 1]} | \eqn{\sum_j X_j \cos(2 \pi j x)}, with normal \eqn{X_j} |
#' | `"nonlocal"` | \eqn{[0, 1/2]} | The same |
#' | `"aggregation"` | \eqn{[0, 1/2]} | Densities \eqn{1 + \sum_j A_j \cos(2 \pi j x + U_j)} |
#'
#' For the convolution, \eqn{X_j} has variance \eqn{4 l_j}, and each \eqn{l_j} is a double
#' eigenvalue: \eqn{j^{-2r}} or \eqn{e^{-2r (j - 1)}}, so that `r` is the rate in the sorted index.
#' In the other two examples the amplitudes follow the decay, and the eigenvalues follow it up to
#' the factors `a` and `b` in `spectrum$decay`. The phases \eqn{U_j} are uniform. Their measure
#' \eqn{\rho} vanishes at \eqn{s = 0}, so the eigenfunctions and the kernel can be large near it.
#'
#' In two or three dimensions every kernel is radial, on \eqn{[0, 1/2]}. The inputs are sums over
#' all the wave vectors \eqn{k}, with \eqn{|k|} in place of \eqn{j} and uniform phases, and the
#' eigenvalues follow the decay up to those factors.
#'
#' @inheritSection sim_flr Smoothness
#' @inheritParams sim_flr
#' @param example String: the operator.
#' @param noise String: the distribution of the independent errors at the grid points.
#' @param sigma Number: the level of the white noise, at least 0. Each point has variance
#'   `sigma^2 * points^dimension`, for either distribution.
#' @param points Whole number: the number of grid points in one period: even, from 8 to 4096. On
#'   fields the most is 512 along each of two axes, or 96 along each of three.
#' @param dimension Whole number: 1 for curves, or 2 or 3 for [fields][as_fields()].
#' @return A list of class `funkern_simulation`: the curves or fields `u` and `f`, the `operator`,
#'   the noiseless outputs `mean`, the true kernel `truth` as a curve, the population `spectrum`,
#'   and `beta`, `noise` and `sigma`.
#' @inherit minimax_rate references
#' @seealso [sim_flr()], [rate_study()]
#' @examples
#' sim <- sim_operator(50, "nonlocal", beta = 2)
#' sim
#' fit <- learn_kernel(sim$u, sim$f, sim$operator, method = "tlse", spectrum = sim$spectrum)
#' tuning(fit)$ncomp
#'
#' plot(sim_operator(4, "aggregation", dimension = 2)$u)
#' @export
sim_operator <- function(n, example = c("convolution", "nonlocal", "aggregation"), beta = 1,
                         r = NULL, decay = c("polynomial", "exponential"),
                         noise = c("gaussian", "logistic"), sigma = 0.1,
                         points = c(128, 64, 24)[dimension], dimension = 1) {
  check_required(n)
  dimension <- check_number(dimension, "dimension", 1, 3, whole = TRUE)
  n <- check_simulation_size(n, points, dimension)
  if (points %% 2 != 0) stop_input("points", "must be even.", "Add or remove one.")
  example <- check_choice(example, "example", c("convolution", "nonlocal", "aggregation"))
  beta <- check_number(beta, "beta", 0, open = TRUE)
  decay <- simulated_decay(decay, r)
  noise <- check_choice(noise, "noise", c("gaussian", "logistic"))
  sigma <- check_number(sigma, "sigma", 0)
  model <- if (dimension > 1L) {
    field_example(example, n, decay, points, dimension)
  } else {
    switch(example,
      convolution = convolution_example(n, decay, points),
      nonlocal = nonlocal_example(n, decay, points),
      aggregation = aggregation_example(n, decay, points)
    )
  }
  grid <- (seq_len(points) - 1) / points
  u <- if (dimension > 1L) model$inputs else new_curves(model$inputs, grid)
  truth <- smooth_kernel(model$spectrum, beta)
  mean <- apply_operator(model$operator, u, c(curve_values(truth)))
  level <- sigma * sqrt(points^dimension)
  add_noise <- function(values) {
    values + switch(noise,
      gaussian = rnorm(length(values), sd = level),
      logistic = rlogis(length(values), scale = level * sqrt(3) / pi)
    )
  }
  f <- if (dimension > 1L) {
    new_fields(lapply(field_arrays(mean), add_noise), field_axes(u))
  } else {
    new_curves(add_noise(curve_values(mean)), grid)
  }
  new_simulation(
    u = u, f = f, operator = model$operator, mean = mean, truth = truth, spectrum = model$spectrum,
    beta = beta, noise = noise, sigma = sigma
  )
}

#' The inputs, the operator and the population spectrum of Example 2.5
#'
#' @param n,points Whole numbers.
#' @param decay List with the `type` and the rate `r`.
#' @noRd
convolution_example <- function(n, decay, points) {
  levels <- decaying_values(decay, points / 2 - 1, multiplicity = 2L)
  j <- seq_along(levels)
  grid <- (0:points) / points
  angles <- outer(2 * pi * grid, j)
  functions <- sqrt(2) * cbind(cos(angles), sin(angles))[, order(c(j, j))]
  values <- rep(levels, each = 2L)
  list(
    inputs = cosine_inputs(n, 4 * levels, points),
    operator = op_convolution(c(0, 1), boundary = "periodic"),
    spectrum = new_spectrum(
      values, functions, grid, trapezoid_weights(grid), rep(1, points + 1),
      fit_decay(values, decay$type, decay$r)
    )
  )
}

#' Example 2.6, where g multiplies frequency j of the input by -4 sin(pi j s)^2
#'
#' @inheritParams convolution_example
#' @noRd
nonlocal_example <- function(n, decay, points) {
  variances <- decaying_values(decay, points / 2 - 1)
  grid <- (0:(points / 2)) / points
  root <- t(4 * sinpi(outer(seq_along(variances), grid))^2 * sqrt(variances / 2))
  list(
    inputs = cosine_inputs(n, variances, points),
    operator = op_nonlocal(0.5, boundary = "periodic"),
    spectrum = root_spectrum(root, grid, decay)
  )
}

#' Example 2.7, with amplitudes that undo the derivative and keep the inputs positive
#'
#' @inheritParams convolution_example
#' @noRd
aggregation_example <- function(n, decay, points) {
  levels <- decaying_values(decay, points %/% 4)
  j <- seq_along(levels)
  amplitudes <- sqrt(levels) / difference_gain(j, points)
  amplitudes <- 0.9 * amplitudes / sum(amplitudes)
  phases <- matrix(runif(n * length(j), 0, 2 * pi), n)
  angles <- period_angles(j, points)
  grid <- (0:(points / 2)) / points
  root <- tcrossprod(sinpi(outer(2 * grid, j)), chol(flux_covariance(amplitudes, points)))
  list(
    inputs = 1 + cos(phases) %*% (amplitudes * cos(angles)) -
      sin(phases) %*% (amplitudes * sin(angles)),
    operator = op_aggregation(0.5, boundary = "periodic"),
    spectrum = root_spectrum(root, grid, decay)
  )
}

#' Covariance of q_j, where the aggregation operator's g is the sum of sin(2 pi j s) q_j(x)
#'
#' With t_j the angle of frequency j, q_j is the central difference of 2 A_j sin(t_j) u, that is of
#' 2 A_j sin(t_j) + the sum over i of A_i A_j (sin(t_j + t_i) + sin(t_j - t_i)). Uniform phases
#' leave sines of different angles uncorrelated, each with mean square 1/2.
#'
#' @param amplitudes Doubles: A_j for j = 1, 2, ...
#' @param points Whole number.
#' @noRd
flux_covariance <- function(amplitudes, points) {
  j <- seq_along(amplitudes)
  power <- tcrossprod(amplitudes^2) / 2
  sums <- power * difference_gain(outer(j, j, "+"), points)^2
  differences <- power * difference_gain(outer(j, j, "-"), points)^2
  covariance <- sums - differences
  diag(covariance) <- 2 * (amplitudes * difference_gain(j, points))^2 + rowSums(sums + differences)
  covariance
}

#' What a central difference multiplies a wave's amplitude by
#'
#' @param frequency Whole numbers.
#' @param points Whole number: points per period.
#' @noRd
difference_gain <- function(frequency, points) points * sinpi(2 * frequency / points)

#' Angles over one period, with a row per frequency
#'
#' @inheritParams difference_gain
#' @noRd
period_angles <- function(frequency, points) outer(frequency, 2 * pi * (1:points - 1) / points)

#' Cosine series with independent normal coefficients, a row for each
#'
#' @param n,points Whole numbers.
#' @param variances Doubles, for frequencies 1, 2, ...
#' @noRd
cosine_inputs <- function(n, variances, points) {
  waves <- sqrt(variances) * cos(period_angles(seq_along(variances), points))
  normal_matrix(n, length(variances)) %*% waves
}

#' The spectrum, under the exploration measure, of a normal operator with a known square root
#'
#' Singular values of the root keep the small eigenvalues accurate.
#'
#' @param root Matrix with a row per grid point: E of the integral of g(x, s) g(x, t) over x is
#'   `tcrossprod(root)`.
#' @param grid Increasing doubles.
#' @param least Number: the smallest eigenvalue to keep, as a share of the first.
#' @inheritParams convolution_example
#' @noRd
root_spectrum <- function(root, grid, decay, least = 0) {
  weights <- trapezoid_weights(grid)
  energy <- rowSums(root^2)
  density <- energy / sum(weights * energy)
  scale <- ifelse(density > 0, 1 / sqrt(weights * density), 0)
  parts <- svd(weights * scale * root, nv = 0L)
  # Signs are arbitrary, so fix them: the kernel must not depend on the LAPACK library.
  functions <- scale * parts$u * rep(ifelse(parts$u[2L, ] < 0, -1, 1), each = length(grid))
  values <- parts$d[parts$d^2 >= least * parts$d[1L]^2]^2
  functions <- functions[, seq_along(values), drop = FALSE]
  new_spectrum(values, functions, grid, weights, density, fit_decay(values, decay$type, decay$r))
}
