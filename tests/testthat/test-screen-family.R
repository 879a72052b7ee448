test_that("codes in too many counts for clipping are set aside, and a true high level is not", {
  withr::local_seed(16)
  d <- data.frame(t = runif(200), high = 1:200 <= 20)
  d$y <- replace(rpois(200, exp(1 + d$t)) + 1, d$high, 999)
  for (family in list(quasipoisson, Gamma)) {
    expect_warning(fit <- flr(y ~ t, d, family = family), "set aside 20")
    expect_equal(coef(fit), coef(flr(y ~ t, d[!d$high, ], family = family)), tolerance = 1e-3)
    expect_no_warning(flr(y ~ t + high, d, family = family))
  }
  pieces <- chunks(split(d, 1:2))
  parts <- suppressWarnings(flr(y ~ t, pieces, family = Gamma))
  expect_equal(coef(parts), coef(fit), tolerance = 0.01)
})

test_that("errors among counts of many sizes are found, and anova() says that it leaves them out", {
  withr::local_seed(1)
  d <- data.frame(z = rnorm(300), size = exp(rnorm(300, 4)))
  d$y <- rpois(300, d$size * exp(d$z / 2)) * rep(c(20, 1), c(30, 270))
  expect_warning(fit <- flr(y ~ z + offset(log(size)), d, family = poisson), "set aside 30")
  peer <- glm(y ~ z + offset(log(size)), poisson, d[-(1:30), ])
  expect_equal(coef(fit)[1:2], coef(peer), tolerance = 0.01)
  larger <- suppressWarnings(update(fit, . ~ . + I(z^2)))
  expect_output(print(anova(fit, larger)), "leave out 30 row")
})

test_that("extra zeros, other links and heavy tails cost no rows", {
  withr::local_seed(3)
  d <- data.frame(g = rbinom(300, 1, 0.2), dose = c(0, 1, 2, 5, 10, 100))
  cases <- list(
    list(rpois(300, 10 * exp(4 * d$g)) * rbinom(300, 1, 0.4) ~ g, quasipoisson()),
    list(rpois(300, 50) * rbinom(300, 1, 0.12 + 0.88 * d$g) ~ g, quasipoisson()),
    list(rgamma(300, 50, 50) / (0.02 + d$dose) ~ dose, Gamma()),
    list(rpois(300, 5 + 3 * d$dose) ~ dose, poisson("identity")),
    list(rep_len(islands, 300) ~ 1, Gamma("log"))
  )
  for (case in cases) {
    d$y <- eval(case[[1]][[2]])
    model <- reformulate(deparse(case[[1]][[3]]), "y")
    fit <- flr(model, d, family = case[[2]])
    expect_equal(nobs(fit), 300)
    expect_equal(coef(fit), coef(glm(model, case[[2]], d)), tolerance = 0.15)
  }
})

test_that("codes are found among low counts and beside a factor, and a few clipped counts stay", {
  withr::local_seed(2)
  d <- data.frame(z = rnorm(400), g = gl(20, 1, 400))
  d$y <- rpois(400, exp(d$z / 2 - 1.5))
  for (count in c(12, 32)) {
    spoilt <- transform(d, y = replace(y, seq_len(count), 999))
    for (model in c(y ~ z, y ~ z + g)) {
      expect_warning(fit <- flr(model, spoilt, family = poisson), paste("set aside", count))
      peer <- glm(model, poisson, d[-seq_len(count), ])
      expect_equal(coef(fit)[["z"]], coef(peer)[["z"]], tolerance = 0.15)
    }
  }
  d$y <- rpois(400, exp(3 + d$z / 2)) * rep(c(30, 1), c(4, 396))
  expect_no_warning(fit <- flr(y ~ z, d, family = poisson))
  expect_equal(unname(coef(fit)), c(3, 0.5), tolerance = 0.02)
})
