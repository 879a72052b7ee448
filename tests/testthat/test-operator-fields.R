test_that("each radial operator equals its sum, at each boundary, with a mask", {
  withr::local_seed(1)
  lattices <- list(
    list(shape = c(75, 11), steps = c(0.1, 0.13), radius = 0.33),
    list(shape = c(9, 10, 8), steps = c(0.3, 0.2, 0.25), radius = 0.5),
    list(shape = c(9, 8, 10), steps = c(0.3, 0.2, 0.2), radius = 0.5)
  )
  for (lattice in lattices) {
    u <- random_fields(2, lattice$shape, steps = lattice$steps) + 2
    u[[2]] <- replace(u[[2]], 12, NA)
    values <- rnorm(ceiling(lattice$radius / min(lattice$steps)) + 1)
    for (kind in c("convolution", "nonlocal", "aggregation")) {
      for (boundary in c("interior", "zero", "periodic")) {
        got <- apply_operator(radial_operator(kind, lattice$radius, boundary = boundary), u, values)
        slow <- with(lattice, lapply(u, slow_radial, steps, kind, radius, values, boundary))
        expect_equal(as.list(got), slow, tolerance = 1e-12, label = paste(kind, boundary))
      }
    }
  }
})

test_that("a box equals its sum, whichever way the axes run", {
  withr::local_seed(2)
  u <- random_fields(2, c(13, 11), steps = c(1, 2))
  u[[2]] <- replace(u[[2]], 30, NA)
  kernel <- matrix(rnorm(12), 4)
  for (boundary in c("interior", "zero", "periodic")) {
    operator <- op_convolution(list(c(-1, 2), c(2, 6)), boundary)
    slow <- lapply(as.list(u), function(image) {
      total <- 0
      for (i in 1:4) {
        for (j in 1:3) total <- total + 2 * kernel[i, j] * slow_shift(image, c(2 - i, -j), boundary)
      }
      total
    })
    expect_equal(as.list(apply_operator(operator, u, kernel)), slow, tolerance = 1e-12)
    turned <- as_fields(as.array(u)[, 13:1, ], list(12:0, 0:10 * 2))
    expect_equal(apply_operator(operator, turned, kernel)[[2]][13:1, ], slow[[2]])
  }
})

test_that("a stencil too wide for one sweep is the same in each instruction set", {
  withr::local_seed(3)
  u <- random_fields(1, c(41, 6), steps = c(10, 1))
  values <- rnorm(7)
  wide <- random_fields(1, c(5, 70), steps = c(20, 1))
  long <- rnorm(61)
  withr::defer(process$instruction_set <- 2L)
  for (level in 0:2) {
    process$instruction_set <- level
    for (case in list(list(u, c(10, 1), values), list(wide, c(20, 1), long))) {
      radius <- length(case[[3]]) - 1
      expect_equal(
        apply_operator(op_nonlocal(radius, "periodic"), case[[1]], case[[3]])[[1]],
        slow_radial(case[[1]][[1]], case[[2]], "nonlocal", radius, case[[3]], "periodic")
      )
    }
  }
})

test_that("each operator converges to its closed form on a Gaussian bump", {
  # With u = exp(-r^2 / 2) and the potential exp(-r^2), their convolution is a Gaussian too.
  error <- function(kind, dimension, step) {
    axes <- rep(list(seq(-3.2, 3.2, by = step)), dimension)
    r2 <- Reduce(function(a, b) outer(a, b, `+`), lapply(axes, `^`, 2))
    u <- exp(-r2 / 2)
    blurred <- (2 * pi / 3)^(dimension / 2) * exp(-r2 / 3)
    exact <- switch(kind,
      convolution = blurred, nonlocal = blurred - pi^(dimension / 2) * u,
      aggregation = u * blurred * (10 * r2 / 9 - 2 * dimension / 3)
    )
    kernel <- function(s) exp(-s^2) * if (kind == "aggregation") -2 * s else 1
    operator <- radial_operator(kind, 3, boundary = "zero")
    max(abs(apply_operator(operator, as_fields(list(u), axes), kernel)[[1]] - exact)[r2 < 2])
  }
  for (kind in c("convolution", "nonlocal", "aggregation")) {
    for (dimension in 2:3) {
      expect_equal(error(kind, dimension, 0.4) / error(kind, dimension, 0.2), 4, tolerance = 0.3)
    }
  }
})

test_that("a period counts a repeated last cell once", {
  withr::local_seed(4)
  u <- random_fields(1, c(8, 8))
  closed <- as_fields(list(u[[1]][c(1:8, 1), c(1:8, 1)]), list(0:8, 0:8))
  expect_equal(
    apply_operator(op_nonlocal(2, "periodic", period = 8), closed, 1:3)[[1]],
    apply_operator(op_nonlocal(2, "periodic"), u, 1:3)[[1]][c(1:8, 1), c(1:8, 1)]
  )
})

test_that("an operator that does not suit its input is refused", {
  u <- as_fields(array(0, c(1, 600, 60)), list(1:600, 1:60))
  refused <- function(operator, words, input = u, class = "input") {
    expect_error(apply_operator(operator, input, 1), words, class = paste0("funkern_error_", class))
  }
  refused(op_lag(0:2), "along a line")
  refused(op_convolution(radius = 2), "for fields", u[[1]])
  refused(op_nonlocal(0.5), "less than the spacing")
  refused(op_nonlocal(30), "larger than the data")
  refused(op_convolution(list(c(0, 60), c(0, 50))), "limit is 2,601", class = "size")
  refused(op_nonlocal(300, "zero"), "limit is 256", as_fields(u, list(1:600, 10 * 1:60)), "size")
  refused(op_convolution(list(0:1, 0:1)), "have three", array(0, c(1, 4, 4, 4)))
  refused(op_convolution(list(0:1, 0:1)), "2 x 2 cells")
  refused(op_nonlocal(2), "evenly spaced", as_fields(u, list(1:600, (1:60)^2)))
  refused(op_nonlocal(2), "infinite in field 1", u + Inf)
  expect_error(op_convolution(c(0, 1), radius = 1), "one of them", class = "funkern_error_input")
  expect_error(op_convolution(list(0:1)), "two sides", class = "funkern_error_input")
  expect_output(print(op_convolution(radius = 2)), "radial kernel of radius 2")
  expect_output(print(op_convolution(list(0:1, 2:3))), "[0, 1] x [2, 3]", fixed = TRUE)
})

test_that("threads do not change a sweep or its products", {
  withr::local_seed(5)
  u <- random_fields(1, c(420, 400))
  block <- operator_design(u, u, op_nonlocal(20, "zero"))$block
  products <- function(threads) {
    withr::local_options(funkern.threads = threads)
    list(block_gram(block), block_adjoint(block, block$y), store_small_radial(block)$columns)
  }
  expect_equal(products(2), products(1))
})
