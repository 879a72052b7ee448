response_data <- function(n = 50L, size = 10L) {
  set.seed(1L)
  grid <- seq(0, 1, length.out = size)
  x <- matrix(rnorm(n * size), n)
  z <- rnorm(n)
  cells <- c(0.5, rep(1, size - 2L), 0.5) / (size - 1)
  phi <- outer(grid, grid, function(s, t) 3 * cos(2 * s) * (1 + t))
  noise <- 0.3 * outer(rnorm(n), 1 + grid) + rnorm(n * size, sd = 0.1)
  y <- 50 + outer(z, cos(3 * grid)) + x %*% (cells * phi) + noise
  data <- data.frame(z = z)
  data[c("x", "y")] <- list(curves(x, grid), curves(y, grid))
  list(data = data, grid = grid, x = x, y = y, z = z, cells = cells, phi = phi, noise = noise)
}

made <- response_data()
fit <- flr(y ~ x + z, made$data)

test_that("with no penalty a response of curves is least squares at each t", {
  free <- flr(y ~ x, made$data, method = "tikhonov", lambda = 1e-14)
  dense <- unname(qr.solve(cbind(1, t(t(made$x) * made$cells)), made$y))
  expect_equal(coef_curve(free, level = NULL)$estimate, c(dense[-1L, ]), tolerance = 1e-6)
  expect_equal(coef_curve(free, "(Intercept)")$estimate, dense[1L, ], tolerance = 1e-6)
  mean <- flr(y ~ offset(z), made$data, method = "tikhonov", weights = rep(0:1, 25L))
  kept <- (made$y - made$z)[c(FALSE, TRUE), ]
  expect_equal(coef_curve(mean)$estimate, colMeans(kept))
  # The errors are those of 25 curves, and not of 250 points.
  expect_equal(coef_curve(mean)$se, apply(kept, 2L, sd) / 5, tolerance = 0.05)
})

test_that("product columns are Kronecker products of their rows", {
  withr::local_seed(1L)
  curve <- rep(1:6, c(9L, 9L, 9L, 12L, 9L, 20L))
  place <- sequence(tabulate(curve))
  left <- matrix(rnorm(18L), 3L)
  right <- matrix(rnorm(80L), 4L)
  scale <- runif(12L)
  other <- matrix(place, 68L, 2L)^rep(1:2, each = 68L)
  sets <- list(columns_dense(other), columns_product(left, curve, right, place, scale))
  block <- new_block(NULL, sets)
  x <- t(mapply(function(i, j) kronecker(right[, j], left[, i]) * scale, curve, place))
  x <- cbind(other, x)
  theta <- rnorm(14L)
  weight <- runif(68L) * (place != 2L)
  expect_equal(block_forward(block, theta), drop(x %*% theta))
  expect_equal(block_adjoint(block, weight), drop(crossprod(x, weight)))
  expect_equal(block_rows(block, c(30L, 2L)), t(x[c(30L, 2L), ]))
  expect_equal(block_gram(block), crossprod(x))
  expect_equal(block_gram(block, weight), crossprod(x, weight * x))
})

test_that("whitening inverts the covariance along a curve", {
  withr::local_seed(1L)
  grid <- seq(0, 1, length.out = 20L)
  points <- list(s = grid, sizes = 20L)
  smooth <- list(exp(-abs(outer(grid, grid, `-`)) * 3), tcrossprod(cbind(sin(6 * grid), 1 + grid)))
  for (covariance in lapply(smooth, `+`, diag(0.05, 20L))) {
    errors <- curve_points(curves(matrix(rnorm(4000L), 200L) %*% chol(covariance), grid))
    noise <- response_noise(c(errors, spread = 1), list(grid = grid, knots = grid), 0)
    white <- eigen(crossprod(whiten_points(noise, points, chol(covariance))))$values
    expect_gt(kappa(covariance, exact = TRUE), 60)
    expect_lt(max(white) / min(white), 2)
  }
})

test_that("pooled rows have the least-squares problem of sums of points", {
  points <- curve_points(made$data$y)
  rows <- whitened_rows(points, 3)
  pooled <- drop(whiten_points(list(), points, t(points$value), rows$into))
  expect_equal(pooled[1:4], c(made$y[1L, 1L], colSums(matrix(made$y[1L, -1L], 3L)) / sqrt(3)))
  expect_identical(unique(point_owners(points)[rows$first[1:4]]), 1L)
})

