# From the weights of a kernel's priors to the one prior that it is fitted with.

# The root of the prior of greatest weight. Given the `information` on its coefficients, in units of
# lambda, one that falls stops after the last that would add a hundredth of a degree of freedom.
best_root <- function(sets, choice, information = NULL) {
  best <- which.max(choice$weight)
  set <- sets[[prior_owners(sets)[best]]]
  deviations <- set_priors(sets)[[best]] / sqrt(choice$lambda[best])
  if (!is.null(information) && length(choice$weight) > 1L && any(diff(deviations) < 0)) {
    deviations <- deviations[seq_len(max(which(information > choice$lambda[best] / 100), 1L))]
  }
  basis_times(set$basis, deviations)
}

# The averaging stage: give each kernel the prior whose fit is the weighted average of its priors'.
# The estimate keeps the system that they were `averaged` in.
average_priors <- function(job, estimate) {
  terms <- estimate$terms
  pools <- first_levels(terms)
  if (all(lengths(lapply(terms, function(term) term$choice$weight)) == 1L)) {
    return(estimate)
  }
  # The result depends on the choices alone, so that a tuning repeats a fit.
  if (!is_lone(job)) {
    chosen <- which(lengths(lapply(terms, `[[`, "sets")) > 0L)
    for (k in chosen) terms[[k]]$root <- best_root(terms[[k]]$sets, terms[[k]]$choice)
    for (k in pools) {
      terms[[k]]$common$root <- best_root(terms[[k]]$common$sets, terms[[k]]$common$choice)
    }
    estimate$system <- ridge_system(job, terms, terms[[chosen[1L]]]$choice)
  }
  estimate$averaged <- surroundings(job, estimate)
  locals <- local_problems(job, estimate$averaged, estimate$response)
  terms <- Map(average_term, list(job), terms, locals)
  if (length(pools)) locals <- common_problems(job, estimate$averaged, estimate)
  for (k in pools) terms[[k]]$common <- average_term(job, terms[[k]]$common, locals[[k]])
  estimate$terms <- terms
  estimate$system <- ridge_system(job, terms, estimate$loss)
  estimate
}

# A kernel's tuning with the `root` of its average prior, and its `rivals` if it has any: their
# `sets`, with the `roots` from `posterior_root()`, the `weight` and the `chance` of each.
average_term <- function(job, term, local) {
  if (is.null(term$sets)) {
    return(term)
  }
  choice <- term$choice
  per_lambda <- ridge_per_lambda(job$sum_scale, choice$curvature)
  of_set <- prior_owners(term$sets)
  chance <- choice$chance %||% choice$weight
  totals <- function(x) vapply(seq_along(term$sets), function(k) sum(x[of_set == k]), 1)
  weight <- totals(choice$weight)
  rival <- rival_chances(term$sets, weight, totals(chance))
  used <- which(rival > 0 | weight > 0)
  lone <- max(choice$weight) == 1
  if (lone) term$root <- best_root(term$sets, choice)
  if (lone && length(used) == 1L) {
    return(term)
  }
  roots <- lapply(used, function(k) {
    own <- which(of_set == k)
    likeliest <- seq_along(own) == which.max(chance[own])
    share <- if (weight[k] > 0) choice$weight[own] / weight[k] else likeliest
    posterior_root(term$sets[[k]], share, per_lambda * choice$lambda[own], local)
  })
  term$rivals <- list(
    sets = term$sets[used], roots = roots, weight = weight[used], chance = rival[used]
  )
  if (!lone) {
    z <- do.call(cbind, Map(`*`, roots, sqrt(weight[used]))[weight[used] > 0])
    term$root <- average_root(job, z, local) * sqrt(per_lambda)
  }
  term
}

# With A the local Gram matrix, a prior covariance K gives the fit V b, where V = (A + K^-1)^-1. So
# the average of the fits has the average V = Z Z', and is the fit of K = Z (I - Z' A Z)^-1 Z'.
average_root <- function(job, z, local) {
  # Smooth priors overlap, so Z has far fewer dimensions than columns.
  if (3L * ncol(z) > nrow(z)) z <- covariance_root(tcrossprod(z))
  explained <- gram_within(local$moments, z, local$columns, local$link)
  rounding <- 8 * .Machine$double.eps * sum(crossprod(abs(z), sqrt(job$squares[local$columns]))^2)
  factor <- .Call(ffi_ridge_factor, -explained, rep.int(1 + rounding, ncol(z)), serial_runtime())
  if (is.null(factor)) {
    # A set whose columns nearly cancel passes on a larger error. It shows as an excess over I.
    excess <- max(symmetric_eigen(explained)$values - 1, 0)
    factor <- ridge_factor(-explained, rep.int(1 + 2 * (excess + rounding), ncol(z)))
  }
  z %*% factor$inverse
}

# A root of the weighted sum of V over the priors of one set, each with its ridge.
posterior_root <- function(set, weight, ridge, local) {
  used <- which(weight > 0)
  gram <- gram_within(local$moments, set$basis, local$columns, local$link)
  roots <- lapply(used, function(m) {
    deviations <- set$priors[[m]]
    inside <- seq_along(deviations)
    scaled <- gram[inside, inside, drop = FALSE] * tcrossprod(deviations)
    inverse <- ridge_factor(scaled, rep.int(ridge[m], length(inside)))$inverse
    embed_basis(sqrt(weight[m]) * deviations * inverse, inside, max(lengths(set$priors[used])))
  })
  root <- do.call(cbind, roots)
  basis_times(set$basis, if (length(used) > 1L) covariance_root(tcrossprod(root)) else root)
}
