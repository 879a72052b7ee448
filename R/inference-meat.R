# The sums over a block's rows that the sandwich needs, in the coordinates of `whiten()`.

# One block's part of the sandwich: the design's `moments`, with its Gram matrix if `gram`; the
# `meat`; `hidden`, the variance that residuals cannot show; the `lost` curvature, the `secant` one
# and the total `slope`; the sums behind the degrees of freedom; and for small data in memory, each
# row's `leverage` with the scalars' `own`.
block_sandwich <- function(block, plan, gram) {
  noise <- row_noise(block, plan)
  weight <- block$weight %||% rep.int(1, block$size)
  # A clipped point keeps a little curvature, so that a factor level of clipped rows has some.
  slope <- working_weights(block, plan$minimiser, plan$loss, 0.1)
  # The weights of a family are its curvature already, unless they were averaged over runs.
  if (!is.null(plan$loss$law)) slope <- round(slope / plan$loss$curvature, 6L)
  z <- project_rows(block, plan$basis[, plan$formed, drop = FALSE])
  rows <- list(
    z = z, weight = weight, psi = noise$psi,
    cases = if (plan$binary) pmax.int(block$prior %||% 1, 1) else 1,
    leverage = weight * (row_squares(z) + level_variances(block, plan$levels)),
    own = weight * row_squares(z[, seq_len(plan$scalars), drop = FALSE]),
    moves = move_scores(block, plan, noise$contrast, weight)
  )
  # A coefficient that two rows set is their mean, clipped or not, so they answer to it by their
  # secants. From four rows on, the loss's own curvature takes over. The `gain` of the model's noise
  # in such a row is that of one that is not clipped.
  few <- 0
  if (plan$loss$kind == "huber" && any(rows$own > 0.25)) {
    few <- pmin.int(pmax.int(4 * rows$own - 1, 0), 1)
  }
  rows$gain <- 1 + few * (1 / plan$loss$curvature - 1)
  secant <- weight * few * noise$share / plan$loss$curvature
  lost <- weight * (1 - slope * (1 - few))
  cluster <- row_clusters(block, plan)
  c(
    if (is.null(cluster)) row_meat(block, plan, rows) else cluster_meat(block, plan, rows, cluster),
    list(
      moments = noise_moments(block, plan, noise, gram),
      lost = signed_gram(block, plan, rows$z, lost),
      secant = signed_gram(block, plan, rows$z, secant),
      leverage = if (plan$small && plan$in_memory) rows[c("leverage", "own")],
      slope = sum(weight * slope), scalars = scalar_spread(plan, rows, cluster),
      clusters = if (is.null(cluster)) sum(weight > 0) else sum(tabulate(cluster[weight > 0]) > 0)
    )
  )
}

# The Gram matrix of weights of either sign; 0 if there are none.
signed_gram <- function(block, plan, z, weight) {
  part <- function(x) if (any(x > 0)) weighted_gram(block, plan, z, x * (x > 0)) else 0
  part(weight) - part(-weight)
}

# A block's `gram` matrix or `rows`, and its products with `psi` and the `contrast`.
noise_moments <- function(block, plan, noise, gram) {
  c(if (gram) masked_gram(NULL, block, plan$wide), list(
    score = block_adjoint(block, noise$psi),
    contrast = if (is.null(noise$contrast)) 0 else block_adjoint(block, noise$contrast)
  ))
}

# Each row's score for the calibration's move, about the move that was made.
move_scores <- function(block, plan, contrast, weight) {
  if (is.null(contrast)) {
    return(matrix(0, block$size, 0L))
  }
  left <- contrast - block_forward(block, plan$theta - plan$minimiser)
  project_rows(block, plan$calibration$along) * (weight * left)
}

# Z' diag(weight) Z, where `z` holds the whitened rows as far as they are formed.
weighted_gram <- function(block, plan, z, weight) {
  if (!plan$small) {
    return(gram_within(list(gram = block_gram(block, weight)), plan$basis))
  }
  gram <- diag(plan$leverage * sum(weight) / plan$count, length(plan$leverage))
  gram[plan$formed, plan$formed] <- matrix_gram(z, weight)
  gram
}

