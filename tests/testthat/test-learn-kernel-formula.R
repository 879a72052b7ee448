test_that("a formula gives the fit of the vectors that it names", {
  d <- panel_data(c(a = 200))
  d$x[c(50, 120)] <- NA
  plain <- suppressMessages(
    learn_kernel(list(x = d$x), d$y, op_lag(0:9), covariates = ~z, data = d)
  )
  expect_message(fit <- learn_kernel(y ~ lagged(x, 0:9) + z, d), "2 missing values .* `data`")
  expect_equal(coef(fit), coef(plain))
  expect_equal(anova(fit), anova(plain))
  expect_equal(unname(fitted(fit)), fitted(plain))
  suppressMessages({
    named <- learn_kernel(formula = y ~ fterm(x, operator = op_lag(0:9)) + z, d)
    dated <- learn_kernel(y ~ z + lagged(x, 0:9), data = shuffled(d), time = day)
  })
  expect_equal(coef(named), coef(plain))
  expect_equal(coef(dated), coef(plain))
})

test_that("series of one length give the fit of a matrix, under any operator and boundary", {
  d <- panel_data(c(a = 60, b = 60, c = 60, d = 60, e = 60, f = 60))
  d$step <- rep(1:60, 6) / 4
  wide <- function(x) curves(matrix(x, 6, byrow = TRUE), 1:60 / 4)
  operators <- list(
    op_lag(c(-2, 0, 1, 5)), op_lag(-1:3, "zero"), op_convolution(c(-0.5, 1), "periodic"),
    op_nonlocal(1), op_custom(function(u, x, s) x * u(x - s), 0:3 / 4, c(-1, 0))
  )
  for (operator in operators) {
    plain <- learn_kernel(wide(d$x), wide(d$y), operator)
    fit <- learn_kernel(y ~ fterm(x, operator = operator), shuffled(d), time = step, series = site)
    expect_equal(fit$theta, plain$theta, tolerance = 1e-6)
    expected <- c(t(as.matrix(fitted(plain))))
    expect_equal(unname(fitted(fit)[row.names(d)]), expected, tolerance = 1e-6)
  }
  expect_equal(coef_curve(fit), coef_curve(plain), tolerance = 1e-6)
})

test_that("a ragged panel agrees with lm() on lag columns, row by row", {
  d <- shuffled(panel_data(c(a = 90, b = 4, c = 120, d = 70))[-c(20, 130:170), ])
  d$x[7] <- d$y[9] <- d$z[11] <- NA
  d$w <- seq_len(nrow(d)) %% 3 + 1
  lags <- lag_columns(d, c(0, 1, 7))
  reference <- lm(
    y ~ site + log(z) + lags + offset(2 * z + w), d, weights = w, subset = day != "2020-03-01"
  )
  fit <- unpenalised(
    y ~ lagged(x, c(0, 1, 7)) + site + log(z) + offset(2 * z), d,
    time = day, series = site, weights = w, offset = w, subset = day != "2020-03-01"
  )
  expect_equal(unname(coef(fit)), unname(coef(reference)))
  for (extract in list(fitted, residuals, hatvalues)) {
    expect_named(extract(fit), row.names(d))
    expect_equal(c(na.omit(extract(fit))), extract(reference))
  }
  expect_equal(predict(fit), fitted(fit))
  expect_output(print(fit), "no point used of the series b)")
  new <- d[d$site != "b", ]
  new$lags <- lag_columns(new, c(0, 1, 7))
  expect_equal(predict(fit, new), predict(reference, new))
})

