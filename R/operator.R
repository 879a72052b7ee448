#' Operators that are linear in a kernel
#'
#' Each constructor describes a map
#' \deqn{R_\phi[u](x) = \int \phi(s) \, g[u](x, s) \, ds}{R[u](x) = integral of
#' phi(s) g[u](x, s) ds}
#' from an input \eqn{u} to an output. [learn_kernel()] estimates \eqn{\phi}, and
#' [apply_operator()] computes the output for a known one.
#'
#' | Constructor | \eqn{g[u](x, s)} | Kernel grid |
#' | --- | --- | --- |
#' | `op_convolution()` | \eqn{u(x - s)} | `support` |
#' | `op_lag()` | \eqn{u_{t - k}}, summed with unit weights | `lags` |
#' | `op_nonlocal()` | \eqn{u(x + s) + u(x - s) - 2 u(x)} | 0 to `radius` |
#' | `op_aggregation()` | \eqn{\partial_x [u(x) (u(x - s) - u(x + s))]} | 0 to `radius` |
#' | `op_custom()` | `g(u, x, s)` | `grid` |
#'
#' The built-in kernels live on the multiples of the input's spacing inside the support, and an end
#' within 1e-6 steps of a multiple counts as that multiple. Integrals use the trapezoid rule, and
#' the derivative uses central differences. The aggregation operator is
#' \eqn{\partial_x (u \, \partial_x \Phi * u)} for the even potential with \eqn{\Phi' = \phi}.
#'
#' Lags count steps. The other lengths are in the units of the input's axis: the grid of curves,
#' the time of a `ts` or `zoo`, or steps for a plain vector.
#'
#' @section Fields:
#' With [fields][as_fields()] of two or three axes for the input, \eqn{y} is an offset of length
#' \eqn{r} within the radius, or in a box of two dimensions:
#'
#' | Constructor | Integrand | Kernel |
#' | --- | --- | --- |
#' | `op_convolution(radius =)` | \eqn{\phi(r) u(x - y)} | radial |
#' | `op_convolution(list(c(lo, hi), c(lo, hi)))` | \eqn{\phi(y) u(x - y)} | a surface |
#' | `op_nonlocal()` | \eqn{\phi(r) (u(x + y) - u(x))} | radial |
#' | `op_aggregation()` | the divergence of \eqn{u(x) \phi(r) u(x - y) y / r} | radial |
#'
#' The integral is the plain sum over the grid's offsets, times a cell's volume, and the divergence
#' is by central differences. A radial kernel lives on the multiples of the finest spacing, from 0
#' to the first at or beyond the radius, and is linear between them. Each axis must be even, but
#' their spacings may differ. An output whose window holds an `NA` cell is `NA`, at any boundary.
#'
#' A radius may span 256 cells, with a window of a million; a box may hold 2,601 cells.
#'
#' @param support Two increasing numbers: the ends of the kernel. A negative `s` reads the input
#'   ahead of the output. For fields, a list of two such pairs.
#' @param lags Increasing whole numbers. They may be negative, and need not be consecutive.
#' @param radius Positive number: the kernel's range. For `op_convolution()` it takes the place of
#'   `support`, and gives a radial kernel on fields.
#' @param g Function of `u`, `x` and `s`. `u` is a function that interpolates one input linearly,
#'   `x` and `s` are vectors of the same length, and the result has that length too.
#' @param grid Increasing numbers, evenly spaced or not: where the kernel is estimated.
#' @param reach Two numbers: for the output at `x`, `g` reads `u` from `x + reach[1]` to
#'   `x + reach[2]`. One number `r` means `c(-r, r)`.
#' @param boundary `"interior"` uses only the output points whose whole window of the input is
#'   observed. `"zero"` takes the input as zero beyond its ends, and `"periodic"` wraps it around.
#' @param period Number: for a periodic boundary. By default the period is the number of points
#'   times the spacing. Give it when the last point repeats the first, which is then counted once.
#'   It holds for every axis of fields.
#' @param by A variable, by name or as a one-sided formula, looked up first in the `data` of
#'   [learn_kernel()] and `predict()`. A number multiplies the term at the output's position, and a
#'   factor gives one kernel for each level.
#' @param pool A flag: do the levels of a factor `by` share a common part, as [fterm()] describes?
#' @return An object of class `funkern_operator`.
#' @examples
#' op_lag(0:30)
#' op_convolution(c(-0.2, 0.5), boundary = "zero")
#' op_nonlocal(0.5, boundary = "periodic")
#' op_lag(0:30, by = season)
#' op_convolution(radius = 5)
#' op_convolution(list(c(-4, 4), c(-2, 2)))
#'
#' # A convolution of the squared input
#' op_custom(function(u, x, s) u(x - s)^2, grid = seq(0, 1, by = 0.05), reach = c(-1, 0))
#' @name operators
NULL

