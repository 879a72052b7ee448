# Times each kind of term and family through each step of an analysis, beside mgcv. From the
# repository's root, with nothing else running:
#
#   OPENBLAS_NUM_THREADS=1 Rscript bench/everywhere.R [pattern] [--alone]
#
# `pattern` picks kinds by name, and `--alone` leaves the peer out. Times are in milliseconds. The
# peer is the faster of `gam` by REML and the discrete `bam`; it is not run at the largest size,
# nor with a random curve for each of many levels, where it takes many minutes.

library(funkern)
options(width = 130)
grDevices::pdf(NULL)
arguments <- commandArgs(trailingOnly = TRUE)
sizes <- c(300, 3000, 30000)

random_curves <- function(n, points) {
  t(stats::filter(matrix(rnorm(n * points), points), 0.85, "recursive")) / sqrt(points)
}

# Every variable of every kind. Those in capitals are the peer's matrices.
make_data <- function(n, kind) {
  d <- data.frame(z = rnorm(n), t = runif(n), g = gl(3, 1, n), id = gl(n / 15, 15))
  d$x <- random_curves(n, 48)
  d$u <- as.double(arima.sim(list(ar = 0.6), n))
  d$U <- embed(c(numeric(23), d$u), 24)
  d$channels <- cbind(d$u, matrix(rnorm(5 * n), n))
  of_curves <- !startsWith(kind$ours, "y ~ lagged")
  signal <- if (of_curves) d$x %*% cos(1:48 / 6) else tanh(d$U) %*% dgamma(0:23, 3, 0.5)
  signal <- drop(signal / sd(signal)) + sin(5 * d$t) / 2 + rnorm(n / 15, sd = 0.4)[d$id]
  d$y <- switch(kind$family,
    gaussian = signal + rt(n, 4) / 2, binomial = rbinom(n, 1, plogis(signal)),
    Gamma = rgamma(n, 6, 6 * exp(-signal / 2)), rnbinom(n, 8, mu = exp(1 + signal / 2))
  )
  d$image <- as_fields(array(d$x, c(n, 8, 6)))
  d$curve <- curves(outer(signal, sin(1:16 / 5)) + random_curves(n, 16))
  d$several <- cbind(a = d$y, b = d$y + d$z, c = d$y - d$t)
  d[c("S", "L")] <- list(col(d$x), col(d$U))
  d[c("ROW", "COL")] <- list((d$S - 1) %% 8, (d$S - 1) %/% 8)
  d[c("xz", "x1", "x2", "x3")] <- lapply(list(d$z, d$g == 1, d$g == 2, d$g == 3), `*`, d$x)
  d[c("U1", "U2", "U3")] <- lapply(1:3, function(k) d$U * (d$g == k))
  d$C <- do.call(cbind, lapply(1:6, function(k) embed(c(numeric(23), d$channels[, k]), 24)))
  d[c("CL", "CC")] <- list((col(d$C) - 1) %% 24, (col(d$C) - 1) %/% 24)
  d
}

# The peer sees a response of curves as a row for each point.
by_points <- function(d) {
  long <- d[rep(seq_len(nrow(d)), 16), c("x", "S", "id")]
  long$y <- c(as.matrix(d$curve))
  long$at <- rep(1:16, each = nrow(d))
  long$AT <- 0 * long$S + long$at
  long
}

