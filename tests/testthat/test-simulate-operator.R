# g[u](x, s) at a lag of k steps, for periodic inputs in the rows of u.
periodic_g <- function(example, u, k) {
  shift <- function(v, by) v[, (seq_len(ncol(v)) - 1 + by) %% ncol(v) + 1]
  flux <- u * (shift(u, -k) - shift(u, k))
  switch(example,
    convolution = shift(u, -k),
    nonlocal = shift(u, k) + shift(u, -k) - 2 * u,
    aggregation = (shift(flux, 1) - shift(flux, -1)) * ncol(u) / 2
  )
}

test_that("the population spectrum is the limit of the sample's, and the outputs are right", {
  withr::local_seed(1)
  for (example in c("convolution", "nonlocal", "aggregation")) {
    for (decay in c("polynomial", "exponential")) {
      sim <- sim_operator(4000, example, r = 0.5, decay = decay, points = 16)
      spectrum <- sim$spectrum
      w <- spectrum$weights
      g <- sapply(seq_along(w) - 1, periodic_g, example = example, u = as.matrix(sim$u))
      psi <- t(as.matrix(spectrum$functions))
      tolerance <- if (example == "aggregation") 0.02 else 0.08
      whitened <- g %*% (w * psi) %*% diag(spectrum$values^-0.5)
      expect_lt(max(abs(crossprod(whitened) / nrow(g) - diag(ncol(psi)))), tolerance)
      expect_equal(spectrum$density, colMeans(g^2) / sum(w * colMeans(g^2)), tolerance = tolerance)
      expect_equal(crossprod(psi, w * spectrum$density * psi), diag(ncol(psi)))
      expect_equal(c(as.matrix(sim$mean)), c(g %*% (w * c(as.matrix(sim$truth)))))
    }
  }
})

test_that("the eigenvalues decay at the rate asked for", {
  expect_equal(sim_operator(1, points = 8)$spectrum$values, rep((1:3)^-2, each = 2))
  for (example in c("convolution", "nonlocal", "aggregation")) {
    for (decay in c("polynomial", "exponential")) {
      fitted <- fit_decay(sim_operator(1, example, r = 1, decay = decay)$spectrum$values)
      expect_identical(fitted$type, decay)
      expect_equal(fitted$r, 1, tolerance = 0.15)
    }
  }
})

test_that("aggregation inputs are probability densities", {
  withr::local_seed(2)
  u <- as.matrix(sim_operator(50, "aggregation")$u)
  expect_gt(min(u), 0)
  expect_equal(rowMeans(u), rep(1, 50))
})

test_that("white noise has variance sigma^2 / h under both distributions", {
  withr::local_seed(3)
  errors <- function(noise) {
    sim <- sim_operator(2000, noise = noise, sigma = 0.5, points = 16)
    c(as.matrix(sim$f) - as.matrix(sim$mean))
  }
  expect_gt(ks.test(errors("gaussian"), pnorm, sd = 2)$p.value, 0.001)
  expect_gt(ks.test(errors("logistic"), plogis, scale = 2 * sqrt(3) / pi)$p.value, 0.001)
  expect_error(sim_operator(5, points = 101), "even", class = "funkern_error")
})

test_that("the population spectrum of fields is that of a large sample", {
  withr::local_seed(1)
  normal <- function(spectrum) {
    functions <- t(as.matrix(spectrum$functions)) * spectrum$density
    functions %*% (spectrum$values * t(functions))
  }
  for (example in c("convolution", "nonlocal", "aggregation")) {
    for (dimension in 2:3) {
      sim <- sim_operator(200, example, points = 8, dimension = dimension)
      # A density's waves have fixed sizes. With its mirror image, only products of four vary.
      u <- c(sim$u, 2 * (example == "aggregation") - sim$u)
      expect_equal(
        normal(normal_spectrum(u, sim$operator)), normal(sim$spectrum),
        tolerance = if (example == "aggregation") 0.001 else 0.1
      )
      expect_equal(sd(unlist(sim$f - sim$mean)), 0.1 * sqrt(8^dimension), tolerance = 0.03)
    }
  }
  expect_gt(min(unlist(sim$u)), 0.1)
  expect_output(print(sim), "200 fields")
  expect_input_error(sim_operator(5, dimension = 4), "`dimension`")
  expect_input_error(sim_operator(5, points = 128, dimension = 3), "`points`")
})