test_that("`by` multiplies a term, however it is written", {
  d <- shuffled(panel_data())
  lags <- lag_columns(d, 0:2)
  by_site <- unpenalised(y ~ lagged(x, 0:2, by = site), d, time = day, series = site)
  expect_equal(fitted(by_site), fitted(lm(y ~ lags:site, d, na.action = na.exclude)))
  expect_identical(summary(by_site)$terms$term, c("x:a", "x:b", "x:c"))
  expected <- unname(coef(lm(y ~ lags + lags:z, d)))
  formulas <- c(
    y ~ lagged(x, 0:2) + lagged(x, 0:2, by = z),
    y ~ lagged(x, 0:2) + fterm(x, operator = op_lag(0:2, by = z)),
    y ~ lagged(x, 0:2) + lagged(x, c(0, 1, 2)):z
  )
  for (formula in formulas) {
    fit <- unpenalised(formula, d, time = day, series = site)
    expect_equal(unname(coef(fit)), expected)
    expect_identical(rownames(anova(fit)), c("x", "x:z"))
  }
})

test_that("a smooth is read as in the covariates, from memory or from chunks", {
  d <- shuffled(panel_data())
  formula <- y ~ s(day, df = 3) + lagged(x, 0:2) + z
  fit <- unpenalised(formula, d, time = day, series = site)
  d$lags <- lag_columns(d, 0:2)
  reference <- lm(y ~ splines::ns(day, 3) + lags + z, na.omit(d))
  expect_equal(c(na.omit(fitted(fit))), fitted(reference))
  expect_equal(predict(fit, d), fitted(fit))
  expect_setequal(rownames(anova(fit)), c("s(day, df = 3)", "x", "z"))
  pieces <- unpenalised(formula, chunks(split(d, d$site)), time = day, series = site)
  expect_equal(predict(pieces, d), fitted(fit), tolerance = 0.01)
})

test_that("random effects are those of the matrix, and a new series gets the population's", {
  d <- panel_data(setNames(rep(30, 12), letters[1:12]))
  d$y <- d$y + sin(match(d$site, letters))
  wide <- function(x) matrix(x, 12, byrow = TRUE)
  plain <- learn_kernel(
    list(x = wide(d$x)), wide(d$y), op_lag(0:3),
    covariates = ~ (1 | site), data = list(site = letters[1:12])
  )
  fit <- panel_fit(shuffled(d), y ~ lagged(x, 0:3) + (1 | site))
  expect_equal(coef(fit), coef(plain), tolerance = 1e-6)
  new <- transform(d[1:30, ], site = "new")
  expect_equal(unname(predict(fit, new)), drop(cbind(1, lag_columns(new, 0:3)) %*% coef(fit)[1:5]))
  sloped <- learn_kernel(update(formula(fit), . ~ . + (0 + z | site)), d, series = site)
  expect_equal(predict(sloped, d), fitted(sloped))
})

test_that("a term takes its own penalty and lambda, and the formula sets the intercept", {
  d <- panel_data()
  own <- panel_fit(d, y ~ 0 + lagged(x, 0:4, penalty = pen_sobolev(1), lambda = 3))
  all <- panel_fit(d, y ~ lagged(x, 0:4), penalty = pen_sobolev(1), lambda = 3, intercept = FALSE)
  expect_equal(coef(own), coef(all))
  expect_length(coef(own), 5L)
})

test_that("groups, folds and subsets follow the table's rows", {
  d <- panel_data(setNames(rep(30, 12), letters[1:12]))
  d$fold <- rep(1:3, each = 120)
  mixed <- shuffled(d)
  fits <- lapply(list(d, mixed), function(data) {
    learn_kernel(
      y ~ lagged(x, 0:4), data,
      time = day, series = site, groups = site, folds = fold, tune = "cv", subset = which(z > 1.1)
    )
  })
  expect_equal(coef_curve(fits[[2L]]), coef_curve(fits[[1L]]))
  expect_output(print(fits[[2L]]), "of 12 series in 12 groups")
})