test_that("the default finds the surface and the curves, and gives curves back", {
  surface <- coef_curve(fit)
  expect_lt(sqrt(mean((surface$estimate - made$phi)^2)), 0.5)
  expect_gt(mean(surface$lower < made$phi & made$phi < surface$upper), 0.9)
  expect_named(coef_curve(fit, "z"), c("t", "estimate", "se", "lower", "upper"))
  expect_identical(coef_curve(fit, "z", list(t = 0.3), NULL), coef_curve(fit, 2L, 0.3, NULL))
  expect_lt(max(abs(coef_curve(fit, "z")$estimate - cos(3 * made$grid))), 0.2)
  part <- function(term) coef_curve(fit, term, level = NULL)$estimate
  mean <- made$x %*% (made$cells * matrix(part(1L), 10L)) + outer(made$z, part("z")) +
    rep(part("(Intercept)"), each = 50L)
  expect_equal(as.matrix(predict(fit, made$data)), mean, ignore_attr = TRUE)
  expect_equal(as.matrix(fitted(fit)), mean, ignore_attr = TRUE)
  expect_equal(as.matrix(residuals(fit)), made$y - mean, ignore_attr = TRUE)
  expect_equal(sigma(fit), sqrt(mean((made$y - mean)^2)))
  expect_identical(nobs(fit), 50L)
  zero <- list(z = 0, x = made$data$x[1L] * 0)
  band <- predict(fit, zero, "confidence", se.fit = TRUE, at = c(0.2, 0.7))
  intercept <- coef_curve(fit, "(Intercept)", at = c(0.2, 0.7))
  expect_equal(c(as.matrix(band$se.fit)), intercept$se)
  expect_equal(c(as.matrix(band$lwr)), intercept$lower)
  expect_lt(max(anova(fit)[c("x", "z"), "p.value"]), 1e-3)
  expect_output(print(fit), "500 points of 50 curves")
  expect_output(print(summary(fit)), "R-squared.*Terms")
  expect_identical(rownames(confint(fit)), colnames(vcov(fit)))
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  expect_identical(plot(fit), fit)
})

test_that("limits keep the past, or the present", {
  weights <- sapply(1:10, function(j) (1:10 <= j) * (1 - (1:10 == 1) / 2 - (1:10 == j) / 2) / 9)
  y <- curves(made$x %*% (weights * made$phi) + made$noise / 100, made$grid)
  x <- made$data$x
  past <- flr(y ~ fterm(x, limits = "past"))
  surface <- coef_curve(past, level = NULL)
  expect_identical(is.na(surface$estimate), surface$s > surface$t)
  expect_lt(max(abs(surface$estimate - made$phi), na.rm = TRUE), 0.1)
  # Between grid points the integral ends at t itself.
  ones <- predict(past, curves(matrix(1, 1L, 10L), made$grid), at = c(0.5, 1))
  expect_equal(c(as.matrix(ones)), 1.5 * sin(c(1, 2)) * c(1.5, 2), tolerance = 0.02)
  y <- curves(t(t(made$x) * exp(made$grid)) + made$noise / 100, made$grid)
  now <- coef_curve(flr(y ~ fterm(x, limits = "now")), level = NULL)
  expect_equal(now$estimate, exp(made$grid), tolerance = 0.005)
})

test_that("gaps, own grids and gross errors leave the curve in place", {
  z <- made$z
  y <- outer(z, cos(3 * made$grid)) + made$noise
  gappy <- replace(y, sample(500L, 150L), NA)
  gappy[2L, ] <- NA
  holed <- flr(curves(gappy, made$grid) ~ z, na.action = na.exclude)
  expect_equal(as.matrix(fitted(holed) + residuals(holed)), gappy, ignore_attr = TRUE)
  long <- data.frame(id = rep(1:50, each = 6L), t = runif(300L))
  long$value <- z[long$id] * cos(3 * long$t) + rnorm(50L, sd = 0.2)[long$id] + rnorm(300L, sd = 0.1)
  own <- flr(as_curves(long, id = "id", grid = "t", value = "value") ~ z)
  y[1:2, ] <- y[1:2, ] + 100
  y[9L, 4L] <- -999
  y <- curves(y, made$grid)
  expect_warning(wild <- flr(y ~ z), "21 points", class = "funkern_warning_screen")
  expect_identical(unique(summary(wild)$set_aside$row), c("1", "2", "9"))
  for (each in list(holed, own, wild)) {
    expect_lt(max(abs(coef_curve(each, at = 1:9 / 10)$estimate - cos(3 * 1:9 / 10))), 0.2)
  }
})

