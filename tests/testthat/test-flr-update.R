d <- flr_data()

test_that("formula expands the dot", {
  expect_equal(formula(flr_ols(y ~ ., d[c("y", "x", "z")])), y ~ x + z, ignore_attr = TRUE)
})

test_that("update changes the formula and the arguments", {
  fit <- flr_ols(y ~ x + z, d, weights = w)
  expect_like_lm(update(fit, . ~ . - z + f), lm(y ~ q + f, d, weights = w))
  expect_like_lm(update(fit, y2 ~ ., weights = NULL, data = d[1:50, ]), lm(y2 ~ q + z, d[1:50, ]))
  expect_equal(update(fit, lambda = 3, evaluate = FALSE)$lambda, 3)
  expect_like_lm(update(flr_ols(d$x, d$y), y = d$y2), lm(y2 ~ q, d))
  expect_refusal(update(flr_ols(d$x, d$y), . ~ . + z), "flr\\(x, y\\)")
  expect_refusal(update(fit, d), "`formula.`")
  expect_refusal(update(fit, . ~ ., d), "without a name")
})

test_that("update keeps frozen constants, unless the new formula names them", {
  make <- function(k, formula = y ~ x + poly(age, k)) flr_ols(formula, d)
  fit <- make(2)
  k <- 3
  expect_like_lm(update(fit, . ~ . + z), lm(y ~ q + poly(age, 2) + z, d))
  expect_like_lm(update(fit, . ~ x + poly(z, k)), lm(y ~ q + poly(z, 3), d))
})

test_that("the settings of a term made in a loop are those of its own fit", {
  withr::local_seed(2)
  table <- data.frame(u = rnorm(200), t = runif(200))
  table$x <- curves(matrix(rnorm(4000), 200))
  table$y <- table$u + sin(6 * table$t) + rnorm(200)
  fits <- list()
  for (k in 1:2) {
    fits[[k]] <- list(
      flr(y ~ curve_deriv(x, k) + splines::ns(t, k + 1), table),
      learn_kernel(y ~ lagged(u, 0:(3 * k)) + s(t, df = 2 * k), table)
    )
  }
  for (fit in fits[[1]]) {
    expect_equal(fitted(update(fit)), fitted(fit))
    expect_lt(cross_validate(fit, 3)$metrics$rmse, 2)
  }
})
