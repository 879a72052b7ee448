# White noise as a prior on a long grid. Its factorisation is costly, so the dictionary holds only
# its first cosines, and the whole is offered once the residuals ask for it.

# The longest grid on which the dictionary has the whole.
most_white_points <- 300L

white_set <- function(domain, label) new_prior_set(1 / sqrt(domain$weights), label = label)

white_sets <- function(job, k) {
  set <- white_set(job$model$kernels[[k]]$domain, "white noise")
  cached(job, paste("white", k), list(visible_set(set, job, k)))
}

# Has a kernel that set?
is_white <- function(term) isTRUE(term[["white"]])

# Kernel k's tuning, which gains that set, and so loses its choice, if the job has flagged it.
with_white_flag <- function(job, k, term) {
  if (k %in% job[["white"]] && !is_white(term)) term[c("white", "choice")] <- list(TRUE, NULL)
  term
}

# The job with more kernels flagged as `white`, or NULL. A signal that the priors cannot reach would
# pass for correlated noise, so this comes before the noise is revised.
revise_white <- function(job, estimate) {
  lacking <- Filter(function(k) {
    term <- estimate$terms[[k]]
    inherits(job$model$kernels[[k]]$domain, c("funkern_interval", "funkern_lags")) &&
      is.null(term$penalties) && !is_white(term)
  }, intersect(which(lengths(job$columns) > most_white_points), open_terms(estimate$terms)))
  if (length(lacking) == 0L || !is.null(job$controls$model_error)) {
    return(NULL)
  }
  score <- working_moments(job, estimate)$b - drop(gram_times(job$moments, estimate$theta))
  evidence <- score^2 / (estimate$variance * job$squares + 1e-290)
  white <- Filter(function(k) is_widespread(evidence[job$columns[[k]]]), lacking)
  if (length(white)) replace(job, "white", list(white))
}

# Do many chi-squared scores of one degree of freedom average over 1, at the 1% level? That is the
# score test of white noise. Neighbours may be alike, so the error is from 32 stretches.
is_widespread <- function(evidence) {
  stretch <- ceiling(32 * seq_along(evidence) / length(evidence))
  means <- rowsum(evidence, stretch) / tabulate(stretch)
  isTRUE(mean(means) - 1 > qt(0.99, 31) * sd(means) / sqrt(32))
}