test_that("a smooth is a surface, and a random effect a curve for each level", {
  withr::local_seed(2L)
  t <- seq(0, 1, length.out = 12L)
  data <- data.frame(z = runif(80L), id = gl(20L, 4L))
  levels <- outer(rnorm(20L), cos(pi * t)) + rnorm(20L)
  mean <- outer(sin(5 * data$z), 1 + t) + levels[data$id, ]
  data$y <- curves(mean + rnorm(960L, sd = 0.2), t)
  mixed <- flr(y ~ s(z) + (1 | id), data)
  smooth <- coef_curve(mixed, "s(z)", data.frame(s = data$z, t = 1), NULL)$estimate
  expect_equal(mean(smooth), 0)
  expect_lt(max(abs(smooth - 2 * sin(5 * data$z) + mean(2 * sin(5 * data$z)))), 0.2)
  effects <- coef_curve(mixed, "id")
  truth <- c(t(levels) - colMeans(levels))
  expect_lt(sqrt(mean((effects$estimate - truth)^2)), 0.1)
  expect_true(all(effects$lower < truth & truth < effects$upper))
  new <- predict(mixed, data.frame(z = 0.5, id = c("3", "new")), "prediction")
  expect_equal(c(diff(as.matrix(new$fit))), -effects$estimate[effects$s == "3"])
  widths <- as.matrix(new$upr - new$lwr) / 2 / 1.96
  expect_equal(mean(widths[1L, ]), 0.22, tolerance = 0.2)
  expect_equal(mean(widths[2L, ]), sd(truth), tolerance = 0.2)
  terms <- summary(mixed)$terms
  expect_identical(terms$term, c("s(z)", "(Intercept)", "id"))
  expect_equal(terms$sd[3L], sd(truth), tolerance = 0.1)
  expect_output(print(mixed), "id +20 levels, sd 1")
  expect_error(kernel_effect(mixed, "id"), "no integral")
  expect_error(coef_curve(mixed, "id", at = 0.5), "must name")
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  expect_identical(plot(mixed, term = "id"), mixed)
  skip_if_not_installed("ggplot2")
  expect_equal(ggplot2::autoplot(mixed, "id")$data$estimate, effects$estimate)
})

test_that("effects are integrals of the surface and of the curves", {
  surface <- matrix(coef_curve(fit, level = NULL)$estimate, 10L)
  effect <- kernel_effect(fit, change = function(s) s)
  expect_equal(effect$estimate, colSums(made$cells * made$grid * surface))
  expect_identical(effect$t, made$grid)
  rising <- kernel_effect(fit, to = 2 / 9, cumulative = TRUE, at = 1)$estimate
  expect_equal(rising, c(0, cumsum(surface[1:2, 10L] + surface[2:3, 10L]) / 18))
  along <- kernel_effect(fit, "z")
  expect_equal(along$estimate, sum(made$cells * coef_curve(fit, "z")$estimate))
  weights <- c(numeric(100L), made$cells, numeric(10L))
  expect_equal(along$se^2, drop(weights %*% vcov(fit) %*% weights))
})

