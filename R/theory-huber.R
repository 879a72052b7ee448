#' Tuning and rates of the adaptive Huber estimator
#'
#' Remark 5 of Peng, Liu and Lian. With \eqn{\kappa} capped at 1, the source exponent \eqn{r} capped
#' at 1/2, capacity \eqn{c} and \eqn{D = (2 r + 1)(1 + \kappa) + 2 c \kappa}, the choices
#' \deqn{\lambda = n^{-2 \kappa / D}, \quad \gamma = n^{(2 r + 1) / D}}{
#'   lambda = n^(-2 kappa / D),  gamma = n^((2 r + 1) / D)}
#' give a prediction error of order \eqn{n^{-(2 r + 1) \kappa / D}} and an estimation error of order
#' \eqn{n^{-2 r \kappa / D}}, in probability. Both are norms, not their squares. All four hold up to
#' constants, which are set to 1 here and depend on the units of the data. Scale `lambda` well below
#' the largest eigenvalue: otherwise shrinkage hides the rates until \eqn{n} is very large.
#'
#' The curves need finite fourth moments, with \eqn{E \langle X, f \rangle^4} at most a fixed
#' multiple of \eqn{(E \langle X, f \rangle^2)^2}. Given the curve, the noise has mean 0 and a
#' bounded moment of order \eqn{1 + \kappa}.
#'
#' @section The two settings:
#' The formulas serve both settings. Only the operator \eqn{T}, to which `source` and `capacity`
#' refer, and the norm of the estimation error differ. Here \eqn{\Gamma} is the covariance operator
#' of the curves, \eqn{L_K} the integral operator of the reproducing kernel, and \eqn{g} is in
#' \eqn{L^2}.
#'
#' | Penalty | \eqn{T} | True slope | Estimation error |
#' | --- | --- | --- | --- |
#' | [pen_l2()] | \eqn{\Gamma} | \eqn{T^r g} | \eqn{L^2} norm |
#' | [pen_rkhs()] | \eqn{L_K^{1/2} \Gamma L_K^{1/2}} | \eqn{L_K^{1/2} T^r g} | RKHS norm |
#'
#' The prediction error of \eqn{\hat f} is \eqn{\|\Gamma^{1/2} (\hat f - f)\|} in both.
#'
#' @param n Numbers: sample sizes.
#' @param kappa Number above 0: the noise has a moment of order `1 + kappa`. Finite variance is 1.
#' @param source Number: the exponent \eqn{r}, at least 0. In the \eqn{L^2} setting it is half of
#'   the `beta` of [sobolev_norm()] and [sim_flr()].
#' @param capacity Number in \eqn{(0, 1]}: the [effective_dim()] of \eqn{T} grows no faster than
#'   \eqn{\lambda^{-c}}. Eigenvalues \eqn{k^{-\alpha}} give \eqn{1 / \alpha}, and 1 always holds.
#' @return A list of `lambda`, `gamma` and the orders of the `prediction` and `estimation` errors,
#'   each with one value per `n`, and `exponents`, the four powers of `n` under the same names.
#' @references Peng, L., Liu, X. and Lian, H. Functional adaptive Huber linear regression.
#' @examples
#' # Noise with no variance, and eigenvalues k^-2
#' huber_rates(c(100, 10000), kappa = 0.5, source = 0.5, capacity = 0.5)
#' @export
huber_rates <- function(n, kappa = 1, source = 0.5, capacity = 1) {
  check_required(n)
  n <- check_number(n, "n", 1, several = TRUE)
  kappa <- min(check_number(kappa, "kappa", 0, open = TRUE, infinite = TRUE), 1)
  source <- min(check_number(source, "source", 0, infinite = TRUE), 0.5)
  check_number(capacity, "capacity", 0, open = TRUE)
  capacity <- check_number(capacity, "capacity", upper = 1)
  exponents <- c(
    lambda = -2 * kappa, gamma = 2 * source + 1, prediction = -(2 * source + 1) * kappa,
    estimation = -2 * source * kappa
  ) / ((2 * source + 1) * (1 + kappa) + 2 * capacity * kappa)
  c(lapply(exponents, function(power) n^power), list(exponents = exponents))
}
