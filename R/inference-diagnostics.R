#' Leverage, influence, Huber weights and leave-one-out residuals
#'
#' The leverage of a row \eqn{x} of weight \eqn{w} is \eqn{h = w x' (X'WX + P)^{-1} x}, with \eqn{P}
#' the tuned penalty. It lies between 0 and 1, and sums to the effective degrees of freedom. It
#' depends on the curve and not on its response. A curve of high leverage that screening has kept
#' weighs heavily in the fit, and deserves a look.
#'
#' The Huber weight of a residual \eqn{r} is \eqn{\min(1, \gamma / |r|)}{min(1, gamma / |r|)}.
#' A row that was set aside has a Huber weight and a leverage of 0.
#'
#' `rstandard(type = "predictive")` is the residual from the fit without the row, at the same
#' tuning: exactly \eqn{r / (1 - h)} for least squares, and one Newton step towards it under the
#' Huber loss. The default type is \eqn{\sqrt{w} \, r / (\sigma \sqrt{1 - h})}{sqrt(w) r / (sigma
#' sqrt(1 - h))}.
#'
#' `cooks.distance()` is how far the fitted values move without the row. It has the formula of
#' [lm()] and [glm()], with the effective degrees of freedom and the clipped residual. So a wild
#' response that the loss has clipped has a small distance, and a row that was set aside has none.
#'
#' With autoregressive noise or `smooth`, all of these belong to the filtered rows.
#'
#' @param model,object A fit from [flr()] or [learn_kernel()], to data in memory.
#' @param type For `weights()`, `"prior"` gives those of the call, and `"huber"` those of the loss.
#'   For `rstandard()`, `"sd.1"` or `"predictive"`.
#' @param ... Must be empty.
#' @return One value per row, in the form that [residuals()] has. As for [lm()], prior weights are
#'   `NULL` if none were given.
#' @examples
#' fit <- flr(fat ~ absorb, data = tecator_meat)
#' head(sort(hatvalues(fit), decreasing = TRUE))
#' head(sort(weights(fit, "huber")))
#' head(sort(cooks.distance(fit), decreasing = TRUE))
#' sqrt(mean(rstandard(fit, type = "predictive")^2))
#' @export
hatvalues.funkern_fit <- function(model, ...) {
  check_no_dots(...)
  model <- check_rows(model, in_memory = TRUE, "model")
  shape_rows(model, row_diagnostics(model)$leverage)
}

#' @rdname hatvalues.funkern_fit
#' @export
weights.funkern_fit <- function(object, type = c("prior", "huber"), ...) {
  check_no_dots(...)
  type <- check_choice(type, "type", c("prior", "huber"))
  object <- check_rows(object, in_memory = TRUE)
  values <- given_weights(object)
  if (type == "huber") {
    pass <- row_pass(object)
    values <- replace(row_noise(pass$view$block, pass$plan)$share, aside_rows(object), 0)
  }
  if (!is.null(values)) shape_rows(object, values)
}

#' @rdname hatvalues.funkern_fit
#' @export
rstandard.funkern_fit <- function(model, type = c("sd.1", "predictive"), ...) {
  check_no_dots(...)
  type <- check_choice(type, "type", c("sd.1", "predictive"))
  model <- check_rows(model, in_memory = TRUE, "model")
  rows <- row_diagnostics(model)
  shape_rows(model, if (type == "predictive") rows$loo else standard_residuals(model, rows))
}

#' @rdname hatvalues.funkern_fit
#' @export
cooks.distance.funkern_fit <- function(model, ...) {
  check_no_dots(...)
  model <- check_rows(model, in_memory = TRUE, "model")
  rows <- row_diagnostics(model)
  squares <- (standard_residuals(model, rows) * rows$weight)^2
  shape_rows(model, cook_distances(model, squares, rows$leverage))
}

# `rows` is from `row_diagnostics()`.
standard_residuals <- function(fit, rows) {
  weight <- if (is.null(fit$state$anchor)) {
    (given_weights(fit) %||% 1) * fit$state$weight_scale
  } else {
    row_pass(fit)$view$block$weight
  }
  variance <- pmax.int(noise_variance(fit) * pmax.int(1 - rows$leverage, 1e-8), 1e-290)
  rows$residual * sqrt(weight / variance)
}

# From the squares of the clipped standard residuals. As in glm(), a family may fix the dispersion.
cook_distances <- function(fit, squares, leverage) {
  dispersion <- if (is_discrete(law_name(fit))) sigma(fit)^2 else 1
  dispersion * squares * leverage / pmax.int(1 - leverage, 1e-8) / max(fit$tuning$edf, 1e-8)
}

# Each row's filtered `residual`, Huber `weight`, `leverage` and leave-one-out residual `loo`.
row_diagnostics <- function(fit) {
  pass <- row_pass(fit)
  block_diagnostics(pass$view$block, pass$plan)
}

# The same for one block. Its rows may be given one `leverage` for all.
block_diagnostics <- function(block, plan, leverage = block_leverage(block, plan)) {
  noise <- row_noise(block, plan)
  residual <- plain_residuals(block, plan$theta, plan$loss)
  list(
    residual = residual, weight = noise$share, leverage = leverage,
    loo = residual + noise$psi * leverage / pmax.int(1 - leverage, 1e-8)
  )
}

block_leverage <- function(block, plan) {
  lengths <- squared_lengths(block, plan$basis) + level_variances(block, plan$levels)
  pmin.int(lengths * (block$weight %||% 1), 1)
}
