test_that("a stretch or a curve in other units is set aside, unless the outputs follow it", {
  withr::local_seed(1)
  series <- screen_series(3000, rexp(3000) * rbinom(3000, 1, 0.5))
  units <- replace(rep(1, 3000), 1001:1300, 25.4)
  fit <- screened(learn_kernel(series$u * units, series$f, op_lag(0:9)), "an input is wild")
  expect_equal(unname(coef(fit)), c(3, 0.7^(0:9)), tolerance = 0.02)
  expect_gt(nobs(fit), 2200)
  true <- screen_series(3000, series$u * units)
  expect_identical(nobs(expect_silent(learn_kernel(true$u, true$f, op_lag(0:9)))), 2991L)

  many <- replicate(12, screen_series(100, rnorm(100)), simplify = FALSE)
  many[[4]]$u <- 100 * many[[4]]$u
  stack <- function(name) t(sapply(many, `[[`, name))
  fit <- screened(learn_kernel(stack("u"), stack("f"), op_lag(0:9)), "\\(4:10 to 4:100\\)")
  in_chunks <- screened(learn_kernel(chunks(many), op_lag(0:9)), "10 to 100 of chunk 4")
  expect_equal(coef(in_chunks), coef(fit), tolerance = 1e-5)
})

test_that("a stuck sensor is set aside, and a held input is not", {
  withr::local_seed(2)
  series <- screen_series(2000)
  stuck <- function(x, value) replace(x, 501:600, value)
  fit <- screened(learn_kernel(series$u, stuck(series$f, 6), op_lag(0:9)), "\\(501 to 600\\)")
  without <- learn_kernel(series$u, stuck(series$f, NA), op_lag(0:9))
  expect_equal(coef(fit), coef(without), tolerance = 1e-4)
  screened(learn_kernel(stuck(series$u, 4), series$f, op_lag(0:9)), "\\(501 to 609\\)")
  for (u in list(stuck(series$u, 4), stuck(series$u, 0), rep(rexp(40), each = 50))) {
    held <- screen_series(2000, u)
    expect_silent(learn_kernel(u, round(held$f), op_lag(0:9)))
  }
})

test_that("a lone impulse that the outputs answer is kept, though no other row shows the kernel", {
  for (seed in c(1, 4, 11, 22)) {
    withr::local_seed(seed)
    u <- replace(rnorm(400, sd = 0.01), 100, 50)
    f <- as.double(stats::filter(u, 0.7^(0:9), sides = 1)) + rnorm(400, sd = 0.5)
    expect_silent(fit <- learn_kernel(u, f, op_lag(0:9)))
    expect_equal(unname(coef(fit)[-1]), 0.7^(0:9), tolerance = 0.05)
  }
})
