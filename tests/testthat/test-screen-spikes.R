# A series with a decaying response, and `count` of its inputs ten times too large.
slipped_series <- function(count, n = 1000) {
  u <- as.double(stats::arima.sim(list(ar = 0.6), n))
  signal <- as.double(stats::filter(u, 0.8^(0:14), sides = 1))
  at <- sample(which(abs(u) > 0.5 & seq_len(n) %in% 20:(n - 20)), count)
  list(u = u, slipped = replace(u, at, 10 * u[at]), at = at, signal = signal, f = signal + rnorm(n))
}

kernel_miss <- function(fit) max(abs(coef_curve(fit)$estimate - 0.8^(0:14)))

test_that("a spike is the distance from a running median of five", {
  withr::local_seed(1)
  x <- rnorm(50)
  expect_equal(spikes_of(x), x - runmed(x[c(1, 1, 1:50, 50, 50)], 5)[3:52])
})

test_that("slipped decimals in a series are set aside, or filled in if they are many", {
  withr::local_seed(2)
  few <- slipped_series(10)
  expect_warning(fit <- learn_kernel(few$slipped, few$f, op_lag(0:14)), "an input is wild")
  expect_lt(kernel_miss(fit), 0.1)
  expect_gt(kernel_miss(update(fit, screen = FALSE)), 0.3)

  many <- slipped_series(60)
  expect_warning(fit <- learn_kernel(many$slipped, many$f, op_lag(0:14)), "filled in")
  expect_gt(mean(many$slipped[many$at] %in% fit$design$screen$values), 0.9)
  expect_lt(kernel_miss(fit), kernel_miss(update(fit, screen = FALSE)) / 3)
})

test_that("they are found under a family, and in chunks", {
  withr::local_seed(3)
  data <- with(slipped_series(12), data.frame(u = slipped, f, signal))
  data$count <- suppressWarnings(rpois(1000, exp(4 + data$signal / 10)))
  counts <- screened(learn_kernel(count ~ lagged(u, 0:14), data, family = poisson))
  expect_equal(10 * coef_curve(counts)$estimate, 0.8^(0:14), tolerance = 0.2)
  pieces <- screened(learn_kernel(f ~ lagged(u, 0:14), chunks(split(data, gl(2, 500)))))
  expect_lt(kernel_miss(pieces), 0.1)
  halves <- split(data, gl(2, 500))
  for (idle in list(data[0, ], transform(halves[[1]], f = NA_real_))) {
    padded <- chunks(list(halves[[1]], idle, halves[[2]]))
    fit <- screened(learn_kernel(f ~ lagged(u, 0:14), padded))
    expect_equal(nobs(fit), nobs(pieces))
    expect_equal(coef(fit), coef(pieces), tolerance = 0.01)
  }
})

test_that("they are found in the input of an operator that is not a sum of lags", {
  withr::local_seed(10)
  u <- t(replicate(6, as.double(stats::arima.sim(list(ar = 0.6), 200))))
  operator <- op_nonlocal(0.02)
  f <- as.matrix(apply_operator(operator, u, function(s) 100 + 0 * s)) + rnorm(1200, sd = 0.5)
  at <- sample(1200, 15)
  fit <- screened(learn_kernel(replace(u, at, 10 * u[at]), f, operator))
  expect_equal(predict(fit, u), predict(learn_kernel(u, f, operator), u), tolerance = 0.1)
})

test_that("spikes that the outputs follow stay in", {
  withr::local_seed(4)
  u <- slipped_series(30)$slipped
  f <- stats::filter(u, 0.8^(0:14), sides = 1) + rnorm(1000)
  expect_no_warning(fit <- learn_kernel(u, as.double(f), op_lag(0:14)))
  expect_equal(nobs(fit), 986)
})

test_that("a code in one channel costs only the outputs that read it", {
  withr::local_seed(5)
  # The second is thinned to fewer nodes than channels.
  for (count in c(3, 140)) {
    x <- matrix(rnorm(200 * count), 200)
    y <- as.double(stats::filter(rowMeans(x), c(3, 2, 1), sides = 1)) + rnorm(200, sd = 0.05)
    fit <- function(x, y) learn_kernel(y ~ lagged(x, 0:2), list(y = y, x = curves(x, 1:count)))
    expect_warning(coded <- fit(replace(x, 300, -999), y), "100 to 102")
    expect_equal(coef(coded), coef(fit(x, replace(y, 100:102, NA))), tolerance = 0.02)
  }
})

test_that("a code whose fitted count overflows leaves the rest of a fit alone", {
  withr::local_seed(11)
  x <- matrix(rnorm(600), 300)
  y <- rpois(300, exp(2 + rowMeans(x)))
  x[77, 2] <- 9999
  fit <- screened(learn_kernel(y ~ lagged(x, 0:1), list(y = y, x = x), family = poisson))
  expect_equal(coef_curve(fit)$estimate, c(0.5, 0, 0.5, 0), tolerance = 0.2)
})

test_that("a lone code in an image is set aside, even where the slope is near zero", {
  withr::local_seed(6)
  x <- array(rnorm(100 * 36), c(100, 6, 6))
  y <- drop(matrix(x, 100) %*% rep(-2:3, 6)) + rnorm(100)
  x[7, 3, 3] <- 9999
  expect_warning(flr(y ~ x), "1 row (7)", fixed = TRUE)
})

test_that("a code in the variable of a smooth is set aside, and bends nothing if it stays", {
  withr::local_seed(7)
  data <- data.frame(x = runif(200, 0, 12))
  data$y <- sin(data$x) + rnorm(200, sd = 0.2)
  clean <- predict(flr(y ~ s(x), data[-(1:4), ]), data.frame(x = 1:11))
  data$x[1:4] <- c(9999, 9999, -999, 9999)
  expect_warning(fit <- flr(y ~ s(x), data), "4 rows (1, 2, 3, 4)", fixed = TRUE)
  expect_equal(range(coef_curve(fit)$s), range(data$x[-(1:4)]))
  expect_equal(predict(fit, data.frame(x = 1:11)), clean, tolerance = 0.02)
  expect_equal(predict(update(fit, screen = FALSE), data.frame(x = 1:11)), clean, tolerance = 0.03)
  for (term in c("s(x, df = 8)", "s(x, bs = 'cc')")) {
    other <- suppressWarnings(flr(reformulate(term, "y"), data))
    expect_lt(max(abs(predict(other, data.frame(x = 1:11)) - sin(1:11))), 0.3)
  }
})

test_that("a far value that the response follows stays in a smooth", {
  withr::local_seed(8)
  dose <- rep(c(0:5, 500), 10)
  y <- log1p(dose) + rnorm(70, sd = 0.3)
  expect_no_warning(fit <- flr(y ~ s(dose)))
  expect_equal(unname(predict(fit, list(dose = 500))), mean(y[dose == 500]), tolerance = 0.01)
})

test_that("noise that a whole curve shares is no evidence against its covariate", {
  withr::local_seed(9)
  u <- matrix(rnorm(2000), 20)
  z <- c(4, rnorm(19, sd = 0.5))
  f <- 10 * u + z + c(-2.5, rnorm(19)) + rnorm(2000)
  expect_no_warning(learn_kernel(u, f, op_lag(0:2), covariates = ~z, ar = 0))
})
