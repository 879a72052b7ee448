expect_same_likelihood <- function(fit, peer, tolerance = 1e-6) {
  read <- function(model) c(logLik(model), AIC(model), BIC(model))
  testthat::expect_equal(read(fit), read(peer), tolerance = tolerance)
}

with_counts <- function(data) {
  n <- nrow(data)
  withr::local_seed(2)
  mean <- exp(1 + 0.4 * data$z)
  data$count <- rnbinom(n, 4, mu = mean)
  data$clean <- rpois(n, mean)
  data$size <- rgamma(n, 5, 5 / mean)
  data$hits <- rbinom(n, 6, plogis(data$z))
  data$copies <- rep_len(1:3, n)
  data
}

test_that("least squares has the likelihood, deviance and influence of lm()", {
  data <- regression_data()
  for (method in c("tikhonov", "tlse")) {
    fit <- flr(y ~ z + kind + offset(w), data, method = method, weights = w)
    peer <- lm(y ~ z + kind + offset(w), data, weights = w)
    expect_same_likelihood(fit, peer)
    expect_equal(c(deviance(fit), df.residual(fit)), c(deviance(peer), df.residual(peer)))
    expect_equal(cooks.distance(fit), cooks.distance(peer))
    expect_equal(AIC(fit, peer, k = 3), `row.names<-`(AIC(peer, fit, k = 3), c("fit", "peer")))
  }
})

test_that("each family has those of glm()", {
  data <- with_counts(regression_data(200L))
  models <- list(
    list(count ~ z + offset(log(w)), poisson), list(cbind(hits, 6 - hits) ~ z, binomial("probit")),
    list(I(hits > 3) ~ z, binomial), list(size ~ z, Gamma("log")),
    list(size ~ z, inverse.gaussian("log")), list(size ~ z, gaussian("log")),
    list(count ~ z, quasipoisson)
  )
  for (model in models) {
    fit <- flr(model[[1L]], data, family = model[[2L]], method = "tikhonov")
    peer <- glm(model[[1L]], model[[2L]], data, epsilon = 1e-12)
    expect_same_likelihood(fit, peer)
    expect_equal(deviance(fit), deviance(peer))
    expect_equal(cooks.distance(fit), cooks.distance(peer), tolerance = 1e-4)
  }
  for (model in list(list(count ~ z, poisson), list(size ~ z, Gamma("log")))) {
    fit <- flr(model[[1L]], data, family = model[[2L]], method = "tikhonov", weights = copies)
    expect_same_likelihood(fit, glm(model[[1L]], model[[2L]], data, weights = copies))
  }
  rates <- flr(I(count / w) ~ z, data, family = poisson, method = "tikhonov", weights = w)
  expect_same_likelihood(rates, glm(count ~ z + offset(log(w)), poisson, data))
})

test_that("a negative binomial and a penalised kernel have those of gam()", {
  skip_if_not_installed("mgcv")
  data <- with_counts(regression_data(200L))
  fit <- flr(count ~ z, data, family = "negbin", method = "tikhonov")
  expect_same_likelihood(fit, mgcv::gam(count ~ z, mgcv::nb(), data, method = "ML"), 1e-4)
  fit <- flr(y ~ x, data, method = "tikhonov", penalty = pen_l2(), lambda = 0.01)
  weights <- c(0.5, rep(1, 19), 0.5) / 20
  columns <- as.matrix(data$x) %*% diag(weights)
  ridge <- list(columns = list(diag(weights), sp = 2 * nrow(data) * 0.01))
  peer <- mgcv::gam(data$y ~ columns, paraPen = ridge)
  expect_same_likelihood(fit, peer)
  expect_equal(c(deviance(fit), df.residual(fit)), c(deviance(peer), df.residual(peer)))
})

test_that("random effects are integrated out, as by lmer() at the same variances", {
  skip_if_not_installed("lme4")
  data <- regression_data()
  data$batch <- rep_len(1:7, nrow(data))
  data$y <- data$y + sin(data$id) + cos(3 * data$id) * data$z + data$batch %% 3
  model <- y ~ z + (z || id) + (1 | batch)
  fit <- flr(model, data, method = "tikhonov", weights = w)
  peer <- lme4::lmer(model, data, weights = w)
  profiled <- lme4::lmer(model, data, weights = w, REML = FALSE, devFunOnly = TRUE)
  expect_equal(-2 * c(logLik(fit)), profiled(lme4::getME(peer, "theta")), tolerance = 1e-5)
  expect_equal(attr(logLik(fit), "df"), attr(logLik(peer), "df"))
  data$count <- withr::with_seed(1, rpois(nrow(data), exp(2 + sin(data$id) / 2)))
  fit <- flr(count ~ z + (1 | id), data, family = poisson, method = "tikhonov")
  expect_same_likelihood(fit, lme4::glmer(count ~ z + (1 | id), data, poisson), 1e-3)
})

