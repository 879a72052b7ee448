test_that("each radial operator equals its sum, at each boundary, with a mask", {
  withr::local_seed(1)
  lattices <- list(
    list(shape = c(75, 11), steps = c(0.1, 0.13), radius = 0.33),
    list(shape = c(9, 10, 8), steps = c(0.3, 0.2, 0.25), radius = 0.5)
  )
  for (lattice in lattices) {
    u <- random_fields(2, lattice$shape, steps = lattice$steps) + 2
    u[[2]] <- replace(u[[2]], 12, NA)
    values <- rnorm(ceiling(lattice$radius / min(lattice$steps)) + 1)
    for (kind in c("convolution", "nonlocal", "aggregation")) {
      for (boundary in c("interior", "zero", "periodic")) {
        got <- apply_operator(radial_operator(kind, lattice$radius, boundary = boundary), u, values)
        slow <- lapply(as.list(u), slow_radial, lattice$steps, kind, lattice$radius, values, boundary)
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
