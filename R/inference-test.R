# The score test of kernels.

# The test of each kernel, which is NA if there is no covariance.
term_tests <- function(fit) {
  names <- kernel_names(fit$design$model)
  tests <- unname(if (is.null(fit$no_inference)) {
    vapply(seq_along(names), score_test, numeric(3L), fit = with_inference(fit))
  } else {
    rbind(fit$tuning$term_edf, NA, NA)
  })
  table <- list(term = names, edf = tests[1L, ], statistic = tests[2L, ], p.value = tests[3L, ])
  list2DF(c(table, if (!is.null(fit$state$random)) list(sd = random_deviations(fit))))
}

# Test along some `probes` that some kernels are all zero. The null fit keeps any `free` directions,
# and lacks the scalar terms too if `terms` includes 0.
score_test <- function(fit, terms, probes = test_probes(fit, terms), free = NULL) {
  if (terms[1L] %in% fit$state$random$kernels) {
    return(variance_test(fit, terms))
  }
  plan <- fit$inference$pass$plan
  twins <- cbind(twin_directions(fit, terms), free)
  null <- null_fit(plan, fit$inference$moments, terms, probes, twins)
  null$modelled <- !has_rows(fit) || counts_cases(fit) || rests_on_model(fit, terms)
  test <- weighted_test(fit, null, attr(probes, "weight"))
  # In a few wide rows, as of spectra, even a strong signal may lie in the later probes alone. So a
  # test with equal weights gets a tenth of the level.
  if (plan$wide && plan$count < 10 * ncol(probes)) {
    flat <- weighted_test(fit, null, rep.int(1, ncol(probes)))
    tails <- c(test[["p.value"]] / 0.9, flat[["p.value"]] / 0.1)
    test <- replace(list(test, flat)[[which.min(tails)]], "p.value", min(tails, 1))
  }
  c(edf = sum(fit$tuning$term_edf[terms]), test)
}

# Is over half of the noise in some kernels hidden from the residuals? Each direction then lies in
# one cluster, and a change of signs can show nothing.
rests_on_model <- function(fit, terms) {
  errors <- fit$inference
  own <- seq_along(fit$theta) %in% unlist(kernel_columns(fit$design$model)[terms])
  size <- function(x) sum(diagonal(gram_within(errors$moments, scalars_taken_out(fit, x * own))))
  !is.null(errors$hidden) && size(errors$hidden) > size(errors$sampling)
}

# The test of a `null` fit along its directions, each with a `weight`.
weighted_test <- function(fit, null, weight) {
  pass <- fit$inference$pass
  moments <- fit$inference$moments
  null$directions <- scale_columns(null$directions, sqrt(weight))
  sums <- if (!null$modelled) {
    over_blocks(pass$view, block_test_sums, pass$plan, null)
  } else if (has_rows(fit)) {
    white_test_sums(moments, null, fit$state$variance)
  } else {
    white_test_sums(moments, null, (moments$yy - null$explained) / (fit$state$count - null$edf))
  }
  # The null fit takes a share of the variance from the residuals, and none from the statistic.
  edf <- null$edf + level_spending(fit, sums)
  spent <- min(max(edf / fit$state$size, (null$edf > 0) / sums$clusters), 0.95)
  sums <- with_prior_scores(sums, pass$plan, null, 1 - spent)
  # Random signs assume symmetry. Skewed noise needs a margin, which fades with the sample's size.
  margin <- 1 + 4 * easing(pass$plan) * sums$noise[2L] / max(sums$noise[1L]^2, 1e-290)
  flip_test(sum(sums$total^2) * (1 - spent) / margin, sums)
}

# The directions in which other kernels mimic the fitted signal of the tested ones. They were tuned
# beside it, so the null fit would otherwise leave that signal in its residuals.
twin_directions <- function(fit, terms) {
  model <- fit$design$model
  others <- setdiff(which(vapply(model$kernels, can_mimic, NA)), terms)
  if (length(others) == 0L) {
    return(NULL)
  }
  plan <- fit$inference$pass$plan
  moments <- fit$inference$moments
  columns <- kernel_columns(model)
  signal <- fit$theta * seq_along(fit$theta) %in% unlist(columns[terms])
  signal <- scalars_taken_out(fit, cbind(signal))
  if (gram_within(moments, signal) <= 1e-6 * max(fit$state$variance, 1e-200)) {
    return(NULL)
  }
  targets <- cbind(plan$basis[, seq_len(plan$scalars), drop = FALSE], signal)
  do.call(cbind, lapply(others, function(k) {
    domain <- model$kernels[[k]]$domain
    found <- mimic_directions(moments, domain, columns[[k]], targets, plan$scalars, fit$state$size)
    if (!is.null(found)) embed_basis(found, columns[[k]], length(fit$theta))
  }))
}

