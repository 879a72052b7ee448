#' The normal equations of an operator
#'
#' With \eqn{M} curves, output spacing \eqn{h} and quadrature weights \eqn{w} on the kernel's grid,
#' \deqn{A_{jk} = \frac{1}{M} \sum_m \sum_x h w_j w_k g(x, s_j) g(x, s_k), \quad
#'   b_j = \frac{1}{M} \sum_m \sum_x h w_j g(x, s_j) f(x).}{
#'   A[j, k] = (1 / M) sum h w_j w_k g(x, s_j) g(x, s_k),  b[j] = (1 / M) sum h w_j g(x, s_j) f(x).}
#' For fields, \eqn{h} is a cell's area or volume, and \eqn{w_j g} is what the operator makes of a
#' kernel that is 1 at point \eqn{j} and 0 at the others.
#'
#' The object is small whatever the size of the data. Those of separate batches of curves merge with
#' `+`, and [learn_kernel()] takes one in place of `u` and `f` for `method = "tikhonov"` or
#' `"tlse"`. Such a fit predicts from new inputs, but has no residuals.
#'
#' @param u One input, in memory: a vector or `ts` for a series, or curves or fields on an even
#'   grid, as for [learn_kernel()].
#' @inheritParams learn_kernel
#' @param operator One [operator][operators], such as [op_convolution()].
#' @param e1,e2,x Results of `normal_equations()`.
#' @param ... Not used.
#' @return A list of class `funkern_normal_equations`, with `A` and `b`, which are not centred, and
#'   the kernel's `grid` and `weights`. It also holds the counts, means and centred moments that
#'   they come from, for two halves of the data.
#' @examples
#' early <- normal_equations(odet$rain[1:4000], odet$flow[1:4000], op_lag(0:30))
#' late <- normal_equations(odet$rain[-(1:4000)], odet$flow[-(1:4000)], op_lag(0:30))
#' learn_kernel(early + late, method = "tikhonov")
#' @export
normal_equations <- function(u, f, operator) {
  check_required(u, f, operator)
  setup <- kernel_setup(u, check_output(f), operator, intercept = TRUE)
  design <- one_kernel(kernel_design(setup))
  # However few the rows, `A` is formed.
  check_design_size(size_limits$rows, kernel_sizes(design$model))
  view <- set_view(new_view(design))
  sums <- over_blocks(view, block_moments, FALSE, TRUE, TRUE)
  new_equations(list(
    model = design$model, blueprint = setup$blueprint, centers = view_centers(view),
    shift = view$settings$shift, halves = lapply(sums$parts, `[[`, "gram"),
    sums = sums[c("b", "yy", "count", "curves")]
  ))
}

#' Refuse a design with several kernels
#'
#' @param design List made by `new_design()`.
#' @noRd
one_kernel <- function(design) {
  if (length(design$model$kernels) != 1L) {
    stop_input(
      "operator", "must have a single kernel here.", "Give one input and one operator with no `by`."
    )
  }
  design
}

#' Normal equations from their moments
#'
#' @param held List: the `model` and `blueprint`; the Gram matrices of two `halves` and the other
#'   `sums`, whose first column is the constant; and the `centers` and `shift` that they are about.
#' @noRd
new_equations <- function(held) {
  raw <- move_center(held, 0 * held$centers, 0)
  scale <- held$model$spacing / held$sums$curves
  kernel <- held$model$kernels[[1L]]
  structure(
    list(
      A = scale * (raw$halves[[1L]] + raw$halves[[2L]])[-1L, -1L, drop = FALSE],
      b = scale * raw$sums$b[-1L], grid = kernel$domain$grid, weights = kernel$domain$weights,
      held = held
    ),
    class = "funkern_normal_equations"
  )
}

#' The moments that normal equations hold, or an error if their parts do not fit together
#'
#' @param equations A `funkern_normal_equations`.
#' @param arg String: its name.
#' @noRd
held_moments <- function(equations, arg) {
  held <- if (is.list(equations)) equations[["held"]]
  whole <- is.list(held) && all(vapply(held[c("model", "blueprint", "sums")], is.list, NA)) &&
    identical(lengths(held$halves, FALSE), rep(length(held$centers) * length(held$sums$b), 2L))
  if (!whole) stop_damaged(arg)
  if (is.null(held$model$kernels[[1L]]$domain)) held$model <- upgrade_model(held$model)
  held
}

#' The same moments about another centre
#'
#' @inheritParams new_equations
#' @param centers Double vector.
#' @param shift Number.
#' @noRd
move_center <- function(held, centers, shift) {
  step <- held$centers - centers
  rise <- held$shift - shift
  column_sums <- held$halves[[1L]][, 1L] + held$halves[[2L]][, 1L]
  b <- held$sums$b + rise * column_sums
  held$sums$yy <- held$sums$yy + rise * (held$sums$b[1L] + b[1L])
  held$sums$b <- b + step * b[1L]
  held$halves <- lapply(held$halves, function(gram) {
    cross <- tcrossprod(step, gram[, 1L] + step * gram[1L] / 2)
    gram + cross + t(cross)
  })
  held[c("centers", "shift")] <- list(centers, shift)
  held
}

