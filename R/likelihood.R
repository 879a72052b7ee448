#' Likelihood, deviance and information criteria
#'
#' `logLik()` is the log density of the response at the fitted values, without the penalty. Its `df`
#' is the effective degrees of freedom plus the number of the noise's parameters. It depends on the
#' tuning only through the fitted values and the filter, so fits of one response compare whatever
#' their `method`, `gamma` or `ar`, and whichever rows they set aside.
#'
#' @section The likelihood:
#' | Fit | Density | As in |
#' | --- | --- | --- |
#' | Least squares | Normal | [lm()], `mgcv::gam()` |
#' | A `family` | The family's; `NA` for a quasi family | [glm()], `MASS::glm.nb()` |
#' | Autoregressive noise | The exact one of the filtered series | [arima()] |
#' | Random effects | Integrated over the effects; each variance counts 1 | `lmer(REML = FALSE)` |
#'
#' Outside least squares that integral is Laplace's approximation. `groups` and a family's serial
#' correlation are not in the likelihood, so there the criteria favour large models: use
#' [anova()][anova.funkern_fit] or [compare_fits()]. A response of curves has no likelihood, nor has
#' a fit from `learn_kernel()` whose `smooth` is above 0.
#'
#' The degrees of freedom do not charge for choosing the penalty, so AIC keeps a useless smooth or
#' kernel about one time in three. `anova()` and `BIC()` are stricter.
#'
#' @section Robust fits:
#' A fit that clips gives each row the density
#' \deqn{(1 - \epsilon) f(y) + \epsilon g(y).}{(1 - eps) f(y) + eps g(y).}
#' \eqn{f} is the family's density, with Student's t in place of the normal. \eqn{g} stands for
#' gross errors and is the same for every model: Cauchy's density, at the response's median and MAD.
#' The share \eqn{\epsilon}{eps}, the dispersion, and the t's centre and degrees of freedom maximise
#' the likelihood. So on clean data it is close to that of [lm()] or [glm()].
#'
#' A row that was set aside has \eqn{f = 0}. It counts in the likelihood's `nobs`, so no fit gains
#' by dropping rows. The first point of a random walk has the density \eqn{g}. If most responses are
#' tied, a t has no best scale, and the normal density is used.
#'
#' @section Comparing fits:
#' Give the fits to one call of `AIC()` or `BIC()`, which checks them. It refuses other responses,
#' other rows, and counts against a continuous density. Longer lags leave fewer outputs, so fits
#' from [learn_kernel()] are first fitted again to the points that they share, with a warning.
#'
#' @param object A fit from [flr()] or [learn_kernel()].
#' @param ... For `AIC()` and `BIC()`, more fits, which may be from [lm()] or other packages.
#'   Otherwise not used.
#' @param k A number: the cost of a degree of freedom.
#' @return `logLik()` gives a number of class `logLik`. `AIC()` and `BIC()` give a number, or for
#'   several fits a data frame of their `df` and criterion.
#'
#'   `deviance()` is the sum of the squared deviance [residuals()][coef.funkern_fit], which are
#'   neither clipped nor filtered, over the rows that were not set aside. `df.residual()` is
#'   `nobs()` less the effective degrees of freedom.
#' @seealso [anova.funkern_fit()] for tests, and [compare_fits()] for errors of prediction.
#' @examples
#' fit <- flr(fat ~ absorb, data = tecator_meat)
#' logLik(fit)
#' AIC(fit, update(fit, . ~ . + protein), update(fit, method = "tikhonov"))
#' c(deviance(fit), df.residual(fit))
#' @export
logLik.funkern_fit <- function(object, ...) {
  fit <- check_fit(object)
  if (!has_likelihood(fit)) {
    stop_input(
      "object", "was fitted to smoothed outputs, so it has no likelihood.",
      "Use anova() or compare_fits(), or fit with smooth = 0.",
      class = c("likelihood", "input")
    )
  }
  found <- if (has_rows(fit)) best_likelihood(fit) else equations_likelihood(fit)
  random <- fit$state$random$kernels
  ar <- if (is.null(fit$design$model$family)) fit$tuning$ar
  df <- fit$tuning$edf + sum(1 - fit$tuning$term_edf[random]) + found$parameters +
    length(ar) - has_unit_root(ar) + sum(fit$state$overhang$coef != 0)
  structure(found$value, df = df, nobs = found$count, class = "logLik")
}

has_likelihood <- function(fit) is.null(fit$controls$test_function)

#' @rdname logLik.funkern_fit
#' @export
AIC.funkern_fit <- function(object, ..., k = 2) {
  k <- check_number(k, "k", 0)
  information_criterion(list(object, ...), substitute(list(object, ...)), "AIC", function(n) k)
}

#' @rdname logLik.funkern_fit
#' @export
BIC.funkern_fit <- function(object, ...) {
  information_criterion(list(object, ...), substitute(list(object, ...)), "BIC", log)
}

# `cost` gives that of a degree of freedom, from the number of rows.
information_criterion <- function(fits, call, name, cost) {
  labels <- argument_labels(call[-1L])
  ours <- vapply(fits, inherits, NA, "funkern_fit")
  fits[ours] <- on_same_rows(Map(check_fit, fits[ours], labels[ours]), labels[ours])
  found <- Map(function(fit, label) {
    with_input_error(logLik(fit), label, "has no likelihood", "Give fitted models, one by one.")
  }, fits, labels)
  count <- attr(found[[1L]], "nobs")
  for (k in which(!ours)) {
    if (!isTRUE(attr(found[[k]], "nobs") == count)) stop_other_rows(labels[c(1L, k)])
    check_other_fit(fits[[1L]], fits[[k]], labels[c(1L, k)])
  }
  df <- vapply(found, attr, 1, "df")
  values <- unname(cost(count) * df - 2 * vapply(found, as.double, 1))
  if (length(fits) == 1L) {
    return(values)
  }
  setNames(data.frame(df, values, row.names = labels), c("df", name))
}

