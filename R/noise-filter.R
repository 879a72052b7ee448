# The choice of the filter that whitens the noise.

most_refilters <- 4L

# The job under a better filter, if the estimate's residuals ask for one; else NULL.
revise_filter <- function(job, estimate) {
  controls <- job$controls
  order <- controls$ar
  # Replicated curves add no information.
  share <- estimate$size / job$moments$count
  unit <- sqrt(estimate$variance * share)
  exact <- is.null(order) && unit <= least_gamma(job)
  fixed <- c(is.null(job$view), lengths(controls[c("reused", "family")]) > 0L, identical(order, 0))
  if (any(fixed, exact, sum(job$refilters) >= most_refilters)) {
    return(NULL)
  }
  walks <- has_unit_root(job$ar)
  # The noise is read before the filter or, for a walk, from its steps.
  plain <- job$view
  if (length(job$ar) > 0L) plain <- set_view(plain, filter = if (walks) ar_filter(1))
  seen <- autoregression(plain, estimate$theta, max(unit, 1e-150), order, share)
  present <- if (walks) steps_of_walk(job$ar) else job$ar
  left <- function(ar) innovation_share(seen$correlation, ar)
  # A first filter has paid BIC's cost. A later one must gain 1% in efficiency to be worth a pass.
  enough <- length(present) > 0L && left(present) <= 1.01 * left(seen$ar)
  if (enough || length(present) + length(seen$ar) == 0L) {
    return(NULL)
  }
  if (walks) {
    return(refiltered(job, walk_of_steps(seen$ar)))
  }
  differenced_job(job, estimate, seen$ar, share) %||% refiltered(job, seen$ar)
}

# The job under a unit root, if its first automatic filter should have one; else NULL.
differenced_job <- function(job, estimate, ar, share) {
  open <- is.null(job$controls$ar) && is.null(job$refilters)
  steps <- if (open) walk_steps(job, estimate, ar, share)
  if (!is.null(steps)) unless_lost(refiltered(job, walk_of_steps(steps)), job)
}

# A job under another autoregression. An overhang depends on the filter, so it is fitted afresh.
refiltered <- function(job, ar) {
  view <- job$view
  view$settings["overhang"] <- list(NULL)
  revised <- new_job(view, job$controls, ar, is_squared(job$controls))
  revised <- c(revised, list(refilters = sum(job$refilters) + 1L, gammas = job$gammas))
  if (is.null(job$sought)) revised else with_overhang(revised)
}
