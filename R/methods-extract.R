#' Coefficients, fitted values and residuals
#'
#' The fitted value is \eqn{z'a + \sum_k \int \phi_k(s) g_k(s) ds}, plus any offset, through the
#' inverse of a `family`'s link. Fits from [chunks()] or [normal_equations()] hold no rows, so they
#' have no fitted values or residuals: use `predict()` on one piece at a time.
#'
#' @param object A fit from [flr()] or [learn_kernel()].
#' @param type `"response"` is observed minus fitted. `"filtered"` is that residual after the
#'   autoregression or the test function, as the loss sees it. `"loo"` is the filtered residual that
#'   a row would have if the fit left it out, at the same tuning. `"deviance"`, `"pearson"` and
#'   `"working"` are as in [glm()]. With a `family`, `"filtered"` is Pearson's, and `"loo"` is a
#'   working residual. For `coef()`, `"kernel"` gives each kernel's values, and `"channel"` [weights
#'   per channel][funkern-channels].
#' @param ... Must be empty, except for `coef()` and `nobs()`, which ignore it.
#' @return `coef()`: the scalar coefficients, `NA` where aliased, and then each kernel's values on
#'   its grid, with names like `absorb(850)`.
#'
#'   `fitted()` and `residuals()`: for `flr()` a named vector, padded with `NA` under `na.exclude`.
#'   For `learn_kernel()`, an object of the form of `u`, with `NA` at the points that were not used.
#'
#'   `nobs()`: the number of responses or output points that have a positive weight and were not
#'   set aside. Those that were keep their fitted values and residuals.
#' @seealso [coef_curve()] for a kernel with its band.
#' @examples
#' fit <- flr(fat ~ absorb, data = tecator_meat)
#' head(coef(fit))
#' head(cbind(fitted(fit), residuals(fit), residuals(fit, "loo")))
#' nobs(fit)
#' @export
coef.funkern_fit <- function(object, type = c("kernel", "channel"), ...) {
  object <- check_fit(object)
  if (check_choice(type, "type", c("kernel", "channel")) == "channel") {
    return(channel_coefficients(object))
  }
  model <- object$design$model
  labels <- lapply(model$kernels, function(kernel) {
    grids <- lapply(kernel$domain$sides %||% list(kernel$domain), function(side) {
      side$levels %||% format_grid(side$grid)
    })
    if (is_surface(kernel)) grids <- grid_pairs(grids$s, grids$t)
    paste0(kernel$name, "(", do.call(paste, c(grids, sep = ", ")), ")")
  })
  names <- make.unique(c(model$scalar_names, unlist(labels)))
  setNames(replace(object$theta, which(object$aliased), NA), names)
}

#' @rdname coef.funkern_fit
#' @export
fitted.funkern_fit <- function(object, ...) {
  check_no_dots(...)
  object <- check_rows(object, in_memory = TRUE)
  shape_rows(object, row_values(object)$fitted)
}

#' @rdname coef.funkern_fit
#' @export
residuals.funkern_fit <- function(object, type = c("response", "filtered", "loo", "deviance",
                                                     "pearson", "working"), ...) {
  check_no_dots(...)
  type <- check_choice(type, "type", eval(formals()$type))
  object <- check_rows(object, in_memory = TRUE)
  if (type == "response") {
    return(shape_rows(object, row_values(object)$residual))
  }
  if (!type %in% c("filtered", "loo")) {
    return(shape_rows(object, glm_residuals(object, type)))
  }
  filtered <- filtered_rows(object)$residual
  if (type == "loo") filtered <- ifelse(is.na(filtered), NA, row_diagnostics(object)$loo)
  shape_rows(object, filtered)
}

#' @rdname coef.funkern_fit
#' @export
nobs.funkern_fit <- function(object, ...) {
  count <- check_fit(object)$state$count
  if (count <= .Machine$integer.max) as.integer(count) else count
}
