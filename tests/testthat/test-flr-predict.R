d <- flr_data()
new <- flr_data(12L, seed = 2L)[c(9:12, 1:4), ]
fit <- flr_ols(y ~ x + f + z + offset(w), d)
reference <- lm(y ~ q + f + z + offset(w), d)

test_that("there is one prediction per row, in order, with NA for incomplete rows", {
  new$z[2L] <- new$f[3L] <- new$q[5L, ] <- new$m[5L, ] <- NA
  new$x <- curves(new$m, flr_grid)
  new$f <- as.character(new$f)
  for (data in list(new, new[1L, ], new[2L, ], as.list(new))) {
    expect_equal(predict(fit, data), predict(reference, data), tolerance = 1e-6)
  }
  expect_length(predict(fit, new[0L, ]), 0L)
  new$z <- NA
  expect_equal(predict(fit, new), setNames(rep(NA_real_, 8L), rownames(new)))
})

test_that("a spline of a missing value predicts NA", {
  skip_if_not_installed("splines")
  fit <- flr_ols(y ~ x + splines::ns(age, 3), d)
  new$age <- NA_real_
  expect_equal(predict(fit, new[1L, ]), c("9" = NA_real_))
  expect_length(predict(fit, new[0L, ]), 0L)
})

test_that("intervals and standard errors have predict.lm's form", {
  new$z[2L] <- NA
  form <- function(result) rapply(list(result), function(part) is.na(part), how = "list")
  for (interval in c("none", "confidence", "prediction")) {
    for (se in c(FALSE, TRUE)) {
      ours <- predict(fit, new, interval = interval, se.fit = se)
      expect_equal(form(ours), form(predict(reference, new, interval = interval, se.fit = se)))
    }
  }
  ours <- predict(fit, new, interval = "conf", se.fit = TRUE)
  theirs <- predict(reference, new, interval = "conf", se.fit = TRUE)
  expect_equal(ours$fit, theirs$fit, tolerance = 0.02)
  expect_equal(ours$se.fit, theirs$se.fit, tolerance = 0.3)
})

test_that("terms are centred as by predict.lm", {
  new$z[2L] <- NA
  pairs <- list(
    c(y ~ x + f + z, y ~ q + f + z), c(y ~ 0 + z + x, y ~ 0 + z + q), c(y ~ z + x:f, y ~ z + q:f)
  )
  for (pair in pairs) {
    fit <- flr_ols(pair[[1L]], d)
    reference <- lm(pair[[2L]], d)
    relabel <- function(terms) `colnames<-`(terms, sub("q", "x", colnames(terms)))
    theirs <- relabel(predict(reference, type = "terms"))
    expect_equal(predict(fit, type = "terms"), theirs, tolerance = 1e-6)
    ours <- predict(fit, new, type = "terms", interval = "confidence")
    theirs <- predict(reference, new, type = "terms", interval = "confidence")
    expect_named(ours, names(theirs))
    expect_equal(ours$fit[-2L, ], relabel(theirs$fit)[-2L, ], tolerance = 1e-6)
    expect_equal(ours$se.fit[-2L, ], relabel(theirs$se.fit)[-2L, ], tolerance = 0.3)
  }
  expect_equal(colnames(predict(fit, new, type = "terms", terms = "z")), "z")
  expect_refusal(predict(fit, new, type = "terms", terms = "q"), "`terms`")
})

test_that("bare matrices are placed as the training curves were", {
  expected <- unname(predict(lm(y ~ q, d), new))
  name <- function(m) `colnames<-`(m, paste0("X", flr_grid))
  named <- name(d$m)
  for (fit in list(flr_ols(d$x, d$y), flr_ols(named, d$y), flr_ols(y ~ named, d))) {
    for (data in list(new$x, new$m, name(new$m), name(new$m)[, 5:1])) {
      expect_equal(unname(predict(fit, data)), expected, tolerance = 1e-6)
    }
    expect_equal(unname(predict(fit, new$m[1L, ])), expected[1L], tolerance = 1e-6)
    expect_refusal(predict(fit, new$m[, -1L]), "do not match the training grid")
  }
  falling <- flr_ols(name(d$m)[, 5:1], d$y)
  expect_equal(unname(predict(falling, new$m[, 5:1])), expected, tolerance = 1e-6)
  expect_equal(unname(predict(falling, as.data.frame(name(new$m)))), expected, tolerance = 1e-6)
  listed <- lapply(1:8, function(i) new$m[i, ])
  expect_equal(unname(predict(flr_ols(d$x, d$y), listed)), expected, tolerance = 1e-6)
  expect_refusal(predict(falling, new[c("m", "z")]), "no variable `x`")
  d$m <- `colnames<-`(d$m, letters[1:5])
  lettered <- flr_ols(y ~ m, d)
  expect_equal(predict(lettered, list(m = d$m[, c(2:5, 1L)])), fitted(lettered))
})

