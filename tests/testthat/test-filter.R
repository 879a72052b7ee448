test_that("across gaps the filter whitens a first-order autoregression exactly", {
  withr::local_seed(1)
  u <- rnorm(300)
  seen <- sort(sample(4:300, 120))
  design <- operator_design(u, replace(rep(NA, 300), seen, rnorm(120)), op_lag(0:3))
  design$block$weight <- replace(rep(1, 120), c(1, 20:26, 50, 52), 0)
  used <- design$block$weight > 0
  rows <- t(block_rows(design$block, 1:120))[used, ]
  root <- t(solve(chol(0.8^abs(outer(seen, seen, "-"))[used, used] / (1 - 0.8^2))))
  block <- set_view(new_view(design, FALSE), filter = ar_filter(0.8))$block
  r <- rnorm(120) * used
  expect_equal(t(block_rows(block, which(used))), root %*% rows)
  expect_equal(block_forward(block, 1:5 / 2)[used], drop(root %*% rows %*% (1:5 / 2)))
  expect_equal(block_adjoint(block, r), drop(crossprod(root %*% rows, r[used])))
  expect_equal(block_gram(block), crossprod(root %*% rows))
  cluster <- rep(1:40, each = 3)
  expect_equal(
    cluster_scores(block, r, cluster, diag(5))[unique(cluster[used]), ],
    unname(rowsum(root %*% rows * r[used], cluster[used]))
  )
})

test_that("outputs seen at every third step, or irregularly, keep their autoregression", {
  withr::local_seed(2)
  p <- example_series(1500, ar = 0.95)
  for (seen in list(seq(6, 1500, 3), sample(1500, 400))) {
    f <- replace(p$f - 0.5 * p$z, -seen, NA)
    error <- function(fit) sum((coef(fit)[-1] - 0.7^(0:4))^2)
    fit <- learn_kernel(p$u, f, op_lag(0:4))
    expect_equal(tuning(fit)$ar, 0.95, tolerance = 0.03)
    expect_lt(error(fit), error(update(fit, ar = 0)))
  }
})

test_that("a season in the noise is found, and no long filter without one", {
  withr::local_seed(11)
  u <- rnorm(600)
  order <- function(ar) {
    length(tuning(learn_kernel(u, u + c(arima.sim(list(ar = ar), 600)), op_lag(0:2)))$ar)
  }
  expect_identical(order(c(numeric(11), 0.7)), 12L)
  expect_lte(order(0.97), 2L)
})
