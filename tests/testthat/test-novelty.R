test_that("held-out spectra pass, and those with a foreign band do not", {
  fit <- flr(fat ~ absorb + water, tecator_meat[1:172, ], lambda = 1)
  new <- as.matrix(tecator_meat$absorb[173:215])
  expect_lte(mean(screen_curves(fit, new)$outside), 0.1)
  expect_gte(mean(screen_curves(fit, sweep(new, 2L, 0.02 * dnorm(1:100, 70, 2), "+"))$outside), 0.9)
})

test_that("the distances are those of prcomp(), after the formula's steps", {
  meat <- tecator_meat[1:60, ]
  new <- tecator_meat[61:65, ]
  new$absorb[2L] <- NA
  screened <- screen_curves(flr(fat ~ curve_msc(absorb), meat, lambda = 1), new)
  pca <- prcomp(as.matrix(curve_msc(meat$absorb)))
  scores <- as.matrix(curve_msc(new$absorb, mean(meat$absorb))) - rep(pca$center, each = 5L)
  axes <- pca$rotation[, seq_len(attr(screened, "ncomp"))]
  left <- scores - scores %*% tcrossprod(axes)
  leverage <- (scores %*% axes)^2 %*% (1 / (59 * pca$sdev[seq_len(ncol(axes))]^2))
  expect_equal(screened$leverage, c(leverage))
  expect_equal(screened$residual, unname(sqrt(rowMeans(left^2))))
  expect_identical(rownames(screened), rownames(new))
  expect_identical(screened$outside[2L], NA)
})

test_that("the share flagged follows the level, and the term at fault is named", {
  withr::local_seed(1L)
  draw <- function(n) {
    table <- data.frame(y = rnorm(n))
    table$a <- curves(smooth_curves(matrix(rnorm(3 * n), n), 0:19 / 19) + rnorm(20 * n, sd = 0.01))
    table$b <- curves(smooth_curves(matrix(rnorm(3 * n), n), 0:19 / 19))
    table
  }
  train <- draw(500)
  new <- draw(2000)
  screened <- screen_curves(flr(y ~ a, train, lambda = 1), new, level = 0.8)
  expect_equal(unname(attr(screened, "ncomp")), 3L)
  expect_equal(mean(screened$outside), 1 - 0.9^2, tolerance = 0.25)
  new$b[1L] <- new$b[1L] + curves(t(rnorm(20, sd = 0.001)))
  screened <- screen_curves(flr(y ~ a + b, train, lambda = 1), new)
  expect_true(screened$outside[1L] && screened$term[1L] == "b")
  expect_lt(mean(screened$outside), 0.07)
})

test_that("fits without curves to screen are refused", {
  expect_refusal(screen_curves(flr(fat ~ water, tecator_meat), tecator_meat), "no term of curves")
  fit <- learn_kernel(diff(BJsales.lead), diff(BJsales), op_lag(0:3), lambda = 1)
  expect_refusal(screen_curves(fit, 1:9), "learn_kernel")
})
