#' A kernel's penalties and candidate lambdas: its own, else the fit's
#'
#' @param job List made by `new_job()`.
#' @param term Integer: the kernel.
#' @noRd
term_controls <- function(job, term) {
  kernel <- job$model$kernels[[term]]
  lambda <- check_lambda(kernel$lambda) %||% job$controls$lambda
  penalties <- job$controls$penalty
  if (!is.null(kernel$penalty)) penalties <- check_penalties(kernel$penalty)
  list(penalties = penalties %||% if (!is.null(lambda)) list(pen_l2()), lambda = lambda)
}

#' The priors of all the kernels, before any tuning
#'
#' A part holds a kernel's `families`, and once tuned its `choice` and `basis`, whose coefficients
#' have a ridge of 1 in the least-squares objective.
#'
#' @param job List made by `new_job()`.
#' @param earlier List of parts tuned under another filter, or NULL.
#' @noRd
start_parts <- function(job, earlier = NULL) {
  reused <- reused_terms(job)
  free <- job$scalar_basis
  parts <- list()
  for (term in seq_along(job$columns)) {
    part <- reused[[term]] %||% earlier[[term]] %||%
      c(term_controls(job, term), list(resolution = resolution_range(job, term)[1L]))
    part <- with_families(job, term, part)
    part$null <- identified_null(job, term, part$families[[1L]]$null, free)
    if (!is.null(part$null)) free <- cbind(free, part$null)
    parts[[term]] <- part
  }
  check_enough_rows(job, ncol(free))
  parts
}

#' The kernels' choices that `tune` asks to reuse, or NULL
#'
#' @param job List made by `new_job()`.
#' @noRd
reused_terms <- function(job) {
  terms <- job$controls$reused$choices$terms
  if (!is.null(terms) && length(terms) != length(job$columns)) {
    stop_input(
      "tune", sprintf("is from a fit of %d kernels, not %d.", length(terms), length(job$columns)),
      "Reuse the tuning of a fit of the same model."
    )
  }
  terms
}

#' Set a part's families for its resolution
#'
#' @inheritParams term_controls
#' @param part List, as in `start_parts()`.
#' @noRd
with_families <- function(job, term, part) {
  key <- sprintf("families %d %d", term, part$resolution)
  job$cache[[key]] <- part$families <-
    job$cache[[key]] %||% penalty_families(job, term, part$penalties, part$resolution)
  part
}

#' The directions of a penalty's null space that the data determine
#'
#' @inheritParams term_controls
#' @param null Double matrix on the kernel's grid, or NULL.
#' @param free Double matrix: the unpenalised directions so far.
#' @return Double matrix with a row per column of the design, or NULL.
#' @noRd
identified_null <- function(job, term, null, free) {
  if (length(null) == 0L) {
    return(NULL)
  }
  null <- embed_basis(null, job$columns[[term]], job$width)
  explained <- tcrossprod(crossprod(null, profile_out(job$moments, free)$link))
  left <- .Call(ffi_eigen, gram_within(job$moments, null) - explained, serial_runtime())
  rounding <- 1e-14 * sum(crossprod(abs(null), sqrt(gram_diagonal(job$moments)))^2)
  null %*% left$vectors[, left$values > rounding, drop = FALSE]
}

#' One basis for the whole model
#'
#' @param job List made by `new_job()`.
#' @param parts List, as from `start_parts()`.
#' @param without Integer: a kernel whose penalised directions are left out.
#' @return List: the `basis`, and for each of its columns a `ridge` and the `owner`: a kernel's
#'   number, or 0.
#' @noRd
join_parts <- function(job, parts, without = 0L) {
  basis <- job$scalar_basis
  owner <- ridge <- numeric(length(job$scalars))
  for (term in seq_along(parts)) {
    null <- parts[[term]]$null
    penalised <- if (term != without) parts[[term]]$basis
    counts <- c(length(null) %/% job$width, length(penalised) %/% length(job$columns[[term]]))
    basis <- c(basis, null, numeric(job$width * counts[2L]))
    dim(basis) <- c(job$width, length(owner) + sum(counts))
    basis[job$columns[[term]], length(owner) + counts[1L] + seq_len(counts[2L])] <- penalised
    ridge <- c(ridge, rep.int(c(0, 1), counts))
    owner <- c(owner, rep.int(term, sum(counts)))
  }
  list(basis = basis, ridge = ridge, owner = owner)
}

