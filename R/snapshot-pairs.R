#' Inputs and outputs from snapshots of an evolving field
#'
#' Pairs each snapshot of a line, or each frame of a movie in two or three dimensions, with the
#' field's time derivative, so that [learn_kernel()] can estimate the kernel of \eqn{\partial_t u =
#' R_\phi[u]}{du/dt = R[u]} or, with `order = 2`, of \eqn{\partial_t^2 u = R_\phi[u]}{d2u/dt2 =
#' R[u]}.
#'
#' The derivative is that of the parabola through a snapshot and its two neighbours. For even times
#' this is the central difference, \eqn{(u_{n+1} - u_{n-1}) / (2 \Delta t)} or
#' \eqn{(u_{n+1} - 2 u_n + u_{n-1}) / \Delta t^2}. Differences never cross trajectories, so each
#' loses its first and last snapshot.
#'
#' The outputs carry the times and an estimate of the noise in the snapshots, so pass them on as
#' they are, with the inputs unchanged. Both may be selected by `[`. Then [learn_kernel()] treats
#' them in one of two ways.
#'
#' * Where noise shows, and on a line is the larger error, it filters the noise out of `u`, and out
#'   of covariates and offsets made from `u`, so the fitted values are those of the filtered field.
#'   It weighs the pairs down towards each trajectory's ends, so that the noise of the differences
#'   cancels over time. And it sets `smooth` to \eqn{0.6 \sqrt{2p + 1}}{0.6 sqrt(2p + 1)} times the
#'   shortest wavelength that stands clear of the noise, where \eqn{p} counts the equation's
#'   derivatives in space: 2 with a covariate or offset that varies in space, else 1 for
#'   [op_aggregation()], else 0. `smooth = 0` turns all of this off.
#' * For clean ones it sets `smooth = 0`. But a movie with \eqn{p > 0}, clean or not, gets at least
#'   5.3 cells, since differences fail on the shortest waves of its grid.
#'
#' Either way it allows for the leading errors of the finite differences, and keeps the tuning from
#' fitting what is left of them. A fixed `lambda` or `ncomp` fits the outputs as they are.
#'
#' Confidence bands for such fits are cautious: in simulations, several times as wide as the error.
#' Fits in [chunks()] get only the width and a rough allowance in the tuning.
#'
#' A known term of the equation goes in its `offset`, and a term with an unknown
#' coefficient, such as diffusion, in its `covariates`. Make them from the `u` that is returned.
#'
#' @param u Matrix with a row per snapshot, [curves()], or another functional class. For a movie,
#'   [fields][as_fields()] on even axes, a list of frames, or an array with the frame first. `NA`
#'   cells are masked.
#' @param times Numbers, dates or date-times, one per snapshot, rising within each trajectory. They
#'   may be uneven, and may be text or digits as for `time` in [learn_kernel()]. Dates count in
#'   days, date-times in seconds, and a `difftime` in its own units.
#' @param order 1 or 2: the order of the time derivative.
#' @param groups Vector: the trajectory of each snapshot. `NULL` means that there is one.
#' @param screen Flag: replace a movie's hot pixels, with a warning? These are cells that jump in
#'   one frame by five times the change of their neighbours, and of 99% of the frame. They get the
#'   value that the adjacent frames and cells imply.
#' @return A list with an element per inner snapshot in each of: the inputs `u` and the outputs `f`,
#'   as curves or fields; their `times`; and their `groups`, which is `NULL` if none were given.
#' @examples
#' # Waves that decay under a nonlocal operator with kernel 1 on [0, 1]
#' x <- seq(0, 2 * pi, length.out = 65)[-65]
#' times <- seq(0, 0.5, by = 0.02)
#' k <- 1:12
#' u <- exp(outer(times, 2 * sin(k) / k - 2)) %*% (sin(outer(k, x) + k^2) / k)
#' pairs <- snapshot_pairs(curves(u, x), times)
#' learn_kernel(pairs$u, pairs$f, op_nonlocal(1, boundary = "periodic"))
#'
#' # A movie of waves under the kernel 1 - s^2 on a disc of radius 1
#' k <- expand.grid(a = 1:8, b = -7:8)
#' size <- sqrt(k$a^2 + k$b^2)
#' waves <- sin(outer(k$a, rep(x, 64)) + outer(k$b, rep(x, each = 64)) + size^3) / size
#' u <- exp(outer(times, 4 * pi * besselJ(size, 2) / size^2 - pi / 2)) %*% waves
#' pairs <- snapshot_pairs(as_fields(array(u, c(26, 64, 64)), list(x, x)), times)
#' plot(learn_kernel(pairs$u, pairs$f, op_nonlocal(1, boundary = "periodic")))
#' @export
snapshot_pairs <- function(u, times, order = 1, groups = NULL, screen = TRUE) {
  check_required(u, times)
  u <- read_snapshots(u)
  order <- check_number(order, "order", 1, 2, whole = TRUE)
  times <- calendar_digits(read_time(times, "times"))
  rows <- snapshot_triples(times, groups, length(u))
  at <- as.double(times)
  record <- list(
    sources = do.call(cbind, rows), at = at, order = order,
    trajectory = (code_labels(groups, length(u), "groups") %||% rep(1L, length(u)))[rows$now]
  )
  screen <- check_flag(screen, "screen")
  pairs <- if (is_fields(u)) field_pairs(u, rows, record, screen) else curve_pairs(u, rows, record)
  c(pairs, list(groups = groups[rows$now], times = times[rows$now]))
}

# Snapshots as curves or fields.
read_snapshots <- function(u) {
  if (holds_fields(u) || is.list(u) && !is.object(u) && any(vapply(u, is_grid_array, NA))) {
    return(read_fields(u, NULL, "u"))
  }
  if (is.matrix(u) && !is.object(u)) matrix_curves(u, NULL, "u") else as_curves(u)
}

