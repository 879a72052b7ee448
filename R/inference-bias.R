# Allowances for bias. A tuned prior is the smoothest story that fits the data, so its own
# posterior is too narrow when the kernel is rougher than that, or has been shrunk away.

# The part of the penalty's bias that falls on weakly explored grid points. There the estimate is
# the prior's extrapolation, and no residual can show that it is wrong. A point counts fully where
# it is not explored at all, and not from 5% of the mean density.
faint_bias <- function(fit) {
  model <- fit$design$model
  densities <- exploration_densities(model, fit$inference$moments)
  faintness <- lapply(densities, function(x) pmax.int(1 - x / max(mean(x) / 20, 1e-300), 0))
  faintness <- c(numeric(length(model$scalar_names)), unlist(faintness))
  if (any(faintness > 0)) with_scalars_refitted(fit, fit$inference$penalty * faintness)
}

# What a rough process, added to each kernel's prior, would change: the posterior mean `found` and
# its spread `possible`, as factors with a row per coefficient.
rough_biases <- function(fit) {
  kernels <- setdiff(seq_along(fit$design$model$kernels), fit$state$random$kernels)
  biases <- lapply(kernels, rough_bias, fit = fit)
  lapply(c(found = "found", possible = "possible"), function(name) {
    do.call(cbind, lapply(biases, `[[`, name))
  })
}

# The same for one kernel, and a process whose covariance has this `root`, of about unit variance.
rough_bias <- function(fit, term, root = rough_prior(domain)) {
  plan <- fit$inference$pass$plan
  moments <- fit$inference$moments
  columns <- kernel_columns(fit$design$model)[[term]]
  domain <- fit$design$model$kernels[[term]]$domain
  root <- embed_basis(constrain(domain, root), columns, length(fit$theta))
  root <- scalars_taken_out(fit, root)
  products <- gram_times(moments, root)
  absorbed <- fast_cross(plan$basis, products)
  whole <- fast_cross(root, products)
  left <- symmetric_eigen(whole - crossprod(absorbed))
  size <- max(sum(diagonal(whole)), 1e-290)
  seen <- left$values > 1e-13 * size
  noise <- max(tuned_variance(fit), 1e-250 * size, 1e-290)
  score <- seen * drop(crossprod(left$vectors, crossprod(root, moments$score))) / noise
  # The process may be as large as the kernel, or explain as much as the whole response.
  kernel <- fit$theta * (seq_along(fit$theta) %in% columns)
  explained <- sum(gram_within(moments, scalars_taken_out(fit, cbind(kernel))))
  most <- max(kernel^2, (explained + noise * fit$state$size) / size)
  most <- min(max(most, 1e-290), 1e290)
  variance <- rough_variances(seen * abs(left$values) / noise, score, most)
  directions <- uncentre(plan, fast_times(root - fast_times(plan$basis, absorbed), left$vectors))
  list(
    found = directions %*% (variance * score), possible = scale_columns(directions, sqrt(variance))
  )
}

# The posterior variances of its components, from their `information` and `score` at unit size. They
# are averaged over its size, up to `most`, whose prior is log-uniform times the edf that it adds.
rough_variances <- function(information, score, most) {
  least <- min(2^-6 / max(information), most)
  sizes <- exp(seq.int(log(least), log(min(most, least * 2^40)), length.out = 32L))
  left <- 1 / (1 + tcrossprod(information, sizes))
  evidence <- (colSums(log(left)) + sizes * drop(score^2 %*% left)) / 2
  weight <- exp(evidence - max(evidence)) * (colSums(1 - left) + 1e-12)
  drop(left %*% (weight * sizes)) / sum(weight)
}

# A learnt shape that is only near the truth errs most where it is large. So for each kernel with
# such priors: what a rough process in proportion to it would find, by their share of the weight.
shape_biases <- function(fit) {
  terms <- fit$tuning$choices$terms
  do.call(cbind, lapply(seq_along(terms), function(k) {
    kernel <- fit$design$model$kernels[[k]]
    share <- sum(terms[[k]]$choice$weight[is_learnt(terms[[k]])])
    size <- abs(fit$theta[kernel_columns(fit$design$model)[[k]]])
    if (share > 0 && !is_surface(kernel) && any(size > 0)) {
      sqrt(share) * rough_bias(fit, k, size / max(size) * rough_prior(kernel$domain))$found
    }
  }))
}
