# The variances of the random effects, all at once, by restricted likelihood. An effect's `ridge` is
# the noise's variance over its own.

# The least and greatest ratio of an effect's variance to the noise's in a typical level's mean.
# Beyond them, degrees of freedom and the intercept's information are lost to rounding.
variance_ratios <- c(1e-8, 1e10)

# The estimate with its random effects tuned, given the other kernels' priors.
tune_variances <- function(job, estimate) {
  random <- job$random
  if (length(random) == 0L || estimate$terms[[random[1L]]]$frozen) {
    return(estimate)
  }
  system <- estimate$system %||% ridge_system(job, estimate$terms, estimate$loss)
  ridges <- best_variances(variance_problem(job, system, estimate$response))$ridges
  lambdas <- ridges / ridge_per_lambda(job$sum_scale, estimate$loss$curvature)
  estimate$terms[random] <- Map(with_variance, list(job), random, estimate$terms[random], lambdas)
  if (length(open_terms(estimate$terms))) {
    estimate$system <- ridge_system(job, estimate$terms, estimate$loss)
  }
  estimate
}

# The stage that shrinks small levels further. Clipping lowers the variance of a mean of many rows,
# but not that of two, which cannot outvote each other. So by the share 2 / (rows in a level), an
# effect's `balance` moves its ridge to the noise's variance under light clipping, at six gammas.
shrink_small_levels <- function(job, estimate) {
  random <- job$random
  profile <- estimate$profile
  if (length(random) == 0L || is.null(profile)) {
    return(estimate)
  }
  system <- estimate$system
  light <- profile$variance[nearest_edge(profile, 6 * estimate$loss$gamma)]
  excess <- max(light / profile$variance[profile$edge] - 1, 0, na.rm = TRUE)
  balance <- 1 + excess * pmin.int(2 * kernel_edf(job, estimate) / job$moments$count, 1)
  dense <- length(dense_sizes(job$model))
  for (k in random) {
    if (estimate$terms[[k]]$frozen) balance[k] <- estimate$terms[[k]]$choice$balance %||% 1
    estimate$terms[[k]]$choice$balance <- balance[k]
    system$ridge[system$owner == k] <- system$ridge[system$owner == k] * balance[k]
    if (k > dense) system$levels$ridge[k - dense] <- system$levels$ridge[k - dense] * balance[k]
  }
  estimate$system <- project_system(system, job$moments)
  estimate
}

# The variance that the random effects give a typical row, over the noise's.
level_share <- function(job, estimate) {
  per_lambda <- ridge_per_lambda(job$sum_scale, estimate$loss$curvature)
  sum(vapply(job$random, function(k) {
    sum(job$squares[job$columns[[k]]]) / (per_lambda * estimate$terms[[k]]$choice$lambda)
  }, 1)) / job$moments$count
}

# What the likelihood needs of a system and a `response`. Each effect has its present `ridges`, the
# `information` of a typical level, and if it is dense its `own` columns, of one squared `scale`.
# The noise has a `variance` if its family says so.
variance_problem <- function(job, system, response) {
  random <- job$random
  dense <- random[random <= length(dense_sizes(job$model))]
  basis <- system$basis
  basis[system$levels$places, ] <- 0
  images <- gram_times(job$moments, basis)
  own <- lapply(dense, function(k) which(system$owner == k))
  first <- vapply(own, `[`, 0L, 1L)
  scale <- colSums(basis[, first, drop = FALSE]^2)
  places <- system$levels$places
  list(
    gram = fast_cross(basis, images), b = drop(crossprod(basis, response$b)), yy = response$yy,
    ridge = system$ridge, own = own, scale = scale,
    ridges = c(system$ridge[first] / scale, system$levels$ridge),
    information = vapply(job$columns[random], function(at) mean(job$squares[at]), 1),
    blocks = if (length(places)) arrow_blocks(job$moments$gram),
    cross = images[places, , drop = FALSE], level_b = response$b[places],
    dof = max(job$most_size - sum(system$ridge == 0), 2),
    variance = job$view$settings$anchor$dispersion * job$view$settings$weight_scale *
      job$moments$count / job$most_size
  )
}

