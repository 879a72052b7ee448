# Exposure-lag surfaces on Chicago's temperatures, and their peer. Source bench/problems.R first.

chicago <- local({
  utils::data("chicago", package = "gamair", envir = environment())
  chicago
})

# Each is a function of the lag, and of the temperature scaled to run from 0 to 10. The first three
# are in the manner of Gasparrini, Scheipl, Armstrong and Kenward (2017), and shaped the method.
first_surfaces <- list(
  plane = function(k, x) 0.002 * x + 0 * k,
  heat_and_cold = function(k, x) {
    0.03 * pmax(x - 7, 0)^2 * exp(-k / 2) + 0.008 * pmax(7 - x, 0)^1.5 * stats::dnorm(k, 8, 5)
  },
  complex = function(k, x) {
    shape <- stats::dnorm(x, 1.5, 2) + 1.5 * stats::dnorm(x, 7.5, 1) - stats::dnorm(5, 1.5, 2)
    shape * ifelse(x > 5, 0.15 * exp(-k / 6), 2 * stats::dnorm(k, 12, 8))
  }
)

# These shaped the fit of one shape in x.
second_surfaces <- list(
  harvesting = function(k, x) 0.05 * log1p(exp(2 * (x - 7.5))) * exp(-k / 4) * cos(k / 3),
  saturating = function(k, x) 0.25 * tanh((x - 5) / 2) * stats::dgamma(k, 3, scale = 3),
  ridge = function(k, x) 0.04 * exp(-(k - 22 + 2 * x)^2 / 50) * (x - 6)^2 / 16,
  bowl = function(k, x) 0.0015 * (x - 6)^2 * (1 - k / 45)^2
)

# These played no part in the method.
third_surfaces <- list(
  j_shape = function(k, x) 0.0004 * (exp(0.6 * x) + 8 * (6 - x)) * exp(-k / 5),
  threshold = function(k, x) 0.006 * pmax(5 - x, 0) * (k >= 2 & k <= 14),
  wave = function(k, x) 0.012 * sin(0.8 * x) * stats::dnorm(k, 6, 5) / stats::dnorm(0, 0, 5),
  logarithm = function(k, x) 0.03 * log1p(x) / (1 + k / 3),
  twisted = function(k, x) 0.004 * (x - 5) * cos(k / 8 + x / 4) * exp(-k / 20),
  two_ways = function(k, x) 0.02 * exp(1.2 * (x - 9.5) - k / 1.5) * 6 + 0.012 * exp(-x / 3 - k / 15)
)

#' The lags of a series, a column each
#'
#' @param x Numeric vector.
#' @param lags Integer vector.
lag_matrix <- function(x, lags) {
  vapply(lags, function(lag) c(rep(NA, lag), x)[seq_along(x)], x)
}

#' Poisson deaths, about 50 a day, with the true surface against the median on a grid
#'
#' @param surface Function, as above.
#' @param most Integer: the last lag.
surface_problem <- function(surface, most) {
  temp <- chicago$tmpd
  effect <- function(k, x) {
    scaled <- function(x) 10 * (x - min(temp)) / diff(range(temp))
    surface(k, scaled(x)) - surface(k, scaled(stats::median(temp) + 0 * x))
  }
  past <- lag_matrix(temp, 0:most)
  mean <- 50 * exp(rowSums(effect(col(past) - 1, past)))
  deaths <- replace(mean, !is.na(mean), stats::rpois(sum(!is.na(mean)), mean[!is.na(mean)]))
  at <- list(s = 0:most, t = seq(min(temp), max(temp), length.out = 41L))
  grid <- expand.grid(at)
  list(data = data.frame(deaths, temp), at = at, truth = effect(grid$s, grid$t))
}

#' The surface by mgcv, as a 10 by 10 tensor product of P-splines, with the fit's `seconds`
#'
#' @param problem List from `surface_problem()`.
peer_te <- function(problem) {
  lags <- problem$at$s
  x <- lag_matrix(problem$data$temp, lags)[-seq_len(max(lags)), ]
  data <- list(y = problem$data$deaths[-seq_len(max(lags))], x = x, k = col(x) - 1)
  time <- system.time(fit <- mgcv::gam(
    y ~ te(k, x, bs = "ps", k = c(10, 10)), stats::poisson, data,
    method = "REML"
  ))
  columns <- function(t) {
    grid <- expand.grid(k = lags, x = t)
    mgcv::PredictMat(fit$smooth[[1L]], grid)
  }
  rows <- columns(problem$at$t) - columns(stats::median(problem$data$temp) + 0 * problem$at$t)
  list(estimate = drop(rows %*% stats::coef(fit)[-1L]), seconds = time[["user.self"]])
}
