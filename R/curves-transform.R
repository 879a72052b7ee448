#' Smooth, differentiate, resample, crop or standardise curves
#'
#' These prepare curves such as spectra, by themselves or inside a formula.
#'
#' * `curve_smooth()` and `curve_deriv()` fit, at each point \eqn{s}, the least squares polynomial
#'   \eqn{p} of the given `degree` through the `window` nearest points, and return \eqn{p(s)} or its
#'   derivative in the units of the grid. On an even grid this is the Savitzky-Golay filter, and the
#'   ends are kept.
#' * `curve_resample()` interpolates. Points outside a curve's range are `NA`.
#' * `curve_window()` keeps the points from `from` to `to`.
#' * `curve_snv()` is the standard normal variate, \eqn{(x - \bar x) / sd(x)}{(x - mean(x)) / sd(x)}
#'   over each curve's own points.
#'
#' Smoothing, derivatives and `curve_snv()` first interpolate short gaps (see [curves-gaps]). Long
#' gaps stay missing, for the fit to fill.
#'
#' In a formula, the settings and the training grid are frozen into the fit, also when the calls are
#' nested. `predict()` interpolates new curves on that grid and then repeats the same steps. Calls
#' hidden inside a function of your own are not frozen, so give those a `grid`.
#'
#' @section Size limit:
#' A grid of over 5,000 points that would more than double the number of values is refused if there
#' are over 5,000 curves, or if the result would have over 100 million values. No result may have
#' over \eqn{2^{31}}{2^31} values. The same holds for `as.matrix()` and in a fit.
#'
#' @param x Curves, or anything that [as_curves()] takes.
#' @param window Whole number: the number of points in each local fit: odd, and above `degree`. By
#'   default about a tenth of a curve's points, from 5 to 51.
#' @param degree Whole number: the degree of the polynomials, up to 6.
#' @param width Number: the window in the units of the grid, in place of `window`.
#' @param order Whole number: which derivative, from 1 to 4.
#' @param grid For `curve_resample()`, the new points, or how many even ones. Otherwise the grid to
#'   work on: a matrix with no grid takes it as its own, and other curves are first interpolated.
#' @param max_gap Number: the widest gap, in the units of the grid, to interpolate across.
#' @param method `"linear"` joins the points by lines. `"auto"` uses local cubics instead on each
#'   curve whose left-out points they predict at least twice as well.
#' @param from,to Numbers: the ends of the part to keep, included. By default those of the grid.
#' @return A [curves] vector as long as `x`.
#' @seealso [curve_msc()] for scatter correction.
#' @examples
#' s <- seq(0, 2 * pi, length.out = 101)
#' x <- curves(rbind(sin(s), 3 + 2 * sin(s)), grid = s)
#' plot(curve_deriv(x))
#' curve_window(curve_snv(x), 1, 2)
#' as.matrix(curve_resample(curve_smooth(x, window = 9), 5))
#' @name curve_transforms
NULL

#' @rdname curve_transforms
#' @export
curve_smooth <- function(x, window = NULL, degree = 2, width = NULL, grid = NULL) {
  local_polynomials(x, 0, window, degree, width, grid, "curve_smooth", sys.call())
}

#' @rdname curve_transforms
#' @export
curve_deriv <- function(x, order = 1, window = NULL, degree = order + 1, width = NULL,
                        grid = NULL) {
  order <- check_number(order, "order", 1, 4, whole = TRUE)
  local_polynomials(x, order, window, degree, width, grid, "curve_deriv", sys.call())
}

#' @rdname curve_transforms
#' @export
curve_resample <- function(x, grid, max_gap = Inf, method = c("auto", "linear")) {
  check_required(x, grid)
  input <- input_curves(x, "x")
  max_gap <- check_number(max_gap, "max_gap", 0, infinite = TRUE)
  method <- check_choice(method, "method", c("auto", "linear"))
  if (length(grid) == 1L && is.numeric(grid)) {
    size <- check_number(grid, "grid", 2, whole = TRUE)
    check_regrid_size(input, size)
    ends <- range(common_grid(input))
    grid <- seq(ends[1L], ends[2L], length.out = size)
  }
  result <- resample(input, grid, widest = max_gap, adaptive = method == "auto")
  check_not_emptied(result, input, "grid")
  settings <- list(grid = grid, max_gap = max_gap, method = method)
  record_step(result, x, "curve_resample", sys.call(), settings)
}

#' @rdname curve_transforms
#' @export
curve_window <- function(x, from = NULL, to = NULL, grid = NULL) {
  check_required(x)
  input <- on_working_grid(working_curves(x, grid), grid, bridge = FALSE)
  about <- curve_about(input)
  ends <- range(window_end(from, "from", about) %||% -Inf, window_end(to, "to", about) %||% Inf)
  result <- crop_curves(input, ends)
  check_not_emptied(result, input, "from")
  settings <- list(from = from, to = to, grid = frozen_grid(input, grid))
  record_step(result, x, "curve_window", sys.call(), settings)
}

