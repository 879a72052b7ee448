# A field is a matrix with a row per snapshot. Its coefficients are those of waves in space and
# polynomials in time, with a column per degree and piece of a trajectory. White noise stays white
# in them, while a solution fills few.

# The terms of a polynomial in time. This only bounds the cost: a field that needs more is cut.
most_degrees <- 32L

# Replace noisy snapshots by their expected values, since regressing on those leaves no bias from
# the noise. Covariates and offsets that were made from the snapshots lose their share of it too.
denoise_setup <- function(setup, seen, track, noise) {
  grid <- track$grid
  plan <- coefficient_plan(track$pieces, grid)
  coefficients <- field_coefficients(seen, plan)
  gain <- wiener_gain(squared_modulus(coefficients) / noise^2, plan)
  u <- coefficient_field(gain * coefficients, plan)
  setup <- with_tracked_field(setup, track, replace(u, is.na(seen), NA))
  roles <- field_roles(setup)
  if (length(roles) > 0L) {
    waves <- function(field) to_waves(bridge_gaps(t(field), grid$shape), grid)
    observed <- waves(seen)
    errors <- observed - waves(u)
    answer <- function(waves) drop((waves * Conj(errors)) %*% rep(1, nrow(u)))
    unit <- pmax(Re(answer(observed)), 1e-300)
    for (role in roles) {
      # A term that is linear in u answers to each wave of the noise by one factor.
      own <- t(from_waves(answer(waves(variable_field(setup, role))) / unit * errors, grid))
      if (on_fields(setup$rows$axis)) own <- own[track$cells]
      setup$rows$variables[[role]]$value <- setup$rows$variables[[role]]$value - c(own)
    }
  }
  setup
}

# The setup with the field `u` in place of the snapshots. Its gaps must be theirs.
with_tracked_field <- function(setup, track, u) {
  fields <- on_fields(setup$rows$axis)
  if (fields) u <- lapply(seq_len(nrow(u)), function(i) array(u[i, ], track$grid$shape))
  for (name in track$inputs) {
    setup$record$inputs[[name]]$values <- u
    input <- (if (fields) lay_out_fields else lay_out_input)(
      setup$record$inputs[[name]], setup$blueprint$stencils[[name]], setup$rows$axis
    )
    if (fields) input$u <- fill_unread(input$u)
    setup$rows$inputs[[name]] <- input
  }
  setup
}

# A variable at every cell, whether or not the fit has a row there.
variable_field <- function(setup, role) {
  record <- setup$record
  if (!on_fields(record$axis)) {
    return(matrix(setup$rows$variables[[role]]$value, record$output$curves))
  }
  box <- lapply(record$axis$shape, seq_len)
  t(matrix(variable_cells(setup$variables[[role]], role, record, box), record$axis$size))
}

# Mod() guards against overflow, at several times the cost.
squared_modulus <- function(z) Re(z)^2 + Im(z)^2

# Halve each trajectory until a polynomial follows the field to within twice the noise's variance.
# Each piece has its `rows`, and their orthonormal polynomials in `basis`.
time_pieces <- function(u, track, noise) {
  some <- u[, spread_sample(which(colSums(!is.na(u)) > 0L), 50L), drop = FALSE]
  some <- t(bridge_gaps(t(some)))
  times <- basis <- NULL
  halve <- function(rows) {
    at <- track$at[rows] - track$at[rows[1L]]
    if (!identical(at, times)) {
      times <<- at
      basis <<- time_basis(at)
    }
    spare <- 1 - ncol(basis) / length(rows)
    left <- function(field) field - basis %*% crossprod(basis, field)
    if (spare == 0 || mean(left(some[rows, , drop = FALSE])^2) <= 2 * spare * noise^2) {
      return(list(list(rows = rows, basis = basis)))
    }
    first <- seq_len(length(rows) %/% 2L)
    c(halve(rows[first]), halve(rows[-first]))
  }
  unlist(lapply(track$trajectories, halve), recursive = FALSE)
}

# Orthonormal polynomials at some times that rise from 0.
time_basis <- function(at) {
  angle <- acos(2 * at / max(at, 1e-300) - 1)
  qr.Q(qr(cos(outer(angle, seq_len(min(length(at), most_degrees)) - 1)), tol = 0))
}

# Plan the change from a field on a `grid` to its coefficients.
coefficient_plan <- function(pieces, grid) {
  degree <- sequence(vapply(pieces, function(piece) ncol(piece$basis), 1L))
  list(pieces = pieces, degree = degree, grid = grid)
}

# From a field, whose gaps are bridged, to its coefficients.
field_coefficients <- function(field, plan) {
  field <- bridge_gaps(t(field), plan$grid$shape)
  in_time <- lapply(plan$pieces, function(piece) field[, piece$rows, drop = FALSE] %*% piece$basis)
  to_waves(do.call(cbind, in_time), plan$grid)
}

# From coefficients to their field.
coefficient_field <- function(coefficients, plan) {
  in_time <- from_waves(coefficients, plan$grid)
  owner <- cumsum(plan$degree == 1L)
  field <- matrix(0, sum(lengths(lapply(plan$pieces, `[[`, "rows"))), nrow(in_time))
  for (k in seq_along(plan$pieces)) {
    piece <- plan$pieces[[k]]
    field[piece$rows, ] <- tcrossprod(piece$basis, in_time[, owner == k, drop = FALSE])
  }
  field
}

# The share of each coefficient that is signal, from its `power` in units of the noise's variance.
# Power is averaged over the pieces and three waves along each axis. Noise that passed for signal
# would meet itself in the derivative, so the test is strict unless the degree below has passed.
wiener_gain <- function(power, plan) {
  n <- nrow(power)
  counts <- tabulate(plan$degree)
  periodic <- plan$grid$cycle > 0L
  power <- t(rowsum(t(power), plan$degree) / counts)
  power <- by_axis(power, wave_counts(plan$grid), function(x, k) {
    last <- nrow(x)
    # Cosines are even about the first.
    ends <- if (periodic[k]) c(last, 1L) else c(2L, last)
    (x + x[c(ends[1L], 2:last - 1L), , drop = FALSE] + x[c(2:last, ends[2L]), , drop = FALSE]) / 3
  })
  shape <- 3^length(periodic) * counts / (2 - all(periodic))
  bounds <- outer(shape, c(1e-9, 1e-4), function(a, p) qgamma(p, a, a, lower.tail = FALSE))
  passed <- logical(n)
  for (degree in seq_along(counts)) {
    passed <- power[, degree] > bounds[degree, 1L + passed]
    power[!passed, degree] <- 1
  }
  (1 - 1 / power)[, plan$degree, drop = FALSE]
}
