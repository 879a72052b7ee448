#' Spectral Sobolev norms and projections
#'
#' Expands \eqn{\phi} in the eigenfunctions of a spectrum, with coefficients
#' \eqn{\theta_k = \int \phi \, \psi_k \, \rho \, ds}{theta_k = integral of phi psi_k rho ds}.
#' `sobolev_norm()` gives
#' \deqn{\|\phi\|_{H^\beta_\rho} = \Big(\sum_k \lambda_k^{-\beta} \theta_k^2\Big)^{1/2}}{
#'   sqrt(sum of lambda_k^(-beta) theta_k^2)}
#' (Zhang, Wang and Lu, Definition 2.8), and `sobolev_project()` gives
#' \eqn{\sum_{k \le n} \theta_k \psi_k}{the sum of theta_k psi_k over k <= n}.
#'
#' Both ignore the part of \eqn{\phi} outside the span of the eigenfunctions, which the data cannot
#' identify. It is \eqn{\phi} minus its projection on all of them. The norm treats coefficients at
#' the level of rounding error as 0, since small eigenvalues would magnify them without limit.
#'
#' @param phi A vector of values on the spectrum's grid, a vectorised function, or [curves()].
#'   Curves on another grid are interpolated. A matrix holds one function per row. On a box, a
#'   function takes `s` and `t`, and a matrix of the box's shape is one function.
#' @param spectrum From [normal_spectrum()] or [as_spectrum()].
#' @param beta Number: the smoothness, at least 0. With 0 the norm is that of \eqn{L^2(\rho)}, and
#'   with 1 that of the normal operator's reproducing kernel Hilbert space.
#' @param ncomp Whole number: the number \eqn{n} of leading eigenfunctions to keep. `NULL` keeps
#'   all.
#' @return `sobolev_norm()` gives one norm, not its square, per function. `sobolev_project()` gives
#'   values on the spectrum's grid: curves for curves, a matrix for a matrix, and otherwise a
#'   vector.
#' @examples
#' s <- seq(0, 1, by = 0.01)
#' spectrum <- as_spectrum((1:20)^-2, curves(sqrt(2) * sin(outer(1:20, pi * s)), s))
#' sobolev_norm(function(s) s * (1 - s), spectrum, beta = 1)
#' plot(s, sobolev_project(s, spectrum, ncomp = 8), type = "l")
#' @export
sobolev_norm <- function(phi, spectrum, beta = 1) {
  check_required(phi, spectrum)
  beta <- check_number(beta, "beta", 0)
  theta <- abs(spectral_coefficients(phi, spectrum))
  largest <- rep(apply(theta, 2L, max), each = nrow(theta))
  theta[theta < 100 * .Machine$double.eps * largest] <- 0
  sqrt(colSums(exp(2 * log(theta) - beta * log(spectrum$values))))
}

#' @rdname sobolev_norm
#' @export
sobolev_project <- function(phi, spectrum, ncomp = NULL) {
  check_required(phi, spectrum)
  theta <- spectral_coefficients(phi, spectrum)
  kept <- seq_len(check_number(ncomp %||% nrow(theta), "ncomp", 0, nrow(theta), whole = TRUE))
  values <- crossprod(
    theta[kept, , drop = FALSE], curve_values(spectrum$functions)[kept, , drop = FALSE]
  )
  if (is_box_function(phi, spectrum)) {
    array(values, unname(lengths(spectrum$box)))
  } else if (is_functional(phi)) {
    new_curves(values, spectrum$grid)
  } else if (is.matrix(phi)) {
    values
  } else {
    c(values)
  }
}

#' Effective dimension
#'
#' The number of directions that a ridge penalty \eqn{\lambda} leaves free:
#' \deqn{N(\lambda) = \sum_k \frac{s_k}{s_k + \lambda},}{N(lambda) = sum of s_k / (s_k + lambda),}
#' where \eqn{s_k} are the eigenvalues. If it grows no faster than \eqn{\lambda^{-c}} as
#' \eqn{\lambda} falls, then \eqn{c} is the `capacity` of [huber_rates()].
#'
#' @param spectrum From [normal_spectrum()] or [as_spectrum()], or descending eigenvalues.
#' @param lambda Numbers, at least 0. A fit's loss is \eqn{r^2 / 2}, so the ridge that its own
#'   `lambda` adds to the normal operator is twice that.
#' @return One number for each `lambda`.
#' @examples
#' effective_dim((1:1000)^-2, lambda = 10^-(1:4))
#' @export
effective_dim <- function(spectrum, lambda) {
  check_required(spectrum, lambda)
  values <- spectrum_values(spectrum)
  lambda <- check_number(lambda, "lambda", 0, several = TRUE, infinite = TRUE)
  vapply(lambda, function(ridge) sum(values / (values + ridge)), 0)
}

#' Coefficients in the eigenfunctions, with a column per function
#'
#' @param phi,spectrum As the user gave them.
#' @noRd
spectral_coefficients <- function(phi, spectrum) {
  check_spectrum(spectrum)
  if (is_box_function(phi, spectrum)) phi <- box_values(phi, spectrum$box, "phi")
  values <- values_on_grid(phi, spectrum$grid, "phi")
  theta <- .Call(
    ffi_spectral_project, t(curve_values(spectrum$functions)), spectrum$weights * spectrum$density,
    t(values), runtime()
  )
  colnames(theta) <- if (inherits(phi, "curves")) names(phi) else rownames(values)
  theta
}

#' Finite values on a grid, with a row per function
#'
#' @param x A vector, a matrix, a function or functional data.
#' @param grid Increasing doubles.
#' @param arg String: the name of `x` in messages.
#' @noRd
values_on_grid <- function(x, grid, arg) {
  if (is.function(x)) {
    x <- drop(x(grid))
    if (length(x) == 1L) x <- rep(x, length(grid))
  } else if (is_functional(x)) {
    x <- as.matrix(as_curves(x), grid = grid)
  }
  values <- numeric_matrix(x, arg)
  if (ncol(values) != length(grid)) {
    stop_input(
      arg, sprintf("has %d values for a grid of %d points.", ncol(values), length(grid)),
      "Give one value per grid point, a vectorised function, or curves."
    )
  }
  if (!all(is.finite(values))) {
    at <- grid[which.max(colSums(!is.finite(values)) > 0)]
    stop_input(
      arg, paste0("is missing or infinite at grid point ", format(at), "."),
      "Give finite values over the whole grid."
    )
  }
  values
}

#' The same for a single function, which may also be a constant or one column
#'
#' @inheritParams values_on_grid
#' @return Double vector.
#' @noRd
one_function <- function(x, grid, arg) {
  if (is.vector(x) && length(x) == 1L) x <- rep(x, length(grid))
  values <- values_on_grid(if (is.matrix(x)) drop(x) else x, grid, arg)
  if (nrow(values) != 1L) {
    stop_input(arg, paste0("holds ", counted(nrow(values), "function"), "."), "Give one.")
  }
  c(values)
}

# Is `phi` one surface on the box of a spectrum, and not its values cell by cell?
is_box_function <- function(phi, spectrum) {
  box <- spectrum[["box"]]
  !is.null(box) && (is.function(phi) || identical(dim(phi), unname(lengths(box))))
}
