# The test that a dimension must pass, as a function of the dimension.
taming_test <- function(job, spectrum, nest) {
  known <- job$controls$spectrum
  if (needs_guard(job$controls)) {
    split_sample_test(job)
  } else if (job$controls$tame && !is.null(known)) {
    eigenvalue_test(nest$normal / job$sum_scale, spectrum$values, known$decay$type)
  } else {
    function(n) TRUE
  }
}

# The taming test of a `normal` matrix in the basis of eigenfunctions with these `values` and `type`
# of decay, as a function of the dimension. src/spectrum.h states it.
eigenvalue_test <- function(normal, values, type) {
  # Either test needs every diagonal entry above a quarter of the last eigenvalue.
  possible <- cummin(diagonal(normal)) > values / 4
  function(n) {
    isTRUE(possible[n]) &&
      .Call(ffi_tlse_passes, normal, values, n, type == "exponential", runtime())
  }
}

# Test the eigenpairs of one half of the data against the normal matrix of the other. Eigenpairs
# from the same data would always pass. Either half may supply them: directions that are mere
# sampling error fail both ways, whereas a leading eigenvalue that is large by chance fails one way
# only, and would otherwise bar every larger dimension.
split_sample_test <- function(job) {
  halves <- job$moments$halves
  if (dominates(halves[[2L]]$gram, halves[[1L]]$gram)) {
    return(function(n) TRUE)
  }
  halves <- lapply(halves, scale_gram, 2)
  either_test(
    cross_test(job, halves[[1L]], halves[[2L]]), cross_test(job, halves[[2L]], halves[[1L]])
  )
}

# Does one Gram matrix exceed a quarter of another, of full rank, in every direction? Then every
# dimension passes both tests, with no eigenvector computed.
dominates <- function(target, source) {
  if (is.null(target)) {
    return(FALSE)
  }
  seen <- diagonal(target) + diagonal(source) > 0
  is_definite <- function(x) {
    x <- if (all(seen)) x else x[seen, seen, drop = FALSE]
    .Call(ffi_tlse_passes, x, numeric(nrow(x)), nrow(x), FALSE, serial_runtime())
  }
  is_definite(target - source / 4) && is_definite(source)
}

# Pass when either test does. Lazy evaluation builds each only when it is first needed.
either_test <- function(first, second) function(n) first(n) || second(n)

# The test of one half's eigenpairs, the `source`, against the other's normal matrix.
cross_test <- function(job, source, target) {
  spectrum <- joint_spectrum(job, source)
  if (length(spectrum$values) == 0L) {
    return(function(n) FALSE)
  }
  normal <- gram_within(target, spectrum$basis, link = mean_link(target, job$model$intercept))
  eigenvalue_test(normal / job$sum_scale, spectrum$values, fit_decay(spectrum$values)$type)
}
