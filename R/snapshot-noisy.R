# Treat noisy snapshots: filter the field, and weigh the pairs. The result is `errors`, as from
# `input_errors()`, with a new `setup` and `tuning`, and a `track` that has the filtered `f`.
noisy_errors <- function(errors, track, noise) {
  setup <- errors$setup
  seen <- tracked_field(setup, track)
  track$pieces <- time_pieces(seen, track, noise)
  track$trajectories <- lapply(track$pieces, `[[`, "rows")
  setup <- denoise_setup(setup, seen, track, noise)
  weights <- time_weights(track)
  given <- setup$rows$variables$weights %||% list(value = 1, per_curve = TRUE)
  on_rows <- !given$per_curve && on_fields(setup$rows$axis)
  own <- if (on_rows) rep.int(weights[setup$rows$runs$curve], setup$rows$runs$length) else weights
  given$value <- own * check_numeric_variable(given$value, "weights")
  setup$rows$variables$weights <- given
  u <- tracked_field(setup, track)
  track$f <- filtered_derivative(u, track)
  errors$tuning$row_share <- noise_share(errors$taps) * cancellation(u, weights, track)
  errors[c("setup", "track")] <- list(setup, track)
  errors
}

# The filtered field's own time differences, which are NA at the ends of each piece.
filtered_derivative <- function(u, track) {
  rows <- list(before = rep(NA_integer_, nrow(u)), now = seq_len(nrow(u)))
  rows$after <- rows$before
  for (members in track$trajectories) {
    rows$before[members[-1L]] <- members[-length(members)]
    rows$after[members[-length(members)]] <- members[-1L]
  }
  time_differences(u, track$at, rows, track$order)$f
}

# A weight for each pair, so that the noise of the differences cancels over time. Summing by parts
# moves the derivative from the noise to the weights and the filtered field. A parabola to the power
# `order` leaves the least variance, and it must vanish wherever that field jumps: between pieces.
time_weights <- function(track) {
  weights <- numeric(length(track$at))
  for (rows in track$trajectories) {
    at <- track$at[rows]
    last <- length(rows)
    since <- at - at[1L] + track$early[rows[1L]]
    until <- at[last] - at + track$late[rows[last]]
    weights[rows] <- (since * until)^track$order * (track$early[rows] + track$late[rows])
  }
  weights / mean(weights)
}

#' How many times less noise the weighted sums hold than they would with independent rows
#'
#' The field's slope stands in for the operator's columns, which change over time as it does.
#'
#' @param u Double matrix: the denoised field.
#' @param weights Double vector with a value per snapshot.
#' @param track List from `snapshot_track()`.
#' @noRd
cancellation <- function(u, weights, track) {
  line <- track$grid$shape[1L]
  at <- spread_sample(which(seq_len(ncol(u)) %% line > 0L & colSums(!is.na(u)) > 0L), 50L)
  slope <- u[, at + 1L, drop = FALSE] - u[, at, drop = FALSE]
  slope[is.na(slope)] <- 0
  sides <- difference_weights(track$early, track$late)[[track$order]]
  taps <- cbind(sides[, 1L], -rowSums(sides), sides[, 2L])
  sums <- rowsum(c(taps) * rbind(slope, slope, slope) * weights, c(track$sources))
  independent <- sum(weights * rowSums(taps^2) * slope^2)
  if (independent > 0) independent / sum(sums^2) else 1
}
