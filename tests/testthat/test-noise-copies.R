test_that("rows that copy others say no more of the noise than they did once", {
  withr::local_seed(1)
  d <- tecator_meat[!duplicated(tecator_meat$absorb), ][1:50, ]
  once <- flr(protein ~ absorb, d, method = "tikhonov")
  twice <- flr(protein ~ absorb, d[c(1:50, 1:50), ], method = "tikhonov")
  expect_equal(tuning(twice)$edf, tuning(once)$edf, tolerance = 0.1)
  expect_lt(tuning(flr(fat ~ absorb, tecator_meat[c(1, 3:80), ]))$edf, 35)
  resampled <- flr(protein ~ absorb, d[sample(50, replace = TRUE), ])
  expect_lt(tuning(resampled)$edf, 25)
})

test_that("repeated scans are copies, and rows that tie by chance are not", {
  withr::local_seed(2)
  count_copies <- function(y, x) sum(duplicated(code_copies(y, x)))
  x <- matrix(rnorm(800), 100)
  scans <- rep(1:100, 3)
  expect_equal(count_copies(rnorm(100)[scans], x[scans, ] + 0.02 * rnorm(2400)), 200)
  expect_lte(count_copies(rpois(100, 2), x), 1)
  expect_equal(count_copies(rpois(300, 20), x[scans, ]), 0)
  expect_equal(count_copies(rep(1, 5), matrix(0, 5, 8)), 0)
})

test_that("folds keep repeated scans together, as if their specimens were groups", {
  withr::local_seed(3)
  d <- data.frame(specimen = rep(1:40, 3))
  x <- matrix(rnorm(40 * 60), 40)
  d$x <- x[d$specimen, ] + rnorm(120 * 60, sd = 0.01)
  d$y <- (rowMeans(x) * 8 + rnorm(40))[d$specimen]
  fit <- flr(y ~ x, d)
  checked <- cross_validate(fit, 5)
  folds <- tapply(checked$predictions$fold, d$specimen, function(fold) length(unique(fold)))
  expect_true(all(folds == 1))
  tight <- update(fit, lambda = 1e-8)
  expect_equal(
    compare_fits(fit, tight, folds = 7),
    compare_fits(fit, tight, folds = dealt_folds(d$specimen, 7))
  )
})

scanned <- function(specimens, draw) {
  d <- data.frame(specimen = rep(seq_len(specimens), 3))
  x <- t(apply(matrix(rnorm(specimens * 30), specimens), 1, cumsum))
  d$x <- x[d$specimen, ] + rnorm(nrow(d) * 30, sd = 0.01)
  d$y <- draw(specimens)[d$specimen]
  d
}

test_that("inference takes repeated scans as groups, however many the rows", {
  withr::local_seed(4)
  for (specimens in c(40, 200)) {
    d <- scanned(specimens, rnorm)
    fit <- flr(y ~ x, d, lambda = 1, method = "tikhonov")
    grouped <- update(fit, groups = specimen)
    expect_equal(vcov(fit)[1, 1], vcov(grouped)[1, 1], tolerance = 0.15)
    expect_equal(anova(fit)$p.value, anova(grouped)$p.value, tolerance = 0.1)
  }
})

test_that("the leave-one-out error of copies is that of leaving out all of them", {
  withr::local_seed(5)
  once <- data.frame(y = rnorm(40), x = I(matrix(rnorm(400), 40)))
  loo <- function(d) summary(flr(y ~ x, d, lambda = 1e-9, method = "tikhonov"))$loo.rmse
  expect_equal(loo(once[rep(1:40, 3), ]), loo(once), tolerance = 1e-4)
})

test_that("repeated scans of cases do not pass for signal, and chance ties are no copies", {
  withr::local_seed(6)
  d <- scanned(60, function(n) rbinom(n, 1, 0.5))
  fit <- flr(y ~ x, d, family = binomial)
  expect_lte(max(copy_groups(fit)), 62)
  expect_lt(tuning(fit)$edf, 5)
  expect_lt(cross_validate(fit, 3)$metrics$auc, 0.7)
  d$x <- matrix(rnorm(180 * 30), 180)
  expect_gte(length(unique(copy_groups(update(fit, data = d)) %||% 1:180)), 176)
})

test_that("repeated scans do not narrow the limits for new curves", {
  withr::local_seed(7)
  d <- scanned(60, rnorm)
  expect_lt(mean(screen_curves(flr(y ~ x, d), scanned(100, rnorm))$outside), 0.15)
})

test_that("rare cases that share a curve by design are no copies", {
  withr::local_seed(8)
  d <- data.frame(y = rbinom(900, 1, 0.1))
  d$x <- matrix(rnorm(300), 30)[rep(1:30, each = 30), ]
  expect_gt(length(unique(copy_groups(flr(y ~ x, d, family = binomial)) %||% 1:900)), 800)
})

test_that("scans that differ by their scatter are all found", {
  skip_if_not_installed("pls")
  withr::local_seed(9)
  id <- rep(1:30, each = 3)
  spectra <- unclass(pls::gasoline$NIR)[id, ] * rnorm(90, 1, 0.02) + rnorm(90, 0, 0.01)
  fit <- flr(unname(spectra), (pls::gasoline$octane + rnorm(60, sd = 0.4))[id])
  expect_equal(copy_groups(fit), id)
})
