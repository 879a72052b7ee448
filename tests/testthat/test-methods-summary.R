summary_text <- function(fit) printed(summary(fit))

test_that("a summary holds the tables of inference, and prints for every kind of fit", {
  data <- regression_data()
  equations <- normal_equations(odet$rain, odet$flow, op_lag(0:5))
  for (method in c("huber", "tikhonov", "tlse")) {
    fit <- flr(y ~ x:kind + z, data, method = method)
    result <- summary(fit)
    expect_equal(result$coefficients[, "Estimate"], coef(fit)[1:2])
    expect_equal(result$coefficients[, "Std. Error"], sqrt(diag(vcov(fit)))[1:2])
    expect_named(result$terms, c("term", "edf", "statistic", "p.value"))
    expect_match(printed(result), "Leave-one-out.*R-squared.* x:kindb .*Scalar terms.*Choices")
    expect_match(summary_text(sales_fit(method = method)), "autoregressive of order")
    if (method == "huber") next
    expect_match(summary_text(learn_kernel(equations, method = method)), "from normal equations")
  }
})

test_that("it says where the penalty, lambda and the dimension came from", {
  data <- regression_data()
  says <- function(pattern, ...) expect_match(summary_text(flr(y ~ x, data, ...)), pattern)
  says("an average of \\d+, led by .* chosen by restricted likelihood")
  says("\"L2\"; lambda = 0.25, as given", lambda = 0.25)
  says("chosen by GCV among 2 candidates", lambda = c(0.1, 1), tune = "gcv")
  says("ncomp = 3 leading .* sample spectrum, as given", method = "tlse", ncomp = 3)
  says("chosen by BIC. Loss: least squares", method = "tlse", tune = "bic")
  says("lambda = [^,]*, as in an earlier fit", tune = tuning(flr(y ~ x, data)))
})

test_that("it says why gamma has its value, and counts the clipped residuals", {
  data <- regression_data()
  fit <- flr(y ~ x + z, data, gamma = 0.4)
  clipped <- sum(abs(residuals(fit)) > 0.4)
  expect_identical(summary(fit)$clipped, clipped)
  expect_match(summary_text(fit), paste("gamma = 0.4, as given. It clipped", clipped, "of 240"))
  expect_match(summary_text(flr(y ~ x + z, data, gamma = "diverging")), "diverging rule")
  fit <- flr(y ~ x + z, data)
  fit$tuning$choices$efficient <- tuning(fit)$gamma
  expect_match(gamma_reason(fit), "low variance")
  fit$tuning$choices$efficient <- 0.001
  expect_match(gamma_reason(fit), "raised from 0.001")
  skewed <- regression_data(2000L, noise = function(n) exp(rnorm(n)))
  expect_match(summary_text(flr(y ~ x + z, skewed)), "Skewness: .* its level")
})

test_that("it describes the noise of an operator", {
  operator <- op_nonlocal(0.3)
  data <- operator_data(operator)
  says <- function(pattern, ...) {
    expect_match(summary_text(learn_kernel(data$u, data$f, operator, ...)), pattern)
  }
  says("no autoregression was needed.$")
  says("in whole curves. Noise: taken to be white", ar = 0, outliers = "curves", gamma = 0.07)
  says("Test function: .*smooth = 0.1", smooth = 0.1)
})

test_that("it reports filled gaps, groups, aliasing and extreme leverage", {
  data <- regression_data()
  values <- as.matrix(data$x)
  values[1:2, 5:7] <- NA
  values[9, ] <- 40 * values[9, ]
  data$x <- curves(values)
  fit <- flr(y ~ x + z + I(-z), data[rep(1:240, 2), ], groups = id, screen = FALSE)
  text <- summary_text(fit)
  expect_match(text, "Gaps in x: 12 points (0.12%) in 4 curves", fixed = TRUE)
  expect_match(text, paste("480 .* 60 groups an effective size of", round(fit$state$size)))
  expect_match(text, "Aliased with other scalar terms: I(-z)", fixed = TRUE)
  expect_match(summary_text(flr(y ~ x, data, screen = FALSE)), "leverage")
})

