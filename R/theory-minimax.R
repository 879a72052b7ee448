#' Minimax rate of kernel estimation, and the number of components that attains it
#'
#' Theorems 3.4 and 4.1 of Zhang, Wang and Lu. From \eqn{M} independent pairs, the least worst-case
#' mean squared \eqn{L^2(\rho)} error over kernels with [sobolev_norm()] at most \eqn{L} lies, as
#' \eqn{M} grows, between `lower` and `upper` times \eqn{M^{-p}}. The tamed least squares
#' estimator with \eqn{n_M} components attains the upper bound.
#'
#' The theorems assume an operator that is linear in the kernel, one of the two decays below,
#' centred noise that is independent of the inputs, and the fourth-moment condition of
#' [taming_bound()].
#'
#' @section Polynomial decay:
#' With \eqn{a k^{-2r} \le \lambda_k \le b k^{-2r}}, \eqn{r > 1/4} and
#' \eqn{D = 2 \beta r + 2 r + 1}, the rate is \eqn{p = 2 \beta r / D}, and
#' \deqn{\mathrm{upper} = 3 (2 \sigma^2 / a)^p (b^\beta L^2)^{1 - p},}{
#'   upper = 3 (2 sigma^2 / a)^p (b^beta L^2)^(1 - p),}
#' \deqn{\mathrm{lower} = 2^{-2 \beta r - 4} a^\beta (\tau b^{\beta + 1})^{-p} L^{2 (1 - p)},}{
#'   lower = 2^(-2 beta r - 4) a^beta (tau b^(beta + 1))^(-p) L^(2 (1 - p)),}
#' \deqn{n_M = \left\lceil \left(\frac{a b^\beta \beta r L^2 M}{2 \sigma^2 (1 + 2 r)}\right)^{1/D}
#'   \right\rceil.}{n_M = ceiling((a b^beta beta r L^2 M / (2 sigma^2 (1 + 2 r)))^(1 / D)).}
#'
#' @section Exponential decay:
#' With \eqn{a e^{-rk} \le \lambda_k \le b e^{-rk}}, \eqn{r > 0} and
#' \eqn{c = 4 \sigma^2 e^r / (a (e^r - 1))}, the rate is \eqn{p = \beta / (\beta + 1)}, and
#' \deqn{\mathrm{upper} = 2 c^p (b^\beta L^2)^{1 - p},}{upper = 2 c^p (b^beta L^2)^(1 - p),}
#' \deqn{\mathrm{lower} = e^{-\beta r} (a / b)^\beta \tau^{-p} L^{2 (1 - p)} / 16,}{
#'   lower = exp(-beta r) (a / b)^beta tau^(-p) L^(2 (1 - p)) / 16,}
#' \deqn{n_M = \left\lfloor \frac{\log(b^\beta \beta L^2 M / c)}{r (\beta + 1)} \right\rfloor.}{
#'   n_M = floor(log(b^beta beta L^2 M / c) / (r (beta + 1))).}
#' The paper's proof omits the factor \eqn{1 / a} from \eqn{c}; its theorem has it.
#'
#' @param n Numbers: sample sizes \eqn{M}.
#' @param beta Number: the kernel's smoothness, above 0.
#' @param r,decay,a,b Numbers, but `decay` a string: the rate, the type and the bounds of the
#'   eigenvalues' decay.
#' @param radius Number: the bound \eqn{L} on the kernel's norm.
#' @param sigma Number: the noise level. White noise of level \eqn{\sigma}, seen at spacing \eqn{h},
#'   has variance \eqn{\sigma^2 / h} at each point.
#' @param tau Number: a shift \eqn{v} of the noise has Kullback-Leibler divergence at most
#'   \eqn{\tau \|v\|^2 / 2}. The default is right for Gaussian noise.
#' @param spectrum From [normal_spectrum()] or [as_spectrum()], in place of `r`, `decay`, `a` and
#'   `b`.
#' @return `minimax_rate()` gives a list: the `exponent` \eqn{-p}, which is the slope on a log-log
#'   plot, and the constants `upper` and `lower`. `optimal_ncomp()` gives \eqn{n_M} for each `n`: at
#'   least 1, and at most the size of `spectrum`.
#' @references Zhang, S., Wang, X. and Lu, F. Minimax rate for learning kernels in operators.
#' @seealso [rate_study()] to see the rate in simulation.
#' @examples
#' minimax_rate(beta = 1, r = 1)
#' minimax_rate(beta = 2, r = 0.5, decay = "exponential")$exponent
#' optimal_ncomp(10^(2:5), beta = 1, r = 1, sigma = 0.1)
#' @export
minimax_rate <- function(beta = 1, r = 1, decay = c("polynomial", "exponential"), a = 1, b = a,
                         radius = 1, sigma = 1, tau = 1 / sigma^2, spectrum = NULL) {
  m <- minimax_problem(beta, r, decay, a, b, radius, sigma, spectrum, names(match.call()))
  tau <- check_number(tau, "tau", 0, open = TRUE)
  beta <- m$beta
  p <- -minimax_exponent(beta, m)
  if (m$type == "polynomial") {
    upper <- log(3) + p * (log(2) + m$log_noise)
    lower <- -(2 * beta * m$r + 4) * log(2) + beta * log(m$a) - p * (beta + 1) * log(m$b)
  } else {
    upper <- log(2) + p * (m$log_noise + log(4 / -expm1(-m$r)))
    lower <- -log(16) + beta * (log(m$a / m$b) - m$r)
  }
  list(
    exponent = -p, upper = exp(upper + (1 - p) * m$log_bias),
    lower = exp(lower - p * log(tau) + 2 * (1 - p) * log(m$radius))
  )
}

