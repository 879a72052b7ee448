#' Fit a design
#'
#' @param design List made by `new_design()` or `chunked_design()`.
#' @param controls List made by `fit_controls()`.
#' @param class String: the front end's class.
#' @param call The user's call.
#' @param ... Named fields of the front end's own.
#' @noRd
fit_design <- function(design, controls, class, call, ...) {
  view <- new_view(design, by_curve = controls$outliers == "curves")
  ar <- controls$reused$ar %||% numeric()
  filter <- smoothing_filter(controls$test_function) %||% ar_filter(ar)
  estimate_fit(new_job(view, controls, filter, is_squared(controls)), ar, design, class, call, ...)
}

#' Is the loss the squared error? The Huber loss sees only clipped residuals
#'
#' @inheritParams fit_design
#' @noRd
is_squared <- function(controls) {
  controls$method != "huber" || identical(controls$reused$gamma %||% controls$gamma, Inf)
}

#' Run a job's estimator, alternating with the autoregression of its residuals
#'
#' @param job List made by `new_job()`.
#' @param ar Double vector: the coefficients of its filter.
#' @inheritParams fit_design
#' @noRd
estimate_fit <- function(job, ar, design, class, call, ...) {
  work <- new.env(FALSE, emptyenv())
  work$job <- job
  work$ar <- ar
  estimate <- if (job$controls$method == "tlse") settle_tlse(work) else fit_penalised(work)
  design$marks <- job$view$log$marks
  new_fit(work$job, estimate, work$ar, design, class, call, ...)
}

#' Everything that an estimator needs for one filter
#'
#' @param view List made by `new_view()`.
#' @param controls List made by `fit_controls()`.
#' @param filter Double matrix or NULL.
#' @param response Flag: are the response's products with the columns wanted?
#' @noRd
new_job <- function(view, controls, filter, response = TRUE) {
  view <- set_view(view, filter = filter)
  if (!is.null(filter)) controls$shared <- NULL
  halves <- controls$method == "tlse" && needs_guard(controls)
  moments <- view_moments(view, halves, controls$shared, response)
  if (moments$weight_scale != 1) {
    view <- set_view(view, weight_scale = view$settings$weight_scale * moments$weight_scale)
  }
  moments_job(view$design$model, moments, controls, view_centers(view), view$settings$shift, view)
}

#' A job from its moments
#'
#' @param model List, as for `new_design()`.
#' @param moments List made by `view_moments()`.
#' @param controls List made by `fit_controls()`.
#' @param centers Double vector: what was taken off each column.
#' @param shift Number: what was taken off the response.
#' @param view List made by `set_view()`, or NULL when there are no rows.
#' @noRd
moments_job <- function(model, moments, controls, centers, shift, view = NULL) {
  squares <- gram_diagonal(moments)
  if (!all(is.finite(squares)) || !is.finite(moments$yy) || max(squares) > 1e280) {
    stop_input("data", "has values whose squares overflow.", "Divide them by a power of ten.")
  }
  scalars <- independent_scalars(moments, squares[seq_along(model$scalar_names)])
  taps <- controls$test_function
  job <- list(
    model = model, moments = moments, controls = controls, view = view, centers = centers,
    shift = shift, columns = kernel_columns(model), scalars = scalars, width = length(centers),
    scalar_basis = unit_columns(scalars, length(centers)),
    # The sum over rows is this many times the objective's mean over curves.
    sum_scale = moments$curves / model$spacing,
    # Rows are worth less than their number when a test function has smoothed their noise.
    most_size = moments$count * (controls$row_share %||% sum((taps %||% 1)^2)),
    cache = controls$shared %||% new.env(FALSE, emptyenv())
  )
  check_enough_rows(job, length(scalars))
  check_variation(job, squares)
  job
}

#' The variance to add to the noise's for a discretisation error, which does not average out
#'
#' @param job List made by `new_job()`.
#' @noRd
noise_floor <- function(job) job$moments$count * (job$controls$model_error %||% 0)

#' Refuse data with too few rows for the unpenalised columns
#'
#' @param job List made by `new_job()`.
#' @param free Integer: the number of unpenalised columns.
#' @noRd
check_enough_rows <- function(job, free) {
  if (job$moments$count < free + 3) {
    rows <- if (job$model$operator) "output points" else "curves"
    stop_input(
      if (job$model$operator) "f" else "data",
      sprintf("has too few %s: %d, where the model needs %d.", rows, job$moments$count, free + 3),
      paste("Give more", rows, "or fewer unpenalised terms.")
    )
  }
}

#' Refuse a kernel whose columns say nothing beyond the scalar ones
#'
#' @param job List made by `new_job()`.
#' @param squares Double vector: the Gram matrix's diagonal.
#' @noRd
check_variation <- function(job, squares) {
  link <- profile_out(job$moments, job$scalar_basis)$link
  left <- squares - .rowSums(link^2, job$width, length(job$scalars))
  varies <- left > 1e-10 * squares + 1e-29 * job$moments$count * job$centers^2 + 1e-280
  for (k in seq_along(job$columns)) {
    # A level of `by` with a single row is no reason to refuse the others: it keeps its prior.
    lone <- function() sum(job$view$source$columns[[k + 1L]]$by != 0) == 1L
    if (!any(varies[job$columns[[k]]]) && !lone()) {
      stop_input(
        job$model$kernels[[k]]$name,
        "is constant, or all but fixed by the scalar terms, so the data say nothing of its kernel.",
        "Give curves that vary, subtract any huge offset from them, or drop the term."
      )
    }
  }
}

#' Assemble a fit, in the user's coordinates
#'
#' `state` holds what inference needs. The coefficients lie in the span of `basis`, where the
#' objective is `curvature` times a least-squares one with Gram matrix `gram` and penalties `ridge`.
#'
#' @param job List made by `new_job()`.
#' @param estimate List from `fit_penalised()` or `settle_tlse()`.
#' @param ar Double vector of autoregressive coefficients.
#' @inheritParams fit_design
#' @noRd
new_fit <- function(job, estimate, ar, design, class, call, ...) {
  theta <- estimate$theta
  state <- estimate$state
  if (job$model$intercept) {
    theta[1L] <- theta[1L] + job$shift - sum(job$centers * theta)
    for (name in c("basis", if (!is.null(state$truncated)) "truncated")) {
      state[[name]][1L, ] <- state[[name]][1L, ] - crossprod(job$centers, state[[name]])
    }
  }
  counts <- c("count", "curves", "groups", "omitted", "points")
  state[counts] <- job$moments[counts]
  # Beside many rows the Gram matrix is small, and it spares inference a pass.
  if (state$count > 100 * job$width) state$moments <- job$moments["gram"]
  settings <- job$view$settings
  state[c("weight_scale", "filter")] <- list(settings$weight_scale, settings$filter)
  controls <- job$controls
  controls$repeated <- !is.null(controls$reused)
  controls[c("shared", "reused")] <- NULL
  fit <- list(
    format_version = fit_format_version, call = call, design = design, controls = controls,
    theta = theta, aliased = !seq_along(job$model$scalar_names) %in% job$scalars,
    tuning = new_tuning(job, estimate$tuning, ar), state = state, ...
  )
  `class<-`(fit, c(class, "funkern_fit"))
}
