#' How standard errors, bands and tests are made
#'
#' Every interval rests on one covariance, computed on request from the data that the fit keeps:
#' \deqn{V = H^{-1} (S + \sigma^2 P) H^{-1} + B + 4 d d' + U.}{
#'   V = H^-1 (S + sigma^2 P) H^-1 + B + 4 d d' + U.}
#' \eqn{H} is the curvature of the objective, \eqn{S} the sum of the outer products of the clusters'
#' scores, and \eqn{P} the tuned penalty. Under white noise the first term is the posterior
#' covariance, with the penalty read as a prior. The others allow for that prior's being wrong:
#' * \eqn{B} is the spread between the fits of the plausible priors, and between the places where an
#'   edge may lie;
#' * \eqn{d} is how far the estimate would move if a rough process, of unknown size, were added to
#'   the prior. It is large where the fit has smoothed a feature away. Its multiple was set by
#'   simulation. A kernel with learnt shapes has a second such term, for a process in proportion to
#'   its own size;
#' * \eqn{U} covers the tLSE's truncated components, directions that no curve reaches, and under
#'   skewed noise what is left of the bias from clipping.
#'
#' A simultaneous band adds the rough process's posterior variance, more of the likelier priors'
#' spread, and more of \eqn{P} where the curves barely vary.
#'
#' @section Terms that resemble each other:
#' A penalised kernel takes less than its share of a signal, so a scalar that tracks the curves
#' would take the rest. Where the curves explain over a fifth of a scalar, the automatic penalty
#' therefore leaves the kernel free in the direction that predicts it. The scalar's effect then
#' rests on what the curves do not predict. The test of a kernel treats the other kernels so too.
#' This is not done for a given `penalty` or `lambda`, a kernel with a `by`, or a radial operator.
#'
#' @section Clusters:
#' \eqn{S} allows any variance, and any correlation within a cluster. The clusters are
#' * the `groups`, if given. Fewer than five is an error;
#' * otherwise the rows of [flr()]. If a fifth of those in memory are copies, with one response and
#'   nearly one curve, as repeated scans of a specimen are, each set of copies is a group;
#' * for [learn_kernel()], the curves if there are at least ten, and five for each kernel; otherwise
#'   about 40 stretches of consecutive points. Scores are those of the filtered equation, so the
#'   clusters need only absorb the correlation that the autoregression misses;
#' * or periods of time across all the curves, if those are in memory and their residuals at equal
#'   times are correlated, as in neighbouring towns.
#'
#' Scores are corrected for leverage, as in HC2 and CR2. The `groups` get the jackknife that leaves
#' each out in turn, which holds with as few as five. Quantiles are Student's with Satterthwaite's
#' degrees of freedom. A coefficient or a kernel that only one cluster informs gets the variance of
#' the model, also in its test. A fit from [normal_equations()] has no rows, so its intervals assume
#' white noise of equal variance.
#'
#' @section Prediction intervals:
#' They take the quantiles of the leave-one-out residuals. If the residuals' size changes with the
#' fitted value, by BIC, so does the interval's width. Beyond the range of the fitted values it
#' stays as at their end.
#'
#' @section Where coverage falls:
#' A pointwise band holds its level on average along the kernel, not at each point: it covers less
#' at a peak and more where the kernel is flat. Both bands can miss at a jump that no prior has
#' found, and wherever the kernel has detail that the curves cannot resolve. Under noise that is
#' both very skewed and unequal, an integral's interval can be too short, as a t interval for a mean
#' is. A series' own past, beside a level for each series, is understated by about one over their
#' length. All intervals take `u` as exact, and do not cover the bias from noisy inputs.
#' `vignette("inference")` lists the other weak cases.
#'
#' @seealso [coef_curve()], [kernel_effect()], [vcov.funkern_fit()], [anova.funkern_fit()],
#'   [hatvalues.funkern_fit()], [compare_fits()].
#' @name funkern-inference
NULL

