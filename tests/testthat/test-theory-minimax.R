test_that("rates and constants are those of the theorems", {
  expect_equal(
    minimax_rate(2, 0.75, a = 0.5, b = 3, radius = 1.5, sigma = 0.2),
    list(
      exponent = -6 / 11, upper = 3 * (2 * 0.04 / 0.5)^(6 / 11) * (9 * 2.25)^(5 / 11),
      lower = 2^-7 * 0.25 * (25 * 27)^(-6 / 11) * 1.5^(10 / 11)
    )
  )
  expect_equal(
    minimax_rate(2, 0.75, "exponential", a = 0.5, b = 3, radius = 1.5, sigma = 0.2, tau = 4),
    list(
      exponent = -2 / 3,
      upper = 2 * (0.16 * exp(0.75) / (0.5 * (exp(0.75) - 1)))^(2 / 3) * (9 * 2.25)^(1 / 3),
      lower = exp(-1.5) / 16 / 36 * 4^(-2 / 3) * 1.5^(2 / 3)
    )
  )
})

test_that("the number of components minimises the bound on the risk", {
  withr::local_seed(1)
  for (i in 1:20) {
    p <- as.list(setNames(runif(5, 0.5, 2), c("beta", "r", "a", "radius", "sigma")))
    p$b <- 2 * p$a
    noise <- 4 * p$sigma^2 / (p$a * 1e7)
    bias <- p$b^p$beta * p$radius^2
    best <- function(risk) optimize(function(x) log(risk(x)), c(0.1, 300), tol = 1e-9)$minimum
    polynomial <- best(function(n) noise * n^(1 + 2 * p$r) + bias * n^(-2 * p$beta * p$r))
    exponential <- best(function(n) {
      noise * exp(p$r * (n + 1)) / expm1(p$r) + bias * exp(-p$beta * p$r * n)
    })
    expect_equal(do.call(optimal_ncomp, c(1e7, p)), ceiling(polynomial))
    expect_equal(do.call(optimal_ncomp, c(1e7, p, decay = "exponential")), floor(exponential))
    rate <- do.call(minimax_rate, p)
    expect_lt(rate$lower, rate$upper)
  }
})

test_that("a spectrum supplies the decay and the limits", {
  spectrum <- sine_spectrum(2 * exp(-(1:10)), decay = "exponential")
  expect_equal(minimax_rate(2, spectrum = spectrum), minimax_rate(2, 1, "exponential", a = 2))
  expect_identical(optimal_ncomp(c(1, 1e30), spectrum = spectrum), c(1L, 10L))
  expect_error(minimax_rate(r = 2, spectrum = spectrum), "already set", class = "funkern_error")
  expect_error(minimax_rate(spectrum = sine_spectrum(c(1, 1))), "slowly", class = "funkern_error")
  expect_error(minimax_rate(r = 0.25), "above 0.25", class = "funkern_error")
  expect_error(minimax_rate(a = 2, b = 1), "at least 2", class = "funkern_error")
})

test_that("the taming bound is that of the lemma", {
  term <- function(k, value) 12 / 1500 + (60 / value)^k * exp(-1500 * value / (12 * (value + 2)))
  expect_equal(taming_bound(c(10, 1500), 2, c(2, 0.2, 0.1)), c(1, 1))
  expect_equal(taming_bound(1500, 2, c(2, 0.3)), term(2, 0.3))
  expect_equal(
    taming_bound(1500, 2, sine_spectrum(c(2, 0.3), decay = "exponential")),
    term(1, 2) + term(2, 0.3)
  )
  expect_error(taming_bound(10, 3, 2:1), "ncomp", class = "funkern_error")
  expect_error(taming_bound(10, 1, sine_spectrum(), decay = "exp"), class = "funkern_error")
})

test_that("names on the arguments change nothing", {
  expect_identical(minimax_rate(c(p = 2), radius = c(q = 3)), minimax_rate(2, radius = 3))
})
