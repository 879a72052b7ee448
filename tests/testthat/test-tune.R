test_that("each criterion finds the optimum of its plain formula", {
  withr::local_seed(1)
  p <- brownian_problem(60, 20)
  z <- scale(p$x, scale = FALSE) %*% diag(sqrt(p$w))
  y <- p$y - mean(p$y)
  folds <- rep(1:4, 15)
  hat <- function(lambda) z %*% solve(crossprod(z) + 120 * lambda * diag(20), t(z))
  rss <- function(lambda) sum((y - hat(lambda) %*% y)^2)
  edf <- function(lambda) 1 + sum(diag(hat(lambda)))
  criteria <- list(
    reml = function(lambda) {
      covariance <- diag(60) + tcrossprod(z) / (120 * lambda)
      59 * log(sum(y * solve(covariance, y))) + determinant(covariance)$modulus
    },
    gcv = function(lambda) rss(lambda) / (60 - edf(lambda))^2,
    bic = function(lambda) 60 * log(rss(lambda)) + log(60) * edf(lambda),
    cv = function(lambda) {
      sum(vapply(1:4, function(k) {
        coef <- irls_solve(cbind(1, z)[folds != k, ], y[folds != k], diag(c(0, rep(1, 20))), lambda)
        sum((y - cbind(1, z) %*% coef)[folds == k]^2)
      }, 1))
    }
  )
  for (name in names(criteria)) {
    best <- exp(optimize(function(x) criteria[[name]](exp(x)), c(-12, -3), tol = 1e-8)$minimum)
    fit <- flr(p$curves, p$y, method = "tikhonov", penalty = pen_l2(), tune = name, folds = folds)
    expect_equal(tuning(fit)$lambda / best, 1, tolerance = 2e-3)
    expect_equal(tuning(fit)$edf, edf(tuning(fit)$lambda), tolerance = 1e-8)
    given <- flr(p$curves, p$y, gamma = Inf, lambda = best * 10^(-2:2), tune = name, folds = folds)
    expect_equal(tuning(given)$lambda, best)
  }
})

test_that("the L-curve's corner lies between the noise and the signal", {
  values <- 0.5^(0:39)
  b <- sqrt(values) * (values + 1e-4 * (-1)^(0:39))
  ridges <- 10^seq(-13, 1, by = 0.25)
  norm <- vapply(ridges, function(ridge) sum((b / (values + ridge))^2), 1)
  rss <- vapply(ridges, function(ridge) sum(b^2 / values * (ridge / (values + ridge))^2), 1)
  corner <- ridges[lcurve_corner(rss + 1e-7, norm, ridges * 0)]
  expect_true(corner > 1e-9 && corner < 1e-3)
  expect_identical(lcurve_corner(exp(1:9), exp(-(1:9)), c(5:1, 2:5)), 5L)
})

test_that("the diverging gamma solves its equation", {
  withr::local_seed(2)
  p <- brownian_problem(200, noise = function(n) rt(n, 2))
  fit <- flr(p$curves, p$y, gamma = "diverging")
  gamma <- tuning(fit)$gamma
  expect_equal(
    sum(pmin(residuals(fit)^2, gamma^2)) / gamma^2, tuning(fit)$edf + log(200),
    tolerance = 1e-6
  )
})

test_that("the histogram gives the exact Huber sums at gamma", {
  withr::local_seed(3)
  p <- brownian_problem(200, noise = function(n) rt(n, 1))
  w <- rexp(200)
  w <- w / mean(w)
  for (gamma in c(0.3, 1, 13)) {
    fit <- flr(p$curves, p$y, weights = w, gamma = gamma, lambda = 1e-4)
    r <- unname(residuals(fit))
    dof <- 200 - tuning(fit)$edf
    curvature <- (sum(w[abs(r) <= gamma]) - tuning(fit)$edf) / dof
    expect_equal(fit$state$clipped, sum(w[abs(r) > gamma]))
    expect_equal(fit$state$loss$curvature, curvature)
    expect_equal(fit$state$variance, sum(w * pmin(r^2, gamma^2)) / (dof * curvature^2))
  }
})

test_that("no criterion is misled by wild responses", {
  withr::local_seed(4)
  p <- brownian_problem(200)
  wild <- replace(p$y, 1:20, p$y[1:20] + c(-1e9, 1e9))
  for (tune in c("auto", "reml", "gcv", "bic", "cv", "lcurve")) {
    expect_lt(excess_risk(flr(p$curves, wild, tune = tune, screen = FALSE), p), 0.03)
  }
})

