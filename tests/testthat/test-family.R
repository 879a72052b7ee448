# Curves of few points, whose columns `q` glm() can take.
family_data <- function(n = 300, seed = 1) {
  withr::local_seed(seed)
  data <- flr_data(n, seed)
  data$e <- drop(data$q %*% c(1, -1, 2, 1, 0)) + 0.3 * data$z
  data$shift <- rnorm(n) / 5
  data$count <- rpois(n, exp(1 + data$e))
  data$case <- rbinom(n, 1, plogis(data$e))
  data$trials <- rpois(n, 5) + 1
  data$wins <- rbinom(n, data$trials, plogis(data$e))
  data$size <- rgamma(n, 9, 9 * sqrt(5 + data$e))
  data
}

test_that("every family and link without a penalty is glm's fit", {
  data <- family_data()
  data$k <- ceiling(data$w * 2)
  cases <- list(
    list(quote(factor(case)), binomial()), list(quote(case == 1), binomial("cloglog")),
    list(quote(cbind(wins, trials - wins)), binomial("probit")),
    list(quote(wins / trials), quasibinomial("cauchit")), list(quote(count), poisson()),
    list(quote(count + 3), poisson("sqrt")), list(quote(count + 5), quasipoisson("identity")),
    list(quote(size), Gamma()), list(quote(size), Gamma("log")),
    list(quote(size), inverse.gaussian()), list(quote(size), gaussian("log")),
    list(quote(size), quasi("log", "mu^2"))
  )
  for (case in cases) {
    peer <- glm(
      eval(bquote(.(case[[1]]) ~ z + q + offset(shift))), case[[2]], data,
      weights = k, control = list(epsilon = 1e-15, maxit = 200)
    )
    fit <- flr(
      eval(bquote(.(case[[1]]) ~ z + x + offset(shift))), data,
      family = case[[2]], weights = k, method = "tikhonov", lambda = 0
    )
    expect_equal(unname(coef(fit)), unname(coef(peer)), tolerance = 1e-6)
    expect_equal(hatvalues(fit), hatvalues(peer), tolerance = 1e-6)
    for (type in c("response", "deviance", "pearson", "working")) {
      expect_equal(residuals(fit, type), residuals(peer, type), tolerance = 1e-6)
    }
    for (type in c("response", "link")) {
      expected <- predict(peer, data[1:4, ], type = type)
      expect_equal(predict(fit, data[1:4, ], type = type), expected, tolerance = 1e-6)
    }
    expect_identical(family(fit)[c("family", "link")], case[[2]][c("family", "link")])
  }
})

# Minimises deviance / (2 curves) + lambda theta' penalty theta.
penalised_irls <- function(design, y, family, penalty, lambda, curves, weights = 1) {
  predictor <- rep(family$linkfun(mean(y)), length(y))
  for (step in 1:100) {
    mean <- family$linkinv(predictor)
    slope <- family$mu.eta(predictor)
    scaled <- design * (weights * slope^2 / family$variance(mean))
    theta <- solve(
      crossprod(scaled, design) + 2 * curves * lambda * penalty,
      crossprod(scaled, predictor + (y - mean) / slope)
    )
    predictor <- drop(design %*% theta)
  }
  drop(theta)
}

test_that("a given lambda gives the minimiser of the penalised deviance, in both front ends", {
  data <- family_data()
  fit <- flr(case ~ x, data, family = "binomial", weights = w, method = "tikhonov", lambda = 0.003)
  penalty <- diag(c(0, flr_quadrature))
  expected <- penalised_irls(cbind(1, data$q), data$case, binomial(), penalty, 0.003, 300, data$w)
  expect_equal(unname(coef(fit)), expected, tolerance = 1e-7)

  withr::local_seed(2)
  p <- series_problem(300)
  count <- rpois(300, exp(1 + p$rows %*% p$phi / 4 + arima.sim(list(ar = 0.8), 300, sd = 0.3)))
  fit <- learn_kernel(
    p$u, c(rep(NA, 12), count), op_lag(0:12),
    family = poisson, method = "tikhonov", lambda = 40
  )
  expected <- penalised_irls(cbind(1, p$rows), count, poisson(), diag(c(0, rep(1, 13))), 40, 1)
  expect_equal(unname(coef(fit)), expected, tolerance = 1e-7)
  expect_gt(length(tuning(fit)$ar), 0)
  expect_equal(fitted(fit)[-(1:12)], exp(drop(cbind(1, p$rows) %*% expected)))
})

