last_p <- function(...) utils::tail(anova(...)$p.value, 1L)

test_that("dropping one term gives that term's test, in either order", {
  data <- regression_data()
  data$y <- data$y - 0.9 * drop(as.matrix(data$x) %*% sin(2 * pi * 0:20 / 20)) / 21
  large <- flr(y ~ x + z + kind, data)
  own <- anova(large)
  expect_equal(last_p(update(large, . ~ . - kind), large), own["kind", "p.value"])
  expect_equal(last_p(large, update(large, . ~ . - x)), own["x", "p.value"], tolerance = 1e-3)
  expect_identical(last_p(large, update(large, method = "tikhonov")), NA_real_)
})

test_that("the table is that of lm(), and a contrast has its Wald test", {
  data <- regression_data(noise = rnorm)
  models <- list(y ~ 1, y ~ I(z + w), y ~ z + w)
  fits <- lapply(models, flr, data, method = "tikhonov")
  table <- do.call(anova, c(fits, test = "F"))
  peer <- do.call(anova, lapply(models, lm, data))
  expect_equal(unname(as.list(table[1:3])), unname(as.list(peer[1:3])))
  contrast <- c(0, 1, -1)
  wald <- sum(contrast * coef(fits[[3L]]))^2 / drop(contrast %*% vcov(fits[[3L]]) %*% contrast)
  expect_equal(table$statistic[3L], wald)
  expect_match(printed(table), "Model 2: y ~ I(z + w)", fixed = TRUE)
})

test_that("nesting is judged from the columns", {
  data <- regression_data()
  data$bent <- data$y + data$z^2
  data$varied <- data$y + (data$kind == "a") * rowMeans(as.matrix(data$x))
  tested <- function(small, large) last_p(flr(small, data), flr(large, data))
  expect_gt(tested(y ~ x + z, y ~ x + s(z)), 0.01)
  expect_lt(tested(bent ~ x + z, bent ~ x + s(z)), 1e-4)
  expect_gt(tested(y ~ x + z, y ~ x:kind + z + w), 0.01)
  expect_lt(tested(varied ~ x + z, varied ~ x:kind + z), 1e-4)
  expect_gt(tested(y ~ x + z, y ~ fterm(x, nonlinear = TRUE) + z), 0.01)
  expect_lt(tested(y ~ w, y ~ w + z + s(id)), 1e-4)
  large <- flr(y ~ x + z + (1 | id), data)
  expect_equal(last_p(flr(y ~ x + z, data), large), anova(large)$p.value[3L])
  expect_lt(last_p(flr(y ~ x, data), large), 1e-4)
})

test_that("longer lags are tested on their own rows", {
  withr::local_seed(1)
  table <- data.frame(u = rnorm(400), t = 1:400)
  table$f <- c(filter(table$u, c(1, 0.8, 0.6, 0.4), sides = 1)) + c(arima.sim(list(ar = 0.5), 400))
  fits <- lapply(c(1, 3, 12), function(k) learn_kernel(f ~ lagged(u, 0:k) + s(t), table))
  result <- do.call(anova, fits)
  expect_lt(result$p.value[2L], 1e-4)
  expect_gt(result$p.value[3L], 0.01)
  expect_equal(result$deviance[1L], sum(residuals(fits[[1L]])[-(1:12)]^2))
  early <- learn_kernel(f ~ lagged(u, 0:3), table, subset = t <= 200)
  large <- learn_kernel(f ~ lagged(u, 0:12), table)
  cut <- update(large, subset = t <= 200)
  expect_equal(last_p(early, large), last_p(early, cut), tolerance = 0.01)
})

test_that("chunks are nested by their terms' names", {
  data <- regression_data()
  pieces <- chunks(unname(split(data, rep(1:2, each = 120))))
  tested <- function(data) last_p(flr(y ~ x, data), flr(y ~ x + kind, data))
  expect_equal(tested(pieces), tested(data), tolerance = 1e-3)
  expect_error(anova(flr(y ~ z, pieces), flr(y ~ s(z), pieces)), "names", class = "funkern_error")
})

test_that("fits that are not nested, or not of the same data, are refused", {
  data <- regression_data()
  fit <- flr(y ~ x + z, data)
  refused <- function(other, pattern) {
    expect_error(anova(fit, other), pattern, class = "funkern_error_comparison")
  }
  refused(flr(y ~ x + w + kind, data), "not nested")
  refused(flr(y ~ I(x^2) + z + w, data), "not nested")
  refused(flr(y ~ x + z + w, data[-1L, ]), "rows")
  refused(flr(I(2 * y) ~ x + z + w, data), "response")
  refused(flr(y ~ x + z + kind, data, weights = w), "weights")
  refused(flr(y ~ x + z + kind + offset(w), data), "offset")
  expect_error(anova(fit, lm(y ~ z, data)), class = "funkern_error")
  wide <- regression_data(30L, 50L)
  expect_error(anova(flr(y ~ z, wide), flr(y ~ x, wide)), "not nested")
  expect_lt(last_p(flr(y ~ x, wide), flr(y ~ x + z, wide)), 0.01)
})
