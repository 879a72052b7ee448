# What inference adds for random effects. Each level's prior counts as one more row of data, whose
# noise is the effect itself. `random` and `levels` are from `with_random_state()`.

# The ridge of each level, in the order of its columns.
level_ridges <- function(random) rep(random$ridges, lengths(random$columns))

# The variance of each such row, over the noise's.
level_noises <- function(random) rep(random$balance, lengths(random$columns))

# Those rows, in the coordinates of a plan.
prior_rows <- function(plan) {
  sqrt(level_ridges(plan$random)) * plan$basis[unlist(plan$random$columns), , drop = FALSE]
}

# The moments of the data and those rows together.
with_prior_moments <- function(moments, plan) {
  at <- unlist(plan$random$columns)
  if (length(at) == 0L) {
    return(moments)
  }
  ridges <- replace(0 * plan$minimiser, at, level_ridges(plan$random))
  if (is.null(moments$gram)) {
    priors <- scale_columns(unit_columns(at, length(ridges)), sqrt(ridges[at]))
    moments$rows <- cbind(moments$rows, priors)
  } else {
    places <- diagonal_places(moments$gram)
    moments$gram[places] <- moments$gram[places] + ridges
  }
  moments$score <- moments$score - ridges * plan$minimiser
  moments
}

# The sums of `block_sandwich()` with those rows, whose Gram matrix is the `prior`. Their variance
# is the model's. Levels of one group may be alike, so where the groups' sums show more, those
# count.
with_prior_sums <- function(sums, pass) {
  plan <- pass$plan
  if (is.null(plan$random)) {
    return(sums)
  }
  rows <- prior_rows(plan)
  sums$prior <- fast_cross(rows)
  meat <- plan$variance * fast_cross(rows * sqrt(level_noises(plan$random)))
  if (plan$groups > 0) {
    at <- unlist(plan$random$columns)
    squares <- pmax.int(gram_diagonal(sums$moments)[at], 1e-150)
    pulls <- rows * (sqrt(level_ridges(plan$random)) * plan$minimiser[at] / squares)
    seen <- over_blocks(pass$view, block_group_pulls, plan$random, pulls)
    excess <- symmetric_eigen(seen * plan$groups / (plan$groups - 1) - meat)
    meat <- meat + tcrossprod(scale_columns(excess$vectors, sqrt(pmax.int(excess$values, 0))))
  }
  own <- seq_len(ncol(rows))
  sums$meat[own, own] <- sums$meat[own, own] + meat
  influence <- plan$inverse[seq_len(plan$scalars), , drop = FALSE]
  sizes <- fast_times(rows, t(influence / sqrt(rowSums(influence^2))))^2
  sums$scalars <- sums$scalars + rbind(colSums(sizes), colSums(sizes^2))
  sums
}

# The outer products of the groups' shares of the levels' `pulls`, which are per unit of
# information.
block_group_pulls <- function(block, random, pulls) {
  sets <- block$columns[random$kernels + 1L]
  z <- level_multipliers(block, sets)
  first <- cumsum(c(0L, lengths(random$columns)))
  group <- match(block$group, unique(block$group))
  sums <- 0
  for (j in seq_along(sets)) {
    own <- pulls[first[j] + seq_along(random$columns[[j]]), , drop = FALSE]
    shares <- (block$weight %||% 1) * z[, j, drop = FALSE]^2
    sums <- sums + level_products(sets[[j]]$values, shares, group, own)
  }
  fast_cross(sums)
}

# The sums of `block_test_sums()` with those rows, whose variance is the model's times a `share`.
with_prior_scores <- function(sums, plan, null, share) {
  at <- unlist(plan$random$columns)
  if (length(at)) {
    rows <- sqrt(level_ridges(plan$random)) * null$directions[at, , drop = FALSE]
    scores <- -sqrt(level_ridges(plan$random) / max(plan$variance, 1e-290)) * null$theta[at]
    sums$total <- sums$total + drop(crossprod(rows, scores))
    sums$second <- sums$second + share * fast_cross(rows * sqrt(level_noises(plan$random)))
  }
  sums
}

