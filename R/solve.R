# The whole model in one basis, and the minimiser of its objective.

# The `basis` of the scalar columns, each kernel's unpenalised directions and then its root; each
# column's `owner` and `ridge`; the `gram` matrix, with the `factor` and `inverse` of
# `ridge_factor()`; and each column's `leverage`, its share of the degrees of freedom. A pool's
# common part comes last, and its owner is its first level's number plus a half.
#
# Any eliminated `levels` are from `factor_blocks()`, with their `places` and each kernel's `edf`.
# The basis then holds what they take up of each column, so the two parts are solved apart, and
# `gram` includes their penalty.
ridge_system <- function(job, terms, loss) {
  roots <- Map(function(term, columns) {
    if (!is.null(term$root)) embed_basis(term$root, columns, job$width)
  }, terms, job$columns)
  pools <- first_levels(terms)
  commons <- lapply(terms[pools], function(term) spread_common(job, term$common, term$common$root))
  parts <- c(list(job$scalar_basis), lapply(terms, `[[`, "null"), roots, commons)
  counts <- lengths(parts) %/% job$width
  per_lambda <- ridge_per_lambda(job$sum_scale, loss$curvature)
  ridge <- rep(c(0, per_lambda), c(1L, length(pools)) + length(terms))
  system <- list(
    basis = do.call(cbind, parts), ridge = rep.int(ridge, counts),
    owner = rep.int(c(0, seq_along(terms), seq_along(terms), pools + 0.5), counts)
  )
  for (term in terms[seq_along(terms) > length(terms) - (job$model$eliminated %||% 0L)]) {
    system$levels$ridge <- c(system$levels$ridge, per_lambda * term$choice$lambda)
  }
  project_system(system, job$moments)
}

# The kernels whose tunings hold the `common` part of a pool.
first_levels <- function(terms) {
  if (length(terms) > 1L) which(lengths(lapply(terms, `[[`, "common")) > 0L)
}

# Functions on a pool's grid, as the same change in each of its members.
spread_common <- function(job, common, x, width = job$width) {
  if (!is.null(x)) {
    copies <- x[rep.int(seq_len(nrow(x)), length(common$members)), , drop = FALSE]
    embed_basis(copies, unlist(job$columns[common$members]), width)
  }
}

# The system with the Gram matrix of some `moments`, factorised.
project_system <- function(system, moments) {
  if (is.null(system$levels)) {
    system$gram <- gram_within(moments, system$basis)
    return(factorise_system(system))
  }
  arrow <- moments$gram
  dense <- dense_places(arrow)
  system$levels <- factor_blocks(arrow_blocks(arrow), system$levels$ridge)
  system$levels$places <- level_places(arrow)
  system$basis <- with_levels_refitted(arrow, system$levels, system$basis)
  images <- fast_cross(arrow, system$basis)[dense, , drop = FALSE]
  gram <- fast_cross(system$basis[dense, , drop = FALSE], images)
  system$gram <- (gram + t(gram)) / 2
  factorise_system(system)
}

# The system for another mean curvature of the same objective, whose ridges are `ratio` times these.
# Eliminated levels need it projected again, as do `moments` that are `other` than its own.
rescale_ridges <- function(system, moments, ratio, other = FALSE) {
  system$ridge <- system$ridge * ratio
  if (!is.null(system$levels)) system$levels$ridge <- system$levels$ridge * ratio
  if (other || !is.null(system$levels)) project_system(system, moments) else system
}

# The basis in which a system's penalised Gram matrix is the identity.
whitened_basis <- function(system) system$basis %*% system$inverse

# The degrees of freedom of a whole system, of one owner's columns, and of each kernel. Levels share
# those of their common part equally.
system_edf <- function(system) sum(system$leverage, system$levels$edf)

owner_edf <- function(system, owner) sum(system$leverage[system$owner == owner])

