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
#' @param from,to Numbers: the range; by default the whole grid.
#' @param change The change in the input: one number, a value for each grid point, a
#'   vectorised function of `s`, or a single curve, such as the difference of two.
#' @param cumulative `TRUE` gives the integral from `from` to each grid point up to `to`.
#' @param level Number: the intervals' coverage. Each holds on its own.
#' @param at Numbers: for a [nonlinear term][funkern-nonlinear], values of its input; by default its
#'   range. Each gives the effect of holding the input there in place of at the `reference`.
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

# The integral of each column up to each node, or for `lags` the sum.
running_integral <- function(x, nodes, lags) {
  if (!lags) {
    x <- (x + x[c(1L, seq_len(nrow(x) - 1L)), , drop = FALSE]) * c(0, diff(nodes)) / 2
  }
  for (k in seq_len(ncol(x))) x[, k] <- cumsum(x[, k])
  x
}