#' @rdname logLik.funkern_fit
#' @export
deviance.funkern_fit <- function(object, ...) {
  fit <- check_fit(object)
  if (!has_rows(fit)) {
    return(noise_variance(fit) * residual_df(fit))
  }
  over_blocks(plain_view(fit$design), block_deviance, row_model(fit))
}

#' @rdname logLik.funkern_fit
#' @export
df.residual.funkern_fit <- function(object, ...) {
  fit <- check_fit(object)
  fit$state$count - fit$tuning$edf
}

# What a pass over a fit's plain blocks needs to know of it.
row_model <- function(fit) {
  list(
    theta = fit$theta, state = list(overhang = fit$state$overhang, filter = fit$state$filter),
    design = list(model = list(family = fit$design$model$family)),
    excess = fit$state$loss$law$excess, drift = fit$tuning$drift
  )
}

block_means <- function(block, model) {
  fitted_means(model, fitted_rows(model, block) + (block$offset %||% 0))
}

block_deviance <- function(block, model) {
  family <- model$design$model$family
  object <- if (is.null(family)) gaussian() else glm_family(family, model$excess)
  used <- used_rows(block)
  sum(object$dev.resids(block$y[used], block_means(block, model)[used], block$weight[used] %||% 1))
}

equations_likelihood <- function(fit) {
  count <- fit$state$count
  value <- -count / 2 * (log(2 * pi * deviance(fit) / count) + 1)
  list(value = value, parameters = 1, count = count)
}

# The greatest `value` of the log likelihood over the noise's `parameters`, and its `count` of rows.
best_likelihood <- function(fit) {
  law <- noise_law(fit)
  view <- plain_view(fit$design)
  model <- row_model(fit)
  # Rows in memory are scored many times and prepared once.
  rows <- if (keeps_rows(fit)) scored_rows(view$block, model, law)
  sums <- function(fn, ...) {
    if (is.null(rows)) over_blocks(view, block_scored, model, law, fn, ...) else fn(rows, law, ...)
  }
  totals <- sums(scored_totals)
  law$pull <- random_pull(fit) / totals[["kept"]]
  count <- totals[["kept"]] + totals[["aside"]]
  found <- list(
    value = NA_real_, parameters = sum(law$parameters, !law$robust && totals[["aside"]] > 0),
    count = count + totals[["starts"]]
  )
  if (law$name == "quasi") {
    return(found)
  }
  start <- replace(law$start, "share", max(totals[["aside"]] / count, 0.01 * law$robust))
  if (!"dispersion" %in% law$free && law$dispersed) {
    squares <- totals[["deviance"]] + law$pull * totals[["kept"]]
    start[["dispersion"]] <- log(max(squares / totals[["copies"]], 1e-300))
  }
  found$value <- maximise_likelihood(function(at) sums(likelihood_sums, at), start, law$free) +
    totals[["constant"]] - random_log_det(fit) / 2
  found
}

block_scored <- function(block, model, law, fn, ...) fn(scored_rows(block, model, law), law, ...)

# The greatest value of `sums(at)`, from `likelihood_sums()`, over the `free` parameters. The outer
# product of the scores stands for the curvature, so a step takes one pass.
maximise_likelihood <- function(sums, start, free) {
  latest <- c(sums(start), list(moved = start[free]))
  first <- latest$value
  at <- function(moved) {
    if (any(moved != latest$moved)) {
      latest <<- c(sums(replace(start, free, moved)), list(moved = moved + 0))
    }
    latest
  }
  if (length(free) == 0L) {
    return(first)
  }
  limits <- law_limits
  limits[, "dispersion"] <- limits[, "dispersion"] + start[["dispersion"]]
  best <- nlminb(
    start[free], function(x) first - at(x)$value - 1, function(x) -at(x)$score,
    function(x) at(x)$outer,
    scale = sqrt(diagonal(latest$outer)) + 1, lower = limits[1L, free], upper = limits[2L, free],
    control = list(rel.tol = 1e-7, step.min = 10, step.max = 10)
  )
  first - best$objective - 1
}

# The random effects' penalty, in units of the deviance.
random_pull <- function(fit) {
  random <- fit$state$random
  if (is.null(random)) {
    return(0)
  }
  sum(level_ridges(random) * fit$theta[unlist(random$columns)]^2) / fit$state$weight_scale
}

# The log determinant of their posterior precision, over that of their prior.
random_log_det <- function(fit) {
  state <- fit$state
  random <- state$random
  levels <- random$levels
  log_det <- 0
  if (!is.null(levels$root)) {
    effect <- rep(seq_along(levels$ridge), each = nrow(levels$root) / length(levels$ridge))
    log_det <- -sum(log(levels$root[cbind(seq_along(effect), effect)]^2 * levels$ridge[effect]))
  }
  own <- which(state$owner %in% random$kernels)
  if (length(own)) {
    dense <- setdiff(seq_along(fit$theta), levels$places)
    ridges <- random$ridges[match(state$owner[own], random$kernels)] *
      colSums(state$basis[dense, own, drop = FALSE]^2)
    log_det <- log_det + c(determinant(state$gram[own, own, drop = FALSE] / ridges)$modulus)
  }
  log_det
}
