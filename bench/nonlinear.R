# Nonlinear lags and slopes. From the repository's root:
#
#   Rscript bench/nonlinear.R [replicates] [parts]
#
# The default is 10 replicates of each cell, and all the parts:
# first second third chicago tecator linear size. It needs mgcv and gamair.

files <- c("peers", "problems", "problems-shapes", "problems-nonlinear")
for (file in files) source(file.path("bench", paste0(file, ".R")))
library(funkern)

given <- commandArgs(trailingOnly = TRUE)
replicates <- as.integer(c(given, 10)[1])

#' The mean over replicates of some figures, for each row of `cells`
#'
#' @param cells Data frame.
#' @param figures Function from a cell to a named vector.
#' @param times Integer: the replicates.
cell_means <- function(cells, figures, times = replicates) {
  means <- lapply(split(cells, seq_len(nrow(cells))), function(cell) {
    colMeans(do.call(rbind, lapply(seq_len(times), function(replicate) {
      do.call(seed_problem, c("nonlinear", unname(as.list(cell)), replicate))
      figures(cell)
    })))
  })
  cbind(cells, do.call(rbind, means))
}

#' Print the error and time of `te()` over ours, and our coverage
#'
#' @param surfaces Named list of functions.
run_surfaces <- function(surfaces) {
  cells <- cell_means(cells_of(surface = names(surfaces), lags = c("25", "40")), function(cell) {
    problem <- surface_problem(surfaces[[cell$surface]], as.integer(cell$lags))
    time <- system.time(fit <- learn_kernel(
      deaths ~ lagged(temp, problem$at$s, nonlinear = TRUE), problem$data,
      family = poisson
    ))
    ours <- coef_curve(fit, at = problem$at)
    peer <- peer_te(problem)
    error <- function(result) mean((result$estimate - problem$truth)^2)
    c(
      error = log(error(peer) / error(ours)), speed = log(peer$seconds / time[["user.self"]]),
      coverage = mean(ours$lower <= problem$truth & problem$truth <= ours$upper)
    )
  })
  cells <- rbind(cells, data.frame(surface = "all", lags = "", t(colMeans(cells[-(1:2)]))))
  cells[c("error", "speed")] <- exp(cells[c("error", "speed")])
  print(cells, digits = 3, row.names = FALSE)
  cat("Targets: error 1.6, with none below 0.95; speed 5; coverage 0.9\n")
}

#' Print the log of Chicago's relative risk at 90 F against the median, robustly and not
run_chicago <- function() {
  days <- transform(chicago, weekday = factor(seq_along(time) %% 7))
  cells <- cells_of(lags = c("10", "21", "30"), method = c("huber", "tikhonov"))
  print(digits = 3, row.names = FALSE, cell_means(cells, times = 1L, function(cell) {
    lags <- 0:as.integer(cell$lags)
    fit <- learn_kernel(
      death ~ lagged(tmpd, lags, nonlinear = TRUE) + s(time, df = 98) + weekday, days,
      family = quasipoisson, method = cell$method
    )
    unlist(kernel_effect(fit, at = 90)[c("estimate", "se")])
  }))
  cat("Target: the two within one standard error\n")
}

#' Print the error of Tecator's fat on the last 43 samples
run_tecator <- function() {
  test <- tecator_meat[173:215, ]
  for (nonlinear in c(FALSE, TRUE)) {
    fit <- flr(fat ~ fterm(curve_deriv(absorb, 2), nonlinear = nonlinear), tecator_meat[1:172, ])
    predicted <- suppressWarnings(predict(fit, test), classes = "funkern_warning_extrapolation")
    cat("nonlinear =", nonlinear, "RMSE", sqrt(mean((predicted - test$fat)^2)), "\n")
  }
  cat("Target: 0.8\n")
}

#' For a linear truth, a function that fits it, and one that gives a fit's error on new data
#'
#' @param cell A row with the `truth`, a lag shape or a scalar design, and the `noise`.
linear_problem <- function(cell) {
  design <- first_designs[[cell$truth]]
  if (is.null(design)) {
    kernel <- first_shapes[[cell$truth]](0:60)
    memory <- sample(c(0.3, 0.9), 1L)
    draw <- function() data.frame(x = as.double(stats::arima.sim(list(ar = memory), 1000)))
    signal <- function(data) as.double(stats::filter(data$x, kernel, sides = 1L))
    fit <- function(nonlinear) learn_kernel(y ~ lagged(x, 0:60, nonlinear = nonlinear), data)
  } else {
    draw <- function() list(x = curves(design$draw(design$n), design$grid))
    signal <- function(data) design$signal(as.matrix(data$x))
    fit <- function(nonlinear) flr(y ~ fterm(x, nonlinear = nonlinear), data)
  }
  data <- draw()
  new <- draw()
  mean <- signal(data)
  scale <- stats::sd(mean, na.rm = TRUE)
  data$y <- mean + scale / 2 * first_noises[[cell$noise]](mean / scale)
  list(fit = fit, error = function(fit) {
    predicted <- suppressWarnings(predict(fit, new), classes = "funkern_warning_extrapolation")
    mean((predicted - signal(new))^2, na.rm = TRUE)
  })
}

#' Print the nonlinear fit's error over the linear one's, when the truth is linear
run_linear <- function() {
  cells <- cells_of(truth = c(names(first_shapes), names(first_designs)), noise = "normal")
  cells <- cell_means(cells, function(cell) {
    problem <- linear_problem(cell)
    c(ratio = log(problem$error(problem$fit(TRUE)) / problem$error(problem$fit(FALSE))))
  })
  print(round(exp(stats::setNames(cells$ratio, cells$truth)), 2))
  cat("Geometric mean", exp(mean(cells$ratio)), "; target: 2\n")
}

#' Print how often the test of linearity rejects a linear truth at 5%
run_size <- function() {
  truths <- c("decay", "echoes", "cosine", "brownian")
  noises <- c("normal", "t3", "skewed_unequal")
  cells <- cell_means(cells_of(truth = truths, noise = noises), function(cell) {
    p <- anova(suppressWarnings(linear_problem(cell)$fit(TRUE)))$p.value[2L]
    c(rejected = p < 0.05, mean_p = p)
  })
  print(stats::xtabs(rejected ~ truth + noise, cells), digits = 2)
  cat("Of", replicates * nrow(cells), "tests:", colMeans(cells[c("rejected", "mean_p")]), "\n")
}

parts <- list(
  first = function() run_surfaces(first_surfaces),
  second = function() run_surfaces(second_surfaces),
  third = function() run_surfaces(third_surfaces),
  chicago = run_chicago, tecator = run_tecator, linear = run_linear, size = run_size
)
for (name in if (length(given) > 1L) given[-1L] else names(parts)) {
  cat("\n", name, "\n", sep = "")
  parts[[name]]()
}
