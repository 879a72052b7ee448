bump <- function(s) sin(pi * s)^2 / 8

test_that("coefficients give the field back, whether periodic, closed or mirrored", {
  withr::local_seed(1)
  field <- matrix(rnorm(300), 30)
  field[, 10] <- field[, 1]
  track <- list(at = cumsum(runif(30)), trajectories = list(1L, 2:30))
  for (cycle in c(0L, 9L, 10L)) {
    plan <- coefficient_plan(time_pieces(field, track, 1), list(shape = 10L, cycle = cycle))
    expect_equal(coefficient_field(field_coefficients(field, plan), plan), field)
  }
})

test_that("noisy diffusion, gaps and the order of the pairs do not spoil the kernel", {
  withr::local_seed(2)
  solution <- solve_pde(
    "aggregation", bump, modes = 4, diffusion = 0.01, times = (0:20) / 20, substeps = 8
  )
  solution$u[sample(length(solution$u), 60)] <- NA
  pairs <- observe_pde(solution, 0.01)
  learn <- function(rows) {
    u <- as.matrix(pairs$u[rows])
    laplacian <- (u[, c(2:200, 1)] + u[, c(200, 1:199)] - 2 * u) / 0.02^2
    swarm <- op_aggregation(1, "periodic")
    coef(fill_quietly(learn_kernel(pairs$u[rows], pairs$f[rows], swarm, covariates = ~laplacian)))
  }
  estimate <- learn(1:76)
  expect_equal(estimate[["laplacian"]] / 0.01, 1, tolerance = 0.15)
  expect_equal(learn(76:1), estimate, tolerance = 0.02)
})

test_that("a trajectory is cut only where one polynomial cannot follow it", {
  withr::local_seed(3)
  track <- list(at = 1:400, trajectories = list(1:400))
  sizes <- function(frequency) {
    field <- sin(outer(frequency * 1:400, 1:20, `+`)) + rnorm(8000, sd = 0.01)
    lengths(lapply(time_pieces(field, track, 0.01), `[[`, "rows"))
  }
  expect_identical(sizes(0.02), 400L)
  expect_identical(sizes(0.3), rep(100L, 4))
})
