# What screening catches, what it takes by mistake, and what it costs. From the repository's root:
#
#   Rscript bench/screening.R [section ...]
#
# The sections are responses, inputs, terms, slips, alarms, tails, real, time, and fresh, whose
# problems set none of the constants. Needs airGRdatasets, and the packages of problems-real.R.

library(funkern)
for (file in c("peers", "problems", "problems-real", "problems-fresh", "battery")) {
  source(file.path("bench", paste0(file, ".R")))
}

# A fit, and whether it `warned` that it set something aside.
watch <- function(fit) {
  warned <- FALSE
  withCallingHandlers(suppressMessages(fit), funkern_warning_screen = function(warning) {
    warned <<- TRUE
    invokeRestart("muffleWarning")
  })
  list(fit = fit, warned = warned)
}

# A problem has an input `x`, a response `y` and its `noise`, and can `fit` others and tell a fit's
# squared `error`.
regression <- function(design, noise, n = design$n) {
  p <- scalar_problem(design, noise, n)
  list(
    x = p$x, y = p$y, noise = p$y - 2 - design$signal(p$x),
    fit = function(x, y) flr(curves(x, p$grid), y),
    error = function(fit) mean((suppressWarnings(predict(fit, curves(p$new, p$grid))) - p$truth)^2)
  )
}

series <- function(kernel, noise, n, input = function(n) stats::arima.sim(list(ar = 0.7), n)) {
  u <- as.double(input(n))
  truth <- kernel(0:29 / 29)
  signal <- as.double(stats::filter(u, truth, sides = 1))
  e <- 0.4 * stats::sd(signal, na.rm = TRUE) * noise(numeric(n), NULL)
  list(
    x = u, y = 2 + signal + e, noise = e,
    fit = function(x, y) learn_kernel(x, y, op_lag(0:29), max_gap = 0),
    error = function(fit) sum((coef(fit) - c(2, truth))^2)
  )
}

# Channels by 12 lags, with a `grid` if they are curves.
channels <- function(noise, count, grid = NULL, draw = stats::rnorm, n = 800) {
  x <- matrix(stats::filter(matrix(draw(n * count), n), 0.5, "recursive"), n)
  truth <- outer(stats::dgamma(1:12, 3), sin(4 * seq_len(count) / count))
  lagged_sum <- function(k) stats::filter(x[, k], truth[, k], sides = 1)
  signal <- rowSums(vapply(seq_len(count), lagged_sum, numeric(n)))
  y <- signal + 0.4 * stats::sd(signal, na.rm = TRUE) * noise(numeric(n), NULL)
  list(
    x = x, y = y, error = function(fit) sum((coef_curve(fit)$estimate - truth)^2),
    fit = function(x, y) {
      if (!is.null(grid)) x <- curves(x, grid)
      learn_kernel(y ~ lagged(x, 0:11), list(y = y, x = x), max_gap = 0)
    }
  )
}

images <- function(noise, size, draw = stats::rnorm, n = 150) {
  x <- array(draw(n * size^2), c(n, size, size))
  truth <- outer(sin(3 * seq_len(size) / size), cos(3 * seq_len(size) / size))
  signal <- drop(matrix(x, n) %*% c(truth))
  list(
    x = x, y = signal + 0.4 * stats::sd(signal) * noise(numeric(n), NULL),
    fit = function(x, y) flr(y ~ fterm(x, integral = "sum")),
    error = function(fit) sum((coef_curve(fit, level = NULL)$estimate - truth)^2)
  )
}

smooth <- function(noise, effect, draw = function(n) stats::rnorm(n, 20, 8), n = 300) {
  x <- draw(n)
  new <- data.frame(x = stats::quantile(x, 1:49 / 50))
  list(
    x = x, y = effect(x) + 0.4 * stats::sd(effect(x)) * noise(numeric(n), NULL),
    fit = function(x, y) flr(y ~ s(x)),
    error = function(fit) mean((predict(fit, new) - effect(new$x))^2)
  )
}

