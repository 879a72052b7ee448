#' Nonlinear lags and slopes
#'
#' | Term | Model | Axes `s`, `t` |
#' | --- | --- | --- |
#' | `lagged(x, lags, nonlinear = TRUE)` | sum over k of `F(k, x[t - k])` | lag, value of `x` |
#' | `fterm(x, nonlinear = TRUE)` | integral of `F(s, x(s))` | position, value of `x` |
#'
#' The first is a distributed lag nonlinear model, for [learn_kernel()], and the second a functional
#' additive model, for [flr()]. `F` is a [surface][funkern-surfaces], so it combines with other
#' terms, `by`, the robust loss, every family and [chunks()], which are read once more.
#'
#' @section Results:
#' The data tell only how `F` changes with `x`. So it is reported against a `reference` value of
#' `x`, where it is zero at every `s`: by default the median. `"minimum"` is the value of least
#' cumulative effect; the intervals take it as fixed.
#'
#' * [coef_curve()] and `plot()` give the surface, or with `at` some slices.
#' * [kernel_effect()] sums it along `s`, for each value in `at`: the cumulative exposure-response
#'   curve. With a log link, `exponentiate = TRUE` makes that a relative risk.
#' * `summary()` and `anova()` test that it is zero, and that it is linear in `x`. The second is the
#'   score test of [anova.funkern_fit()] along surfaces that bend, with the linear kernel left free.
#' * `predict()` warns, with class `funkern_warning_extrapolation`, when `x` leaves its training
#'   range. There `F` goes on in a straight line.
#'
#' @section Priors:
#' The candidates include all those of a linear term, so a surface costs little accuracy when the
#' truth is linear. The others are priors for the slope of `F` in `x`, which may be large in some
#' places and near zero elsewhere, or may have one shape in `x` at every `s`.
#'
#' @section Limits:
#' In `x`, `F` is a natural cubic spline with 14 knots, so it rounds off a sharp threshold, and the
#' bands do not allow for that. Along `s` it has up to 73 nodes. The levels of a `by` share the
#' knots and the reference. Where no intercept or scalar term takes the response's level, the
#' surface does: that shows in `coef()` and `tidy()`, and not against a reference. A gap in `x`
#' is filled by its expected value, which leaves a small bias where `F` bends; `max_gap = 0` drops
#' such rows of a series instead. Where the curves never take some value at some position, the
#' surface rests on its prior. A faint effect beside a strong one of another shape may be missed,
#' and lie outside the band. Operators other than [op_lag()], and `change` in [kernel_effect()],
#' are refused with an error of class `funkern_error_surface`.
#'
#' @seealso `vignette("surfaces")`
#' @examples
#' fit <- learn_kernel(flow ~ lagged(rain, 0:10, nonlinear = TRUE), odet[1:1500, ], time = date)
#' anova(fit)
#' kernel_effect(fit, at = c(5, 10, 20), reference = 0)
#' plot(fit, at = list(t = c(5, 20)), reference = 0)
#' @name funkern-nonlinear
NULL
