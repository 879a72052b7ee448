test_that("terms and frames are those of lm()", {
  data <- regression_data()
  data$z[3L] <- NA
  model <- y ~ log(w) + kind * z + offset(id)
  fit <- flr(model, data, weights = w, subset = c(1, 1:200))
  peer <- lm(model, data, weights = w, subset = c(1, 1:200))
  expect_identical(attr(terms(fit), "factors"), attr(terms(peer), "factors"))
  expect_equal(model.frame(fit), model.frame(peer), ignore_attr = "terms")
})

test_that("a frame holds curves, and the variables that special terms read", {
  data <- regression_data()
  frame <- model.frame(flr(y ~ x + s(z) + (1 | id), data))
  expect_equal(frame, data[c("y", "x", "z", "id")], ignore_attr = "terms")
  frame <- model.frame(flr(data$x, data$y))
  expect_equal(as.matrix(frame$x), as.matrix(data$x), ignore_attr = TRUE)
  expect_equal(model.frame(flr(cbind(y, w) ~ z, data)$w)$w, data$w)
})

test_that("a series gives the rows that have a fitted value, in the table's order", {
  table <- odet[200:1, ]
  fit <- learn_kernel(flow ~ lagged(rain, 0:5), table, time = date)
  expect_equal(model.frame(fit), table[1:195, c("flow", "rain", "date")], ignore_attr = "terms")
  expect_identical(attr(terms(fit), "term.labels"), "lagged(rain, 0:5)")
  expect_equal(model.frame(sales_fit())[[1L]], c(diff(BJsales))[-(1:15)])
})

test_that("data that have gone or changed are refused, and can be given", {
  table <- kept <- regression_data()
  fit <- flr(y ~ x, table)
  table$y <- rev(table$y)
  expect_error(model.frame(fit), "changed", class = "funkern_error")
  rm(table)
  expect_error(model.frame(fit), "`data`", class = "funkern_error")
  expect_equal(model.frame(fit, kept)$y, kept$y)
})

test_that("a frame is refused once a predictor has changed, or its data has another meaning", {
  d <- tecator_meat[1:40, ]
  fit <- flr(fat ~ absorb + protein, d)
  d$protein <- 100 * d$protein
  expect_error(model.frame(fit), class = "funkern_error_changed")
  hidden <- (function(df) flr(fat ~ absorb, df))(d)
  expect_error(model.frame(hidden), "could not be found", class = "funkern_error")
  expect_error(cross_validate(with(d, flr(fat ~ absorb))), "give `data`", class = "funkern_error")
  expect_identical(nrow(model.frame(hidden, d)), 40L)
})
