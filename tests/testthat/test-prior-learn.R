delayed <- c(rep(0, 5), 0.75^(0:20))

test_that("a tuning repeats a fit with learnt priors, and its bands", {
  withr::local_seed(1)
  series <- kernel_series(delayed)
  fit <- fit_kernel(delayed, series = series)
  again <- expect_no_warning(fit_kernel(delayed, series = series, tune = tuning(fit)))
  expect_equal(coef_curve(again), coef_curve(fit), tolerance = 1e-4)
})

test_that("a learnt shape keeps its lags in a longer window", {
  withr::local_seed(2)
  longer <- c(delayed, numeric(10))
  fit <- expect_no_warning(fit_kernel(longer, tune = tuning(fit_kernel(delayed))))
  expect_lt(kernel_error(fit, longer), 2e-3)
})

test_that("a learnt shape is not forced on data that reject it", {
  withr::local_seed(3)
  first <- tuning(fit_kernel(delayed))
  expect_warning(fit <- fit_kernel(rev(delayed), tune = first), class = "funkern_warning_tuning")
  expect_lt(kernel_error(fit, rev(delayed)), 0.01)
  expect_identical(tuning(fit)$gamma, first$gamma)
})

test_that("nothing is learnt under a given penalty or another criterion", {
  withr::local_seed(4)
  expect_false("decay" %in% names(tuning(fit_kernel(delayed, tune = "gcv"))$penalty_weights))
  expect_named(tuning(fit_kernel(delayed, penalty = pen_l2()))$penalty_weights, "L2")
})

test_that("several kernels learn their own shapes, in any order", {
  withr::local_seed(5)
  data <- data.frame(id = 1:300)
  data$a <- curves(matrix(rnorm(9000), 300))
  data$b <- curves(matrix(rnorm(9000), 300) + as.matrix(data$a))
  data$y <- rowSums(as.matrix(data$a)[, 8:15]) - 3 * as.matrix(data$b)[, 22] + rnorm(300)
  fit <- flr(y ~ a + b, data)
  leading <- vapply(tuning(fit)$penalty_weights, function(x) names(which.max(x)), "")
  expect_identical(unname(leading), c("window", "window"))
  expect_equal(fitted(flr(y ~ b + a, data)), fitted(fit), tolerance = 1e-6)
})

test_that("a few spectra show a narrow band under a large baseline", {
  withr::local_seed(6)
  grid <- seq(0, 1, length.out = 200)
  y <- rnorm(230)
  baseline <- matrix(rnorm(230 * 10), 230) %*% cos(pi * outer(0:9, grid))
  x <- baseline + 0.02 * outer(y, dnorm(grid, 0.5, 0.02) / 20) + rnorm(230 * 200, sd = 0.005)
  fit <- flr(curves(x[1:30, ], grid), y[1:30])
  expect_match(names(tuning(fit)$penalty_weights), "second derivative", all = FALSE)
  expect_lt(sqrt(mean((predict(fit, curves(x[-(1:30), ], grid)) - y[-(1:30)])^2)), 0.35)
  again <- flr(curves(x[1:30, ], grid), y[1:30], tune = tuning(fit))
  expect_equal(coef(again), coef(fit), tolerance = 1e-4)
})

test_that("a fit that spends much of its sample weighs priors by the tenth power of GCV", {
  withr::local_seed(7)
  x <- matrix(rnorm(40 * 20), 40)
  y <- drop(x %*% rnorm(20)) + rnorm(40)
  local <- list(
    moments = list(gram = crossprod(x)), columns = 1:20, link = matrix(0, 20, 1),
    b = drop(crossprod(x, y)), yy = sum(y^2), whole_yy = sum(y^2), size = 40, free = 0,
    others_edf = 0
  )
  priors <- list(flat = rep(1, 20), falling = 1 / (1:20))
  gcv <- vapply(priors, function(deviations) {
    z <- x %*% diag(deviations)
    hat <- z %*% solve(crossprod(z) + 0.05 * diag(20), t(z))
    sum((y - hat %*% y)^2) / (40 - sum(diag(hat)))^2
  }, 1)
  paths <- factorise_paths(local, list(new_prior_set(diag(20), priors)))
  expect_equal(hedge_chances(0:1, local, paths, c(0.05, 0.05), 1), unname(gcv^-10 / sum(gcv^-10)))
})

test_that("exact data on very smooth curves stay exact under the derivatives' priors", {
  withr::local_seed(8)
  grid <- seq(0, 1, length.out = 150)
  x <- matrix(rnorm(60 * 8), 60) %*% t(outer(grid, 0:7, `^`))
  y <- drop(x %*% (trapezoid_weights(grid) * cos(3 * grid)))
  expect_equal(unname(fitted(flr(curves(x, grid), y))), y, tolerance = 1e-5)
})
