# The sandwich, in the coordinates of `whiten()`. With z a row in them, the fit's error is
# H^-1 (sum of w z psi - the penalty's pull), where H is the curvature. Calibration adds a move
# along a few directions, so each score has more entries: the contrast along those.

# The errors of a fit that has rows: the `pass` over them; their `moments`, with `score` and `b` for
# the residuals and the response once wild values are pulled in; factors of covariance with a row
# per coefficient, for the `sampling` error that residuals show, the `hidden` one, and the biases of
# the `penalty` and of `clipping`; `df` and `scalar_df`; the number of `clusters`; and the
# `leverage` of `block_sandwich()`.
sandwich_errors <- function(fit) {
  pass <- row_pass(fit)
  pass$plan$period <- shared_period(fit, pass)
  plan <- pass$plan
  sums <- over_blocks(sliced_view(pass$view), block_sandwich, plan, is.null(fit$state$moments))
  sums$moments <- c(fit$state$moments, sums$moments)
  sums <- with_prior_sums(sums, pass)
  moments <- with_prior_moments(sums$moments, plan)
  moments$b <- drop(gram_times(moments, plan$minimiser)) + moments$score +
    easing(plan) * moments$contrast
  penalty <- 1 - plan$leverage
  bread <- sandwich_bread(plan, sums, diag(penalty, length(penalty)))
  influence <- fast_times(plan$user_basis, bread)
  spread <- influence[, seq_along(plan$ridge), drop = FALSE]
  sd <- sqrt(fit$state$variance)
  most <- residual_df(fit)
  list(
    pass = pass, moments = moments, clusters = sums$clusters, leverage = sums$leverage,
    sampling = fast_times(influence, covariance_root(at_least_the_model(sums$meat, fit, plan))),
    hidden = if (any(sums$hidden > 0)) {
      sd * spread[, seq_len(nrow(sums$hidden)), drop = FALSE] %*% covariance_root(sums$hidden)
    },
    penalty = scale_columns(spread, sqrt(tuned_variance(fit) * penalty)),
    clipping = clipping_bias(plan, moments),
    # Even equal clusters differ in their scores, which would understate the degrees of freedom.
    df = satterthwaite(sums$sizes * c(1.2, 1), min(most, max(sums$clusters - 1, 2))),
    scalar_df = satterthwaite(sums$scalars, most)
  )
}

# Where a family fixes the dispersion, the scalar terms' scores vary at least as it says. Their own
# sum would be near zero for a level that has no cases.
at_least_the_model <- function(meat, fit, plan) {
  family <- fit$design$model$family
  if (plan$scalars > 0L && any(has_unit_dispersion(family), fit$state$anchor$binary)) {
    own <- seq_len(plan$scalars)
    short <- symmetric_eigen(add_diagonal(-meat[own, own, drop = FALSE], 1 / plan$loss$curvature))
    meat[own, own] <- meat[own, own] + short$vectors %*% (pmax(short$values, 0) * t(short$vectors))
  }
  meat
}

# The same from normal equations, whose noise must be taken as white.
model_errors <- function(fit) {
  job <- equations_job(fit$equations, fit$controls, fit$design$model$intercept)
  plan <- centred_plan(fit, job$centers, job$shift)
  moments <- job$moments[c("gram", "b", "yy")]
  moments$score <- moments$b - drop(moments$gram %*% plan$theta)
  basis <- sqrt(fit$state$variance) * plan$user_basis
  df <- residual_df(fit)
  list(
    pass = list(plan = plan), moments = moments, clusters = plan$count,
    sampling = scale_columns(basis, sqrt(plan$leverage)),
    penalty = scale_columns(basis, sqrt(1 - plan$leverage)), df = df,
    scalar_df = rep(df, plan$scalars)
  )
}

# The matrix that turns the summed scores into the fit's error. A kernel's share of the calibration
# is itself noisy, and is small just when a sample understates the tail. So it counts as the largest
# share.
sandwich_bread <- function(plan, sums, penalty) {
  gram <- add_diagonal(-penalty, 1)
  prior <- sums$prior %||% 0
  curvature <- (gram - prior - sums$lost) * (plan$count / sums$slope) + prior + sums$secant
  bread <- if (identical(sums$lost, 0)) diag(nrow(gram)) else symmetric_inverse(curvature + penalty)
  if (is.null(plan$calibration)) {
    return(bread)
  }
  directions <- plan$calibration$directions
  shares <- plan$calibration$shares
  shares[(seq_along(shares) - 1L) %in% plan$owner[plan$owner > 0]] <- easing(plan)
  moves <- scale_columns(directions, shares)
  cbind(bread - moves %*% crossprod((gram - curvature) %*% directions, bread), moves)
}

# How far calibration eased the clipping, from 0 to 1.
easing <- function(plan) max(plan$calibration$shares, 0)

# The kernels' step from a calibrated fit to one that clips lightly in every direction; else NULL.
clipping_bias <- function(plan, moments) {
  if (!is.null(plan$calibration)) {
    left <- moments$contrast - gram_times(moments, plan$theta - plan$minimiser)
    kernels <- plan$basis[, plan$owner > 0, drop = FALSE]
    uncentre(plan, easing(plan) * kernels %*% crossprod(kernels, left))
  }
}

# Satterthwaite's degrees of freedom, from `relative_moments()` or `scalar_spread()`.
satterthwaite <- function(sums, most) {
  sums <- matrix(sums, 2L)
  pmin.int(pmax.int(sums[1L, ]^2 / pmax.int(sums[2L, ], 1e-290) - 1, 2), most)
}
