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
    compare_fits(fit, tight, folds = (d$specimen - 1) %% 7)
  )
})
