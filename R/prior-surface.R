# The priors of a surface. Each is the product of one prior from each side, cut to the products of
# their principal axes that vary most, so its cost follows its rank and not the grid.

# The rank of a product at a resolution. A dictionary doubles at an edf of 0.3 of this.
surface_rank <- function(resolution) min((3L * resolution) %/% 2L, 640L)

# Each of a side's candidate priors, or those `wanted`, as its principal `axes` and their
# `deviations`. Channels are summed, so their priors go by rank: frequency bands are often far from
# evenly spaced.
side_priors <- function(side, wanted = NULL) {
  size <- length(side$grid)
  if (!is.null(side$unordered)) side$grid <- as.double(match(side$grid, side$shown))
  sets <- candidate_priors(side, line_resolution(side))
  do.call(c, lapply(sets, function(set) {
    priors <- set$priors
    lapply(priors[names(priors) %in% (wanted %||% names(priors))], function(deviations) {
      if (!is.matrix(set$basis)) {
        return(list(axes = diag(sqrt(size), size), deviations = rep.int(1, size)))
      }
      parts <- La.svd(basis_times(set$basis, deviations), nv = 0L)
      list(axes = parts$u * sqrt(size), deviations = parts$d / parts$d[1L])
    })
  }))
}

pair_label <- function(s, t) ifelse(s == t, s, paste(s, "by", t))

# The set for a `pair` of names among the two sides' `priors`. Ties are kept or dropped together,
# and deviations under 1e-5 of the largest are dropped. NULL if nothing is left.
pair_set <- function(priors, pair, rank) {
  s <- priors$s[[pair[1L]]]
  t <- priors$t[[pair[2L]]]
  deviations <- tcrossprod(s$deviations, t$deviations)
  kept <- order(deviations, decreasing = TRUE, method = "radix")
  kept <- kept[deviations[kept] > max(deviations[kept[rank + 1L]], 1e-5, na.rm = TRUE)]
  if (length(kept)) {
    basis <- side_products(s$axes, t$axes, row(deviations)[kept], col(deviations)[kept])
    new_prior_set(basis, `names<-`(list(deviations[kept]), pair_label(pair[1L], pair[2L])))
  }
}

# The dictionary only starts a search among all the priors, so these few span them.
starting_priors <- c(
  "Matern 1/2, range 1", "Gaussian, range 0.45", "Gaussian, range 0.15", "Gaussian, range 0.09",
  "linear", "quadratic"
)

# The dictionary's pairs, a row each: the same prior on both sides. Where t is the value of a
# variable, some are linear in it, so that a surface costs little when none is needed. Where it
# is a channel, some take the channels as unrelated.
matched_pairs <- function(domain, priors) {
  both <- setdiff(intersect(names(priors$s), names(priors$t)), "L2")
  t <- domain$sides$t
  across <- if (isTRUE(t$pointwise)) "linear" else if (isTRUE(t$unordered)) "L2"
  across <- intersect(across, names(priors$t))
  along <- if (length(across)) intersect(starting_priors[2:4], names(priors$s))
  cbind(c(both, along), c(both, rep(across, length(along))))
}

matched_sets <- function(domain, resolution) {
  priors <- lapply(domain$sides, side_priors, c(starting_priors, "L2"))
  pairs <- asplit(matched_pairs(domain, priors), 1L)
  Filter(length, lapply(pairs, pair_set, priors = priors, rank = surface_rank(resolution)))
}

# The learnt sets: the likeliest pairs, at a rank of at least four times their edf, and the best of
# them under an envelope.
surface_sets <- function(domain, local) {
  priors <- lapply(domain$sides, side_priors)
  matched <- matched_pairs(domain, priors)
  start <- matched[match(local$prior, pair_label(matched[, 1L], matched[, 2L]), 1L), ]
  # Half the dictionary's rank is enough to compare the pairs.
  rank <- surface_rank(local$resolution)
  rank <- max(rank %/% 2L, min(rank, 96L))
  tried <- search_pairs(domain, priors, start, rank, local)
  repeat {
    rank <- min(max(ceiling(5 * tried[[1L]]$edf), rank), 1024L)
    tried <- best_first(lapply(utils::head(plausible(tried), 3L), function(trial) {
      try_pair(priors, trial$pair, rank, local)
    }))
    if (tried[[1L]]$edf <= rank / 4 || rank >= min(length(domain$grid), 1024L)) break
  }
  tried <- c(tried, list(try_envelopes(priors, tried[[1L]], local)))
  lapply(unname(plausible(best_first(tried))), function(trial) {
    set <- trial$set
    suffix <- if (is.null(trial$pair)) "learnt envelope" else paste("rank", ncol(set$basis))
    names(set$priors) <- paste0(names(set$priors), ", ", suffix)
    c(set, list(grid = domain$grid))
  })
}

