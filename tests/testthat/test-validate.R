d <- flr_data()
d$fold <- rep_len(rep(c("p", "q", "r"), each = 2L), nrow(d))

# Held-out predictions by the obvious loop.
by_loop <- function(fit_to, data, fold) {
  unsplit(lapply(split(seq_along(fold), fold), function(held) {
    unname(predict(fit_to(data[-held, ]), data[held, ]))
  }), fold)
}

test_that("each fold repeats the preprocessing and the tuning", {
  meat <- tecator_meat[1:60, ]
  fold <- rep_len(1:3, 60L)
  fit_to <- function(rows) {
    suppressWarnings(flr(fat ~ curve_msc(absorb) + splines::ns(protein, 2), rows))
  }
  checked <- cross_validate(fit_to(meat), fold, data = meat)
  expected <- suppressWarnings(by_loop(fit_to, meat, fold))
  expect_equal(checked$predictions$predicted, expected)
  error <- expected - meat$fat
  rmse <- sqrt(mean(error^2))
  expect_equal(unlist(checked$metrics), c(
    rmse = rmse, mae = mean(abs(error)), bias = mean(error),
    r2 = 1 - sum(error^2) / sum((meat$fat - mean(meat$fat))^2), rpd = sd(meat$fat) / rmse
  ))
})

test_that("weights, offsets, subsets and missing rows give the predictions of lm()", {
  d$y[5L] <- NA
  checked <- cross_validate(flr_ols(y ~ x + f + offset(z), d, weights = w, subset = age > 25), fold)
  used <- d[!is.na(d$y) & d$age > 25, ]
  expected <- by_loop(function(rows) lm(y ~ q + f + offset(z), rows, weights = w), used, used$fold)
  expect_equal(checked$predictions$predicted, expected, tolerance = 1e-6)
  expect_identical(checked$predictions$row, rownames(used))
  expect_identical(checked$predictions$fold, used$fold)
  expect_equal(checked$metrics$bias, weighted.mean(expected - used$y, used$w), tolerance = 1e-5)
})

test_that("every way to write a model gives the same folds", {
  keep <- d$age > 25
  m <- d$m
  y <- d$y
  rownames(m) <- d$id
  predicted <- function(fit) cross_validate(fit, d$fold[keep])$predictions$predicted
  expected <- predicted(flr_ols(y ~ curves(m), d[keep, ]))
  expect_equal(predicted(flr_ols(m[keep, ], y[keep])), expected)
  expect_equal(predicted(flr_ols(m, y, subset = keep)), expected)
  expect_equal(predicted(flr_ols(y[keep] ~ curves(m[keep, ]))), expected)
  expect_equal(predicted(flr_ols(d$y ~ fterm(d$m), subset = keep)), expected)
})

test_that("a family is scored as glm() would be", {
  withr::local_seed(1L)
  d$won <- rbinom(nrow(d), 1L, plogis(d$z))
  d$case <- factor(d$won, labels = c("no", "yes"))
  checked <- cross_validate(flr(case ~ z, d, method = "tikhonov", lambda = 0), fold)
  p <- plogis(by_loop(function(rows) glm(won ~ z, binomial, rows), d, d$fold))
  expect_equal(checked$predictions$predicted, p, tolerance = 1e-5)
  expect_equal(checked$metrics$deviance, -2 * mean(dbinom(d$won, 1, p, TRUE)), tolerance = 1e-5)
  expect_equal(checked$metrics$auc, mean(outer(p[d$won == 1], p[d$won == 0], ">")))
  dealt <- cross_validate(flr(case ~ z, d), 4)$predictions
  expect_lte(diff(range(tapply(dealt$observed, dealt$fold, sum))), 1)
})

test_that("groups stay whole, repeats differ, and the random stream is left alone", {
  withr::local_seed(1L)
  before <- .Random.seed
  fit <- flr_ols(y ~ x, d, groups = id)
  checked <- cross_validate(fit, 3, repeats = 2)
  expect_identical(.Random.seed, before)
  folds <- matrix(checked$predictions$fold, ncol = 2L)
  expect_identical(folds, folds[match(d$id, d$id), ])
  expect_false(identical(folds[, 1L], folds[, 2L]))
  expect_warning(cross_validate(fit, rep(1:2, each = 45L)), class = "funkern_warning_folds")
  expect_output(print(checked), "3 folds of whole groups, repeated 2 times")
})

