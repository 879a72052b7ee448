smooth_data <- function(n = 200L) {
  withr::local_seed(1)
  d <- data.frame(z = runif(n), w = rnorm(n), g = gl(2, 1, n))
  d$day <- as.Date("2020-01-01") + 5 * 1:n
  d$y <- sin(6 * d$z) + rnorm(n, sd = 0.2)
  d
}

test_that("a formula needs no functional term", {
  d <- smooth_data()
  for (method in c("tikhonov", "tlse")) {
    for (formula in c(y ~ 1, y ~ z * g, y ~ 0 + z)) {
      fit <- flr(formula, d, method = method)
      expect_equal(coef(fit), coef(lm(formula, d)))
      expect_equal(predict(fit, d[3:5, ]), predict(lm(formula, d), d[3:5, ]))
      expect_equal(sigma(fit), sigma(lm(formula, d)))
    }
  }
  mean_only <- flr(y ~ 1, d, method = "tikhonov")
  expect_equal(sqrt(c(vcov(mean_only))), sd(d$y) / sqrt(200), tolerance = 1e-3)
  expect_identical(nrow(anova(mean_only)), 0L)
  expect_identical(dim(predict(mean_only, d[1:2, ], type = "terms")), c(2L, 0L))
  expect_no_match(printed(summary(mean_only)), "Functional")
  expect_refusal(coef_curve(mean_only), "only scalar terms")
  withr::local_pdf(NULL)
  expect_no_error(plot(mean_only, "all"))
  expect_gt(compare_fits(mean_only, flr(y ~ s(z), d))$excess[1], 0.3)
  expect_lt(abs(coef(flr(c(d$y, 1e6) ~ 1, screen = FALSE)) - mean(d$y)), 0.05)
})

test_that("`df` gives the natural spline of that size, within the data and beyond", {
  skip_if_not_installed("splines")
  d <- smooth_data()
  new <- data.frame(z = c(-0.5, 0.3, 1.4), w = 1:3, g = factor(c(1, 2, 2)))
  same <- function(ours, theirs) {
    expect_warning(predicted <- predict(flr(ours, d, method = "tikhonov"), new), "far outside")
    expect_equal(predicted, predict(lm(theirs, d), new))
  }
  same(y ~ s(z, df = 4), y ~ splines::ns(z, 4))
  same(y ~ z + s(z, k = 5, fx = TRUE), y ~ splines::ns(z, 4))
  same(y ~ 0 + s(z, df = 4), y ~ splines::ns(z, 4))
  same(y ~ g + s(z, by = g, df = 3), y ~ g * splines::ns(z, 3))
  same(y ~ s(z, by = w, df = 3), y ~ w + w:splines::ns(z, 3))
})

test_that("a penalised smooth finds its function, has mean zero, and keeps within `k`", {
  d <- smooth_data()
  fit <- flr(y ~ s(z), d)
  curve <- coef_curve(fit, "s(z)", at = d$z)
  truth <- sin(6 * d$z) - mean(sin(6 * d$z))
  expect_lt(sqrt(mean((curve$estimate - truth)^2)), 0.05)
  expect_gt(mean(curve$lower < truth & truth < curve$upper), 0.9)
  expect_equal(mean(curve$estimate), 0)
  expect_equal(unname(fitted(fit)), coef(fit)[[1]] + curve$estimate)
  expect_equal(fitted(flr(y ~ s(z), d, lambda = 1e6)), fitted(fit))
  expect_equal(fitted(flr(y ~ s(1e9 + 1000 * z), d)), fitted(fit), tolerance = 1e-5)
  small <- flr(y ~ s(z, k = 4), d)
  expect_lte(tuning(small)$edf, 4)
  expect_match(printed(summary(small)), "Terms.*larger `k`")
  expect_length(summary(fit)$notes, 0L)
})

test_that("a cyclic smooth of dates repeats, and gives dates", {
  d <- smooth_data()
  d$y <- d$y - sin(6 * d$z) + cos(2 * pi * as.double(d$day) / 365)
  fit <- flr(y ~ s(day, period = 365), d)
  later <- transform(d, day = day + 3650)
  expect_equal(predict(fit, later), fitted(fit))
  expect_lt(max(abs(fitted(fit) - cos(2 * pi * as.double(d$day) / 365))), 0.12)
  expect_s3_class(coef_curve(fit)$s, "Date")
  expect_equal(fitted(flr(y ~ s(day, period = as.difftime(8760, units = "hours")), d)), fitted(fit))
  expect_refusal(predict(fit, data.frame(day = 3)), "is in numbers")
  ends <- coef_curve(flr(y ~ mgcv::s(z, bs = "cc"), d), at = range(d$z))$estimate
  expect_equal(ends[1], ends[2])
})

