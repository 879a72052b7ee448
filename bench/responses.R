# A response of curves against mgcv's te(). From the repository's root:
#
#   Rscript bench/responses.R [replicates] [section ...]
#
# The sections are `peer` and `fresh` (error, coverage and time), `coverage`, `intervals` and
# `large`.
library(funkern)
invisible(loadNamespace("mgcv"))
arguments <- commandArgs(TRUE)
replicates <- as.integer(c(arguments, 3L)[1L])
sections <- if (length(arguments) > 1L) arguments[-1L] else "peer"
seconds <- function(expr) sum(system.time(expr, gcFirst = FALSE)[1:2])

surfaces <- list(
  smooth = function(s, t) 2 * cos(pi * s) * sin(pi * t) + s * t,
  bump = function(s, t) 4 * exp(-((s - 0.3)^2 + (t - 0.6)^2) / 0.04),
  ridge = function(s, t) 3 * exp(-(s - t)^2 / 0.05),
  faint = function(s, t) 0.15 * cos(2 * s) * (1 + t),
  weak = function(s, t) 0.3 * cos(2 * s) * (1 + t),
  wavy = function(s, t) 0.4 * cos(2 * s) * sin(2 * pi * t),
  saddle = function(s, t) 8 * (s - 0.5) * (t - 0.4),
  ripple = function(s, t) 2 * sin(3 * pi * (s + t)) * exp(-t)
)
# The noises' covariances.
noises <- list(
  white = function(s, t) 1 * (s == t),
  smooth = function(s, t) 0.9 * exp(-((s - t) / 0.25)^2) + 0.1 * (s == t),
  level = function(s, t) 0.4 * (1 + s) * (1 + t) + 0.04 * (s == t),
  wave = function(s, t) 2 * sin(2 * pi * s) * sin(2 * pi * t) + 0.04 * (s == t),
  walk = function(s, t) 2 * pmin(s, t) + 0.01 * (s == t),
  harmonics = function(s, t) cos(2 * pi * (s - t)) + cos(4 * pi * (s - t)) / 4 + 0.2 * (s == t)
)

problem <- function(surface, noise, seed, n = 100L, size = 40L) {
  set.seed(seed)
  grid <- seq(0, 1, length.out = size)
  cells <- c(0.5, rep(1, size - 2L), 0.5) / (size - 1)
  draw <- function(fn) matrix(rnorm(n * size), n) %*% chol(outer(grid, grid, fn) + diag(1e-8, size))
  phi <- outer(grid, grid, surfaces[[surface]])
  x <- draw(function(s, t) exp(-abs(s - t) / 0.3))
  y <- rep(sin(2 * pi * grid), each = n) + x %*% (cells * phi) + 0.5 * draw(noises[[noise]])
  list(x = curves(x, grid), y = curves(y, grid), phi = c(phi), grid = grid, cells = cells)
}

peer <- function(data) {
  n <- length(data$y)
  grid <- data$grid
  t <- rep(grid, each = n)
  long <- list(
    y = c(as.matrix(data$y)), t = t, s_all = outer(0 * t, grid, `+`),
    t_all = outer(t, 0 * grid, `+`),
    x = t(t(as.matrix(data$x)) * data$cells)[rep(seq_len(n), length(grid)), ]
  )
  time <- seconds(fit <- mgcv::gam(
    y ~ s(t, bs = "ps", k = 20) + te(s_all, t_all, by = x, bs = "ps", k = 10),
    data = long, method = "REML"
  ))
  term <- fit$smooth[[2L]]
  basis <- mgcv::PredictMat(term, data.frame(expand.grid(s_all = grid, t_all = grid), x = 1))
  own <- term$first.para:term$last.para
  se <- sqrt(rowSums(basis %*% fit$Vp[own, own] * basis))
  list(estimate = basis %*% coef(fit)[own], se = se, time = time)
}

covers <- function(table, truth) mean(table$lower <= truth & truth <= table$upper)