test_that("it reports a tamed zero", {
  data <- regression_data()
  wrong <- normal_spectrum(data$x * 100)
  expect_warning(fit <- flr(y ~ x, data, method = "tlse", spectrum = wrong, ncomp = 3), "taming")
  expect_match(summary_text(fit), "given spectrum.*tamed to zero")
  expect_match(printed(fit), "tamed to zero")
  panel <- estimate_panels(fit, 1L, check_band(0.95, "pointwise"))[[1L]]
  expect_identical(panel[c("band", "note")], list(band = NULL, note = "Tamed to zero"))
})

test_that("with too few groups it keeps the estimates and says why there are no errors", {
  fit <- flr(y ~ x + z, regression_data(), groups = id > 30)
  result <- summary(fit)
  expect_equal(result$coefficients[, 1L], coef(fit)[1:2])
  expect_true(all(is.na(c(result$coefficients[, -1L], result$terms$p.value))))
  expect_match(printed(result), "No standard errors or tests: .*group")
})

test_that("printing checks `digits`, and passes on the choice of a legend", {
  fit <- flr(y ~ x + z, regression_data())
  for (x in list(fit, summary(fit), anova(fit))) {
    expect_error(print(x, digits = 30), "`digits`", class = "funkern_error")
  }
  lines <- utils::capture.output(print(summary(fit), signif.legend = FALSE))
  expect_false(any(grepl("Signif. codes", lines)))
})

test_that("its error is that of fitting again without each row", {
  data <- regression_data(40L)
  data$count <- round(exp(data$y / 3))
  fit <- flr(y ~ z + kind, data, method = "tikhonov", weights = w)
  errors <- function(model, family) {
    vapply(1:40, function(i) {
      peer <- glm(model, family, data[-i, ], weights = w)
      data[[model[[2L]]]][i] - predict(peer, data[i, ], "response")
    }, 1)
  }
  expect_equal(summary(fit)$loo.rmse^2, weighted.mean(errors(y ~ z + kind, gaussian)^2, data$w))
  fit <- update(fit, count ~ z, family = poisson)
  exact <- weighted.mean(errors(count ~ z, poisson)^2, data$w)
  expect_equal(summary(fit)$loo.rmse^2, exact, tolerance = 0.05)
})

test_that("it gives a lag kernel's total and peak", {
  fit <- sales_fit()
  lags <- summary(fit)$lags
  expect_equal(unlist(lags[2:4]), unlist(kernel_effect(fit)[c(3, 5, 6)]), ignore_attr = TRUE)
  expect_equal(c(lags$at, lags$peak), c(3, max(coef_curve(fit)$estimate)))
  expect_match(summary_text(fit), "RMSE one step ahead.*Lag kernels")
})

test_that("a long factor takes one line, and many kernels a few", {
  data <- regression_data()
  data$id <- factor(data$id)
  fit <- flr(y ~ x + z + id, data)
  result <- summary(fit)
  expect_identical(nrow(result$coefficients), 61L)
  expect_equal(result$factors$p.value, anova(fit)["id", "p.value"])
  expect_lt(length(utils::capture.output(result)), 30L)
  expect_lt(length(utils::capture.output(fit)), 16L)
  expect_match(printed(result), "59 more coefficients of id")
  many <- flr(y ~ x:gl(15, 16), data, lambda = 1)
  expect_match(summary_text(many), "3 more kernels.*Penalties: 15 as given")
})

test_that("a mean alone under skewed noise has a quiet summary", {
  y <- withr::with_seed(1, exp(rnorm(500)))
  expect_no_warning(expect_match(summary_text(flr(y ~ 1)), "Skewness"))
})

test_that("a summary says when one residual decides its error", {
  withr::local_seed(1)
  d <- data.frame(z = rnorm(200))
  d$y <- d$z + rnorm(200)
  clean <- summary(flr(y ~ z, d[-1, ]))
  expect_length(clean$notes, 0)
  d$y[1] <- 500
  note <- summary(flr(y ~ z, d))$notes
  rest <- as.double(sub(".* is (.*) without.*", "\\1", note))
  expect_equal(rest, clean$loo.rmse, tolerance = 0.02)
})
