tail_of <- function(fit, term = "x") anova(fit)[term, "p.value"]

test_that("a kernel for each of many series is tested", {
  withr::local_seed(1)
  d <- data.frame(id = gl(12, 60), t = 1:60, x = rnorm(720))
  d$y <- rnorm(720) + d$x * seq(0, 4, length.out = 12)[d$id]
  fit <- learn_kernel(y ~ lagged(x, 0:3, by = id), d, time = t, series = id)
  expect_lt(tail_of(fit), 0.001)
  expect_lt(anova(update(fit, . ~ lagged(x, 0:3)), fit)$p.value[2], 0.001)
})

test_that("an input that moves once has the errors of least squares, and a test", {
  withr::local_seed(2)
  d <- data.frame(x = as.double(1:300 == 154), y = rnorm(300))
  d$y[154:157] <- d$y[154:157] + c(20, 15, 10, 5)
  fit <- learn_kernel(y ~ lagged(x, 0:3), d)
  # The total is the sum of four values of unit variance.
  expect_equal(kernel_effect(fit)$se, 2, tolerance = 0.35)
  expect_lt(tail_of(fit), 1e-6)
})

test_that("series that share their noise are clustered by time", {
  withr::local_seed(3)
  d <- data.frame(id = gl(12, 60), t = 1:60)
  draw <- function(shock) {
    d$x <- rnorm(60)[d$t] + 0.3 * rnorm(720)
    d$y <- shock * rnorm(60)[d$t] + rnorm(720)
    learn_kernel(y ~ lagged(x, 0:3), d, time = t, series = id)
  }
  expect_lt(mean(replicate(30, tail_of(draw(1))) < 0.05), 0.2)
  expect_match(summary(draw(1))$notes, "clustered by time", all = FALSE)
  expect_length(grep("clustered by time", summary(draw(0))$notes), 0)
})

test_that("a family's stretches grow with the memory of its noise", {
  withr::local_seed(4)
  d <- data.frame(x = c(arima.sim(list(ar = 0.9), 300)))
  stretch <- function(noise) {
    d$y <- rpois(300, exp(4 + noise))
    stretch_length(learn_kernel(y ~ lagged(x, 0:3), d, family = quasipoisson))
  }
  expect_identical(stretch(rnorm(300) / 3), 7L)
  expect_gt(stretch(arima.sim(list(ar = 0.95), 300) / 10), 20)
})

test_that("a panel that one series dominates has about that series' standard error", {
  withr::local_seed(4)
  ratios <- replicate(8, {
    d <- data.frame(id = gl(12, 80), t = 1:80, size = rep(c(10, 1), c(80, 880)))
    d$u <- d$size * rnorm(960)
    d$y <- d$u + d$size * rnorm(960)
    panel <- learn_kernel(y ~ lagged(u, 0:2), d, time = t, series = id, method = "tikhonov")
    kernel_effect(panel)$se / kernel_effect(update(panel, data = d[1:80, ]))$se
  })
  expect_gt(median(ratios), 0.7)
})