kernel_edf <- function(job, estimate) {
  system <- estimate$system
  dense <- seq_along(dense_sizes(job$model))
  edf <- c(vapply(dense, owner_edf, 1, system = system), system$levels$edf)
  for (k in first_levels(estimate$terms)) {
    members <- estimate$terms[[k]]$common$members
    edf[members] <- edf[members] + owner_edf(system, k + 0.5) / length(members)
  }
  edf
}

factorise_system <- function(system) {
  system[c("factor", "inverse")] <- ridge_factor(system$gram, system$ridge)
  system$leverage <- 1 - system$ridge * rowSums(system$inverse^2)
  if (!is.null(system$levels)) {
    spread <- fast_times(system$basis[system$levels$places, , drop = FALSE], system$inverse)
    system$levels$edf <- level_edf(system$levels, spread)
  }
  system
}

# Solve the least-squares problem of the estimate's working response, in its system.
solve_working <- function(estimate) {
  system <- estimate$system
  yy <- estimate$response$yy
  effects <- crossprod(system$inverse, crossprod(system$basis, estimate$response$b))
  estimate$coef <- drop(system$inverse %*% effects)
  estimate$theta <- drop(system$basis %*% estimate$coef)
  estimate$edf <- system_edf(system)
  if (!is.null(system$levels)) {
    alone <- level_fit(system$levels, estimate$response$b)
    estimate$theta <- estimate$theta + alone
    penalty <- sum(estimate$theta * level_pull(system$levels, estimate$theta))
    effects <- c(effects, sqrt(abs(sum(alone * estimate$response$b)) + penalty))
  }
  if (estimate$loss$kind == "squared") {
    rss <- yy - sum(effects^2) - sum(system$ridge * estimate$coef^2)
    estimate$variance <- max(rss, 1e-16 * yy) / max(estimate$size - estimate$edf, 1)
  }
  estimate
}

# The `coef` and `theta` in the estimate's system that come nearest to its present fitted values.
nearest_point <- function(job, estimate) {
  estimate$response$b <- drop(gram_times(job$moments, estimate$theta))
  solve_working(estimate)[c("coef", "theta")]
}

# Go on towards the minimiser of the loss itself, until `accuracy` standard errors are left or the
# `steps` run out. Least squares is already there.
descend <- function(job, estimate, accuracy, steps) {
  loss <- estimate$loss
  if (loss$kind == "squared") {
    return(estimate)
  }
  estimate <- within_link(job, estimate)
  wide <- is.null(job$moments$gram)
  sums <- function(theta, damping) {
    if (is.null(damping)) {
      return(over_blocks(job$view, block_score, theta, loss))
    }
    over_blocks(job$view, block_curvature, theta, loss, damping, estimate$system$basis, wide)
  }
  unit <- max(estimate$variance, least_gamma(job)^2)
  limits <- list(tolerance = accuracy^2 * unit, rounding = 1e-9 * unit, steps = steps)
  result <- if (is.null(estimate$system$levels)) {
    .Call(ffi_minimise, estimate$system, estimate$coef, sums, limits, serial_runtime())
  } else {
    minimise_with_levels(job, estimate, limits)
  }
  estimate[names(result)] <- result
  estimate
}

# Some links give a mean only to a positive predictor. Past that edge the loss has a wall, whose
# slope would throw a search far off, so a start that lies there has its intercept raised.
within_link <- function(job, estimate) {
  if (needs_positive_predictor(job$controls$family) && job$model$intercept) {
    rise <- 2 * sqrt(over_blocks(job$view, block_shortfall, estimate$theta))
    estimate$theta[1L] <- estimate$theta[1L] + rise
    estimate$coef[1L] <- estimate$coef[1L] + rise
  }
  estimate
}

block_shortfall <- function(block, theta) {
  sum(pmin.int(block_predictor(block, theta)[used_rows(block)], 0)^2)
}