# Minus twice the restricted log likelihood at some ridges, as the `score`, with its `slope` in
# their logarithms.
variance_score <- function(problem, ridges) {
  own <- problem$own
  dense <- seq_along(ridges) <= length(own)
  ridge <- replace(problem$ridge, unlist(own), rep(ridges[dense] * problem$scale, lengths(own)))
  reduced <- problem[c("gram", "b", "yy")]
  score <- -sum(log(ridge[unlist(own)]))
  if (!all(dense)) {
    levels <- factor_blocks(problem$blocks, ridges[!dense])
    link <- blocks_times(levels$transpose, problem$cross)
    alone <- blocks_times(levels$transpose, problem$level_b)
    reduced <- Map(`-`, reduced, list(fast_cross(link), drop(crossprod(link, alone)), sum(alone^2)))
    score <- score + levels$log_det - length(alone) * mean(log(levels$ridge))
  }
  inverse <- ridge_factor(reduced$gram, ridge)$inverse
  effects <- crossprod(inverse, reduced$b)
  penalised <- max(reduced$yy - sum(effects^2), 1e-15 * problem$yy, 1e-290)
  coef <- inverse %*% effects
  edf <- vapply(own, function(at) sum(1 - ridge[at] * row_squares(inverse[at, , drop = FALSE])), 1)
  pull <- vapply(own, function(at) sum(ridge[at] * coef[at]^2), 1)
  if (!all(dense)) {
    values <- blocks_times(levels$root, alone - drop(link %*% coef))
    edf <- c(edf, level_edf(levels, blocks_times(levels$root, fast_times(link, inverse))))
    pull <- c(pull, levels$ridge * effect_sums(values^2, levels))
  }
  known <- length(problem$variance) > 0L
  variance <- if (known) problem$variance else penalised / problem$dof
  misfit <- if (known) penalised / variance else problem$dof * log(penalised)
  # As in `path_values()`, explaining more than there is earns nothing.
  if (known && sum(effects^2) > reduced$yy) pull <- 0
  list(score = score - 2 * sum(log(diagonal(inverse))) + misfit, slope = pull / variance - edf)
}

# The best `ridges` and their `score`, with the effects `without` held at no variance. The search is
# in log(1 + ratio), where the score has a slope at zero and is nearly quadratic elsewhere.
best_variances <- function(problem, without = integer()) {
  limits <- log1p(variance_ratios)
  x <- pmin.int(pmax.int(log1p(problem$information / problem$ridges), limits[1L]), limits[2L])
  x[without] <- limits[1L]
  free <- setdiff(seq_along(x), without)
  latest <- NULL
  at <- function(moved) {
    if (!identical(latest$moved, moved)) {
      ridges <- problem$information / expm1(replace(x, free, moved))
      latest <<- c(variance_score(problem, ridges), list(moved = moved + 0, ridges = ridges))
    }
    latest
  }
  start <- at(x[free])$score
  if (length(free) == 0L) {
    return(latest)
  }
  # A variance from L levels has a relative error of about sqrt(2 / L).
  counts <- c(lengths(problem$own), rep(nrow(problem$blocks) / ncol(problem$blocks), length(x)))
  at(nlminb(
    x[free], function(moved) at(moved)$score - start + 1,
    function(moved) at(moved)$slope[free] / expm1(-moved),
    scale = sqrt(counts[free]), lower = limits[1L], upper = limits[2L],
    control = list(rel.tol = 1e-7, step.min = 100, step.max = 100)
  )$par)
}

# A fit's state, with the record of its `random` effects. That has the system's `levels`; their
# `kernels`, `columns`, `ridges` and `balance`; whether any variance was `found`; and the
# likelihood ratio `statistic` of each, which the components of a random curve share. Inference
# reads an effect's prior as data, so its ridge moves into the Gram matrix.
with_random_state <- function(state, job, estimate) {
  random <- job$random
  if (length(random) == 0L) {
    return(state)
  }
  problem <- variance_problem(job, estimate$system, working_moments(job, estimate))
  balance <- vapply(estimate$terms[random], function(term) term$choice$balance %||% 1, 1)
  full <- variance_score(problem, problem$ridges / balance)$score
  effects <- vapply(job$model$kernels[random], function(x) x[["effect"]] %||% x$name, "")
  statistic <- ave(as.double(seq_along(random)), effects, FUN = function(parts) {
    max(best_variances(problem, parts)$score - full, 0) / length(parts)
  })
  own <- state$owner %in% random
  state$gram <- add_diagonal(state$gram, state$ridge * own)
  state$ridge[own] <- 0
  state$random <- list(
    levels = estimate$system$levels[c("root", "transpose", "ridge", "places")],
    kernels = random, columns = job$columns[random], ridges = problem$ridges, balance = balance,
    found = problem$information / problem$ridges > 100 * variance_ratios[1L], statistic = statistic
  )
  state
}