test_that("a filtered series has the exact likelihood of arima(), across gaps too", {
  withr::local_seed(1)
  u <- rnorm(300)
  signal <- c(filter(u, c(1, 0.5), sides = 1))
  exact <- function(f, order, ...) {
    fit <- learn_kernel(u, f, op_lag(0:1), method = "tikhonov", lambda = 1e-10, ar = order)
    noise <- residuals(fit)[-1L]
    peer <- arima(noise, c(order, 0, 0), include.mean = FALSE, fixed = tuning(fit)$ar)
    expect_equal(c(logLik(fit)), peer$loglik, tolerance = 1e-7)
    expect_equal(attr(logLik(fit), "df"), 4 + order, tolerance = 1e-6)
  }
  exact(signal + c(arima.sim(list(ar = c(0.5, 0.3)), 300)), 2)
  exact(replace(signal + c(arima.sim(list(ar = 0.8), 300)), c(40:42, 100), NA), 1)

  f <- signal + cumsum(rnorm(300, 0.3))
  fit <- learn_kernel(u, f, op_lag(0:1), method = "tikhonov")
  expect_identical(tuning(fit)$ar, 1)
  steps <- diff(residuals(fit)[-1L]) - tuning(fit)$drift
  centre <- median(f[-1L])
  start <- dcauchy(f[2L], centre, mad(setdiff(f[-1L], centre), centre), log = TRUE)
  expect_equal(c(logLik(fit)), arima(steps, include.mean = FALSE)$loglik + start)
  expect_equal(attr(logLik(fit), "nobs"), 299)
})

test_that("a robust fit has the greatest likelihood of a t with gross errors", {
  data <- regression_data()
  data$y[c(5, 50, 90, 120)] <- c(900, -700, 999, 800)
  expect_warning(fit <- flr(y ~ x + z, data), class = "funkern_warning_screen")
  wild <- dcauchy(data$y, median(data$y), mad(data$y))
  kept <- weights(fit, "huber") > 0
  best <- optim(c(-1, 1, 0, -4), function(p) {
    own <- dt((residuals(fit) - p[3L]) / exp(p[1L]), exp(p[2L])) / exp(p[1L])
    -sum(log(plogis(-p[4L]) * own * kept + plogis(p[4L]) * wild))
  }, method = "BFGS")
  expect_equal(c(logLik(fit)), -best$value, tolerance = 1e-6)
  expect_equal(attr(logLik(fit), "df"), tuning(fit)$edf + 3)
  expect_equal(attr(logLik(fit), "nobs"), nobs(fit) + 4)
  expect_equal(deviance(fit), sum(residuals(fit)[kept]^2))
  expect_identical(unname(cooks.distance(fit)[5L]), 0)

  # Neither gamma nor setting rows aside matters beside a term.
  others <- list(update(fit, screen = FALSE), update(fit, gamma = 0.2), update(fit, gamma = 0.6))
  expect_lt(max(abs(vapply(others, AIC, 1) - AIC(fit))), 8)
  expect_gt(AIC(update(fit, . ~ z, gamma = 0.4)) - AIC(fit), 50)

  scaled <- suppressWarnings(update(fit, I(1000 * y + 5) ~ .))
  expect_equal(c(logLik(scaled)), c(logLik(fit)) - 240 * log(1000), tolerance = 1e-6)
})

test_that("a robust family is near glm() on clean data, and a wild count costs little", {
  data <- with_counts(regression_data(200L))
  fit <- flr(clean ~ z, data, family = poisson)
  expect_lt(abs(logLik(fit) - logLik(glm(clean ~ z, poisson, data))), 1)
  sizes <- flr(size ~ z, data, family = Gamma("log"))
  expect_lt(abs(logLik(sizes) - logLik(glm(size ~ z, Gamma("log"), data))), 1)
  data$clean[1L] <- 9999
  expect_lt(logLik(fit) - logLik(update(fit)), 30)
})

test_that("a response that is mostly tied has a finite likelihood", {
  data <- regression_data()
  data$y <- pmax(data$y - 3, 0)
  fit <- flr(y ~ 1, data, screen = FALSE)
  expect_equal(c(logLik(fit)), c(logLik(lm(y ~ 1, data))), tolerance = 0.01)
})

