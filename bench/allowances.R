# What each part of the bands' covariance is worth. From the repository's root:
#
#   Rscript bench/allowances.R [replicates]
#
# Each line leaves one part out. It gives the coverage of the pointwise band, the simultaneous band
# and an integral, in percent by kind of problem, and the change in the two bands' widths.

library(funkern)
for (file in c("peers", "problems", "problems-fresh", "problems-shapes")) {
  source(file.path("bench", paste0(file, ".R")))
}

# Each problem is a function that gives a `fit` and the `truth`.
slope_problem <- function(design, noise) {
  force(design)
  function() {
    sample <- scalar_problem(design, noise)
    weights <- trapezoid(design$grid)
    truth <- design$signal(diag(length(weights))) / weights
    list(fit = flr(curves(sample$x, design$grid), sample$y), truth = truth)
  }
}

lag_problem <- function(shape) {
  force(shape)
  function() {
    problem <- shape_problem(shape, sample(c(0.3, 0.9), 1))
    list(fit = learn_kernel(problem$u, problem$f, op_lag(0:60)), truth = problem$truth)
  }
}

# A nonlocal operator barely sees its kernel near zero.
operator_kernels <- c(operator_kernels, fresh_kernels)
nonlocal_problem <- function(kernel) {
  force(kernel)
  function() {
    cell <- list(operator = "nonlocal", input = "matern", kernel = kernel, noise = "normal")
    problem <- operator_problem(cell, 12)
    data <- lapply(problem[c("u", "f")], curves, input_grid)
    list(fit = learn_kernel(data$u, data$f, op_nonlocal(1)), truth = problem$truth)
  }
}

kinds <- list(
  slopes = lapply(fresh_designs, slope_problem, fresh_noises$normal),
  weak = lapply(fresh_designs, slope_problem, fresh_noises$faint_signal),
  skewed = lapply(fresh_designs, slope_problem, fresh_noises$weibull_by_level),
  lags = lapply(second_shapes, lag_problem),
  nonlocal = lapply(c(names(fresh_kernels), "decay"), nonlocal_problem),
  steps = rep(list(slope_problem(first_designs$steps, first_noises$normal)), 3)
)
left_out <- c(
  "nothing", "penalty", "spread", "found", "shapes", "clipping", "possible", "rivals", "faint"
)

# One replicate: a row for each part that is left out.
measure <- function(problem) {
  drawn <- problem()
  fit <- funkern:::with_inference(drawn$fit)
  parts <- funkern:::error_parts(fit)
  weights <- fit$design$model$kernels[[1]]$domain$weights
  covers <- function(table, truth) table$lower <= truth & truth <= table$upper
  t(vapply(left_out, function(name) {
    fit$inference[names(parts)] <- lapply(parts, function(x) do.call(cbind, x[names(x) != name]))
    band <- coef_curve(fit)
    whole <- coef_curve(fit, band = "simultaneous")
    c(
      pointwise = mean(covers(band, drawn$truth)), simultaneous = all(covers(whole, drawn$truth)),
      integral = covers(kernel_effect(fit), sum(weights * drawn$truth)),
      pointwise_width = log(mean(band$upper - band$lower)),
      simultaneous_width = log(mean(whole$upper - whole$lower))
    )
  }, numeric(5)))
}

replicates <- as.integer(c(commandArgs(trailingOnly = TRUE), 40)[1])
set.seed(1)
means <- simplify2array(lapply(kinds, function(problems) {
  results <- suppressWarnings(lapply(rep(problems, replicates), measure))
  rowMeans(simplify2array(results), dims = 2, na.rm = TRUE)
}))
for (name in c("pointwise", "simultaneous", "integral")) {
  cat("\n", name, "\n", sep = "")
  print(round(100 * means[, name, ]))
}
widths <- rowMeans(means[, 4:5, ], dims = 2)
print(round(100 * expm1(sweep(widths, 2, widths["nothing", ]))))