# The number of pairs of a cluster and a level that have rows.
level_cells <- function(block, cluster) {
  levels <- last_levels(block)
  if (is.null(levels)) {
    return(0)
  }
  used <- used_rows(block)
  count_distinct(((cluster %||% seq_len(block$size)) * (max(levels, 0L) + 1) + levels)[used])
}

# The degrees of freedom that random effects take from the clusters' scores: all of theirs if each
# row is a cluster, and none if each level lies within one.
level_spending <- function(fit, sums) {
  random <- fit$state$random
  if (is.null(random)) {
    return(0)
  }
  levels <- length(random$columns[[length(random$columns)]])
  apart <- max(sums$cells - levels, 0) / max(fit$state$count - levels, 1)
  apart * sum(fit$tuning$term_edf[random$kernels])
}

# The standard deviation of each kernel that is a random effect, and NA for the others.
random_deviations <- function(fit) {
  random <- fit$state$random
  deviations <- rep(NA_real_, length(fit$design$model$kernels))
  variances <- noise_variance(fit) * random$balance / random$ridges
  replace(deviations, random$kernels, sqrt(variances) * random$found)
}

# The variance of the noise as an eliminated level meets it.
level_noise <- function(fit) {
  balance <- c(1, fit$state$random$balance)
  noise_variance(fit) * balance[length(balance)]
}

# The variance of each coefficient that its factor leaves out: that of a level, all else known.
own_variances <- function(fit) {
  levels <- fit$state$random$levels
  variances <- numeric(length(fit$theta))
  if (!is.null(levels)) variances[levels$places] <- level_noise(fit) * row_squares(levels$root)
  variances
}

# A covariance of all the coefficients, with the blocks of which those are the diagonal.
with_own_covariance <- function(covariance, fit) {
  levels <- fit$state$random$levels
  at <- levels$places
  if (length(at)) {
    own <- level_noise(fit) * blocks_solve(levels, diag(length(at)))
    covariance[at, at] <- covariance[at, at] + own
  }
  covariance
}

# The variance that each row of a block has from levels that the fit has not seen.
unseen_variances <- function(fit, block) {
  deviations <- random_deviations(fit)
  variances <- 0
  for (k in fit$state$random$kernels) {
    set <- block$columns[[k + 1L]]
    variances <- variances + (set$values == 0L) * (deviations[k] * (set$by %||% 1))^2
  }
  for (members in pool_members(fit$design$model)) {
    variances <- variances + pool_variances(fit, block, members)
  }
  variances
}

# A new level of a pool has a share of each of its `members`. Its own kernel would be one more draw
# from among theirs.
pool_variances <- function(fit, block, members) {
  shared <- do.call(cbind, lapply(block$columns[members + 1L], function(set) set[["by"]] != 0))
  count <- if (length(shared)) rowSums(shared) else 0
  if (all(count < 2L)) {
    return(0)
  }
  parts <- vapply(kernel_columns(fit$design$model)[members], function(columns) {
    count * block_forward(block, replace(0 * fit$theta, columns, fit$theta[columns]))
  }, numeric(block$size))
  dim(parts) <- dim(shared)
  squares <- rowSums(shared * (parts - rowSums(parts) / pmax.int(count, 1))^2)
  squares / pmax.int(count - 1, 1) * (1 + 1 / pmax.int(count, 1))
}

# The test that some random effects have no variance. Under the null the estimate of each is zero
# about half of the time (Stram and Lee, 1994).
variance_test <- function(fit, terms) {
  random <- fit$state$random
  statistic <- sum(random$statistic[match(terms, random$kernels)])
  count <- seq_along(terms)
  tail <- sum(dbinom(count, length(terms), 0.5) * pchisq(statistic, count, lower.tail = FALSE))
  edf <- sum(fit$tuning$term_edf[terms] * random$found[match(terms, random$kernels)])
  c(edf = edf, statistic = statistic, p.value = if (edf > 0) tail else 1)
}
