# The domains of a response of curves, and their priors. The `axis` has the noise's `shapes`, unless
# the model is the pilot's. The data say least along those, so a prior that is scaled to the other
# directions would shrink away an effect of the noise's shape. So that is a prior too.

# The domain of a coefficient that varies with t: a spline whose level is not penalised.
varying_domain <- function(axis, fixed = FALSE) {
  domain <- spline_domain(axis$knots, NULL, fixed, axis$label, axis$about)
  domain[c("shown", "shapes")] <- list(axis$grid, axis$shapes)
  `class<-`(domain, c("funkern_varying_spline", class(domain)))
}

# The nodes along t are among the knots, so the intercept can take up any curve added to the input.
# It is `cut` if a side could have more than these `nodes` allow.
response_surface <- function(kernel, axis, nodes) {
  sizes <- c(length(kernel$input$grid), length(axis$knots))
  counts <- as.integer(pmin(sizes, nodes %/% min(sizes, sqrt(nodes)), most_nodes[["side"]]))
  s <- if (isTRUE(kernel$input$pointwise)) smooth_side else new_side
  s <- s(kernel$input, counts[1L])
  s$label <- s$label %||% "s"
  t <- new_side(interval_domain(axis$knots, FALSE, axis$label), counts[2L])
  t$shapes <- axis$shapes[match(t$grid, axis$knots), , drop = FALSE]
  t[c("shown", "cells", "thinned")] <- list(axis$grid, trapezoid_weights(axis$grid), TRUE)
  t$weights <- trapezoid_weights(t$grid)
  domain <- product_domain(s, t)
  domain[c("cut", "resolutions")] <- list(any(counts < sizes), c(32L, 256L))
  if (kernel$limits == "past") domain$past <- 1e-8 * diff(range(axis$grid))
  `class<-`(domain, c("funkern_varying_surface", class(domain)))
}

# A smooth's domain as a side, on at `most` so many of its knots. Its `reducer` leads from the
# smooth's columns to its own.
smooth_side <- function(domain, most) {
  side <- domain
  cyclic <- !is.null(domain$period)
  kept <- round(seq(1, length(domain$grid) + cyclic, length.out = most + cyclic))[seq_len(most)]
  side[c("grid", "weights", "fixed")] <- list(domain$grid[kept], rep.int(1, most), FALSE)
  side$reducer <- spline_columns(side, domain$grid)
  side$mass <- if (!is.null(domain$mass)) drop(domain$mass %*% side$reducer)
  side$cells <- trapezoid_weights(side$shown)
  side
}

# A side's cosines as its `axes`, and their deviations under each of some stationary `priors`.
side_cosines <- function(side, shapes) {
  count <- ceiling(length(side$grid) * (1 + 2 * cosine_margin))
  priors <- lapply(shapes, function(shape) {
    c(cosine_prior(shape, cosine_frequencies(count)), rep.int(1e-9, count))[seq_len(count)]
  })
  list(axes = constrain(side, cosine_basis(unit_positions(side$grid), count)), priors = priors)
}

# A factor of covariance for what a fit may have shrunk away along the `leading` shapes of its
# noise; NULL if it has none. Each kernel may hold a multiple of each shape, which for a surface is
# rough along s, and whose size only that shape can show.
noise_shaped_errors <- function(fit) {
  leading <- fit$response$leading
  kernels <- fit$design$model$kernels
  shrunk <- vapply(kernels, function(kernel) {
    inherits(kernel, "funkern_varying") && !isTRUE(kernel$domain[["fixed"]])
  }, NA)
  pairs <- grid_pairs(which(shrunk), seq_len(if (length(leading)) ncol(leading) else 0L))
  do.call(cbind, Map(function(term, shape) {
    sides <- kernels[[term]]$domain$sides
    root <- leading[, shape, drop = FALSE]
    if (!is.null(sides)) {
      nodes <- match(sides$t$grid, fit$response$axis$knots)
      root <- kronecker(root[nodes, , drop = FALSE], rough_root(sides$s$grid, 16L))
    }
    rough_bias(fit, term, root)$possible
  }, pairs$s, pairs$t))
}

# nolint start: object_name, object_length.
#' @export
candidate_priors.funkern_varying_spline <- function(domain, resolution) {
  if (domain$fixed) {
    return(NextMethod())
  }
  sets <- if (is.null(domain$shapes)) {
    list(new_prior_set(rough_prior(domain), label = "rough"))
  } else {
    c(NextMethod(), list(new_prior_set(domain$shapes, label = "shaped like the noise")))
  }
  sets[[1L]]$null <- matrix(1, length(domain$grid))
  sets
}

# The rounds have the same stationary prior on both sides, and the pilot only the first.
#' @export
candidate_priors.funkern_varying_surface <- function(domain, resolution) {
  shapes <- if (is.null(domain$sides$t$shapes)) stationary_priors[1L] else stationary_priors
  sides <- lapply(domain$sides, side_cosines, shapes = shapes)
  pairs <- grid_pairs(seq_len(ncol(sides$s$axes)), seq_len(ncol(sides$t$axes)))
  pairs <- lapply(pairs, `[`, utils::head(order(pairs$s^2 + pairs$t^2), 2L * resolution))
  priors <- Map(function(s, t) s[pairs$s] * t[pairs$t], sides$s$priors, sides$t$priors)
  list(new_prior_set(side_products(sides$s$axes, sides$t$axes, pairs$s, pairs$t), priors))
}

# After the search come priors that are smooth along s and shaped like the noise along t.
#' @export
learnt_priors.funkern_varying_surface <- function(domain, local) {
  along <- stationary_priors[c("Matern 3/2, range 0.2", "Gaussian, range 0.45")]
  s <- side_cosines(domain$sides$s, along)
  t <- La.svd(domain$sides$t$shapes, nv = 0L)
  priors <- list(
    s = lapply(s$priors, function(deviations) list(axes = s$axes, deviations = deviations)),
    t = list("the noise" = list(axes = t$u * sqrt(nrow(t$u)), deviations = t$d / t$d[1L]))
  )
  shaped <- lapply(names(s$priors), function(name) {
    c(pair_set(priors, c(name, "the noise"), surface_rank(local$resolution)), domain["grid"])
  })
  c(NextMethod(), shaped)
}
# nolint end
