# The noise of a response of curves: its gross errors, and its covariance along a curve.

# A coarse first fit to a design of points, which takes the noise as white. Gross errors are looked
# for here, since whitening would spread each along its curve. It gives the selection of points to
# set `aside`, and their `table` if there are any; the numbers of `curves` and of `points`; a
# `sample` of the errors; and the share of the curves' smooth variation that it has `spent`. The
# `block_curve_errors()` of `each` block come too.
response_pilot <- function(design, controls) {
  own <- fit_controls()
  design <- plan_elimination(design, own)
  whole <- plain_view(design)
  pilot <- if (screens(controls)) sift_responses(whole, own) else pilot_fit(design, own, NULL)
  theta <- pilot$estimate$theta
  curves <- each_block(whole, block_curve_errors, theta)
  sizes <- unlist(lapply(curves, `[[`, "points"))
  aside <- if (screens(controls)) join(wild_curves(curves), pilot$design$screen$rows)
  tables <- if (any(lengths(aside) > 0L)) each_block(whole, aside_points, theta, aside)
  table <- do.call(rbind, as.list(tables))
  free <- sum(kernel_edf(pilot$job, pilot$estimate)[kernel_names(design$model) == "(Intercept)"])
  list(
    aside = aside, table = table, curves = length(sizes), points = sum(sizes) - NROW(table),
    sample = error_sample(whole, theta, aside),
    each = curves,
    spent = min(max(pilot$estimate$edf - free, 0) / sum(pmin.int(sizes, coarse_size)), 0.75)
  )
}

# For each curve of a block: its `row`, its number of `points`, its `weight`, and its median
# `error`.
block_curve_errors <- function(block, theta) {
  errors <- abs(block$y - block_forward(block, theta))
  list(
    row = block$curve, points = block$segments,
    weight = block$weight[cumsum(block$segments)] %||% rep.int(1, length(block$segments)),
    error = pmax.int(run_medians(errors, block$segments), 1e-8 * noise_size(block$y))
  )
}

# As `has_unequal_scales()`, for whole curves: do the ranks of a `pilot`'s errors follow the scalar
# columns of the `units`?
has_unequal_curves <- function(pilot, units) {
  errors <- unlist(lapply(pilot$each, `[[`, "error"))
  known <- which(!is.na(errors))
  model <- units$design$model
  if (length(known) < 10L || length(model$scalar_names) == model$intercept) {
    return(FALSE)
  }
  scalars <- do.call(rbind, each_block(units_view(units), block_scalars, pilot$each))
  ranks <- rank(errors[known]) - (length(known) + 1) / 2
  found <- qr(cbind(1, scalars[known, , drop = FALSE]))
  share <- sum(qr.fitted(found, ranks)^2) / max(sum(ranks^2), 1)
  found$rank > 1L && share > max(qchisq(0.95, found$rank - 1L) / length(known), 1 / 20)
}

block_scalars <- function(block, curves) {
  block$columns[[1L]]$values[curves[[block$chunk %||% 1L]]$row, , drop = FALSE]
}

# Some `points` with each curve at about the same size. A few noisy curves would else set the
# noise's shape, and be whitened far better than the error of their own mean.
with_even_curves <- function(points) {
  owner <- point_owners(points)
  squares <- ave(points$value^2, owner)
  typical <- median(squares)
  count <- points$sizes[owner]
  points$value <- points$value / sqrt((count * squares / (typical + 1e-290) + 1) / (count + 1))
  points
}

# The selection of the points of the `curves` that are wild as a whole. A curve is one draw, so as
# in `rows_beyond()` its gap must be tenfold. Under ten curves show no tail.
wild_curves <- function(curves) {
  usual <- median(unlist(lapply(curves, `[[`, "weight")))
  sizes <- lapply(curves, function(own) own$error * sqrt(pmin.int(own$weight / usual, 1)))
  sorted <- sort(unlist(sizes), decreasing = TRUE)
  top <- seq_len(if (length(sorted) >= 10L) length(sorted) %/% 4L else 0L)
  bar <- min(sorted[top][sorted[top] > 10 * sorted[top + 1L] & sorted[top + 1L] > 0], Inf)
  Map(function(own, size) which(rep.int(size >= bar, as.integer(own$points))), curves, sizes)
}

# The table of a block's points that are set `aside`: each one's `row`, `t`, `residual` and place
# `at`.
aside_points <- function(block, theta, aside) {
  rows <- aside[[block$chunk %||% 1L]]
  if (length(rows)) {
    row <- as.character(block$labels[rep.int(block$curve, block$segments)[rows]])
    if (!is.null(block$chunk)) row <- paste(row, "of chunk", block$chunk)
    residual <- (block$y - block_forward(block, theta))[rows]
    data.frame(row = row, t = block$t[rows], residual = residual, at = block$among[rows])
  }
}

