# The curves that a fit gives when its response is curves.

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
#' @param at The grid of the result, within that of the response. `NULL` is the response's grid, or
#'   one that spans its curves if each has its own.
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

# The training curves' observed points, with their `fitted` values.
fitted_points <- function(fit) {
  points <- curve_points(fit$response$y)
  found <- response_values(fit, training_rows(fit$units), point_owners(points), points$s)
  c(points, list(fitted = found$mean))
}

# The curves `y` with other `values` at their observed points.
at_points <- function(y, values) {
  if (!is_ragged(y)) {
    shape <- t(curve_values(y))
    values <- t(replace(shape, !is.na(shape), values))
  }
  with_values(y, values)
}

# The same for the response, padded under `na.exclude`.
like_response <- function(fit, values) {
  rows <- training_rows(fit$units)
  setNames(at_points(fit$response$y, values)[unname(rows$at)], rows$names)
}

#' @rdname predict.funkern_response
#' @export
fitted.funkern_response <- function(object, ...) {
  check_no_dots(...)
  fit <- check_curves(object)
  like_response(fit, fitted_points(fit)$fitted)
}

#' @rdname predict.funkern_response
#' @export
residuals.funkern_response <- function(object, type = "response", ...) {
  check_no_dots(...)
  check_choice(type, "type", "response")
  fit <- check_curves(object)
  points <- fitted_points(fit)
  like_response(fit, points$value - points$fitted)
}

#' @rdname predict.funkern_response
#' @export
rstandard.funkern_response <- function(model, ...) {
  check_no_dots(...)
  fit <- with_inference(check_curves(model, "model"))
  points <- fitted_points(fit)
  weight <- curve_weights(fit$units)
  root <- sqrt(weight / mean(weight[weight > 0]))[point_owners(points)]
  size <- size_at(residual_law(fit)$sizes, points$s)
  like_response(fit, (points$value - points$fitted) * root / size)
}

# The sum over each curve of a value for each of the fit's rows, padded under `na.exclude`.
curve_sums <- function(fit, values) {
  block <- fit$design$block
  sums <- numeric(length(fit$response$y))
  sums[block$curve] <- rowsum(values, row_curves(block))
  place_rows(sums, training_rows(fit$units))
}

#' @rdname predict.funkern_response
#' @export
hatvalues.funkern_response <- function(model, ...) {
  check_no_dots(...)
  fit <- check_curves(model, "model")
  curve_sums(fit, row_diagnostics(fit)$leverage)
}

#' @rdname predict.funkern_response
#' @export
weights.funkern_response <- function(object, type = c("prior", "huber"), ...) {
  check_no_dots(...)
  fit <- check_curves(object)
  if (check_choice(type, "type", c("prior", "huber")) == "prior") {
    given <- fit$units$design$block$weight
    return(if (!is.null(given)) place_rows(given, training_rows(fit$units)))
  }
  pass <- row_pass(fit)
  share <- row_noise(pass$view$block, pass$plan)$share
  curve_sums(fit, share) / pmax.int(curve_sums(fit, 0 * share + 1), 1)
}

#' @rdname predict.funkern_response
#' @export
simulate.funkern_response <- function(object, nsim = 1, seed = NULL, ...) {
  check_no_dots(...)
  fit <- check_curves(object)
  points <- fitted_points(fit)
  nsim <- check_number(nsim, "nsim", 1, size_limits$rows %/% length(points$s), whole = TRUE)
  noise <- replace(points$value - points$fitted, fit$response$aside, 0)
  cluster <- curve_clusters(fit$units$design$block)[point_owners(points)]
  outputs <- seeded_draws(nsim, seed, function() {
    like_response(fit, points$fitted + noise * sample(c(-1, 1), max(cluster), TRUE)[cluster])
  })
  structure(curve_table(outputs), seed = attr(outputs, "seed"))
}

# A data frame of some named columns, with the rows' names from the first.
curve_table <- function(columns) {
  `row.names<-`(list2DF(lapply(columns, unname)), make.unique(names(columns[[1L]])))
}

# nolint start: object_name.
#' @rdname predict.funkern_response
#' @exportS3Method generics::augment
augment.funkern_response <- function(x, data = NULL, newdata = NULL,
                                     interval = c("none", "confidence", "prediction"), level = 0.95,
                                     se_fit = FALSE, conf.level = level, ...) { # nolint end
  interval <- check_choice(interval, "interval", c("none", "confidence", "prediction"))
  if (!is.null(data) && !is.data.frame(data)) {
    stop_input("data", paste0("cannot be ", describe(data), "."), "Give a data frame.")
  }
  fit <- check_fit(kernel_fit(x), "x")
  columns <- if (is.null(newdata)) training_curves(x)
  if (any(check_flag(se_fit, "se_fit"), !is.null(newdata), interval != "none", ...length() > 0L)) {
    found <- predict(x, newdata, interval, conf.level, se_fit, ...)
    found <- if (is_functional(found)) list(fit = found) else found
    names <- c(fit = ".fitted", lwr = ".lower", upr = ".upper", se.fit = ".se.fit")
    columns[names[names(found)]] <- found
  }
  if (!is.null(newdata)) columns$.resid <- new_residuals(fit, newdata)
  data <- newdata %||% data
  if (!is.data.frame(data)) {
    return(curve_table(columns))
  }
  at <- if (is.null(newdata)) match_training_curves(fit, columns$.observed, data) else TRUE
  data[names(columns)] <- lapply(columns, function(column) unname(column[at]))
  data
}

# The columns that `augment()` gives the training rows.
training_curves <- function(object) {
  fit <- check_curves(object, "x")
  points <- curve_points(fit$response$y)
  aside <- seq_along(points$sizes) %in% point_owners(points)[fit$response$aside]
  list(
    .observed = like_response(fit, points$value), .fitted = fitted(object),
    .resid = residuals(object), .hat = hatvalues(object), .weight = weights(object, "huber"),
    .set_aside = place_rows(aside, training_rows(fit$units)), .std.resid = rstandard(object)
  )
}

# As `match_training()`, which here compares the curves' sums.
match_training_curves <- function(fit, observed, data) {
  sums <- function(y) {
    points <- curve_points(y)
    replace(vapply(split_sizes(points$value, points$sizes), sum, 0), points$sizes == 0L, NA)
  }
  label <- fit$design$model$response
  given <- data[[label]]
  data[[label]] <- if (is_functional(given)) sums(as_curves(given))
  match_training(setNames(sums(observed), names(observed)), data, label)
}

# The residuals of new data at its own points within the fit's range; NULL if it has no response.
new_residuals <- function(fit, newdata) {
  read <- function() replay_variables(fit$blueprint$recipe, newdata, which = 1L)[[1L]]
  y <- tryCatch(as_curves(read()), funkern_error = function(e) NULL)
  if (is.null(y)) {
    return(NULL)
  }
  rows <- suppressWarnings(response_rows(fit, newdata))
  points <- curve_points(y)
  curve <- rows$at[point_owners(points)]
  known <- !is.na(curve) & abs(unit_scale(points$s, fit$response$axis$grid) - 0.5) <= 0.5 + 1e-8
  mean <- response_values(fit, rows, curve[known], points$s[known])$mean
  at_points(y, replace(NA * points$value, known, points$value[known] - mean))
}
