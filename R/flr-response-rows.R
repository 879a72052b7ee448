# What a fit whose response is curves gives for its training rows, and `augment()`.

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
  check_augmented(data)
  fit <- check_fit(kernel_fit(x), "x")
  columns <- if (is.null(newdata)) training_curves(x)
  if (any(check_flag(se_fit, "se_fit"), !is.null(newdata), interval != "none", ...length() > 0L)) {
    found <- predict(x, newdata, interval, conf.level, se_fit, ...)
    found <- if (is_functional(found)) list(fit = found) else found
    columns[augmented_names[names(found)]] <- found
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
