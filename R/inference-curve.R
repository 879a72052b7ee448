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
#' @param level The band's coverage, or `NULL` for the estimate alone.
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

#' Check points against a kernel's grid, allowing for rounding at its ends
#'
#' @inheritParams check_number
#' @param fit A `funkern_fit`.
#' @param term Integer: the kernel.
#' @noRd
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

within_grid <- function(x, grid, arg) {
  ends <- grid[c(1L, length(grid))]
  slack <- 1e-8 * (ends[2L] - ends[1L])
  outside <- x < ends[1L] - slack | x > ends[2L] + slack
  if (any(outside)) {
    stop_input(
      arg, paste0("lies outside the kernel's grid, at ", enumerate(signif(x[outside], 6L)), "."),
      paste0("Stay between ", format(ends[1L]), " and ", format(ends[2L]), ".")
    )
  }
  pmin.int(pmax.int(x, ends[1L]), ends[2L])
}

#' The pointwise level at which a band has a given simultaneous one
#'
#' @param result List made by `combine_coefficients()`, for the whole grid.
#' @param level Number.
#' @noRd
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

#' An integral of the kernel, with its interval
#'
#' Estimates \deqn{\int_{from}^{to} \phi(s) \, \Delta(s) \, ds,}{the integral of phi(s) change(s)
#' from `from` to `to`,} by the trapezoid rule, or for [op_lag()] and
#' `fterm(integral = "sum")` the sum over the points in that range, both ends included.
#' With no `change` this is the effect of raising the input by 1
#' throughout the range. Where the data fix the integral well, its interval is far narrower than
#' the band suggests.
#'
#' On fields, a radial convolution is integrated over the ring or shell from `from` to `to`, and a
#' box over the whole box, where `change` is a function of `s` and `t` or a matrix. Other radial
#' kernels are integrated along the radius.
#'
#' The result is `NA`, with a warning that says why, if the range ends in a hole in the grid; if
#' most of it lies over holes, or where the curves never vary; or if the curves cannot tell the
#' effect from the scalar terms, as with the total for curves that sum to a constant. A hole is a
#' step of over 5% of the grid that is five times as long as those around it.
#'
#' @inheritParams coef_curve
#' @param from,to The range; by default the whole grid.
#' @param change The change in the input: one number, a value for each grid point, a
#'   vectorised function of `s`, or a single curve, such as the difference of two.
#' @param cumulative `TRUE` gives the integral from `from` to each grid point up to `to`.
#' @param level The intervals' coverage. Each holds on its own.
#' @param at For a [nonlinear term][funkern-nonlinear], values of its input; by default its range.
#'   Each gives the effect of holding the input there in place of at the `reference`.
#' @param exponentiate Flag. `TRUE` turns the estimate and its limits into a ratio, for a model of
#'   the response's logarithm. `se` stays on the scale of the logarithm.
#' @return A data frame of `from`, `to`, `estimate`, `se`, `lower` and `upper`. A nonlinear term has
#'   `at` and `reference` after `to`. For a response of curves, a surface is integrated along `s`,
#'   and has a row for each `t`, which `at` may pick; a scalar term's curve is integrated along `t`.
#' @seealso [funkern-inference]
#' @examples
#' fit <- learn_kernel(diff(BJsales.lead), diff(BJsales), op_lag(0:15))
#' kernel_effect(fit)
#' kernel_effect(fit, to = 6, cumulative = TRUE)
#' kernel_effect(fit, change = function(lag) 0.9^lag)
#' @export
kernel_effect <- function(fit, term = 1, from = NULL, to = NULL, change = NULL, cumulative = FALSE,
                          level = 0.95, at = NULL, reference = NULL, exponentiate = FALSE) {
  check_required(fit)
  effect <- if (inherits(fit, "funkern_response")) response_effect else integral_table
  fit <- check_fit(kernel_fit(fit), "fit")
  table <- effect(fit, term, from, to, change, cumulative, level, at, reference)
  ratios <- if (check_flag(exponentiate, "exponentiate")) c("estimate", "lower", "upper")
  replace(table, ratios, lapply(table[ratios], exp))
}

# The table of `kernel_effect()`, whose arguments these are.
integral_table <- function(fit, term, from, to, change, cumulative, level, at, reference) {
  model <- fit$design$model
  term <- kernel_number(model, term)
  kernel <- model$kernels[[term]]
  if (is_effect(kernel)) {
    stop_input("term", paste0("is `", kernel$name, "`, which is no integral."), "Use coef_curve().")
  }
  if (is_box(kernel) && all(isFALSE(cumulative), lengths(list(from, to, at, reference)) == 0L)) {
    return(box_effect(fit, term, change %||% 1, check_level(level)))
  }
  check_effect_arguments(kernel, change, at)
  fit <- with_reference(fit, term, reference)
  line <- kernel_line(kernel)
  grid <- line[["shown"]] %||% line$grid
  level <- check_level(level)
  from <- check_on_grid(from %||% grid[1L], "from", fit, term)
  to <- check_on_grid(to %||% grid[length(grid)], "to", fit, term)
  slack <- 1e-8 * (grid[length(grid)] - grid[1L])
  lags <- line$summed
  nodes <- if (lags) {
    grid[grid >= from - slack & grid <= to + slack]
  } else {
    c(from, grid[grid > from + slack & grid < to - slack], to)
  }
  if (to < from || length(nodes) == 0L) {
    stop_input("to", "leaves no part of the kernel after `from`.", "Give a range that holds some.")
  }
  change <- one_function(change %||% 1, line$grid, "change") * (line[["measure"]] %||% 1)
  shown <- if (check_flag(cumulative, "cumulative")) seq_along(nodes) else length(nodes)
  integrate <- function(x) {
    values <- side_values(line, x * change, nodes)
    running_integral(values, nodes, lags)[shown, , drop = FALSE]
  }
  fit <- with_inference(fit)
  where <- list(from = rep(from, length(shown)), to = if (cumulative) nodes else to)
  where <- lapply(where, kernel_positions, fit = fit, kernel = kernel)
  if (is_nonlinear(kernel)) {
    table <- exposure_response(fit, term, where, integrate(diag(length(line$grid))), at, level)
  } else {
    result <- combine_coefficients(fit, kernel_columns(model)[[term]], integrate)
    untold <- untold_effects(fit, term, from, nodes[shown], change, integrate)
    result$estimate[untold] <- result$se[untold] <- NA
    table <- interval_table(where, result, half_width(result, level))
  }
  table
}

#' The integral of each column up to each node
#'
#' @param x Double matrix with a row per node.
#' @param nodes Double vector.
#' @param lags Flag: sum, instead of integrating?
#' @noRd
running_integral <- function(x, nodes, lags) {
  if (!lags) {
    x <- (x + x[c(1L, seq_len(nrow(x) - 1L)), , drop = FALSE]) * c(0, diff(nodes)) / 2
  }
  for (k in seq_len(ncol(x))) x[, k] <- cumsum(x[, k])
  x
}
