# From a family's linear predictor to means, intervals and draws of the response.

# The mean at some values of a fit's linear predictor. As in src/family.c it stays within the
# family's range, but past the pole of an inverse link it is NA.
fitted_means <- function(fit, predictor) {
  family <- fit$design$model$family
  if (is.null(family)) {
    return(predictor)
  }
  positive <- family$variance != "constant"
  if (positive && family$link %in% c("inverse", "1/mu^2")) predictor[predictor < 0] <- NA
  mean <- make.link(family$link)$linkinv(predictor)
  if (positive) pmin(pmax(mean, 1e-100), if (is_binomial(family)) 1 else 1e100) else mean
}

# A prediction of `predict_block()`, offset included, on the scale of the `type` that was asked for.
# Limits pass through the link, and a standard error by its slope.
on_scale <- function(result, fit, type, interval, level) {
  family <- fit$design$model$family
  if (is.null(family) || length(result$fit) == 0L) {
    return(result)
  }
  link <- make.link(family$link)
  mean <- fitted_means(fit, result$fit)
  invalid <- is.na(mean) & !is.na(result$fit)
  if (any(invalid) && (type == "response" || interval == "prediction")) {
    warn(paste0(
      "The ", family$link, " link gives no valid mean for ", counted(sum(invalid), "row"),
      ", so the result there is NA. The log link always gives one."
    ), "extrapolation")
  }
  se <- if (!is.null(result$se)) result$se * abs(link$mu.eta(replace(result$fit, invalid, NA)))
  limits <- switch(interval,
    prediction = {
      new <- new_level_means(fit, result$fit, result$unseen)
      tails <- c(1 - level, 1 + level) / 2
      lapply(tails, response_quantiles, fit, new$mean, se^2 + new$variance, result$weight %||% 1)
    },
    confidence = if (type == "response") lapply(result[c("lwr", "upr")], mean_within, link)
  )
  unbounded <- sum(Reduce(`|`, lapply(limits, is.infinite)))
  if (unbounded > 0L) {
    warn(paste0(
      "Under the ", family$link, " link the data do not bound the mean of ",
      counted(unbounded, "row"), ", so the upper limit there is Inf."
    ), "unbounded")
  }
  if (type == "response") {
    result[c("fit", "se")] <- list(mean, se)
  } else {
    limits <- lapply(limits, link$linkfun)
  }
  if (length(limits)) result[c("lwr", "upr")] <- list(do.call(pmin, limits), do.call(pmax, limits))
  result
}

# The `mean` and the `variance` of the means of new levels, whose effects have the variance `unseen`
# about a `predictor`. Sixty-four normal scores stand for those.
new_level_means <- function(fit, predictor, unseen) {
  found <- list(mean = fitted_means(fit, predictor), variance = 0 * predictor)
  new <- which(unseen > 0)
  if (length(new)) {
    means <- fitted_means(fit, predictor[new] + tcrossprod(sqrt(unseen[new]), qnorm(ppoints(64L))))
    dim(means) <- c(length(new), 64L)
    found$mean[new] <- rowMeans(means, na.rm = TRUE)
    found$variance[new] <- rowMeans((means - found$mean[new])^2, na.rm = TRUE)
  }
  found
}

# The mean at a limit of the predictor, which may lie past the end of the link's range.
mean_within <- function(predictor, link) {
  bounded <- link$name %in% c("inverse", "1/mu^2", "sqrt")
  link$linkinv(if (bounded) pmax(predictor, 0) else predictor)
}

# Quantiles of the response under the fit's law, at means that have a variance `doubt` of their own.
response_quantiles <- function(p, fit, mean, doubt = 0, weight = 1) {
  law <- fit$state$loss$law
  family <- fit$design$model$family
  if (law$kind == "counts") {
    excess <- pmax(mean * (law$dispersion - 1 + law$spread * mean) + doubt, 1e-8 * mean)
    # qnbinom() can search a wide law one count at a time. A gamma law is then as good.
    wide <- (mean + excess > 1e8) %in% TRUE
    limits <- qnbinom(p, ifelse(wide, 1, mean^2 / excess), mu = replace(mean, wide, 0))
    rate <- (mean / (mean + excess))[wide]
    limits[wide] <- round(qgamma(rep_len(p, length(mean))[wide], mean[wide] * rate, rate))
    return(limits)
  }
  if (law$kind == "trials" && (family$name == "binomial" || fit$state$anchor$binary)) {
    trials <- pmax(round(weight), 1)
    return(qbinom(p, trials, mean) / trials)
  }
  variance <- law$dispersion * glm_family(family, law$excess)$variance(mean) / weight + doubt
  size <- pmax(mean * (1 - mean) / variance - 1, 1e-3)
  switch(family$variance,
    constant = qnorm(p, mean, sqrt(variance)),
    "mu(1-mu)" = qbeta(p, size * mean, size * (1 - mean)),
    qgamma(p, mean^2 / variance, mean / variance)
  )
}

# A function that draws a response for each of a fit's rows. A series keeps its autoregression, as
# that of the normal scores.
response_sampler <- function(fit) {
  block <- fit$design$block
  mean <- row_values(fit)$fitted
  weight <- replace(block$weight %||% 1, block$weight == 0, 1)
  ar <- fit$tuning$ar
  function() {
    p <- if (length(ar) == 0L) {
      runif(block$size)
    } else {
      pnorm(as.double(arima.sim(list(ar = ar), block$size)) / forecast_spreads(ar, Inf))
    }
    response_quantiles(p, fit, mean, weight = weight)
  }
}

# The residuals of `glm()`, of a `type` other than "response".
glm_residuals <- function(fit, type) {
  object <- family(fit)
  values <- row_values(fit)
  weight <- fit$design$block$weight %||% rep.int(1, length(values$fitted))
  switch(type,
    pearson = values$residual * sqrt(weight / object$variance(values$fitted)),
    working = values$residual / object$mu.eta(values$predictor),
    deviance = sign(values$residual) *
      sqrt(pmax(object$dev.resids(values$observed, values$fitted, weight), 0))
  )
}

# The share of the deviance about a constant, with any offset, that a fit explains.
explained_deviance <- function(fit) {
  y <- fit$design$block$y
  weight <- fit$design$block$weight %||% rep.int(1, length(y))
  object <- family(fit)
  deviance <- function(mean) sum(object$dev.resids(y, mean, weight))
  null <- if (is.null(fit$offset)) {
    deviance(rep.int(weighted.mean(y, weight), length(y)))
  } else {
    ends <- range(row_values(fit)$predictor[weight > 0] - fit$offset[weight > 0]) + c(-1, 1)
    at <- function(level) min(deviance(fitted_means(fit, level + fit$offset)), 1e300, na.rm = TRUE)
    optimize(at, ends, tol = 1e-8)$objective
  }
  if (isTRUE(null > 0)) 1 - sum(glm_residuals(fit, "deviance")^2) / null else NA_real_
}
