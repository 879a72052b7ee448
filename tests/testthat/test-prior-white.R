white_problem <- function(n, slope) {
  x <- matrix(rnorm(n * length(slope)), n)
  list(x = x, y = drop(x %*% slope) / sqrt(sum(slope^2)) + 0.3 * rnorm(n))
}

test_that("a rough slope on a long grid is found as ridge regression finds it", {
  withr::local_seed(1)
  for (slope in list(sin(1.1 * 1:320), rnorm(600))) {
    d <- white_problem(1500, slope)
    new <- white_problem(300, slope)
    fit <- flr(d$x, d$y)
    error <- function(fit) mean((predict(fit, new$x) - new$y)^2)
    expect_lt(error(fit), 1.1 * error(flr(d$x, d$y, penalty = pen_l2())))
  }
  expect_equal(coef(flr(d$x, d$y, tune = tuning(fit))), coef(fit), tolerance = 1e-3)
})

test_that("a long ringing is not taken for correlated noise", {
  withr::local_seed(2)
  kernel <- sin(1.1 * 1:320) / 13
  u <- rnorm(3000)
  fit <- learn_kernel(u, c(filter(u, kernel, sides = 1)) + 0.3 * rnorm(3000), op_lag(0:319))
  expect_lt(sum((coef(fit)[-1] - kernel)^2), 0.03)
})

test_that("smooth slopes are not offered white noise", {
  withr::local_seed(3)
  offered <- replicate(10, {
    d <- white_problem(400, sin(1:320 / 60))
    "white noise" %in% names(tuning(flr(d$x, d$y))$penalty_weights)
  })
  expect_lte(sum(offered), 1)
})
