#' What a fit chose
#'
#' @param fit A fit from [flr()] or [learn_kernel()].
#' @param x The result of `tuning()`.
#' @param ... Not used.
#' @return A list of class `funkern_tuning`. Give it as `tune` to repeat every choice on other data.
#'
#'   * `lambda`: one for each kernel, that of its penalty of greatest weight. `NULL` for the tLSE.
#'   * `gamma`: the size at which residuals are clipped; `Inf` for least squares.
#'   * `ncomp`: the tLSE's dimension, else `NULL`.
#'   * `edf`: the effective degrees of freedom, the trace of the smoother, scalar terms included.
#'   * `ar`: the coefficients of the noise's autoregression; none for white noise.
#'   * `penalty_weights`: each penalty's share of the average; with several kernels, a list.
#'   * `tamed`: did the tLSE fail its test, and return zero?
#'   * `path`: a data frame of the candidates with their `edf` and `score`; lower is better.
#' @seealso [funkern-controls] for how the choices are made.
#' @examples
#' fit <- flr(fat ~ absorb, data = tecator_meat[1:150, ])
#' tuning(fit)
#' flr(fat ~ absorb, data = tecator_meat, tune = tuning(fit))
#' @export
tuning <- function(fit) {
  check_fit(fit, "fit")$tuning
}

#' @rdname tuning
#' @export
print.funkern_tuning <- function(x, ...) {
  shown <- Filter(length, unclass(x)[c("lambda", "ncomp", "gamma", "edf", "ar")])
  for (name in names(shown)) cat(format(name, width = 7L), signif(shown[[name]], 4L), "\n")
  if (x$tamed) cat("The estimate was tamed to zero.\n")
  weights <- if (is.list(x$penalty_weights)) x$penalty_weights else list(x$penalty_weights)
  for (k in which(lengths(weights) > 0L)) {
    share <- sort(weights[[k]][weights[[k]] > 0], decreasing = TRUE)
    cat(paste(c("Penalty weights", names(weights)[k]), collapse = " of "), ":\n", sep = "")
    cat(paste0("  ", formatC(share, 2L, format = "f"), "  ", names(share), "\n"), sep = "")
  }
  invisible(x)
}

#' The record of a fit's choices
#'
#' `choices` holds what `tune` needs beyond the documented fields.
#'
#' @param job List made by `new_job()`.
#' @param chosen List: the estimator's own choices.
#' @param ar Double vector.
#' @noRd
new_tuning <- function(job, chosen, ar) {
  controls <- job$controls[c("method", "spectrum", "measure", "tame", "outliers", "test_function")]
  tuning <- list(
    lambda = chosen$lambda, gamma = chosen$gamma, ncomp = chosen$ncomp, edf = chosen$edf, ar = ar,
    penalty_weights = chosen$penalty_weights, tamed = chosen$tamed %||% FALSE, path = chosen$path,
    term_edf = `names<-`(chosen$term_edf, kernel_names(job$model)),
    choices = c(chosen$choices, list(controls = controls))
  )
  `class<-`(tuning, "funkern_tuning")
}

#' The choices of a penalised fit
#'
#' @param job List made by `new_job()`.
#' @param estimate List: the final estimate.
#' @param efficient Number: gamma before any allowance for bias.
#' @noRd
penalised_tuning <- function(job, estimate, efficient) {
  names <- kernel_names(job$model)
  system <- estimate$system
  lambda <- term_edf <- weights <- terms <- NULL
  path <- job$controls$reused$path
  for (k in seq_along(names)) {
    part <- estimate$parts[[k]]
    lambda[k] <- part$choice$lambda[[which.max(part$choice$weight)]]
    term_edf[k] <- sum(system$leverage[system$owner == k])
    weights <- c(weights, list(part$choice$weight))
    terms <- c(terms, list(list(
      penalties = part$penalties, resolution = part$resolution,
      fixed = part$choice[c("weight", "lambda", "information")]
    )))
    if (is.null(job$controls$reused)) path <- extend_path(path, part$choice, names[k])
  }
  if (length(names) > 1L) names(lambda) <- names(weights) <- names
  list(
    lambda = lambda, penalty_weights = if (length(names) == 1L) weights[[1L]] else weights,
    gamma = estimate$noise$gamma, edf = system$edf, term_edf = term_edf, path = path,
    choices = list(
      terms = terms, calibration = estimate$calibration[c("gamma", "curvature", "shares")],
      efficient = efficient, multiple = estimate$multiple
    )
  )
}

#' Add to a table the paths of a kernel's penalties that have weight
#'
#' @param path Data frame or NULL.
#' @param choice List made by `choose_prior()`.
#' @param name String: the kernel's name.
#' @noRd
extend_path <- function(path, choice, name) {
  count <- dim(choice$grid)[1L]
  members <- seq_along(choice$weight)[choice$weight > 0]
  member <- rep(members, each = count)
  cell <- (member - 1L) * count + seq_len(count)
  allowed <- choice$values$score[cell] < Inf
  cell <- cell[allowed]
  columns <- list(
    term = c(path$term, rep.int(name, length(cell))),
    penalty = c(path$penalty, names(choice$weight)[member[allowed]]),
    lambda = c(path$lambda, choice$grid[cell] / choice$per_lambda),
    edf = c(path$edf, choice$values$edf[cell]), score = c(path$score, choice$values$score[cell])
  )
  new_frame(columns, length(columns$term))
}
