test_that("tidy has a row per coefficient, or per kernel", {
  skip_if_not_installed("generics")
  fit <- flr(y ~ x:kind + z, regression_data())
  table <- generics::tidy(fit, conf.int = TRUE, conf.level = 0.9)
  expect_equal(table$estimate, unname(coef(fit)))
  expect_equal(table$std.error, unname(sqrt(diag(vcov(fit)))))
  upper <- coef_curve(fit, 2, level = 0.9)$upper
  expect_equal(table$conf.high[table$term == "x:kindb"], upper, tolerance = 1e-4)
  expect_equal(table$p.value[1:3], c(unname(summary(fit)$coefficients[, 4L]), NA))
  expect_identical(generics::tidy(fit, "terms"), summary(fit)$terms)
  expect_equal(generics::tidy(sales_fit(intercept = FALSE))$s, 0:15)
})

test_that("glance has the same columns for every fit", {
  skip_if_not_installed("generics")
  data <- regression_data()
  chunked <- flr(y ~ x, chunks(list(data)), method = "tlse")
  fits <- list(flr(y ~ x:kind, data), sales_fit(ar = 1), chunked)
  table <- do.call(rbind, lapply(fits, generics::glance))
  expect_identical(table$nobs, c(240L, 134L, 240L))
  expect_identical(table$ar.order, c(0L, 1L, 0L))
  expect_equal(table$lambda, c(NA, tuning(fits[[2L]])$lambda, NA))
  explained <- 1 - sum(residuals(fits[[1L]])^2) / sum((data$y - mean(data$y))^2)
  expect_equal(table$r.squared[-2L], c(explained, NA))
})

test_that("augment lines a regression's values up with the rows of the data", {
  skip_if_not_installed("generics")
  data <- regression_data()
  data$y[2] <- NA
  fit <- flr(y ~ x, data, subset = id < 50)
  expect_equal(generics::augment(fit)$.resid, unname(residuals(fit)))
  table <- generics::augment(fit, data[240:1, ], interval = "confidence")
  expect_equal(table$.observed, ifelse(table$id < 50, table$y, NA))
  expect_equal(table["r7", ".hat"], hatvalues(fit)[["r7"]])
  expect_equal(table["r7", ".upper"], predict(fit, data[7, ], interval = "confidence")[, "upr"])
  new <- generics::augment(fit, newdata = data[c(9, 2), ], interval = "prediction", level = 0.5)
  expected <- predict(fit, data[c(9, 2), ], interval = "prediction", level = 0.5)
  expect_equal(as.matrix(new[c(".fitted", ".lower", ".upper")]), expected, ignore_attr = TRUE)
  expect_equal(generics::augment(fit, newdata = data$x[3])$.fitted, fitted(fit)[["r3"]])
  expect_input_error(generics::augment(fit, data[1:9, ]), "lacks rows")
  expect_input_error(generics::augment(fit, 1:3), "data frame")
})

test_that("augment gives an operator's points in a long table", {
  skip_if_not_installed("generics")
  table <- generics::augment(sales_fit())
  expect_equal(table$.x, 2:150)
  expect_equal(table$.resid, c(residuals(sales_fit())))
  river <- odet[1:400, ]
  fit <- learn_kernel(river$rain, river$flow, op_lag(0:5), covariates = ~date, data = river)
  table <- generics::augment(fit, river, interval = "confidence")
  expect_equal(table$.observed[-(1:5)], river$flow[-(1:5)])
  later <- odet[401:410, ]
  new <- generics::augment(fit, later, later$rain, continue = TRUE)
  expect_equal(new$.fitted, predict(fit, later$rain, data = later, continue = TRUE))
  expect_input_error(generics::augment(fit, later), "10 rows")

  data <- operator_data(op_nonlocal(0.3))
  fit <- learn_kernel(data$u, data$f, op_nonlocal(0.3))
  table <- generics::augment(fit, data.frame(site = letters[1:12]))
  expect_equal(table$.x[table$site == "c"], curve_grid(data$u))
  expect_equal(table$.fitted[table$site == "c"], unname(as.matrix(fitted(fit))[3L, ]))
})

test_that("augment() never pairs a fit's values with other rows", {
  skip_if_not_installed("generics")
  d <- flr_data()[90:1, ]
  renumbered <- `row.names<-`(d, NULL)
  expect_equal(generics::augment(flr(y ~ x, d), renumbered)$.observed, d$y)
  expect_refusal(generics::augment(flr(y ~ x, flr_data()), renumbered), "renumbered")
})

test_that("tidy() gives the estimates alone when there are too few groups, as summary() does", {
  skip_if_not_installed("generics")
  fit <- flr(y ~ x + z, flr_data(), groups = f)
  table <- generics::tidy(fit)
  expect_equal(table$estimate, unname(coef(fit)))
  expect_true(all(is.na(table$std.error)))
  expect_equal(generics::tidy(fit, "terms"), summary(fit)$terms)
})

test_that("with too few groups the limits are NA, like the standard errors", {
  skip_if_not_installed("generics")
  fit <- flr(y ~ x + z, regression_data(), groups = id > 30)
  table <- generics::tidy(fit, conf.int = TRUE)
  expect_equal(table$estimate, unname(coef(fit)))
  expect_identical(c(table$conf.low, table$conf.high), rep(NA_real_, 46L))
})