# A matrix of one or two columns in a list is a curve's points and values.
is_grid_array <- function(x) is.array(x) && length(dim(x)) > 1L && all(dim(x) > 2L)

# The inputs `u` and outputs `f` at some `rows` from `snapshot_triples()`. The outputs are marked
# with the snapshots' quality, and with the `record` of the pairs.
curve_pairs <- function(u, rows, record) {
  values <- curve_values(u, "u")
  pairs <- time_differences(values, record$at, rows, record$order)
  some <- time_differences(values, record$at, some_triples(rows, 50L), record$order)
  about <- marked <- curve_about(u)
  marked$snapshots <- snapshot_quality(some, record$order)
  marked$snapshots$pairs <- c(list(key = snapshot_keys(pairs$u)), record)
  names <- names(u)[rows$now]
  list(
    u = new_curves(pairs$u, curve_grid(u), about, names),
    f = new_curves(pairs$f, curve_grid(u), marked, names)
  )
}

# A frame at a time, so that a movie is copied only once.
field_pairs <- function(u, rows, record, screen) {
  axis <- field_lattice(field_axes(u), "u")
  if (screen) u <- without_flashes(u, rows, record$at)
  turned <- field_signal(u, axis, "u")$values
  frames <- field_arrays(u)
  f <- Map(function(now, before, after) {
    own <- c(before, now, after)
    triple <- list(before = 1L, now = 2L, after = 3L)
    one <- time_differences(snapshot_matrix(frames[own]), record$at[own], triple, record$order)
    array(one$f, axis$shape)
  }, rows$now, rows$before, rows$after)
  f <- new_fields(setNames(f, names(u)[rows$now]), axis$axes)
  quality <- movie_quality(frames, axis, some_triples(rows, 25L), record)
  quality$pairs <- c(list(key = snapshot_keys(turned[rows$now])), record)
  list(u = u[rows$now], f = `attr<-`(f, "snapshots", quality))
}

# A few snapshots are enough for a scale and a spectrum.
some_triples <- function(rows, most) {
  lapply(rows, `[`, unique(round(seq(1, length(rows$now), length.out = most))))
}

#' Difference snapshots in time
#'
#' @param values Matrix with a row per snapshot.
#' @param at Double vector: their times.
#' @param rows List from `snapshot_triples()`.
#' @param order 1 or 2.
#' @return List: the inner snapshots `u`; the derivative `f`; the function `derivative` of the
#'   order; and for each order the `gain` by which it multiplies the size of white noise.
#' @noRd
time_differences <- function(values, at, rows, order) {
  weights <- difference_weights(at[rows$now] - at[rows$before], at[rows$after] - at[rows$now])
  u <- unname(values[rows$now, , drop = FALSE])
  # Differences first, so that a large constant in the field cancels exactly.
  back <- unname(values[rows$before, , drop = FALSE]) - u
  forth <- unname(values[rows$after, , drop = FALSE]) - u
  derivative <- function(order) weights[[order]][, 1L] * back + weights[[order]][, 2L] * forth
  list(
    u = u, f = derivative(order), derivative = derivative,
    gain = lapply(weights, function(w) sqrt(rowSums(w^2) + rowSums(w)^2))
  )
}

#' For each order, the weights of the changes to the snapshots before and after
#'
#' @param early,late Double vectors: the time steps before and after each snapshot.
#' @noRd
difference_weights <- function(early, late) {
  weights <- list(cbind(-late / early, early / late), 2 / cbind(early, late))
  lapply(weights, function(w) unname(w) / (early + late))
}

#' A number for each snapshot, by which it is known again after selection or reordering
#'
#' @param values Matrix with a row per snapshot, or a list of arrays.
#' @noRd
snapshot_keys <- function(values) {
  weights <- sin(seq_len(if (is.list(values)) length(values[[1L]]) else ncol(values))^2)
  if (is.list(values)) {
    return(vapply(unname(values), function(cells) sum(cells * weights, na.rm = TRUE), 0))
  }
  colSums(t(values) * weights, na.rm = TRUE)
}

#' The rows of each inner snapshot and of its neighbours in time
#'
#' @inheritParams snapshot_pairs
#' @param n Integer: the number of snapshots.
#' @noRd
snapshot_triples <- function(times, groups, n) {
  at <- grid_numbers(times, "times")
  if (length(at) != n) {
    stop_input(
      "times", sprintf("has %d values, but `u` has %d snapshots.", length(at), n),
      "Give one time per snapshot, with a snapshot in each row of `u`, or at each first index."
    )
  }
  code <- code_labels(groups, n, "groups") %||% rep(1L, n)
  counts <- tabulate(code)
  for (short in which(counts < 3L)) {
    where <- if (!is.null(groups)) paste(" in group", groups[match(short, code)])
    stop_input(
      "u", paste0("has a trajectory too short to difference", where, "."),
      "Give at least three snapshots of each trajectory."
    )
  }
  rows <- order(code)
  linked <- diff(code[rows]) == 0L
  gaps <- diff(at[rows])
  for (i in which(linked & gaps <= 0)) {
    fault <- if (gaps[i] == 0) "repeats a time" else "is out of order"
    stop_input(
      "times", sprintf("%s in row %d.", fault, rows[i + 1L]),
      "Sort the snapshots by time, give each once, and tell trajectories apart with `groups`."
    )
  }
  inner <- which(c(FALSE, linked) & c(linked, FALSE))
  inner <- inner[order(rows[inner])]
  list(before = rows[inner - 1L], now = rows[inner], after = rows[inner + 1L])
}
