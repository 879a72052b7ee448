# A family's loss, and the weights under which its working problem is least squares.

# The default clips at this many standard deviations. A normal tail then holds under a share
# 1 / sqrt(rows), so that a law that is wrong there biases the fit by no more than its error. As in
# Huber (1964), the tail may also hold as much as the share of rows that are `clipped` now.
family_gamma <- function(rows, clipped = 0) sqrt(-2 * log(min(1 / sqrt(rows) + clipped, 0.35)))

# A loss of src/loss_family.c. Its `law` is as in src/family.h: a `kind` among `law_names`, with its
# `dispersion` and `spread`, the responses' `nudge`, and the `excess` of the family's own variance
# function. A `relative` gamma is in the law's standard deviations.
family_loss <- function(family, law, gamma, relative) {
  parameters <- c(
    match(family$link, link_names) - 1, match(family$variance, variance_names) - 1, law$excess,
    match(law$kind, law_names) - 1, law$dispersion, law$spread, relative, law$nudge
  )
  list(
    kind = "family", gamma = gamma, curvature = 1, damping = 1, parameters = parameters, law = law,
    relative = relative
  )
}

# Past this many multiply-adds, a series' weights are averaged over runs of rows. Its Gram matrix
# then comes from the recurrence. Any weights give the same minimiser, so only the tuning is
# approximate.
exact_gram_work <- 4e9
weight_run <- 512L

# A ready block with the weights of a family's working problem, at an `anchor`: its `theta`, its
# `loss` and any `doubts` from `level_doubts()`.
anchor_block <- function(block, anchor) {
  block[c("prior", "weight")] <- list(block$weight, NULL)
  block$blur <- predictor_blur(block, anchor$doubts)
  weight <- working_weights(block, anchor$theta, anchor$loss)
  if (!is.null(block$segments) && block$size * block_width(block)^2 > exact_gram_work) {
    padded <- c(weight, numeric(-block$size %% weight_run))
    runs <- length(padded) %/% weight_run
    sums <- function(x) .colSums(x, weight_run, runs)
    means <- sums(padded) / pmax.int(sums(padded > 0), 1)
    weight <- rep(means, each = weight_run, length.out = block$size) * (weight > 0)
  }
  block$weight <- weight
  block
}

# Each random effect's variances given the data, as a list by kernel; NULL unless the link is a
# sigmoid. A few cases say little of their level. Taking its effect as known would shrink every
# term, so the score is averaged over the effect's posterior (Ormerod and Wand, 2012).
level_doubts <- function(job, estimate) {
  sigmoid <- job$controls$family$link %in% c("logit", "probit", "cloglog", "cauchit")
  if (sigmoid && length(job$random)) {
    per_lambda <- ridge_per_lambda(job$sum_scale, estimate$loss$curvature)
    replace(vector("list", length(job$columns)), job$random, lapply(job$random, function(k) {
      ridge <- per_lambda * estimate$terms[[k]]$choice$lambda
      estimate$variance / (job$squares[job$columns[[k]]] + ridge)
    }))
  }
}

# The standard deviation that those give each row's predictor.
predictor_blur <- function(block, doubts) {
  variances <- NULL
  for (k in which(lengths(doubts) > 0L)) {
    set <- block$columns[[k + 1L]]
    variances <- (variances %||% 0) + c(0, doubts[[k]])[set$values + 1L] * (set$by %||% 1)^2
  }
  if (length(variances)) sqrt(variances)
}

block_clipped <- function(block, theta, loss) {
  sum(clipping_weights(block, theta, loss) < 1 & block$weight > 0)
}
