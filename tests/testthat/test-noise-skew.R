walking_curves <- function(n) t(apply(matrix(rnorm(n * 21), n), 1, cumsum))

test_that("a scalar effect on a zero-inflated response is that on its mean", {
  withr::local_seed(1)
  x <- walking_curves(200)
  z <- rep(0:1, 100)
  y <- rbinom(200, 1, 0.4 + 0.3 * z) * rexp(200) * 10
  expect_equal(confint(flr(y ~ z + x), "z"), confint(lm(y ~ z), "z"), tolerance = 0.15)
})

test_that("a level with two rows has about the error of their mean", {
  withr::local_seed(1)
  id <- gl(50, 2)
  x <- walking_curves(100)
  y <- rt(100, 2)
  largest <- function(...) max(diag(vcov(flr(y ~ id + x, ...)))[2:50])
  expect_lt(sqrt(largest() / largest(method = "tikhonov")), 3)
})

test_that("groups of one curve leave a kernel as it is, and so do repeats within groups", {
  withr::local_seed(2)
  u <- matrix(rexp(6 * 200), 6)
  f <- t(apply(u, 1, stats::filter, 0.7^(0:4), sides = 1)) * 1:6 + rlnorm(1200)
  fit <- learn_kernel(u, f, op_lag(0:4))
  expect_equal(coef(update(fit, groups = 1:6)), coef(fit))
  again <- rep(1:6, 3)
  expect_equal(
    coef(learn_kernel(u[again, ], f[again, ], op_lag(0:4), groups = again)), coef(fit),
    tolerance = 0.01
  )
})

test_that("a noisy group is not left to the few of its rows that a small gamma keeps", {
  fit <- flr(count ~ spray, InsectSprays)
  expect_equal(coef(fit), coef(lm(count ~ spray, InsectSprays)), tolerance = 0.05)
  withr::local_seed(13)
  g <- factor(rep(1:2, c(100, 20)))
  tails <- replicate(100, anova(flr(rnorm(120, 0, c(1, 5)[g]) ~ g))$p.value)
  expect_lt(mean(tails < 0.05), 0.12)
})

test_that("a few positive samples among blanks are signal, and as many errors are not", {
  withr::local_seed(1)
  spectra <- as.matrix(tecator_meat$absorb)
  band <- 0.02 * dnorm(1:100, 60, 5)
  amount <- sample(c(runif(15, 5, 20), numeric(200)))
  y <- amount + rnorm(215, sd = 0.1)
  new <- spectra[1:2, ] + outer(c(12, 12), band)
  for (screen in c(TRUE, FALSE)) {
    expect_no_warning(fit <- flr(spectra + outer(amount, band), y, screen = screen))
    expect_equal(unname(predict(fit, new)), c(12, 12), tolerance = 0.05)
  }
  expect_warning(fit <- flr(spectra, y), "set aside 15")
  expect_lt(max(abs(fitted(fit))), 0.2)
})
