swarm_force <- function(s) 4 * s * exp(-6 * s^2)

# The relative error in L2(rho) of a fit to a movie.
movie_error <- function(fit, kernel) {
  curve <- coef_curve(fit, level = NULL)
  rho <- exploration_densities(fit$design$model, fit_gram(fit))[[1L]]
  sqrt(sum(rho * (curve$estimate - kernel(curve$s))^2) / sum(rho * kernel(curve$s)^2))
}

swarm_movie <- withr::with_seed(1, solve_movie(
  "aggregation", swarm_force, shape = c(32, 32), period = 3, times = 0:12 / 10, diffusion = 0.02,
  level = 0.25, substeps = 2
))

learn_swarm <- function(pairs, boundary = "periodic", ...) {
  learn_kernel(
    pairs$u, pairs$f, op_aggregation(1, boundary), covariates = ~diffusion, data = pairs, ...
  )
}

test_that("waves are orthonormal in any dimension, and cosines where there is no period", {
  withr::local_seed(1)
  values <- matrix(rnorm(120), 60)
  for (cycle in list(c(0L, 0L, 0L), 3:5)) {
    grid <- list(shape = 3:5, cycle = cycle)
    expect_equal(sum(Mod(to_waves(values, grid))^2), sum(values^2))
    expect_equal(from_waves(to_waves(values, grid), grid), values)
  }
  expect_equal(to_waves(values, grid)[, 2], c(fft(array(values[, 2], 3:5))) / sqrt(60))
  cosine <- outer(cospi(2 * (1:5 - 0.5) / 5), cospi((1:4 - 0.5) / 4))
  waves <- to_waves(matrix(cosine), list(shape = 5:4, cycle = c(0L, 0L)))
  expect_identical(which(abs(waves) > 1e-12), 8L)
})

test_that("the bend of a wave is the error of a five-point Laplacian", {
  steps <- c(0.1, 0.15)
  k <- 2 * pi * c(2, 1) / (32 * steps)
  wave <- c(cos(outer(k[1] * steps[1] * 1:32, k[2] * steps[2] * 1:32, `+`)))
  grid <- list(shape = c(32L, 32L), steps = steps, cycle = c(32L, 32L))
  error <- sum((2 * cos(k * steps) - 2) / steps^2) + sum(k^2)
  expect_equal(c(grid_bend(t(-sum(k^2) * wave), grid)) / 12, error * wave, tolerance = 0.01)
})

test_that("a movie is differenced as its cells would be, in whatever form it comes", {
  withr::local_seed(2)
  cells <- array(rnorm(6 * 4 * 3 * 5), c(6, 4, 3, 5))
  times <- c(0, 1, 3, 0, 2, 3)
  groups <- rep(1:2, each = 3)
  pairs <- snapshot_pairs(cells, times, 2, groups)
  flat <- snapshot_pairs(matrix(cells, 6), times, 2, groups)
  expect_equal(c(as.array(pairs$f)), c(as.matrix(flat$f)))
  expect_equal(c(as.array(pairs$u)), c(cells[c(2, 5), , , ]))
  expect_identical(snapshot_pairs(as.list(as_fields(cells)), times, 2, groups), pairs)
  expect_input_error(snapshot_pairs(cells, 1:5), "6 snapshots")
  expect_input_error(snapshot_pairs(as_fields(cells, list(c(1:3, 9), 1:3, 1:5)), 1:6), "evenly")
})

test_that("a swarm's force and diffusion come from its movie, clean or noisy", {
  withr::local_seed(3)
  for (noise in c(0, 0.003)) {
    pairs <- observe_movie(swarm_movie, noise)
    fit <- learn_swarm(pairs)
    expect_lt(movie_error(fit, swarm_force), 0.05)
    expect_equal(coef(fit)[["diffusion"]], 0.02, tolerance = 0.03)
    expect_equal(as.array(fitted(fit) + residuals(fit)), as.array(pairs$f))
  }
  expect_equal(attr(pairs$f, "snapshots")$noise, 0.003 / 4, tolerance = 0.1)
  shuffled <- lapply(pairs, `[`, sample(22))
  expect_equal(coef(learn_swarm(shuffled)), coef(fit), tolerance = 0.01)
})

test_that("a noisy movie may have a mask, a lost frame, a falling axis and no period", {
  withr::local_seed(4)
  movie <- swarm_movie
  axes <- attr(movie$u, "axes")
  frames <- lapply(movie$u, function(u) replace(u, row(u) + col(u) < 7, NA)[32:1, ])
  movie$u <- as_fields(frames, list(rev(axes[[1]]), axes[[2]]))
  movie$u[5] <- NA
  expect_lt(movie_error(learn_swarm(observe_movie(movie, 0.001), "interior"), swarm_force), 0.1)
})

test_that("a volume with unequal spacings gives a nonlocal kernel", {
  withr::local_seed(5)
  kernel <- function(s) (1.44 - s^2)^2
  movie <- solve_movie(
    "nonlocal", kernel, 1.2, shape = c(20, 16, 16), period = 3, times = 0:8 / 20,
    trajectories = 1
  )
  pairs <- observe_movie(movie, 0.001)
  fit <- learn_kernel(pairs$u, pairs$f, op_nonlocal(1.2, "periodic"))
  expect_gt(fit$smooth, 0)
  expect_lt(movie_error(fit, kernel), 0.05)
})

test_that("a wide test function reads at most seven lines, and stays even", {
  taps <- field_test_function(4, c(0.1, 0.1, 3))
  expect_equal(taps[[1L]], test_function(4, 0.1))
  expect_identical(sum(taps[[2L]] > 0), 7L)
  expect_equal(c(taps[[2L]], sum(taps[[2L]]), taps[[3L]]), c(rev(taps[[2L]]), 1, 1))
})

test_that("hot pixels are replaced with a warning, and noise and sparse counts are not", {
  withr::local_seed(6)
  movie <- swarm_movie
  for (i in c(1, 2, 13, 20)) movie$u[[i]][1 + 4 * i %% 8, 7:8] <- c(3, -2)
  pair_up <- function(u, ...) snapshot_pairs(u, movie$times, groups = movie$groups, ...)
  expect_warning(pairs <- pair_up(movie$u), "8 cells.*1\\[5,7\\]", class = "funkern_warning")
  expect_lt(max(abs(unlist(pairs$u - pair_up(swarm_movie$u)$u))), 0.005)
  expect_identical(pair_up(movie$u, screen = FALSE)$u[[1]], movie$u[[2]])
  for (cells in list(rnorm(26 * 400), rpois(26 * 400, 0.003), 0)) {
    expect_no_warning(pair_up(array(cells, c(26, 20, 20))))
  }
})

test_that("a thin axis narrows the test function along itself alone", {
  withr::local_seed(7)
  slab <- lapply(swarm_movie$u, function(u) array(c(u) + rnorm(3072, sd = 0.001), c(32, 32, 3)))
  axes <- c(attr(swarm_movie$u, "axes"), list(0:2 / 2))
  pairs <- snapshot_pairs(as_fields(slab, axes), swarm_movie$times, groups = swarm_movie$groups)
  pairs$f[[2]][1, 1, 1] <- NA
  setup <- kernel_setup(pairs$u, pairs$f, op_aggregation(0.5, "periodic"))
  errors <- input_errors(NULL, pairs$f, setup)
  expect_identical(lengths(errors$taps) > 1L, c(TRUE, TRUE, FALSE))
  clean <- unlist(swarm_movie$u[c(2:12, 15:25)])
  expect_lt(sd(t(tracked_field(errors$setup, errors$track))[1:1024, ] - clean), 0.0005)
})