#' Tune each kernel in turn, given the others
#'
#' @inheritParams join_parts
#' @param target List: `b` and `yy` of the response; its effective `size`; and `curvature`, the
#'   factor between the objective and its least-squares approximation.
#' @param criterion String.
#' @noRd
tune_parts <- function(job, parts, target, criterion = "auto") {
  for (term in seq_along(parts)) {
    repeat {
      part <- parts[[term]]
      part$choice <- choose_prior(job, parts, term, target, criterion)
      finer <- finer_resolution(job, term, part)
      if (finer == part$resolution) break
      parts[[term]] <- with_families(job, term, replace(part, "resolution", finer))
    }
    part$basis <- average_priors(part$families, part$choice, ridge_per_lambda(job, target))
    parts[[term]] <- part
  }
  parts
}

#' One prior that acts as the weighted average of the chosen ones
#'
#' Averaging covariances would let a rough prior of little weight undo the smoothing of the rest. So
#' within a family it is each coefficient's shrinkage that is averaged, as it is when fits are
#' averaged.
#'
#' @param families List made by `penalty_families()`.
#' @param choice List: each member's `weight` and `lambda`, and each coefficient's `information`,
#'   the lambda at which it is shrunk by half under a unit prior.
#' @param per_lambda Number: the ridge for a lambda of 1.
#' @return A root of the prior's covariance: a matrix with a row per grid point.
#' @noRd
average_priors <- function(families, choice, per_lambda) {
  basis <- .Call(ffi_average_priors, families, choice, per_lambda)
  if (ncol(basis) > nrow(basis)) semidefinite_root(tcrossprod(basis)) else basis
}

#' The weight and ridge of each of a kernel's candidate priors
#'
#' @inheritParams tune_parts
#' @param term Integer: the kernel.
#' @noRd
choose_prior <- function(job, parts, term, target, criterion) {
  part <- parts[[term]]
  if (!is.null(part$fixed)) {
    return(part$fixed)
  }
  per_lambda <- ridge_per_lambda(job, target)
  # A lone kernel's paths do not depend on the response, so they are factorised once.
  key <- sprintf("paths %d", part$resolution)
  set <- job$cache[[key]] %||%
    factorise_paths(job$moments, job$columns[[term]], part$families, join_parts(job, parts, term))
  if (length(parts) == 1L) job$cache[[key]] <- set
  choice <- choose_ridges(
    set, path_target(set, target, target$size), criterion,
    if (!is.null(part$lambda)) part$lambda * per_lambda,
    if (criterion == "cv") ridge_validator(job, parts, term, target)
  )
  c(choice, list(
    lambda = choice$ridge / per_lambda, information = set$information / per_lambda,
    per_lambda = per_lambda
  ))
}

#' The ridge of the least-squares problem that stands for a lambda of 1 in the objective
#'
#' @inheritParams tune_parts
#' @noRd
ridge_per_lambda <- function(job, target) 2 * job$sum_scale / target$curvature

#' More cosines, if the chosen priors come near to using them all
#'
#' @inheritParams with_families
#' @noRd
finer_resolution <- function(job, term, part) {
  if (!is.null(part$penalties) || !is.null(part$fixed)) {
    return(part$resolution)
  }
  crowded <- sum(part$choice$weight * part$choice$edf) > 0.45 * part$resolution
  wanted <- if (crowded) min(2L * part$resolution, resolution_range(job, term)[2L])
  max(wanted, part$resolution)
}
