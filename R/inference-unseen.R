# Errors in directions that lie outside a fit's basis. Each is a factor of their covariance, with a
# row per coefficient, or NULL.

# Those of the directions that the data do not reach.
unseen_errors <- function(fit) {
  terms <- seq_along(fit$design$model$kernels)
  wide <- fit$inference$pass$plan$wide && fit$controls$method != "tlse"
  parts <- if (wide) lapply(terms, wide_errors, fit = fit)
  do.call(cbind, c(parts, lapply(terms, unexplored_errors, fit = fit)))
}

# The `penalties` that a kernel's prior averages, with each one's `variance`. Of the automatic ones
# only white noise is listed: the others lie wholly in the basis.
prior_members <- function(fit, term) {
  chosen <- fit$tuning$choices$terms[[term]]
  state <- fit$state
  per_lambda <- ridge_per_lambda(state$curves / fit$design$model$spacing, state$loss$curvature)
  variance <- state$variance * chosen$choice$weight / (per_lambda * fitted_lambdas(chosen$choice))
  if (!is.null(chosen$penalties)) {
    return(list(penalties = chosen$penalties, variance = variance))
  }
  short <- kernel_sizes(fit$design$model)[term] <= most_white_points
  white <- names(chosen$choice$weight) == if (short) "L2" else "white noise"
  list(penalties = rep(list(pen_l2()), sum(white)), variance = variance[white])
}

# With fewer rows than grid points, the part of the prior that no row sees. On a long grid a fixed
# random sketch stands for that part's covariance.
wide_errors <- function(fit, term) {
  members <- prior_members(fit, term)
  kernel <- fit$design$model$kernels[[term]]
  columns <- kernel_columns(fit$design$model)[[term]]
  used <- which(members$variance > 0 & vapply(members$penalties, `[[`, "", "kind") != "spectral")
  if (length(used) == 0L) {
    return(NULL)
  }
  rows <- fit$inference$moments$rows[columns, , drop = FALSE]
  do.call(cbind, lapply(used, function(k) {
    root <- penalty_root(members$penalties[[k]], kernel$domain$grid, kernel$domain$weights)
    if (ncol(rows) < root$rank) {
      seen <- seen_directions(root, rows)
      probes <- unit_sketch(root$rank)
      unseen <- root$times(probes - fast_times(seen, fast_cross(seen, probes)))
      embed_basis(sqrt(members$variance[[k]]) * unseen, columns, length(fit$theta))
    }
  }))
}

# A matrix whose product with its transpose is the identity, or has that mean if it is large.
unit_sketch <- function(size) {
  if (size <= 512L) {
    return(diag(size))
  }
  count <- min(max(2^23 %/% size, 32), 256)
  with_own_seed(1L, matrix(sign(runif(size * count) - 0.5), size)) / sqrt(count)
}

# The tLSE's truncated components: the sum `cut` of those that are clearly not zero, and the `tail`
# that all may be.
truncation_biases <- function(state) {
  if (length(state$truncated) && length(state$picard$se)) {
    kept <- sum(state$owner > 0)
    picard <- state$picard
    clear <- which(abs(picard$coefficients) > 3.5 * picard$se & seq_along(picard$se) > kept)
    squares <- picard_squares(picard, kept)[kept + seq_len(ncol(state$truncated))]
    list(
      cut = state$truncated[, clear - kept, drop = FALSE] %*% picard$coefficients[clear],
      tail = scale_columns(state$truncated, sqrt(squares))
    )
  }
}

# The posterior mean square of each eigenfunction's coefficient. Coefficient k is normal with
# variance tau * lambda_k^b. The result averages over tau and b, by their likelihood for the
# truncated coefficients and the last half of those kept.
picard_squares <- function(picard, kept) {
  scored <- seq_along(picard$se)
  anchor <- min(max(kept, 1L), length(scored))
  unit <- max(picard$se[anchor], 1e-150)
  blind <- length(picard$values) - length(scored)
  z <- c(picard$coefficients / pmax.int(picard$se, 1e-150), numeric(blind))
  noise <- c(pmax.int(picard$se / unit, 1e-100)^2, rep(1e200, blind))
  decay <- exp(outer(log(picard$values / picard$values[anchor]), c(0.25, 0.5, 1, 1.5, 2, 3)))
  prior <- kronecker(t(2^seq(-2, max(8, 2 * log2(max(abs(z), 1))), length.out = 16L)), decay)
  snr <- prior / noise
  informative <- seq_along(z) > anchor %/% 2L
  score <- -colSums((log1p(snr) + z^2 / (1 + snr))[informative, , drop = FALSE]) / 2
  weight <- exp(score - max(score))
  unit^2 * drop((prior / (1 + snr) * (1 + z^2 * snr / (1 + snr))) %*% weight) / sum(weight)
}

# Grid points that the data never reach, where a basis of eigenfunctions is zero. The kernel there
# could be as large as it is anywhere.
unexplored_errors <- function(fit, term) {
  kinds <- vapply(fit$tuning$choices$terms[[term]]$penalties, `[[`, "", "kind")
  if (fit$controls$method != "tlse" && !"spectral" %in% kinds) {
    return(NULL)
  }
  columns <- kernel_columns(fit$design$model)[[term]]
  reach <- rowSums(abs(cbind(fit$state$basis, fit$state$truncated)[columns, , drop = FALSE]))
  if (any(reach == 0)) {
    size <- max(abs(fit$theta[columns]))
    embed_basis(size * unit_sketch(sum(reach == 0)), columns[reach == 0], length(fit$theta))
  }
}

# What the error in an overhang, which the fit takes as known, does to the coefficients.
overhang_errors <- function(fit) {
  plan <- fit$inference$pass$plan
  pull <- fit$state$overhang$pull
  if (!is.null(pull)) plan$user_basis %*% crossprod(plan$basis, pull)
}
