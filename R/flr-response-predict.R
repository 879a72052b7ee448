# Predictions and their intervals, when the response is curves.

#' Predictions and diagnostics for a response of curves
#'
#' A prediction interval holds one new value of a curve. It takes the quantiles of the residuals,
#' scaled by their size along `t`, and adds the error of the mean and the spread of any new level of
#' a random effect. `simulate()` adds to the fitted curves their own residuals, with one random sign
#' for each curve or group, so it keeps their correlation, tails and gaps.
#'
#' @param object,model,x A fit from [flr()] whose response is [curves()]: see [funkern-surfaces].
#' @param newdata As for [predict.funkern_flr()]. `NULL` means the training rows.
#' @param interval A string. `"confidence"` adds a pointwise band for the mean curve, and
#'   `"prediction"` one for a new curve.
#' @param level,conf.level A number: the band's coverage.
#' @param se.fit,se_fit A flag: add the standard errors?
#' @param at Numbers: the grid of the result, within that of the response. `NULL` is the response's
#'   grid, or one that spans its curves if each has its own.
#' @param type `"response"`, the only one. For `weights()`, `"prior"` gives those of the call, and
#'   `"huber"` each curve's mean Huber weight.
#' @param data A data frame: the training data, whose rows are matched by name.
#' @inheritParams simulate.funkern_fit
#' @param ... Must be empty. `augment()` passes it to `predict()`.
#' @return `predict()` gives curves, one per row, which are `NA` for a row with a missing variable.
#'   With an interval or `se.fit`, a list of the curves `fit`, and `lwr` and `upr` or `se.fit`.
#'
#'   `fitted()`, `residuals()` and `rstandard()` are curves on the response's own points, with its
#'   gaps. The last are the residuals over the noise's size at each `t`. `simulate()` gives a data
#'   frame with such curves in each column.
#'
#'   `hatvalues()` has a number per curve: the degrees of freedom that the fit spends on it.
#'
#'   `augment()` has a row per curve, and adds the curves `.fitted`, `.resid`, and if asked
#'   `.lower`, `.upper` and `.se.fit`. Training rows also get `.observed`, `.std.resid`, the numbers
#'   `.hat` and `.weight`, and `.set_aside`: was any of the curve's points screened out?
#' @examples
#' t <- seq(0, 1, length.out = 20)
#' z <- rnorm(40)
#' y <- curves(outer(z, sin(3 * t)) + rnorm(800, sd = 0.3), t)
#' fit <- flr(y ~ z)
#' predict(fit, data.frame(z = 1:2), interval = "prediction")
#' residuals(fit)
#' simulate(fit, seed = 1)$sim_1
#' @export
predict.funkern_response <- function(object, newdata = NULL,
                                     interval = c("none", "confidence", "prediction"), level = 0.95,
                                     se.fit = FALSE, # nolint: object_name.
                                     at = NULL, type = "response", ...) {
  check_no_dots(...)
  fit <- check_fit(kernel_fit(object))
  check_choice(type, "type", "response")
  interval <- check_choice(interval, "interval", c("none", "confidence", "prediction"))
  level <- check_level(level)
  errors <- check_flag(se.fit, "se.fit") || interval != "none"
  if (errors) fit <- with_inference(fit)
  grid <- sort(unique(response_places(fit, at)))
  rows <- response_rows(fit, newdata)
  count <- NROW(rows$columns[[1L]]$values)
  t <- rep.int(grid, count)
  found <- response_values(fit, rows, rep(seq_len(count), each = length(grid)), t, errors)
  reach <- switch(if (count > 0L) interval else "none",
    confidence = lapply(c(-1, 1), `*`, half_width(found, level)),
    prediction = prediction_reach(fit, found, t, level)
  )
  parts <- c(
    list(fit = found$mean), if (se.fit) list(se.fit = found$se),
    if (interval != "none") list(lwr = found$mean + reach[[1L]], upr = found$mean + reach[[2L]])
  )
  parts <- lapply(parts, function(values) {
    values <- matrix(as.double(values), count, length(grid), byrow = TRUE)
    new_curves(place_rows(values, rows), grid, fit$response$axis$about)
  })
  if (length(parts) == 1L) parts$fit else parts
}

