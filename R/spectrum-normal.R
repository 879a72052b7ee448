#' The spectrum of the normal operator
#'
#' Solves the generalised eigenproblem \eqn{A v = \lambda \, \mathrm{diag}(w \rho) \, v}{A v =
#' lambda diag(w rho) v}, with \eqn{A} and \eqn{w} as in [normal_equations()]. For a scalar response
#' under the Lebesgue measure these are the functional principal components. The data cannot
#' identify a kernel where \eqn{\rho} is zero, nor its part outside the span of the eigenfunctions.
#'
#' @param u Curves, or with an operator an input as for [normal_equations()]. Or the result of that
#'   function, or a fit, which may be to [chunks()].
#' @param operator An operator, or `NULL` for a scalar response.
#' @param measure String: the density of \eqn{\rho} is proportional to the mean of \eqn{g^2} for
#'   `"exploration"` (the default with an operator) and to that of \eqn{|g|} for `"absolute"`, and
#'   is 1 for `"lebesgue"` (the default for a scalar response).
#' @param center Flag: subtract the mean of \eqn{g}? By default only for a scalar response. A fit is
#'   centred if it has an intercept.
#' @param term Number or name of the kernel, for a fit.
#' @return A list of class `funkern_spectrum`: the positive eigenvalues as `values`, descending;
#'   `functions`, curves orthonormal in \eqn{L^2(\rho)}; the `density` of \eqn{\rho}; and the fitted
#'   `decay`. Where the outputs are known, `picard` holds their coefficients with standard errors.
#'   For a kernel on a box, the grid numbers the cells, the first axis fastest, and `box` holds the
#'   two axes.
#' @seealso [as_spectrum()], [sobolev_norm()], [plot.funkern_spectrum()]
#' @examples
#' spectrum <- normal_spectrum(tecator_meat$absorb)
#' spectrum
#' plot(spectrum)
#' @export
normal_spectrum <- function(u, operator = NULL, measure = NULL, center = NULL, term = 1) {
  check_required(u)
  controls <- fit_controls(measure = measure)
  if (!is.null(center)) check_flag(center, "center")
  fitted <- inherits(u, "funkern_fit")
  observed <- fitted || inherits(u, "funkern_normal_equations")
  if (observed && !is.null(operator)) {
    stop_input("operator", paste0("is already part of ", describe(u), "."), "Leave it out.")
  }
  job <- if (fitted) {
    fit_job(check_fit(u, "u"), controls, center)
  } else if (observed) {
    equations_job(u, controls, center %||% FALSE)
  } else {
    new_job(new_view(input_design(u, operator, center)), controls)
  }
  term <- kernel_number(job$model, term)
  kernel <- job$model$kernels[[term]]
  if (is_effect(kernel)) {
    stop_input("term", paste0("is `", kernel$name, "`, which has no spectrum."), "Name a kernel.")
  }
  if (!is_box(kernel)) {
    refuse_surface(kernel, "term", "a spectrum", "Name a kernel of one variable.")
  }
  pairs <- job_spectrum(job, term)
  spectrum <- new_spectrum(
    pairs$values, pairs$functions, kernel$domain$grid, kernel$domain$weights, pairs$density
  )
  spectrum$box <- if (is_box(kernel)) box_sides(kernel)
  spectrum$grid_label <- kernel$domain$label
  if (observed && is.null(job$model$family)) {
    basis <- embed_basis(pairs$functions, job$columns[[term]], job$width)
    nest <- nest_fits(job$moments, basis, unpenalised_scalars(job))
    spectrum$picard <- picard_coefficients(job, nest, job$moments$count)[c("coefficients", "se")]
  }
  spectrum
}

#' The design of inputs alone, with outputs of zero
#'
#' @inheritParams normal_spectrum
#' @noRd
input_design <- function(u, operator, center) {
  if (!is.null(operator)) {
    return(one_kernel(operator_design(u, NULL, operator, center %||% FALSE)))
  }
  center <- center %||% TRUE
  u <- if (is.object(u) || is.list(u)) as_curves(u) else matrix_curves(u, NULL, "u")
  if (anyNA(u)) {
    stop_input("u", paste("has empty curves:", enumerate(which(is.na(u)))), "Remove them.")
  }
  # A design needs four rows, and repeating every curve leaves the spectrum as it is.
  if (length(u) < 4L) u <- u[rep(seq_along(u), 4L)]
  blueprint <- curve_blueprint(u, "u")
  kernel <- list(name = "u", domain = interval_domain(blueprint$grid, label = blueprint$grid_label))
  model <- list(
    scalar_names = "(Intercept)"[center], intercept = center, spacing = 1, operator = FALSE,
    kernels = list(kernel)
  )
  new_design(model, new_block(numeric(length(u)), list(
    columns_dense(matrix(1, length(u), center)),
    columns_dense(complete_curves(u, blueprint, "u"), kernel$domain$weights)
  )))
}

#' The least-squares job behind a fit
#'
#' @param fit A `funkern_fit`.
#' @param controls List made by `fit_controls()`.
#' @param center Flag or NULL.
#' @noRd
fit_job <- function(fit, controls, center = NULL) {
  intercept <- fit$design$model$intercept
  if (!is.null(center) && center != intercept) {
    stop_input("center", "follows the intercept for a fit.", "Leave it out, or start from `u`.")
  }
  controls$measure <- controls$measure %||% fit$controls$measure
  if (!is.null(fit$equations)) {
    return(equations_job(fit$equations, controls, intercept))
  }
  controls$test_function <- fit$controls$test_function
  new_job(new_view(fit$design), controls, if (!is.null(fit$state$filter)) fit$tuning$ar)
}
