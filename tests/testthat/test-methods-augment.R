test_that("augment gives the columns of broom's method for lm()", {
  skip_if_not_installed("generics")
  d <- flr_data()
  new <- flr_data(6L, 2L)
  fit <- flr_ols(cbind(y2, log_y = log(y + 9)) ~ x + z, d)$log_y
  reference <- lm(log(y + 9) ~ q + z, d)
  table <- generics::augment(fit, d, se_fit = TRUE)
  expect_equal(table$.se.fit, unname(predict(fit, se.fit = TRUE)$se.fit))
  expect_equal(table$.std.resid, unname(rstandard(reference)), tolerance = 1e-6)
  expect_equal(table$.cooksd, unname(cooks.distance(reference)), tolerance = 1e-6)
  expect_equal(table$.sigma, unname(influence(reference)$sigma), tolerance = 1e-6)

  table <- generics::augment(
    fit, newdata = new, se_fit = TRUE, interval = "confidence", conf.level = 0.5
  )
  expected <- predict(fit, new, "confidence", 0.5, se.fit = TRUE)
  expect_equal(
    as.matrix(table[c(".fitted", ".lower", ".upper", ".se.fit")]),
    cbind(expected$fit, expected$se.fit), ignore_attr = TRUE
  )
  expect_equal(table$.resid, unname(log(new$y + 9) - predict(reference, new)), tolerance = 1e-6)
  expect_false(".resid" %in% names(generics::augment(fit, newdata = new[c("x", "z")])))
})

test_that("augment gives an operator's standard errors", {
  skip_if_not_installed("generics")
  fit <- sales_fit()
  expected <- predict(fit, se.fit = TRUE)
  expect_equal(generics::augment(fit, se_fit = TRUE)$.se.fit, c(expected$se.fit))
})

test_that("augment obeys `type`, and takes no residual from the link's scale", {
  skip_if_not_installed("generics")
  fit <- flr(breaks ~ wool, warpbreaks, family = poisson, method = "tikhonov")
  link <- unname(predict(glm(breaks ~ wool, poisson, warpbreaks)))
  expect_equal(generics::augment(fit, type = "link")$.fitted, link, tolerance = 1e-6)
  expect_null(generics::augment(fit, newdata = warpbreaks, type = "link")$.resid)
  residuals <- generics::augment(fit, newdata = warpbreaks)$.resid
  expect_equal(residuals, warpbreaks$breaks - exp(link), tolerance = 1e-6)
})
