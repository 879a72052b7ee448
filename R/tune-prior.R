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
#' A part holds a kernel's `first` column; its `penalties` and `lambda`, or a `fixed` choice; its
#' `families` at a `resolution` that may grow to `finest`; and its unpenalised `null` space.
#'
#' @param job List made by `new_job()`.
#' @param earlier List of parts tuned under another filter, or NULL.
#' @noRd
start_parts <- function(job, earlier = NULL) {
  reused <- reused_terms(job)
  free <- job$scalar_basis
  parts <- list()
  for (term in seq_along(job$columns)) {
    range <- resolution_range(job, term)
    part <- reused[[term]] %||% earlier[[term]] %||%
      c(term_controls(job, term), list(resolution = range[1L]))
    part <- with_families(job, term, part)
    if (!is.null(part$fixed) && !identical(names(part$fixed$weight), prior_labels(part$families))) {
      stop_input(
        "tune", "is from a fit whose kernel had other candidate priors.",
        "Reuse the tuning of a fit of the same model, on a grid of about the same length."
      )
    }
    part$first <- job$columns[[term]][1L]
    part$finest <- if (is.null(part$penalties)) range[2L] else 0L
    part$null <- identified_null(job, term, part$families[[1L]]$null, free)
    if (!is.null(part$null)) free <- cbind(free, part$null)
    parts[[term]] <- part
  }
  check_enough_rows(job, ncol(free))
  parts
}

#' The names of the candidate priors
#'
#' @param families List made by `penalty_families()`.
#' @noRd
prior_labels <- function(families) {
  labels <- NULL
  for (family in families) labels <- c(labels, names(family$priors))
  labels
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

#' Give a kernel a dictionary of more cosines, and return its families
#'
#' @inheritParams fit_penalised
#' @param request List: the `term` and its `resolution`.
#' @noRd
refine_dictionary <- function(work, request) {
  part <- replace(work$parts[[request$term]], "resolution", as.integer(request$resolution))
  work$parts[[request$term]] <- with_families(work$job, request$term, part)
  work$parts[[request$term]]$families
}

#' Memory for a lone kernel's paths, which C fills for the first of the responses that share them
#'
#' @inheritParams fit_penalised
#' @param request List: its `length`.
#' @noRd
shared_paths <- function(work, request) {
  key <- sprintf("paths %d", work$parts[[1L]]$resolution)
  cache <- work$job$cache
  cache[[key]] <- cache[[key]] %||% numeric(request$length)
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
  link <- profile_out(job$moments, free)$link
  left <- .Call(ffi_eigen, gram_within(job$moments, null, link = link), serial_runtime())
  rounding <- 1e-14 * sum(crossprod(abs(null), sqrt(gram_diagonal(job$moments)))^2)
  null %*% left$vectors[, left$values > rounding, drop = FALSE]
}
