#' Measure a rate of convergence by simulation
#'
#' Simulates and fits `reps` data sets at each sample size, and fits a line to the log of the mean
#' error against the log of the size. Its slope estimates the exponent of the rate.
#'
#' The standard error measures the Monte Carlo error of the slope. It does not cover the distance
#' from the limit, which is large when few components are estimated or the grid is too coarse for
#' them.
#'
#' Replicates run on the workers of your [future::plan()], if you have set one. After [set.seed()]
#' the result is the same with or without workers. Interactive sessions show a progress bar.
#'
#' @param n Two or more different sample sizes.
#' @param simulate A function of the sample size that returns a simulation: [sim_operator()],
#'   [sim_flr()] or a function that calls one.
#' @param ... For `rate_study()`, further arguments of `simulate`, such as `beta` and `decay`. For
#'   `plot()`, graphical parameters.
#' @param fit A function of a simulation that returns a fit, or the estimated kernel as values on
#'   the truth's grid. The default is the tamed least squares estimator with the population spectrum
#'   and [optimal_ncomp()] components.
#' @param reps Whole number: the number of replicates at each size, at least 2.
#' @param error A function of the estimate's values and the simulation that returns one number, at
#'   least 0. The default is the squared \eqn{L^2(\rho)} distance from the truth.
#' @param exponent The theoretical slope, for comparison. For the default `error` it is that of
#'   [minimax_rate()] unless given.
#' @param x A rate study.
#' @return A list of class `funkern_rate_study`: the `slope`, its standard error `se`, the
#'   `intercept`, the theoretical `exponent` (`NA` if unknown), a `table` of the mean `error` and
#'   its `se` at each `n`, and the matrix of all `errors`, with a column per size.
#' @examples
#' study <- rate_study(c(16, 64, 256), sim_operator, beta = 1, sigma = 0.02, points = 64, reps = 10)
#' study
#' plot(study)
#' @export
rate_study <- function(n, simulate = sim_operator, ..., fit = NULL, reps = 50, error = NULL,
                       exponent = NULL) {
  check_required(n)
  n <- sort(unique(check_number(n, "n", 1, whole = TRUE, several = TRUE)))
  if (length(n) < 2L) {
    stop_input("n", "needs two or more different sample sizes.", "Give, for example, 2^(4:10).")
  }
  reps <- check_number(reps, "reps", 2, 1e6, whole = TRUE)
  if (!is.null(exponent)) exponent <- check_number(exponent, "exponent")
  plan <- list(
    simulate = simulate, fit = fit %||% minimax_fit, error = error %||% squared_kernel_error
  )
  for (arg in names(plan)) {
    if (!is.function(plan[[arg]])) {
      stop_input(arg, paste0("cannot be ", describe(plan[[arg]]), "."), "Give a function.")
    }
  }
  results <- run_replicates(n, reps, plan, list(...))
  errors <- matrix(results["error", ], reps, dimnames = list(NULL, n))
  if (is.null(exponent)) exponent <- if (is.null(error)) results[["exponent", 1L]] else NA_real_
  new_rate_study(n, errors, exponent)
}

#' Run all replicates, in rounds that each cover every size, so that progress is even
#'
#' @param n Doubles: the sizes.
#' @param reps Whole number.
#' @param plan List of the functions `simulate`, `fit` and `error`.
#' @param arguments List: further arguments of `simulate`.
#' @return Matrix with the results of `run_replicate()` as columns, by rising size.
#' @noRd
run_replicates <- function(n, reps, plan, arguments) {
  rounds <- lapply(tabulate(rep_len(1:10, reps), min(reps, 10)), function(m) rep(n, each = m))
  bar <- if (interactive()) utils::txtProgressBar(max = length(rounds), style = 3L, file = stderr())
  if (!is.null(bar)) on.exit(close(bar))
  results <- lapply(seq_along(rounds), function(i) {
    done <- spread(
      rounds[[i]], run_replicate, plan$simulate, plan$fit, plan$error, arguments,
      seed = TRUE
    )
    if (!is.null(bar)) utils::setTxtProgressBar(bar, i)
    done
  })
  do.call(cbind, do.call(c, results))[, order(unlist(rounds))]
}