test_that("rows set aside are scored, and a lone level is named", {
  d$y[7L] <- d$y[8L] <- d$y[9L] <- -9999
  checked <- cross_validate(suppressWarnings(flr(y ~ x + z + f, d)), 3)
  expect_identical(which(checked$predictions$set_aside), 7:9)
  expect_gt(checked$metrics$rmse, 1000)
  expect_output(print(checked), "include 3 values")
  withr::local_pdf(NULL)
  expect_identical(plot(checked), checked)
  d$g <- replace(as.character(d$f), 2L, "rare")
  expect_warning(checked <- cross_validate(flr_ols(y2 ~ x + g, d), 3), "Row 2 has a level")
  expect_identical(which(is.na(checked$predictions$predicted)), 2L)
  skip_if_not_installed("ggplot2")
  expect_identical(nrow(ggplot2::layer_data(ggplot2::autoplot(checked), 2L)), 89L)
})

test_that("other data, settings and folds are refused", {
  settings <- list(size = 1)
  fit <- flr(y ~ fterm(x, lambda = settings$size) + z, d)
  expect_refusal(cross_validate(fit, data = transform(d, y = y + 1)), "the response")
  expect_refusal(cross_validate(fit, data = transform(d, z = rev(z))), "the variables")
  expect_refusal(cross_validate(fit, data = d[-1L, ]), "the rows")
  expect_refusal(cross_validate(fit, 1), "`folds`")
  expect_refusal(cross_validate(fit, 1:7), "90 labels")
  expect_refusal(cross_validate(fit, fold, repeats = 2), "`repeats`")
  expect_refusal(cross_validate(lm(y ~ z, d)), "`fit`")
  expect_refusal(cross_validate(flr_ols(y ~ x + rank(z), d)), "other rows")
  settings$size <- 2
  expect_refusal(cross_validate(fit), "the settings")
})

test_that("a response of curves is scored at each point", {
  withr::local_seed(2L)
  table <- data.frame(z = rnorm(24))
  table$y <- curves(outer(table$z, sin(1:8)) + rnorm(192, sd = 0.1), 1:8)
  checked <- cross_validate(flr(y ~ z, table), rep(1:2, each = 12L))
  expected <- predict(flr(y ~ z, table[13:24, ]), table[1:12, ])
  expect_equal(checked$predictions$predicted[1:96], c(t(as.matrix(expected))))
  expect_gt(checked$metrics$r2, 0.9)

  table$g <- c("lone", rep_len(c("a", "b"), 23L))
  expect_warning(
    checked <- cross_validate(flr(y ~ z + g, table), rep(1:2, each = 12L)),
    class = "funkern_warning_levels"
  )
  expected <- predict(flr(y ~ z + g, table[13:24, ]), table[2:12, ])
  expect_equal(checked$predictions$predicted[1:96], c(rep(NA, 8L), t(as.matrix(expected))))
})

panel <- withr::with_seed(3L, {
  table <- data.frame(site = gl(4, 60), day = 1:60, u = rnorm(240), z = runif(240))
  table$y <- table$u + 0.5 * c(0, table$u[-240]) + table$z^2 + rnorm(240, sd = 0.2)
  table[sample(240), ]
})

