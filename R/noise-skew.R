# Keeping a Huber fit on the conditional mean, by comparing it with one that clips far less. The
# contrast of their working residuals has mean zero given the curves, unless clipping biases the
# fit.

# The contrast's products with the system's basis, when the other fit clips at `gamma`.
contrast_score <- function(job, estimate, gamma = estimate$profile$gamma[estimate$profile$wide],
                           curvature = estimate$loss$curvature) {
  light <- over_blocks(job$view, block_score, estimate$theta, new_loss(gamma))
  own <- estimate$score * estimate$loss$curvature / curvature
  drop(crossprod(estimate$system$basis, light - own))
}

# Against the diverging gamma: the sum of squares `centring` that the contrast's mean explains, and
# its `variance` about that mean.
clipping_contrast <- function(estimate) {
  profile <- estimate$profile
  edges <- c(profile$edge, profile$wide)
  scale <- c(-1 / estimate$loss$curvature, 1)
  both <- profile$squares[edges[1L]] + profile$gamma[edges[1L]] * diff(profile$sizes[edges])
  squares <- sum(scale^2 * profile$squares[edges]) + 2 * scale[1L] * both
  centring <- sum(scale * profile$psi[edges])^2 / profile$total
  variance <- max(squares - centring, 0) / max(estimate$size - estimate$edf, 1)
  list(centring = centring, variance = variance)
}

# The constant, each kernel's fitted signal and the other scalar columns, in the system's basis and
# orthonormal over the rows; one that does not exist is zero. Skewed noise biases a Huber fit mostly
# along these. Each term has its own, so that a bias in one does not rescale the others.
calibration_directions <- function(job, estimate) {
  system <- estimate$system
  scalars <- diag(1, length(system$owner), length(job$scalars))
  constant <- seq_along(job$scalars) == 1L & job$model$intercept
  signals <- estimate$coef * outer(system$owner, seq_along(job$columns), "==")
  level <- orthonormal_rest(scalars %*% constant, NULL, system$gram)
  effects <- orthonormal_rest(scalars[, !constant, drop = FALSE], level, system$gram)
  cbind(level, orthonormal_rest(signals, cbind(level, effects), system$gram), effects)
}

# The orthonormal columns nearest to what `earlier` ones leave of x. Unlike those of Gram-Schmidt
# they do not depend on the order of x (Lowdin, 1950).
orthonormal_rest <- function(x, earlier, gram) {
  if (ncol(x) == 0L) {
    return(x)
  }
  images <- gram %*% x
  scale <- 1 / sqrt(pmax.int(colSums(x * images), 1e-290))
  if (!is.null(earlier)) x <- x - earlier %*% crossprod(earlier, images)
  x <- scale_columns(x, scale)
  axes <- symmetric_eigen(crossprod(x, gram %*% x))
  roots <- (axes$values > 1e-10) / sqrt(pmax.int(axes$values, 1e-10))
  x %*% axes$vectors %*% (roots * t(axes$vectors))
}

# The sum over rows of the squared bias that calibration will not mend. In the other directions it
# is the excess over chance, less `margin` standard deviations.
squared_bias <- function(job, estimate, margin) {
  contrast <- c(clipping_contrast(estimate), list(score = contrast_score(job, estimate)))
  system <- estimate$system
  directions <- calibration_directions(job, estimate)
  mended <- system$gram %*% directions
  along <- drop(crossprod(directions, contrast$score))
  score <- crossprod(system$inverse, contrast$score - mended %*% along)
  smoother <- gram_within(list(gram = system$gram), system$inverse, link = mended)
  chance <- sum(diagonal(smoother)) + margin * sqrt(2 * sum(smoother^2))
  # Calibration only rescales a kernel, and one that is off by a third has the wrong shape too.
  signals <- 1L + seq_along(job$columns)
  trusted <- sum(crossprod(mended[, signals, drop = FALSE], estimate$coef)^2) / 9
  distortion <- sum(along[signals]^2) - (9 + 3 * length(signals)) * contrast$variance - trusted
  max(sum(score^2) - contrast$variance * chance, 0) + max(distortion, 0)
}

# The job with a higher gamma, if clipping has biased the fit enough for the mean squared error to
# gain; else NULL. The bias is taken to fall with the mass that is clipped off. It grows with the
# sample, so gamma then diverges. The first rise needs strong evidence of bias, and later ones only
# measure what is left of it.
revise_gamma <- function(job, estimate) {
  widest <- identical(gamma_rule(job), "widest")
  if (any(!adapts(job$controls), length(job$gammas) > 4L, widest)) {
    return(NULL)
  }
  estimate <- read_noise(job, estimate, estimate$loss$gamma)
  profile <- estimate$profile
  edges <- profile$edge:profile$wide
  tail <- profile$sizes[profile$wide] - profile$sizes[edges]
  if (!isTRUE(tail[1L] > 0)) {
    return(NULL)
  }
  if (has_unequal_scales(job, estimate)) {
    return(replace(job, "unequal", estimate$loss$gamma))
  }
  margin <- if (is.null(job$gammas)) 3.5 else 0
  bias <- squared_bias(job, estimate, margin)
  centred <- 1 - profile$psi[edges] / profile$total * profile$psi[edges] / profile$squares[edges]
  error <- estimate$edf * profile$variance[edges] * centred + bias * (tail / tail[1L])^2
  gamma <- profile$gamma[edges[which.min(error)]]
  least <- if (is.null(job$gammas)) 1.2 else 1.5
  if (bias > 0 && isTRUE(gamma >= least * estimate$loss$gamma)) {
    # Near the diverging gamma there is no further to go, and Inf makes the rounds follow it.
    if (1.2 * gamma > profile$gamma[profile$wide]) gamma <- Inf
    job$gammas <- c(job$gammas %||% estimate$loss$gamma, gamma)
    job
  }
}