# Print the mean of `score(cell)` over replicates, for each cell and over all.
report <- function(title, cells, replicates, score, show = identity) {
  means <- t(vapply(seq_len(nrow(cells)), function(i) {
    rowMeans(vapply(seq_len(replicates), function(replicate) {
      seed_problem(title, unlist(cells[i, ]), replicate)
      score(cells[i, ])
    }, c(log_ratio = 0, warned = 0)))
  }, c(log_ratio = 0, warned = 0)))
  table <- cbind(cells, ratio = exp(means[, 1]), warned = means[, 2])
  cat("\n", title, ": ", nrow(cells) * replicates, " fits\n", sep = "")
  print(show(table), digits = 3, row.names = FALSE)
  cat(sprintf(
    "All: ratio %.3f, worst %.3f; warned in %.2f%%\n",
    exp(mean(means[, 1])), max(table$ratio), 100 * mean(means[, 2])
  ))
}

# The error of the fit to spoilt data, over that of the fit in which they are missing.
against_clean <- function(p, x, y, clean_x = p$x, clean_y = p$y) {
  dirty <- watch(p$fit(x, y))
  c(log(p$error(dirty$fit) / p$error(watch(p$fit(clean_x, clean_y))$fit)), dirty$warned)
}

# Errors in the response, as multiples of 20 times the largest clean residual.
shifts <- list(
  one_side = function(k) rep(1, k), both_sides = function(k) rep_len(c(1, -1), k),
  spread = function(k) -10^stats::runif(k, 0, 3)
)

gross_responses <- function(title, problems, replicates) {
  cells <- cells_of(problem = names(problems), rows = c("4", "3%", "10%"), shift = names(shifts))
  report(title, cells, replicates, function(cell) {
    p <- problems[[cell$problem]]()
    known <- which(!is.na(p$y))
    count <- max(4, round(length(known) * c("4" = 0, "3%" = 0.03, "10%" = 0.1)[[cell$rows]]))
    rows <- sample(known, count)
    y <- replace(p$y, rows, p$y[rows] + 20 * max(abs(p$noise)) * shifts[[cell$shift]](count))
    against_clean(p, p$x, y, clean_y = replace(p$y, rows, NA))
  }, function(table) utils::head(table[order(-table$ratio), ], 5))
}

# Errors in a matrix of curves.
faults <- list(
  code = function(x) replace(x, cbind(seq_len(nrow(x)), sample(ncol(x), nrow(x), TRUE)), -999),
  same_cell = function(x) replace(x, col(x) == sample(ncol(x), 1), 9999),
  stuck = function(x) replace(x, col(x) > ncol(x) / 2, 99),
  times_10 = function(x) 10 * x, times_1000 = function(x) 1000 * x,
  kelvin = function(x) x + 273
)

gross_inputs <- function(title, problems, replicates) {
  cells <- cells_of(problem = names(problems), rows = c("1", "8"), fault = names(faults))
  report(title, cells, replicates, function(cell) {
    p <- problems[[cell$problem]]()
    rows <- sample(which(!is.na(p$y)), as.integer(cell$rows))
    x <- p$x
    if (is.matrix(x)) {
      x[rows, ] <- faults[[cell$fault]](x[rows, , drop = FALSE])
      return(against_clean(p, x, p$y, clean_y = replace(p$y, rows, NA)))
    }
    if (cell$fault == "stuck") rows <- min(rows, length(x) - 40) + 0:(5 * length(rows))
    x[rows] <- faults[[cell$fault]](cbind(x[rows]))
    against_clean(p, x, p$y, clean_x = replace(p$x, rows, NA))
  }, function(table) utils::head(table[order(-table$ratio), ], 8))
}

# Errors in single cells of an input of any shape.
cell_faults <- list(
  "-999" = function(x) -999, "9999" = function(x) 9999, times_10 = function(x) 10 * x
)

gross_cells <- function(title, problems, counts, faults, replicates) {
  cells <- cells_of(problem = names(problems), cells = counts, fault = faults)
  report(title, cells, replicates, function(cell) {
    p <- problems[[cell$problem]](clean_noises$normal)
    at <- sample(length(p$x), as.integer(cell$cells))
    x <- replace(p$x, at, cell_faults[[cell$fault]](p$x[at]))
    # A missing value in a series costs many outputs, so the fit without the faults is the mark.
    against_clean(p, x, p$y)
  })
}

