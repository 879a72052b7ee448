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
  check_required(fit)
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
#' @inheritParams fit_penalised
#' @param result List from C.
#' @noRd
penalised_tuning <- function(work, result) {
  kernels <- kernel_names(work$job$model)
  estimate <- result$estimate
  lambda <- term_edf <- weights <- terms <- path <- NULL
  for (k in seq_along(kernels)) {
    part <- work$parts[[k]]
    choice <- result$choices[[k]]
    labels <- names(choice$weight) <- prior_labels(part$families)
    lambda[k] <- choice$lambda[[which.max(choice$weight)]]
    term_edf[k] <- sum(estimate$leverage[estimate$owner == k])
    weights <- c(weights, list(choice$weight))
    fixed <- choice[c("weight", "lambda", "information")]
    terms[[k]] <- list(penalties = part$penalties, resolution = part$resolution, fixed = fixed)
    shown <- choice$path
    shown <- c(
      list(term = rep.int(kernels[k], length(shown$member)), penalty = labels[shown$member]),
      shown[c("lambda", "edf", "score")]
    )
    path <- if (k == 1L) shown else Map(c, path, shown)
  }
  if (length(kernels) > 1L) names(lambda) <- names(weights) <- kernels
  list(
    lambda = lambda, penalty_weights = if (length(kernels) == 1L) weights[[1L]] else weights,
    gamma = estimate$gamma, edf = estimate$edf, term_edf = term_edf,
    path = work$job$controls$reused$path %||% new_frame(path, length(path$term)),
    choices = list(
      terms = terms, calibration = result$calibration[c("gamma", "curvature", "shares")],
      efficient = result$efficient, multiple = result$multiple
    )
  )
}
