test_that("batches merge to the equations of all their curves, wherever each is centred", {
  withr::local_seed(1)
  u <- matrix(rnorm(240), 8) + rep(c(0, 1e3), each = 4)
  f <- u + rnorm(240)
  for (operator in list(op_lag(0:2), op_nonlocal(0.1), op_aggregation(0.1, "periodic"))) {
    batch <- function(rows) normal_equations(u[rows, ], f[rows, ], operator)
    parts <- c("A", "b", "grid", "weights")
    merged <- batch(1:2) + batch(3:4) + batch(5:8)
    expect_equal(merged[parts], batch(1:8)[parts], tolerance = 1e-10)
  }
  expect_output(print(merged), "3 points from 0 to .*Curves: 8; output points: 240")
})

test_that("a fit from normal equations is that of the data, and predicts", {
  withr::local_seed(2)
  u <- matrix(rnorm(240), 8)
  f <- 2 + u + rnorm(240)
  for (operator in list(op_lag(0:2), op_nonlocal(0.1))) {
    equations <- normal_equations(u[1:3, ], f[1:3, ], operator) +
      normal_equations(u[4:8, ], f[4:8, ], operator)
    for (intercept in list(NULL, TRUE, FALSE)) {
      fit <- learn_kernel(equations, method = "tikhonov", lambda = 0.01, intercept = intercept)
      expected <- update(fit, u = u, f = f, operator = operator, ar = 0)
      expect_equal(coef(fit), coef(expected))
      expect_equal(predict(fit, u), fitted(expected))
    }
    tamed <- update(fit, method = "tlse", lambda = NULL, ncomp = 2)
    expect_equal(coef(tamed), coef(update(expected, method = "tlse", lambda = NULL, ncomp = 2)))
  }
})

test_that("only the equations of one kernel merge", {
  x <- sin((1:40)^2)
  make <- function(operator, step = 1) normal_equations(curves(x, step * 1:40), x, operator)
  refuses <- function(code) expect_error(code, "cannot merge", class = "funkern_error")
  power <- function(p) op_custom(function(u, x, s) u(x - s)^p, 0:2, c(-2, 0))
  refuses(make(op_lag(0:2)) + make(op_lag(1:3)))
  refuses(make(op_lag(0:2)) + make(op_lag(0:2), 7))
  refuses(make(op_nonlocal(2)) + make(op_aggregation(2)))
  refuses(make(op_nonlocal(2e-9), 1e-9) + make(op_nonlocal(4e-9), 2e-9))
  refuses(make(power(2)) + make(power(3)))
  refuses(make(op_lag(0:2)) + make(op_lag(0:2, by = x)))
  expect_equal((make(power(2)) + make(power(2)))$A, make(power(2))$A)
  expect_equal((make(op_lag(0:2), 7) + normal_equations(x, x, op_lag(0:2)))$b, make(op_lag(0:2))$b)
  plain <- normal_equations(x, x, op_nonlocal(2))
  expect_equal((make(op_nonlocal(2)) + plain)$b, plain$b)
  expect_error(make(op_lag(0:2)) + 1, "only with others", class = "funkern_error")
  expect_error(make(list(a = op_lag(0:1), b = op_lag(2:3))), "single", class = "funkern_error")
})

test_that("what needs the rows is refused", {
  equations <- normal_equations(sin((1:40)^2), cos(1:40), op_lag(0:2))
  refuses <- function(code, text) expect_error(code, text, class = "funkern_error")
  refuses(learn_kernel(equations, method = "huber"), "hold no residuals")
  refuses(learn_kernel(equations, method = "tikhonov", ar = 1), "`ar` must be 0")
  refuses(learn_kernel(equations, weights = 1), "`weights` cannot")
  refuses(predict(learn_kernel(equations, method = "tikhonov")), "keeps no rows")
  refuses(normal_equations(1:9, NULL, op_lag(0:1)), "`f` cannot be NULL")
})

test_that("damaged equations are refused wherever they are used", {
  whole <- normal_equations(odet$rain, odet$flow, op_lag(0:3))
  for (part in c("model", "blueprint", "centers", "halves", "sums")) {
    damaged <- whole
    damaged$held[[part]] <- NULL
    expect_error(whole + damaged, "`e2`", class = "funkern_error_damaged")
    expect_error(print(damaged), class = "funkern_error_damaged")
    expect_error(normal_spectrum(damaged), class = "funkern_error_damaged")
    expect_error(learn_kernel(damaged, method = "tlse"), class = "funkern_error_damaged")
  }
})