test_that("a given gamma solves the equations of Cantoni and Ronchetti", {
  data <- family_data()
  data$count[1:9] <- 10 * data$count[1:9]
  psi <- function(r) pmax(-1.5, pmin(r, 1.5))
  score <- function(y, mean, sd, chance) {
    expected <- vapply(seq_along(y), function(i) sum(psi((0:200 - mean[i]) / sd[i]) * chance(i)), 1)
    drop(crossprod(cbind(1, data$q), sd * (psi((y - mean) / sd) - expected)))
  }
  mean <- fitted(flr(count ~ x, data, family = poisson, lambda = 0, gamma = 1.5))
  expect_lt(max(abs(score(data$count, mean, sqrt(mean), function(i) dpois(0:200, mean[i])))), 0.02)
  p <- fitted(flr(cbind(wins, trials - wins) ~ x, data, family = binomial, lambda = 0, gamma = 1.5))
  n <- data$trials
  found <- score(data$wins, n * p, sqrt(n * p * (1 - p)), function(i) dbinom(0:200, n[i], p[i]))
  expect_lt(max(abs(found)), 1e-6)
})

test_that("the default is consistent under each law, and estimates it", {
  withr::local_seed(3)
  n <- 30000
  x <- matrix(rnorm(3 * n), n)
  mean <- function(level) exp(level + drop(x %*% c(0.1, 0.4, -0.1)))
  cases <- list(
    list(-2, poisson, function(m) rpois(n, m), NULL),
    list(2, poisson, function(m) rnbinom(n, 2, mu = m), c(1, 0.5)),
    list(1, quasipoisson, function(m) rnbinom(n, m / 2, mu = m), c(3, 0)),
    list(2, "negbin", function(m) rnbinom(n, 1, mu = m), c(1, 1)),
    list(0, Gamma("log"), function(m) rgamma(n, 1.5, 1.5 / m), c(2 / 3, 0))
  )
  for (case in cases) {
    y <- case[[3]](mean(case[[1]]))
    fit <- flr(y ~ fterm(x, integral = "sum"), family = case[[2]])
    expect_lt(max(abs(coef(fit) - c(case[[1]], 0.1, 0.4, -0.1)) / sqrt(diag(vcov(fit)))), 3.5)
    law <- unlist(fit$state$loss$law[c("dispersion", "spread")], use.names = FALSE)
    if (!is.null(case[[4]])) expect_equal(law, case[[4]], tolerance = 0.1)
  }
})

test_that("wild counts barely move the default", {
  data <- family_data(600)
  wild <- replace(data$count, 1:18, c(10 * data$count[1:17], 1e9))
  error <- function(y, ...) mean((log(fitted(flr(y ~ z + x, data, ...))) - 1 - data$e)^2)
  data$y <- NULL
  expect_lt(error(wild, family = poisson), 3 * error(data$count, family = poisson))
  expect_gt(error(wild, family = poisson, method = "tikhonov"), 1)
})

test_that("standard errors are the sandwich of the scores, so they see overdispersion", {
  withr::local_seed(4)
  data <- family_data(3000)
  data$count <- rnbinom(3000, 1, mu = exp(2 + data$e))
  fit <- flr(count ~ z + x, data, family = poisson, method = "tikhonov", lambda = 0)
  design <- cbind(1, data$z, data$q)
  bread <- solve(crossprod(design * sqrt(fitted(fit))))
  sandwich <- bread %*% crossprod(design * residuals(fit)) %*% bread
  expect_equal(sqrt(vcov(fit)["z", "z"]), sqrt(sandwich[2, 2]), tolerance = 0.03)
})

test_that("separation gives a finite fit that is right about every case", {
  data <- family_data(80)
  for (formula in c(I(q[, 3] > 0) ~ x, I(z > 0) ~ z + x)) {
    fit <- expect_no_warning(flr(formula, data, family = binomial))
    expect_lt(max(abs(c(coef(fit), coef_curve(fit)$se))), 500)
    expect_gt(mean(abs(residuals(fit)) < 0.5), 0.97)
  }
  expect_lt(max(fitted(flr(0 * count ~ x, data, family = poisson))), 0.01)
  # With no case in 27 rows, the rate may still be a tenth.
  fit <- flr(count * (f != "a") ~ f + x, data, family = poisson)
  expect_lt(mean(fitted(fit)[data$f == "a"]), 0.01)
  expect_gt(predict(fit, data[1, ], interval = "confidence")[, "upr"], 0.1)
})

