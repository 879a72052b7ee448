d <- flr_data()
new <- flr_data(12L, seed = 2L)

test_that("functional terms and their interactions span what they do in lm", {
  d$old <- d$age > 40
  new$old <- new$age > 40
  pairs <- list(
    c(y ~ x + x2, y ~ q + q2), c(y ~ 0 + x, y ~ 0 + q), c(y ~ x:z, y ~ q:z),
    c(y ~ z * x, y ~ z * q),
    c(y ~ x:f, y ~ q:f), c(y ~ x * f, y ~ q * f), c(y ~ x:f:z, y ~ q:f:z), c(y ~ x:old, y ~ q:old),
    c(y ~ fterm(x, by = f) + f, y ~ q:f + f), c(y ~ fterm(x, by = log(age)), y ~ q:log(age)),
    c(y ~ x:poly(age, 2), y ~ q:poly(age, 2)), c(y ~ fterm(x, by = old):f, y ~ q:old:f)
  )
  for (pair in pairs) {
    reference <- lm(pair[[2L]], d)
    expect_like_lm(flr_ols(pair[[1L]], d), reference, new)
  }
})

test_that("kernels are named after their variables and levels", {
  expect_equal(slope_names(flr_ols(y ~ f:x, d)), c("x:fa", "x:fb", "x:fc"))
  expect_equal(slope_names(flr_ols(y ~ x * f, d)), c("x", "x:fb", "x:fc"))
  fit <- flr_ols(y ~ f + fterm(m, grid = flr_grid, by = z) + x2 + age, d)
  expect_equal(slope_names(fit), c("m:z", "x2"))
  expect_equal(fit$assign, c(0L, 1L, 1L, 4L))
  expect_equal(fit$term_labels[c(1L, 3L, 4L)], c("f", "x2", "age"))
})

test_that("a matrix is functional only if it comes from a matrix variable", {
  basis <- poly(d$age, 2)
  d$standard <- scale(d$w)
  fit <- flr_ols(y ~ exp(m) + cbind(z, z^2) + basis + standard + poly(m[, 1L], 2), d)
  expect_equal(slope_names(fit), "exp(m)")
  expect_equal(slope_names(flr_ols(y ~ m[, 1:3] + m[, 4L], d)), "m[, 1:3]")
  wide <- as.data.frame(d$m)
  expect_equal(slope_names(flr_ols(y ~ as.matrix(wide), d)), "as.matrix(wide)")
  expect_equal(slope_names(flr_ols(y ~ wide, d)), "wide")
})

test_that("fterm sets the penalty, lambda and grid of its own term", {
  own <- flr(y ~ fterm(x, penalty = pen_sobolev(1), lambda = 0.01), d, method = "tikhonov")
  same <- flr(y ~ x, d, method = "tikhonov", penalty = pen_sobolev(1), lambda = 0.01)
  expect_equal(coef(own), coef(same))
  muted <- flr_ols(y ~ x + fterm(x2, lambda = 1e8), d)
  expect_equal(fitted(muted), fitted(lm(y ~ q, d)), tolerance = 1e-5)
  coarse <- flr_ols(y ~ fterm(x, grid = c(0, 0.4, 1)), d)
  expect_like_lm(coarse, lm(y ~ m[, c(1L, 3L, 5L)], d), new)
})

test_that("terms that cannot be fitted are refused with the remedy", {
  expect_refusal(flr(y ~ x + te(age, z), d), "s\\(a\\)")
  expect_refusal(flr(y ~ lf(m, argvals = 1:5), d), "fterm")
  expect_refusal(flr(y ~ x + mgcv::te(age, z), d), "another package")
  expect_refusal(flr(y ~ af(x), d), "nonlinear = TRUE")
  expect_refusal(flr(y ~ x + re(id), d), "1 \\| id")
  expect_refusal(flr(y ~ 0, d), "no term")
  expect_refusal(flr(y ~ x:x2, d), "two kernels")
  expect_refusal(flr(y ~ fterm(z), d), "`z`.*as curves")
  expect_refusal(flr(y ~ fterm(), d), "`x` is missing")
  expect_refusal(flr(y ~ fterm(x, k = 3), d), "k = 3")
  expect_refusal(flr(y ~ fterm(x, by = x2), d), "`x2` cannot be")
  expect_refusal(flr(y ~ fterm(x, lambda = -1), d), "`lambda`")
  expect_refusal(flr(y ~ fterm(x, penalty = 2), d), "`penalty`")
  expect_refusal(flr(y ~ fterm(m, grid = 1:4), d), "`grid` has 4")
  s <- function(value) value^2
  expect_like_lm(flr_ols(y ~ x + s(z), d), lm(y ~ q + s(z), d), new)
})

test_that("a logical or stays one", {
  d <- flr_data()
  expect_like_lm(flr_ols(y ~ x + (z > 0 | age > 50), d), lm(y ~ q + (z > 0 | age > 50), d))
})

test_that("a model past the size limits is refused before its columns are built", {
  n <- 1e5
  d <- data.frame(y = sin(seq_len(n)), id = factor(seq_len(n)))
  d$x <- curves(cbind(d$y, 1))
  expect_error(flr(y ~ x + id, d), "`id` has 100,000 levels", class = "funkern_error_size")
  expect_error(flr(y ~ x:id, d), "`id` has 100,000 levels", class = "funkern_error_size")
  expect_error(flr(y ~ fterm(x, grid = 0:2e4 / 2e4), d), "too fine", class = "funkern_error_size")
})

test_that("the grid of fterm() leaves long gaps to the covariance", {
  withr::local_seed(2)
  grid <- seq(0, 1, length.out = 41)
  values <- smooth_curves(matrix(rnorm(180), 60), grid)
  d <- data.frame(y = values[, 21] + rnorm(60, sd = 0.01))
  d$x <- curves(values, grid)
  holed <- d
  holed$x <- curves(replace(values, row(values) <= 4 & abs(col(values) - 21) < 15, NA), grid)
  expect_equal(fitted(flr(y ~ fterm(x, grid = grid), holed)), fitted(flr(y ~ x, holed)))
  fit <- flr(y ~ fterm(x, grid = seq(0, 1, length.out = 30)), d)
  expect_equal(predict(fit, holed[1:4, ]), fitted(fit)[1:4], tolerance = 1e-3)
})

test_that("curves with gaps and no grid are resampled on the grid of fterm()", {
  d <- flr_data()
  d$m[1, 2] <- NA
  coarse <- flr_ols(y ~ fterm(curves(m), grid = c(0, 0.5, 1)), d)
  expect_equal(fitted(coarse), fitted(lm(y ~ m[, c(1, 3, 5)], d)), tolerance = 1e-6)
})