#' @rdname operators
#' @export
op_convolution <- function(support, boundary = c("interior", "zero", "periodic"), period = NULL,
                           by = NULL, pool = TRUE, radius = NULL) {
  by <- capture_by(substitute(by), parent.frame())
  convolution <- function(...) new_operator("convolution", boundary, period, by, pool, ...)
  if (!is.null(radius)) {
    if (!missing(support)) stop_input("radius", "cannot go with `support`.", "Give one of them.")
    return(convolution(support = c(0, check_number(radius, "radius", 0, open = TRUE)), disc = TRUE))
  }
  check_required(support)
  if (!is.list(support)) {
    return(convolution(support = check_ends(support)))
  }
  if (length(support) != 2L) {
    stop_input(
      "support", "must list the two sides of a box.",
      "Give list(c(lo, hi), c(lo, hi)). In three dimensions the kernel is radial: give `radius`."
    )
  }
  convolution(box = unname(lapply(support, check_ends)))
}

check_ends <- function(support) {
  support <- check_increasing(support, "support")
  if (length(support) != 2L) {
    stop_input(
      "support", "must hold the two ends of the kernel.",
      "Give c(lo, hi), as in c(0, 1). For a radial kernel on fields, write `radius =`."
    )
  }
  support
}

#' @rdname operators
#' @export
op_lag <- function(lags, boundary = c("interior", "zero", "periodic"), period = NULL, by = NULL,
                   pool = TRUE) {
  check_required(lags)
  check_design_size(1, length(lags))
  lags <- as.integer(check_increasing(lags, "lags", -1e9, 1e9, whole = TRUE))
  by <- capture_by(substitute(by), parent.frame())
  new_operator("lag", boundary, period, by, pool, support = range(lags), lags = lags)
}

#' @rdname operators
#' @export
op_nonlocal <- function(radius, boundary = c("interior", "zero", "periodic"), period = NULL,
                        by = NULL, pool = TRUE) {
  check_required(radius)
  support <- c(0, check_number(radius, "radius", 0, open = TRUE))
  by <- capture_by(substitute(by), parent.frame())
  new_operator("nonlocal", boundary, period, by, pool, support = support)
}

#' @rdname operators
#' @export
op_aggregation <- function(radius, boundary = c("interior", "zero", "periodic"), period = NULL,
                           by = NULL, pool = TRUE) {
  check_required(radius)
  support <- c(0, check_number(radius, "radius", 0, open = TRUE))
  by <- capture_by(substitute(by), parent.frame())
  new_operator("aggregation", boundary, period, by, pool, support = support)
}

