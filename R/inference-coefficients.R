#' Covariance, intervals and noise scale of a fit
#'
#' `vcov()` is the covariance \eqn{V} of [funkern-inference], for the scalar coefficients and then
#' each kernel's values on its grid. `confint()` gives the intervals
#' \eqn{\hat\theta_j \pm t \sqrt{V_{jj}}}{estimate +/- t sqrt(V[j, j])}, each on its own.
#'
#' `sigma()` is \eqn{\sqrt{\sum w \psi(r)^2 / (n - edf)} / \bar{\psi'}}{sqrt(sum(w psi(r)^2) /
#' (n - edf)) / mean(psi')}, where \eqn{\psi}{psi} clips at `gamma`. For least squares that is the
#' residual standard deviation of [lm()]; under the Huber loss, wild rows barely move it. With
#' autoregressive noise it describes the innovations, and with a `family` it is the root of the
#' dispersion.
#'
#' @param object A fit from [flr()] or [learn_kernel()].
#' @param parm Names or numbers of coefficients, as in [coef()]; all by default.
#' @param level Number: the intervals' coverage.
#' @param ... Not used.
#' @return `vcov()` gives a square matrix, and `confint()` a matrix with two columns. Aliased
#'   coefficients get `NA`. `sigma()` gives a number.
#' @examples
#' fit <- flr(fat ~ absorb + water, data = tecator_meat)
#' confint(fit, "water")
#' vcov(fit)[1:2, 1:2]
#' sigma(fit)
#' @export
vcov.funkern_fit <- function(object, ...) {
  object <- check_fit(object)
  if (length(object$theta) > 20000L) {
    stop_input(
      "object", "has more than 20,000 coefficients, too many for a covariance matrix.",
      "Use confint(), coef_curve() or kernel_effect().",
      class = "size"
    )
  }
  covariance <- with_own_covariance(tcrossprod(with_inference(object)$inference$factor), object)
  covariance[which(object$aliased), ] <- covariance[, which(object$aliased)] <- NA
  `dimnames<-`(covariance, rep(list(names(coef(object))), 2L))
}

#' @rdname vcov.funkern_fit
#' @export
confint.funkern_fit <- function(object, parm = NULL, level = 0.95, ...) {
  check_no_dots(...)
  level <- check_level(level)
  object <- check_fit(object)
  estimate <- coef(object)
  columns <- setNames(seq_along(estimate), names(estimate))
  if (!is.null(parm)) {
    valid <- is.character(parm) || is.numeric(parm) && isTRUE(abs(mean(sign(parm))) == 1)
    columns <- if (valid) columns[parm] else NA
    if (anyNA(columns)) {
      stop_input("parm", "must name coefficients of the fit.", "Choose among names(coef(fit)).")
    }
  }
  reach <- half_width(coefficient_errors(with_inference(object), columns), level)
  tails <- format(50 + c(-50, 50) * level, trim = TRUE, scientific = FALSE, digits = 3L)
  labels <- list(names(columns), paste(tails, "%"))
  matrix(estimate[columns] + c(-reach, reach), ncol = 2L, dimnames = labels)
}

#' @rdname vcov.funkern_fit
#' @export
sigma.funkern_fit <- function(object, ...) {
  fit <- check_fit(object)
  sqrt(noise_variance(fit) * if (is.null(fit$state$anchor)) 1 else fit$state$loss$curvature)
}

# Single coefficients with their errors, each scalar one with its own degrees of freedom.
coefficient_errors <- function(fit, columns) {
  df <- rep(fit$inference$df, length(fit$theta))
  df[which(!fit$aliased)] <- fit$inference$scalar_df
  result <- combine_coefficients(fit, columns, df = df[columns])
  # A walk has no mean, so the intercept only describes the record.
  result$se[columns == 1L & !is.null(fit$tuning$drift)] <- NA
  result
}

# The table of scalar coefficients, with NA where `try_inference()` found no covariance.
scalar_table <- function(fit) {
  columns <- seq_along(fit$aliased)
  result <- if (is.null(fit$no_inference)) {
    coefficient_errors(with_inference(fit), columns)
  } else {
    list(estimate = fit$theta[columns], se = NA * columns, df = NA)
  }
  statistic <- result$estimate / pmax.int(result$se, 1e-300)
  table <- cbind(result$estimate, result$se, statistic, 2 * pt(-abs(statistic), result$df))
  table[fit$aliased, ] <- NA
  labels <- c("Estimate", "Std. Error", "t value", "Pr(>|t|)")
  `dimnames<-`(table, list(fit$design$model$scalar_names, labels))
}
