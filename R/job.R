# A job is a problem under one filter: all that the stages need, and nothing that they learn.

# The moments stage. `ar` is the noise's autoregression, unless a test function is the filter. A
# family has no filter. A pass is spared if the products with the `response` are not wanted.
new_job <- function(view, controls, ar = controls$reused$ar, response = TRUE) {
  filtered <- is.null(view$settings$anchor)
  filter <- if (filtered) smoothing_filter(controls$test_function) %||% ar_filter(ar)
  view <- set_view(view, filter = filter)
  if (!filtered || !is.null(filter)) controls$shared <- NULL
  halves <- controls$method == "tlse" && needs_guard(controls)
  moments <- view_moments(view, halves, controls$shared, response)
  if (moments$weight_scale != 1) {
    view$settings$weight_scale <- view$settings$weight_scale * moments$weight_scale
    view$block <- scale_weights(view$block, moments$weight_scale)
  }
  model <- view$design$model
  job <- moments_job(model, moments, controls, view_centers(view), view$settings$shift, view)
  job$ar <- ar %||% numeric()
  job$most_size <- job$most_size - copied_rows(job)
  job
}

# A job from its `moments`, which are of columns less `centers` and a response less `shift`. Normal
# equations have no `view`.
moments_job <- function(model, moments, controls, centers, shift, view = NULL) {
  if (length(centers) == 0L) {
    stop_input("formula", "has no term and no intercept.", "For the mean alone, write y ~ 1.")
  }
  squares <- gram_diagonal(moments)
  if (!all(is.finite(squares)) || !is.finite(moments$yy) || max(squares) > 1e280) {
    stop_input("data", "has values whose squares overflow.", "Divide them by a power of ten.")
  }
  scalars <- independent_scalars(moments, squares[seq_along(model$scalar_names)])
  taps <- all_taps(controls$test_function)
  job <- list(
    model = model, moments = moments, controls = controls, view = view, centers = centers,
    shift = shift, ar = numeric(), squares = squares, width = length(centers),
    # The places of each kernel's values, of the independent scalar columns, and of random effects.
    columns = kernel_columns(model), scalars = scalars, random = random_kernels(model),
    scalar_basis = unit_columns(scalars, length(centers)),
    # The sum over rows is this many times the objective's mean over curves.
    sum_scale = moments$curves / model$spacing,
    # Rows are worth less than their number when a test function has smoothed their noise.
    most_size = moments$count * (controls$row_share %||% sum((taps %||% 1)^2)),
    # What does not depend on the response, for later rounds and for other responses.
    cache = controls$shared %||% new.env(FALSE, emptyenv())
  )
  check_enough_rows(job, length(scalars))
  check_variation(job, squares)
  job
}

# A value from the job's cache, which is evaluated only if it is not there.
cached <- function(job, key, value) job$cache[[key]] %||% assign(key, value, job$cache)

# The ridge of the least-squares problem that stands for a lambda of 1 in the objective.
ridge_per_lambda <- function(sum_scale, curvature) 2 * sum_scale / curvature

# The variance to add to the noise's for a discretisation error, which does not average out.
noise_floor <- function(job) job$moments$count * (job$controls$model_error %||% 0)

# Refuse data with too few rows for the unpenalised columns.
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

# Refuse a kernel whose columns say nothing beyond the scalar ones.
check_variation <- function(job, squares) {
  link <- profile_out(job$moments, job$scalar_basis)$link
  left <- squares - .rowSums(link^2, job$width, length(job$scalars))
  varies <- left > 1e-10 * squares + 1e-29 * job$moments$count * job$centers^2 + 1e-280
  for (k in seq_along(job$columns)) {
    # A level of `by` with a single row, or with none that has weight, as in a fold, is no reason to
    # refuse the others: it keeps its prior.
    lone <- function() {
      own <- job$view$source$columns[[k + 1L]]$by != 0
      any(own) && sum(own[used_rows(job$view$source)]) <= 1L
    }
    if (!any(varies[job$columns[[k]]]) && !lone()) {
      stop_input(
        job$model$kernels[[k]]$name,
        "is constant, or all but fixed by the scalar terms, so the data say nothing of its kernel.",
        if (is_effect(job$model$kernels[[k]])) {
          "Drop the term, or the scalar terms that repeat it."
        } else {
          "Give curves that vary, subtract any huge offset from them, or drop the term."
        }
      )
    }
  }
}
