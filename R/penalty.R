#' Penalties on the kernel
#'
#' A penalty says which kernels are plausible. Pass one, or a list of them to average over, as the
#' `penalty` of `flr()`, `fterm()` or `learn_kernel()`. The fit minimises the loss plus `lambda`
#' times the penalty.
#'
#' @details
#' Write \eqn{\phi_k} for the kernel's value at the grid point \eqn{s_k}, \eqn{k = 1, \dots, K}.
#' The grid may be uneven, and is never rescaled.
#'
#' `pen_l2()` is \eqn{\sum_k w_k \phi_k^2}, where \eqn{w} holds the trapezoid weights (all 1 for
#' lags). It shrinks the kernel and does not smooth it.
#'
#' `pen_sobolev(m)` approximates the integral of the squared \eqn{m}-th derivative by
#' \deqn{\sum_{k = 1}^{K - m} \frac{s_{k + m} - s_k}{m}
#'   \left(m! \, \phi[s_k, \dots, s_{k + m}]\right)^2,}{
#'   sum over k = 1..K-m of (s[k+m] - s[k]) / m * (m! phi[s[k], ..., s[k+m]])^2,}
#' where the square brackets are Newton's divided difference. On an even grid of spacing `h` this is
#' `sum(diff(phi, differences = m)^2) / h^(2 * m - 1)`. Polynomials of degree below \eqn{m} cost
#' nothing.
#'
#' `pen_rkhs()` is \eqn{\phi^T C^{-1} \phi}{phi' C^-1 phi} with \eqn{C_{jk} = k(s_j, s_k)}. Where
#' \eqn{C} is singular, the kernel is confined to its column space. With `d = abs(s - t) / range`,
#' the named families are:
#'
#' | `kernel` | `k(s, t)` |
#' | --- | --- |
#' | `"matern12"`, `"exponential"` | `exp(-d)` |
#' | `"matern32"` | `(1 + sqrt(3) * d) * exp(-sqrt(3) * d)` |
#' | `"matern52"` | `(1 + sqrt(5) * d + 5 * d^2 / 3) * exp(-sqrt(5) * d)` |
#' | `"gaussian"` | `exp(-d^2 / 2)` |
#' | `"brownian"` | `pmin(s, t) - a`, where `a` is 0, or the first grid point if that is negative |
#'
#' The Brownian penalty holds the kernel to zero at `a`. The Matern and Brownian families cost time
#' and memory in proportion to \eqn{K}. The others cost \eqn{K r^2} time and \eqn{K r} memory,
#' where \eqn{r} is the numerical rank of \eqn{C}.
#'
#' `pen_spectral(beta)` is \eqn{\sum_j \lambda_j^{-\beta} \langle \phi, \psi_j \rangle_\rho^2}{
#' sum over j of lambda_j^-beta <phi, psi_j>^2}, over the eigenvalues and eigenfunctions of the
#' normal operator. It penalises most what the data explore least. `beta = 1` is the data-adaptive
#' RKHS penalty known as DARTR.
#'
#' @param order The derivative to penalise: 1, 2 or 3.
#' @param kernel The name of a family, or a function `k(s, t)` that takes two vectors of equal
#'   length and returns one number per pair. It must be symmetric and positive semi-definite on the
#'   grid, which is checked at the time of the fit on up to 200 columns of \eqn{C}. The variables
#'   that it names are copied when the penalty is made.
#' @param range A positive number in the grid's units: the distance over which the kernel varies.
#'   The default is a fifth of the grid's span. `"brownian"` and functions take none.
#' @param beta A number of at least 0: the power of the eigenvalues.
#' @return An object of class `funkern_penalty`.
#' @examples
#' pen_sobolev(2)
#' pen_rkhs("matern52", range = 0.1)
#'
#' # A kernel that is expected to die away with the lag
#' pen_rkhs(function(s, t) 0.8^pmax(s, t))
#' @name penalties
NULL

#' @rdname penalties
#' @export
pen_l2 <- function() {
  new_penalty("l2", "L2")
}

#' @rdname penalties
#' @export
pen_sobolev <- function(order = 2) {
  order <- as.integer(check_number(order, "order", 1, 3, whole = TRUE))
  new_penalty("sobolev", paste("Sobolev", order), order = order)
}

#' @rdname penalties
#' @export
pen_rkhs <- function(kernel = "matern32", range = NULL) {
  if (is.function(kernel)) {
    kernel <- self_contained(kernel)
    label <- "custom RKHS"
  } else {
    kernel <- check_choice(kernel, "kernel", names(rkhs_labels))
    label <- rkhs_labels[[kernel]]
  }
  if (!is.null(range)) {
    if (is.function(kernel) || kernel == "brownian") {
      stop_input("range", paste("does not apply to the", label, "penalty."), "Remove it.")
    }
    range <- check_number(range, "range", 0, open = TRUE)
    label <- sprintf("%s (range %.4g)", label, range)
  }
  new_penalty("rkhs", label, kernel = kernel, range = range)
}

#' @rdname penalties
#' @export
pen_spectral <- function(beta = 1) {
  beta <- check_number(beta, "beta", 0)
  new_penalty("spectral", sprintf("spectral (beta %.4g)", beta), beta = beta)
}

#' @export
print.funkern_penalty <- function(x, ...) {
  cat("Penalty: ", x$label, "\n", sep = "")
  invisible(x)
}

rkhs_labels <- c(
  gaussian = "Gaussian", matern12 = "Matern 1/2", exponential = "Matern 1/2",
  matern32 = "Matern 3/2", matern52 = "Matern 5/2", brownian = "Brownian"
)

new_penalty <- function(kind, label, ...) {
  penalty <- list(kind = kind, label = label, ...)
  class(penalty) <- "funkern_penalty"
  penalty
}

# A user's function with only what it names, so that a fit holds no caller's environment.
self_contained <- function(fun) {
  if (is.primitive(fun) || isNamespace(environment(fun))) {
    return(fun)
  }
  frozen <- freeze_closure(fun)
  `environment<-`(frozen$value, thaw_scope(frozen$scope))
}