test_that("curves on other grids, or with gaps, predict nearly the same", {
  withr::local_seed(3L)
  scores <- matrix(rnorm(240L), 80L)
  grid <- seq(0, 1, length.out = 41L)
  fit <- flr(curves(smooth_curves(scores, grid), grid), drop(scores %*% 1:3) + rnorm(80L, sd = 0.1))
  for (other in list(seq(0, 1, length.out = 101L), seq(0, 1, by = 0.05), grid[-1L] - 0.0125)) {
    moved <- curves(smooth_curves(scores, other), other)
    expect_equal(predict(fit, moved), fitted(fit), tolerance = 0.02)
  }
  m <- smooth_curves(scores, grid)
  placed <- flr(drop(scores %*% 1:3) ~ fterm(m, grid = grid), lambda = 1e-6)
  direct <- flr(curves(m, grid), drop(scores %*% 1:3), lambda = 1e-6)
  expect_equal(predict(placed, moved), predict(direct, moved))
  gappy <- smooth_curves(scores, grid)
  gappy[1:5, 10:22] <- NA
  expect_equal(predict(fit, gappy), fitted(fit), tolerance = 0.02)
  expect_refusal(predict(fit, curves(gappy[, 1:9], grid[1:9])), "`x`")
})

test_that("the settings of a transformation are not mistaken for data", {
  grid <- seq(0, 1, length.out = 90L)
  fit <- flr(y ~ curve_snv(curve_resample(x, grid)), d, lambda = 0.01)
  rm(grid)
  expect_equal(predict(fit, d[1:3, ]), fitted(fit)[1:3])
})

test_that("no variable is taken from the environment", {
  outside <- d$z
  expect_refusal(predict(flr_ols(y ~ x + outside, d), d), "no variable `outside`")
  expect_refusal(predict(flr_ols(d$y ~ d$x), new), "no variable `d`")
  held <- list(x = d$x, k = 2)
  expect_refusal(predict(flr_ols(y ~ held$x, d), d), "no variable `held`")
  expect_refusal(predict(flr_ols(y[1:50] ~ x[1:50], as.list(d)), list()), "no variable `x`")
  rows <- 1:50
  expect_refusal(predict(flr_ols(y[rows] ~ m[rows, ], as.list(d)), list(rows = 1)), "variable `m`")
  expect_refusal(predict(flr_ols(y ~ x + seq_len(90L), d), new), "rows")
})

test_that("bad new data are refused", {
  change <- function(name, value) `[[<-`(new, name, value = value)
  expect_refusal(predict(fit, change("f", "e")), "`f` has the new level e")
  expect_refusal(predict(fit, change("f", 1)), "as a factor")
  expect_refusal(predict(fit, change("z", "one")), "`z` cannot be")
  expect_refusal(predict(fit, change("z", c(NA, 2:7, Inf))), "infinite in row 8")
  expect_refusal(predict(fit, change("x", 1)), "`x`")
  expect_refusal(predict(fit, new$x), "`newdata` cannot be")
  expect_refusal(predict(fit, data = new), "`data` is not an argument")
  expect_refusal(predict(fit, new, interval = "wide"), "`interval`")
})

test_that("dates and time differences in new data keep the units of the fit", {
  d <- flr_data()
  d$day <- as.Date("2020-01-01") + round(d$age)
  d$wait <- as.difftime(d$z, units = "hours")
  fit <- flr_ols(y ~ x + day + wait + x2:wait, d)
  new <- d[1:3, ]
  units(new$wait) <- "mins"
  expect_equal(predict(fit, new), fitted(fit)[1:3])
  expect_refusal(predict(fit, transform(new, day = as.POSIXct(day))), "in POSIXct, but .* Date")
  expect_refusal(predict(fit, transform(new, wait = 1)), "in numbers, but .* hours")
  expect_identical(unname(predict(fit, transform(new, day = NA))), rep(NA_real_, 3))
})