test_that("chunks, and a fit's tuning, repeat a family's fit", {
  data <- family_data()
  data$answer <- factor(data$case, labels = c("no", "yes"))
  pieces <- chunks(split(data, rep(1:3, each = 100)))
  for (case in list(c(count ~ x + offset(shift), "negbin"), c(answer ~ x, binomial))) {
    whole <- flr(case[[1]], data, family = case[[2]])
    expect_equal(coef(flr(case[[1]], pieces, family = case[[2]])), coef(whole), tolerance = 1e-4)
    again <- flr(case[[1]], data, family = case[[2]], tune = tuning(whole))
    expect_equal(coef(again), coef(whole), tolerance = 1e-3)
  }
  expect_equal(coef(flr(answer ~ x, data)), coef(whole))
  expect_refusal(flr(count ~ x, data, tune = tuning(whole)), "another family")
})

test_that("intervals pass through the link, and draws and predictions follow the law", {
  withr::local_seed(5)
  data <- family_data(2000)
  data$count <- rnbinom(2000, 3, mu = exp(3 + data$e))
  fit <- flr(count ~ z + x, data, family = quasipoisson)
  link <- predict(fit, data, interval = "confidence", type = "link", se.fit = TRUE)
  mean <- predict(fit, data, interval = "confidence", se.fit = TRUE)
  expect_equal(mean$fit, exp(link$fit))
  expect_equal(mean$se.fit, link$se.fit * fitted(fit))
  limits <- predict(fit, data, interval = "prediction", level = 0.8)
  covered <- limits[, "lwr"] <= data$count & data$count <= limits[, "upr"]
  expect_equal(mean(covered), 0.82, tolerance = 0.04)
  draws <- as.matrix(simulate(fit, 20))
  variance <- fitted(fit) + fitted(fit)^2 / 3
  expect_equal(mean((draws - fitted(fit))^2 / variance), 1, tolerance = 0.1)
  errors <- compare_fits(fit, update(fit, . ~ . - z))$rmse
  expect_equal(errors[1], sqrt(mean(residuals(fit)^2)), tolerance = 0.02)
  expect_gt(errors[2], errors[1])
  expect_match(printed(summary(fit)), "quasipoisson, log link.*deviance explained.*Variance: ")
})

test_that("a response or a setting that the family cannot have is refused", {
  data <- family_data(40)
  refused <- function(y, family, pattern, ...) {
    expect_refusal(flr(data$x, y, family = family, ...), pattern)
  }
  refused(replace(data$count, 7, -1), poisson, "negative value in row 7")
  refused(replace(data$count, 8, 0.5), "negbin", "row 8.*quasipoisson")
  refused(replace(data$case, 9, 2), binomial, "row 9.*cbind")
  refused(cbind(data$wins, replace(data$wins, 3, -1)), binomial, "row 3")
  refused(replace(data$size, 2, 0), Gamma, "not positive in row 2")
  refused(data$count, poisson, "Gaussian", method = "tlse")
  refused(data$count, "tweedie", "`family`")
  refused(data$count, poisson(power(1 / 3)), "link")
  refused(data$f, gaussian, "two levels")
  f <- replace(data$count, 20, -2)
  expect_refusal(learn_kernel(data$z, f, op_lag(0:3), family = poisson), "row 20")
})

test_that("a table's response may be a factor, or successes and failures, in rows of any order", {
  skip_if_not_installed("generics")
  withr::local_seed(5)
  days <- data.frame(day = rep(1:150, 2), site = rep(c("a", "b"), each = 150), x = rnorm(300))
  days$before <- ave(days$x, days$site, FUN = function(x) c(NA, x[-150]))
  days$tried <- rpois(300, 4) + 1
  days$won <- rbinom(300, days$tried, plogis(0.5 * days$x))
  days$any <- factor(days$won > 1, labels = c("no", "yes"))
  days <- days[sample(300), ]
  fit <- function(formula, data = days, ...) {
    learn_kernel(formula, data, time = day, series = site, method = "tikhonov", lambda = 0, ...)
  }
  expect_like_glm <- function(ours, formula) {
    expect_equal(unname(coef(ours)), unname(coef(glm(formula, binomial, days))), tolerance = 1e-6)
  }
  expect_like_glm(fit(any ~ lagged(x, 0:1)), any ~ x + before)
  shares <- cbind(won, tried - won) ~ lagged(x, 0:1)
  expect_like_glm(fit(shares, family = binomial), cbind(won, tried - won) ~ x + before)
  pieces <- chunks(unname(split(days, days$site)))
  expect_like_glm(fit(shares, pieces, family = binomial), cbind(won, tried - won) ~ x + before)
  expect_equal(
    generics::augment(fit(any ~ lagged(x, 0:1)), newdata = days)$.resid,
    unname(residuals(fit(any ~ lagged(x, 0:1))))
  )

  one <- days[days$site == "a", ][order(days$day[days$site == "a"]), ]
  expect_equal(
    coef(learn_kernel(one$x, one$any, op_lag(0:3))),
    coef(learn_kernel(one$x, as.double(one$won > 1), op_lag(0:3), family = binomial))
  )
  row <- which(days$day == 70)[1]
  days$won[row] <- -1
  expect_error(fit(won ~ lagged(x, 0:1), family = poisson), paste0("`won`.* in row ", row, ","))
})

