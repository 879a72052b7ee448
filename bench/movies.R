# Kernels from movies that a spectral solver made. From the repository's root:
#
#   Rscript bench/movies.R [swarm] [others]
#
# Prints the median and the worst relative L2(rho) error over the seeds, at each level of noise.

library(funkern)
source(file.path("tests", "testthat", "helper-snapshot.R"))

# Each case holds arguments of `solve_movie()`.
swarm <- list(
  kind = "aggregation", kernel = function(s) 4 * s * exp(-6 * s^2), radius = 1.2, shape = c(64, 64),
  times = 0:40 / 20, trajectories = 4, diffusion = 0.02, sizes = function(k) (k <= 8) / k,
  contrast = 0.7, level = 1 / 4, substeps = 2
)
short <- modifyList(swarm, list(times = 0:20 / 20, trajectories = 2, contrast = 0.4))
like <- function(case, ...) modifyList(case, list(...))

sections <- list(
  swarm = list(seeds = 8, noise = c(0, 0.003), cases = list(
    "swarm, mean density 1/4" = swarm, "swarm, unit mass" = like(swarm, level = 1 / 16)
  )),
  # No constant was set on these.
  others = list(seeds = 3, noise = c(0, 0.003, 0.02), cases = list(
    "Morse force, no diffusion" = like(
      short,
      kernel = function(s) (exp(-2 * s) - 2 * exp(-5 * s)) * (1 - s^2), radius = 1, diffusion = 0
    ),
    "a ring of attraction, 60 x 40" = like(
      short,
      kernel = function(s) exp(-30 * (s - 0.6)^2), shape = c(60, 40), period = c(4, 3)
    ),
    "few waves, 128 x 128" = like(
      short,
      shape = c(128, 128), sizes = function(k) exp(-(k / 3)^2), trajectories = 1, substeps = 8
    ),
    "swarm on 32 x 32" = like(short, shape = c(32, 32), sizes = function(k) (k <= 5) / k),
    "swarm by Euler steps" = like(short, euler = TRUE, substeps = 5),
    "swarm, five frames" = like(short, times = 0:4 / 4, trajectories = 4, substeps = 10),
    "dispersal, wiggly kernel" = like(
      short,
      kind = "nonlocal", kernel = function(s) (2 + cos(8 * s)) * (1 - s^2), radius = 1,
      diffusion = 0
    ),
    "repulsion, 32 x 32 x 32" = like(
      short,
      kernel = function(s) -3 * s * (1 - s^2)^2, radius = 1, shape = c(32, 32, 32), period = 3.2,
      diffusion = 0, sizes = function(k) (k <= 5) / k, times = 0:12 / 20, trajectories = 1
    )
  ))
)

# The errors on one movie, with rho from its clean frames.
movie_errors <- function(seed, case, noise) {
  set.seed(seed)
  movie <- do.call(solve_movie, case) # nolint: object_usage.
  make <- list(nonlocal = op_nonlocal, aggregation = op_aggregation)[[case$kind]]
  operator <- make(case$radius, "periodic")
  spectrum <- normal_spectrum(movie$u, operator)
  mass <- spectrum$weights * spectrum$density
  truth <- case$kernel(spectrum$grid)
  vapply(noise, function(noise) {
    pairs <- observe_movie(movie, noise) # nolint: object_usage.
    covariates <- if (case$diffusion > 0) ~diffusion
    fit <- learn_kernel(pairs$u, pairs$f, operator, covariates = covariates, data = pairs)
    sqrt(sum(mass * (coef_curve(fit, level = NULL)$estimate - truth)^2) / sum(mass * truth^2))
  }, 0)
}

chosen <- commandArgs(trailingOnly = TRUE)
for (section in if (length(chosen)) sections[chosen] else sections) {
  cat("\n| Movie |", paste0(100 * section$noise, "% noise |"), "\n")
  for (name in names(section$cases)) {
    errors <- sapply(seq_len(section$seeds), movie_errors, section$cases[[name]], section$noise)
    cells <- sprintf("%.3f (%.3f) |", apply(errors, 1, median), apply(errors, 1, max))
    cat("|", name, "|", cells, "\n")
  }
}