test_that("the default aims at the mean under skewed noise, whatever its scale depends on", {
  withr::local_seed(5)
  p <- brownian_problem(8000, noise = function(n) 0)
  skewed <- exp(rnorm(8000)) - exp(0.5)
  for (driver in list(0, scale(p$signal), scale(p$x[, 10] - p$x[, 12]))) {
    y <- p$signal + 0.4 * exp(0.6 * drop(driver)) * skewed
    expect_lt(excess_risk(flr(p$curves, y), p), 0.006)
    expect_gt(excess_risk(flr(p$curves, y, gamma = 0.2), p), 0.04)
  }
})

test_that("the default holds with few curves, no signal, no noise and tied responses", {
  withr::local_seed(6)
  few <- brownian_problem(15, 400)
  expect_lt(excess_risk(flr(few$curves, few$y), few), 0.16)
  p <- brownian_problem(200)
  expect_lt(sd(fitted(flr(p$curves, rnorm(200)))), 0.2)
  expect_lt(excess_risk(flr(p$curves, p$signal), p), 1e-10)
  expect_equal(unname(fitted(flr(p$curves, rep(3, 200)))), rep(3, 200))
  tied <- pmax(p$signal, quantile(p$signal, 0.8))
  line <- fitted(lm(tied ~ p$signal))
  expect_lt(mean((fitted(flr(p$curves, tied)) - line)^2), 0.25 * var(line))
})

test_that("the default fit follows changes of units, of order and of direction", {
  withr::local_seed(7)
  for (noise in list(rnorm, function(n) rt(n, 2), function(n) exp(rnorm(n)))) {
    p <- brownian_problem(120, noise = noise)
    fit <- fitted(flr(p$curves, p$y))
    moved <- flr(curves(1e4 + 50 * p$x, 900 + 200 * p$grid), 7 - 1e3 * p$y)
    expect_equal((7 - fitted(moved)) / 1e3, fit, tolerance = 1e-5)
    expect_equal(fitted(flr(curves(p$x[, 25:1], p$grid), p$y)), fit, tolerance = 1e-5)
    expect_equal(unname(fitted(flr(rev(p$curves), rev(p$y)))), rev(unname(fit)), tolerance = 1e-5)
  }
})

test_that("repeating rows within their groups leaves the estimate unchanged", {
  withr::local_seed(8)
  p <- brownian_problem(100, noise = function(n) rt(n, 3))
  again <- rep(1:100, 5)
  for (method in c("huber", "tikhonov")) {
    for (tune in c("auto", "gcv", "cv")) {
      once <- flr(p$curves, p$y, method = method, tune = tune)
      grouped <- flr(p$curves[again], p$y[again], method = method, tune = tune, groups = again)
      expect_equal(coef(grouped), coef(once), tolerance = 0.01)
    }
  }
})

test_that("a fit's tuning repeats the fit", {
  withr::local_seed(9)
  p <- brownian_problem(300, noise = function(n) exp(rnorm(n)))
  for (penalty in list("auto", list(pen_sobolev(2), pen_spectral(1), pen_l2()))) {
    fit <- flr(p$curves, p$y, penalty = penalty)
    expect_equal(sum(tuning(fit)$penalty_weights), 1)
    expect_equal(coef(flr(p$curves, p$y, tune = tuning(fit))), coef(fit), tolerance = 1e-6)
  }
  expect_output(print(tuning(fit)), "Penalty weights")
  expect_error(flr(p$x, p$y, tune = tuning(fit), lambda = 1), "lambda", class = "funkern_error")
  expect_error(flr(p$y ~ p$x + sqrt(abs(p$x)), tune = tuning(fit)), "tune", class = "funkern_error")
})

test_that("a tuning serves for fewer rows and other covariates, but not for other priors", {
  withr::local_seed(16)
  p <- brownian_problem(600, 40, noise = function(n) exp(rnorm(n)) - exp(0.5))
  chosen <- tuning(flr(p$curves, p$y))
  few <- flr(p$curves[1:30], p$y[1:30], tune = chosen)
  expect_lt(mean((predict(few, p$curves) - p$signal)^2), 0.25 * var(p$signal))
  # The intercept still moves to the mean of the skewed noise.
  z <- rnorm(600)
  expect_lt(abs(mean(residuals(flr(p$y ~ p$curves + z, tune = chosen)))), 0.01)
  fine <- curve_resample(p$curves, seq(0, 1, length.out = 400))
  expect_error(flr(fine, p$y, tune = chosen), "other candidate", class = "funkern_error_input")
})