test_that("chunks and normal equations give what the rows in memory do", {
  data <- with_counts(regression_data(200L))
  data$y[c(5, 50, 90, 120)] <- 999
  pieces <- chunks(unname(split(data, rep(1:2, each = 100))))
  for (model in list(list(y ~ x, gaussian), list(count ~ z, "negbin"))) {
    fits <- lapply(list(data, pieces), function(data) {
      suppressWarnings(flr(model[[1L]], data, family = model[[2L]]))
    })
    expect_equal(logLik(fits[[2L]]), logLik(fits[[1L]]), tolerance = 1e-4)
    expect_equal(deviance(fits[[2L]]), deviance(fits[[1L]]), tolerance = 1e-4)
  }
  whole <- sales_fit(method = "tlse", ncomp = 5, ar = 0)
  summed <- normal_equations(diff(BJsales.lead), diff(BJsales), op_lag(0:15))
  summed <- learn_kernel(summed, method = "tlse", ncomp = 5)
  expect_equal(AIC(whole, summed)$AIC, rep(AIC(whole), 2L))
})

test_that("windows are compared on the points that they share", {
  long <- sales_fit()
  short <- learn_kernel(diff(BJsales.lead), diff(BJsales), op_lag(0:3))
  expect_warning(table <- BIC(short, long), "134", class = "funkern_warning_rows")
  cut <- update(short, subset = seq_len(149) > 15)
  expect_equal(table$BIC, c(BIC(cut), BIC(long)), tolerance = 1e-4)
})

test_that("comparisons that mean nothing are refused", {
  data <- with_counts(regression_data(200L))
  fit <- flr(count ~ z, data, family = poisson)
  refused <- function(other, pattern) {
    expect_error(AIC(fit, other), pattern, class = "funkern_error_comparison")
  }
  refused(update(fit, clean ~ .), "response and rows")
  refused(update(fit, subset = -1), "response and rows")
  refused(update(fit, family = gaussian), "density")
  refused(update(fit, weights = copies), "weights")
  refused(glm(count ~ z, poisson, data[-1L, ]), "rows")
  expect_error(AIC(fit, "a"), "no likelihood", class = "funkern_error")
  operator <- op_nonlocal(0.3)
  pairs <- operator_data(operator)
  smoothed <- learn_kernel(pairs$u, pairs$f, operator, smooth = 0.1)
  expect_error(logLik(smoothed), "smooth", class = "funkern_error_likelihood")
})

test_that("several responses give a value each", {
  fits <- flr(cbind(y, w) ~ z, regression_data(), method = "tikhonov")
  peer <- lm(cbind(y, w) ~ z, regression_data())
  expect_equal(deviance(fits), deviance(peer))
  expect_equal(cooks.distance(fits), cooks.distance(peer))
  expect_equal(BIC(fits)[["w"]], BIC(lm(w ~ z, regression_data())))
  expect_equal(AIC(fits, fits)$y$AIC, rep(AIC(fits$y), 2L))
})

test_that("the Jacobian of a field's filter is that of its matrix", {
  withr::local_seed(1)
  u <- array(rnorm(2 * 144), c(2, 12, 12))
  noise <- apply(array(rnorm(2 * 144), dim(u)), c(1, 3), filter, 0.8, "recursive")
  noise <- aperm(noise, c(2, 1, 3))
  fit <- learn_kernel(u, u + noise, op_convolution(radius = 0.1), method = "tikhonov")
  block <- row_pass(fit)$view$block
  taps <- apply(diag(block$size), 2L, function(x) .Call(ffi_filter, block, x, runtime()))
  covariance <- solve(crossprod(taps))
  r <- row_values(fit)$residual
  exact <- block$size * (log(2 * pi * mean(r * solve(covariance, r))) + 1) +
    c(determinant(covariance)$modulus)
  expect_gt(length(tuning(fit)$ar), 0L)
  expect_equal(-2 * c(logLik(fit)), exact)
})

test_that("another package's fit must be of the same response, and of counts only beside counts", {
  d <- data.frame(z = sin(1:40), y = rep(c(1, 4, 2, 7), 10))
  fit <- flr(y ~ z, d, family = poisson)
  expect_identical(nrow(AIC(fit, glm(y ~ 1, poisson, d))), 2L)
  expect_error(AIC(fit, lm(y ~ z, d)), "probabilities", class = "funkern_error_comparison")
  expect_error(AIC(flr(y ~ z, d), lm(log(y) ~ z, d)), class = "funkern_error_comparison")
})

test_that("the negative binomial's deviance is finite at any mean", {
  family <- glm_family(list(name = "negbin", link = "log"), 0.5)
  expect_equal(family$dev.resids(3, 1e40, 1), 2 * (3 * log(3e-40) - 5 * log(5e-40)))
})
