# Kernels from real records: a river's lags and forecasts, and snapshots of simulated PDEs. From the
# repository's root:
#
#   Rscript bench/records.R [replicates = 20]
#
# Each job is timed beside gam or dense, and the peer's time includes building its design.

library(funkern)
source(file.path("bench", "peers.R"))
source(file.path("tests", "testthat", "helper-operator.R"))
source(file.path("tests", "testthat", "helper-snapshot.R"))

#' The value of a call, and its least elapsed time in three runs, or in one that takes a second
#'
#' @param run Function without arguments.
timed <- function(run) {
  seconds <- Inf
  for (i in 1:3) {
    started <- Sys.time()
    value <- run()
    seconds <- min(seconds, as.numeric(Sys.time() - started, units = "secs"))
    if (seconds > 1) break
  }
  list(value = value, seconds = seconds)
}

# The Odet -----------------------------------------------------------------------------------------
# Lags 0 to 120, fitted on 1999 to 2013 and scored on 2014 to 2018.

river <- transform(odet, angle = 2 * pi * as.numeric(date) / 365.25)
past <- river[river$date < "2014-01-01", ]
future <- river[river$date >= "2014-01-01", ]
seasons <- ~ cos(angle) + sin(angle) + cos(2 * angle) + sin(2 * angle)
seasonal_lags <- list(
  mean = op_lag(0:120), cos = op_lag(0:120, by = cos(angle)), sin = op_lag(0:120, by = sin(angle))
)

#' The share of the held-out variance that predictions explain
#'
#' @param predicted Numeric vector.
r_squared <- function(predicted) {
  1 - mean((future$flow - predicted)^2) / mean((future$flow - mean(future$flow))^2)
}

#' Held-out predictions by funkern
#'
#' @param job List of the `operator`, the `covariates`, and the flag `ahead`.
river_funkern <- function(job) {
  fit <- learn_kernel(past$rain, past$flow, job$operator, covariates = job$covariates, data = past)
  predict(fit, future$rain, data = future, continue = TRUE, f = if (job$ahead) future$flow)
}

#' Held-out predictions by gam; one day ahead, with an autoregression of its residuals
#'
#' @inheritParams river_funkern
river_gam <- function(job) {
  rows <- as.list(river[-(1:120), ])
  rows$mean <- embed(river$rain, 121)
  rows$cos <- rows$mean * cos(rows$angle)
  rows$sin <- rows$mean * sin(rows$angle)
  rows$lag <- col(rows$mean) - 1
  model <- if (identical(job$operator, seasonal_lags)) {
    flow ~ s(lag, by = mean, bs = "ps", k = 30) + s(lag, by = cos, bs = "ps", k = 30) +
      s(lag, by = sin, bs = "ps", k = 30)
  } else {
    flow ~ s(lag, by = mean, bs = "ps", k = 30)
  }
  if (!is.null(job$covariates)) model <- update(model, bquote(~ . + .(job$covariates[[2]])))
  training <- rows$date < "2014-01-01"
  fit <- mgcv::gam(model, data = lapply(rows, subset, training), method = "REML")
  predicted <- as.vector(predict(fit, lapply(rows, subset, !training)))
  if (!job$ahead) {
    return(predicted)
  }
  noise <- ar(residuals(fit), order.max = 10, demean = FALSE)
  seen <- c(residuals(fit), future$flow - predicted)
  predicted + stats::filter(seen, c(0, noise$ar), sides = 1)[!training]
}

river_jobs <- list(
  "lags alone" = list(operator = op_lag(0:120), ahead = FALSE, target = 0.8),
  "seasonal covariates" = list(
    operator = op_lag(0:120), covariates = seasons, ahead = FALSE, target = 0.87
  ),
  "seasonal kernel" = list(
    operator = seasonal_lags, covariates = seasons, ahead = FALSE, target = 0.93
  ),
  "one day ahead" = list(operator = op_lag(0:120), ahead = TRUE, target = 0.96),
  "one day ahead, seasonal kernel" = list(
    operator = seasonal_lags, covariates = seasons, ahead = TRUE, target = 0.96
  )
)

cat("Odet: held-out R^2, and seconds to fit and predict\n")
print(digits = 3, do.call(rbind, lapply(river_jobs, function(job) {
  ours <- timed(function() river_funkern(job))
  peer <- timed(function() river_gam(job))
  data.frame(
    target = job$target, funkern = r_squared(ours$value), gam = r_squared(peer$value),
    seconds = ours$seconds, gam_seconds = peer$seconds, speedup = peer$seconds / ours$seconds
  )
})))
yesterday <- c(tail(past$flow, 1), head(future$flow, -1))
cat("Yesterday's flow:", round(r_squared(yesterday), 3), "\n")

# Snapshots ----------------------------------------------------------------------------------------
# Four trajectories on 400 points of a period of 4, with kernels on [0, 1]. The solver is spectral,
# so it shares no discretisation with the package. A start has about 6 waves per period, and varies
# about its mean by the share `contrast`: where it is low, the noise in f is what limits the fit.

