#' Correct spectra for scatter
#'
#' Multiplicative scatter correction fits each curve \eqn{x} by \eqn{a + b \, r}{a + b r}, where
#' \eqn{r} is the reference, and returns \eqn{(x - a) / b}. The fit is by least squares, over the
#' points that both have.
#'
#' In a formula the reference is frozen into the fit, so that new data meets the training reference.
#' Elsewhere, correct new curves with `curve_msc(new, mean(training))`.
#'
#' Curves are first put on the reference's grid, and their short gaps interpolated (see
#' [curves-gaps]). Long gaps stay missing, for the fit to fill.
#'
#' @param x Curves, or anything that [as_curves()] takes.
#' @param reference One curve, or a numeric vector with a value per column of `x`. `NULL` is the
#'   mean of the curves, less any that stray ten times as far from the usual level as most do.
#' @return A [curves] vector as long as `x`.
#' @seealso [curve_snv()], which needs no reference.
#' @examples
#' plot(curve_msc(tecator_meat$absorb))
#' fit <- flr(fat ~ curve_msc(absorb), data = tecator_meat[1:200, ])
#' predict(fit, tecator_meat[201:203, ])
#' @export
curve_msc <- function(x, reference = NULL) {
  check_required(x)
  input <- input_curves(x, "x")
  if (is.null(reference)) {
    input <- on_working_grid(input, if (is_ragged(input)) common_grid(input))
    reference <- mean(without_wild(input))
  } else {
    reference <- scatter_reference(reference, input)
    grid <- frozen_grid(reference, NULL)
    input <- on_working_grid(working_curves(if (is_functional(x)) x else input, grid), grid)
  }
  line <- scatter_lines(curve_values(input), drop(curve_values(reference)))
  flat <- which(line$flat & !is.na(input))
  if (length(flat) > 0L) {
    stop_input(
      "x", paste0("does not vary with the reference in ", name_curves(input, flat), "."),
      "Drop such curves, or set them to NA. The reference must not be constant."
    )
  }
  result <- with_values(input, (curve_values(input) - line$level) / line$slope)
  record_step(result, x, "curve_msc", sys.call(), list(reference = reference))
}

# Curves on one grid, less those that would bend every other curve through a reference.
without_wild <- function(x) {
  values <- curve_values(x)
  known <- which(!is.na(x))
  if (length(known) < 3L) {
    return(x)
  }
  sample <- values[spread_out(known, 101L), , drop = FALSE]
  level <- median(spread_sample(sample), na.rm = TRUE)
  reach <- 10 * median(apply(abs(sample - level), 1L, max, na.rm = TRUE))
  far <- max(max(values, na.rm = TRUE) - level, level - min(values, na.rm = TRUE))
  if (isTRUE(reach > 0 && far > reach)) x[rowSums(abs(values - level) > reach, TRUE) == 0] else x
}

# A user's reference as one curve on a grid. If it has none, it takes that of the curves `x`.
scatter_reference <- function(reference, x) {
  reference <- input_curves(reference, "reference")
  if (length(reference) != 1L || is.na(reference)) {
    stop_input(
      "reference", paste0("has ", counted(sum(!is.na(reference)), "curve"), "."),
      "Give one, such as the mean() of the training curves."
    )
  }
  if (is_ragged(reference)) {
    return(resample(reference, common_grid(reference)))
  }
  reference <- match_curves(reference, input_shape(x))
  origin <- curve_about(x)$origin
  if (origin != "assumed") reference <- adopt_grid(reference, common_grid(x), origin, "reference")
  bare_curves(reference)
}

# The least squares `level` and `slope` of each row on a reference, over the points that both have.
# A row is `flat` if the part that follows the reference is lost in the rounding of its values.
scatter_lines <- function(values, reference) {
  centre <- mean(reference, na.rm = TRUE)
  powers <- outer(reference - centre, 0:2, `^`)
  powers[is.na(reference), ] <- 0
  own <- if (anyNA(values)) (!is.na(values)) %*% powers else t(colSums(powers))
  if (anyNA(values)) values[is.na(values)] <- 0
  sums <- unname(values %*% powers[, 1:2])
  shift <- own[, 2L] / own[, 1L]
  average <- sums[, 1L] / own[, 1L]
  squares <- own[, 3L] - shift * own[, 2L]
  slope <- (sums[, 2L] - shift * sums[, 1L]) / squares
  rounding <- length(reference) * .Machine$double.eps * abs(average)
  list(
    level = average - slope * (shift + centre), slope = slope,
    flat = !is.finite(slope) | abs(slope) * sqrt(pmax(squares, 0) / own[, 1L]) <= rounding
  )
}