test_that("a fit is updated, compared, simulated, tidied and drawn by its table's rows", {
  d <- shuffled(panel_data())
  shift <- 2
  fit <- learn_kernel(y ~ lagged(x, 0:4) + log(z + shift), d, time = day, series = site)
  expect_equal(formula(fit), y ~ lagged(x, 0:4) + log(z + shift), ignore_attr = TRUE)
  rm(shift)
  longer <- update(fit, . ~ . - lagged(x, 0:4) + lagged(x, 0:8), method = "tikhonov")
  expected <- panel_fit(d, y ~ lagged(x, 0:8) + log(z + 2), method = "tikhonov")
  expect_equal(longer$theta, expected$theta)
  sorted <- lapply(list(fit, longer), function(fit) update(fit, data = panel_data()))
  expect_equal(compare_fits(fit, longer)[-1L], compare_fits(sorted[[1L]], sorted[[2L]])[-1L])
  by_site <- compare_fits(sorted[[1L]], sorted[[2L]], folds = panel_data()$site)[-1L]
  expect_equal(compare_fits(fit, longer, folds = d$site)[-1L], by_site)
  expect_equal(compare_fits(fit, longer, folds = d$site[!is.na(fitted(fit))])[-1L], by_site)
  expected <- simulate(sorted[[1L]], 2, 1)[row.names(d), ]
  expect_equal(simulate(fit, 2, 1), expected, ignore_attr = "seed")
  table <- augment.funkern_fit(fit, d, interval = "confidence")
  expect_equal(table[names(d)], d)
  expect_equal(table$.resid, unname(residuals(fit)))
  expect_equal(table$.lower, unname(predict(fit, interval = "confidence")$lwr))
  expect_equal(augment.funkern_fit(fit, newdata = d)$.resid, table$.resid)
  expect_identical(d[row_labels(fit, 1L), "day"], min(d$day) + 4)
  withr::local_pdf(NULL)
  expect_no_condition(plot(fit))
})

test_that("screening sets aside and names the rows of the table", {
  d <- shuffled(panel_data())
  d["130", "y"] <- 9999
  d["200", "x"] <- -9999
  clean <- d
  clean[c("130", 200:204), "y"] <- NA
  expect_warning(fit <- panel_fit(d), "130, 200 to 204", class = "funkern_warning_screen")
  expect_equal(coef(fit), coef(panel_fit(clean, screen = FALSE)), tolerance = 0.01)
  expect_warning(panel_fit(chunks(split(d, d$site))), "130 of chunk 2, 200 to 204 of chunk 3")
  expect_identical(nobs(panel_fit(d, screen = FALSE)), nobs(fit) + 6L)
})

test_that("chunks of whole series give the fit of the table", {
  d <- shuffled(panel_data(c(a = 3, b = 90, c = 60, d = 2, e = 120)))
  d$half <- factor(d$z > 1.5)
  pieces <- c(list(d[0L, ]), split(d, d$site), list(d[0L, ]))
  formula <- y ~ lagged(x, 0:4) + half + offset(z)
  whole <- panel_fit(d, formula)
  fit <- panel_fit(chunks(pieces), formula)
  expect_equal(coef(fit), coef(whole), tolerance = 1e-5)
  expect_equal(nobs(fit), nobs(whole))
  expect_equal(predict(fit, d), fitted(whole), tolerance = 1e-5)
  expect_input_error(predict(fit, d, continue = TRUE), "`continue`")
})

