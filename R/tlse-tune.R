# The dimensions to choose among, where `most` can be scored.
ncomp_candidates <- function(job, spectrum, most) {
  wanted <- sort(unique(wanted_ncomp(job$controls))) %||% seq_len(max(most, 1L))
  if (wanted[1L] > length(spectrum$values)) {
    stop_input(
      "ncomp", paste0("is more than the ", length(spectrum$values), " positive eigenvalues."),
      "Use a smaller `ncomp`, or leave it out to tune it."
    )
  }
  as.integer(wanted[wanted <= max(most, wanted[1L])])
}

# Score each dimension by the fit's criterion; lower is better.
score_ncomp <- function(job, spectrum, picard, size) {
  ncomp <- seq_along(picard$rss)
  bic <- function() information_score(picard$rss, ncomp + length(job$scalars), size, "bic")
  switch(job$controls$tune,
    auto = tlse_order_risk(picard$coefficients, picard$se^2, spectrum$values[ncomp]),
    gcv = information_score(picard$rss, ncomp + length(job$scalars), size, "gcv"),
    bic = bic(),
    reml = truncated_likelihood(picard),
    lcurve = {
      corner <- lcurve_corner(rev(picard$rss), rev(cumsum(picard$coefficients^2)), rev(bic()))
      abs(rev(ncomp) - corner)
    },
    cv = validate_ncomp(job, spectrum$basis[, ncomp, drop = FALSE], size)
  )
}

# The L2(rho) risk of keeping the first n Picard coefficients, up to a constant: the loss expected
# under the posterior mean of the kernel's own. The eigenvalues are the descending `values`.
tlse_order_risk <- function(coefficients, variances, values) {
  size <- abs(coefficients)
  se <- pmax.int(sqrt(variances), .Machine$double.eps * size, 1e-150)
  log_noise <- 2 * log(se / se[1L])
  signal <- se * .Call(ffi_posterior_signal, size / se, log_noise, values, serial_runtime())
  # Two sums of squares, where one sum of differences would cancel.
  cumsum((size - signal)^2) + c(rev(cumsum(rev(signal^2)))[-1L], 0)
}

# Minus twice the restricted likelihood, when the leading effects share one prior variance.
truncated_likelihood <- function(picard) {
  ncomp <- seq_along(picard$rss)
  explained <- picard$yy - picard$rss
  ratio <- pmax(explained / ncomp / (picard$rss / (picard$dof - ncomp)), 1)
  picard$dof * log(pmax(picard$rss + explained / ratio, 1e-290)) + ncomp * log(ratio)
}

# Cross-validate the nested fits on a basis.
validate_ncomp <- function(job, basis, size) {
  others <- unpenalised_scalars(job)
  others$ridge <- training_ridge(job, others$basis, others$ridge, 1)
  folds <- fold_moments(job, list(theta = NULL, loss = new_loss()))
  size * log(Reduce(`+`, spread(folds, nested_errors, basis, others)))
}

# A fold's test error for each dimension.
nested_errors <- function(fold, basis, others) {
  nest <- nest_fits(fold$train, basis, others)
  test_error(fold$test, nested_theta(nest, basis, seq_len(ncol(basis))))
}
