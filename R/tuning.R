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
  structure(
    list(
      lambda = chosen$lambda, gamma = chosen$gamma, ncomp = chosen$ncomp, edf = chosen$edf, ar = ar,
      penalty_weights = chosen$penalty_weights, tamed = isTRUE(chosen$tamed), path = chosen$path,
      term_edf = setNames(chosen$term_edf, kernel_names(job$model)),
      choices = c(chosen$choices, list(controls = controls))
    ),
    class = "funkern_tuning"
  )
}

#' The choices of a penalised fit
#'
#' @param job List made by `new_job()`.
#' @param estimate List: the final estimate.
#' @param efficient Number: gamma before any allowance for bias.
#' @noRd
penalised_tuning <- function(job, estimate, efficient) {
  parts <- estimate$parts
  names <- kernel_names(job$model)
  lambda <- vapply(parts, function(part) part$choice$lambda[[which.max(part$choice$weight)]], 1)
  weights <- lapply(parts, function(part) part$choice$weight)
  system <- estimate$system
  list(
    lambda = if (length(parts) == 1L) lambda else setNames(lambda, names),
    penalty_weights = if (length(parts) == 1L) weights[[1L]] else setNames(weights, names),
    gamma = estimate$noise$gamma, edf = system$edf,
    term_edf = vapply(seq_along(parts), function(k) sum(system$leverage[system$owner == k]), 1),
    path = job$controls$reused$path %||%
      list2DF(Reduce(function(a, b) Map(c, a, b), Map(part_path, parts, names))),
    choices = list(
      terms = lapply(parts, function(part) {
        list(
          penalties = part$penalties, resolution = part$resolution,
          fixed = part$choice[c("weight", "lambda", "information")]
        )
      }),
      calibration = estimate$calibration[c("gamma", "curvature", "shares")], efficient = efficient,
      multiple = estimate$multiple
    )
  )
}

#' The paths of a kernel's penalties that have weight, as columns
#'
#' @param part List, as in `start_parts()`.
#' @param name String: the kernel's name.
#' @noRd
part_path <- function(part, name) {
  choice <- part$choice
  count <- nrow(choice$grid)
  kept <- which(rep(choice$weight > 0, each = count) & choice$values$score < Inf)
  list(
    term = rep.int(name, length(kept)), penalty = names(choice$weight)[(kept - 1L) %/% count + 1L],
    lambda = choice$grid[kept] / choice$per_lambda, edf = choice$values$edf[kept],
    score = choice$values$score[kept]
  )
}