#' @rdname normal_equations
#' @export
`+.funkern_normal_equations` <- function(e1, e2) {
  if (missing(e2) || !inherits(e1, "funkern_normal_equations") || !inherits(e2, class(e1))) {
    stop_input("+", "merges normal equations only with others.", "Use normal_equations() on both.")
  }
  held <- held_moments(e1, "e1")
  other <- held_moments(e2, "e2")
  if (!same_operator(held$blueprint, other$blueprint)) {
    stop_input(
      "+", "cannot merge the normal equations of different operators or grids.",
      "Make both with the same operator, from curves with the same spacing."
    )
  }
  added <- c("halves", "sums")
  held[added] <- add_sums(held[added], move_center(other, held$centers, held$shift)[added])
  new_equations(held)
}

#' Do two sets of data inform the same kernel? Their boundaries may differ
#'
#' @param a,b Lists from `kernel_setup()`: blueprints with one operator each.
#' @noRd
same_operator <- function(a, b) {
  traits <- function(blueprint) {
    stencil <- blueprint$stencils[[1L]]
    list(
      stencil$kind, stencil$grid / stencil$step^(stencil$kind != "lag"), stencil[["g"]],
      if (!is.null(stencil[["steps"]])) stencil[["lags"]] %||% stencil$support,
      lapply(blueprint$recipes, `[[`, "calls")
    )
  }
  units <- c(a$axis$unit, b$axis$unit)
  # Lags of data with no positions count steps of any length.
  in_steps <- "steps" %in% units && a$stencils[[1L]]$kind == "lag"
  dated <- setdiff(units, c("steps", "number"))
  spaced <- in_steps || length(dated) < 2L && same_spacing(a$axis, b$axis)
  spaced && isTRUE(all.equal(traits(a), traits(b), tolerance = 1e-6))
}

#' @rdname normal_equations
#' @export
print.funkern_normal_equations <- function(x, ...) {
  held <- held_moments(x, "x")
  kernel <- held$model$kernels[[1L]]
  where <- if (is_box(kernel)) {
    describe_axes(box_sides(kernel))
  } else {
    paste(length(x$grid), "points from", format(x$grid[1L]), "to", format(max(x$grid)))
  }
  cat(
    "Normal equations of a kernel on ", where,
    if (is.null(held$model$dimension)) "\nCurves: " else "\nFields: ",
    format_count(held$sums$curves), "; output points: ", format_count(held$sums$count), "\n",
    sep = ""
  )
  invisible(x)
}

#' A job from normal equations
#'
#' @param equations A `funkern_normal_equations`.
#' @param controls List made by `fit_controls()`.
#' @param intercept Flag.
#' @noRd
equations_job <- function(equations, controls, intercept) {
  held <- held_moments(equations, "u")
  if (!intercept) {
    held <- move_center(held, 0 * held$centers, 0)
    held$halves <- lapply(held$halves, function(gram) gram[-1L, -1L, drop = FALSE])
    held$sums$b <- held$sums$b[-1L]
    held$centers <- held$centers[-1L]
    held$model[c("intercept", "scalar_names")] <- list(FALSE, character())
  }
  halves <- lapply(held$halves, function(gram) list(gram = gram))
  moments <- c(add_grams(halves[[1L]], halves[[2L]]), held$sums, list(groups = 0, halves = halves))
  moments_job(held$model, moments, controls, held$centers, held$shift)
}

#' Fit normal equations
#'
#' @inheritParams equations_job
#' @param intercept Flag, or NULL for the operator's default.
#' @param call The user's call.
#' @noRd
fit_normal_equations <- function(equations, controls, intercept, call) {
  if (controls$method == "huber" && !identical(controls$gamma, Inf)) {
    stop_input(
      "method", "cannot be \"huber\" for normal equations, which hold no residuals.",
      "Use \"tikhonov\" or \"tlse\", or give the data with chunks()."
    )
  }
  if (isTRUE(controls$ar > 0) || length(controls$reused$ar)) {
    stop_input("ar", "must be 0 for normal equations.", "Fit from `u` and `f` instead.")
  }
  blueprint <- held_moments(equations, "u")$blueprint
  intercept <- check_flag(intercept %||% !conserves_mass(blueprint$stencils), "intercept")
  blueprint$scalars$intercept <- intercept
  job <- equations_job(equations, controls, intercept)
  fit_stages(
    job, list(model = job$model), "funkern_kernel", call,
    equations = equations, blueprint = blueprint, term_labels = blueprint$term_labels,
    assign = rep(0L, intercept)
  )
}
