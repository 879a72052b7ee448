long_curves <- function(n, points = 1200, rough = 0) {
  walks <- t(apply(matrix(rnorm(n * points), n), 1, cumsum)) / sqrt(points)
  walks + rough * rnorm(n * points)
}

node_count <- function(fit) length(tuning(fit)$choices$terms[[1]]$nodes)

test_that("the nodes' columns give the integrals of functions that are linear between them", {
  withr::local_seed(1)
  grid <- sort(runif(50))
  nodes <- c(1, 2, 9, 30, 31, 50)
  hats <- sapply(1:6, function(k) approx(grid[nodes], 1:6 == k, grid)$y)
  at <- c(line_places(grid[nodes], grid), list(cells = runif(50), weights = runif(6)))
  x <- matrix(rnorm(1000), 20)
  means <- node_means(x, at)
  expect_equal(means, x %*% (at$cells * hats) %*% diag(1 / at$weights))
  expect_equal(domain_values(list(grid = grid[nodes]), diag(6), grid), hats)
  detail <- x - tcrossprod(means, hats)
  r <- rnorm(20)
  w <- runif(20)
  expected <- rbind(r %*% detail, w %*% detail, w %*% detail^2)
  expect_equal(.Call(ffi_node_detail, x, at, means, r, w), expected)
})

test_that("a fit on nodes reports its slope on the whole grid, and a tuning repeats it", {
  withr::local_seed(2)
  x <- long_curves(150) + 100
  grid <- seq(0, 1, length.out = 1200)
  weights <- trapezoid_weights(grid)
  y <- drop(x %*% (weights * sin(2 * pi * grid))) + 0.02 * rt(150, 3)
  fit <- flr(x, y)
  expect_identical(node_count(fit), first_node_count)
  expect_equal(unname(fitted(fit)), drop(coef(fit)[1] + x %*% (weights * coef(fit)[-1])))
  band <- coef_curve(fit, band = "simultaneous")
  expect_equal(band$s, grid)
  expect_true(all(abs(band$estimate - sin(2 * pi * grid)) < band$upper - band$estimate))
  expect_lt(sd(band$estimate - sin(2 * pi * grid)), 0.1)
  expect_equal(coef(flr(x, y, tune = tuning(fit))), coef(fit), tolerance = 1e-5)
  expect_identical(node_count(flr(x, y, penalty = pen_sobolev())), 0L)
})

test_that("nodes are added where single points of rough curves matter", {
  withr::local_seed(3)
  x <- long_curves(400, rough = 1)
  signal <- x[, 501] - x[, 903]
  fit <- flr(x[1:300, ], signal[1:300] + 0.3 * rnorm(300))
  expect_true(all(c(500:502, 902:904) %in% tuning(fit)$choices$terms[[1]]$nodes))
  expect_lt(sd(predict(fit, x[301:400, ]) - signal[301:400]), 0.15)
})

test_that("nodes serve families, effects, levels, gross errors and chunks", {
  withr::local_seed(4)
  d <- data.frame(id = gl(140, 5), z = runif(700), by = gl(2, 1, 700))
  d$x <- long_curves(700, 600)
  d$link <- rowMeans(d$x) + rnorm(140, sd = 0.4)[d$id] + sin(3 * d$z)
  d$y <- d$link + 0.2 * rnorm(700)
  d$count <- rpois(700, exp(d$link))
  d$x[7, 300] <- 1e6
  expect_warning(fit <- flr(y ~ x + s(z) + (1 | id), d), "set aside")
  expect_lt(sd((fitted(fit) - d$link)[-7]), 0.12)
  d <- d[-7, ]
  expect_equal(median(predict(fit, d, se.fit = TRUE)$se.fit), 0.2 / sqrt(5), tolerance = 0.2)
  counts <- flr(count ~ x:by + s(z) + (1 | id), d, family = poisson)
  band <- predict(counts, type = "link", interval = "confidence")
  expect_gt(mean(band[, "lwr"] < d$link & d$link < band[, "upr"]), 0.9)
  whole <- flr(y ~ x + z, d)
  pieces <- flr(y ~ x + z, chunks(split(d, d$id %in% 1:70)))
  expect_equal(coef_curve(pieces), coef_curve(whole), tolerance = 1e-3)
})

test_that("a point that matters in one level of a pool becomes a node of them all", {
  withr::local_seed(5)
  x <- long_curves(300, 600) + matrix(rnorm(300 * 600), 300)
  d <- data.frame(g = gl(2, 1, 300))
  d$x <- x
  d$signal <- rowMeans(x) + x[, 301] * (d$g == 1)
  d$y <- d$signal + 0.1 * rnorm(300)
  fit <- flr(y ~ g + fterm(x, by = g), d)
  nodes <- lapply(tuning(fit)$choices$terms, `[[`, "nodes")
  expect_identical(nodes[[1]], nodes[[2]])
  expect_true(all(300:302 %in% nodes[[1]]))
  expect_lt(sd(fitted(fit) - d$signal), 0.06)
})