test_that("a code in an input is set aside under a family, and a true extreme stays", {
  withr::local_seed(8)
  days <- data.frame(day = 1:1200, x = rnorm(1200), z = rnorm(1200))
  predictor <- function(x) c(0, 0, embed(x, 3) %*% c(0.3, 0.2, 0.1))
  days$count <- rpois(1200, exp(2 + predictor(days$x)))
  days$case <- rbinom(1200, 1, plogis(days$z))
  coded <- days
  coded[c(100, 500, 900), c("x", "z")] <- -999
  coded$case[c(100, 500, 900)] <- 1
  fit <- function(data) learn_kernel(count ~ lagged(x, 0:4), data, time = day, family = poisson)
  expect_warning(screened <- fit(coded), "set aside", class = "funkern_warning_screen")
  expect_equal(coef(screened), coef(expect_no_warning(fit(days))), tolerance = 0.01)
  pieces <- chunks(list(coded[1:600, ], coded[601:1200, ]))
  expect_warning(chunked <- flr(case ~ z, pieces, family = binomial), "set aside")
  kept <- glm(case ~ z, binomial, days[-c(100, 500, 900), ])
  expect_equal(coef(chunked), coef(kept), tolerance = 0.01)

  days$x[500] <- -60
  days$count <- rpois(1200, exp(2 + predictor(days$x)))
  days[500, c("z", "case")] <- c(60, 1)
  expect_no_warning(fit(days))
  expect_no_warning(flr(case ~ z, days, family = binomial))
})

test_that("an inverse link stays on its side of the pole, and predicts nothing beyond it", {
  withr::local_seed(1)
  d <- data.frame(z = rnorm(200), t = runif(200))
  d$y <- replace(rgamma(200, 5, 5 * (3 + d$z / 2)), 1:3, 999)
  fit <- flr(y ~ z + poly(t, 4), d, family = Gamma, method = "tikhonov")
  peer <- suppressWarnings(glm(y ~ z + poly(t, 4), Gamma, d, start = coef(fit)))
  expect_true(all(fitted(fit) > 0))
  expect_equal(coef(fit), coef(peer), tolerance = 1e-5)
  fit <- flr(y ~ z, d[-(1:3), ], family = Gamma)
  expect_warning(new <- predict(fit, data.frame(z = c(0, -9)), "prediction"), "no valid mean")
  expect_identical(unname(is.na(new)), rbind(logical(3), !logical(3)))
})

test_that("wild responses under an inverse link leave a fit that solves its equations", {
  for (seed in 1:6) {
    withr::local_seed(seed)
    d <- data.frame(t = runif(200), g = gl(2, 100))
    d$y <- replace(rgamma(200, 5, 5 * (2 + d$t)), c(1, 2, 150), 999)
    fit <- flr(y ~ s(t, by = g), d, family = Gamma, method = "tikhonov")
    expect_equal(mean(fitted(fit)), mean(d$y), tolerance = 1e-4)
  }
  fit <- flr(y ~ t, d[3:30, ], family = Gamma, method = "tikhonov")
  edge <- data.frame(t = -0.99 * coef(fit)[[1]] / coef(fit)[[2]])
  expect_warning(limits <- predict(fit, edge, "confidence"), class = "funkern_warning_unbounded")
  expect_identical(limits[, "upr"], Inf)
})

test_that("a family's rows without weight have residuals and no influence", {
  withr::local_seed(1)
  d <- data.frame(z = rnorm(50), w = rep(c(0, 1), c(2, 48)))
  d$y <- rpois(50, exp(1 + d$z / 2))
  fit <- flr(y ~ z, d, family = poisson, weights = w, method = "tikhonov")
  expect_equal(rstandard(fit, "predictive")[1:2], (d$y / fitted(fit) - 1)[1:2], tolerance = 1e-6)
  expect_equal(unname(cooks.distance(fit)[1:2]), c(0, 0))
})