#' One replicate's `error`, with the minimax `exponent` of its simulation
#'
#' @param size Number: the sample size.
#' @param simulate,fit,error Functions, as in `rate_study()`.
#' @inheritParams run_replicates
#' @noRd
run_replicate <- function(size, simulate, fit, error, arguments) {
  sim <- do.call(simulate, c(list(size), arguments), quote = TRUE)
  if (!inherits(sim, "funkern_simulation")) {
    stop_input(
      "simulate", paste0("returned ", describe(sim), "."),
      "Return the result of sim_operator() or sim_flr()."
    )
  }
  estimate <- estimated_kernel(fit(sim), sim$spectrum$grid)
  c(
    error = check_number(error(estimate, sim), "error(estimate, sim)", 0),
    exponent = minimax_exponent(sim$beta, sim$spectrum$decay)
  )
}

#' The kernel's values from what a study's `fit` returned
#'
#' @param fit A fit with one kernel, or anything that `one_function()` takes.
#' @param grid Increasing doubles.
#' @noRd
estimated_kernel <- function(fit, grid) {
  if (inherits(fit, "funkern_fit")) {
    kernel <- coef_curve(fit, level = NULL)
    fit <- new_curves(t(kernel$estimate), kernel$s)
  }
  one_function(fit, grid, "fit(sim)")
}

#' The estimator of the minimax theorem
#'
#' @param sim A `funkern_simulation`.
#' @noRd
minimax_fit <- function(sim) {
  ncomp <- optimal_ncomp(length(sim$mean), sim$beta, sigma = sim$sigma, spectrum = sim$spectrum)
  # A tamed zero is part of this estimator's risk, and no cause for a warning.
  suppressWarnings(classes = "funkern_warning_tamed", {
    if (is.null(sim$operator)) {
      flr(sim$x, sim$y, method = "tlse", ncomp = ncomp, spectrum = sim$spectrum)
    } else {
      learn_kernel(sim$u, sim$f, sim$operator,
        method = "tlse", ncomp = ncomp, spectrum = sim$spectrum, intercept = FALSE
      )
    }
  })
}

#' The squared L2(rho) distance from the truth
#'
#' @param estimate Doubles on the truth's grid.
#' @inheritParams minimax_fit
#' @noRd
squared_kernel_error <- function(estimate, sim) {
  sum(sim$spectrum$weights * sim$spectrum$density * (estimate - curve_values(sim$truth))^2)
}

#' Fit the slope. Its variance follows from that of each log mean, by the delta method
#'
#' @param n Doubles: the sizes.
#' @param errors Matrix with a column per size.
#' @param exponent Number or NA.
#' @noRd
new_rate_study <- function(n, errors, exponent) {
  means <- unname(colMeans(errors))
  if (any(means == 0)) {
    stop_input(
      "error", paste0("is 0 in every replicate at n = ", n[which.min(means)], ", so has no slope."),
      "Add noise, or use smaller sizes."
    )
  }
  se <- unname(apply(errors, 2L, sd)) / sqrt(nrow(errors))
  centred <- log(n) - mean(log(n))
  contrast <- centred / sum(centred^2)
  slope <- sum(contrast * log(means))
  study <- list(
    slope = slope, se = sqrt(sum((contrast * se / means)^2)),
    intercept = mean(log(means) - slope * log(n)), exponent = exponent,
    table = data.frame(n = n, error = means, se = se), errors = errors
  )
  structure(study, class = "funkern_rate_study")
}

#' @export
print.funkern_rate_study <- function(x, ...) {
  cat(sprintf("<rate study> %d replicates at each size\n", nrow(x$errors)))
  print(x$table, digits = 3L, row.names = FALSE)
  cat(
    sprintf("Slope: %.3f (standard error %.3f)\n", x$slope, x$se),
    if (!is.na(x$exponent)) sprintf("Theory: %.3f\n", x$exponent),
    sep = ""
  )
  invisible(x)
}

#' @rdname rate_study
#' @export
plot.funkern_rate_study <- function(x, ...) {
  n <- x$table$n
  error <- x$table$error
  margin <- exp(2 * x$table$se / error)
  slopes <- c(fitted = x$slope, theory = x$exponent[!is.na(x$exponent)])
  # Both lines pass through the centre of the points.
  lines <- exp(mean(log(error)) + outer(log(n) - mean(log(n)), slopes))
  colours <- line_colours(length(slopes))
  open_panel(list(
    x = range(n), y = range(error / margin, error * margin, lines), log = "xy",
    xlab = "Sample size", ylab = "Mean error"
  ), ...)
  graphics::matlines(n, lines, col = colours, lty = 1:2, lwd = 2)
  graphics::segments(n, error / margin, n, error * margin)
  graphics::points(n, error, pch = 19)
  graphics::legend(
    "topright", sprintf("%s, slope %.3f", names(slopes), slopes),
    col = colours, lty = 1:2, lwd = 2, bty = "n"
  )
  invisible(x)
}