kernels <- list(
  nonlocal = list(bump = function(s) sin(pi * s)^2 / 2, decay = function(s) 3 * s * exp(-4 * s^2)),
  aggregation = list(
    bump = function(s) sin(pi * s)^2 / 10, decay = function(s) 0.6 * s * exp(-4 * s^2)
  )
)

#' The kernel by dense, with the periodic inputs wrapped by hand
#'
#' @param pairs Result of `snapshot_pairs()`.
#' @param kind String: the operator.
snapshot_dense <- function(pairs, kind) {
  margin <- 100 + (kind == "aggregation")
  u <- as.matrix(pairs$u)[, (seq(-margin, 399 + margin) %% 400) + 1]
  peer_dense(operator_rows(u, kind, 101, 0.01)$design, c(as.matrix(pairs$f)), (0:100) / 100)
}

#' The outputs that an oracle would fit, on the exact inputs
#'
#' Their noise is white, and just as large as leaves each point's rate of change with the variance
#' of the best linear estimate from its noisy snapshots.
#'
#' @param solution Result of `solve_pde()`.
#' @param clean Its exact pairs.
#' @param noise Number: the noise's share of the field's size.
oracle_outputs <- function(solution, clean, noise) {
  times <- unique(solution$times)
  spread <- sqrt((length(times) - 2) / sum((times - mean(times))^2))
  f <- as.matrix(clean$f)
  curves(f + rnorm(length(f), sd = noise * sqrt(mean(solution$u^2)) * spread), solution$x)
}

#' Errors and times on one simulated solution
#'
#' @inheritParams snapshot_dense
#' @param kernel Function.
#' @param contrast Number.
#' @param ... Other settings of `solve_pde()`.
snapshot_trial <- function(kind, kernel, contrast, ...) {
  usual <- list(kind, kernel, n = 400, times = (0:20) / 20, modes = 6, contrast = contrast)
  solution <- do.call(solve_pde, modifyList(usual, list(...)))
  operator <- list(nonlocal = op_nonlocal, aggregation = op_aggregation)[[kind]](1, "periodic")
  learn <- function(pairs, ...) learn_kernel(pairs$u, pairs$f, operator, ...)
  error <- function(values) pde_error(unname(values), kernel, solution, kind)
  clean <- observe_pde(solution)
  noisy <- observe_pde(solution, 0.01)
  ours <- lapply(list(clean, noisy), function(pairs) timed(function() learn(pairs)))
  peer <- lapply(list(clean, noisy), function(pairs) timed(function() snapshot_dense(pairs, kind)))
  c(
    clean = error(coef(ours[[1]]$value)), dense_clean = error(peer[[1]]$value),
    noisy = error(coef(ours[[2]]$value)), unsmoothed = error(coef(learn(noisy, smooth = 0))),
    oracle = error(coef(learn_kernel(clean$u, oracle_outputs(solution, clean, 0.01), operator))),
    dense_noisy = error(peer[[2]]$value), width = ours[[2]]$value$smooth,
    speedup_clean = peer[[1]]$seconds / ours[[1]]$seconds,
    speedup_noisy = peer[[2]]$seconds / ours[[2]]$seconds
  )
}

replicates <- as.integer(c(commandArgs(TRUE), 20)[1])
cells <- expand.grid(
  contrast = c(0.05, 0.1, 0.3), kernel = c("bump", "decay"), kind = names(kernels),
  stringsAsFactors = FALSE
)[3:1]
harder <- list(
  "Euler steps" = list(euler = TRUE, substeps = 10), "few waves" = list(modes = 3),
  "long steps" = list(times = (0:10) / 10),
  "wiggly kernel" = list(kernel = function(s) (sin(3 * pi * s) + 1) / 10)
)
cells <- rbind(cbind(cells, change = "none"), expand.grid(
  kind = names(kernels), kernel = "bump", contrast = 0.2, change = names(harder),
  stringsAsFactors = FALSE
))
set.seed(1)
results <- t(sapply(split(cells, seq_len(nrow(cells))), function(cell) {
  job <- list(kind = cell$kind, kernel = kernels[[cell$kind]][[cell$kernel]])
  job <- modifyList(c(job, contrast = cell$contrast), as.list(harder[[cell$change]]))
  exp(rowMeans(log(replicate(replicates, do.call(snapshot_trial, job)))))
}))
cat("\nSnapshots: geometric means of the relative L2(rho) error, clean and with 1% noise\n")
cat("Targets: clean under 0.02, ratio at most 0.4, speedups at least 2\n")
ratios <- results[, c("noisy", "oracle")] / results[, "unsmoothed"]
print(cbind(cells, results, ratio = ratios), digits = 2, width = 200)
cat("Geometric mean of the ratios:", round(exp(colMeans(log(ratios))), 2), "\n")
