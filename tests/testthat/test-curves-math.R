test_that("arithmetic acts on the values", {
  values <- rbind(c(1, 2, 4), c(2, NA, 8))
  x <- curves(values, c(0, 1, 3))
  expect_equal(bare_matrix(-x * c(2, 3) + 1), -values * c(2, 3) + 1)
  expect_equal(bare_matrix(x[1] / x), rbind(1, c(0.5, NA, 0.5)))
  expect_equal(bare_matrix(x[1] * 1:2), outer(1:2, values[1, ]))
  expect_equal(bare_matrix(log(x, 2)), log2(values))
  expect_equal(bare_matrix(mean(x)), rbind(c(1.5, 2, 6)))
  expect_equal(bare_matrix(mean(x, na.rm = FALSE)), rbind(c(1.5, NA, 6)))
  expect_equal(range(x), c(1, 8))
  expect_equal(x == c(x[1], x[1] + 0), c(TRUE, FALSE))
})

test_that("arithmetic works on own grids", {
  x <- ragged_example()
  expect_equal(curve_points(x * c(2, 10) + x)$value, c(3, 12, 6, 33, 55))
  expect_equal(is.na(x + c(NA, 1)), c(a = TRUE, b = FALSE))
  expect_equal(c(as.matrix(mean(x), grid = c(0, 0.5))), c(1, 4))
  expect_equal(order(x), 1:2)
})

test_that("undefined results and operands are errors", {
  x <- numbered_curves(1:2)
  expect_input_error(log(x - 1.05), "undefined value in row 1, at grid point 1")
  expect_input_error((x - 1) / (x - 1), "undefined")
  expect_input_error(x + 1:3, "lengths 2 and 3")
  expect_input_error(x[1] + 1:4, "along the grid")
  expect_input_error(x + numbered_curves(1:2, 2:5), "same grid")
  expect_input_error(ragged_example() + rev(ragged_example()), "same grid")
  for (call in alist(x > 1, !x, cumsum(x), sum(x), Re(x))) {
    expect_input_error(eval(call), "not defined for curves")
  }
})

test_that("summaries that would not be pointwise are refused", {
  x <- curves(rbind(c(1, 9), c(2, 2), c(9, 3)))
  for (summary in list(median, quantile, diff)) expect_refusal(summary(x), "not defined for curves")
})

test_that("powers leave gaps missing", {
  x <- curves(rbind(c(2, NA, 3), NA))
  expect_equal(bare_matrix(x^0), rbind(c(1, NA, 1), NA))
  expect_equal(bare_matrix(1^x), rbind(c(1, NA, 1), NA))
  expect_equal(bare_matrix(x^c(2, 0)), rbind(c(4, NA, 9), NA))
})