#' @rdname minimax_rate
#' @export
optimal_ncomp <- function(n, beta = 1, r = 1, decay = c("polynomial", "exponential"), a = 1, b = a,
                          radius = 1, sigma = 1, spectrum = NULL) {
  check_required(n)
  n <- check_number(n, "n", 1, several = TRUE)
  m <- minimax_problem(beta, r, decay, a, b, radius, sigma, spectrum, names(match.call()))
  beta <- m$beta
  balance <- log(n) + log(beta) + m$log_bias - m$log_noise
  # The slack keeps rounding from moving a whole number to its neighbour.
  ncomp <- if (m$type == "polynomial") {
    ceiling(exp((balance + log(m$r / (2 + 4 * m$r))) / (2 * (beta + 1) * m$r + 1)) - 1e-9)
  } else {
    floor((balance - log(4 / -expm1(-m$r))) / (m$r * (beta + 1)) + 1e-9)
  }
  most <- if (is.null(spectrum)) .Machine$integer.max else length(spectrum$values)
  as.integer(pmin(pmax(ncomp, 1), most))
}

#' The exponent of M in the minimax squared error
#'
#' @param beta Number: the smoothness.
#' @param decay List with the `type` and the rate `r`.
#' @noRd
minimax_exponent <- function(beta, decay) {
  -beta / (beta + 1 + if (decay$type == "polynomial") 1 / (2 * decay$r) else 0)
}

#' Check the terms of the theorems
#'
#' @inheritParams minimax_rate
#' @param given Character vector: the names of the arguments that the user gave.
#' @return The decay, with `beta`, `radius`, and the logs of sigma^2 / a and of b^beta L^2.
#' @noRd
minimax_problem <- function(beta, r, decay, a, b, radius, sigma, spectrum, given) {
  beta <- check_number(beta, "beta", 0, open = TRUE)
  radius <- check_number(radius, "radius", 0, open = TRUE)
  sigma <- check_number(sigma, "sigma", 0, open = TRUE)
  if (is.null(spectrum)) {
    law <- check_decay(decay, r)
    law$a <- check_number(a, "a", 0, open = TRUE)
    law$b <- check_number(b, "b", law$a)
  } else {
    refuse_beside_spectrum(intersect(given, c("r", "decay", "a", "b")))
    law <- check_spectrum(spectrum)$decay
    if (law$r <= least_rate(law$type)) {
      stop_input(
        "spectrum", paste0("decays too slowly for the theorems: ", format_decay(law), "."),
        paste0("They need r above ", least_rate(law$type), ".")
      )
    }
  }
  c(law, list(
    beta = beta, radius = radius, log_noise = 2 * log(sigma) - log(law$a),
    log_bias = beta * log(law$b) + 2 * log(radius)
  ))
}

