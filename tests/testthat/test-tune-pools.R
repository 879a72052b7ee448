# Four sites with the slope `common` times sin(2 pi s), and those of `own`. The first is `quiet`.
site_data <- function(common = 1, own = c(0, 0, 0, 0), quiet = 1) {
  withr::local_seed(1)
  grid <- seq(0, 1, length.out = 15)
  d <- data.frame(site = gl(4, 50, labels = letters[1:4]))
  d$x <- matrix(rnorm(3000), 200) * ifelse(d$site == "a", quiet, 1)
  slopes <- common * sin(2 * pi * grid) + outer(cos(pi * grid), own)
  d$y <- rowSums(d$x * t(slopes * trapezoid_weights(grid))[d$site, ]) + rnorm(200, sd = 0.05)
  d$x <- curves(d$x, grid)
  structure(d, slopes = slopes)
}

slope_error <- function(fit, d, k) {
  sqrt(mean((coef_curve(fit, k, level = NULL)$estimate - attr(d, "slopes")[, k])^2))
}

test_that("a quiet level borrows from the others, under its own name and number", {
  d <- site_data(quiet = 0.02)
  fit <- flr(y ~ fterm(x, by = site), d)
  apart <- flr(y ~ fterm(x, by = site, pool = FALSE), d)
  expect_lt(slope_error(fit, d, 1), 0.1)
  expect_gt(slope_error(apart, d, 1), 0.4)
  expect_identical(names(coef(fit)), names(coef(apart)))
  expect_identical(names(tuning(fit)$lambda), paste0("x:site", letters[1:4]))
  expect_equal(sum(tuning(fit)$term_edf) + 1, tuning(fit)$edf)
  expect_equal(sum(hatvalues(fit)), tuning(fit)$edf, tolerance = 1e-3)
  expect_match(printed(summary(fit)), "share a common part")
  expect_equal(fitted(flr(y ~ x:site, d)), fitted(fit))
})

test_that("levels that differ keep their differences, and a level with none tests as zero", {
  d <- site_data(common = 0, own = c(1, -1, 2, 0))
  fit <- flr(y ~ x:site, d)
  expect_lt(max(vapply(1:4, slope_error, 1, fit = fit, d = d)), 0.1)
  expect_identical(summary(fit)$terms$p.value < 0.01, c(TRUE, TRUE, TRUE, FALSE))
  expect_lt(anova(flr(y ~ x:site, site_data()))$p.value, 1e-6)
})

test_that("a new level gets the mean of the kernels, unless the levels are apart", {
  d <- site_data()
  fit <- flr(y ~ x:site, d)
  new <- d[rep(60, 5), ]
  new$site <- letters[1:5]
  predicted <- predict(fit, new)
  expect_equal(predicted[[5]], mean(predicted[1:4]))
  for (apart in list(
    flr(y ~ fterm(x, by = site, pool = FALSE), d), update(fit, lambda = 1e-4),
    update(fit, penalty = pen_sobolev(2)), update(fit, method = "tlse"), flr(y ~ x + x:site, d)
  )) {
    expect_length(pooled_terms(apart), 0L)
    expect_error(predict(apart, new), class = "funkern_error_level")
  }
  expect_refusal(flr(y ~ fterm(x, pool = NA), d), "`pool`")
})

test_that("the order of the levels, chunks and a reused tuning keep a pooled fit", {
  d <- site_data(own = c(0, 0.3, 0, -0.3))
  fit <- flr(y ~ x:site, d)
  turned <- transform(d, site = factor(site, letters[4:1]))
  expect_equal(fitted(flr(y ~ x:site, turned)), fitted(fit), tolerance = 1e-4)
  expect_equal(coef(update(fit, data = chunks(split(d, 1:2)))), coef(fit), tolerance = 1e-3)
  expect_equal(fitted(update(fit, tune = tuning(fit))), fitted(fit), tolerance = 1e-3)
  apart <- flr(y ~ fterm(x, by = site, pool = FALSE), d)
  expect_equal(fitted(update(fit, tune = tuning(apart))), fitted(apart), tolerance = 1e-3)
})

test_that("an operator's levels are pooled too", {
  withr::local_seed(2)
  site <- gl(3, 200)
  u <- rnorm(600) * ifelse(site == 1, 0.02, 1)
  truth <- 0.6^(0:7)
  f <- as.double(filter(u, truth, sides = 1)) + rnorm(600, sd = 0.5)
  error <- function(fit) max(abs(coef_curve(fit, level = NULL)$estimate - truth))
  fit <- learn_kernel(u, f, op_lag(0:7, by = site))
  expect_lt(error(fit), 0.15)
  expect_gt(error(learn_kernel(u, f, op_lag(0:7, by = site, pool = FALSE))), 0.4)
  impulse <- predict(fit, c(numeric(7), 1), data = list(site = rep("new", 8)))[8]
  expect_equal(impulse, mean(coef(fit)[c(2, 10, 18)]) + coef(fit)[[1]])
  d <- data.frame(f, u, site)
  expect_length(pooled_terms(learn_kernel(f ~ lagged(u, 0:7, by = site), d)), 1L)
  expect_length(pooled_terms(learn_kernel(f ~ lagged(u, 0:7, by = site, pool = FALSE), d)), 0L)
})

test_that("a level whose rows have no weight, as in a fold, is left with the common part", {
  d <- site_data()
  fit <- flr(y ~ x:site, d, weights = as.double(site != "a"))
  expect_lt(slope_error(fit, d, 1), 0.1)
  apart <- flr(y ~ fterm(x, by = site, pool = FALSE), d)
  errors <- compare_fits(flr(y ~ x:site, d), apart, folds = d$site)$rmse
  expect_lt(errors[1], 0.07)
  expect_equal(errors[2], sd(d$y), tolerance = 0.05)
})

test_that("a new level's prediction interval allows for a kernel of its own", {
  withr::local_seed(8)
  draw <- function(levels, each) {
    d <- data.frame(g = rep(levels, each = each))
    d$x <- matrix(rnorm(nrow(d) * 10), nrow(d))
    d$y <- rowSums(d$x) * rep(rnorm(length(levels), 1), each = each) + rnorm(nrow(d), sd = 0.3)
    d
  }
  fit <- flr(y ~ fterm(x, by = g), draw(paste("old", 1:15), 25))
  new <- draw(paste("new", 1:400), 1)
  limits <- predict(fit, new, interval = "prediction")
  expect_equal(mean(new$y >= limits[, 2] & new$y <= limits[, 3]), 0.92, tolerance = 0.08)
})
