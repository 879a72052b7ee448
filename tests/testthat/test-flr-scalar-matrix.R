test_that("a matrix of separate variables gets a warning, unless it is declared curves", {
  withr::local_seed(1)
  y <- rnorm(100)
  z <- cbind(age = rnorm(100, 50, 10), bmi = rnorm(100, 25, 4), sex = rbinom(100, 1, 0.5))
  for (Z in list(z, unname(z), scale(z[, 1:2]), as.data.frame(z), as.matrix(iris[1:100, 1:4]))) {
    expect_warning(flr(y ~ Z), "`Z` was taken for curves", class = "funkern_warning_scalars")
  }
  expect_warning(flr(z, y), "age, bmi, sex")
  expect_silent(flr(y ~ fterm(z) + curves(z^2)))
})

test_that("real curves get none", {
  withr::local_seed(2)
  y <- rnorm(40)
  noise <- function(names) matrix(rnorm(40 * length(names)), 40, dimnames = list(NULL, names))
  quiet <- list(
    noise(month.abb), noise(paste0("rain_", month.name)), noise(paste0("lag", 0:5)),
    noise(c("Mon", "Tue", "Wed", "Thu", "Fri")), noise(c("winter", "spring", "summer", "autumn")),
    unname(noise(1:3)), matrix(rt(800, 1), 40), matrix(rpois(800, 0.3), 40),
    noise(c("before", "during", "after")) / 4 + y, as.matrix(tecator_meat$absorb)[1:40, ]
  )
  for (x in quiet) expect_silent(flr(y ~ x))
})

test_that("a dot is refused over the points of a curve, and takes any number of other columns", {
  withr::local_seed(3)
  wide <- data.frame(fat = tecator_meat$fat, unname(as.matrix(tecator_meat$absorb)))
  expect_refusal(flr(fat ~ ., wide), "points of a curve")
  d <- data.frame(y = rnorm(400), matrix(rnorm(400 * 250), 400))
  expect_equal(coef(flr(y ~ ., d, method = "tikhonov")), coef(lm(y ~ ., d)))
})
