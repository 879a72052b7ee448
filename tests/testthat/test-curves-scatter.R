spectra <- as.matrix(tecator_meat$absorb)

test_that("scatter correction undoes each curve's line on the reference", {
  reference <- colMeans(spectra)
  gappy <- replace(spectra, cbind(2, 20:60), NA)
  by_lm <- function(values, reference) {
    lines <- apply(values, 1L, function(x) coef(lm(x ~ reference)))
    (values - lines[1L, ]) / lines[2L, ]
  }
  expect_equal(as.matrix(curve_msc(spectra)), by_lm(spectra, reference))
  for (given in list(reference, unname(reference), mean(tecator_meat$absorb))) {
    expect_equal(as.matrix(curve_msc(gappy[1:3, ], given)), by_lm(gappy[1:3, ], reference))
  }
  expect_identical(unname(is.na(curve_msc(rbind(spectra[1:2, ], NA)))), c(FALSE, FALSE, TRUE))
  expect_refusal(curve_msc(rbind(spectra[1:2, ], 3)), "does not vary.*row 3")
  expect_refusal(curve_msc(spectra, rep(1, 100)), "must not be constant")
  expect_refusal(curve_msc(spectra, spectra), "`reference` has 215 curves")
  expect_refusal(curve_msc(spectra, 1:7), "`reference` has 7 points")
})

test_that("new data meets the training reference, which the fit holds", {
  for (values in list(spectra, unname(spectra), spectra[, 100:1])) {
    data <- list(fat = tecator_meat$fat, A = values)
    fit <- flr(fat ~ curve_deriv(curve_msc(A)), data)
    expect_equal(unname(predict(fit, list(A = values[7L, ]))), unname(fitted(fit)[7L]))
  }
  fit <- flr(fat ~ curve_msc(absorb), tecator_meat)
  expect_equal(c(as.matrix(fit$blueprint$recipe$calls[[2L]]$reference)), unname(colMeans(spectra)))
  finer <- curve_resample(tecator_meat$absorb[1:3], 199)
  expect_equal(unname(predict(fit, finer)), unname(fitted(fit)[1:3]), tolerance = 1e-6)
})

test_that("a wild cell stays out of the reference", {
  x <- as.matrix(tecator_meat$absorb)[1:60, ]
  for (code in c(-999, 31, 9999)) {
    spoilt <- replace(x, cbind(9, 40), code)
    expect_equal(as.matrix(curve_msc(spoilt)[-9]), as.matrix(curve_msc(x[-9, ])))
  }
})