against_peer <- function(surface, noise, seed) {
  data <- problem(surface, noise, seed)
  other <- peer(data)
  # The peer's garbage is not ours to collect.
  gc()
  time <- seconds(fit <- flr(y ~ x, data))
  ours <- coef_curve(fit, "x")
  c(
    gain = log(sum((other$estimate - data$phi)^2) / sum((ours$estimate - data$phi)^2)) / 2,
    speed = log(other$time / time), cover = covers(ours, data$phi),
    te_cover = mean(abs(other$estimate - data$phi) <= 1.96 * other$se), seconds = time
  )
}

coverage <- function(surface, noise, seed) {
  data <- problem(surface, noise, seed)
  ours <- coef_curve(flr(y ~ x, data))
  rmse <- sqrt(mean((ours$estimate - data$phi)^2))
  c(cover = covers(ours, data$phi), rmse = rmse, se = mean(ours$se))
}

report <- function(measure, surface, noise) {
  table <- data.frame(surface, noise)
  means <- t(mapply(function(surface, noise) {
    rowMeans(sapply(seq_len(replicates), measure, surface = surface, noise = noise))
  }, table$surface, table$noise, USE.NAMES = FALSE))
  means <- rbind(means, colMeans(means))
  ratios <- colnames(means) %in% c("gain", "speed")
  means[, ratios] <- exp(means[, ratios])
  print(cbind(rbind(table, "all"), round(means, 2L)))
}

# 90 curves of 6 points each, at places of their own, in 20 levels, with t(3) noise. The last 30 are
# new: the coverage of the slope's band, of their prediction intervals, and of a null term's test.
intervals <- function(seed) {
  set.seed(seed)
  data <- data.frame(z = rnorm(90L), null = rnorm(90L), id = factor(rep_len(1:20, 90L)))
  long <- data.frame(curve = rep(1:90, each = 6L), t = c(replicate(90L, sample(0:20, 6L))) / 20)
  own <- long$curve
  long$value <- data$z[own] * cos(3 * long$t) + rnorm(20L)[data$id[own]] * long$t +
    rnorm(90L, sd = 0.4)[own] * sin(3 * long$t) + rt(length(own), 3) / 5
  data$y <- as_curves(long, id = "curve", grid = "t", value = "value")
  fit <- flr(y ~ z + null + (1 | id), data[1:60, ])
  slope <- coef_curve(fit, "z")
  new <- long[own > 60L, ]
  band <- predict(fit, data[61:90, ], "prediction", at = 0:20 / 20)
  at <- cbind(new$curve - 60L, round(20 * new$t) + 1L)
  band <- list(lower = as.matrix(band$lwr)[at], upper = as.matrix(band$upr)[at])
  c(
    band = covers(slope, cos(3 * slope$t)), prediction = covers(band, new$value),
    size = anova(fit)["null", "p.value"] < 0.05
  )
}

invisible(flr(y ~ x, problem("smooth", "smooth", 0L)))
if ("peer" %in% sections) {
  report(against_peer, names(surfaces)[1:3], rep(c("white", "smooth"), each = 3L))
}
if ("fresh" %in% sections) {
  report(against_peer, c("saddle", "ripple"), rep(c("harmonics", "walk"), each = 2L))
}
if ("coverage" %in% sections) {
  report(coverage, c("faint", "weak", "wavy", "weak"), c("level", "level", "wave", "smooth"))
}
if ("intervals" %in% sections) print(rowMeans(sapply(seq_len(replicates), intervals)))
if ("large" %in% sections) {
  data <- problem("ridge", "smooth", 1L, 2000L, 200L)
  data$gappy <- curves(replace(as.matrix(data$y), runif(4e5) < 0.1, NA), data$grid)
  for (formula in c(y ~ x, gappy ~ x, y ~ fterm(x, limits = "now"))) {
    cat(deparse(formula), ":", seconds(flr(formula, data)), "s\n")
  }
}
