# Errors of the chosen truncation in the sequence model, over the best fixed one's mean error.
relative_errors <- function(theta, values, noise, reps = 100) {
  variances <- noise / values
  errors <- replicate(reps, {
    e <- rnorm(length(theta), sd = sqrt(variances))
    loss <- cumsum(e^2) + sum(theta^2) - cumsum(theta^2)
    c(loss[which.min(tlse_order_risk(theta + e, variances, values))], loss)
  })
  errors[1, ] / min(rowMeans(errors[-1, ]))
}

test_that("the chosen order is near the best one under both decays", {
  withr::local_seed(1)
  k <- 1:100
  pairs <- 2 * ceiling(k / 2)
  for (errors in list(
    relative_errors(k^-1.5, k^-2, 1e-5), relative_errors(sqrt(pairs^-4 / k), pairs^-2, 1e-6),
    relative_errors(exp(-k / 2), exp(-k), 1e-5), relative_errors(exp(-k / 2), exp(-k / 2), 1e-4)
  )) {
    expect_lt(mean(errors), 1.3)
    expect_lt(quantile(errors, 0.99), 6)
  }
})

test_that("kernels that follow no law are truncated sensibly", {
  withr::local_seed(2)
  k <- 1:60
  for (theta in list((k %% 3 == 0) / k, as.numeric(k <= 5), (k == 1) + (k == 12), 0 * k)) {
    expect_lt(mean(relative_errors(theta, k^-2, 1e-5, reps = 60)), 1.5)
  }
})

test_that("without noise every non-zero coefficient is kept", {
  theta <- c(1, 0, 1e-9, 0, 0)
  expect_identical(which.min(tlse_order_risk(theta, numeric(5), 10^-(1:5))), 3L)
  expect_equal(tlse_order_risk(3:1, rep(1e-12, 3), 3:1 / 3), c(5, 1, 0), tolerance = 1e-6)
})

test_that("the risk scales with the coefficients and is always finite", {
  withr::local_seed(3)
  for (size in rep(c(1, 2, 7, 150), 10)) {
    values <- sort(10^runif(size, -runif(1, 0, 200), 0), decreasing = TRUE)
    variances <- 10^runif(1, -40, 5) / values * rbinom(1, 1, 0.8)
    theta <- rnorm(size, sd = sqrt(variances)) + rnorm(size) * rbinom(size, 1, 0.5)
    expect_true(all(is.finite(tlse_order_risk(theta, variances, values))))
  }
  k <- 1:30
  theta <- 1 / k + rnorm(30, sd = k / 100)
  expect_equal(
    tlse_order_risk(1e6 * theta, (1e4 * k)^2, 7 * k^-2),
    1e12 * tlse_order_risk(theta, (k / 100)^2, k^-2)
  )
  expect_identical(tlse_order_risk(numeric(3), numeric(3), 3:1 / 3), numeric(3))
})
