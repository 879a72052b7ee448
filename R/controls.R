#' Controls shared by `flr()` and `learn_kernel()`
#'
#' With \eqn{M} curves, residuals \eqn{r} (filtered, under autoregressive noise) and output spacing
#' \eqn{h} (1 for a scalar response and for lags), both functions minimise
#' \deqn{\frac{1}{M} \sum_m \sum_x h H_\gamma(r_{mx}) + \lambda \|\phi\|^2,}{
#'   (1 / M) sum_m sum_x h H(r_mx) + lambda |phi|^2,}
#' where the Huber loss \eqn{H_\gamma(r)} is \eqn{r^2 / 2} up to \eqn{\gamma} and linear beyond,
#' and the norm is the penalty's. With one penalty, numbers for `lambda` and `gamma`, and white
#' noise, the result is the exact minimiser.
#'
#' @section The automatic penalty:
#' `"auto"` scores a dictionary of Matern and Gaussian priors of several ranges, priors that decay
#' along the kernel, polynomials, and white noise, by their restricted likelihood. For nonlocal and
#' aggregation operators it adds priors that fall to zero at 0 and at the radius. Each gets its own
#' `lambda`, and the fit is the likelihood-weighted average of their fits. Several kernels are tuned
#' together, so the order of the terms does not matter.
#'
#' Under `tune = "auto"` a first fit then suggests more priors, which get weight only as far as the
#' data pay for what was learnt. [tuning()] shows them by name.
#' * Sums of a few shapes: a `window` or an isolated echo; a `decay`, an `alternation` or a
#'   `ringing`, each perhaps after a dead time; a symmetric `bump`; and a skewed `pulse`. The names
#'   describe the fit, and are no proof of a mechanism.
#' * For lags, such a sum with a smooth `remainder`, and `fading` noise for a response of many
#'   modes.
#' * For a slope that is rough or has fewer curves than points, priors that act on a `derivative` of
#'   the curves or on a `third` of them, as suits spectra. Where the fit spends over a tenth of its
#'   rows, the weights follow generalised cross-validation more than the likelihood.
#'
#' A reused tuning keeps its shapes. If new data reject them, the priors are chosen afresh, with a
#' warning.
#'
#' @section The adaptive gamma:
#' The fit starts from the `gamma` of least variance. If noise is skewed and its scale depends on
#' the curves, clipping biases the kernel: the bias is estimated against a fit that clips only
#' about `edf + log(n)` residuals, and `gamma` rises towards that fit's as far as the mean squared
#' error gains. Last, the scalar coefficients and each kernel's size move to their lightly clipped
#' values, in proportion to the evidence of skewness. So the target is always the conditional mean.
#'
#' @section Gross errors:
#' A tail is continuous, whereas codes, slipped decimals and wrong units lie beyond a gap. Before
#' tuning, two kinds of row are set aside:
#'
#' * Those whose residuals, from a resistant fit without them, lie beyond a gap that no tail with a
#'   mean would leave. They may be a quarter of the rows. The gap is a ratio of 2 for 13 rows or
#'   more, of 10 for four, of 90 for two and of 8,100 for one; what falls short is left to the loss.
#'   Ties at the median, such as the zeros of a rare event, make no gap, and nor does a binary
#'   response. In a series, a run of one value that is far longer than any other goes too, if it
#'   fits badly.
#' * Those that read a wild input which the outputs do not follow: a value of a series, a channel, a
#'   scalar term or the variable of a smooth; a curve or image far higher, lower, rougher or flatter
#'   than the rest; a stretch of a series that is stuck, or far larger than the rest; or spikes
#'   scattered through a series, such as slipped decimals. A true storm stays in. If most outputs of
#'   a series read such a value, the values are set aside instead, and filled in.
#'
#' An error that lies within the range of the true values is found only in a series that has larger
#' ones too. In a spiky input such as rain, slipped decimals are often missed in part, and then
#' shrink the kernel. A nonlinear term may fit slipped decimals as a flat end of its surface. The
#' inputs of [op_custom()] are not screened. Under a `family` wild counts are clipped, and are set
#' aside only if they would still move the fit by 5%. Where most samples are blank, the others are
#' kept if the model predicts them and they are more than about six.
#'
#' One warning of class `funkern_warning_screen` lists the rows, and `summary()`, `plot()` and
#' `augment()` show them. They keep their fitted values and residuals, and do not count in `nobs()`.
#' `"tikhonov"`, `"tlse"` and a numeric `gamma` use every row. With `tune = tuning(fit)`, the new
#' data are screened if those of `fit` were.
#'
#' @section Size limits:
#' With more than 5,000 responses or output points, or with [chunks()], the kernels may have 5,000
#' grid points in all; with fewer, a million. There may be 1,000 scalar columns, and a billion rows
#' in memory or in one chunk. Moving curves to a finer grid has a limit too: see [curve_resample()].
#'
#' @param method String: `"huber"`, `"tikhonov"` (least squares, the same as `gamma = Inf`), or
#'   `"tlse"`, the tamed least squares estimator on the leading `ncomp` eigenfunctions.
#' @param penalty `"auto"`; a penalty such as [pen_l2()]; or a list of penalties to average over.
#' @param lambda Numeric vector: `NULL` tunes, one number fixes, and several are the candidates.
#'   With `penalty = "auto"`, a given `lambda` means `pen_l2()`.
#' @param ncomp Whole numbers: the tLSE's dimension, tuned, fixed or chosen as for `lambda`.
#' @param gamma Number in the response's units, `Inf`, `NULL` to adapt it, or `"diverging"`, which
#'   solves `sum(pmin(r^2, gamma^2)) / gamma^2 = edf + log(n)`.
#' @param tune String: `"auto"`, `"reml"`, `"gcv"`, `"bic"`, `"cv"` or `"lcurve"`. `"auto"` is the
#'   posterior mean of `log(lambda)` under the restricted likelihood; for the tLSE it is the `ncomp`
#'   of least estimated error in the kernel. Or [tuning()] of a fit, to reuse its every choice.
#' @param spectrum A spectrum known in advance, from [as_spectrum()] or [normal_spectrum()], for the
#'   tLSE or [pen_spectral()]. It sets `ar = 0`.
#' @param measure String: the measure of the sample spectrum, as in [normal_spectrum()].
#' @param tame Flag: `FALSE` gives the least squares estimator without the tLSE's test.
#' @param groups Vector: labels of the rows or curves that belong together. Tuning, folds, standard
#'   errors and tests respect them. The fit is marginal, unless it has [random
#'   effects][funkern-random].
#' @param folds Number of folds for `tune = "cv"` (5 by default), or a label for each row. Folds are
#'   whole groups, else whole curves, else blocks of a series separated by the kernel's length.
#' @param weights Numeric vector, as in [lm()]. Weights are scaled to mean 1.
#' @param subset Logical or index vector, as in [lm()]. In a series it selects outputs, and every
#'   input still serves as history.
#' @param screen Flag: `FALSE` keeps gross errors in the fit.
#' @return These are arguments of [flr()] and [learn_kernel()], which return the fit.
#' @examples
#' fit <- flr(fat ~ absorb, data = tecator_meat, penalty = pen_sobolev(2), tune = "gcv")
#' tuning(fit)
#' flr(fat ~ absorb, data = tecator_meat, method = "tlse", ncomp = 12)
#' @name funkern-controls
NULL

