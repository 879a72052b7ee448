# Priors that a kernel on a line learns from its local problem: sums of a few shapes, which
# src/shapes.h describes.

shape_names <- c("window", "decay", "alternation", "ringing", "bump", "pulse")

# The odds of all lone shapes together, where a prior of the dictionary has 1.
shape_odds <- 32

# A kernel of fewer points has no more freedom than one shape.
fewest_points <- 5L

# The search costs the square of its points, so a longer kernel is linear between this many knots.
most_knots <- 201L

# The sets of the best sums of shapes. A `causal` kernel dies away only to the right, and a
# `discrete` one may alternate. Each set also has its `estimate`, and the `shifts` of that as its
# edges move to the ends of their likely places, per unit of its height.
shape_sets <- function(domain, local, causal = FALSE, discrete = FALSE) {
  position <- unit_positions(domain$grid)
  if (length(position) < fewest_points || !(max(abs(local$pilot)) > 0 && local$variance > 0)) {
    return(NULL)
  }
  if (length(position) > most_knots) local <- with_missed(local)
  height <- max(abs(local$pilot))
  # The search runs from the end that holds more of the pilot, whichever way the grid does.
  pilot <- local$pilot / height
  turned <- !causal && sum(pilot^2 * (position - 0.5)) > 0
  order <- if (turned) rev(seq_along(position)) else seq_along(position)
  knots <- if (length(order) > most_knots) order[choose_knots(local, order)] else order
  spread <- knot_basis(position, knots)
  problem <- knot_problem(local, spread, knots, height)
  problem[c("position", "causal", "discrete")] <- list(
    abs(position[knots] - position[knots[1L]]), as.integer(causal), as.integer(discrete)
  )
  on_grid <- function(x) if (is.matrix(spread)) spread %*% x else x[order, , drop = FALSE]
  lapply(.Call(ffi_shapes, problem, serial_runtime()), function(found) {
    label <- paste(shape_names[sort.int(found$kinds)], collapse = " + ")
    odds <- shape_odds * exp(-found$charge / 2)
    set <- new_prior_set(on_grid(found$basis), label = label, odds = odds)
    estimate <- drop(on_grid(cbind(found$estimate)))
    shifts <- on_grid(found$shifts) / max(abs(estimate), 1e-300)
    c(set, list(estimate = estimate, shifts = shifts, grid = domain$grid))
  })
}

# The problem with the columns' products with its pilot's residuals, which show detail that was
# `missed`. The priors of a long kernel cannot make a spike, so the pilot gains the clearest one.
with_missed <- function(local) {
  squares <- gram_diagonal(local$moments) + 1e-290
  whole <- replace(0 * squares, local$columns, local$pilot)
  local$missed <- local$b - gram_times(local$moments, whole)[local$columns] +
    drop(local$link %*% crossprod(local$link, local$pilot))
  squares <- squares[local$columns]
  best <- which.max(local$missed^2 / squares)
  if (local$missed[best]^2 / squares[best] > local$variance * clear_evidence(length(squares))) {
    local$pilot[best] <- local$pilot[best] + local$missed[best] / squares[best]
  }
  local
}

# The chi-squared that is significant at 1% among so many.
clear_evidence <- function(count) qchisq(0.01 / count, 1, lower.tail = FALSE)

# Knots among the points in some `order`. A third are spread evenly. The rest are where the pilot
# changes most, or what it missed does.
choose_knots <- function(local, order) {
  count <- length(order)
  ranks <- function(x) {
    change <- cumsum(c(0, (diff(x[order]) / max(abs(x), 1e-300))^2))
    nearby <- change[pmin.int(1:count + 3L, count)] - change[pmax.int(1:count - 3L, 1L)]
    rank(-signif(nearby, 6L), ties.method = "first")
  }
  even <- round(seq.int(1, count, length.out = most_knots %/% 3L))
  busy <- order(pmin.int(ranks(local$pilot), ranks(local$missed)))
  sort.int(unique(c(even, busy))[seq_len(most_knots)])
}

# The functions that are linear between knots, or a diagonal basis if every point is one.
knot_basis <- function(position, knots) {
  if (length(knots) == length(position)) {
    return(rep.int(1, length(knots)))
  }
  hats <- unit_columns(rank(knots), length(knots))
  .Call(ffi_interpolate, hats, line_places(position[sort.int(knots)], position))
}

# The problem for the values at the knots, free of units. A shape's height has a third of the mean
# square of the pilot's, as if it were uniform up to that; or more, if the pilot is too faint to
# be seen.
knot_problem <- function(local, spread, knots, height) {
  gram <- gram_within(local$moments, spread, local$columns, local$link)
  b <- drop(basis_cross(spread, local$b))
  if (!is.matrix(spread)) {
    gram <- gram[knots, knots]
    b <- b[knots]
  }
  unit <- height / sqrt(local$variance)
  gram <- gram * unit * unit
  trace <- max(sum(diagonal(gram)), 1e-100)
  list(
    gram = gram, b = b * unit / sqrt(local$variance), yy = local$yy / local$variance,
    dof = max(local$size - local$free, 2), pilot = local$pilot[knots] / height,
    ridge = max(min(3, trace * length(knots) / 100), ridge_grid[1L] * trace)
  )
}