false_alarms <- function(title, problems, noises, replicates) {
  cells <- cells_of(problem = names(problems), noise = names(noises))
  report(title, cells, replicates, function(cell) {
    p <- problems[[cell$problem]](noises[[cell$noise]])
    c(0, watch(p$fit(p$x, p$y))$warned)
  }, function(table) table[table$warned > 0, c("problem", "noise", "warned")])
}

clean_noises <- c(
  first_noises[c("normal", "lognormal")], second_noises[c("t2", "pareto")],
  list(pareto1.2 = function(m, x) stats::runif(length(m))^(-1 / 1.2) - 6)
)

# A design whose curves have true extremes: each is scaled by a draw with a heavy tail.
stormy <- function(design, df) {
  replace(design, "draw", list(function(n) design$draw(n) * stats::rt(n, df)))
}

tried <- list(
  small = function(noise = clean_noises$normal) regression(first_designs$brownian, noise, 40),
  bumps = function(noise = clean_noises$t2) regression(first_designs$bumps, noise),
  cosine = function(noise = clean_noises$lognormal) regression(first_designs$cosine, noise),
  series = function(noise = clean_noises$normal) series(operator_kernels$decay, noise, 1000)
)
tried_storms <- list(
  stormy = function(noise) regression(stormy(first_designs$steps, 2), noise, 150),
  rain = function(noise) {
    showers <- function(n) stats::rlnorm(n, 0, 1.5) * (stats::runif(n) < 0.4)
    series(operator_kernels$decay, noise, 500, showers)
  }
)

other_terms <- list(
  channels = function(noise) channels(noise, 4),
  bands = function(noise) channels(noise, 100, 1:100, n = 300),
  images = function(noise) images(noise, 10),
  smooth = function(noise) smooth(noise, function(x) sin(x / 4))
)
slipping <- list(
  red = tried$series,
  white = function(noise) series(operator_kernels$decay, noise, 1000, stats::rnorm),
  seasonal = function(noise) {
    warmth <- function(n) 8 + 7 * sin(seq_len(n) / 58) + stats::arima.sim(list(ar = 0.7), n)
    series(fresh_kernels$hump, noise, 1500, warmth)
  },
  skewed = function(noise) series(fresh_kernels$swing, noise, 2000, stats::rexp),
  rain = function(noise) {
    showers <- function(n) stats::rexp(n) * (stats::runif(n) < 0.5)
    series(operator_kernels$decay, noise, 2000, showers)
  },
  channels = other_terms$channels
)
true_tails <- list(
  channels = function(noise) channels(noise, 4, draw = function(n) stats::rt(n, 2), n = 400),
  images = function(noise) images(noise, 6, function(n) stats::rt(n, 1.5)),
  logarithm = function(noise) smooth(noise, log, function(n) stats::rlnorm(n, 0, 2), 150),
  saturating = function(noise) smooth(noise, atan, function(n) stats::rt(n, 1.5), 150),
  doses = function(noise) smooth(noise, log1p, function(n) rep_len(c(0:4, 10, 200), n), 70)
)

fresh <- c(
  lapply(fresh_designs, function(design) {
    function(noise = fresh_noises$exponential) regression(design, noise, min(design$n, 600))
  }),
  list(swing = function(noise = fresh_noises$laplace) {
    series(fresh_kernels$swing, noise, 2000, stats::rexp)
  })
)
fresh_slipping <- list(
  persistent = function(noise) {
    series(fresh_kernels$swing, fresh_noises$laplace, 1200, function(n) cumsum(stats::rnorm(n)))
  },
  counts = function(noise) series(fresh_kernels$hump, noise, 800, function(n) stats::rpois(n, 3)),
  ozone = function(noise) {
    level <- function(n) exp(0.4 * stats::arima.sim(list(ar = 0.6), n))
    series(operator_kernels$sine, fresh_noises$exponential, 3000, level)
  }
)
fresh_storms <- list(
  stormy = function(noise) regression(stormy(second_designs$decay, 1.5), noise, 80),
  bursts = function(noise) series(fresh_kernels$hump, noise, 300, function(n) stats::rt(n, 1.5))
)

