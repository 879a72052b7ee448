# The priors on a line, from which the domains build their candidates.

# Cosines run this far past each end of the domain, so that they leave the ends free.
cosine_margin <- 0.25

# The stationary priors of the automatic penalty, on the domain scaled to [0, 1]: the smoothness
# and the range of a Matern covariance, which at infinite smoothness is Gaussian.
stationary_priors <- list(
  "Matern 1/2, range 1" = c(0.5, 1), "Matern 3/2, range 2" = c(1.5, 2),
  "Matern 3/2, range 0.2" = c(1.5, 0.2), "Gaussian, range 0.45" = c(Inf, 0.45),
  "Gaussian, range 0.25" = c(Inf, 0.25), "Gaussian, range 0.15" = c(Inf, 0.15),
  "Gaussian, range 0.09" = c(Inf, 0.09), "Gaussian, range 0.05" = c(Inf, 0.05)
)

# Standard deviations of the coefficients of Chebyshev polynomials.
polynomial_priors <- list(linear = c(1, 1), quadratic = c(1, 1, 0.7), polynomial = 0.3^(0:9))

# The priors that die away mostly repeat the learnt decay, and at even odds would blur it.
decay_odds <- 1 / 32

# The priors that suit any function on a line: stationary ones, polynomials, those that die away
# under each of the named `envelopes`, any `more` sets, and white noise.
line_priors <- function(domain, resolution, envelopes, more = NULL) {
  position <- unit_positions(domain$grid)
  stationary <- cosine_set(position, resolution, stationary_priors)
  polynomials <- .Call(ffi_cosines, acos(2 * position - 1), 10L, NULL, serial_runtime())
  decays <- lapply(names(envelopes), function(label) {
    shape <- list("Matern 3/2" = c(1.5, 0.7))
    replace(cosine_set(position, resolution, shape, envelopes[[label]], label), "odds", decay_odds)
  })
  # On a long grid, white noise too is built from cosines, which spares a large factorisation.
  long <- length(position) > most_white_points
  if (long) stationary$priors$L2 <- rep.int(1, resolution)
  c(
    list(stationary, new_prior_set(polynomials, polynomial_priors)), decays, more,
    if (!long) list(white_set(domain, "L2"))
  )
}

# A grid, scaled to run from 0 to 1.
unit_positions <- function(grid) (grid - grid[1L]) / grid_span(grid)

# Stationary priors of some `shapes`, times an `envelope` if there is one. They are diagonal in a
# cosine basis, so one projection of the data serves them all.
cosine_set <- function(position, resolution, shapes, envelope = NULL, label = NULL) {
  priors <- lapply(shapes, cosine_prior, frequency = cosine_frequencies(resolution))
  if (!is.null(label)) names(priors) <- paste0(names(priors), ", ", label)
  new_prior_set(cosine_basis(position, max(lengths(priors)), envelope), priors)
}

# The first cosines at points from 0 to 1, each times the `envelope`; and their frequencies.
cosine_basis <- function(position, count, envelope = NULL) {
  angle <- pi * (position + cosine_margin) / (1 + 2 * cosine_margin)
  .Call(ffi_cosines, angle, count, envelope, serial_runtime())
}

cosine_frequencies <- function(count) pi * (seq_len(count) - 1) / (1 + 2 * cosine_margin)

# The square root of a Matern spectral density, cut where it vanishes.
cosine_prior <- function(shape, frequency) {
  half <- (frequency * shape[2L])^2 / 2
  density <- if (is.finite(shape[1L])) (1 + half / shape[1L])^(-shape[1L] - 0.5) else exp(-half)
  density[1L] <- 0.5
  sqrt(density[density > 1e-18])
}

# A root of a Matern 1/2 covariance of unit variance, whose range is 0.3 of the grid's.
rough_root <- function(grid, most = 40L) {
  count <- min(2L * length(grid), most)
  density <- 1 / (1 + (0.3 * cosine_frequencies(count))^2)
  scale_columns(cosine_basis(unit_positions(grid), count), sqrt(2 * density / sum(density)))
}

# nolint start: object_name, object_length.
#' @export
rough_prior.default <- function(domain, most = 40L) rough_root(domain$grid, most)
# nolint end

# The cosines for a line's priors: enough for its grid, and at `most` so many.
line_resolution <- function(line, most = Inf) {
  as.integer(min(most, ceiling(length(line$grid) * (1 + 2 * cosine_margin))))
}
