test_that("the errors are those of refitting by hand", {
  withr::local_seed(1)
  data <- inference_data(90)
  full <- flr(y ~ z + x, data, method = "tikhonov", lambda = 1e-4)
  table <- compare_fits(full, bare = update(full, . ~ x), folds = data$kind)
  errors <- unlist(lapply(split(data, data$kind), function(held) {
    held$y - predict(update(full, data = data[data$kind != held$kind[1L], ]), held)
  }))
  expect_identical(table$fit, c("full", "bare"))
  expect_equal(c(table$rmse[1L], table$mae[1L]), c(sqrt(mean(errors^2)), mean(abs(errors))))
  expect_equal(table$excess, table$rmse^2 - table$rmse[1L]^2)
  expect_gt(table$excess[2L], 2 * table$se[2L])
})

test_that("fits with different lags are compared on the rows they share", {
  withr::local_seed(2)
  series <- inference_series(600)
  fits <- lapply(c(1, 5, 30), function(last) learn_kernel(series$u, series$f, op_lag(0:last)))
  table <- do.call(compare_fits, fits)
  expect_identical(table$fit, paste("fit", 1:3))
  expect_equal(table$rmse[2:3], rep(0.3 / sqrt(0.51), 2), tolerance = 0.2)
  expect_gt(table$rmse[1L], 0.55)
})

test_that("fits that cannot be compared are refused", {
  withr::local_seed(3)
  data <- inference_data(60)
  fit <- flr(y ~ x, data)
  expect_error(compare_fits(fit), "fewer than two", class = "funkern_error")
  expect_error(compare_fits(fit, 5), class = "funkern_error")
  expect_error(compare_fits(fit, flr(z ~ x, data)), "response", class = "funkern_error")
  grouped <- update(fit, groups = group)
  expect_equal(compare_fits(fit, grouped)$rmse, rev(compare_fits(grouped, fit)$rmse))
  expect_error(compare_fits(fit, fit, folds = rep(1, 60)), "folds", class = "funkern_error")
})

test_that("fits to snapshots are compared although each corrects the outputs in its own way", {
  x <- seq(0, 2 * pi, length.out = 65)[-65]
  times <- seq(0, 2, by = 0.1)
  k <- 1:12
  u <- exp(outer(times, 2 * sin(k) / k - 2)) %*% (sin(outer(k, x) + k^2) / k)
  pairs <- snapshot_pairs(curves(u, x), times)
  right <- learn_kernel(pairs$u, pairs$f, op_nonlocal(1, boundary = "periodic"))
  short <- learn_kernel(pairs$u, pairs$f, op_nonlocal(0.5, boundary = "periodic"))
  table <- compare_fits(right, short)
  expect_equal(table$rmse[1L], compare_fits(right, right)$rmse[1L])
  expect_gt(table$rmse[2L], 5 * table$rmse[1L])
})

test_that("a fit that keeps gross errors is trained on them", {
  d <- tecator_meat[1:100, ]
  d$fat[c(5, 21, 48, 77)] <- 999
  fit <- suppressWarnings(flr(fat ~ absorb, d))
  rmse <- compare_fits(fit, update(fit, method = "tikhonov"))$rmse
  expect_lt(rmse[1], 4)
  expect_gt(rmse[2], 20)
})

test_that("a table sorted by subject and visit loses no whole visit to a fold", {
  withr::local_seed(10)
  d <- data.frame(visit = gl(5, 1, 200))
  d$y <- 2 * as.integer(d$visit) + rnorm(200)
  expect_lt(compare_fits(flr(y ~ visit, d), flr(y ~ 1, d))$rmse[1], 1.2)
  expect_identical(tabulate(dealt_folds(1:200, 5)), rep(40L, 5))
})