# The checked controls of a fit. `ar` is an order, or NULL to choose it; `test_function` holds taps;
# and `family` is from `check_family()`.
fit_controls <- function(method = "huber", penalty = "auto", lambda = NULL, ncomp = NULL,
                         gamma = NULL, tune = "auto", spectrum = NULL, measure = NULL, tame = TRUE,
                         folds = NULL, ar = 0, outliers = "points", test_function = NULL,
                         screen = TRUE, family = NULL) {
  controls <- list(
    method = check_method(method), penalty = check_penalties(penalty),
    lambda = check_lambda(lambda), gamma = check_gamma(gamma),
    ncomp = if (!is.null(ncomp)) check_number(ncomp, "ncomp", 1, whole = TRUE, several = TRUE),
    spectrum = if (!is.null(spectrum)) check_spectrum(spectrum),
    measure = if (!is.null(measure)) check_choice(measure, "measure", spectrum_measures),
    tame = check_flag(tame, "tame"),
    folds = if (!is.null(folds)) check_number(folds, "folds", 2, whole = TRUE),
    ar = if (!is.null(ar)) check_number(ar, "ar", 0, 100, whole = TRUE),
    outliers = check_choice(outliers, "outliers", c("points", "curves")),
    test_function = if (length(test_function) > 1L) test_function,
    screen = check_flag(screen, "screen")
  )
  controls$family <- family
  check_combination(controls)
  if (!is.null(spectrum) || !is.null(controls$test_function)) controls$ar <- 0
  if (inherits(tune, "funkern_tuning")) {
    return(reused_controls(controls, tune))
  }
  criteria <- c("auto", "reml", "gcv", "bic", "cv", "lcurve")
  if (is.character(tune)) tune <- tolower(tune)
  c(controls, list(tune = check_choice(tune, "tune", criteria)))
}