# The meat of independent rows. A squared residual has mean (1 - h) sigma^2. Scaling it by 1 + h and
# adding h^2 sigma^2 restores that as HC2 does, and stays right at h = 1, where the residual says
# nothing. A row may stand for several like `cases`.
row_meat <- function(block, plan, rows) {
  leverage <- rows$leverage
  if (!plan$small) leverage <- leverage + (plan$edf - plan$scalars) / plan$count
  leverage <- leverage / rows$cases
  score <- rows$weight * rows$psi / sqrt(rows$cases)
  squares <- score^2 * (1 + leverage) + rows$weight * (leverage * rows$gain)^2 * plan$variance
  moves <- rows$moves * sqrt(1 + leverage)
  cross <- vapply(seq_len(ncol(moves)), function(k) {
    block_adjoint(block, moves[, k] * score * sqrt(1 + leverage), weight = NULL)
  }, plan$theta)
  cross <- crossprod(plan$basis, cross)
  sizes <- leverage * squares / pmax.int(rows$weight, 1e-300)
  meat <- weighted_gram(block, plan, rows$z, squares)
  list(
    meat = rbind(cbind(meat, cross), cbind(t(cross), crossprod(moves))),
    hidden = 0, sizes = relative_moments(sizes, plan)
  )
}

# The meat of clusters, each scaled by (I - H)^-power. A power of 1 / 2 is CR2, which is unbiased
# for the nearly white noise that a filter leaves. The noise of groups is far from white, so they
# get 1, which is the jackknife.
cluster_meat <- function(block, plan, rows, cluster) {
  power <- if (is.null(block$group)) 0.5 else 1
  score <- rows$weight * restore_clusters(rows, cluster, power)
  scores <- cluster_scores(block, score, cluster, plan$basis)
  inflation <- 1 / sqrt(pmax.int(1 - rowsum(rows$weight, cluster)[, 1L] / plan$count, 0.05))
  # The jackknife's factor is (G - 1) / G. A column that is not formed has the mean leverage, 1 / G.
  unformed <- seq_len(ncol(scores)) > ncol(rows$z)
  scores <- scores * inflation^(1 - 2 * power)
  scores[, unformed] <- scores[, unformed] * inflation^(2 * power)
  list(
    meat = fast_cross(cbind(scores, rowsum(rows$moves, cluster) * inflation)),
    hidden = hidden_variance(rows, cluster), sizes = relative_moments(rowSums(scores^2), plan)
  )
}

# A column that lives in one cluster fits its noise away, so the model must stand in: by H^4, which
# is near what two terms of the series below leave out. A scalar may be so, a smooth of time, or the
# kernel of an input that moves only once.
hidden_variance <- function(rows, cluster) {
  z <- rows$z
  hidden <- matrix(0, ncol(z), ncol(z))
  for (g in which(rowsum(rows$weight * row_squares(z), cluster) > 0.5)) {
    inside <- cluster == g
    share <- function(weight) matrix_gram(z[inside, , drop = FALSE], weight[inside])
    hidden <- hidden + fast_cross(fast_cross(share(rows$weight), share(rows$weight * rows$gain)))
  }
  hidden
}

# Undo the shrinking of each cluster's residuals by its own block H of the hat matrix, through the
# binomial series of (I - H)^-power. Its length bounds a move that no other cluster opposes.
restore_clusters <- function(rows, cluster, power) {
  terms <- if (power < 1) 2L else 50L
  settings <- serial_runtime()
  .Call(ffi_restore_clusters, rows$z, rows$weight, rows$psi, cluster, power, terms, settings)
}

# The sum of the clusters' squared scores, and of the squares of those, in units of the noise.
relative_moments <- function(sizes, plan) {
  sizes <- sizes / max(plan$variance, 1e-290)
  c(sum(sizes), sum(sizes^2))
}

# The same two sums, a column for each scalar coefficient, were the noise independent and equal.
scalar_spread <- function(plan, rows, cluster) {
  scalar <- seq_len(plan$scalars)
  influence <- plan$inverse[scalar, seq_len(ncol(rows$z)), drop = FALSE]
  sizes <- rows$weight * fast_times(rows$z, t(influence / sqrt(rowSums(influence^2))))^2
  if (!is.null(cluster)) sizes <- rowsum(sizes, cluster)
  rbind(colSums(sizes), colSums(sizes^2))
}