test_that("a constant mean, under which a law's two parts are one, is the weighted mean", {
  for (seed in 1:20) {
    withr::local_seed(seed)
    y <- c(rpois(77, 3), 999, 999, 999)
    w <- runif(80, 0.5, 2)
    fit <- flr(y ~ 1, family = poisson, weights = w, method = "tikhonov")
    expect_equal(exp(coef(fit)[[1]]), weighted.mean(y, w), tolerance = 1e-6)
  }
})

test_that("whole weights on single cases are counts, as in glm()", {
  table <- as.data.frame(Titanic)
  fit <- flr(Survived ~ Class + Sex + Age, table, weights = Freq)
  peer <- glm(Survived ~ Class + Sex + Age, binomial, table, weights = Freq)
  expect_equal(sqrt(diag(vcov(fit))), sqrt(diag(vcov(peer))), tolerance = 0.15)
  expect_error(cross_validate(fit), "count like cases", class = "funkern_error")
})

test_that("the deviance explained is about a constant with the offset", {
  withr::local_seed(14)
  d <- data.frame(z = rnorm(100), size = exp(runif(100, 0, 5)))
  d$y <- rpois(100, d$size * exp(d$z / 10))
  fit <- flr(y ~ z + offset(log(size)), d, family = poisson, method = "tikhonov")
  peer <- glm(y ~ z + offset(log(size)), poisson, d)
  expect_equal(summary(fit)$r.squared, 1 - peer$deviance / peer$null.deviance, tolerance = 1e-5)
})

test_that("sampling weights under the quasibinomial family have no scale", {
  withr::local_seed(15)
  d <- data.frame(z = rnorm(200), y = rbinom(200, 1, 0.4), w = c(200, 500))
  fit <- flr(y ~ z, d, weights = w, family = quasibinomial, method = "tikhonov")
  expect_equal(vcov(fit), vcov(update(fit, weights = w / 333)), tolerance = 1e-3)
  expect_gt(diff(predict(fit, d[1, ], "prediction")[, -1]), 0.9)
})

test_that("the limits of huge counts are those of their law, and are found at once", {
  law <- list(kind = "counts", dispersion = 1, spread = 0.25)
  fit <- list(state = list(loss = list(law = law)))
  means <- c(5, 1e5, NA, 1e60)
  limits <- response_quantiles(0.975, fit, means)
  expect_equal(limits[1:3], qnbinom(0.975, 4, mu = means[1:3]), tolerance = 1e-4)
  expect_equal(limits[4], 1e60 * qgamma(0.975, 4, 4))
  expect_true(is.finite(response_quantiles(0.975, fit, 1e40, doubt = 1e83)))
})

test_that("cases that a scalar separates leave a smooth and a random effect small", {
  check <- function(seed, formula, unit = 1) {
    set.seed(seed)
    d <- data.frame(id = gl(15, 4), z = rnorm(60) * unit, t = runif(60))
    d$x <- curves(matrix(rnorm(1200), 60))
    d$y <- as.integer(d$z > 0)
    fit <- suppressWarnings(flr(formula, data = d, family = binomial))
    expect_equal(as.integer(fitted(fit) > 0.5), d$y)
    expect_lt(tuning(fit)$edf, 6)
  }
  for (unit in 1 + c(0, 1e-8, 1e-10)) check(4, y ~ x + z + s(t) + (1 | id), unit)
  check(68, y ~ x + z + (1 | id))
})

test_that("a family gives an operator that conserves mass an intercept", {
  set.seed(5)
  u <- as_fields(array(rnorm(3 * 400), c(3, 20, 20)))
  y <- as_fields(array(rpois(3 * 400, 8), c(3, 20, 20)))
  fit <- learn_kernel(u, y, op_nonlocal(0.15, boundary = "periodic"), family = poisson)
  expect_equal(coef(fit)[["(Intercept)"]], log(mean(as.array(y))), tolerance = 0.01)
})

test_that("the negative binomial deviance of a zero is finite at any mean", {
  object <- funkern:::glm_family(funkern:::check_family("negbin", topenv()), 0.5)
  means <- c(0.1, 10, 1e40)
  expect_equal(object$dev.resids(0, means, 1), -2 * dnbinom(0, 2, mu = means, log = TRUE))
})