#' @rdname curve_transforms
#' @export
curve_snv <- function(x, grid = NULL) {
  check_required(x)
  input <- on_working_grid(working_curves(x, grid), grid)
  counts <- observed_counts(input)
  level <- curve_means(input)
  centred <- input - level
  spread <- sqrt(curve_means(centred, stored_values(centred)^2) * counts / (counts - 1))
  flat <- which(counts == 1L | spread <= 1e-14 * abs(level))
  if (length(flat) > 0L) {
    stop_input(
      "x", paste0("is constant in ", name_curves(input, flat), ", so it cannot be standardised."),
      "Drop such curves, or set them to NA."
    )
  }
  record_step(centred / spread, x, "curve_snv", sys.call(), list(grid = frozen_grid(input, grid)))
}

#' One end of a window as a number, or NULL
#'
#' @param end The user's value.
#' @param arg String: its name.
#' @param about List from `new_about()`, for the curves.
#' @noRd
window_end <- function(end, arg, about) {
  if (!is.null(time_prototype(end))) {
    check_same_time(time_prototype(end), about$time, arg)
    end <- as.double(end)
  }
  if (!is.null(end)) check_number(end, arg, infinite = TRUE)
}

#' Keep the points between two ends
#'
#' @param x Curves.
#' @param ends Two doubles.
#' @noRd
crop_curves <- function(x, ends) {
  about <- placed_about(x)
  if (is_ragged(x)) {
    points <- curve_points(x)
    inside <- points$s >= ends[1L] & points$s <= ends[2L]
    return(new_ragged_curves(keep_points(points, inside), about, names(x)))
  }
  grid <- curve_grid(x)
  inside <- grid >= ends[1L] - grid_tolerance(grid) & grid <= ends[2L] + grid_tolerance(grid)
  new_curves(curve_values(x)[, inside, drop = FALSE], grid[inside], about, names(x))
}

#' The work of `curve_smooth()` and `curve_deriv()`
#'
#' @inheritParams curve_transforms
#' @inheritParams record_step
#' @noRd
local_polynomials <- function(x, order, window, degree, width, grid, name, call) {
  check_required(x)
  input <- on_working_grid(working_curves(x, grid), grid)
  degree <- check_number(degree, "degree", order, 6, whole = TRUE)
  counts <- observed_counts(input)
  few <- which(counts > 0L & counts <= degree)
  if (length(few) > 0L) {
    stop_input(
      "x", paste0("has too few points in ", name_curves(input, few), " for degree ", degree, "."),
      "Lower `degree`, or drop such curves."
    )
  }
  spacing <- point_spacing(input)
  settings <- window_settings(input, window, width, degree, spacing)
  wanted <- 2 * round((settings$width / spacing - 1) / 2) + 1
  windows <- pmin(pmax(if (is_ragged(input)) wanted else settings$window, degree + 1), counts)
  windows <- as.integer(replace(windows, is.na(windows), counts[is.na(windows)]))
  if (max(0, windows) * as.double(max(0L, counts)) > 1e8) {
    stop_input("window", "is too wide for curves this long.", "Resample them first.", "size")
  }
  values <- .Call(ffi_curves_filter, curve_store(compact_curves(input)), windows, degree, order)
  frozen <- c(
    if (order > 0) list(order = order), settings[if (is_ragged(input)) "width" else "window"],
    list(degree = degree, grid = frozen_grid(input, grid))
  )
  record_step(check_finite_curves(with_values(input, values), "x"), x, name, call, frozen)
}

#' The mean step of the shared grid, or of each curve's own
#'
#' @param x Curves.
#' @noRd
point_spacing <- function(x) {
  if (!is_ragged(x)) {
    return(diff(range(curve_grid(x))) / (length(curve_grid(x)) - 1))
  }
  ends <- curve_ends(x)
  (ends[, 2L] - ends[, 1L]) / (observed_counts(x) - 1)
}

#' The size of the local fits, both as a `window` of points and as a `width`
#'
#' @param x Curves.
#' @inheritParams curve_transforms
#' @param spacing Doubles from `point_spacing()`.
#' @noRd
window_settings <- function(x, window, width, degree, spacing) {
  step <- median(spacing, na.rm = TRUE)
  odd_above <- function(n, least) max(2 * round((n - 1) / 2) + 1, least + 1 + least %% 2)
  size <- if (is_ragged(x)) max(0L, observed_counts(x)) else length(curve_grid(x))
  if (!is.null(width)) {
    if (!is.null(window)) {
      stop_input("width", "and `window` both set the size of the local fits.", "Give one of them.")
    }
    width <- check_number(width, "width", 0, open = TRUE)
    window <- min(odd_above(width / step, degree), size, na.rm = TRUE)
  } else if (is.null(window)) {
    window <- min(odd_above(min(size / 10 + 0.5, 51), max(4, degree + 1)), size)
  } else if (check_number(window, "window", degree + 1, whole = TRUE) > size) {
    stop_input("window", paste("is longer than the curves, of", size, "points."), "Shorten it.")
  } else if (window %% 2 == 0 && window < size) {
    stop_input("window", paste0("cannot be ", window, "."), "Give an odd number of points.")
  }
  list(window = window, width = width %||% (window * step))
}
