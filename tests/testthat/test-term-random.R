visit_data <- function(levels = 30L, visits = 5L, noise = rnorm) {
  withr::local_seed(1)
  n <- levels * visits
  d <- data.frame(id = sample(levels, n, TRUE), site = sample(letters[1:6], n, TRUE), t = rnorm(n))
  d$x <- curves(t(apply(matrix(rnorm(8 * n), n), 1L, cumsum)))
  d$y <- rnorm(levels)[d$id] + rnorm(levels)[d$id] * d$t + match(d$site, letters) / 2 + noise(n)
  d$y <- d$y + rowMeans(as.matrix(d$x))
  d
}

# The same fit with no level eliminated.
dense_refit <- function(fit) {
  design <- fit$design
  design$model$eliminated <- NULL
  job <- new_job(new_view(design), fit$controls)
  refit <- fit_stages(job, design, class(fit)[1L], fit$call)
  replace(fit, names(refit), refit)
}

test_that("crossed, nested and weighted effects agree with lme4", {
  skip_if_not_installed("lme4")
  d <- visit_data()
  d$w <- rep(c(0.5, 1.5), 75)
  formulas <- c(
    y ~ t + (1 | id), y ~ t + (t || id) + (1 | site), y ~ (0 + t | id), y ~ (1 | site / id)
  )
  for (formula in formulas) {
    fit <- flr(formula, d, method = "tikhonov", weights = w)
    peer <- suppressMessages(lme4::lmer(formula, transform(d, id = factor(id)), weights = w))
    deviations <- as.data.frame(lme4::VarCorr(peer))$sdcor
    expect_equal(sort(c(summary(fit)$terms$sd, sigma(fit))), sort(deviations), tolerance = 1e-3)
    expect_equal(fitted(fit), fitted(peer), tolerance = 1e-3)
    expect_equal(hatvalues(fit), hatvalues(peer), tolerance = 1e-3)
    expect_equal(sqrt(vcov(fit)[1, 1]), sqrt(vcov(peer)[1, 1]), tolerance = 0.15)
  }
})

test_that("a balanced layout has the closed forms of the analysis of variance", {
  withr::local_seed(2)
  d <- data.frame(id = gl(20, 4), y = rep(rnorm(20), each = 4) + rnorm(80))
  squares <- anova(lm(y ~ id, d))[["Mean Sq"]]
  fit <- flr(y ~ (1 | id), d, method = "tikhonov")
  table <- summary(fit)$terms
  expect_equal(table$sd^2, -diff(squares) / 4, tolerance = 1e-4)
  expect_equal(table$edf, 19 * (1 - squares[2] / squares[1]), tolerance = 1e-4)
  ratio <- 79 * log(var(d$y)) - sum(c(19, 60) * log(squares))
  expect_equal(table$statistic, ratio, tolerance = 1e-5)
  expect_equal(table$p.value, pchisq(ratio, 1, lower.tail = FALSE) / 2, tolerance = 1e-3)
  expect_equal(c(confint(fit, 1)), c(t.test(tapply(d$y, d$id, mean))$conf.int), tolerance = 0.03)
  d$y <- d$y - ave(d$y, d$id)
  none <- summary(flr(y ~ (1 | id), d))$terms
  expect_equal(c(none$sd, none$p.value), 0:1)
})

test_that("eliminating the levels changes no result", {
  d <- visit_data(noise = function(n) rt(n, 3))
  fit <- flr(y ~ x + (t | id) + (1 | site), d, gamma = 1.5, lambda = 0.01)
  dense <- dense_refit(fit)
  expect_identical(fit$design$model$eliminated, 2L)
  expect_equal(coef(fit), coef(dense), tolerance = 0.01)
  expect_equal(summary(fit)$terms$edf, summary(dense)$terms$edf, tolerance = 0.01)
  fit <- update(fit, gamma = NULL, method = "tikhonov")
  dense <- dense_refit(fit)
  expect_equal(coef(fit), coef(dense), tolerance = 1e-3)
  expect_equal(hatvalues(fit), hatvalues(dense), tolerance = 1e-3)
  expect_equal(anova(fit)$statistic, anova(dense)$statistic, tolerance = 0.02)
  expect_equal(diag(vcov(fit)), diag(vcov(dense)), tolerance = 0.15)
  expect_equal(coef_curve(fit, "id:t")$se^2, unname(tail(diag(vcov(fit)), 30)))
  rows <- t(block_rows(fit$design$block, 1:4))
  se <- unname(predict(fit, d[1:4, ], se.fit = TRUE)$se.fit)
  expect_equal(se^2, diag(rows %*% vcov(fit) %*% t(rows)))
})

