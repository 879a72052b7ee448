# The priors of a nonlinear term. Those that bend are priors for its slope in t, which does not
# depend on the value that the surface is measured from.

can_bend <- function(domain) length(domain$sides$t$grid) > 2L

# A side's values less the reference, on a scale of about 1.
straight_line <- function(side) (side$grid - side$reference) / grid_span(side$grid)

# Surfaces that are each of the functions `along` s times one `shape` in t.
times_shape <- function(along, shape) {
  if (!is.matrix(along)) along <- diag(along, length(along))
  side_products(along, cbind(shape), seq_len(ncol(along)), rep.int(1L, ncol(along)))
}

# Some of a line's `sets`, times one `shape` in t whose `label` they take.
shaped_sets <- function(sets, shape, label) {
  lapply(sets, function(set) {
    for (part in intersect(c("basis", "shifts"), names(set))) {
      set[[part]] <- times_shape(set[[part]], shape)
    }
    if (!is.null(set$grid)) set$grid <- as.double(seq_len(nrow(set$basis)))
    names(set$priors) <- paste0(names(set$priors), ", ", label)
    set
  })
}

# With all the priors of a linear term, a surface costs little when none is needed.
straight_sets <- function(sets, domain) {
  shaped_sets(sets, straight_line(domain$sides$t), "linear in x")
}

# Priors for the slope along s, each a Matern shape and a rate of decay; and along t.
slopes_along_s <- list(
  "nearly constant" = c(1.5, 3, 0), smooth = c(Inf, 0.25, 0), rough = c(1.5, 0.3, 0),
  "slow decay" = c(1.5, 0.7, 4), "fast decay" = c(1.5, 0.3, 10), fine = c(1.5, 0.05, 0)
)
slopes_along_t <- list("gently curved" = c(Inf, 0.4), curved = c(1.5, 0.15))

# The principal axes of a Matern prior at some positions from 0 to 1, as from `side_priors()`.
matern_axes <- function(position, shape, envelope = NULL, map = identity) {
  count <- ceiling(length(position) * (1 + 2 * cosine_margin))
  set <- cosine_set(position, count, list(shape), envelope)
  parts <- La.svd(map(basis_times(set$basis, set$priors[[1L]])), nv = 0L)
  list(axes = parts$u * sqrt(nrow(parts$u)), deviations = parts$d / parts$d[1L])
}

# The matrix from slopes between a side's knots to values at them.
slope_integral <- function(side) {
  size <- length(side$grid)
  steps <- diff(unit_positions(side$grid))
  constrain(side, scale_columns(outer(seq_len(size), seq_len(size - 1L), `>`) + 0, steps))
}

# Each side's priors. Those along t are stationary in the knots' ranks, and are for values if they
# are `integrated`.
slope_priors <- function(domain, integrated = TRUE) {
  line <- domain$sides$s
  position <- unit_positions(line$grid)
  lags <- inherits(line, "funkern_lags")
  distance <- (abs(line$grid) - min(abs(line$grid))) / grid_span(line$grid)
  integral <- slope_integral(domain$sides$t)
  list(
    s = lapply(Filter(function(prior) lags || prior[3L] == 0, slopes_along_s), function(prior) {
      matern_axes(position, prior[1:2], exp(-prior[3L] * distance))
    }),
    t = lapply(slopes_along_t, function(shape) {
      map <- function(x) if (integrated) integral %*% x else x
      matern_axes(unit_positions(seq_len(ncol(integral))), shape, map = map)
    })
  )
}

curved_sets <- function(domain, resolution) {
  priors <- slope_priors(domain)
  pairs <- grid_pairs(names(priors$s), names(priors$t))
  rank <- curved_rank(resolution, domain$rows)
  .mapply(function(s, t) pair_set(priors, c(s, t), rank), pairs, NULL)
}

# A dictionary doubles when the degrees of freedom reach a quarter of this. It is at most half the
# rows: where some are repeated, the likelihood of a fit through all the others has no bound.
curved_rank <- function(resolution, rows) min(2L * resolution, 640L, ceiling(rows / 2))

# The learnt sets: a line's own for a straight surface, all of a line's times one shape in t; and
# slopes under an envelope.
nonlinear_sets <- function(domain, local) {
  sides <- domain$sides
  straight <- straight_line(sides$t)
  sets <- straight_sets(learnt_priors(sides$s, line_problem(local, straight)), domain)
  pilot <- matrix(constrain(domain, cbind(local$pilot)), ncol = length(straight))
  if (!can_bend(domain) || endsWith(local$prior, "linear in x") || !any(pilot != 0)) {
    return(sets)
  }
  c(sets, separable_sets(domain, local, pilot), enveloped_sets(domain, local, pilot))
}