test_that("diagnostics, simulations and comparisons go curve by curve", {
  free <- flr(y ~ x, made$data, method = "tikhonov", lambda = 1e-14)
  expect_equal(unname(hatvalues(free)), 10 * hat(made$x), tolerance = 1e-6)
  expect_equal(sd(as.matrix(rstandard(fit))), 1, tolerance = 0.15)
  band <- lapply(predict(fit, interval = "prediction", level = 0.8), as.matrix)
  expect_equal(mean(band$lwr < made$y & made$y < band$upr), 0.85, tolerance = 0.06)
  drawn <- simulate(fit, 2L, seed = 1L)
  signs <- as.matrix(drawn$sim_2 - fitted(fit)) / as.matrix(residuals(fit))
  expect_equal(abs(unname(rowSums(signs))), rep(10, 50L))
  mean <- flr(y ~ 1, made$data, method = "tikhonov")
  fold <- dealt_folds(1:50, 2L)
  errors <- made$y - rowsum(made$y, fold)[3L - fold, ] / 25
  table <- compare_fits(mean, free, folds = 2L)
  expect_equal(table$rmse[1L], sqrt(mean(errors^2)))
  expect_error(compare_fits(mean, flr(z ~ x, made$data)), "no response of curves")
  skip_if_not_installed("generics")
  table <- generics::augment(fit, made$data[50:1, ])
  expect_equal(as.matrix(table$.fitted + table$.resid), made$y[50:1, ], ignore_attr = TRUE)
  new <- generics::augment(fit, newdata = made$data[50:49, ], interval = "confidence")
  expect_equal(new$.resid, table$.resid[1:2])
  expect_named(generics::glance(fit), names(generics::glance(flr(z ~ x, made$data))))
  expect_identical(generics::tidy(fit)[101:110, "t"], made$grid)
})

test_that("chunks give the fit of the same curves in memory", {
  data <- made$data
  data$g <- gl(2L, 25L)
  y <- replace(made$y, c(7L, 333L), NA)
  y[40L, 2L] <- 99999
  data$y <- curves(y, made$grid)
  expect_warning(whole <- flr(y ~ x + g, data), "1 point")
  pieces <- chunks(list(data[1:20, ], data[0L, ], data[21:50, ]))
  expect_warning(parts <- flr(y ~ x + g, pieces), "40 of chunk 3")
  expect_equal(coef_curve(parts), coef_curve(whole), tolerance = 1e-5)
  bands <- lapply(list(parts, whole), function(fit) predict(fit, data[1:2, ], "prediction"))
  expect_equal(bands[[1L]], bands[[2L]], tolerance = 0.01)
  expect_equal(sigma(parts), sigma(whole), tolerance = 1e-5)
  expect_output(print(summary(parts)), "497 points of 50 curves, from 3 chunks")
  expect_error(fitted(parts), "chunks")
  data$y <- curves(y, made$grid + 1)
  expect_error(flr(y ~ x, chunks(list(made$data, data))), "beyond the range")
})

test_that("what a response of curves cannot have is refused", {
  data <- made$data
  refused <- alist(
    flr(y ~ z, data, family = poisson), flr(y ~ z, data, method = "tlse"),
    flr(y ~ (1 | z), data), flr(y ~ z + I(2 * z), data),
    flr(z ~ fterm(x, limits = "now"), data), flr(y ~ fterm(x, nonlinear = TRUE), data),
    flr(y ~ fterm(made$x, grid = 1:10, limits = "past"), data), plot(fit, "qq")
  )
  for (call in refused) expect_error(eval(call), class = "funkern_error_response")
  expect_error(coef_curve(fit, "z", at = 2), "outside")
  expect_error(check_response_size(1e6, 400), class = "funkern_error_size")
  expect_length(flr(made$y[, 1:2] ~ z, data), 2L)
})

test_that("the mean of sparse curves is smoothed", {
  withr::local_seed(16)
  long <- data.frame(id = rep(1:60, 3), s = runif(180))
  long$value <- sin(3 * long$s) + rnorm(180, sd = 0.4)
  y <- as_curves(long, id = "id", grid = "s", value = "value")
  curve <- coef_curve(flr(y ~ 1), level = NULL)
  expect_lt(sqrt(mean((curve$estimate - sin(3 * curve$t))^2)), 0.1)
})

test_that("a noisy group of curves keeps its mean, in memory and in chunks", {
  withr::local_seed(17)
  d <- data.frame(g = rep(0:1, 20))
  d$y <- curves(t(apply(matrix(rnorm(400), 40), 1, cumsum)) * (0.2 + 2 * d$g))
  fit <- flr(y ~ g, d)
  expect_identical(fit$controls$gamma, "diverging")
  expect_equal(coef(flr(y ~ g, chunks(split(d, rep(1:2, each = 20))))), coef(fit), tolerance = 1e-3)
})
