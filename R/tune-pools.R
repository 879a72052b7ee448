# Pools: the kernels of a factor's levels, as a common part plus a deviation for each. A level's own
# tuning is that of its deviation. The first level's also holds the `common` part's, with the
# numbers of its `members`. In a system, that part's columns reach all the members.

# The tunings, with a common part for each pool under the automatic penalty. A reused tuning has
# one only if its fit did.
start_pools <- function(job, terms) {
  for (members in pool_members(job$model)) {
    k <- members[1L]
    term <- terms[[k]]
    common <- term$common %||% if (!term$frozen && is.null(term$penalties)) term["resolution"]
    if (!is.null(common)) {
      common <- resume_term(job, k, common, term$frozen)
      if (term$frozen) common$root <- best_root(common$sets, matching_choice(common))
      terms[[k]]$common <- replace(common, "members", list(members))
    }
  }
  terms
}

# The first levels of the pools that have a choice of prior to make.
open_pools <- function(terms) {
  pools <- first_levels(terms)
  if (length(pools)) pools[open_terms(terms[pools])]
}

# The estimate with each pool's common part tuned. It moves before the deviations, so that it is the
# first to take a signal that either could explain.
tune_pools <- function(job, estimate) {
  pools <- open_pools(estimate$terms)
  if (length(pools) == 0L) {
    return(estimate)
  }
  locals <- common_problems(job, estimate$system, estimate)
  for (k in pools) {
    estimate$terms[[k]]$common <- tune_term(
      job, k, estimate$terms[[k]]$common, c(locals[[k]], list(size = estimate$size)),
      estimate$loss$curvature, "auto"
    )
  }
  estimate$system <- ridge_system(job, estimate$terms, estimate$loss)
  estimate
}

# A level whose data show no deviation might still have a huge one, if it is quiet. So its priors
# are made no wider than twice the other levels' median, which is about their mean.
bound_deviations <- function(terms) {
  for (k in open_pools(terms)) {
    members <- terms[[k]]$common$members
    sizes <- lapply(c(terms[members], list(terms[[k]]$common)), prior_sizes)
    best <- mapply(function(term, size) {
      size[which.max(term$choice$weight)]
    }, c(terms[members], list(terms[[k]]$common)), sizes)
    for (j in seq_along(members)) {
      term <- terms[[members[j]]]
      bound <- 2 * median(best[seq_along(members)[-j]])
      if (!shows_deviation(term, best[j] / (bound + best[length(best)]))) {
        term$choice$lambda <- term$choice$lambda * pmax.int(sizes[[j]] / bound, 1)
        term$root <- term$root / sqrt(max(best[j] / bound, 1))
        terms[[members[j]]] <- term
      }
    }
  }
  terms
}

# The total variance of each of a kernel's priors, at its lambda.
prior_sizes <- function(term) {
  sizes <- lapply(term$sets, function(set) {
    squares <- if (is.matrix(set$basis)) colSums(set$basis^2) else set$basis^2
    vapply(set$priors, function(x) sum(x^2 * squares[seq_along(x)]), 1)
  })
  unlist(sizes, use.names = FALSE) / term$choice$lambda
}

# Twice the log likelihood ratio must pass 6, the 5% point for a choice of size and of smoothness. A
# deviation that is `ratio` times a whole kernel has that much lower odds. Learnt priors were fitted
# to the same data, and are no evidence.
shows_deviation <- function(term, ratio) {
  score <- term$path$score[, !is_learnt(term), drop = FALSE]
  min(score[nrow(score), ]) - min(score) > 6 + 2 * log(max(ratio, 1))
}