# The lower median of each run of values, or NA if it is empty.
run_medians <- function(x, sizes) {
  middle <- replace(cumsum(sizes) - sizes %/% 2L, sizes == 0L, NA)
  x[order(rep.int(seq_along(sizes), sizes), x)][middle]
}

# Wild values must not pass for the noise. A Gaussian passes this many deviations once in 16,000.
noise_clip <- 4

# Whitening weighs no direction more than about this many times as much as a point, or it would
# magnify without bound what the splines cannot follow.
most_gain <- 30

# How the size of some `values` at the places `s` varies, in at `most` so many bins of 40 or more:
# each value's `bin`, and each bin's `centre` and `size`, a root mean square that clips wild values.
local_sizes <- function(values, s, most) {
  count <- max(min(most, length(s) %/% 40L), 1L)
  edges <- sort.int(s, method = "radix")[(seq_len(count) - 1) * length(s) %/% count + 1]
  bin <- findInterval(s, unique(edges))
  counts <- tabulate(bin)
  means <- function(x) as.vector(rowsum(x, bin)) / counts
  bound <- noise_clip * 1.4826 * run_medians(abs(values[order(bin)]), counts)
  size <- sqrt(means(pmin.int(values^2, bound[bin]^2)))
  list(bin = bin, centre = means(s), size = pmax.int(size, median(size) / most_gain, 1e-300))
}

# Those sizes at any places.
size_at <- function(sizes, s) {
  if (length(sizes$size) == 1L) {
    return(rep.int(sizes$size, length(s)))
  }
  distinct <- unique(s)
  exp(splinefun(sizes$centre, log(sizes$size), "natural")(distinct))[match(s, distinct)]
}

# The noise, from the `points` of `error_sample()` for a fit that has `spent` a share of the smooth
# variation. Along the `grid` it is a `process` of R/curves-model.R times `sizes`, plus any
# `factors`; without a process it is white. It has the errors' `size`, and what `smooth_noise()`
# adds.
response_noise <- function(points, axis, spent) {
  noise <- list(grid = axis$grid, size = noise_size(points$value), scale = 1)
  if (noise$size <= 1e-6 * points$spread || max(points$sizes) == 1L) {
    return(c(noise, list(effect = 1, shapes = rough_root(axis$knots))))
  }
  sizes <- local_sizes(points$value, points$s, coarse_size)
  bound <- noise_clip * size_at(sizes, points$s)
  points$value <- pmin.int(pmax.int(points$value, -bound), bound)
  plain <- smooth_noise(with_process(noise, points, sizes, spent), points, axis, spent)
  found <- if (plain$misfit) noise_factors(points, axis$grid)
  if (is.null(found)) {
    return(plain)
  }
  left <- replace(points, "value", list(found$remainder))
  own <- local_sizes(left$value, left$s, coarse_size)
  own$size <- pmax.int(own$size, size_at(sizes, own$centre) / most_gain)
  noise <- with_process(noise, left, own, 0)
  noise$factors <- found$factors / sqrt(1 - spent)
  smooth_noise(noise, points, axis, spent)
}

# The noise with the likeliest process for some `points` of these `sizes`. A fit has `spent` a share
# of the smooth part, and next to none of the white.
with_process <- function(noise, points, sizes, spent) {
  points <- some_curves(points, 1500L, 12L)
  points$value <- points$value / size_at(sizes, points$s)
  points$s <- unit_places(points$s, noise$grid)
  process <- noise_process(points)
  process$noise <- max(process$noise * (1 - spent), most_gain^-2)
  white <- .Call(ffi_process_whiten, process, points, t(points$value))$x
  sizes$size <- sizes$size * sqrt(mean(white^2))
  replace(noise, c("process", "sizes"), list(process, sizes))
}

# The `factors` of some points, as coefficients of `smooth_basis()`, and their `remainder`; or NULL.
# Each step takes the covariance of the curves' expected scores, beside white noise. That has a
# fixed point only where the variance is at least four times the white noise's, so weaker factors
# die out.
noise_factors <- function(points, grid) {
  curves <- length(points$sizes)
  count <- min(2L * coarse_size, curves %/% 4L, mean(points$sizes) %/% 2L)
  if (count < 1L) {
    return(NULL)
  }
  basis <- basis_at(points$s, grid, count)
  factors <- diag(most_gain / seq_len(count), count)
  for (step in 1:4) {
    columns <- rbind(points$value, fast_cross(factors, basis))
    scores <- .Call(ffi_process_factors, columns, points$sizes, FALSE)$scores
    # The scores take their share of the white noise too.
    left <- 1 - ncol(factors) / mean(points$sizes)
    remainder <- less_factors(columns, scores, points) / sqrt(left)
    white <- max(mean(remainder^2), mean(points$value^2) / most_gain^2)
    axes <- La.svd(factors %*% scores / sqrt(curves * white), nv = 0L)
    strong <- axes$d^2 * mean(points$sizes) > 1
    if (!any(strong)) {
      return(NULL)
    }
    factors <- scale_columns(axes$u[, strong, drop = FALSE], axes$d[strong])
  }
  list(factors = factors * sqrt(white), remainder = remainder)
}

