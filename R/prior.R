# A set of priors that share a `basis` for the kernel's values, and so one projection of the data. A
# vector stands for a diagonal basis. Each of the named `priors` holds the standard deviations of
# the leading coefficients; by default there is one, named `label`, under which they are white
# noise. Each has the prior `odds`. A lone penalty may leave a `null` space free.
new_prior_set <- function(basis, priors = NULL, label = NULL, odds = 1, null = NULL) {
  size <- if (is.matrix(basis)) ncol(basis) else length(basis)
  priors <- priors %||% `names<-`(list(rep.int(1, size)), label)
  list(basis = basis, priors = priors, odds = odds, null = null)
}

# All the priors of some sets, in order.
set_priors <- function(sets) do.call(c, lapply(sets, `[[`, "priors"))

# The number of the set that each of those is in.
prior_owners <- function(sets) rep.int(seq_along(sets), lengths(lapply(sets, `[[`, "priors")))

# B' x, and the leading columns of B times x. A vector x in the second stands for a diagonal matrix.
basis_cross <- function(basis, x) {
  if (is.matrix(basis)) fast_cross(basis, x) else basis * x
}

basis_times <- function(basis, x) {
  leading <- seq_len(NROW(x))
  if (!is.matrix(basis)) {
    x <- if (is.matrix(x)) x else diag(x, length(x))
    return(embed_basis(basis[leading] * x, leading, length(basis)))
  }
  if (length(leading) < ncol(basis)) basis <- basis[, leading, drop = FALSE]
  if (is.matrix(x)) fast_times(basis, x) else scale_columns(basis, x)
}