# The solver's result for a system with eliminated levels, which it sees as further coefficients of
# unit curvature. Where its quasi-Newton steps run out, it starts again from the present curvature.
minimise_with_levels <- function(job, estimate, limits) {
  system <- estimate$system
  result <- estimate[c("coef", "theta")]
  at <- system$levels$places
  width <- seq_len(job$width)
  for (start in seq_len(ceiling(limits$steps / 12))) {
    if (start > 1L) {
      damping <- max(0.2^start, 1e-9)
      gram <- over_blocks(job$view, block_loss_gram, result$theta, estimate$loss, damping, FALSE)
      system <- project_system(system, gram)
    }
    levels <- system$levels
    left <- result$theta - drop(system$basis %*% result$coef)
    whole <- function(x) {
      x[width] + left + replace(numeric(job$width), at, blocks_times(levels$root, x[-width]))
    }
    sums <- function(x, damping) {
      theta <- whole(x)
      score <- over_blocks(job$view, block_score, theta, estimate$loss) - level_pull(levels, theta)
      c(score, blocks_times(levels$transpose, score[at]))
    }
    steps <- replace(limits, "steps", min(limits$steps, 12L))
    from <- c(result$coef, numeric(length(at)))
    result <- .Call(ffi_minimise, system, from, sums, steps, serial_runtime())
    result$coef <- result$coef[seq_along(system$ridge)]
    result$theta <- whole(result$theta)
    if (result$converged) break
  }
  replace(result, "score", list(result$score[width] + level_pull(levels, result$theta)))
}

# The effective number of rows, as an estimate's residuals show it.
estimated_size <- function(job, estimate) {
  effective_size(job, estimate$theta, estimate$loss, whitened_basis(estimate$system))
}

# The solving stage: the exact minimiser, under the diverging rule at its exact gamma, and the noise
# as its residuals show it.
solve_exactly <- function(job, estimate, steps = 500L) {
  rule <- job$controls$reused$gamma %||% job$controls$gamma
  estimate <- solve_working(estimate)
  if (estimate$loss$kind == "squared") {
    # The size that groups leave is that of this fit, whichever rounds led to it.
    size <- estimate$size
    estimate$size <- estimated_size(job, estimate)
    return(if (estimate$size == size) estimate else solve_working(estimate))
  }
  given <- is.numeric(rule) | job$controls$method == "tikhonov"
  for (solve in 1:50) {
    estimate <- descend(job, estimate, if (given) 1e-10 else 1e-6, steps)
    if (!identical(rule, "diverging")) break
    gamma <- read_noise(job, estimate, rule)$loss$gamma
    if (abs(gamma / estimate$loss$gamma - 1) < 1e-8 || solve == 50L) break
    estimate$loss$gamma <- gamma
  }
  if (!estimate$converged) {
    warn("The iterations did not converge. Use a larger `gamma` or `lambda`.", "convergence")
  }
  read <- read_noise(job, estimate, estimate$loss$gamma)
  # The objective stays as it is, so another mean curvature means other ridges.
  ratio <- estimate$loss$curvature / read$loss$curvature
  read$system <- rescale_ridges(read$system, job$moments, ratio)
  read
}

# Minus the derivative of the loss's score, held as moments are; and the same within a basis.
block_loss_gram <- function(block, theta, loss, damping, wide) {
  masked_gram(working_weights(block, theta, loss, damping) / loss$curvature, block, wide)
}

block_curvature <- function(block, theta, loss, damping, basis, wide) {
  gram_within(block_loss_gram(block, theta, loss, damping, wide), basis)
}

# The working response's products with the columns, `b`, and with itself, `yy`. A known dispersion
# also gives the `least` that the noise's squares can be.
working_moments <- function(job, estimate) {
  moments <- job$moments[c("b", "yy")]
  if (estimate$loss$kind != "squared") {
    score <- estimate$score %||% over_blocks(job$view, block_score, estimate$theta, estimate$loss)
    moments$b <- drop(gram_times(job$moments, estimate$theta)) + score
    moments$yy <- sum(estimate$theta * (moments$b + score)) + estimate$squares
  }
  moments$yy <- moments$yy + estimate$size * noise_floor(job)
  if (!is.null(job$view$settings$anchor$dispersion)) moments$least <- estimate$squares
  moments
}
