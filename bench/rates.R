# The rates of both papers, measured on the installed package. From the repository's root:
#
#   Rscript bench/rates.R [tlse] [fields] [huber] [--replicates=N]
#
# Prints the tables of docs/benchmarks.md, with "MISSED" beside any figure that misses its target.

library(funkern)

#' Errors of several kinds, as an array of kinds by replicates by sizes
#'
#' @param sizes Numbers: the sample sizes.
#' @param replicates Integer.
#' @param errors Function of a size that returns one replicate's named errors.
replicate_sizes <- function(sizes, replicates, errors) {
  set.seed(1)
  sapply(sizes, function(size) replicate(replicates, errors(size)), simplify = "array")
}

#' The slope of the log mean error against the log size
#'
#' @param errors Matrix of replicates by sizes.
#' @inheritParams replicate_sizes
log_slope <- function(errors, sizes) coef(lm(log(colMeans(errors)) ~ log(sizes)))[[2]]

#' A figure, marked if it misses its target
#'
#' @param value Number.
#' @param met Flag.
#' @param digits Integer.
marked <- function(value, met, digits = 3) {
  paste0(formatC(value, digits, format = "f"), if (!met) " MISSED")
}

#' Print a data frame as a Markdown table
#'
#' @param table Data frame.
print_markdown <- function(table) {
  rows <- rbind(names(table), "---", as.matrix(format(table, justify = "none", trim = TRUE)))
  cat(paste("|", apply(rows, 1, paste, collapse = " | "), "|"), "", sep = "\n")
}

#' A fit's kernel on its grid
#'
#' @param fit A fit with one kernel.
#' @param sim Its simulation.
kernel_values <- function(fit, sim) tail(coef(fit), length(sim$spectrum$grid))

#' Squared L2(rho) errors of the columns of a matrix
#'
#' @param estimates Matrix or vector of kernel values.
#' @inheritParams kernel_values
squared_errors <- function(estimates, sim) {
  mass <- sim$spectrum$weights * sim$spectrum$density
  c(crossprod(mass, (estimates - c(as.matrix(sim$truth)))^2))
}

#' Errors of least squares on the first 1, 2, ... eigenfunctions, in plain R
#'
#' @param equations From `normal_equations()`.
#' @param spectrum A spectrum.
#' @inheritParams kernel_values
fixed_errors <- function(equations, spectrum, sim) {
  basis <- t(as.matrix(spectrum$functions))[, seq_len(min(48, length(spectrum$values)))]
  root <- chol(crossprod(basis, equations$A %*% basis))
  effects <- c(backsolve(root, crossprod(basis, equations$b), transpose = TRUE))
  squared_errors(basis %*% backsolve(root, effects * upper.tri(root, diag = TRUE)), sim)
}

#' One replicate's errors: the paper's n, the tuned n with each spectrum, and every fixed n
#'
#' @param size Number.
#' @param case List: `example`, `decay`, `r`, `beta`, `sigma` and `noise`.
tlse_errors <- function(size, case) {
  sim <- do.call(sim_operator, c(size, case))
  equations <- normal_equations(sim$u, sim$f, sim$operator)
  error <- function(...) {
    fit <- learn_kernel(equations, method = "tlse", intercept = FALSE, ...)
    squared_errors(kernel_values(fit, sim), sim)
  }
  ncomp <- optimal_ncomp(size, sim$beta, sigma = sim$sigma, spectrum = sim$spectrum)
  c(
    paper = error(spectrum = sim$spectrum, ncomp = ncomp),
    known = error(spectrum = sim$spectrum), sample = error(),
    fixed_known = fixed_errors(equations, sim$spectrum, sim),
    fixed_sample = fixed_errors(equations, normal_spectrum(equations), sim)
  )
}

#' One row of the tLSE's table
#'
#' @inheritParams tlse_errors
#' @inheritParams replicate_sizes
tlse_row <- function(case, replicates, sizes = round(2^seq(5, 11, by = 0.5))) {
  errors <- replicate_sizes(sizes, replicates, function(size) tlse_errors(size, case))
  theory <- minimax_rate(case$beta, case$r, case$decay)$exponent
  slope <- function(kind, tolerance) {
    value <- log_slope(errors[kind, , ], sizes)
    marked(value, abs(value - theory) <= tolerance)
  }
  tuned <- function(kind) {
    fixed <- errors[startsWith(rownames(errors), paste0("fixed_", kind)), , ]
    best <- apply(apply(fixed, c(1, 3), mean), 2, min)
    ratios <- sweep(errors[kind, , ], 2, best, "/")
    worst <- max(colMeans(ratios))
    tail <- quantile(ratios, 0.99)
    setNames(
      list(
        slope(kind, 0.08), marked(worst, worst <= 1.3, 2),
        marked(tail, tail <= c(polynomial = 6, exponential = 10)[[case$decay]], 1)
      ),
      paste(kind, c("slope", "mean", "99%"))
    )
  }
  list2DF(c(
    case[c("example", "decay", "beta", "sigma")],
    theory = marked(theory, TRUE), "paper's n" = slope("paper", 0.05),
    tuned("known"), tuned("sample")
  ))
}

