test_that("the test's reference distribution is that of random signs", {
  withr::local_seed(1)
  scores <- matrix(rt(40 * 6, 4), 40) %*% diag(1 / sqrt(1:6))
  sizes <- rowSums(scores^2)
  sums <- list(
    second = crossprod(scores), fourth = crossprod(scores * sqrt(sizes)), sixth = sum(sizes^3),
    clusters = 40
  )
  flipped <- colSums(crossprod(scores, matrix(sample(c(-1, 1), 40 * 2e4, TRUE), 40))^2)
  for (tail in c(0.2, 0.05)) {
    p <- flip_test(quantile(flipped, 1 - tail, names = FALSE), sums)[["p.value"]]
    expect_equal(p / tail, 1, tolerance = 0.15)
  }
})

test_that("p-values are uniform under the null, with and without clustering", {
  withr::local_seed(2)
  p <- replicate(80, {
    data <- inference_data(noise = function(n) rep(rt(n / 5, 3), each = 5), strength = 0)
    data$x <- data$x[5L * data$group + 1L, ]
    c(
      term_tests(flr(y ~ z + x, data, groups = group, method = "tikhonov"))$p.value,
      term_tests(flr(y ~ z + x, data[5 * (1:30), ]))$p.value
    )
  })
  expect_lt(max(abs(apply(p, 1L, sort) - ppoints(80))), 0.18)
})

test_that("the test does not depend on the penalty", {
  withr::local_seed(3)
  data <- inference_data(strength = 0.1)
  p <- vapply(c(1e-8, 1, 1e4), function(lambda) {
    term_tests(flr(y ~ z + x, data, method = "tikhonov", lambda = lambda))$p.value
  }, 1)
  expect_equal(p / p[1L], rep(1, 3), tolerance = 1e-5)
})

test_that("anova tests each term, in the formula's order", {
  withr::local_seed(4)
  data <- inference_data()
  data$idle <- inference_data()$x
  data$twin <- 2 * data$z
  fit <- flr(y ~ z + x + kind + idle + twin, data)
  table <- anova(fit)
  expect_identical(rownames(table), c("z", "x", "kind", "idle", "twin"))
  expect_identical(table$p.value < 1e-6, c(TRUE, TRUE, FALSE, FALSE, NA))
  expect_equal(table$statistic[1L], scalar_table(fit)["z", "t value"]^2)
  expect_equal(log(table$p.value[1L]), log(scalar_table(fit)["z", "Pr(>|t|)"]))
  levels <- c("kind2", "kind3")
  wald <- drop(coef(fit)[levels] %*% solve(vcov(fit)[levels, levels], coef(fit)[levels]))
  expect_equal(table$statistic[3L], wald / 2, tolerance = 0.03)
  expect_true(all(is.na(c(confint(fit, "twin"), vcov(fit)["twin", ], scalar_table(fit)["twin", ]))))
  expect_output(print(table), "p.value")
})

test_that("the kernels of a factor are tested together by anova", {
  withr::local_seed(5)
  fit <- flr(y ~ z + fterm(x, by = kind), inference_data())
  expect_identical(nrow(term_tests(fit)), 3L)
  expect_equal(anova(fit)$edf, c(1, sum(term_tests(fit)$edf)))
  expect_lt(anova(fit)$p.value[2L], 1e-6)
})

test_that("a wiggly slope on a few spectra is found, at no cost in size", {
  withr::local_seed(1)
  waves <- cos(outer(0:17, pi * (1:100 - 0.5) / 100))
  draw <- function(size) {
    scores <- matrix(rnorm(40 * 18), 40)
    x <- (scores / rep(1:18, each = 40)) %*% waves
    anova(flr(x, size * rowSums(scores[, 13:18]) + rnorm(40), lambda = 1))$p.value
  }
  expect_lt(median(replicate(10, draw(3))), 0.03)
  expect_lt(mean(replicate(100, draw(0)) < 0.05), 0.11)
})