# The fit with its `inference`, so that several results share one pass over the data.
with_inference <- function(fit) {
  fit <- check_fit(fit)
  if (!is.null(fit$inference)) {
    return(fit)
  }
  check_groups(fit)
  if (fit$state$count - fit$tuning$edf < 0.5) {
    warn(
      "The fit passes through the data, so its intervals and tests mean little. Raise `lambda`.",
      "saturated"
    )
  }
  fit <- with_copies_grouped(fit)
  fit$inference <- all_errors(fit)
  fit
}

# The result of `sandwich_errors()`, with the `factor` of the whole covariance, whose first columns
# are `sampling`, and `margin`, what a simultaneous band adds to that.
all_errors <- function(fit) {
  errors <- fit$inference <- if (has_rows(fit)) sandwich_errors(fit) else model_errors(fit)
  c(errors, lapply(error_parts(fit), do.call, what = cbind))
}

# Those two, each as a list of factors that may be NULL. The rough process is shrunk too, so what it
# finds is doubled. That, the faint part and the tenth of the tLSE's tail were set by simulation.
error_parts <- function(fit) {
  rough <- rough_biases(fit)
  truncated <- truncation_biases(fit$state)
  scaled <- function(by, factor) if (!is.null(factor)) by * factor
  list(
    factor = c(fit$inference[c("sampling", "hidden", "penalty", "clipping")], list(
      spread = fit$state$doubts$spread, found = scaled(2, rough$found), cut = truncated$cut,
      tail = scaled(sqrt(0.1), truncated$tail), shapes = scaled(2, shape_biases(fit)),
      unseen = with_scalars_refitted(fit, unseen_errors(fit)), overhang = overhang_errors(fit),
      noise_shaped = noise_shaped_errors(fit)
    )),
    margin = list(
      possible = rough$possible, rivals = fit$state$doubts$margin,
      faint = scaled(2, faint_bias(fit)),
      tail = scaled(sqrt(0.9), truncated$tail)
    )
  )
}

# Fewer groups than this leave a variance estimate with almost no degrees of freedom.
fewest_groups <- 5L

check_groups <- function(fit) {
  groups <- fit$state$groups
  if (groups > 0 && groups < fewest_groups) {
    stop_input(
      "groups",
      paste0("has too few groups to cluster on: ", groups, ", of ", fewest_groups, " needed."),
      "Fit without `groups`, or use coef_curve(fit, level = NULL) for the estimate alone.",
      class = "groups"
    )
  }
}

check_level <- function(level) check_number(level, "level", 0, 1, open = TRUE)

# The `estimate`, `se`, `df` and covariance `factor` of what `combine` makes of a matrix with a row
# for each of some `columns`. Only the sampling part of a variance is uncertain, on `df` degrees of
# freedom, so the rest adds to them.
combine_coefficients <- function(fit, columns, combine = identity, df = fit$inference$df) {
  factor <- combine(fit$inference$factor[columns, , drop = FALSE])
  variance <- row_squares(factor) + drop(combine(cbind(own_variances(fit)[columns])))
  sampling <- row_squares(factor[, seq_len(ncol(fit$inference$sampling)), drop = FALSE])
  share <- (sampling + 1e-300) / (variance + 1e-300)
  list(
    estimate = drop(combine(cbind(fit$theta[columns]))), se = sqrt(variance), factor = factor,
    df = pmin.int(df / share^2, residual_df(fit))
  )
}

# Half the width of the t intervals of a result of `combine_coefficients()`. `qt()` is slow, so on
# a long grid the degrees of freedom are taken to three digits.
half_width <- function(result, level) {
  df <- if (length(result$df) > 500L) signif(result$df, 3L) else result$df
  distinct <- unique(df)
  result$se * qt((1 + level) / 2, distinct)[match(df, distinct)]
}

# A table of the columns `where`, and of estimates with intervals of some `reach` on each side.
interval_table <- function(where, result, reach) {
  list2DF(c(where, list(
    estimate = result$estimate, se = result$se, lower = result$estimate - reach,
    upper = result$estimate + reach
  )))
}
