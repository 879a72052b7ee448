# The tamed least squares estimator, under one filter.
fit_tlse <- function(job) {
  for (kernel in Filter(is_effect, job$model$kernels)) {
    stop_input(
      "method", paste0("cannot be \"tlse\" with the smooth or random term `", kernel$name, "`."),
      "Use \"huber\" or \"tikhonov\", or make it a scalar term: a factor, or splines::ns()."
    )
  }
  for (kernel in Filter(Negate(is_box), job$model$kernels)) {
    refuse_surface(kernel, "method", "the tLSE", "Use \"huber\" or \"tikhonov\".")
  }
  spectrum <- joint_spectrum(job)
  nest <- nest_fits(job$moments, spectrum$basis, unpenalised_scalars(job))
  passes <- taming_test(job, spectrum, nest)
  estimate <- truncate_nest(job, spectrum, nest, passes, effective_size(job))
  if (job$moments$groups > 0) {
    whitened <- profile_out(job$moments, estimate$state$basis)$whitened
    size <- effective_size(job, estimate$theta, new_loss(), whitened)
    estimate <- truncate_nest(job, spectrum, nest, passes, size)
  }
  c(estimate, estimate$state[c("variance", "size")])
}

# Choose the tLSE's dimension, test it and fit.
truncate_nest <- function(job, spectrum, nest, passes, size) {
  picard <- picard_coefficients(job, nest, size)
  candidates <- ncomp_candidates(job, spectrum, length(picard$rss))
  ncomp <- candidates[1L]
  score <- NA_real_
  if (length(candidates) > 1L) {
    score <- score_ncomp(job, spectrum, picard, size)[candidates]
    ncomp <- Find(passes, candidates[order(score)], nomatch = ncomp)
  }
  tamed <- !is.null(job$controls$spectrum) && !passes(ncomp)
  if (!tamed && ncomp > nest$rank) {
    spectrum <- turn_spectrum(spectrum, nest, ncomp)
    nest <- nest_fits(job$moments, spectrum$basis, unpenalised_scalars(job))
    picard <- picard_coefficients(job, nest, size)
  }
  estimate <- truncated_fit(job, spectrum, nest, picard, if (tamed) 0L else ncomp, size)
  path <- list(ncomp = candidates, edf = candidates + length(job$scalars), score = score)
  estimate$tuning[c("ncomp", "tamed", "path")] <- list(ncomp, tamed, list2DF(path))
  estimate$passing <- if (tamed) Find(passes, seq_len(ncomp), right = TRUE)
  estimate
}

# The least-squares fit on the leading eigenfunctions, with what inference needs.
truncated_fit <- function(job, spectrum, nest, picard, ncomp, size) {
  kept <- seq_len(min(ncomp, nest$rank))
  basis <- cbind(job$scalar_basis, spectrum$basis[, kept, drop = FALSE])
  rss <- max(nest$yy - sum(nest$effects[kept]^2), 1e-16 * job$moments$yy)
  noise <- list(
    loss = new_loss(), variance = rss / max(size - ncol(basis), 1), size = size, clipped = 0
  )
  list(
    theta = drop(nested_theta(nest, spectrum$basis, ncomp)),
    tuning = list(
      gamma = Inf, edf = ncol(basis), term_edf = tabulate(spectrum$owner[kept], length(job$columns))
    ),
    state = c(noise, list(
      basis = basis, ridge = numeric(ncol(basis)), gram = gram_within(job$moments, basis),
      owner = c(numeric(length(job$scalars)), spectrum$owner[kept]),
      truncated = unfitted_parts(nest, spectrum$basis, length(kept)),
      picard = c(picard[c("coefficients", "se")], list(values = spectrum$values))
    ))
  )
}

# Warn of a tamed zero.
report_taming <- function(estimate) {
  if (estimate$tuning$tamed) {
    advice <- if (is.null(estimate$passing)) {
      "No smaller `ncomp` passes either: check that `spectrum` belongs to these data."
    } else {
      paste0("`ncomp = ", estimate$passing, "` would pass.")
    }
    warn(paste0(
      "The normal matrix fails the taming test at `ncomp = ", estimate$tuning$ncomp,
      "`, so the kernel is estimated as zero. ", advice
    ), class = "tamed")
  }
  estimate
}
