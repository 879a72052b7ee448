#' Simulate a scalar-on-function regression
#'
#' Draws \eqn{y = a + \int_0^1 X(s) \phi(s) \, ds + \sigma e}{y = a + integral of X phi + sigma e}.
#' The curves are Gaussian. Their eigenfunctions are \eqn{\psi_1 = 1} and
#' \eqn{\psi_k = \sqrt{2} \cos((k - 1) \pi s)}, with eigenvalues \eqn{\lambda_k = k^{-2r}} or
#' \eqn{e^{-r (k - 1)}}, as far as the grid resolves them and down to 1e-12.
#'
#' @section Smoothness:
#' The true kernel is \eqn{\phi = \sum_k \theta_k \psi_k} with alternating signs, and
#' \eqn{\theta_k^2 = \lambda_k^\beta / k} under polynomial decay or \eqn{\lambda_k^\beta} under
#' exponential decay. This puts it at the edge of the space of smoothness \eqn{\beta}, where the
#' rate of [minimax_rate()] is attained. It is the same in every draw.
#'
#' @section Noise:
#' Every kind has mean 0 given the curve. \eqn{Z} is standard normal.
#'
#' | `noise` | \eqn{e} |
#' | --- | --- |
#' | `"normal"` | \eqn{Z} |
#' | `"t"` | Student's t with `df` degrees of freedom |
#' | `"pareto"` | Pareto with minimum 1 and shape `df`, minus its mean |
#' | `"lognormal"` | \eqn{e^Z - e^{1/2}} |
#' | `"contaminated"` | \eqn{Z}, multiplied by 15 with probability 0.05 |
#' | `"unequal"` | \eqn{e^{0.6 m} (e^Z - e^{1/2})}, with \eqn{m} the signal at unit variance |
#'
#' @param n Whole number: the number of curves. With `points`, it may ask for at most 5e8 values.
#' @param beta Number: the kernel's smoothness, above 0.
#' @param r,decay Number and string: the rate and the type of the eigenvalues' decay, as in
#'   [minimax_rate()]. By default `r` is 1 for polynomial decay and 0.25 for exponential decay.
#' @param noise String: the kind of noise.
#' @param sigma Number: the scale of the noise, at least 0.
#' @param df Number: for t and Pareto noise, above 1: moments of lower order are finite, so the
#'   variance is infinite up to 2.
#' @param intercept Number: the intercept \eqn{a}.
#' @param points Whole number: the number of grid points, from 8 to 4096.
#' @return A list of class `funkern_simulation`: the curves `x`, the response `y`, both again in the
#'   data frame `data`, the noiseless response `mean`, the true kernel `truth` as a curve, the
#'   population `spectrum`, and `intercept`, `beta`, `noise` and `sigma`.
#' @seealso [sim_operator()], [rate_study()]
#' @examples
#' sim <- sim_flr(200, noise = "t", df = 1.5)
#' sim
#' fit <- flr(y ~ x, data = sim$data)
#' plot(sim$truth)
#' lines(estimate ~ s, data = coef_curve(fit), lty = 2)
#' @export
sim_flr <- function(n, beta = 1, r = NULL, decay = c("polynomial", "exponential"),
                    noise = c("normal", "t", "pareto", "lognormal", "contaminated", "unequal"),
                    sigma = 0.5, df = 3, intercept = 0, points = 101) {
  check_required(n)
  n <- check_simulation_size(n, points)
  beta <- check_number(beta, "beta", 0, open = TRUE)
  noise <- check_choice(noise, "noise", eval(formals(sim_flr)$noise))
  sigma <- check_number(sigma, "sigma", 0)
  df <- check_number(df, "df", 1, open = TRUE)
  intercept <- check_number(intercept, "intercept")
  spectrum <- cosine_spectrum(simulated_decay(decay, r), points)
  truth <- smooth_kernel(spectrum, beta)
  loadings <- sqrt(spectrum$values) * curve_values(spectrum$functions)
  values <- normal_matrix(n, nrow(loadings)) %*% loadings
  weighted <- spectrum$weights * c(curve_values(truth))
  signal <- c(values %*% weighted)
  errors <- scalar_noise(noise, df, signal / sqrt(sum((loadings %*% weighted)^2)))
  data <- list(y = intercept + signal + sigma * errors, x = new_curves(values, spectrum$grid))
  new_simulation(
    x = data$x, y = data$y, data = list2DF(data), mean = intercept + signal, truth = truth,
    spectrum = spectrum, intercept = intercept, beta = beta, noise = noise, sigma = sigma
  )
}

#' Cosines on an even grid, where the trapezoid rule makes them exactly orthonormal
#'
#' @param decay List with the `type` and the rate `r`.
#' @param points Whole number.
#' @noRd
cosine_spectrum <- function(decay, points) {
  grid <- seq.int(0, 1, length.out = points)
  values <- decaying_values(decay, points - 1)
  functions <- cbind(1, sqrt(2) * cos(outer(pi * grid, seq_len(length(values) - 1L))))
  new_spectrum(
    values, functions, grid, trapezoid_weights(grid), rep(1, points),
    fit_decay(values, decay$type, decay$r)
  )
}

#' Draw centred noise
#'
#' @inheritParams sim_flr
#' @param signal Doubles: the signal at unit variance, one per draw.
#' @noRd
scalar_noise <- function(noise, df, signal) {
  n <- length(signal)
  switch(noise,
    normal = rnorm(n),
    t = rt(n, df),
    pareto = exp(rexp(n, df)) - df / (df - 1),
    lognormal = rlnorm(n) - exp(0.5),
    contaminated = rnorm(n, sd = ifelse(runif(n) < 0.05, 15, 1)),
    unequal = exp(0.6 * signal) * scalar_noise("lognormal", df, signal)
  )
}