test_that("a table's folds are whole series, or stretches if a term needs each one", {
  fit_to <- function(rows) {
    learn_kernel(y ~ lagged(u, 0:2) + splines::ns(z, 3), rows, time = day, series = site, ar = 0)
  }
  used <- panel$day > 2
  checked <- cross_validate(fit_to(panel), site, data = panel)$predictions
  expect_identical(checked$row, rownames(panel)[used])
  held <- panel$site == 1
  knots <- splines::ns(panel$z[used & !held], 3)
  panel$basis <- predict(knots, panel$z)
  refit <- learn_kernel(
    y ~ lagged(u, 0:2) + basis, panel[!held, ], time = day, series = site, ar = 0
  )
  expected <- na.omit(unname(predict(refit, panel[held, ])))
  expect_equal(checked$predicted[held[used]], c(expected), tolerance = 1e-6)
  fit <- learn_kernel(y ~ lagged(u, 0:2), panel, time = day, series = site, lambda = 1e-6)
  fold <- cross_validate(fit, 2)$predictions$fold
  expect_identical(fold, fold[match(panel$site[used], panel$site[used])])
  fold <- cross_validate(update(fit, . ~ . + site), 2)$predictions$fold
  expect_identical(fold, 1L + (panel$day[used] > 31))
})

test_that("a stretch is predicted without its outputs or their neighbours", {
  withr::local_seed(4L)
  u <- rnorm(123)
  f <- c(stats::filter(u, 3:1, sides = 1)) + rnorm(123)
  fit <- learn_kernel(u, f, op_lag(0:3))
  checked <- cross_validate(fit, 3)$predictions
  expect_identical(checked$fold, rep(1:3, each = 40L))
  refit <- learn_kernel(u, replace(f, 40:87, NA), op_lag(0:3))
  expect_equal(checked$predicted[41:80], predict(refit, u)[44:83])
  u[50L] <- 0
  expect_refusal(cross_validate(fit), "the variables")
})

test_that("curves through an operator are held out whole", {
  withr::local_seed(5L)
  u <- matrix(rnorm(240), 6L)
  f <- u + rnorm(240, sd = 0.1)
  fit <- learn_kernel(u, f, op_lag(0:2), lambda = 1e-6, ar = 0)
  checked <- cross_validate(fit, c(1, 1, 1, 2, 2, 2))$predictions
  expected <- predict(update(fit, subset = 4:6), u[1:3, ])
  expect_equal(checked$predicted[checked$fold == 1], c(t(expected[, -(1:2)])))
  expect_identical(cross_validate(fit, 3)$scheme, "3 folds of whole curves")
})

test_that("fields are held out whole, or in bands if they are few", {
  withr::local_seed(6L)
  u <- array(rnorm(432), c(3L, 12L, 12L))
  f <- u + rnorm(432, sd = 0.1)
  blur <- op_convolution(radius = 0.1)
  fit <- learn_kernel(u, f, blur, lambda = 1e-9, ar = 0)
  checked <- cross_validate(fit, 1:3)$predictions
  expected <- as.array(predict(update(fit, subset = 2:3), u))[1L, , ]
  expect_equal(checked$predicted[checked$fold == 1L], expected[!is.na(expected)])
  expect_identical(cross_validate(fit, 4)$scheme, "4 folds of stretches")
})

test_that("a level of one row goes unscored, be it one of two or the reference", {
  d <- tecator_meat[1:50, ]
  for (rare in c("a", "z")) {
    d$batch <- replace(rep("m", 50), 7, rare)
    fit <- flr(fat ~ absorb + batch, d)
    expect_warning(checked <- cross_validate(fit, 3), "Row 7", class = "funkern_warning_levels")
    expect_identical(which(is.na(checked$predictions$predicted)), 7L)
    expect_lt(checked$metrics$rmse, 6)
  }
  expect_error(cross_validate(fit, no_such_column), class = "funkern_error")
})

test_that("one wild response is named beside the scores that it decides", {
  d <- tecator_meat[1:80, ]
  d$fat[10] <- -999
  checked <- cross_validate(flr(fat ~ absorb, d), 3, repeats = 2)
  expect_output(print(checked), "decides the held-out error")
})

test_that("a smooth of time is not carried across a long stretch", {
  withr::local_seed(9)
  d <- data.frame(t = 1:1000, x = rnorm(1000))
  d$y <- 3 * sin(d$t / 20) + d$x + rnorm(1000)
  fit <- learn_kernel(y ~ lagged(x, 0:2) + s(t, df = 40), d, ar = 0)
  expect_lt(cross_validate(fit, 3)$metrics$rmse, 1.25)
  expect_lt(compare_fits(fit, update(fit, lambda = 1))$rmse[1], 1.25)
})