# The first functions of `smooth_basis()` at the places `s` of a grid.
basis_at <- function(s, grid, count) {
  distinct <- unique(s)
  smooth_basis(unit_places(distinct, grid), count)[, match(s, distinct), drop = FALSE]
}

noise_size <- function(errors) stats::mad(spread_sample(errors, 20001L), 0)

# Has a fit left errors of a fifth less variance than those from which the `noise` was estimated?
noise_has_shrunk <- function(noise, sample) {
  !is.null(noise$process) && noise_size(sample$value)^2 < 0.8 * noise$size^2
}

unit_places <- function(s, grid) pmin.int(pmax.int(unit_scale(s, grid), 0), 1)

# Some of the curves: about `most` points in all, but at least `fewest` curves.
some_curves <- function(points, most, fewest) {
  seen <- which(points$sizes > 0L)
  sample <- spread_out(seen, max(fewest, most %/% mean(points$sizes[seen])))
  points <- keep_points(points, point_owners(points) %in% sample)
  replace(points, "sizes", list(points$sizes[sample]))
}

# The likeliest process for some points. Each order starts from the last one's answer, and is
# searched only if that beat the one before.
noise_process <- function(points) {
  values <- t(points$value)
  best <- list(logs = process_search$start, deviance = Inf)
  for (order in 1:3) {
    deviance <- function(logs) {
      white <- .Call(ffi_process_whiten, new_process(order, logs), points, values)
      white$log_determinant + length(values) * log(sum(white$x^2) + 1e-300)
    }
    logs <- minimise_deviance(best$logs, deviance, points)
    found <- list(process = new_process(order, logs), logs = logs, deviance = deviance(logs))
    if (found$deviance > best$deviance - 2) break
    best <- found
  }
  best$process
}

# The noise with a `scale` that keeps the errors' size in whitening, so that gamma is in the
# response's units; and with what the whitened errors' scores on smooth functions show. The design
# `effect` is their mean variance. There is a `misfit` if the likelihood ratio rejects their being
# white. At the knots, `shapes` is a root of a process that is rough in the noise's own metric, and
# `leading` has the principal functions with over a quarter of the variance.
smooth_noise <- function(noise, points, axis, spent) {
  count <- min(2L * coarse_size, length(axis$knots))
  along <- rbind(points$value, basis_at(points$s, axis$grid, count))
  along <- t(whiten_points(noise, points, along))
  white <- along[, 1L] / sqrt(mean(along[, 1L]^2))
  noise$scale <- sqrt(sum(points$value^2) / sum(along[, 1L]^2))
  gram <- fast_cross(along)[-1L, -1L]
  inverse <- ridge_factor(gram, rep.int(1e-8 * max(gram), count))$inverse
  scores <- rowsum(along * white, point_owners(points))[, -1L, drop = FALSE] %*% inverse
  few <- min(count, coarse_size)
  variances <- symmetric_eigen(crossprod(scores[, seq_len(few), drop = FALSE]))$values
  ratio <- nrow(scores) * sum(variances - log(pmax.int(variances, 1e-8)) - 1)
  knots <- basis_at(axis$knots, axis$grid, count)
  axes <- La.svd(crossprod(knots, tcrossprod(inverse, scores)), nv = 0L)
  shapes <- axes$u %*% (axes$d * crossprod(axes$u, rough_root(axis$knots)))
  c(noise, list(
    effect = max(mean(variances) / (1 - spent), 1),
    misfit = ratio > qchisq(0.999, few * (few + 1) / 2),
    shapes = covariance_root(tcrossprod(shapes) / mean(row_squares(shapes))),
    leading = axes$u[, axes$d^2 > sum(axes$d^2) / 4, drop = FALSE] * sqrt(ncol(knots))
  ))
}

# Whitens each row of `x`, which has a column for each of the `points`. Columns are then summed
# `into` fewer, unless that is NULL.
whiten_points <- function(noise, points, x, into = NULL) {
  by_process <- function(x) {
    x <- scale_columns(x, 1 / size_at(noise$sizes, points$s))
    points$s <- unit_places(points$s, noise$grid)
    .Call(ffi_process_whiten, noise$process, points, x)$x
  }
  if (!is.null(noise$process)) x <- by_process(x * noise$scale)
  if (!is.null(noise$factors)) {
    loadings <- fast_cross(noise$factors, basis_at(points$s, noise$grid, nrow(noise$factors)))
    x <- .Call(ffi_whiten_factors, by_process(loadings), points$sizes, x)
  }
  if (is.null(into)) x else unname(t(rowsum(t(x), into) / sqrt(rle(into)$lengths)))
}
