heat <- function(k, x) exp(-k / 2) * pmax(x, 0)^2 / 2 - 0.2 * dnorm(k, 3) * x

# The sum over lags 0 to 4 of a surface, along a series.
lag_sum <- function(x, surface = heat) {
  past <- embed(c(rep(NA, 4L), x), 5L)
  rowSums(surface(col(past) - 1, past))
}

heat_days <- function(n = 500L, sd = 0.2, surface = heat) {
  x <- runif(n, -2, 2)
  data.frame(x, y = 1 + lag_sum(x, surface) + rnorm(n, sd = sd))
}

heat_model <- y ~ lagged(x, 0:4, nonlinear = TRUE)
set.seed(1)
days <- heat_days()
heat_fit <- learn_kernel(heat_model, days)

test_that("a barely penalised fit is least squares on lags of a natural spline", {
  fit <- learn_kernel(heat_model, days, method = "tikhonov", lambda = 1e-9, ar = 0)
  knots <- fit$design$model$kernels[[1L]]$domain$sides$t$grid
  basis <- splines::ns(days$x, knots = knots[2:13], Boundary.knots = range(knots))
  reference <- lm(days$y[-(1:4)] ~ embed(basis, 5L))
  expect_equal(unname(fitted(fit)[-(1:4)]), unname(fitted(reference)), tolerance = 1e-5)
  change <- predict(basis, 1.5) - predict(basis, -1)
  by_lag <- drop(change %*% matrix(coef(reference)[-1L], 13L))
  surface <- coef_curve(fit, at = list(t = 1.5), reference = -1, level = NULL)
  expect_equal(surface$estimate, by_lag, tolerance = 1e-4)
  effect <- kernel_effect(fit, from = 1, at = 1.5, reference = -1, cumulative = TRUE)
  expect_equal(effect$estimate, cumsum(by_lag[-1L]), tolerance = 1e-4)
})

test_that("the default finds the surface, against any reference", {
  surface <- coef_curve(heat_fit)
  truth <- heat(surface$s, surface$t) - heat(surface$s, median(days$x))
  expect_lt(sqrt(mean((surface$estimate - truth)^2)), 0.03)
  expect_gt(mean(surface$lower <= truth & truth <= surface$upper), 0.9)
  effect <- kernel_effect(heat_fit, at = c(-1, 1.5), reference = -1, exponentiate = TRUE)
  expect_named(effect, c("from", "to", "at", "reference", "estimate", "se", "lower", "upper"))
  expect_equal(log(effect$estimate), c(0, sum(heat(0:4, 1.5) - heat(0:4, -1))), tolerance = 0.05)
  expect_equal(effect$se[1L], 0)
  lowest <- kernel_effect(heat_fit, reference = "minimum")
  expect_gt(min(lowest$estimate), -1e-5)
  expect_lt(abs(lowest$reference[1L]), 0.4)
})

test_that("the tests tell a surface that bends from one that does not", {
  expect_equal(rownames(anova(heat_fit)), c("x", "nonlinearity of x"))
  expect_lt(max(anova(heat_fit)$p.value), 1e-4)
  expect_output(print(summary(heat_fit)), "nonlinearity of x")
  expect_length(summary(heat_fit)$notes, 0L)
  set.seed(2)
  straight <- heat_days(surface = function(k, x) x * exp(-k / 2))
  fit <- learn_kernel(heat_model, straight)
  expect_gt(anova(fit)$p.value[2L], 0.05)
  linear <- learn_kernel(y ~ lagged(x, 0:4), straight)
  expect_equal(fitted(fit), fitted(linear), tolerance = 0.01)
})

test_that("the fit does not depend on the input's units", {
  moved <- learn_kernel(heat_model, transform(days, x = 1e4 + 50 * x))
  expect_equal(fitted(moved), fitted(heat_fit), tolerance = 1e-3)
})

test_that("predictions beyond the training range go on in a line, and say so", {
  expect_no_warning(again <- predict(heat_fit, days))
  expect_equal(again, fitted(heat_fit))
  held <- function(x) predict(heat_fit, data.frame(x = rep(x, 5L)))[[5L]]
  expect_warning(held(3), "`x` reaches 3", class = "funkern_warning_extrapolation")
  expect_equal(diff(suppressWarnings(vapply(3:5, held, 1)), differences = 2L), 0)
  expect_equal(held(1) - held(0), kernel_effect(heat_fit, at = 1, reference = 0)$estimate)
})

test_that("a panel of counts has a surface for each series, in memory or in chunks", {
  set.seed(3)
  cities <- lapply(1:2, function(k) {
    x <- runif(300L, -2, k)
    mean <- exp(3 + k + k * lag_sum(x) / 8)
    data.frame(city = factor(k, 1:2), x, y = rpois(300L, replace(mean, 1:4, 1)))
  })
  fit <- function(data, model = y ~ lagged(x, 0:4, nonlinear = TRUE, by = city) + city) {
    learn_kernel(model, data, series = city, family = poisson)
  }
  whole <- fit(do.call(rbind, cities))
  effects <- function(fit) {
    vapply(1:2, function(k) kernel_effect(fit, k, at = 0.9, reference = -1)$estimate, 1)
  }
  expect_equal(effects(whole), 1:2 * sum(heat(0:4, 0.9) - heat(0:4, -1)) / 8, tolerance = 0.3)
  expect_equal(effects(fit(chunks(cities))), effects(whole), tolerance = 0.02)
  # Without a term of its own, the factor's levels are left to the surfaces.
  bare <- fit(do.call(rbind, cities), y ~ lagged(x, 0:4, nonlinear = TRUE, by = city))
  expect_equal(fitted(bare), fitted(whole), tolerance = 0.02)
  expect_equal(tidy.funkern_fit(bare)$estimate, unname(coef(bare)))
})

