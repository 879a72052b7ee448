long_response <- function(n = 1200) {
  u <- as.double(arima.sim(list(ar = 0.8), n + 150))
  f <- as.double(stats::filter(u, 0.9^(0:150), sides = 1)) + rnorm(n + 150)
  list(u = u[-(1:150)], f = f[-(1:150)])
}

test_that("a response that outlasts the window leaves the lags inside it unbiased", {
  withr::local_seed(1)
  p <- long_response()
  fit <- learn_kernel(p$u, p$f, op_lag(0:10))
  expect_lt(max(abs(coef(fit)[-1] - 0.9^(0:10))), 0.08)
  expect_match(summary(fit)$notes, "too short", all = FALSE)
  expect_equal(coef(update(fit, tune = tuning(fit))), coef(fit), tolerance = 1e-5)
  expect_no_match(c("", summary(learn_kernel(p$u, p$f, op_lag(0:80)))$notes), "too short")
})

test_that("predictions include the response beyond the window", {
  withr::local_seed(2)
  p <- long_response()
  fit <- learn_kernel(p$u[1:1000], p$f[1:1000], op_lag(0:10))
  later <- predict(fit, p$u[1001:1200], continue = TRUE)
  expect_equal(later, predict(fit, p$u)[1001:1200])
  expect_lt(sd(later - p$f[1001:1200]), 1.15)
  expect_equal(predict(fit, type = "terms")[[1]] + coef(fit)[[1]], fitted(fit))
})

test_that("the overhang of one series reads no other, in memory, in chunks or in a table", {
  withr::local_seed(3)
  p <- replicate(4, long_response(300), simplify = FALSE)
  stacked <- function(name) t(sapply(p, `[[`, name))
  fit <- learn_kernel(stacked("u"), stacked("f"), op_lag(0:10))
  expect_equal(predict(fit, stacked("u")[3, ]), fitted(fit)[3, ])
  expect_equal(coef(learn_kernel(chunks(p), op_lag(0:10))), coef(fit), tolerance = 1e-4)
  d <- data.frame(u = c(t(stacked("u"))), f = c(t(stacked("f"))), id = gl(4, 300))
  panel <- learn_kernel(f ~ lagged(u, 0:10), d, series = id)
  expect_equal(unname(coef(panel)), unname(coef(fit)), tolerance = 1e-4)
})

test_that("an overhang's columns are decaying means of each curve's older inputs", {
  withr::local_seed(1)
  u <- matrix(rnorm(120), 2)
  f <- replace(matrix(rnorm(120), 2), c(41, 43, 70), NA)
  block <- learn_kernel(curves(u, 1:60), curves(f, 1:60), op_lag(0:5), ar = 0)$design$block
  slow <- function(curve, t, decay) {
    x <- u[curve, ] - 0.3
    older <- seq_len(t - 6)
    decay^(t - 6) * mean(x[1:5]) + (1 - decay) * sum(decay^(t - 6 - older) * x[older])
  }
  curve <- rep(block$curve, block$segments)
  t <- sequence(block$segments, block$start)
  expected <- sapply(exp(-1 / (5 * overhang_scales)), function(d) mapply(slow, curve, t, d))
  expect_equal(do.call(cbind, overhang_columns(block, 0.3)), expected)
})