real_data <- function() {
  items <- utils::data(package = "airGRdatasets")$results[, "Item"]
  sites <- stats::setNames(nm = grep("^[A-Z][0-9]{9}$", items, value = TRUE))
  rivers <- lapply(sites, function(site) package_data(site, "airGRdatasets")$TS)
  flagged <- function(days) {
    names(Filter(function(river) {
      known <- sum(!is.na(river$Qmmd[days])) > 300
      known && watch(learn_kernel(river$Ptot[days], river$Qmmd[days], op_lag(0:60)))$warned
    }, rivers))
  }
  cat("\nOf", length(rivers), "rivers, with rows set aside:", flagged(TRUE), "\n")
  pieces <- unlist(lapply(0:9, function(k) flagged(730 * k + 1:730)))
  cat("Of their ten stretches of two years:", pieces, "\n")
  for (name in c("fat", "protein", "water")) {
    real_sets[[paste0("tecator_", name)]] <- local({
      set <- real_set(tecator_meat$absorb, tecator_meat[[name]], c(850, 1050))
      function() set
    })
  }
  for (name in names(real_sets)) {
    set <- tryCatch(real_sets[[name]](), error = function(error) NULL)
    said <- if (is.null(set)) "not available" else watch(flr(curves(set$x, set$grid), set$y))$warned
    cat(name, ":", said, "\n")
  }
}

# The least processor time of fits with nothing to set aside, over that with `screen = FALSE`.
timings <- function() {
  seed_problem("timings")
  p <- lapply(c(200, 20000), function(n) scalar_problem(first_designs$bumps, clean_noises$t2, n))
  long <- series(operator_kernels$decay, clean_noises$normal, 5e5)
  table <- data.frame(y = p[[2]]$y, x = I(p[[2]]$x))
  pieces <- chunks(split(table, seq_len(nrow(table)) %% 4))
  fits <- list(
    "200 curves" = function(screen) for (i in 1:20) flr(p[[1]]$x, p[[1]]$y, screen = screen),
    "20,000 curves" = function(screen) flr(p[[2]]$x, p[[2]]$y, screen = screen),
    "the same in chunks" = function(screen) flr(y ~ fterm(x), pieces, screen = screen),
    "the Odet" = function(on) learn_kernel(odet$rain, odet$flow, op_lag(0:120), screen = on),
    "500,000 steps" = function(screen) learn_kernel(long$x, long$y, op_lag(0:29), screen = screen)
  )
  cat("\n")
  for (name in names(fits)) {
    seconds <- function(on) sum(system.time(fits[[name]](on))[1:2])
    times <- replicate(5, c(seconds(TRUE), seconds(FALSE)))
    cat(sprintf("%s: %.2f times\n", name, min(times[1, ]) / min(times[2, ])))
  }
}

sections <- list(
  responses = function() gross_responses("Gross responses", tried, 8),
  inputs = function() gross_inputs("Gross inputs", tried, 6),
  alarms = function() false_alarms("Clean data", c(tried, tried_storms), clean_noises, 50),
  terms = function() gross_cells("Codes", other_terms, c("1", "8"), c("-999", "9999"), 3),
  slips = function() gross_cells("Slipped decimals", slipping, c("8", "40"), "times_10", 8),
  tails = function() false_alarms("True tails", true_tails, clean_noises[1:3], 30),
  real = real_data, time = timings,
  fresh = function() {
    gross_responses("Fresh gross responses", fresh, 6)
    gross_inputs("Fresh gross inputs", fresh, 5)
    gross_cells("Fresh slipped decimals", fresh_slipping, c("5", "25"), "times_10", 5)
    false_alarms("Fresh clean data", c(fresh, fresh_storms), clean_noises, 30)
  }
)
wanted <- commandArgs(trailingOnly = TRUE)
for (section in if (length(wanted)) wanted else names(sections)) sections[[section]]()