#' Check a type of decay and its rate, and return them as a list
#'
#' @inheritParams minimax_rate
#' @noRd
check_decay <- function(decay, r) {
  type <- check_choice(decay, "decay", decay_types)
  list(type = type, r = check_number(r, "r", least_rate(type), open = TRUE))
}

#' The rate that a decay must exceed for the normal operator to be Hilbert-Schmidt
#'
#' @param type String.
#' @noRd
least_rate <- function(type) if (type == "polynomial") 0.25 else 0

#' Refuse arguments that a spectrum already settles
#'
#' @param given Character vector of their names.
#' @noRd
refuse_beside_spectrum <- function(given) {
  if (length(given) > 0L) {
    stop_input(given[1L], "is already set by `spectrum`.", "Give one or the other.")
  }
}

#' Bound on the chance that the tamed estimator is zero
#'
#' The tamed least squares estimator with \eqn{n} components is zero when the sample normal matrix
#' has an eigenvalue below a quarter of the population's. Lemma 3.6 of Zhang, Wang and Lu bounds the
#' probability of that. With \eqn{M} independent inputs, let
#' \deqn{t_k = \frac{\kappa \lambda_1^2}{M} + \exp\left(k \log \frac{20 (\lambda_1 + 1)}{\lambda_k}
#'   - \frac{M \lambda_k}{4 \kappa (\lambda_k + \lambda_1)}\right).}{
#'   t_k = kappa lambda_1^2 / M + exp(k log(20 (lambda_1 + 1) / lambda_k)
#'         - M lambda_k / (4 kappa (lambda_k + lambda_1))).}
#' The bound is \eqn{t_n} under polynomial decay and \eqn{t_1 + \dots + t_n} under exponential
#' decay. It is conservative: the estimator usually passes its test at far smaller \eqn{M}.
#'
#' @param n Numbers: sample sizes \eqn{M}.
#' @param ncomp Whole number: the number of components.
#' @param spectrum From [normal_spectrum()] or [as_spectrum()], or descending eigenvalues.
#' @param kappa Number: the constant in
#'   \eqn{E \|R_\phi[u]\|^4 \le \kappa (E \|R_\phi[u]\|^2)^2}
#'   for every kernel. It is 3 for Gaussian inputs and an operator that is linear in them.
#' @param decay String: the type of decay, when `spectrum` is bare eigenvalues.
#' @return A probability for each `n`. Where the formula exceeds 1, the result is 1.
#' @inherit minimax_rate references
#' @examples
#' taming_bound(10^(3:6), ncomp = 4, spectrum = (1:50)^-2)
#' @export
taming_bound <- function(n, ncomp, spectrum, kappa = 3, decay = c("polynomial", "exponential")) {
  check_required(n, ncomp, spectrum)
  n <- check_number(n, "n", 1, several = TRUE)
  values <- spectrum_values(spectrum)
  ncomp <- check_number(ncomp, "ncomp", 1, length(values), whole = TRUE)
  kappa <- check_number(kappa, "kappa", 1)
  if (!is.numeric(spectrum)) {
    refuse_beside_spectrum(if (!missing(decay)) "decay")
    decay <- spectrum$decay$type
  }
  k <- if (check_choice(decay, "decay", decay_types) == "polynomial") ncomp else seq_len(ncomp)
  covering <- k * (log(20 * (values[1L] + 1)) - log(values[k]))
  concentration <- values[k] / (4 * kappa * (values[k] + values[1L]))
  bound <- function(m) sum(kappa * values[1L]^2 / m + exp(covering - m * concentration))
  pmin(vapply(n, bound, 0), 1)
}
