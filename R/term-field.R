# The terms of an operator on fields: a radial kernel, or a surface on a box.

field_term <- function(stencil) {
  if (is.null(stencil[["box"]])) {
    domain <- radius_domain(stencil$grid, stencil$weights)
    # A convolution's effect is an integral over the ball, for which each radius has its `measure`.
    if (stencil$kind == "convolution") domain$measure <- radial_mass(stencil)
    return(new_term("radial", stencil = stencil, domain = domain))
  }
  sides <- Map(function(grid, step, label) {
    side <- lag_domain(grid, rep.int(step, length(grid)), FALSE)
    new_side(`[[<-`(side, "label", label), Inf)
  }, box_grids(stencil), stencil$steps, c("s", "t"))
  new_term("box", stencil = stencil, domain = product_domain(sides[[1L]], sides[[2L]]))
}

is_box <- function(kernel) inherits(kernel, "funkern_box")

box_sides <- function(kernel) lapply(kernel$domain$sides, `[[`, "grid")

# The table of `kernel_effect()` for the `term` of a box, which is integrated whole.
box_effect <- function(fit, term, change, level) {
  kernel <- fit$design$model$kernels[[term]]
  if (is.numeric(change) && length(change) == 1L) change <- rep(change, length(kernel$domain$grid))
  weights <- kernel$domain$weights * box_values(change, box_sides(kernel), "change")
  fit <- with_inference(fit)
  result <- combine_coefficients(
    fit, kernel_columns(fit$design$model)[[term]], function(x) crossprod(weights, x)
  )
  limits <- kernel_limits(fit, term)
  unseen <- if (!is.null(limits$blind)) crossprod(weights, limits$blind)
  if (sum(unseen^2) > (sum(abs(weights)) / 20)^2) {
    warn_untold(fit, term, limits)
    result$estimate <- result$se <- NA_real_
  }
  interval_table(list(), result, half_width(result, level))
}

# nolint start: object_name, object_length.
# `value` is from `lay_out_fields()`, and the rest is as for a stencil on a line. A set's `field` is
# the shape of its laid-out input.
#' @export
term_columns.funkern_radial <- function(term, value, runs, axis, ...) {
  stencil <- term$stencil
  new_columns(
    "radial", stencil$weights,
    values = value$u, field = value$shape, origin = field_origins(value, runs, axis),
    sweeps = radial_sweeps(stencil, axis_strides(value$shape)),
    mass = term$domain[["measure"]]
  )
}

# Each line of the box is a channel, whose lags run along the first axis.
#' @export
term_columns.funkern_box <- function(term, value, runs, axis, ...) {
  lags <- term$stencil$lags
  line <- value$shape[1L]
  new_columns(
    "channels", term$domain$weights,
    values = value$u, field = value$shape, lags = lags[[1L]], stride = line,
    channels = length(lags[[2L]]), origin = field_origins(value, runs, axis) + line * lags[[2L]][1L]
  )
}

#' @export
term_labels.funkern_radial <- function(term, fit) {
  list(xlab = "Distance", ylab = "Kernel", noun = "point", input = "u")
}

#' @export
term_labels.funkern_box <- function(term, fit) {
  shifts <- paste("Shift along", axis_names(fit$blueprint$axis$axes))
  list(xlab = shifts[1L], ylab = shifts[2L], noun = "cell", heading = "Surfaces", input = "u")
}
# nolint end
