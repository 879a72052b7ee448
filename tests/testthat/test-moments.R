test_that("a Gram matrix and its rows give R's products, short and long, thin and wide", {
  withr::local_seed(1)
  for (width in c(7, 511, 512, 1300)) {
    rows <- matrix(rnorm(width * 9), width)
    gram <- tcrossprod(rows)
    for (held in list(list(gram = gram), list(rows = rows))) {
      for (size in c(0, 3, 12)) {
        basis <- matrix(rnorm(width * size), width)
        expect_equal(gram_within(held, basis), crossprod(basis, gram %*% basis))
      }
      expect_equal(gram_within(held, c(2, 3, 5), 3:5), gram[3:5, 3:5] * tcrossprod(c(2, 3, 5)))
    }
  }
})

test_that("ridge systems and profiles equal their formulas", {
  withr::local_seed(2)
  for (size in c(1, 5, 70)) {
    gram <- crossprod(matrix(rnorm(8000), 100))
    basis <- matrix(rnorm(80 * size), 80)
    ridge <- rexp(size)
    b <- rnorm(80)
    inverse <- solve(crossprod(basis, gram %*% basis) + diag(ridge, size))
    system <- ridge_system(list(gram = gram), basis, ridge, b)
    expect_equal(system$inverse, inverse)
    expect_equal(crossprod(system$factor), solve(inverse))
    expect_equal(system$coef, drop(inverse %*% crossprod(basis, b)))
    expect_equal(system$leverage, diag(inverse %*% system$gram))
    profile <- profile_out(list(gram = gram), basis, ridge)
    expect_equal(tcrossprod(profile$whitened), basis %*% inverse %*% t(basis))
    expect_equal(profile$link, gram %*% profile$whitened)
  }
})

test_that("factorisations that go in batches equal R's", {
  withr::local_seed(3)
  gram <- toeplitz(0.9^(0:999)) + tcrossprod(rnorm(1000))
  system <- ridge_system(list(gram = gram), diag(1000), rep(0.5, 1000))
  expect_equal(system$factor, chol(gram + diag(0.5, 1000)))
  for (size in c(1, 128, 129, 300)) {
    part <- gram[1:size, 1:size, drop = FALSE]
    pairs <- .Call(ffi_eigen, part, runtime())
    expect_equal(pairs$values, eigen(part, symmetric = TRUE)$values)
    expect_equal(pairs$vectors %*% (pairs$values * t(pairs$vectors)), part)
    expect_equal(crossprod(pairs$vectors), diag(size))
  }
})

test_that("directions are made orthonormal, and one that adds nothing becomes zero", {
  withr::local_seed(4)
  gram <- crossprod(matrix(rnorm(60), 10))
  x <- matrix(rnorm(18), 6)
  repeated <- cbind(x[, 1], 2 * x[, 1], x[, -1])
  found <- .Call(ffi_orthonormalise, list(gram = gram), repeated, runtime())
  expect_identical(found[, 2], numeric(6))
  expect_equal(found[, -2], x %*% solve(chol(crossprod(x, gram %*% x))))
})
