# The block of some masked fields, with a few rows of no weight.
masked_block <- function(shape, operator) {
  u <- random_fields(2, shape)
  f <- as.array(u)
  f[sample(length(f), length(f) / 20)] <- NA
  block <- operator_design(u, f, operator, TRUE)$block
  block$weight <- replace(runif(block$size), c(7, 8, 60), 0)
  block
}

# Each row's field, and then its indices.
row_places <- function(block) {
  cbind(row_curves(block), arrayInd(row_slots(block), block$lattice$shape))
}

test_that("a row is whitened by the neighbours that it has, in every product", {
  withr::local_seed(1)
  cases <- list(
    list(c(70, 6), op_aggregation(1.5, "zero")), list(c(7, 6, 6), op_nonlocal(1)),
    list(c(9, 8), op_convolution(list(c(-1, 1), c(0, 1))))
  )
  for (case in cases) {
    block <- masked_block(case[[1]], case[[2]])
    offsets <- earlier_neighbours(3, length(case[[1]]))$offsets
    covariance <- unname(exp(-as.matrix(dist(offsets)) / 2))
    places <- row_places(block)
    keys <- replace(apply(places, 1, toString), block$weight == 0, NA)
    slow <- matrix(0, block$size, block$size)
    for (i in which(block$weight > 0)) {
      read <- match(apply(offsets, 1, function(by) toString(places[i, ] + c(0, by))), keys)
      inverse <- solve(covariance[!is.na(read), !is.na(read)])
      slow[i, na.omit(read)] <- inverse[1, ] / sqrt(inverse[1, 1] * solve(covariance)[1, 1])
    }
    x <- slow %*% t(block_rows(block, seq_len(block$size)))
    filter <- list(offsets = offsets, covariance = covariance)
    ready <- ready_block(block, list(shift = 0, weight_scale = 1, filter = filter))
    theta <- rnorm(ncol(x))
    r <- rnorm(block$size)
    tiles <- row_tiles(ready, 20)
    expect_equal(ready$y, drop(slow %*% block$y))
    expect_equal(block_forward(ready, theta), drop(x %*% theta))
    expect_equal(block_adjoint(ready, r), drop(crossprod(x, r * block$weight)))
    expect_equal(block_gram(ready), crossprod(x * sqrt(block$weight)))
    expect_equal(block_rows(ready, c(90, 3, 40)), t(x[c(90, 3, 40), ]))
    expect_equal(cluster_scores(ready, r, tiles, diag(ncol(x))), unname(rowsum(x * r, tiles)))
  }
})

test_that("a test function averages each whole window", {
  withr::local_seed(2)
  block <- masked_block(c(14, 12), op_nonlocal(1, "periodic"))
  taps <- list(c(1, 2, 1) / 4, c(1, 2, 3, 2, 1) / 9)
  ready <- ready_block(block, list(shift = 0, weight_scale = 1, filter = list(taps = taps)))
  places <- row_places(block)
  y <- replace(array(NA, c(2, 14, 12)), places, replace(block$y, block$weight == 0, NA))
  slow <- apply(places, 1, function(at) {
    if (all(at[2:3] >= c(3, 5))) sum(y[at[1], at[2] - 2:0, at[3] - 4:0] * (taps[[1]] %o% taps[[2]]))
    else NA
  })
  expect_equal(ready$weight > 0, !is.na(slow))
  expect_equal(ready$y, replace(slow, is.na(slow), 0))
  x <- t(block_rows(ready, seq_len(block$size)))
  expect_equal(block_forward(ready, 1:3 / 2), drop(x %*% 1:3 / 2))
  expect_equal(block_adjoint(ready, block$y), drop(crossprod(x, block$y * ready$weight)))
})

test_that("tiles are boxes of about the size asked for", {
  u <- random_fields(2, c(32, 22, 4))
  block <- operator_design(u, u, op_nonlocal(1))$block
  tiles <- split(data.frame(row_places(block)), row_tiles(block, 200))
  expect_length(tiles, 12)
  for (tile in tiles) expect_equal(unname(sapply(tile, function(x) diff(range(x)))), c(0, 9, 9, 1))
})
