#' The estimated function, with its band
#'
#' A pointwise band is \eqn{\hat\phi(s) \pm t \, se(s)}{estimate +/- t se}. A simultaneous band
#' replaces \eqn{t} by the \eqn{c} that solves the tube formula
#' \deqn{P(|T_\nu| > c) + \frac{\kappa}{\pi} (1 + c^2 / \nu)^{-\nu / 2} = 1 - level,}{
#'   P(|T| > c) + (kappa / pi) (1 + c^2 / df)^(-df / 2) = 1 - level,}
#' or by Bonferroni's if that is less. \eqn{\kappa} is the length of the path that the standardised
#' errors trace along the whole grid, whatever `at` is. That band also makes a larger allowance for
#' bias than `se` does. See [funkern-inference] for the standard errors and their limits.
#'
#' @param fit A fit from [flr()] or [learn_kernel()].
#' @param term Number or name of the kernel.
#' @param at Points within the kernel's grid, between whose values it is interpolated linearly.
#'   `NULL` is the grid itself. A smooth is given at any values, by default along the range of its
#'   variable, and a random effect at its levels. A grid of dates takes and gives dates, as in
#'   [kernel_effect()]. For a [surface][funkern-surfaces], `list(s = , t = )` gives every pair, and
#'   an axis that is left out is whole; a data frame of `s` and `t` gives its rows.
#' @param level Number: the band's coverage, or `NULL` for the estimate alone.
#' @param band `"pointwise"` covers each value with probability `level`, on average along the
#'   kernel. `"simultaneous"` covers all of them at once.
#' @param reference For a [nonlinear term][funkern-nonlinear], the value of its input at which it is
#'   zero: a number, `"median"` (the default), or `"minimum"` for that of least cumulative effect.
#' @return A data frame of `s`, `estimate`, `se`, `lower` and `upper`; with `level = NULL`, only the
#'   first two. A surface has `t` after `s`. For a response of curves, a scalar term has `t` in
#'   place of `s`, and a random effect has both, with its level as `s`.
#' @seealso [kernel_effect()] for integrals of the kernel, which the data often fix far better.
#' @examples
#' fit <- learn_kernel(diff(BJsales.lead), diff(BJsales), op_lag(0:15))
#' coef_curve(fit, at = 0:6)
#' coef_curve(fit, at = 0:6, band = "simultaneous")
#' @export
coef_curve <- function(fit, term = 1, at = NULL, level = 0.95,
                       band = c("pointwise", "simultaneous"), reference = NULL) {
  check_required(fit)
  if (inherits(fit, "funkern_response")) {
    return(response_curve(check_fit(kernel_fit(fit), "fit"), term, at, level, band, reference))
  }
  fit <- check_fit(fit, "fit")
  model <- fit$design$model
  term <- kernel_number(model, term)
  band <- check_choice(band, "band", c("pointwise", "simultaneous"))
  fit <- with_reference(fit, term, reference)
  if (is_surface(model$kernels[[term]])) {
    return(surface_table(fit, term, at, level, band))
  }
  domain <- model$kernels[[term]]$domain
  columns <- kernel_columns(model)[[term]]
  s <- if (is.null(at)) domain$shown else check_on_grid(at, "at", fit, term, several = TRUE)
  on <- function(s) if (is.null(s)) identity else function(x) domain_values(domain, x, s)
  combine <- on(s)
  s <- s %||% domain$grid
  where <- list(s = kernel_positions(fit, model$kernels[[term]], s))
  untold <- if (!is.null(at)) untold_values(fit, term, s)
  if (is.null(level)) {
    estimate <- replace(drop(combine(cbind(fit$theta[columns]))), untold, NA)
    return(list2DF(c(where, list(estimate = estimate))))
  }
  level <- check_level(level)
  fit <- with_inference(fit)
  result <- combine_coefficients(fit, columns, combine)
  result$estimate[untold] <- result$se[untold] <- NA
  if (band == "pointwise") {
    return(interval_table(where, result, half_width(result, level)))
  }
  fit$inference$factor <- cbind(fit$inference$factor, fit$inference$margin)
  whole <- combine_coefficients(fit, columns, on(domain$shown))
  wide <- if (is.null(at)) whole else combine_coefficients(fit, columns, combine)
  interval_table(where, result, half_width(wide, pointwise_level(whole, level)))
}

# Check points against a kernel's grid, allowing for rounding at its ends.
check_on_grid <- function(x, arg, fit, term, several = FALSE) {
  kernel <- fit$design$model$kernels[[term]]
  grid <- if (is_surface(kernel)) kernel_line(kernel)$shown else kernel$domain$grid
  if (!is.null(kernel$domain$levels)) {
    return(check_levels(x, arg, kernel))
  }
  if (inherits(x, c("Date", "POSIXt"))) {
    check_same_time(time_prototype(x), time_prototype(kernel_positions(fit, kernel, grid[1L])), arg)
    x <- as.double(x)
  }
  if (inherits(x, "difftime")) x <- elapsed_on_grid(x, fit, kernel)
  x <- check_number(x, arg, several = several)
  if (inherits(kernel, "funkern_varying")) {
    return(within_grid(x, kernel$domain$shown, arg))
  }
  if (is_effect(kernel)) x else within_grid(x, grid, arg)
}

# The pointwise level at which a `result` for the whole grid has a simultaneous `level`.
pointwise_level <- function(result, level) {
  varies <- which(result$se > 0)
  points <- length(varies)
  if (points < 2L) {
    return(level)
  }
  from <- varies[-points]
  to <- varies[-1L]
  products <- rowSums(result$factor[from, , drop = FALSE] * result$factor[to, , drop = FALSE])
  path_length <- sum(acos(pmin.int(abs(products) / result$se[from] / result$se[to], 1)))
  df <- 1 / mean(1 / result$df[varies])
  # Each round solves for the tube's term, given the share of the error that it took in the last.
  tail <- 1 - level
  for (round in 1:6) {
    crossings <- path_length / pi * (1 + qt(tail / 2, df)^2 / df)^(-df / 2)
    tail <- (1 - level) / (1 + crossings / tail)
  }
  1 - max(tail, (1 - level) / points)
}
