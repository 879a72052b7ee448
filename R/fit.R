# A whole fit, as its stages. docs/method.md has the statistics.

# `design` is from `new_design()` or `chunked_design()`, and `controls` from `fit_controls()`. The
# rest is as for `new_fit()`.
fit_design <- function(design, controls, ...) {
  if (wants_slices(design)) {
    sliced <- in_slices(design)
    return(unsliced(fit_design(sliced, controls, ...), sliced, design))
  }
  design <- plan_nodes(plan_elimination(design, controls), controls)
  from_start <- function(design) {
    if (!is.null(design$screen)) controls$shared <- NULL
    fit_stages(first_job(design, controls), design, ...)
  }
  if (!screens(controls) && !(adapts(controls) && is.null(controls$family))) {
    return(from_start(design))
  }
  if (!is.null(controls$family)) {
    return(screened_family_fit(design, controls, from_start))
  }
  pilot <- if (screens(controls)) screen_design(design, controls) else pilot_fit(design, controls)
  fit_stages(pilot$job, pilot$design, ..., estimate = pilot$estimate)
}

# A design's job before anything is known of its noise.
first_job <- function(design, controls) {
  view <- new_view(design)
  if (!is.null(controls$family)) view <- anchor_at_start(view, controls)
  new_job(view, controls, response = is_squared(controls))
}

# An `estimate` from screening has settled already, unless the job's gamma is the diverging one.
fit_stages <- function(job, design, ..., estimate = NULL) {
  # With no kernel to truncate, the tLSE is least squares.
  spectral <- job$controls$method == "tlse" && length(job$columns) > 0L
  advance <- function() {
    if (spectral) fit_tlse(job) else settle(job, estimate %||% start_estimate(job))
  }
  if (is.null(estimate) || identical(gamma_rule(job), "diverging")) estimate <- advance()
  repeat {
    revised <- revise_white(job, estimate) %||% revise_noise(job, estimate) %||%
      revise_tuning(job, estimate) %||% revise_weights(job, estimate)
    if (is.null(revised)) break
    job <- revised
    estimate <- advance()
  }
  if (!spectral) {
    estimate <- learn_priors(job, estimate)
    finer <- revise_nodes(job, estimate, design)
    if (!is.null(finer)) {
      return(fit_stages(first_job(finer, replace(job$controls, "shared", NULL)), finer, ...))
    }
    estimate <- apply_criterion(job, estimate)
    estimate <- average_priors(job, estimate)
    estimate <- balance_terms(job, estimate)
    estimate <- shrink_small_levels(job, estimate)
    estimate <- solve_exactly(job, estimate)
    estimate <- doubt_priors(job, estimate)
    estimate <- calibrate(job, estimate)
  }
  if (!is.null(job$controls$family)) {
    job <- anchored_job(job, estimate[c("theta", "loss")])
    estimate <- reweigh(job, estimate)
  }
  result <- if (spectral) report_taming(estimate) else penalised_result(job, estimate)
  new_fit(job, result, design, ...)
}

# The job under a better model of the noise, or NULL. Bias is judged on whitened rows, so a first
# filter comes first. A better one is read from the residuals once clipping no longer biases them.
revise_noise <- function(job, estimate) {
  white <- length(job$ar) == 0L
  refilter <- if (is.null(job$model$dimension)) revise_filter else revise_field_noise
  (if (white) refilter(job, estimate)) %||% revise_gamma(job, estimate) %||%
    (if (!white) refilter(job, estimate)) %||% revise_overhang(job, estimate)
}

# A fit, in the user's coordinates. `...` holds the front end's own fields.
#
# `theta` is what is reported, and `state` is what inference needs. There the `minimiser` is that of
# the objective, before any `calibration`. It lies in the span of `basis`, where the working problem
# of the `loss` has the Gram matrix `gram` and the penalties `ridge`. Each column's `owner` is its
# kernel, or 0. The noise has a `variance`, in an effective `size` of rows; a weight `clipped` of
# them lies beyond gamma. Under a unit root, `theta` has gained the record's `level`.
new_fit <- function(job, result, design, class, call, ...) {
  state <- result$state
  for (name in c("basis", if (!is.null(state$truncated)) "truncated")) {
    state[[name]] <- uncentre(job, state[[name]])
  }
  state$minimiser <- user_coefficients(job, state$minimiser %||% result$theta)
  counts <- c("count", "curves", "groups", "omitted", "points")
  state[counts] <- job$moments[counts]
  # Beside many rows the Gram matrix is small, and it spares inference a pass.
  if (state$count > 8 * job$width) state$moments <- job$moments["gram"]
  settings <- c("weight_scale", "filter", "overhang")
  state[settings] <- job$view$settings[settings]
  theta <- user_coefficients(job, result$theta)
  if (has_unit_root(job$ar)) {
    state$level <- walk_level(job, theta)
    result$tuning$drift <- if (job$model$intercept) result$theta[1L]
  }
  state$centring <- list(centers = job$view$settings$whole_centers, shift = job$view$settings$shift)
  state$anchor <- job$view$settings$anchor
  controls <- job$controls
  controls$repeated <- !is.null(controls$reused)
  controls[c("shared", "reused")] <- NULL
  design$marks <- job$view$log$marks
  design[c("nodes", "coarser_variance")] <- NULL
  fit <- list(
    format_version = fit_format_version, call = call, design = design, controls = controls,
    theta = theta + (state$level %||% 0),
    aliased = !seq_along(job$model$scalar_names) %in% job$scalars,
    tuning = new_tuning(job, result$tuning), state = state_off_nodes(job, state), ...
  )
  `class<-`(fit, c(class, "funkern_fit"))
}
