# Operators on fields, beside the peer that makes its columns by FFT. From the repository's root:
#
#   Rscript bench/fields.R [accuracy] [fresh] [coverage] [rate] [speed] [memory] [--replicates=N]
#
# Prints the tables of docs/benchmarks.md. The default is all of them. Agreement with slow sums,
# closed forms and dense solves is in tests/testthat/test-*-fields.R.

library(funkern)
for (file in c("peers", "problems", "problems-fields", "timing")) {
  source(file.path("bench", paste0(file, ".R")))
}
arguments <- commandArgs(trailingOnly = TRUE)
replicates <- function(default) {
  c(as.integer(sub(".*=", "", grep("^--replicates=", arguments, value = TRUE))), default)[1]
}
kinds <- c("convolution", "nonlocal", "aggregation")
fit_fields <- function(problem, ...) learn_kernel(problem$u, problem$f, problem$operator, ...)

# The mean of `measure(problem, cell)` in each of some `cells`. Replicates share their inputs.
over_cells <- function(cells, kernels, count, measure) {
  set.seed(1)
  cells <- expand.grid(c(cells, list(kernel = names(kernels))), stringsAsFactors = FALSE)
  inputs <- split(cells, cells[c("kind", "input", "radius", "dimension")], drop = TRUE)
  do.call(rbind, lapply(unname(inputs), function(cells) {
    shape <- if (cells$dimension[1] == 2) c(64, 64) else c(48, 48, 48)
    given <- field_problem(cells$kind[1], cells$input[1], cells$radius[1], 4, shape)
    means <- lapply(split(cells, seq_len(nrow(cells))), function(cell) {
      draw <- function() with_outputs(given, kernels[[cell$kernel]], cell$noise)
      rowMeans(replicate(count, measure(draw(), cell)))
    })
    cbind(cells, do.call(rbind, means))
  }))
}

# The logarithms of the squared L2(rho) errors.
log_errors <- function(problem, cell) {
  estimates <- cbind(
    ours = coef_curve(fit_fields(problem), level = NULL)$estimate,
    peer = peer_dense(problem$design, unlist(problem$f), problem$grid)
  )
  log(colSums(problem$rho * (estimates - problem$truth)^2))
}

print_ratios <- function(cells, by) {
  for (name in by) {
    print(round(exp(tapply(cells$peer - cells$ours, cells[c(name, "noise")], mean)), 1))
  }
  cat("The peer wins", sum(cells$peer < cells$ours), "of", nrow(cells), "cells; least ratio")
  cat("", round(exp(min(cells$peer - cells$ours)), 2), "\n")
}

accuracy <- function() {
  cat("The peer's squared error over ours. Targets: 1.8 under normal noise, 3 under t(2.5).\n")
  cells <- list(kind = kinds, input = c("matern", "gaussian"), radius = c(10, 20), dimension = 2)
  cells$noise <- c("normal", "t2.5", "exponential")
  print_ratios(over_cells(cells, operator_kernels, replicates(5), log_errors), c("kind", "kernel"))
  cells <- list(kind = kinds, input = "matern", radius = 10, dimension = 3)
  cells$noise <- c("normal", "t2.5")
  print_ratios(over_cells(cells, operator_kernels, 1, log_errors), "dimension")
}

fresh <- function() {
  cells <- list(kind = kinds, input = c("rough", "smooth"), radius = c(12, 16), dimension = 2)
  cells$noise <- c("normal", "t2.5", "exponential")
  print_ratios(over_cells(cells, fresh_kernels, replicates(5), log_errors), c("kind", "kernel"))
}

# Whether the bands hold the kernel, and the interval of a field that has no effect holds zero.
coverages <- function(problem, cell) {
  z <- as_fields(gaussian_fields(length(problem$u), dim(problem$u[[1]]), field_inputs$matern))
  fit <- fit_fields(problem, method = cell$method, covariates = ~z, data = list(z = z))
  band <- coef_curve(fit)
  holds <- band$lower <= problem$truth & problem$truth <= band$upper
  100 * c(pointwise = mean(holds[problem$rho > 0]), scalar = prod(confint(fit)["z", ]) < 0)
}

coverage <- function() {
  cat("Coverage of 95% intervals. Target: 92 to 99 for the pointwise band.\n")
  cells <- list(kind = kinds, input = "matern", radius = 15, dimension = 2, method = "huber")
  cells$noise <- names(field_noises)
  found <- over_cells(cells, c(operator_kernels, fresh_kernels), replicates(10), coverages)
  for (name in c("kind", "kernel")) {
    print(round(tapply(found$pointwise, found[c(name, "noise")], mean), 1))
  }
  print(round(tapply(found$scalar, found["noise"], mean), 1))
  cells[c("method", "noise")] <- list(c("tikhonov", "tlse"), c("normal", "exponential"))
  found <- over_cells(cells, c(operator_kernels, fresh_kernels), replicates(10) %/% 2, coverages)
  print(round(tapply(found$pointwise, found[c("method", "noise")], mean), 1))

  cat("Rejections of a zero kernel at the 5% level, in percent.\n")
  cells[c("method", "noise")] <- list("huber", names(field_noises))
  found <- over_cells(cells, list(zero = identity), 4 * replicates(10), function(problem, cell) {
    problem$f <- as_fields(field_noises[[cell$noise]](4, c(64, 64)))
    p <- anova(fit_fields(problem))["u", "p.value"]
    c(rejected = 100 * (p < 0.05), p = p)
  })
  print(round(tapply(found$rejected, found["noise"], mean), 1))
}

rate <- function() system2(file.path(R.home("bin"), "Rscript"), c("bench/rates.R", "fields"))

speed <- function() {
  cat("Seconds, and the peer's time over ours. Target: 3.\n")
  set.seed(1)
  cases <- list(list(10, 20, c(128, 128)), list(20, 20, c(128, 128)), list(10, 4, c(48, 48, 48)))
  for (kind in kinds) {
    for (case in cases) {
      problem <- field_problem(kind, "matern", case[[1]], case[[2]], case[[3]])
      problem <- replace(with_outputs(problem, operator_kernels$sine, "normal"), "design", NULL)
      times <- race(list(function() fit_fields(problem), function() peer_fft(problem)), 0)
      cat(sprintf(
        "%-11s radius %d, %2d of %-12s ours %.3f peer %.3f ratio %.1f\n", kind, case[[1]],
        case[[2]], paste(case[[3]], collapse = " x "), times[1], times[2], times[2] / times[1]
      ))
    }
  }
}

memory <- function() {
  cat("R's peak heap, data included, over the size of the input and output. Target: 4.\n")
  set.seed(1)
  u <- as_fields(gaussian_fields(100, c(512, 512), field_inputs$matern), list(1:512, 1:512))
  operator <- op_convolution(radius = 20, boundary = "periodic")
  f <- apply_operator(operator, u, function(s) sin(pi * s / 10))
  for (i in seq_along(f)) f[[i]] <- f[[i]] + 10 * stats::rnorm(512^2)
  size <- 2 * 100 * 512^2
  before <- replicate(10, gc(reset = TRUE)["Vcells", "used"])[10] - size
  peak <- function(what) cat(what, round((gc()["Vcells", "max used"] - before) / size, 2), "\n")
  fit <- learn_kernel(u, f, operator)
  peak("fit")
  coef_curve(fit)
  peak("and its band")
}

sections <- c("accuracy", "fresh", "coverage", "rate", "speed", "memory")
if (any(arguments %in% sections)) sections <- intersect(sections, arguments)
for (section in sections) get(section)()
