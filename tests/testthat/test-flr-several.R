d <- flr_data()
d$y[c(2L, 4L)] <- NA
d$y2[c(1L, 4L)] <- NA
fits <- flr_ols(cbind(y, y2) ~ x + z, d)

test_that("the methods give a column for each response, with the rows in order", {
  references <- list(y = lm(y ~ q + z, d), y2 = lm(y2 ~ q + z, d))
  expect_equal(predict(fits, d[1:5, ]), sapply(references, predict, d[1:5, ]), tolerance = 1e-6)
  expect_identical(dim(predict(fits, d[1L, ])), 1:2)
  expect_identical(rownames(fitted(fits)), rownames(d)[-4L])
  expect_identical(predict(fits), fitted(fits))
  expect_equal(residuals(fits)[-1L, "y2"], residuals(references$y2), tolerance = 1e-6)
  expect_identical(coef(fits), sapply(fits, coef))
  expect_identical(coef(fits, type = "channel")[, "y"], c(coef(fits$y, type = "channel")))
  expect_identical(nobs(fits), c(y = 88L, y2 = 88L))
  expect_identical(sigma(fits), sapply(fits, sigma))
  expect_identical(predict(fits, d, se.fit = TRUE)$y2, predict(fits$y2, d, se.fit = TRUE))
  expect_identical(confint(fits)$y, confint(fits$y))
  expect_identical(vcov(fits)$y, vcov(fits$y))
  expect_identical(weights(fits, "huber")$y, weights(fits$y, "huber"))
  expect_identical(anova(fits)$y, anova(fits$y))
  expect_identical(nrow(fitted(update(fits, na.action = na.exclude))), 90L)
  expect_equal(coef(update(fits, . ~ . - z))[, "y"], coef(flr_ols(y ~ x, d)))
})

test_that("they print, plot and tidy together", {
  expect_s3_class(fits[2:1], "funkern_fits")
  expect_output(print(fits), "2 responses on x \\+ z.*y2: +\\(2 observations deleted")
  expect_output(print(summary(fits)), "Response y\n.*Response y2\n")
  withr::local_pdf(NULL)
  expect_identical(plot(fits, c("estimate", "qq")), fits)
  expect_identical(graphics::par("mfrow"), c(1L, 1L))
  skip_if_not_installed("generics")
  expect_identical(generics::glance(fits)$response, c("y", "y2"))
  expect_identical(generics::tidy(fits)$estimate, c(coef(fits)))
  skip_if_not_installed("ggplot2")
  expect_identical(levels(ggplot2::autoplot(fits)$data$term), c("y on x", "y2 on x"))
})

test_that("they are validated and screened together, also as a plain list", {
  checked <- cross_validate(fits, 3)
  expect_equal(checked$metrics["y2", -1L], cross_validate(fits$y2, 3)$metrics)
  expect_identical(cross_validate(unclass(fits), 3), checked)
  expect_identical(screen_curves(unclass(fits), d), screen_curves(fits$y, d))
  both <- flr_ols(d$x, cbind(y = d$y, y2 = d$y2))
  expect_equal(cross_validate(both, 3), cross_validate(flr_ols(cbind(y, y2) ~ x, d), 3))
})

test_that("diagnostics keep the order of the rows, and comparisons the names of the fits", {
  reference <- lm(y2 ~ q + z, d)
  for (method in list(cooks.distance, hatvalues, rstandard)) {
    expect_identical(rownames(method(fits)), rownames(d)[-4L])
    expect_equal(method(fits)[-1L, "y2"], method(reference), tolerance = 1e-6)
  }
  expect_equal(deviance(fits)[["y2"]], deviance(reference), tolerance = 1e-6)
  expect_equal(df.residual(fits)[["y2"]], df.residual(reference), tolerance = 1e-6)
  expect_equal(c(logLik(fits)$y2), c(logLik(reference)), tolerance = 1e-6)
  smaller <- update(fits, . ~ . - z)
  expect_identical(rownames(AIC(fits, smaller)$y), c("fits", "smaller"))
  expect_equal(BIC(fits, other = smaller)$y2["other", "BIC"], BIC(smaller$y2))
})

test_that("a model's parts come by response, and each response has its own simulated noise", {
  expect_identical(formula(fits)$y2, formula(fits$y2))
  expect_identical(terms(fits)$y2, terms(fits$y2))
  expect_identical(model.frame(fits)$y2, model.frame(fits$y2))
  expect_identical(family(fits)$y$family, "gaussian")
  expect_identical(augment.funkern_fits(fits)$y2, augment.funkern_fit(fits$y2))
  twins <- flr(cbind(a = y, b = y) ~ z, d)
  drawn <- simulate(twins, seed = 1)
  expect_identical(simulate(twins, seed = 1), drawn)
  expect_false(isTRUE(all.equal(drawn$a$sim_1, drawn$b$sim_1)))
})

test_that("update() with another response gives the fits of that response", {
  d <- tecator_meat[1:60, ]
  fits <- flr(cbind(fat, protein) ~ absorb, d, lambda = 1)
  expect_equal(coef(update(fits, water ~ .)), coef(flr(water ~ absorb, d, lambda = 1)))
  expect_named(update(fits, cbind(fat, water) ~ .), c("fat", "water"))
  expect_named(update(fits, log(.) ~ .), c("log(fat)", "log(protein)"))
  expect_named(update(fits, ~ . + water), c("fat", "protein"))
  expect_error(model.matrix(fits), class = "funkern_error")
})