slope <- "s(S, by = x, k = 30)"
lags <- "s(L, by = U, k = 20)"
surface <- "s(at) + te(S, AT, by = x, k = 10)"
kind <- function(ours, peer, family = "gaussian") list(ours = ours, peer = peer, family = family)
kinds <- list(
  slope = kind("y ~ x", slope), matrix = kind("matrix", slope),
  by_factor = kind("y ~ fterm(x, by = g)", paste0("s(S, by = x", 1:3, ", k = 20)")),
  by_number = kind("y ~ x + x:z", c(slope, "s(S, by = xz, k = 30)")),
  nonlinear = kind("y ~ fterm(x, nonlinear = TRUE)", "te(S, x, k = 10)"),
  image = kind("y ~ image", "te(ROW, COL, by = x, k = c(8, 6))"),
  smooth = kind("y ~ x + s(t)", c(slope, "s(t, k = 30)")),
  smooth_by = kind("y ~ x + g + s(t, by = g)", c(slope, "g + s(t, by = g, k = 20)")),
  intercepts = kind("y ~ x + (1 | id)", c(slope, "s(id, bs = 're')")),
  slopes = kind("y ~ x + (z | id)", c(slope, "s(id, bs = 're') + s(z, id, bs = 're')")),
  several = kind("several ~ x", slope),
  binomial = kind("y ~ x", slope, "binomial"), poisson = kind("y ~ x", slope, "poisson"),
  quasipoisson = kind("y ~ x", slope, "quasipoisson"), negbin = kind("y ~ x", slope, "negbin"),
  gamma = kind("y ~ x", slope, "Gamma"),
  lags = kind("y ~ lagged(u, 0:23)", lags),
  lags_by = kind("y ~ lagged(u, 0:23, by = g)", paste0("s(L, by = U", 1:3, ", k = 20)")),
  lags_counts = kind("y ~ lagged(u, 0:23) + s(t)", c(lags, "s(t, k = 30)"), "quasipoisson"),
  lags_nonlinear = kind("y ~ lagged(u, 0:23, nonlinear = TRUE)", "te(L, U, k = 10)", "poisson"),
  channels = kind("y ~ lagged(channels, 0:23)", "te(CL, CC, by = C, k = c(10, 6))"),
  curves = kind("curve ~ x", surface),
  curves_random = kind("curve ~ x + (1 | id)", c(surface, "s(at, id, bs = 'fs', k = 4)"))
)

# A call's value and its milliseconds: the least of a few runs, if it is quick.
clock <- function(call) {
  times <- NULL
  while (length(times) < 5 && sum(times) < c(0.15, 1)[1 + (length(times) < 2)]) {
    started <- Sys.time()
    value <- suppressMessages(suppressWarnings(call()))
    times <- c(times, as.double(Sys.time() - started, units = "secs"))
  }
  list(value = value, ms = 1000 * min(times))
}

step_times <- function(steps) vapply(steps, function(step) clock(step)$ms, 0)

our_times <- function(kind, d) {
  family <- if (kind$family == "Gamma") Gamma("log") else kind$family
  front <- if (grepl("lagged", kind$ours)) learn_kernel else flr
  matrix <- kind$ours == "matrix"
  made <- clock(function() {
    if (matrix) flr(d$x, d$y) else front(as.formula(kind$ours), data = d, family = family)
  })
  fit <- made$value
  fits <- if (inherits(fit, "funkern_fits")) fit else list(fit)
  new <- if (matrix) d$x else d
  c(fit = made$ms, step_times(list(
    predict = function() predict(fit, new),
    intervals = function() predict(fit, new, interval = "confidence"),
    bands = function() lapply(fits, coef_curve), summary = function() summary(fit),
    plot = function() plot(fit)
  )))
}

# The peer's plot computes its bands, so they are not timed apart.
peer_times <- function(kind, d) {
  family <- switch(kind$family, negbin = mgcv::nb(), Gamma = Gamma("log"), get(kind$family)())
  if (startsWith(kind$ours, "curve")) d <- by_points(d)
  formula <- reformulate(kind$peer, "y")
  made <- clock(function() mgcv::bam(formula, family, d, discrete = TRUE))
  # `gam` takes minutes over many rows or levels, and is then the slower anyway.
  if (nrow(d) < 1000) {
    other <- clock(function() mgcv::gam(formula, family, d, method = "REML"))
    if (other$ms < made$ms) made <- other
  }
  fit <- made$value
  (if (startsWith(kind$ours, "several")) 3 else 1) * c(fit = made$ms, step_times(list(
    predict = function() predict(fit, d), intervals = function() predict(fit, d, se.fit = TRUE),
    summary = function() summary(fit, re.test = FALSE), plot = function() plot(fit)
  )))
}

chosen <- grep(c(setdiff(arguments, "--alone"), "")[1], names(kinds), value = TRUE)
cat(sprintf("%-15s", "kind"), sprintf("%9s", c(
  "rows", "fit", "predict", "intervals", "bands", "summary", "plot", "peer/fit", "peer/all"
)), "\n")
for (name in chosen) {
  for (n in sizes) {
    set.seed(n)
    d <- make_data(n, kinds[[name]])
    ours <- our_times(kinds[[name]], d)
    largest <- sizes[if (name == "curves_random") 1 else 2]
    raced <- n <= largest && !"--alone" %in% arguments
    peer <- if (raced) peer_times(kinds[[name]], d) else c(fit = NA)
    ratios <- c(peer[["fit"]] / ours[["fit"]], sum(peer) / sum(ours))
    cat(sprintf("%-15s", name), sprintf("%9g", c(n, signif(c(ours, ratios), 2))), "\n")
  }
}