test_that("a Huber fit is the minimiser of its objective", {
  d <- visit_data(60L, 3L, function(n) rt(n, 2))
  fit <- flr(y ~ t + (t | id), d, gamma = 0.3)
  design <- t(block_rows(fit$design$block, seq_len(180)))
  penalty <- diag(c(0, 0, rep(2 * 180 * tuning(fit)$lambda, kernel_sizes(fit$design$model))))
  gradient <- crossprod(design, pmin(pmax(residuals(fit), -0.3), 0.3)) - penalty %*% coef(fit)
  expect_lt(max(abs(gradient)), 1e-5)
})

test_that("labels of any type give one fit, and a new level gets the population's value", {
  d <- visit_data()
  fit <- flr(y ~ t + (1 | id), d)
  for (labels in list(factor(d$id, 40:1), paste0("p", d$id), d$id * 1e5, .Date(d$id))) {
    expect_equal(fitted(flr(y ~ t + (1 | labels), d)), fitted(fit), tolerance = 1e-6)
  }
  expect_equal(fitted(flr(y ~ t + s(id, bs = "re"), d)), fitted(fit))
  expect_equal(fitted(flr(y ~ s(t, id, bs = "re"), d)), fitted(flr(y ~ (0 + t | id), d)))
  new <- data.frame(t = 0, id = c("7", "stranger", NA))
  effect <- coef_curve(fit, "id", at = 7)
  expect_identical(as.character(effect$s), "7")
  expect_equal(unname(predict(fit, new)), coef(fit)[[1]] + c(effect$estimate, 0, NA))
  widths <- drop(predict(fit, new[1:2, ], interval = "prediction") %*% c(0, -1, 1))
  total <- sqrt(sigma(fit)^2 + summary(fit)$terms$sd^2)
  expect_equal(widths[[2]], 2 * 1.96 * total, tolerance = 0.2)
  expect_lt(widths[[1]], widths[[2]])
  terms <- predict(fit, d, type = "terms")
  expect_equal(rowSums(terms) + attr(terms, "constant"), fitted(fit))
})

test_that("order, chunks, a reused tuning and update() keep the fit", {
  d <- visit_data()
  fit <- flr(y ~ (t | id) + x + (1 | site), d)
  expect_identical(slope_names(fit), c("x", "site", "id", "id:t"))
  turned <- flr(y ~ (1 | site) + (0 + t | id) + (1 | id) + x, d)
  expect_equal(fitted(turned), fitted(fit), tolerance = 1e-4)
  pieces <- update(fit, data = chunks(split(d, d$site)))
  expect_equal(coef(pieces), coef(fit), tolerance = 1e-3)
  mixed <- list(transform(d[1:70, ], site = factor(site)), d[-(1:70), ])
  expect_equal(predict(update(fit, data = chunks(mixed)), d), fitted(fit), tolerance = 1e-4)
  expect_equal(summary(pieces)$terms, summary(fit)$terms, tolerance = 0.02)
  expect_equal(fitted(update(fit, tune = tuning(fit))), fitted(fit), tolerance = 1e-4)
  smaller <- update(fit, . ~ . - (t | id))
  expect_identical(slope_names(smaller), c("x", "site"))
  expect_identical(compare_fits(fit, smaller, folds = 3)$excess[1], 0)
})

test_that("the methods show each effect", {
  d <- visit_data()
  fit <- flr(y ~ x + (1 | id), d, groups = site)
  expect_match(printed(fit), "Random effects: id 30 levels, sd")
  expect_match(printed(summary(fit)), "Std. Dev. edf")
  expect_identical(rownames(anova(fit)), c("x", "1 | id"))
  expect_identical(dim(simulate(fit, 2, seed = 1)), c(150L, 2L))
  withr::local_pdf(NULL)
  expect_no_error(plot(fit, "all"))
  skip_if_not_installed("generics")
  expect_identical(tail(generics::tidy(fit)$level, 30), as.character(1:30))
})

test_that("levels that are alike within groups widen the intervals", {
  withr::local_seed(3)
  d <- data.frame(id = rep(1:200, 3))
  d$school <- (d$id - 1) %/% 10
  d$y <- rnorm(20)[d$school + 1] + rnorm(200, sd = 0.3)[d$id] + rnorm(600)
  fit <- flr(y ~ (1 | id), d, groups = school, method = "tikhonov")
  expect_equal(sqrt(vcov(fit)[1, 1]), sd(tapply(d$y, d$school, mean)) / sqrt(20), tolerance = 0.25)
})