test_that("a formula that cannot be read says why", {
  d <- panel_data()
  refused <- list(
    "no term with an operator" = y ~ x, "with a response" = ~ lagged(x, 0:2),
    "no operator" = y ~ fterm(x), "only one lag" = y ~ lagged(x, 7),
    "both sides" = y ~ lagged(x, 0:2) + y, "interaction" = y ~ lagged(x, 0:2) * site,
    "interaction" = y ~ lagged(x, 0:2, by = z):site, "`grid`" = y ~ lagged(x, 0:2, grid = 1:3),
    "`site` cannot be" = y ~ lagged(site, 0:2), "`site` cannot be" = site ~ lagged(x, 0:2),
    "`absent`" = y ~ lagged(absent, 0:2), "`operator`" = y ~ fterm(x, operator = 0:2),
    "`period`" = y ~ fterm(x, operator = op_lag(0:2, "periodic", 90)),
    "term of its own" = y ~ lagged(x, 0:2) + log(lagged(z, 0:2)),
    "term of its own" = y ~ lagged(x, 0:2) + I(lagged(z, 0:2)),
    "both sides" = y ~ lagged(y, 0:2), "a string" = "y ~ lagged(x, 0:2)",
    "longest series has 120" = y ~ lagged(x, 0:150)
  )
  for (k in seq_along(refused)) expect_input_error(panel_fit(d, refused[[k]]), names(refused)[k])
  expect_input_error(panel_fit(d, covariates = ~z), "`covariates` cannot")
  expect_input_error(learn_kernel(y ~ lagged(x, 0:2), d, op_lag(0:2)), "`operator` cannot")
  expect_input_error(learn_kernel(d$x, d$y, op_lag(0:2), series = d$site), "needs a formula")
  expect_input_error(flr(y ~ lagged(x, 0:2), d), "learn_kernel")
  expect_input_error(flr(y ~ fterm(x, operator = op_lag(0:2)), d), "learn_kernel")
})

test_that("a term may read other rows only if their order does not mislead it", {
  d <- panel_data()
  within <- y ~ lagged(ave(x, site, FUN = cumsum), 0:2)
  d$total <- ave(d$x, d$site, FUN = cumsum)
  expect_equal(panel_fit(d, within)$theta, panel_fit(d, y ~ lagged(total, 0:2))$theta)
  expect_no_error(panel_fit(shuffled(d), y ~ lagged(x - ave(x, site), 0:2) + rank(z)))
  expect_error(panel_fit(shuffled(d), within), "other rows", class = "funkern_error_rows")
  expect_error(panel_fit(d, y ~ lagged(c(NA, diff(x)), 0:2)), class = "funkern_error_rows")
})

test_that("times that were not named are not contradicted in silence", {
  d <- odet[1:200, ]
  expect_no_warning(learn_kernel(flow ~ lagged(rain, 0:3), d))
  expect_error(learn_kernel(flow ~ lagged(rain, 0:3), d[200:1, ]), "time = date")
  expect_error(learn_kernel(flow ~ lagged(rain, 0:3), rbind(d, d)), class = "funkern_error")
  expect_warning(learn_kernel(flow ~ lagged(rain, 0:3), d[-9, ]), class = "funkern_warning_time")
})

test_that("lag() and an offset without its logarithm are refused", {
  lag <- stats::lag
  expect_error(learn_kernel(front ~ lagged(kms, 0:3) + lag(rear), Seatbelts), "has lag")
  expect_error(
    learn_kernel(front ~ lagged(rear, 0:3) + offset(kms), Seatbelts, family = poisson), "log"
  )
})

test_that("short series with their own past and their own levels get a warning", {
  withr::local_seed(12)
  d <- data.frame(id = gl(30, 10), t = 1:10, y = rnorm(300))
  expect_warning(
    learn_kernel(y ~ lagged(y, 1:2) + id, d, time = t, series = id), class = "funkern_warning_bias"
  )
  expect_no_warning(learn_kernel(y ~ lagged(y, 1:2), d, time = t, series = id))
})

test_that("hours of the day, dates as digits and other factors raise no alarm", {
  withr::local_seed(13)
  d <- data.frame(x = rnorm(240), y = rnorm(240), time = 0:23, id = gl(20, 12))
  expect_no_condition(learn_kernel(y ~ lagged(x, 0:2), d))
  expect_no_condition(learn_kernel(y ~ lagged(y, 1:2) + gl(15, 1, 240), d, series = id))
  d$date <- as.integer(format(as.Date("2020-01-01") + 0:239, "%Y%m%d"))
  expect_no_condition(learn_kernel(y ~ lagged(x, 0:2), d))
})