test_that("smooths come after the curves, in any order and from chunks", {
  d <- smooth_data()
  d$x <- curves(outer(d$w, 1:6) + sin(outer(1:200, 1:6)))
  fit <- flr(y ~ s(z) + x + s(w), d)
  expect_identical(slope_names(fit), c("x", "s(z)", "s(w)"))
  expect_equal(fitted(flr(y ~ s(w) + s(z) + x, d)), fitted(fit), tolerance = 1e-5)
  expect_equal(coef(update(fit, data = chunks(split(d, d$z > 0.5)))), coef(fit), tolerance = 1e-4)
  expect_equal(fitted(update(fit, tune = tuning(fit))), fitted(fit), tolerance = 1e-4)
})

test_that("an operator's covariates may be smooth", {
  skip_if_not_installed("splines")
  withr::local_seed(2)
  d <- data.frame(u = rnorm(300), t = 1:300)
  d$f <- d$u + sin(d$t / 30) + rnorm(300, sd = 0.2)
  fit <- learn_exactly(d$u, d$f, op_lag(0:1), covariates = ~ s(t, df = 5), data = d)
  reference <- lm(f ~ u + d$u[-300] + splines::ns(t, 5), d[-1, ])
  expect_equal(fitted(fit)[-1], unname(fitted(reference)), tolerance = 1e-6)
  tuned <- learn_kernel(d$u, d$f, op_lag(0:5), covariates = ~ s(t), data = d)
  expect_identical(rownames(anova(tuned)), c("s(t)", "u"))
  expect_gt(cor(coef_curve(tuned, "s(t)", at = 6:300)$estimate, sin(6:300 / 30)), 0.99)
  expect_equal(predict(tuned, d$u, data = d), fitted(tuned))
})

test_that("a smooth that cannot be fitted is refused with the remedy", {
  d <- smooth_data()
  expect_refusal(flr(y ~ s(z, w), d), "one variable")
  expect_refusal(flr(y ~ s(z, sp = 1), d), "`sp` is not an argument")
  expect_refusal(flr(y ~ s(z, k = 5, df = 4), d), "`df` cannot")
  expect_refusal(flr(y ~ s(g), d), "needs numbers or dates")
  expect_refusal(flr(y ~ s(0 * z), d), "1 distinct value")
  expect_refusal(flr(y ~ s(round(z), df = 3), d), "Lower `df`")
  expect_refusal(flr(y ~ s(z, period = 0), d), "`period`")
  expect_refusal(flr(y ~ s(z), d, method = "tlse"), "tlse")
  expect_refusal(kernel_effect(flr(y ~ s(z), d)), "coef_curve")
})

test_that("an unpenalised smooth of a level that spans part of the range keeps to its own rows", {
  withr::local_seed(1)
  d <- data.frame(city = rep(c("A", "B"), c(1000, 400)), day = c(1:1000, 301:700))
  d$y <- sin(d$day / 50) + (d$city == "B") + rnorm(1400, sd = 0.3)
  fit <- flr(y ~ city + s(day, by = city, df = 30), d, method = "tikhonov")
  expect_equal(coef(fit)[["cityB"]], diff(as.vector(tapply(d$y, d$city, mean))), tolerance = 0.05)
  curve <- coef_curve(fit, "s(day):cityB")
  expect_equal(range(curve$s), c(301, 700))
  expect_lt(max(abs(curve$estimate - sin(curve$s / 50) + mean(sin(301:700 / 50)))), 0.3)
})

test_that("splines of many columns are those of splinefun(), within the knots and beyond them", {
  withr::local_seed(4)
  for (size in c(2, 3, 4, 30)) {
    knots <- cumsum(exp(3 * rnorm(size)))
    x <- matrix(rnorm(size * 3), size)
    at <- c(knots, runif(600, -1, 2) * max(knots), NA)
    natural <- apply(x, 2, function(y) splinefun(knots, y, "natural")(at))
    expect_equal(domain_values(spline_domain(knots, NULL, FALSE, "t", NULL), x, at), natural)
    period <- 1.5 * max(knots)
    ends <- c(knots, knots[1] + period)
    periodic <- apply(x, 2, function(y) splinefun(ends, c(y, y[1]), "periodic")(at))
    expect_equal(domain_values(spline_domain(knots, period, FALSE, "t", NULL), x, at), periodic)
  }
})
