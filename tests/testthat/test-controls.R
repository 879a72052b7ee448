test_that("bad controls name their argument", {
  withr::local_seed(1)
  p <- brownian_problem(30, 8)
  bad <- list(
    method = list(method = "lasso"), method = list(method = "REML"), penalty = list(penalty = 2),
    penalty = list(penalty = list()), lambda = list(lambda = -1), lambda = list(lambda = NA),
    gamma = list(gamma = 0), gamma = list(gamma = "small"), ncomp = list(ncomp = 3),
    gamma = list(method = "tikhonov", gamma = 1), lambda = list(method = "tlse", lambda = 1),
    ncomp = list(method = "tlse", ncomp = 2.5), tune = list(tune = "aic"), tame = list(tame = NA),
    measure = list(measure = "counting"), spectrum = list(spectrum = 1:3),
    folds = list(tune = "cv", folds = 31)
  )
  for (k in seq_along(bad)) {
    error <- expect_error(do.call(flr, c(list(p$curves, p$y), bad[[k]])), class = "funkern_error")
    expect_identical(error$arg, names(bad)[k])
  }
  expect_error(flr(p$curves, p$y, method = "REML"), "tune = \"reml\"")
  expect_error(flr(p$curves, p$y, penalty = 2), "`lambda`")
  expect_error(fit_controls(ar = 1, test_function = 1:3), "ar", class = "funkern_error")
})

test_that("data that cannot be fitted are refused", {
  withr::local_seed(2)
  p <- brownian_problem(30, 8)
  same <- matrix(p$x[1, ], 30, 8, byrow = TRUE)
  expect_error(flr(same, p$y), "constant", class = "funkern_error")
  expect_error(learn_kernel(rep(0.1, 30), p$y, op_lag(0:3)), "constant", class = "funkern_error")
  level <- factor(c(rep(1:2, 14), 1, 3))
  far <- p$x + 1e8
  expect_error(flr(p$y ~ level + far:level), "offset", class = "funkern_error")
  expect_true(all(is.finite(coef(flr(p$y ~ level + p$x:level)))))
  expect_error(coef(replace(flr(p$x, p$y), "state", list(NULL))), class = "funkern_error_damaged")
  expect_error(flr(p$curves[1:3], p$y[1:3]), "too few", class = "funkern_error")
  expect_error(flr(p$x * 1e200, p$y), "overflow", class = "funkern_error")
  singular <- list(gram = matrix(1, 2, 2))
  expect_error(profile_out(singular, diag(2)), "collinear", class = "funkern_error")
  expect_error(check_design_size(6000, 6000), "curve_resample", class = "funkern_error_size")
  expect_error(check_design_size(2e9, 10), "chunks", class = "funkern_error_size")
  expect_error(tuning(1), "fit", class = "funkern_error")
})
