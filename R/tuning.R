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
#'   * `ar`: the coefficients of the noise's autoregression; none for white noise. They sum to 1
#'     if the noise is a random walk.
#'   * `drift`: the mean step of such a walk, else `NULL`.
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
  check_fit(kernel_fit(fit), "fit")$tuning
}

#' @rdname tuning
#' @export
print.funkern_tuning <- function(x, ...) {
  shown <- Filter(length, unclass(x)[c("lambda", "ncomp", "gamma", "edf", "ar", "drift")])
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

# The record of a fit's choices. Its `choices` hold what `tune` needs beyond the documented fields.
new_tuning <- function(job, chosen) {
  controls <- job$controls[c("method", "spectrum", "measure", "tame", "outliers", "test_function")]
  tuning <- list(
    lambda = chosen$lambda, gamma = chosen$gamma, ncomp = chosen$ncomp, edf = chosen$edf,
    ar = job$ar, drift = chosen$drift, penalty_weights = chosen$penalty_weights,
    tamed = chosen$tamed %||% FALSE,
    path = chosen$path, term_edf = `names<-`(chosen$term_edf, kernel_names(job$model)),
    choices = c(chosen$choices, list(controls = controls, screens = screens(job$controls)))
  )
  `class<-`(tuning, "funkern_tuning")
}

# What `new_fit()` takes of a penalised estimate: `theta`, the `tuning` and the `state`.
penalised_result <- function(job, estimate) {
  system <- estimate$system
  calibration <- estimate$calibration
  kernels <- kernel_names(job$model)
  terms <- estimate$terms
  if (length(kernels) > 1L) names(terms) <- kernels
  weights <- lapply(terms, function(term) term$choice$weight)
  tuning <- list(
    lambda = vapply(terms, function(term) {
      fitted_lambdas(term$choice)[[which.max(term$choice$weight)]]
    }, 1),
    penalty_weights = if (length(kernels) == 1L) weights[[1L]] else weights,
    gamma = estimate$loss$gamma, edf = estimate$edf,
    term_edf = kernel_edf(job, estimate),
    path = job$controls$reused$path %||% path_table(estimate$terms, kernels),
    choices = list(
      terms = Map(kept_choices, estimate$terms, as.list(job$view$design$nodes)[seq_along(terms)]),
      calibration = calibration[c("gamma", "curvature", "shares")],
      family = job$controls$family, loss = job$view$settings$anchor$loss,
      efficient = job$gammas[1L] %||% job[["unequal"]] %||% estimate$loss$gamma
    )
  )
  state <- c(
    system[c("basis", "ridge", "owner", "gram")],
    estimate[c("loss", "variance", "size", "clipped")],
    list(minimiser = estimate$theta, calibration = calibration, doubts = estimate$doubts)
  )
  moved <- if (is.null(calibration)) 0 * estimate$theta else drop(system$basis %*% calibration$move)
  # A bias that all the rows share is no reason to move the levels.
  moved[system$levels$places] <- 0
  state <- with_random_state(state, job, estimate)
  list(theta = estimate$theta + moved, tuning = tuning, state = state)
}

# What a later fit needs of a kernel's tuning.
kept_choices <- function(term, nodes = NULL) {
  kept <- term[c("penalties", "resolution", "strained", "white", "learnt", "choice")]
  kept$nodes <- nodes
  kept$common <- if (!is.null(term$common)) kept_choices(term$common)
  kept
}

# The allowed points on the paths of the priors that have weight.
path_table <- function(terms, kernels) {
  parts <- Map(function(term, kernel) {
    path <- term$path %||% no_path
    weight <- term$choice$weight[col(path$ridge)]
    shown <- weight > 0 & is.finite(path$score)
    list(
      term = rep.int(kernel, sum(shown)), penalty = as.character(names(weight))[shown],
      lambda = path$ridge[shown] / path$per_lambda, edf = path$edf[shown], score = path$score[shown]
    )
  }, terms, kernels)
  list2DF(if (length(parts)) do.call(Map, c(list(c), parts)) else list())
}

no_path <- list(ridge = matrix(0, 0L, 0L), per_lambda = 1, edf = double(), score = double())