# The sets of a function of s times one shape in t. The pilot's own shape flattens where values are
# scarce, as its prior does. So the shape and the function of s are fitted in turn, each with all
# the priors of a line. The odds charge half a unit of log likelihood for each value of the shape.
# With an `estimate`, they count as shapes, whose bands always reach towards another prior's fit.
separable_sets <- function(domain, local, pilot) {
  line <- domain$sides$s
  given <- candidate_priors(line, line_resolution(line, local$resolution))
  shape <- fit_shape(domain$sides$t, local, La.svd(pilot, 1L, 0L)$u)
  along <- mean_fit(given, line_problem(local, shape$values))$values
  shape <- fit_shape(domain$sides$t, local, along)
  problem <- line_problem(local, shape$values)
  sets <- c(given, learnt_priors(line, problem))
  fit <- mean_fit(sets, problem)
  # A band takes a third of a set's shifts, so each has three times its share of the shape's error.
  count <- ncol(shape$root)
  errors <- side_products(fit$values, shape$root, rep.int(1L, count), seq_len(count))
  estimate <- c(tcrossprod(fit$values, shape$values))
  errors <- 3 * errors / max(abs(estimate), 1e-300)
  Map(function(set, weight) {
    set$odds <- set$odds * exp(-(length(shape$values) - 2) / 2)
    set$shifts <- cbind(set$shifts, if (weight > 0) sqrt(weight) * errors)
    replace(set, c("estimate", "grid"), list(estimate, domain$grid))
  }, shaped_sets(sets, shape$values, "one shape in x"), fit$weight)
}

# The shape on a `side` that multiplies a function `along` s: its `values`, of unit length, and a
# `root` of their covariance. The priors are for its slope. With no fit, it is straight.
fit_shape <- function(side, local, along) {
  integral <- slope_integral(side)
  slopes <- interval_domain(side$grid[-1L] - diff(side$grid) / 2)
  steps <- seq_len(ncol(integral))
  within <- local_within(local, side_products(along, integral, rep.int(1L, ncol(integral)), steps))
  fit <- mean_fit(candidate_priors(slopes, line_resolution(slopes)), within)
  values <- drop(integral %*% fit$values)
  if (!any(values != 0)) values <- straight_line(side)
  size <- norm(cbind(values), "F")
  root <- sqrt(local$variance) / size * integral %*% fit$root
  list(values = values / size, root = covariance_root(tcrossprod(root)))
}

# The weighted average of the fits of some sets' priors to a local problem: its `values` as a
# column, a `root` of their covariance per unit of noise, and each set's `weight`.
mean_fit <- function(sets, local) {
  paths <- factorise_paths(local, sets)
  chosen <- choose_ridges(local, paths, NULL, "auto")
  roots <- lapply(unique(paths$of_set[chosen$weight > 0]), function(k) {
    own <- paths$of_set == k
    posterior_root(sets[[k]], chosen$weight[own], chosen$ridge[own], local)
  })
  root <- do.call(cbind, roots)
  weight <- c(rowsum(chosen$weight, paths$of_set))
  list(values = root %*% crossprod(root, local$b), root = root, weight = weight)
}

# The local problem of the function of s that multiplies one `shape` in t.
line_problem <- function(local, shape) {
  basis <- times_shape(rep.int(1, length(local$columns) %/% length(shape)), shape)
  local$pilot <- drop(crossprod(basis, local$pilot)) / sum(shape^2)
  local_within(local, basis)
}

# Priors whose slope is large where the `pilot`'s is: its squares, blurred over a twenty-fifth of s
# and half a knot. The fit has chosen the envelope, so the odds charge for its degrees of freedom.
enveloped_sets <- function(domain, local, pilot) {
  sides <- domain$sides
  blur <- function(x, width) proportions(exp(-outer(x, x, `-`)^2 / (2 * width^2)), 1L)
  squares <- (diff(t(pilot / max(abs(pilot)))) / diff(unit_positions(sides$t$grid)))^2
  squares <- blur(seq_len(nrow(squares)), 0.5) %*% squares
  squares <- tcrossprod(blur(unit_positions(sides$s$grid), 0.04), squares)
  envelope <- sqrt(c(squares) / max(squares) + 0.02^2)
  priors <- slope_priors(domain, integrated = FALSE)
  lapply(c("smooth", "rough"), function(name) {
    set <- pair_set(priors, c(name, "curved"), curved_rank(local$resolution, local$size))
    set$basis <- along_sides(envelope * set$basis, diag(nrow(pilot)), slope_integral(sides$t))
    names(set$priors) <- paste0(names(set$priors), ", envelope")
    set$odds <- exp(-try_set(set, local)$edf / 4)
    c(set, list(grid = domain$grid))
  })
}