# Controls that repeat another fit's choices.
reused_controls <- function(controls, tuning) {
  given <- names(Filter(Negate(is.null), controls[c("penalty", "lambda", "ncomp", "gamma")]))
  if (length(given)) {
    stop_input(given[1L], "is already set by `tune`.", "Give only one of the two.")
  }
  if (!identical(controls$family, tuning$choices$family)) {
    stop_input("tune", "is from a fit of another family.", "Give the same `family`.")
  }
  kept <- tuning$choices$controls
  controls[names(kept)] <- kept
  c(controls, list(tune = "auto", reused = tuning))
}

check_method <- function(method) {
  if (is.character(method) && isTRUE(toupper(method) %in% c("REML", "ML", "GCV", "GCV.CP", "CV"))) {
    stop_input(
      "method", paste0("names the estimator, so it cannot be ", describe(method), "."),
      "Choose the criterion with `tune`, as in `tune = \"reml\"` or `tune = \"gcv\"`."
    )
  }
  check_choice(method, "method", c("huber", "tikhonov", "tlse"))
}

check_penalties <- function(penalty) {
  if (is.null(penalty) || identical(penalty, "auto")) {
    return(NULL)
  }
  penalties <- if (inherits(penalty, "funkern_penalty")) list(penalty) else penalty
  if (!is.list(penalties) || !length(penalties) ||
    !all(vapply(penalties, inherits, NA, "funkern_penalty"))) {
    stop_input("penalty", paste0("cannot be ", describe(penalty), "."), paste(
      if (is.numeric(penalty)) "The size of the penalty is `lambda`.",
      "Use \"auto\", pen_l2(), pen_sobolev(), pen_rkhs(), pen_spectral(), or a list of these."
    ))
  }
  unname(penalties)
}

check_lambda <- function(lambda) {
  if (!is.null(lambda)) sort(unique(check_number(lambda, "lambda", 0, several = TRUE)))
}

check_gamma <- function(gamma) {
  if (is.character(gamma)) {
    check_choice(gamma, "gamma", "diverging")
  } else if (!is.null(gamma)) {
    check_number(gamma, "gamma", 0, open = TRUE, infinite = TRUE)
  }
}

# Refuse controls that the method would ignore.
check_combination <- function(controls) {
  gaussian_only <- c(
    method = controls$method == "tlse", outliers = controls$outliers == "curves",
    gamma = is.character(controls$gamma), smooth = !is.null(controls$test_function)
  )
  for (name in names(which(gaussian_only & !is.null(controls$family)))) {
    value <- if (name != "smooth") paste("=", describe(controls[[name]]), "")
    stop_input(name, paste0(value, "is for the Gaussian family alone."), "Leave it out.")
  }
  unused <- switch(controls$method,
    huber = "ncomp",
    tikhonov = c("ncomp", if (!identical(controls$gamma, Inf)) "gamma"),
    tlse = c("penalty", "lambda", if (!identical(controls$gamma, Inf)) "gamma")
  )
  for (name in unused[lengths(controls[unused]) > 0L]) {
    stop_input(
      name, paste0("has no meaning for `method = \"", controls$method, "\"`."),
      paste0("Remove it, or use `method = \"", if (name == "ncomp") "tlse" else "huber", "\"`.")
    )
  }
  if (isTRUE(controls$ar > 0) && !(is.null(controls$spectrum) && is.null(controls$test_function))) {
    stop_input("ar", "must be 0 when `spectrum` or `smooth` is given.", "Remove one of them.")
  }
}

# Must the tLSE test one half of the data against the other?
needs_guard <- function(controls) {
  controls$tame && is.null(controls$spectrum) && length(wanted_ncomp(controls)) != 1L
}

# The dimensions that the controls allow, or NULL for all.
wanted_ncomp <- function(controls) controls$reused$ncomp %||% controls$ncomp

# Is the loss the squared error? Any other sees the response only through its working residuals.
is_squared <- function(controls) {
  is.null(controls$family) &&
    (controls$method != "huber" || identical(controls$reused$gamma %||% controls$gamma, Inf))
}

# Is gamma the package's to choose, and so its bias the package's to mend?
adapts <- function(controls) {
  controls$method == "huber" && is.null(controls$reused$gamma %||% controls$gamma) &&
    controls$outliers == "points" && is.null(controls$family)
}
