# The size and power of anova() between nested fits, and how often AIC and BIC take a needless term.
# From the repository's root:
#
#   Rscript bench/nested.R [replicates] [pattern] [first seed]

library(funkern)
given <- commandArgs(trailingOnly = TRUE)
settings <- replace(c("400", ".", "1"), seq_along(given), given)
seeds <- as.integer(settings[3]) + seq_len(as.integer(settings[1])) - 1L

noises <- list(
  normal = rnorm, t2 = function(n) rt(n, 2), skewed = function(n) exp(rnorm(n)) - exp(0.5),
  faint = function(n) rnorm(n) / 20,
  errors = function(n) replace(rnorm(n), sample(n, 4), 999)
)
brownian <- function(n) t(apply(matrix(rnorm(n * 30), n), 1, cumsum)) / 4

# `z` tracks the curves, and so do the second curves. `effect` sizes what the smaller model lacks.
regression <- function(noise, extra, effect, n = 160) {
  x <- brownian(n)
  x2 <- 0.7 * x + 0.7 * brownian(n)
  d <- data.frame(z = rnorm(n) + rowMeans(x), w = rnorm(n), g = gl(4, 1, n), id = gl(n / 4, 4))
  d$x <- curves(x)
  d$x2 <- curves(x2)
  mean <- drop(x %*% sin(1:30 / 5)) / 8 + d$z / 2 + effect * eval(extra, d[1:4], environment())
  d$y <- switch(noise,
    counts = rnbinom(n, 5, mu = exp(1 + mean / 2)),
    cases = rbinom(n, 1, plogis(mean)),
    grouped = mean + rnorm(n)[d$id] + rnorm(n),
    mean + noises[[noise]](n)
  )
  d
}

series <- function(noise, extra, effect, n = 400) {
  d <- data.frame(u = c(arima.sim(list(ar = 0.6), n)), v = c(arima.sim(list(ar = 0.6), n)))
  d$late <- c(filter(d$u, c(rep(0, 7), 0.2, 0.2), sides = 1, circular = TRUE))
  mean <- c(filter(d$u, 0.6^(0:5), sides = 1, circular = TRUE)) + effect * eval(extra, d)
  d$y <- mean + c(filter(noises[[noise]](n), 0.7, "recursive"))
  d
}

case <- function(noise, small, added, extra, ..., data = regression, fit = flr) {
  extra <- substitute(extra)
  options <- substitute(list(...))[-1]
  function(effect) {
    d <- data(noise, extra, effect)
    lapply(list(small, update(small, added)), function(model) {
      eval(as.call(c(fit, model, quote(d), as.list(options))), list(d = d))
    })
  }
}
lags <- function(...) case(..., data = series, fit = learn_kernel)

cases <- list(
  "factor, t2" = case("t2", y ~ x + z, ~ . + g, (g == 1) * 0.8),
  "scalar, errors" = case("errors", y ~ x + z, ~ . + w, w / 4),
  "contrast, skewed" = case("skewed", y ~ x + I(z + 0 * w), ~ x + I(z + w) + I(z - w), w / 3),
  "curves and scalar, normal" = case("normal", y ~ x + z, ~ . + x2 + w, rowMeans(x2) / 2),
  "curves and factor, skewed" = case("skewed", y ~ x + z, ~ . + x2 + g, rowMeans(x2) / 2),
  "smooth, t2" = case("t2", y ~ x + z, ~ x + s(z), z^2 / 6),
  "smooth, faint noise" = case("faint", y ~ x + z, ~ x + s(z), z^2 / 150),
  "by, normal" = case("normal", y ~ x + z, ~ x:g + z, (g == 1) * rowMeans(x)),
  "nonlinear, t2" = case("t2", y ~ x + z, ~ fterm(x, nonlinear = TRUE) + z, rowMeans(x)^2 / 2),
  "random, normal" = case("normal", y ~ x + z, ~ . + (1 | id), rnorm(n)[id] / 2),
  "curves and scalar, groups" = case("grouped", y ~ x + z, ~ . + x2 + w, w / 3, groups = id),
  "curves and scalar, counts" = case("counts", y ~ x + z, ~ . + x2 + w, w / 4, family = "negbin"),
  "curves and scalar, cases" = case("cases", y ~ x + z, ~ . + x2 + w, w / 2, family = binomial),
  "longer lags, t2" = lags("t2", y ~ lagged(u, 0:5), ~ lagged(u, 0:15), late),
  "second input, normal" = lags("normal", y ~ lagged(u, 0:5), ~ . + lagged(v, 0:9), v / 6)
)

verdicts <- function(seed, make, effect) {
  set.seed(seed)
  suppressWarnings({
    fits <- make(effect)
    table <- do.call(AIC, fits)
    likelihood <- diff(2 * table$df - table$AIC)
    c(
      anova = do.call(anova, fits)$p.value[2] < 0.05, AIC = diff(table$AIC) < 0,
      BIC = likelihood > log(nobs(fits[[2]])) * diff(table$df),
      by_two = diff(table$AIC) < -2
    )
  })
}

for (name in grep(settings[2], names(cases), value = TRUE)) {
  null <- rowMeans(sapply(seeds, verdicts, cases[[name]], 0))
  power <- rowMeans(sapply(head(seeds, length(seeds) / 8), verdicts, cases[[name]], 1))
  cat(format(name, width = 27), paste(names(null), sprintf("%.3f", null)), "power", power[1], "\n")
}