# The values of t that `at` asks for, alone or as in `list(t = )`.
response_places <- function(fit, at) {
  axis <- fit$response$axis
  if (is.list(at) && identical(names(at), "t")) at <- at$t
  check_on_side(at %||% axis$grid, list(shown = axis$grid), axis$about, "t")
}

# The curves' own rows, as from `new_rows()`.
response_rows <- function(fit, newdata) {
  if (is.null(newdata)) training_rows(fit$units) else new_rows(fit$units, newdata)
}

# The `mean` at the points `t` of each `curve` among some `rows`. With `errors` also its `se` and
# `df`, and the variance that is `unseen` in new levels.
response_values <- function(fit, rows, curve, t, errors = FALSE) {
  if (length(t) == 0L) {
    return(NULL)
  }
  block <- new_block(NULL, response_columns(fit$design$model, rows$columns, curve, t))
  mean <- block_forward(block, fit$theta) + (rows$offset[curve] %||% 0)
  if (!errors) {
    return(list(mean = mean))
  }
  factor <- fit$inference$factor
  first <- seq_len(ncol(factor)) <= ncol(fit$inference$sampling)
  squares <- function(own) squared_lengths(block, narrow_factor(factor[, own, drop = FALSE]))
  sampling <- squares(first)
  variance <- sampling + squares(!first) +
    level_noise(fit) * level_variances(block, fit$state$random$levels)
  df <- fit$inference$df * ((variance + 1e-300) / (sampling + 1e-300))^2
  list(
    mean = mean, se = sqrt(variance), df = pmin.int(df, residual_df(fit)),
    unseen = unseen_variances(fit, block)
  )
}

# The ends of the prediction intervals about the values `found` at `t`, as distances from them. The
# noise's size is estimated, which widens them as a t interval is.
prediction_reach <- function(fit, found, t, level) {
  noise <- residual_law(fit)
  tail <- (1 + level) / 2
  ends <- quantile(noise$standard, c(1 - tail, tail), names = FALSE)
  size <- size_at(noise$sizes, t)
  half <- diff(ends) / 2 * qt(tail, noise$df) / qnorm(tail) * size
  reach <- sqrt(half^2 + qnorm(tail)^2 * (found$se^2 + found$unseen))
  list(mean(ends) * size - reach, mean(ends) * size + reach)
}

# The noise of a curve of mean weight: its `sizes` along t with their `df`, and a sample of it at a
# `standard` size. A residual's variance falls short of the noise's by that of its fitted value.
residual_law <- function(fit) {
  if (!keeps_rows(fit)) {
    points <- fit$response$sample
    residuals <- points$value * sqrt(fit$state$weight_scale)
    return(sample_law(residuals, points$s, 0 * residuals, points$sizes))
  }
  points <- curve_points(fit$response$y)
  owner <- point_owners(points)
  weight <- curve_weights(fit$units)
  used <- weight[owner] > 0 & !seq_along(owner) %in% fit$response$aside
  curves <- spread_out(unique(owner[used]), max(200, 20000 %/% mean(points$sizes)))
  used <- which(used & owner %in% curves)
  s <- points$s[used]
  found <- response_values(fit, training_rows(fit$units), owner[used], s, TRUE)
  root <- sqrt(weight[owner[used]] / mean(weight[weight > 0]))
  sample_law((points$value[used] - found$mean) * root, s, found$se * root, curves)
}

# That law from some `residuals` at the places `s`, whose fitted values have errors `se`.
sample_law <- function(residuals, s, se, curves) {
  sizes <- local_sizes(residuals, s, response_knots)
  standard <- residuals / size_at(sizes, s)
  sizes$size <- sqrt(sizes$size^2 + as.vector(tapply(se^2, sizes$bin, mean)))
  # A variance from n values has 2 n / (kurtosis - 1) degrees of freedom.
  squares <- pmin.int(standard^2, noise_clip^2)
  count <- min(length(curves), length(s) / length(sizes$size)) - 1
  df <- count * min(2 * mean(squares)^2 / stats::var(squares), 1, na.rm = TRUE)
  list(sizes = sizes, standard = standard, df = max(df, 2))
}