# Cosines on each tested kernel's grid, by rising frequency, with each one's `weight` and `term`.
test_probes <- function(fit, terms, make = smooth_probes) {
  model <- fit$design$model
  count <- fit$state$count
  most <- max(min(max(24, sqrt(count)), 128, (count - sum(!fit$aliased)) / 2 / length(terms)), 1)
  probes <- lapply(terms, function(term) {
    cosines <- make(model$kernels[[term]]$domain, most)
    embed_basis(cosines, kernel_columns(model)[[term]], length(fit$theta))
  })
  counts <- vapply(probes, ncol, 1L)
  frequency <- sequence(counts)
  rising <- order(frequency)
  structure(
    do.call(cbind, probes)[, rising, drop = FALSE],
    weight = 1 / frequency[rising], term = rep.int(terms, counts)[rising]
  )
}

# The model without some kernels, in which the `twins` are all but unpenalised: its `theta`, its
# `edf` apart from random effects, and the sum of squares `explained`. What it leaves of the probes,
# made orthonormal, are the `directions`.
null_fit <- function(plan, moments, terms, probes, twins) {
  others <- !plan$owner %in% terms
  sizes <- if (length(twins)) pmax.int(diagonal(gram_within(moments, twins)), 1e-280)
  ridge <- c(plan$ridge[others], 1e-6 * sizes)
  null <- seq_along(ridge)
  tested <- length(ridge) + seq_len(ncol(probes))
  basis <- cbind(plan$own_basis[, others, drop = FALSE], twins, probes)
  # A pool's common part reaches the tested levels too.
  basis[row_squares(probes) > 0, seq_len(sum(others))] <- 0
  basis <- with_levels_refitted(moments$gram, plan$levels, basis)
  gram <- gram_within(moments, basis)
  # The slight ridge silences probes that the data cannot tell from those before them.
  slight <- rep(1e-10 * max(diagonal(gram)[tested], 1e-280), length(tested))
  inverse <- inverse_factor(gram, c(ridge, slight))
  whitened <- fast_times(basis, inverse)
  effects <- crossprod(whitened[, null, drop = FALSE], moments$b)
  list(
    theta = drop(whitened[, null, drop = FALSE] %*% effects) + level_fit(plan$levels, moments$b),
    explained = sum(effects^2),
    edf = length(null) - sum(ridge * inverse[null, null]^2, plan$owner %in% plan$random$kernels),
    directions = whitened[, tested, drop = FALSE]
  )
}

# The sums over a block's clusters that give the statistic and its cumulants. Wild responses are
# pulled in. That moves the mean of skewed noise, so it is eased as in the fit.
block_test_sums <- function(block, plan, null) {
  noise <- row_noise(block, plan)
  eased <- noise$psi + easing(plan) * (noise$contrast %||% 0)
  weight <- block$weight %||% 1
  score <- weight * (block_forward(block, plan$minimiser - null$theta) + eased)
  cluster <- row_clusters(block, plan)
  # Merging independent rows keeps the test valid, and spares large data a Gram matrix.
  if (is.null(cluster) && plan$count > 4000) {
    cluster <- as.integer(ceiling(seq_along(score) / ceiling(plan$count / 500)))
  }
  score <- score / sqrt(max(plan$variance, 1e-30 * null$explained, 1e-290))
  # Each cluster's score is its row of `z` times its `score`.
  if (is.null(cluster)) {
    z <- project_rows(block, null$directions)
  } else {
    z <- cluster_scores(block, score, cluster, null$directions)
    score <- rep.int(1, nrow(z))
  }
  sizes <- row_squares(z) * score^2
  list(
    total = drop(fast_cross(z, cbind(score))), second = matrix_gram(z, score^2),
    fourth = matrix_gram(z, score^2 * sizes),
    sixth = sum(sizes^3), clusters = sum(sizes > 0), cells = level_cells(block, cluster),
    noise = relative_moments(weight * eased^2, plan)
  )
}

# The same for white noise of a `variance`, whose many rows each count for little.
white_test_sums <- function(moments, null, variance) {
  second <- gram_within(moments, null$directions)
  list(
    total = drop(crossprod(null$directions, moments$b)) / sqrt(max(variance, 1e-290)),
    second = second, fourth = 0 * second, sixth = 0, clusters = Inf, cells = 0, noise = c(0, 0)
  )
}

# Refer the squared length of a sum to its distribution under random signs. With K the clusters'
# inner products, less its diagonal, the second and third cumulants are 2 tr(K^2) and 8 tr(K^3).
flip_test <- function(statistic, sums) {
  second <- sums$second
  mean <- sum(diagonal(second))
  squares <- sum(second^2) - sum(diagonal(sums$fourth))
  cubes <- sum(second * crossprod(second)) - 3 * sum(second * sums$fourth) + 2 * sums$sixth
  if (squares <= 1e-12 * mean^2) {
    return(c(statistic = if (mean > 0) statistic / mean else 0, p.value = 1))
  }
  df <- 1 / max(cubes / squares^1.5, 0.05)^2
  tail <- pchisq(df + (statistic - mean) * sqrt(df / squares), df, lower.tail = FALSE)
  c(statistic = statistic / mean, p.value = max(tail, 2^(1 - sums$clusters)))
}
