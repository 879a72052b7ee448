#' Predict the rows of a block
#'
#' @param fit A `funkern_fit`.
#' @param block List made by `new_block()`, with any `new_weight` for each row's noise.
#' @param interval String: `"none"`, `"confidence"` or `"prediction"`.
#' @param level Number.
#' @param se Flag.
#' @param new Flag: are these new data, which may lie far from the training rows?
#' @return List of `fit`, and when asked for `se`, `df`, `sigma`, `lwr`, `upr`, and the variance
#'   that is `unseen` in new levels.
#' @noRd
predict_block <- function(fit, block, interval = "none", level = 0.95, se = FALSE,
                          new = is.null(block$y)) {
  level <- check_level(level)
  result <- list(fit = fitted_rows(fit, block))
  if (new && is.null(beyond_training(fit, block$columns))) warn_if_far(fit, block)
  if (!se && interval == "none") {
    return(result)
  }
  fit <- with_inference(fit)
  errors <- fit$inference
  own <- level_noise(fit) * level_variances(block, fit$state$random$levels)
  result$se <- sqrt(squared_lengths(block, narrow_factor(errors$factor)) + own)
  result[c("df", "sigma")] <- list(errors$df, sigma(fit))
  if (interval != "none") {
    if (interval == "prediction") {
      result[c("unseen", "weight")] <- list(unseen_variances(fit, block), block[["new_weight"]])
    }
    reach <- if (interval == "confidence" || !is.null(fit$design$model$family)) {
      lapply(c(-1, 1) * qt((1 + level) / 2, errors$df), `*`, result$se)
    } else {
      se <- sqrt(result$se^2 + result$unseen)
      # All is worked out at the mean weight, at which the fit's error is so many times as large.
      root <- if (is.null(result$weight)) 1 else sqrt(result$weight * fit$state$weight_scale)
      ends <- noise_quantiles(fit, level, result$fit)$outputs
      lapply(widen_quantiles(fit, ends, se * root, level), `/`, root)
    }
    result[c("lwr", "upr")] <- lapply(reach, `+`, result$fit)
  }
  result
}

#' The same covariance from a factor with no more columns than rows
#'
#' @param factor Double matrix.
#' @noRd
narrow_factor <- function(factor) {
  if (ncol(factor) <= nrow(factor)) {
    return(factor)
  }
  decomposed <- qr(t(factor), LAPACK = TRUE)
  t(qr.R(decomposed)[, order(decomposed$pivot), drop = FALSE])
}

#' The ends of a prediction interval, as distances from the prediction
#'
#' Leave-one-out residuals hold the estimation error of a typical row, which is exchanged for that
#' of each new one.
#'
#' @inheritParams predict_block
#' @param quantiles List of two double vectors: the noise's lower and upper quantiles.
#' @param se Double vector: the standard errors of the predictions.
#' @noRd
widen_quantiles <- function(fit, quantiles, se, level) {
  typical <- noise_variance(fit) * fit$tuning$edf / residual_df(fit)
  middle <- (quantiles[[1L]] + quantiles[[2L]]) / 2
  squares <- (quantiles[[2L]] - middle)^2
  reach <- sqrt(pmax.int(squares + qnorm((1 + level) / 2)^2 * (se^2 - typical), squares / 2))
  list(lwr = middle - reach, upr = middle + reach)
}

#' The ends of an interval for an autoregressive forecast, as distances from it
#'
#' One step ahead the error is an innovation, and far ahead it is the whole noise. Between the two,
#' quantiles move with the forecast's standard deviation.
#'
#' @inheritParams widen_quantiles
#' @param ahead Double vector: the steps since each row's last known residual; Inf if none is.
#' @param at Double vector: the forecasts.
#' @noRd
forecast_interval <- function(fit, se, ahead, level, at) {
  level <- check_level(level)
  quantiles <- noise_quantiles(fit, level, at)
  ar <- fit$tuning$ar
  spread <- forecast_spreads(ar, ahead)
  if (has_unit_root(ar)) {
    # The drift's own error grows in proportion to the steps.
    spread <- spread * sqrt(1 + ahead / fit$state$size)
    far <- function(near, outputs) ifelse(ahead < Inf, near * spread, outputs)
    # The kernel errs only on the change in the inputs since the last known output.
    se <- se * sqrt(pmin.int(ahead * fit$state$curves / fit$state$count, 1))
    return(widen_quantiles(fit, Map(far, quantiles$innovations, quantiles$outputs), se, level))
  }
  whole <- forecast_spreads(ar, Inf)
  share <- (spread - 1) / max(whole - 1, 1e-12)
  between <- function(near, far) near + share * (far - near)
  ends <- Map(between, quantiles$innovations, quantiles$outputs)
  # The known residuals also correct the mean, to the extent that they predict the noise.
  widen_quantiles(fit, ends, se * spread / whole, level)
}
