# The weights of a kernel's priors.

# Each prior's posterior chance, from the ridges `chosen` on the `paths` with their scores. The
# likelihood is `hedged` or not. A prior that is not `sharp` can be used only alone.
prior_chances <- function(local, paths, chosen, sharp, hedged) {
  odds <- vapply(paths$sets, `[[`, 1, "odds")[paths$of_set]
  chance <- shares_of(chosen$score - 2 * log(odds))
  if (hedged) chance <- hedge_chances(chance, local, paths, chosen$ridge, odds)
  best <- which.max(chance)
  chance <- if (sharp[best]) chance * sharp else seq_along(chance) == best
  chance / sum(chance)
}

# Shares that sum to 1, from scores on the scale of a deviance.
shares_of <- function(score) {
  share <- exp((min(score) - score) / 2)
  share / sum(share)
}

# Between these degrees of freedom per row, the weights pass from the likelihood to prediction.
hedged_shares <- c(0.1, 0.2)

# Where a fit spends much of its sample, no prior is near the truth, and the likelihood picks one by
# directions that matter little to prediction. So weights then fall as the tenth power of each
# prior's GCV: one that predicts 7% worse keeps half. GCV flatters a learnt prior, which therefore
# keeps its low odds and has no say in what is spent.
hedge_chances <- function(chance, local, paths, ridge, odds) {
  values <- path_values(local, paths, t(ridge), norms = TRUE)
  edf <- drop(values$edf)
  gcv <- log(drop(values$rss) / residual_freedom(local, edf)^2)
  given <- lengths(lapply(paths$sets, `[[`, "grid"))[paths$of_set] == 0L
  spent <- (edf[given][which.min(gcv[given])] + 1) / local$size
  share <- min(max((spent - hedged_shares[1L]) / diff(hedged_shares), 0), 1)
  (1 - share) * chance + share * shares_of(20 * gcv - 2 * log(odds))
}

residual_freedom <- function(local, edf) pmax.int(local$size - local$others_edf - edf, 0.5)

# As `path_values()`, with a score of Inf where GCV is above both twice another on the same path
# and the 95% upper limit of that. To reach a small band the fit must first take in every large
# nuisance of the curves, for which the likelihood charges so much that it can prefer no signal at
# all.
strike_ridges <- function(local, paths, ridges) {
  values <- path_values(local, paths, ridges, norms = TRUE)
  left <- residual_freedom(local, values$edf)
  gcv <- values$rss / left^2
  # A quantile of chi-squared over its degrees of freedom, by Wilson and Hilferty's cube.
  low <- pmax.int(1 - 2 / (9 * left) - 1.645 * sqrt(2 / (9 * left)), 0)^3
  limits <- apply(replace(gcv / pmin.int(low, 0.5), values$score == Inf, Inf), 2L, min)
  values$score[gcv > limits[col(gcv)]] <- Inf
  values
}

# Weights that sum to 1. Those under a fiftieth of the largest would cost time and change nothing.
slight_to_zero <- function(weight) {
  weight <- weight * (weight >= max(weight) / 50)
  weight / sum(weight)
}
