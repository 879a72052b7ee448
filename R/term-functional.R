#' Set the options of one functional term
#'
#' Use `fterm()` in the formula of [flr()]. The term adds
#' \eqn{b \int x(s) \phi(s) ds} to the model, where \eqn{b} is `by`. With an
#' `operator` it is a term in the formula of [learn_kernel()] instead: see [lagged()].
#'
#' @param x Curves, a matrix with a row per curve, or anything else that [as_curves()] takes.
#'   With an `operator`, a numeric variable.
#' @param grid Numbers: for a matrix, the position of each column. Curves that have a grid are
#'   resampled on this one; long gaps in a shared grid are still filled as in [curves-gaps].
#' @param penalty The penalty of this term, such as `pen_sobolev(2)`. `NULL` takes that of the fit.
#' @param lambda One number: the weight of this term's penalty. `NULL` takes that of the fit.
#' @param by A numeric variable that multiplies the term, or a factor, which gives one slope per
#'   level.
#' @param outside A string: what a curve is before its first observed point and after its last.
#'   `"fill"` takes it as unobserved, and fills it like any gap. `"zero"` is for curves that start
#'   late or end early, such as an exposure history or a hospital stay: it is 0 at those grid
#'   points. Gaps within a curve are still filled, and a curve with no point is still missing.
#' @param integral A string. `"trapezoid"` integrates over the grid. `"sum"` gives each column a
#'   weight of 1, so that the slope is the effect of one unit in that column, as for daily doses or
#'   monthly totals; [kernel_effect()] then sums it.
#' @param operator An [operator][operators] that is applied to `x` along time, or `NULL`. It leaves
#'   no use for `grid`, `outside` or `integral`.
#' @param nonlinear Flag. `TRUE` lets the effect bend with the value of `x`: the term is then
#'   \eqn{b \int F(s, x(s)) ds}. See [funkern-nonlinear].
#' @param pool A flag: do the levels of a factor `by` share a common part? See below.
#' @param limits A string, for a [response of curves][funkern-surfaces]: which `x(s)` act on `Y(t)`.
#'   `"all"` of them; `"past"`, those with `s <= t`; or `"now"`, only `x(t)`.
#' @section Kernels by level:
#' With a factor `by`, each level has its own kernel. Under the automatic penalty that is a part
#' common to all the levels plus a deviation, so a level with few or quiet rows borrows from the
#' others. The sizes of both are tuned, and either may be none. A new level is predicted with the
#' common part, reported as the mean of the levels' kernels; its prediction interval allows for the
#' spread between them.
#'
#' `pool = FALSE` keeps the levels apart, as do a given `penalty` or `lambda` and the tLSE. A new
#' level is then an error. Nor are the differences of `x * g` pooled.
#' @return A description of the term, for the fit to read. `x` and `by` are left unevaluated.
#' @examples
#' spectra <- as.matrix(tecator_meat$absorb)
#' moist <- tecator_meat$water > 65
#' flr(
#'   fat ~ moist + fterm(spectra, grid = seq(850, 1050, length.out = 100), by = moist),
#'   data = tecator_meat
#' )
#' flr(fat ~ fterm(absorb, penalty = pen_sobolev(2)), data = tecator_meat)
#'
#' # Daily doses, during stays of 5 to 30 days
#' dose <- t(sapply(rep(5:30, 4), function(days) c(rexp(days), rep(NA, 30 - days))))
#' outcome <- 0.5 * rowSums(dose, na.rm = TRUE) + rnorm(104)
#' stays <- flr(outcome ~ fterm(dose, grid = 1:30, outside = "zero", integral = "sum"))
#' kernel_effect(stays, to = 7)
#' @export
fterm <- function(x, grid = NULL, penalty = NULL, lambda = NULL, by = NULL,
                  outside = c("fill", "zero"), integral = c("trapezoid", "sum"), operator = NULL,
                  nonlinear = FALSE, pool = TRUE, limits = c("all", "past", "now")) {
  check_required(x)
  nonlinear <- check_flag(nonlinear, "nonlinear")
  if (!is.null(operator)) check_term_operator(operator, names(match.call()), nonlinear)
  if (!is.null(grid)) {
    check_design_size(0, length(grid))
    check_monotone(grid_numbers(grid), grid)
  }
  term <- new_term(
    c(if (nonlinear) "nonlinear_fterm", "fterm"),
    x = substitute(x), grid = grid, by = substitute(by), penalty = check_penalties(penalty),
    lambda = if (!is.null(lambda)) check_number(lambda, "lambda", lower = 0),
    outside = if (!missing(outside)) check_choice(outside, "outside", c("fill", "zero")),
    integral = check_choice(integral, "integral", c("trapezoid", "sum"))
  )
  term$operator <- operator
  if (nonlinear) term$nonlinear <- TRUE
  term$apart <- if (!check_flag(pool, "pool")) TRUE
  limits <- check_choice(limits, "limits", c("all", "past", "now"))
  if (limits != "all") term$limits <- limits
  if (!is.null(operator)) check_no_limits(list(term))
  term
}

