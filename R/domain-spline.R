# The domain of a smooth: its values at some knots, between which it is a cubic spline. That is
# natural, or with a `period` periodic. If the smooth is centred, the values' sum with the weights
# `mass` is zero. A `fixed` one has no penalty. Knots outside a `usual` range stand for far
# values.
spline_domain <- function(knots, period, fixed, label, about) {
  domain <- new_domain("spline", knots, FALSE, label, rep.int(1, length(knots)))
  ends <- c(knots[1L], if (is.null(period)) max(knots) else knots[1L] + period)
  domain[c("period", "fixed", "about", "pointwise", "shown")] <- list(
    period, fixed, about, TRUE, seq(ends[1L], ends[2L], length.out = max(4L * length(knots), 101L))
  )
  domain
}

# The domain for rows at `x` alone, if they stop short of its second knot at either end.
spline_within <- function(domain, x) {
  inner <- domain$grid[c(2L, length(domain$grid) - 1L)]
  if (length(unique(x)) > 1L && (min(x) > inner[1L] || max(x) < inner[2L])) {
    domain$shown <- seq(min(x), max(x), length.out = length(domain$shown))
    if (!is.null(domain$mass)) domain$mass <- colMeans(spline_columns(domain, x))
  }
  domain
}

# The second derivatives at the knots of splines with the values `x`, a column each. `splinefun()`
# takes one column at a time, and is ten times slower over a basis or a factor of covariance.
spline_bends <- function(x, steps, cyclic) {
  ends <- diag(nrow(x))
  from <- ends[seq_along(steps), , drop = FALSE]
  to <- ends[seq_along(steps) %% nrow(x) + 1L, , drop = FALSE]
  overlap <- crossprod((from + to) * steps, from + to)
  overlap <- add_diagonal(overlap, diagonal(overlap)) / 6
  turns <- crossprod((from - to) / steps, (to - from) %*% x)
  free <- if (cyclic) seq_len(nrow(x)) else seq_len(nrow(x))[-c(1L, nrow(x))]
  bends <- 0 * turns
  if (length(free) && ncol(x)) {
    bends[free, ] <- solve(overlap[free, free], turns[free, , drop = FALSE], tol = 0)
  }
  bends
}

# nolint start: object_name, object_length.
#' @export
domain_values.funkern_spline <- function(domain, x, at) {
  cyclic <- !is.null(domain$period)
  knots <- as.double(c(domain$grid, domain$grid[1L] + domain$period))
  if (cyclic) at <- knots[1L] + (at - knots[1L]) %% domain$period
  rows <- c(seq_len(nrow(x)), if (cyclic) 1L)
  bends <- spline_bends(x, diff(knots), cyclic)[rows, , drop = FALSE]
  .Call(ffi_cubic, knots, x[rows, , drop = FALSE], bends, as.double(at))
}

#' @export
constrain.funkern_spline <- function(domain, basis) {
  means <- if (is.null(domain$mass)) 0 else crossprod(domain$mass, basis)
  basis - rep(means, each = nrow(basis))
}

#' @export
candidate_priors.funkern_spline <- function(domain, resolution) {
  size <- length(domain$grid)
  if (domain$fixed) {
    free <- constrain(domain, diag(size))[, seq_len(size) > !is.null(domain$mass), drop = FALSE]
    return(list(list(null = free)))
  }
  sets <- if (is.null(domain$period)) far_priors(domain, resolution) else circle_priors(domain)
  lapply(sets, function(set) replace(set, "basis", list(constrain(domain, set$basis))))
}
# nolint end

# Those of the usual knots. A far knot has the nearest one's value plus a change of its own, as if
# the smooth's slope might hold all the way. Beyond a factor of 1,000 that would only cost digits.
far_priors <- function(domain, resolution) {
  if (is.null(domain[["usual"]])) {
    return(open_priors(domain, resolution))
  }
  knots <- domain$grid
  nearest <- pmin.int(pmax.int(knots, domain$usual[1L]), domain$usual[2L])
  far <- which(nearest != knots)
  sizes <- pmin.int(abs(knots - nearest)[far] / (diff(domain$usual) / 2), 1000)
  domain[c("grid", "weights")] <- list(knots[-far], domain$weights[-far])
  lapply(open_priors(domain, resolution), function(set) {
    inner <- set$basis[match(nearest, domain$grid), , drop = FALSE]
    set$basis <- cbind(unit_columns(far, length(knots)), inner)
    set$priors <- lapply(set$priors, function(deviations) c(sizes * deviations[1L], deviations))
    set
  })
}

# Those of a line, but for white noise. Knots follow the data, so where they crowd the smooth may
# also be stationary in their ranks, as a logarithm of a skewed variable nearly is.
open_priors <- function(domain, resolution) {
  position <- unit_positions(domain$grid)
  rank <- unit_positions(seq_along(position))
  ranked <- if (max(abs(position - rank)) > 0.25) {
    list(cosine_set(rank, resolution, stationary_priors, label = "in ranks"))
  }
  Filter(function(set) is.matrix(set$basis), line_priors(domain, resolution, list(), ranked))
}

# Stationary priors on a circle, which are diagonal in its harmonics.
circle_priors <- function(domain) {
  harmonic <- seq_len(2L * (length(domain$grid) %/% 2L) + 1L) %/% 2L
  angle <- 2 * pi * tcrossprod((domain$grid - domain$grid[1L]) / domain$period, harmonic)
  basis <- ifelse(col(angle) %% 2L == 1L & col(angle) > 1L, sin(angle), cos(angle))
  list(new_prior_set(basis, lapply(stationary_priors, cosine_prior, frequency = 2 * pi * harmonic)))
}
