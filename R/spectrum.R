#' Make a spectrum from trusted parts
#'
#' @param values Positive doubles, descending.
#' @param functions Matrix with a column per eigenfunction, orthonormal under `weights * density`.
#' @param grid,weights,density Doubles, one per row of `functions`.
#' @param decay NULL to fit the decay, a string to fix its type, or a list from `fit_decay()`.
#' @noRd
new_spectrum <- function(values, functions, grid, weights, density, decay = NULL) {
  spectrum <- list(
    values = values, functions = new_curves(t(functions), grid), grid = grid, weights = weights,
    density = density, decay = if (is.list(decay)) decay else fit_decay(values, decay)
  )
  class(spectrum) <- "funkern_spectrum"
  spectrum
}

#' A spectrum known in advance
#'
#' Holds the eigenpairs \eqn{(\lambda_k, \psi_k)} of a normal operator on \eqn{L^2(\rho)}. Passed
#' as `spectrum` to [flr()] or [learn_kernel()] with `method = "tlse"`, it gives the tamed least
#' squares estimator exactly as Zhang, Wang and Lu define it (Definition 3.1).
#' [normal_spectrum()] estimates the same object from data.
#'
#' The functions must be orthonormal to within 0.01:
#' \deqn{\int \psi_k(s) \psi_l(s) \rho(s) \, ds = \delta_{kl},}{
#'   integral of psi_k(s) psi_l(s) rho(s) ds = 1 if k = l, else 0,}
#' by the trapezoid rule or, on a grid of whole lags, by the plain sum.
#'
#' @section Decay:
#' The decay is polynomial, \eqn{a k^{-2r} \le \lambda_k \le b k^{-2r}}, or exponential,
#' \eqn{a e^{-rk} \le \lambda_k \le b e^{-rk}}. The rate \eqn{r} is fitted by least squares on
#' \eqn{\log \lambda_k}, and \eqn{a} and \eqn{b} are the tightest bounds over the eigenvalues used.
#' Those are the leading half, or the first 10 if that is more: the rest of a sample spectrum
#' reflects the grid and the sample size. The index \eqn{k} counts a double eigenvalue twice.
#'
#' @param values Positive eigenvalues in descending order.
#' @param functions The eigenfunctions, one per eigenvalue, as [curves()] or a matrix with a row
#'   for each.
#' @param density The density \eqn{\rho} on the functions' grid: a number, a vector, a function or a
#'   curve. `NULL` is 1.
#' @param decay String: the type of decay, which selects the estimator's test. `NULL` takes the one
#'   that fits better.
#' @return An object of class `funkern_spectrum`: a list of `values`, `functions` (curves), `grid`,
#'   the quadrature `weights`, `density`, and `decay` (`type`, `r`, `a` and `b`).
#' @seealso [plot.funkern_spectrum()], [sobolev_norm()], [minimax_rate()]
#' @examples
#' # Brownian motion
#' s <- seq(0, 1, by = 0.01)
#' frequency <- (1:20 - 0.5) * pi
#' as_spectrum(frequency^-2, curves(sqrt(2) * sin(outer(frequency, s)), s))
#' @export
as_spectrum <- function(values, functions, density = NULL,
                        decay = c("polynomial", "exponential")) {
  check_required(values, functions)
  values <- check_eigenvalues(values, "values")
  if (!is.null(decay)) decay <- check_choice(decay, "decay", decay_types)
  functions <- check_eigenfunctions(functions, length(values))
  grid <- curve_grid(functions)
  columns <- t(unname(curve_values(functions)))
  density <- check_density(density %||% 1, grid)
  new_spectrum(values, columns, grid, orthonormal_weights(columns, grid, density), density, decay)
}

#' Check for positive numbers that descend, up to rounding
#'
#' @param values The value to check.
#' @param arg String: its name.
#' @noRd
check_eigenvalues <- function(values, arg) {
  values <- check_number(values, arg, 0, open = TRUE, several = TRUE)
  if (any(diff(log(values)) > 1e-8)) {
    stop_input(
      arg, "must be in descending order.", "Sort the eigenvalues, and their functions with them."
    )
  }
  values
}

