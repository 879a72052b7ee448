# nolint start: object_name_linter.

#' @export
as_curves.fd <- function(x, grid = NULL, ...) {
  check_no_dots(...)
  check_installed("fda", "x")
  if (length(dim(x$coefs)) > 2L) {
    stop_several_variables("x[, 1]")
  }
  ends <- x$basis$rangeval
  grid <- grid %||% seq(ends[1L], ends[2L], length.out = max(101L, 4L * x$basis$nbasis + 1L))
  check_matrix_size(NCOL(x$coefs), length(grid), 4 * length(x$coefs))
  s <- grid_numbers(grid)
  if (any(s < ends[1L] | s > ends[2L])) {
    stop_input(
      "grid", paste0("reaches outside the range of the basis, ", ends[1L], " to ", ends[2L], "."),
      "Give points inside it."
    )
  }
  matrix_curves(t(fda::eval.fd(s, x)), grid, "x")
}

#' @export
as_curves.fdSmooth <- function(x, ...) as_curves(x$fd, ...)

#' @export
as_curves.fdata <- function(x, ...) {
  check_one_dimension(inherits(x, "fdata2d"))
  label <- x$names$xlab
  label <- if (is.character(label) && length(label) == 1L && label != "t") label
  as_curves(matrix_curves(x$data, x$argvals, "x", label), ...)
}

#' @export
as_curves.tf <- function(x, grid = NULL, ...) {
  check_no_dots(...)
  check_installed("tf", "x")
  if (inherits(x, "tf_mv")) {
    stop_several_variables("tf::tf_component(x, 1)")
  }
  values <- tf::tf_evaluations(x)
  arg <- tf::tf_arg(x)
  absent <- is.na(x)
  if (is.list(arg)) {
    arg[absent] <- values[absent] <- list(double())
  } else {
    values[absent] <- list(rep(NA_real_, length(arg)))
  }
  points <- as_curves.list(setNames(values, names(x)), arg)
  # Curves are linear between their points. What is not must be evaluated by its own rule.
  rule <- attr(x, "evaluator_name")
  if (is.null(grid) && (!is.list(arg) || any(rule == "tf_approx_none"))) {
    points
  } else if (any(rule == "tf_approx_linear") || all(absent)) {
    as_curves(points, grid = grid)
  } else {
    evaluated_tf(x, target_grid(points, grid %||% common_grid(points)))
  }
}

#' @export
as_curves.multiFunData <- function(x, ...) {
  if (length(x) > 1L) {
    stop_several_variables("x[[1]]")
  }
  as_curves(x[[1L]], ...)
}

#' @export
as_curves.mfdata <- as_curves.multiFunData

#' @export
as_curves.funData <- function(x, ...) {
  check_one_dimension(length(x@argvals) > 1L)
  as_curves(matrix_curves(x@X, x@argvals[[1L]], "x"), ...)
}

#' @export
as_curves.irregFunData <- function(x, ...) as_curves(as_curves.list(x@X, x@argvals), ...)

# nolint end

# A tf vector at increasing points, missing outside its domain.
evaluated_tf <- function(x, grid) {
  domain <- tf::tf_domain(x)
  inside <- grid >= domain[1L] & grid <= domain[2L]
  present <- !is.na(x)
  values <- matrix(NA_real_, length(x), length(grid), dimnames = list(names(x), NULL))
  if (any(inside)) {
    values[present, inside] <- do.call(rbind, tf::tf_evaluate(x[present], arg = grid[inside]))
  }
  matrix_curves(values, grid, "x")
}

# Refuse multivariate curves. `example` is the code that selects the first variable.
stop_several_variables <- function(example) {
  stop_input(
    "x", "holds several variables per curve.",
    paste0("Select one, as with ", example, ", and give each its own term in the formula.")
  )
}

#' Refuse images and surfaces
#'
#' @param several Flag: does the domain have several dimensions?
#' @noRd
check_one_dimension <- function(several) {
  if (several) {
    stop_input(
      "x", "has a domain of several dimensions.",
      "Give curves on a line. For images, give their array to as_fields()."
    )
  }
}

#' Convert curves to another package's class
#'
#' @param x Curves, or anything that [as_curves()] takes.
#' @param to `"fd"` (package fda), `"fdata"` (fda.usc), `"tf"` or `"funData"`.
#' @return An object of that class. An `fd` object is the piecewise linear function through the
#'   points, and needs complete curves on one grid. `fdata` needs one grid. Curves on their own
#'   grids become an irregular `tf` vector or `irregFunData`.
#' @examplesIf requireNamespace("funData", quietly = TRUE)
#' x <- curves(rbind(1:5, (1:5)^2), grid = c(0, 1, 2, 4, 8))
#' as_curves(convert_curves(x, "funData"))
#' @export
convert_curves <- function(x, to) {
  check_required(x, to)
  x <- as_curves(x)
  packages <- c(fd = "fda", fdata = "fda.usc", tf = "tf", funData = "funData")
  to <- check_choice(to, "to", names(packages))
  check_installed(packages[[to]], "to")
  grid <- curve_grid(x)
  own <- is.list(grid) && to %in% c("tf", "funData")
  values <- if (own) {
    points <- curve_points(x)
    setNames(split_sizes(points$value, points$sizes), names(x))
  } else {
    structure(curve_values(x), dimnames = list(names(x), NULL))
  }
  switch(to,
    fd = linear_fd(values, grid),
    fdata = fda.usc::fdata(values, grid, names = list(xlab = curve_about(x)$label %||% "t")),
    tf = tf::tfd(values, arg = grid),
    funData = if (own) funData::irregFunData(grid, values) else funData::funData(grid, values)
  )
}

#' The `fd` object that joins the points by lines
#'
#' @param values Double matrix, a row per curve.
#' @param grid Increasing doubles.
#' @noRd
linear_fd <- function(values, grid) {
  if (anyNA(values) || length(grid) < 2L) {
    stop_input("x", "has missing points, which `fd` cannot hold.", "Use curve_resample() first.")
  }
  fda::fd(t(values), fda::create.bspline.basis(range(grid), norder = 2L, breaks = grid))
}
