test_that("a factor with a rare level is tested at about its size", {
  withr::local_seed(1)
  for (rare in c(1, 3)) {
    g <- factor(rep(1:3, c(30, 30, rare)))
    tails <- replicate(120, anova(flr(rnorm(length(g)) ~ g))$p.value)
    expect_lt(mean(tails < 0.05), 0.11)
  }
  expect_lt(anova(flr(rnorm(63) + 10 * (g == 3) ~ g))$p.value, 1e-4)
})

test_that("a level of one row has the noise's variance, however small gamma is", {
  withr::local_seed(2)
  d <- data.frame(y = rnorm(400), g = rep(c("a", "b"), c(399, 1)))
  se <- sqrt(vcov(flr(y ~ g, d, gamma = 0.2))[2, 2])
  expect_true(se > 0.8 && se < 1.5)
  f <- filter(d$y, c(1, 0.5), sides = 1) + rnorm(400)
  holiday <- learn_kernel(d$y, f, op_lag(0:2), covariates = ~g, data = d, gamma = 0.2, ar = 0)
  expect_gt(sqrt(vcov(holiday)[2, 2]), 0.8)
})

test_that("a term that separates cases or counts is tested by its deviance", {
  d <- data.frame(g = gl(2, 30), y = c(rep(0, 30), rep(0:1, 15)))
  for (family in list(binomial, poisson)) {
    peer <- anova(suppressWarnings(glm(y ~ g, family, d)))$Deviance[2]
    fit <- flr(y ~ g, d, family = family)
    expect_equal(anova(fit)$statistic, peer, tolerance = 0.1)
    expect_lt(anova(update(fit, . ~ 1), fit)$p.value[2], 1e-4)
  }
})