#' Check for one complete curve per eigenvalue
#'
#' @param functions The value to check.
#' @param count Integer: the number of eigenvalues.
#' @noRd
check_eigenfunctions <- function(functions, count) {
  if (!is_functional(functions)) functions <- matrix_curves(functions, NULL, "functions")
  functions <- as_curves(functions)
  if (length(functions) != count) {
    stop_input(
      "functions", sprintf("holds %d curves for %d eigenvalues.", length(functions), count),
      "Give one curve per eigenvalue, as the rows of a matrix; t() turns a matrix round."
    )
  }
  if (anyNA(curve_values(functions, "functions"))) {
    stop_input("functions", "has missing values.", "Give every function at every grid point.")
  }
  functions
}

#' Check for one non-negative function, and return its values
#'
#' @param density The value to check.
#' @param grid Increasing doubles.
#' @noRd
check_density <- function(density, grid) {
  values <- one_function(density, grid, "density")
  if (any(values < 0)) stop_input("density", "must be nowhere negative.", "Give rho, or NULL.")
  values
}

#' The quadrature weights under which some functions are orthonormal, or an error
#'
#' @param functions Matrix with a column per function.
#' @param grid,density Doubles, one per row.
#' @noRd
orthonormal_weights <- function(functions, grid, density) {
  rules <- list(trapezoid_weights(grid))
  if (all(grid == round(grid))) rules[[2L]] <- rep(1, length(grid))
  products <- lapply(rules, function(w) {
    .Call(ffi_spectral_project, functions, w * density, functions, runtime())
  })
  misses <- lapply(products, function(x) abs(x - diag(ncol(functions))))
  largest <- vapply(misses, max, 0)
  if (isTRUE(min(largest) <= 0.01)) {
    return(rules[[which.min(largest)]])
  }
  worst <- arrayInd(which.max(misses[[1L]]), dim(misses[[1L]]))
  stop_input(
    "functions",
    sprintf(
      "are not orthonormal in L2(rho): the inner product of functions %d and %d is %.3g, not %d.",
      min(worst), max(worst), products[[1L]][worst], worst[1L] == worst[2L]
    ),
    "Check their scale, their grid and `density`, or drop those that the grid cannot resolve."
  )
}

#' Refuse anything but a whole spectrum
#'
#' @param spectrum The value to check.
#' @param arg String: its name.
#' @noRd
check_spectrum <- function(spectrum, arg = "spectrum") {
  if (!inherits(spectrum, "funkern_spectrum")) {
    stop_input(
      arg, paste0("cannot be ", describe(spectrum), "."),
      "Make one with normal_spectrum() or as_spectrum()."
    )
  }
  if (!spectrum_is_whole(spectrum)) stop_damaged(arg)
  spectrum
}

#' Do the parts of a spectrum fit together?
#'
#' @param x A `funkern_spectrum`.
#' @noRd
spectrum_is_whole <- function(x) {
  is.list(x) && inherits(x$functions, "curves") && is.list(x$decay) && all(
    vapply(x[c("values", "grid", "weights", "density")], is.double, NA),
    length(x$functions) == length(x$values),
    lengths(x[c("grid", "weights", "density")]) == ncol(curve_values(x$functions))
  )
}

#' The eigenvalues of a spectrum, or eigenvalues given bare
#'
#' @param spectrum A `funkern_spectrum` or numbers.
#' @noRd
spectrum_values <- function(spectrum) {
  if (is.numeric(spectrum)) {
    return(check_eigenvalues(spectrum, "spectrum"))
  }
  check_spectrum(spectrum)$values
}

#' @export
print.funkern_spectrum <- function(x, ...) {
  check_spectrum(x, "x")
  unexplored <- signif(x$grid[x$density == 0])
  where <- if (is.null(x[["box"]])) {
    ends <- vapply(range(x$grid), format, "")
    sprintf("%s of [%s]", counted(length(x$grid), "point"), toString(ends))
  } else {
    describe_axes(x$box)
  }
  cat(
    "<spectrum> ", counted(length(x$values), "eigenpair"), " on ", where, "\n",
    "Eigenvalues: ", enumerate(format_each(x$values)), "\n",
    "Decay: ", format_decay(x$decay), "\n",
    if (length(unexplored) > 0L) {
      sprintf("Not identifiable where rho is 0: s = %s\n", enumerate(unexplored))
    },
    sep = ""
  )
  invisible(x)
}
