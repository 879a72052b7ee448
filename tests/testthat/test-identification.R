null_dimension <- function(fit) identification(fit)[[1L]]$null_dimension

test_that("the null space is the grid's size less the rank of the curves", {
  withr::local_seed(1)
  for (n in c(15L, 200L)) {
    for (rank in c(1L, 6L)) {
      x <- 100 + matrix(rnorm(n * rank), n) %*% matrix(rnorm(rank * 40), rank)
      expect_identical(null_dimension(flr(x, rnorm(n))), 40L - rank)
    }
    x <- matrix(rnorm(n * 40), n)
    expect_identical(null_dimension(flr(x, rnorm(n), method = "tlse")), max(40L - (n - 1L), 0L))
  }
})

test_that("a direction that a scalar term takes is not identifiable", {
  data <- regression_data()
  data$top <- as.matrix(data$x)[, 4L]
  expect_identical(null_dimension(flr(y ~ x + z, data)), 0L)
  expect_identical(null_dimension(flr(y ~ x + top, data)), 1L)
})

test_that("points where rho is 0 are found, from rows, chunks or normal equations", {
  data <- regression_data()
  data$x <- curves(replace(as.matrix(data$x), cbind(1:240, rep(1:2, each = 240)), 0.3))
  expected <- list(unexplored = c(0, 0.05), size = 21, null_dimension = 2)
  expect_equal(identification(flr(y ~ x, data))$x, expected)
  operator <- op_nonlocal(0.3)
  data <- operator_data(operator)
  equations <- normal_equations(data$u, data$f, operator)
  fits <- list(learn_kernel(chunks(list(data)), operator), learn_kernel(equations, method = "tlse"))
  for (fit in fits) {
    expect_equal(identification(fit)$u, list(unexplored = 0, size = 13, null_dimension = 1))
  }
})

test_that("inference's pass over the data also serves a summary's identification and a plot", {
  data <- regression_data()
  loads <- 0L
  fit <- flr(y ~ x, chunks(function(i) {
    loads <<- loads + 1L
    data
  }, 1L))
  fit <- with_inference(fit)
  alone <- identification(replace(fit, "inference", NULL))
  loads <- 0L
  expect_identical(identification(fit), alone)
  estimate_panels(fit, 1L, check_band(0.95, "pointwise"))
  expect_identical(loads, 0L)
})