# The `job` and `estimate` under the diverging gamma if that explains most of what was clipped, or
# else as they were. Where most samples are blank, the efficient gamma finds no signal and takes the
# rest for errors. But errors cannot be predicted: here, to a quarter of their squares, by GCV. A
# smooth could follow a burst of them.
unstick <- function(job, estimate) {
  wide_error <- function(x) x$profile$variance[x$profile$wide] / max(1 - x$edf / x$size, 1e-3)
  kernels <- job$model$kernels
  smooths <- sum(vapply(kernels, is_effect, NA)) > length(job$random)
  open <- all(adapts(job$controls), is.null(job$controls$family), is.null(job$gammas), !smooths)
  profile <- if (open && !job$model$operator) estimate$profile
  if (isTRUE(profile$variance[profile$wide] > 4 * estimate$variance)) {
    widened <- replace(job, "gammas", list(c(estimate$loss$gamma, Inf)))
    rival <- read_noise(widened, take_round(widened, estimate, "widest", "auto"), "widest")
    if (4 * wide_error(rival) < wide_error(estimate)) {
      return(list(job = widened, estimate = settle(widened, rival)))
    }
  }
  list(job = job, estimate = estimate)
}

# A weight from 0 to 1 for a chi-squared statistic with one degree of freedom, which rises from two
# standard errors to three. Up to four wild rows can never give more than 4.
belief <- function(statistic) pmin.int(pmax.int((statistic - 4) / 5, 0), 1)

# The columns' products with the clipped residuals' sizes, less their mean.
block_size_score <- function(block, theta, loss, mean) {
  block_adjoint(block, abs(working_residuals(block, theta, loss)) - mean)
}

# The system's products with the residuals' sizes, as the `score`, and those sizes' `variance`.
size_scores <- function(job, estimate) {
  profile <- estimate$profile
  edge <- quantile_edge(profile, 0.85)
  mean <- profile$sizes[edge] / profile$total
  loss <- new_loss(profile$gamma[edge])
  sizes <- over_blocks(job$view, block_size_score, estimate$theta, loss, mean)
  list(
    score = crossprod(estimate$system$basis, sizes),
    variance = max((profile$squares[edge] - mean * profile$sizes[edge]) / estimate$size, 1e-300)
  )
}

# Does the noise's scale follow the scalar terms, at the 1% level and by a twentieth of the variance
# of its sizes? The efficient gamma would then clip nearly all of a noisy group, and leave its mean
# to the few rows inside. In a large sample those are enough.
has_unequal_scales <- function(job, estimate) {
  count <- length(job$scalars) - job$model$intercept
  if (count == 0L || job$moments$count > 5000) {
    return(FALSE)
  }
  sizes <- size_scores(job, estimate)
  # The factor is triangular, and the scalar columns come first.
  effects <- crossprod(estimate$system$inverse, sizes$score)[job$model$intercept + seq_len(count)]
  sum(effects^2) / sizes$variance > max(qchisq(0.99, count), count + estimate$size / 20)
}

# The share of the way to move along each direction. Skewed noise biases the constant, and a scalar
# effect whenever the noise's shape depends on its column, which few samples can rule out. A kernel
# moves only if the noise's scale changes along it, which the sizes of the residuals show far more
# clearly than the bias itself.
calibration_shares <- function(job, estimate, directions) {
  contrast <- if (estimate$clipped > 0) clipping_contrast(estimate)
  skewed <- if (isTRUE(contrast$variance > 0)) belief(contrast$centring / contrast$variance) else 0
  if (skewed == 0) {
    return(NULL)
  }
  sizes <- size_scores(job, estimate)
  unequal <- belief(crossprod(directions, sizes$score)^2 / sizes$variance)
  evidence <- drop(crossprod(directions, contrast_score(job, estimate)))^2 / contrast$variance
  signals <- 1L + seq_along(job$columns)
  shares <- unequal * evidence / (evidence + 1)
  skewed * replace(rep(1, length(shares)), signals, shares[signals])
}

# The last stage: move the fit towards one that clips lightly, as far as skewed noise has biased it.
# The estimate gains a `calibration`: that fit's `gamma`, this one's `curvature`, the `directions`
# with their `shares`, and the `move` in the system's basis.
calibrate <- function(job, estimate) {
  plan <- job$controls$reused$choices$calibration
  if (is.null(plan) && !adapts(job$controls)) {
    return(estimate)
  }
  # Symmetric noise never needs them.
  delayedAssign("directions", calibration_directions(job, estimate))
  count <- length(job$columns) + length(job$scalars) + !job$model$intercept
  # Where most responses are tied, the rest hold all of the mean, and only the wildest is clipped.
  raised <- !is.null(job$gammas) || !is.null(estimate$event_size)
  plan <- plan %||% list(
    gamma = max(6 * estimate$profile$gamma[estimate$profile$wide], 20 * estimate$event_size),
    curvature = estimate$loss$curvature,
    # A raised gamma proves the bias, and even the diverging one leaves some of it.
    shares = if (raised) rep(1, count) else calibration_shares(job, estimate, directions)
  )
  if (!is.null(plan$shares)) {
    # Other data may have more or fewer independent scalar columns, whose directions come last.
    plan$shares <- c(plan$shares, numeric(count))[seq_len(count)]
    along <- crossprod(directions, contrast_score(job, estimate, plan$gamma, plan$curvature))
    move <- drop(directions %*% (plan$shares * along))
    estimate$calibration <- c(plan, list(directions = directions, move = move))
  }
  estimate
}