#' @rdname operators
#' @export
op_custom <- function(g, grid, reach = max(abs(grid)),
                      boundary = c("interior", "zero", "periodic"), period = NULL, by = NULL,
                      pool = TRUE) {
  check_required(g, grid)
  arguments <- if (is.function(g)) names(formals(g))
  if (length(arguments) < 3L && !"..." %in% arguments) {
    stop_input(
      "g", "must be a function of three arguments.", "Write it as function(u, x, s) u(x - s)."
    )
  }
  grid <- check_increasing(grid, "grid")
  if (length(grid) < 2L) {
    stop_input("grid", "holds fewer than two grid points.", "Give all the kernel's points.")
  }
  reach <- check_number(reach, "reach", several = TRUE)
  if (length(reach) == 1L) reach <- c(-reach, reach)
  if (length(reach) != 2L || reach[1L] > reach[2L]) {
    stop_input("reach", "is not a window.", "Give c(lo, hi) with lo <= hi, or one radius.")
  }
  by <- capture_by(substitute(by), parent.frame())
  new_operator(
    "custom", boundary, period, by, pool,
    support = range(grid), g = g, grid = grid, reach = reach
  )
}

#' @export
format.funkern_operator <- function(x, ...) {
  ends <- vapply(x$support, format, "")
  paste0(
    if (x$kind == "lag") {
      sprintf("%d distributed lags from %s to %s", length(x$lags), ends[1L], ends[2L])
    } else if (!is.null(x[["box"]])) {
      sides <- vapply(x$box, function(ends) paste0("[", toString(format_each(ends, 7L)), "]"), "")
      paste("convolution with a kernel on", format_shape(sides))
    } else if (!is.null(x[["disc"]])) {
      paste("convolution with a radial kernel of radius", ends[2L])
    } else {
      sprintf("%s with a kernel on [%s, %s]", x$kind, ends[1L], ends[2L])
    },
    ", ", x$boundary, " boundary",
    if (!is.null(x$period)) paste(" of period", format(x$period)),
    if (!is.null(x$by)) paste(", by", deparse(x$by[[2L]], nlines = 1L))
  )
}

#' @export
print.funkern_operator <- function(x, ...) {
  cat("<operator> ", format(x), "\n", sep = "")
  invisible(x)
}

#' Build an operator, checking what all kinds share
#'
#' @param kind String.
#' @param boundary,period As the user gave them.
#' @param by One-sided formula or NULL.
#' @param pool Flag. The operator records only that it is FALSE, as `apart`.
#' @param ... The kind's own fields.
#' @noRd
new_operator <- function(kind, boundary, period, by, pool, ...) {
  boundary <- check_choice(boundary, "boundary", c("interior", "zero", "periodic"))
  if (!is.null(period)) {
    period <- check_number(period, "period", 0, open = TRUE)
    if (boundary != "periodic") {
      stop_input("period", "needs a periodic boundary.", "Add boundary = \"periodic\".")
    }
  }
  operator <- list(kind = kind, boundary = boundary, period = period, by = by, ...)
  operator$apart <- if (!check_flag(pool, "pool")) TRUE
  `class<-`(operator, "funkern_operator")
}

#' Check for strictly increasing numbers
#'
#' @param x The value to check.
#' @param arg String: its name.
#' @param ... Passed to `check_number()`.
#' @noRd
check_increasing <- function(x, arg, ...) {
  x <- check_number(x, arg, ..., several = TRUE)
  if (is.unsorted(x, strictly = TRUE)) {
    stop_input(arg, "must increase, with no repeats.", "Sort it, and give each value once.")
  }
  x
}

#' Turn `by` into a formula, to be evaluated once the data are known
#'
#' Its variables keep the values they have now, so operators made in a loop differ.
#'
#' @param expr Language object or value.
#' @param env Environment of the caller.
#' @noRd
capture_by <- function(expr, env) {
  if (is.null(expr)) {
    return(NULL)
  }
  values <- lapply(setNames(nm = free_variables(expr)), look_up, env)
  if (is.symbol(expr) && inherits(values[[1L]], "formula")) {
    return(one_sided(values[[1L]], environment(values[[1L]])))
  }
  one_sided(expr, list2env(values[lengths(values) > 0L], parent = env))
}
