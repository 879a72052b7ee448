meat <- tecator_meat[1:50, ]
meat$raw <- as.matrix(meat$absorb)
meat$falling <- meat$raw[, 100:1]
meat$bare <- unname(meat$raw)
nm <- curve_grid(meat$absorb)

# The channel weights of a term, which must give its fitted values from the matrix `x`.
expect_weights <- function(term, x, step = NULL) {
  formula <- eval(call("~", quote(fat), substitute(term)), parent.frame())
  fit <- flr(formula, meat, method = "tlse", ncomp = 4, tame = FALSE)
  w <- coef(fit, type = "channel")
  testthat::expect_equal(c(w[1L] + as.matrix(x) %*% w[-1L]), unname(fitted(fit)))
  testthat::expect_identical(attr(w, "step"), step)
  invisible(w)
}

test_that("linear steps fold into the weights of the raw curves", {
  expect_named(expect_weights(absorb, meat$raw)[1:2], c("(Intercept)", "absorb(850)"))
  expect_weights(fterm(absorb, integral = "sum"), meat$raw)
  expect_weights(curve_deriv(curve_window(curve_smooth(absorb), 900, 1000), 2), meat$raw)
  expect_weights(I(100 * curve_deriv(bare)), meat$raw)
  expect_weights(curve_resample(absorb, 30, method = "linear"), meat$raw)
  expect_weights(fterm(absorb, grid = nm[1:50 * 2]), meat$raw)
  expect_weights(curve_deriv(curves(bare, nm)), meat$raw)
})

test_that("the weights of a matrix follow its columns", {
  expect_weights(falling, meat$falling)
  expect_weights(curve_deriv(falling), meat$falling)
  expect_weights(fterm(bare, grid = rev(nm)), meat$bare)
  expect_weights(curve_deriv(bare, grid = rev(nm)), meat$bare)
  expect_weights(curve_smooth(log(falling)), log(meat$falling), "log")
  fit <- flr(meat$falling, meat$fat, lambda = 1)
  w <- coef(fit, type = "channel")
  expect_equal(c(w[1L] + meat$falling %*% w[-1L]), unname(fitted(fit)))
})

test_that("the last nonlinear step is named, with its reference", {
  w <- expect_weights(curve_deriv(curve_msc(absorb)), curve_msc(meat$absorb), "curve_msc")
  expect_equal(attr(w, "reference"), colMeans(meat$raw), ignore_attr = TRUE)
  w <- expect_weights(curve_msc(falling), curve_msc(meat$falling), "curve_msc")
  expect_equal(curve_msc(meat$falling, attr(w, "reference")), curve_msc(meat$falling))
  expect_weights(curve_snv(curve_deriv(absorb)), curve_snv(curve_deriv(meat$absorb)), "curve_snv")
  expect_weights(curve_resample(absorb, 30), curve_resample(meat$absorb, 30), "curve_resample")
})

test_that("each slope has its weights, and surfaces are refused", {
  d <- flr_data()
  fit <- flr_ols(y ~ z + x:f + x2, d)
  reference <- coef(lm(y ~ z + m:f + as.matrix(x2), d))
  weights <- coef(fit, type = "channel")
  expect_equal(unname(sort(weights)), unname(sort(reference)), tolerance = 1e-6)
  bent <- flr(y ~ fterm(x, nonlinear = TRUE), d, lambda = 1)
  expect_error(coef(bent, type = "channel"), class = "funkern_error_surface")
})

test_that("a name leaves out what its call has learnt", {
  x <- as.matrix(tecator_meat$absorb[1:40])
  weights <- coef(flr(tecator_meat$fat[1:40] ~ scale(x)), type = "channel")
  expect_match(names(weights)[2], "^scale[(]x[)][(]850[)]$")
})
