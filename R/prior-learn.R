# The learning stage: from a settled pilot, each domain offers further priors, which are weighed
# with its dictionary. Their odds charge for what was learnt, so only the likelihood can judge them.

learn_priors <- function(job, estimate) {
  open <- open_terms(estimate$terms)
  automatic <- open[vapply(estimate$terms[open], function(term) is.null(term$penalties), NA)]
  if (job$controls$tune != "auto" || length(automatic) == 0L) {
    return(estimate)
  }
  # The error of a discretisation has a shape of its own, which the search would find.
  if (!is.null(job$controls$model_error)) {
    return(estimate)
  }
  locals <- local_problems(job, surroundings(job, estimate), estimate$response)
  for (k in automatic) {
    estimate$terms[[k]] <- learn_term(job, k, estimate, locals[[k]])
  }
  estimate$terms <- learn_commons(job, estimate)
  # Clipping about a pilot that missed the signal turns part of it into noise, which in a few wide
  # rows can hide it from every prior. So these first get a round that clips only wild values.
  wide <- job$moments$count < lengths(job$columns)
  if (!is_squared(job$controls) && any(wide & vapply(estimate$terms, is_strained, NA))) {
    deviation <- estimate$profile$gamma[quantile_edge(estimate$profile, 0.68)]
    estimate <- take_round(job, estimate, max(4 * deviation, estimate$loss$gamma), "auto")
  } else if (is_lone(job)) {
    # A fit that moves by under a third of the noise leaves the residuals as good as they were.
    before <- estimate$theta
    estimate$terms <- tune_terms(job, estimate, "auto")
    estimate$system <- ridge_system(job, estimate$terms, estimate$loss)
    estimate <- solve_working(estimate)
    estimate$score <- NULL
    step <- estimate$theta - before
    if (sum(step * gram_times(job$moments, step)) < estimate$size * estimate$variance / 9) {
      return(estimate)
    }
  }
  settle(job, estimate)
}

# The tunings once each pool's common part has learnt too, from the mean of its levels.
learn_commons <- function(job, estimate) {
  terms <- estimate$terms
  pools <- first_levels(terms)
  locals <- if (length(pools)) common_problems(job, estimate$system, estimate)
  for (k in pools) {
    common <- terms[[k]]$common
    merged <- estimate
    merged$terms[[k]] <- common
    merged$theta <- rowMeans(do.call(cbind, lapply(job$columns[common$members], function(at) {
      estimate$theta[at]
    })))
    merged$system$owner <- estimate$system$owner - 0.5
    terms[[k]]$common <- learn_term(job, k, merged, locals[[k]])
  }
  terms
}

# A kernel's tuning with more candidates, and so with no choice yet. It is `strained` if it has
# fewer rows than points, or spends many degrees of freedom, and its domain has priors for that.
learn_term <- function(job, k, estimate, local) {
  domain <- job$model$kernels[[k]]$domain
  local[c("size", "variance", "pilot")] <- list(
    estimate$size, estimate$variance, estimate$theta[local$columns]
  )
  edf <- owner_edf(estimate$system, k)
  costly <- edf > min(hedged_shares[1L] * estimate$size, 20)
  strained <- costly || job$moments$count < length(local$columns)
  term <- estimate$terms[[k]]
  local[c("prior", "resolution")] <- list(names(which.max(term$choice$weight)), term$resolution)
  term[c("learnt", "strained", "choice", "paths")] <- list(
    learnt_priors(domain, local), strained && length(strained_sets(job, k)) > 0L, NULL, NULL
  )
  term
}

# Shapes that a tuning learnt from other data would bend this kernel to them without a word. So if a
# kernel's given priors are e^10 times as likely, a job comes back that chooses all priors afresh.
revise_tuning <- function(job, estimate) {
  relies <- vapply(estimate$terms, function(term) {
    isTRUE(term$frozen) && sum(term$choice$weight[is_learnt(term)]) > 0.5
  }, NA)
  if (!any(relies)) {
    return(NULL)
  }
  locals <- local_problems(job, surroundings(job, estimate), estimate$response)
  outgrown <- vapply(which(relies), function(k) {
    term <- estimate$terms[[k]]
    local <- c(locals[[k]], list(size = estimate$size))
    score <- choose_ridges(local, term_paths(job, k, term, local), NULL, "auto")$score
    min(score[is_learnt(term) & term$choice$weight > 0]) - min(score[!is_learnt(term)]) > 20
  }, NA)
  if (any(outgrown)) {
    warn(
      "`tune` holds a shape of kernel that these data reject, so the priors were chosen afresh.",
      "tuning"
    )
    job$controls$reused$path <- job$controls$reused$choices$terms <- NULL
    job
  }
}