test_that("radial kernels, and no others, may taper to zero at both ends", {
  withr::local_seed(17)
  grid <- seq(0, 4, by = 0.02)
  u <- curves(t(replicate(6, cumsum(rnorm(201)))), grid)
  tapered <- function(operator) {
    f <- as.matrix(apply_operator(operator, u, function(s) s * (1 - s^2)^2))
    weights <- tuning(learn_kernel(u, f + rnorm(length(f), sd = 0.1), operator))$penalty_weights
    sum(weights[grepl("zero at both ends", names(weights))])
  }
  expect_gt(tapered(op_nonlocal(1)), 0.9)
  expect_identical(tapered(op_convolution(c(0, 1))), 0)
})

test_that("the dictionary grows to resolve a spike on a long grid", {
  withr::local_seed(10)
  u <- rnorm(6000)
  f <- c(rep(0, 200), u[1:5800]) + 0.1 * rnorm(6000)
  spike <- coef(learn_kernel(u, f, op_lag(0:320)))[-1]
  expect_lt(max(abs(spike - (0:320 == 200))), 0.02)
})

test_that("the autoregressive filter is the Cholesky root of the noise's precision", {
  ar <- c(0.6, -0.2, 0.3)
  filter <- reference_filter(list(size = 9, segments = 9, filter = ar_filter(ar)))
  white <- filter %*% toeplitz(ARMAacf(ar, lag.max = 8)) %*% t(filter)
  expect_equal(white / white[1], diag(9))
  correlation <- unname(ARMAacf(ar, lag.max = 6)[-1])
  expect_equal(yule_walker(correlation, rep(1e4, 6), TRUE), ar)
  expect_equal(yule_walker(correlation, rep(1e4, 6), FALSE), c(ar, 0, 0, 0))
  expect_equal(innovation_share(correlation, ar), white[1])
})

test_that("autoregressive noise is found, and fitted by generalised least squares", {
  withr::local_seed(11)
  p <- series_problem(500, function(n) arima.sim(list(ar = 0.8), n))
  fit <- learn_kernel(p$u, p$f, op_lag(0:12), method = "tikhonov", lambda = 0.5)
  ar <- tuning(fit)$ar
  expect_equal(ar, 0.8, tolerance = 0.08)
  root <- chol(solve(ar^abs(outer(1:500, 1:500, "-")) / (1 - ar^2)))
  coef <- irls_solve(root %*% cbind(1, p$rows), root %*% p$f[-(1:12)], diag(c(0, rep(1, 13))), 1e-3)
  expect_equal(unname(coef(fit)), coef, tolerance = 1e-8)
  expect_length(tuning(learn_kernel(p$u, p$f, op_lag(0:12), ar = 3))$ar, 3)
  skewed <- series_problem(3000, function(n) exp(1.5 * rnorm(n)))
  expect_length(tuning(learn_kernel(skewed$u, skewed$f, op_lag(0:12)))$ar, 0)
})

test_that("outputs of weight zero reach no filter", {
  withr::local_seed(12)
  p <- series_problem(400, function(n) arima.sim(list(ar = 0.8), n))
  out <- 100:110
  weights <- replace(rep(1, 412), out, 0)
  zero <- learn_kernel(p$u, replace(p$f, out, 1e6), op_lag(0:12), weights = weights)
  gap <- learn_kernel(p$u, replace(p$f, out, NA), op_lag(0:12))
  expect_equal(coef(zero), coef(gap), tolerance = 1e-5)
})

test_that("folds are whole groups, else whole curves, else separated stretches", {
  block <- list(size = 60, segments = rep(10, 6), curve = 1:6)
  expect_identical(which(fold_masks(block, 3)[[2]]$held), c(11:20, 41:50))
  block$group <- rep(1:3, each = 20)
  expect_identical(which(fold_masks(block, 3)[[2]]$held), 21:40)
  series <- fold_masks(list(size = 60, segments = 60, curve = 1), 3, gap = 4)[[2]]
  expect_identical(lapply(series, which), list(held = 21:40, scored = 25:36))
  withr::local_seed(13)
  p <- series_problem()
  expect_lt(max(abs(coef(learn_kernel(p$u, p$f, op_lag(0:12), tune = "cv"))[-1] - p$phi)), 0.05)
})

test_that("curves of rank one, whose only direction calibration takes, still fit", {
  withr::local_seed(15)
  errors <- replicate(10, {
    level <- rnorm(60)
    fitted <- fitted(flr(matrix(level, 60, 3), level + rt(60, 2)))
    expect_equal(unname(fitted(lm(fitted ~ level))), unname(fitted))
    mean((fitted - level)^2)
  })
  # Two coefficients with a variance of about 2 / 60 each.
  expect_lt(median(errors), 0.1)
})
