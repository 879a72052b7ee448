#' Weigh the noise in snapshots against the error of discretising them
#'
#' A central difference has a relative error of w^2 / 6 at w radians per step, so its error is a
#' sixth of the second difference. Beyond one radian the series that says so is no guide.
#'
#' @param pairs List from `time_differences()`.
#' @param order 1 or 2.
#' @return List: the standard deviation `noise` of `u`; the `shortest` wavelength that stands clear
#'   of it, in steps, or 0 if no noise shows; and the mean squares of three errors in `f`:
#'   `noise_error`, `time_error` and `space_error`.
#' @noRd
snapshot_quality <- function(pairs, order) {
  f <- pairs$f
  slope <- pairs$derivative(1L) / pairs$gain[[1L]]
  bend <- pairs$derivative(2L) / pairs$gain[[2L]]
  noise <- snapshot_noise(bend)
  # The scaled differences are w u sqrt(2) and w^2 u / sqrt(6), for w radians per time step. So the
  # ratio of bend * u to slope^2 is 0.2 for a solution, however rough, and 1 or more for noise.
  shows <- 2 * noise * snapshot_noise(pairs$u) > snapshot_noise(slope)^2
  squared_frequency <- min(12 * mean_square(bend) / max(mean_square(slope), 1e-300), 1)
  waves <- clear_waves(pairs$u, noise)
  noise_error <- noise^2 * mean(pairs$gain[[order]]^2)
  # Differences of a noisy f show its noise, so the errors count only as far as f is clean.
  expected <- (waves$frequency^2 / 6)^2 * mean_square(f)
  clean <- if (noise > 0) expected / (expected + noise_error) else 1
  list(
    noise = noise, shortest = if (shows) waves$shortest else 0, noise_error = clean * noise_error,
    time_error = clean * (squared_frequency / 6)^2 * mean_square(f),
    space_error = clean * space_error(f)
  )
}

# The same for the `frames` of a movie on a lattice `axis`, from lines along each axis that is long
# enough to show noise. `rows` are triples, and `record` has the times. Steps are the finest.
movie_quality <- function(frames, axis, rows, record) {
  long <- which(axis$shape >= min(8L, max(axis$shape)))
  used <- unique(unlist(rows))
  each <- vapply(long, function(k) {
    lines <- axis_lines(axis$shape, k, 16L)
    values <- line_snapshots(snapshot_matrix(lapply(frames[used], `[`, c(lines))), nrow(lines))
    starts <- length(used) * (seq_len(ncol(lines)) - 1L)
    triples <- lapply(rows, function(own) c(outer(match(own, used), starts, `+`)))
    at <- rep.int(record$at[used], ncol(lines))
    unlist(snapshot_quality(time_differences(values, at, triples, record$order), record$order))
  }, numeric(5L))
  shortest <- each["shortest", ] * axis$steps[long] / axis$step
  # Along an axis where the field is rough, it passes for noise, or hides it.
  list(
    noise = min(each["noise", ]), shortest = min(shortest[shortest > 0], max(shortest)),
    noise_error = min(each["noise_error", ]), time_error = mean(each["time_error", ]),
    space_error = sum(each["space_error", ])
  )
}

# The mean square of the known values, or 0 if there are none.
mean_square <- function(x) sum(x^2, na.rm = TRUE) / max(sum(!is.na(x)), 1)

# The mean square error of a central difference along x that gives the rows of `f`.
space_error <- function(f) mean_square(diff(t(f), differences = 2L) / 6)

#' The standard deviation of the noise in snapshots
#'
#' Noise is rough both in time and in space, and a solution is smooth in at least one of them.
#' So take sixth differences along x of differences in time, at every third point: the nearer ones
#' would say much the same.
#'
#' @param contrast Matrix of differences in time, scaled to keep white noise's variance.
#' @noRd
snapshot_noise <- function(contrast) {
  first <- 3L * seq_len(max(ncol(contrast) - 4L, 0L) %/% 3L) - 2L
  rough <- 0
  for (k in 0:6) rough <- rough + (-1)^k * choose(6, k) * contrast[, first + k]
  noise <- median(abs(rough), na.rm = TRUE) / (qnorm(0.75) * sqrt(choose(12, 6)))
  if (is.na(noise)) 0 else noise
}

#' Describe the waves in some curves that stand clear of the noise
#'
#' @param values Matrix with a row per curve.
#' @param noise Number: the noise's standard deviation.
#' @return List: the `shortest` wavelength in steps, and the root mean square `frequency` of the
#'   curves' slopes in radians per step.
#' @noRd
clear_waves <- function(values, noise) {
  power <- mean_periodogram(values)
  clear <- which(power > 20 * noise^2)
  frequency <- 2 * pi * clear / ncol(values)
  slope <- power[clear] * frequency^2
  list(
    shortest = ncol(values) / (max(clear, 0) + 1),
    frequency = if (length(clear) > 0L) sqrt(sum(slope * frequency^2) / sum(slope)) else 0
  )
}

#' The periodogram above frequency 0, scaled so that white noise gives its variance
#'
#' A Hann taper keeps the ends of a curve that is not periodic from leaking to high frequencies.
#'
#' @param values Matrix with a row per curve. Gaps are bridged by straight lines.
#' @noRd
mean_periodogram <- function(values) {
  n <- ncol(values)
  values <- bridge_gaps(t(values[rowSums(!is.na(values)) > 1L, , drop = FALSE]))
  taper <- sin(pi * (seq_len(n) - 0.5) / n)^2
  waves <- mvfft(taper * sweep(values, 2L, colMeans(values)))
  rowMeans(Mod(waves)^2)[1L + seq_len(n %/% 2L)] / sum(taper^2)
}