test_that("curves that are constant within levels are tested between them", {
  withr::local_seed(4)
  own <- t(apply(matrix(rnorm(600), 60), 1L, cumsum))
  d <- data.frame(id = rep(1:60, 6))
  d$x <- curves(own[d$id, ])
  d$y <- rnorm(60)[d$id] + rnorm(360, sd = 0.3)
  expect_gt(anova(flr(y ~ x + (1 | id), d))$p.value[1], 0.05)
  expect_lt(anova(flr(y + rowMeans(own)[id] / 2 ~ x + (1 | id), d))$p.value[1], 0.001)
})

test_that("many levels need no matrix of their square", {
  withr::local_seed(5)
  d <- data.frame(id = rep(1:12000, 2), t = rnorm(24000))
  d$y <- rnorm(12000, sd = 2)[d$id] + d$t + rnorm(24000)
  fit <- flr(y ~ t + (1 | id), d, groups = id)
  expect_equal(summary(fit)$terms$sd, 2, tolerance = 0.05)
  expect_identical(dim(fit$state$gram), c(2L, 2L))
  expect_refusal(update(fit, tune = "cv"), "12,000 levels")
})

test_that("an operator's series may each have an intercept, under a filter", {
  withr::local_seed(6)
  u <- matrix(rnorm(1200), 20)
  own <- rnorm(20)
  f <- u + own + t(replicate(20, arima.sim(list(ar = 0.6), 60))) / 3
  id <- 1:20
  fit <- learn_kernel(u, f, op_lag(0:2), covariates = ~ (1 | id), method = "tikhonov")
  expect_identical(fit$design$model$eliminated, 1L)
  expect_equal(tuning(fit)$ar, 0.6, tolerance = 0.15)
  expect_equal(coef(fit), coef(dense_refit(fit)), tolerance = 1e-3)
  expect_gt(cor(coef_curve(fit, "id")$estimate, own), 0.98)
})

test_that("an effect that cannot be fitted is refused with the remedy", {
  d <- visit_data()
  d$row <- seq_len(150)
  expect_refusal(flr(y ~ (1 | row), d), "level for every row")
  expect_refusal(flr(y ~ (1 | id), d[d$id == 1, ]), "only one level")
  expect_refusal(flr(y ~ (0 | id), d), "empty term")
  expect_refusal(flr(y ~ (1 | x), d), "a label for each row")
  expect_refusal(flr(y ~ site + (1 | site), d), "scalar terms that repeat it")
  expect_refusal(flr(y ~ (1 | id), d, method = "tlse"), "tlse")
  expect_refusal(coef_curve(flr(y ~ (1 | id), d), at = 99), "levels of `id`")
})

test_that("counts with widely spread levels agree with lme4", {
  skip_if_not_installed("lme4")
  withr::local_seed(7)
  d <- data.frame(id = rep(1:30, 12), t = rnorm(360))
  d$y <- rpois(360, exp(1 + d$t / 2 + 1.5 * rnorm(30)[d$id]))
  fit <- flr(y ~ t + (1 | id), d, family = poisson)
  peer <- lme4::glmer(y ~ t + (1 | id), d, family = poisson)
  expect_equal(summary(fit)$terms$sd, unname(lme4::getME(peer, "theta")), tolerance = 0.1)
  expect_equal(fitted(fit), fitted(peer), tolerance = 0.03)
})

test_that("levels of few cases give the estimates of quadrature", {
  skip_if_not_installed("lme4")
  withr::local_seed(3)
  d <- data.frame(id = gl(120, 4), t = rnorm(480))
  chance <- plogis(d$t - 0.5 + 2 * rnorm(120)[d$id])
  for (trials in 1:2) {
    d$y <- rbinom(480, trials, chance)
    model <- cbind(y, trials - y) ~ t + (1 | id)
    fit <- flr(model, d, family = binomial)
    peer <- lme4::glmer(model, d, family = binomial, nAGQ = 10)
    expect_equal(summary(fit)$terms$sd, unname(lme4::getME(peer, "theta")), tolerance = 0.06)
    expect_equal(coef(fit)[1:2], lme4::fixef(peer), tolerance = 0.04)
  }
})

