# A domain is where a kernel lives. Each kind is one file, domain-<kind>.R, with a constructor and a
# method of `candidate_priors()`.

# A domain has an increasing `grid`, its quadrature `weights`, and the `label` of its axis or NULL.
# If it is `summed`, its integral is the plain sum of the values. If it is `pointwise`, a row reads
# its function at one point and integrates nothing. It may be `shown` on a finer grid.
new_domain <- function(kind, grid, summed, label, weights = NULL) {
  weights <- weights %||% if (summed) rep.int(1, length(grid)) else trapezoid_weights(grid)
  domain <- list(grid = grid, weights = weights, summed = summed, label = label)
  `class<-`(domain, c(paste0("funkern_", kind), "funkern_domain"))
}

# The list of `new_prior_set()` that the automatic penalty weighs, at a `resolution` in cosines.
# A kernel's own domain then also has the number of `rows`.
candidate_priors <- function(domain, resolution) UseMethod("candidate_priors")

# More such sets, learnt from a kernel's problem from `local_problems()`, which here also has the
# effective `size`, the noise's `variance` and a `pilot` estimate, with the name of the pilot's
# `prior` and its `resolution`. Their odds must charge for what was learnt. Each holds the `grid` of
# its rows.
learnt_priors <- function(domain, local) UseMethod("learnt_priors")

# More such sets, for a kernel that is rough or has few rows. If there are any, its weights are
# hedged, as in `hedge_chances()`.
strained_priors <- function(domain) UseMethod("strained_priors")

# nolint start: object_name, object_length.
#' @export
learnt_priors.funkern_domain <- function(domain, local) NULL

#' @export
strained_priors.funkern_domain <- function(domain) NULL
# nolint end

# The values at the points `at` of some functions, a column each, on the domain's grid.
domain_values <- function(domain, x, at) UseMethod("domain_values")

# Some functions on the grid, a column each, made to obey what the domain demands of a kernel.
constrain <- function(domain, basis) UseMethod("constrain")

# A root of a rough prior of about unit variance, of a rank that `most` sets.
rough_prior <- function(domain, most = 40L) UseMethod("rough_prior")

# At `most` so many functions on the grid, the smoothest first, along which a kernel is tested.
smooth_probes <- function(domain, most) UseMethod("smooth_probes")

# Is a kernel a smooth or a random effect?
is_effect <- function(kernel) isTRUE(kernel$domain$pointwise)

# nolint start: object_name, object_length.
#' @export
constrain.default <- function(domain, basis) basis

#' @export
smooth_probes.default <- function(domain, most) {
  size <- length(domain$grid)
  cos(tcrossprod(seq_len(size) - 0.5, pi * (seq_len(min(size, most)) - 1) / size))
}

#' @export
domain_values.default <- function(domain, x, at) {
  .Call(ffi_interpolate, x, line_places(domain$grid, at))
}
# nolint end

# The weight of each grid point in the value at each x.
spline_columns <- function(domain, x) {
  units <- diag(length(domain$grid))
  if (identical(x, domain$grid)) units else domain_values(domain, units, x)
}

# Where some points lie on a grid, as in src/nodes.h: the point to the `left`, and the `share` of
# the way to the next.
line_places <- function(grid, at) {
  left <- pmax.int(findInterval(at, grid), 1L)
  list(left = left, share = (at - grid[left]) / c(diff(grid), Inf)[left])
}

# The length of a grid's domain, taken as 1 for a single point.
grid_span <- function(grid) {
  if (length(grid) > 1L) grid[length(grid)] - grid[1L] else 1
}

within_grid <- function(x, grid, arg) {
  ends <- grid[c(1L, length(grid))]
  slack <- 1e-8 * (ends[2L] - ends[1L])
  outside <- x < ends[1L] - slack | x > ends[2L] + slack
  if (any(outside)) {
    stop_input(
      arg, paste0("lies outside the kernel's grid, at ", enumerate(signif(x[outside], 6L)), "."),
      paste0("Stay between ", format(ends[1L]), " and ", format(ends[2L]), ".")
    )
  }
  pmin.int(pmax.int(x, ends[1L]), ends[2L])
}
