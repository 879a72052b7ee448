#' Kernels by formula, for one series or a panel
#'
#' `learn_kernel(formula, data, time =, series =)` fits a long table that has a row per time step,
#' in any order. In its formula `lagged(x, lags)` adds
#' \eqn{\sum_k \phi_k x_{t - k}}{the sum over k of phi_k x[t - k]}. It is short for
#' `fterm(x, operator = op_lag(lags))`, and [fterm()] takes any other [operator][operators] too.
#' Other terms are as for [lm()], `offset()` included, or are [smooths][funkern-smooths] or [random
#' effects][funkern-random].
#'
#' A kernel is named after its `x`, with the level appended under a factor `by`. Terms that share an
#' `x` append their `by` too. `lagged(x, lags):z` means `by = z`. There is an intercept unless the
#' formula removes it, or all the operators are nonlocal or aggregation ones.
#'
#' @section Series:
#' `series` names the column that tells the series apart. It adds no term, so put it in the formula
#' for a level per series, or in `by` for a kernel per series. The series share one spacing, and may
#' differ in length and dates. No lag, filled gap or autoregression crosses from one to another, and
#' an operator's `boundary` applies at the ends of each. A series too short for the lags adds no
#' output, and `print()` names it. Each series counts as a curve in the
#' objective of [learn_kernel()], and for `outliers = "curves"`.
#'
#' `time` is read as [learn_kernel()] describes, and the longest series sets its step. A row that
#' is absent is a gap, like a row of `NA`. Without `time`, the rows of each series are consecutive
#' steps in the table's order, unless the variables are `ts`, `zoo` or `xts` series. `data` may be
#' such a series with named columns. A column of dates, or one named `time`, is never read unasked,
#' but is an error if it is out of order.
#'
#' A repeated time within a series is an error, and so is a missing time or label. So is a term such
#' as `cumsum(x)` that would read across series, or rows that are out of order.
#'
#' @section Results:
#' `predict()` takes such a table as `newdata`, with old series or new ones. It, `fitted()`,
#' `residuals()`, `hatvalues()`, `simulate()` and `augment()` give a value for each row, in the
#' table's order, with `NA` where a row has no whole window.
#'
#' With `data = chunks(...)` each piece is such a table, with its own history: keep each series in
#' one piece, and give factors all their levels in the first.
#'
#' @param x A numeric variable: the input. A matrix or curves with a row per time step give a
#'   [surface][funkern-surfaces] of lag by channel.
#' @param lags Two or more increasing whole numbers, in steps of `time`. A negative lag reads ahead.
#' @param ... Passed to [fterm()]: `by`, `penalty`, `lambda` and
#'   [`nonlinear`][funkern-nonlinear], for example.
#' @param boundary A string, as in [op_lag()].
#' @return A description of the term, for [learn_kernel()] to read.
#' @seealso [predict.funkern_kernel()], `vignette("lags-and-forecasts")`
#' @examples
#' rivers <- rbind(cbind(odet, river = "Odet"), cbind(esteron, river = "Esteron"))
#' past <- subset(rivers, date < "2004-01-01")
#' fit <- learn_kernel(
#'   flow ~ lagged(rain, 0:30, by = river) + river,
#'   data = past, time = date, series = river
#' )
#' kernel_effect(fit, "rain:Odet")
#'
#' # The next three days of each river
#' days <- subset(rivers, date >= "2004-01-01" & date <= "2004-01-03")
#' cbind(days, predict(fit, days, continue = TRUE, interval = "confidence"))
#' @export
lagged <- function(x, lags, ..., boundary = c("interior", "zero", "periodic")) {
  check_required(x, lags)
  operator <- op_lag(lags, boundary)
  if (length(lags) < 2L) {
    stop_input(
      "lags", "holds only one lag.",
      "Give them all, as in 0:7. For lag 7 alone write fterm(x, operator = op_lag(7))."
    )
  }
  replace(fterm(x, operator = operator, ...), "x", list(substitute(x)))
}

# Check the `operator` of a term, and that the arguments `given` with it have a use.
check_term_operator <- function(operator, given, nonlinear) {
  if (!inherits(operator, "funkern_operator")) {
    stop_input(
      "operator", paste0("cannot be ", describe(operator), "."),
      "Give one such as op_lag(0:10) or op_convolution(c(0, 1))."
    )
  }
  if (nonlinear && operator$kind != "lag") {
    stop_input(
      "nonlinear", paste0("is for lags and slopes, but the operator is ", operator$kind, "."),
      "Write lagged(x, 0:10, nonlinear = TRUE).", c("surface", "input")
    )
  }
  for (arg in intersect(c("grid", "outside", "integral"), given)) {
    stop_input(arg, "has no use in a term with an operator, which sets the grid.", "Remove it.")
  }
}

# Refuse a term with an operator among the `values` of a regression's variables.
check_no_operators <- function(values) {
  for (value in values) {
    if (inherits(value, "funkern_term") && !is.null(value[["operator"]])) {
      stop_input(
        "formula", "has a term with lags or another operator, which flr() does not fit.",
        "Use learn_kernel(formula, data, time = , series = )."
      )
    }
  }
}