test_that("rare cases, count tables, sampling weights and a level per row keep their variance", {
  skip_if_not_installed("lme4")
  withr::local_seed(10)
  d <- data.frame(id = gl(200, 4), t = rnorm(800), y = rbinom(800, 1, plogis(-3)))
  deviation <- function(...) summary(flr(...))$terms$sd[1]
  quadrature <- function(model, data) {
    unname(lme4::getME(lme4::glmer(model, data, binomial, nAGQ = 9), "theta"))
  }
  model <- y ~ t + (1 | id)
  plain <- deviation(model, d, family = binomial)
  expect_equal(plain, quadrature(model, d), tolerance = 0.2)
  weighted <- deviation(model, d, family = quasibinomial, weights = rep(3.5, 800))
  expect_equal(weighted, plain, tolerance = 0.1)

  d <- data.frame(id = gl(150, 2), n = 1)
  d$y <- rbinom(300, 1, plogis(2 * rnorm(150)[d$id]))
  counted <- flr(y ~ (1 | id), aggregate(n ~ y + id, d, sum), weights = n, family = binomial)
  long <- deviation(y ~ (1 | id), d, family = binomial)
  expect_equal(summary(counted)$terms$sd, long, tolerance = 0.02)

  d <- data.frame(id = factor(1:60), y = rbinom(60, 20, plogis(1.5 * rnorm(60))))
  model <- cbind(y, 20 - y) ~ (1 | id)
  expect_equal(deviation(model, d, family = binomial), quadrature(model, d), tolerance = 0.05)
})

test_that("a blurred score and curvature are their means over a normal law", {
  d <- data.frame(z = c(-2, 0, 1, 3), y = c(1, 0, 1, 0, 0, 0, 1, 1))
  fit <- flr(y ~ z, d, family = binomial, method = "tikhonov")
  block <- plain_view(fit$design)$block
  block$blur <- 1:8 / 8
  predictor <- block_predictor(block, fit$theta)
  averaged <- function(fn) {
    mapply(function(at, sd) integrate(function(z) fn(at + sd * z) * dnorm(z), -9, 9)$value,
           predictor, block$blur)
  }
  found <- function(what) loss_rows(block, fit$theta, fit$state$loss, what)
  expect_equal(found("score"), d$y - averaged(plogis), tolerance = 1e-3)
  expect_equal(found("curvature"), averaged(dlogis), tolerance = 1e-3)
})

test_that("the levels' blocks are factorised as each would be alone", {
  withr::local_seed(5)
  each <- replicate(4, crossprod(matrix(rnorm(6), 2)), simplify = FALSE)
  blocks <- do.call(rbind, lapply(1:3, function(j) t(vapply(each, function(a) a[j, ], numeric(3)))))
  ridge <- c(0.1, 2, 1e-4)
  factor <- factor_blocks(blocks, ridge)
  x <- matrix(rnorm(24), 12)
  for (level in 1:4) {
    rows <- level + c(0, 4, 8)
    expect_equal(blocks_solve(factor, x)[rows, ], solve(each[[level]] + diag(ridge), x[rows, ]))
  }
  expect_equal(factor$log_det, sum(vapply(each, function(a) log(det(a + diag(ridge))), 1)))
})

test_that("a random slope in years is that of years from their mean", {
  withr::local_seed(6)
  d <- data.frame(id = gl(30, 8), year = 2011:2018)
  d$y <- rnorm(30)[d$id] + rnorm(30, sd = 0.4)[d$id] * (d$year - 2014.5) + rnorm(240, sd = 0.3)
  fit <- flr(y ~ year + (year | id), d)
  centred <- flr(y ~ year + (I(year - 2014.5) | id), d)
  expect_equal(predict(fit, d[1:9, ]), predict(centred, d[1:9, ]))
  expect_equal(summary(fit)$terms$sd, summary(centred)$terms$sd)
})

test_that("a new level's counts lie within their prediction interval", {
  withr::local_seed(7)
  draw <- function(id) data.frame(id, y = rpois(length(id), exp(3 + rnorm(max(id), sd = 0.8)[id])))
  fit <- flr(y ~ (1 | id), draw(rep(1:150, 4)), family = poisson)
  new <- draw(201:1200)
  limits <- predict(fit, new, interval = "prediction")
  expect_equal(mean(new$y >= limits[, 2] & new$y <= limits[, 3]), 0.95, tolerance = 0.04)
})

test_that("a level is known however its number is written", {
  d <- data.frame(id = rep(1:10 * 1e5, each = 3), y = rep(1:10, each = 3) + sin(1:30) / 9)
  fit <- flr(y ~ (1 | id), d)
  expect_equal(predict(fit, transform(d, id = factor(id))), fitted(fit))
  expect_warning(flr(y > 5.5 ~ (1 | id), d, family = binomial), "never changes")
})

test_that("a slope's origin is that of all the chunks", {
  withr::local_seed(8)
  d <- data.frame(id = gl(30, 1, 150), t = rep(1:5, each = 30))
  d$y <- rnorm(30)[d$id] + rnorm(30)[d$id] * d$t + rnorm(150)
  for (start in c(0, 2000)) {
    d$u <- d$t + start
    whole <- flr(y ~ (u | id), d, method = "tikhonov")
    parts <- flr(y ~ (u | id), chunks(split(d, d$t)), method = "tikhonov")
    expect_equal(predict(parts, d), fitted(whole), tolerance = 1e-4)
  }
})