test_that("a grid with as many points as there are rows is still a constant", {
  d <- flr_data()[1:5, ]
  s <- flr_grid
  fit <- flr(y ~ curve_window(curves(m, s), 0.1), d, lambda = 1, gamma = Inf)
  expect_equal(predict(fit, d[2:3, ]), fitted(fit)[2:3])
  passed_on <- function(...) flr(y ~ curves(m, ...), d, lambda = 1, gamma = Inf)
  expect_equal(coef_curve(passed_on(grid = s))$s, s)
})

test_that("new curves may come as text, lists, or tables with a factor of ids", {
  d <- flr_data()
  fit <- flr_ols(y ~ x, d)
  expected <- unname(fitted(fit)[1:2])
  predicted <- function(fit, newdata) unname(predict(fit, newdata))
  rows <- list(a = d$m[1, ], b = d$m[2, ])
  expect_equal(predicted(fit, data.frame(x = as.character(d$x[1:2]))), expected)
  expect_equal(predicted(fit, list(x = rows)), expected)
  bare <- flr_ols(d$x, d$y)
  expect_equal(predicted(bare, rows), expected)
  expect_equal(predicted(bare, data.frame(id = factor(1:2), as.matrix(d$x[1:2]))), expected)
  expect_refusal(predict(fit, type = "terms", terms = c(-1, 1)), "`terms`")
})

test_that("a short curve is named by its row in the new data", {
  d <- flr_data()
  new <- list(z = c(NA, 1, 1), x = curves(rbind(1:5, 1:5, c(1, 2, NA, NA, NA)), flr_grid))
  expect_refusal(predict(flr_ols(y ~ x + z, d), new), "in row 3")
})

test_that("only new data are warned of as far from the training rows", {
  withr::local_seed(1L)
  x <- matrix(rnorm(2000), 100)
  y <- rowSums(x) + rnorm(100)
  x[5L, ] <- 1000 * x[5L, ]
  expect_warning(fit <- flr(x, y), class = "funkern_warning_screen")
  expect_equal(expect_silent(predict(fit)), fitted(fit))
  expect_warning(predict(fit, x), class = "funkern_warning_extrapolation")
})

test_that("a prediction interval follows a row's weight, or its trials", {
  withr::local_seed(15)
  d <- data.frame(z = rnorm(2000), w = c(1, 50))
  d$y <- d$z + rnorm(2000) / sqrt(d$w)
  limits <- predict(flr(y ~ z, d, weights = w), d[1:2, ], "prediction")
  peer <- predict(lm(y ~ z, d, weights = w), d[1:2, ], interval = "prediction", weights = c(1, 50))
  expect_equal(limits[, 3] - limits[, 2], peer[, 3] - peer[, 2], tolerance = 0.08)
  d$cases <- rbinom(2000, 50, 0.3)
  fit <- flr(cbind(cases, 50 - cases) ~ 1, d, family = binomial)
  shares <- qbinom(c(0.025, 0.975), 50, 0.3) / 50
  expect_equal(unname(predict(fit, d[1, ], "prediction")[, -1]), shares, tolerance = 0.05)
  expect_equal(unname(predict(fit, d[1, ], "prediction", weights = 1)[, -1]), c(0, 1))
})

test_that("a grid in other units is not read in silence", {
  fit <- flr(fat ~ absorb, tecator_meat[1:60, ])
  new <- curves(unname(as.matrix(tecator_meat$absorb[1:2])), seq(400, 2500, length.out = 100))
  expect_warning(predict(fit, list(absorb = new)), "Only 9 of the 100")
})

test_that("a weight that new data cannot give is the mean one", {
  withr::local_seed(16)
  d <- data.frame(z = rnorm(60), y = rgamma(60, 30), w = runif(60, 1, 3))
  limits <- function(fit, new, ...) predict(fit, new, "prediction", ...)
  for (family in list(gaussian, Gamma)) {
    fit <- flr(y ~ z, d, weights = w, family = family)
    usual <- limits(fit, d[1:2, ], weights = mean(d$w))
    expect_equal(limits(fit, transform(d[1:2, ], w = NA)), usual)
    expect_equal(limits(fit, transform(d[1:2, ], w = c(0, NA))), usual)
    expect_equal(limits(fit, NULL), limits(fit, d))
  }
  shares <- flr(y ~ z, d, weights = w / sum(w))
  expect_equal(limits(shares, d[1:2, ]), limits(shares, d)[1:2, ])
})