# Of some trials, best first, those that could get weight: e^-4 is under a fiftieth.
plausible <- function(tried) Filter(function(trial) trial$score <= tried[[1L]]$score + 8, tried)

# The trial of a `set` of one prior in a local problem: its `paths`, `score`, `ridge` and `edf`.
try_set <- function(set, local) {
  paths <- factorise_paths(local, list(set))
  chosen <- choose_ridges(local, paths, NULL, "auto")
  c(chosen[c("score", "ridge", "edf")], list(set = set, paths = paths))
}

# The same for a `pair`, which it also holds; or NULL.
try_pair <- function(priors, pair, rank, local) {
  set <- pair_set(priors, pair, rank)
  if (!is.null(set)) c(try_set(set, local), list(pair = pair))
}

best_first <- function(tried) {
  tried <- Filter(length, tried)
  tried[order(vapply(tried, `[[`, 1, "score"))]
}

# The trials of every prior on one side and then on the other, from a `pair`. They share one
# projection of the problem, on enough of each side's smoothest functions for the rank.
search_pairs <- function(domain, priors, pair, rank, local) {
  spans <- Map(function(side, own) {
    axes <- (own[["Matern 1/2, range 1"]] %||% own[[1L]])$axes
    count <- min(ncol(axes), if (!isTRUE(side$unordered)) ceiling(sqrt(2.5 * rank)))
    axes[, seq_len(count), drop = FALSE] / sqrt(nrow(axes))
  }, domain$sides, priors)
  pairs <- grid_pairs(seq_len(ncol(spans$s)), seq_len(ncol(spans$t)))
  local <- local_within(local, side_products(spans$s, spans$t, pairs$s, pairs$t))
  priors <- Map(function(own, span) {
    lapply(own, function(prior) replace(prior, "axes", list(crossprod(span, prior$axes))))
  }, priors, spans)
  tried <- list()
  for (side in 2:1) {
    for (name in names(priors[[side]])) {
      other <- replace(pair, side, name)
      label <- pair_label(other[1L], other[2L])
      tried[[label]] <- tried[[label]] %||% try_pair(priors, other, rank, local)
    }
    tried <- best_first(tried)
    pair <- tried[[1L]]$pair
  }
  tried
}

# The trial of the `best` pair times an envelope that is large where the last fit was. It is
# sharpened while that pays. The fit has chosen it, so the odds charge for its edf.
try_envelopes <- function(priors, best, local) {
  blurs <- Map(function(side, name) side_blur(side[[name]]), priors, best$pair)
  last <- best
  for (step in seq_len(4L)) {
    envelope <- sqrt(drop(along_sides(posterior_squares(last, local), blurs$s, blurs$t)))
    if (!isTRUE(max(envelope) > 0)) break
    basis <- envelope / max(envelope) * best$set$basis
    trial <- try_set(new_prior_set(basis, best$set$priors), local)
    charge <- min(trial$edf / 2, 700)
    trial$score <- trial$score + 2 * charge
    trial$set$odds <- exp(-charge)
    if (step > 1L && trial$score > last$score) break
    last <- trial
    if (trial$score > best$score + 8) break
  }
  if (is.null(last$pair)) last
}

# The posterior mean square of each value under a trial's prior, as a column.
posterior_squares <- function(trial, local) {
  deviations <- trial$set$priors[[1L]]
  scaled <- trial$paths$gram[[1L]] * tcrossprod(deviations)
  root <- deviations * ridge_factor(scaled, rep.int(trial$ridge, length(deviations)))$inverse
  root <- fast_times(trial$set$basis, root)
  (root %*% crossprod(root, local$b))^2 + local$variance * row_squares(root)
}

# Weights that average a side's nodes over half the range of one of its priors.
side_blur <- function(prior) {
  covariance <- tcrossprod(scale_columns(prior$axes, prior$deviations))
  weights <- cov2cor(add_diagonal(covariance, 1e-12))^4
  weights / rowSums(weights)
}
