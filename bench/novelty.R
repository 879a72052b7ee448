# The share of held-out spectra that screen_curves() flags, as they are and with a foreign band, and
# the time of a cross-validation beside that of its fits. From the repository's root:
#
#   Rscript bench/novelty.R [replicates] [plums.csv]
#
# A replicate is one random split into five folds; the default is 2. The band is a normal density
# at 70% of the grid, with a standard deviation of 2% of it and a height of 0.004, or ten times
# that. Needs pls, fds, rrcov and ppls.

library(funkern)
source(file.path("bench", "problems-real.R"))
arguments <- commandArgs(trailingOnly = TRUE)
replicates <- as.integer(c(arguments, 2)[1])
names <- c(
  "tecator_fat", "gasoline_octane", "yarn_density", "octane", "cookie_fat", "wheat_moisture"
)
sets <- lapply(first_calibrations[names], function(load) load())
if (length(arguments) > 1) {
  plums <- utils::read.csv(arguments[2])
  sets$plum_brix <- calibration(plums[-(1:2)], plums$Brix)
}

flagged <- function(set, held) {
  fit <- flr(curves(set$x[-held, ]), set$y[-held], method = "tikhonov", lambda = 1)
  band <- 0.02 * dnorm(100 * seq_len(ncol(set$x)) / ncol(set$x), 70, 2)
  heights <- rep(c(0, 1, 10), each = length(held))
  new <- set$x[rep(held, 3), ] + outer(heights, band)
  tapply(screen_curves(fit, new)$outside, heights, mean)
}

set.seed(1)
shares <- t(sapply(sets, function(set) {
  folds <- replicate(replicates, split(sample(length(set$y)), seq_along(set$y) %% 5), FALSE)
  each <- sapply(do.call(c, folds), flagged, set = set)
  setNames(c(dim(set$x), rowMeans(each)), c("rows", "points", "clean", "band", "tenfold"))
}))
print(round(shares, 2))
cat("\nTargets for Tecator: at most 0.10 clean, and at least 0.90 with the band\n")

# The six octane samples with added alcohol are known to be foreign.
alcohol <- c(25, 26, 36:39)
fit <- flr(sets$octane$x[-alcohol, ], sets$octane$y[-alcohol])
foreign <- screen_curves(fit, sets$octane$x[alcohol, ])
cat("Samples with alcohol flagged:", sum(foreign$outside), "\n")

seconds <- function(expr) system.time(expr)[["elapsed"]]
fit <- flr(fat ~ curve_msc(absorb), tecator_meat)
print(c(
  ten_fits = seconds(for (k in 1:10) update(fit)), cross_validate = seconds(cross_validate(fit)),
  screen_curves = seconds(screen_curves(fit, tecator_meat))
))