test_that("a code in the input gets no knot, and does not reach the surface", {
  coded <- transform(days, x = replace(x, c(100, 300), -999))
  expect_warning(fit <- learn_kernel(heat_model, coded), class = "funkern_warning")
  effect <- function(fit) kernel_effect(fit, at = c(-1.5, 1.5), reference = 0)$estimate
  expect_equal(effect(fit), effect(heat_fit), tolerance = 0.05)
})

test_that("curves may act nonlinearly, in memory or in chunks, and with gaps", {
  set.seed(4)
  grid <- seq(0, 1, length.out = 12L)
  values <- matrix(runif(300L * 12L, -2, 2), 300L)
  data <- data.frame(z = rnorm(300L))
  data$x <- curves(values, grid)
  data$y <- data$z + drop(values^2 %*% (grid * trapezoid_weights(grid))) + rnorm(300L, sd = 0.05)
  model <- y ~ z + fterm(x, nonlinear = TRUE)
  fit <- flr(model, data)
  surface <- coef_curve(fit, reference = 0)
  expect_lt(sqrt(mean((surface$estimate - surface$s * surface$t^2)^2)), 0.15)
  effect <- kernel_effect(fit, from = 0.5, at = c(-1, 1.5), reference = 0)
  expect_equal(effect$estimate, 0.375 * c(1, 2.25), tolerance = 0.05)
  pieces <- flr(model, chunks(split(data, rep(1:2, each = 150L))))
  expect_equal(predict(pieces, data), fitted(fit), tolerance = 1e-3)
  data$x <- curves(replace(values, cbind(1L, 3L), NA), grid)
  expect_lt(abs(suppressMessages(predict(fit, data))[[1L]] - fitted(fit)[[1L]]), 0.1)
  data$x <- curves(2 * values, grid)
  expect_warning(predict(fit, data), class = "funkern_warning_extrapolation")
})

test_that("long lags are thinned, and an input of two values is linear", {
  set.seed(5)
  x <- rbinom(600L, 1L, 0.3)
  y <- c(stats::filter(x, exp(-(0:149) / 30), sides = 1L)) + rnorm(600L, sd = 0.1)
  fit <- learn_kernel(y ~ lagged(x, 0:149, nonlinear = TRUE))
  expect_equal(coef_curve(fit, at = list(t = 1))$estimate, exp(-(0:149) / 30), tolerance = 0.05)
  expect_equal(anova(fit)$p.value[2L], NA_real_)
})

test_that("Tecator's fat is predicted to within 0.8", {
  fit <- flr(fat ~ fterm(curve_deriv(absorb, 2), nonlinear = TRUE), tecator_meat[1:172, ])
  test <- tecator_meat[173:215, ]
  expect_lt(sqrt(mean((suppressWarnings(predict(fit, test)) - test$fat)^2)), 0.8)
})

test_that("plots take a reference", {
  pdf(NULL)
  on.exit(dev.off())
  expect_no_error(plot(heat_fit, reference = "minimum"))
  skip_if_not_installed("ggplot2")
  drawn <- ggplot2::autoplot(heat_fit, at = list(t = c(-1, 1)), reference = -1)$data
  expect_equal(drawn$estimate[drawn$t == -1], numeric(5L))
})

test_that("what a nonlinear term cannot do is refused", {
  refused <- function(code, ...) expect_error(code, ..., class = "funkern_error_surface")
  refused(fterm(x, operator = op_nonlocal(2), nonlinear = TRUE))
  refused(learn_kernel(y ~ lagged(cbind(x, x^2), 0:4, nonlinear = TRUE), days))
  refused(kernel_effect(heat_fit, change = 2))
  refused(learn_kernel(heat_model, days, method = "tlse"))
  refused(learn_kernel(heat_model, days, penalty = pen_sobolev(2)))
  wrong <- function(code, ...) expect_error(code, ..., class = "funkern_error_input")
  wrong(kernel_effect(heat_fit, at = 5), "outside")
  wrong(coef_curve(heat_fit, reference = 5), "outside")
  wrong(coef_curve(heat_fit, reference = "mean"), "reference")
  wrong(learn_kernel(heat_model, transform(days, x = 1)), "constant")
  linear <- learn_kernel(y ~ lagged(x, 0:4), days)
  wrong(kernel_effect(linear, at = 1), "nonlinear")
  wrong(coef_curve(linear, reference = 1), "nonlinear")
  wrong(plot(linear, reference = 1), "nonlinear")
})