tlse_cases <- expand.grid(
  beta = 1:2, decay = c("polynomial", "exponential"),
  example = c("convolution", "nonlocal", "aggregation"), stringsAsFactors = FALSE
)
tlse_cases$r <- ifelse(tlse_cases$decay == "polynomial", 1, 0.25)
# The noise keeps n large enough that rounding it matters little, and well inside the spectrum.
tlse_cases$sigma <- rep(c(0.01, 0.05, 0.01, 0.05, 0.3, 0.3), each = 2)
tlse_cases$noise <- ifelse(tlse_cases$beta == 1, "gaussian", "logistic")

# A first-order Sobolev kernel. Its eigenfunctions are the cosines of sim_flr(), with eigenvalues 1
# and (k - 1)^-2, so that with curves of eigenvalues k^-2 the product decays as k^-4.
cosine_kernel <- function(s, t) 1 + pi^2 * (1 / 3 - pmax(s, t) + (s^2 + t^2) / 2)

huber_settings <- list(
  L2 = list(penalty = pen_l2(), capacity = 1 / 2, beta = function(source) 2 * source),
  RKHS = list(
    penalty = pen_rkhs(cosine_kernel), capacity = 1 / 4, beta = function(source) 1 + 4 * source
  )
)

#' One replicate's prediction and estimation errors, as norms
#'
#' @param size Number.
#' @param case List: `setting`, `source`, `noise` and `kappa`.
huber_errors <- function(size, case) {
  setting <- huber_settings[[case$setting]]
  sim <- sim_flr(size, setting$beta(case$source), noise = case$noise, df = 1.6, points = 51)
  rates <- huber_rates(size, case$kappa, case$source, setting$capacity)
  # The paper leaves the constants free. With 1, the ridge swamps all but the first eigenvalue.
  lambda <- rates$lambda / 20
  fit <- flr(sim$x, sim$y, penalty = setting$penalty, lambda = lambda, gamma = rates$gamma)
  miss <- kernel_values(fit, sim) - c(as.matrix(sim$truth))
  grid <- sim$spectrum$grid
  theta <- as.matrix(sim$spectrum$functions) %*% (sim$spectrum$weights * miss)
  sqrt(c(
    prediction = sum(sim$spectrum$values * theta^2),
    estimation = switch(case$setting,
      L2 = sum(sim$spectrum$weights * miss^2),
      RKHS = sum(miss * solve(outer(grid, grid, cosine_kernel), miss))
    )
  ))
}

#' One row of the Huber estimator's table
#'
#' @inheritParams huber_errors
#' @inheritParams replicate_sizes
huber_row <- function(case, replicates, sizes = 2^c(7, 9, 11, 13)) {
  errors <- replicate_sizes(sizes, replicates, function(size) huber_errors(size, case))
  capacity <- huber_settings[[case$setting]]$capacity
  exponents <- huber_rates(1, case$kappa, case$source, capacity)$exponents
  slopes <- function(kind) {
    slope <- log_slope(errors[kind, , ], sizes)
    setNames(
      list(marked(exponents[[kind]], TRUE), marked(slope, slope <= exponents[[kind]] + 0.05)),
      paste(kind, c("theory", "slope"))
    )
  }
  list2DF(c(case, slopes("prediction"), slopes("estimation")))
}

huber_cases <- expand.grid(
  noise = c("normal", "unequal", "t", "pareto"), source = c(0.25, 0.5), setting = c("L2", "RKHS"),
  stringsAsFactors = FALSE
)[3:1]
huber_cases$kappa <- ifelse(huber_cases$noise %in% c("t", "pareto"), 0.5, 1)

#' One row of the table for fields of 64 by 64: the slopes with the paper's n and the tuned one
#'
#' @inheritParams tlse_row
fields_row <- function(case, replicates, sizes = 2^c(1, 3, 5, 7)) {
  errors <- replicate_sizes(sizes, replicates, function(size) {
    tlse_errors(size, c(case, dimension = 2))[c("paper", "known", "sample")]
  })
  theory <- minimax_rate(case$beta, case$r, case$decay)$exponent
  slopes <- apply(errors, 1, log_slope, sizes)
  list2DF(c(
    case[c("example", "decay", "beta", "sigma")],
    theory = marked(theory, TRUE), Map(marked, slopes, abs(slopes - theory) <= 0.07)
  ))
}

fields_cases <- tlse_cases[c(1, 4, 5, 8, 9, 12), ]
# With 32 eigenvalues, n must stay under about 12 for the bias to follow its law.
fields_cases$sigma <- c(0.1, 0.1, 0.3, 0.1, 0.01, 0.0002)

sections <- list(
  tlse = list(cases = tlse_cases, row = tlse_row, replicates = 40),
  fields = list(cases = fields_cases, row = fields_row, replicates = 20),
  huber = list(cases = huber_cases, row = huber_row, replicates = 80)
)
arguments <- commandArgs(trailingOnly = TRUE)
option <- startsWith(arguments, "--replicates=")
chosen <- if (any(!option)) arguments[!option] else names(sections)
for (section in sections[match.arg(chosen, names(sections), several.ok = TRUE)]) {
  replicates <- as.integer(c(sub(".*=", "", arguments[option]), section$replicates)[1])
  cases <- split(section$cases, seq_len(nrow(section$cases)))
  print_markdown(do.call(rbind, lapply(cases, function(x) section$row(as.list(x), replicates))))
}