# nolint start: object_name, object_length.
# The `grid` places a matrix's columns. It resamples new curves only if it served to `resample` the
# training ones.
#' @export
term_value.funkern_fterm <- function(term, value, label) {
  grid <- if (!is_functional(value) || isTRUE(term$resample)) term$grid
  if (is_functional(value)) {
    return(on_term_grid(value, grid, identical(term$outside, "zero")))
  }
  if (is.list(value)) {
    return(as_curves(value, grid = grid))
  }
  if (is.null(dim(value))) {
    stop_input(
      label, paste0("is ", describe(value), ", but the model has it as curves."),
      "Give curves, or a matrix with a row per curve."
    )
  }
  matrix_curves(value, grid, label)
}

#' Put curves on the grid of an `fterm()`, and leave their long gaps for the fit to fill
#'
#' @param x Curves.
#' @param grid Numbers: the user's grid, or NULL.
#' @param zero Flag: is each curve zero outside its span, so that its ends must stay where they are?
#' @noRd
on_term_grid <- function(x, grid, zero) {
  whole <- is.null(grid) || is_ragged(x) || is_complete_on(x, curve_grid(x))
  if (whole || awaits_grid(x, grid)) {
    return(as_curves(x, grid = grid))
  }
  moved <- on_working_grid(x, grid, bridge = FALSE)
  if (!zero) {
    return(moved)
  }
  with_values(moved, replace(curve_values(moved), outside_span(x, curve_grid(moved)), NA))
}

#' @export
term_size.funkern_fterm <- function(term, value) {
  if (is_ragged(value)) 1L else length(curve_grid(value))
}

# It warns if its user may have meant another model: a `bare` matrix may be scalars.
#' @export
train_term.funkern_fterm <- function(term, value, label) {
  curves <- term$curves <- curve_blueprint(value, label, identical(term$outside, "zero"))
  if (term$bare) warn_if_scalars(value, label)
  if (is.null(term$outside) && curves$shortest < 1) warn_if_cut_short(value, curves$grid, label)
  term$label <- label
  term$domain <- interval_domain(curves$grid, identical(term$integral, "sum"), curves$grid_label)
  term
}

# `rows` are the curves' numbers in the user's data, and `reference` is NULL or completed training
# curves, from which gaps are filled.
#' @export
term_columns.funkern_fterm <- function(term, value, rows, reference, ...) {
  completed <- complete_curves(value, term$curves, term$label, reference, rows)
  columns_dense(completed, term$domain$weights)
}

#' @export
term_labels.funkern_fterm <- function(term, fit) {
  list(
    about = fit$blueprint$specials[[term$variable]]$curves$about,
    xlab = kernel_line(term)$label %||% "s", ylab = "Slope function", noun = "point",
    input = if (isTRUE(fit$blueprint$xy)) "x"
  )
}
# nolint end
