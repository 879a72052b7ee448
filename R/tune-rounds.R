# Rounds of noise, tuning and solving. Each round tunes to the working response, whose least-squares
# problem approximates the loss's own, so that every criterion applies and none sees a wild row.
#
# The stages hand on an estimate:
#   theta, coef   its coefficients, of the centred columns and of the system's basis
#   loss          from `new_loss()`, with the `score` of `block_score()` at theta if that is known
#   variance      of the working residuals, whose weighted sum of `squares` is known too
#   size, edf     the effective number of rows, and the degrees of freedom spent
#   event_size    if most responses are tied, the typical size of the rest
#   terms         each kernel's tuning, from `start_terms()`
#   system        from `ridge_system()`

most_rounds <- 25L

# The estimate that is the median response, or a family's first anchor.
start_estimate <- function(job) {
  theta <- numeric(job$width)
  loss <- new_loss()
  anchor <- job$view$settings$anchor
  if (!is.null(anchor)) theta <- anchor$theta
  rough <- if (is.null(anchor) && !is_squared(job$controls)) rough_response(job)
  if (!is.null(rough)) {
    theta[1L] <- rough$center - job$shift
    loss <- new_loss(rough$unit)
  }
  list(
    theta = theta, loss = loss, size = effective_size(job), edf = 0, clipped = 0,
    event_size = if (isTRUE(rough$tied)) rough$unit
  )
}

# The rule of `read_noise()` that the controls, or a rise of gamma, ask for.
gamma_rule <- function(job) {
  controls <- job$controls
  widest <- any(Inf %in% job$gammas, length(job[["unequal"]]) > 0L)
  raised <- if (widest) "widest" else job$gammas[length(job$gammas)]
  if (is_squared(controls)) Inf else raised %||% controls$reused$gamma %||% controls$gamma
}

# Take rounds until neither gamma, the priors nor the fit moves. Until the last stages each kernel
# has its best prior alone, and the loss is minimised only roughly.
settle <- function(job, estimate, rule = gamma_rule(job), criterion = "auto") {
  estimate$terms <- start_pools(job, start_terms(job, estimate$terms))
  alone <- is_lone(job)
  if (!is.null(job$controls$family)) estimate$loss$curvature <- 1 / job$view$settings$weight_scale
  if (!alone) estimate$system <- ridge_system(job, estimate$terms, estimate$loss)
  estimate$score <- NULL
  # Only the efficient gamma resists any number of wild rows, so it gives the starting point.
  for (round in seq_len(2L * identical(rule, "diverging"))) {
    estimate <- take_round(job, estimate, NULL, criterion)
  }
  for (round in seq_len(round_limit(job, rule, criterion))) {
    before <- estimate
    estimate <- take_round(job, estimate, rule, criterion)
    if (!is.null(before$coef) && has_settled(job, estimate, before$theta, round)) break
  }
  estimate
}

# A lone kernel's working response is fixed under least squares, and a criterion comes last. A
# family takes a round at each anchor.
round_limit <- function(job, rule, criterion) {
  fixed <- criterion != "auto" | identical(rule, Inf) & job$moments$groups == 0
  if (is_lone(job) && fixed || !is.null(job$controls$family)) 1L else most_rounds
}

take_round <- function(job, estimate, rule, criterion) {
  if (!is.null(estimate$coef)) estimate$size <- estimated_size(job, estimate)
  estimate <- read_noise(job, estimate, rule)
  estimate$response <- working_moments(job, estimate)
  estimate <- tune_variances(job, estimate)
  estimate <- tune_pools(job, estimate)
  estimate$terms <- bound_deviations(tune_terms(job, estimate, criterion))
  estimate$system <- ridge_system(job, estimate$terms, estimate$loss)
  solved <- solve_working(estimate)
  # A family's full step may leave the range of its mean, so the search starts where the fit was.
  if (!is.null(job$controls$family)) solved[c("coef", "theta")] <- nearest_point(job, estimate)
  descend(job, solved, sqrt(0.001 * estimate$size), 8L)
}

# Has a round moved the fitted values by under a tenth of the noise? Then the residuals that it
# tuned on were as good as the new ones. Discrete choices can cycle, so the bound eases in later
# rounds.
has_settled <- function(job, estimate, before, round) {
  step <- estimate$theta - before
  moved <- sum(step * gram_times(job$moments, step)) / max(estimate$variance, 1e-290)
  restless <- unlist(lapply(estimate$terms, `[[`, "moving"))
  moved < 0.01 * estimate$size * 2^max(round - 3L, 0L) && !any(restless)
}

# The criterion stage: one that the user named has the last word on the priors.
apply_criterion <- function(job, estimate) {
  criterion <- job$controls$tune
  if (criterion == "auto") estimate else settle(job, estimate, estimate$loss$gamma, criterion)
}
