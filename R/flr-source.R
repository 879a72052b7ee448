# The two ways to call flr(), reduced to one formula with its data.

#' Is this a call of the formula interface?
#'
#' @param formula The first argument of `flr()`.
#' @param given Named logical vector: which of `x`, `formula`, `data` and `y` the call has.
#' @noRd
is_formula <- function(formula, given) {
  found <- inherits(formula, "formula")
  if (is.character(formula) && length(formula) == 1L) {
    stop_input("formula", "cannot be a string.", "Remove the quotes, or use as.formula().")
  }
  if (found && (given[["x"]] || given[["y"]])) {
    stop_input(
      if (given[["x"]]) "x" else "y", "cannot be given with a formula.",
      "Use either flr(formula, data) or flr(x, y)."
    )
  }
  found
}

#' Describe where the variables of a formula come from
#'
#' @param formula Formula.
#' @param data The argument of `flr()`.
#' @param call The matched call.
#' @param env Environment of the caller.
#' @return A list of the `formula`, the `data`, the `chunks` if the data are those, the `env` in
#'   which to evaluate, and the `call`.
#' @noRd
formula_source <- function(formula, data, call, env) {
  if (length(formula) != 3L) {
    stop_input("formula", "has no response.", "Write it as response ~ terms.")
  }
  call$formula <- bare_formula(formula)
  list(
    formula = formula, data = data, chunks = if (inherits(data, "funkern_chunks")) data,
    env = with_formula_functions(environment(formula) %||% env), call = call
  )
}

#' Describe `flr(x, y)` as the formula `y ~ x`
#'
#' @param given Character vector: the arguments that hold the curves and the response.
#' @param caller List: the `frame` of `flr()` and the `env` of its caller.
#' @inheritParams formula_source
#' @noRd
xy_source <- function(given, call, caller) {
  if (length(given) != 2L || inherits(get(given[2L], caller$frame), "formula")) {
    stop_input(
      "formula", "must be a formula, unless both `x` and `y` are given.",
      "Use either flr(formula, data) or flr(x, y)."
    )
  }
  names(call)[match(given, names(call))] <- c("x", "y")
  x <- get(given[1L], caller$frame)
  if (is.atomic(x) && is.null(dim(x)) && !is_functional(x)) {
    stop_input(
      "x", paste0("cannot be ", describe(x), "."),
      "Give the curves first, as curves or a matrix with a row for each, and then the response."
    )
  }
  y <- get(given[2L], caller$frame)
  if (is.data.frame(y)) y <- plain_matrix(y, "y")
  data <- list(x = if (holds_fields(x)) as_fields(x) else as_curves(x), y = y)
  bare <- length(dim(x)) == 2L && !is_functional(x)
  list(formula = y ~ x, data = data, env = baseenv(), call = call, xy = TRUE, bare = bare)
}

#' A formula as a plain call, with no environment
#'
#' @param formula Formula or terms object.
#' @noRd
bare_formula <- function(formula) as.call(as.list(unclass(formula)))

#' Make the package's formula functions visible where it is not attached
#'
#' @param env Environment.
#' @noRd
with_formula_functions <- function(env) {
  names <- c(
    "curves", "as_curves", "curve_smooth", "curve_deriv", "curve_resample", "curve_window",
    "curve_snv", "curve_msc", "pen_l2", "pen_sobolev", "pen_rkhs", "pen_spectral", "lagged",
    "op_lag", "op_convolution", "op_nonlocal", "op_aggregation", "op_custom", "as_fields"
  )
  unseen <- names[!vapply(names, exists, NA, envir = env)]
  list2env(c(mget(c("fterm", unseen), topenv()), offset = offset), parent = env)
}
