# The Tikhonov paths of a kernel's candidate priors. One reduction of a prior's
# Gram matrix gives every criterion at O(rank) for each ridge.

# For each prior of some `sets`, in a problem from `local_problems()`: its deviations `priors`, its
# set `of_set`, its reduction in `factors` and its `trace`; and each set's `gram` matrix.
# They follow any earlier `paths`. Such later priors may lie wholly where the curves are faint, so
# their traces count a tenth of the Gram matrix's diagonal too, which sets its rounding error.
factorise_paths <- function(local, sets, paths = list()) {
  own <- if (length(paths) && length(sets)) gram_diagonal(local$moments)[local$columns] / 10
  grams <- factors <- vector("list", length(sets))
  trace <- paths$trace
  for (k in seq_along(sets)) {
    basis <- sets[[k]]$basis
    grams[[k]] <- gram_within(local$moments, basis, local$columns, local$link)
    factors[[k]] <- .Call(ffi_factorise_paths, grams[[k]], sets[[k]]$priors, serial_runtime())
    squares <- diagonal(grams[[k]]) + row_squares(basis_cross(basis, local$link))
    if (!is.null(own)) squares <- squares + drop(basis_cross(basis^2, own))
    for (x in sets[[k]]$priors) trace <- c(trace, sum(x * x * squares[seq_along(x)]) + 1e-290)
  }
  list(
    sets = c(paths$sets, sets), gram = c(paths$gram, grams), trace = trace,
    factors = do.call(c, c(list(paths$factors), factors)),
    priors = c(paths$priors, set_priors(sets)),
    of_set = c(paths$of_set, length(paths$sets) + rep.int(seq_along(sets), lengths(factors)))
  )
}

# The information on each coefficient of one path.
path_information <- function(paths, m) {
  paths$priors[[m]]^2 * diagonal(paths$gram[[paths$of_set[m]]])[seq_along(paths$priors[[m]])]
}

# Values at `ridges`, a matrix with a column per path: the `edf`; the `penalised` sum of squares;
# the squared `norm` and the `rss`, if asked for; and the `score`, which is minus twice the
# restricted log likelihood. A fit that interpolates says nothing of the noise, and scores Inf
# unless it has the last ridge.
path_values <- function(local, paths, ridges, norms = FALSE) {
  values <- .Call(ffi_path_values, paths, local$b, ridges, norms, serial_runtime())
  rounding <- max(1e-15 * local$whole_yy, 1e-290)
  dof <- max(local$size - local$free, 2)
  # A loss's expansion may promise to explain more than there is, far from where it was made.
  left <- pmax.int(local$yy - values$explained, 0)
  values$penalised <- pmax.int(left, rounding, local$least %||% 0)
  values$score <- values$log_det + dof * log(values$penalised)
  # At its bound the variance is known. Profiling it further would reward separating the cases.
  if (!is.null(local$least)) values$score <- values$score + dof * (left / values$penalised - 1)
  if (max(values$edf) > dof - 1) {
    values$score[values$edf > dof - 1 & row(ridges) < nrow(ridges)] <- Inf
  }
  if (norms) {
    values$rss <- `dim<-`(pmax.int(values$penalised - ridges * values$norm, rounding), dim(ridges))
  }
  values
}
