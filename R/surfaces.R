#' Surfaces: kernels of two variables
#'
#' | Call | Model | Axes `s`, `t` |
#' | --- | --- | --- |
#' | `flr(y ~ image)` | the double integral of `phi(s, t) image(s, t)` | the image's two |
#' | `lagged(X, lags)` | the sum of `phi(s, t) X[i - s, t]` for row `i` | lag, channel |
#' | `nonlinear = TRUE` | see [funkern-nonlinear] | lag or position, value |
#' | `flr(Y ~ x)`, `Y` curves | `Y(t)` is the integral of `phi(s, t) x(s)` | grids of `x`, `Y` |
#'
#' A surface combines with other terms, `by`, the robust loss, [chunks()] and, unless the response
#' is curves, every family. [coef_curve()] gives its values and band on any grid, and `anova()` and
#' `summary()` test that it is zero. `plot()` and `autoplot()` draw a heat map, with dots where the
#' band excludes zero, or with `at` some slices.
#'
#' @section Priors:
#' Each candidate prior is the product of one prior from each axis, so the two may differ in
#' smoothness. The best is also tried under envelopes learnt from the data, which let the surface be
#' large in a few places and near zero elsewhere. `penalty = pen_l2()` and `lambda` give ridge
#' regression on the nodes.
#'
#' @section Images:
#' Give [fields][as_fields], or an array whose first index is the observation.
#' The integral is the sum over the cells, each times its area; with `fterm(image, integral =
#' "sum")` each cell counts 1. Cells that are `NA` in every training image are a mask: they are left
#' out of new images too, and the surface is `NA` there. With chunks, the first chunk sets the mask.
#' An image that is all `NA` is a missing row, and any other `NA` is an error.
#'
#' @section Channels:
#' In the formula of [learn_kernel()], `X` has a row per time step and a column per channel. Curves,
#' or column names that are rising numbers, place the channels along an axis. Otherwise they are
#' numbered in order, `at` takes their names too, and the data decide whether neighbours act alike.
#' Each channel's short gaps are filled as a lone input's are. Each is screened for wild values in
#' the same way, but a response that outlasts the lags is not looked for.
#'
#' @section A response of curves:
#' With [curves()] for `Y`, `flr(Y ~ x + z)` fits
#' \deqn{Y(t) = a(t) + z b(t) + \int \phi(s, t) x(s) ds + e(t).}
#' Scalar terms alone give function-on-scalar regression. `fterm(x, limits = "past")` keeps
#' `s <= t`, and `"now"` gives the concurrent term `x(t) b(t)`. `Y` may have gaps, which are never
#' filled, or its own grid per curve. A plain matrix still gives a fit per column.
#'
#' Every other term varies along `t` too:
#'
#' | Term | Meaning | Columns of [coef_curve()] |
#' | --- | --- | --- |
#' | `z`, a factor, the intercept | a curve for each scalar column | `t` |
#' | `fterm(x, by = g)`, `x:g` | a surface for each level | `s`, `t` |
#' | `s(z)` | a surface over `z` and `t`, centred over the rows at each `t` | `s` for `z`, `t` |
#' | `(1 \| id)`, `(z \| id)` | a random curve for each level | `s` for the level, `t` |
#'
#' Terms are numbered: the functional ones and smooths, the scalar columns, `"(Intercept)"`, and the
#' random effects. The intercept is penalised only if the curves are sparse, and the level of a
#' scalar's curve never. A smooth is always penalised, so its `df` only bounds its size. A random
#' curve is a sum of up to eight smooth functions, each with its own variance, which `coef()` and
#' [tuning()] show as `id[1]`, `id[2]` and so on. `plot()` draws the random curves when `term` names
#' them.
#'
#' [`predict()`][predict.funkern_response], `fitted()`, `residuals()` and `simulate()` give curves,
#' and `nobs()` counts them. [kernel_effect()] integrates a surface along `s`, and [compare_fits()]
#' leaves out whole curves. `weights`, `groups`, `folds` and offsets have one value per curve. A new
#' level of a `by` is an error.
#'
#' A first fit sets gross errors aside, point by point, and gives the noise's covariance along `t`.
#' The final fit is to curves whitened by that. Its bands and tests take as a cluster each curve, or
#' each of the `groups`, or each of ten or more levels of a random effect. So they allow for
#' correlation that whitening leaves. Bands need five clusters.
#'
#' Here a scalar's curve has up to 48 knots. A surface has from 256 to 1,024 nodes, by the number of
#' points and the detail that it shows. Time and memory are proportional to the number of points,
#' and not to that times the nodes, except under `limits`. There neighbouring points are pooled once
#' the columns pass 256 MB, and the curves times the coefficients may be at most 2^23. Curves with
#' gaps or their own grids may have 2^21 points in all. With [chunks()] these limits apply to each
#' piece, and the first piece must span the range of `t`.
#'
#' A family, the tLSE, images, nonlinear and aliased terms, and plots of diagnostics are
#' refused, with an error of class `funkern_error_response`.
#'
#' @section Limits:
#' A surface is held by its values at up to 1,024 nodes, at most 128 on an axis, and is a cubic
#' spline between them. So an image of 32 by 32 keeps every cell, and one of 128 by 128 has a node
#' at every fourth: finer detail is not estimated. `print()` shows the nodes, and `coef()` and
#' `tidy()` the values there. Past 5,000 rows, a model may have 5,000 nodes and grid points in all,
#' where each level of a `by` counts. Numbered channels are all nodes, and may be at most 128; they
#' leave the lags at least 16 nodes, which crowd towards the first.
#'
#' The tLSE, penalties other than `pen_l2()`, [normal_spectrum()], [kernel_effect()] of images or
#' channels, and images of three axes are refused, with an error of class
#' `funkern_error_surface`.
#'
#' @examples
#' images <- array(rnorm(100 * 8 * 8), c(100, 8, 8))
#' slope <- outer(dnorm(1:8, 3), dnorm(1:8, 6, 2))
#' y <- apply(images, 1, function(image) sum(slope * image)) + rnorm(100, sd = 0.1)
#' fit <- flr(y ~ fterm(images, integral = "sum"))
#' coef_curve(fit, at = list(s = c(0.3, 0.9), t = 0.7))
#' plot(fit)
#' plot(fit, at = list(t = c(0.2, 0.7)))
#' @name funkern-surfaces
NULL
